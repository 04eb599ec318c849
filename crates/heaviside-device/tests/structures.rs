//! Checks this crate's layouts against ash's, which are generated from Vulkan's registry.

// Each pointer is to a live structure of the right type.
#![allow(clippy::undocumented_unsafe_blocks)]

use std::ptr::{from_ref, null};

use ash::vk;
use heaviside_device::{Description, Error};
use heaviside_types::{DenormalControl, Essentials, Features, HostProfile, Quirks};

fn properties<'a>(limits: vk::PhysicalDeviceLimits) -> vk::PhysicalDeviceProperties2<'a> {
    let general = vk::PhysicalDeviceProperties::default().api_version(vk::API_VERSION_1_3);
    vk::PhysicalDeviceProperties2::default().properties(general.limits(limits))
}

fn profile(properties: &vk::PhysicalDeviceProperties2, info: &vk::DeviceCreateInfo) -> HostProfile {
    unsafe {
        let mut device =
            Description::from_properties(from_ref(properties).cast(), vk::API_VERSION_1_3).unwrap();
        device.enable(from_ref(info).cast()).unwrap();
        device.profile()
    }
}

#[test]
fn each_limit_is_read_from_its_place() {
    const WORDS: usize = size_of::<vk::PhysicalDeviceLimits>() / 4;
    let words: [u32; WORDS] = std::array::from_fn(|place| place as u32 + 1);
    let l = unsafe { std::mem::transmute::<[u32; WORDS], vk::PhysicalDeviceLimits>(words) };
    let host = profile(&properties(l), &Default::default());
    let (stages, descriptors) = (host.stage_limits, host.descriptors);
    let pairs = [
        (host.uniform_bytes, l.max_uniform_buffer_range),
        (descriptors.samplers, l.max_per_stage_descriptor_samplers),
        (descriptors.uniform_buffers, l.max_per_stage_descriptor_uniform_buffers),
        (descriptors.storage_buffers, l.max_per_stage_descriptor_storage_buffers),
        (descriptors.sampled_images, l.max_per_stage_descriptor_sampled_images),
        (descriptors.storage_images, l.max_per_stage_descriptor_storage_images),
        (descriptors.resources, l.max_per_stage_resources),
        (stages.input_components[0], 4 * l.max_vertex_input_attributes),
        (stages.input_components[1], l.max_tessellation_control_per_vertex_input_components),
        (stages.input_components[2], l.max_tessellation_evaluation_input_components),
        (stages.input_components[3], l.max_geometry_input_components),
        (stages.input_components[4], l.max_fragment_input_components),
        (stages.output_components[0], l.max_vertex_output_components),
        (stages.output_components[1], l.max_tessellation_control_per_vertex_output_components),
        (stages.output_components[2], l.max_tessellation_evaluation_output_components),
        (stages.output_components[3], l.max_geometry_output_components),
        (stages.output_components[4], 4 * l.max_fragment_output_attachments),
        (stages.patch_vertices, l.max_tessellation_patch_size),
        (stages.patch_components, l.max_tessellation_control_per_patch_output_components),
        (stages.patch_total_components, l.max_tessellation_control_total_output_components),
        (stages.geometry_invocations, l.max_geometry_shader_invocations),
        (stages.geometry_vertices, l.max_geometry_output_vertices),
        (stages.geometry_total_components, l.max_geometry_total_output_components),
        (host.shared_memory_bytes, l.max_compute_shared_memory_size),
        (stages.workgroup_threads, l.max_compute_work_group_invocations),
        (stages.workgroup_size[2], l.max_compute_work_group_size[2]),
        (host.storage_alignment, l.min_storage_buffer_offset_alignment as u32),
        (*host.texel_offsets.end() as u32, l.max_texel_offset),
        (*host.gather_offsets.start() as u32, l.min_texel_gather_offset as u32),
        (host.clip_distances, l.max_clip_distances),
    ];
    assert_eq!(pairs.map(|it| it.0), pairs.map(|it| it.1));
}

#[test]
fn each_core_feature_is_read_from_its_place() {
    macro_rules! check {
        ($field:ident: $type:ident { $($flag:ident = $feature:ident,)* }) => {$(
            let core = vk::PhysicalDeviceFeatures::default().$feature(true);
            let info = vk::DeviceCreateInfo::default().enabled_features(&core);
            assert_eq!(profile(&properties(Default::default()), &info).$field, $type::$flag);
        )*};
    }
    check!(features: Features {
        INT64 = shader_int64,
        FLOAT64 = shader_float64,
        MULTI_VIEWPORT = multi_viewport,
        READ_WITHOUT_FORMAT = shader_storage_image_read_without_format,
        WRITE_WITHOUT_FORMAT = shader_storage_image_write_without_format,
        SPARSE_RESIDENCY = shader_resource_residency,
        MIN_LOD = shader_resource_min_lod,
        GATHER_OFFSETS = shader_image_gather_extended,
        GEOMETRY_STAGE = geometry_shader,
        GEOMETRY_POINT_SIZE = shader_tessellation_and_geometry_point_size,
    });
    check!(essentials: Essentials {
        TESSELLATION = tessellation_shader,
        SAMPLE_SHADING = sample_rate_shading,
        DUAL_SOURCE_BLEND = dual_src_blend,
        VERTEX_STORES = vertex_pipeline_stores_and_atomics,
        FRAGMENT_STORES = fragment_stores_and_atomics,
        CUBE_ARRAYS = image_cube_array,
        MULTISAMPLE_IMAGES = shader_storage_image_multisample,
        TEXTURE_INDEXING = shader_sampled_image_array_dynamic_indexing,
        IMAGE_INDEXING = shader_storage_image_array_dynamic_indexing,
    });
}

