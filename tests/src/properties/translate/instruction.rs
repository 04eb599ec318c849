//! Random instructions, from the rows of the encoding table.
//!
//! Fields mostly hold codes that have a meaning, and operands come from a few registers, so that
//! one instruction uses what another made.

use std::cell::RefCell;
use std::collections::BTreeMap;

use fastrand::Rng;
use heaviside_isa::field::{Bits, FieldInfo, Syntax, places};
use heaviside_isa::{Address, Form, Opcode, assemble_one};

use super::{any_number, one_in, pick};

const REGISTERS: u32 = 8;
const ZERO_REGISTER: u32 = 255;
pub(super) const PREDICATES: u32 = 3;
const TRUE_PREDICATE: u32 = 7;
const NEGATED: u32 = 8;
const ALWAYS_CONDITION: u32 = 15;

/// The word of an instruction. It is assembled once, to keep the assembler out of the way.
pub(super) fn word(text: &'static str) -> u64 {
    thread_local!(static WORDS: RefCell<BTreeMap<&'static str, u64>> = RefCell::default());
    let assemble = || assemble_one(text, Address::ENTRY).unwrap_or_else(|error| panic!("{error}"));
    WORDS.with_borrow_mut(|words| *words.entry(text).or_insert_with(assemble))
}

/// `word` with another code in one place.
pub(super) fn with(word: u64, place: Bits, code: u32) -> u64 {
    word & !place.mask() | place.deposit(code)
}

/// A test of one of the predicates in use.
pub(super) fn guard(random: &mut Rng) -> u32 {
    random.u32(..PREDICATES) | pick(&[0, NEGATED], random)
}

/// The address of an attribute, with each kind of them as likely as a generic one.
pub(super) fn attribute(random: &mut Rng) -> u16 {
    let special =
        [0, 0x10, 0x20, 0x60, 0x60, 0x280, 0x2a0, 0x2c0, 0x2e0, 0x2f0, 0x300, 0x3a0, 0x3f0];
    let first = match random.u8(..8) {
        0..4 => pick(&[0x70, 0x80, 0x80, 0x90], random),
        4 => 16 * random.u16(..64),
        _ => pick(&special, random),
    };
    first + 4 * pick(&[0, 0, 0, 1, 2, 3], random)
}

pub(super) fn instruction(opcode: Opcode, random: &mut Rng) -> u64 {
    let encoding = opcode.encoding();
    let pattern = pick(encoding.patterns, random);
    let fields = encoding.fields.iter().filter(|field| field.is_in(pattern.form));
    let mut word = fields.fold(0, |word, field| word | field_bits(field, pattern.form, random));
    if encoding.guarded {
        word |=
            places::GUARD.deposit(if one_in(6, random) { guard(random) } else { TRUE_PREDICATE });
    }
    if one_in(24, random) {
        word ^= random.u64(..) & random.u64(..);
    }
    word & !(u64::from(pattern.mask) << 48) | u64::from(pattern.bits) << 48
}

fn register(random: &mut Rng) -> u32 {
    match random.u8(..32) {
        0..4 => ZERO_REGISTER,
        4 => pick(&[252, 253, 254, random.u32(..256)], random),
        5..16 => random.u32(..REGISTERS) & !1,
        _ => random.u32(..REGISTERS),
    }
}

fn immediate(random: &mut Rng) -> u32 {
    let floats = [1.0, -1.0, 0.5, -0.0, f32::INFINITY, f32::NAN].map(f32::to_bits);
    let small = random.u32(..40);
    pick(&[small, small.wrapping_neg(), any_number(random), pick(&floats, random)], random)
}

fn buffer(random: &mut Rng) -> u32 {
    if one_in(16, random) { random.u32(..32) } else { random.u32(..4) }
}

/// A constant operand: a plain word, or one of the driver's.
fn constant(random: &mut Rng) -> u64 {
    let offset = pick(&[0, 0, 0x20, 0x110, 0x310, 0x510, 0x640, 0xfff0], random);
    places::CBUF_INDEX.deposit(buffer(random))
        | places::CBUF_WORD.deposit(offset / 4 + random.u32(..4))
}

fn field_bits(field: &FieldInfo, form: Form, random: &mut Rng) -> u64 {
    let code = match field.syntax {
        Syntax::Flag | Syntax::Neg | Syntax::Abs | Syntax::Not => one_in(4, random).into(),
        Syntax::Named(names)
        | Syntax::NamedOperand(names)
        | Syntax::TypeAndSelector(names)
        | Syntax::ModeAndShape(names) => pick(names, random).0,
        Syntax::Reg => register(random),
        Syntax::Base(_) => pick(&[ZERO_REGISTER, register(random)], random),
        Syntax::Pred | Syntax::Guard => {
            pick(&[TRUE_PREDICATE, guard(random), guard(random)], random)
        }
        Syntax::InvertedPred => TRUE_PREDICATE ^ random.u32(..PREDICATES),
        Syntax::Condition => pick(&[ALWAYS_CONDITION, random.u32(..)], random),
        Syntax::SystemRegister => random.u32(..) % pick(&[0x44, 0x44, 0x100], random),
        Syntax::ScalarMask | Syntax::Scoreboard => random.u32(..),
        Syntax::Unsigned | Syntax::Signed | Syntax::Slot => immediate(random),
        Syntax::Bank => buffer(random),
        Syntax::Offset { signed: false, .. } => attribute(random).into(),
        Syntax::Offset { .. } => pick(&[0, 4 * random.u32(..8), immediate(random)], random),
        Syntax::SourceB(kind) => {
            return match form {
                Form::Cbuf => constant(random),
                Form::Long => places::LONG_IMMEDIATE.deposit(immediate(random)),
                Form::Imm => {
                    let value = immediate(random);
                    kind.bits().deposit(kind.narrow(value).unwrap_or(value))
                }
                _ => places::register_b(form).deposit(register(random)),
            };
        }
        Syntax::SourceC if form == Form::RegCbuf => return constant(random),
        Syntax::SourceC if form != Form::Long => return places::REG_C.deposit(register(random)),
        Syntax::RegOrImm { selector, imm_when, reg, imm } => {
            let (place, code) = pick(&[(reg, register(random)), (imm, immediate(random))], random);
            return u64::from((place == imm) == imm_when) << selector | place.deposit(code);
        }
        _ => 0,
    };
    (field.bits)(form).deposit(code)
}
