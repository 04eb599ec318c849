//! Instructions, values, and the modifiers of float operations.

use std::fmt;

use crate::{Op, Output};

/// The result of an instruction, named by that instruction's index.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(u32);

impl Value {
    /// No value: an operand that an instruction does not have.
    pub const NONE: Self = Self(0);
    /// The constant false.
    pub const FALSE: Self = Self(1);
    /// The constant true.
    pub const TRUE: Self = Self(2);
    /// The 32-bit constant 0, which is also +0.0.
    pub const ZERO: Self = Self(3);

    /// The value of the instruction at `index`.
    pub const fn new(index: usize) -> Self {
        Self(index as u32)
    }

    /// The index of its instruction.
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    /// The constant for a bool.
    pub const fn of_bool(value: bool) -> Self {
        if value { Self::TRUE } else { Self::FALSE }
    }

    /// Result `n` of an instruction that has several.
    pub const fn result(self, n: usize) -> Self {
        Self(self.0 + 1 + n as u32)
    }

    /// `None` for [`Value::NONE`].
    #[inline]
    pub fn present(self) -> Option<Self> {
        (self != Self::NONE).then_some(self)
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "v{}", self.0)
    }
}

/// How much a value holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Size {
    /// True or false.
    Bool = 0,
    /// A word.
    B32 = 1,
    /// Two words.
    B64 = 2,
}

impl Size {
    /// The size that an instruction's modifiers name.
    #[inline]
    pub const fn from_mods(mods: u8) -> Self {
        match mods % 4 {
            0 => Self::Bool,
            1 => Self::B32,
            _ => Self::B64,
        }
    }
}

/// The way in which an operation reads an operand or makes its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ty {
    /// A bool.
    Bool,
    /// A 32-bit integer of either sign.
    I32,
    /// A 32-bit float.
    F32,
    /// A 64-bit integer of either sign.
    I64,
    /// A 64-bit float.
    F64,
    /// A word of two halves. Whatever does not know halves takes it for an integer.
    F16x2,
}

impl Ty {
    /// The size of such a value.
    pub const fn size(self) -> Size {
        match self {
            Self::Bool => Size::Bool,
            Self::I32 | Self::F32 | Self::F16x2 => Size::B32,
            Self::I64 | Self::F64 => Size::B64,
        }
    }

    /// Whether it is a float.
    pub const fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }
}

/// One instruction. Its [`Op`] says what the other fields mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Inst {
    /// The operation.
    pub op: Op,
    /// Its modifiers.
    pub mods: u8,
    /// An immediate.
    pub imm: u16,
    /// Its operands, padded with [`Value::NONE`], unless its [`Operands`](crate::Operands) say that
    /// these hold something else.
    pub args: [Value; 3],
}

const _: () = assert!(size_of::<Inst>() == 16);

impl Inst {
    /// An instruction with up to three operands and no modifiers.
    #[inline]
    pub const fn new<const N: usize>(op: Op, operands: [Value; N]) -> Self {
        let mut args = [Value::NONE; 3];
        let mut index = 0;
        while index < N {
            args[index] = operands[index];
            index += 1;
        }
        Self { op, mods: 0, imm: 0, args }
    }

    /// A constant.
    #[inline]
    pub const fn constant(size: Size, bits: u64) -> Self {
        let args = [Value(bits as u32), Value((bits >> 32) as u32), Value::NONE];
        Self { op: Op::Const, mods: size as u8, imm: 0, args }
    }

    /// The same instruction with these modifiers.
    #[inline]
    #[must_use]
    pub const fn with_mods(self, mods: u8) -> Self {
        Self { mods, ..self }
    }

    /// The same instruction with this immediate.
    #[inline]
    #[must_use]
    pub const fn with_imm(self, imm: u16) -> Self {
        Self { imm, ..self }
    }

    /// The bits of a constant.
    #[inline]
    pub const fn constant_bits(&self) -> Option<u64> {
        match self.op {
            Op::Const => Some(self.args[0].0 as u64 | (self.args[1].0 as u64) << 32),
            _ => None,
        }
    }

