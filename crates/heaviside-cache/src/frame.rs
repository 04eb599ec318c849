//! The framing of a log, in which each record can be found and checked without any other.
//!
//! ```text
//! file     "HEAVISID", version, check of those; then records
//! record   marker, payload bytes, checksum of the payload, check of those; then the payload
//! ```

use std::cell::Cell;
use std::fmt::Debug;
use std::fs::File;
use std::io;
use std::ops::Range;
use std::panic::RefUnwindSafe;
use std::path::Path;

use heaviside::Stored;
use twox_hash::XxHash3_64;

use crate::error::{At, Error, Result};

pub(crate) const RECORDINGS_FILE: &str = "recordings.log";
const MAGIC: &[u8; 8] = b"HEAVISID";
const VERSION: u32 = 2;
const MARKER: &[u8; 4] = b"\xf5REC";
pub(crate) const FILE_HEADER_BYTES: u64 = 16;
const HEAD_BYTES: usize = 20;
const SEARCH_BYTES: u64 = 1 << 16;
/// A thread keeps its buffer for reading records unless it has grown beyond this.
const MAX_KEPT_BYTES: usize = 1 << 20;

/// The words at the start of a payload, by which a log finds its record.
pub(crate) type Label<const N: usize> = [u64; N];

/// Appends a check of all that follows `start`.
pub(crate) fn seal(bytes: &mut Vec<u8>, start: usize) {
    (XxHash3_64::oneshot(&bytes[start..]) as u32).store(bytes);
}

/// What was sealed, if it is whole.
pub(crate) fn unseal(bytes: &[u8]) -> Option<&[u8]> {
    let (sealed, check) = bytes.split_last_chunk()?;
    (XxHash3_64::oneshot(sealed) as u32 == u32::from_le_bytes(*check)).then_some(sealed)
}

pub(crate) fn file_header() -> Vec<u8> {
    header_of(VERSION)
}

