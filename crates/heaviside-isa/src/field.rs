//! The types of an encoding's fields: how wide each is, what it decodes to, and how it is written.

use crate::{Cbuf, Form, Guard, Pred, Reg, Source, SystemRegister, Target, Writes};

/// A field holds a code that the hardware does not define.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("reserved code {code} for {field}")]
pub struct Reserved {
    /// The field's type.
    pub field: &'static str,
    /// The code.
    pub code: u32,
}

/// The place of a field: one run of bits, or a low run and a high one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bits {
    /// The start and length of the run that holds the low bits.
    pub low: (u8, u8),
    /// The same for the rest.
    pub high: (u8, u8),
}

impl Bits {
    /// No bits: the field is absent from a form, and reads 0.
    pub const NONE: Self = Self::run(0, 0);

    pub(crate) const fn run(start: u8, length: u8) -> Self {
        Self { low: (start, length), high: (0, 0) }
    }

    /// The field's code in `word`.
    #[inline]
    pub const fn extract(self, word: u64) -> u32 {
        let low = word >> self.low.0 & ones(self.low.1);
        let high = word >> self.high.0 & ones(self.high.1);
        (low | high << self.low.1) as u32
    }

    /// The word that holds only `code`, cut to the field's width.
    pub const fn deposit(self, code: u32) -> u64 {
        let code = code as u64;
        (code & ones(self.low.1)) << self.low.0
            | (code >> self.low.1 & ones(self.high.1)) << self.high.0
    }

    /// The word in which only the field's bits are set.
    pub const fn mask(self) -> u64 {
        self.deposit(u32::MAX)
    }

    /// The high run alone.
    pub(crate) const fn high_run(self) -> Self {
        Self::run(self.high.0, self.high.1)
    }

    /// The number of bits.
    pub const fn width(self) -> u8 {
        self.low.1 + self.high.1
    }
}

const fn ones(count: u8) -> u64 {
    (1 << count) - 1
}

pub(crate) const fn sign_extend(code: u32, width: u8) -> i32 {
    (code as i32) << (32 - width) >> (32 - width)
}

/// How a field is written.
///
/// A flag or name before a row's first operand is a modifier of the mnemonic, and a later one a
/// suffix of the operand before it. A sign belongs to the operand after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// The field's own name in capitals, if the bit is set.
    Flag,
    /// The name of the code. An empty name is left out, and a code with none is reserved. Further
    /// spellings that the assembler accepts follow a `|`.
    Named(&'static [(u32, &'static str)]),
    /// The same, as an operand of its own.
    NamedOperand(&'static [(u32, &'static str)]),
    /// The same, as a type for the mnemonic and, after a dot, a selector for an operand. The field
    /// `part_a` belongs to the operand `a`.
    TypeAndSelector(&'static [(u32, &'static str)]),
    /// The same, as modifiers and, after a space, the last operand but one.
    ModeAndShape(&'static [(u32, &'static str)]),
    /// `.B` in the bindless form.
    Bindless,
    /// `.PO` in place of two signs, if both are set.
    PlusOne,
    /// `-`
    Neg,
    /// `|...|`
    Abs,
    /// `~`
    Not,
    /// `R4`
    Reg,
    /// `P0`
    Pred,
    /// `P0`, stored as its complement.
    InvertedPred,
    /// `!P0`
    Guard,
    /// A flag test such as `CC.LT`, left out if it always holds.
    Condition,
    /// `SR_TID.X`
    SystemRegister,
    /// A number.
    Unsigned,
    /// A number that is written, as zero, even in a form that lacks it.
    Slot,
    /// `SB0`
    Scoreboard,
    /// A number with a sign.
    Signed,
    /// A fixed word.
    Keyword(&'static str),
    /// The buffer of `c[0x1][R0+0x4]`, whose base and offset follow.
    Bank,
    /// The register of `[R0+0x4]`, after a prefix. An offset may follow.
    Base(&'static str),
    /// The offset of that, counted in units of `1 << shift` bytes.
    Offset {
        /// Whether it has a sign.
        signed: bool,
        /// The logarithm of its unit.
        shift: u8,
    },
    /// The second operand of an arithmetic instruction, placed by the form.
    SourceB(Immediate),
    /// The third, likewise.
    SourceC,
    /// A register, or an immediate if a bit has some value.
    RegOrImm {
        /// The bit that chooses.
        selector: u8,
        /// Its value for an immediate.
        imm_when: bool,
        /// The register's place.
        reg: Bits,
        /// The immediate's place.
        imm: Bits,
    },
    /// A branch target, which bit 5 moves to a constant buffer.
    Target {
        /// Whether it is a 32-bit address, and not a 24-bit displacement.
        absolute: bool,
    },
    /// The mask of a scalar texture instruction, whose names depend on its second destination.
    ScalarMask,
}

/// The meaning of a 20-bit immediate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Immediate {
    /// A signed integer.
    Int,
    /// The high bits of a 32-bit float.
    Float,
    /// The high bits of a 64-bit float.
    Double,
    /// The high ten bits of each of two halves.
    HalfPair,
    /// An unsigned integer of only this many bits.
    Unsigned(u8),
}

