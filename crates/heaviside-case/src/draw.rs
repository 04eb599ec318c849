//! The fixed-function state of a graphics case.

use heaviside::plan::Connection;
use heaviside::{
    CompareFunction, ImageFormat, NumberKind, TessDomain, TessSpacing, Topology, VertexInput,
};
use serde::{Deserialize, Serialize};

use crate::Bytes;

/// A draw. Every field has a default, which together draw nothing to no target.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Draw {
    /// How vertices make primitives.
    pub topology: DrawTopology,
    /// Whether each two triangles stand for one of the guest's quads.
    pub quads_split: bool,
    /// Whether a primitive's last vertex gives its flat values, and not its first.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub last_vertex_provokes: bool,
    /// The vertices of an instance, or its indices.
    pub vertices: u32,
    /// The indices, to each of which `base_vertex` is added.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub indices: Option<Indices>,
    /// The instances.
    pub instances: u32,
    /// The number of the first vertex, which also indexes the attributes.
    pub base_vertex: u32,
    /// The number of the first instance.
    pub base_instance: u32,
    /// Whether the driver's draw parameters are missing from constant buffer 0.
    pub host_draw_parameters: bool,
    /// The vertex attributes. Any other is disabled.
    pub attributes: Vec<VertexAttribute>,
    /// The vertices of an input patch.
    pub patch_vertices: u32,
    /// The tessellator's state.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tessellation: Option<Tessellation>,
    /// The addresses of the attributes that a passthrough geometry stage does not copy.
    pub passthrough_exclusions: Vec<u16>,
    /// The buffers of transform feedback.
    pub feedback: Vec<FeedbackBuffer>,
    /// The range of clip-space z.
    pub depth_range: DepthRange,
    /// Whether positions are in clip space. Otherwise they are in pixels.
    pub viewport_transform: bool,
    /// Each viewport's x, y, width and height, in guest pixels. Without any, one covers the targets.
    pub viewports: Vec<[f32; 4]>,
    /// The point size register.
    pub point_size: f32,
    /// Whether that register overrides the size that a program writes.
    pub fixed_point_size: bool,
    /// Whether the Y direction register reads -1.
    pub y_negated: bool,
    /// Whether fragment y counts from the last row.
    pub flip_fragment_y: bool,
    /// The width and height of the targets, in guest pixels.
    pub size: [u32; 2],
    /// The layers of each target.
    pub layers: u32,
    /// How many host pixels make a guest pixel, along each axis.
    pub target_scale: u32,
    /// The colour targets.
    pub targets: Vec<Target>,
    /// Whether there is a depth target.
    pub depth: bool,
    /// What that is cleared to.
    pub depth_clear: f32,
    /// The test that a fragment's depth must pass against it.
    pub depth_test: CompareFunction,
    /// Whether that test comes before the fragment program.
    pub early_depth_test: bool,
    /// The test of target 0's alpha.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alpha_test: Option<AlphaTest>,
    /// Whether the fragment program dithers alpha into coverage.
    pub dithered_alpha_to_coverage: bool,
    /// Whether target 0 becomes `output0 * output1 + target * (1 - output1)`.
    pub dual_source_blend: bool,
}

impl Default for Draw {
    fn default() -> Self {
        Self {
            topology: DrawTopology::Triangles,
            quads_split: false,
            last_vertex_provokes: false,
            vertices: 0,
            indices: None,
            instances: 1,
            base_vertex: 0,
            base_instance: 0,
            host_draw_parameters: false,
            attributes: Vec::new(),
            patch_vertices: 0,
            tessellation: None,
            passthrough_exclusions: Vec::new(),
            feedback: Vec::new(),
            depth_range: DepthRange::ZeroToOne,
            viewport_transform: true,
            viewports: Vec::new(),
            point_size: 1.0,
            fixed_point_size: false,
            y_negated: false,
            flip_fragment_y: false,
            size: [1, 1],
            layers: 1,
            target_scale: 1,
            targets: Vec::new(),
            depth: false,
            depth_clear: 1.0,
            depth_test: CompareFunction::Always,
            early_depth_test: false,
            alpha_test: None,
            dithered_alpha_to_coverage: false,
            dual_source_blend: false,
        }
    }
}

impl Draw {
    /// The size of a colour target's pixel: four channels of 32 bits.
    pub const TARGET_PIXEL_BYTES: u64 = 16;
    /// The size of a depth target's pixel.
    pub const DEPTH_PIXEL_BYTES: u64 = 4;

    /// The width and height of the targets, in host pixels.
    pub fn host_size(&self) -> [u32; 2] {
        self.size.map(|side| side.saturating_mul(self.target_scale))
    }

    /// The host pixels of a target, over all its layers.
    pub fn host_pixels(&self) -> u64 {
        let [width, height] = self.host_size().map(u64::from);
        (width * height).saturating_mul(self.layers.into())
    }

