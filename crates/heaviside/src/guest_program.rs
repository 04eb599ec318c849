//! One guest program, apart from the memory around it, and its hash.

use std::fmt;

use heaviside_isa::header::Header;
use heaviside_isa::{Address, Extent, instruction_words};
use heaviside_types::{CodePart, CodeRange, Environment, Stage, Switch};
use twox_hash::XxHash3_64;

use crate::{ProgramHeader, linking};

/// How far a program is followed. The hash depends on this, so it never changes.
const MAX_WORDS: usize = 2 << 20;
const READ_AHEAD_BYTES: usize = 4096;
const WORD_BYTES: usize = Address::WORD_BYTES as usize;

/// The name of a guest program: the same in every release, and wherever the program was found.
///
/// It is XXH3-64 of the header, and of the instructions as far as the last that can be reached. It
/// prints as 16 hexadecimal digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ProgramHash(pub u64);

impl ProgramHash {
    /// The hash that is written as `text`: 16 digits in any case, with or without `0x`.
    pub fn parse(text: &str) -> Option<Self> {
        let digits = text.strip_prefix("0x").or(text.strip_prefix("0X")).unwrap_or(text);
        let is_hash = digits.len() == 16 && digits.bytes().all(|it| it.is_ascii_hexdigit());
        u64::from_str_radix(digits, 16).ok().filter(|_| is_hash).map(Self)
    }
}

impl fmt::Display for ProgramHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

/// A copy of one program of a stage, through its end marker.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GuestProgram {
    pub(crate) stage: Stage,
    pub(crate) part: CodePart,
    pub(crate) header: Option<Header>,
    pub(crate) words: Vec<u64>,
    /// How many of the words the hash covers.
    reachable: usize,
}

impl GuestProgram {
    /// Reads a program. Any bytes will do: nothing is checked.
    pub fn read(stage: Stage, part: CodePart, environment: &dyn Environment) -> Self {
        let start = ProgramHeader::bytes_in(stage);
        let mut bytes = linking::code(environment, part, start as u32).into_owned();
        let (header, mut is_exhausted) = (Header::parse(&bytes), false);
        let extent = Extent::of(|index| {
            let end = start + WORD_BYTES * (Some(index).filter(|&it| it < MAX_WORDS)? + 1);
            while bytes.len() < end && !is_exhausted {
                let piece = environment.code(part, bytes.len() as u32);
                is_exhausted = piece.is_empty();
                bytes.extend_from_slice(&piece[..piece.len().min(READ_AHEAD_BYTES)]);
            }
            bytes.get(..end)?.last_chunk().copied().map(u64::from_le_bytes)
        });
        let words = bytes.get(start..).unwrap_or_default().as_chunks().0.iter();
        let words = words.take(extent.marked).copied().map(u64::from_le_bytes).collect();
        Self { stage, part, header, words, reachable: extent.reachable }
    }

    /// Reads the programs of a stage, in the order in which they run.
    pub fn all(stage: Stage, environment: &dyn Environment) -> Vec<Self> {
        let has_both = stage == Stage::Vertex && environment.switch(Switch::VertexA);
        let parts = has_both.then_some(CodePart::VertexA).into_iter().chain([CodePart::Main]);
        parts.map(|part| Self::read(stage, part, environment)).collect()
    }

    /// Which program of its stage it is.
    pub fn part(&self) -> CodePart {
        self.part
    }

    /// Its hash.
    pub fn hash(&self) -> ProgramHash {
        let words = instruction_words(&self.words[..self.reachable]).map(|(_, word)| word);
        ProgramHash(XxHash3_64::oneshot(&join(self.header, words)))
    }

    /// Its header, if it is a graphics program, and its code.
    pub fn to_bytes(&self) -> Vec<u8> {
        join(self.header, self.words.iter().copied())
    }

    /// How many of those bytes decide its hash.
    pub(crate) fn hashed_bytes(&self) -> u32 {
        (ProgramHeader::bytes_in(self.stage) + WORD_BYTES * self.reachable) as u32
    }

    /// What a listing calls it.
    pub(crate) fn kind(&self) -> &'static str {
        kind(self.stage, self.part)
    }
}

pub(crate) fn kind(stage: Stage, part: CodePart) -> &'static str {
    if part == CodePart::Main { stage.name() } else { part.name() }
}

/// How much of one program a module depends on.
pub(crate) fn bytes_of(code: &mut CodeRange, part: CodePart) -> &mut u32 {
    match part {
        CodePart::Main => &mut code.main_bytes,
        CodePart::VertexA => &mut code.vertex_a_bytes,
    }
}

pub(crate) fn join(header: Option<Header>, words: impl IntoIterator<Item = u64>) -> Vec<u8> {
    let mut bytes = header.map_or(Vec::new(), |it| it.to_bytes().to_vec());
    words.into_iter().for_each(|word| bytes.extend(word.to_le_bytes()));
    bytes
}
