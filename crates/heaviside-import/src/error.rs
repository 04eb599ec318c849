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
    /// The named count or size is beyond anything that an emulator writes.
    #[error("absurd {0}: {1}")]
    Absurd(&'static str, u64),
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

pub(crate) fn bounded(what: &'static str, value: u64, most: u64) -> Result<usize, Error> {
    if value <= most { Ok(value as usize) } else { Err(Error::Absurd(what, value)) }
}
