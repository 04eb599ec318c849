// Heaviside recompiles NVIDIA Maxwell shaders to Vulkan SPIR-V.
// SPDX-License-Identifier: MIT OR Apache-2.0
//
// Generated. To update it: HEAVISIDE_WRITE_HEADER=1 cargo test -p heaviside-capi --test header
//
// Sizes      A struct that starts with `size` may grow in later releases. Set that field to the
//            struct's sizeof before you pass it in, also to have it filled.
// Ownership  You own each object that a call makes, and free it once. The library keeps no pointer of
//            yours after a call returns, but for a pool's callbacks and their `user`.
// Errors     A null pointer is an error, not a crash, and no panic leaves the library. Any other
//            pointer must be valid. Callbacks must not throw or longjmp.
// Threads    One thread at a time may use a translator. Any number may read a shader or a pipeline,
//            and use a cache or a pool.
// Paths      They are UTF-8 on Windows, and elsewhere as the system has them.
// Constants  Each group mirrors a Rust type, whose documentation explains its members.

#ifndef HEAVISIDE_H
#define HEAVISIDE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// heaviside::Stage
#define HEAVISIDE_STAGE_VERTEX 0u
#define HEAVISIDE_STAGE_TESS_CONTROL 1u
#define HEAVISIDE_STAGE_TESS_EVAL 2u
#define HEAVISIDE_STAGE_GEOMETRY 3u
#define HEAVISIDE_STAGE_FRAGMENT 4u
#define HEAVISIDE_STAGE_COMPUTE 5u

// heaviside::CodePart
#define HEAVISIDE_PART_MAIN 0u
#define HEAVISIDE_PART_VERTEX_A 1u

// heaviside::GuestDriver
#define HEAVISIDE_DRIVER_NVN 0u
#define HEAVISIDE_DRIVER_DEKO3D 1u
#define HEAVISIDE_DRIVER_OTHER 2u

// heaviside::Switch
#define HEAVISIDE_SWITCH_VERTEX_A 0u
#define HEAVISIDE_SWITCH_GEOMETRY_FOLLOWS 1u
#define HEAVISIDE_SWITCH_DEPTH_MINUS_ONE_TO_ONE 2u
#define HEAVISIDE_SWITCH_VIEWPORT_TRANSFORM_OFF 3u
#define HEAVISIDE_SWITCH_RASTERIZES_POINTS 4u
#define HEAVISIDE_SWITCH_FIXED_POINT_SIZE 5u
#define HEAVISIDE_SWITCH_Y_NEGATED 6u
#define HEAVISIDE_SWITCH_FLIP_FRAGMENT_Y 7u
#define HEAVISIDE_SWITCH_EARLY_DEPTH_TEST 8u
#define HEAVISIDE_SWITCH_DUAL_SOURCE_BLEND 9u
#define HEAVISIDE_SWITCH_HOST_DRAW_PARAMETERS 10u
#define HEAVISIDE_SWITCH_LINKED_SAMPLERS 11u
#define HEAVISIDE_SWITCH_TESS_CLOCKWISE 12u
#define HEAVISIDE_SWITCH_TRANSFORM_FEEDBACK 13u
#define HEAVISIDE_SWITCH_QUADS_SPLIT 14u
#define HEAVISIDE_SWITCH_DITHERED_ALPHA_TO_COVERAGE 15u
#define HEAVISIDE_SWITCH_TEXTURE_TABLE 16u
#define HEAVISIDE_SWITCH_RECTANGLES_IN_TABLE 17u
#define HEAVISIDE_SWITCH_SCALED 18u
#define HEAVISIDE_SWITCH_ALIGNED_STORAGE 19u

// heaviside::Topology
#define HEAVISIDE_TOPOLOGY_POINTS 0u
#define HEAVISIDE_TOPOLOGY_LINES 1u
#define HEAVISIDE_TOPOLOGY_LINES_ADJACENCY 2u
#define HEAVISIDE_TOPOLOGY_TRIANGLES 3u
#define HEAVISIDE_TOPOLOGY_TRIANGLES_ADJACENCY 4u

// heaviside::TessDomain
#define HEAVISIDE_TESS_DOMAIN_ISOLINES 0u
#define HEAVISIDE_TESS_DOMAIN_TRIANGLES 1u
#define HEAVISIDE_TESS_DOMAIN_QUADS 2u

// heaviside::TessSpacing
#define HEAVISIDE_TESS_SPACING_EQUAL 0u
#define HEAVISIDE_TESS_SPACING_FRACTIONAL_ODD 1u
#define HEAVISIDE_TESS_SPACING_FRACTIONAL_EVEN 2u

// heaviside::NumberKind
#define HEAVISIDE_KIND_FLOAT 0u
#define HEAVISIDE_KIND_SINT 1u
#define HEAVISIDE_KIND_UINT 2u

// heaviside::VertexInput
#define HEAVISIDE_VERTEX_INPUT_FLOAT 0u
#define HEAVISIDE_VERTEX_INPUT_SINT 1u
#define HEAVISIDE_VERTEX_INPUT_UINT 2u
#define HEAVISIDE_VERTEX_INPUT_SSCALED 3u
#define HEAVISIDE_VERTEX_INPUT_USCALED 4u
#define HEAVISIDE_VERTEX_INPUT_DISABLED 5u

// heaviside::CompareFunction
#define HEAVISIDE_COMPARE_NEVER 0u
#define HEAVISIDE_COMPARE_LESS 1u
#define HEAVISIDE_COMPARE_EQUAL 2u
#define HEAVISIDE_COMPARE_LEQUAL 3u
#define HEAVISIDE_COMPARE_GREATER 4u
#define HEAVISIDE_COMPARE_NOTEQUAL 5u
#define HEAVISIDE_COMPARE_GEQUAL 6u
#define HEAVISIDE_COMPARE_ALWAYS 7u

// heaviside::TextureType
#define HEAVISIDE_TEXTURE_1D 0u
#define HEAVISIDE_TEXTURE_1D_ARRAY 1u
#define HEAVISIDE_TEXTURE_2D 2u
#define HEAVISIDE_TEXTURE_2D_ARRAY 3u
#define HEAVISIDE_TEXTURE_3D 4u
#define HEAVISIDE_TEXTURE_CUBE 5u
#define HEAVISIDE_TEXTURE_CUBE_ARRAY 6u
#define HEAVISIDE_TEXTURE_BUFFER 7u
#define HEAVISIDE_TEXTURE_2D_MULTISAMPLE 8u
#define HEAVISIDE_TEXTURE_2D_MULTISAMPLE_ARRAY 9u

// heaviside::ImageFormat
#define HEAVISIDE_FORMAT_RGBA32F 1u
#define HEAVISIDE_FORMAT_RGBA16F 2u
#define HEAVISIDE_FORMAT_R32F 3u
#define HEAVISIDE_FORMAT_RGBA8 4u
#define HEAVISIDE_FORMAT_RGBA8_SNORM 5u
#define HEAVISIDE_FORMAT_RG32F 6u
#define HEAVISIDE_FORMAT_RG16F 7u
#define HEAVISIDE_FORMAT_R11F_G11F_B10F 8u
#define HEAVISIDE_FORMAT_R16F 9u
#define HEAVISIDE_FORMAT_RGBA16 10u
#define HEAVISIDE_FORMAT_RGB10_A2 11u
#define HEAVISIDE_FORMAT_RG16 12u
#define HEAVISIDE_FORMAT_RG8 13u
#define HEAVISIDE_FORMAT_R16 14u
#define HEAVISIDE_FORMAT_R8 15u
#define HEAVISIDE_FORMAT_RGBA16_SNORM 16u
#define HEAVISIDE_FORMAT_RG16_SNORM 17u
#define HEAVISIDE_FORMAT_RG8_SNORM 18u
#define HEAVISIDE_FORMAT_R16_SNORM 19u
#define HEAVISIDE_FORMAT_R8_SNORM 20u
#define HEAVISIDE_FORMAT_RGBA32I 21u
#define HEAVISIDE_FORMAT_RGBA16I 22u
#define HEAVISIDE_FORMAT_RGBA8I 23u
#define HEAVISIDE_FORMAT_R32I 24u
#define HEAVISIDE_FORMAT_RG32I 25u
#define HEAVISIDE_FORMAT_RG16I 26u
#define HEAVISIDE_FORMAT_RG8I 27u
#define HEAVISIDE_FORMAT_R16I 28u
#define HEAVISIDE_FORMAT_R8I 29u
#define HEAVISIDE_FORMAT_RGBA32UI 30u
#define HEAVISIDE_FORMAT_RGBA16UI 31u
#define HEAVISIDE_FORMAT_RGBA8UI 32u
#define HEAVISIDE_FORMAT_R32UI 33u
#define HEAVISIDE_FORMAT_RGB10_A2UI 34u
#define HEAVISIDE_FORMAT_RG32UI 35u
#define HEAVISIDE_FORMAT_RG16UI 36u
#define HEAVISIDE_FORMAT_RG8UI 37u
#define HEAVISIDE_FORMAT_R16UI 38u
#define HEAVISIDE_FORMAT_R8UI 39u

// heaviside::SpirvVersion
#define HEAVISIDE_SPIRV_1_3 3u
#define HEAVISIDE_SPIRV_1_5 5u
#define HEAVISIDE_SPIRV_1_6 6u

// heaviside::Precision
#define HEAVISIDE_PRECISION_NATIVE 0u
#define HEAVISIDE_PRECISION_EXACT 1u
#define HEAVISIDE_PRECISION_FAST 2u

// heaviside::DescriptorKind
#define HEAVISIDE_DESCRIPTOR_CONSTANT_BUFFER 0u
#define HEAVISIDE_DESCRIPTOR_STORAGE_BUFFER 1u
#define HEAVISIDE_DESCRIPTOR_TEXTURE 2u
#define HEAVISIDE_DESCRIPTOR_IMAGE 3u

// heaviside::Limit
#define HEAVISIDE_LIMIT_CODE_BYTES 0u
#define HEAVISIDE_LIMIT_TOKEN_DEPTH 1u
#define HEAVISIDE_LIMIT_LOOP_DEPTH 2u
#define HEAVISIDE_LIMIT_TABLE_ENTRIES 3u
#define HEAVISIDE_LIMIT_INLINED_INSTRUCTIONS 4u
#define HEAVISIDE_LIMIT_IR_SIZE 5u
#define HEAVISIDE_LIMIT_SPIRV 6u

// heaviside::BindingScheme
#define HEAVISIDE_SCHEME_CONSECUTIVE 0u
#define HEAVISIDE_SCHEME_YUZU 1u
#define HEAVISIDE_SCHEME_RYUJINX 2u

// heaviside::ResourceKind
#define HEAVISIDE_RESOURCE_CONSTANT_BUFFER 0u
#define HEAVISIDE_RESOURCE_STORAGE_BUFFER 1u
#define HEAVISIDE_RESOURCE_TEXEL_BUFFER 2u
#define HEAVISIDE_RESOURCE_IMAGE_BUFFER 3u
#define HEAVISIDE_RESOURCE_TEXTURE 4u
#define HEAVISIDE_RESOURCE_IMAGE 5u
#define HEAVISIDE_RESOURCE_SAMPLER_POOL 6u
#define HEAVISIDE_RESOURCE_RUNTIME_VALUES 7u

