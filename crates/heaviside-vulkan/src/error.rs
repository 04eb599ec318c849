//! Why a case does not run.

use ash::vk;

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// A failure to open a device or to run a case on it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The machine lacks what the text names. Nothing is wrong with the case or the modules.
    #[error("the Vulkan host lacks {0}")]
    Unsupported(String),
    /// A stage does not translate.
    #[error(transparent)]
    Translation(#[from] heaviside::Error),
    /// The case breaks the rules of its format.
    #[error("invalid case: {0}")]
    InvalidCase(#[from] heaviside_case::InvalidCase),
    /// The modules do not fit each other or the case.
    #[error("the modules cannot run: {0}")]
    Misfit(&'static str),
    /// The validation layer's messages.
    #[error("validation layer: {}", .0.join("\n"))]
    Validation(Vec<String>),
    /// A Vulkan call failed.
    #[error("Vulkan: {0}")]
    Vulkan(#[from] vk::Result),
}

/// Fails with [`Error::Unsupported`] unless the host has `what`.
pub(crate) fn need(present: bool, what: impl std::fmt::Display) -> Result<()> {
    if present { Ok(()) } else { Err(Error::Unsupported(what.to_string())) }
}
