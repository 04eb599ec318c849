//! The cache that a frontend embeds.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use heaviside::{
    Environment, GuestPipeline, Shader, Stage, StageJob, TranslatedPipeline, Translator,
};

use crate::error::{At, Damage, Result};
use crate::folder::{self, Inventory, driver_path, recordings_path, results_path, settings_path};
use crate::frame::Frame;
use crate::log::{self, Log, hold};
use crate::reading::Scan;
use crate::records;
use crate::results::{Request, Results, SettingsId};
use crate::survey::pass_damage;
use crate::{Batch, Key, Recorder, Recording, Recordings, settings};

/// How much a merge writes at once.
const MERGE_BYTES: usize = 1 << 20;
/// How much a cache grows between two looks at its size.
const TRIM_INTERVAL_BYTES: u64 = 1 << 20;
/// Each takes five file handles.
const MAX_OPEN_SETTINGS: usize = 16;

type Translated<T> = std::result::Result<T, heaviside::Error>;

/// A folder of recordings and results. Threads can share one, and processes its folder.
#[derive(Debug)]
pub struct Cache {
    folder: PathBuf,
    recordings: Log<2>,
    /// Opened when they are first needed, the oldest first.
    results: Mutex<Vec<Arc<Claimed>>>,
    opened: SystemTime,
    size_limit: AtomicU64,
    /// Since the last trim.
    growth: AtomicU64,
}

/// The results for one profile with its options.
#[derive(Debug)]
struct Claimed {
    id: SettingsId,
    log: Results,
    _claim: File,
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
    fn new(translated: Translated<TranslatedPipeline>, was_cached: bool) -> Self {
        let mut rest = TranslatedPipeline::default();
        let shaders = translated.map(|pipeline| {
            rest = pipeline;
            std::mem::take(&mut rest.shaders)
        });
        Self { was_cached: was_cached && shaders.is_ok(), shaders, rest }
    }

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
    /// The [size limit](Self::set_size_limit) of a cache that is given none.
    pub const DEFAULT_SIZE_LIMIT: u64 = 1 << 30;