// heaviside::RuntimeValue
#define HEAVISIDE_VALUE_PAGE_TABLE 0u
#define HEAVISIDE_VALUE_ALPHA_REFERENCE 1u
#define HEAVISIDE_VALUE_POINT_SIZE 2u
#define HEAVISIDE_VALUE_RENDER_AREA 3u
#define HEAVISIDE_VALUE_PIXEL_SIZE 4u
#define HEAVISIDE_VALUE_TARGET_SCALE 5u
#define HEAVISIDE_VALUE_INVERSE_TARGET_SCALE 6u
#define HEAVISIDE_VALUE_TEXTURE_SCALE 7u
#define HEAVISIDE_VALUE_STAGE_SCALE_BITS 8u
#define HEAVISIDE_VALUE_TEXTURE_SCALE_BITS 9u
#define HEAVISIDE_VALUE_IMAGE_SCALE_BITS 10u
#define HEAVISIDE_VALUE_TEXTURE_SCALES 11u
#define HEAVISIDE_VALUE_FRAGMENT_SCALE_COUNT 12u

// heaviside::Pointers
#define HEAVISIDE_POINTERS_PAGE_TABLE 0u
#define HEAVISIDE_POINTERS_DESCRIPTORS 1u

// heaviside::Connection
#define HEAVISIDE_CONNECTION_LIST 0u
#define HEAVISIDE_CONNECTION_STRIP 1u
#define HEAVISIDE_CONNECTION_FAN 2u

// heaviside::Encoding
#define HEAVISIDE_ENCODING_FLOAT 0u
#define HEAVISIDE_ENCODING_UNORM 1u
#define HEAVISIDE_ENCODING_SNORM 2u

// The bits of heaviside::Features
#define HEAVISIDE_FEATURE_INT8 (UINT64_C(1) << 0)
#define HEAVISIDE_FEATURE_INT16 (UINT64_C(1) << 1)
#define HEAVISIDE_FEATURE_INT64 (UINT64_C(1) << 2)
#define HEAVISIDE_FEATURE_FLOAT64 (UINT64_C(1) << 3)
#define HEAVISIDE_FEATURE_INT64_ATOMICS (UINT64_C(1) << 4)
#define HEAVISIDE_FEATURE_DEVICE_ADDRESSES (UINT64_C(1) << 5)
#define HEAVISIDE_FEATURE_DESCRIPTOR_INDEXING (UINT64_C(1) << 6)
#define HEAVISIDE_FEATURE_PRESERVE_SPECIALS_32 (UINT64_C(1) << 7)
#define HEAVISIDE_FEATURE_PRESERVE_SPECIALS_64 (UINT64_C(1) << 8)
#define HEAVISIDE_FEATURE_FLOAT_CONTROLS2 (UINT64_C(1) << 9)
#define HEAVISIDE_FEATURE_FUSED_FMA (UINT64_C(1) << 10)
#define HEAVISIDE_FEATURE_DEMOTE (UINT64_C(1) << 11)
#define HEAVISIDE_FEATURE_MAXIMAL_RECONVERGENCE (UINT64_C(1) << 12)
#define HEAVISIDE_FEATURE_DRAW_PARAMETERS (UINT64_C(1) << 13)
#define HEAVISIDE_FEATURE_VERTEX_LAYER (UINT64_C(1) << 14)
#define HEAVISIDE_FEATURE_MULTI_VIEWPORT (UINT64_C(1) << 15)
#define HEAVISIDE_FEATURE_VIEWPORT_MASK (UINT64_C(1) << 16)
#define HEAVISIDE_FEATURE_GEOMETRY_PASSTHROUGH (UINT64_C(1) << 17)
#define HEAVISIDE_FEATURE_TRANSFORM_FEEDBACK (UINT64_C(1) << 18)
#define HEAVISIDE_FEATURE_GEOMETRY_STREAMS (UINT64_C(1) << 19)
#define HEAVISIDE_FEATURE_DEPTH_CLIP_CONTROL (UINT64_C(1) << 20)
#define HEAVISIDE_FEATURE_SCALED_VERTEX_FORMATS (UINT64_C(1) << 21)
#define HEAVISIDE_FEATURE_READ_WITHOUT_FORMAT (UINT64_C(1) << 22)
#define HEAVISIDE_FEATURE_WRITE_WITHOUT_FORMAT (UINT64_C(1) << 23)
#define HEAVISIDE_FEATURE_SPARSE_RESIDENCY (UINT64_C(1) << 24)
#define HEAVISIDE_FEATURE_MIN_LOD (UINT64_C(1) << 25)
#define HEAVISIDE_FEATURE_GATHER_OFFSETS (UINT64_C(1) << 26)
#define HEAVISIDE_FEATURE_FRAGMENT_INTERLOCK (UINT64_C(1) << 27)
#define HEAVISIDE_FEATURE_GEOMETRY_STAGE (UINT64_C(1) << 28)
#define HEAVISIDE_FEATURE_GEOMETRY_POINT_SIZE (UINT64_C(1) << 29)
#define HEAVISIDE_FEATURE_FLOAT16 (UINT64_C(1) << 30)
#define HEAVISIDE_FEATURE_PRESERVE_SPECIALS_16 (UINT64_C(1) << 31)

// The bits of heaviside::Quirks
#define HEAVISIDE_QUIRK_SUM_OF_HALVES (UINT64_C(1) << 0)
#define HEAVISIDE_QUIRK_UNBOUNDED_UNIFORM_READS (UINT64_C(1) << 1)
#define HEAVISIDE_QUIRK_LATE_DEMOTE (UINT64_C(1) << 2)
#define HEAVISIDE_QUIRK_GATHER_ROUNDING (UINT64_C(1) << 3)
#define HEAVISIDE_QUIRK_BROKEN_CLAMP (UINT64_C(1) << 4)
#define HEAVISIDE_QUIRK_FRONT_FACING_AS_FLOAT (UINT64_C(1) << 5)
#define HEAVISIDE_QUIRK_NO_DESCRIPTOR_ALIASING (UINT64_C(1) << 6)
#define HEAVISIDE_QUIRK_NO_DYNAMIC_COMPONENTS (UINT64_C(1) << 7)
#define HEAVISIDE_QUIRK_NO_FOUR_OFFSET_GATHER (UINT64_C(1) << 8)
#define HEAVISIDE_QUIRK_STRICT_SIGNEDNESS (UINT64_C(1) << 9)
#define HEAVISIDE_QUIRK_SHALLOW_NESTING (UINT64_C(1) << 10)
#define HEAVISIDE_QUIRK_BROKEN_FLOAT_CONTROLS (UINT64_C(1) << 11)
#define HEAVISIDE_QUIRK_BROKEN_ROUND_EVEN_64 (UINT64_C(1) << 12)
#define HEAVISIDE_QUIRK_PHIS_AFTER_LOOPS (UINT64_C(1) << 13)
#define HEAVISIDE_QUIRK_VECTOR_VARYINGS (UINT64_C(1) << 14)
#define HEAVISIDE_QUIRK_SLOW_NO_CONTRACTION (UINT64_C(1) << 15)
#define HEAVISIDE_QUIRK_NO_ISOLINES (UINT64_C(1) << 16)
#define HEAVISIDE_QUIRK_SLOW_EXTENDED_PRODUCT (UINT64_C(1) << 17)

// The bits of heaviside::DenormalControl
#define HEAVISIDE_DENORMALS_FLUSH_32 (UINT32_C(1) << 0)
#define HEAVISIDE_DENORMALS_PRESERVE_32 (UINT32_C(1) << 1)
#define HEAVISIDE_DENORMALS_PRESERVE_64 (UINT32_C(1) << 2)
#define HEAVISIDE_DENORMALS_PRESERVE_16 (UINT32_C(1) << 3)

// The bits of heaviside::Traits
#define HEAVISIDE_TRAIT_PAGE_TABLE (UINT32_C(1) << 0)
#define HEAVISIDE_TRAIT_WRITES_POINTERS (UINT32_C(1) << 1)
#define HEAVISIDE_TRAIT_SUBGROUPS (UINT32_C(1) << 2)
#define HEAVISIDE_TRAIT_WRITES_DEPTH (UINT32_C(1) << 3)
#define HEAVISIDE_TRAIT_WRITES_SAMPLE_MASK (UINT32_C(1) << 4)
#define HEAVISIDE_TRAIT_DISCARDS (UINT32_C(1) << 5)
#define HEAVISIDE_TRAIT_PER_SAMPLE (UINT32_C(1) << 6)
#define HEAVISIDE_TRAIT_DRAW_PARAMETERS (UINT32_C(1) << 7)
#define HEAVISIDE_TRAIT_SPECIALIZED (UINT32_C(1) << 8)
#define HEAVISIDE_TRAIT_NEEDS_LAYER_STAGE (UINT32_C(1) << 9)

// The bits of heaviside::Differences
#define HEAVISIDE_DIFFERENCE_DENORMALS (UINT32_C(1) << 0)
#define HEAVISIDE_DIFFERENCE_UNFUSED_FMA (UINT32_C(1) << 1)
#define HEAVISIDE_DIFFERENCE_NARROW_DOUBLES (UINT32_C(1) << 2)
#define HEAVISIDE_DIFFERENCE_TRANSCENDENTALS (UINT32_C(1) << 3)
#define HEAVISIDE_DIFFERENCE_NARROW_WARP (UINT32_C(1) << 4)
#define HEAVISIDE_DIFFERENCE_SPLIT_ATOMICS (UINT32_C(1) << 5)
#define HEAVISIDE_DIFFERENCE_NON_UNIFORM_INDEX (UINT32_C(1) << 6)
#define HEAVISIDE_DIFFERENCE_RESIDENCY (UINT32_C(1) << 7)
#define HEAVISIDE_DIFFERENCE_DROPPED_OUTPUT (UINT32_C(1) << 8)
#define HEAVISIDE_DIFFERENCE_MACHINE_STATE (UINT32_C(1) << 9)
#define HEAVISIDE_DIFFERENCE_TEXTURE_STATE (UINT32_C(1) << 10)
#define HEAVISIDE_DIFFERENCE_WHOLE_BARRIER (UINT32_C(1) << 11)
#define HEAVISIDE_DIFFERENCE_SPECIAL_FLOATS (UINT32_C(1) << 12)
#define HEAVISIDE_DIFFERENCE_FRAGMENT_ORDER (UINT32_C(1) << 13)
#define HEAVISIDE_DIFFERENCE_HALF_ROUNDING (UINT32_C(1) << 14)
#define HEAVISIDE_DIFFERENCE_MIXED_INTERPOLATION (UINT32_C(1) << 15)
#define HEAVISIDE_DIFFERENCE_SHARED_MEMORY (UINT32_C(1) << 16)
#define HEAVISIDE_DIFFERENCE_ZERO_ORDER (UINT32_C(1) << 17)
#define HEAVISIDE_DIFFERENCE_EARLY_REJOIN (UINT32_C(1) << 18)
#define HEAVISIDE_DIFFERENCE_INACTIVE_LANE (UINT32_C(1) << 19)
#define HEAVISIDE_DIFFERENCE_LANE_ORDER (UINT32_C(1) << 20)
#define HEAVISIDE_DIFFERENCE_LOCKSTEP (UINT32_C(1) << 21)
#define HEAVISIDE_DIFFERENCE_SPIN_WAIT (UINT32_C(1) << 22)
#define HEAVISIDE_DIFFERENCE_CROWDED_INTERFACE (UINT32_C(1) << 23)
#define HEAVISIDE_DIFFERENCE_REASSOCIATION (UINT32_C(1) << 24)
#define HEAVISIDE_DIFFERENCE_UNSATURATED_INTEGERS (UINT32_C(1) << 25)
#define HEAVISIDE_DIFFERENCE_CLAMPED_LOADS (UINT32_C(1) << 26)
#define HEAVISIDE_DIFFERENCE_CUT_ARRAY (UINT32_C(1) << 27)
#define HEAVISIDE_DIFFERENCE_UNTRACED_POINTER (UINT32_C(1) << 28)

