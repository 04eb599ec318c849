//! The layouts of the Vulkan structures that describe a device.
//!
//! All but the first are a header and 32-bit words. The fields that are read have names, and the rest
//! are gaps.

use std::ffi::{CStr, c_char, c_void};

const fn version(minor: u32) -> u32 {
    1 << 22 | minor << 12
}

pub const V1_1: u32 = version(1);
pub const V1_2: u32 = version(2);
pub const V1_3: u32 = version(3);
/// The core version of what is only an extension.
const NEVER: u32 = u32::MAX;

pub const PROPERTIES_2: u32 = 1_000_059_001;
pub const DEVICE_CREATE_INFO: u32 = 3;
pub const SHADING_RATE_PROPERTIES: u32 = 1_000_226_002;

/// `VkBaseOutStructure`
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Header {
    pub kind: u32,
    pub next: *mut Header,
}

/// `VkDeviceCreateInfo`
#[repr(C)]
pub struct DeviceCreateInfo {
    pub header: Header,
    _flags_and_queue_count: [u32; 2],
    _queues: *const c_void,
    _layer_count: u32,
    _layers: *const c_void,
    pub extension_count: u32,
    pub extensions: *const *const c_char,
    pub features: *const u32,
}

/// `VkExtensionProperties`
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Extension {
    pub name: [u8; 256],
    pub version: u32,
}

/// `VkPhysicalDeviceProperties`, as far as it is read.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Properties {
    pub version: u32,
    _identity: [u32; 72],
    pub limits: Limits,
}

/// `VkPhysicalDeviceLimits`, likewise.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    _images: [u32; 6],
    pub uniform_range: u32,
    _ranges_and_allocations: [u32; 4],
    _granularity_and_sparse_space: [u64; 2],
    _bound_sets: u32,
    pub samplers: u32,
    pub uniform_buffers: u32,
    pub storage_buffers: u32,
    pub sampled_images: u32,
    pub storage_images: u32,
    _input_attachments: u32,
    pub resources: u32,
    _of_sets: [u32; 8],
    pub vertex_attributes: u32,
    _vertex_bindings: [u32; 3],
    pub vertex_outputs: u32,
    _tessellation_level: u32,
    pub patch_vertices: u32,
    pub control_inputs: u32,
    pub control_outputs: u32,
    pub patch_outputs: u32,
    pub control_total_outputs: u32,
    pub evaluation_inputs: u32,
    pub evaluation_outputs: u32,
    pub geometry_invocations: u32,
    pub geometry_inputs: u32,
    pub geometry_outputs: u32,
    pub geometry_vertices: u32,
    pub geometry_total_outputs: u32,
    pub fragment_inputs: u32,
    pub fragment_attachments: u32,
    _fragment_outputs: [u32; 2],
    pub shared_memory: u32,
    _workgroup_count: [u32; 3],
    pub workgroup_threads: u32,
    pub workgroup_size: [u32; 3],
    _precisions_draws_and_viewports: [u32; 13],
    _map_alignment: usize,
    _texel_and_uniform_alignments: [u64; 2],
    pub storage_alignment: u64,
    pub texel_offsets: [i32; 2],
    pub gather_offsets: [i32; 2],
    _interpolation_targets_and_timestamps: [u32; 19],
    pub clip_distances: u32,
}

/// A structure of features or properties.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Group {
    /// Its `VkStructureType`.
    pub kind: u32,
    /// How many of its words are read.
    pub words: usize,
    /// The type of the structure for a whole version that also has them, and their place there.
    pub within: Option<(u32, usize)>,
    pub core: u32,
    pub extension: &'static CStr,
}

macro_rules! groups {
    ($($list:ident { $($name:ident = $kind:literal, $words:literal, $within:expr, $core:ident $extension:literal;)* })*) => {$(
        $(pub const $name: Group =
            Group { kind: $kind, words: $words, within: $within, core: $core, extension: $extension };)*
        pub const $list: &[Group] = &[$($name),*];
    )*};
}