#[test]
fn the_structures_of_whole_versions_and_of_extensions_are_read() {
    let mut first = vk::PhysicalDeviceVulkan11Properties::default()
        .subgroup_size(64)
        .subgroup_supported_stages(vk::ShaderStageFlags::FRAGMENT)
        .subgroup_supported_operations(vk::SubgroupFeatureFlags::from_raw(0x9b));
    let mut second = vk::PhysicalDeviceVulkan12Properties::default()
        .driver_id(vk::DriverId::NVIDIA_PROPRIETARY)
        .shader_signed_zero_inf_nan_preserve_float32(true)
        .shader_denorm_flush_to_zero_float32(true)
        .shader_denorm_preserve_float64(true);
    let mut third = vk::PhysicalDeviceVulkan13Properties::default()
        .min_subgroup_size(32)
        .max_subgroup_size(64)
        .required_subgroup_size_stages(vk::ShaderStageFlags::COMPUTE);
    let mut feedback = vk::PhysicalDeviceTransformFeedbackPropertiesEXT::default()
        .max_transform_feedback_buffer_data_stride(77)
        .transform_feedback_streams_lines_triangles(true);
    let all = properties(Default::default()).push_next(&mut first).push_next(&mut second);
    let all = all.push_next(&mut third).push_next(&mut feedback);

    let mut core = vk::PhysicalDeviceFeatures2::default();
    core.features.shader_int16 = vk::TRUE;
    let mut first = vk::PhysicalDeviceVulkan11Features::default()
        .storage_buffer16_bit_access(true)
        .shader_draw_parameters(true);
    let mut second = vk::PhysicalDeviceVulkan12Features::default()
        .storage_buffer8_bit_access(true)
        .shader_int8(true)
        // This driver's halves are broken.
        .shader_float16(true)
        .shader_buffer_int64_atomics(true)
        .buffer_device_address(true)
        .shader_sampled_image_array_non_uniform_indexing(true)
        .shader_storage_image_array_non_uniform_indexing(true)
        .shader_uniform_texel_buffer_array_non_uniform_indexing(true)
        .shader_storage_texel_buffer_array_non_uniform_indexing(true);
    let mut third = vk::PhysicalDeviceVulkan13Features::default()
        .shader_demote_to_helper_invocation(true)
        .subgroup_size_control(true);
    let mut interlock = vk::PhysicalDeviceFragmentShaderInterlockFeaturesEXT::default()
        .fragment_shader_pixel_interlock(true);
    let mut reconvergence = vk::PhysicalDeviceShaderMaximalReconvergenceFeaturesKHR::default()
        .shader_maximal_reconvergence(true);
    // Its extension is not enabled.
    let mut capture =
        vk::PhysicalDeviceTransformFeedbackFeaturesEXT::default().transform_feedback(true);
    let names =
        [ash::ext::fragment_shader_interlock::NAME, ash::khr::shader_maximal_reconvergence::NAME]
            .map(|it| it.as_ptr());
    let info = vk::DeviceCreateInfo::default().enabled_extension_names(&names).push_next(&mut core);
    let info = info.push_next(&mut first).push_next(&mut second).push_next(&mut third);
    let host = profile(
        &all,
        &info.push_next(&mut interlock).push_next(&mut reconvergence).push_next(&mut capture),
    );

    let expected = "INT8 INT16 INT64_ATOMICS DEVICE_ADDRESSES DESCRIPTOR_INDEXING PRESERVE_SPECIALS_32 \
        DEMOTE MAXIMAL_RECONVERGENCE DRAW_PARAMETERS FRAGMENT_INTERLOCK";
    assert_eq!(Vec::from_iter(host.features.iter_names().map(|it| it.0)).join(" "), expected);
    assert!(host.quirks.contains(Quirks::SUM_OF_HALVES | Quirks::UNBOUNDED_UNIFORM_READS));
    assert_eq!(host.denormals, DenormalControl::FLUSH_32 | DenormalControl::PRESERVE_64);
    assert_eq!(
        (host.stage_limits.feedback_stride, host.essentials),
        (77, Essentials::STREAMS_OF_STRIPS)
    );
    let lanes = host.subgroups;
    assert_eq!((lanes.graphics_lanes, lanes.compute_lanes), (64, 32));
    assert_eq!((lanes.stages, lanes.quad_stages, lanes.varying_stages), (0x10, 0x10, 0x1f));
}

#[test]
fn a_wrong_structure_or_version_is_an_error() {
    let (all, info) = (properties(Default::default()), vk::DeviceCreateInfo::default());
    let describe =
        |pointer, version| unsafe { Description::from_properties(pointer, version) }.err();
    for wrong in [null(), from_ref(&info).cast()] {
        assert!(matches!(describe(wrong, vk::API_VERSION_1_3), Some(Error::WrongStructure(_))));
    }
    assert_eq!(describe(from_ref(&all).cast(), vk::API_VERSION_1_0), Some(Error::TooOld));
}