// The bits of heaviside::Essentials
#define HEAVISIDE_ESSENTIAL_TESSELLATION (UINT32_C(1) << 0)
#define HEAVISIDE_ESSENTIAL_SAMPLE_SHADING (UINT32_C(1) << 1)
#define HEAVISIDE_ESSENTIAL_DUAL_SOURCE_BLEND (UINT32_C(1) << 2)
#define HEAVISIDE_ESSENTIAL_VERTEX_STORES (UINT32_C(1) << 3)
#define HEAVISIDE_ESSENTIAL_FRAGMENT_STORES (UINT32_C(1) << 4)
#define HEAVISIDE_ESSENTIAL_CUBE_ARRAYS (UINT32_C(1) << 5)
#define HEAVISIDE_ESSENTIAL_MULTISAMPLE_IMAGES (UINT32_C(1) << 6)
#define HEAVISIDE_ESSENTIAL_TEXTURE_INDEXING (UINT32_C(1) << 7)
#define HEAVISIDE_ESSENTIAL_IMAGE_INDEXING (UINT32_C(1) << 8)
#define HEAVISIDE_ESSENTIAL_TEXEL_BUFFER_INDEXING (UINT32_C(1) << 9)
#define HEAVISIDE_ESSENTIAL_STREAMS_OF_STRIPS (UINT32_C(1) << 10)

// heaviside::Query
#define HEAVISIDE_QUERY_CODE_ADDRESS 0u
#define HEAVISIDE_QUERY_DRIVER 1u
#define HEAVISIDE_QUERY_CONSTANT_BUFFER_BYTES 4u
#define HEAVISIDE_QUERY_BOUND_CONSTANT_BUFFERS 5u
#define HEAVISIDE_QUERY_SWITCH 6u
#define HEAVISIDE_QUERY_SHARED_MEMORY_BYTES 8u
#define HEAVISIDE_QUERY_LOCAL_MEMORY_BYTES 9u
#define HEAVISIDE_QUERY_TEXTURE_POOL_SIZE 10u
#define HEAVISIDE_QUERY_SAMPLER_POOL_SIZE 11u
#define HEAVISIDE_QUERY_VERTEX_INPUT 12u
#define HEAVISIDE_QUERY_TOPOLOGY 16u
#define HEAVISIDE_QUERY_TESS_DOMAIN 18u
#define HEAVISIDE_QUERY_TESS_SPACING 19u
#define HEAVISIDE_QUERY_FEEDBACK 20u
#define HEAVISIDE_QUERY_TARGET_KIND 21u
#define HEAVISIDE_QUERY_ALPHA_TEST 22u
#define HEAVISIDE_QUERY_ALPHA_REFERENCE 23u
#define HEAVISIDE_QUERY_POINT_SIZE 24u
#define HEAVISIDE_QUERY_PATCH_WORDS 25u
#define HEAVISIDE_QUERY_TEXTURE_SCALE 26u
#define HEAVISIDE_QUERY_WORKGROUP_SIZE 7u
#define HEAVISIDE_QUERY_PREVIOUS_WRITES 14u
#define HEAVISIDE_QUERY_NEXT_READS 15u
#define HEAVISIDE_QUERY_PASSTHROUGH_EXCLUDES 17u
#define HEAVISIDE_QUERY_HANDLE_BUFFER 2u
#define HEAVISIDE_QUERY_CONSTANT 3u
#define HEAVISIDE_QUERY_PREVIOUS_STAGE_KNOWN 13u
#define HEAVISIDE_QUERY_CONSTANT_KNOWN 128u
#define HEAVISIDE_QUERY_TEXTURE_TYPE 129u
#define HEAVISIDE_QUERY_TEXTURE_KINDS 130u
#define HEAVISIDE_QUERY_TEXTURE_FORMAT 131u
#define HEAVISIDE_QUERY_TEXTURE_IS_RECTANGLE 132u

// Sizes
#define HEAVISIDE_HEADER_BYTES 80u
#define HEAVISIDE_PUSH_CONSTANT_BYTES 112u
#define HEAVISIDE_HANDLE_TEXTURE_BITS 20u

// heaviside::page_table
#define HEAVISIDE_PAGE_TABLE_ADDRESS_BITS 40u
#define HEAVISIDE_PAGE_TABLE_PAGE_BITS 12u
#define HEAVISIDE_PAGE_TABLE_LEAF_BITS 14u

// heaviside::texture_table
#define HEAVISIDE_TEXTURE_TABLE_RECTANGLE 16u
#define HEAVISIDE_TEXTURE_TABLE_SCALED 32u

// heaviside::specialization
#define HEAVISIDE_SPECIALIZATION_WORKGROUP_X 0u
#define HEAVISIDE_SPECIALIZATION_WORKGROUP_Y 1u
#define HEAVISIDE_SPECIALIZATION_WORKGROUP_Z 2u
#define HEAVISIDE_SPECIALIZATION_SHARED_WORDS 3u
#define HEAVISIDE_SPECIALIZATION_LOCAL_WORDS 4u

// heaviside::PlanBuffer
#define HEAVISIDE_PLAN_PARAMETERS 0u
#define HEAVISIDE_PLAN_SCRATCH 1u
#define HEAVISIDE_PLAN_INDICES 2u
#define HEAVISIDE_PLAN_FEEDBACK_COUNTERS 3u
#define HEAVISIDE_PLAN_FIRST_FEEDBACK 4u
#define HEAVISIDE_PLAN_FIRST_ATTRIBUTE 8u

// A stage's constant buffer, by its hardware index.
#define HEAVISIDE_CAPTURE_CONSTANTS 0

// Guest memory. The offset is an address.
#define HEAVISIDE_CAPTURE_MEMORY 1

// What is bound for the vertex attribute whose location is the index.
#define HEAVISIDE_CAPTURE_ATTRIBUTE 2

// What is bound for the indices.
#define HEAVISIDE_CAPTURE_INDICES 3

// The texels of an entry of the texture pool, in the format of its shape and tightly packed: by level,
// then layer or slice, row, column and sample.
#define HEAVISIDE_CAPTURE_TEXTURE 4

// Stands for a texture type, a format or a buffer that is not known.
#define HEAVISIDE_UNKNOWN 4294967295

// A timeout that never ends.
#define HEAVISIDE_FOREVER 4294967295

// What came of a call. After a failure, `heaviside_last_error` says more.
typedef enum HeavisideStatus {
    // The call succeeded.
    HEAVISIDE_STATUS_OK = 0,
    // A pointer is null, or a size, an index or a code is out of range.
    HEAVISIDE_STATUS_INVALID_ARGUMENT = 1,
    // The bytes are not a valid program.
    HEAVISIDE_STATUS_INVALID_CODE = 2,
    // The guest state, an option or the profile makes no sense.
    HEAVISIDE_STATUS_INVALID_STATE = 3,
    // The program is valid, but this host cannot run it.
    HEAVISIDE_STATUS_UNSUPPORTED = 4,
    // The program goes over a limit.
    HEAVISIDE_STATUS_OVER_LIMIT = 5,
    // A fault of Heaviside's own. Please report it.
    HEAVISIDE_STATUS_INTERNAL = 6,
    // Saved bytes are damaged, or a saved shader is from another revision. Make them again.
    HEAVISIDE_STATUS_STALE = 7,
    // The system refused, as when the disk is full.
    HEAVISIDE_STATUS_IO = 8,
    // A newer release wrote this cache, or it is something else. It has not been touched.
    HEAVISIDE_STATUS_INCOMPATIBLE = 9,
    // Your callback could not build the pipeline.
    HEAVISIDE_STATUS_BUILD_FAILED = 10,
} HeavisideStatus;

// What a message of an import is about.
typedef enum HeavisideMessage {
    // A default stands for what a file lacks. Each is told once.
    HEAVISIDE_MESSAGE_ASSUMED = 0,
    // Part of the input is passed over, and the rest is read.
    HEAVISIDE_MESSAGE_WARNING = 1,
    // A pipeline lacks state, did not translate, or was not built.
    HEAVISIDE_MESSAGE_FAILED = 2,
    // A file, or the rest of one, cannot be read.
    HEAVISIDE_MESSAGE_UNREADABLE = 3,
} HeavisideMessage;

// What a storage buffer binding holds.
typedef enum HeavisideStorageSource {
    // The range whose 64-bit address and 32-bit size lie in a constant buffer. Bind it from the
    // address rounded down to the profile's `storage_alignment`, or to 16 if that is larger, at
    // least to the end of the page that holds its last byte. Games use more than they state.
    HEAVISIDE_STORAGE_SOURCE_DESCRIPTOR = 0,
    // A range of guest memory that you choose to expose to raw pointers.
    HEAVISIDE_STORAGE_SOURCE_WINDOW = 1,
    // Sixteen bytes for each window: its 64-bit guest address, its 32-bit size, and four spare.
    HEAVISIDE_STORAGE_SOURCE_WINDOW_TABLE = 2,
    // With `HEAVISIDE_SWITCH_TEXTURE_TABLE`, a 32-bit entry for each element of each texture that has
    // a `table_offset`: 0 for no guest texture, or else its `HEAVISIDE_TEXTURE_` type plus one, with
    // the bits `HEAVISIDE_TEXTURE_TABLE_RECTANGLE` and `HEAVISIDE_TEXTURE_TABLE_SCALED`.
    HEAVISIDE_STORAGE_SOURCE_TEXTURE_TABLE = 3,
    // With `HEAVISIDE_POINTERS_DESCRIPTORS`, the memory from a 64-bit address in a constant buffer. No
    // size follows that: bind as for a descriptor, and as much as is mapped.
    HEAVISIDE_STORAGE_SOURCE_POINTER = 4,
    // A buffer of a plan.
    HEAVISIDE_STORAGE_SOURCE_PLAN = 5,
} HeavisideStorageSource;

// How the handles of a texture's descriptors belong together.
typedef enum HeavisideShape {
    // There is one.
    HEAVISIDE_SHAPE_ONE = 0,
    // They follow from the first one's recipe, by its `strides`.
    HEAVISIDE_SHAPE_ARRAY = 1,
    // Each has a recipe of its own.
    HEAVISIDE_SHAPE_CHOICE = 2,
    // Element n is entry n of the texture pool.
    HEAVISIDE_SHAPE_POOL = 3,
} HeavisideShape;

// A folder of recordings and compiled results. Threads can share one, and processes its folder.
typedef struct HeavisideCache HeavisideCache;

// The modules of a host's pipeline or of a plan, in the order in which they run: the guest's stages, and
// any generated ones.
typedef struct HeavisidePipeline HeavisidePipeline;

// Threads that translate pipelines through a cache, and call you to build each. Any thread may use it.
typedef struct HeavisidePool HeavisidePool;

// A SPIR-V module with its reflection and dependencies. It may outlive its translator.
typedef struct HeavisideShader HeavisideShader;

// Lines of UTF-8 text. You free it with `heaviside_text_free`.
typedef struct HeavisideText HeavisideText;

