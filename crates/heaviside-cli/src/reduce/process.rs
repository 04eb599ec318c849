//! Tests that run in a process of their own, which may crash or never end.

use std::env;
use std::fs::{self, File};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use heaviside_case::Case;
use tempfile::TempDir;
use wait_timeout::ChildExt;

use super::Test;

const PLACEHOLDER: &str = "{}";
const CASE_FILE: &str = "case.jsonl";
const SHORTEST_TIMEOUT: Duration = Duration::from_secs(2);
const TIMEOUT_IN_FIRST_RUNS: u32 = 10;

/// A command that succeeds if the case in its file shows the fault.
pub struct Process {
    command: Command,
    timeout: Option<Duration>,
    folder: TempDir,
}

impl Process {
    /// The user's own.
    pub fn of_shell(template: &str, timeout: Option<Duration>, first: &Case) -> Result<Self> {
        ensure!(
            template.contains(PLACEHOLDER),
            "the command has no {PLACEHOLDER} to stand for the case"
        );
        Self::new(timeout, first, |case| {
            Ok(shell::command(&template.replace(PLACEHOLDER, &shell::quote(case)?)))
        })
    }

    /// This very command again, with `--judge`.
    pub fn of_judge(timeout: Option<Duration>, first: &Case) -> Result<Self> {
        Self::new(timeout, first, |case| {
            let mut command = Command::new(env::current_exe()?);
            command.args(["reduce", "--judge"]).arg(case).args(env::args_os().skip(2));
            Ok(command)
        })
    }

    fn new(
        timeout: Option<Duration>,
        first: &Case,
        command: impl FnOnce(&Path) -> Result<Command>,
    ) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let (command, errors) =
            (command(&folder.path().join(CASE_FILE))?, folder.path().join("errors"));
        let (mut process, start) = (Self { command, timeout, folder }, Instant::now());
        let status = process.run(first, File::create(&errors)?.into())?;
        let status = status.context("the test runs out of time on the case as it is")?;
        if !status.success() {
            let errors = String::from_utf8_lossy(&fs::read(errors)?).into_owned();
            let last = errors.lines().next_back().map_or(String::new(), |it| format!(": {it}"));
            bail!("the test must succeed on the case as it is, and ends with {status}{last}");
        }
        process
            .timeout
            .get_or_insert((TIMEOUT_IN_FIRST_RUNS * start.elapsed()).max(SHORTEST_TIMEOUT));
        Ok(process)
    }

    /// Gives no status if the time runs out.
    fn run(&mut self, case: &Case, errors: Stdio) -> Result<Option<ExitStatus>> {
        fs::write(self.folder.path().join(CASE_FILE), serde_json::to_string(case)? + "\n")?;
        let mut child =
            self.command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(errors).spawn()?;
        let Some(timeout) = self.timeout else { return Ok(Some(child.wait()?)) };
        let status = child.wait_timeout(timeout)?;
        if status.is_none() {
            shell::stop_group(&child);
            child.kill()?;
            child.wait()?;
        }
        Ok(status)
    }
}

impl Test for Process {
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
    pub fn command(line: &str) -> Command {
        let mut command = Command::new("sh");
        command.args(["-c", line]).process_group(0);
        command
    }

    /// A child that is no shell leads none.
    pub fn stop_group(child: &Child) {
        _ = kill_process_group(Pid::from_child(child), Signal::KILL);
    }
}

#[cfg(windows)]
mod shell {
    use std::os::windows::process::CommandExt;

    use super::*;

    pub fn quote(path: &Path) -> Result<String> {
        Ok(format!("\"{}\"", path.display()))
    }

    pub fn command(line: &str) -> Command {
        let mut command = Command::new("cmd");
        command.raw_arg(format!("/S /C \"{line}\""));
        command
    }

    /// Windows has no such groups, so only the shell itself is stopped.
    pub fn stop_group(_: &Child) {}
}
