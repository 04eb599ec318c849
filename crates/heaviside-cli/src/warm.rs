//! `heaviside warm`
//!
//! A pool's threads take pipelines from one lazy stream, so memory does not grow with the input.

mod driver;
mod summary;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use heaviside::Stage;
use heaviside_cache::{Cache, Pool, Recordings, Warmed, Worker};
use heaviside_vulkan::{Device, Validation};
use indicatif::{ProgressBar, ProgressStyle};

use self::driver::Driver;
use self::summary::{Fault, Summary};
use crate::input::{Inputs, Pending, Pipeline, recording_name};
use crate::status::{Status, warn_of};
use crate::translation::TranslationFlags;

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
    /// Remove the results of other releases, hosts and options until the cache is within this size
    #[arg(long, value_name = "BYTES", default_value_t = Cache::DEFAULT_SIZE_LIMIT)]
    size_limit: u64,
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

pub fn run(mut arguments: Arguments) -> Result<Status> {
    let is_own_input = arguments.inputs.default_to(&arguments.cache.join(Recordings::FILE));
    let Arguments { cache: folder, driver, shard, size_limit, json, jobs, inputs, translation } =
        arguments;
    if is_own_input || translation.is_saved() {
        crate::cache::expect_cache(&folder)?;
    }
    let device = driver.then(|| Device::open(Validation::Off)).transpose()?;
    let cache = Arc::new(Cache::open(&folder)?);
    cache.set_size_limit(size_limit);
    let translator = match &device {
        _ if translation.is_saved() => translation.saved_translator(&cache)?,
        Some(device) => translation.translator(translation.profile_from(device.profile().clone())),
        None => translation.translator(translation.profile()?),
    };
    let driver =
        device.as_ref().map(|it| Driver::open(it, translator.profile(), &cache)).transpose()?;

    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} pipelines, {eta} left")?;
    let progress = ProgressBar::no_length().with_style(style);
    if !progress.is_hidden()
        && let Some(all) = inputs.count(&folder)
    {
        progress
            .set_length((all / shard.count + usize::from(shard.index < all % shard.count)) as u64);
    }
    let run = Run { summary: Summary::new(driver.is_some()).into(), progress };
    let save_driver = || driver.iter().try_for_each(|driver| driver.save(&cache));
    let warmed = thread::scope(|scope| {
        let pool =
            Pool::scoped(scope, Arc::clone(&cache), &translator, jobs, |recording, modules| {
                Ok(driver.as_ref().map_or(Ok(()), |driver| driver.build(recording, modules))?)
            })?;
        let (reads, run) = (shard.select(inputs.pending(Some(&folder))), &run);
        pool.warm_up_with(reads.map(move |read| move |worker: &mut Worker| run.take(worker, read)));
        while !pool.wait(Some(DRIVER_SAVES))? {
            save_driver()?;
        }
        anyhow::Ok(())
    });
    run.progress.finish_and_clear();
    warn_of(&cache.damage());
    warmed.and_then(|()| save_driver())?;
    cache.trim()?;

    let summary = hold(&run.summary);
    summary.status.after(summary.print(json))
}

struct Run {
    summary: Mutex<Summary>,
    progress: ProgressBar,
}

impl Run {
    fn take(&self, worker: &mut Worker, read: Result<Pending>) {
        if let Err(error) = read.and_then(|pending| self.warm(worker, pending)) {
            let status = self.progress.suspend(|| Status::Unusable.report(error));
            hold(&self.summary).status.worsen(status);
        }
        self.progress.inc(1);
    }

    fn warm(&self, worker: &mut Worker, pending: Pending) -> Result<()> {
        if let Pending::Recording(index, packed) = pending {
            let recording = packed.unpack()?;
            let stages = Vec::from_iter(recording.stages().iter().map(|it| it.stage()));
            self.count(
                &recording_name(index),
                &stages,
                worker.rebuild(&recording).map_err(Fault::from),
            );
            return Ok(());
        }
        let pipeline @ Pipeline { name, programs, missing, key } = &pending.decode()?;
        let outcome = match missing {
            Some(missing) => Err(Fault(missing.clone(), missing.clone())),
            None => worker.warm(pipeline.guest().stages(), key.clone()).map_err(Fault::from),
        };
        self.count(name, &Vec::from_iter(programs.iter().map(|it| it.stage)), outcome);
        Ok(())
    }

    fn count(&self, name: &str, stages: &[Stage], outcome: Result<Warmed, Fault>) {
        let mut summary = hold(&self.summary);
        if let Some(built) = &mut summary.built {
            *built += usize::from(outcome.is_ok() && Driver::builds(stages));
        }
        summary.count(name, stages.len(), outcome);
    }
}