impl Immediate {
    /// The place of a short immediate.
    pub const fn bits(self) -> Bits {
        match self {
            Self::Unsigned(width) => Bits::run(20, width),
            _ => Bits { low: (20, 19), high: (56, 1) },
        }
    }

    /// The word that a short immediate stands for.
    #[inline]
    pub const fn widen(self, code: u32) -> u32 {
        match self {
            Self::Int => sign_extend(code, 20) as u32,
            Self::Float | Self::Double => code << 12,
            Self::HalfPair => (code & 0x3ff) << 6 | (code >> 10) << 22,
            Self::Unsigned(_) => code,
        }
    }

    /// The short immediate that stands for `word`, if one does.
    pub fn narrow(self, word: u32) -> Option<u32> {
        let code = match self {
            Self::Int | Self::Unsigned(_) => word & ones(self.bits().width()) as u32,
            Self::Float | Self::Double => word >> 12,
            Self::HalfPair => word >> 6 & 0x3ff | word >> 22 << 10,
        };
        (self.widen(code) == word).then_some(code)
    }
}

/// The places that all instructions share.
pub mod places {
    use super::{Bits, Form};

    /// The guard.
    pub const GUARD: Bits = Bits::run(16, 4);
    /// The destination, which a long form also reads as its third operand.
    pub const REG_D: Bits = Bits::run(0, 8);
    /// The second operand's register.
    pub const REG_B: Bits = Bits::run(20, 8);
    /// The third operand's register, or the second's if the third is a constant.
    pub const REG_C: Bits = Bits::run(39, 8);
    /// The buffer of a constant operand.
    pub const CBUF_INDEX: Bits = Bits::run(34, 5);
    /// Its offset, in words.
    pub const CBUF_WORD: Bits = Bits::run(20, 14);
    /// The immediate of a long form.
    pub const LONG_IMMEDIATE: Bits = Bits::run(20, 32);
    /// Set if a branch target lies in a constant buffer.
    pub const TARGET_IN_CBUF: Bits = Bits::run(5, 1);
    /// The buffer of such a target.
    pub const TARGET_INDEX: Bits = Bits::run(36, 5);
    /// Its offset, in bytes.
    pub const TARGET_OFFSET: Bits = Bits::run(20, 16);
    /// The displacement of a relative branch.
    pub const DISPLACEMENT: Bits = Bits::run(20, 24);
    /// The second destination of a scalar texture instruction.
    pub const SCALAR_SECOND: Bits = Bits::run(28, 8);

    /// The second operand, in a form where it is a register.
    pub const fn register_b(form: Form) -> Bits {
        if matches!(form, Form::RegCbuf) { REG_C } else { REG_B }
    }

    /// The third operand, in a form where it is a register.
    pub const fn register_c(form: Form) -> Bits {
        if matches!(form, Form::Long) { REG_D } else { REG_C }
    }
}

/// A type that a row can give to a field.
pub trait Field {
    /// What the field decodes to.
    type Value: Copy;
    /// Its bits, unless the row says otherwise. 0 for a field that places itself.
    const WIDTH: u8;
    /// How it is written.
    const SYNTAX: Syntax;

    /// The value of `code`, which was taken from `word`.
    fn decode(code: u32, word: u64, form: Form) -> Self::Value;

    /// Adds the field to `writes`, if it is a destination.
    #[inline]
    fn note_write(_value: Self::Value, _writes: &mut Writes) {}
}

macro_rules! fields {
    ($(
        $(#[$doc:meta])*
        $name:ident $(<$($parameter:ident: $parameter_type:ty),*>)?: $width:expr, $syntax:expr,
        |$code:pat_param, $word:pat_param, $form:pat_param| -> $value:ty $decode:block
        $(=> |$written:ident, $writes:ident| $note:block)?
    )*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub struct $name $(<$(const $parameter: $parameter_type),*>)?;

        impl $(<$(const $parameter: $parameter_type),*>)? Field for $name $(<$($parameter),*>)? {
            type Value = $value;
            const WIDTH: u8 = $width;
            const SYNTAX: Syntax = $syntax;

            #[inline]
            fn decode($code: u32, $word: u64, $form: Form) -> $value $decode

            $(
                #[inline]
                fn note_write($written: $value, $writes: &mut Writes) $note
            )?
        }
    )*};
}