    /// The primitives that reach the geometry stage.
    pub fn primitives(&self) -> Topology {
        match self.topology {
            DrawTopology::Points => Topology::Points,
            DrawTopology::Lines | DrawTopology::LineStrip => Topology::Lines,
            DrawTopology::Triangles | DrawTopology::TriangleStrip | DrawTopology::TriangleFan => {
                Topology::Triangles
            }
            DrawTopology::LinesAdjacency | DrawTopology::LineStripAdjacency => {
                Topology::LinesAdjacency
            }
            DrawTopology::TrianglesAdjacency | DrawTopology::TriangleStripAdjacency => {
                Topology::TrianglesAdjacency
            }
            DrawTopology::Patches => match self.tessellation {
                Some(Tessellation { domain: TessDomain::Isolines, .. }) => Topology::Lines,
                _ => Topology::Triangles,
            },
        }
    }
}

/// How vertices make primitives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum DrawTopology {
    Points,
    Lines,
    LineStrip,
    Triangles,
    TriangleStrip,
    LinesAdjacency,
    TrianglesAdjacency,
    Patches,
    TriangleFan,
    LineStripAdjacency,
    TriangleStripAdjacency,
}

impl DrawTopology {
    /// Which vertices its primitives share.
    pub fn connection(self) -> Connection {
        match self {
            Self::LineStrip
            | Self::TriangleStrip
            | Self::LineStripAdjacency
            | Self::TriangleStripAdjacency => Connection::Strip,
            Self::TriangleFan => Connection::Fan,
            _ => Connection::List,
        }
    }
}

impl From<Topology> for DrawTopology {
    /// The list of such primitives.
    fn from(primitives: Topology) -> Self {
        match primitives {
            Topology::Points => Self::Points,
            Topology::Lines => Self::Lines,
            Topology::LinesAdjacency => Self::LinesAdjacency,
            Topology::Triangles => Self::Triangles,
            Topology::TrianglesAdjacency => Self::TrianglesAdjacency,
        }
    }
}

/// The indices of a draw.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Indices {
    /// The size of one: 1, 2 or 4.
    pub bytes: u32,
    /// The index that names no vertex, and starts the topology afresh.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub restart: Option<u32>,
    /// All of them.
    pub data: Bytes,
}

impl Indices {
    /// Each index, or `None` for a restart.
    pub fn iter(&self) -> impl Iterator<Item = Option<u32>> + '_ {
        let number =
            |bytes: &[u8]| bytes.iter().rfold(0, |high, &byte| high << 8 | u32::from(byte));
        let numbers = self.data.chunks_exact(self.bytes.max(1) as usize).map(number);
        numbers.map(|index| (Some(index) != self.restart).then_some(index))
    }
}

/// The range of clip-space z, over w.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DepthRange {
    /// As in Vulkan.
    ZeroToOne,
    /// As in OpenGL.
    MinusOneToOne,
}

/// The values of one vertex attribute.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct VertexAttribute {
    /// Its number, 0 to 31.
    pub location: u8,
    /// What the program reads.
    #[serde(rename = "type")]
    pub input: VertexInput,
    /// The format of an element, if it is not four components at their widest.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub format: Option<ImageFormat>,
    /// Whether each instance has an element, and not each vertex.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub per_instance: bool,
    /// The elements.
    #[serde(default)]
    pub data: Bytes,
}

impl VertexAttribute {
    /// An attribute with four components for each vertex.
    pub fn new(location: u8, input: VertexInput, data: Bytes) -> Self {
        Self { location, input, format: None, per_instance: false, data }
    }

    /// The format of an element, unless it is disabled. Components have 32 bits at their widest, except
    /// that no host scales more than 16. A scaled attribute has the format of its integers.
    pub fn element(&self) -> Option<ImageFormat> {
        let widest = match self.input {
            VertexInput::Float => ImageFormat::Rgba32f,
            VertexInput::Sint => ImageFormat::Rgba32i,
            VertexInput::Uint => ImageFormat::Rgba32ui,
            VertexInput::Sscaled => ImageFormat::Rgba16i,
            VertexInput::Uscaled => ImageFormat::Rgba16ui,
            _ => return None,
        };
        Some(self.format.unwrap_or(widest))
    }

    /// The bytes of an element.
    pub fn stride(&self) -> u32 {
        self.element().map_or(0, ImageFormat::bytes)
    }
}

/// A colour target.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Target {
    /// The numbers that it holds.
    #[serde(rename = "type")]
    pub kind: NumberKind,
    /// What it holds at first.
    #[serde(default)]
    pub clear: [f64; 4],
}

/// The tessellator's state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tessellation {
    /// What it subdivides.
    pub domain: TessDomain,
    /// How it rounds its levels.
    pub spacing: TessSpacing,
    /// GLSL's `cw`.
    #[serde(default)]
    pub clockwise: bool,
}

/// A test of target 0's alpha.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct AlphaTest {
    /// How alpha must compare with the reference.
    pub compare: CompareFunction,
    /// The reference.
    pub reference: f32,
}

/// A buffer that captures the outputs of the last stage before the rasterizer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FeedbackBuffer {
    /// Its number, 0 to 3.
    pub buffer: u8,
    /// The geometry stream that feeds it, 0 to 3.
    #[serde(default)]
    pub stream: u8,
    /// The bytes from one vertex's record to the next.
    pub stride: u16,
    /// For each word of a record, the address of the attribute that goes there, or none.
    pub attributes: Vec<Option<u16>>,
    /// Its size. It holds zeros at first.
    pub bytes: u32,
}
