//! An append-only file of records, which threads and processes share.
//!
//! `NAME.log` is the truth. `NAME.index` only spares an opening the reading of it: whatever the index
//! does not cover is scanned, and each record is checked when it is read. Writers hold `NAME.lock`,
//! whose length counts the compactions, so that others know to open the new log.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard};

use ahash::AHashMap;
use fs4::FileExt;
use heaviside::Stored;

use crate::error::{At, Damage, Result};
use crate::frame::{self, FILE_HEADER_BYTES, Frame, Frames, Header, Label};

/// How many entries of an index are read at once.
const INDEX_RUN: u64 = 1024;

pub(crate) type Entry<const N: usize> = (Label<N>, Range<u64>);

/// Where in a log the latest record with each label lies.
pub(crate) trait Places<const N: usize>: Default {
    fn add(&mut self, entries: Vec<Entry<N>>);
    fn place(&self, label: Label<N>) -> Option<Range<u64>>;
}

/// Places that are only ever asked for by a whole label.
pub(crate) type ByLabel<const N: usize> = AHashMap<Label<N>, Range<u64>>;

impl<const N: usize> Places<N> for ByLabel<N> {
    fn add(&mut self, entries: Vec<Entry<N>>) {
        self.extend(entries);
    }

    fn place(&self, label: Label<N>) -> Option<Range<u64>> {
        self.get(&label).cloned()
    }
}

/// A log whose records are found by their first `N` words.
#[derive(Debug)]
pub(crate) struct Log<const N: usize, P = ByLabel<N>> {
    path: PathBuf,
    lock: Mutex<File>,
    writer: Mutex<Writer>,
    view: RwLock<View<P>>,
    /// The start and end of each damaged stretch.
    damage: Mutex<BTreeSet<(u64, u64)>>,
}

/// A file, with the places that hold for it even once a compaction has replaced it.
#[derive(Debug)]
pub(crate) struct View<P> {
    file: File,
    pub places: P,
}

#[derive(Debug)]
struct Writer {
    log: File,
    index: File,
    compactions: u64,
    /// How much of each file the view knows.
    log_end: u64,
    index_end: u64,
}

/// No invariant here spans a call that can panic.
pub(crate) fn hold<T: ?Sized>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn open_to_append(path: &Path) -> io::Result<File> {
    File::options().read(true).append(true).create(true).open(path)
}

pub(crate) fn open_to_write(path: &Path) -> io::Result<File> {
    File::options().read(true).write(true).create(true).truncate(false).open(path)
}

impl Writer {
    /// A writer that has seen nothing yet.
    fn open(path: &Path) -> io::Result<Self> {
        let (log, index) = (open_to_append(path)?, open_to_write(&path.with_extension("index"))?);
        Ok(Self { log, index, compactions: u64::MAX, log_end: FILE_HEADER_BYTES, index_end: 0 })
    }

    /// A failure here loses nothing: what the index lacks is found by a scan.
    fn note<const N: usize>(&mut self, entries: &[Entry<N>]) {
        let mut bytes = Vec::new();
        for (label, place) in entries {
            let start = bytes.len();
            [place.start, place.end].iter().chain(label).for_each(|word| word.store(&mut bytes));
            frame::seal(&mut bytes, start);
        }
        let placed = self.index.seek(SeekFrom::Start(self.index_end));
        if placed.and_then(|_| self.index.write_all(&bytes)).is_ok() {
            self.index_end += bytes.len() as u64;
        }
    }

    /// The entries that others have added to the index, in the order of the log.
    fn read_index<const N: usize>(&mut self, log_bytes: u64) -> io::Result<Vec<Entry<N>>> {
        let entry_bytes = 8 * (2 + N as u64) + 4;
        let whole = self.index.metadata()?.len() / entry_bytes * entry_bytes;
        let parse = |entry: &[u8]| {
            let mut words = frame::unseal(entry)?;
            let place = u64::load(&mut words)?..u64::load(&mut words)?;
            Some((std::array::from_fn(|_| u64::load(&mut words).unwrap_or(0)), place))
        };
        let (mut entries, run_bytes) = (Vec::<Entry<N>>::new(), INDEX_RUN * entry_bytes);
        for start in (self.index_end..whole).step_by(run_bytes as usize) {
            let bytes = frame::read(&self.index, start..whole.min(start + run_bytes))?;
            entries.extend(bytes.chunks(entry_bytes as usize).filter_map(parse));
        }
        entries.sort_by_key(|(_, place)| place.start);
        self.index_end = whole;
        // A log that was cut or replaced no longer has the last record that the index names.
        let is_whole = |entry| frame::with_payload(&self.log, entry, |_| ()).is_some();
        if entries.last().is_some_and(|it| it.1.end > log_bytes || !is_whole(it)) {
            self.index.set_len(0)?;
            (self.index_end, entries) = (0, Vec::new());
        }
        Ok(entries)
    }
}

