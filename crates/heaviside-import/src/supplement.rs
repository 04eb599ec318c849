//! What files lack, and how a user makes up for it.

use std::fmt;

use heaviside::{
    GuestDriver, GuestState, NumberKind, NumberKinds, ProgramHeader, Stage, Topology, VertexInput,
};

/// Answers for files that lack them. What a file does hold is never overridden.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Supplement {
    /// The guest's driver. By default NVN, which retail games use.
    pub driver: Option<GuestDriver>,
    /// The numbers that textures of unknown format may hold. By default floats.
    pub texture_kinds: Option<NumberKinds>,
    /// The format of vertex attributes. By default floats.
    pub attribute_kind: Option<VertexInput>,
    /// The numbers in colour targets. By default floats.
    pub target_kind: Option<NumberKind>,
    /// The primitives that reach a lone program. By default triangles.
    pub topology: Option<Topology>,
    /// The stage of a dump that has no header.
    pub stage: Option<Stage>,
    /// The header of a graphics dump that has none.
    pub header: Option<[u8; ProgramHeader::BYTES]>,
    /// The workgroup of a compute dump.
    pub workgroup: Option<[u32; 3]>,
    /// The shared memory of a compute dump. By default the 48 KiB that the guest has at most.
    pub shared_bytes: Option<u32>,
    /// The local memory of a compute dump. By default 4 KiB.
    pub local_bytes: Option<u32>,
}

impl Supplement {
    pub(crate) const SHARED_BYTES: u32 = heaviside_isa::ASSUMED_SHARED_BYTES;
    pub(crate) const LOCAL_BYTES: u32 = heaviside_isa::ASSUMED_LOCAL_BYTES;

    /// The draw of a file that records none.
    pub(crate) fn draw(&self) -> GuestState {
        let usual = GuestState::default();
        GuestState {
            vertex_input: self.attribute_kind.map_or(usual.vertex_input, |it| [it; _]),
            target_kind: self.target_kind.map_or(usual.target_kind, |it| [it; _]),
            topology: self.topology.unwrap_or(usual.topology),
            ..usual
        }
    }

    /// A report for each of `lacking` that this does not make up for.
    pub(crate) fn assumptions(&self, lacking: &[Assumed]) -> Vec<crate::Item> {
        let is_assumed = |assumed: &Assumed| match assumed {
            Assumed::Driver => self.driver.is_none(),
            Assumed::TextureKinds => self.texture_kinds.is_none(),
            Assumed::Topology => self.topology.is_none(),
            Assumed::MemorySizes => self.shared_bytes.is_none() || self.local_bytes.is_none(),
            Assumed::DrawState => self.attribute_kind.is_none() || self.target_kind.is_none(),
        };
        lacking.iter().copied().filter(is_assumed).map(crate::Item::Assumed).collect()
    }
}

/// A default that stands for an answer which a file lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Assumed {
    /// See [`Supplement::driver`].
    Driver,
    /// See [`Supplement::texture_kinds`].
    TextureKinds,
    /// See [`Supplement::topology`].
    Topology,
    /// See [`Supplement::shared_bytes`] and [`Supplement::local_bytes`].
    MemorySizes,
    /// Attributes and targets hold floats, and other draw state has its default.
    DrawState,
}

impl Assumed {
    /// The draw state that matters to a program of this stage which stands alone.
    pub(crate) fn for_lone(stage: Stage) -> Option<Self> {
        match stage {
            Stage::Vertex | Stage::Fragment => Some(Self::DrawState),
            Stage::Geometry => Some(Self::Topology),
            _ => None,
        }
    }
}

impl fmt::Display for Assumed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Driver => "the guest driver is not recorded: assuming NVN",
            Self::TextureKinds => "not every texture's format is recorded: assuming floats",
            Self::Topology => "the topology is not recorded: assuming triangles",
            Self::MemorySizes => {
                "memory sizes are not recorded: assuming 48 KiB shared, 4 KiB local"
            }
            Self::DrawState => "attribute and target formats are not recorded: assuming floats",
        })
    }
}

/// An answer for which no default would do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Missing {
    /// See [`Supplement::header`].
    #[error("the graphics dump has no program header")]
    Header,
    /// See [`Supplement::workgroup`].
    #[error("the compute dump has no workgroup size")]
    Workgroup,
    /// One of the two.
    #[error("the dump has neither a program header nor a workgroup size")]
    HeaderOrWorkgroup,
}
