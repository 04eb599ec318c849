//! The choices that a frontend makes for itself.

use crate::{BindingLayout, RuntimeValue, Stage, Step};

coded_enum! {
    /// How closely floats follow the guest.
    #[non_exhaustive]
    pub enum Precision {
        /// All that an instruction spells out is exact. Denormals and the fusing of multiply-adds
        /// are left to a host that cannot control them, and the result lists those differences.
        Native = 0 "native",
        /// Those are emulated too, at a cost in size and speed.
        Exact = 1 "exact",
        /// As `Native`, but fragment and compute stages give up exactness for speed: the host may
        /// contract and reorder their arithmetic, and guards against rare operands go. The result
        /// lists each liberty. Whatever may place geometry stays as at `Native`.
        Fast = 2 "fast",
    }
}

impl Precision {
    /// Whether a stage may give up exactness. Any output of a stage before the rasterizer may become a
    /// position, and a fragment's depth is part of one.
    #[doc(hidden)]
    pub fn relaxes(self, stage: Stage, writes_depth: bool) -> bool {
        self == Self::Fast && (stage == Stage::Compute || stage == Stage::Fragment && !writes_depth)
    }
}

coded_enum! {
    /// How a module follows an address that does not trace to a descriptor of the guest's driver.
    #[non_exhaustive]
    pub enum Pointers {
        /// Through the frontend's [page table](crate::page_table), or on a host without device
        /// addresses through its [windows](crate::StorageSource::Window). Any address works.
        PageTable = 0 "page_table",
        /// Through storage buffers alone. An address in any constant buffer becomes
        /// [one](crate::StorageSource::Pointer). Any other is compared with the driver's descriptors,
        /// which the result reports as [`UNTRACED_POINTER`](crate::Differences::UNTRACED_POINTER).
        Descriptors = 1 "descriptors",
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
    /// They also are if the layout has no place for them.
    pub bake_state: bool,
    /// Whether render targets and textures may be larger than the guest believes, by the factors
    /// in the [`PushConstants`](crate::PushConstants).
    pub resolution_scaling: bool,
    /// How descriptors are numbered.
    pub bindings: BindingLayout,
    /// Bounds on the work.
    pub limits: Limits,
    /// How raw pointers are followed.
    pub pointers: Pointers,
    /// Whether the frontend can bind the guest's whole [pools](crate::TextureHandles::Pool). On by
    /// default. Without them a long array is cut, and a handle that cannot be traced is refused.
    pub texture_pools: bool,
    /// Whether it can bind a [choice](crate::TextureHandles::Choice) of handles as one array. On by
    /// default. Otherwise each has a binding and an access of its own.
    pub texture_choices: bool,
    /// Whether the frontend can follow a [plan](crate::Plan), where its host lacks a geometry stage,
    /// transform feedback, or stores in the stages before the rasterizer. Off by default.
    pub plans: bool,
    /// The part of a plan that is being translated.
    #[doc(hidden)]
    pub step: Option<Step>,
    /// Whether a module has names, the guest's listing as its source, and a line for each instruction.
    /// That changes none of its instructions. Off by default.
    pub debug_info: bool,
}

impl Options {
    /// What the Vulkan renderer of yuzu and its forks can bind as it is.
    pub fn yuzu() -> Self {
        Self { bindings: BindingLayout::yuzu(), texture_pools: false, ..Self::ryujinx() }
    }

    /// What Ryujinx's Vulkan renderer can bind as it is.
    pub fn ryujinx() -> Self {
        Self {
            bindings: BindingLayout::ryujinx(),
            pointers: Pointers::Descriptors,
            texture_choices: false,
            ..Self::default()
        }
    }

    /// Whether a value that the environment also knows is compiled in.
    #[doc(hidden)]
    pub fn bakes(&self, value: RuntimeValue) -> bool {
        self.bindings.runtime.offset(value).is_none()
            || self.bake_state && value != RuntimeValue::TextureScale
    }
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
            pointers: Pointers::PageTable,
            texture_pools: true,
            texture_choices: true,
            plans: false,
            step: None,
            debug_info: false,
        }
    }
}
