//! Prints whole programs.

use std::collections::BTreeSet;
use std::fmt;

use super::program::is_end_marker;
use super::statement::{Operand, PAST, first_word};
use super::{disassemble, print};
use crate::extent::{Jump, control};
use crate::{Address, Instruction, Opcode, Target, instruction_words};

fn write_line(f: &mut fmt::Formatter<'_>, address: Address, text: &str) -> fmt::Result {
    let (guard, text) = if text.starts_with('@') { first_word(text) } else { ("", text) };
    writeln!(f, "/*{:04x}*/ {guard:>5} {text};", address.0)
}

/// Shows a program's instructions with their addresses, as far as its end marker. The text
/// assembles to the same instructions.
///
/// ```
/// use heaviside_isa::{Listing, assemble};
///
/// let listing = Listing(&assemble("@!P0 EXIT")?).to_string();
/// assert_eq!(listing, "/*0008*/  @!P0 EXIT;\n/*0010*/       BRA 0x10;\n");
/// # Ok::<(), heaviside_isa::AssembleError>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Listing<'a>(pub &'a [u64]);

impl fmt::Display for Listing<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (address, word) in instruction_words(self.0) {
            write_line(f, address, &disassemble(word, address))?;
            if is_end_marker(word, address) {
                break;
            }
        }
        Ok(())
    }
}

/// Shows all of a program's words as [`Listing`] does, with labels for the targets of its jumps, so that
/// instructions can be added and removed.
#[derive(Clone, Debug)]
pub struct LabelledListing<'a> {
    code: &'a [u64],
    /// That of [`Assembly::of`](crate::Assembly::of), or `None` to leave every target a number.
    base: Option<u32>,
    labelled: BTreeSet<Address>,
}

impl<'a> LabelledListing<'a> {
    /// `base` is the address of the first scheduling word in the code segment.
    pub fn new(code: &'a [u64], base: u32) -> Self {
        let mut listing = Self { base: Some(base), ..Self::without_labels(code) };
        for (address, word) in instruction_words(code) {
            listing.target(address, word).and_then(|target| listing.label(target));
        }
        listing
    }

    /// A listing with one line for each instruction, and no others.
    pub fn without_labels(code: &'a [u64]) -> Self {
        Self { code, base: None, labelled: BTreeSet::new() }
    }

    /// Puts a label at `target`, if that is in the program, and gives the text that names it.
    pub fn label(&mut self, target: Address) -> Option<String> {
        self.holds(target).then(|| {
            self.labelled.insert(target.instruction());
            reference(target)
        })
    }

    /// Whether some indexed branch counts from the program's start, so that its table holds addresses.
    pub fn jumps_to_addresses(&self) -> bool {
        instruction_words(self.code).any(|(address, word)| {
            let indexed = Instruction::decode(word).filter(|it| it.opcode() == Opcode::Brx);
            matches!(indexed.and_then(control), Some((Jump::Relative(Target::Imm(distance)), _))
                if address.relative(distance) == Address(0))
        })
    }

    fn holds(&self, target: Address) -> bool {
        target.0.is_multiple_of(Address::WORD_BYTES)
            && target.instruction().word() < self.code.len()
    }

    fn target(&self, address: Address, word: u64) -> Option<Address> {
        let (instruction, base) = (Instruction::decode(word)?, self.base?);
        let target = match control(instruction)?.0 {
            Jump::Relative(Target::Imm(distance)) => address.relative(distance),
            Jump::Absolute(Target::Imm(place)) => Address((place as u32).wrapping_sub(base)),
            _ => return None,
        };
        // The start of the program stays where it is, whatever is added there.
        let is_origin = matches!(instruction.opcode(), Opcode::Brx | Opcode::Jmx) && target.0 == 0;
        (self.holds(target) && !is_origin).then_some(target)
    }
}

fn name(target: Address) -> String {
    format!("L_{:04x}", target.instruction().0)
}

fn reference(target: Address) -> String {
    let is_past = target.0 % Address::GROUP_BYTES == Address::WORD_BYTES;
    if is_past { format!("{}.{PAST}", name(target)) } else { name(target) }
}

impl fmt::Display for LabelledListing<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (address, word) in instruction_words(self.code) {
            if self.labelled.contains(&address) {
                writeln!(f, "{}:", name(address))?;
            }
            let text = match Instruction::decode(word).zip(self.target(address, word)) {
                Some((instruction, target)) => {
                    let mut statement = print::statement(instruction, address);
                    statement.operands.pop();
                    statement.operands.push(Operand::parse(&reference(target)));
                    statement.to_string()
                }
                None => disassemble(word, address),
            };
            write_line(f, address, &text)?;
        }
        Ok(())
    }
}
