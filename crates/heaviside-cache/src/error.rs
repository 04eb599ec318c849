//! What can go wrong with a cache's files.

use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// A failure to read or write a cache.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The system refused, as when the disk is full.
    #[error("{0}: {1}")]
    Io(PathBuf, io::Error),
    /// The file has this version of the format. It has not been touched.
    #[error("{0}: a newer Heaviside wrote this cache, in version {1} of the format")]
    Newer(PathBuf, u32),
    /// The file is something else. It has not been touched.
    #[error("{0}: not a file of a Heaviside cache")]
    Foreign(PathBuf),
    /// The saved settings hold a value that only a later release knows.
    #[error("{0}: a newer Heaviside saved these settings: {1}")]
    Settings(PathBuf, String),
    /// Part of a file was passed over. What follows it is still read.
    #[error(transparent)]
    Damaged(#[from] Damage),
}

impl Error {
    pub(crate) fn is_full_disk(&self) -> bool {
        use io::ErrorKind::{QuotaExceeded, StorageFull};
        matches!(self, Self::Io(_, error) if matches!(error.kind(), StorageFull | QuotaExceeded))
    }
}

/// Bytes that hold no whole record, or a pipeline whose program lay in such bytes.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{file}: bytes {} to {} are damaged or cut short", bytes.start, bytes.end)]
#[non_exhaustive]
pub struct Damage {
    /// The file.
    pub file: PathBuf,
    /// The place in it.
    pub bytes: Range<u64>,
}

pub(crate) trait At<T> {
    fn at(self, path: &Path) -> Result<T>;
}

impl<T> At<T> for io::Result<T> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|error| Error::Io(path.to_owned(), error))
    }
}
