//! Instructions as text.

use crate::{Address, Instruction};

/// The text of the word at `address`.
pub fn disassemble(word: u64, _address: Address) -> String {
    match Instruction::decode(word) {
        Some(instruction) => instruction.opcode().encoding().mnemonic.to_owned(),
        None => format!(".raw {word:#018x}"),
    }
}
