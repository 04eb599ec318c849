//! How a command ends.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use heaviside_import::Text;

/// How many faults of one kind are told one by one.
pub const MAX_LISTED: usize = 10;

pub const HELP: &str = "\
Exit status:
  0  all went well
  1  a shader did not translate, a case did not pass, a cache is damaged, or modules or results differ
  2  bad usage, unreadable input or unwritable output";

/// The exit status. A command that meets several ends with the greatest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    #[default]
    Success,
    /// A shader or a case failed, a cache is damaged, or modules or results differ.
    Failed,
    /// The command could not read or write what it was given.
    Unusable,
}

impl Status {
    /// Tells the user the reason for this status.
    pub fn report(self, reason: impl Display) -> Self {
        // If standard error is closed there is nobody to tell.
        let _ = writeln!(io::stderr(), "error: {}", Text(reason));
        self
    }

    /// This status is a verdict, which stands even if nobody reads what was `printed` about it.
    pub fn after(self, printed: io::Result<()>) -> anyhow::Result<Self> {
        match printed {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(self),
        }
    }

    /// Takes on `other` if it is worse.
    pub fn worsen(&mut self, other: Self) {
        *self = other.max(*self);
    }
}

/// Whether a command stopped because whoever read its output had seen enough.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|it| it.kind() == io::ErrorKind::BrokenPipe)
}

/// Tells the user of something that does not change the status.
pub fn warn(reason: impl Display) {
    let _ = writeln!(io::stderr(), "warning: {}", Text(reason));
}

/// The same for a list, of which a long one is cut.
pub fn warn_of(reasons: &[impl Display]) {
    reasons.iter().take(MAX_LISTED).for_each(warn);
    if reasons.len() > MAX_LISTED {
        warn(format_args!("and {} more", reasons.len() - MAX_LISTED));
    }
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(status as u8)
    }
}
