//! From a device's features and properties to the translator's terms.

use heaviside_types::{
    CbufSlot, DenormalControl, DescriptorLimits, Essentials, Features, HostProfile, Quirks,
    SpirvVersion, Stage, StageLimits, Subgroups,
};

use crate::Description;
use crate::structures::*;

const WARP_LANES: u32 = 32;
const QUAD_LANES: u32 = 4;
/// `VK_DRIVER_ID_NVIDIA_PROPRIETARY`
const NVIDIA: u32 = 4;
/// `VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE`
const NO_INDEPENDENCE: u32 = 2;
// `VkSubgroupFeatureFlagBits`
const BASIC: u32 = 1 << 0;
const VOTE_BALLOT_AND_SHUFFLE: u32 = 1 << 1 | 1 << 3 | 1 << 4;
const QUAD: u32 = 1 << 7;

/// The flags whose `VkBool32`s are all true.
macro_rules! flags_if {
    ($type:ident { $($flag:ident: $($condition:expr),+;)* }) => {
        $type::empty() $(| if $($condition != 0)&&+ { $type::$flag } else { $type::empty() })*
    };
}

/// Vulkan's stage flags are in the order of [`Stage`].
const fn stage_flag(stage: Stage) -> u32 {
    1 << stage.code()
}

impl Description {
    /// The device's profile, with its driver's quirks and without the features that it gets wrong.
    ///
    /// It never has [`DEPTH_CLIP_CONTROL`](Features::DEPTH_CLIP_CONTROL), which is a promise about the
    /// frontend's pipelines: add it if yours keep that promise.
    pub fn profile(&self) -> HostProfile {
        let ([driver], limits) = (self.words(DRIVER), &self.limits);
        let mut profile = HostProfile::desktop();
        profile.spirv = match self.version {
            V1_3.. => SpirvVersion::V1_6,
            V1_2.. => SpirvVersion::V1_5,
            _ => SpirvVersion::V1_3,
        };
        profile.features = self.features() - Features::broken_on(driver);
        profile.quirks = Quirks::of_driver(driver);
        // Vulkan does not name a GPU's generation, but NVIDIA has had shading rates since Turing.
        let before_turing = driver == NVIDIA && !self.has_shading_rates;
        profile.quirks.set(Quirks::UNBOUNDED_UNIFORM_READS, before_turing);
        profile.denormals = self.denormals();
        profile.subgroups = self.subgroups();
        profile.storage_alignment = limits.storage_alignment as u32;
        profile.clip_distances = limits.clip_distances;
        profile.uniform_bytes = limits.uniform_range.min(CbufSlot::BUFFER_BYTES);
        profile.shared_memory_bytes = limits.shared_memory;
        [profile.texel_offsets, profile.gather_offsets] =
            [limits.texel_offsets, limits.gather_offsets].map(|[least, most]| least..=most);
        profile.stage_limits = self.stage_limits();
        profile.essentials = self.essentials();
        profile.descriptors = self.descriptor_limits();
        profile
    }

    /// Whether a pipeline can, and has to, ask for subgroups of this size in a stage.
    pub fn can_require_lanes(&self, stage: Stage, lanes: u32) -> bool {
        let [fewest, most, workgroup_subgroups, stages] = self.words(SUBGROUP_SIZES);
        let most_threads = workgroup_subgroups.saturating_mul(lanes);
        self.words(SIZE_CONTROL) != [0]
            && stages & stage_flag(stage) != 0
            && fewest < most
            && (fewest..=most).contains(&lanes)
            && (stage != Stage::Compute || most_threads >= self.limits.workgroup_threads)
    }

    fn descriptor_limits(&self) -> DescriptorLimits {
        let (device, mut limits) = (&self.limits, DescriptorLimits::NONE);
        limits.uniform_buffers = device.uniform_buffers;
        limits.storage_buffers = device.storage_buffers;
        limits.samplers = device.samplers;
        limits.sampled_images = device.sampled_images;
        limits.storage_images = device.storage_images;
        limits.resources = device.resources;
        limits
    }

