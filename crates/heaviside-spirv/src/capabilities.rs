//! The capabilities that a module may need, with the host feature and the extension behind each.

use arrayvec::ArrayVec;
use heaviside_types::{Error, Essentials, Features, HostProfile};
use spirv::{Capability, Op as Spv};

use crate::assembler::Assembler;
use crate::section::Section;
use crate::unsupported;

/// An extension, and the minor version of SPIR-V from which it need not be named.
type Extension = (&'static str, u32);

const NEVER: u32 = u32::MAX;
const INDEXING: Extension = ("SPV_EXT_descriptor_indexing", 5);
const CONTROLS: Extension = ("SPV_KHR_float_controls", 4);

struct Row {
    capability: Capability,
    features: Features,
    essentials: Essentials,
    extension: Option<Extension>,
}

macro_rules! needs {
    ($($name:ident $($feature:ident)* $([$essential:ident])? $(: $extension:expr)?;)*) => {
        /// A capability, numbered densely.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[allow(clippy::upper_case_acronyms, reason = "the names are SPIR-V's")]
        pub enum Need { $($name,)* }

        static ROWS: &[Row] = &[$(Row {
            capability: Capability::$name,
            features: Features::empty()$(.union(Features::$feature))*,
            essentials: Essentials::empty()$(.union(Essentials::$essential))?,
            extension: needs!(@optional $($extension)?),
        },)*];
    };
    (@optional) => { None };
    (@optional $extension:expr) => { Some($extension) };
}

needs! {
    Shader;
    Tessellation [TESSELLATION];
    Geometry GEOMETRY_STAGE;

    Int8 INT8;
    StorageBuffer8BitAccess INT8: ("SPV_KHR_8bit_storage", 5);
    Int16 INT16;
    StorageBuffer16BitAccess INT16;
    Int64 INT64;
    Int64Atomics INT64_ATOMICS;
    Float16 FLOAT16;
    Float64 FLOAT64;
    PhysicalStorageBufferAddresses DEVICE_ADDRESSES: ("SPV_KHR_physical_storage_buffer", 5);

    DenormPreserve: CONTROLS;
    DenormFlushToZero: CONTROLS;
    SignedZeroInfNanPreserve: CONTROLS;
    FloatControls2 FLOAT_CONTROLS2: ("SPV_KHR_float_controls2", NEVER);
    FMAKHR FUSED_FMA: ("SPV_KHR_fma", NEVER);

    ClipDistance;
    TessellationPointSize GEOMETRY_POINT_SIZE;
    GeometryPointSize GEOMETRY_POINT_SIZE;
    DrawParameters DRAW_PARAMETERS;
    MultiViewport MULTI_VIEWPORT;
    ShaderLayer VERTEX_LAYER;
    ShaderViewportIndex VERTEX_LAYER;
    ShaderViewportIndexLayerEXT VERTEX_LAYER: ("SPV_EXT_shader_viewport_index_layer", NEVER);
    ShaderViewportMaskNV VIEWPORT_MASK: ("SPV_NV_viewport_array2", NEVER);
    GeometryShaderPassthroughNV GEOMETRY_PASSTHROUGH: ("SPV_NV_geometry_shader_passthrough", NEVER);
    TransformFeedback TRANSFORM_FEEDBACK;
    GeometryStreams GEOMETRY_STREAMS;

    SampleRateShading [SAMPLE_SHADING];
    InterpolationFunction [SAMPLE_SHADING];
    DerivativeControl;
    DemoteToHelperInvocation DEMOTE: ("SPV_EXT_demote_to_helper_invocation", 6);
    FragmentShaderPixelInterlockEXT FRAGMENT_INTERLOCK: ("SPV_EXT_fragment_shader_interlock", NEVER);

    GroupNonUniform;
    GroupNonUniformVote;
    GroupNonUniformBallot;
    GroupNonUniformShuffle;
    GroupNonUniformQuad;

    Sampled1D;
    Image1D;
    SampledBuffer;
    ImageBuffer;
    SampledCubeArray [CUBE_ARRAYS];
    ImageCubeArray [CUBE_ARRAYS];
    StorageImageMultisample [MULTISAMPLE_IMAGES];
    ImageMSArray [MULTISAMPLE_IMAGES];
    StorageImageExtendedFormats;
    StorageImageReadWithoutFormat READ_WITHOUT_FORMAT;
    StorageImageWriteWithoutFormat WRITE_WITHOUT_FORMAT;
    ImageQuery;
    ImageGatherExtended GATHER_OFFSETS;
    MinLod MIN_LOD;
    SparseResidency SPARSE_RESIDENCY;
    SampledImageArrayDynamicIndexing [TEXTURE_INDEXING];
    StorageImageArrayDynamicIndexing [IMAGE_INDEXING];
    UniformTexelBufferArrayDynamicIndexing [TEXEL_BUFFER_INDEXING]: INDEXING;
    StorageTexelBufferArrayDynamicIndexing [TEXEL_BUFFER_INDEXING]: INDEXING;
    ShaderNonUniform DESCRIPTOR_INDEXING: INDEXING;
    SampledImageArrayNonUniformIndexing DESCRIPTOR_INDEXING: INDEXING;
    StorageImageArrayNonUniformIndexing DESCRIPTOR_INDEXING: INDEXING;
    UniformTexelBufferArrayNonUniformIndexing DESCRIPTOR_INDEXING: INDEXING;
    StorageTexelBufferArrayNonUniformIndexing DESCRIPTOR_INDEXING: INDEXING;
}

/// A set of capabilities.
#[derive(Clone, Copy, Debug, Default)]
pub struct Needs(u64);

const _: () = assert!(ROWS.len() <= u64::BITS as usize);

impl Needs {
    pub const fn has(self, need: Need) -> bool {
        self.0 >> need as u32 & 1 != 0
    }

    fn rows(self) -> impl Iterator<Item = &'static Row> {
        let mut bits = self.0;
        std::iter::from_fn(move || {
            let row = ROWS.get(bits.trailing_zeros() as usize)?;
            bits &= bits - 1;
            Some(row)
        })
    }

    /// Writes the capabilities and their extensions, and gives the features that they use.
    pub fn write(self, out: &mut Section, profile: &HostProfile) -> Result<Features, Error> {
        let mut features = Features::empty();
        let mut extensions = ArrayVec::<&str, 16>::new();
        for row in self.rows() {
            if !profile.has(row.features) {
                return Err(lacks(row.features.iter_names().map(|(name, _)| name)));
            }
            require(profile, row.essentials)?;
            features |= row.features;
            out.put(Spv::Capability, [row.capability as u32]);
            if let Some((name, core)) = row.extension
                && profile.spirv.code() < core
                && !extensions.contains(&name)
            {
                extensions.push(name);
            }
        }
        extensions.iter().for_each(|name| out.put_text(Spv::Extension, &[], name, &[]));
        Ok(features)
    }
}

/// Fails unless the host has all of `essentials`.
pub fn require(profile: &HostProfile, essentials: Essentials) -> Result<(), Error> {
    let missing = essentials - profile.essentials;
    if missing.is_empty() { Ok(()) } else { Err(lacks(missing.iter_names().map(|(name, _)| name))) }
}

#[cold]
fn lacks(names: impl Iterator<Item = &'static str>) -> Error {
    unsupported(format!("the host lacks {}", Vec::from_iter(names).join(" and ")))
}

impl Assembler {
    pub fn need(&mut self, need: Need) {
        self.needs.0 |= 1 << need as u32;
    }
}
