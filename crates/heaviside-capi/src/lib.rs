//! The C interface of Heaviside: `include/heaviside.h`, a static library and a shared one.
//!
//! It mirrors the [`heaviside`] crate, whose documentation explains the concepts. The header is
//! generated from this crate, and starts with the rules on sizes, ownership, errors and threads.
//!
//! Enums and flags cross as plain integers, since C can pass any value. Each is checked on the way
//! in. Structs that may grow start with their size: `sized.rs` has the rules for changing one.

mod cache;
mod capture;
mod dependencies;
mod device;
mod environment;
mod header;
mod import;
mod inspect;
mod options;
mod pipeline;
mod plan;
mod pool;
mod push_constants;
mod rebind;
mod recipe;
mod reflection;
mod saved;
mod settings;
mod sized;
mod status;
mod textures;
mod translator;

pub use cache::*;
pub use capture::*;
pub use dependencies::*;
pub use device::*;
pub use environment::*;
pub use header::*;
pub use import::*;
pub use inspect::*;
pub use options::*;
pub use pipeline::*;
pub use plan::*;
pub use pool::*;
pub use push_constants::*;
pub use rebind::*;
pub use recipe::*;
pub use reflection::*;
pub use saved::*;
pub use settings::*;
pub use status::*;
pub use textures::*;
pub use translator::*;
