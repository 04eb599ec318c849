//! What the host's Vulkan device can do, and what it gets wrong.

use std::ops::RangeInclusive;

use crate::{DescriptorLimits, Quirks, Stage, StageLimits};

bitflags::bitflags! {
    /// Optional abilities of a device. A profile lists those that are enabled, and a
    /// [`Reflection`](crate::Reflection) those that its module uses.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
    pub struct Features: u64 {
        /// `storageBuffer8BitAccess` and `shaderInt8`.
        const INT8 = 1 << 0;
        /// `storageBuffer16BitAccess` and `shaderInt16`.
        const INT16 = 1 << 1;
        /// `shaderInt64`.
        const INT64 = 1 << 2;
        /// `shaderFloat64`.
        const FLOAT64 = 1 << 3;
        /// `shaderBufferInt64Atomics`.
        const INT64_ATOMICS = 1 << 4;
        /// `bufferDeviceAddress`.
        const DEVICE_ADDRESSES = 1 << 5;
        /// Non-uniform indexing of arrays of sampled images, storage images and texel buffers.
        const DESCRIPTOR_INDEXING = 1 << 6;
        /// `shaderSignedZeroInfNanPreserveFloat32`.
        const PRESERVE_SPECIALS_32 = 1 << 7;
        /// `shaderSignedZeroInfNanPreserveFloat64`.
        const PRESERVE_SPECIALS_64 = 1 << 8;
        /// `VK_KHR_shader_float_controls2`.
        const FLOAT_CONTROLS2 = 1 << 9;
        /// `VK_KHR_shader_fma`, for 32-bit and 64-bit floats.
        const FUSED_FMA = 1 << 10;
        /// `shaderDemoteToHelperInvocation`.
        const DEMOTE = 1 << 11;
        /// `VK_KHR_shader_maximal_reconvergence`.
        const MAXIMAL_RECONVERGENCE = 1 << 12;
        /// `shaderDrawParameters`.
        const DRAW_PARAMETERS = 1 << 13;
        /// `shaderOutputLayer` and `shaderOutputViewportIndex`, or the extension before them.
        const VERTEX_LAYER = 1 << 14;
        /// `multiViewport`.
        const MULTI_VIEWPORT = 1 << 15;
        /// `VK_NV_viewport_array2`.
        const VIEWPORT_MASK = 1 << 16;
        /// `VK_NV_geometry_shader_passthrough`.
        const GEOMETRY_PASSTHROUGH = 1 << 17;
        /// `transformFeedback`.
        const TRANSFORM_FEEDBACK = 1 << 18;
        /// `geometryStreams`.
        const GEOMETRY_STREAMS = 1 << 19;
        /// `VK_EXT_depth_clip_control`, with which the frontend handles a depth range of -1 to 1.
        const DEPTH_CLIP_CONTROL = 1 << 20;
        /// The `USCALED` and `SSCALED` vertex formats.
        const SCALED_VERTEX_FORMATS = 1 << 21;
        /// `shaderStorageImageReadWithoutFormat`.
        const READ_WITHOUT_FORMAT = 1 << 22;
        /// `shaderStorageImageWriteWithoutFormat`.
        const WRITE_WITHOUT_FORMAT = 1 << 23;
        /// `shaderResourceResidency`.
        const SPARSE_RESIDENCY = 1 << 24;
        /// `shaderResourceMinLod`.
        const MIN_LOD = 1 << 25;
        /// `shaderImageGatherExtended`.
        const GATHER_OFFSETS = 1 << 26;
        /// `fragmentShaderPixelInterlock`.
        const FRAGMENT_INTERLOCK = 1 << 27;
        /// `geometryShader`.
        const GEOMETRY_STAGE = 1 << 28;
        /// `shaderTessellationAndGeometryPointSize`.
        const GEOMETRY_POINT_SIZE = 1 << 29;
        /// `shaderFloat16`, with which packed halves are computed as halves.
        const FLOAT16 = 1 << 30;
        /// `shaderSignedZeroInfNanPreserveFloat16`.
        const PRESERVE_SPECIALS_16 = 1 << 31;
    }
}

bitflags::bitflags! {
    /// Abilities that nearly every device has, and that the translator cannot work around. The
    /// desktop has them all. A module that needs one which its host lacks is refused.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
    pub struct Essentials: u32 {
        /// `tessellationShader`.
        const TESSELLATION = 1 << 0;
        /// `sampleRateShading`.
        const SAMPLE_SHADING = 1 << 1;
        /// `dualSrcBlend`.
        const DUAL_SOURCE_BLEND = 1 << 2;
        /// `vertexPipelineStoresAndAtomics`.
        const VERTEX_STORES = 1 << 3;
        /// `fragmentStoresAndAtomics`.
        const FRAGMENT_STORES = 1 << 4;
        /// `imageCubeArray`.
        const CUBE_ARRAYS = 1 << 5;
        /// `shaderStorageImageMultisample`.
        const MULTISAMPLE_IMAGES = 1 << 6;
        /// `shaderSampledImageArrayDynamicIndexing`.
        const TEXTURE_INDEXING = 1 << 7;
        /// `shaderStorageImageArrayDynamicIndexing`.
        const IMAGE_INDEXING = 1 << 8;
        /// `shaderUniformTexelBufferArrayDynamicIndexing`, and the same for storage texel buffers.
        const TEXEL_BUFFER_INDEXING = 1 << 9;
        /// `transformFeedbackStreamsLinesTriangles`.
        const STREAMS_OF_STRIPS = 1 << 10;
    }
}

