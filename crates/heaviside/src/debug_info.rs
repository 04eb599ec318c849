//! The guest's listing as the source of a module.

use heaviside_ir::GuestAddress;
use heaviside_isa::{Address, Instruction, LabelledListing, Opcode};
use heaviside_spirv::{DebugInfo, Writer};
use heaviside_types::{CodePart, Environment, Error, Reflection};

use crate::GuestProgram;
use crate::guest_program::{bytes_of, header_bytes};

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
    // The names hold each program's hash, which may cover code that translation had no need of.
    for program in &programs {
        let bytes = bytes_of(&mut reflection.code, program.part);
        *bytes = program.hashed_bytes().max(*bytes);
    }
    let reflection = &*reflection;
    let files = Vec::from_iter(programs.iter().map(|program| {
        let listing = LabelledListing::without_labels(translated(program, reflection));
        let text = format!("// {}\n// hash {}\n{listing}", program.kind(), program.hash());
        (format!("{}.sass", name(program)), text)
    }));
    let line = |GuestAddress { part, address }| {
        let file = programs.iter().position(|it| it.part == part).unwrap_or(0);
        let scheduling_words = address / Address::GROUP_BYTES;
        (file, LINES_BEFORE_CODE + address / Address::WORD_BYTES - scheduling_words)
    };
    let main = programs.last();
    let info = DebugInfo {
        name: &main.map_or(stage.name().into(), name),
        files: &files,
        line: &line,
        exit: main.and_then(|it| last_exit(translated(it, reflection))),
    };
    writer.with_debug_info(spirv, reflection, &info)
}

fn name(program: &GuestProgram) -> String {
    format!("{}_{}", program.kind(), program.hash())
}

/// Only the code that was read is in the key of a cached module.
fn translated<'a>(program: &'a GuestProgram, reflection: &Reflection) -> &'a [u64] {
    let bytes = *bytes_of(&mut { reflection.code }, program.part);
    let end = Address(bytes.saturating_sub(header_bytes(program.stage) as u32));
    &program.words[..end.word().min(program.words.len())]
}

fn last_exit(code: &[u64]) -> Option<GuestAddress> {
    let mut addresses = (0..code.len()).map(Address::of_word).filter(|it| !it.is_scheduling());
    let is_exit = |it: &Address| {
        Instruction::decode(code[it.word()]).is_some_and(|it| it.opcode() == Opcode::Exit)
    };
    addresses.rfind(is_exit).map(|it| GuestAddress { part: CodePart::Main, address: it.0 })
}