impl<const N: usize, P: Places<N>> Log<N, P> {
    pub fn open(path: PathBuf) -> Result<Self> {
        let writer = Writer::open(&path).at(&path)?;
        let view = View { file: writer.log.try_clone().at(&path)?, places: P::default() };
        let lock = open_to_write(&path.with_extension("lock")).at(&path)?.into();
        let log =
            Self { path, lock, writer: writer.into(), view: view.into(), damage: Mutex::default() };
        log.refresh().map(|()| log)
    }

    pub fn view(&self) -> RwLockReadGuard<'_, View<P>> {
        self.view.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn change_view(&self, change: impl FnOnce(&mut View<P>)) {
        change(&mut self.view.write().unwrap_or_else(PoisonError::into_inner));
    }

    /// What `take` makes of the payload with this label, if there is one and it is whole.
    pub fn read<T>(
        &self,
        view: &View<P>,
        label: Label<N>,
        take: impl FnOnce(&[u8]) -> T,
    ) -> Option<T> {
        let entry = (label, view.places.place(label)?);
        frame::with_payload(&view.file, &entry, take).or_else(|| {
            self.report(entry.1);
            None
        })
    }

    pub fn holds(&self, view: &View<P>, label: Label<N>) -> bool {
        self.read(view, label, |_| ()).is_some()
    }

    pub fn report(&self, bytes: Range<u64>) {
        hold(&self.damage).insert((bytes.start, bytes.end));
    }

    pub fn damage(&self) -> Vec<Damage> {
        let describe = |&(start, end): &_| Damage { file: self.path.clone(), bytes: start..end };
        hold(&self.damage).iter().map(describe).collect()
    }

    pub fn refresh(&self) -> Result<()> {
        self.locked(|_, _| Ok(()))
    }

    /// Runs `work` as the only writer, with a view of all that others wrote.
    fn locked<T>(&self, work: impl FnOnce(&mut Writer, &File) -> io::Result<T>) -> Result<T> {
        let (lock, mut writer) = (hold(&self.lock), hold(&self.writer));
        FileExt::lock(&*lock).at(&self.path)?;
        let result = self.catch_up(&mut writer, &lock);
        let result = result.and_then(|()| work(&mut writer, &lock).at(&self.path));
        FileExt::unlock(&*lock).at(&self.path).and(result)
    }

    fn catch_up(&self, writer: &mut Writer, lock: &File) -> Result<()> {
        let length = |file: &File| file.metadata().map(|it| it.len()).at(&self.path);
        let (compactions, mut log_bytes) = (length(lock)?, length(&writer.log)?);
        if compactions != writer.compactions || log_bytes < writer.log_end {
            let mut fresh = Writer { compactions, ..Writer::open(&self.path).at(&self.path)? };
            if frame::check_file_header(&fresh.log, &self.path)? == Header::Damaged {
                self.report(0..FILE_HEADER_BYTES);
            }
            let header = frame::file_header();
            let unwritten = header.get(length(&fresh.log)? as usize..).unwrap_or_default();
            fresh.log.write_all(unwritten).at(&self.path)?;
            let file = fresh.log.try_clone().at(&self.path)?;
            self.change_view(|view| *view = View { file, places: P::default() });
            (log_bytes, *writer) = (length(&fresh.log)?, fresh);
        } else if log_bytes == writer.log_end {
            return Ok(());
        }
        self.read_tail(writer, log_bytes).at(&self.path)
    }

    fn read_tail(&self, writer: &mut Writer, log_bytes: u64) -> io::Result<()> {
        let mut entries = writer.read_index::<N>(log_bytes)?;
        entries.retain(|(_, place)| place.start >= writer.log_end && place.end <= log_bytes);
        let (mut covered, mut found) = (writer.log_end, Vec::new());
        let end = log_bytes..log_bytes;
        for place in entries.iter().map(|(_, place)| place).chain([&end]) {
            self.scan(&writer.log, covered..place.start, |frame, place| {
                found.push((frame.label(), place));
                Ok(())
            })?;
            covered = covered.max(place.end);
        }
        writer.note(&found);
        writer.log_end = log_bytes;
        entries.append(&mut found);
        self.change_view(|view| view.places.add(entries));
        Ok(())
    }

