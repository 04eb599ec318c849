//! deko3d's shader modules, which the uam compiler writes.
//!
//! ```text
//! control section   "DKSH", header bytes, control bytes, code bytes, offset of programs, count
//!                   64 bytes for each program
//! code section      machine code and compiler constants, at the offsets that programs give
//! ```
//!
//! A module does not say how its programs are paired or drawn, so each stands alone.

use std::ops::Range;
use std::sync::Arc;

use heaviside::{
    CbufSlot, CodePart, Environment, GuestDriver, NumberKind, NumberKinds, ProgramHeader, Stage,
    Switch, TessDomain, TessSpacing, TextureSource, Topology, VertexInput,
};

use crate::{Assumed, Item, Pipeline, Supplement};

const MAGIC: &[u8] = b"DKSH";
const HEADER_WORDS: usize = 6;
const PROGRAM_WORDS: usize = 16;
const MOST_PROGRAMS: u32 = 4096;
/// By the number that a program gives as its type.
const STAGES: [Stage; 6] = [
    Stage::Vertex,
    Stage::Fragment,
    Stage::Geometry,
    Stage::TessControl,
    Stage::TessEval,
    Stage::Compute,
];

/// Why some bytes are not a module.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// They do not start with `DKSH`.
    #[error("not a .dksh module")]
    WrongMagic,
    /// The named part does not lie within its section, or the file.
    #[error("the .dksh module is cut or damaged: its {0} is out of bounds")]
    OutOfBounds(&'static str),
    /// The named field has a value with no meaning.
    #[error("the .dksh module has an unknown {0}: {1}")]
    Unknown(&'static str, u32),
    /// It has this many programs, which is over the limit.
    #[error("the .dksh module has {0} programs, where the limit is {MOST_PROGRAMS}")]
    TooManyPrograms(u32),
}

/// One program of a module.
#[derive(Clone, Debug)]
pub struct Program {
    stage: Stage,
    section: Arc<[u8]>,
    entry: u32,
    constants: Range<usize>,
    state: State,
    supplement: Supplement,
}

/// What a module records for a program of each stage.
#[derive(Clone, Copy, Debug)]
enum State {
    Plain,
    VertexA { entry: u32 },
    Tessellation { domain: TessDomain, spacing: TessSpacing, clockwise: bool },
    Fragment { early_tests: bool },
    Compute { workgroup: [u32; 3], shared_bytes: u32, local_bytes: u32 },
}

/// Whether a file that starts with these bytes claims to be a module.
pub fn recognizes(start: &[u8]) -> bool {
    start.starts_with(MAGIC)
}

/// The programs of a module.
pub fn parse(file: &[u8]) -> Result<Vec<Program>, Error> {
    if !recognizes(file) {
        return Err(Error::WrongMagic);
    }
    let header = file.get(..4 * HEADER_WORDS).ok_or(Error::OutOfBounds("header"))?;
    let [_, _, control_bytes, code_bytes, table_offset, count] = words::<HEADER_WORDS>(header);
    let control = &file[span(file, 0, control_bytes.into(), "control section")?];
    let section: Arc<[u8]> = file[span(file, control_bytes, code_bytes.into(), "code")?].into();
    let table_bytes = u64::from(count) * 4 * PROGRAM_WORDS as u64;
    let table = &control[span(control, table_offset, table_bytes, "table of programs")?];
    if count > MOST_PROGRAMS {
        return Err(Error::TooManyPrograms(count));
    }
    table.chunks(4 * PROGRAM_WORDS).map(|record| Program::new(words(record), &section)).collect()
}

/// Each program is a pipeline of its own, named after the file.
pub(crate) fn items(stem: &str, file: &[u8], supplement: &Supplement) -> Result<Vec<Item>, Error> {
    let programs = parse(file)?;
    let lone = programs.iter().filter_map(|program| Assumed::for_lone(program.stage));
    let mut items =
        supplement.assumptions(&lone.chain([Assumed::TextureKinds]).collect::<Vec<_>>());
    let is_numbered = programs.len() > 1;
    for (index, program) in programs.into_iter().enumerate() {
        let name = if is_numbered { format!("{stem}/{index}") } else { stem.to_owned() };
        let program = Program { supplement: supplement.clone(), ..program };
        let stages = vec![(program.stage, Box::new(program) as _)];
        items.push(Item::Pipeline(Pipeline { name, stages, missing: None }));
    }
    Ok(items)
}

fn words<const N: usize>(bytes: &[u8]) -> [u32; N] {
    let (words, _) = bytes.as_chunks();
    std::array::from_fn(|index| u32::from_le_bytes(words[index]))
}

fn span(within: &[u8], start: u32, bytes: u64, what: &'static str) -> Result<Range<usize>, Error> {
    let end = u64::from(start) + bytes;
    (end <= within.len() as u64)
        .then_some(start as usize..end as usize)
        .ok_or(Error::OutOfBounds(what))
}

impl Program {
    fn new(record: [u32; PROGRAM_WORDS], section: &Arc<[u8]>) -> Result<Self, Error> {
        let [kind, mut entry, _registers, constants, constant_bytes, _scratch, state @ ..] = record;
        let stage = *STAGES.get(kind as usize).ok_or(Error::Unknown("program type", kind))?;
        let code_at = |entry| span(section, entry, 1, "entry point").map(|it| &section[it.start..]);
        let code = code_at(entry)?;
        let state = match (stage, state) {
            (Stage::Vertex, [mut second, registers, ..]) if registers != 0 => {
                code_at(second)?;
                // The headers say which of the two programs is vertex A.
                let role = ProgramHeader::parse(code).and_then(|header| header.role());
                if role == Some((Stage::Vertex, CodePart::VertexA)) {
                    std::mem::swap(&mut entry, &mut second);
                }
                State::VertexA { entry: second }
            }
            (Stage::TessEval, [register, ..]) => {
                let (domain, spacing) = (register & 3, register >> 4 & 3);
                State::Tessellation {
                    domain: TessDomain::from_code(domain)
                        .ok_or(Error::Unknown("domain", domain))?,
                    spacing: TessSpacing::from_code(spacing)
                        .ok_or(Error::Unknown("spacing", spacing))?,
                    clockwise: register >> 8 & 3 == 3,
                }
            }
            (Stage::Fragment, [flags, ..]) => State::Fragment { early_tests: flags & 0xff00 != 0 },
            (Stage::Compute, [x, y, z, shared_bytes, low_local, high_local, ..]) => {
                let local_bytes = low_local.saturating_add(high_local);
                State::Compute { workgroup: [x, y, z], shared_bytes, local_bytes }
            }
            _ => State::Plain,
        };
        let constants = span(section, constants, constant_bytes.into(), "block of constants")?;
        Ok(Self {
            stage,
            section: Arc::clone(section),
            entry,
            constants,
            state,
            supplement: Supplement::default(),
        })
    }

    /// The stage that it is for.
    pub fn stage(&self) -> Stage {
        self.stage
    }

    fn entry(&self, part: CodePart) -> Option<u32> {
        match (part, self.state) {
            (CodePart::Main, _) => Some(self.entry),
            (CodePart::VertexA, State::VertexA { entry }) => Some(entry),
            (CodePart::VertexA, _) => None,
        }
    }
}

impl Environment for Program {
    fn code(&self, part: CodePart, offset: u32) -> &[u8] {
        let start = self.entry(part).and_then(|entry| entry.checked_add(offset));
        start.and_then(|start| self.section.get(start as usize..)).unwrap_or_default()
    }

    fn code_address(&self, part: CodePart) -> u32 {
        self.entry(part).unwrap_or(0)
    }

    fn driver(&self) -> GuestDriver {
        GuestDriver::Deko3d
    }

    fn constant(&self, slot: CbufSlot) -> Option<u32> {
        let word = self.section[self.constants.clone()].get(slot.offset.into()..)?.first_chunk()?;
        (slot.buffer == 1).then_some(u32::from_le_bytes(*word))
    }

    fn switch(&self, switch: Switch) -> bool {
        matches!(
            (switch, self.state),
            (Switch::VertexA, State::VertexA { .. })
                | (Switch::TessClockwise, State::Tessellation { clockwise: true, .. })
                | (Switch::EarlyDepthTest, State::Fragment { early_tests: true })
        ) || (switch, self.stage) == (Switch::GeometryFollows, Stage::TessControl)
    }

    fn workgroup_size(&self) -> [u32; 3] {
        if let State::Compute { workgroup, .. } = self.state { workgroup } else { [1; 3] }
    }

    fn shared_memory_bytes(&self) -> u32 {
        if let State::Compute { shared_bytes, .. } = self.state { shared_bytes } else { 0 }
    }

    fn local_memory_bytes(&self) -> u32 {
        if let State::Compute { local_bytes, .. } = self.state { local_bytes } else { 0 }
    }

    fn texture_kinds(&self, _: &TextureSource) -> NumberKinds {
        self.supplement.texture_kinds.unwrap_or(NumberKinds::FLOAT)
    }

    fn vertex_input(&self, _: u8) -> VertexInput {
        self.supplement.attribute_kind.unwrap_or(VertexInput::Float)
    }

    fn target_kind(&self, _: u8) -> NumberKind {
        self.supplement.target_kind.unwrap_or(NumberKind::Float)
    }

    fn topology(&self) -> Topology {
        self.supplement.topology.unwrap_or(Topology::Triangles)
    }

    fn tess_domain(&self) -> TessDomain {
        match self.state {
            State::Tessellation { domain, .. } => domain,
            _ => TessDomain::Triangles,
        }
    }

    fn tess_spacing(&self) -> TessSpacing {
        match self.state {
            State::Tessellation { spacing, .. } => spacing,
            _ => TessSpacing::Equal,
        }
    }
}
