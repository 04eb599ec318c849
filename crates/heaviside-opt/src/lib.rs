//! Everything that makes or improves IR.
//!
//! Most of the optimizer is the [`Builder`], through which all code is made. It folds constants,
//! simplifies, numbers values and builds SSA as instructions arrive, so a common shader needs only
//! one pass after lifting: [`Liveness`].
//!
//! Each other pass copies the function through the builder, and runs only when liveness finds
//! something for it to do.

mod builder;
mod context;
mod copy;
mod known;
mod liveness;
mod lower;
mod optimizer;
mod passes;
mod paths;
mod resources;
mod rewrite;
mod routine;
mod simplify;
mod warps;

pub use builder::{Builder, Operand, Variable};
pub use context::Context;
pub use liveness::Liveness;
pub use optimizer::{Optimizer, Pass};
pub use resources::{Location, Offset, Texel};
pub use rewrite::Rewrite;
pub use routine::Words;

#[doc(hidden)]
pub const SOURCE_HASH: u128 = include!(concat!(env!("OUT_DIR"), "/source_hash.rs"));