    /// The size of the value that it defines, if it defines one.
    #[inline]
    pub const fn size(&self) -> Option<Size> {
        // By operation and `mods`. A match would be a jump that processors often mispredict.
        const SIZES: [[Option<Size>; 4]; Op::ALL.len()] = {
            let (mut sizes, mut index) = ([[None; 4]; _], 0);
            while index < sizes.len() {
                sizes[index] = match Op::ALL[index].output() {
                    Output::Nothing | Output::Several => [None; 4],
                    Output::Typed(ty) => [Some(ty.size()); 4],
                    Output::Untyped(size) => [Some(size); 4],
                    Output::SizedByMods => {
                        [Some(Size::Bool), Some(Size::B32), Some(Size::B64), Some(Size::B64)]
                    }
                };
                index += 1;
            }
            sizes
        };
        SIZES[self.op as usize][self.mods as usize % 4]
    }

    /// The modifiers of a float operation.
    pub const fn float_mode(&self) -> FloatMode {
        FloatMode(self.mods)
    }

    /// The test of a float comparison.
    pub const fn comparison(&self) -> Comparison {
        Comparison::from_bits_truncate(self.imm as u8)
    }
}

/// The direction in which a float is rounded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    /// To the nearest, and a tie to even.
    Nearest = 0,
    /// Toward minus infinity.
    Down = 1,
    /// Toward plus infinity.
    Up = 2,
    /// Toward zero.
    Zero = 3,
}

/// The modifiers of a float operation. The default rounds to nearest and keeps denormals.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct FloatMode(pub u8);

impl FloatMode {
    /// Rounds to nearest and keeps denormals.
    pub const IEEE: Self = Self(0);
    /// The bits that hold the [`Rounding`].
    pub const ROUNDING: u8 = 0b11;
    /// 32-bit denormals, read or made, count as zeros of their sign.
    pub const FLUSH: u8 = 1 << 2;
    /// The operands are halves that were widened, and the result only counts once it is rounded to
    /// a half. No 32-bit denormal can occur, and an exact multiply-add rounds as if directly to a half.
    pub const HALVES: u8 = 1 << 3;
    /// The operation is part of an emulation, which holds whatever the host does with denormals and
    /// whether or not it fuses. Lowering leaves it alone.
    pub const HOST: u8 = 1 << 4;

    /// The mode with this rounding, which flushes or not.
    pub const fn new(rounding: Rounding, flush: bool) -> Self {
        Self(rounding as u8 | if flush { Self::FLUSH } else { 0 })
    }

    /// The rounding.
    #[inline]
    pub const fn rounding(self) -> Rounding {
        match self.0 & Self::ROUNDING {
            0 => Rounding::Nearest,
            1 => Rounding::Down,
            2 => Rounding::Up,
            _ => Rounding::Zero,
        }
    }

    /// Whether any of `bits` is set.
    pub const fn has(self, bits: u8) -> bool {
        self.0 & bits != 0
    }

    /// The mode with `bits` set.
    #[inline]
    #[must_use]
    pub const fn with(self, bits: u8) -> Self {
        Self(self.0 | bits)
    }
}

/// Which halves an [`Op::HShuffle`] takes, low then high. Those of its first operand are 0 and 1, and
/// those of its second 2 and 3.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HalfLanes(pub [u8; 2]);

impl HalfLanes {
    /// Those of an instruction.
    pub const fn of(inst: &Inst) -> Self {
        Self([inst.mods % 4, inst.imm as u8 % 4])
    }

    /// The instruction that takes them.
    pub const fn inst(self, operands: [Value; 2]) -> Inst {
        Inst::new(Op::HShuffle, operands).with_mods(self.0[0]).with_imm(self.0[1] as u16)
    }
}

bitflags::bitflags! {
    /// The outcomes for which a float comparison holds. Its complement is its negation.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Comparison: u8 {
        /// The first operand is less.
        const LESS = 1;
        /// They are equal.
        const EQUAL = 2;
        /// The first is greater.
        const GREATER = 4;
        /// One is a NaN.
        const UNORDERED = 8;
    }
}
