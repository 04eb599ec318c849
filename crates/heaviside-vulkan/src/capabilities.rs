//! What a physical device offers.
//!
//! Each group of features is asked for through its own structure, which serves whether the device
//! has it in core or as an extension. The same chain then enables all that was found.

use std::ffi::{CStr, c_void};
use std::ptr;

use ash::{ext, khr, nv, vk};

use crate::instance::Instance;

const V1_1: u32 = vk::API_VERSION_1_1;
const V1_2: u32 = vk::API_VERSION_1_2;
const V1_3: u32 = vk::API_VERSION_1_3;
/// The core version of what is only an extension.
const NEVER: u32 = u32::MAX;

/// Extensions that are used, and have no structure of features.
const PLAIN_EXTENSIONS: [&CStr; 5] = [
    ext::shader_viewport_index_layer::NAME,
    khr::portability_subset::NAME,
    khr::shader_float_controls::NAME,
    nv::geometry_shader_passthrough::NAME,
    nv::viewport_array2::NAME,
];

/// `VkPhysicalDeviceShaderFmaFeaturesKHR`, which is newer than ash.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct FmaFeatures {
    s_type: vk::StructureType,
    p_next: *mut c_void,
    float16: vk::Bool32,
    float32: vk::Bool32,
    float64: vk::Bool32,
}

impl Default for FmaFeatures {
    fn default() -> Self {
        let s_type = vk::StructureType::from_raw(1_000_579_000);
        Self { s_type, p_next: ptr::null_mut(), float16: 0, float32: 0, float64: 0 }
    }
}

// SAFETY: it has the C layout of a structure that extends `VkPhysicalDeviceFeatures2`.
unsafe impl vk::ExtendsPhysicalDeviceFeatures2 for FmaFeatures {}
// SAFETY: `p_next` is only followed within a call that borrows the whole chain.
unsafe impl Send for FmaFeatures {}
// SAFETY: likewise.
unsafe impl Sync for FmaFeatures {}

/// Which versions and extensions a device has.
pub(crate) struct Support {
    /// The version of Vulkan that can be used.
    pub version: u32,
    pub extensions: Vec<vk::ExtensionProperties>,
}

impl Support {
    pub fn has(&self, extension: &CStr) -> bool {
        self.extensions.iter().any(|it| it.extension_name_as_c_str() == Ok(extension))
    }

    fn offers(&self, core: u32, extension: &CStr) -> bool {
        self.version >= core || self.has(extension)
    }
}

/// Declares structures that extend `$head`. Those that a device lacks stay zeroed.
macro_rules! chain {
    ($name:ident: $head:ident { $($field:ident: $type:ty = $core:ident | $extension:expr,)* }) => {
        #[derive(Clone, Copy, Default)]
        pub(crate) struct $name {
            $(pub $field: $type,)*
        }

        impl $name {
            const EXTENSIONS: &[&CStr] = &[$($extension),*];

            pub fn chain(&mut self, support: &Support) -> vk::$head<'_> {
                let mut head = vk::$head::default();
                $(if support.offers($core, $extension) {
                    self.$field.p_next = ptr::null_mut();
                    head = head.push_next(&mut self.$field);
                })*
                head
            }
        }
    };
}

