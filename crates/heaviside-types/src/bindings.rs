//! Where a frontend binds what a module needs.

use crate::{Binding, CbufSlot, RuntimeLayout, Stage};

coded_enum! {
    /// The rule by which a [`BindingLayout`] numbers the descriptors of a stage.
    #[non_exhaustive]
    pub enum BindingScheme {
        /// Consecutive within a set, in the order of the [`DescriptorKind`]s.
        Consecutive = 0 "consecutive",
        /// Consecutive too, but texel buffers and image buffers come before textures and images. A
        /// stage has at most 16 storage buffers.
        Yuzu = 1 "yuzu",
        /// Each stage has 18 constant buffers by their guest index, 16 storage buffers, 64 textures
        /// and as many texel buffers, and 16 images and as many image buffers. Arrays follow the
        /// ranges of all stages. The stage's stride is not used.
        Ryujinx = 2 "ryujinx",
    }
}

impl BindingScheme {
    /// How many storage buffers a stage may have.
    #[doc(hidden)]
    pub const fn max_storage_buffers(self) -> u32 {
        if matches!(self, Self::Consecutive) { u32::MAX } else { 16 }
    }
}

coded_enum! {
    /// What a binding holds.
    #[non_exhaustive]
    pub enum ResourceKind {
        /// A constant buffer of the guest.
        ConstantBuffer = 0 "constant_buffer",
        /// A storage buffer.
        StorageBuffer = 1 "storage_buffer",
        /// Uniform texel buffers.
        TexelBuffer = 2 "texel_buffer",
        /// Storage texel buffers.
        ImageBuffer = 3 "image_buffer",
        /// Sampled images, with their samplers unless they are the pool.
        Texture = 4 "texture",
        /// Storage images.
        Image = 5 "image",
        /// The sampler pool.
        SamplerPool = 6 "sampler_pool",
        /// The uniform buffer of a [`RuntimeLayout`].
        RuntimeValues = 7 "runtime_values",
    }
}

impl ResourceKind {
    /// The group in which a layout numbers it.
    pub const fn group(self) -> DescriptorKind {
        match self {
            Self::ConstantBuffer | Self::RuntimeValues => DescriptorKind::ConstantBuffer,
            Self::StorageBuffer => DescriptorKind::StorageBuffer,
            Self::TexelBuffer | Self::Texture | Self::SamplerPool => DescriptorKind::Texture,
            Self::ImageBuffer | Self::Image => DescriptorKind::Image,
        }
    }
}

/// One binding of a module, of any kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Resource {
    /// The module's stage.
    pub stage: Stage,
    /// What it holds.
    pub kind: ResourceKind,
    /// Where the guest has it: the start of a constant buffer, the address of a storage buffer, or the
    /// first word of a handle. Pools, tables and windows have none.
    pub slot: Option<CbufSlot>,
    /// The number of descriptors.
    pub count: u32,
    /// Its place so far.
    pub binding: Binding,
}

coded_enum! {
    /// The groups into which a [`BindingLayout`] can sort descriptors.
    pub enum DescriptorKind {
        /// Constant buffers.
        ConstantBuffer = 0 "constant_buffer",
        /// Storage buffers.
        StorageBuffer = 1 "storage_buffer",
        /// Sampled images, samplers and uniform texel buffers.
        Texture = 2 "texture",
        /// Storage images and storage texel buffers.
        Image = 3 "image",
    }
}

/// How descriptors are numbered, and where run-time values lie.
///
/// For a rule that this cannot express, `Shader::rebind` lets a frontend name each binding itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[non_exhaustive]
pub struct BindingLayout {
    /// The descriptor set of each [`DescriptorKind`], by its code.
    pub sets: [u32; 4],
    /// The first binding of each kind. Kinds that share a set follow each other, from the first
    /// binding of the first of them.
    pub first: [u32; 4],
    /// Added to those for each graphics stage before this one, present or not. With a stride, a
    /// module's numbers do not depend on the stages that it is paired with.
    pub stage_stride: u32,
    /// The rule within a stage.
    pub scheme: BindingScheme,
    /// Where the run-time values are.
    pub runtime: RuntimeLayout,
}

impl BindingLayout {
    const DEFAULT_STRIDE: u32 = 256;

    /// Everything in set 0, with a range of bindings for each stage.
    pub const fn single_set() -> Self {
        Self {
            sets: [0; 4],
            first: [0; 4],
            stage_stride: Self::DEFAULT_STRIDE,
            scheme: BindingScheme::Consecutive,
            runtime: RuntimeLayout::PUSH_CONSTANTS,
        }
    }

    /// Sets 0 to 3 for the four kinds, with a range of bindings for each stage.
    pub const fn set_per_kind() -> Self {
        Self { sets: [0, 1, 2, 3], ..Self::single_set() }
    }

    /// That of yuzu and its forks: one set, counted on through the stages of a pipeline.
    pub const fn yuzu() -> Self {
        let runtime = RuntimeLayout::YUZU;
        Self { scheme: BindingScheme::Yuzu, runtime, ..Self::single_set().packed() }
    }

    /// That of Ryujinx's Vulkan renderer, with no push constants. Its reserved bindings are
    /// [`first`](Self::first).
    pub const fn ryujinx() -> Self {
        let (scheme, runtime) = (BindingScheme::Ryujinx, RuntimeLayout::RYUJINX);
        Self { first: [1, 0, 0, 0], scheme, runtime, ..Self::set_per_kind() }
    }

    /// The same sets, with no gaps between stages. Give each later stage the
    /// [`next_bindings`](crate::Reflection::next_bindings) of the stage before it.
    #[must_use]
    pub const fn packed(self) -> Self {
        Self { stage_stride: 0, ..self }
    }

    /// The first binding of `kind` in `stage`, in a consecutive scheme.
    pub const fn first_binding(&self, stage: Stage, kind: DescriptorKind) -> u32 {
        let place = if matches!(stage, Stage::Compute) { 0 } else { stage.code() };
        self.first[kind as usize].saturating_add(self.stage_stride.saturating_mul(place))
    }
}

impl Default for BindingLayout {
    fn default() -> Self {
        Self::single_set()
    }
}
