//! Typical Macs and phones, and the way to stand in for one on another device.
//!
//! Each preset is one device's report from vulkan.gpuinfo.org, less what its driver gets wrong.
//! `docs/hosts.md` says where Khronos keeps each report.

use std::ops::RangeInclusive;

use crate::quirks::{ARM, MOLTENVK, QUALCOMM};
use crate::{
    DenormalControl, DescriptorLimits, Essentials, Features, HostProfile, Quirks, SpirvVersion,
    Stage, StageLimits, Subgroups,
};

/// What the devices have in common. Scaled vertex formats are left out whatever a report says, since
/// emulators convert them in the shader on phones, and Metal has none.
const COMMON: Features = Features::FLOAT16
    .union(Features::PRESERVE_SPECIALS_16)
    .union(Features::PRESERVE_SPECIALS_32)
    .union(Features::DRAW_PARAMETERS)
    .union(Features::READ_WITHOUT_FORMAT)
    .union(Features::WRITE_WITHOUT_FORMAT)
    .union(Features::GATHER_OFFSETS);

fn stages(stages: &[Stage]) -> u32 {
    stages.iter().map(|stage| 1 << stage.code()).sum()
}

impl HostProfile {
    /// An Apple M1 under MoltenVK 1.4.1. It has no geometry stage and no transform feedback.
    pub fn moltenvk() -> Self {
        let features = COMMON
            | Features::INT8
            | Features::INT16
            | Features::INT64
            | Features::DEVICE_ADDRESSES
            | Features::DESCRIPTOR_INDEXING
            | Features::DEMOTE
            | Features::VERTEX_LAYER
            | Features::MULTI_VIEWPORT
            | Features::MIN_LOD
            | Features::FRAGMENT_INTERLOCK
            | Features::GEOMETRY_POINT_SIZE;
        let with_subgroups = stages(&[Stage::TessControl, Stage::Fragment, Stage::Compute]);
        Self {
            essentials: Essentials::all()
                - Essentials::MULTISAMPLE_IMAGES
                - Essentials::STREAMS_OF_STRIPS,
            subgroups: Subgroups {
                stages: with_subgroups,
                quad_stages: with_subgroups,
                varying_stages: stages(Stage::ALL),
                fewest_lanes: 4,
                ..Subgroups::with_lanes(32)
            },
            gather_offsets: -8..=7,
            stage_limits: StageLimits {
                workgroup_size: [1024; 3],
                workgroup_threads: 1024,
                input_components: [124, 124, 124, 0, 124],
                output_components: [124, 124, 124, 0, 32],
                patch_total_components: 4088,
                ..StageLimits::TESSELLATION
            },
            descriptors: DescriptorLimits {
                uniform_buffers: 31,
                storage_buffers: 31,
                samplers: 16,
                sampled_images: 256,
                storage_images: 256,
                resources: 287,
                ..DescriptorLimits::NONE
            },
            ..Self::of_driver(MOLTENVK, features)
        }
    }

    /// An Adreno under Qualcomm's driver 512.502, with Vulkan 1.1. It has no transform feedback, no
    /// device addresses and no descriptor indexing, and subgroups only in compute.
    pub fn adreno() -> Self {
        let features = COMMON | Features::GEOMETRY_STAGE;
        Self {
            spirv: SpirvVersion::V1_3,
            essentials: Essentials::all()
                - Essentials::MULTISAMPLE_IMAGES
                - Essentials::TEXEL_BUFFER_INDEXING
                - Essentials::STREAMS_OF_STRIPS,
            denormals: DenormalControl::all(),
            subgroups: Subgroups {
                stages: stages(&[Stage::Compute]),
                quad_stages: 0,
                varying_stages: stages(Stage::ALL) - stages(&[Stage::Compute]),
                most_lanes: 128,
                ..Subgroups::with_lanes(64)
            },
            storage_alignment: 64,
            texel_offsets: -16..=15,
            stage_limits: StageLimits {
                workgroup_size: [512; 3],
                workgroup_threads: 1024,
                input_components: [128, 128, 128, 128, 112],
                output_components: [128, 128, 128, 128, 32],
                geometry_vertices: 1024,
                geometry_invocations: 32,
                geometry_total_components: 131_072,
                ..StageLimits::TESSELLATION
            },
            descriptors: DescriptorLimits { resources: 3 << 19, ..DescriptorLimits::all(1 << 19) },
            ..Self::of_driver(QUALCOMM, features)
        }
    }

