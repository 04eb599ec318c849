//! From programs to text.

use std::fmt;

use heaviside_isa::{Address, LabelledListing};
use heaviside_lift::Program;
use heaviside_types::{CbufSlot, CodePart, Environment, GuestState, Inquiry, Options, Query};

use super::{ListedPipeline, base, header, name};
use crate::{GuestProgram, ProgramHeader};

impl fmt::Display for ListedPipeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", format!(".pipeline {}", name::escape(&self.name)).trim_end())?;
        for ((stage, state), mut said) in self.stages.iter().zip(self.implied_states()) {
            for program in GuestProgram::all(*stage, state) {
                write_program(f, &program, state, &mut said)?;
            }
        }
        Ok(())
    }
}

/// `said` is the state that needs no directive, or has had one.
fn write_program(
    f: &mut fmt::Formatter<'_>,
    program: &GuestProgram,
    state: &GuestState,
    said: &mut GuestState,
) -> fmt::Result {
    let (stage, part) = (program.stage, program.part);
    writeln!(f, "\n.program {} {}", program.kind(), program.hash())?;
    if let Some((shader_type, own)) = ProgramHeader::shader_type(stage, part).zip(program.header) {
        for operands in header::directives(shader_type, own) {
            writeln!(f, ".header {operands}")?;
        }
    }
    let mut code = LabelledListing::new(&program.words, base(stage, part, state));
    let mut table = Vec::new();
    if code.jumps_to_addresses() {
        for (slot, word) in control_constants(program, state) {
            if said.constant(slot).is_none()
                && let Some(label) = code.label(Address(word))
            {
                said.constants.insert(slot, word);
                table.push(format!(".constant {slot} {label}"));
            }
        }
    }
    let directives = if part == CodePart::Main { state.directives(said) } else { Vec::new() };
    directives.iter().chain(&table).try_for_each(|line| writeln!(f, "{line}"))?;
    write!(f, "{code}")
}

/// The words other than zero that decide where the program jumps.
fn control_constants(program: &GuestProgram, state: &GuestState) -> Vec<(CbufSlot, u32)> {
    let mut answers = Vec::new();
    let env = &mut Inquiry::new(state, &mut answers);
    drop(Program::default().discover(env, program.stage, program.part, &Options::default()));
    let constant = |(query, word)| match query {
        Query::Constant(slot) if word != 0 => Some((slot, word)),
        _ => None,
    };
    let mut constants = Vec::from_iter(answers.into_iter().filter_map(constant));
    constants.sort_unstable();
    constants
}
