//! Debug information, which is added to a finished module and so can change no instruction of it.

mod names;

use heaviside_ir::GuestAddress;
use heaviside_types::{Error, Reflection};
use spirv::{Op as Spv, SourceLanguage};

use crate::Writer;
use crate::assembler::{HEADER_WORDS, Id, MAX_BOUND, MAX_WORDS, within_limit};
use crate::section::Section;
use crate::types::MAIN;

const BOUND: usize = 3;
/// What fits in an `OpSource` after its operands, with a word to spare for the closing zero.
const MAX_PIECE_BYTES: usize = 4 * (MAX_WORDS - 5);

/// The guest's side of a module.
pub struct DebugInfo<'a> {
    /// The name of the module's function.
    pub name: &'a str,
    /// The name and the text of each listing.
    pub files: &'a [(String, String)],
    /// The file of an instruction, and its line there.
    pub line: &'a dyn Fn(GuestAddress) -> (usize, u32),
    /// The instruction that the stores of the outputs belong to, as they follow all others.
    pub exit: Option<GuestAddress>,
}

/// The offset, the operation and the words of each instruction.
fn instructions(words: &[u32]) -> impl Iterator<Item = (usize, Option<Spv>, &[u32])> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let (offset, first) = (next, *words.get(next)?);
        next += (first as usize >> 16).max(1);
        Some((offset, Spv::from_u32(first & 0xffff), words.get(offset..next)?))
    })
}

impl Writer {
    /// The module that was written last, with names, its sources, and lines if its IR had origins.
    ///
    /// # Errors
    ///
    /// If it has no room for the ids of the files.
    pub fn with_debug_info(
        &self,
        module: &[u32],
        reflection: &Reflection,
        info: &DebugInfo,
    ) -> Result<Vec<u32>, Error> {
        let annotations = HEADER_WORDS + self.asm.preamble.len() + self.asm.modes.len();
        let (declarations, code) = module.split_at(module.len() - self.asm.code.len());
        let (first_file, mut out) = (module[BOUND], Section::default());
        out.extend(&declarations[..annotations]);
        out[BOUND] += info.files.len() as u32;
        within_limit(out[BOUND] as usize, MAX_BOUND as usize)?;

        for ((name, text), file) in info.files.iter().zip(first_file..) {
            out.put_text(Spv::String, &[file], name, &[]);
            write_source(&mut out, file, text);
        }
        out.put_text(Spv::Name, &[MAIN], info.name, &[]);
        for (id, name) in self.names(&declarations[annotations..], reflection) {
            out.put_text(Spv::Name, &[id], &name, &[]);
        }
        out.extend(&declarations[annotations..]);
        self.write_lines(&mut out, code, first_file, info);
        Ok(out.to_vec())
    }

    fn write_lines(&self, out: &mut Section, code: &[u32], first_file: Id, info: &DebugInfo) {
        let origins = &self.asm.origins;
        let last_of_guest = origins.iter().rposition(|run| run.1.is_some());
        let (mut stated, mut follows_merge, mut is_in_main) = (None, false, true);
        for (offset, op, words) in instructions(code) {
            let run = origins.partition_point(|run| run.0 <= offset).checked_sub(1);
            let origin = match op {
                // A line ends with its block, and these come before the first instruction of one.
                Some(Spv::Label | Spv::Function | Spv::FunctionParameter | Spv::FunctionEnd) => {
                    is_in_main &= op != Some(Spv::FunctionEnd);
                    stated = None;
                    None
                }
                // Nothing may come between a merge and its branch.
                _ if follows_merge || op == Some(Spv::Phi) => stated,
                _ if is_in_main && run > last_of_guest => info.exit,
                _ => run.and_then(|run| origins[run].1),
            };
            match origin.map(info.line) {
                _ if origin == stated => {}
                Some((file, line)) => out.put(Spv::Line, [first_file + file as u32, line, 1]),
                None => out.put(Spv::NoLine, []),
            }
            out.extend(words);
            stated = origin;
            follows_merge = matches!(op, Some(Spv::SelectionMerge | Spv::LoopMerge));
        }
    }
}

/// A listing is ASCII, so it can be cut anywhere.
fn write_source(out: &mut Section, file: Id, text: &str) {
    let mut pieces = text.as_bytes().chunks(MAX_PIECE_BYTES).map(String::from_utf8_lossy);
    let first = pieces.next().unwrap_or_default();
    out.put_text(Spv::Source, &[SourceLanguage::Unknown as u32, 0, file], &first, &[]);
    pieces.for_each(|piece| out.put_text(Spv::SourceContinued, &[], &piece, &[]));
}
