//! The host profile and the options.

use heaviside::{DenormalControl, Features, HostProfile, Options, Precision, Quirks, SpirvVersion};

use crate::status::{Fallible, guarded, valid};
use crate::{HeavisideStatus, sized};

/// The device that modules are for. Start from a preset, and change its fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct HeavisideProfile {
    /// The size of this struct.
    pub size: usize,
    /// The `HEAVISIDE_FEATURE_` bits that you have enabled.
    pub features: u64,
    /// The driver's faults, as `HEAVISIDE_QUIRK_` bits.
    pub quirks: u64,
    /// The `HEAVISIDE_SPIRV_` version to write.
    pub spirv: u32,
    /// The `HEAVISIDE_DENORMALS_` modes on offer.
    pub denormals: u32,
    /// The lanes of a subgroup in graphics stages: a power of two from 4 to 128.
    pub graphics_lanes: u32,
    /// The same in compute.
    pub compute_lanes: u32,
    /// Bit n says that stage n has ballots, votes and shuffles.
    pub subgroup_stages: u32,
    /// `minStorageBufferOffsetAlignment`.
    pub storage_alignment: u32,
    /// `maxClipDistances`.
    pub clip_distances: u32,
    /// `maxUniformBufferRange`, or 64 KiB if that is smaller.
    pub uniform_bytes: u32,
}

impl HeavisideProfile {
    fn new(profile: &HostProfile) -> Self {
        Self {
            size: size_of::<Self>(),
            features: profile.features.bits(),
            quirks: profile.quirks.bits(),
            spirv: profile.spirv.code(),
            denormals: profile.denormals.bits(),
            graphics_lanes: profile.subgroups.graphics_lanes,
            compute_lanes: profile.subgroups.compute_lanes,
            subgroup_stages: profile.subgroups.stages,
            storage_alignment: profile.storage_alignment,
            clip_distances: profile.clip_distances,
            uniform_bytes: profile.uniform_bytes,
        }
    }

    pub(crate) fn checked(&self) -> Fallible<HostProfile> {
        let mut profile = HostProfile::default();
        // A feature from a later release can go unused, but a quirk cannot go unheeded.
        profile.features = Features::from_bits_truncate(self.features);
        profile.denormals = DenormalControl::from_bits_truncate(self.denormals);
        profile.quirks = valid(Quirks::from_bits(self.quirks), "profile.quirks")?;
        profile.spirv = valid(SpirvVersion::from_code(self.spirv), "profile.spirv")?;
        profile.subgroups.graphics_lanes = self.graphics_lanes;
        profile.subgroups.compute_lanes = self.compute_lanes;
        profile.subgroups.stages = self.subgroup_stages;
        profile.storage_alignment = self.storage_alignment;
        profile.clip_distances = self.clip_distances;
        profile.uniform_bytes = self.uniform_bytes;
        Ok(profile)
    }
}

impl Default for HeavisideProfile {
    fn default() -> Self {
        Self::new(&HostProfile::default())
    }
}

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
        Ok(options)
    }
}

impl Default for HeavisideOptions {
    fn default() -> Self {
        let options = Options::default();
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
        }
    }
}

/// Fills in the profile of a plain desktop GPU with Vulkan 1.3.
///
/// # Safety
///
/// `profile` is null or as large as it says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_profile_desktop(
    profile: *mut HeavisideProfile,
) -> HeavisideStatus {
    let preset = HeavisideProfile::new(&HostProfile::desktop());
    // SAFETY: the caller's promise.
    guarded(|| unsafe { sized::write(profile, preset, "profile") })
}

/// Fills in the profile of Vulkan 1.1 with no 8-, 16- or 64-bit types and no float controls.
///
/// # Safety
///
/// `profile` is null or as large as it says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_profile_baseline(
    profile: *mut HeavisideProfile,
) -> HeavisideStatus {
    let preset = HeavisideProfile::new(&HostProfile::baseline());
    // SAFETY: the caller's promise.
    guarded(|| unsafe { sized::write(profile, preset, "profile") })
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