fields! {
    /// A modifier that is on or off.
    Flag: 1, Syntax::Flag, |code, _, _| -> bool { code != 0 }
    /// `.CC`: the instruction sets the flags.
    SetsFlags: 1, Syntax::Flag, |code, _, _| -> bool { code != 0 }
        => |set, writes| { writes.flags |= set; }
    /// Negates the next operand.
    Neg: 1, Syntax::Neg, |code, _, _| -> bool { code != 0 }
    /// Takes the next operand's magnitude, before any negation.
    Abs: 1, Syntax::Abs, |code, _, _| -> bool { code != 0 }
    /// Complements the next operand.
    Not: 1, Syntax::Not, |code, _, _| -> bool { code != 0 }
    /// Two negation bits at once, which mean: negate nothing, and add one.
    PlusOne: 2, Syntax::PlusOne, |code, _, _| -> bool { code == 3 }
    /// Whether a texture handle comes from a register.
    IsBindless: 0, Syntax::Bindless, |_, _, form| -> bool { form == Form::Bindless }

    /// A register that is read.
    Src: 8, Syntax::Reg, |code, _, _| -> Reg { Reg(code as u8) }
    /// A register that is written, or the first of several.
    Dst: 8, Syntax::Reg, |code, _, _| -> Reg { Reg(code as u8) }
        => |reg, writes| { writes.add_register(reg); }
    /// A predicate that is read.
    SrcPred: 4, Syntax::Guard, |code, _, _| -> Guard { guard(code) }
    /// A predicate that is read, and cannot be negated.
    BarePred: 3, Syntax::Pred, |code, _, _| -> Pred { Pred(code as u8) }
    /// A predicate that is written.
    DstPred: 3, Syntax::Pred, |code, _, _| -> Pred { Pred(code as u8) }
        => |pred, writes| { writes.add_predicate(pred); }
    /// A predicate that is written, in a field where 0 means `PT`.
    InvertedDstPred: 3, Syntax::InvertedPred, |code, _, _| -> Pred { Pred(code as u8 ^ 7) }
        => |pred, writes| { writes.add_predicate(pred); }
    /// The flags, as an operand.
    FlagsOperand: 0, Syntax::Keyword("CC"), |_, _, _| -> () {}
    /// `.LO`, which `LEA` may say of itself.
    SaysLow: 0, Syntax::Named(&[(0, "|LO")]), |_, _, _| -> () {}
    /// `.PHYS`, which an attribute access may say when its address comes from `AL2P`.
    SaysPhysical: 0, Syntax::Named(&[(0, "|PHYS")]), |_, _, _| -> () {}
    /// A system register.
    Special: 8, Syntax::SystemRegister, |code, _, _| -> SystemRegister {
        SystemRegister(code as u8)
    }

    /// An unsigned immediate.
    Uint<W: u8>: W, Syntax::Unsigned, |code, _, _| -> u32 { code }
    /// The place of a bound texture's handle in the driver's constant buffer, in words.
    Slot: 13, Syntax::Slot, |code, _, _| -> u32 { code }
    /// One of the counters that track unfinished instructions.
    Scoreboard: 3, Syntax::Scoreboard, |code, _, _| -> u32 { code }
    /// A signed immediate.
    Sint<W: u8>: W, Syntax::Signed, |code, _, _| -> i32 { sign_extend(code, W) }

    /// The index of a constant buffer.
    Bank: 5, Syntax::Bank, |code, _, _| -> u8 { code as u8 }
    /// The register of a memory address.
    Base: 8, Syntax::Base(""), |code, _, _| -> Reg { Reg(code as u8) }
    /// The register of an attribute address.
    AttributeBase: 8, Syntax::Base("a"), |code, _, _| -> Reg { Reg(code as u8) }
    /// A signed offset in bytes, stored without its low `SHIFT` bits.
    Offset<W: u8, SHIFT: u8>: W, Syntax::Offset { signed: true, shift: SHIFT },
        |code, _, _| -> i32 { sign_extend(code, W) << SHIFT }
    /// An offset in attribute space.
    AttributeOffset: 10, Syntax::Offset { signed: false, shift: 0 },
        |code, _, _| -> u16 { code as u16 }

    /// The second operand of an integer instruction.
    IntB: 0, Syntax::SourceB(Immediate::Int),
        |_, word, form| -> Source { source_b(word, form, Immediate::Int) }
    /// The second operand of a 32-bit float instruction.
    FloatB: 0, Syntax::SourceB(Immediate::Float),
        |_, word, form| -> Source { source_b(word, form, Immediate::Float) }
    /// The second operand of a 64-bit float instruction.
    DoubleB: 0, Syntax::SourceB(Immediate::Double),
        |_, word, form| -> Source { source_b(word, form, Immediate::Double) }
    /// The second operand of a packed half instruction. A constant is one 32-bit float.
    HalfB: 0, Syntax::SourceB(Immediate::HalfPair),
        |_, word, form| -> Source { source_b(word, form, Immediate::HalfPair) }
    /// A second operand whose immediate is unsigned and `W` bits wide.
    ShortB<W: u8>: 0, Syntax::SourceB(Immediate::Unsigned(W)),
        |_, word, form| -> Source { source_b(word, form, Immediate::Unsigned(W)) }
    /// The third operand.
    SourceC: 0, Syntax::SourceC, |_, word, form| -> Source {
        match form {
            Form::RegCbuf => cbuf(word),
            _ => register(places::register_c(form), word),
        }
    }
    /// The register at `REG`, or `W` immediate bits at `IMM` if bit `SELECTOR` equals `IMM_WHEN`.
    RegOrImm<SELECTOR: u8, IMM_WHEN: bool, REG: u8, IMM: u8, W: u8>: 0,
        Syntax::RegOrImm {
            selector: SELECTOR,
            imm_when: IMM_WHEN,
            reg: Bits::run(REG, 8),
            imm: Bits::run(IMM, W),
        },
        |_, word, _| -> Source {
            if (word >> SELECTOR & 1 != 0) == IMM_WHEN {
                Source::Imm(Bits::run(IMM, W).extract(word))
            } else {
                register(Bits::run(REG, 8), word)
            }
        }

    /// A displacement from the following word.
    Relative: 0, Syntax::Target { absolute: false },
        |_, word, _| -> Target { target(word, sign_extend(places::DISPLACEMENT.extract(word), 24)) }
    /// An address in the code segment.
    Absolute: 0, Syntax::Target { absolute: true },
        |_, word, _| -> Target { target(word, places::LONG_IMMEDIATE.extract(word) as i32) }

    /// The components that a scalar texture instruction returns, a bit for each.
    ScalarMask: 3, Syntax::ScalarMask, |code, word, _| -> Result<u32, Reserved> {
        let masks = scalar_masks(Reg(places::SCALAR_SECOND.extract(word) as u8));
        masks.get(code as usize).copied().ok_or(Reserved { field: "ScalarMask", code })
    }
}

