//! `heaviside reduce`

mod disagreement;
mod process;
mod translation;

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use heaviside_case::{Case, Reader};
use heaviside_reduce::{Pass, Progress, Size, reduce, terse_json};
use indicatif::{ProgressBar, ProgressStyle};

use self::disagreement::{Disagreement, judge};
use self::process::Process;
use self::translation::{Invalidity, Refusal};
use crate::input::{Selection, case_lines, is_same_file};
use crate::status::Status;
use crate::translation::{TranslationFlags, one_of};
use crate::ways::{Tolerance, Way};

/// Shrink a case's code, state and data for as long as it shows a fault
#[derive(clap::Args)]
pub struct Arguments {
    /// A case file (.jsonl, .jsonl.gz) with one case, or one that --only selects
    file: PathBuf,
    /// The file to write. It always holds the smallest case so far
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    test: TestFlags,
    /// Stop a command or a run on the device after this long, and take that test for failed [default: ten
    /// times the first, and at least 2]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// Only try the test of --against, on the case in this file
    #[arg(long, hide = true, requires = "against")]
    judge: Option<PathBuf>,
    #[command(flatten)]
    tolerance: Tolerance,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    translation: TranslationFlags,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
struct TestFlags {
    /// Go on while this shell command succeeds. {} stands for a file with the case
    #[arg(long = "while", value_name = "COMMAND")]
    command: Option<String>,
    /// Go on while this way of running it, as `triage` names it, gives another result
    #[arg(long, value_name = "WAY", ignore_case = true,
          value_parser = one_of(Way::all().map(|way| (way.to_string(), way))))]
    against: Option<Way>,
    /// Go on while its translation is refused for the same reason
    #[arg(long)]
    refused: bool,
    /// Go on while spirv-val rejects one of its modules for the same reason
    #[arg(long)]
    invalid: bool,
}

fn seconds(text: &str) -> Result<Duration> {
    let time = Duration::try_from_secs_f64(text.parse()?)?;
    ensure!(!time.is_zero(), "no test is that fast");
    Ok(time)
}

/// Says whether a case still shows the fault. Making one fails unless the first case does.
trait Test {
    fn holds(&mut self, case: &Case) -> Result<bool>;
}

impl Arguments {
    fn case(&self) -> Result<Case> {
        let mut selected = None;
        for line in case_lines(Reader::open(&self.file)?) {
            let case = line?.parse()?;
            if self.selection.includes(&case)
                && let Some(first) = selected.replace(case)
            {
                bail!("`{}` is not the only case: choose one with --only", first.name);
            }
        }
        selected.ok_or_else(|| self.selection.nothing_found())
    }

    fn test(&self, case: &Case) -> Result<Box<dyn Test>> {
        let (TestFlags { command, against, refused, .. }, flags) = (&self.test, &self.translation);
        Ok(match (command, against) {
            (Some(command), _) => Box::new(Process::of_shell(command, self.timeout, case)?),
            (_, Some(way)) => Box::new(Disagreement::new(self, *way, case)?),
            _ if *refused => Box::new(Refusal::new(flags, case)?),
            _ => Box::new(Invalidity::new(flags, case)?),
        })
    }
}

pub fn run(arguments: &Arguments) -> Result<Status> {
    if let (Some(path), Some(way)) = (&arguments.judge, arguments.test.against) {
        judge(arguments, way, &Case::from_json(&fs::read(path)?)?)?;
        return Ok(Status::Success);
    }
    let Arguments { file, output, .. } = arguments;
    ensure!(
        !is_same_file(file, output),
        "{}: the output would overwrite the case",
        output.display()
    );
    let case = arguments.case()?;
    let mut test = arguments.test(&case).with_context(|| case.name.clone())?;
    save(output, &serde_json::to_string(&case)?)?;

    let style = ProgressStyle::with_template("{bar:20} {prefix}: {msg}, after {elapsed}")?;
    let (before, mut tests) = (Size::of(&case), 0);
    let bar =
        ProgressBar::new(Pass::ALL.len() as u64).with_style(style).with_message(before.to_string());
    let reduced = reduce(case, &mut |case, Progress { round, pass }| {
        tests += 1;
        bar.set_position(pass as u64);
        bar.set_prefix(format!("round {round}, test {tests}"));
        let holds = test.holds(case)?;
        if holds {
            bar.set_message(Size::of(case).to_string());
            save(output, &serde_json::to_string(case)?)?;
        }
        anyhow::Ok(holds)
    });
    bar.finish_and_clear();
    let reduced = reduced?;
    save(output, &terse_json(&reduced))?;
    Status::Success.after(writeln!(io::stdout(), "from {before}\n  to {}", Size::of(&reduced)))
}

/// By a rename, so that an interrupted reduction leaves a whole case.
fn save(path: &Path, json: &str) -> Result<()> {
    let write = || {
        if path.metadata().is_ok_and(|it| !it.is_file()) {
            bail!("it is not a plain file");
        }
        let folder = tempfile::tempdir_in(path.parent().unwrap_or(path))?;
        let draft = folder.path().join("case");
        fs::write(&draft, format!("{json}\n"))?;
        Ok(fs::rename(draft, path)?)
    };
    write().with_context(|| path.display().to_string())
}
