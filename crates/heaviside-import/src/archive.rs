//! zip and tar archives, which are read once from end to end and unpacked nowhere.
//!
//! A cache of yuzu's is imported as it streams past. Any other file of a known format is held in
//! memory until the end, since its importer may need its neighbours. The libraries lend a member only
//! until the next, so a thread walks the archive and sends what it finds.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::{iter, panic, thread};

use flate2::read::MultiGzDecoder;
use infer::archive as signature;

use crate::files::{Files, Format, Held, SIGNATURE_BYTES};
use crate::search::{Finds, has_ending};
use crate::{Error, Found, Item, Supplement, Warning, yuzu};

const MAX_MEMBERS: usize = 100_000;
const MAX_UNPACKED_BYTES: u64 = 4 << 30;
const MAX_HELD_BYTES: u64 = 256 << 20;
/// What a tar archive may have between two members. The library reads a long name whole.
const MAX_TAR_HEADER_BYTES: u64 = 1 << 20;
/// How many items the thread may be ahead.
const QUEUED_ITEMS: usize = 32;

#[derive(Clone, Copy)]
pub(crate) enum Kind {
    Zip,
    Tar,
    GzippedTar,
    /// One that is not read, with its usual name.
    Closed(&'static str),
}

/// Many kinds of document are archives inside, so a search goes by the name as well.
pub(crate) fn has_its_extension(path: &Path) -> bool {
    has_ending(path, &[".zip", ".tar", ".tgz", ".gz", ".7z", ".rar", ".xz", ".bz2", ".zst"])
}

impl Kind {
    pub fn of_file(path: &Path) -> io::Result<Option<Self>> {
        let (mut file, mut start) = (File::open(path)?, Vec::new());
        file.by_ref().take(SIGNATURE_BYTES).read_to_end(&mut start)?;
        Ok(Self::of(path, &start, file))
    }

    fn of(path: &Path, start: &[u8], rest: impl Read) -> Option<Self> {
        Some(match () {
            _ if signature::is_zip(start) => Self::Zip,
            _ if signature::is_tar(start) => Self::Tar,
            _ if signature::is_7z(start) => Self::Closed("7z"),
            _ if signature::is_rar(start) => Self::Closed("RAR"),
            _ if signature::is_xz(start) => Self::Closed("xz"),
            _ if signature::is_bz2(start) => Self::Closed("bzip2"),
            _ if signature::is_zst(start) => Self::Closed("Zstandard"),
            _ if signature::is_gz(start) => {
                let (mut content, mut inner) = (MultiGzDecoder::new(start.chain(rest)), Vec::new());
                let format = Format::of(&path.with_extension(""), &mut content, &mut inner);
                if signature::is_tar(&inner) {
                    Self::GzippedTar
                } else {
                    format.ok().flatten().map(|_| Self::Closed("gzip"))?
                }
            }
            _ => return None,
        })
    }

    fn name(self) -> &'static str {
        match self {
            Self::Zip => "zip",
            Self::Tar | Self::GzippedTar => "tar",
            Self::Closed(name) => name,
        }
    }
}

pub(crate) fn open(
    kind: Kind,
    path: &Path,
    supplement: &Supplement,
    handed_over: &'static [&'static str],
) -> Result<Finds, Error> {
    if let Kind::Closed(name) = kind {
        return Err(Error::ClosedArchive(name));
    }
    let (file, (finds, received)) = (BufReader::new(File::open(path)?), sync_channel(QUEUED_ITEMS));
    let mut walk = Walk {
        path: path.to_owned(),
        supplement: supplement.clone(),
        handed_over,
        finds,
        held: BTreeMap::new(),
        used: Usage::default(),
    };
    let walker = thread::Builder::new().name("heaviside-archive".into()).spawn(move || {
        let walked = match kind {
            Kind::Zip => walk.zip(file),
            Kind::GzippedTar => walk.tar(MultiGzDecoder::new(file)),
            _ => walk.tar(file),
        };
        // This fails only once nobody listens.
        let _ = walk.finish(walked);
    })?;
    // A panic must not pass for the end of the archive.
    let end =
        iter::once(walker).filter_map(|it| it.join().err().map(|it| panic::resume_unwind(it)));
    Ok(Box::new(received.into_iter().chain(end)))
}

#[derive(Default)]
struct Usage {
    members: usize,
    unpacked_bytes: u64,
    held_bytes: u64,
}

impl Usage {
    fn check(&self) -> Result<(), Stop> {
        Err(Stop::OverLimit(if self.members > MAX_MEMBERS {
            format!("has more than {MAX_MEMBERS} members")
        } else if self.unpacked_bytes > MAX_UNPACKED_BYTES {
            format!("unpacks to more than {} GiB", MAX_UNPACKED_BYTES >> 30)
        } else if self.held_bytes > MAX_HELD_BYTES {
            format!("needs more than {} MiB of memory", MAX_HELD_BYTES >> 20)
        } else {
            return Ok(());
        }))
    }
}

/// Why a walk ends early.
enum Stop {
    OverLimit(String),
    Unreadable(io::Error),
    /// The search has been dropped.
    Unheard,
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        Self::Unreadable(error)
    }
}

impl From<zip::result::ZipError> for Stop {
    fn from(error: zip::result::ZipError) -> Self {
        Self::Unreadable(error.into())
    }
}

/// A stream that fails once it has given more than its allowance.
struct Rationed<'a, R> {
    stream: R,
    allowance: &'a Cell<u64>,
}