groups! {
    FEATURES {
        // The head of the chain comes first.
        CORE = 1_000_059_000, 55, None, V1_1 c"";
        STORAGE_16 = 1_000_083_000, 1, Some((49, 0)), V1_1 c"VK_KHR_16bit_storage";
        DRAW_PARAMETERS = 1_000_063_000, 1, Some((49, 11)), V1_1 c"VK_KHR_shader_draw_parameters";
        STORAGE_8 = 1_000_177_000, 1, Some((51, 2)), V1_2 c"VK_KHR_8bit_storage";
        ATOMICS_64 = 1_000_180_000, 1, Some((51, 5)), V1_2 c"VK_KHR_shader_atomic_int64";
        SMALL_TYPES = 1_000_082_000, 2, Some((51, 7)), V1_2 c"VK_KHR_shader_float16_int8";
        INDEXING = 1_000_161_001, 10, Some((51, 10)), V1_2 c"VK_EXT_descriptor_indexing";
        ADDRESSES = 1_000_257_000, 1, Some((51, 38)), V1_2 c"VK_KHR_buffer_device_address";
        DEMOTE = 1_000_276_000, 1, Some((53, 5)), V1_3 c"VK_EXT_shader_demote_to_helper_invocation";
        SIZE_CONTROL = 1_000_225_002, 1, Some((53, 7)), V1_3 c"VK_EXT_subgroup_size_control";
        FEEDBACK = 1_000_028_000, 2, None, NEVER c"VK_EXT_transform_feedback";
        INTERLOCK = 1_000_251_000, 2, None, NEVER c"VK_EXT_fragment_shader_interlock";
        FLOAT_CONTROLS_2 = 1_000_528_000, 1, None, NEVER c"VK_KHR_shader_float_controls2";
        RECONVERGENCE = 1_000_434_000, 1, None, NEVER c"VK_KHR_shader_maximal_reconvergence";
        FMA = 1_000_579_000, 3, None, NEVER c"VK_KHR_shader_fma";
    }
    PROPERTIES {
        SUBGROUPS = 1_000_094_000, 4, Some((50, 12)), V1_1 c"";
        DRIVER = 1_000_196_000, 1, Some((52, 0)), V1_2 c"VK_KHR_driver_properties";
        FLOATS = 1_000_197_000, 11, Some((52, 130)), V1_2 c"VK_KHR_shader_float_controls";
        SUBGROUP_SIZES = 1_000_225_000, 4, Some((54, 0)), V1_3 c"VK_EXT_subgroup_size_control";
        FEEDBACK_LIMITS = 1_000_028_001, 9, None, NEVER c"VK_EXT_transform_feedback";
    }
}

/// Room for any of these structures, for a driver to fill.
#[repr(C)]
pub struct Room {
    pub header: Header,
    pub _body: [u64; 128],
}

/// The places of the `VkPhysicalDeviceFeatures` that matter.
pub mod core {
    pub const CUBE_ARRAYS: usize = 2;
    pub const GEOMETRY: usize = 4;
    pub const TESSELLATION: usize = 5;
    pub const SAMPLE_SHADING: usize = 6;
    pub const DUAL_SOURCE: usize = 7;
    pub const MULTI_VIEWPORT: usize = 18;
    pub const VERTEX_STORES: usize = 25;
    pub const FRAGMENT_STORES: usize = 26;
    pub const POINT_SIZE: usize = 27;
    pub const GATHER_OFFSETS: usize = 28;
    pub const MULTISAMPLE_IMAGES: usize = 30;
    pub const READ_WITHOUT_FORMAT: usize = 31;
    pub const WRITE_WITHOUT_FORMAT: usize = 32;
    pub const TEXTURE_INDEXING: usize = 34;
    pub const IMAGE_INDEXING: usize = 36;
    pub const FLOAT64: usize = 39;
    pub const INT64: usize = 40;
    pub const INT16: usize = 41;
    pub const RESIDENCY: usize = 42;
    pub const MIN_LOD: usize = 43;
}
