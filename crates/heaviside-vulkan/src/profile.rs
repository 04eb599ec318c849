//! Describes a physical device to the translator.

use ash::{ext, khr, nv, vk};
use heaviside::{CbufSlot, DenormalControl, Features, HostProfile, Quirks, SpirvVersion, Stage};

use crate::capabilities::Capabilities;
use crate::formats::stage_flag;

const WARP_LANES: u32 = 32;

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
    type Id = vk::DriverId;
    match driver {
        Id::NVIDIA_PROPRIETARY => Quirks::SUM_OF_HALVES | Quirks::BROKEN_FLOAT_CONTROLS,
        Id::AMD_PROPRIETARY | Id::AMD_OPEN_SOURCE => Quirks::LATE_DEMOTE | Quirks::GATHER_ROUNDING,
        Id::SAMSUNG_PROPRIETARY => Quirks::LATE_DEMOTE,
        Id::MESA_RADV | Id::INTEL_OPEN_SOURCE_MESA => Quirks::GATHER_ROUNDING,
        Id::INTEL_PROPRIETARY_WINDOWS => {
            Quirks::GATHER_ROUNDING | Quirks::BROKEN_CLAMP | Quirks::FRONT_FACING_AS_FLOAT
        }
        Id::QUALCOMM_PROPRIETARY => Quirks::NO_DESCRIPTOR_ALIASING | Quirks::NO_DYNAMIC_COMPONENTS,
        Id::MOLTENVK => {
            Quirks::NO_FOUR_OFFSET_GATHER | Quirks::STRICT_SIGNEDNESS | Quirks::SHALLOW_NESTING
        }
        Id::MESA_LLVMPIPE => Quirks::BROKEN_ROUND_EVEN_64,
        _ => Quirks::empty(),
    }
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
        profile.features = self.shader_features();
        profile.quirks = self.quirks();
        profile.denormals = self.denormals();
        let lanes = self.properties.subgroups.subgroup_size;
        let whole_warps = self.can_require_lanes(vk::ShaderStageFlags::COMPUTE, WARP_LANES);
        profile.subgroups.graphics_lanes = lanes;
        profile.subgroups.compute_lanes = if whole_warps { WARP_LANES } else { lanes };
        profile.subgroups.stages = self.subgroup_stages();
        profile.storage_alignment = limits.min_storage_buffer_offset_alignment as u32;
        profile.clip_distances = limits.max_clip_distances;
        profile.uniform_bytes = limits.max_uniform_buffer_range.min(CbufSlot::BUFFER_BYTES);
        profile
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
            // lavapipe crashes when asked for the residency of an ordinary image.
            SPARSE_RESIDENCY:
                core.shader_resource_residency,
                u32::from(self.properties.driver.driver_id != vk::DriverId::MESA_LLVMPIPE);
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

    fn subgroup_stages(&self) -> u32 {
        type Operations = vk::SubgroupFeatureFlags;
        let subgroups = &self.properties.subgroups;
        let needed =
            Operations::BASIC | Operations::VOTE | Operations::BALLOT | Operations::SHUFFLE;
        let served = |stage: &&Stage| {
            subgroups.supported_operations.contains(needed)
                && subgroups.supported_stages.contains(stage_flag(**stage))
        };
        Stage::ALL.iter().filter(served).map(|stage| 1 << stage.code()).sum()
    }
}
