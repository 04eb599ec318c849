//! `heaviside compile`

use std::fs;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result};
use heaviside::{Shader, Translator};

use crate::input::{Inputs, Pipeline};
use crate::names::FileNames;
use crate::status::Status;
use crate::threads::on_threads;
use crate::translation::TranslationFlags;

/// Translate shaders, writing NAME.STAGE.spv and its reflection NAME.STAGE.json for each stage
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    inputs: Inputs,
    /// The folder to write to
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// The threads to use [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    translation: TranslationFlags,
}

#[derive(Default)]
struct Tally {
    translated: usize,
    failed: usize,
    status: Status,
}

pub fn run(arguments: &Arguments) -> Result<Status> {
    let Arguments { inputs, output, jobs, translation } = arguments;
    let profile = translation.profile()?;
    fs::create_dir_all(output).with_context(|| output.display().to_string())?;

    // Names are handed out in the input's order, so they do not depend on the threads.
    let mut names = FileNames::default();
    let named = inputs.pipelines().map(move |read| read.map(|it| (names.stem(&it.name), it)));
    let queue = Mutex::new(named);
    let work = || {
        let mut translator = translation.translator(profile.clone());
        let mut tally = Tally::default();
        let next = || queue.lock().ok()?.next();
        while let Some(read) = next() {
            match read {
                Ok((stem, pipeline)) => tally.compile(&mut translator, &pipeline, output, &stem)?,
                Err(error) => tally.status.worsen(Status::Unusable.report(error)),
            }
        }
        anyhow::Ok(tally)
    };
    let tallies = on_threads(*jobs, work).into_iter().collect::<Result<Vec<_>>>()?;
    let total = tallies.into_iter().fold(Tally::default(), Tally::plus);

    // The work is done, so its status stands even if nobody reads this.
    let _ = writeln!(io::stdout(), "{} translated, {} failed", total.translated, total.failed);
    Ok(total.status)
}

impl Tally {
    fn compile(
        &mut self,
        translator: &mut Translator,
        pipeline: &Pipeline,
        folder: &Path,
        stem: &str,
    ) -> Result<()> {
        for program in &pipeline.programs {
            match program.prepare(translator).translate(program.stage, &*program.environment) {
                Ok(shader) => {
                    save(&shader, folder, &format!("{stem}.{}", program.stage))?;
                    self.translated += 1;
                }
                Err(error) => {
                    let reason = format_args!("{}: {error}", pipeline.name);
                    self.status.worsen(Status::Failed.report(reason));
                    self.failed += 1;
                }
            }
        }
        Ok(())
    }

    fn plus(self, other: Self) -> Self {
        Self {
            translated: self.translated + other.translated,
            failed: self.failed + other.failed,
            status: self.status.max(other.status),
        }
    }
}

fn save(shader: &Shader, folder: &Path, stem: &str) -> Result<()> {
    let mut reflection = serde_json::to_vec_pretty(shader.reflection())?;
    reflection.push(b'\n');
    for (extension, bytes) in [("spv", shader.spirv_bytes()), ("json", reflection)] {
        let path = folder.join(format!("{stem}.{extension}"));
        fs::write(&path, bytes).with_context(|| path.display().to_string())?;
    }
    Ok(())
}
