//! Guest pipeline state that a shader may depend on.

use crate::CbufSlot;

coded_enum! {
    /// A programmable stage of the guest GPU.
    pub enum Stage {
        /// Vertex B, alone or after vertex A.
        Vertex = 0 "vertex",
        /// Tessellation control.
        TessControl = 1 "tess_control",
        /// Tessellation evaluation.
        TessEval = 2 "tess_eval",
        /// Geometry.
        Geometry = 3 "geometry",
        /// Fragment.
        Fragment = 4 "fragment",
        /// Compute.
        Compute = 5 "compute",
    }
}

coded_enum! {
    /// One of the programs that make up a stage.
    pub enum CodePart {
        /// The stage's program. For the vertex stage this is vertex B.
        Main = 0 "main",
        /// The optional program that runs before vertex B.
        VertexA = 1 "vertex_a",
    }
}

coded_enum! {
    /// The guest's graphics driver, which decides what its constant buffers hold.
    #[non_exhaustive]
    pub enum GuestDriver {
        /// NVN, which retail games use.
        Nvn = 0 "nvn",
        /// deko3d, which homebrew uses.
        Deko3d = 1 "deko3d",
        /// A driver with an unknown layout: every global address is a raw pointer.
        Other = 2 "other",
    }
}

impl GuestDriver {
    /// How many storage descriptors a stage has.
    pub const STORAGE_DESCRIPTORS: u16 = 16;
    /// The size of one: a 64-bit address, a 32-bit size and four spare bytes.
    pub const STORAGE_DESCRIPTOR_BYTES: u16 = 16;

    /// The constant buffer in which bound texture instructions find their handles.
    pub const fn handle_buffer(self) -> u8 {
        match self {
            Self::Nvn => 2,
            Self::Deko3d | Self::Other => 0,
        }
    }

    /// The driver that keeps its handles in this buffer, which is how an emulator can tell it.
    pub fn with_handle_buffer(buffer: u8) -> Self {
        let mut known = [Self::Nvn, Self::Deko3d].into_iter();
        known.find(|it| it.handle_buffer() == buffer).unwrap_or(Self::Other)
    }

    /// The first of the stage's storage descriptors.
    pub const fn storage_descriptors(self, stage: Stage) -> Option<CbufSlot> {
        let offsets = match self {
            Self::Nvn => [0x110, 0x210, 0x310, 0x410, 0x510, 0x310],
            Self::Deko3d => [0xb0, 0x250, 0x3f0, 0x590, 0x730, 0x140],
            Self::Other => return None,
        };
        Some(CbufSlot::new(0, offsets[stage as usize]))
    }

    /// The first and the count of the descriptors, laid out as those are, through which a stage
    /// reads the uniform blocks that have no constant buffer.
    #[doc(hidden)]
    pub const fn uniform_descriptors(self, stage: Stage) -> Option<(CbufSlot, u16)> {
        match (self, stage) {
            (Self::Nvn, Stage::Compute) => Some((CbufSlot::new(0, 0x260), 9)),
            _ => None,
        }
    }

    /// The first of three words: base vertex, base instance and draw index.
    pub const fn draw_parameters(self) -> Option<CbufSlot> {
        match self {
            Self::Nvn => Some(CbufSlot::new(0, 0x640)),
            Self::Deko3d => Some(CbufSlot::new(0, 0)),
            Self::Other => None,
        }
    }
}

coded_enum! {
    /// A piece of guest state that is on or off. Each is off unless the environment says otherwise.
    #[non_exhaustive]
    pub enum Switch {
        /// A vertex A program runs before the vertex stage's main program.
        VertexA = 0 "vertex_a",
        /// A tessellation or geometry stage follows this one, so it does not feed the rasterizer.
        GeometryFollows = 1 "geometry_follows",
        /// Clip-space z runs from -w to w.
        DepthMinusOneToOne = 2 "depth_minus_one_to_one",
        /// The viewport transform is off: positions are in pixels.
        ViewportTransformOff = 3 "viewport_transform_off",
        /// Points are rasterized, so the host needs a point size.
        RasterizesPoints = 4 "rasterizes_points",
        /// Points take their size from a register, even if the program writes one.
        FixedPointSize = 5 "fixed_point_size",
        /// The window origin is at the lower left, so `SR_Y_DIRECTION` reads -1.
        YNegated = 6 "y_negated",
        /// Fragment y counts from the far edge of the render area. For frontends that do not flip
        /// the viewport when the origin is at the lower left.
        FlipFragmentY = 7 "flip_fragment_y",
        /// Depth and stencil are tested before the fragment program runs.
        EarlyDepthTest = 8 "early_depth_test",
        /// Blending takes its second source from colour output 1.
        DualSourceBlend = 9 "dual_source_blend",
        /// The driver's draw parameters are not in constant buffer 0, as in an indirect draw, and
        /// come from the host's built-ins.
        HostDrawParameters = 10 "host_draw_parameters",
        /// A whole handle is one index into both the texture and the sampler pool.
        LinkedSamplers = 11 "linked_samplers",
        /// The tessellator makes triangles that are clockwise in GLSL's sense.
        TessClockwise = 12 "tess_clockwise",
        /// Transform feedback captures this stage's outputs.
        TransformFeedback = 13 "transform_feedback",
        /// The frontend draws each quad as two triangles, so the host counts twice the primitives.
        QuadsSplit = 14 "quads_split",
        /// Alpha to coverage is on with dithering, which the shader then does itself.
        DitheredAlphaToCoverage = 15 "dithered_alpha_to_coverage",
        /// The textures of an array, a choice or the pool may differ in type, or be scaled. The frontend
        /// then binds a [table](crate::texture_table) that describes each of them.
        TextureTable = 16 "texture_table",
        /// Some textures in that table may be rectangles. Each 2D sample of such a set then tests for it.
        RectanglesInTable = 17 "rectangles_in_table",
        /// This draw has scaled targets or textures. It is
        /// [`resolution_scaling`](crate::Options::resolution_scaling) for a frontend that scales only
        /// some draws.
        Scaled = 18 "scaled",
        /// Each address in the stage's descriptors of buffers is a multiple of 16, as nearly
        /// all are. A driver can then merge neighbouring accesses.
        AlignedStorage = 19 "aligned_storage",
    }
}