    fn stage_limits(&self) -> StageLimits {
        let (device, mut limits) = (&self.limits, StageLimits::NONE);
        limits.workgroup_size = device.workgroup_size;
        limits.workgroup_threads = device.workgroup_threads;
        limits.input_components = [
            device.vertex_attributes.saturating_mul(4),
            device.control_inputs,
            device.evaluation_inputs,
            device.geometry_inputs,
            device.fragment_inputs,
        ];
        limits.output_components = [
            device.vertex_outputs,
            device.control_outputs,
            device.evaluation_outputs,
            device.geometry_outputs,
            device.fragment_attachments.saturating_mul(4),
        ];
        limits.patch_vertices = device.patch_vertices;
        limits.patch_components = device.patch_outputs;
        limits.patch_total_components = device.control_total_outputs;
        limits.geometry_vertices = device.geometry_vertices;
        limits.geometry_invocations = device.geometry_invocations;
        limits.geometry_total_components = device.geometry_total_outputs;
        [
            limits.feedback_streams,
            limits.feedback_buffers,
            _,
            _,
            limits.feedback_stream_bytes,
            limits.feedback_buffer_bytes,
            limits.feedback_stride,
        ] = self.words(FEEDBACK_LIMITS);
        limits
    }

    fn essentials(&self) -> Essentials {
        let has: [u32; CORE.words] = self.words(CORE);
        let [_, uniform_texels, storage_texels] = self.words(INDEXING);
        let [.., streams_of_strips] = self.words::<9>(FEEDBACK_LIMITS);
        flags_if!(Essentials {
            TESSELLATION: has[core::TESSELLATION];
            SAMPLE_SHADING: has[core::SAMPLE_SHADING];
            DUAL_SOURCE_BLEND: has[core::DUAL_SOURCE];
            VERTEX_STORES: has[core::VERTEX_STORES];
            FRAGMENT_STORES: has[core::FRAGMENT_STORES];
            CUBE_ARRAYS: has[core::CUBE_ARRAYS];
            MULTISAMPLE_IMAGES: has[core::MULTISAMPLE_IMAGES];
            TEXTURE_INDEXING: has[core::TEXTURE_INDEXING];
            IMAGE_INDEXING: has[core::IMAGE_INDEXING];
            TEXEL_BUFFER_INDEXING: uniform_texels, storage_texels;
            STREAMS_OF_STRIPS: streams_of_strips;
        })
    }

