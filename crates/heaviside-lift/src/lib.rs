//! From Maxwell machine code to IR.
//!
//! Control flow is settled first. [`Program::discover`] follows branches and the token stack to a
//! graph of blocks and loops, with calls inlined. [`Program::structure`] arranges those blocks, each exactly
//! once, as nested ifs, switches and loops. Only then does [`lift`] run over the instructions, and
//! build each value once, already in SSA form and simplified.

mod code;
mod fault;
mod flow;
mod lifter;
mod program;
mod semantics;
mod stage;
mod variables;

pub use lifter::{Scratch, declare, lift};
pub use program::Program;

#[doc(hidden)]
pub const SOURCE_HASH: u128 = include!(concat!(env!("OUT_DIR"), "/source_hash.rs"));
