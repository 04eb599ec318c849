//! `heaviside ir`

use std::fmt::Display;
use std::io::{self, BufWriter, Write};

use anyhow::{Result, ensure};
use heaviside::{Observer, Phase};
use heaviside_import::Text;

use crate::input::Inputs;
use crate::status::Status;
use crate::translation::TranslationFlags;

/// The value of `--phase` that stands for the IR from which SPIR-V is written.
const FINAL: &str = "final";

/// Print each stage's IR after every phase that changes it
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    inputs: Inputs,
    /// Print it only after this phase, or with `final` only as it ends up
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    phase: Vec<String>,
    /// End each line in the address of the guest instruction that it comes from
    #[arg(long)]
    addresses: bool,
    #[command(flatten)]
    translation: TranslationFlags,
}

/// The IR of one stage after each phase.
#[derive(Default)]
struct Snapshots {
    wants_addresses: bool,
    phases: Vec<(Phase, Option<String>)>,
    rewrites: Vec<(&'static str, u32)>,
}

impl Observer for Snapshots {
    fn phase_ended(&mut self, phase: Phase, ir: Option<&dyn Display>) {
        self.phases.push((phase, ir.map(ToString::to_string)));
    }

    fn wants_addresses(&self) -> bool {
        self.wants_addresses
    }

    fn rewrite_fired(&mut self, name: &'static str, count: u32) {
        self.rewrites.push((name, count));
    }
}

impl Snapshots {
    fn print(&self, out: &mut impl Write, title: &str, wanted: &[String]) -> io::Result<()> {
        let asked = |name: &str| wanted.iter().any(|it| it == name);
        let mut current = None;
        for (phase, changed) in &self.phases {
            current = changed.as_ref().or(current);
            let shown = asked(phase.name()) || wanted.is_empty() && changed.is_some();
            if let Some(ir) = current.filter(|_| shown) {
                writeln!(out, "; {title}, after {phase}\n{ir}")?;
            }
        }
        if let Some(ir) = current.filter(|_| asked(FINAL)) {
            writeln!(out, "; {title}, {FINAL}\n{ir}")?;
        }
        for (name, count) in self.rewrites.iter().filter(|_| wanted.is_empty()) {
            writeln!(out, "; {name} fired {count} times")?;
        }
        Ok(())
    }
}

pub fn run(arguments: &Arguments) -> Result<Status> {
    let Arguments { inputs, phase: wanted, addresses, translation } = arguments;
    let known: Vec<_> = Phase::ALL.iter().map(|phase| phase.name()).chain([FINAL]).collect();
    for name in wanted {
        ensure!(
            known.contains(&name.as_str()),
            "`{name}` is none of the phases {}",
            known.join(", ")
        );
    }
    let mut translator = translation.translator(translation.profile()?);
    let mut out = BufWriter::new(io::stdout().lock());
    inputs.for_each_program(|name, program| {
        let mut snapshots = Snapshots { wants_addresses: *addresses, ..Snapshots::default() };
        let result =
            translator.translate_observed(program.stage, &*program.environment, &mut snapshots);
        let title = format!("{}: {}", Text(name), program.stage);
        snapshots.print(&mut out, &title, wanted)?;
        for guest in program.guest_programs() {
            writeln!(out, "; {title}, hash {}", guest.hash())?;
        }
        out.flush()?;
        Ok(result.map_or_else(
            |error| Status::Failed.report(format_args!("{name}: {error}")),
            |_| Status::Success,
        ))
    })
}