    fn features(&self) -> Features {
        let has: [u32; CORE.words] = self.words(CORE);
        let first = |group| self.words::<1>(group)[0];
        let extension = |name| u32::from(self.has(name));
        let [float16, int8] = self.words(SMALL_TYPES);
        let [_, _, _, _, textures, _, images, _, uniform_texels, storage_texels] =
            self.words(INDEXING);
        let [_, _, specials_16, specials_32, specials_64] = self.words(FLOATS);
        let [_, fma_32, fma_64] = self.words(FMA);
        let ([feedback, streams], [_, pixel_interlock]) =
            (self.words(FEEDBACK), self.words(INTERLOCK));
        flags_if!(Features {
            INT8: first(STORAGE_8), int8;
            INT16: first(STORAGE_16), has[core::INT16];
            FLOAT16: float16;
            PRESERVE_SPECIALS_16: float16, specials_16, self.has_float_controls();
            INT64: has[core::INT64];
            FLOAT64: has[core::FLOAT64];
            INT64_ATOMICS: first(ATOMICS_64);
            DEVICE_ADDRESSES: first(ADDRESSES);
            DESCRIPTOR_INDEXING: textures, images, uniform_texels, storage_texels;
            PRESERVE_SPECIALS_32: specials_32, self.has_float_controls();
            PRESERVE_SPECIALS_64: specials_64, self.has_float_controls();
            FLOAT_CONTROLS2: first(FLOAT_CONTROLS_2);
            FUSED_FMA: fma_32, fma_64;
            DEMOTE: first(DEMOTE);
            MAXIMAL_RECONVERGENCE: first(RECONVERGENCE);
            DRAW_PARAMETERS: first(DRAW_PARAMETERS) | extension(DRAW_PARAMETERS.extension);
            VERTEX_LAYER: extension(c"VK_EXT_shader_viewport_index_layer");
            MULTI_VIEWPORT: has[core::MULTI_VIEWPORT];
            VIEWPORT_MASK: extension(c"VK_NV_viewport_array2");
            GEOMETRY_PASSTHROUGH: extension(c"VK_NV_geometry_shader_passthrough");
            TRANSFORM_FEEDBACK: feedback;
            GEOMETRY_STREAMS: streams;
            SCALED_VERTEX_FORMATS: u32::from(self.scaled_vertex_formats);
            READ_WITHOUT_FORMAT: has[core::READ_WITHOUT_FORMAT];
            WRITE_WITHOUT_FORMAT: has[core::WRITE_WITHOUT_FORMAT];
            SPARSE_RESIDENCY: has[core::RESIDENCY];
            MIN_LOD: has[core::MIN_LOD];
            GATHER_OFFSETS: has[core::GATHER_OFFSETS];
            FRAGMENT_INTERLOCK: pixel_interlock;
            GEOMETRY_STAGE: has[core::GEOMETRY];
            GEOMETRY_POINT_SIZE: has[core::POINT_SIZE];
        })
    }

    /// They are properties, but before Vulkan 1.2 their extension must still be enabled.
    fn has_float_controls(&self) -> u32 {
        (self.version >= FLOATS.core || self.has(FLOATS.extension)).into()
    }

    fn denormals(&self) -> DenormalControl {
        let [independence, _, _, _, _, keep_16, keep_32, keep_64, _, flush_32] = self.words(FLOATS);
        if independence == NO_INDEPENDENCE || self.has_float_controls() == 0 {
            return DenormalControl::empty();
        }
        flags_if!(DenormalControl {
            FLUSH_32: flush_32;
            PRESERVE_16: keep_16;
            PRESERVE_32: keep_32;
            PRESERVE_64: keep_64;
        })
    }

    fn subgroups(&self) -> Subgroups {
        let [size, offered_stages, operations, quads_everywhere] = self.words(SUBGROUPS);
        let stages = |applies: &dyn Fn(Stage) -> bool| -> u32 {
            Stage::ALL.iter().copied().filter(|&stage| applies(stage)).map(stage_flag).sum()
        };
        let has = |stage, wanted| {
            (BASIC | wanted) & !operations == 0 && offered_stages & stage_flag(stage) != 0
        };
        // Subgroups too small to hold a quad are of no use, and a profile cannot name them.
        let usual = size.max(QUAD_LANES);
        let mut subgroups = Subgroups::with_lanes(usual);
        subgroups.stages = stages(&|stage| has(stage, VOTE_BALLOT_AND_SHUFFLE) && size == usual);
        subgroups.quad_stages = stages(&|stage| {
            let is_usual = matches!(stage, Stage::Fragment | Stage::Compute);
            has(stage, QUAD) && (is_usual || quads_everywhere != 0)
        });
        if self.can_require_lanes(Stage::Compute, WARP_LANES) {
            subgroups.compute_lanes = WARP_LANES;
        }
        let [fewest, most] = self.words(SUBGROUP_SIZES);
        if fewest < most {
            let is_required = self.can_require_lanes(Stage::Compute, subgroups.compute_lanes);
            subgroups.varying_stages = stages(&|stage| stage != Stage::Compute || !is_required);
            subgroups.fewest_lanes = fewest.max(QUAD_LANES);
            subgroups.most_lanes = most.max(QUAD_LANES);
        }
        subgroups
    }
}
