//! `heaviside replay`

mod gallery;
mod interpreter;
mod time;
mod vulkan;

use std::io::{self, BufReader, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use heaviside::Shader;
use heaviside_case::{Case, Reader};
use heaviside_import::Text;
use heaviside_vulkan::Validation;
use serde_json::json;

use self::gallery::Gallery;
pub use self::interpreter::Interpreter;
pub use self::vulkan::Vulkan;
use crate::input::{Selection, case_lines};
use crate::status::Status;
use crate::translation::{ONLY_FOR_WARM, TranslationFlags};

/// Run cases: check those of a file, or answer requests on standard input
#[derive(clap::Args)]
pub struct Arguments {
    /// A case file (.jsonl, .jsonl.gz). Without one, speak the runner protocol
    file: Option<PathBuf>,
    #[command(flatten)]
    selection: Selection,
    /// What runs the cases
    #[arg(long, default_value = "vulkan")]
    engine: EngineName,
    /// Run under the Khronos validation layer, and fail a case that it objects to
    #[arg(long)]
    validate: bool,
    /// Save each colour target in this folder, as NAME.TARGET.png
    #[arg(long, value_name = "DIR")]
    png: Option<PathBuf>,
    #[command(flatten)]
    translation: TranslationFlags,

    #[command(flatten)]
    timing: time::Flags,
}

impl Arguments {
    fn vulkan(&self) -> Result<Vulkan> {
        Vulkan::new(&self.translation, if self.validate { Validation::On } else { Validation::Off })
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum EngineName {
    /// Translate, and run on this machine's Vulkan device
    Vulkan,
    /// Run compute cases without textures on the reference interpreter, with no GPU
    Interpreter,
}

/// Something that runs cases.
pub trait Engine {
    fn run(&mut self, case: &Case) -> Result<Outcome>;
}

/// What came of a case.
pub struct Outcome {
    /// The bytes of each of the case's reads.
    pub results: Vec<Vec<u8>>,
    /// The modules that ran, if the engine translates.
    pub shaders: Vec<Shader>,
}

/// An engine, and where its pictures go.
struct Runner {
    engine: Box<dyn Engine>,
    gallery: Option<Gallery>,
}

impl Runner {
    fn new(arguments: &Arguments) -> Result<Self> {
        let engine: Box<dyn Engine> = match arguments.engine {
            EngineName::Vulkan => Box::new(arguments.vulkan()?),
            EngineName::Interpreter => {
                Box::new(Interpreter::new(arguments.translation.replacements()))
            }
        };
        Ok(Self { engine, gallery: arguments.png.as_deref().map(Gallery::new).transpose()? })
    }

    fn run(&mut self, case: &Case) -> Result<Outcome> {
        let Some(gallery) = &mut self.gallery else { return self.engine.run(case) };
        let mut outcome = self.engine.run(&gallery::with_targets(case))?;
        gallery.save(case, &outcome.results.split_off(case.reads().count()))?;
        Ok(outcome)
    }
}

pub fn run(arguments: &Arguments) -> Result<Status> {
    ensure!(!arguments.translation.is_saved(), ONLY_FOR_WARM);
    match &arguments.file {
        Some(path) if arguments.timing.time => time::run(arguments, path),
        Some(path) => check(arguments, path),
        None => serve(arguments),
    }
}

/// Answers each line of standard input with one line.
fn serve(arguments: &Arguments) -> Result<Status> {
    let mut runner = Runner::new(arguments)?;
    let mut out = io::stdout().lock();
    for request in Reader::new(BufReader::new(io::stdin()), "standard input")? {
        let reply = match request {
            Err(error) => json!({ "name": error.case_name(), "error": error.to_string() }),
            Ok(case) if !arguments.selection.includes(&case) => {
                json!({ "name": case.name, "error": "left out by --only" })
            }
            Ok(case) => match runner.run(&case) {
                Err(error) => json!({ "name": case.name, "error": format!("{error:#}") }),
                Ok(Outcome { results, shaders }) => {
                    let read: Vec<_> = results.iter().map(hex::encode).collect();
                    let spirv: Vec<_> =
                        shaders.iter().map(Shader::spirv_bytes).map(hex::encode).collect();
                    json!({ "name": case.name, "read": read, "spirv": spirv })
                }
            },
        };
        writeln!(out, "{}", Text::of_json(&reply))?;
        out.flush()?;
    }
    Ok(Status::Success)
}

/// Prints a line for each case of a file that does not pass, then a summary.
fn check(arguments: &Arguments, path: &Path) -> Result<Status> {
    let cases = case_lines(Reader::open(path)?).map(|line| anyhow::Ok(line?.parse()?));
    let mut runner = Runner::new(arguments)?;
    let mut out = io::stdout().lock();
    let (mut status, mut passed, mut failed) = (Status::Success, 0, 0);
    for case in cases {
        match case {
            Err(error) => status.worsen(Status::Unusable.report(error)),
            Ok(case) if !arguments.selection.includes(&case) => {}
            Ok(case) => {
                let printed = match runner.run(&case).map(|outcome| case.check(&outcome.results)) {
                    Ok(Ok(())) => {
                        passed += 1;
                        continue;
                    }
                    Ok(Err(mismatch)) => writeln!(out, "wrong   {}: {mismatch}", Text(&case.name)),
                    Err(error) => writeln!(out, "error   {}: {}", Text(&case.name), Text(error)),
                };
                failed += 1;
                status.worsen(Status::Failed);
                if printed.is_err() {
                    return status.after(printed);
                }
            }
        }
    }
    if passed == 0 && status == Status::Success {
        return Err(arguments.selection.nothing_found());
    }
    status.after(writeln!(out, "{passed} passed, {failed} failed"))
}
