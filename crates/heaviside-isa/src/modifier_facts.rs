//! What follows from a modifier: widths, signs and sizes.

use crate::Reserved;
use crate::modifiers::*;

impl IntType {
    /// The width.
    pub const fn bits(self) -> u32 {
        8 << (self as u32 & 3)
    }

    /// Whether it has a sign.
    pub const fn is_signed(self) -> bool {
        self as u32 & 4 != 0
    }
}

impl VideoPart {
    /// The first bit and the width of the part.
    pub const fn span(self) -> (u32, u32) {
        match self as u32 & 7 {
            byte @ 0..4 => (byte * 8, 8),
            half @ 4..6 => ((half - 4) * 16, 16),
            _ => (0, 32),
        }
    }

    /// Whether it is sign-extended.
    pub const fn is_signed(self) -> bool {
        self as u32 & 8 != 0
    }

    /// The same for a field whose code may be reserved: an immediate overlaps all but its sign.
    pub fn has_sign(field: Result<Self, Reserved>) -> bool {
        field.map_or_else(|reserved| reserved.code & 8 != 0, Self::is_signed)
    }
}

impl VideoCombine {
    /// The first bit and the width of the result within its register.
    pub const fn span(self) -> (u32, u32) {
        match self {
            Self::MergeHigh => (16, 16),
            Self::MergeLow => (0, 16),
            Self::MergeByte0 => (0, 8),
            Self::MergeByte2 => (16, 8),
            _ => (0, 32),
        }
    }
}

impl SpecialPart {
    /// The first bit and the width of the part.
    pub const fn span(self) -> (u32, u32) {
        [(0, 32), (0, 24), (0, 16), (16, 16)][self as usize / 2]
    }

    /// Whether it is sign-extended.
    pub const fn is_signed(self) -> bool {
        self as u32 & 1 != 0
    }
}

impl SpecialFactor {
    /// The same part, as the other operands name it.
    pub const fn as_part(self) -> SpecialPart {
        use SpecialPart::*;
        [U24, S24, U16Low, S16Low][self as usize]
    }
}

impl QuadSelectA {
    /// The bytes, as a selector of `PRMT`.
    pub fn selector(self) -> u32 {
        u32::from_str_radix(Self::NAMES[self as usize].1, 16).unwrap_or(0x3210)
    }
}

impl QuadSelectB {
    /// The bytes, as a selector of `PRMT`.
    pub fn selector(self) -> u32 {
        u32::from_str_radix(Self::NAMES[self as usize].1, 16).unwrap_or(0x7654)
    }
}

impl AccessSize {
    /// The bytes moved.
    pub const fn bytes(self) -> u32 {
        match self {
            Self::U8 | Self::S8 => 1,
            Self::U16 | Self::S16 => 2,
            Self::B32 => 4,
            Self::B64 => 8,
            Self::B128 | Self::Uniform128 => 16,
        }
    }

    /// The registers that hold them.
    pub const fn registers(self) -> u8 {
        self.bytes().div_ceil(4) as u8
    }

    /// Whether a load extends the sign.
    pub const fn is_signed(self) -> bool {
        matches!(self, Self::S8 | Self::S16)
    }
}

impl AttributeSize {
    /// The components moved.
    pub const fn registers(self) -> u8 {
        self as u8 + 1
    }
}

impl AtomicType {
    /// Whether the operands are 64 bits wide.
    pub const fn is_wide(self) -> bool {
        matches!(self, Self::U64 | Self::S64 | Self::Surface64)
    }
}

impl SharedAtomicType {
    /// The same type as a global atomic names it.
    pub const fn as_global(self) -> AtomicType {
        match self {
            Self::U32 => AtomicType::U32,
            Self::S32 => AtomicType::S32,
            Self::U64 => AtomicType::U64,
            Self::S64 => AtomicType::S64,
        }
    }
}