// The textures that an instruction may reach.
typedef struct HeavisideTextureSource HeavisideTextureSource;

// Stands for a pipeline that was submitted.
typedef struct HeavisideTicket HeavisideTicket;

// Translates shaders for one host. Keep one for each thread: it reuses its buffers.
typedef struct HeavisideTranslator HeavisideTranslator;

// What the textures of a source have in common. It arrives filled with defaults.
typedef struct HeavisideTextureFacts {
    // The size of this struct, which the library sets. Write nothing beyond it.
    size_t size;
    // Their `HEAVISIDE_TEXTURE_` type, or `HEAVISIDE_UNKNOWN` if they differ.
    uint32_t texture_type;
    // Their `HEAVISIDE_FORMAT_`, or `HEAVISIDE_UNKNOWN` if they differ or have another.
    uint32_t format;
    // Bit n says that some of them hold the `HEAVISIDE_KIND_` n.
    uint32_t kinds;
    // Whether they are sampled by texel, and not from 0 to 1.
    bool is_rectangle;
} HeavisideTextureFacts;

// Where transform feedback puts one 32-bit component of each vertex.
typedef struct HeavisideFeedbackSlot {
    // The buffer, 0 to 3.
    uint8_t buffer;
    // The geometry stream that feeds it, 0 to 3.
    uint8_t stream;
    // Bytes from the start of a vertex's record: a multiple of four, below 512.
    uint16_t offset;
    // Bytes from one record to the next: a multiple of four.
    uint16_t stride;
} HeavisideFeedbackSlot;

// One stage of a guest draw or dispatch. Start from `heaviside_environment_init`.
//
// Only `code` is required: any other callback may be null. No answer may change during a call.
// In a mask of attributes, bit n of word w stands for the address 4 * (32 * w + n).
typedef struct HeavisideEnvironment {
    // The size of this struct.
    size_t size;
    // Passed to each callback.
    void *user;
    // The bytes of a `HEAVISIDE_PART_` from `offset` on, and their number in `length`. They may
    // stop early, as at the end of a page, and must stay valid until the translation ends. Return
    // null where nothing is mapped. Offset 0 is the header of a graphics program.
    const uint8_t *(*code)(void *user, uint32_t part, uint32_t offset, size_t *length);
    // Gives a word of a constant buffer, or returns false. Asked for jump tables and handle masks.
    bool (*constant)(void *user, uint32_t buffer, uint32_t offset, uint32_t *word);
    // The size of the constant buffer bound at an index, or 0. The default is 64 KiB.
    uint32_t (*constant_buffer_bytes)(void *user, uint32_t buffer);
    // Describes the textures that an instruction may reach, once for each source in a call of the
    // library. `source` is valid for this call only. `heaviside_texture_facts_decode` can answer.
    void (*describe_textures)(void *user,
                              const struct HeavisideTextureSource *source,
                              struct HeavisideTextureFacts *facts);
    // The `HEAVISIDE_VERTEX_INPUT_` of an attribute, 0 to 31. The default is float.
    uint32_t (*vertex_input)(void *user, uint32_t location);
    // The `HEAVISIDE_KIND_` of a colour target, 0 to 7. The default is float.
    uint32_t (*target_kind)(void *user, uint32_t target);
    // Says where the output at a byte address is captured, or returns false.
    bool (*feedback)(void *user, uint32_t address, struct HeavisideFeedbackSlot *slot);
    // Bit n says that the `HEAVISIDE_SWITCH_` n is on.
    uint64_t switches;
    // The address of each `HEAVISIDE_PART_` within the code segment, for absolute jumps.
    uint32_t code_addresses[2];
    // The `HEAVISIDE_DRIVER_` that laid out the constant buffers.
    uint32_t driver;
    // The constant buffer with bound texture handles, or `HEAVISIDE_UNKNOWN` for the driver's own.
    uint32_t handle_buffer;
    // A bit for each bound constant buffer.
    uint32_t bound_constant_buffers;
    // The threads of a compute workgroup along x, y and z.
    uint32_t workgroup_size[3];
    // The bytes of shared memory of a compute workgroup.
    uint32_t shared_memory_bytes;
    // The bytes of local memory of a compute thread.
    uint32_t local_memory_bytes;
    // The entries of the texture pool.
    uint32_t texture_pool_size;
    // The entries of the sampler pool.
    uint32_t sampler_pool_size;
    // Whether `previous_outputs` is known.
    bool has_previous_stage;
    // The outputs in the header of the stage before. Other inputs read (0, 0, 0, 1).
    uint32_t previous_outputs[8];
    // The inputs in the header of the stage after, or all ones. Other varyings are dropped.
    uint32_t next_inputs[8];
    // The attributes that a passthrough geometry stage does not copy.
    uint32_t passthrough_exclusions[8];
    // The `HEAVISIDE_TOPOLOGY_` that reaches the geometry stage.
    uint32_t topology;
    // A `HEAVISIDE_TESS_DOMAIN_`.
    uint32_t tess_domain;
    // A `HEAVISIDE_TESS_SPACING_`.
    uint32_t tess_spacing;
    // The `HEAVISIDE_COMPARE_` of target 0's alpha with the reference.
    uint32_t alpha_test;
    // That reference. Read only with `bake_state`.
    float alpha_reference;
    // The point size register. Read only with `bake_state`.
    float point_size;
    // Not read. It is padding in a struct of the first release.
    uint32_t reserved;
    // The `patch_words` in the header of the control stage, for an evaluation stage.
    uint32_t patch_words;
    // The factor of scaled textures. Read only if `HEAVISIDE_VALUE_TEXTURE_SCALE` has no offset.
    float texture_scale;
} HeavisideEnvironment;

// One stage of a draw or a dispatch. An array has them in pipeline order, and the library links them
// by their headers, so their environments need say nothing of their neighbours.
typedef struct HeavisideStage {
    // A `HEAVISIDE_STAGE_`.
    uint32_t stage;
    // Its state.
    const struct HeavisideEnvironment *environment;
} HeavisideStage;

// What you need, besides the modules, to build your own pipeline: blending, formats, and so on. The
// cache keeps it with a recording, and never looks inside.
typedef struct HeavisideKey {
    // The size of this struct.
    size_t size;
    // UTF-8 text that says whose bytes these are, and in which layout, such as "my-emulator/3".
    const char *tag;
    // The state. It may be null if `length` is 0, and is not aligned.
    const uint8_t *bytes;
    // Its length.
    size_t length;
} HeavisideKey;

// What a cache holds, once every record has been checked.
typedef struct HeavisideSurvey {
    // The size of this struct.
    size_t size;
    // The recorded pipelines.
    size_t recordings;
    // Their stages, counted at each use.
    size_t stages;
    // The modules of this translator, for any host and options.
    size_t results;
    // The size of the folder's files.
    uint64_t bytes;
    // The stretches that hold no whole record.
    size_t damaged;
} HeavisideSurvey;

// A texture as its shaders see it: at the guest's size, and with compression, sRGB and swizzles decoded.
// It comes to you as one plane of one texel.
typedef struct HeavisideTextureShape {
    // A `HEAVISIDE_TEXTURE_`.
    uint32_t texture_type;
    // A `HEAVISIDE_FORMAT_`, or `HEAVISIDE_UNKNOWN` for depths as 32-bit floats.
    uint32_t format;
    // Width, height, and depth or layers. A cube counts six layers.
    uint32_t extent[3];
    // Its mip levels.
    uint32_t levels;
    // The samples of a texel.
    uint32_t samples;
    // Whether it is sampled by texel, and not from 0 to 1.
    bool is_rectangle;
} HeavisideTextureShape;

// Guest addresses.
typedef struct HeavisideMemoryRange {
    // The first.
    uint64_t address;
    // How many there are.
    uint64_t bytes;
} HeavisideMemoryRange;

// Where the elements of a vertex attribute lie in the buffer that you bind for it.
typedef struct HeavisideAttributeFetch {
    // The attribute, from 0 to 31.
    uint32_t location;
    // The bytes from the start of the binding to the first element. Nothing need be aligned.
    uint32_t offset;
    // The bytes from one element to the next.
    uint32_t stride;
    // How many instances share an element, or 0 if each vertex has one.
    uint32_t divisor;
    // A `HEAVISIDE_ENCODING_`. It matters only where the program reads floats that are not scaled.
    uint32_t encoding;
    // The lowest bit of each component.
    uint8_t first_bits[4];
    // The size of each, up to 32. With none it reads 0, or 1 if it is the fourth.
    uint8_t bits[4];
} HeavisideAttributeFetch;

// The arguments of a guest's draw. Start from zeros.
typedef struct HeavisideDrawCall {
    // The size of this struct.
    size_t size;
    // The attributes that are enabled.
    const struct HeavisideAttributeFetch *attributes;
    // How many there are.
    uint32_t attribute_count;
    // A `HEAVISIDE_CONNECTION_`.
    uint32_t connection;
    // The vertices or indices of an instance.
    uint32_t vertices;
    // The instances.
    uint32_t instances;
    // The number of the first vertex, or what is added to each index.
    uint32_t base_vertex;
    // The number of the first instance.
    uint32_t base_instance;
    // The draw's number among several.
    uint32_t draw_index;
    // The size of an index: 1, 2 or 4, or 0 if there are none.
    uint32_t index_bytes;
    // The bytes from the start of their binding to the first: a multiple of their size.
    uint32_t index_offset;
    // The index that ends a run of vertices, if `restarts` is set.
    uint32_t restart_index;
    // For each feedback buffer, the bytes from the start of its binding: a multiple of four.
    uint32_t feedback_offsets[4];
    // How many bytes from there may be filled.
    uint32_t feedback_bytes[4];
    // Whether an index restarts.
    bool restarts;
    // Whether the graphics pipeline takes flat inputs from a primitive's last vertex.
    bool last_vertex_provokes;
} HeavisideDrawCall;

// A draw or a dispatch, and its data. Start from zeros. Targets start as zeros, and nothing is blended
// or culled.
typedef struct HeavisideCapture {
    // The size of this struct.
    size_t size;
    // Passed to each callback.
    void *user;
    // Copies up to `count` bytes from `offset` of a `HEAVISIDE_CAPTURE_`. Returns how many there are:
    // fewer where the buffer ends, or memory is not mapped. `stage` is only for constants. Required.
    size_t (*read)(void *user,
                   uint32_t buffer,
                   uint32_t stage,
                   uint32_t index,
                   uint64_t offset,
                   uint8_t *bytes,
                   size_t count);
    // Describes an entry of the texture pool, or returns false to have it read zero.
    bool (*texture)(void *user, uint32_t index, struct HeavisideTextureShape *shape);
    // Gives the eight words of an entry of the guest's sampler pool (TSC), or returns false.
    bool (*sampler)(void *user, uint32_t index, uint32_t *words);
    // Memory to take besides, for pointers that no constant buffer holds.
    const struct HeavisideMemoryRange *ranges;
    // How many there are.
    size_t range_count;
    // The arguments of a draw, or null for a dispatch.
    const struct HeavisideDrawCall *call;
    // Each viewport's x, y, width and height. Without any, one covers the targets.
    const float *viewports;
    // How many viewports there are.
    size_t viewport_count;
    // The workgroups of a dispatch.
    uint32_t groups[3];
    // The `HEAVISIDE_TOPOLOGY_` that a draw's vertices make, unless they make patches.
    uint32_t topology;
    // The vertices of a patch.
    uint32_t patch_vertices;
    // The width, height and layers of the targets, in guest pixels.
    uint32_t extent[3];
    // The `HEAVISIDE_COMPARE_` of the depth test.
    uint32_t depth_test;
    // What the depth target holds at first.
    float depth_clear;
    // Whether there is one.
    bool has_depth;
} HeavisideCapture;

