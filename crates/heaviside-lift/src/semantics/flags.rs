//! The condition code: zero, sign, carry and overflow.
//!
//! Flags are lazy. `.CC` records the operation and its operands, and a reader builds only its own
//! test. That works within a block and under one guard; at a join it is too late to add code to the
//! predecessors. A shader whose flags *escape* so is lifted again, with four ordinary variables.

use heaviside_ir::Value;
use heaviside_isa::modifiers::FlagTest;

use crate::fault::{Fault, Lifted};
use crate::lifter::{Lifter, Predication};
use crate::variables;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Flag {
    Zero,
    Sign,
    Carry,
    Overflow,
}

impl Flag {
    pub(super) const ALL: [Self; 4] = [Self::Zero, Self::Sign, Self::Carry, Self::Overflow];
}

/// An operation that sets the flags.
#[derive(Clone, Copy, Debug)]
pub(super) enum FlagSource {
    /// Zero and sign come from this word, and the others are clear.
    Integer(Value),
    Sum {
        addend: Value,
        sum: Value,
    },
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Flags {
    eager: bool,
    /// The latest operation to set them in this block, with its guard.
    latest: Option<(FlagSource, Option<Predication>)>,
    escaped: bool,
}

impl Flags {
    pub(crate) const fn new(eager: bool) -> Self {
        Self { eager, latest: None, escaped: false }
    }

    /// Whether something read flags that were not known lazily, so that the IR is wrong.
    pub(crate) const fn escaped(&self) -> bool {
        self.escaped
    }

    pub(crate) const fn forget(&mut self) {
        self.latest = None;
    }

    /// An `if` with this guard has closed, and the values in it are out of sight.
    pub(crate) fn forget_under(&mut self, guard: Predication) {
        self.latest = self.latest.filter(|&(_, set_under)| set_under != Some(guard));
    }
}

impl Lifter<'_, '_> {
    pub(super) fn set_flags(&mut self, source: FlagSource) {
        if self.flags.eager {
            for flag in Flag::ALL {
                let value = self.flag_of(source, flag);
                self.write(variables::flag(flag as usize), value);
            }
        } else {
            self.flags.latest = Some((source, self.active_guard()));
        }
    }

    pub(super) fn flag(&mut self, flag: Flag) -> Value {
        match self.lazy_flags() {
            Some(source) => self.flag_of(source, flag),
            None => self.read(variables::flag(flag as usize)),
        }
    }

    /// The operation that set the flags which the current instruction sees, if they are lazy.
    fn lazy_flags(&mut self) -> Option<FlagSource> {
        match self.flags.latest {
            Some((source, guard)) if guard.is_none() || guard == self.active_guard() => {
                Some(source)
            }
            _ => {
                self.flags.escaped |= !self.flags.eager;
                None
            }
        }
    }

    fn flag_of(&mut self, source: FlagSource, flag: Flag) -> Value {
        let (FlagSource::Integer(result) | FlagSource::Sum { sum: result, .. }) = source;
        match (flag, source) {
            (Flag::Zero, _) => self.b.ieq(result, 0),
            (Flag::Sign, _) => self.b.slt(result, 0),
            (Flag::Carry, FlagSource::Sum { addend, sum }) => self.b.ult(sum, addend),
            _ => Value::FALSE,
        }
    }

    pub(crate) fn test_flags(&mut self, test: FlagTest) -> Lifted<Value> {
        match test {
            FlagTest::T => Ok(Value::TRUE),
            FlagTest::F => Ok(Value::FALSE),
            _ => Err(Fault::unsupported("the flag test has no semantics")),
        }
    }
}
