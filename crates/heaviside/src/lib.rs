//! Heaviside recompiles NVIDIA Maxwell shaders to Vulkan SPIR-V.
//!
//! A frontend, which is most often a console emulator, lends a [`Translator`] the guest's state as
//! an [`Environment`]. It gets back a [`Shader`]: a module, the [`Reflection`] that says what to
//! bind, and the [`Dependencies`] that say for which other states the module holds.
//!
//! ```
//! use heaviside::{CbufSlot, CodePart, Environment, HostProfile, Options};
//! use heaviside::{Stage, StorageSource, Translator};
//!
//! struct Dispatch<'a> {
//!     code: &'a [u8],
//!     workgroup: [u32; 3],
//! }
//!
//! impl Environment for Dispatch<'_> {
//!     fn code(&self, _: CodePart, offset: u32) -> &[u8] {
//!         self.code.get(offset as usize..).unwrap_or_default()
//!     }
//!
//!     fn workgroup_size(&self) -> [u32; 3] {
//!         self.workgroup
//!     }
//! }
//!
//! let words: [u64; 6] = [
//!     0x001f_bc00_fde0_07ef, // a scheduling word
//!     0x4c98_0780_0c47_0000, // MOV R0, c[0x0][0x310]
//!     0x4c98_0780_0c57_0001, // MOV R1, c[0x0][0x314]
//!     0xeedc_2000_0007_00ff, // STG.E [R0], RZ
//!     0x001f_bc00_fde0_07ef,
//!     0xe300_0000_0007_000f, // EXIT
//! ];
//! let code = words.map(u64::to_le_bytes).concat();
//! let dispatch = Dispatch { code: &code, workgroup: [64, 1, 1] };
//!
//! let mut translator = Translator::new(HostProfile::desktop(), Options::default());
//! let shader = translator.translate(Stage::Compute, &dispatch)?;
//! assert_eq!(shader.spirv()[0], 0x0723_0203);
//!
//! // The store went through a descriptor of the guest's driver, and is now a storage buffer.
//! let buffer = shader.reflection().storage_buffers[0];
//! assert_eq!(buffer.source, StorageSource::Descriptor(CbufSlot::new(0, 0x310)));
//! assert!(buffer.written);
//!
//! // The module serves every dispatch that gives the same answers.
//! assert!(shader.holds_for(&dispatch));
//! assert!(!shader.holds_for(&Dispatch { workgroup: [32, 1, 1], ..dispatch }));
//! # Ok::<(), heaviside::Error>(())
//! ```
//!
//! # What goes where
//!
//! | Type | Describes | Given |
//! | --- | --- | --- |
//! | [`HostProfile`] | The Vulkan device: its features and its faults | Once |
//! | [`Options`] | The frontend's choices: precision, [`BindingLayout`], resolution scaling | Once |
//! | [`Environment`] | One stage of a guest draw or dispatch | To each translation and check |
//! | [`PushConstants`] | State that needs no new module: alpha reference, point size, scales | To Vulkan, with each draw |
//!
//! [`GuestState`] is an environment as plain data. [`Translator::translate_pipeline`] takes all stages
//! of a draw, which [`GuestPipeline::link`] joins by the maps in their [`ProgramHeader`]s.
//!
//! To look into a shader, there are a [`GuestProgram`]'s hash, [`listing`]s, [`Translator::explain`] and
//! [`Options::debug_info`]. [`Replacements`] put edited listings in place of a guest's programs.
//!
//! # Guarantees
//!
//! - The same profile, options, code and answers give the same bytes on any thread or machine.
//! - Bad code or state gives an [`Error`], and [`Limits`] bound the work that a shader can cause.
//! - Where a module may not match the guest GPU, its [`Differences`] say how.
//! - A [`Shader`] is `Send` and `Sync`. Keep a [`Translator`] for each thread.
//!
//! Each translation has a `tracing` span named `translate`, with one named `phase` for each
//! [`Phase`] that runs. Both are at the debug level.
//!
//! # Features and related crates
//!
//! The `serde` feature makes [`Reflection`], [`HostProfile`] and [`Options`] serializable.
//! `heaviside-capi` is the C interface, and `heaviside-vulkan` makes a profile from a Vulkan device
//! and has an example frontend.

mod debug_info;
mod descriptors;
mod explanation;
mod graph;
mod guest_program;
mod header;
pub mod ir;
mod layer_stage;
#[doc(hidden)]
pub mod linking;
pub mod listing;
mod observer;
mod pipeline;
mod planning;
mod replacement;
mod revision;
mod shader;
mod translator;

pub use explanation::{Explanation, Finding};
pub use graph::control_flow_graph;
pub use guest_program::{GuestProgram, ProgramHash};
pub use header::ProgramHeader;
pub use heaviside_host::Phase;
#[doc(hidden)]
pub use heaviside_types::Stored;
#[doc(hidden)]
pub use heaviside_types::fixed_state;
pub use heaviside_types::{
    Answer, Attribute, AttributeMask, Binding, BindingLayout, BindingScheme, CbufSlot,
    CodeLocation, CodePart, CodeRange, CompareFunction, Concern, ConstantBuffer, DenormalControl,
    Dependencies, DescriptorKind, DescriptorLimits, Differences, Environment, Error, ErrorKind,
    Essentials, Features, FeedbackSlot, GuestDriver, GuestState, Handle, HandlePart, HandleRecipe,
    HostProfile, ImageFormat, Limit, Limits, NumberKind, NumberKinds, Options, PlacedValue, Plan,
    PlanBuffer, PointerSource, Pointers, Precision, PushConstants, Query, Quirks, Reflection,
    Resource, ResourceKind, RuntimeBuffer, RuntimeLayout, RuntimeValue, SamplerPool, SlowPath,
    SpirvVersion, Stage, StageLimits, Step, StorageBuffer, StorageSource, Subgroups, Switch,
    TessDomain, TessSpacing, Texture, TextureFacts, TextureHandles, TextureSource, TextureType,
    TextureUse, Topology, Traits, VertexInput, page_table, plan, specialization, texture_table,
};
pub use observer::Observer;
pub use pipeline::{GuestPipeline, StageJob, TranslatedPipeline};
pub use replacement::{ReplacementProblem, Replacements};
pub use revision::REVISION;
pub use shader::Shader;
pub use translator::Translator;