// A question to the environment, with the answer that a module relies on.
typedef struct HeavisideDependency {
    // The size of this struct.
    size_t size;
    // A `HEAVISIDE_QUERY_`.
    uint32_t query;
    // What it asks about: an index, a constant such as a `HEAVISIDE_SWITCH_`, an attribute's address
    // over four, or a constant's `buffer << 16 | offset`. For textures it is the number of their
    // handles, or 0 for the pool.
    uint32_t index;
    // The answer: a number, a constant, or a float's bits. An unknown texture type or format is 0, and
    // a known type is one more than its constant.
    uint32_t answer;
} HeavisideDependency;

// A constant buffer word that contributes `(word << shift) & mask` to a handle.
typedef struct HeavisideHandlePart {
    // The buffer's hardware index.
    uint8_t buffer;
    // A left shift, below 32.
    uint8_t shift;
    // The word's offset in bytes.
    uint16_t offset;
    // The bits kept after the shift.
    uint32_t mask;
} HeavisideHandlePart;

// How to compute one handle: the OR of up to two words and a constant.
typedef struct HeavisideRecipe {
    // The size of this struct.
    size_t size;
    // How many of `parts` are in use.
    uint32_t part_count;
    // Bits that are always set.
    uint32_t constant;
    // The words.
    struct HeavisideHandlePart parts[2];
    // In an array, the bytes from each part's word to that of the next element, or 0 if all share it.
    uint32_t strides[2];
} HeavisideRecipe;

// The device that modules are for. Start from a preset, and change its fields.
typedef struct HeavisideProfile {
    // The size of this struct.
    size_t size;
    // The `HEAVISIDE_FEATURE_` bits that you have enabled.
    uint64_t features;
    // The driver's faults, as `HEAVISIDE_QUIRK_` bits.
    uint64_t quirks;
    // The `HEAVISIDE_SPIRV_` version to write.
    uint32_t spirv;
    // The `HEAVISIDE_DENORMALS_` modes on offer.
    uint32_t denormals;
    // The lanes of a subgroup in graphics stages: a power of two from 4 to 128.
    uint32_t graphics_lanes;
    // The same in compute.
    uint32_t compute_lanes;
    // Bit n says that stage n has ballots, votes and shuffles.
    uint32_t subgroup_stages;
    // `minStorageBufferOffsetAlignment`.
    uint32_t storage_alignment;
    // `maxClipDistances`.
    uint32_t clip_distances;
    // `maxUniformBufferRange`, or 64 KiB if that is smaller.
    uint32_t uniform_bytes;
    // `maxComputeSharedMemorySize`.
    uint32_t shared_memory_bytes;
    // `minTexelOffset` and `maxTexelOffset`.
    int32_t texel_offsets[2];
    // `minTexelGatherOffset` and `maxTexelGatherOffset`.
    int32_t gather_offsets[2];
    // The `HEAVISIDE_ESSENTIAL_` bits that you have enabled.
    uint32_t essentials;
    // Bit n says that stage n also has quad operations.
    uint32_t quad_stages;
    // Bit n says that the driver may pick another subgroup size in stage n.
    uint32_t varying_stages;
    // The least such size: `minSubgroupSize`.
    uint32_t fewest_lanes;
    // The greatest: `maxSubgroupSize`.
    uint32_t most_lanes;
    // `maxComputeWorkGroupSize`. A module that exceeds this or a later limit is refused.
    uint32_t workgroup_size[3];
    // `maxComputeWorkGroupInvocations`.
    uint32_t workgroup_threads;
    // The input components of each graphics stage; four for each vertex attribute.
    uint32_t input_components[5];
    // The output components of each graphics stage; four for each colour attachment.
    uint32_t output_components[5];
    // `maxTessellationPatchSize`.
    uint32_t patch_vertices;
    // `maxTessellationControlPerPatchOutputComponents`.
    uint32_t patch_components;
    // `maxTessellationControlTotalOutputComponents`.
    uint32_t patch_total_components;
    // `maxGeometryOutputVertices`.
    uint32_t geometry_vertices;
    // `maxGeometryShaderInvocations`.
    uint32_t geometry_invocations;
    // `maxGeometryTotalOutputComponents`.
    uint32_t geometry_total_components;
    // `maxTransformFeedbackBuffers`.
    uint32_t feedback_buffers;
    // `maxTransformFeedbackStreams`.
    uint32_t feedback_streams;
    // `maxTransformFeedbackBufferDataStride`.
    uint32_t feedback_stride;
    // `maxTransformFeedbackBufferDataSize`.
    uint32_t feedback_buffer_bytes;
    // `maxTransformFeedbackStreamDataSize`.
    uint32_t feedback_stream_bytes;
    // `maxPerStageDescriptorUniformBuffers`. Arrays and pools are cut until a stage fits this and the
    // next five limits. One that still does not is refused.
    uint32_t uniform_buffers;
    // `maxPerStageDescriptorStorageBuffers`.
    uint32_t storage_buffers;
    // `maxPerStageDescriptorSamplers`.
    uint32_t samplers;
    // `maxPerStageDescriptorSampledImages`.
    uint32_t sampled_images;
    // `maxPerStageDescriptorStorageImages`.
    uint32_t storage_images;
    // `maxPerStageResources`.
    uint32_t resources;
    // The length to which any array or pool of descriptors is cut.
    uint32_t longest_array;
} HeavisideProfile;

// The header before the code of a graphics program. Its masks link the stages of a pipeline.
typedef struct HeavisideProgramHeader {
    // The size of this struct.
    size_t size;
    // The `HEAVISIDE_STAGE_` that it names, or `HEAVISIDE_UNKNOWN`.
    uint32_t stage;
    // The `HEAVISIDE_PART_` of that stage, or `HEAVISIDE_UNKNOWN`.
    uint32_t part;
    // The mask of attributes that the program reads.
    uint32_t inputs[8];
    // The mask of those that it writes. For vertex A with B, take the union of both.
    uint32_t outputs[8];
    // Whether a geometry program emits points.
    bool emits_points;
    // Whether it is a passthrough geometry program, which also passes its inputs on.
    bool is_passthrough;
    // The words of patch data that a control program writes.
    uint32_t patch_words;
} HeavisideProgramHeader;

// Answers for files that lack them. What a file does hold is never overridden. Start from
// `heaviside_supplement_init`, where each number is `HEAVISIDE_UNKNOWN`.
typedef struct HeavisideSupplement {
    // The size of this struct.
    size_t size;
    // The header of a graphics dump that has none, or null: `HEAVISIDE_HEADER_BYTES` of it.
    const uint8_t *header;
    // A `HEAVISIDE_DRIVER_`. By default NVN, which retail games use.
    uint32_t driver;
    // Bit n says that textures of unknown format may hold `HEAVISIDE_KIND_` n. By default floats.
    uint32_t texture_kinds;
    // The `HEAVISIDE_VERTEX_INPUT_` of attributes. By default floats.
    uint32_t attribute_kind;
    // The `HEAVISIDE_KIND_` of colour targets. By default floats.
    uint32_t target_kind;
    // The `HEAVISIDE_TOPOLOGY_` that reaches a lone program. By default triangles.
    uint32_t topology;
    // The `HEAVISIDE_STAGE_` of a dump that has no header.
    uint32_t stage;
    // The workgroup of a compute dump.
    uint32_t workgroup[3];
    // Its shared memory. By default 48 KiB.
    uint32_t shared_bytes;
    // Its local memory. By default 4 KiB.
    uint32_t local_bytes;
} HeavisideSupplement;

// Takes one line of UTF-8, with no control characters, that is valid during the call. Several threads
// call this at once.
typedef void (*HeavisideReport)(void *user, enum HeavisideMessage kind, const char *text);

// The place of a descriptor.
typedef struct HeavisideBinding {
    // The descriptor set.
    uint32_t set;
    // The binding within it.
    uint32_t binding;
} HeavisideBinding;

// The settings of a translation. Start from `heaviside_options_init`.
typedef struct HeavisideOptions {
    // The size of this struct.
    size_t size;
    // How closely floats follow the guest: a `HEAVISIDE_PRECISION_`.
    uint32_t precision;
    // Whether to do more than correctness needs.
    bool optimize;
    // Whether addresses that trace to a driver's descriptor become storage buffer accesses.
    bool track_storage;
    // Whether compute sizes are the `HEAVISIDE_SPECIALIZATION_` constants.
    bool specialize_sizes;
    // Whether the alpha reference and the point size are compiled in, not pushed.
    bool bake_state;
    // Whether targets and textures may be larger than the guest believes.
    bool resolution_scaling;
    // How many windows of guest memory you bind for raw pointers, without device addresses.
    uint32_t memory_windows;
    // The descriptor set of each `HEAVISIDE_DESCRIPTOR_` kind: all 0 at first.
    uint32_t binding_sets[4];
    // The first binding of each kind. Kinds that share a set follow each other.
    uint32_t first_bindings[4];
    // Added to those for each earlier graphics stage. To leave no gaps, set it to 0, and give each
    // stage the `free_bindings` of the one before as its `first_bindings`.
    uint32_t stage_stride;
    // The most bytes from a program's start to its last reachable instruction.
    uint32_t max_code_bytes;
    // The most tokens on the control stack.
    uint32_t max_token_depth;
    // The most loops around one instruction.
    uint32_t max_loop_depth;
    // The most entries of a jump table.
    uint32_t max_table_entries;
    // The most guest instructions once every call is inlined.
    uint32_t max_inlined_instructions;
    // The most instructions and operands of the IR.
    uint32_t max_ir_size;
    // Not read. It is padding in a struct of the first release.
    uint32_t reserved;
    // The `HEAVISIDE_SCHEME_` by which a stage's descriptors are numbered. Give the stages of yuzu's
    // to `heaviside_translate_pipeline`, since each counts on from the one before.
    uint32_t binding_scheme;
    // The offset of each `HEAVISIDE_VALUE_`, a multiple of four, or `HEAVISIDE_UNKNOWN` for no place.
    uint32_t value_offsets[24];
    // The uniform buffer with those values. With `HEAVISIDE_UNKNOWN` as its set, they are push
    // constants.
    struct HeavisideBinding value_buffer;
    // How raw pointers are followed: a `HEAVISIDE_POINTERS_`.
    uint32_t pointers;
    // Whether you can bind whole pools. If not, a handle that cannot be traced is refused.
    bool texture_pools;
    // Whether you can bind a `HEAVISIDE_SHAPE_CHOICE`. If not, each handle has its own binding.
    bool texture_choices;
    // Whether you can follow a plan: see `heaviside_pipeline_plan`.
    bool plans;
    // Whether a module has names, the guest's listing as its source, and a line for each instruction.
    bool debug_info;
} HeavisideOptions;

// The commands for one draw: these dispatches, each followed by a barrier, and then one
// `vkCmdDrawIndirect` from the start of the scratch buffer.
typedef struct HeavisideSchedule {
    // The size of this struct.
    size_t size;
    // The least size of `HEAVISIDE_PLAN_SCRATCH`.
    uint32_t scratch_bytes;
    // How many bytes of `parameters` count.
    uint32_t parameter_bytes;
    // What `HEAVISIDE_PLAN_PARAMETERS` must hold.
    uint32_t parameters[512];
    // How many dispatches there are.
    uint32_t dispatch_count;
    // For each, the index of its module in the pipeline.
    uint32_t modules[8];
    // Its workgroups along x.
    uint32_t groups_x[8];
    // Those along y. There is one along z.
    uint32_t groups_y[8];
} HeavisideSchedule;

