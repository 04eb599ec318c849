//! Makes and improves IR, for no host in particular.
//!
//! Most of the optimizer is the [`Builder`], through which all code is made. It folds constants,
//! simplifies, numbers values and builds SSA as instructions arrive, so a common shader needs only
//! one pass after lifting: [`Liveness`].
//!
//! Each other pass [copies](Copier) the function through the builder, and runs only when liveness
//! finds something for it to do.

mod builder;
mod copy;
mod extent;
pub mod known;
mod liveness;
mod passes;
pub mod paths;
mod ranges;
mod rewrite;
mod simplify;

pub use builder::{Builder, Cause, Operand, Variable};
pub use copy::{Copier, CopyBuffers};
pub use extent::Extent;
pub use liveness::Liveness;
pub use passes::control::ControlRewrites;
pub use passes::narrow::Narrowing;
pub use passes::promote::Promotion;
pub use rewrite::Rewrite;

#[doc(hidden)]
pub const SOURCE_HASH: u128 = include!(concat!(env!("OUT_DIR"), "/source_hash.rs"));