    fn scan(
        &self,
        file: &File,
        mut rest: Range<u64>,
        mut visit: impl FnMut(Frame, Range<u64>) -> io::Result<()>,
    ) -> io::Result<()> {
        while !rest.is_empty() {
            let start = rest.start;
            match frame::take(file, &mut rest)? {
                Some(frame) => visit(frame, start..rest.start)?,
                None => self.report(start..rest.start),
            }
        }
        Ok(())
    }

    /// Adds those records that the log does not hold whole, and counts them.
    pub fn append(&self, frames: &Frames) -> Result<usize> {
        if frames.bytes().is_empty() {
            return Ok(0);
        }
        self.locked(|writer, _| {
            let (view, mut seen, mut end) = (self.view(), BTreeSet::new(), writer.log_end);
            let (mut entries, mut runs) = (Vec::new(), Vec::<Range<usize>>::new());
            for (label, place) in frames.iter() {
                if seen.insert(label) && !self.holds(&view, label) {
                    entries.push((label, end..end + place.len() as u64));
                    end += place.len() as u64;
                    match runs.last_mut() {
                        Some(run) if run.end == place.start => run.end = place.end,
                        _ => runs.push(place),
                    }
                }
            }
            drop(view);
            // If this stops halfway and is not undone, the next writer keeps the tail's whole records.
            let written =
                runs.into_iter().try_for_each(|run| writer.log.write_all(&frames.bytes()[run]));
            written.inspect_err(|_| drop(writer.log.set_len(writer.log_end)))?;
            writer.log_end = end;
            writer.note(&entries);
            let count = entries.len();
            self.change_view(|view| view.places.add(entries));
            Ok(count)
        })
    }

    /// Replaces the log with one that has, once each, what `revise` gives for its whole records. That
    /// also gets the labels of them all. If nothing would change, nothing is written.
    pub fn compact(&self, revise: impl Fn(&BTreeSet<Label<N>>, Frame) -> Vec<Frame>) -> Result<()> {
        self.locked(|writer, lock| {
            let (all, mut whole) = (FILE_HEADER_BYTES..writer.log_end, BTreeSet::new());
            let each_record = |visit: &mut dyn FnMut(Frame) -> io::Result<()>| {
                self.scan(&writer.log, all.clone(), |frame, _| visit(frame))
            };
            let mut distinct_bytes = 0;
            each_record(&mut |frame| {
                distinct_bytes += if whole.insert(frame.label()) { frame.bytes().len() } else { 0 };
                Ok(())
            })?;
            let mut is_same = distinct_bytes as u64 == all.end - all.start
                && frame::read(&writer.log, 0..all.start)? == frame::file_header();
            if is_same {
                each_record(&mut |frame| {
                    is_same &= revise(&whole, frame.clone()) == [frame];
                    Ok(())
                })?;
            }
            if is_same {
                return Ok(());
            }
            let mut seen = BTreeSet::<Label<N>>::new();
            replace(&self.path, |output| {
                each_record(&mut |frame| {
                    let mut revised = revise(&whole, frame);
                    revised.retain(|frame| seen.insert(frame.label()));
                    revised.iter().try_for_each(|frame| output.write_all(frame.bytes()))
                })?;
                writer.index.set_len(0)?;
                lock.set_len(writer.compactions + 1)
            })
        })?;
        self.refresh()
    }
}

/// Writes a file's records beside it, and puts them in its place once they are on the disk.
/// The caller holds the file's lock.
fn replace(
    path: &Path,
    write_records: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let draft = path.with_extension("new");
    let written = File::create(&draft).and_then(|file| {
        let mut output = BufWriter::new(file);
        output.write_all(&frame::file_header())?;
        write_records(&mut output)?;
        output.into_inner()?.sync_all()?;
        fs::rename(&draft, path)
    });
    written.inspect_err(|_| drop(fs::remove_file(&draft)))
}

/// Replaces a file that has one record.
pub(crate) fn replace_with(path: &Path, frame: &Frame) -> io::Result<()> {
    let lock = open_to_write(&path.with_extension("lock"))?;
    FileExt::lock(&lock)?;
    replace(path, |output| output.write_all(frame.bytes()))
}
