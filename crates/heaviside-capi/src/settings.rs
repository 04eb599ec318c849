//! The host profile.

use heaviside::{DenormalControl, Essentials, Features, HostProfile, Quirks, SpirvVersion};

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
    /// `maxPerStageDescriptorUniformBuffers`. Arrays and pools are cut until a stage fits this and the
    /// next five limits. One that still does not is refused.
    pub uniform_buffers: u32,
    /// `maxPerStageDescriptorStorageBuffers`.
    pub storage_buffers: u32,
    /// `maxPerStageDescriptorSamplers`.
    pub samplers: u32,
    /// `maxPerStageDescriptorSampledImages`.
    pub sampled_images: u32,
    /// `maxPerStageDescriptorStorageImages`.
    pub storage_images: u32,
    /// `maxPerStageResources`.
    pub resources: u32,
    /// The length to which any array or pool of descriptors is cut.
    pub longest_array: u32,
}

impl HeavisideProfile {
    pub(crate) fn new(profile: &HostProfile) -> Self {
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
            uniform_buffers: profile.descriptors.uniform_buffers,
            storage_buffers: profile.descriptors.storage_buffers,
            samplers: profile.descriptors.samplers,
            sampled_images: profile.descriptors.sampled_images,
            storage_images: profile.descriptors.storage_images,
            resources: profile.descriptors.resources,
            longest_array: profile.descriptors.longest_array,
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
        profile.descriptors.uniform_buffers = self.uniform_buffers;
        profile.descriptors.storage_buffers = self.storage_buffers;
        profile.descriptors.samplers = self.samplers;
        profile.descriptors.sampled_images = self.sampled_images;
        profile.descriptors.storage_images = self.storage_images;
        profile.descriptors.resources = self.resources;
        profile.descriptors.longest_array = self.longest_array;
        Ok(profile)
    }
}

impl Default for HeavisideProfile {
    fn default() -> Self {
        Self::new(&HostProfile::default())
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

/// Fills in the profile of an Apple M1 under MoltenVK.
///
/// # Safety
///
/// `profile` is null or as large as it says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_profile_moltenvk(
    profile: *mut HeavisideProfile,
) -> HeavisideStatus {
    // SAFETY: the caller's promise.
    guarded(|| unsafe {
        sized::write(profile, HeavisideProfile::new(&HostProfile::moltenvk()), "profile")
    })
}

/// Fills in the profile of an Adreno under Qualcomm's driver.
///
/// # Safety
///
/// `profile` is null or as large as it says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_profile_adreno(
    profile: *mut HeavisideProfile,
) -> HeavisideStatus {
    // SAFETY: the caller's promise.
    guarded(|| unsafe {
        sized::write(profile, HeavisideProfile::new(&HostProfile::adreno()), "profile")
    })
}

/// Fills in the profile of a Mali-G78 under Arm's driver.
///
/// # Safety
///
/// `profile` is null or as large as it says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_profile_mali(profile: *mut HeavisideProfile) -> HeavisideStatus {
    // SAFETY: the caller's promise.
    guarded(|| unsafe {
        sized::write(profile, HeavisideProfile::new(&HostProfile::mali()), "profile")
    })
}
