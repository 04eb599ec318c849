// Heaviside for C# 9 and later, with unsafe code allowed. heaviside.h documents each name.
// SPDX-License-Identifier: MIT OR Apache-2.0
//
// Generated. To update it: HEAVISIDE_WRITE_HEADER=1 cargo test -p heaviside-capi --test header

using System.Runtime.InteropServices;

namespace Heaviside
{
    public enum HeavisideStatus
    {
        HEAVISIDE_STATUS_OK = 0,
        HEAVISIDE_STATUS_INVALID_ARGUMENT = 1,
        HEAVISIDE_STATUS_INVALID_CODE = 2,
        HEAVISIDE_STATUS_INVALID_STATE = 3,
        HEAVISIDE_STATUS_UNSUPPORTED = 4,
        HEAVISIDE_STATUS_OVER_LIMIT = 5,
        HEAVISIDE_STATUS_INTERNAL = 6,
        HEAVISIDE_STATUS_STALE = 7,
        HEAVISIDE_STATUS_IO = 8,
        HEAVISIDE_STATUS_INCOMPATIBLE = 9,
        HEAVISIDE_STATUS_BUILD_FAILED = 10,
    }

    public enum HeavisideMessage
    {
        HEAVISIDE_MESSAGE_ASSUMED = 0,
        HEAVISIDE_MESSAGE_WARNING = 1,
        HEAVISIDE_MESSAGE_FAILED = 2,
        HEAVISIDE_MESSAGE_UNREADABLE = 3,
    }

    public enum HeavisideStorageSource
    {
        HEAVISIDE_STORAGE_SOURCE_DESCRIPTOR = 0,
        HEAVISIDE_STORAGE_SOURCE_WINDOW = 1,
        HEAVISIDE_STORAGE_SOURCE_WINDOW_TABLE = 2,
        HEAVISIDE_STORAGE_SOURCE_TEXTURE_TABLE = 3,
        HEAVISIDE_STORAGE_SOURCE_POINTER = 4,
        HEAVISIDE_STORAGE_SOURCE_PLAN = 5,
    }

    public enum HeavisideShape
    {
        HEAVISIDE_SHAPE_ONE = 0,
        HEAVISIDE_SHAPE_ARRAY = 1,
        HEAVISIDE_SHAPE_CHOICE = 2,
        HEAVISIDE_SHAPE_POOL = 3,
    }

    public unsafe struct HeavisideCache
    {
    }

    public unsafe struct HeavisidePipeline
    {
    }

    public unsafe struct HeavisidePool
    {
    }

    public unsafe struct HeavisideShader
    {
    }

    public unsafe struct HeavisideText
    {
    }

    public unsafe struct HeavisideTextureSource
    {
    }

    public unsafe struct HeavisideTicket
    {
    }

    public unsafe struct HeavisideTranslator
    {
    }

    public unsafe struct HeavisideTextureFacts
    {
        public nuint size;
        public uint texture_type;
        public uint format;
        public uint kinds;
        public byte is_rectangle;
    }

    public unsafe struct HeavisideFeedbackSlot
    {
        public byte buffer;
        public byte stream;
        public ushort offset;
        public ushort stride;
    }

    public unsafe struct HeavisideEnvironment
    {
        public nuint size;
        public void* user;
        public delegate* unmanaged[Cdecl]<void*, uint, uint, nuint*, byte*> code;
        public delegate* unmanaged[Cdecl]<void*, uint, uint, uint*, byte> constant;
        public delegate* unmanaged[Cdecl]<void*, uint, uint> constant_buffer_bytes;
        public delegate* unmanaged[Cdecl]<void*, HeavisideTextureSource*, HeavisideTextureFacts*, void> describe_textures;
        public delegate* unmanaged[Cdecl]<void*, uint, uint> vertex_input;
        public delegate* unmanaged[Cdecl]<void*, uint, uint> target_kind;
        public delegate* unmanaged[Cdecl]<void*, uint, HeavisideFeedbackSlot*, byte> feedback;
        public ulong switches;
        public fixed uint code_addresses[2];
        public uint driver;
        public uint handle_buffer;
        public uint bound_constant_buffers;
        public fixed uint workgroup_size[3];
        public uint shared_memory_bytes;
        public uint local_memory_bytes;
        public uint texture_pool_size;
        public uint sampler_pool_size;
        public byte has_previous_stage;
        public fixed uint previous_outputs[8];
        public fixed uint next_inputs[8];
        public fixed uint passthrough_exclusions[8];
        public uint topology;
        public uint tess_domain;
        public uint tess_spacing;
        public uint alpha_test;
        public float alpha_reference;
        public float point_size;
        public uint reserved;
        public uint patch_words;
        public float texture_scale;
    }

    public unsafe struct HeavisideStage
    {
        public uint stage;
        public HeavisideEnvironment* environment;
    }

    public unsafe struct HeavisideKey
    {
        public nuint size;
        public byte* tag;
        public byte* bytes;
        public nuint length;
    }

    public unsafe struct HeavisideSurvey
    {
        public nuint size;
        public nuint recordings;
        public nuint stages;
        public nuint results;
        public ulong bytes;
        public nuint damaged;
    }

    public unsafe struct HeavisideTextureShape
    {
        public uint texture_type;
        public uint format;
        public fixed uint extent[3];
        public uint levels;
        public uint samples;
        public byte is_rectangle;
    }

    public unsafe struct HeavisideMemoryRange
    {
        public ulong address;
        public ulong bytes;
    }

    public unsafe struct HeavisideAttributeFetch
    {
        public uint location;
        public uint offset;
        public uint stride;
        public uint divisor;
        public uint encoding;
        public fixed byte first_bits[4];
        public fixed byte bits[4];
    }

    public unsafe struct HeavisideDrawCall
    {
        public nuint size;
        public HeavisideAttributeFetch* attributes;
        public uint attribute_count;
        public uint connection;
        public uint vertices;
        public uint instances;
        public uint base_vertex;
        public uint base_instance;
        public uint draw_index;
        public uint index_bytes;
        public uint index_offset;
        public uint restart_index;
        public fixed uint feedback_offsets[4];
        public fixed uint feedback_bytes[4];
        public byte restarts;
        public byte last_vertex_provokes;
    }

