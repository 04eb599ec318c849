//! Why a file, or a record in it, cannot be read.

use std::io;
use std::ops::Range;

use crate::dksh;

/// A file that cannot be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The system could not read it.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// A damaged .dksh module.
    #[error(transparent)]
    Module(#[from] dksh::Error),
    /// The named field has a value with no meaning.
    #[error("unknown {0}: {1}")]
    Unknown(&'static str, u32),
    /// A count or size is beyond anything that an emulator writes.
    #[error("absurd {what}: {found}, where the limit is {limit}")]
    #[non_exhaustive]
    Absurd {
        /// Which it is.
        what: &'static str,
        /// What the file has, or as much of that as was read.
        found: u64,
        /// The most that is accepted.
        limit: u64,
    },
    /// The text says what is wrong.
    #[error("damaged: {0}")]
    Damaged(&'static str),
    /// The trouble lies in the named file or record.
    #[error("{0}: {1}")]
    Within(String, Box<Error>),
    /// The file that a search was given has no known format.
    #[error("neither a shader cache, a dump, a .dksh module nor an archive of them")]
    Unrecognized,
    /// An archive of the named kind, which is not read.
    #[error("this {0} archive cannot be read as it is: unpack it first")]
    ClosedArchive(&'static str),
    /// The text says which limit an archive exceeds.
    #[error("the archive {0}: unpack it first")]
    LargeArchive(String),
    /// An archive is cut or damaged, or has a password or an unusual compression.
    #[error("the archive cannot be read ({0}): try to unpack it first")]
    UnreadableArchive(io::Error),
    /// A cache of Heaviside's own cannot be read.
    #[error(transparent)]
    Cache(#[from] heaviside_cache::Error),
}

/// A part of the input that is passed over, while the rest is read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Warning {
    /// A dump has this many bytes after an end marker that belong to no program with a header.
    #[error("{0} bytes after an end marker are not read: they start with no program header")]
    LeftOver(usize),
    /// An archive of the named kind, which is not read or lies within another.
    #[error("this {0} archive is passed over, as are any like it: unpack them first")]
    ClosedArchive(&'static str),
    /// These bytes of a Heaviside cache hold no whole record.
    #[error("bytes {} to {} are damaged or cut short", .0.start, .0.end)]
    Damaged(Range<u64>),
}

impl Error {
    pub(crate) fn within(self, place: impl Into<String>) -> Self {
        Self::Within(place.into(), Box::new(self))
    }

    pub(crate) fn is_cut(&self) -> bool {
        matches!(self, Self::Io(error) if error.kind() == io::ErrorKind::UnexpectedEof)
    }
}

pub(crate) fn bounded(what: &'static str, found: u64, limit: u64) -> Result<usize, Error> {
    if found <= limit { Ok(found as usize) } else { Err(Error::Absurd { what, found, limit }) }
}
