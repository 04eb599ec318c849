//! Why a translation fails.

use std::borrow::Cow;
use std::fmt;

use crate::{CodePart, Stage};

/// A shader that cannot be translated.
///
/// Its text names the stage and, where one instruction is at fault, that instruction's address,
/// word and disassembly.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(transparent)]
pub struct Error(Box<Report>);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
struct Report {
    kind: ErrorKind,
    reason: Cow<'static, str>,
    stage: Option<Stage>,
    location: Option<CodeLocation>,
}

/// The class of an [`Error`], which tells a frontend what to do about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The bytes are not a valid program.
    InvalidCode,
    /// An answer of the environment, an option or the profile is out of range or missing.
    InvalidState,
    /// The program is valid, but needs something that no host, or not this one, can do.
    Unsupported,
    /// The program goes over a limit.
    OverLimit(Limit),
    /// A fault of Heaviside's own. Please report it.
    Internal,
}

coded_enum! {
    /// One of the [`Limits`](crate::Limits), or a limit of SPIR-V itself.
    #[non_exhaustive]
    pub enum Limit {
        /// [`code_bytes`](crate::Limits::code_bytes).
        CodeBytes = 0 "code_bytes",
        /// [`token_depth`](crate::Limits::token_depth).
        TokenDepth = 1 "token_depth",
        /// [`loop_depth`](crate::Limits::loop_depth).
        LoopDepth = 2 "loop_depth",
        /// [`table_entries`](crate::Limits::table_entries).
        TableEntries = 3 "table_entries",
        /// [`inlined_instructions`](crate::Limits::inlined_instructions).
        InlinedInstructions = 4 "inlined_instructions",
        /// [`ir_size`](crate::Limits::ir_size).
        IrSize = 5 "ir_size",
        /// The ids, nesting or instruction length that a SPIR-V module can have.
        Spirv = 6 "spirv",
    }
}

/// A guest instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CodeLocation {
    /// The program that holds it.
    pub part: CodePart,
    /// The bytes from the program's first scheduling word, as in the disassembly.
    pub address: u32,
    /// Its encoding.
    pub word: u64,
    /// Its text.
    pub disassembly: String,
}

impl CodeLocation {
    #[doc(hidden)]
    pub const fn new(part: CodePart, address: u32, word: u64, disassembly: String) -> Self {
        Self { part, address, word, disassembly }
    }
}

impl Error {
    #[doc(hidden)]
    #[cold]
    pub fn new(kind: ErrorKind, reason: impl Into<Cow<'static, str>>) -> Self {
        Self(Box::new(Report { kind, reason: reason.into(), stage: None, location: None }))
    }

    #[doc(hidden)]
    #[cold]
    pub fn over_limit(limit: Limit, bound: u32) -> Self {
        Self::new(ErrorKind::OverLimit(limit), format!("{limit} is limited to {bound}"))
    }

    #[doc(hidden)]
    #[must_use]
    pub fn in_stage(mut self, stage: Stage) -> Self {
        self.0.stage = Some(stage);
        self
    }

    /// Blames an instruction, unless one is blamed already.
    #[doc(hidden)]
    #[must_use]
    pub fn at(mut self, location: CodeLocation) -> Self {
        self.0.location.get_or_insert(location);
        self
    }

    /// The class of the error.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// What is wrong, without the place. Errors of one cause mostly share it.
    pub fn reason(&self) -> &str {
        &self.0.reason
    }

    /// The stage that was being translated.
    pub fn stage(&self) -> Option<Stage> {
        self.0.stage
    }

    /// The instruction at fault, if it is one instruction.
    pub fn location(&self) -> Option<&CodeLocation> {
        self.0.location.as_ref()
    }
}

impl fmt::Display for ErrorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::InvalidCode => "invalid code",
            Self::InvalidState => "invalid state",
            Self::Unsupported => "unsupported",
            Self::OverLimit(_) => "over a limit",
            Self::Internal => "internal error",
        })
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(stage) = self.stage {
            write!(f, "{stage} stage: ")?;
        }
        write!(f, "{}: {}", self.kind, self.reason)?;
        if let Some(CodeLocation { part, address, word, disassembly }) = &self.location {
            let program = if *part == CodePart::VertexA { " of vertex A" } else { "" };
            write!(f, ", at {address:#06x}{program}: {word:#018x} `{disassembly}`")?;
        }
        Ok(())
    }
}
