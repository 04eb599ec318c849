//! The test that two ways of running a case give different results.

use anyhow::{Result, ensure};
use heaviside_case::Case;
use heaviside_vulkan::Validation;

use super::process::Process;
use super::{Arguments, Test};
use crate::replay::{Engine, Interpreter, Vulkan};
use crate::ways::{Way, reading_all};

/// The fewest steps that the interpreter grants a smaller case.
const LEAST_STEP_BUDGET: u64 = 1 << 14;

/// Fails unless the results differ.
pub fn judge(arguments: &Arguments, way: Way, case: &Case) -> Result<()> {
    let (flags, case) = (&arguments.translation, &reading_all(case));
    let mut vulkan = Vulkan::new(flags, Validation::Off)?;
    let given = vulkan.run(case)?;
    let other = vulkan.run_way(way, case, &given)?;
    let differ =
        |other: &[_]| arguments.tolerance.changes(case, [&given.results, other]).next().is_some();
    ensure!(other.is_some_and(|it| differ(&it.results)), "{way} gives the same result");
    Ok(())
}

pub struct Disagreement {
    /// No driver comes back from a loop that never ends, so it is kept out of this process.
    judge: Process,
    /// If it can run the first case, it sifts out such loops far sooner than a timeout.
    sieve: Option<Interpreter>,
}

impl Disagreement {
    pub fn new(arguments: &Arguments, way: Way, first: &Case) -> Result<Self> {
        judge(arguments, way, first)?;
        let mut interpreter = Interpreter::new(arguments.translation.replacements());
        let sieve = interpreter.run(first).is_ok().then(|| {
            interpreter.step_budget = LEAST_STEP_BUDGET;
            while interpreter.run(first).is_err() {
                interpreter.step_budget *= 4;
            }
            interpreter
        });
        Ok(Self { judge: Process::of_judge(arguments.timeout, first)?, sieve })
    }
}

impl Test for Disagreement {
    fn holds(&mut self, case: &Case) -> Result<bool> {
        Ok(self.sieve.as_mut().is_none_or(|it| it.run(case).is_ok()) && self.judge.holds(case)?)
    }
}
