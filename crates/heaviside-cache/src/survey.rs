//! Reads a cache's logs from end to end, trusting no index and writing nothing.

use std::collections::HashSet;
use std::fs::File;
use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::Recording;
use crate::error::{At, Damage, Error, Result};
use crate::frame::{self, FILE_HEADER_BYTES, Frame, RECORDINGS_FILE};
use crate::index::LABEL_WORDS;
use crate::results::REVISION;

const RESULTS_PREFIX: &str = "results-";

pub(crate) fn recordings_path(folder: &Path) -> PathBuf {
    folder.join(RECORDINGS_FILE)
}

/// Each revision has its own log, so that two releases can share a folder.
pub(crate) fn results_path(folder: &Path) -> PathBuf {
    folder.join(format!("{RESULTS_PREFIX}{REVISION:032x}.log"))
}

fn files(folder: &Path) -> Result<Vec<PathBuf>> {
    folder.read_dir().at(folder)?.map(|entry| Ok(entry.at(folder)?.path())).collect()
}

/// The files of other revisions' results.
pub(crate) fn stale_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let is_stale = |path: &PathBuf| {
        let stem = path.file_stem().and_then(|stem| stem.to_str()?.strip_prefix(RESULTS_PREFIX));
        let revision =
            stem.filter(|it| it.len() == 32).and_then(|it| u128::from_str_radix(it, 16).ok());
        revision.is_some_and(|revision| revision != REVISION)
    };
    Ok(files(folder)?.into_iter().filter(is_stale).collect())
}

/// The records that a log held when it was opened.
#[derive(Debug)]
pub(crate) struct Scan {
    path: PathBuf,
    file: File,
    rest: Range<u64>,
    is_header_damaged: bool,
}

impl Scan {
    pub fn open(path: &Path) -> Result<Self> {
        // Under the lock no record is half written.
        let _lock = File::open(path.with_extension("lock")).inspect(|it| drop(it.lock_shared()));
        let file = File::open(path).at(path)?;
        let is_header_damaged = !frame::check_file_header(&file, path)?;
        let rest = FILE_HEADER_BYTES..file.metadata().at(path)?.len();
        Ok(Self { path: path.to_owned(), file, rest, is_header_damaged })
    }

    fn damage(&self, start: u64) -> Error {
        Damage { file: self.path.clone(), bytes: start..self.rest.start }.into()
    }
}

impl Iterator for Scan {
    type Item = Result<Frame>;

    fn next(&mut self) -> Option<Self::Item> {
        if std::mem::take(&mut self.is_header_damaged) {
            return Some(Err(self.damage(0)));
        }
        let start = self.rest.clone().next()?;
        let taken = frame::take(&self.file, &mut self.rest).inspect_err(|_| self.rest = 0..0);
        Some(taken.at(&self.path).and_then(|frame| frame.ok_or_else(|| self.damage(start))))
    }
}

/// The recordings of a cache, oldest first. It goes on after an [`Error::Damaged`].
#[derive(Debug)]
pub struct Recordings(Scan);

impl Recordings {
    /// Whether a folder holds a cache.
    pub fn exist_in(folder: impl AsRef<Path>) -> bool {
        recordings_path(folder.as_ref()).is_file()
    }

    /// Starts on the cache in a folder, which is only read.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        Scan::open(&recordings_path(folder.as_ref())).map(Self)
    }
}

impl Iterator for Recordings {
    type Item = Result<Recording>;

    fn next(&mut self) -> Option<Self::Item> {
        let (start, read) = (self.0.rest.start, self.0.next()?);
        Some(read.and_then(|it| Recording::from_frame(it).ok_or_else(|| self.0.damage(start))))
    }
}

/// What a cache holds, once every record has been checked.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Survey {
    /// The recorded pipelines.
    pub recordings: usize,
    /// Their stages, counted at each use.
    pub stages: usize,
    /// The modules of this translator, for any host and options.
    pub results: usize,
    /// The size of the folder's files.
    pub bytes: u64,
    /// The part of that which holds other translators' results.
    pub stale_bytes: u64,
    /// What is not whole.
    pub damage: Vec<Damage>,
}

impl Survey {
    /// Reads the cache in a folder.
    pub fn of(folder: impl AsRef<Path>) -> Result<Self> {
        let (folder, mut survey) = (folder.as_ref(), Self::default());
        for read in Recordings::open(folder)? {
            if let Some(recording) = survey.pass_damage(read)? {
                survey.recordings += 1;
                survey.stages += recording.stages().len();
            }
        }
        if results_path(folder).exists() {
            let mut labels = HashSet::new();
            for read in Scan::open(&results_path(folder))? {
                labels.extend(survey.pass_damage(read)?.map(|it| it.label::<LABEL_WORDS>()));
            }
            survey.results = labels.len();
        }
        let size = |paths: Vec<PathBuf>| {
            paths.iter().flat_map(|it| it.metadata()).map(|it| it.len()).sum()
        };
        Ok(Self { bytes: size(files(folder)?), stale_bytes: size(stale_files(folder)?), ..survey })
    }

    fn pass_damage<T>(&mut self, read: Result<T>) -> Result<Option<T>> {
        match read {
            Err(Error::Damaged(damage)) => {
                self.damage.push(damage);
                Ok(None)
            }
            read => read.map(Some),
        }
    }
}
