//! The framing of a log, in which each record can be found and checked without any other.
//!
//! ```text
//! file     "HEAVISID", version, check of those; then records
//! record   marker, payload bytes, checksum of the payload, check of those; then the payload
//! ```

use std::cell::Cell;
use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::Path;

use heaviside::Stored;
use twox_hash::XxHash3_64;

use crate::error::{At, Error, Result};

pub(crate) const RECORDINGS_FILE: &str = "recordings.log";
const MAGIC: &[u8; 8] = b"HEAVISID";
const VERSION: u32 = 1;
const MARKER: &[u8; 4] = b"\xf5REC";
pub(crate) const FILE_HEADER_BYTES: u64 = 16;
const HEAD_BYTES: usize = 20;
const SEARCH_BYTES: u64 = 1 << 16;
/// A thread keeps its buffer for reading records unless it has grown beyond this.
const MOST_KEPT_BYTES: usize = 1 << 20;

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
    let mut header = MAGIC.to_vec();
    VERSION.store(&mut header);
    seal(&mut header, 0);
    header
}

/// Refuses what this release must not touch, and says whether the header is undamaged.
pub(crate) fn check_file_header(file: &File, path: &Path) -> Result<bool> {
    let found = read(file, 0..file.metadata().at(path)?.len().min(FILE_HEADER_BYTES)).at(path)?;
    let wrong_bits: u32 = found.iter().zip(file_header()).map(|(a, b)| (a ^ b).count_ones()).sum();
    // Another version also has another check, so one wrong bit is damage. So is any in the other files,
    // which are disposable, and named for what wrote them.
    if wrong_bits <= 1 || !path.ends_with(RECORDINGS_FILE) || found.iter().all(|&byte| byte == 0) {
        return Ok(wrong_bits == 0);
    }
    match found.strip_prefix(MAGIC).map(|mut rest| u32::load(&mut rest)) {
        Some(Some(version)) if version > VERSION => Err(Error::Newer(path.to_owned(), version)),
        Some(_) => Ok(false),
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
    fn check(bytes: Vec<u8>) -> Option<Self> {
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

/// Reads at an offset, so that threads can share a file.
fn fill(file: &File, start: u64, bytes: &mut [u8]) -> io::Result<()> {
    #[cfg(unix)]
    std::os::unix::fs::FileExt::read_exact_at(file, bytes, start)?;
    #[cfg(windows)]
    if std::os::windows::fs::FileExt::seek_read(file, bytes, start)? < bytes.len() {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok(())
}

pub(crate) fn read(file: &File, range: Range<u64>) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; range.end.saturating_sub(range.start) as usize];
    fill(file, range.start, &mut bytes).map(|()| bytes)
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
    let payload = fill(file, place.start, frame).ok().and_then(|()| whole_payload(frame));
    let taken = payload.filter(|payload| label(payload) == *wanted).map(take);
    if buffer.len() <= MOST_KEPT_BYTES {
        _ = BUFFER.try_with(|kept| kept.set(buffer));
    }
    taken
}

/// Takes from the front of `rest` a whole record, or else all up to the next that may be one.
pub(crate) fn take(file: &File, rest: &mut Range<u64>) -> io::Result<Option<Frame>> {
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

fn frame_at(file: &File, Range { start, end }: Range<u64>) -> io::Result<Option<Frame>> {
    let head = parse_head(&read(file, start..end.min(start + HEAD_BYTES as u64))?);
    match head.map(|(length, _)| start + HEAD_BYTES as u64 + length) {
        Some(after) if after <= end => Ok(Frame::check(read(file, start..after)?)),
        _ => Ok(None),
    }
}