coded_enum! {
    /// The version of SPIR-V to write.
    #[non_exhaustive]
    pub enum SpirvVersion {
        /// For Vulkan 1.1.
        V1_3 = 3 "1.3",
        /// For Vulkan 1.2.
        V1_5 = 5 "1.5",
        /// For Vulkan 1.3 and later.
        V1_6 = 6 "1.6",
    }
}

bitflags::bitflags! {
    /// The denormal modes that a module can request, for each width on its own.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
    pub struct DenormalControl: u32 {
        /// `shaderDenormFlushToZeroFloat32`.
        const FLUSH_32 = 1 << 0;
        /// `shaderDenormPreserveFloat32`.
        const PRESERVE_32 = 1 << 1;
        /// `shaderDenormPreserveFloat64`.
        const PRESERVE_64 = 1 << 2;
        /// `shaderDenormPreserveFloat16`.
        const PRESERVE_16 = 1 << 3;
    }
}

/// The host's subgroups, which stand in for 32-lane warps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[non_exhaustive]
pub struct Subgroups {
    /// The lanes of a subgroup in graphics stages: a power of two from 4 to 128.
    pub graphics_lanes: u32,
    /// The same in compute. Where the device lets a pipeline require a size, say 32 if that is one,
    /// and require it of each module that has [`Traits::SUBGROUPS`](crate::Traits::SUBGROUPS).
    pub compute_lanes: u32,
    /// A bit for each [`Stage`], by its code, that has ballots, votes and shuffles.
    pub stages: u32,
    /// A bit for each of those stages that also has quad operations.
    pub quad_stages: u32,
    /// A bit for each stage in which the driver may pick another size, from `fewest_lanes` to
    /// `most_lanes`. It may wherever the pipeline requires none.
    pub varying_stages: u32,
    /// `minSubgroupSize`.
    pub fewest_lanes: u32,
    /// `maxSubgroupSize`.
    pub most_lanes: u32,
}

const fn has_stage(stages: u32, stage: Stage) -> bool {
    stages >> stage.code() & 1 != 0
}

impl Subgroups {
    const ALL_STAGES: u32 = (1 << Stage::ALL.len()) - 1;

    /// Subgroups of one size in every stage.
    pub const fn with_lanes(lanes: u32) -> Self {
        Self {
            graphics_lanes: lanes,
            compute_lanes: lanes,
            stages: Self::ALL_STAGES,
            quad_stages: Self::ALL_STAGES,
            varying_stages: 0,
            fewest_lanes: lanes,
            most_lanes: lanes,
        }
    }

    /// The sizes that a subgroup may have in `stage`, if that has ballots, votes and shuffles.
    pub fn lanes(&self, stage: Stage) -> Option<RangeInclusive<u32>> {
        let usual = if stage == Stage::Compute { self.compute_lanes } else { self.graphics_lanes };
        has_stage(self.stages, stage).then(|| match has_stage(self.varying_stages, stage) {
            true => usual.min(self.fewest_lanes)..=usual.max(self.most_lanes),
            false => usual..=usual,
        })
    }

    /// Whether `stage` has quad operations.
    pub const fn has_quads(&self, stage: Stage) -> bool {
        has_stage(self.stages & self.quad_stages, stage)
    }
}

impl Default for Subgroups {
    /// Those of [`HostProfile::desktop`].
    fn default() -> Self {
        Self { varying_stages: Self::ALL_STAGES, most_lanes: 64, ..Self::with_lanes(32) }
    }
}

/// The device that a module is for. It belongs in the key of any cache of compiled modules.
///
/// Start from a preset and change its fields:
///
/// ```
/// # use heaviside_types::{Features, HostProfile};
/// let mut profile = HostProfile::desktop();
/// profile.features -= Features::FLOAT64;
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[non_exhaustive]
pub struct HostProfile {
    /// The SPIR-V version to write.
    pub spirv: SpirvVersion,
    /// The features that the frontend has enabled.
    pub features: Features,
    /// The driver's faults.
    pub quirks: Quirks,
    /// The denormal modes on offer.
    pub denormals: DenormalControl,
    /// The subgroups.
    pub subgroups: Subgroups,
    /// `minStorageBufferOffsetAlignment`. A storage buffer is bound from its guest address rounded
    /// down to this power of two, or to 16 if that is larger.
    pub storage_alignment: u32,
    /// `maxClipDistances`.
    pub clip_distances: u32,
    /// `maxUniformBufferRange`, or 64 KiB if that is smaller.
    pub uniform_bytes: u32,
    /// `maxComputeSharedMemorySize`. It must hold the guest's shared memory and the translator's own
    /// words, or the module reports [`SHARED_MEMORY`](crate::Differences::SHARED_MEMORY).
    pub shared_memory_bytes: u32,
    /// `minTexelOffset` to `maxTexelOffset`.
    pub texel_offsets: RangeInclusive<i32>,
    /// `minTexelGatherOffset` to `maxTexelGatherOffset`.
    pub gather_offsets: RangeInclusive<i32>,
    /// The limits of each stage's execution modes and interface.
    pub stage_limits: StageLimits,
    /// The common abilities that the frontend has enabled.
    pub essentials: Essentials,
    /// The descriptors that a stage may have.
    pub descriptors: DescriptorLimits,
}

