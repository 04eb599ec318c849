//! The guest's listing as the source of a module.

use heaviside_ir::GuestAddress;
use heaviside_isa::{Address, Instruction, LabelledListing, Opcode, instruction_words};
use heaviside_spirv::{DebugInfo, Writer};
use heaviside_types::{CodePart, CodeRange, Environment, Error, Reflection};

use crate::guest_program::bytes_of;
use crate::{GuestProgram, ProgramHeader};

/// The title and the hash.
const LINES_BEFORE_CODE: u32 = 2;

/// The module that `writer` wrote last, with debug information. A module of no guest's gets only names.
#[cold]
pub(crate) fn add(
    writer: &Writer,
    spirv: &[u32],
    reflection: &mut Reflection,
    guest: Option<&dyn Environment>,
) -> Result<Vec<u32>, Error> {
    let stage = reflection.stage;
    let programs = guest.map_or(Vec::new(), |it| GuestProgram::all(stage, it));
    let code = Vec::from_iter(programs.iter().map(|it| depend_on(it, &mut reflection.code)));
    let files = Vec::from_iter(programs.iter().zip(&code).map(|(program, code)| {
        let listing = LabelledListing::without_labels(code);
        let text = format!("// {}\n// hash {}\n{listing}", program.kind(), program.hash());
        (format!("{}.sass", name(program)), text)
    }));
    let line = |GuestAddress { part, address }| {
        let file = programs.iter().position(|it| it.part == part).unwrap_or(0);
        let scheduling_words = address / Address::GROUP_BYTES;
        (file, LINES_BEFORE_CODE + address / Address::WORD_BYTES - scheduling_words)
    };
    let info = DebugInfo {
        name: &programs.last().map_or(stage.name().into(), name),
        files: &files,
        line: &line,
        exit: code.last().and_then(|it| last_exit(it)),
    };
    writer.with_debug_info(spirv, reflection, &info)
}

fn name(program: &GuestProgram) -> String {
    format!("{}_{}", program.kind(), program.hash())
}

/// Widens `range` to all that the program's hash covers, and gives the words within it. Only those are
/// in the key of a cached module.
fn depend_on<'a>(program: &'a GuestProgram, range: &mut CodeRange) -> &'a [u64] {
    let bytes = bytes_of(range, program.part);
    *bytes = program.hashed_bytes().max(*bytes);
    let end = Address(*bytes - ProgramHeader::bytes_in(program.stage) as u32);
    &program.words[..end.word().min(program.words.len())]
}

fn last_exit(code: &[u64]) -> Option<GuestAddress> {
    let is_exit = |word| Instruction::decode(word).is_some_and(|it| it.opcode() == Opcode::Exit);
    let (address, _) = instruction_words(code).rfind(|&(_, word)| is_exit(word))?;
    Some(GuestAddress { part: CodePart::Main, address: address.0 })
}
