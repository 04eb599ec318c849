//! From what the guest does to what the host has.
//!
//! This is the only layer before the back end that reads the host's profile. The lifter states what
//! an instruction means, and hands a [`Context`] whatever reaches beyond its thread: an access to
//! memory or a texture, an input or an output. Most of these are settled at once, so that a common
//! shader needs no further sweep. The rest stay guest operations, for a [pass](Optimizer) that has seen the
//! whole function, as do warp operations and the arithmetic that the host lacks.

mod context;
mod lower;
mod optimizer;
mod phase;
mod plan;
mod resolve;
mod resources;
mod routine;
mod stage;
mod warps;

pub use context::{Context, Host, HostScratch, max_nesting};
pub use optimizer::Optimizer;
pub use phase::Phase;
pub use plan::EMISSION_VARIABLES;
pub use resources::{Location, Offset, Texel};
pub use routine::Words;
pub use stage::{FragmentResults, GuestStage, Interpolated, Interpolation, MAX_PATCH_VERTICES};

#[doc(hidden)]
pub const SOURCE_HASH: u128 = include!(concat!(env!("OUT_DIR"), "/source_hash.rs"));
