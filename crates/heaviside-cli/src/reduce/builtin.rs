//! The tests that need no command.

use std::io::Write;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use heaviside::{ErrorKind, Shader, Stage, Translator};
use heaviside_case::Case;
use heaviside_vulkan::{Validation, translate};

use super::Test;
use crate::replay::{Engine, Interpreter, Vulkan};
use crate::translation::TranslationFlags;
use crate::ways::{Tolerance, Way, reading_all};

/// The fewest steps that the interpreter grants a smaller case.
const LEAST_STEP_BUDGET: u64 = 1 << 14;

/// A message without the numbers, which change as a case shrinks.
fn gist(message: &str) -> String {
    let words = message.lines().next().unwrap_or_default().split(' ');
    words.filter(|word| !word.contains(|it: char| it.is_ascii_digit())).collect()
}

pub struct Refusal {
    translator: Translator,
    reason: Reason,
}

type Reason = (ErrorKind, Option<Stage>, String);

fn refusal(translator: &mut Translator, case: &Case) -> Option<Reason> {
    let error = translate(translator, case).err()?;
    Some((error.kind(), error.stage(), gist(error.reason())))
}

impl Refusal {
    pub fn new(flags: &TranslationFlags, first: &Case) -> Result<Self> {
        let mut translator = flags.translator(flags.profile()?);
        let reason = refusal(&mut translator, first).context("its translation is not refused")?;
        Ok(Self { translator, reason })
    }
}

impl Test for Refusal {
    fn holds(&mut self, case: &Case) -> Result<bool> {
        Ok(refusal(&mut self.translator, case).is_some_and(|it| it == self.reason))
    }
}

pub struct Invalidity {
    translator: Translator,
    complaint: String,
}

/// What the validator says against the first module that it rejects.
fn complaint(shaders: &[Shader]) -> Result<Option<String>> {
    for shader in shaders {
        let mut command = Command::new("spirv-val");
        let environment = shader.oldest_vulkan();
        command.args(["--target-env", environment, "--uniform-buffer-standard-layout", "-"]);
        let command = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
        let mut child = command.spawn().context("--invalid needs spirv-val, of SPIRV-Tools")?;
        child.stdin.take().expect("it is piped").write_all(&shader.spirv_bytes())?;
        let output = child.wait_with_output()?;
        if !output.status.success() {
            return Ok(Some(gist(&String::from_utf8_lossy(&output.stderr))));
        }
    }
    Ok(None)
}

impl Invalidity {
    pub fn new(flags: &TranslationFlags, first: &Case) -> Result<Self> {
        let mut translator = flags.translator(flags.profile()?);
        let complaint = complaint(&translate(&mut translator, first)?)?;
        Ok(Self { translator, complaint: complaint.context("spirv-val accepts its modules")? })
    }
}

impl Test for Invalidity {
    fn holds(&mut self, case: &Case) -> Result<bool> {
        let shaders = translate(&mut self.translator, case).unwrap_or_default();
        Ok(complaint(&shaders)?.is_some_and(|it| it == self.complaint))
    }
}

pub struct Disagreement {
    vulkan: Vulkan,
    /// That of the other way, unless that is the interpreter.
    translator: Option<Translator>,
    /// If it can run the first case, it runs each one first. So no GPU meets a loop that never ends.
    interpreter: Option<Interpreter>,
    tolerance: Tolerance,
}

impl Disagreement {
    pub fn new(
        flags: &TranslationFlags,
        way: Way,
        tolerance: Tolerance,
        first: &Case,
    ) -> Result<Self> {
        let vulkan = Vulkan::new(flags, Validation::Off)?;
        let translator = way.translator(&vulkan.translator);
        let interpreter = match fitted_interpreter(flags, &reading_all(first)) {
            Err(error) if translator.is_none() => return Err(error),
            fitted => fitted.ok(),
        };
        let mut test = Self { vulkan, translator, interpreter, tolerance };
        ensure!(test.disagree(first)?, "{way} gives the same result");
        Ok(test)
    }

    fn disagree(&mut self, case: &Case) -> Result<bool> {
        let case = &reading_all(case);
        let interpreted = self.interpreter.as_mut().map(|it| it.run(case)).transpose()?;
        let given = self.vulkan.run(case)?;
        let other = match &mut self.translator {
            Some(translator) => self.vulkan.run_if_other(translator, case, &given)?,
            None => interpreted,
        };
        Ok(other.is_some_and(|it| {
            self.tolerance.changes(case, [&given.results, &it.results]).next().is_some()
        }))
    }
}

/// An interpreter that gives up after a few times the steps that this case takes.
fn fitted_interpreter(flags: &TranslationFlags, case: &Case) -> Result<Interpreter> {
    let mut interpreter = Interpreter::new(flags.replacements());
    interpreter.run(case)?;
    interpreter.step_budget = LEAST_STEP_BUDGET;
    while interpreter.run(case).is_err() {
        interpreter.step_budget *= 4;
    }
    Ok(interpreter)
}

impl Test for Disagreement {
    /// A case that does not run shows another fault, or none. A lost device can show no more.
    fn holds(&mut self, case: &Case) -> Result<bool> {
        self.disagree(case).or_else(|error| match error.downcast_ref() {
            Some(heaviside_vulkan::Error::Vulkan(_)) => Err(error),
            _ => Ok(false),
        })
    }
}