    public unsafe struct HeavisideCapture
    {
        public nuint size;
        public void* user;
        public delegate* unmanaged[Cdecl]<void*, uint, uint, uint, ulong, byte*, nuint, nuint> read;
        public delegate* unmanaged[Cdecl]<void*, uint, HeavisideTextureShape*, byte> texture;
        public delegate* unmanaged[Cdecl]<void*, uint, uint*, byte> sampler;
        public HeavisideMemoryRange* ranges;
        public nuint range_count;
        public HeavisideDrawCall* call;
        public float* viewports;
        public nuint viewport_count;
        public fixed uint groups[3];
        public uint topology;
        public uint patch_vertices;
        public fixed uint extent[3];
        public uint depth_test;
        public float depth_clear;
        public byte has_depth;
    }

    public unsafe struct HeavisideDependency
    {
        public nuint size;
        public uint query;
        public uint index;
        public uint answer;
    }

    public unsafe struct HeavisideHandlePart
    {
        public byte buffer;
        public byte shift;
        public ushort offset;
        public uint mask;
    }

    public unsafe struct HeavisideRecipe
    {
        public nuint size;
        public uint part_count;
        public uint constant;
        public HeavisideHandlePart parts_0;
        public HeavisideHandlePart parts_1;
        public fixed uint strides[2];
    }

    public unsafe struct HeavisideProfile
    {
        public nuint size;
        public ulong features;
        public ulong quirks;
        public uint spirv;
        public uint denormals;
        public uint graphics_lanes;
        public uint compute_lanes;
        public uint subgroup_stages;
        public uint storage_alignment;
        public uint clip_distances;
        public uint uniform_bytes;
        public uint shared_memory_bytes;
        public fixed int texel_offsets[2];
        public fixed int gather_offsets[2];
        public uint essentials;
        public uint quad_stages;
        public uint varying_stages;
        public uint fewest_lanes;
        public uint most_lanes;
        public fixed uint workgroup_size[3];
        public uint workgroup_threads;
        public fixed uint input_components[5];
        public fixed uint output_components[5];
        public uint patch_vertices;
        public uint patch_components;
        public uint patch_total_components;
        public uint geometry_vertices;
        public uint geometry_invocations;
        public uint geometry_total_components;
        public uint feedback_buffers;
        public uint feedback_streams;
        public uint feedback_stride;
        public uint feedback_buffer_bytes;
        public uint feedback_stream_bytes;
        public uint uniform_buffers;
        public uint storage_buffers;
        public uint samplers;
        public uint sampled_images;
        public uint storage_images;
        public uint resources;
        public uint longest_array;
    }

    public unsafe struct HeavisideProgramHeader
    {
        public nuint size;
        public uint stage;
        public uint part;
        public fixed uint inputs[8];
        public fixed uint outputs[8];
        public byte emits_points;
        public byte is_passthrough;
        public uint patch_words;
    }

    public unsafe struct HeavisideSupplement
    {
        public nuint size;
        public byte* header;
        public uint driver;
        public uint texture_kinds;
        public uint attribute_kind;
        public uint target_kind;
        public uint topology;
        public uint stage;
        public fixed uint workgroup[3];
        public uint shared_bytes;
        public uint local_bytes;
    }

    public unsafe struct HeavisideBinding
    {
        public uint set;
        public uint binding;
    }

    public unsafe struct HeavisideOptions
    {
        public nuint size;
        public uint precision;
        public byte optimize;
        public byte track_storage;
        public byte specialize_sizes;
        public byte bake_state;
        public byte resolution_scaling;
        public uint memory_windows;
        public fixed uint binding_sets[4];
        public fixed uint first_bindings[4];
        public uint stage_stride;
        public uint max_code_bytes;
        public uint max_token_depth;
        public uint max_loop_depth;
        public uint max_table_entries;
        public uint max_inlined_instructions;
        public uint max_ir_size;
        public uint reserved;
        public uint binding_scheme;
        public fixed uint value_offsets[24];
        public HeavisideBinding value_buffer;
        public uint pointers;
        public byte texture_pools;
        public byte texture_choices;
        public byte plans;
        public byte debug_info;
    }

    public unsafe struct HeavisideSchedule
    {
        public nuint size;
        public uint scratch_bytes;
        public uint parameter_bytes;
        public fixed uint parameters[512];
        public uint dispatch_count;
        public fixed uint modules[8];
        public fixed uint groups_x[8];
        public fixed uint groups_y[8];
    }

    public unsafe struct HeavisideProgress
    {
        public nuint size;
        public nuint expected;
        public nuint translated;
        public nuint cached;
        public nuint failed;
    }

    public unsafe struct HeavisidePushConstants
    {
        public nuint size;
        public ulong page_table;
        public float alpha_reference;
        public float point_size;
        public fixed float render_area[2];
        public float target_scale;
        public float texture_scale;
        public fixed uint scaled_textures[24];
    }

    public unsafe struct HeavisideResource
    {
        public nuint size;
        public uint stage;
        public uint kind;
        public uint buffer;
        public uint offset;
        public uint count;
    }

    public unsafe struct HeavisideReflection
    {
        public nuint size;
        public ulong features;
        public uint stage;
        public fixed uint code_bytes[2];
        public uint instructions;
        public uint constant_buffer_count;
        public uint storage_buffer_count;
        public uint texture_count;
        public uint sampler_pool_count;
        public HeavisideBinding sampler_pool;
        public fixed uint inputs[8];
        public fixed uint outputs[8];
        public uint color_mask;
        public uint push_constant_bytes;
        public uint traits;
        public uint differences;
        public fixed uint free_bindings[4];
        public uint runtime_values;
        public uint value_buffer_bytes;
        public HeavisideBinding value_buffer;
        public uint pointer_source_count;
        public uint dependency_count;
        public uint host_stage;
    }

    public unsafe struct HeavisideConstantBuffer
    {
        public nuint size;
        public HeavisideBinding binding;
        public uint index;
        public uint bytes;
        public byte indexed;
    }

    public unsafe struct HeavisideStorageBuffer
    {
        public nuint size;
        public HeavisideBinding binding;
        public HeavisideStorageSource source;
        public uint descriptor_buffer;
        public uint descriptor_offset;
        public uint window;
        public byte written;
    }

    public unsafe struct HeavisidePointerSource
    {
        public nuint size;
        public uint buffer;
        public uint offset;
        public byte indexed;
        public byte written;
    }

