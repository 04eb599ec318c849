//! The choices that a frontend makes for itself.

use crate::Stage;

coded_enum! {
    /// How closely floats follow the guest.
    #[non_exhaustive]
    pub enum Precision {
        /// All that an instruction spells out is exact. Denormals and the fusing of multiply-adds
        /// are left to a host that cannot control them, and the result lists those differences.
        Native = 0 "native",
        /// Those are emulated too, at a cost in size and speed.
        Exact = 1 "exact",
    }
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

/// How descriptors are numbered. Within a set, a module's bindings are consecutive.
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
}

impl BindingLayout {
    const DEFAULT_STRIDE: u32 = 256;

    /// Everything in set 0, with a range of bindings for each stage.
    pub const fn single_set() -> Self {
        Self { sets: [0; 4], first: [0; 4], stage_stride: Self::DEFAULT_STRIDE }
    }

    /// Sets 0 to 3 for the four kinds, with a range of bindings for each stage.
    pub const fn set_per_kind() -> Self {
        Self { sets: [0, 1, 2, 3], ..Self::single_set() }
    }

    /// The same sets, with no gaps between stages. Give each later stage the
    /// [`next_bindings`](crate::Reflection::next_bindings) of the stage before it.
    #[must_use]
    pub const fn packed(self) -> Self {
        Self { stage_stride: 0, ..self }
    }

    /// The first binding of `kind` in `stage`.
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

/// Bounds on the work that one shader can cause. Going over one is an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[non_exhaustive]
pub struct Limits {
    /// The bytes from the start of a program to its last reachable instruction.
    pub code_bytes: u32,
    /// The tokens on the control stack at once, calls included.
    pub token_depth: u32,
    /// The loops around one instruction.
    pub loop_depth: u32,
    /// The entries of one jump table.
    pub table_entries: u32,
    /// The guest instructions once every call is inlined.
    pub inlined_instructions: u32,
    /// The instructions and operands of the IR.
    pub ir_size: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            code_bytes: 4 << 20,
            token_depth: 16_384,
            loop_depth: 128,
            table_entries: 16_000,
            inlined_instructions: 400_000,
            ir_size: 2_000_000,
        }
    }
}

/// The settings of a translation. They belong in the key of any cache of compiled modules.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[non_exhaustive]
pub struct Options {
    /// How closely floats follow the guest.
    pub precision: Precision,
    /// Whether to do more than correctness needs. On by default.
    pub optimize: bool,
    /// Whether addresses that trace to a driver's descriptor become storage buffer accesses. On by
    /// default; turn it off for a guest that reaches outside its buffers.
    pub track_storage: bool,
    /// How many [windows](crate::StorageSource::Window) of guest memory the frontend binds for
    /// raw pointers on a host without device addresses. 8 by default.
    pub memory_windows: u32,
    /// Whether the workgroup size and the lengths of shared and local memory are
    /// [specialization constants](crate::specialization), so that one module serves every launch.
    pub specialize_sizes: bool,
    /// Whether the alpha reference and the point size are compiled in, not pushed with each draw.
    pub bake_state: bool,
    /// Whether render targets and textures may be larger than the guest believes, by the factors
    /// in the [`PushConstants`](crate::PushConstants).
    pub resolution_scaling: bool,
    /// How descriptors are numbered.
    pub bindings: BindingLayout,
    /// Bounds on the work.
    pub limits: Limits,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            precision: Precision::Native,
            optimize: true,
            track_storage: true,
            memory_windows: 8,
            specialize_sizes: false,
            bake_state: false,
            resolution_scaling: false,
            bindings: BindingLayout::default(),
            limits: Limits::default(),
        }
    }
}
