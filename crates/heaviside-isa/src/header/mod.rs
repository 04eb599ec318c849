//! The shader program header, which precedes the code of every graphics program.
//!
//! The layout is that of NVIDIA's "Shader Program Header Specification" (open-gpu-doc).

mod builder;
mod field;

pub use builder::HeaderBuilder;
pub use field::HeaderField;

/// The kind of program that a header announces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShaderType {
    /// Vertex A, which computes the position and may cull.
    VertexA = 0,
    /// Vertex B.
    Vertex = 1,
    /// Tessellation control.
    TessControl = 2,
    /// Tessellation evaluation.
    TessEval = 3,
    /// Geometry.
    Geometry = 4,
    /// Fragment.
    Fragment = 5,
}

/// The primitives that a geometry program emits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutputTopology {
    /// Points.
    Points = 1,
    /// Line strips.
    LineStrip = 6,
    /// Triangle strips.
    TriangleStrip = 7,
}

/// How the rasterizer supplies one component to a fragment program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PixelInput {
    /// It does not.
    Unused = 0,
    /// The provoking vertex's value.
    Constant = 1,
    /// The value divided by w, interpolated on the screen.
    Perspective = 2,
    /// The value, interpolated on the screen.
    ScreenLinear = 3,
}

/// A bit for each 32-bit component of attribute space, by its address divided by four.
pub type AttributeMap = [u32; 8];

/// The header's twenty words.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Header(pub [u32; 20]);

/// The first bit and the length of a field.
type Place = (u32, u32);

const LAYOUT: Place = (0, 5);
const VERSION: Place = (5, 5);
const SHADER_TYPE: Place = (10, 4);
const MULTIPLE_TARGETS: Place = (14, 1);
const PASSTHROUGH: Place = (24, 1);
const STREAM_MASK: Place = (28, 4);
const LOCAL_LOW_BYTES: Place = (32, 24);
const PATCH_ATTRIBUTES: Place = (56, 8);
const LOCAL_HIGH_BYTES: Place = (64, 24);
const THREADS_PER_PRIMITIVE: Place = (88, 8);
const CALL_STACK_BYTES: Place = (96, 24);
const OUTPUT_TOPOLOGY: Place = (120, 4);
const MAX_OUTPUT_VERTICES: Place = (128, 12);
const COLOR_MASK: Place = (576, 32);
const WRITES_SAMPLE_MASK: Place = (608, 1);
const WRITES_DEPTH: Place = (609, 1);

// The first bits of the maps.
const INPUT_MAP: u32 = 160;
const OUTPUT_MAP: u32 = 400;
const PIXEL_SYSTEM_VALUES: u32 = 464;
/// The maps with two bits a component, for generics, colours and texture coordinates: the first bit
/// of each, and the indices of its attributes.
const PIXEL_MAPS: [(u32, std::ops::Range<u8>); 3] =
    [(192, 0x20..0xa0), (448, 0xa0..0xa8), (480, 0xc0..0xe8)];

/// The components that a fragment program's map of system values covers.
const PIXEL_SYSTEM_INDICES: std::ops::Range<u8> = 0xb0..0xc0;

/// Where a fragment program's header says how it receives the varying at four times `index`.
fn pixel_input_place(index: u8) -> Option<Place> {
    let (first, indices) = PIXEL_MAPS.into_iter().find(|(_, indices)| indices.contains(&index))?;
    Some((first + 2 * u32::from(index - indices.start), 2))
}

impl Header {
    /// The size of a header.
    pub const BYTES: usize = 80;

