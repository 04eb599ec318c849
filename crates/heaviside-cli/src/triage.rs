//! `heaviside triage`

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use heaviside::{Differences, Phase};
use heaviside_case::{Case, Place, Reader};
use heaviside_import::Text;
use heaviside_vulkan::Validation;

use crate::input::{Selection, case_lines};
use crate::names::FileNames;
use crate::picture::{Picture, Rgb};
use crate::replay::{Engine, Outcome, Vulkan};
use crate::status::Status;
use crate::translation::TranslationFlags;
use crate::ways::{Change, Tolerance, Way, reading_all};

const DIFFERENT: Rgb = [255, 0, 255];

/// Run a case in other ways, and say which of them change its result
#[derive(clap::Args)]
pub struct Arguments {
    /// A case file (.jsonl, .jsonl.gz)
    file: PathBuf,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    tolerance: Tolerance,
    /// Save each colour target that changes in this folder, as NAME.WAY.TARGET.png: as given, in that way,
    /// and where they differ
    #[arg(long, value_name = "DIR")]
    png: Option<PathBuf>,
    #[command(flatten)]
    translation: TranslationFlags,
}

pub fn run(arguments: &Arguments) -> Result<Status> {
    let cases = case_lines(Reader::open(&arguments.file)?).map(|line| anyhow::Ok(line?.parse()?));
    let mut vulkan = Vulkan::new(&arguments.translation, Validation::Off)?;
    let (mut names, mut worst) = (FileNames::default(), None);
    for case in cases {
        let mut lines = Vec::new();
        let status = match case {
            Err(error) => Status::Unusable.report(error),
            Ok(case) if !arguments.selection.includes(&case) => continue,
            Ok(case) => {
                lines.push(case.name.clone());
                let (case, stem) = (reading_all(&case), names.stem(&case.name));
                let mut triage =
                    Triage { arguments, vulkan: &mut vulkan, case, stem, lines: &mut lines };
                triage.run()?
            }
        };
        worst = worst.max(Some(status));
        let printed = lines.iter().try_for_each(|line| writeln!(io::stdout(), "{}", Text(line)));
        if printed.is_err() {
            return worst.unwrap_or_default().after(printed);
        }
    }
    worst.ok_or_else(|| arguments.selection.nothing_found())
}

struct Triage<'a> {
    arguments: &'a Arguments,
    vulkan: &'a mut Vulkan,
    case: Case,
    stem: String,
    lines: &'a mut Vec<String>,
}

fn differences(outcome: &Outcome) -> Differences {
    outcome.shaders.iter().map(|it| it.reflection().differences).collect()
}

impl Triage<'_> {
    fn say(&mut self, label: &str, text: impl std::fmt::Display) {
        self.lines.push(format!("  {label:8}{text}"));
    }

    fn run(&mut self) -> Result<Status> {
        self.case.notes.clone().iter().for_each(|note| self.say("note", note));
        let given = match self.run_as_given() {
            Ok(given) => given,
            Err(error) => {
                self.say("error", format_args!("{error:#}"));
                return Ok(Status::Failed);
            }
        };
        let mut status = Status::Success;
        if let Err(mismatch) = self.case.check(&given.results) {
            self.say("wrong", mismatch);
            status = Status::Failed;
        }
        let (mut same, mut same_quirks) = (Vec::new(), 0);
        for way in Vec::from_iter(Way::all().filter(|&way| self.is_worth_trying(way))) {
            match self.vulkan.run_way(way, &self.case, &given) {
                Err(error) => self.say("fails", format_args!("{way}: {error:#}")),
                Ok(Some(other)) if self.differ(&given, &other) => {
                    self.report(way, &given, &other)?;
                    status = Status::Failed;
                }
                Ok(_) if matches!(way, Way::Quirk(_)) => same_quirks += 1,
                Ok(_) => same.push(way.to_string()),
            }
        }
        same.extend((same_quirks > 0).then(|| format!("{same_quirks} quirks")));
        if !same.is_empty() {
            self.say("same", same.join(", "));
        }
        Ok(status)
    }

    fn run_as_given(&mut self) -> Result<Outcome> {
        ensure!(!self.case.holds_only_programs(), "the case has programs, and no draw");
        let [first, second] = [self.vulkan.run(&self.case)?, self.vulkan.run(&self.case)?];
        let change = self.changes(&first, &second).next().map(|it| it.to_string());
        change.map_or(Ok(first), |it| anyhow::bail!("two runs in the same way differ in {it}"))
    }

    fn is_worth_trying(&self, way: Way) -> bool {
        let given = &self.vulkan.translator;
        match way.translator(given) {
            Some(other) => (other.profile(), other.options()) != (given.profile(), given.options()),
            None => self.case.dispatch.is_some() && self.case.textures.is_empty(),
        }
    }

    fn changes<'a>(
        &'a self,
        first: &'a Outcome,
        second: &'a Outcome,
    ) -> impl Iterator<Item = Change<'a>> {
        self.arguments.tolerance.changes(&self.case, [&first.results, &second.results])
    }

    fn differ(&self, first: &Outcome, second: &Outcome) -> bool {
        self.changes(first, second).next().is_some()
    }

    fn report(&mut self, way: Way, given: &Outcome, other: &Outcome) -> Result<()> {
        let changes = Vec::from_iter(self.changes(given, other));
        if let Some(folder) = &self.arguments.png {
            changes
                .iter()
                .try_for_each(|change| save(folder, &format!("{}.{way}", self.stem), change))?;
        }
        let headline = format!("{way}: {}", changes[0]);
        let mut details = Vec::from_iter(
            (changes.len() > 1).then(|| format!("{} more places change", changes.len() - 1)),
        );
        if !self.case.expect.is_empty() {
            let passes = self.case.check(&other.results).is_ok();
            details
                .push(format!("that {} the expected result", if passes { "is" } else { "is not" }));
        }
        let (before, after) = (differences(given), differences(other));
        for (verb, flags) in [("avoids", before - after), ("adds", after - before)] {
            let names = Vec::from_iter(flags.iter_names().map(|it| it.0)).join(", ");
            details.extend((!names.is_empty()).then(|| format!("it {verb} {names}")));
        }
        if way == Way::NoOpt {
            let phase = self.first_phase_to_change(other)?;
            details.push(format!("the first phase whose optimizing changes the result is {phase}"));
        }
        self.say("changes", headline);
        details.iter().for_each(|detail| self.say("", detail));
        Ok(())
    }

    /// Optimizes through ever more phases, until the result is no longer that of none.
    fn first_phase_to_change(&self, unoptimized: &Outcome) -> Result<Phase> {
        for &phase in Phase::ALL.iter().skip_while(|&&it| it != Phase::Lift) {
            let mut translator = self.vulkan.translator.sibling();
            translator.optimize_through(phase);
            let partly = self.vulkan.run_if_other(&mut translator, &self.case, unoptimized)?;
            if partly.is_some_and(|it| self.differ(unoptimized, &it)) {
                return Ok(phase);
            }
        }
        Ok(Phase::Write)
    }
}

fn save(folder: &Path, stem: &str, change: &Change) -> Result<()> {
    let (Place::Target(index), Some((draw, kind))) = (change.place, change.target) else {
        return Ok(());
    };
    fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
    let [given, other] = change.sides.map(|side| Picture::of(draw, kind, side));
    let marks = Vec::from_iter(change.marks.iter().map(|&it| if it { DIFFERENT } else { [0; 3] }));
    given
        .beside(&other)
        .beside(&Picture::new(draw, &marks))
        .save(&folder.join(format!("{stem}.{index}.png")))
}
