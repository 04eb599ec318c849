//! The values that operand fields decode to.

use std::fmt;

/// One of 255 general registers, or [`Reg::ZERO`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reg(pub u8);

impl Reg {
    /// `RZ`, which reads zero and drops writes.
    pub const ZERO: Self = Self(255);

    /// A later register of a multi-word operand. Every word of `RZ` is `RZ`.
    #[must_use]
    pub const fn plus(self, count: u8) -> Self {
        Self(self.0.saturating_add(count))
    }
}

/// One of seven predicates, or [`Pred::TRUE`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pred(pub u8);

impl Pred {
    /// `PT`, which reads true and drops writes.
    pub const TRUE: Self = Self(7);
}

/// A predicate that is read, perhaps negated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Guard {
    /// The predicate.
    pub pred: Pred,
    /// Whether it is negated.
    pub negated: bool,
}

impl Guard {
    /// `PT`.
    pub const ALWAYS: Self = Self { pred: Pred::TRUE, negated: false };
    /// `!PT`.
    pub const NEVER: Self = Self { pred: Pred::TRUE, negated: true };
}

/// A constant buffer operand, `c[buffer][offset]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cbuf {
    /// The buffer's index.
    pub buffer: u8,
    /// The offset in bytes.
    pub offset: u16,
}

/// An operand whose kind depends on the instruction's form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// A register.
    Reg(Reg),
    /// A constant buffer word.
    Cbuf(Cbuf),
    /// An immediate, widened to the word that a register would hold. For a double, the high word.
    Imm(u32),
}

/// Where a branch or a token leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// A displacement or an address, as the instruction defines.
    Imm(i32),
    /// The same, read from a constant buffer.
    Cbuf(Cbuf),
}

impl fmt::Display for Reg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::ZERO { f.write_str("RZ") } else { write!(f, "R{}", self.0) }
    }
}

impl fmt::Display for Pred {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::TRUE { f.write_str("PT") } else { write!(f, "P{}", self.0) }
    }
}

impl fmt::Display for Guard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.negated { "!" } else { "" }, self.pred)
    }
}
