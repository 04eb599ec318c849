//! The user's own test.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{self, Child, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use heaviside_case::Case;
use tempfile::TempDir;
use wait_timeout::ChildExt;

use super::Test;

const PLACEHOLDER: &str = "{}";
const SHORTEST_TIMEOUT: Duration = Duration::from_secs(5);
const TIMEOUT_IN_FIRST_RUNS: u32 = 10;

pub struct Command {
    line: String,
    case: PathBuf,
    timeout: Option<Duration>,
    _folder: TempDir,
}

impl Command {
    pub fn new(template: &str, timeout: Option<Duration>, first: &Case) -> Result<Self> {
        ensure!(
            template.contains(PLACEHOLDER),
            "the command has no {PLACEHOLDER} to stand for the case"
        );
        let folder = tempfile::tempdir()?;
        let [case, errors] = ["case.jsonl", "errors"].map(|name| folder.path().join(name));
        let line = template.replace(PLACEHOLDER, &shell::quote(&case)?);
        let (mut command, start) = (Self { line, case, timeout, _folder: folder }, Instant::now());
        let status = command.run(first, File::create(&errors)?.into())?;
        let status = status.context("the command runs out of time on the case as it is")?;
        if !status.success() {
            let errors = String::from_utf8_lossy(&fs::read(errors)?).into_owned();
            let last = errors.lines().next_back().map_or(String::new(), |it| format!(": {it}"));
            bail!("the command must succeed on the case as it is, and ends with {status}{last}");
        }
        let usual = (TIMEOUT_IN_FIRST_RUNS * start.elapsed()).max(SHORTEST_TIMEOUT);
        command.timeout.get_or_insert(usual);
        Ok(command)
    }

    /// Gives no status if the time runs out.
    fn run(&self, case: &Case, errors: Stdio) -> Result<Option<ExitStatus>> {
        fs::write(&self.case, serde_json::to_string(case)? + "\n")?;
        let mut command = shell::command(&self.line);
        let mut child =
            command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(errors).spawn()?;
        let Some(timeout) = self.timeout else { return Ok(Some(child.wait()?)) };
        let status = child.wait_timeout(timeout)?;
        if status.is_none() {
            shell::stop(&mut child)?;
            child.wait()?;
        }
        Ok(status)
    }
}

impl Test for Command {
    fn holds(&mut self, case: &Case) -> Result<bool> {
        Ok(self.run(case, Stdio::null())?.is_some_and(|status| status.success()))
    }
}

#[cfg(unix)]
mod shell {
    use std::os::unix::process::CommandExt;

    use rustix::process::{Pid, Signal, kill_process_group};

    use super::*;

    pub fn quote(path: &Path) -> Result<String> {
        let path = path.to_str().context("the path of the temporary folder is not UTF-8")?;
        Ok(shlex::try_quote(path)?.into_owned())
    }

    /// It gets a group of its own, so that all of a pipeline can be stopped.
    pub fn command(line: &str) -> process::Command {
        let mut command = process::Command::new("sh");
        command.args(["-c", line]).process_group(0);
        command
    }

    pub fn stop(child: &mut Child) -> Result<()> {
        Ok(kill_process_group(Pid::from_child(child), Signal::KILL)?)
    }
}

#[cfg(windows)]
mod shell {
    use std::os::windows::process::CommandExt;

    use super::*;

    pub fn quote(path: &Path) -> Result<String> {
        Ok(format!("\"{}\"", path.display()))
    }

    pub fn command(line: &str) -> process::Command {
        let mut command = process::Command::new("cmd");
        command.raw_arg(format!("/S /C \"{line}\""));
        command
    }

    pub fn stop(child: &mut Child) -> Result<()> {
        Ok(child.kill()?)
    }
}