impl HostProfile {
    /// A desktop GPU of NVIDIA or AMD: Vulkan 1.3, subgroups of 32 or 64 lanes, 8-, 16- and 64-bit
    /// types, device addresses, descriptor indexing, transform feedback, and nothing newer.
    ///
    /// It asks for no denormal mode, knows no quirk, and has limits that hold all that a guest can
    /// ask. Set those from the device, and on any other GPU its features and subgroups too.
    pub fn desktop() -> Self {
        // A later feature never joins this list: a frontend that is older has not enabled it.
        let features = Features::INT8
            | Features::INT16
            | Features::INT64
            | Features::FLOAT64
            | Features::INT64_ATOMICS
            | Features::DEVICE_ADDRESSES
            | Features::DESCRIPTOR_INDEXING
            | Features::PRESERVE_SPECIALS_32
            | Features::PRESERVE_SPECIALS_64
            | Features::DEMOTE
            | Features::DRAW_PARAMETERS
            | Features::VERTEX_LAYER
            | Features::MULTI_VIEWPORT
            | Features::TRANSFORM_FEEDBACK
            | Features::GEOMETRY_STREAMS
            | Features::SCALED_VERTEX_FORMATS
            | Features::READ_WITHOUT_FORMAT
            | Features::WRITE_WITHOUT_FORMAT
            | Features::SPARSE_RESIDENCY
            | Features::MIN_LOD
            | Features::GATHER_OFFSETS
            | Features::GEOMETRY_STAGE
            | Features::GEOMETRY_POINT_SIZE;
        Self {
            spirv: SpirvVersion::V1_6,
            features,
            quirks: Quirks::empty(),
            denormals: DenormalControl::empty(),
            subgroups: Subgroups::default(),
            storage_alignment: 16,
            clip_distances: 8,
            uniform_bytes: 0x1_0000,
            // These cut and refuse nothing, since a frontend that is older does not set them.
            shared_memory_bytes: 0x1_0000,
            texel_offsets: -8..=7,
            gather_offsets: -32..=31,
            stage_limits: StageLimits::NONE,
            essentials: Essentials::all(),
            descriptors: DescriptorLimits::NONE,
        }
    }

    /// [`desktop`](Self::desktop), cut down by [`to_baseline`](Self::to_baseline).
    pub fn baseline() -> Self {
        Self::desktop().to_baseline()
    }

    /// This host as Vulkan 1.1 with no 8-, 16- or 64-bit types and no float controls. Device
    /// addresses, descriptor indexing and the other optional features stay as they are.
    #[must_use]
    pub fn to_baseline(&self) -> Self {
        let absent = Features::INT8
            | Features::INT16
            | Features::INT64
            | Features::FLOAT64
            | Features::INT64_ATOMICS
            | Features::FLOAT16
            | Features::PRESERVE_SPECIALS_16
            | Features::PRESERVE_SPECIALS_64
            | Features::FLOAT_CONTROLS2
            | Features::FUSED_FMA;
        Self {
            spirv: SpirvVersion::V1_3,
            features: self.features - absent,
            denormals: DenormalControl::empty(),
            ..self.clone()
        }
    }

    /// Whether the host has all of `features`.
    pub const fn has(&self, features: Features) -> bool {
        self.features.contains(features)
    }

    /// Whether one execution mode makes every instruction keep signed zeros, infinities and NaNs.
    /// Without it, only the basic arithmetic and the comparisons can be made to.
    #[doc(hidden)]
    pub const fn protects_all_floats(&self) -> bool {
        self.has(Features::FLOAT_CONTROLS2.union(Features::PRESERVE_SPECIALS_32))
            && (self.has(Features::PRESERVE_SPECIALS_64) || !self.has(Features::FLOAT64))
            && (self.has(Features::PRESERVE_SPECIALS_16) || !self.has(Features::FLOAT16))
    }

    /// The multiple to which a frontend rounds a storage buffer's guest address down.
    pub const fn storage_granule(&self) -> u32 {
        if self.storage_alignment > 16 { self.storage_alignment } else { 16 }
    }
}

impl Default for HostProfile {
    fn default() -> Self {
        Self::desktop()
    }
}
