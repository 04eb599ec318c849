//! Turns the files that a user names into pipelines, whatever their format.
//!
//! A format is recognised by its content. Reading is lazy, so memory does not grow with the input.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::iter;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use heaviside::{Environment, Stage, Translator};
use heaviside_case::{Case, Reader};
use heaviside_import::dksh;
use regex_lite::Regex;

use crate::status::Status;

/// The largest file that is read whole.
const MAX_MODULE_BYTES: u64 = 256 << 20;

/// Stages that run together.
pub struct Pipeline {
    /// As the input gives it: not unique, and not safe as a path.
    pub name: String,
    pub programs: Vec<Program>,
}

/// One stage, with all that translating it needs.
pub struct Program {
    pub stage: Stage,
    pub environment: Box<dyn Environment + Send + Sync>,
    /// Whether its targets or textures are larger than the guest believes.
    pub scaled: bool,
}

impl Program {
    /// Sets the options that follow from the input, and not from the command line.
    pub fn prepare<'t>(&self, translator: &'t mut Translator) -> &'t mut Translator {
        translator.options_mut().resolution_scaling = self.scaled;
        translator
    }
}

impl From<Case> for Pipeline {
    fn from(case: Case) -> Self {
        let scaled = case.is_scaled();
        let programs = case.environments().map(|environment| Program {
            stage: environment.stage(),
            environment: Box::new(environment),
            scaled,
        });
        Self { programs: programs.collect(), name: case.name }
    }
}

type Pipelines = Box<dyn Iterator<Item = Result<Pipeline>> + Send>;

/// Chooses pipelines or cases by name.
#[derive(clap::Args)]
pub struct Selection {
    /// Take only what has a name that matches this regular expression
    #[arg(long, value_name = "REGEX")]
    only: Option<Regex>,
}

impl Selection {
    pub fn includes(&self, name: &str) -> bool {
        self.only.as_ref().is_none_or(|pattern| pattern.is_match(name))
    }

    /// The error for having found nothing to work on.
    pub fn nothing_found(&self) -> anyhow::Error {
        match &self.only {
            Some(pattern) => anyhow::anyhow!("no name in the input matches `{pattern}`"),
            None => anyhow::anyhow!("the input holds no shaders"),
        }
    }
}

/// The input files of a command.
#[derive(clap::Args)]
pub struct Inputs {
    /// .dksh modules and case files (.jsonl, .jsonl.gz)
    #[arg(required = true, value_name = "INPUT")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    selection: Selection,
}

impl Inputs {
    /// The selected pipelines, in order, with an error for each file or record that is unreadable.
    /// It yields at least one item.
    pub fn pipelines(&self) -> impl Iterator<Item = Result<Pipeline>> + Send + '_ {
        let all = self.paths.iter().flat_map(|path| {
            let opened = open(path).with_context(|| path.display().to_string());
            opened.unwrap_or_else(|error| Box::new(iter::once(Err(error))))
        });
        let mut selected =
            all.filter(|read| read.as_ref().map_or(true, |it| self.selection.includes(&it.name)));
        let first = selected.next().unwrap_or_else(|| Err(self.selection.nothing_found()));
        iter::once(first).chain(selected)
    }

    /// Visits each stage with its pipeline's name, reporting what is unreadable and going on.
    pub fn for_each_program(
        &self,
        mut visit: impl FnMut(&str, &Program) -> Result<Status>,
    ) -> Result<Status> {
        let mut status = Status::Success;
        for pipeline in self.pipelines() {
            match pipeline {
                Ok(Pipeline { name, programs }) => {
                    for program in &programs {
                        status.worsen(visit(&name, program)?);
                    }
                }
                Err(error) => status.worsen(Status::Unusable.report(error)),
            }
        }
        Ok(status)
    }
}

fn open(path: &Path) -> Result<Pipelines> {
    let mut file = BufReader::new(File::open(path)?);
    let start = file.fill_buf()?;
    if dksh::recognizes(start) {
        dksh_module(path, file)
    } else if Reader::recognizes(start) {
        let cases = Reader::new(file, &path.display().to_string())?;
        Ok(Box::new(cases.map(|case| Ok(case?.into()))))
    } else {
        bail!("neither a .dksh module nor a file of cases, which has one JSON object on each line")
    }
}

/// Each program is a pipeline of its own, named after the file.
fn dksh_module(path: &Path, file: impl Read) -> Result<Pipelines> {
    let mut bytes = Vec::new();
    let length = file.take(MAX_MODULE_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(length as u64 <= MAX_MODULE_BYTES, "larger than {} MiB", MAX_MODULE_BYTES >> 20);
    let programs = dksh::parse(&bytes)?;
    let stem = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let numbered = programs.len() > 1;
    Ok(Box::new(programs.into_iter().enumerate().map(move |(index, program)| {
        let name = if numbered { format!("{stem}/{index}") } else { stem.clone() };
        let (stage, environment) = (program.stage(), Box::new(program));
        Ok(Pipeline { name, programs: vec![Program { stage, environment, scaled: false }] })
    })))
}
