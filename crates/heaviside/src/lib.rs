//! Heaviside recompiles NVIDIA Maxwell shaders to Vulkan SPIR-V.

mod graph;
mod header;
pub mod ir;
mod layer_stage;
mod observer;
mod revision;
mod shader;
mod translator;

pub use graph::control_flow_graph;
pub use header::ProgramHeader;
#[doc(hidden)]
pub use heaviside_types::Stored;
pub use heaviside_types::{
    Answer, Attribute, AttributeMask, Binding, BindingLayout, CbufSlot, CodeLocation, CodePart,
    CodeRange, CompareFunction, ConstantBuffer, DenormalControl, Dependencies, DescriptorKind,
    Differences, Environment, Error, ErrorKind, Features, FeedbackSlot, GuestDriver, Handle,
    HandlePart, HandleRecipe, HostProfile, ImageFormat, Limit, Limits, NumberKind, NumberKinds,
    Options, Precision, PushConstants, Query, Quirks, Reflection, SamplerPool, SpirvVersion, Stage,
    StorageBuffer, StorageSource, Subgroups, Switch, TessDomain, TessSpacing, Texture,
    TextureHandles, TextureSource, TextureType, TextureUse, Topology, Traits, VertexInput,
    page_table, specialization,
};
pub use observer::{Observer, Phase};
pub use revision::REVISION;
pub use shader::Shader;
pub use translator::Translator;