    /// Opens the cache in a folder, or starts one. That of an earlier release is converted, and replaced
    /// only once all of it is on the disk.
    ///
    /// # Errors
    ///
    /// If the folder cannot be written, or a newer release wrote the cache. [Damage](Self::damage) is
    /// no error.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let (folder, path) = (folder.as_ref().to_owned(), recordings_path(folder.as_ref()));
        // This refuses a newer cache before any file is made.
        let is_older = Scan::if_present(&path).transpose()?.is_some_and(|it| it.is_older());
        fs::create_dir_all(&folder).at(&folder)?;
        if is_older {
            // No later release can use its results, and the conversion needs room.
            Inventory::of(&folder)?.trim(0, &[]);
        }
        let recordings = Log::open(path)?;
        if is_older {
            recordings.compact(records::revise)?;
        }
        Ok(Self {
            folder,
            recordings,
            results: Mutex::default(),
            opened: SystemTime::now(),
            size_limit: Self::DEFAULT_SIZE_LIMIT.into(),
            growth: 0.into(),
        })
    }

    fn results(&self, id: SettingsId) -> Result<Arc<Claimed>> {
        let mut open = hold(&self.results);
        if let Some(results) = open.iter().find(|it| it.id == id) {
            return Ok(Arc::clone(results));
        }
        let path = results_path(&self.folder, id);
        let _claim = folder::claim(&path, self.opened).at(&path)?;
        let results = Arc::new(Claimed { id, log: Log::open(path)?, _claim });
        if open.len() == MAX_OPEN_SETTINGS {
            open.remove(0);
        }
        open.push(Arc::clone(&results));
        self.growth.fetch_add(TRIM_INTERVAL_BYTES, Relaxed);
        Ok(results)
    }

    fn find(&self, request: &Request) -> Option<Shader> {
        request.find(&self.results(request.id).ok()?.log)
    }

    /// The module that `translator` would make, if the cache has it. That of a stage with a
    /// [replacement](Translator::set_replacements) is only found by [`prepare`](Self::prepare).
    pub fn get(
        &self,
        translator: &Translator,
        stage: Stage,
        environment: &dyn Environment,
    ) -> Option<Shader> {
        if translator.replacements().is_some_and(|it| it.replaces(stage, environment)) {
            return None;
        }
        self.find(&Request::new(translator.profile(), translator.options(), stage, environment))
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
        self.prepare_with_key(translator, stages, None, batch)
    }

    /// The same, with the frontend's key in the recording.
    pub fn prepare_with_key<'a>(
        &self,
        translator: &mut Translator,
        stages: impl IntoIterator<Item = (Stage, &'a dyn Environment)>,
        key: Option<Key>,
        batch: &mut Batch,
    ) -> Prepared {
        let (recording, prepared) = self.capture(translator, stages, key, batch);
        self.conclude(&recording, prepared, batch)
    }

    /// The same for a pipeline that is recorded already, which is kept exactly as it is.
    pub fn rebuild(
        &self,
        translator: &mut Translator,
        recording: &Recording,
        batch: &mut Batch,
    ) -> Prepared {
        let stages = recording.stages().iter().map(|it| (it.stage(), it as _));
        let (guest, mut found_all) = (GuestPipeline::already_linked(stages), true);
        let translated = translator
            .translate_pipeline_with(&guest, |job| self.provide(job, None, batch, &mut found_all));
        self.conclude(recording, Prepared::new(translated, found_all), batch)
    }

    /// The part of [`prepare`](Self::prepare) that needs the guest. It adds only results to `batch`.
    pub(crate) fn capture<'a>(
        &self,
        translator: &mut Translator,
        stages: impl IntoIterator<Item = (Stage, &'a dyn Environment)>,
        key: Option<Key>,
        batch: &mut Batch,
    ) -> (Recording, Prepared) {
        let (guest, mut recorded, mut found_all) =
            (GuestPipeline::already_linked(stages), Vec::new(), true);
        let translated = translator.translate_pipeline_with(&guest, |job| {
            // A recording is of the game, and outlives any replacement.
            if job.is_replaced {
                return self.provide(job, None, batch, &mut found_all);
            }
            let recorder = Recorder::new(job.stage, job.environment);
            let outcome = self.provide(job, Some(&recorder), batch, &mut found_all);
            recorded.push(recorder.finish(outcome.as_ref().ok()));
            outcome
        });
        (Recording::new(recorded, key), Prepared::new(translated, found_all))
    }

    fn provide<'a>(
        &self,
        mut job: StageJob<'a>,
        recorder: Option<&'a Recorder>,
        batch: &mut Batch,
        found_all: &mut bool,
    ) -> Translated<Shader> {
        let request = Request::new(job.profile(), job.options, job.stage, job.environment);
        job.environment = recorder.map_or(job.environment, |it| it);
        self.find(&request).map(Ok).unwrap_or_else(|| {
            *found_all = false;
            job.translate().inspect(|it| _ = request.store(it, batch.results_for(request.id)))
        })
    }

    pub(crate) fn conclude(
        &self,
        recording: &Recording,
        prepared: Prepared,
        batch: &mut Batch,
    ) -> Prepared {
        Prepared { was_cached: self.record(recording, batch) && prepared.was_cached, ..prepared }
    }

    /// Adds to `batch` what the cache lacks of a recording, and says whether it had all.
    pub(crate) fn record(&self, recording: &Recording, batch: &mut Batch) -> bool {
        let mut had_all = true;
        batch.record_part(recording, |id| {
            let is_held = self.recordings.holds(&self.recordings.view(), id);
            had_all &= is_held;
            !is_held
        });
        had_all
    }

    /// Writes a batch, and empties it. Its records then survive a kill of the process. Idle results go
    /// if the cache has outgrown its [limit](Self::set_size_limit), or the disk is full.
    ///
    /// # Errors
    ///
    /// If the disk is still full, or fails. The batch keeps what was not written, for another try.
    pub fn commit(&self, batch: &mut Batch) -> Result<()> {
        let bytes = batch.bytes() as u64;
        self.making_room(|| {
            self.recordings.append(&batch.recordings)?;
            batch.clear_recordings();
            for (id, frames) in batch.results.iter_mut().filter(|it| !it.1.bytes().is_empty()) {
                self.results(*id)?.log.append(frames)?;
                frames.clear();
            }
            Ok(())
        })?;
        self.grow(bytes)
    }

    fn grow(&self, bytes: u64) -> Result<()> {
        self.growth.fetch_add(bytes, Relaxed);
        let take = |growth| (growth >= TRIM_INTERVAL_BYTES).then_some(0);
        if self.growth.fetch_update(Relaxed, Relaxed, take).is_ok() { self.trim() } else { Ok(()) }
    }

    /// If the disk is full, tries `write` again without the idle results.
    fn making_room<T>(&self, mut write: impl FnMut() -> Result<T>) -> Result<T> {
        match write() {
            Err(error) if error.is_full_disk() => self.trim_to(0).and_then(|()| write()),
            written => written,
        }
    }

    /// Sets the size above which idle results are removed from the folder, the oldest first.
    ///
    /// Results are idle unless some program has them open, or they are for the saved settings. A
    /// driver's data is idle once another device's is newer. Nothing else is ever removed, so a cache
    /// can be larger than its limit.
    pub fn set_size_limit(&self, bytes: u64) {
        self.size_limit.store(bytes, Relaxed);
        self.growth.fetch_add(TRIM_INTERVAL_BYTES, Relaxed);
    }

    /// Applies the [size limit](Self::set_size_limit) now. Commits do so once in each megabyte.
    pub fn trim(&self) -> Result<()> {
        self.trim_to(self.size_limit.load(Relaxed))
    }

    fn trim_to(&self, limit: u64) -> Result<()> {
        Inventory::of(&self.folder).map(|it| it.trim(limit, self.saved_id().as_slice()))
    }

    fn saved_id(&self) -> Option<SettingsId> {
        self.saved_settings().ok()?.map(|it| SettingsId::of(it.profile(), it.options()))
    }

    /// Keeps the profile and options of a frontend, so that other programs can warm the cache for it.
    pub fn save_settings(&self, translator: &Translator) -> Result<()> {
        let (path, bytes) = (settings_path(&self.folder), settings::encode(translator));
        let is_saved = Scan::only_record(&path).is_ok_and(|saved| saved.as_ref() == Some(&bytes));
        if is_saved { Ok(()) } else { self.replace(&path, &bytes) }
    }

    /// A translator with the profile and options that were saved last, if any were.
    pub fn saved_settings(&self) -> Result<Option<Translator>> {
        settings::read(&settings_path(&self.folder))
    }

    /// What was stored for the device with this name, or nothing if that is absent or damaged.
    pub fn driver_data(&self, device: &str) -> Vec<u8> {
        Scan::only_record(&driver_path(&self.folder, device)).ok().flatten().unwrap_or_default()
    }

    /// Keeps a driver's pipeline cache, with the checksum that drivers do not have.
    pub fn set_driver_data(&self, device: &str, data: &[u8]) -> Result<()> {
        self.replace(&driver_path(&self.folder, device), data)?;
        self.grow(data.len() as u64)
    }

    fn replace(&self, path: &Path, payload: &[u8]) -> Result<()> {
        let frame = Frame::new(|bytes| bytes.extend_from_slice(payload));
        self.making_room(|| log::replace_with(path, &frame).at(path))
    }

    fn open_results(&self) -> Vec<Arc<Claimed>> {
        hold(&self.results).clone()
    }

    /// Takes notice of what other processes have written.
    pub fn refresh(&self) -> Result<()> {
        self.recordings.refresh()?;
        self.open_results().iter().try_for_each(|results| results.log.refresh())
    }

    /// The recordings, oldest first, for a warm-up.
    pub fn recordings(&self) -> Result<Recordings> {
        Recordings::open(&self.folder)
    }

    /// How many recordings there are, by the index, which does not know of all damage.
    pub fn recording_count(&self) -> usize {
        self.recordings.view().places.keys().filter(|id| records::is_pipeline(id)).count()
    }

    /// The damage that was met since the cache was opened. [`Survey`](crate::Survey) finds all of it.
    pub fn damage(&self) -> Vec<Damage> {
        let results = self.open_results().into_iter().flat_map(|results| results.log.damage());
        self.recordings.damage().into_iter().chain(results).collect()
    }

    pub(crate) fn report(&self, damage: Damage) {
        self.recordings.report(damage.bytes);
    }

    /// Adds the recordings of another cache, and its results if this translator made them. Its saved
    /// settings are taken if this one has none. It is only read.
    pub fn merge(&self, other: impl AsRef<Path>) -> Result<Merged> {
        let (other, mut damage, mut batch) = (other.as_ref(), Vec::new(), Batch::default());
        self.refresh()?;
        let earlier = self.recording_count();
        for read in Recordings::open(other)? {
            pass_damage(read, &mut damage)?.inspect(|it| _ = self.record(it, &mut batch));
            self.commit_if_large(&mut batch)?;
        }
        for (id, scan) in Inventory::of(other)?.scan_results() {
            for read in scan? {
                let whole = pass_damage(read, &mut damage)?;
                whole.inspect(|(frame, _)| batch.results_for(id).add_copy(frame));
                self.commit_if_large(&mut batch)?;
            }
        }
        self.commit(&mut batch)?;
        if let (Ok(None), Ok(Some(bytes))) =
            (self.saved_settings(), Scan::only_record(&settings_path(other)))
        {
            self.replace(&settings_path(&self.folder), &bytes)?;
        }
        Ok(Merged { added: self.recording_count().saturating_sub(earlier), damage })
    }

    fn commit_if_large(&self, batch: &mut Batch) -> Result<()> {
        if batch.bytes() >= MERGE_BYTES { self.commit(batch) } else { Ok(()) }
    }

    /// Removes the [idle](Self::set_size_limit) results but for those that were used last, and then
    /// drops damaged bytes and repeated records. Only that second step needs room on the disk.
    pub fn compact(&self) -> Result<()> {
        let inventory = Inventory::of(&self.folder)?;
        let mut kept = inventory.latest_settings();
        kept.extend(self.saved_id());
        inventory.trim(0, &kept);
        self.recordings.compact(records::revise)?;
        let compact = |(id, _)| self.results(id)?.log.compact(|_, frame| vec![frame]);
        Inventory::of(&self.folder)?.results().try_for_each(compact)
    }
}