    /// The header at the start of `bytes`, if there are enough.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let (words, _) = bytes.get(..Self::BYTES)?.as_chunks();
        Some(Self(std::array::from_fn(|index| u32::from_le_bytes(words[index]))))
    }

    /// The header as it precedes the code.
    pub fn to_bytes(&self) -> [u8; Self::BYTES] {
        std::array::from_fn(|index| self.0[index / 4].to_le_bytes()[index % 4])
    }

    fn bits(&self, (first, count): Place) -> u32 {
        let word = |index: u32| u64::from(self.0.get(index as usize).copied().unwrap_or(0));
        let pair = word(first / 32) | word(first / 32 + 1) << 32;
        (pair >> (first % 32) & ((1 << count) - 1)) as u32
    }

    /// The kind of program.
    pub fn shader_type(&self) -> Option<ShaderType> {
        use ShaderType::*;
        let types = [VertexA, Vertex, TessControl, TessEval, Geometry, Fragment];
        types.get(self.bits(SHADER_TYPE) as usize).copied()
    }

    /// Whether each colour target gets an output of its own. Otherwise all get the first.
    pub fn multiple_targets(&self) -> bool {
        self.bits(MULTIPLE_TARGETS) != 0
    }

    /// Whether a geometry program only sets the layer or viewport of its input primitive.
    pub fn is_passthrough(&self) -> bool {
        self.bits(PASSTHROUGH) != 0
    }

    /// A bit for each stream that a geometry program emits to.
    pub fn stream_mask(&self) -> u32 {
        self.bits(STREAM_MASK)
    }

    /// The bytes of local memory that a thread has.
    pub fn local_memory_bytes(&self) -> u32 {
        self.bits(LOCAL_LOW_BYTES) + self.bits(LOCAL_HIGH_BYTES)
    }

    /// The bytes that a thread has for its control stack, beside its local memory.
    pub fn call_stack_bytes(&self) -> u32 {
        self.bits(CALL_STACK_BYTES)
    }

    /// The 32-bit components that a tessellation control program writes for each patch.
    pub fn patch_attributes(&self) -> u32 {
        self.bits(PATCH_ATTRIBUTES)
    }

    /// The output vertices of a patch, or the invocations of a geometry program.
    pub fn threads_per_primitive(&self) -> u32 {
        self.bits(THREADS_PER_PRIMITIVE)
    }

    /// The primitives that a geometry program emits.
    pub fn output_topology(&self) -> Option<OutputTopology> {
        use OutputTopology::*;
        [Points, LineStrip, TriangleStrip]
            .into_iter()
            .find(|t| *t as u32 == self.bits(OUTPUT_TOPOLOGY))
    }

    /// The most vertices that it emits.
    pub fn max_output_vertices(&self) -> u32 {
        self.bits(MAX_OUTPUT_VERTICES)
    }

    /// The attributes that the program reads.
    pub fn inputs(&self) -> AttributeMap {
        if self.shader_type() != Some(ShaderType::Fragment) {
            return self.map(INPUT_MAP);
        }
        let mut map = [0; 8];
        map[0] = self.bits((INPUT_MAP, 32));
        map[5] = self.bits((PIXEL_SYSTEM_VALUES, 16)) << 16;
        for (first, indices) in PIXEL_MAPS {
            // Two vectors at a time: one bit for each two-bit mode that is not zero.
            for (pair, index) in (0..).zip(indices.step_by(8)) {
                let modes = self.bits((first + 16 * pair, 16));
                let used = [(1, 0x3333), (2, 0x0f0f), (4, 0x00ff)]
                    .into_iter()
                    .fold((modes | modes >> 1) & 0x5555, |used, (shift, mask)| {
                        (used | used >> shift) & mask
                    });
                map[usize::from(index / 32)] |= used << (index % 32);
            }
        }
        // Either face's colours arrive at the front colours' addresses.
        map[5] |= (map[5] & 0xff) << 8;
        map
    }

    /// The attributes that a program other than a fragment program writes.
    pub fn outputs(&self) -> AttributeMap {
        if self.shader_type() == Some(ShaderType::Fragment) { [0; 8] } else { self.map(OUTPUT_MAP) }
    }

    fn map(&self, first: u32) -> AttributeMap {
        let word = |index: u32| self.bits((first + 32 * index, if index == 7 { 16 } else { 32 }));
        std::array::from_fn(|index| word(index as u32))
    }

    /// How a fragment program receives the varying whose address is four times `index`.
    pub fn pixel_input(&self, index: u8) -> PixelInput {
        use PixelInput::*;
        [Unused, Constant, Perspective, ScreenLinear]
            [pixel_input_place(index).map_or(0, |place| self.bits(place)) as usize]
    }

    /// Four bits for each colour target: the components that a fragment program writes.
    pub fn color_mask(&self) -> u32 {
        self.bits(COLOR_MASK)
    }

    /// Whether it writes the sample mask.
    pub fn writes_sample_mask(&self) -> bool {
        self.bits(WRITES_SAMPLE_MASK) != 0
    }

    /// Whether it writes depth.
    pub fn writes_depth(&self) -> bool {
        self.bits(WRITES_DEPTH) != 0
    }
}