coded_enum! {
    /// The kind of primitive that reaches a geometry stage.
    pub enum Topology {
        /// One vertex.
        Points = 0 "points",
        /// Two vertices.
        Lines = 1 "lines",
        /// Four vertices.
        LinesAdjacency = 2 "lines_adjacency",
        /// Three vertices.
        Triangles = 3 "triangles",
        /// Six vertices.
        TrianglesAdjacency = 4 "triangles_adjacency",
    }
}

impl Topology {
    /// The vertices in one primitive.
    pub const fn vertices(self) -> u32 {
        match self {
            Self::Points => 1,
            Self::Lines => 2,
            Self::Triangles => 3,
            Self::LinesAdjacency => 4,
            Self::TrianglesAdjacency => 6,
        }
    }
}

coded_enum! {
    /// What the tessellator subdivides.
    pub enum TessDomain {
        /// A set of lines.
        Isolines = 0 "isolines",
        /// A triangle.
        Triangles = 1 "triangles",
        /// A square.
        Quads = 2 "quads",
    }
}

coded_enum! {
    /// How the tessellator rounds its levels.
    pub enum TessSpacing {
        /// Up to an integer.
        Equal = 0 "equal",
        /// Up to an odd integer.
        FractionalOdd = 1 "fractional_odd",
        /// Up to an even integer.
        FractionalEven = 2 "fractional_even",
    }
}

coded_enum! {
    /// The numbers that a texture or a render target holds.
    pub enum NumberKind {
        /// Floats, or normalized integers that read as floats.
        Float = 0 "float",
        /// Signed integers.
        Sint = 1 "sint",
        /// Unsigned integers.
        Uint = 2 "uint",
    }
}

coded_enum! {
    /// The format of a vertex attribute, as far as a shader can tell.
    #[non_exhaustive]
    pub enum VertexInput {
        /// Floats or normalized integers.
        Float = 0 "float",
        /// Signed integers.
        Sint = 1 "sint",
        /// Unsigned integers.
        Uint = 2 "uint",
        /// Signed integers that read as floats. On a host without
        /// [`SCALED_VERTEX_FORMATS`](crate::Features::SCALED_VERTEX_FORMATS) the frontend binds the
        /// integer format, and the shader converts.
        Sscaled = 3 "sscaled",
        /// The same for unsigned integers.
        Uscaled = 4 "uscaled",
        /// Nothing is bound: the attribute reads (0, 0, 0, 1).
        Disabled = 5 "disabled",
    }
}

coded_enum! {
    /// A comparison of fixed-function hardware, numbered as `VkCompareOp` is.
    pub enum CompareFunction {
        /// Always fails.
        Never = 0 "never",
        /// `<`
        Less = 1 "less",
        /// `==`
        Equal = 2 "equal",
        /// `<=`
        LessEqual = 3 "lequal",
        /// `>`
        Greater = 4 "greater",
        /// `!=`
        NotEqual = 5 "notequal",
        /// `>=`
        GreaterEqual = 6 "gequal",
        /// Always passes.
        Always = 7 "always",
    }
}

/// Where transform feedback puts one 32-bit component of each vertex.
///
/// The slots of one buffer must agree on its stream and stride, and differ in their offsets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FeedbackSlot {
    /// The buffer, 0 to 3.
    pub buffer: u8,
    /// The geometry stream that feeds that buffer, 0 to 3. Other stages emit only to stream 0.
    pub stream: u8,
    /// Bytes from the start of a vertex's record: a multiple of four, below 512.
    pub offset: u16,
    /// Bytes from one record to the next: a multiple of four.
    pub stride: u16,
}

impl FeedbackSlot {
    /// Checks that the slot is in range, and that a host can capture it together with `others`.
    #[doc(hidden)]
    pub fn fits(self, others: impl IntoIterator<Item = Self>) -> Result<(), &'static str> {
        let Self { buffer, stream, offset, stride } = self;
        if buffer >= 4 || stream >= 4 || offset >= 512 || (offset | stride) % 4 != 0 {
            return Err("a feedback slot is out of range");
        }
        for other in others.into_iter().filter(|other| other.buffer == buffer) {
            if (other.stream, other.stride) != (stream, stride) {
                return Err("the slots of a feedback buffer differ in their stream or stride");
            } else if other.offset == offset {
                return Err("two outputs share a feedback slot");
            }
        }
        Ok(())
    }
}
