//! The cache that a frontend embeds.

use std::fs;
use std::path::{Path, PathBuf};

use heaviside::{
    Environment, GuestPipeline, Shader, Stage, StageJob, TranslatedPipeline, Translator,
};
use twox_hash::XxHash3_64;

use crate::error::{At, Damage, Error, Result};
use crate::frame::{Frame, Frames};
use crate::log::{self, Log, Places};
use crate::results::{Request, Results};
use crate::survey::{Scan, recordings_path, results_path, stale_files};
use crate::{Recorder, Recording, Recordings};

/// How much a merge writes at once.
const MERGE_BYTES: usize = 1 << 20;

/// A folder of recordings and results. Threads can share one, and processes its folder.
#[derive(Debug)]
pub struct Cache {
    folder: PathBuf,
    recordings: Log<2>,
    results: Results,
}

/// Records that wait for [`Cache::commit`], so that one write serves several.
#[derive(Debug, Default)]
pub struct Batch {
    recordings: Frames,
    results: Frames,
}

impl Batch {
    /// Adds a recording.
    pub fn record(&mut self, recording: &Recording) {
        self.recordings.add_copy(recording.frame());
    }

    /// Adds the module that `translator` has just made for `environment`.
    pub fn store(
        &mut self,
        translator: &Translator,
        environment: &dyn Environment,
        shader: &Shader,
    ) {
        Request::new(
            translator.profile(),
            translator.options(),
            shader.reflection().stage,
            environment,
        )
        .store(shader, &mut self.results);
    }

    /// The memory that its records take.
    pub fn bytes(&self) -> usize {
        self.recordings.bytes().len() + self.results.bytes().len()
    }
}

/// The modules of a pipeline.
#[derive(Debug)]
#[non_exhaustive]
pub struct Prepared {
    /// One for each stage, or the error of the first that failed.
    pub shaders: std::result::Result<Vec<Shader>, heaviside::Error>,
    /// Whether the cache had the recording and every module already.
    pub was_cached: bool,
    /// The pipeline, but for its `shaders`.
    rest: TranslatedPipeline,
}

impl Prepared {
    /// The same modules, with the generated ones.
    pub fn into_pipeline(mut self) -> std::result::Result<TranslatedPipeline, heaviside::Error> {
        self.rest.shaders = self.shaders?;
        Ok(self.rest)
    }
}

/// What a merge did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Merged {
    /// How many recordings were new.
    pub added: usize,
    /// What was passed over in the other cache.
    pub damage: Vec<Damage>,
}