chain!(FeatureChain: PhysicalDeviceFeatures2 {
    storage16: vk::PhysicalDevice16BitStorageFeatures<'static> = V1_1 | khr::_16bit_storage::NAME,
    draw_parameters: vk::PhysicalDeviceShaderDrawParametersFeatures<'static>
        = V1_1 | khr::shader_draw_parameters::NAME,
    storage8: vk::PhysicalDevice8BitStorageFeatures<'static> = V1_2 | khr::_8bit_storage::NAME,
    small_types: vk::PhysicalDeviceShaderFloat16Int8Features<'static>
        = V1_2 | khr::shader_float16_int8::NAME,
    atomics64: vk::PhysicalDeviceShaderAtomicInt64Features<'static>
        = V1_2 | khr::shader_atomic_int64::NAME,
    addresses: vk::PhysicalDeviceBufferDeviceAddressFeatures<'static>
        = V1_2 | khr::buffer_device_address::NAME,
    indexing: vk::PhysicalDeviceDescriptorIndexingFeatures<'static>
        = V1_2 | ext::descriptor_indexing::NAME,
    uniform_layout: vk::PhysicalDeviceUniformBufferStandardLayoutFeatures<'static>
        = V1_2 | khr::uniform_buffer_standard_layout::NAME,
    subgroup_types: vk::PhysicalDeviceShaderSubgroupExtendedTypesFeatures<'static>
        = V1_2 | khr::shader_subgroup_extended_types::NAME,
    demote: vk::PhysicalDeviceShaderDemoteToHelperInvocationFeatures<'static>
        = V1_3 | ext::shader_demote_to_helper_invocation::NAME,
    terminate: vk::PhysicalDeviceShaderTerminateInvocationFeatures<'static>
        = V1_3 | khr::shader_terminate_invocation::NAME,
    size_control: vk::PhysicalDeviceSubgroupSizeControlFeatures<'static>
        = V1_3 | ext::subgroup_size_control::NAME,
    robust_images: vk::PhysicalDeviceImageRobustnessFeatures<'static>
        = V1_3 | ext::image_robustness::NAME,
    maintenance4: vk::PhysicalDeviceMaintenance4Features<'static> = V1_3 | khr::maintenance4::NAME,
    zeroed_shared: vk::PhysicalDeviceZeroInitializeWorkgroupMemoryFeatures<'static>
        = V1_3 | khr::zero_initialize_workgroup_memory::NAME,
    robustness2: vk::PhysicalDeviceRobustness2FeaturesEXT<'static> = NEVER | ext::robustness2::NAME,
    feedback: vk::PhysicalDeviceTransformFeedbackFeaturesEXT<'static>
        = NEVER | ext::transform_feedback::NAME,
    depth_clip: vk::PhysicalDeviceDepthClipControlFeaturesEXT<'static>
        = NEVER | ext::depth_clip_control::NAME,
    provoking: vk::PhysicalDeviceProvokingVertexFeaturesEXT<'static>
        = NEVER | ext::provoking_vertex::NAME,
    list_restart: vk::PhysicalDevicePrimitiveTopologyListRestartFeaturesEXT<'static>
        = NEVER | ext::primitive_topology_list_restart::NAME,
    interlock: vk::PhysicalDeviceFragmentShaderInterlockFeaturesEXT<'static>
        = NEVER | ext::fragment_shader_interlock::NAME,
    float_controls2: vk::PhysicalDeviceShaderFloatControls2FeaturesKHR<'static>
        = NEVER | khr::shader_float_controls2::NAME,
    reconvergence: vk::PhysicalDeviceShaderMaximalReconvergenceFeaturesKHR<'static>
        = NEVER | khr::shader_maximal_reconvergence::NAME,
    fma: FmaFeatures = NEVER | c"VK_KHR_shader_fma",
});

chain!(PropertyChain: PhysicalDeviceProperties2 {
    subgroups: vk::PhysicalDeviceSubgroupProperties<'static> = V1_1 | c"",
    driver: vk::PhysicalDeviceDriverProperties<'static> = V1_2 | khr::driver_properties::NAME,
    floats: vk::PhysicalDeviceFloatControlsProperties<'static>
        = V1_2 | khr::shader_float_controls::NAME,
    size_control: vk::PhysicalDeviceSubgroupSizeControlProperties<'static>
        = V1_3 | ext::subgroup_size_control::NAME,
    feedback: vk::PhysicalDeviceTransformFeedbackPropertiesEXT<'static>
        = NEVER | ext::transform_feedback::NAME,
});

pub(crate) struct Capabilities {
    pub support: Support,
    pub core: vk::PhysicalDeviceFeatures,
    pub features: FeatureChain,
    pub general: vk::PhysicalDeviceProperties,
    pub properties: PropertyChain,
    pub memory: vk::PhysicalDeviceMemoryProperties,
    pub scaled_vertex_formats: bool,
}

impl Capabilities {
    /// # Safety
    ///
    /// `physical` must belong to `instance`, and both must have Vulkan 1.1.
    pub unsafe fn query(
        instance: &ash::Instance,
        physical: vk::PhysicalDevice,
    ) -> Result<Self, vk::Result> {
        let (mut features, mut properties) = (FeatureChain::default(), PropertyChain::default());
        // SAFETY: the caller's promise; the chains hold only what the device knows.
        unsafe {
            let general = instance.get_physical_device_properties(physical);
            let support = Support {
                version: general.api_version.min(Instance::VERSION),
                extensions: instance.enumerate_device_extension_properties(physical)?,
            };
            instance.get_physical_device_features2(physical, &mut features.chain(&support));
            instance.get_physical_device_properties2(physical, &mut properties.chain(&support));
            let feeds_vertices = |format| {
                let uses = instance.get_physical_device_format_properties(physical, format);
                uses.buffer_features.contains(vk::FormatFeatureFlags::VERTEX_BUFFER)
            };
            Ok(Self {
                support,
                core: instance.get_physical_device_features(physical),
                features,
                general,
                properties,
                memory: instance.get_physical_device_memory_properties(physical),
                scaled_vertex_formats: feeds_vertices(vk::Format::R16G16B16A16_SSCALED)
                    && feeds_vertices(vk::Format::R16G16B16A16_USCALED),
            })
        }
    }

    /// The extensions to enable.
    pub fn extensions(&self) -> Vec<&'static CStr> {
        let known = [FeatureChain::EXTENSIONS, PropertyChain::EXTENSIONS, &PLAIN_EXTENSIONS];
        let mut names = known.concat();
        names.retain(|name| self.support.has(name));
        names.sort();
        names.dedup();
        names
    }

    pub fn limits(&self) -> &vk::PhysicalDeviceLimits {
        &self.general.limits
    }

    pub fn null_descriptors(&self) -> bool {
        self.features.robustness2.null_descriptor == vk::TRUE
    }
}