    public unsafe struct HeavisideTexture
    {
        public nuint size;
        public HeavisideBinding binding;
        public uint count;
        public uint texture_type;
        public uint kind;
        public uint format;
        public uint scale_bit;
        public byte is_pool;
        public byte is_storage;
        public byte compared;
        public byte read;
        public byte written;
        public uint table_offset;
        public HeavisideShape shape;
    }

    public unsafe struct HeavisideErrorDetails
    {
        public nuint size;
        public byte has_location;
        public uint part;
        public uint address;
        public uint limit;
        public ulong word;
    }

    public static unsafe class Native
    {
        public const uint HEAVISIDE_STAGE_VERTEX = 0u;
        public const uint HEAVISIDE_STAGE_TESS_CONTROL = 1u;
        public const uint HEAVISIDE_STAGE_TESS_EVAL = 2u;
        public const uint HEAVISIDE_STAGE_GEOMETRY = 3u;
        public const uint HEAVISIDE_STAGE_FRAGMENT = 4u;
        public const uint HEAVISIDE_STAGE_COMPUTE = 5u;
        public const uint HEAVISIDE_PART_MAIN = 0u;
        public const uint HEAVISIDE_PART_VERTEX_A = 1u;
        public const uint HEAVISIDE_DRIVER_NVN = 0u;
        public const uint HEAVISIDE_DRIVER_DEKO3D = 1u;
        public const uint HEAVISIDE_DRIVER_OTHER = 2u;
        public const uint HEAVISIDE_SWITCH_VERTEX_A = 0u;
        public const uint HEAVISIDE_SWITCH_GEOMETRY_FOLLOWS = 1u;
        public const uint HEAVISIDE_SWITCH_DEPTH_MINUS_ONE_TO_ONE = 2u;
        public const uint HEAVISIDE_SWITCH_VIEWPORT_TRANSFORM_OFF = 3u;
        public const uint HEAVISIDE_SWITCH_RASTERIZES_POINTS = 4u;
        public const uint HEAVISIDE_SWITCH_FIXED_POINT_SIZE = 5u;
        public const uint HEAVISIDE_SWITCH_Y_NEGATED = 6u;
        public const uint HEAVISIDE_SWITCH_FLIP_FRAGMENT_Y = 7u;
        public const uint HEAVISIDE_SWITCH_EARLY_DEPTH_TEST = 8u;
        public const uint HEAVISIDE_SWITCH_DUAL_SOURCE_BLEND = 9u;
        public const uint HEAVISIDE_SWITCH_HOST_DRAW_PARAMETERS = 10u;
        public const uint HEAVISIDE_SWITCH_LINKED_SAMPLERS = 11u;
        public const uint HEAVISIDE_SWITCH_TESS_CLOCKWISE = 12u;
        public const uint HEAVISIDE_SWITCH_TRANSFORM_FEEDBACK = 13u;
        public const uint HEAVISIDE_SWITCH_QUADS_SPLIT = 14u;
        public const uint HEAVISIDE_SWITCH_DITHERED_ALPHA_TO_COVERAGE = 15u;
        public const uint HEAVISIDE_SWITCH_TEXTURE_TABLE = 16u;
        public const uint HEAVISIDE_SWITCH_RECTANGLES_IN_TABLE = 17u;
        public const uint HEAVISIDE_SWITCH_SCALED = 18u;
        public const uint HEAVISIDE_SWITCH_ALIGNED_STORAGE = 19u;
        public const uint HEAVISIDE_TOPOLOGY_POINTS = 0u;
        public const uint HEAVISIDE_TOPOLOGY_LINES = 1u;
        public const uint HEAVISIDE_TOPOLOGY_LINES_ADJACENCY = 2u;
        public const uint HEAVISIDE_TOPOLOGY_TRIANGLES = 3u;
        public const uint HEAVISIDE_TOPOLOGY_TRIANGLES_ADJACENCY = 4u;
        public const uint HEAVISIDE_TESS_DOMAIN_ISOLINES = 0u;
        public const uint HEAVISIDE_TESS_DOMAIN_TRIANGLES = 1u;
        public const uint HEAVISIDE_TESS_DOMAIN_QUADS = 2u;
        public const uint HEAVISIDE_TESS_SPACING_EQUAL = 0u;
        public const uint HEAVISIDE_TESS_SPACING_FRACTIONAL_ODD = 1u;
        public const uint HEAVISIDE_TESS_SPACING_FRACTIONAL_EVEN = 2u;
        public const uint HEAVISIDE_KIND_FLOAT = 0u;
        public const uint HEAVISIDE_KIND_SINT = 1u;
        public const uint HEAVISIDE_KIND_UINT = 2u;
        public const uint HEAVISIDE_VERTEX_INPUT_FLOAT = 0u;
        public const uint HEAVISIDE_VERTEX_INPUT_SINT = 1u;
        public const uint HEAVISIDE_VERTEX_INPUT_UINT = 2u;
        public const uint HEAVISIDE_VERTEX_INPUT_SSCALED = 3u;
        public const uint HEAVISIDE_VERTEX_INPUT_USCALED = 4u;
        public const uint HEAVISIDE_VERTEX_INPUT_DISABLED = 5u;
        public const uint HEAVISIDE_COMPARE_NEVER = 0u;
        public const uint HEAVISIDE_COMPARE_LESS = 1u;
        public const uint HEAVISIDE_COMPARE_EQUAL = 2u;
        public const uint HEAVISIDE_COMPARE_LEQUAL = 3u;
        public const uint HEAVISIDE_COMPARE_GREATER = 4u;
        public const uint HEAVISIDE_COMPARE_NOTEQUAL = 5u;
        public const uint HEAVISIDE_COMPARE_GEQUAL = 6u;
        public const uint HEAVISIDE_COMPARE_ALWAYS = 7u;
        public const uint HEAVISIDE_TEXTURE_1D = 0u;
        public const uint HEAVISIDE_TEXTURE_1D_ARRAY = 1u;
        public const uint HEAVISIDE_TEXTURE_2D = 2u;
        public const uint HEAVISIDE_TEXTURE_2D_ARRAY = 3u;
        public const uint HEAVISIDE_TEXTURE_3D = 4u;
        public const uint HEAVISIDE_TEXTURE_CUBE = 5u;
        public const uint HEAVISIDE_TEXTURE_CUBE_ARRAY = 6u;
        public const uint HEAVISIDE_TEXTURE_BUFFER = 7u;
        public const uint HEAVISIDE_TEXTURE_2D_MULTISAMPLE = 8u;
        public const uint HEAVISIDE_TEXTURE_2D_MULTISAMPLE_ARRAY = 9u;
        public const uint HEAVISIDE_FORMAT_RGBA32F = 1u;
        public const uint HEAVISIDE_FORMAT_RGBA16F = 2u;
        public const uint HEAVISIDE_FORMAT_R32F = 3u;
        public const uint HEAVISIDE_FORMAT_RGBA8 = 4u;
        public const uint HEAVISIDE_FORMAT_RGBA8_SNORM = 5u;
        public const uint HEAVISIDE_FORMAT_RG32F = 6u;
        public const uint HEAVISIDE_FORMAT_RG16F = 7u;
        public const uint HEAVISIDE_FORMAT_R11F_G11F_B10F = 8u;
        public const uint HEAVISIDE_FORMAT_R16F = 9u;
        public const uint HEAVISIDE_FORMAT_RGBA16 = 10u;
        public const uint HEAVISIDE_FORMAT_RGB10_A2 = 11u;
        public const uint HEAVISIDE_FORMAT_RG16 = 12u;
        public const uint HEAVISIDE_FORMAT_RG8 = 13u;
        public const uint HEAVISIDE_FORMAT_R16 = 14u;
        public const uint HEAVISIDE_FORMAT_R8 = 15u;
        public const uint HEAVISIDE_FORMAT_RGBA16_SNORM = 16u;
        public const uint HEAVISIDE_FORMAT_RG16_SNORM = 17u;
        public const uint HEAVISIDE_FORMAT_RG8_SNORM = 18u;
        public const uint HEAVISIDE_FORMAT_R16_SNORM = 19u;
        public const uint HEAVISIDE_FORMAT_R8_SNORM = 20u;
        public const uint HEAVISIDE_FORMAT_RGBA32I = 21u;
        public const uint HEAVISIDE_FORMAT_RGBA16I = 22u;
        public const uint HEAVISIDE_FORMAT_RGBA8I = 23u;
        public const uint HEAVISIDE_FORMAT_R32I = 24u;
        public const uint HEAVISIDE_FORMAT_RG32I = 25u;
        public const uint HEAVISIDE_FORMAT_RG16I = 26u;
        public const uint HEAVISIDE_FORMAT_RG8I = 27u;
        public const uint HEAVISIDE_FORMAT_R16I = 28u;
        public const uint HEAVISIDE_FORMAT_R8I = 29u;
        public const uint HEAVISIDE_FORMAT_RGBA32UI = 30u;
        public const uint HEAVISIDE_FORMAT_RGBA16UI = 31u;
        public const uint HEAVISIDE_FORMAT_RGBA8UI = 32u;
        public const uint HEAVISIDE_FORMAT_R32UI = 33u;
        public const uint HEAVISIDE_FORMAT_RGB10_A2UI = 34u;
        public const uint HEAVISIDE_FORMAT_RG32UI = 35u;
        public const uint HEAVISIDE_FORMAT_RG16UI = 36u;
        public const uint HEAVISIDE_FORMAT_RG8UI = 37u;
        public const uint HEAVISIDE_FORMAT_R16UI = 38u;
        public const uint HEAVISIDE_FORMAT_R8UI = 39u;
        public const uint HEAVISIDE_SPIRV_1_3 = 3u;
        public const uint HEAVISIDE_SPIRV_1_5 = 5u;
        public const uint HEAVISIDE_SPIRV_1_6 = 6u;
        public const uint HEAVISIDE_PRECISION_NATIVE = 0u;
        public const uint HEAVISIDE_PRECISION_EXACT = 1u;
        public const uint HEAVISIDE_PRECISION_FAST = 2u;
        public const uint HEAVISIDE_DESCRIPTOR_CONSTANT_BUFFER = 0u;
        public const uint HEAVISIDE_DESCRIPTOR_STORAGE_BUFFER = 1u;
        public const uint HEAVISIDE_DESCRIPTOR_TEXTURE = 2u;
        public const uint HEAVISIDE_DESCRIPTOR_IMAGE = 3u;
        public const uint HEAVISIDE_LIMIT_CODE_BYTES = 0u;
        public const uint HEAVISIDE_LIMIT_TOKEN_DEPTH = 1u;
        public const uint HEAVISIDE_LIMIT_LOOP_DEPTH = 2u;
        public const uint HEAVISIDE_LIMIT_TABLE_ENTRIES = 3u;
        public const uint HEAVISIDE_LIMIT_INLINED_INSTRUCTIONS = 4u;
        public const uint HEAVISIDE_LIMIT_IR_SIZE = 5u;
        public const uint HEAVISIDE_LIMIT_SPIRV = 6u;
        public const uint HEAVISIDE_SCHEME_CONSECUTIVE = 0u;
        public const uint HEAVISIDE_SCHEME_YUZU = 1u;
        public const uint HEAVISIDE_SCHEME_RYUJINX = 2u;
        public const uint HEAVISIDE_RESOURCE_CONSTANT_BUFFER = 0u;
        public const uint HEAVISIDE_RESOURCE_STORAGE_BUFFER = 1u;
        public const uint HEAVISIDE_RESOURCE_TEXEL_BUFFER = 2u;
        public const uint HEAVISIDE_RESOURCE_IMAGE_BUFFER = 3u;
        public const uint HEAVISIDE_RESOURCE_TEXTURE = 4u;
        public const uint HEAVISIDE_RESOURCE_IMAGE = 5u;
        public const uint HEAVISIDE_RESOURCE_SAMPLER_POOL = 6u;
        public const uint HEAVISIDE_RESOURCE_RUNTIME_VALUES = 7u;
        public const uint HEAVISIDE_VALUE_PAGE_TABLE = 0u;
        public const uint HEAVISIDE_VALUE_ALPHA_REFERENCE = 1u;
        public const uint HEAVISIDE_VALUE_POINT_SIZE = 2u;
        public const uint HEAVISIDE_VALUE_RENDER_AREA = 3u;
        public const uint HEAVISIDE_VALUE_PIXEL_SIZE = 4u;
        public const uint HEAVISIDE_VALUE_TARGET_SCALE = 5u;
        public const uint HEAVISIDE_VALUE_INVERSE_TARGET_SCALE = 6u;
        public const uint HEAVISIDE_VALUE_TEXTURE_SCALE = 7u;
        public const uint HEAVISIDE_VALUE_STAGE_SCALE_BITS = 8u;
        public const uint HEAVISIDE_VALUE_TEXTURE_SCALE_BITS = 9u;
        public const uint HEAVISIDE_VALUE_IMAGE_SCALE_BITS = 10u;
        public const uint HEAVISIDE_VALUE_TEXTURE_SCALES = 11u;
        public const uint HEAVISIDE_VALUE_FRAGMENT_SCALE_COUNT = 12u;
        public const uint HEAVISIDE_POINTERS_PAGE_TABLE = 0u;
        public const uint HEAVISIDE_POINTERS_DESCRIPTORS = 1u;
        public const uint HEAVISIDE_CONNECTION_LIST = 0u;
        public const uint HEAVISIDE_CONNECTION_STRIP = 1u;
        public const uint HEAVISIDE_CONNECTION_FAN = 2u;
        public const uint HEAVISIDE_ENCODING_FLOAT = 0u;
        public const uint HEAVISIDE_ENCODING_UNORM = 1u;
        public const uint HEAVISIDE_ENCODING_SNORM = 2u;
        public const ulong HEAVISIDE_FEATURE_INT8 = (1ul << 0);
        public const ulong HEAVISIDE_FEATURE_INT16 = (1ul << 1);
        public const ulong HEAVISIDE_FEATURE_INT64 = (1ul << 2);
        public const ulong HEAVISIDE_FEATURE_FLOAT64 = (1ul << 3);
        public const ulong HEAVISIDE_FEATURE_INT64_ATOMICS = (1ul << 4);
        public const ulong HEAVISIDE_FEATURE_DEVICE_ADDRESSES = (1ul << 5);
        public const ulong HEAVISIDE_FEATURE_DESCRIPTOR_INDEXING = (1ul << 6);
        public const ulong HEAVISIDE_FEATURE_PRESERVE_SPECIALS_32 = (1ul << 7);
        public const ulong HEAVISIDE_FEATURE_PRESERVE_SPECIALS_64 = (1ul << 8);
        public const ulong HEAVISIDE_FEATURE_FLOAT_CONTROLS2 = (1ul << 9);
        public const ulong HEAVISIDE_FEATURE_FUSED_FMA = (1ul << 10);
        public const ulong HEAVISIDE_FEATURE_DEMOTE = (1ul << 11);
        public const ulong HEAVISIDE_FEATURE_MAXIMAL_RECONVERGENCE = (1ul << 12);
        public const ulong HEAVISIDE_FEATURE_DRAW_PARAMETERS = (1ul << 13);
        public const ulong HEAVISIDE_FEATURE_VERTEX_LAYER = (1ul << 14);
        public const ulong HEAVISIDE_FEATURE_MULTI_VIEWPORT = (1ul << 15);
        public const ulong HEAVISIDE_FEATURE_VIEWPORT_MASK = (1ul << 16);
        public const ulong HEAVISIDE_FEATURE_GEOMETRY_PASSTHROUGH = (1ul << 17);
        public const ulong HEAVISIDE_FEATURE_TRANSFORM_FEEDBACK = (1ul << 18);
        public const ulong HEAVISIDE_FEATURE_GEOMETRY_STREAMS = (1ul << 19);
        public const ulong HEAVISIDE_FEATURE_DEPTH_CLIP_CONTROL = (1ul << 20);
        public const ulong HEAVISIDE_FEATURE_SCALED_VERTEX_FORMATS = (1ul << 21);
        public const ulong HEAVISIDE_FEATURE_READ_WITHOUT_FORMAT = (1ul << 22);
        public const ulong HEAVISIDE_FEATURE_WRITE_WITHOUT_FORMAT = (1ul << 23);
        public const ulong HEAVISIDE_FEATURE_SPARSE_RESIDENCY = (1ul << 24);
        public const ulong HEAVISIDE_FEATURE_MIN_LOD = (1ul << 25);
        public const ulong HEAVISIDE_FEATURE_GATHER_OFFSETS = (1ul << 26);
        public const ulong HEAVISIDE_FEATURE_FRAGMENT_INTERLOCK = (1ul << 27);
        public const ulong HEAVISIDE_FEATURE_GEOMETRY_STAGE = (1ul << 28);
        public const ulong HEAVISIDE_FEATURE_GEOMETRY_POINT_SIZE = (1ul << 29);
        public const ulong HEAVISIDE_FEATURE_FLOAT16 = (1ul << 30);
        public const ulong HEAVISIDE_FEATURE_PRESERVE_SPECIALS_16 = (1ul << 31);
        public const ulong HEAVISIDE_QUIRK_SUM_OF_HALVES = (1ul << 0);
        public const ulong HEAVISIDE_QUIRK_UNBOUNDED_UNIFORM_READS = (1ul << 1);
        public const ulong HEAVISIDE_QUIRK_LATE_DEMOTE = (1ul << 2);
        public const ulong HEAVISIDE_QUIRK_GATHER_ROUNDING = (1ul << 3);
        public const ulong HEAVISIDE_QUIRK_BROKEN_CLAMP = (1ul << 4);
        public const ulong HEAVISIDE_QUIRK_FRONT_FACING_AS_FLOAT = (1ul << 5);
        public const ulong HEAVISIDE_QUIRK_NO_DESCRIPTOR_ALIASING = (1ul << 6);
        public const ulong HEAVISIDE_QUIRK_NO_DYNAMIC_COMPONENTS = (1ul << 7);
        public const ulong HEAVISIDE_QUIRK_NO_FOUR_OFFSET_GATHER = (1ul << 8);
        public const ulong HEAVISIDE_QUIRK_STRICT_SIGNEDNESS = (1ul << 9);
        public const ulong HEAVISIDE_QUIRK_SHALLOW_NESTING = (1ul << 10);
        public const ulong HEAVISIDE_QUIRK_BROKEN_FLOAT_CONTROLS = (1ul << 11);
        public const ulong HEAVISIDE_QUIRK_BROKEN_ROUND_EVEN_64 = (1ul << 12);
        public const ulong HEAVISIDE_QUIRK_PHIS_AFTER_LOOPS = (1ul << 13);
        public const ulong HEAVISIDE_QUIRK_VECTOR_VARYINGS = (1ul << 14);
        public const ulong HEAVISIDE_QUIRK_SLOW_NO_CONTRACTION = (1ul << 15);
        public const ulong HEAVISIDE_QUIRK_NO_ISOLINES = (1ul << 16);
        public const ulong HEAVISIDE_QUIRK_SLOW_EXTENDED_PRODUCT = (1ul << 17);
        public const uint HEAVISIDE_DENORMALS_FLUSH_32 = (1u << 0);
        public const uint HEAVISIDE_DENORMALS_PRESERVE_32 = (1u << 1);
        public const uint HEAVISIDE_DENORMALS_PRESERVE_64 = (1u << 2);
        public const uint HEAVISIDE_DENORMALS_PRESERVE_16 = (1u << 3);
        public const uint HEAVISIDE_TRAIT_PAGE_TABLE = (1u << 0);
        public const uint HEAVISIDE_TRAIT_WRITES_POINTERS = (1u << 1);
        public const uint HEAVISIDE_TRAIT_SUBGROUPS = (1u << 2);
        public const uint HEAVISIDE_TRAIT_WRITES_DEPTH = (1u << 3);
        public const uint HEAVISIDE_TRAIT_WRITES_SAMPLE_MASK = (1u << 4);
        public const uint HEAVISIDE_TRAIT_DISCARDS = (1u << 5);
        public const uint HEAVISIDE_TRAIT_PER_SAMPLE = (1u << 6);
        public const uint HEAVISIDE_TRAIT_DRAW_PARAMETERS = (1u << 7);
        public const uint HEAVISIDE_TRAIT_SPECIALIZED = (1u << 8);
        public const uint HEAVISIDE_TRAIT_NEEDS_LAYER_STAGE = (1u << 9);
        public const uint HEAVISIDE_DIFFERENCE_DENORMALS = (1u << 0);
        public const uint HEAVISIDE_DIFFERENCE_UNFUSED_FMA = (1u << 1);
        public const uint HEAVISIDE_DIFFERENCE_NARROW_DOUBLES = (1u << 2);
        public const uint HEAVISIDE_DIFFERENCE_TRANSCENDENTALS = (1u << 3);
        public const uint HEAVISIDE_DIFFERENCE_NARROW_WARP = (1u << 4);
        public const uint HEAVISIDE_DIFFERENCE_SPLIT_ATOMICS = (1u << 5);
        public const uint HEAVISIDE_DIFFERENCE_NON_UNIFORM_INDEX = (1u << 6);
        public const uint HEAVISIDE_DIFFERENCE_RESIDENCY = (1u << 7);
        public const uint HEAVISIDE_DIFFERENCE_DROPPED_OUTPUT = (1u << 8);
        public const uint HEAVISIDE_DIFFERENCE_MACHINE_STATE = (1u << 9);
        public const uint HEAVISIDE_DIFFERENCE_TEXTURE_STATE = (1u << 10);
        public const uint HEAVISIDE_DIFFERENCE_WHOLE_BARRIER = (1u << 11);
        public const uint HEAVISIDE_DIFFERENCE_SPECIAL_FLOATS = (1u << 12);
        public const uint HEAVISIDE_DIFFERENCE_FRAGMENT_ORDER = (1u << 13);
        public const uint HEAVISIDE_DIFFERENCE_HALF_ROUNDING = (1u << 14);
        public const uint HEAVISIDE_DIFFERENCE_MIXED_INTERPOLATION = (1u << 15);
        public const uint HEAVISIDE_DIFFERENCE_SHARED_MEMORY = (1u << 16);
        public const uint HEAVISIDE_DIFFERENCE_ZERO_ORDER = (1u << 17);
        public const uint HEAVISIDE_DIFFERENCE_EARLY_REJOIN = (1u << 18);
        public const uint HEAVISIDE_DIFFERENCE_INACTIVE_LANE = (1u << 19);
        public const uint HEAVISIDE_DIFFERENCE_LANE_ORDER = (1u << 20);
        public const uint HEAVISIDE_DIFFERENCE_LOCKSTEP = (1u << 21);
        public const uint HEAVISIDE_DIFFERENCE_SPIN_WAIT = (1u << 22);
        public const uint HEAVISIDE_DIFFERENCE_CROWDED_INTERFACE = (1u << 23);
        public const uint HEAVISIDE_DIFFERENCE_REASSOCIATION = (1u << 24);
        public const uint HEAVISIDE_DIFFERENCE_UNSATURATED_INTEGERS = (1u << 25);
        public const uint HEAVISIDE_DIFFERENCE_CLAMPED_LOADS = (1u << 26);
        public const uint HEAVISIDE_DIFFERENCE_CUT_ARRAY = (1u << 27);
        public const uint HEAVISIDE_DIFFERENCE_UNTRACED_POINTER = (1u << 28);
        public const uint HEAVISIDE_ESSENTIAL_TESSELLATION = (1u << 0);
        public const uint HEAVISIDE_ESSENTIAL_SAMPLE_SHADING = (1u << 1);
        public const uint HEAVISIDE_ESSENTIAL_DUAL_SOURCE_BLEND = (1u << 2);
        public const uint HEAVISIDE_ESSENTIAL_VERTEX_STORES = (1u << 3);
        public const uint HEAVISIDE_ESSENTIAL_FRAGMENT_STORES = (1u << 4);
        public const uint HEAVISIDE_ESSENTIAL_CUBE_ARRAYS = (1u << 5);
        public const uint HEAVISIDE_ESSENTIAL_MULTISAMPLE_IMAGES = (1u << 6);
        public const uint HEAVISIDE_ESSENTIAL_TEXTURE_INDEXING = (1u << 7);
        public const uint HEAVISIDE_ESSENTIAL_IMAGE_INDEXING = (1u << 8);
        public const uint HEAVISIDE_ESSENTIAL_TEXEL_BUFFER_INDEXING = (1u << 9);
        public const uint HEAVISIDE_ESSENTIAL_STREAMS_OF_STRIPS = (1u << 10);
        public const uint HEAVISIDE_QUERY_CODE_ADDRESS = 0u;
        public const uint HEAVISIDE_QUERY_DRIVER = 1u;
        public const uint HEAVISIDE_QUERY_CONSTANT_BUFFER_BYTES = 4u;
        public const uint HEAVISIDE_QUERY_BOUND_CONSTANT_BUFFERS = 5u;
        public const uint HEAVISIDE_QUERY_SWITCH = 6u;
        public const uint HEAVISIDE_QUERY_SHARED_MEMORY_BYTES = 8u;
        public const uint HEAVISIDE_QUERY_LOCAL_MEMORY_BYTES = 9u;
        public const uint HEAVISIDE_QUERY_TEXTURE_POOL_SIZE = 10u;
        public const uint HEAVISIDE_QUERY_SAMPLER_POOL_SIZE = 11u;
        public const uint HEAVISIDE_QUERY_VERTEX_INPUT = 12u;
        public const uint HEAVISIDE_QUERY_TOPOLOGY = 16u;
        public const uint HEAVISIDE_QUERY_TESS_DOMAIN = 18u;
        public const uint HEAVISIDE_QUERY_TESS_SPACING = 19u;
        public const uint HEAVISIDE_QUERY_FEEDBACK = 20u;
        public const uint HEAVISIDE_QUERY_TARGET_KIND = 21u;
        public const uint HEAVISIDE_QUERY_ALPHA_TEST = 22u;
        public const uint HEAVISIDE_QUERY_ALPHA_REFERENCE = 23u;
        public const uint HEAVISIDE_QUERY_POINT_SIZE = 24u;
        public const uint HEAVISIDE_QUERY_PATCH_WORDS = 25u;
        public const uint HEAVISIDE_QUERY_TEXTURE_SCALE = 26u;
        public const uint HEAVISIDE_QUERY_WORKGROUP_SIZE = 7u;
        public const uint HEAVISIDE_QUERY_PREVIOUS_WRITES = 14u;
        public const uint HEAVISIDE_QUERY_NEXT_READS = 15u;
        public const uint HEAVISIDE_QUERY_PASSTHROUGH_EXCLUDES = 17u;
        public const uint HEAVISIDE_QUERY_HANDLE_BUFFER = 2u;
        public const uint HEAVISIDE_QUERY_CONSTANT = 3u;
        public const uint HEAVISIDE_QUERY_PREVIOUS_STAGE_KNOWN = 13u;
        public const uint HEAVISIDE_QUERY_CONSTANT_KNOWN = 128u;
        public const uint HEAVISIDE_QUERY_TEXTURE_TYPE = 129u;
        public const uint HEAVISIDE_QUERY_TEXTURE_KINDS = 130u;
        public const uint HEAVISIDE_QUERY_TEXTURE_FORMAT = 131u;
        public const uint HEAVISIDE_QUERY_TEXTURE_IS_RECTANGLE = 132u;
        public const uint HEAVISIDE_HEADER_BYTES = 80u;
        public const uint HEAVISIDE_PUSH_CONSTANT_BYTES = 112u;
        public const uint HEAVISIDE_HANDLE_TEXTURE_BITS = 20u;
        public const uint HEAVISIDE_PAGE_TABLE_ADDRESS_BITS = 40u;
        public const uint HEAVISIDE_PAGE_TABLE_PAGE_BITS = 12u;
        public const uint HEAVISIDE_PAGE_TABLE_LEAF_BITS = 14u;
        public const uint HEAVISIDE_TEXTURE_TABLE_RECTANGLE = 16u;
        public const uint HEAVISIDE_TEXTURE_TABLE_SCALED = 32u;
        public const uint HEAVISIDE_SPECIALIZATION_WORKGROUP_X = 0u;
        public const uint HEAVISIDE_SPECIALIZATION_WORKGROUP_Y = 1u;
        public const uint HEAVISIDE_SPECIALIZATION_WORKGROUP_Z = 2u;
        public const uint HEAVISIDE_SPECIALIZATION_SHARED_WORDS = 3u;
        public const uint HEAVISIDE_SPECIALIZATION_LOCAL_WORDS = 4u;
        public const uint HEAVISIDE_PLAN_PARAMETERS = 0u;
        public const uint HEAVISIDE_PLAN_SCRATCH = 1u;
        public const uint HEAVISIDE_PLAN_INDICES = 2u;
        public const uint HEAVISIDE_PLAN_FEEDBACK_COUNTERS = 3u;
        public const uint HEAVISIDE_PLAN_FIRST_FEEDBACK = 4u;
        public const uint HEAVISIDE_PLAN_FIRST_ATTRIBUTE = 8u;
        public const uint HEAVISIDE_CAPTURE_CONSTANTS = 0;
        public const uint HEAVISIDE_CAPTURE_MEMORY = 1;
        public const uint HEAVISIDE_CAPTURE_ATTRIBUTE = 2;
        public const uint HEAVISIDE_CAPTURE_INDICES = 3;
        public const uint HEAVISIDE_CAPTURE_TEXTURE = 4;
        public const uint HEAVISIDE_UNKNOWN = 4294967295;
        public const uint HEAVISIDE_FOREVER = 4294967295;
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_cache_open(byte* folder, HeavisideCache** cache);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern void heaviside_cache_free(HeavisideCache* cache);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_cache_prepare(HeavisideCache* cache, HeavisideTranslator* translator, HeavisideStage* stages, nuint count, HeavisideKey* key, HeavisidePipeline** pipeline);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_cache_commit(HeavisideCache* cache);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_cache_refresh(HeavisideCache* cache);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_cache_save_settings(HeavisideCache* cache, HeavisideTranslator* translator);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_cache_saved_settings(HeavisideCache* cache, HeavisideTranslator** translator);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_cache_set_size_limit(HeavisideCache* cache, ulong bytes);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_cache_set_driver_data(HeavisideCache* cache, byte* device, byte* bytes, nuint length);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_cache_driver_data(HeavisideCache* cache, byte* device, byte* bytes, nuint capacity, nuint* length);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_cache_merge(HeavisideCache* cache, byte* folder, nuint* added);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_cache_compact(HeavisideCache* cache);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_cache_survey(byte* folder, HeavisideSurvey* survey);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_capture(byte* name, HeavisideStage* stages, nuint count, HeavisideCapture* capture, HeavisideText** text);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_revision(byte* bytes);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_shader_dependency(HeavisideShader* shader, uint index, HeavisideDependency* result);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_shader_dependency_recipe(HeavisideShader* shader, uint index, uint element, HeavisideRecipe* recipe);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_shader_broken_dependency(HeavisideShader* shader, HeavisideEnvironment* environment, uint* index);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_profile_query(delegate* unmanaged[Cdecl]<void> get_instance_proc_addr, void* instance, void* physical_device, uint api_version, void* create_info, HeavisideProfile* profile);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_profile_from_structures(void* properties, uint api_version, void* create_info, HeavisideProfile* profile);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_environment_init(HeavisideEnvironment* environment);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_program_header(byte* program, nuint length, HeavisideProgramHeader* header);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_supplement_init(HeavisideSupplement* supplement);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_pool_import(HeavisidePool* pool, byte* path, HeavisideSupplement* supplement, delegate* unmanaged[Cdecl]<void*, HeavisideMessage, byte*, void> report, void* user);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern byte* heaviside_text_string(HeavisideText* text);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern void heaviside_text_free(HeavisideText* text);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_program_hash(uint stage, uint part, HeavisideEnvironment* environment, ulong* hash);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_listing(uint stage, HeavisideEnvironment* environment, HeavisideText** text);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_ir_text(HeavisideTranslator* translator, uint stage, HeavisideEnvironment* environment, HeavisideText** text);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_explain(HeavisideTranslator* translator, uint stage, HeavisideEnvironment* environment, HeavisideText** text);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_translator_set_replacements(HeavisideTranslator* translator, byte* folder);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_replacement_problems(HeavisideTranslator* translator, HeavisideText** text);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_options_init(HeavisideOptions* options);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_options_yuzu(HeavisideOptions* options);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_options_ryujinx(HeavisideOptions* options);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_translate_pipeline(HeavisideTranslator* translator, HeavisideStage* stages, nuint count, HeavisidePipeline** pipeline);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_pipeline_module_count(HeavisidePipeline* pipeline, nuint* count);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_pipeline_module(HeavisidePipeline* pipeline, nuint index, HeavisideShader** shader);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_pipeline_holds_for(HeavisidePipeline* pipeline, HeavisideStage* stages, nuint count, byte* holds);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern void heaviside_pipeline_free(HeavisidePipeline* pipeline);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_pipeline_plan(HeavisidePipeline* pipeline, uint* topology);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_pipeline_schedule(HeavisidePipeline* pipeline, HeavisideDrawCall* call, HeavisideSchedule* schedule);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_pool_new(HeavisideCache* cache, HeavisideTranslator* translator, nuint threads, delegate* unmanaged[Cdecl]<void*, HeavisideKey*, HeavisidePipeline*, byte> build, void* user, HeavisidePool** pool);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern void heaviside_pool_free(HeavisidePool* pool);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_pool_warm_up(HeavisidePool* pool);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_pool_cancel(HeavisidePool* pool);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_pool_progress(HeavisidePool* pool, HeavisideProgress* progress);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_pool_wait(HeavisidePool* pool, uint milliseconds, byte* is_done);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_pool_submit(HeavisidePool* pool, HeavisideStage* stages, nuint count, HeavisideKey* key, HeavisideTicket** ticket);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_pool_wait_for(HeavisidePool* pool, HeavisideTicket* ticket);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_ticket_is_done(HeavisideTicket* ticket, byte* is_done);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern void heaviside_ticket_free(HeavisideTicket* ticket);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_push_constants_init(HeavisidePushConstants* constants);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_push_constants_encode(HeavisidePushConstants* constants, byte* bytes, nuint length);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_shader_rebind(HeavisideShader* shader, delegate* unmanaged[Cdecl]<void*, HeavisideResource*, HeavisideBinding*, void> place, void* user, HeavisideShader** result);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern uint heaviside_source_count(HeavisideTextureSource* source);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_source_recipe(HeavisideTextureSource* source, uint element, HeavisideRecipe* recipe);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_recipe_evaluate(HeavisideRecipe* recipe, delegate* unmanaged[Cdecl]<void*, uint, uint, uint> read, void* user, uint* handle);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_shader_reflection(HeavisideShader* shader, HeavisideReflection* reflection);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_shader_constant_buffer(HeavisideShader* shader, uint index, HeavisideConstantBuffer* buffer);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_shader_storage_buffer(HeavisideShader* shader, uint index, HeavisideStorageBuffer* buffer);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_shader_pointer_source(HeavisideShader* shader, uint index, HeavisidePointerSource* source);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_shader_texture(HeavisideShader* shader, uint index, HeavisideTexture* texture);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_shader_texture_recipe(HeavisideShader* shader, uint index, uint element, HeavisideRecipe* recipe);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_shader_save(HeavisideShader* shader, byte* bytes, nuint capacity, nuint* length);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_shader_load(byte* bytes, nuint length, HeavisideShader** shader);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_profile_desktop(HeavisideProfile* profile);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_profile_baseline(HeavisideProfile* profile);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_profile_moltenvk(HeavisideProfile* profile);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_profile_adreno(HeavisideProfile* profile);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_profile_mali(HeavisideProfile* profile);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern byte* heaviside_last_error();
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_last_error_details(HeavisideErrorDetails* details);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_texture_facts_decode(uint* descriptors, nuint count, HeavisideTextureFacts* facts);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern byte* heaviside_version();
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_translator_new(HeavisideProfile* profile, HeavisideOptions* options, HeavisideTranslator** translator);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_translator_set_options(HeavisideTranslator* translator, HeavisideOptions* options);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern void heaviside_translator_free(HeavisideTranslator* translator);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_translate(HeavisideTranslator* translator, uint stage, HeavisideEnvironment* environment, HeavisideShader** shader);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_layer_stage(HeavisideTranslator* translator, HeavisideShader* previous, uint topology, HeavisideShader** shader);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern void heaviside_shader_free(HeavisideShader* shader);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_shader_spirv(HeavisideShader* shader, uint** words, nuint* count);
        [DllImport("heaviside", CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern HeavisideStatus heaviside_shader_holds_for(HeavisideShader* shader, HeavisideEnvironment* environment, byte* holds);
    }
}
