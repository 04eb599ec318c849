//! Errors that do not yet know their instruction.

use heaviside_isa::Reserved;
use heaviside_types::{Error, ErrorKind};

/// What is wrong with the instruction at hand. Its caller adds the place.
#[derive(Debug)]
pub(crate) struct Fault(pub(crate) Error);

pub(crate) type Lifted<T = ()> = Result<T, Fault>;

impl Fault {
    #[cold]
    pub(crate) fn invalid(reason: &'static str) -> Self {
        Self(Error::new(ErrorKind::InvalidCode, reason))
    }

    #[cold]
    pub(crate) fn unsupported(reason: &'static str) -> Self {
        Self(Error::new(ErrorKind::Unsupported, reason))
    }
}

pub(crate) fn refuse_if(is_invalid: bool, reason: &'static str) -> Lifted {
    if is_invalid { Err(Fault::invalid(reason)) } else { Ok(()) }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl From<Reserved> for Fault {
    #[cold]
    fn from(reserved: Reserved) -> Self {
        Self(Error::new(ErrorKind::InvalidCode, reserved.to_string()))
    }
}
