//! The options, and their presets.

use heaviside::{
    Binding, BindingScheme, Options, Pointers, Precision, RuntimeLayout, RuntimeValue,
};

use crate::status::{Fallible, guarded, valid};
use crate::{HEAVISIDE_UNKNOWN, HeavisideBinding, HeavisideStatus, sized};

/// The settings of a translation. Start from `heaviside_options_init`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct HeavisideOptions {
    /// The size of this struct.
    pub size: usize,
    /// How closely floats follow the guest: a `HEAVISIDE_PRECISION_`.
    pub precision: u32,
    /// Whether to do more than correctness needs.
    pub optimize: bool,
    /// Whether addresses that trace to a driver's descriptor become storage buffer accesses.
    pub track_storage: bool,
    /// Whether compute sizes are the `HEAVISIDE_SPECIALIZATION_` constants.
    pub specialize_sizes: bool,
    /// Whether the alpha reference and the point size are compiled in, not pushed.
    pub bake_state: bool,
    /// Whether targets and textures may be larger than the guest believes.
    pub resolution_scaling: bool,
    /// How many windows of guest memory you bind for raw pointers, without device addresses.
    pub memory_windows: u32,
    /// The descriptor set of each `HEAVISIDE_DESCRIPTOR_` kind: all 0 at first.
    pub binding_sets: [u32; 4],
    /// The first binding of each kind. Kinds that share a set follow each other.
    pub first_bindings: [u32; 4],
    /// Added to those for each earlier graphics stage. To leave no gaps, set it to 0, and give each
    /// stage the `free_bindings` of the one before as its `first_bindings`.
    pub stage_stride: u32,
    /// The most bytes from a program's start to its last reachable instruction.
    pub max_code_bytes: u32,
    /// The most tokens on the control stack.
    pub max_token_depth: u32,
    /// The most loops around one instruction.
    pub max_loop_depth: u32,
    /// The most entries of a jump table.
    pub max_table_entries: u32,
    /// The most guest instructions once every call is inlined.
    pub max_inlined_instructions: u32,
    /// The most instructions and operands of the IR.
    pub max_ir_size: u32,
    /// Not read. It is padding in a struct of the first release.
    pub reserved: u32,
    /// The `HEAVISIDE_SCHEME_` by which a stage's descriptors are numbered. Give the stages of yuzu's
    /// to `heaviside_translate_pipeline`, since each counts on from the one before.
    pub binding_scheme: u32,
    /// The offset of each `HEAVISIDE_VALUE_`, a multiple of four, or `HEAVISIDE_UNKNOWN` for no place.
    pub value_offsets: [u32; 24],
    /// The uniform buffer with those values. With `HEAVISIDE_UNKNOWN` as its set, they are push
    /// constants.
    pub value_buffer: HeavisideBinding,
    /// How raw pointers are followed: a `HEAVISIDE_POINTERS_`.
    pub pointers: u32,
    /// Whether you can bind whole pools. If not, a handle that cannot be traced is refused.
    pub texture_pools: bool,
    /// Whether you can bind a `HEAVISIDE_SHAPE_CHOICE`. If not, each handle has its own binding.
    pub texture_choices: bool,
    /// Whether you can follow a plan: see `heaviside_pipeline_plan`.
    pub plans: bool,
    /// Whether a module has names, the guest's listing as its source, and a line for each instruction.
    pub debug_info: bool,
}

impl HeavisideOptions {
    pub(crate) fn checked(&self) -> Fallible<Options> {
        let mut options = Options::default();
        options.precision = valid(Precision::from_code(self.precision), "options.precision")?;
        options.optimize = self.optimize;
        options.track_storage = self.track_storage;
        options.specialize_sizes = self.specialize_sizes;
        options.bake_state = self.bake_state;
        options.resolution_scaling = self.resolution_scaling;
        options.memory_windows = self.memory_windows;
        options.bindings.sets = self.binding_sets;
        options.bindings.first = self.first_bindings;
        options.bindings.stage_stride = self.stage_stride;
        options.limits.code_bytes = self.max_code_bytes;
        options.limits.token_depth = self.max_token_depth;
        options.limits.loop_depth = self.max_loop_depth;
        options.limits.table_entries = self.max_table_entries;
        options.limits.inlined_instructions = self.max_inlined_instructions;
        options.limits.ir_size = self.max_ir_size;
        options.bindings.scheme =
            valid(BindingScheme::from_code(self.binding_scheme), "options.binding_scheme")?;
        options.bindings.runtime = valid(self.runtime_layout(), "options.value_offsets")?;
        options.pointers = valid(Pointers::from_code(self.pointers), "options.pointers")?;
        options.texture_pools = self.texture_pools;
        options.texture_choices = self.texture_choices;
        options.plans = self.plans;
        options.debug_info = self.debug_info;
        Ok(options)
    }

