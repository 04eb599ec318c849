//! How a call reports failure.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use heaviside::{Error, ErrorKind};

use crate::sized;

/// What came of a call. After a failure, `heaviside_last_error` says more.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub enum HeavisideStatus {
    /// The call succeeded.
    Ok = 0,
    /// A pointer is null, or a size, an index or a code is out of range.
    InvalidArgument = 1,
    /// The bytes are not a valid program.
    InvalidCode = 2,
    /// The guest state, an option or the profile makes no sense.
    InvalidState = 3,
    /// The program is valid, but this host cannot run it.
    Unsupported = 4,
    /// The program goes over a limit.
    OverLimit = 5,
    /// A fault of Heaviside's own. Please report it.
    Internal = 6,
    /// Saved bytes are damaged, or a saved shader is from another revision. Make them again.
    Stale = 7,
    /// The system refused, as when the disk is full.
    Io = 8,
    /// A newer release wrote this cache, or it is something else. It has not been touched.
    Incompatible = 9,
    /// Your callback could not build the pipeline.
    BuildFailed = 10,
}

/// Where and why a translation failed.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct HeavisideErrorDetails {
    /// The size of this struct.
    pub size: usize,
    /// Whether one instruction is at fault. If not, `part`, `address` and `word` are 0.
    pub has_location: bool,
    /// The program that holds it: a `HEAVISIDE_PART_`.
    pub part: u32,
    /// Its distance from the first scheduling word, in bytes.
    pub address: u32,
    /// With `HEAVISIDE_STATUS_OVER_LIMIT`, a `HEAVISIDE_LIMIT_`.
    pub limit: u32,
    /// The instruction's encoding.
    pub word: u64,
}

pub(crate) enum Failure {
    /// The named argument is null or out of range.
    Argument(&'static str),
    Translation(Error),
    Stale,
    Internal(&'static str),
    Other(HeavisideStatus, String),
}

pub(crate) type Fallible<T = ()> = Result<T, Failure>;

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Translation(error)
    }
}

impl From<heaviside_cache::Error> for Failure {
    fn from(error: heaviside_cache::Error) -> Self {
        let status = match error {
            heaviside_cache::Error::Io(..) => HeavisideStatus::Io,
            heaviside_cache::Error::Damaged(_) => HeavisideStatus::Stale,
            _ => HeavisideStatus::Incompatible,
        };
        Self::Other(status, heaviside_import::Text(error).to_string())
    }
}

/// The value, or a failure that names the argument.
pub(crate) fn valid<T>(value: Option<T>, name: &'static str) -> Fallible<T> {
    value.ok_or(Failure::Argument(name))
}

thread_local! {
    static LAST_ERROR: RefCell<(CString, HeavisideErrorDetails)> = RefCell::default();
}

/// Runs the body of an entry point, so that no panic leaves it and any failure is remembered.
pub(crate) fn guarded(body: impl FnOnce() -> Fallible) -> HeavisideStatus {
    // A translator resets its buffers at the start of each translation, so it survives a panic.
    let outcome = catch_unwind(AssertUnwindSafe(body)).unwrap_or(Err(Failure::Internal("a panic")));
    let Err(failure) = outcome else { return HeavisideStatus::Ok };
    let mut details = HeavisideErrorDetails::default();
    let (status, message) = match failure {
        Failure::Argument(name) => {
            (HeavisideStatus::InvalidArgument, format!("{name} is null or out of range"))
        }
        Failure::Translation(error) => (describe(&error, &mut details), error.to_string()),
        Failure::Stale => {
            (HeavisideStatus::Stale, "the saved shader is damaged, or from another revision".into())
        }
        Failure::Internal(reason) => {
            (HeavisideStatus::Internal, format!("internal error: {reason}"))
        }
        Failure::Other(status, message) => (status, message),
    };
    let last = (CString::new(message).unwrap_or_default(), details);
    // A thread that is exiting has nowhere to keep it.
    LAST_ERROR.try_with(|cell| cell.replace(last)).ok();
    status
}

fn describe(error: &Error, details: &mut HeavisideErrorDetails) -> HeavisideStatus {
    if let Some(location) = error.location() {
        (details.has_location, details.part) = (true, location.part.code());
        (details.address, details.word) = (location.address, location.word);
    }
    match error.kind() {
        ErrorKind::InvalidCode => HeavisideStatus::InvalidCode,
        ErrorKind::InvalidState => HeavisideStatus::InvalidState,
        ErrorKind::Unsupported => HeavisideStatus::Unsupported,
        ErrorKind::OverLimit(limit) => {
            details.limit = limit.code();
            HeavisideStatus::OverLimit
        }
        _ => HeavisideStatus::Internal,
    }
}

/// The text of this thread's latest failure, or "". The library owns it, and it is valid until the
/// thread's next failure.
#[unsafe(no_mangle)]
pub extern "C" fn heaviside_last_error() -> *const c_char {
    LAST_ERROR.try_with(|cell| cell.borrow().0.as_ptr()).unwrap_or(c"".as_ptr())
}

/// Fills in the details of this thread's latest failure.
///
/// # Safety
///
/// `details` is null or as large as it says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_last_error_details(
    details: *mut HeavisideErrorDetails,
) -> HeavisideStatus {
    // SAFETY: the caller's promise.
    guarded(|| unsafe { sized::write(details, LAST_ERROR.with_borrow(|last| last.1), "details") })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status() {
        assert_eq!(guarded(|| panic!("on purpose")), HeavisideStatus::Internal);
        assert!(LAST_ERROR.with_borrow(|last| last.0.to_bytes().starts_with(b"internal error")));
    }
}