// Builds your pipeline from a recording's key and its modules, and says whether it could.
//
// `key` is null if the recording has none, and is valid during the call. You own `pipeline`, and free
// it with `heaviside_pipeline_free`. Several threads call this at once. It must not wait for the pool.
typedef bool (*HeavisideBuild)(void *user,
                               const struct HeavisideKey *key,
                               struct HeavisidePipeline *pipeline);

// How far the warm-ups and imports of a pool have come. Submitted pipelines are not counted.
typedef struct HeavisideProgress {
    // The size of this struct.
    size_t size;
    // The recordings that `heaviside_pool_warm_up` has queued. An import does not know its length.
    size_t expected;
    // The pipelines that were built, after a translation or a new recording.
    size_t translated;
    // Those that were built from what the cache had.
    size_t cached;
    // Those that did not translate, or that you could not build.
    size_t failed;
} HeavisideProgress;

// The push constants that all stages of a draw share. Start from `heaviside_push_constants_init`.
typedef struct HeavisidePushConstants {
    // The size of this struct.
    size_t size;
    // The device address of the root of the page table, for `HEAVISIDE_TRAIT_PAGE_TABLE`.
    uint64_t page_table;
    // The alpha test's reference.
    float alpha_reference;
    // The point size register.
    float point_size;
    // The width and height of the render area, in guest pixels.
    float render_area[2];
    // How many host pixels of the targets make one guest pixel, along each axis.
    float target_scale;
    // The same for each texture that is marked as scaled.
    float texture_scale;
    // For each `HEAVISIDE_STAGE_`, 128 bits that mark scaled textures by their `scale_bit`.
    uint32_t scaled_textures[6][4];
} HeavisidePushConstants;

// One binding of a module, of any kind.
typedef struct HeavisideResource {
    // The size of this struct, which the library sets. Read nothing beyond it.
    size_t size;
    // The module's `HEAVISIDE_STAGE_`.
    uint32_t stage;
    // A `HEAVISIDE_RESOURCE_`.
    uint32_t kind;
    // The constant buffer that it is, or that holds its address or the first word of its handle. For
    // pools, tables and windows it is `HEAVISIDE_UNKNOWN`.
    uint32_t buffer;
    // The offset of that address or word, in bytes.
    uint32_t offset;
    // The number of descriptors.
    uint32_t count;
} HeavisideResource;

// A module's resources, interface and needs.
typedef struct HeavisideReflection {
    // The size of this struct.
    size_t size;
    // The `HEAVISIDE_FEATURE_` bits that the module uses.
    uint64_t features;
    // A `HEAVISIDE_STAGE_`.
    uint32_t stage;
    // The bytes that were read of each `HEAVISIDE_PART_`. Hash and watch these.
    uint32_t code_bytes[2];
    // The reachable guest instructions, with calls inlined.
    uint32_t instructions;
    // The items of `heaviside_shader_constant_buffer`.
    uint32_t constant_buffer_count;
    // The items of `heaviside_shader_storage_buffer`.
    uint32_t storage_buffer_count;
    // The items of `heaviside_shader_texture`.
    uint32_t texture_count;
    // How many entries of the sampler pool to bind as an array of samplers. Most often 0.
    uint32_t sampler_pool_count;
    // The descriptor of that array.
    struct HeavisideBinding sampler_pool;
    // The mask of attributes read, by their address on the host.
    uint32_t inputs[8];
    // The mask of those written. Enable the clip distances among them.
    uint32_t outputs[8];
    // Four bits for each colour target: the components written. Mask the others off.
    uint32_t color_mask;
    // How many bytes of the push constants the module declares.
    uint32_t push_constant_bytes;
    // `HEAVISIDE_TRAIT_` bits.
    uint32_t traits;
    // Where the module may differ from the guest GPU: `HEAVISIDE_DIFFERENCE_` bits.
    uint32_t differences;
    // For each `HEAVISIDE_DESCRIPTOR_` kind, the first binding left free.
    uint32_t free_bindings[4];
    // Bit n says that the module reads the `HEAVISIDE_VALUE_` n.
    uint32_t runtime_values;
    // How many bytes of their uniform buffer it may read, or 0 if it has none.
    uint32_t value_buffer_bytes;
    // The descriptor of that buffer.
    struct HeavisideBinding value_buffer;
    // The items of `heaviside_shader_pointer_source`.
    uint32_t pointer_source_count;
    // The items of `heaviside_shader_dependency`.
    uint32_t dependency_count;
    // The `HEAVISIDE_STAGE_` that runs it. Only in a plan is that not `stage`, which then says whose
    // constant buffers to bind.
    uint32_t host_stage;
} HeavisideReflection;

// A guest constant buffer, to bind as a uniform buffer.
typedef struct HeavisideConstantBuffer {
    // The size of this struct.
    size_t size;
    // Its descriptor.
    struct HeavisideBinding binding;
    // The hardware index.
    uint32_t index;
    // The bytes that the module may read, a multiple of 16.
    uint32_t bytes;
    // Whether it is read at run-time offsets. Then `bytes` is the most that a buffer can hold.
    bool indexed;
} HeavisideConstantBuffer;

// A storage buffer.
typedef struct HeavisideStorageBuffer {
    // The size of this struct.
    size_t size;
    // Its descriptor.
    struct HeavisideBinding binding;
    // What to bind.
    enum HeavisideStorageSource source;
    // The constant buffer with the guest's descriptor or pointer.
    uint32_t descriptor_buffer;
    // The offset of that descriptor, in bytes.
    uint32_t descriptor_offset;
    // The number of a window, or a `HEAVISIDE_PLAN_`.
    uint32_t window;
    // Whether the module may write to it.
    bool written;
} HeavisideStorageBuffer;

// A 64-bit address in a constant buffer that a raw pointer may be based on. Upload the memory there
// before the draw.
typedef struct HeavisidePointerSource {
    // The size of this struct.
    size_t size;
    // The constant buffer.
    uint32_t buffer;
    // The offset of the address, in bytes.
    uint32_t offset;
    // Whether code picks the address at run time, a multiple of 8 bytes from there.
    bool indexed;
    // Whether the module may write through it.
    bool written;
} HeavisidePointerSource;

// A descriptor, or an array of them, through which the module reaches guest textures.
//
// Where a guest texture cannot be viewed with this type, kind and format, bind one that reads zero.
typedef struct HeavisideTexture {
    // The size of this struct.
    size_t size;
    // Its descriptor.
    struct HeavisideBinding binding;
    // The length of the array.
    uint32_t count;
    // The view's `HEAVISIDE_TEXTURE_` type. A buffer is a texel buffer.
    uint32_t texture_type;
    // The `HEAVISIDE_KIND_` of number that the view must give.
    uint32_t kind;
    // The `HEAVISIDE_FORMAT_` that it must have, or `HEAVISIDE_UNKNOWN` for any.
    uint32_t format;
    // The bit that marks it as scaled, or `HEAVISIDE_UNKNOWN` if it must have its guest size.
    uint32_t scale_bit;
    // Whether element n is entry n of the texture pool, without a sampler. Otherwise
    // `heaviside_shader_texture_recipe` gives each element's handle.
    bool is_pool;
    // Whether it is a storage image, and not a sampled one.
    bool is_storage;
    // Whether it is sampled with a depth comparison.
    bool compared;
    // Whether the module reads it.
    bool read;
    // Whether the module writes it.
    bool written;
    // The entry of the texture table for its first element, or `HEAVISIDE_UNKNOWN`. A texture that
    // has one may be scaled without a `scale_bit`.
    uint32_t table_offset;
    // How its handles belong together.
    enum HeavisideShape shape;
} HeavisideTexture;

// Where and why a translation failed.
typedef struct HeavisideErrorDetails {
    // The size of this struct.
    size_t size;
    // Whether one instruction is at fault. If not, `part`, `address` and `word` are 0.
    bool has_location;
    // The program that holds it: a `HEAVISIDE_PART_`.
    uint32_t part;
    // Its distance from the first scheduling word, in bytes.
    uint32_t address;
    // With `HEAVISIDE_STATUS_OVER_LIMIT`, a `HEAVISIDE_LIMIT_`.
    uint32_t limit;
    // The instruction's encoding.
    uint64_t word;
} HeavisideErrorDetails;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Opens the cache in a folder, or starts one. That of an earlier release is converted. You free it with
// `heaviside_cache_free`. A failure gives null.
//
// # Safety
//
// `folder` is null or a C string, and `cache` is null or writable.
enum HeavisideStatus heaviside_cache_open(const char *folder,
                                          struct HeavisideCache **cache);

// Commits what it can, and frees a cache. Its pools may outlive it. Null is ignored.
void heaviside_cache_free(struct HeavisideCache *cache);

// Like `heaviside_translate_pipeline`, but takes the modules from the cache if it has them. It records
// the pipeline, even one that fails, for the next `heaviside_cache_commit`. `key` may be null.
//
// # Safety
//
// Each pointer is null or valid, and `stages` has `count` elements.
enum HeavisideStatus heaviside_cache_prepare(const struct HeavisideCache *cache,
                                             struct HeavisideTranslator *translator,
                                             const struct HeavisideStage *stages,
                                             size_t count,
                                             const struct HeavisideKey *key,
                                             struct HeavisidePipeline **pipeline);

// Writes what has been prepared, which then survives a kill of the process. After a failure, as on a
// full disk, it is kept for another try.
enum HeavisideStatus heaviside_cache_commit(const struct HeavisideCache *cache);

// Takes notice of what other processes have written.
enum HeavisideStatus heaviside_cache_refresh(const struct HeavisideCache *cache);

// Keeps a translator's profile and options, so that `heaviside warm --host saved` can make exactly
// what you will ask for.
enum HeavisideStatus heaviside_cache_save_settings(const struct HeavisideCache *cache,
                                                   const struct HeavisideTranslator *translator);

// Makes a translator with the settings that were saved last, or gives null if there are none. You free
// it with `heaviside_translator_free`.
//
// # Safety
//
// `translator` is null or writable.
enum HeavisideStatus heaviside_cache_saved_settings(const struct HeavisideCache *cache,
                                                    struct HeavisideTranslator **translator);

// Sets the size, at first 1 GiB, above which later writes remove the results that no program has open
// and that are not for the saved settings. Recordings are never removed.
enum HeavisideStatus heaviside_cache_set_size_limit(const struct HeavisideCache *cache,
                                                    uint64_t bytes);

// Keeps the data of a `VkPipelineCache`, with a checksum, under a UTF-8 name for the device.
//
// # Safety
//
// `device` is null or a C string, and `bytes` is null or has `length` bytes.
enum HeavisideStatus heaviside_cache_set_driver_data(const struct HeavisideCache *cache,
                                                     const char *device,
                                                     const uint8_t *bytes,
                                                     size_t length);

// Writes what was kept for a device as `length` bytes, which is 0 if that is absent or damaged. Ask for
// the length with a `capacity` of 0 first: then `bytes` may be null.
//
// # Safety
//
// `device` is null or a C string, `bytes` is null or has room for `capacity`, and `length` is null or
// writable.
enum HeavisideStatus heaviside_cache_driver_data(const struct HeavisideCache *cache,
                                                 const char *device,
                                                 uint8_t *bytes,
                                                 size_t capacity,
                                                 size_t *length);

