//! A function together with what it needs around it.

use heaviside_types::{
    Differences, FeedbackSlot, Stage, StorageSource, TessDomain, TessSpacing, Texture, Topology,
    Traits,
};

use crate::{Function, LocalArray, Port};

/// One stage: its code, its resources and its execution modes.
///
/// It prints as text, and parses from it.
//
// The fields are hidden because `heaviside` exports this type, and they are free to change. The resource
// tables may hold entries that no live instruction uses: the back end declares only the others.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Module {
    /// The code.
    #[doc(hidden)]
    pub function: Function,
    /// The rest.
    #[doc(hidden)]
    pub interface: Interface,
    /// The storage buffers, by [`BufferId`](crate::BufferId).
    #[doc(hidden)]
    pub buffers: Vec<StorageSource>,
    /// Each thread's arrays, likewise.
    #[doc(hidden)]
    pub arrays: Vec<LocalArray>,
    /// The textures, by [`TextureId`](crate::TextureId). The back end fills in `binding`, `read`
    /// and `written`.
    #[doc(hidden)]
    pub textures: Vec<Texture>,
    /// The outputs that transform feedback captures.
    #[doc(hidden)]
    pub feedback: Vec<(Port, FeedbackSlot)>,
    /// The inputs that a passthrough geometry stage copies, on a host that can do so itself.
    #[doc(hidden)]
    pub passthrough: Vec<Port>,
    /// The outputs that the next stage may read, which must exist even if they are never written.
    #[doc(hidden)]
    pub promised: Vec<Port>,
}

impl Module {
    /// Empties the module, and keeps its memory.
    #[doc(hidden)]
    pub fn reset(&mut self, stage: Stage) {
        let Self {
            function,
            interface,
            buffers,
            arrays,
            textures,
            feedback,
            passthrough,
            promised,
        } = self;
        function.clear();
        *interface = Interface { stage, ..Interface::default() };
        buffers.clear();
        arrays.clear();
        textures.clear();
        feedback.clear();
        passthrough.clear();
        promised.clear();
    }
}

/// The execution modes and sizes of a stage. Those of other stages are ignored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interface {
    /// The stage.
    pub stage: Stage,
    /// The threads of a workgroup.
    pub workgroup_size: [u32; 3],
    /// The length of [`Space::Shared`](crate::Space::Shared).
    pub shared_words: u32,
    /// The length of [`Space::Local`](crate::Space::Local).
    pub local_words: u32,
    /// The length of [`Space::Scratch`](crate::Space::Scratch).
    pub scratch_words: u32,
    /// Whether specialization constants stand for the workgroup's size and the first two lengths.
    pub specialized: bool,
    /// The modes of a tessellation stage.
    pub tessellation: Tessellation,
    /// The modes of a geometry stage.
    pub geometry: Geometry,
    /// Whether depth and stencil are tested before a fragment stage runs.
    pub early_depth_test: bool,
    /// Whether colour 1 is the second source of target 0.
    pub dual_source: bool,
    /// Whether threads communicate through buffers or images, so that these must be coherent.
    pub coherent: bool,
    /// Whether the host may contract and reorder arithmetic on singles and halves.
    pub relaxed: bool,
    /// Whether it may, although the translator itself gives nothing up.
    pub contracts: bool,
    /// The length of the sampler pool.
    pub sampler_pool: u32,
    /// The mode to request for 32-bit denormals. The back end ignores each operation's own.
    pub denormals_32: DenormalMode,
    /// The same for 64-bit denormals.
    pub denormals_64: DenormalMode,
    /// Traits that the back end cannot tell from the code.
    pub traits: Traits,
    /// The differences from the guest that are known so far.
    pub differences: Differences,
}

impl Default for Interface {
    fn default() -> Self {
        Self {
            stage: Stage::Compute,
            workgroup_size: [1; 3],
            shared_words: 0,
            local_words: 0,
            scratch_words: 0,
            specialized: false,
            tessellation: Tessellation {
                output_vertices: 1,
                domain: TessDomain::Triangles,
                spacing: TessSpacing::Equal,
                clockwise: false,
            },
            geometry: Geometry {
                input: Topology::Triangles,
                output: OutputPrimitive::TriangleStrip,
                max_vertices: 1,
                invocations: 1,
                passthrough: false,
            },
            early_depth_test: false,
            dual_source: false,
            coherent: false,
            relaxed: false,
            contracts: false,
            sampler_pool: 0,
            denormals_32: DenormalMode::Host,
            denormals_64: DenormalMode::Host,
            traits: Traits::empty(),
            differences: Differences::empty(),
        }
    }
}

/// The modes of the two tessellation stages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tessellation {
    /// The vertices that the control stage writes.
    pub output_vertices: u32,
    /// The evaluation stage's domain.
    pub domain: TessDomain,
    /// Its spacing.
    pub spacing: TessSpacing,
    /// Whether it declares `VertexOrderCw`.
    pub clockwise: bool,
}

/// The modes of a geometry stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Geometry {
    /// What it receives.
    pub input: Topology,
    /// What it emits.
    pub output: OutputPrimitive,
    /// The most vertices that it emits.
    pub max_vertices: u32,
    /// How often it runs for each primitive.
    pub invocations: u32,
    /// Whether the host copies the input primitive, as [`Module::passthrough`] lists.
    pub passthrough: bool,
}

named_enum! {
    /// What a geometry stage emits.
    pub enum OutputPrimitive {
        /// Points.
        Points = 0 "points",
        /// Line strips.
        LineStrip = 1 "line_strip",
        /// Triangle strips.
        TriangleStrip = 2 "triangle_strip",
    }
}

named_enum! {
    /// What a module asks the host to do with denormals.
    pub enum DenormalMode {
        /// Whatever the host does.
        Host = 0 "host",
        /// Flush them to zero.
        Flush = 1 "flush",
        /// Keep them.
        Preserve = 2 "preserve",
    }
}

impl OutputPrimitive {
    /// The primitive that passes through for an input, and its vertices without the adjacent ones.
    pub const fn passing(input: Topology) -> (Self, &'static [u32]) {
        match input {
            Topology::Points => (Self::Points, &[0]),
            Topology::Lines => (Self::LineStrip, &[0, 1]),
            Topology::LinesAdjacency => (Self::LineStrip, &[1, 2]),
            Topology::Triangles => (Self::TriangleStrip, &[0, 1, 2]),
            Topology::TrianglesAdjacency => (Self::TriangleStrip, &[0, 2, 4]),
        }
    }
}
