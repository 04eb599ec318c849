//! The `heaviside` program. Each command has a module with its arguments and a `run` function.

mod asm;
mod bench;
mod cache;
mod compile;
mod diff;
mod disasm;
mod info;
mod input;
mod ir;
mod names;
mod picture;
mod reduce;
mod replacements;
mod replay;
mod status;
mod threads;
mod translation;
mod triage;
mod warm;
mod ways;

use std::process::ExitCode;

use clap::Parser;

use crate::status::{Status, is_closed_pipe};

/// Recompiles NVIDIA Maxwell shaders to Vulkan SPIR-V.
#[derive(Parser)]
#[command(name = "heaviside", version, after_help = status::HELP)]
enum Command {
    Compile(compile::Arguments),
    Disasm(disasm::Arguments),
    Asm(asm::Arguments),
    Ir(ir::Arguments),
    Replay(replay::Arguments),
    Triage(triage::Arguments),
    Reduce(reduce::Arguments),
    Bench(bench::Arguments),
    Info(info::Arguments),
    Warm(warm::Arguments),
    Cache(cache::Arguments),
    Diff(diff::Arguments),
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Compile(arguments) => compile::run(&arguments),
        Command::Disasm(arguments) => disasm::run(&arguments),
        Command::Asm(arguments) => asm::run(&arguments),
        Command::Ir(arguments) => ir::run(&arguments),
        Command::Replay(arguments) => replay::run(&arguments),
        Command::Triage(arguments) => triage::run(&arguments),
        Command::Reduce(arguments) => reduce::run(&arguments),
        Command::Bench(arguments) => bench::run(&arguments),
        Command::Info(arguments) => info::run(&arguments),
        Command::Warm(arguments) => warm::run(arguments),
        Command::Cache(arguments) => cache::run(&arguments),
        Command::Diff(arguments) => diff::run(&arguments),
    };
    outcome.unwrap_or_else(|error| conclude(&error)).into()
}

fn conclude(error: &anyhow::Error) -> Status {
    if is_closed_pipe(error) { Status::Success } else { Status::Unusable.report(error) }
}
