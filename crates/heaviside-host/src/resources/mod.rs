//! From the guest's memory and textures to the host's descriptors.
//!
//! Most accesses are settled as they are lifted, from the few instructions before them. The others
//! stay guest accesses until the [resolving pass](crate::resolve) has seen the whole function.

mod adopt;
mod atomic;
mod bounds;
mod causes;
mod choices;
mod constant;
mod elements;
mod global;
mod handle;
mod memory;
mod sampling;
mod storage;
mod texture;

pub(crate) use atomic::LOCK_WORD;
pub(crate) use bounds::cut_shared_words;
pub(crate) use causes::blame_accesses;
pub(crate) use choices::SpareChoices;
pub(crate) use global::global_signature;
pub(crate) use handle::{Origin, trace_through_joins};
pub(crate) use memory::Place;
pub use memory::{Location, Offset};
pub(crate) use storage::{AddressWord, Descriptors, MAX_TRACED, masked_word};
pub(crate) use texture::LatestView;
pub use texture::Texel;
