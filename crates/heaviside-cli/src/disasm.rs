//! `heaviside disasm`

use std::io::{self, BufWriter, Write};

use anyhow::Result;
use heaviside::CodePart;
use heaviside_import::Text;
use heaviside_isa::Listing;

use crate::input::Inputs;
use crate::status::Status;

/// Print each stage's instructions, as far as its end marker
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    inputs: Inputs,
}

pub fn run(arguments: &Arguments) -> Result<Status> {
    let mut out = BufWriter::new(io::stdout().lock());
    arguments.inputs.for_each_code(|name, program| {
        let (name, stage) = (Text(name), program.stage);
        let [vertex_a, main] =
            [CodePart::VertexA, CodePart::Main].map(|part| Vec::from_iter(program.words(part)));
        if main.is_empty() {
            return Ok(Status::Failed.report(format_args!("{name}: {stage} stage: no code")));
        }
        if !vertex_a.is_empty() {
            writeln!(out, "// {name}: vertex A\n{}", Listing(&vertex_a))?;
        }
        writeln!(out, "// {name}: {stage}\n{}", Listing(&main))?;
        out.flush()?;
        Ok(Status::Success)
    })
}