    fn runtime_layout(&self) -> Option<RuntimeLayout> {
        let buffer =
            Some(Binding::from(self.value_buffer)).filter(|it| it.set != HEAVISIDE_UNKNOWN);
        let mut placed = (0..).zip(self.value_offsets).filter(|it| it.1 != HEAVISIDE_UNKNOWN);
        placed.try_fold(RuntimeLayout::empty(buffer), |layout, (code, offset)| {
            let offset = u16::try_from(offset).ok().filter(|offset| offset % 4 == 0)?;
            // A value from a later release can go unused.
            Some(RuntimeValue::from_code(code).map_or(layout, |value| layout.with(value, offset)))
        })
    }

    fn new(options: &Options) -> Self {
        let runtime = &options.bindings.runtime;
        let offset = |code| runtime.offset(RuntimeValue::from_code(code as u32)?);
        let pushed = HeavisideBinding { set: HEAVISIDE_UNKNOWN, binding: 0 };
        Self {
            size: size_of::<Self>(),
            precision: options.precision.code(),
            optimize: options.optimize,
            track_storage: options.track_storage,
            specialize_sizes: options.specialize_sizes,
            bake_state: options.bake_state,
            resolution_scaling: options.resolution_scaling,
            memory_windows: options.memory_windows,
            binding_sets: options.bindings.sets,
            first_bindings: options.bindings.first,
            stage_stride: options.bindings.stage_stride,
            max_code_bytes: options.limits.code_bytes,
            max_token_depth: options.limits.token_depth,
            max_loop_depth: options.limits.loop_depth,
            max_table_entries: options.limits.table_entries,
            max_inlined_instructions: options.limits.inlined_instructions,
            max_ir_size: options.limits.ir_size,
            reserved: 0,
            binding_scheme: options.bindings.scheme.code(),
            value_offsets: std::array::from_fn(|code| {
                offset(code).map_or(HEAVISIDE_UNKNOWN, u32::from)
            }),
            value_buffer: runtime.buffer.map_or(pushed, HeavisideBinding::from),
            pointers: options.pointers.code(),
            texture_pools: options.texture_pools,
            texture_choices: options.texture_choices,
            plans: options.plans,
            debug_info: options.debug_info,
        }
    }
}

impl Default for HeavisideOptions {
    fn default() -> Self {
        Self::new(&Options::default())
    }
}

/// Fills in the default options.
///
/// # Safety
///
/// `options` is null or as large as it says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_options_init(options: *mut HeavisideOptions) -> HeavisideStatus {
    // SAFETY: the caller's promise.
    guarded(|| unsafe { sized::write(options, HeavisideOptions::default(), "options") })
}

/// Fills in the options for the Vulkan renderer of yuzu and its forks.
///
/// # Safety
///
/// `options` is null or as large as it says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_options_yuzu(options: *mut HeavisideOptions) -> HeavisideStatus {
    // SAFETY: the caller's promise.
    guarded(|| unsafe { sized::write(options, HeavisideOptions::new(&Options::yuzu()), "options") })
}

/// Fills in the options for Ryujinx's Vulkan renderer.
///
/// # Safety
///
/// `options` is null or as large as it says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_options_ryujinx(
    options: *mut HeavisideOptions,
) -> HeavisideStatus {
    // SAFETY: the caller's promise.
    guarded(|| unsafe {
        sized::write(options, HeavisideOptions::new(&Options::ryujinx()), "options")
    })
}
