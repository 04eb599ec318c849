//! Why a file, or a record in it, cannot be read.

use std::io;

use crate::dksh;

/// A file of a known format that cannot be read.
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
