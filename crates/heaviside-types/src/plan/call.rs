//! A guest's draw, as far as a plan needs to know it.

use crate::ImageFormat;

coded_enum! {
    /// How a run of vertices makes primitives.
    #[non_exhaustive]
    pub enum Connection {
        /// Each primitive has vertices of its own.
        List = 0 "list",
        /// Each shares all but its last with the one before.
        Strip = 1 "strip",
        /// All triangles share the first vertex.
        Fan = 2 "fan",
    }
}

coded_enum! {
    /// What the bits of an attribute's components stand for, where the program reads a float.
    #[non_exhaustive]
    pub enum Encoding {
        /// A float of 32 or 16 bits, or one of 11 or 10 without a sign.
        Float = 0 "float",
        /// A fraction from 0 to 1.
        Unorm = 1 "unorm",
        /// A fraction from -1 to 1.
        Snorm = 2 "snorm",
    }
}

/// One component of an attribute, within its element.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Component {
    /// Its lowest bit.
    pub first_bit: u8,
    /// Its size, up to 32. With none it reads 0, or 1 if it is the fourth.
    pub bits: u8,
}

/// Where the elements of a vertex attribute lie in its [buffer](crate::PlanBuffer::Attribute).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AttributeFetch {
    /// The bytes from the start of the binding to the first element. Nothing need be aligned.
    pub offset: u32,
    /// The bytes from one element to the next.
    pub stride: u32,
    /// How many instances share an element, or 0 if each vertex has one.
    pub divisor: u32,
    /// Ignored where the [input](crate::VertexInput) is an integer, or a scaled one.
    pub encoding: Encoding,
    /// The components.
    pub components: [Component; 4],
}

impl AttributeFetch {
    /// Elements with no gaps between them, whose components have these sizes in bits.
    pub fn packed(encoding: Encoding, sizes: [u8; 4]) -> Self {
        let mut next = 0u8;
        let components = sizes.map(|bits| {
            let first_bit = next;
            next = next.saturating_add(bits);
            Component { first_bit, bits }
        });
        Self { offset: 0, stride: next.div_ceil(8).into(), divisor: 0, encoding, components }
    }
}

impl From<ImageFormat> for AttributeFetch {
    /// Elements of this format, with no gaps between them.
    fn from(format: ImageFormat) -> Self {
        let encoding = match format.name() {
            name if name.ends_with('f') => Encoding::Float,
            name if name.ends_with("snorm") => Encoding::Snorm,
            _ => Encoding::Unorm,
        };
        Self::packed(encoding, format.bits())
    }
}

impl Default for AttributeFetch {
    fn default() -> Self {
        Self::packed(Encoding::Float, [0; 4])
    }
}

/// Where the indices of a draw lie in their [buffer](crate::PlanBuffer::Indices).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Indices {
    /// The size of one: 1, 2 or 4.
    pub bytes: u32,
    /// The bytes from the start of the binding to the first. It is a multiple of their size.
    pub offset: u32,
    /// The index that ends a run of vertices, if one does.
    pub restart: Option<u32>,
}

/// The part of a [feedback buffer](crate::PlanBuffer::Feedback) that may be filled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FeedbackRange {
    /// The bytes from the start of the binding: a multiple of four.
    pub offset: u32,
    /// Its size.
    pub bytes: u32,
}

/// The arguments of a guest's draw. Start from the default, which draws one instance of nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DrawCall {
    /// How the vertices make the primitives that [`Environment::topology`](crate::Environment::topology) names.
    pub connection: Connection,
    /// Whether the graphics pipeline takes flat inputs from a primitive's last vertex, and not its first.
    pub last_vertex_provokes: bool,
    /// The vertices or indices of an instance.
    pub vertices: u32,
    /// The instances.
    pub instances: u32,
    /// The number of the first vertex, or what is added to each index.
    pub base_vertex: u32,
    /// The number of the first instance.
    pub base_instance: u32,
    /// The draw's number among several.
    pub draw_index: u32,
    /// The indices, if it has any.
    pub indices: Option<Indices>,
    /// The attributes, by location.
    pub attributes: [AttributeFetch; 32],
    /// The buffers of transform feedback.
    pub feedback: [FeedbackRange; 4],
}

impl Default for DrawCall {
    fn default() -> Self {
        Self {
            connection: Connection::List,
            last_vertex_provokes: false,
            vertices: 0,
            instances: 1,
            base_vertex: 0,
            base_instance: 0,
            draw_index: 0,
            indices: None,
            attributes: Default::default(),
            feedback: Default::default(),
        }
    }
}
