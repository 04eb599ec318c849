//! `heaviside compile`

use std::fs;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result, ensure};
use heaviside::{Error, GuestPipeline, Reflection, Shader, Step, Translator};

use crate::input::Inputs;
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
    /// Read each input as one module of IR text
    #[arg(long)]
    ir: bool,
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
    let Arguments { output, translation, .. } = arguments;
    let profile = translation.profile()?;
    fs::create_dir_all(output).with_context(|| output.display().to_string())?;
    let translator = || translation.translator(profile.clone());
    let total = match arguments.ir {
        true => compile_ir_texts(arguments, &mut translator())?,
        false => compile_pipelines(arguments, translator)?,
    };
    let Tally { translated, failed, status } = total;
    status.after(writeln!(io::stdout(), "{translated} translated, {failed} failed"))
}

fn compile_pipelines(
    arguments: &Arguments,
    translator: impl Fn() -> Translator + Sync,
) -> Result<Tally> {
    let Arguments { inputs, output, jobs, .. } = arguments;
    // Names are handed out in the input's order, so they do not depend on the threads.
    let mut names = FileNames::default();
    let named = inputs.pipelines().map(move |read| {
        let pipeline = read?;
        // Only a recording can have a stage twice, if a frontend made it so.
        let stages = Vec::from_iter(pipeline.programs.iter().map(|it| it.stage));
        let is_repeat = |(index, stage)| stages[..index].contains(stage);
        ensure!(!stages.iter().enumerate().any(is_repeat), "{}: has a stage twice", pipeline.name);
        Ok((names.stem(&pipeline.name), pipeline))
    });
    let queue = Mutex::new(named);
    let work = || {
        let mut translator = translator();
        let mut tally = Tally::default();
        let next = || queue.lock().ok()?.next();
        while let Some(read) = next() {
            match read {
                Ok((stem, pipeline)) => {
                    for result in translate_all(&mut translator, &pipeline.guest()) {
                        tally.keep(result, &pipeline.name, output, &stem)?;
                    }
                }
                Err(error) => tally.status.worsen(Status::Unusable.report(error)),
            }
        }
        anyhow::Ok(tally)
    };
    let tallies = on_threads(*jobs, work).into_iter().collect::<Result<Vec<_>>>()?;
    Ok(tallies.into_iter().fold(Tally::default(), Tally::plus))
}

/// What came of each stage, and then of the generated ones.
fn translate_all(translator: &mut Translator, guest: &GuestPipeline) -> Vec<Result<Shader, Error>> {
    let mut results = Vec::new();
    let pipeline = translator.translate_pipeline_with(guest, |job| {
        let (is_replaced, result) = (job.is_replaced, job.translate());
        results.extend((!is_replaced).then(|| result.clone()));
        result
    });
    match pipeline {
        Ok(pipeline) => {
            return pipeline.shaders.into_iter().chain(pipeline.generated).map(Ok).collect();
        }
        Err(error) if results.iter().all(Result::is_ok) => results.push(Err(error)),
        Err(_) => {}
    }
    results
}

fn compile_ir_texts(arguments: &Arguments, translator: &mut Translator) -> Result<Tally> {
    let mut names = FileNames::default();
    let mut tally = Tally::default();
    for read in arguments.inputs.ir_modules() {
        match read {
            Ok((name, module)) => {
                let result = translator.compile_ir(&module);
                tally.keep(result, &name, &arguments.output, &names.stem(&name))?;
            }
            Err(error) => tally.status.worsen(Status::Unusable.report(error)),
        }
    }
    Ok(tally)
}

impl Tally {
    /// Saves a shader, or reports why there is none.
    fn keep(
        &mut self,
        result: Result<Shader, Error>,
        name: &str,
        folder: &Path,
        stem: &str,
    ) -> Result<()> {
        match result {
            Ok(shader) => {
                let Reflection { stage, step, .. } = *shader.reflection();
                save(
                    &shader,
                    folder,
                    &format!("{stem}.{}", step.map_or(stage.name(), Step::name)),
                )?;
                self.translated += 1;
            }
            Err(error) => {
                self.status.worsen(Status::Failed.report(format_args!("{name}: {error}")));
                self.failed += 1;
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