    /// A Mali-G78 under Arm's driver r36, with Vulkan 1.1. It has no clip distances, no dual-source
    /// blending and no stores before the rasterizer, and subgroups of 16 lanes.
    pub fn mali() -> Self {
        let features = COMMON
            | Features::INT8
            | Features::INT16
            | Features::DEVICE_ADDRESSES
            | Features::DESCRIPTOR_INDEXING
            | Features::DEMOTE
            | Features::TRANSFORM_FEEDBACK
            | Features::GEOMETRY_STAGE;
        let with_subgroups = stages(&[Stage::Fragment, Stage::Compute]);
        Self {
            spirv: SpirvVersion::V1_3,
            essentials: Essentials::all()
                - Essentials::DUAL_SOURCE_BLEND
                - Essentials::VERTEX_STORES
                - Essentials::MULTISAMPLE_IMAGES,
            denormals: DenormalControl::all(),
            subgroups: Subgroups {
                stages: with_subgroups,
                quad_stages: with_subgroups,
                ..Subgroups::with_lanes(16)
            },
            storage_alignment: 64,
            clip_distances: 0,
            gather_offsets: -8..=7,
            stage_limits: StageLimits {
                workgroup_size: [512; 3],
                workgroup_threads: 512,
                input_components: [128; 5],
                output_components: [128, 128, 128, 128, 32],
                geometry_vertices: 256,
                geometry_invocations: 32,
                geometry_total_components: 1024,
                feedback_buffers: 4,
                feedback_streams: 1,
                feedback_stride: 512,
                feedback_buffer_bytes: 512,
                feedback_stream_bytes: 512,
                ..StageLimits::TESSELLATION
            },
            descriptors: DescriptorLimits { uniform_buffers: 36, ..DescriptorLimits::all(500_000) },
            ..Self::of_driver(ARM, features)
        }
    }

    fn of_driver(id: u32, offered: Features) -> Self {
        Self {
            features: offered - Features::broken_on(id),
            quirks: Quirks::of_driver(id),
            shared_memory_bytes: 0x8000,
            ..Self::desktop()
        }
    }

    /// This host, cut down so that its modules also run on `device`. It has the features that both
    /// have, the lesser of each limit and the quirks of either. The sizes of its subgroups are the
    /// device's, since a module cannot choose them.
    #[must_use]
    pub fn within(&self, device: &Self) -> Self {
        let shared = |a: &RangeInclusive<i32>, b: &RangeInclusive<i32>| {
            *a.start().max(b.start())..=*a.end().min(b.end())
        };
        Self {
            spirv: self.spirv.min(device.spirv),
            features: self.features & device.features,
            quirks: self.quirks | device.quirks,
            denormals: self.denormals & device.denormals,
            subgroups: Subgroups {
                stages: self.subgroups.stages & device.subgroups.stages,
                quad_stages: self.subgroups.quad_stages & device.subgroups.quad_stages,
                ..device.subgroups
            },
            storage_alignment: self.storage_alignment.max(device.storage_alignment),
            clip_distances: self.clip_distances.min(device.clip_distances),
            uniform_bytes: self.uniform_bytes.min(device.uniform_bytes),
            shared_memory_bytes: self.shared_memory_bytes.min(device.shared_memory_bytes),
            texel_offsets: shared(&self.texel_offsets, &device.texel_offsets),
            gather_offsets: shared(&self.gather_offsets, &device.gather_offsets),
            stage_limits: self.stage_limits.lesser(device.stage_limits),
            essentials: self.essentials & device.essentials,
            descriptors: self.descriptors.lesser(device.descriptors),
        }
    }
}

impl StageLimits {
    /// What the three devices allow a patch.
    const TESSELLATION: Self = Self {
        patch_vertices: 32,
        patch_components: 120,
        patch_total_components: 4096,
        ..Self::NONE
    };
}

impl DescriptorLimits {
    const fn all(count: u32) -> Self {
        Self {
            uniform_buffers: count,
            storage_buffers: count,
            samplers: count,
            sampled_images: count,
            storage_images: count,
            resources: count,
            ..Self::NONE
        }
    }
}

/// Limits, of which the lesser holds where two apply.
trait Lesser {
    fn lesser(self, other: Self) -> Self;
}

impl Lesser for u32 {
    fn lesser(self, other: Self) -> Self {
        self.min(other)
    }
}

impl<const N: usize> Lesser for [u32; N] {
    fn lesser(self, other: Self) -> Self {
        std::array::from_fn(|place| self[place].min(other[place]))
    }
}

macro_rules! lesser_by_field {
    ($($type:ident: $($field:ident)*;)*) => {
        $(impl Lesser for $type {
            fn lesser(self, other: Self) -> Self {
                Self { $($field: self.$field.lesser(other.$field)),* }
            }
        })*
    };
}

lesser_by_field! {
    StageLimits: workgroup_size workgroup_threads input_components output_components patch_vertices
        patch_components patch_total_components geometry_vertices geometry_invocations
        geometry_total_components feedback_buffers feedback_streams feedback_stride
        feedback_buffer_bytes feedback_stream_bytes;
    DescriptorLimits: uniform_buffers storage_buffers samplers sampled_images storage_images resources
        longest_array;
}
