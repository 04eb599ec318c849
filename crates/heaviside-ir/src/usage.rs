//! Which instructions are live, and as what their values are wanted.

use crate::{Op, Ty, Value};

bitflags::bitflags! {
    /// The ways in which live instructions use a value. An instruction with none is dead.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Demand: u8 {
        /// As an integer or a bool.
        const INT = 1 << 0;
        /// As a float.
        const FLOAT = 1 << 1;
        /// In whichever type it has; or for its effect, or to hold live instructions.
        const LIVE = 1 << 2;
    }
}

impl Demand {
    /// The demand of an operation that reads `ty`.
    pub const fn of(ty: Ty) -> Self {
        if ty.is_float() { Self::FLOAT } else { Self::INT }
    }

    /// Whether a value that is only moved becomes a float. One that anything wants as an integer
    /// does not, since moving a float may flush a denormal.
    pub const fn is_float(self) -> bool {
        self.bits() & (Self::INT.bits() | Self::FLOAT.bits()) == Self::FLOAT.bits()
    }

    /// The demand that a phi or select with this demand makes of the values that it chooses from.
    pub const fn passed_on(self) -> Self {
        if self.is_float() { Self::FLOAT } else { Self::INT }
    }
}

/// The result of liveness analysis.
///
/// An instruction with several results has the union of their demands. The markers of a construct
/// are live together, and are dead only if all within it and all its phis are. The back end gives a
/// value each type that its demand names, right after its definition.
#[derive(Clone, Debug)]
pub struct Usage {
    /// The demand on each instruction.
    pub demands: Vec<Demand>,
    /// For each operation, the union of its live instructions' `mods`, and above that the union of
    /// their complements. So it is zero only if there are none.
    pub seen: [u16; 256],
}

impl Default for Usage {
    fn default() -> Self {
        Self { demands: Vec::new(), seen: [0; 256] }
    }
}

impl Usage {
    /// The demand on a value.
    #[inline]
    pub fn demand(&self, value: Value) -> Demand {
        self.demands[value.index()]
    }

    /// Whether an instruction is live.
    #[inline]
    pub fn is_live(&self, value: Value) -> bool {
        !self.demand(value).is_empty()
    }

    /// The live instructions that have one of these operations.
    #[inline]
    pub fn of(&self, ops: &[Op]) -> Seen {
        Seen(ops.iter().fold(0, |all, &op| all | self.seen[op as usize]))
    }

    /// Whether any live instruction has this operation.
    #[inline]
    pub fn has(&self, op: Op) -> bool {
        self.of(&[op]).any()
    }

    /// Whether one of those has any of `bits` set in its `mods`.
    #[inline]
    pub fn has_with(&self, op: Op, bits: u8) -> bool {
        self.of(&[op]).any_with(bits)
    }

    /// Whether one of those has any of `bits` clear.
    #[inline]
    pub fn has_without(&self, op: Op, bits: u8) -> bool {
        self.of(&[op]).any_without(bits)
    }
}

/// The union of [`Usage::seen`] over some operations.
#[derive(Clone, Copy, Debug)]
pub struct Seen(u16);

impl Seen {
    /// Whether there is a live instruction.
    pub const fn any(self) -> bool {
        self.0 != 0
    }

    /// Whether one has any of `bits` set in its `mods`.
    pub const fn any_with(self, bits: u8) -> bool {
        self.0 as u8 & bits != 0
    }

    /// Whether one has any of `bits` clear.
    pub const fn any_without(self, bits: u8) -> bool {
        (self.0 >> 8) as u8 & bits != 0
    }
}
