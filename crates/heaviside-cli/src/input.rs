//! Turns the files that a user names into pipelines, whatever their format.
//!
//! A format is recognised by its content. Reading is lazy, so memory does not grow with the input.

mod cases;
mod files;
mod pipeline;
mod selection;
mod supplement;

use std::collections::HashSet;
use std::io::{self, Write};
use std::iter;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use heaviside::ir::Module;
use heaviside_import::Text;

pub use self::cases::case_lines;
use self::files::Found;
pub use self::files::{is_same_file, read_whole};
pub use self::pipeline::{Pending, Pipeline, Program, recording_name};
pub use self::selection::Selection;
use self::supplement::{SupplementFlags, describe_assumed};
use crate::status::{MAX_LISTED, Status, warn};

/// The input files of a command.
#[derive(clap::Args)]
pub struct Inputs {
    /// Caches of yuzu's family, Ryujinx or Heaviside, raw dumps, .dksh modules, case files, and
    /// folders, zip and tar archives of these
    #[arg(required = true, value_name = "INPUT")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    supplement: SupplementFlags,
}

impl Inputs {
    /// Takes `path` if no input was named, and says whether it did.
    pub fn default_to(&mut self, path: &Path) -> bool {
        let is_empty = self.paths.is_empty();
        self.paths.extend(is_empty.then(|| path.to_owned()));
        is_empty
    }

    /// A search of a folder leaves out `output`, which the command writes to.
    fn found(&self, output: Option<&Path>) -> impl Iterator<Item = Result<Found>> + Send + use<'_> {
        let (output, supplement) = (output.map(Path::to_owned), self.supplement.supplement());
        let search = move |path: &PathBuf| files::search(path, &supplement, output.as_deref());
        self.paths.iter().flat_map(search).filter(|found| match found {
            Ok(Found::Pipeline(pending)) => self.selection.includes_pending(pending),
            _ => true,
        })
    }

    /// How many pipelines there are, unless an input can be read only once.
    pub fn count(&self, output: &Path) -> Option<usize> {
        let is_pipeline = |found: &Result<Found>| matches!(found, Ok(Found::Pipeline(_)));
        let can_repeat = self.paths.iter().all(|path| path.is_file() || path.is_dir());
        can_repeat.then(|| self.found(Some(output)).filter(is_pipeline).count())
    }

    fn read(
        &self,
        output: Option<&Path>,
        tells_defaults: bool,
    ) -> impl Iterator<Item = Result<Pending>> + Send + use<'_> {
        let (mut told, mut warnings) = (HashSet::new(), 0..);
        let mut pipelines = self.found(output).filter_map(move |found| {
            match found {
                Ok(Found::Pipeline(pipeline)) => return Some(Ok(pipeline)),
                Err(error) => return Some(Err(error)),
                Ok(Found::Warning(warning)) => match warnings.next() {
                    Some(..MAX_LISTED) => warn(warning),
                    Some(MAX_LISTED) => warn("there are more warnings, which are not shown"),
                    _ => {}
                },
                Ok(Found::Assumed(path, assumed)) if tells_defaults && told.insert(assumed) => {
                    let _ = writeln!(
                        io::stderr(),
                        "note: {}: {}",
                        Text(path.display()),
                        describe_assumed(assumed)
                    );
                }
                Ok(Found::Assumed(..)) => {}
            }
            None
        });
        let first = pipelines.next().unwrap_or_else(|| Err(self.selection.nothing_found()));
        iter::once(first).chain(pipelines)
    }

    /// The selected pipelines, in order, with an error for each file or record that is unreadable.
    /// It yields at least one item.
    pub fn pending(
        &self,
        output: Option<&Path>,
    ) -> impl Iterator<Item = Result<Pending>> + Send + use<'_> {
        self.read(output, true)
    }

    /// The same, decoded.
    pub fn all_pipelines(&self) -> impl Iterator<Item = Result<Pipeline>> + Send + '_ {
        self.pending(None).map(|read| read?.decode())
    }

    /// The same, with an error in place of each pipeline that lacks something essential.
    pub fn pipelines(&self) -> impl Iterator<Item = Result<Pipeline>> + Send + '_ {
        self.all_pipelines().map(|read| match read? {
            Pipeline { name, missing: Some(missing), .. } => bail!("{name}: {missing}"),
            pipeline => Ok(pipeline),
        })
    }

    /// Reads each input as IR text, and names it by its file. It yields at least one item.
    pub fn ir_modules(&self) -> impl Iterator<Item = Result<(String, Module)>> + '_ {
        let mut modules = self.paths.iter().filter_map(|path| {
            let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            let read = || {
                let text = String::from_utf8(read_whole(path)?).ok();
                let text = text.context("the file is not UTF-8 text")?;
                ensure!(!text.trim().is_empty(), "the file is empty");
                Ok(text.parse()?)
            };
            let is_selected = self.selection.includes_name(&name);
            is_selected.then(|| Ok((name, read().with_context(|| path.display().to_string())?)))
        });
        let first = modules.next().unwrap_or_else(|| Err(self.selection.nothing_found()));
        iter::once(first).chain(modules)
    }

    /// Visits each stage with its pipeline's name, reporting what is unreadable and going on. Where a
    /// hash names some stages of a pipeline, the others are left out.
    pub fn for_each_program(
        &self,
        visit: impl FnMut(&str, &Program) -> Result<Status>,
    ) -> Result<Status> {
        self.visit(self.pipelines(), each_program(visit))
    }

    /// The same for a command that only reads code, and so needs no state.
    pub fn for_each_code(
        &self,
        visit: impl FnMut(&str, &Program) -> Result<Status>,
    ) -> Result<Status> {
        self.visit(self.read(None, false).map(|read| read?.decode()), each_program(visit))
    }

    /// The same with a pipeline's stages together, even if it lacks something essential.
    pub fn for_each_pipeline(
        &self,
        visit: impl FnMut(&Pipeline) -> Result<Status>,
    ) -> Result<Status> {
        self.visit(self.all_pipelines(), visit)
    }

    fn visit(
        &self,
        pipelines: impl Iterator<Item = Result<Pipeline>>,
        mut visit: impl FnMut(&Pipeline) -> Result<Status>,
    ) -> Result<Status> {
        let mut status = Status::Success;
        for pipeline in pipelines {
            status.worsen(match pipeline {
                Ok(pipeline) => visit(&self.selection.narrow(pipeline))?,
                Err(error) => Status::Unusable.report(error),
            });
        }
        Ok(status)
    }
}

fn each_program(
    mut visit: impl FnMut(&str, &Program) -> Result<Status>,
) -> impl FnMut(&Pipeline) -> Result<Status> {
    move |Pipeline { name, programs, .. }| {
        programs.iter().try_fold(Status::Success, |worst, it| Ok(worst.max(visit(name, it)?)))
    }
}
