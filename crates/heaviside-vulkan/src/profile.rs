//! Describes a physical device to the translator.

use ash::{ext, khr, nv, vk};
use heaviside::{
    CbufSlot, DenormalControl, Essentials, Features, HostProfile, Quirks, SpirvVersion, Stage,
    StageLimits, Subgroups,
};

use crate::capabilities::Capabilities;
use crate::formats::stage_flag;

const WARP_LANES: u32 = 32;
const QUAD_LANES: u32 = 4;

/// The profile of a device on which every feature that it has is enabled.
///
/// Take out of [`features`](HostProfile::features) what you leave disabled. The profile never has
/// [`DEPTH_CLIP_CONTROL`](Features::DEPTH_CLIP_CONTROL), which is a promise about the frontend's
/// pipelines: add it if yours keep that promise.
///
/// # Safety
///
/// `physical` must belong to `instance` and have Vulkan 1.1, and the instance must have been created
/// for Vulkan 1.3.
pub unsafe fn host_profile(
    instance: &ash::Instance,
    physical: vk::PhysicalDevice,
) -> Result<HostProfile, vk::Result> {
    // SAFETY: the caller's promise.
    Ok(unsafe { Capabilities::query(instance, physical) }?.profile())
}

/// The faults that a driver is known for, on all of its GPUs.
pub fn driver_quirks(driver: vk::DriverId) -> Quirks {
    Quirks::of_driver(driver.as_raw().cast_unsigned())
}

/// The features that a driver may offer, but is known to get wrong. [`host_profile`] leaves them out.
pub fn broken_features(driver: vk::DriverId) -> Features {
    Features::broken_on(driver.as_raw().cast_unsigned())
}

/// The flags whose `VkBool32`s are all true.
macro_rules! flags_if {
    ($type:ident { $($flag:ident: $($condition:expr),+;)* }) => {
        $type::empty() $(| if $($condition != 0)&&+ { $type::$flag } else { $type::empty() })*
    };
}

impl Capabilities {
    pub fn profile(&self) -> HostProfile {
        let limits = self.limits();
        let mut profile = HostProfile::desktop();
        profile.spirv = match self.support.version {
            vk::API_VERSION_1_3.. => SpirvVersion::V1_6,
            vk::API_VERSION_1_2.. => SpirvVersion::V1_5,
            _ => SpirvVersion::V1_3,
        };
        profile.features =
            self.shader_features() - broken_features(self.properties.driver.driver_id);
        profile.quirks = self.quirks();
        profile.denormals = self.denormals();
        profile.subgroups = self.subgroups();
        profile.storage_alignment = limits.min_storage_buffer_offset_alignment as u32;
        profile.clip_distances = limits.max_clip_distances;
        profile.uniform_bytes = limits.max_uniform_buffer_range.min(CbufSlot::BUFFER_BYTES);
        profile.shared_memory_bytes = limits.max_compute_shared_memory_size;
        profile.texel_offsets = limits.min_texel_offset..=limits.max_texel_offset as i32;
        profile.gather_offsets =
            limits.min_texel_gather_offset..=limits.max_texel_gather_offset as i32;
        profile.stage_limits = self.stage_limits();
        profile.essentials = self.essentials();
        profile
    }

