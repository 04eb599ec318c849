//! `heaviside disasm`

use std::io::{self, BufWriter, Write};

use anyhow::Result;
use heaviside::CodePart;
use heaviside::listing::ListedPipeline;
use heaviside_import::Text;
use heaviside_isa::Listing;

use crate::input::{Inputs, Pipeline, Program};
use crate::status::{Status, warn};

/// Print each stage's instructions, as far as its end marker
#[derive(clap::Args)]
pub struct Arguments {
    /// Print headers, state and labels too, as `asm` and `--replace` read them
    #[arg(long)]
    full: bool,
    #[command(flatten)]
    inputs: Inputs,
}

pub fn run(Arguments { full, inputs }: &Arguments) -> Result<Status> {
    let mut out = BufWriter::new(io::stdout().lock());
    if *full {
        return inputs.for_each_pipeline(|pipeline| print_in_full(&mut out, pipeline));
    }
    inputs.for_each_code(|name, program| {
        if let Some(status) = report_if_empty(name, program) {
            return Ok(status);
        }
        for guest in program.guest_programs() {
            let (part, hash) = (guest.part(), guest.hash());
            let title = if part == CodePart::Main { program.stage.name() } else { "vertex A" };
            let words = Vec::from_iter(program.words(part));
            writeln!(out, "// {}: {title}\n// hash {hash}\n{}", Text(name), Listing(&words))?;
        }
        out.flush()?;
        Ok(Status::Success)
    })
}

fn report_if_empty(name: &str, program: &Program) -> Option<Status> {
    let is_empty = program.words(CodePart::Main).next().is_none();
    is_empty
        .then(|| Status::Failed.report(format_args!("{name}: {} stage: no code", program.stage)))
}

fn print_in_full(out: &mut impl Write, pipeline: &Pipeline) -> Result<Status> {
    let Pipeline { name, programs, missing, .. } = pipeline;
    if let Some(status) = programs.iter().find_map(|it| report_if_empty(name, it)) {
        return Ok(status);
    }
    if let Some(missing) = missing {
        warn(format_args!("{name}: the listing has a default where {missing}"));
    }
    writeln!(out, "{}", ListedPipeline::of(name, &pipeline.guest()))?;
    out.flush()?;
    Ok(Status::Success)
}
