//! The host profile and the options.

use heaviside::{
    DenormalControl, Essentials, Features, HostProfile, Options, Precision, Quirks, SpirvVersion,
};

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
    /// `maxComputeSharedMemorySize`.
    pub shared_memory_bytes: u32,
    /// `minTexelOffset` and `maxTexelOffset`.
    pub texel_offsets: [i32; 2],
    /// `minTexelGatherOffset` and `maxTexelGatherOffset`.
    pub gather_offsets: [i32; 2],
    /// The `HEAVISIDE_ESSENTIAL_` bits that you have enabled.
    pub essentials: u32,
    /// Bit n says that stage n also has quad operations.
    pub quad_stages: u32,
    /// Bit n says that the driver may pick another subgroup size in stage n.
    pub varying_stages: u32,
    /// The least such size: `minSubgroupSize`.
    pub fewest_lanes: u32,
    /// The greatest: `maxSubgroupSize`.
    pub most_lanes: u32,
    /// `maxComputeWorkGroupSize`. A module that exceeds this or a later limit is refused.
    pub workgroup_size: [u32; 3],
    /// `maxComputeWorkGroupInvocations`.
    pub workgroup_threads: u32,
    /// The input components of each graphics stage; four for each vertex attribute.
    pub input_components: [u32; 5],
    /// The output components of each graphics stage; four for each colour attachment.
    pub output_components: [u32; 5],
    /// `maxTessellationPatchSize`.
    pub patch_vertices: u32,
    /// `maxTessellationControlPerPatchOutputComponents`.
    pub patch_components: u32,
    /// `maxTessellationControlTotalOutputComponents`.
    pub patch_total_components: u32,
    /// `maxGeometryOutputVertices`.
    pub geometry_vertices: u32,
    /// `maxGeometryShaderInvocations`.
    pub geometry_invocations: u32,
    /// `maxGeometryTotalOutputComponents`.
    pub geometry_total_components: u32,
    /// `maxTransformFeedbackBuffers`.
    pub feedback_buffers: u32,
    /// `maxTransformFeedbackStreams`.
    pub feedback_streams: u32,
    /// `maxTransformFeedbackBufferDataStride`.
    pub feedback_stride: u32,
    /// `maxTransformFeedbackBufferDataSize`.
    pub feedback_buffer_bytes: u32,
    /// `maxTransformFeedbackStreamDataSize`.
    pub feedback_stream_bytes: u32,
}

impl HeavisideProfile {
    fn new(profile: &HostProfile) -> Self {
        let (subgroups, limits) = (&profile.subgroups, &profile.stage_limits);
        Self {
            size: size_of::<Self>(),
            features: profile.features.bits(),
            quirks: profile.quirks.bits(),
            spirv: profile.spirv.code(),
            denormals: profile.denormals.bits(),
            graphics_lanes: subgroups.graphics_lanes,
            compute_lanes: subgroups.compute_lanes,
            subgroup_stages: subgroups.stages,
            storage_alignment: profile.storage_alignment,
            clip_distances: profile.clip_distances,
            uniform_bytes: profile.uniform_bytes,
            shared_memory_bytes: profile.shared_memory_bytes,
            texel_offsets: profile.texel_offsets.clone().into_inner().into(),
            gather_offsets: profile.gather_offsets.clone().into_inner().into(),
            essentials: profile.essentials.bits(),
            quad_stages: subgroups.quad_stages,
            varying_stages: subgroups.varying_stages,
            fewest_lanes: subgroups.fewest_lanes,
            most_lanes: subgroups.most_lanes,
            workgroup_size: limits.workgroup_size,
            workgroup_threads: limits.workgroup_threads,
            input_components: limits.input_components,
            output_components: limits.output_components,
            patch_vertices: limits.patch_vertices,
            patch_components: limits.patch_components,
            patch_total_components: limits.patch_total_components,
            geometry_vertices: limits.geometry_vertices,
            geometry_invocations: limits.geometry_invocations,
            geometry_total_components: limits.geometry_total_components,
            feedback_buffers: limits.feedback_buffers,
            feedback_streams: limits.feedback_streams,
            feedback_stride: limits.feedback_stride,
            feedback_buffer_bytes: limits.feedback_buffer_bytes,
            feedback_stream_bytes: limits.feedback_stream_bytes,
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
        profile.subgroups.quad_stages = self.quad_stages;
        profile.subgroups.varying_stages = self.varying_stages;
        profile.subgroups.fewest_lanes = self.fewest_lanes;
        profile.subgroups.most_lanes = self.most_lanes;
        profile.storage_alignment = self.storage_alignment;
        profile.clip_distances = self.clip_distances;
        profile.uniform_bytes = self.uniform_bytes;
        profile.shared_memory_bytes = self.shared_memory_bytes;
        [profile.texel_offsets, profile.gather_offsets] =
            [self.texel_offsets, self.gather_offsets].map(|[least, most]| least..=most);
        profile.essentials = Essentials::from_bits_truncate(self.essentials);
        let limits = &mut profile.stage_limits;
        limits.workgroup_size = self.workgroup_size;
        limits.workgroup_threads = self.workgroup_threads;
        limits.input_components = self.input_components;
        limits.output_components = self.output_components;
        limits.patch_vertices = self.patch_vertices;
        limits.patch_components = self.patch_components;
        limits.patch_total_components = self.patch_total_components;
        limits.geometry_vertices = self.geometry_vertices;
        limits.geometry_invocations = self.geometry_invocations;
        limits.geometry_total_components = self.geometry_total_components;
        limits.feedback_buffers = self.feedback_buffers;
        limits.feedback_streams = self.feedback_streams;
        limits.feedback_stride = self.feedback_stride;
        limits.feedback_buffer_bytes = self.feedback_buffer_bytes;
        limits.feedback_stream_bytes = self.feedback_stream_bytes;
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

/// Fills in the profile of a desktop GPU of NVIDIA or AMD, with Vulkan 1.3. Set its denormal modes,
/// quirks and limits from the device, and on any other GPU its features and subgroups too.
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
