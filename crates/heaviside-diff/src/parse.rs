//! From bytes to instructions, through rspirv's parser.
//!
//! That parser panics on a string that runs past the end of the file and on some operations of
//! `OpSpecConstantOp`, and refuses others that are valid. So the framing is checked first, and each
//! `OpSpecConstantOp` is handed over as the operation that it wraps.

use rspirv::binary::{Consumer, ParseAction, Parser};
use rspirv::dr::{self, Operand};
use rspirv::grammar::{INSTRUCTION_TABLE, OperandKind};
use rspirv::spirv::{MAGIC_NUMBER, Op, Word};

const HEADER_WORDS: usize = 5;

/// Why bytes could not be read as a module.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The magic number is missing.
    #[error("not SPIR-V: it does not start with the magic number {MAGIC_NUMBER:#010x}")]
    NotSpirv,
    /// The bytes end inside the header or an instruction.
    #[error("the SPIR-V module is cut short")]
    Truncated,
    /// An instruction is damaged or unknown.
    #[error("unreadable SPIR-V: {0}")]
    Malformed(String),
}

#[derive(Default)]
pub struct Parsed {
    pub version: (u8, u8),
    pub instructions: Vec<dr::Instruction>,
}

pub fn parse(bytes: &[u8]) -> Result<Parsed, Error> {
    let words = words(bytes)?;
    let (header, mut rest) = words.split_at_checked(HEADER_WORDS).ok_or(Error::Truncated)?;
    let mut rewritten = header.to_vec();
    let mut unwrapped = Vec::new();
    for index in 0.. {
        let Some(first) = rest.first() else { break };
        // The parser reports a length of zero.
        let length = (first >> 16).max(1) as usize;
        let (instruction, after) = rest.split_at_checked(length).ok_or(Error::Truncated)?;
        match *instruction {
            [_, ty, result, operation, ref operands @ ..]
                if first & 0xffff == Op::SpecConstantOp as Word =>
            {
                if !can_be_wrapped(operation) {
                    let reason = format!("OpSpecConstantOp cannot perform opcode {operation}");
                    return Err(Error::Malformed(reason));
                }
                rewritten.extend([(length as Word - 1) << 16 | operation, ty, result]);
                rewritten.extend(operands);
                unwrapped.push(index);
            }
            _ => rewritten.extend(instruction),
        }
        rest = after;
    }

    let bytes: Vec<u8> = rewritten.into_iter().flat_map(Word::to_le_bytes).collect();
    let mut parsed = Parsed::default();
    Parser::new(&bytes, &mut parsed).parse().map_err(|e| Error::Malformed(e.to_string()))?;
    for index in unwrapped {
        let instruction = &mut parsed.instructions[index];
        let operation = Operand::LiteralSpecConstantOpInteger(instruction.class.opcode);
        instruction.operands.insert(0, operation);
        instruction.class = INSTRUCTION_TABLE.get(Op::SpecConstantOp);
    }
    Ok(parsed)
}

/// A module may be stored in either byte order.
fn words(bytes: &[u8]) -> Result<Vec<Word>, Error> {
    let (words, spare) = bytes.as_chunks();
    let decode = [Word::from_le_bytes, Word::from_be_bytes]
        .into_iter()
        .find(|decode| words.first().is_some_and(|&first| decode(first) == MAGIC_NUMBER))
        .ok_or(Error::NotSpirv)?;
    if !spare.is_empty() {
        return Err(Error::Truncated);
    }
    Ok(words.iter().copied().map(decode).collect())
}

fn can_be_wrapped(opcode: Word) -> bool {
    INSTRUCTION_TABLE.lookup_opcode(opcode).is_some_and(|class| {
        let first = class.operands.first().map(|operand| operand.kind);
        first == Some(OperandKind::IdResultType) && class.opcode != Op::SpecConstantOp
    })
}

impl Consumer for Parsed {
    fn initialize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn finalize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn consume_header(&mut self, header: dr::ModuleHeader) -> ParseAction {
        self.version = header.version();
        ParseAction::Continue
    }

    fn consume_instruction(&mut self, instruction: dr::Instruction) -> ParseAction {
        self.instructions.push(instruction);
        ParseAction::Continue
    }
}