// Adds what the cache in another folder holds, and gives the number of recordings that were new.
//
// # Safety
//
// `folder` is null or a C string, and `added` is null or writable.
enum HeavisideStatus heaviside_cache_merge(const struct HeavisideCache *cache,
                                           const char *folder,
                                           size_t *added);

// Removes old results, and then drops damaged bytes and repeated records.
enum HeavisideStatus heaviside_cache_compact(const struct HeavisideCache *cache);

// Reads the whole cache in a folder, and changes nothing.
//
// # Safety
//
// `folder` is null or a C string, and `survey` is null or as large as it says.
enum HeavisideStatus heaviside_cache_survey(const char *folder, struct HeavisideSurvey *survey);

// Turns a live draw or dispatch into a case with this name: one line of JSON, for a `.jsonl` file that
// the `heaviside` program runs. It asks only for the bytes that the shaders' reflection names, and its
// `notes` list what it could not keep. Call it before the GPU runs the work. A failure gives null.
//
// # Safety
//
// `name` is null or a C string, `stages` is as for `heaviside_translate_pipeline`, and `capture` is null
// or as large as it says, as are its arrays.
enum HeavisideStatus heaviside_capture(const char *name,
                                       const struct HeavisideStage *stages,
                                       size_t count,
                                       const struct HeavisideCapture *capture,
                                       struct HeavisideText **text);

// Writes the 16 bytes that identify this build of the translator. They belong in a cache's key.
//
// # Safety
//
// `bytes` is null or has room for 16.
enum HeavisideStatus heaviside_revision(uint8_t *bytes);

// Fills in one of a shader's dependencies, which are in the order in which they were first needed.
//
// # Safety
//
// `result` is null or as large as it says.
enum HeavisideStatus heaviside_shader_dependency(const struct HeavisideShader *shader,
                                                 uint32_t index,
                                                 struct HeavisideDependency *result);

// Fills in the recipe for one of the handles that a dependency asks about.
//
// # Safety
//
// `recipe` is null or as large as it says.
enum HeavisideStatus heaviside_shader_dependency_recipe(const struct HeavisideShader *shader,
                                                        uint32_t index,
                                                        uint32_t element,
                                                        struct HeavisideRecipe *recipe);

// As `heaviside_shader_holds_for`, but gives the index of the first dependency that `environment`
// answers otherwise, or `HEAVISIDE_UNKNOWN` if the module holds.
//
// # Safety
//
// `environment` is null or as large as it says, and `index` is null or writable.
enum HeavisideStatus heaviside_shader_broken_dependency(const struct HeavisideShader *shader,
                                                        const struct HeavisideEnvironment *environment,
                                                        uint32_t *index);

// Fills in the profile of a `VkPhysicalDevice`, with its limits and its driver's quirks.
//
// `get_instance_proc_addr` is `vkGetInstanceProcAddr`, and `api_version` the one that the `VkInstance`
// was created for. The profile has the features that the `VkDeviceCreateInfo` enables, or with null
// all that the device offers.
//
// # Safety
//
// The handles are live, `create_info` is null or valid, and `profile` is null or as large as it says.
enum HeavisideStatus heaviside_profile_query(void (*get_instance_proc_addr)(void),
                                             void *instance,
                                             void *physical_device,
                                             uint32_t api_version,
                                             const void *create_info,
                                             struct HeavisideProfile *profile);

// The same from a filled `VkPhysicalDeviceProperties2` and a `VkDeviceCreateInfo`.
//
// The first should chain the properties of subgroups, their size control, the driver, float controls
// and transform feedback. Add `HEAVISIDE_FEATURE_SCALED_VERTEX_FORMATS` yourself if the device has them.
//
// # Safety
//
// Each pointer is null or valid, and `profile` as large as it says.
enum HeavisideStatus heaviside_profile_from_structures(const void *properties,
                                                       uint32_t api_version,
                                                       const void *create_info,
                                                       struct HeavisideProfile *profile);

// Fills in the most common state, with no callbacks.
//
// # Safety
//
// `environment` is null or as large as it says.
enum HeavisideStatus heaviside_environment_init(struct HeavisideEnvironment *environment);

// Reads the header from a program's first bytes: at least `HEAVISIDE_HEADER_BYTES` of them.
//
// # Safety
//
// `program` is null or has `length` bytes, and `header` is null or as large as it says.
enum HeavisideStatus heaviside_program_header(const uint8_t *program,
                                              size_t length,
                                              struct HeavisideProgramHeader *header);

// Fills in a supplement that gives nothing.
//
// # Safety
//
// `supplement` is null or as large as it says.
enum HeavisideStatus heaviside_supplement_init(struct HeavisideSupplement *supplement);

// Queues, as a warm-up, the pipelines of a file, a folder, or a zip or tar archive: the caches of yuzu's
// family, of Ryujinx and of Heaviside, dumps, and .dksh modules. Each is recorded with its emulator's
// key, translated and built. This returns at once, and only `report` learns of faults in the input.
//
// `supplement` and `report` may be null.
//
// # Safety
//
// `path` is null or a C string, `supplement` is null or valid, and `report` may be called with `user`
// until the pool is idle or freed.
enum HeavisideStatus heaviside_pool_import(const struct HeavisidePool *pool,
                                           const char *path,
                                           const struct HeavisideSupplement *supplement,
                                           HeavisideReport report,
                                           void *user);

// The text, which ends in a zero and lives as long as its owner. Null gives null.
const char *heaviside_text_string(const struct HeavisideText *text);

// Frees a text. Null is ignored.
void heaviside_text_free(struct HeavisideText *text);

// Gives the hash of one `HEAVISIDE_PART_` of a stage, which is the same in every release. Show it as
// 16 hexadecimal digits.
//
// # Safety
//
// `environment` is null or as large as it says, and `hash` is null or writable.
enum HeavisideStatus heaviside_program_hash(uint32_t stage,
                                            uint32_t part,
                                            const struct HeavisideEnvironment *environment,
                                            uint64_t *hash);

// Lists a stage's programs with their hashes, headers, state and labels. Saved as `HASH.sass` and
// edited, it is a replacement. A failure gives null.
//
// # Safety
//
// `environment` is null or as large as it says, and `text` is null or writable.
enum HeavisideStatus heaviside_listing(uint32_t stage,
                                       const struct HeavisideEnvironment *environment,
                                       struct HeavisideText **text);

// Translates a stage, and gives its final IR with the guest's address beside each line. The text is
// for people, and its details may change. A failure gives null.
//
// # Safety
//
// As for `heaviside_translate`.
enum HeavisideStatus heaviside_ir_text(struct HeavisideTranslator *translator,
                                       uint32_t stage,
                                       const struct HeavisideEnvironment *environment,
                                       struct HeavisideText **text);

// Translates a stage, and lists each slow path and each difference of its module with the guest
// instructions that cause it. The text is for people, and empty if there are none. A failure gives null.
//
// # Safety
//
// As for `heaviside_translate`.
enum HeavisideStatus heaviside_explain(struct HeavisideTranslator *translator,
                                       uint32_t stage,
                                       const struct HeavisideEnvironment *environment,
                                       struct HeavisideText **text);

// Reads the listings of a folder, each named by a hash, and translates them in place of those programs
// from now on. Null ends that. A pool takes the replacements that its translator has when it starts.
//
// It fails only if the folder cannot be listed, and then changes nothing.
//
// # Safety
//
// `folder` is null or a C string.
enum HeavisideStatus heaviside_translator_set_replacements(struct HeavisideTranslator *translator,
                                                           const char *folder);

// Gives a line for each listing that was found broken since the last call, in reading or in
// translating, by this translator or a pool of it. The originals of those are used.
//
// # Safety
//
// `text` is null or writable.
enum HeavisideStatus heaviside_replacement_problems(const struct HeavisideTranslator *translator,
                                                    struct HeavisideText **text);

// Fills in the default options.
//
// # Safety
//
// `options` is null or as large as it says.
enum HeavisideStatus heaviside_options_init(struct HeavisideOptions *options);

// Fills in the options for the Vulkan renderer of yuzu and its forks.
//
// # Safety
//
// `options` is null or as large as it says.
enum HeavisideStatus heaviside_options_yuzu(struct HeavisideOptions *options);

// Fills in the options for Ryujinx's Vulkan renderer.
//
// # Safety
//
// `options` is null or as large as it says.
enum HeavisideStatus heaviside_options_ryujinx(struct HeavisideOptions *options);

// Links and translates `count` stages. You free the result with `heaviside_pipeline_free`.
//
// A failure is that of the first stage that fails, and gives null.
//
// # Safety
//
// `stages` is null or has `count` elements, whose callbacks do not use this translator.
enum HeavisideStatus heaviside_translate_pipeline(struct HeavisideTranslator *translator,
                                                  const struct HeavisideStage *stages,
                                                  size_t count,
                                                  struct HeavisidePipeline **pipeline);

// Gives the number of modules.
//
// # Safety
//
// `count` is null or writable.
enum HeavisideStatus heaviside_pipeline_module_count(const struct HeavisidePipeline *pipeline,
                                                     size_t *count);

// Gives a module, which the pipeline owns.
//
// # Safety
//
// `shader` is null or writable.
enum HeavisideStatus heaviside_pipeline_module(const struct HeavisidePipeline *pipeline,
                                               size_t index,
                                               const struct HeavisideShader **shader);

// Says whether the modules also serve these stages, given the same code.
//
// # Safety
//
// `stages` is null or has `count` elements, and `holds` is null or writable.
enum HeavisideStatus heaviside_pipeline_holds_for(const struct HeavisidePipeline *pipeline,
                                                  const struct HeavisideStage *stages,
                                                  size_t count,
                                                  bool *holds);

// Frees a pipeline with its modules. Null is ignored.
void heaviside_pipeline_free(struct HeavisidePipeline *pipeline);

// Gives the `HEAVISIDE_TOPOLOGY_` whose list a pipeline draws if it is a plan, and otherwise
// `HEAVISIDE_UNKNOWN`.
//
// With `plans` in the options, a pipeline is one where the host lacks a geometry stage, transform
// feedback, or stores before the rasterizer. Each module whose `host_stage` is compute is then a
// pipeline by itself, and the others make a graphics pipeline with no vertex attributes.
//
// # Safety
//
// `topology` is null or writable.
enum HeavisideStatus heaviside_pipeline_plan(const struct HeavisidePipeline *pipeline,
                                             uint32_t *topology);

// Fills in the commands for a draw with a plan. One that needs over 4 GiB of scratch is refused.
//
// # Safety
//
// `call` and `schedule` are null or as large as they say, and `call` has as many attributes.
enum HeavisideStatus heaviside_pipeline_schedule(const struct HeavisidePipeline *pipeline,
                                                 const struct HeavisideDrawCall *call,
                                                 struct HeavisideSchedule *schedule);

// Starts `threads` threads, or with 0 one for each core, that have the settings of `translator`.
// `build` may be null. You free the pool with `heaviside_pool_free`. A failure gives null.
//
// # Safety
//
// `build` may be called with `user` until the pool is freed, and `pool` is null or writable.
enum HeavisideStatus heaviside_pool_new(const struct HeavisideCache *cache,
                                        const struct HeavisideTranslator *translator,
                                        size_t threads,
                                        HeavisideBuild build,
                                        void *user,
                                        struct HeavisidePool **pool);