impl<R: Read> Read for Rationed<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.stream.read(buffer)?;
        let left = self.allowance.get().checked_sub(count as u64);
        self.allowance
            .set(left.ok_or_else(|| io::Error::other("a member is larger than it says"))?);
        Ok(count)
    }
}

struct Walk {
    path: PathBuf,
    supplement: Supplement,
    handed_over: &'static [&'static str],
    finds: SyncSender<Found>,
    held: BTreeMap<PathBuf, Held>,
    used: Usage,
}

impl Walk {
    fn zip(&mut self, file: impl Read + Seek) -> Result<(), Stop> {
        let mut archive = zip::ZipArchive::new(file)?;
        let unpacked_bytes =
            archive.decompressed_size().unwrap_or(0).try_into().unwrap_or(u64::MAX);
        let members = archive.len();
        Usage { members, unpacked_bytes, held_bytes: 0 }.check()?;
        let mut read = |index| {
            let member = archive.by_index(index)?;
            let (name, bytes) = (member.name()?.into_owned(), member.size());
            if !member.is_file() {
                return Ok(());
            }
            self.member(
                &name,
                bytes,
                &mut Rationed { stream: member, allowance: &Cell::new(bytes) },
            )
        };
        // Each member is found by itself, so one that is unreadable costs no other.
        let mut outcome = Ok(());
        for index in 0..members {
            match read(index) {
                unreadable @ Err(Stop::Unreadable(_)) => outcome = outcome.and(unreadable),
                other => other?,
            }
        }
        outcome
    }

    fn tar(&mut self, stream: impl Read) -> Result<(), Stop> {
        let allowance = Cell::new(MAX_TAR_HEADER_BYTES);
        let mut archive = tar::Archive::new(Rationed { stream, allowance: &allowance });
        for member in archive.entries()? {
            let mut member = member?;
            let (kind, bytes) = (member.header().entry_type(), member.size());
            allowance.set(bytes.saturating_add(MAX_TAR_HEADER_BYTES));
            if kind.is_file() || kind.is_gnu_sparse() {
                let name = String::from_utf8_lossy(&member.path_bytes()).into_owned();
                self.member(&name, bytes, &mut member)?;
            } else {
                self.count(bytes)?;
            }
        }
        // gzip's checksum comes after tar's padding.
        io::copy(&mut archive.into_inner().stream.take(MAX_TAR_HEADER_BYTES), &mut io::sink())?;
        Ok(())
    }

    fn count(&mut self, bytes: u64) -> Result<(), Stop> {
        self.used.members += 1;
        self.used.unpacked_bytes = self.used.unpacked_bytes.saturating_add(bytes);
        self.used.check()
    }

    fn member(&mut self, name: &str, bytes: u64, content: &mut dyn Read) -> Result<(), Stop> {
        self.count(bytes)?;
        // Some tools of Windows write its own separator.
        let parts = name.split(['/', '\\']).filter(|part| !matches!(*part, "" | "."));
        let (path, mut start) = (self.path.join(PathBuf::from_iter(parts)), Vec::new());
        let format = Format::of(&path, content, &mut start)?;
        if format == Some(Format::Yuzu) {
            let file = BufReader::with_capacity(1 << 16, start.chain(content));
            return match yuzu::items(&path, file, &self.supplement) {
                Ok(mut items) => items.try_for_each(|item| match item {
                    Err(Error::Within(_, cause)) if matches!(*cause, Error::Io(_)) => {
                        Err(io::Error::other(cause).into())
                    }
                    item => self.send(&path, item),
                }),
                Err(error) => self.send(&path, Err(error)),
            };
        }
        if format.is_some() || has_ending(&path, self.handed_over) {
            self.used.held_bytes += bytes + name.len() as u64;
            self.used.check()?;
            start.reserve_exact((bytes as usize).saturating_sub(start.len()));
            content.read_to_end(&mut start)?;
            self.held.insert(path, Held(Arc::new(start)));
        } else if has_its_extension(&path)
            && let Some(kind) = Kind::of(&path, &start, content)
        {
            self.send(&path, Ok(Item::Warning(Warning::ClosedArchive(kind.name()))))?;
        }
        Ok(())
    }

    fn send(&self, path: &Path, item: Result<Item, Error>) -> Result<(), Stop> {
        self.finds.send(Found { path: path.to_owned(), item }).map_err(|_| Stop::Unheard)
    }

    /// Imports the files that are held. Of a damaged archive, it gives what is whole and one error.
    fn finish(mut self, walked: Result<(), Stop>) -> Result<(), Stop> {
        let damage = match walked {
            Ok(()) => None,
            Err(Stop::Unreadable(error)) => Some(Error::UnreadableArchive(error)),
            Err(Stop::OverLimit(limit)) => {
                return self.send(&self.path, Err(Error::LargeArchive(limit)));
            }
            Err(Stop::Unheard) => return walked,
        };
        let held = std::mem::take(&mut self.held);
        let paths = Vec::from_iter(held.keys().cloned());
        let files = Files::Held(held);
        for path in paths.iter().filter(|path| !files.is_read_with_another(path)) {
            match files.import(path, &self.supplement) {
                Ok(Some(mut items)) => items.try_for_each(|item| self.send(path, item))?,
                Ok(None) => {
                    let file = BufReader::new(files.open(path)?);
                    self.send(path, Ok(Item::Other(Box::new(file))))?;
                }
                Err(_) if damage.is_some() => {}
                Err(error) => self.send(path, Err(error))?,
            }
        }
        damage.map_or(Ok(()), |error| self.send(&self.path, Err(error)))
    }
}
