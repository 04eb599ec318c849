//! What a plan's modules and its schedule agree on. All places and lengths count words.

use crate::Topology;

/// The threads of a workgroup. Every device has so many.
pub const GROUP_THREADS: u32 = 128;
/// A dispatch is cut into rows of so many workgroups, since a device need not take more than 65,535.
pub const ROW_GROUPS: u32 = 1 << 15;

/// What a pipeline fixes of the size of its draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// The primitives that the draw's vertices make.
    pub input: Topology,
    /// The record of one of those vertices.
    pub vertex_words: u32,
    /// The threads for each of those primitives.
    pub invocations: u32,
    /// The records of all the vertices that one such thread may emit.
    pub emitted_words: u32,
    /// The primitives that it makes.
    pub output: Topology,
    /// How many it may make for one stream.
    pub max_primitives: u32,
    /// The streams that are drawn or captured.
    pub streams: u32,
}

impl Shape {
    /// One thread's list for one stream, which has the record of each vertex of each primitive.
    pub const fn list_words(&self) -> u32 {
        self.max_primitives * self.output.vertices()
    }
}

/// A word of the parameters. A *divisor* is followed by its [`inverse`].
#[derive(Clone, Copy, Debug)]
pub enum Parameter {
    /// A divisor: the vertices or indices of an instance.
    Vertices = 0,
    /// A divisor: the primitives of an instance if nothing restarts, which is the most that it can have.
    Primitives = 2,
    /// A divisor: the vertices from one primitive to the next.
    Advance = 4,
    VertexThreads = 6,
    PrimitiveThreads,
    BaseVertex,
    BaseInstance,
    DrawIndex,
    Connection,
    LastVertexProvokes,
    /// Zero without indices.
    IndexBytes,
    IndexOffset,
    Restarts,
    RestartIndex,
    /// The rest are places in the scratch buffer. Here each primitive has the start of its run, and
    /// its number in that run, doubled, plus one if it is the last.
    Runs,
    /// A record for each thread of the vertex program.
    VertexRecords,
    /// Those of each thread of the geometry program.
    EmittedRecords,
    /// For each stream and thread: how many primitives it has made, and how many come before them.
    Counts,
    /// For each thread and stream, a [list](Shape::list_words).
    Lists,
    /// For each vertex that is drawn: its record, and the number of the primitive that it came from.
    Drawn,
    /// The offset and the size, in bytes, of each feedback buffer.
    Feedback,
    /// An [`AttributeWord`] row for each location.
    Attributes = Self::Feedback as isize + 8,
}

/// A word of an attribute's parameters.
#[derive(Clone, Copy, Debug)]
pub enum AttributeWord {
    Offset = 0,
    Stride = 1,
    /// A divisor.
    Divisor = 2,
    Encoding = 4,
    /// A word for each component: its first bit, and from bit 8 its size.
    Components = 5,
}

impl AttributeWord {
    const COUNT: u32 = Self::Components as u32 + 4;

    /// Its place among the parameters.
    pub const fn of(self, location: u8) -> u32 {
        Parameter::Attributes as u32 + location as u32 * Self::COUNT + self as u32
    }
}

/// A word at the start of the scratch buffer.
#[derive(Clone, Copy, Debug)]
pub enum Header {
    /// A `VkDrawIndirectCommand`.
    DrawArguments = 0,
    /// The primitives of an instance whose indices restart.
    Primitives = 4,
    /// For each stream, the vertices that its feedback buffers have room for.
    Captured = 5,
    /// For each of those buffers, the word at which this draw begins.
    FeedbackStarts = 9,
    End = 13,
}

/// The high word of a product with this is the quotient, or one less. The IR has no 32-bit division.
pub const fn inverse(divisor: u32) -> u32 {
    match u32::MAX.checked_div(divisor) {
        Some(inverse) => inverse,
        None => 0,
    }
}