// Gives up the builds that have not started, waits for the others, writes all that was recorded, and
// frees a pool. Null is ignored.
void heaviside_pool_free(struct HeavisidePool *pool);

// Queues every recording that the cache has now, and returns at once.
enum HeavisideStatus heaviside_pool_warm_up(const struct HeavisidePool *pool);

// Gives up the rest of every warm-up and import. What was started or submitted is still finished.
enum HeavisideStatus heaviside_pool_cancel(const struct HeavisidePool *pool);

// Fills in a pool's progress.
//
// # Safety
//
// `progress` is null or as large as it says.
enum HeavisideStatus heaviside_pool_progress(const struct HeavisidePool *pool,
                                             struct HeavisideProgress *progress);

// Waits until all work is done and written, or for at most this long, and says whether it is.
//
// It fails as soon as the cache could not be written since the last call. The pool goes on building.
//
// # Safety
//
// `is_done` is null or writable.
enum HeavisideStatus heaviside_pool_wait(const struct HeavisidePool *pool,
                                         uint32_t milliseconds,
                                         bool *is_done);

// Finds or translates `count` stages, and queues their build and their recording ahead of any warm-up.
// The guest is not read once this returns. `key` may be null.
//
// You free the ticket with `heaviside_ticket_free`. A failure gives null, and is still recorded.
//
// # Safety
//
// Each pointer is null or valid, and `stages` has `count` elements.
enum HeavisideStatus heaviside_pool_submit(const struct HeavisidePool *pool,
                                           const struct HeavisideStage *stages,
                                           size_t count,
                                           const struct HeavisideKey *key,
                                           struct HeavisideTicket **ticket);

// Waits until a submitted pipeline is built. If no thread has started on it, this one calls `build`.
enum HeavisideStatus heaviside_pool_wait_for(const struct HeavisidePool *pool,
                                             const struct HeavisideTicket *ticket);

// Says whether your build of a submitted pipeline has returned.
//
// # Safety
//
// `is_done` is null or writable.
enum HeavisideStatus heaviside_ticket_is_done(const struct HeavisideTicket *ticket, bool *is_done);

// Frees a ticket. Its pipeline is still built. Null is ignored.
void heaviside_ticket_free(struct HeavisideTicket *ticket);

// Fills in push constants with every size and scale at 1.
//
// # Safety
//
// `constants` is null or as large as it says.
enum HeavisideStatus heaviside_push_constants_init(struct HeavisidePushConstants *constants);

// Writes the first `length` bytes of the block that shaders read, for `vkCmdPushConstants`. The
// block has `HEAVISIDE_PUSH_CONSTANT_BYTES`.
//
// # Safety
//
// `constants` is null or as large as it says, and `bytes` is null or has room for `length`.
enum HeavisideStatus heaviside_push_constants_encode(const struct HeavisidePushConstants *constants,
                                                     uint8_t *bytes,
                                                     size_t length);

// Makes a copy of a shader in which each resource has the binding that `place` names. That finds the
// present one in `binding`, and must make them distinct. You free the copy with
// `heaviside_shader_free`. A failure gives null.
//
// # Safety
//
// `place` can be called with `user`, and `result` is null or writable.
enum HeavisideStatus heaviside_shader_rebind(const struct HeavisideShader *shader,
                                             void (*place)(void *user,
                                                           const struct HeavisideResource *resource,
                                                           struct HeavisideBinding *binding),
                                             void *user,
                                             struct HeavisideShader **result);

// How many handles a source has. With 0, any texture of the pool may be reached.
uint32_t heaviside_source_count(const struct HeavisideTextureSource *source);

// Fills in the recipe for one of a source's handles.
//
// # Safety
//
// `recipe` is null or as large as it says.
enum HeavisideStatus heaviside_source_recipe(const struct HeavisideTextureSource *source,
                                             uint32_t element,
                                             struct HeavisideRecipe *recipe);

// Computes a handle. `read` gives the word at a byte offset of a constant buffer.
//
// # Safety
//
// `recipe` is null or as large as it says, and `read` can be called with `user`.
enum HeavisideStatus heaviside_recipe_evaluate(const struct HeavisideRecipe *recipe,
                                               uint32_t (*read)(void *user,
                                                                uint32_t buffer,
                                                                uint32_t offset),
                                               void *user,
                                               uint32_t *handle);

// Fills in a shader's reflection.
//
// # Safety
//
// `reflection` is null or as large as it says.
enum HeavisideStatus heaviside_shader_reflection(const struct HeavisideShader *shader,
                                                 struct HeavisideReflection *reflection);

// Fills in one of a shader's constant buffers.
//
// # Safety
//
// `buffer` is null or as large as it says.
enum HeavisideStatus heaviside_shader_constant_buffer(const struct HeavisideShader *shader,
                                                      uint32_t index,
                                                      struct HeavisideConstantBuffer *buffer);

// Fills in one of a shader's storage buffers.
//
// # Safety
//
// `buffer` is null or as large as it says.
enum HeavisideStatus heaviside_shader_storage_buffer(const struct HeavisideShader *shader,
                                                     uint32_t index,
                                                     struct HeavisideStorageBuffer *buffer);

// Fills in one of the places that a shader's raw pointers may come from.
//
// # Safety
//
// `source` is null or as large as it says.
enum HeavisideStatus heaviside_shader_pointer_source(const struct HeavisideShader *shader,
                                                     uint32_t index,
                                                     struct HeavisidePointerSource *source);

// Fills in one of a shader's textures, images and texel buffers.
//
// # Safety
//
// `texture` is null or as large as it says.
enum HeavisideStatus heaviside_shader_texture(const struct HeavisideShader *shader,
                                              uint32_t index,
                                              struct HeavisideTexture *texture);

// Fills in the recipe for the handle of one element of a texture that is not the pool.
//
// # Safety
//
// `recipe` is null or as large as it says.
enum HeavisideStatus heaviside_shader_texture_recipe(const struct HeavisideShader *shader,
                                                     uint32_t index,
                                                     uint32_t element,
                                                     struct HeavisideRecipe *recipe);

// Writes a shader, with its reflection and dependencies, as `length` bytes. Ask for the length with
// a `capacity` of 0 first: then `bytes` may be null.
//
// # Safety
//
// `bytes` is null or has room for `capacity`, and `length` is null or writable.
enum HeavisideStatus heaviside_shader_save(const struct HeavisideShader *shader,
                                           uint8_t *bytes,
                                           size_t capacity,
                                           size_t *length);

// Makes a shader from saved bytes. You free it with `heaviside_shader_free`. A failure gives null.
//
// Bytes that are damaged, or were saved by another revision of the translator, give
// `HEAVISIDE_STATUS_STALE`. The profile, the options and the code belong in your cache's key.
//
// # Safety
//
// `bytes` is null or has `length` bytes, and `shader` is null or writable.
enum HeavisideStatus heaviside_shader_load(const uint8_t *bytes,
                                           size_t length,
                                           struct HeavisideShader **shader);

// Fills in the profile of a desktop GPU of NVIDIA or AMD, with Vulkan 1.3. Set its denormal modes,
// quirks and limits from the device, and on any other GPU its features and subgroups too.
//
// # Safety
//
// `profile` is null or as large as it says.
enum HeavisideStatus heaviside_profile_desktop(struct HeavisideProfile *profile);

// Fills in the profile of Vulkan 1.1 with no 8-, 16- or 64-bit types and no float controls.
//
// # Safety
//
// `profile` is null or as large as it says.
enum HeavisideStatus heaviside_profile_baseline(struct HeavisideProfile *profile);

// Fills in the profile of an Apple M1 under MoltenVK.
//
// # Safety
//
// `profile` is null or as large as it says.
enum HeavisideStatus heaviside_profile_moltenvk(struct HeavisideProfile *profile);

// Fills in the profile of an Adreno under Qualcomm's driver.
//
// # Safety
//
// `profile` is null or as large as it says.
enum HeavisideStatus heaviside_profile_adreno(struct HeavisideProfile *profile);

// Fills in the profile of a Mali-G78 under Arm's driver.
//
// # Safety
//
// `profile` is null or as large as it says.
enum HeavisideStatus heaviside_profile_mali(struct HeavisideProfile *profile);

// The text of this thread's latest failure, or "". The library owns it, and it is valid until the
// thread's next failure.
const char *heaviside_last_error(void);

// Fills in the details of this thread's latest failure.
//
// # Safety
//
// `details` is null or as large as it says.
enum HeavisideStatus heaviside_last_error_details(struct HeavisideErrorDetails *details);

// Fills in what `count` entries of the guest's texture pool have in common. Each has eight words, and
// an empty one has no say.
//
// # Safety
//
// `descriptors` is null or has `8 * count` words, and `facts` is null or as large as it says.
enum HeavisideStatus heaviside_texture_facts_decode(const uint32_t *descriptors,
                                                    size_t count,
                                                    struct HeavisideTextureFacts *facts);

// The library's version, such as "0.1.0". The text is never freed.
const char *heaviside_version(void);

// Makes a translator, which you free with `heaviside_translator_free`. A failure gives null.
//
// # Safety
//
// Each pointer is null or valid, and each struct as large as it says.
enum HeavisideStatus heaviside_translator_new(const struct HeavisideProfile *profile,
                                              const struct HeavisideOptions *options,
                                              struct HeavisideTranslator **translator);

// Changes the options for later translations.
//
// # Safety
//
// `options` is null or as large as it says.
enum HeavisideStatus heaviside_translator_set_options(struct HeavisideTranslator *translator,
                                                      const struct HeavisideOptions *options);

// Frees a translator. Null is ignored.
void heaviside_translator_free(struct HeavisideTranslator *translator);

// Translates one `HEAVISIDE_STAGE_`. You free the result with `heaviside_shader_free`.
//
// A failure gives null, and leaves the translator usable.
//
// # Safety
//
// `environment` is null or as large as it says, and its callbacks do not use this translator.
enum HeavisideStatus heaviside_translate(struct HeavisideTranslator *translator,
                                         uint32_t stage,
                                         const struct HeavisideEnvironment *environment,
                                         struct HeavisideShader **shader);

// Makes the geometry stage that must follow a module with `HEAVISIDE_TRAIT_NEEDS_LAYER_STAGE`, for
// a `HEAVISIDE_TOPOLOGY_`. You free it with `heaviside_shader_free`. A failure gives null.
//
// # Safety
//
// `shader` is null or writable.
enum HeavisideStatus heaviside_layer_stage(struct HeavisideTranslator *translator,
                                           const struct HeavisideShader *previous,
                                           uint32_t topology,
                                           struct HeavisideShader **shader);

// Frees a shader. Null is ignored.
void heaviside_shader_free(struct HeavisideShader *shader);

// Gives the module's words, which the shader owns, and their number. Its entry point is `main`.
//
// # Safety
//
// `words` and `count` are null or writable.
enum HeavisideStatus heaviside_shader_spirv(const struct HeavisideShader *shader,
                                            const uint32_t **words,
                                            size_t *count);

// Says whether the module also serves `environment`, given the same code. This does not allocate,
// unless the module has over 64 textures.
//
// # Safety
//
// `environment` is null or as large as it says, and `holds` is null or writable.
enum HeavisideStatus heaviside_shader_holds_for(const struct HeavisideShader *shader,
                                                const struct HeavisideEnvironment *environment,
                                                bool *holds);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* HEAVISIDE_H */