impl Cache {
    /// Opens the cache in a folder, or starts one.
    ///
    /// # Errors
    ///
    /// If the folder cannot be written, or a newer release wrote the cache. [Damage](Self::damage) is
    /// no error.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref().to_owned();
        // This refuses a newer cache before any file is made.
        if recordings_path(&folder).exists() {
            Recordings::open(&folder)?;
        }
        fs::create_dir_all(&folder).at(&folder)?;
        let recordings = Log::open(recordings_path(&folder))?;
        Ok(Self { recordings, results: Log::open(results_path(&folder))?, folder })
    }

    /// The module that `translator` would make, if the cache has it.
    pub fn get(
        &self,
        translator: &Translator,
        stage: Stage,
        environment: &dyn Environment,
    ) -> Option<Shader> {
        Request::new(translator.profile(), translator.options(), stage, environment)
            .find(&self.results)
    }

    /// Finds or translates each stage of a pipeline, and adds to `batch` what the cache lacks. A
    /// pipeline that fails is still recorded.
    ///
    /// This is [`Translator::translate_pipeline`] for stages that are linked, as the
    /// [`stages`](GuestPipeline::stages) of a [`GuestPipeline`] are.
    pub fn prepare<'a>(
        &self,
        translator: &mut Translator,
        stages: impl IntoIterator<Item = (Stage, &'a dyn Environment)>,
        batch: &mut Batch,
    ) -> Prepared {
        let (mut recorded, earlier) = (Vec::new(), batch.bytes());
        let guest = GuestPipeline::already_linked(stages);
        let translated = translator.translate_pipeline_with(&guest, |job| {
            let recorder = Recorder::new(job.stage, job.environment);
            let outcome = self.provide(job, Some(&recorder), batch);
            recorded.push(recorder.finish(outcome.as_ref().ok()));
            outcome
        });
        self.conclude(translated, &recorded.into_iter().collect(), batch, earlier)
    }

    /// The same for a pipeline that is recorded already, which is kept exactly as it is.
    pub fn rebuild(
        &self,
        translator: &mut Translator,
        recording: &Recording,
        batch: &mut Batch,
    ) -> Prepared {
        let earlier = batch.bytes();
        let guest = GuestPipeline::already_linked(
            recording.stages().iter().map(|it| (it.stage(), it as _)),
        );
        let translated =
            translator.translate_pipeline_with(&guest, |job| self.provide(job, None, batch));
        self.conclude(translated, recording, batch, earlier)
    }

    fn provide<'a>(
        &self,
        mut job: StageJob<'a>,
        recorder: Option<&'a Recorder>,
        batch: &mut Batch,
    ) -> std::result::Result<Shader, heaviside::Error> {
        let request = Request::new(job.profile(), job.options, job.stage, job.environment);
        job.environment = recorder.map_or(job.environment, |it| it);
        request.find(&self.results).map(Ok).unwrap_or_else(|| {
            job.translate().inspect(|shader| request.store(shader, &mut batch.results))
        })
    }

    fn conclude(
        &self,
        translated: std::result::Result<TranslatedPipeline, heaviside::Error>,
        recording: &Recording,
        batch: &mut Batch,
        earlier_bytes: usize,
    ) -> Prepared {
        let label = recording.frame().label();
        if !self.recordings.holds(&self.recordings.view(), label) {
            batch.record(recording);
        }
        let was_cached = translated.is_ok() && batch.bytes() == earlier_bytes;
        let mut rest = TranslatedPipeline::default();
        let shaders = translated.map(|pipeline| {
            rest = pipeline;
            std::mem::take(&mut rest.shaders)
        });
        Prepared { shaders, was_cached, rest }
    }

    /// Writes a batch, and empties it. Its records then survive a kill of the process.
    ///
    /// # Errors
    ///
    /// If the disk is full or fails. The batch keeps what may not have been written, for another try.
    pub fn commit(&self, batch: &mut Batch) -> Result<()> {
        self.recordings.append(&batch.recordings)?;
        batch.recordings.clear();
        self.results.append(&batch.results)?;
        batch.results.clear();
        Ok(())
    }

    /// Takes notice of what other processes have written.
    pub fn refresh(&self) -> Result<()> {
        self.recordings.refresh().and(self.results.refresh())
    }

    /// The recordings, oldest first, for a warm-up.
    pub fn recordings(&self) -> Result<Recordings> {
        Recordings::open(&self.folder)
    }

    /// The damage that was met since the cache was opened. [`Survey`](crate::Survey) finds all of it.
    pub fn damage(&self) -> Vec<Damage> {
        [self.recordings.damage(), self.results.damage()].concat()
    }

    /// Adds the recordings of another cache, and its results if this translator made them. It is only
    /// read.
    pub fn merge(&self, other: impl AsRef<Path>) -> Result<Merged> {
        let (other, mut damage) = (other.as_ref(), Vec::new());
        let added = copy(&recordings_path(other), &self.recordings, &mut damage)?;
        if results_path(other).exists() {
            copy(&results_path(other), &self.results, &mut damage)?;
        }
        Ok(Merged { added, damage })
    }

    /// Drops damaged bytes, repeated records, and the results of other translators.
    pub fn compact(&self) -> Result<()> {
        self.recordings.compact()?;
        self.results.compact()?;
        stale_files(&self.folder)?.iter().try_for_each(|path| fs::remove_file(path).at(path))
    }

    /// What was stored for the device with this name, or nothing if that is absent or damaged.
    pub fn driver_data(&self, device: &str) -> Vec<u8> {
        let frame = Scan::open(&self.driver_path(device)).ok().and_then(|mut it| it.next()?.ok());
        frame.map(|frame| frame.payload().to_vec()).unwrap_or_default()
    }

    /// Keeps a driver's pipeline cache, with the checksum that drivers do not have.
    pub fn set_driver_data(&self, device: &str, data: &[u8]) -> Result<()> {
        let (path, frame) = (self.driver_path(device), Frame::new(|it| it.extend_from_slice(data)));
        log::replace_with(&path, &frame).at(&path)
    }

    fn driver_path(&self, device: &str) -> PathBuf {
        self.folder.join(format!("driver-{:016x}.bin", XxHash3_64::oneshot(device.as_bytes())))
    }
}

fn copy<const N: usize>(
    from: &Path,
    to: &Log<N, impl Places<N>>,
    damage: &mut Vec<Damage>,
) -> Result<usize> {
    let (mut frames, mut added) = (Frames::default(), 0);
    for read in Scan::open(from)? {
        match read {
            Ok(frame) => frames.add_copy(&frame),
            Err(Error::Damaged(found)) => damage.push(found),
            Err(error) => return Err(error),
        }
        if frames.bytes().len() >= MERGE_BYTES {
            added += to.append(&frames)?;
            frames.clear();
        }
    }
    Ok(added + to.append(&frames)?)
}