fn header_of(version: u32) -> Vec<u8> {
    let mut header = MAGIC.to_vec();
    version.store(&mut header);
    seal(&mut header, 0);
    header
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Header {
    Current,
    Older,
    Damaged,
}

/// Refuses what this release must not touch.
pub(crate) fn check_file_header(file: &dyn Source, path: &Path) -> Result<Header> {
    let found = read(file, 0..file.length().at(path)?.min(FILE_HEADER_BYTES)).at(path)?;
    let wrong_bits = |version| -> u32 {
        found.iter().zip(header_of(version)).map(|(a, b)| (a ^ b).count_ones()).sum()
    };
    match (1..=VERSION).rev().map(|version| (wrong_bits(version), version)).min_by_key(|it| it.0) {
        Some((0, VERSION)) => return Ok(Header::Current),
        Some((0, _)) => return Ok(Header::Older),
        // Another version also has another check, so one wrong bit is damage.
        Some((1, _)) => return Ok(Header::Damaged),
        _ => {}
    }
    // The other files are disposable, and named for what wrote them.
    if !path.ends_with(RECORDINGS_FILE) || found.iter().all(|&byte| byte == 0) {
        return Ok(Header::Damaged);
    }
    match found.strip_prefix(MAGIC).map(|mut rest| u32::load(&mut rest)) {
        Some(Some(version)) if version > VERSION => Err(Error::Newer(path.to_owned(), version)),
        Some(_) => Ok(Header::Damaged),
        None => Err(Error::Foreign(path.to_owned())),
    }
}

/// A record with its head.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Frame(Vec<u8>);

impl Frame {
    pub fn new(write_payload: impl FnOnce(&mut Vec<u8>)) -> Self {
        let mut bytes = Vec::new();
        write(&mut bytes, write_payload);
        Self(bytes)
    }

    /// The frame that `bytes` are, if it is whole.
    pub fn check(bytes: Vec<u8>) -> Option<Self> {
        whole_payload(&bytes).is_some().then_some(Self(bytes))
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    pub fn payload(&self) -> &[u8] {
        &self.0[HEAD_BYTES..]
    }

    pub fn label<const N: usize>(&self) -> Label<N> {
        label(self.payload())
    }
}

/// Records that lie end to end, as they will in a log.
#[derive(Debug, Default)]
pub(crate) struct Frames {
    bytes: Vec<u8>,
    places: Vec<Range<usize>>,
}

impl Frames {
    pub fn add(&mut self, write_payload: impl FnOnce(&mut Vec<u8>)) {
        let start = self.bytes.len();
        write(&mut self.bytes, write_payload);
        self.places.push(start..self.bytes.len());
    }

    pub fn add_copy(&mut self, frame: &Frame) {
        self.places.push(self.bytes.len()..self.bytes.len() + frame.0.len());
        self.bytes.extend_from_slice(&frame.0);
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The label of each, with its place among the [bytes](Self::bytes).
    pub fn iter<const N: usize>(&self) -> impl Iterator<Item = (Label<N>, Range<usize>)> {
        self.places
            .iter()
            .map(|place| (label(&self.bytes[place.start + HEAD_BYTES..place.end]), place.clone()))
    }

    pub fn clear(&mut self) {
        self.bytes.clear();
        self.places.clear();
    }
}

fn write(bytes: &mut Vec<u8>, write_payload: impl FnOnce(&mut Vec<u8>)) {
    let start = bytes.len();
    bytes.extend([0; HEAD_BYTES]);
    write_payload(bytes);
    let (end, payload) = (bytes.len(), &bytes[start + HEAD_BYTES..]);
    let (length, checksum) = (payload.len() as u32, XxHash3_64::oneshot(payload));
    // The head is put together after the payload, and then moved to its place.
    bytes.extend(MARKER);
    length.store(bytes);
    checksum.store(bytes);
    seal(bytes, end);
    bytes.copy_within(end.., start);
    bytes.truncate(end);
}

pub(crate) fn label<const N: usize>(mut payload: &[u8]) -> Label<N> {
    std::array::from_fn(|_| u64::load(&mut payload).unwrap_or(0))
}

fn whole_payload(frame: &[u8]) -> Option<&[u8]> {
    let (head, payload) = frame.split_at_checked(HEAD_BYTES)?;
    (parse_head(head)? == (payload.len() as u64, XxHash3_64::oneshot(payload))).then_some(payload)
}

/// The length and checksum of the payload.
fn parse_head(head: &[u8]) -> Option<(u64, u64)> {
    let mut fields = unseal(head)?.strip_prefix(MARKER)?;
    Some((u32::load(&mut fields)?.into(), u64::load(&mut fields)?))
}

/// Bytes that are read at an offset, so that threads can share them.
pub(crate) trait Source: Debug + Send + Sync + RefUnwindSafe {
    fn length(&self) -> io::Result<u64>;
    fn fill(&self, start: u64, bytes: &mut [u8]) -> io::Result<()>;
}

impl Source for File {
    fn length(&self) -> io::Result<u64> {
        Ok(self.metadata()?.len())
    }

    fn fill(&self, start: u64, bytes: &mut [u8]) -> io::Result<()> {
        #[cfg(unix)]
        std::os::unix::fs::FileExt::read_exact_at(self, bytes, start)?;
        #[cfg(windows)]
        if std::os::windows::fs::FileExt::seek_read(self, bytes, start)? < bytes.len() {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        Ok(())
    }
}

impl Source for Vec<u8> {
    fn length(&self) -> io::Result<u64> {
        Ok(self.len() as u64)
    }

    fn fill(&self, start: u64, bytes: &mut [u8]) -> io::Result<()> {
        io::Read::read_exact(&mut self.get(start as usize..).unwrap_or_default(), bytes)
    }
}

pub(crate) fn read(file: &dyn Source, range: Range<u64>) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; range.end.saturating_sub(range.start) as usize];
    file.fill(range.start, &mut bytes).map(|()| bytes)
}

/// Lends `take` the payload of the record at `place`, if that is whole and has this label.
pub(crate) fn with_payload<const N: usize, T>(
    file: &File,
    (wanted, place): &(Label<N>, Range<u64>),
    take: impl FnOnce(&[u8]) -> T,
) -> Option<T> {
    thread_local!(static BUFFER: Cell<Vec<u8>> = const { Cell::new(Vec::new()) });
    let length = place.end.saturating_sub(place.start) as usize;
    let mut buffer = BUFFER.try_with(Cell::take).unwrap_or_default();
    buffer.resize(buffer.len().max(length), 0);
    let frame = &mut buffer[..length];
    let payload = file.fill(place.start, frame).ok().and_then(|()| whole_payload(frame));
    let taken = payload.filter(|payload| label(payload) == *wanted).map(take);
    if buffer.len() <= MAX_KEPT_BYTES {
        _ = BUFFER.try_with(|kept| kept.set(buffer));
    }
    taken
}

/// Takes from the front of `rest` a whole record, or else all up to the next that may be one.
pub(crate) fn take(file: &dyn Source, rest: &mut Range<u64>) -> io::Result<Option<Frame>> {
    if let Some(frame) = frame_at(file, rest.clone())? {
        rest.start += frame.0.len() as u64;
        return Ok(Some(frame));
    }
    // The length in a good head is not to be followed: the record may be torn, with others after it.
    rest.start += 1;
    while rest.end - rest.start >= HEAD_BYTES as u64 {
        let window = read(file, rest.start..rest.end.min(rest.start + SEARCH_BYTES))?;
        let is_head = |head: &[u8]| head[0] == MARKER[0] && parse_head(head).is_some();
        if let Some(place) = window.windows(HEAD_BYTES).position(is_head) {
            rest.start += place as u64;
            return Ok(None);
        }
        rest.start += (window.len() + 1 - HEAD_BYTES) as u64;
    }
    rest.start = rest.end;
    Ok(None)
}

fn frame_at(file: &dyn Source, Range { start, end }: Range<u64>) -> io::Result<Option<Frame>> {
    let head = parse_head(&read(file, start..end.min(start + HEAD_BYTES as u64))?);
    match head.map(|(length, _)| start + HEAD_BYTES as u64 + length) {
        Some(after) if after <= end => Ok(Frame::check(read(file, start..after)?)),
        _ => Ok(None),
    }
}

pub(crate) fn store_list<T>(
    bytes: &mut Vec<u8>,
    items: impl ExactSizeIterator<Item = T>,
    mut store: impl FnMut(T, &mut Vec<u8>),
) {
    (items.len() as u32).store(bytes);
    items.for_each(|item| store(item, bytes));
}

pub(crate) fn load_list<T>(
    bytes: &mut &[u8],
    mut load: impl FnMut(&mut &[u8]) -> Option<T>,
) -> Option<Vec<T>> {
    (0..u32::load(bytes)?).map(|_| load(bytes)).collect()
}

pub(crate) fn store_block(bytes: &mut Vec<u8>, block: &[u8]) {
    (block.len() as u32).store(bytes);
    bytes.extend_from_slice(block);
}

pub(crate) fn load_block<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = u32::load(bytes)? as usize;
    bytes.split_off(..length)
}
