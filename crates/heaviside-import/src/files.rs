//! Tells the format of a file, on the disk or in an archive, and hands it to its importer.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use heaviside_cache::Recordings;

use crate::error::bounded;
use crate::{Error, Item, Items, Supplement, Warning, dksh, dump, ryujinx, stem, yuzu};

/// The largest file that is read whole.
const MAX_FILE_BYTES: u64 = 64 << 20;
/// How much of a file its signature may take.
pub(crate) const SIGNATURE_BYTES: u64 = 512;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Yuzu,
    /// One of its four files.
    Ryujinx,
    Recordings,
    Module,
    Dump,
}

impl Format {
    /// Appends to `start` as much of the file as it takes to tell.
    pub fn of(path: &Path, file: &mut dyn Read, start: &mut Vec<u8>) -> io::Result<Option<Self>> {
        file.take(SIGNATURE_BYTES).read_to_end(start)?;
        Ok(Some(match () {
            _ if yuzu::recognizes(start) => Self::Yuzu,
            _ if dksh::recognizes(start) => Self::Module,
            _ if ryujinx::recognizes(path, start) => Self::Ryujinx,
            _ if path.ends_with(Recordings::FILE) => Self::Recordings,
            _ if dump::recognizes(path, file, start)? => Self::Dump,
            _ => return Ok(None),
        }))
    }
}

pub(crate) trait Stream: Read + Seek + Send + Sync {}

impl<T: Read + Seek + Send + Sync> Stream for T {}

/// A member of an archive, in memory.
#[derive(Clone)]
pub(crate) struct Held(pub Arc<Vec<u8>>);

impl AsRef<[u8]> for Held {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

/// Where a file and its neighbours are.
pub(crate) enum Files {
    Disk,
    Held(BTreeMap<PathBuf, Held>),
}

impl Files {
    pub fn open(&self, path: &Path) -> io::Result<Box<dyn Stream>> {
        Ok(match self {
            Self::Disk => Box::new(File::open(path)?),
            Self::Held(files) => {
                Box::new(Cursor::new(files.get(path).ok_or(io::ErrorKind::NotFound)?.clone()))
            }
        })
    }

    /// Whether a search leaves this file to the importer of a neighbour.
    pub fn is_read_with_another(&self, path: &Path) -> bool {
        let has_main_file = || match self {
            Self::Disk => path.with_file_name(ryujinx::MAIN_FILE).is_file(),
            Self::Held(files) => files.contains_key(&path.with_file_name(ryujinx::MAIN_FILE)),
        };
        // Without the main file, the other table is left to say so. The data files could be anyone's.
        let [_, table, data @ ..] = ryujinx::FILES;
        data.iter().any(|name| path.ends_with(name)) || path.ends_with(table) && has_main_file()
    }

    /// `None` says that the file has no known format.
    pub fn import(&self, path: &Path, supplement: &Supplement) -> Result<Option<Items>, Error> {
        let (mut file, mut bytes) = (self.open(path)?, Vec::new());
        let Some(format) = Format::of(path, &mut file, &mut bytes)? else { return Ok(None) };
        let mut read_whole = || {
            bounded("file size", file.seek(io::SeekFrom::End(0))?, MAX_FILE_BYTES)?;
            file.seek(io::SeekFrom::Start(bytes.len() as u64))?;
            Ok::<_, Error>(file.by_ref().take(MAX_FILE_BYTES).read_to_end(&mut bytes)?)
        };
        Ok(Some(match format {
            Format::Yuzu => {
                let file = BufReader::with_capacity(1 << 16, Cursor::new(bytes).chain(file));
                Box::new(yuzu::items(path, file, supplement)?)
            }
            Format::Ryujinx => ryujinx::open(self, path.parent().unwrap_or(path), supplement)?,
            Format::Recordings => self.recordings(path)?,
            Format::Module => {
                read_whole()?;
                Box::new(dksh::items(&stem(path), &bytes, supplement)?.into_iter().map(Ok))
            }
            Format::Dump => {
                read_whole()?;
                dump::items(self, path, bytes, supplement)?
            }
        }))
    }

    fn recordings(&self, path: &Path) -> Result<Items, Error> {
        let recordings = match self {
            Self::Disk => Recordings::open(path.parent().unwrap_or(path))?,
            Self::Held(files) => Recordings::in_memory(path, Arc::clone(&files[path].0))?,
        };
        Ok(Box::new(recordings.packed().enumerate().map(|(index, read)| match read {
            Ok(recording) => Ok(Item::Recording(index, recording)),
            Err(heaviside_cache::Error::Damaged(damage)) => {
                Ok(Item::Warning(Warning::Damaged(damage.bytes)))
            }
            Err(error) => Err(error.into()),
        })))
    }
}
