//! `heaviside warm`
//!
//! Threads take pipelines from one lazy stream, and write their records in batches. So memory does not
//! grow with the input, and an interrupted run loses only its last batches.

mod driver;
mod summary;

use std::iter;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use heaviside::Translator;
use heaviside_cache::{Batch, Cache};
use heaviside_vulkan::{Device, Validation};
use indicatif::{ProgressBar, ProgressStyle};

use self::driver::Driver;
use self::summary::{Outcome, Summary};
use crate::input::{Inputs, Pending, Pipeline};
use crate::status::{Status, warn};
use crate::threads::on_threads;
use crate::translation::TranslationFlags;

/// A thread writes its batch at this size, unless another is writing.
const BATCH_BYTES: usize = 1 << 20;
/// At this size it waits for its turn.
const MOST_BATCH_BYTES: usize = 2 * BATCH_BYTES;
/// How long a thread reads pipelines before it works on them. Taking several makes threads meet at the
/// queue less often, and a limit in time keeps them few where they are large.
const READING_TURN: Duration = Duration::from_micros(100);
/// How often the driver's cache is saved, as it can only be written whole.
const DRIVER_SAVES: Duration = Duration::from_secs(30);

/// Record and translate pipelines into a cache. With no INPUT, translate the cache's own recordings
#[derive(clap::Args)]
#[command(mut_arg("paths", |paths| paths.required(false)))]
pub struct Arguments {
    /// The cache's folder, which is made if need be
    #[arg(long, value_name = "DIR")]
    cache: PathBuf,
    /// Also build the pipelines on the Vulkan device, and keep the driver's cache
    #[arg(long)]
    driver: bool,
    /// Take every Nth pipeline, from number I. I may count from 0 or from 1
    #[arg(long, value_name = "I/N", default_value = "0/1")]
    shard: Shard,
    /// Print the summary as one JSON object
    #[arg(long)]
    json: bool,
    /// The threads to use [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    translation: TranslationFlags,
}

#[derive(Clone, Copy)]
struct Shard {
    index: usize,
    count: NonZeroUsize,
}

impl FromStr for Shard {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let (index, count) = text.split_once('/').context("write it as I/N")?;
        let (index, count): (usize, NonZeroUsize) = (index.parse()?, count.parse()?);
        ensure!(index <= count.get(), "I is greater than N");
        Ok(Self { index: index % count, count })
    }
}

impl Shard {
    /// Errors are passed on in every shard.
    fn select(
        self,
        all: impl Iterator<Item = Result<Pending>>,
    ) -> impl Iterator<Item = Result<Pending>> {
        let mut numbers = 0usize..;
        all.filter(move |read| {
            read.is_err() || numbers.next().is_some_and(|it| it % self.count == self.index)
        })
    }
}

fn hold<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// As many items as come within `turn`, and at least one if any is left.
fn take<T>(queue: &mut impl Iterator<Item = T>, turn: Duration) -> Vec<T> {
    let (start, mut taken) = (Instant::now(), Vec::new());
    for item in queue {
        taken.push(item);
        if start.elapsed() >= turn {
            break;
        }
    }
    taken
}

struct Run<'a> {
    cache: &'a Cache,
    driver: Option<Driver<'a>>,
    writing: Mutex<()>,
    last_save: Mutex<Instant>,
    summary: Mutex<Summary>,
}