    fn stage_limits(&self) -> StageLimits {
        let (device, feedback) = (self.limits(), &self.properties.feedback);
        let mut limits = StageLimits::NONE;
        limits.workgroup_size = device.max_compute_work_group_size;
        limits.workgroup_threads = device.max_compute_work_group_invocations;
        limits.input_components = [
            device.max_vertex_input_attributes.saturating_mul(4),
            device.max_tessellation_control_per_vertex_input_components,
            device.max_tessellation_evaluation_input_components,
            device.max_geometry_input_components,
            device.max_fragment_input_components,
        ];
        limits.output_components = [
            device.max_vertex_output_components,
            device.max_tessellation_control_per_vertex_output_components,
            device.max_tessellation_evaluation_output_components,
            device.max_geometry_output_components,
            device.max_fragment_output_attachments.saturating_mul(4),
        ];
        limits.patch_vertices = device.max_tessellation_patch_size;
        limits.patch_components = device.max_tessellation_control_per_patch_output_components;
        limits.patch_total_components = device.max_tessellation_control_total_output_components;
        limits.geometry_vertices = device.max_geometry_output_vertices;
        limits.geometry_invocations = device.max_geometry_shader_invocations;
        limits.geometry_total_components = device.max_geometry_total_output_components;
        limits.feedback_buffers = feedback.max_transform_feedback_buffers;
        limits.feedback_streams = feedback.max_transform_feedback_streams;
        limits.feedback_stride = feedback.max_transform_feedback_buffer_data_stride;
        limits.feedback_buffer_bytes = feedback.max_transform_feedback_buffer_data_size;
        limits.feedback_stream_bytes = feedback.max_transform_feedback_stream_data_size;
        limits
    }

    fn essentials(&self) -> Essentials {
        let (core, indexing) = (&self.core, &self.features.indexing);
        flags_if!(Essentials {
            TESSELLATION: core.tessellation_shader;
            SAMPLE_SHADING: core.sample_rate_shading;
            DUAL_SOURCE_BLEND: core.dual_src_blend;
            VERTEX_STORES: core.vertex_pipeline_stores_and_atomics;
            FRAGMENT_STORES: core.fragment_stores_and_atomics;
            CUBE_ARRAYS: core.image_cube_array;
            MULTISAMPLE_IMAGES: core.shader_storage_image_multisample;
            TEXTURE_INDEXING: core.shader_sampled_image_array_dynamic_indexing;
            IMAGE_INDEXING: core.shader_storage_image_array_dynamic_indexing;
            TEXEL_BUFFER_INDEXING:
                indexing.shader_uniform_texel_buffer_array_dynamic_indexing,
                indexing.shader_storage_texel_buffer_array_dynamic_indexing;
            STREAMS_OF_STRIPS: self.properties.feedback.transform_feedback_streams_lines_triangles;
        })
    }

    fn shader_features(&self) -> Features {
        let (core, more, floats) = (&self.core, &self.features, &self.properties.floats);
        let has = |extension| u32::from(self.support.has(extension));
        flags_if!(Features {
            INT8: more.storage8.storage_buffer8_bit_access, more.small_types.shader_int8;
            INT16: more.storage16.storage_buffer16_bit_access, core.shader_int16;
            INT64: core.shader_int64;
            FLOAT64: core.shader_float64;
            INT64_ATOMICS: more.atomics64.shader_buffer_int64_atomics;
            DEVICE_ADDRESSES: more.addresses.buffer_device_address;
            DESCRIPTOR_INDEXING:
                more.indexing.shader_sampled_image_array_non_uniform_indexing,
                more.indexing.shader_storage_image_array_non_uniform_indexing,
                more.indexing.shader_uniform_texel_buffer_array_non_uniform_indexing,
                more.indexing.shader_storage_texel_buffer_array_non_uniform_indexing;
            PRESERVE_SPECIALS_32: floats.shader_signed_zero_inf_nan_preserve_float32;
            PRESERVE_SPECIALS_64: floats.shader_signed_zero_inf_nan_preserve_float64;
            FLOAT_CONTROLS2: more.float_controls2.shader_float_controls2;
            FUSED_FMA: more.fma.float32, more.fma.float64;
            DEMOTE: more.demote.shader_demote_to_helper_invocation;
            MAXIMAL_RECONVERGENCE: more.reconvergence.shader_maximal_reconvergence;
            DRAW_PARAMETERS: more.draw_parameters.shader_draw_parameters;
            VERTEX_LAYER: has(ext::shader_viewport_index_layer::NAME);
            MULTI_VIEWPORT: core.multi_viewport;
            VIEWPORT_MASK: has(nv::viewport_array2::NAME);
            GEOMETRY_PASSTHROUGH: has(nv::geometry_shader_passthrough::NAME);
            TRANSFORM_FEEDBACK: more.feedback.transform_feedback;
            GEOMETRY_STREAMS: more.feedback.geometry_streams;
            SCALED_VERTEX_FORMATS: u32::from(self.scaled_vertex_formats);
            READ_WITHOUT_FORMAT: core.shader_storage_image_read_without_format;
            WRITE_WITHOUT_FORMAT: core.shader_storage_image_write_without_format;
            SPARSE_RESIDENCY: core.shader_resource_residency;
            MIN_LOD: core.shader_resource_min_lod;
            GATHER_OFFSETS: core.shader_image_gather_extended;
            FRAGMENT_INTERLOCK: more.interlock.fragment_shader_pixel_interlock;
            GEOMETRY_STAGE: core.geometry_shader;
            GEOMETRY_POINT_SIZE: core.shader_tessellation_and_geometry_point_size;
        })
    }

