//! Reads a cache's logs from end to end, trusting no index and writing nothing.

use std::fs::File;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::{io, iter};

use fs4::FileExt;

use crate::Recording;
use crate::error::{At, Damage, Error, Result};
use crate::frame::{self, FILE_HEADER_BYTES, Frame, Header, RECORDINGS_FILE, Source};
use crate::log::ByLabel;
use crate::records::{Id, MAX_RECORDING_BYTES, Record, inflate};

/// The records that a log held when it was opened, each with its place.
#[derive(Clone, Debug)]
pub(crate) struct Scan {
    path: Arc<Path>,
    file: Arc<dyn Source>,
    rest: Range<u64>,
    /// It is taken once its damage has been reported.
    header: Option<Header>,
}

impl Scan {
    pub fn open(path: &Path) -> Result<Self> {
        // Under the lock no record is half written.
        let lock = File::open(path.with_extension("lock"));
        let _lock = lock.inspect(|it| drop(FileExt::lock_shared(it)));
        Self::new(path, Arc::new(File::open(path).at(path)?))
    }

    /// `None` if there is no such file.
    pub fn if_present(path: &Path) -> Option<Result<Self>> {
        match Self::open(path) {
            Err(Error::Io(_, error)) if error.kind() == io::ErrorKind::NotFound => None,
            opened => Some(opened),
        }
    }

    /// The payload of a file that has one record, if there is such a file.
    pub fn only_record(path: &Path) -> Result<Option<Vec<u8>>> {
        let Some(scan) = Self::if_present(path).transpose()? else { return Ok(None) };
        let end = scan.rest.end;
        let (frame, _) = scan.flatten().next().ok_or_else(|| damage(path, 0..end))?;
        Ok(Some(frame.payload().to_vec()))
    }

    fn new(path: &Path, file: Arc<dyn Source>) -> Result<Self> {
        let header = Some(frame::check_file_header(&*file, path)?);
        let rest = FILE_HEADER_BYTES..file.length().at(path)?;
        Ok(Self { path: path.into(), file, rest, header })
    }

    /// Whether the log has an earlier version of the format. If its header is damaged, a record tells.
    pub fn is_older(&self) -> bool {
        let is_old =
            |(frame, _): (Frame, _)| matches!(Record::of(&frame), Some(Record::Version1(_)));
        match self.header {
            Some(Header::Damaged) => self.clone().flatten().next().is_some_and(is_old),
            header => header == Some(Header::Older),
        }
    }
}

fn damage(path: &Path, bytes: Range<u64>) -> Error {
    Damage { file: path.to_owned(), bytes }.into()
}

impl Iterator for Scan {
    type Item = Result<(Frame, Range<u64>)>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.header.take() == Some(Header::Damaged) {
            return Some(Err(damage(&self.path, 0..FILE_HEADER_BYTES)));
        }
        let start = self.rest.clone().next()?;
        let taken = frame::take(&*self.file, &mut self.rest).inspect_err(|_| self.rest = 0..0);
        let place = start..self.rest.start;
        Some(taken.at(&self.path).and_then(|frame| match frame {
            Some(frame) => Ok((frame, place)),
            None => Err(damage(&self.path, place)),
        }))
    }
}

/// The recordings of a cache, oldest first. It goes on after an [`Error::Damaged`].
#[derive(Debug)]
pub struct Recordings {
    scan: Scan,
    programs: ByLabel<2>,
    has_all_programs: bool,
}

impl Recordings {
    /// The name of the one file in a cache's folder that holds them.
    pub const FILE: &str = RECORDINGS_FILE;

    /// Whether a folder holds a cache.
    pub fn exist_in(folder: impl AsRef<Path>) -> bool {
        folder.as_ref().join(Self::FILE).is_file()
    }

    /// Starts on the cache in a folder, which is only read, whichever release wrote it.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        Scan::open(&folder.as_ref().join(Self::FILE)).map(Self::new)
    }

    /// Starts on the bytes of the file at `path`.
    #[doc(hidden)]
    pub fn in_memory(path: &Path, bytes: Arc<Vec<u8>>) -> Result<Self> {
        Scan::new(path, bytes).map(Self::new)
    }

    fn new(scan: Scan) -> Self {
        Self { scan, programs: ByLabel::default(), has_all_programs: false }
    }

    /// The same recordings, with the work of unpacking them left to other threads.
    pub fn packed(mut self) -> impl Iterator<Item = Result<PackedRecording>> + Send {
        iter::from_fn(move || self.next_packed())
    }

    fn next_packed(&mut self) -> Option<Result<PackedRecording>> {
        loop {
            let (frame, place) = match self.scan.next()? {
                Ok(read) => read,
                Err(error) => return Some(Err(error)),
            };
            let programs = match Record::of(&frame) {
                Some(Record::Program(_)) => {
                    self.programs.insert(frame.label(), place);
                    continue;
                }
                Some(Record::Pipeline { programs, .. }) => self.read_programs(&programs),
                _ => Some(Vec::new()),
            };
            let path = Arc::clone(&self.scan.path);
            return Some(match programs {
                Some(programs) => Ok(PackedRecording { frame, programs, path, place }),
                None => Err(damage(&path, place)),
            });
        }
    }

    fn read_programs(&mut self, ids: &[Id]) -> Option<Vec<Frame>> {
        // A program that was damaged may have been written again, after the pipelines that use it.
        if !self.has_all_programs && ids.iter().any(|id| !self.programs.contains_key(id)) {
            let later = self.scan.clone().flatten();
            self.programs.extend(later.map(|(frame, place)| (frame.label(), place)));
            self.has_all_programs = true;
        }
        let mut budget = MAX_RECORDING_BYTES as u64;
        let read = |id| {
            let place = self.programs.get(id)?.clone();
            budget = budget.checked_sub(place.end - place.start)?;
            Frame::check(frame::read(&*self.scan.file, place).ok()?)
        };
        ids.iter().map(read).collect()
    }
}

impl Iterator for Recordings {
    type Item = Result<Recording>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(self.next_packed()?.and_then(|packed| packed.unpack()))
    }
}

/// A [`Recording`] as it was read.
#[derive(Clone, Debug)]
pub struct PackedRecording {
    frame: Frame,
    programs: Vec<Frame>,
    path: Arc<Path>,
    place: Range<u64>,
}

impl PackedRecording {
    /// The recording.
    ///
    /// # Errors
    ///
    /// [`Error::Damaged`], if its bytes have the right checksum and yet make no sense.
    pub fn unpack(&self) -> Result<Recording> {
        self.load().ok_or_else(|| damage(&self.path, self.place.clone()))
    }

    fn load(&self) -> Option<Recording> {
        let mut budget = MAX_RECORDING_BYTES;
        let state = match Record::of(&self.frame)? {
            Record::Pipeline { state, .. } => inflate(state, &mut budget)?,
            Record::Version1(content) => return Recording::load_version_1(content),
            Record::Program(_) => return None,
        };
        let code = |frame| match Record::of(frame)? {
            Record::Program(code) => inflate(code, &mut budget),
            _ => None,
        };
        Recording::load(&state, self.programs.iter().map(code).collect::<Option<_>>()?)
    }
}