pub fn run(mut arguments: Arguments) -> Result<Status> {
    if arguments.inputs.default_to(&arguments.cache) {
        crate::cache::expect_cache(&arguments.cache)?;
    }
    let Arguments { cache: folder, driver, shard, json, jobs, inputs, translation } = arguments;
    let device = driver.then(|| Device::open(Validation::Off)).transpose()?;
    let profile = match &device {
        Some(device) => translation.profile_from(device.profile().clone()),
        None => translation.profile()?,
    };
    let cache = Cache::open(&folder)?;
    let driver = device.as_ref().map(|device| Driver::open(device, &cache)).transpose()?;
    let mut summary = Summary::default();
    summary.built = driver.as_ref().map(|_| 0);
    let (writing, last_save) = (Mutex::default(), Instant::now().into());
    let run = Run { cache: &cache, driver, writing, last_save, summary: summary.into() };

    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} pipelines, {eta} left")?;
    let progress = ProgressBar::no_length().with_style(style);
    if !progress.is_hidden()
        && let Some(all) = inputs.count(&folder)
    {
        progress
            .set_length((all / shard.count + usize::from(shard.index < all % shard.count)) as u64);
    }
    let queue = Mutex::new(shard.select(inputs.pending(Some(&folder))));
    // The driver takes so long over each that no thread should keep one waiting.
    let turn = if run.driver.is_some() { Duration::ZERO } else { READING_TURN };
    let worked = on_threads(jobs, || {
        let (mut translator, mut batch) =
            (translation.translator(profile.clone()), Batch::default());
        let turns = iter::repeat_with(|| take(&mut *hold(&queue), turn));
        for read in turns.take_while(|taken| !taken.is_empty()).flatten() {
            match read.and_then(Pending::decode) {
                Ok(pipeline) => run.warm(&mut translator, &pipeline, &mut batch)?,
                Err(error) => hold(&run.summary)
                    .status
                    .worsen(progress.suspend(|| Status::Unusable.report(error))),
            }
            progress.inc(1);
        }
        anyhow::Ok(cache.commit(&mut batch)?)
    });
    progress.finish_and_clear();
    cache.damage().iter().for_each(warn);
    worked.into_iter().collect::<Result<()>>()?;
    run.driver.iter().try_for_each(|driver| driver.save(&cache))?;

    let summary = hold(&run.summary);
    summary.status.after(summary.print(json))
}

impl Run<'_> {
    fn warm(
        &self,
        translator: &mut Translator,
        pipeline: &Pipeline,
        batch: &mut Batch,
    ) -> Result<()> {
        let outcome = self.prepare(translator, pipeline, batch);
        hold(&self.summary).count(&pipeline.name, pipeline.programs.len(), outcome);
        let turn = (batch.bytes() >= BATCH_BYTES).then(|| self.writing.try_lock().ok()).flatten();
        if turn.is_some() || batch.bytes() >= MOST_BATCH_BYTES || self.driver.is_some() {
            self.cache.commit(batch)?;
        }
        drop(turn);
        if let Some(driver) = &self.driver
            && let Ok(mut last_save) = self.last_save.try_lock()
            && last_save.elapsed() > DRIVER_SAVES
        {
            driver.save(self.cache)?;
            *last_save = Instant::now();
        }
        Ok(())
    }

    fn prepare(
        &self,
        translator: &mut Translator,
        pipeline: &Pipeline,
        batch: &mut Batch,
    ) -> Outcome {
        let Pipeline { programs, missing, recording, .. } = pipeline;
        if let Some(missing) = missing {
            return Outcome::Failed(missing.clone(), missing.clone());
        }
        let prepared = match recording {
            Some(recording) => self.cache.rebuild(translator, recording, batch),
            None => self.cache.prepare(translator, pipeline.guest().stages(), batch),
        };
        let was_cached = prepared.was_cached;
        let translated = match prepared.into_pipeline() {
            Ok(translated) => translated,
            Err(error) => {
                return Outcome::Failed(
                    format!("{}: {}", error.kind(), error.reason()),
                    error.to_string(),
                );
            }
        };
        match self.driver.as_ref().map(|it| it.build(translator.profile(), programs, translated)) {
            Some(Err(error)) => return Outcome::Failed(error.to_string(), error.to_string()),
            Some(Ok(true)) => *hold(&self.summary).built.get_or_insert(0) += 1,
            _ => {}
        }
        if was_cached { Outcome::Cached } else { Outcome::Translated }
    }
}
