//! Instructions as text, in both directions.
//!
//! ```text
//! word  --print-->  Statement  --Display-->  text  --Statement::parse-->  Statement  --encode-->  word
//! ```
//!
//! A statement knows only punctuation. `print` and `encode` give it meaning by walking the same
//! row of the table, and both keep track of the bits that the fields account for, so that the
//! rest can be written out and no word loses anything on the way.

mod encode;
mod listing;
mod number;
mod print;
mod program;
mod source;
mod statement;

pub use listing::{LabelledListing, Listing};
pub use program::{Assembly, assemble, assemble_one};
pub use source::{AssembleError, Script, Snippet};

use crate::field::{FieldInfo, Syntax};
use crate::{Address, Encoding, Form, Instruction, Pattern};

/// The text of the word at `address`. [`assemble_one`] turns it back into the same word.
///
/// ```
/// use heaviside_isa::{Address, disassemble};
///
/// assert_eq!(disassemble(0x5c58_3000_0090_080a, Address::ENTRY), "@P0 FADD.FTZ R10, R8, -R9");
/// ```
pub fn disassemble(word: u64, address: Address) -> String {
    match Instruction::decode(word) {
        Some(instruction) => print::statement(instruction, address).to_string(),
        None => format!(".raw {word:#018x}"),
    }
}

/// Each code of a field, with its spellings.
type Names = &'static [(u32, &'static str)];

/// The name of a form of an operation, and the modifiers that are part of that name.
fn mnemonic(
    encoding: &Encoding,
    form: Form,
) -> (String, impl Iterator<Item = &'static str> + use<>) {
    let mut parts = encoding.mnemonic.split('.');
    let name = parts.next().unwrap_or_default();
    let suffix = match form {
        Form::Long if name.ends_with(|last: char| last.is_ascii_digit()) => "_32I",
        Form::Long => "32I",
        _ => "",
    };
    (format!("{name}{suffix}"), parts)
}

/// The bits that a pattern fixes, and their values, within a whole word.
fn fixed_bits(pattern: &Pattern) -> (u64, u64) {
    (u64::from(pattern.mask) << 48, u64::from(pattern.bits) << 48)
}

/// The fields of a form, each with its role in the text.
fn roles(
    encoding: &Encoding,
    form: Form,
) -> impl Iterator<Item = (&'static FieldInfo, Role)> + use<> {
    let mut after_operand = false;
    encoding.fields.iter().filter(move |field| field.is_in(form)).filter_map(move |field| {
        let role = match field.syntax {
            Syntax::Bank | Syntax::Offset { .. } => return None,
            Syntax::Neg => Role::Sign(statement::NEG),
            Syntax::Abs => Role::Sign(statement::ABS),
            Syntax::Not => Role::Sign(statement::INV),
            Syntax::Flag | Syntax::Named(_) if after_operand => Role::Suffix,
            Syntax::Flag | Syntax::Named(_) | Syntax::Bindless | Syntax::PlusOne => Role::Modifier,
            Syntax::TypeAndSelector(_) | Syntax::ModeAndShape(_) => Role::Modifier,
            _ => Role::Operand,
        };
        after_operand |= role == Role::Operand;
        Some((field, role))
    })
}

/// Where in a statement a field is written.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// On the mnemonic.
    Modifier,
    /// Between commas.
    Operand,
    /// On the next operand, as this mark.
    Sign(&'static str),
    /// On the last operand.
    Suffix,
}

/// The fields that complete a row's address operand: its constant buffer, and its offset with that
/// offset's sign and unit.
fn address_parts(encoding: &Encoding) -> (Option<&FieldInfo>, Option<(&FieldInfo, bool, u8)>) {
    let bank = encoding.fields.iter().find(|field| field.syntax == Syntax::Bank);
    let offset = encoding.fields.iter().find_map(|field| match field.syntax {
        Syntax::Offset { signed, shift } => Some((field, signed, shift)),
        _ => None,
    });
    (bank, offset)
}

/// The name of the operand field that a type and selector belong to.
fn selected_operand(field: &FieldInfo) -> &'static str {
    field.name.trim_start_matches("part_")
}

/// The types that a video instruction's immediate can have, by its sign bit.
const IMMEDIATE_TYPES: Names = &[(0, "U16"), (1, "S16")];

/// The components in `mask`, such as `RGA`.
fn component_names(mask: u32) -> String {
    "RGBA".char_indices().filter(|(bit, _)| mask >> bit & 1 != 0).map(|(_, name)| name).collect()
}
