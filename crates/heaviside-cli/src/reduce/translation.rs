//! The tests that only translate.

use std::io::Write;
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use heaviside::{ErrorKind, Shader, Stage, Translator};
use heaviside_case::Case;
use heaviside_vulkan::translate;

use super::Test;
use crate::translation::TranslationFlags;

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