/// The mask for each code. A second destination makes room for three or four components.
pub(crate) const fn scalar_masks(second: Reg) -> &'static [u32] {
    match second {
        Reg::ZERO => &[0b0001, 0b0010, 0b0100, 0b1000, 0b0011, 0b1001, 0b1010, 0b1100],
        _ => &[0b0111, 0b1011, 0b1101, 0b1110, 0b1111],
    }
}

pub(crate) const fn guard(code: u32) -> Guard {
    Guard { pred: Pred(code as u8 & 7), negated: code & 8 != 0 }
}

const fn register(place: Bits, word: u64) -> Source {
    Source::Reg(Reg(place.extract(word) as u8))
}

const fn cbuf(word: u64) -> Source {
    Source::Cbuf(Cbuf {
        buffer: places::CBUF_INDEX.extract(word) as u8,
        offset: places::CBUF_WORD.extract(word) as u16 * 4,
    })
}

#[inline(always)]
const fn source_b(word: u64, form: Form, immediate: Immediate) -> Source {
    match form {
        Form::Cbuf => cbuf(word),
        Form::Imm => Source::Imm(immediate.widen(immediate.bits().extract(word))),
        Form::Long => Source::Imm(places::LONG_IMMEDIATE.extract(word)),
        _ => register(places::register_b(form), word),
    }
}

const fn target(word: u64, immediate: i32) -> Target {
    if places::TARGET_IN_CBUF.extract(word) == 0 {
        return Target::Imm(immediate);
    }
    Target::Cbuf(Cbuf {
        buffer: places::TARGET_INDEX.extract(word) as u8,
        offset: places::TARGET_OFFSET.extract(word) as u16,
    })
}

/// One field of a row.
#[derive(Clone, Copy, Debug)]
pub struct FieldInfo {
    /// The name of its accessor.
    pub name: &'static str,
    /// How it is written.
    pub syntax: Syntax,
    /// The text that is understood when it is left out. Empty if it must be written.
    pub usual: &'static str,
    /// Whether it places itself, and so is in every form.
    pub placed_by_form: bool,
    /// Its place in a form.
    pub bits: fn(Form) -> Bits,
}

impl FieldInfo {
    /// Whether `form` has the field.
    pub fn is_in(&self, form: Form) -> bool {
        self.placed_by_form || (self.bits)(form) != Bits::NONE || self.syntax == Syntax::Slot
    }
}
