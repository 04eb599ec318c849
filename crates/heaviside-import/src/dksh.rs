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
    CbufSlot, CodePart, Environment, GuestDriver, GuestState, NumberKinds, ProgramHeader, Stage,
    Switch, TessDomain, TessSpacing, TextureSource,
};

use crate::{Assumed, Item, Pipeline, Supplement};

const MAGIC: &[u8] = b"DKSH";
const HEADER_WORDS: usize = 6;
const PROGRAM_WORDS: usize = 16;
const MAX_PROGRAMS: u32 = 4096;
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
    #[error("the .dksh module has {0} programs, where the limit is {MAX_PROGRAMS}")]
    TooManyPrograms(u32),
}

/// One program of a module.
#[derive(Clone, Debug)]
pub struct Program {
    stage: Stage,
    section: Arc<[u8]>,
    constants: Range<usize>,
    /// Its code addresses are the entry points within the section.
    state: GuestState,
    texture_kinds: NumberKinds,
}

/// Whether a file that starts with these bytes claims to be a module.
pub fn recognizes(start: &[u8]) -> bool {
    start.starts_with(MAGIC)
}

/// The programs of a module.
pub fn parse(file: &[u8]) -> Result<Vec<Program>, Error> {
    programs(file, &Supplement::default())
}

fn programs(file: &[u8], supplement: &Supplement) -> Result<Vec<Program>, Error> {
    if !recognizes(file) {
        return Err(Error::WrongMagic);
    }
    let header = file.get(..4 * HEADER_WORDS).ok_or(Error::OutOfBounds("header"))?;
    let [_, _, control_bytes, code_bytes, table_offset, count] = words::<HEADER_WORDS>(header);
    let control = &file[span(file, 0, control_bytes.into(), "control section")?];
    let section: Arc<[u8]> = file[span(file, control_bytes, code_bytes.into(), "code")?].into();
    let table_bytes = u64::from(count) * 4 * PROGRAM_WORDS as u64;
    let table = &control[span(control, table_offset, table_bytes, "table of programs")?];
    if count > MAX_PROGRAMS {
        return Err(Error::TooManyPrograms(count));
    }
    table
        .chunks(4 * PROGRAM_WORDS)
        .map(|record| Program::new(words(record), &section, supplement))
        .collect()
}

/// Each program is a pipeline of its own, named after the file.
pub(crate) fn items(stem: &str, file: &[u8], supplement: &Supplement) -> Result<Vec<Item>, Error> {
    let programs = programs(file, supplement)?;
    let lone = programs.iter().filter_map(|program| Assumed::for_lone(program.stage));
    let mut items =
        supplement.assumptions(&lone.chain([Assumed::TextureKinds]).collect::<Vec<_>>());
    let is_numbered = programs.len() > 1;
    for (index, program) in programs.into_iter().enumerate() {
        let name = if is_numbered { format!("{stem}/{index}") } else { stem.to_owned() };
        let stages = vec![(program.stage, Box::new(program) as _)];
        items.push(Item::Pipeline(Pipeline { name, stages, missing: None, key: None }));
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
    fn new(
        record: [u32; PROGRAM_WORDS],
        section: &Arc<[u8]>,
        supplement: &Supplement,
    ) -> Result<Self, Error> {
        let [kind, mut entry, _registers, constants, constant_bytes, _scratch, rest @ ..] = record;
        let stage = *STAGES.get(kind as usize).ok_or(Error::Unknown("program type", kind))?;
        let code_at = |entry| span(section, entry, 1, "entry point").map(|it| &section[it.start..]);
        let code = code_at(entry)?;
        let mut state = GuestState { driver: GuestDriver::Deko3d, ..supplement.draw() };
        match (stage, rest) {
            (Stage::Vertex, [mut second, registers, ..]) if registers != 0 => {
                code_at(second)?;
                // The headers say which of the two programs is vertex A.
                let role = ProgramHeader::parse(code).and_then(|header| header.role());
                if role == Some((Stage::Vertex, CodePart::VertexA)) {
                    std::mem::swap(&mut entry, &mut second);
                }
                state.code_address[1] = second;
                state.set(Switch::VertexA, true);
            }
            (Stage::TessControl, _) => state.set(Switch::GeometryFollows, true),
            (Stage::TessEval, [register, ..]) => {
                let (domain, spacing) = (register & 3, register >> 4 & 3);
                state.tess_domain =
                    TessDomain::from_code(domain).ok_or(Error::Unknown("domain", domain))?;
                state.tess_spacing =
                    TessSpacing::from_code(spacing).ok_or(Error::Unknown("spacing", spacing))?;
                state.set(Switch::TessClockwise, register >> 8 & 3 == 3);
            }
            (Stage::Fragment, [flags, ..]) => {
                state.set(Switch::EarlyDepthTest, flags & 0xff00 != 0)
            }
            (Stage::Compute, [x, y, z, shared_bytes, low_local, high_local, ..]) => {
                (state.workgroup_size, state.shared_memory_bytes) = ([x, y, z], shared_bytes);
                state.local_memory_bytes = low_local.saturating_add(high_local);
            }
            _ => {}
        }
        state.code_address[0] = entry;
        let constants = span(section, constants, constant_bytes.into(), "block of constants")?;
        let texture_kinds = supplement.texture_kinds.unwrap_or(NumberKinds::FLOAT);
        Ok(Self { stage, section: Arc::clone(section), constants, state, texture_kinds })
    }

    /// The stage that it is for.
    pub fn stage(&self) -> Stage {
        self.stage
    }
}

impl Environment for Program {
    fn code(&self, part: CodePart, offset: u32) -> &[u8] {
        let exists = part == CodePart::Main || self.switch(Switch::VertexA);
        let start = self.code_address(part).checked_add(offset).filter(|_| exists);
        start.and_then(|start| self.section.get(start as usize..)).unwrap_or_default()
    }

    fn fallback(&self) -> Option<&dyn Environment> {
        Some(&self.state)
    }

    fn constant(&self, slot: CbufSlot) -> Option<u32> {
        let word = self.section[self.constants.clone()].get(slot.offset.into()..)?.first_chunk()?;
        (slot.buffer == 1).then_some(u32::from_le_bytes(*word))
    }

    fn texture_kinds(&self, _: &TextureSource) -> NumberKinds {
        self.texture_kinds
    }
}
