//! What goes into a translation and what comes out of it.
//!
//! Every phase of Heaviside reads these types, and the `heaviside` crate re-exports them: frontends
//! depend on that crate, not on this one.
//!
//! A translation is a pure function of three things: the answers of an [`Environment`], a
//! [`HostProfile`] and the [`Options`]. It yields SPIR-V, a [`Reflection`], and the
//! [`Dependencies`] that say for which guest states the module holds.

#[macro_use]
mod coded;
#[macro_use]
mod expand;
#[macro_use]
mod stored;

mod attributes;
mod bindings;
mod concern;
mod descriptor_limits;
mod directives;
mod environment;
mod error;
#[doc(hidden)]
pub mod fixed_state;
mod guest_state;
mod handle;
mod host;
mod options;
pub mod plan;
mod presets;
mod push_constants;
mod query;
mod quirks;
mod reflection;
mod runtime;
#[doc(hidden)]
#[allow(missing_docs)]
pub mod spelling;
mod stage_limits;
mod state;
mod texture;
mod texture_descriptor;

pub use attributes::{Attribute, AttributeMask};
pub use bindings::{BindingLayout, BindingScheme, DescriptorKind, Resource, ResourceKind};
pub use concern::{Concern, SlowPath};
pub use descriptor_limits::DescriptorLimits;
pub use environment::{Environment, GuestState, Query};
pub use error::{CodeLocation, Error, ErrorKind, Limit};
pub use handle::{CbufSlot, Handle, HandlePart, HandleRecipe, TextureSource};
pub use host::{DenormalControl, Essentials, Features, HostProfile, SpirvVersion, Subgroups};
pub use options::{Limits, Options, Pointers, Precision};
pub use plan::{Plan, PlanBuffer, Step};
pub use push_constants::{PushConstants, page_table, specialization};
pub use query::{Answer, Dependencies, Inquiry};
pub use quirks::Quirks;
pub use reflection::{
    Binding, CodeRange, ConstantBuffer, Differences, PlacedValue, PointerSource, Reflection,
    RuntimeBuffer, SamplerPool, StorageBuffer, StorageSource, Texture, TextureHandles, TextureUse,
    Traits,
};
pub use runtime::{RuntimeLayout, RuntimeValue};
pub use stage_limits::StageLimits;
pub use state::{
    CodePart, CompareFunction, FeedbackSlot, GuestDriver, NumberKind, Stage, Switch, TessDomain,
    TessSpacing, Topology, VertexInput,
};
#[doc(hidden)]
pub use stored::Stored;
pub use texture::{ImageFormat, NumberKinds, TextureFacts, TextureType, texture_table};

#[doc(hidden)]
pub const SOURCE_HASH: u128 = include!(concat!(env!("OUT_DIR"), "/source_hash.rs"));