    fn quirks(&self) -> Quirks {
        let driver = self.properties.driver.driver_id;
        let mut quirks = driver_quirks(driver);
        // Vulkan does not name a GPU's generation, but NVIDIA has had shading rates since Turing.
        let before_turing = driver == vk::DriverId::NVIDIA_PROPRIETARY
            && !self.support.has(khr::fragment_shading_rate::NAME);
        quirks.set(Quirks::UNBOUNDED_UNIFORM_READS, before_turing);
        quirks
    }

    fn denormals(&self) -> DenormalControl {
        let floats = &self.properties.floats;
        if floats.denorm_behavior_independence == vk::ShaderFloatControlsIndependence::NONE {
            return DenormalControl::empty();
        }
        flags_if!(DenormalControl {
            FLUSH_32: floats.shader_denorm_flush_to_zero_float32;
            PRESERVE_32: floats.shader_denorm_preserve_float32;
            PRESERVE_64: floats.shader_denorm_preserve_float64;
        })
    }

    fn subgroups(&self) -> Subgroups {
        type Operations = vk::SubgroupFeatureFlags;
        let (offer, control) = (&self.properties.subgroups, &self.properties.size_control);
        let stages = |applies: &dyn Fn(Stage) -> bool| -> u32 {
            Stage::ALL.iter().filter(|&&stage| applies(stage)).map(|stage| 1 << stage.code()).sum()
        };
        let has = |stage, operations| {
            offer.supported_operations.contains(Operations::BASIC | operations)
                && offer.supported_stages.contains(stage_flag(stage))
        };
        // Subgroups too small to hold a quad are of no use, and a profile cannot name them.
        let usual = offer.subgroup_size.max(QUAD_LANES);
        let exchanges = Operations::VOTE | Operations::BALLOT | Operations::SHUFFLE;
        let mut subgroups = Subgroups::with_lanes(usual);
        subgroups.stages = stages(&|stage| has(stage, exchanges) && offer.subgroup_size == usual);
        subgroups.quad_stages = stages(&|stage| {
            let is_usual = matches!(stage, Stage::Fragment | Stage::Compute);
            has(stage, Operations::QUAD) && (is_usual || offer.quad_operations_in_all_stages != 0)
        });
        let can_require = |lanes| self.can_require_lanes(vk::ShaderStageFlags::COMPUTE, lanes);
        if can_require(WARP_LANES) {
            subgroups.compute_lanes = WARP_LANES;
        }
        if control.min_subgroup_size < control.max_subgroup_size {
            let is_required = can_require(subgroups.compute_lanes);
            subgroups.varying_stages = stages(&|stage| stage != Stage::Compute || !is_required);
            subgroups.fewest_lanes = control.min_subgroup_size.max(QUAD_LANES);
            subgroups.most_lanes = control.max_subgroup_size.max(QUAD_LANES);
        }
        subgroups
    }
}
