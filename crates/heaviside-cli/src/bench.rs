//! `heaviside bench`
//!
//! Tools that count machine instructions subtract two runs with different numbers of rounds. So
//! a round holds nothing but translations, and the finer figures come from two extra passes.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Display;
use std::hint::black_box;
use std::io::{self, Write};
use std::num::NonZeroU32;
use std::time::{Duration, Instant};

use anyhow::Result;
use heaviside::{CodePart, Observer, Phase, Translator};

use crate::input::{Inputs, Program};
use crate::status::Status;
use crate::translation::TranslationFlags;

/// Time the translation of each distinct stage, on one thread
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    inputs: Inputs,
    /// How many times to translate each stage
    #[arg(long, value_name = "N", default_value = "10")]
    rounds: NonZeroU32,
    #[command(flatten)]
    translation: TranslationFlags,
}

struct PhaseClock {
    last: Instant,
    spent: BTreeMap<Phase, Duration>,
}

impl Observer for PhaseClock {
    fn phase_ended(&mut self, phase: Phase, _: Option<&dyn Display>) {
        let spent = self.last.elapsed();
        *self.spent.entry(phase).or_default() += spent;
        self.last = Instant::now();
    }
}

pub fn run(arguments: &Arguments) -> Result<Status> {
    let Arguments { inputs, rounds, translation } = arguments;
    let programs = distinct_programs(inputs)?;
    let mut translator = translation.translator(translation.profile()?);

    let start = Instant::now();
    for _ in 0..rounds.get() {
        for (name, program) in &programs {
            let result = translator.translate(program.stage, &*program.environment);
            if let Err(error) = black_box(&result) {
                return Ok(Status::Failed.report(format_args!("{name}: {error}")));
            }
        }
    }
    let round = start.elapsed() / rounds.get();

    let (instructions, times) = time_each(&mut translator, &programs)?;
    let phases = time_phases(&mut translator, &programs)?;
    let percentile = |rank: usize| times[(times.len() * rank).div_ceil(100) - 1];
    let each = round.as_secs_f64() * 1e9 / instructions as f64;
    let mut out = io::stdout().lock();
    writeln!(out, "{} stages, {instructions} guest instructions, {rounds} rounds", programs.len())?;
    writeln!(out, "per round              {round:.2?}")?;
    writeln!(out, "per guest instruction  {each:.1}ns")?;
    writeln!(out, "per shader             p50 {:.1?}, p99 {:.1?}", percentile(50), percentile(99))?;
    let total: Duration = phases.values().sum();
    for (phase, spent) in phases {
        writeln!(out, "  {phase:<20} {:4.1}%", 100.0 * spent.div_duration_f64(total))?;
    }
    Ok(Status::Success)
}

/// Stages are distinct by their code, and take the state of the first pipeline that holds them.
fn distinct_programs(inputs: &Inputs) -> Result<Vec<(String, Program)>> {
    let (mut programs, mut seen) = (Vec::new(), HashSet::new());
    for pipeline in inputs.pipelines() {
        let pipeline = pipeline?;
        for program in pipeline.programs {
            let code = |part| program.environment.code(part, 0).to_vec();
            if seen.insert([CodePart::Main, CodePart::VertexA].map(code)) {
                programs.push((pipeline.name.clone(), program));
            }
        }
    }
    Ok(programs)
}

/// The guest instructions of all stages, and each stage's time in rising order.
fn time_each(
    translator: &mut Translator,
    programs: &[(String, Program)],
) -> Result<(u64, Vec<Duration>)> {
    let (mut instructions, mut times) = (0, Vec::with_capacity(programs.len()));
    for (_, program) in programs {
        let start = Instant::now();
        let shader = translator.translate(program.stage, &*program.environment)?;
        times.push(start.elapsed());
        instructions += u64::from(shader.reflection().code.instructions);
    }
    times.sort();
    Ok((instructions, times))
}

fn time_phases(
    translator: &mut Translator,
    programs: &[(String, Program)],
) -> Result<BTreeMap<Phase, Duration>> {
    let mut clock = PhaseClock { last: Instant::now(), spent: BTreeMap::new() };
    for (_, program) in programs {
        clock.last = Instant::now();
        translator.translate_observed(program.stage, &*program.environment, &mut clock)?;
    }
    Ok(clock.spent)
}
