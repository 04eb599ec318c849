//! Why a dispatch stopped early.

use heaviside_isa::{Address, Reserved, disassemble};

/// A dispatch could not be run to its end.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The workgroup is empty or too large.
    #[error("a workgroup cannot have {0:?} threads")]
    WorkgroupSize([u32; 3]),
    /// The step budget ran out.
    #[error("the step budget ran out")]
    OutOfSteps,
    /// Every warp waits at a barrier that cannot fill.
    #[error("every warp waits at a barrier that cannot fill")]
    Deadlock,
    /// A warp went to an address that holds no instruction.
    #[error("there is no instruction at {0}")]
    OutsideCode(Address),
    /// An instruction could not be run.
    #[error("{fault}, at {address}: {word:#018x} {}", disassemble(*word, *address))]
    Instruction {
        /// Its address.
        address: Address,
        /// Its word.
        word: u64,
        /// The reason.
        fault: Fault,
    },
}

/// Why an instruction could not be run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// The word encodes no instruction.
    #[error("unknown instruction")]
    Unknown,
    /// A field holds a reserved code.
    #[error(transparent)]
    Reserved(#[from] Reserved),
    /// It needs a texture, a graphics stage or a trap handler, or its behaviour is not known.
    #[error("unsupported instruction")]
    Unsupported,
    /// It pops a kind of token that is not on the stack.
    #[error("no matching token on the stack")]
    NoToken,
    /// It pushes a token onto a full stack.
    #[error("the token stack is full")]
    StackFull,
    /// It is the end marker, which would loop for ever.
    #[error("the program ran into its end marker")]
    EndMarker,
}
