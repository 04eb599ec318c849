//! The condition code: zero, sign, carry and overflow.
//!
//! Flags are lazy. `.CC` records the operation and its operands, and a reader builds only its own
//! test. That works within a block and under one guard; at a join it is too late to add code to the
//! predecessors. A shader whose flags *escape* so is lifted again, with four ordinary variables.

use heaviside_ir::{Comparison, FloatMode, Op, Value};
use heaviside_isa::modifiers::FlagTest;

use super::adder::Sum;
use super::float::Format;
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
    /// Zero and sign come from this float. Both together stand for a NaN.
    Float(Format, Value),
    /// Zero and sign come from `result`, which is the sum unless that was saturated or merged.
    /// Zero also needs `lower_zero`, which an `.X` takes from the words below.
    Sum { sum: Sum, result: Value, lower_zero: Value },
    /// Each flag is given, in the order of [`Flag::ALL`].
    Given([Value; 4]),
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

    /// With `.X`, a result is one word of a wider value, which is zero only if all its words are.
    pub(super) fn lower_zero(&mut self, x: bool) -> Value {
        if x { self.flag(Flag::Zero) } else { Value::TRUE }
    }

    /// Whether a word is zero, and with `x` all the words below it.
    pub(super) fn is_zero(&mut self, word: Value, x: bool) -> Value {
        let (zero, lower_zero) = (self.b.ieq(word, 0), self.lower_zero(x));
        self.b.and(zero, lower_zero)
    }

    fn flag_of(&mut self, source: FlagSource, flag: Flag) -> Value {
        use FlagSource::*;
        match (source, flag) {
            (Given(flags), _) => flags[flag as usize],
            (Integer(result), Flag::Zero) => self.b.ieq(result, 0),
            (Integer(result) | Sum { result, .. }, Flag::Sign) => self.b.slt(result, 0),
            (Float(format, value), Flag::Zero) => self.test_float(format, value, FlagTest::Equ),
            (Float(format, value), Flag::Sign) => self.test_float(format, value, FlagTest::Ltu),
            (Integer(_) | Float(..), Flag::Carry | Flag::Overflow) => Value::FALSE,
            (Sum { sum, result, lower_zero }, Flag::Zero) => {
                let zero = match sum.as_difference().filter(|_| result == sum.word) {
                    Some((a, b)) => self.b.ieq(a, b),
                    None => self.b.ieq(result, 0),
                };
                self.b.and(zero, lower_zero)
            }
            (Sum { sum, .. }, Flag::Carry) => self.carry_out(sum),
            (Sum { sum, .. }, Flag::Overflow) => self.overflows(sum),
        }
    }

    /// The first sixteen tests are the float comparisons, with the same codes.
    fn test_float(&mut self, format: Format, value: Value, test: FlagTest) -> Value {
        let zero = self.float_constant(format, 0.0);
        let comparison = Comparison::from_bits_truncate(test as u8);
        self.b.compare(format.compare, FloatMode::IEEE, comparison, value, zero)
    }

    pub(crate) fn test_flags(&mut self, test: FlagTest) -> Value {
        use FlagTest::*;
        let (test, negated) = match test {
            T => return Value::TRUE,
            // A host culls by itself, so the guest's own culling never happens.
            F | CsmTa | CsmTr | CsmMx | FcsmTa | FcsmTr | FcsmMx => return Value::FALSE,
            Geu => (Lt, true),
            Neu => (Eq, true),
            Gtu => (Le, true),
            Gt => (Leu, true),
            Ne => (Equ, true),
            Ge => (Ltu, true),
            Num => (Nan, true),
            Off => (Oft, true),
            Lo => (Hs, true),
            Sff => (Sft, true),
            Ls => (Hi, true),
            Rgt => (Rle, true),
            _ => (test, false),
        };
        let holds = self.positive_test(test);
        if negated { self.b.not(holds) } else { holds }
    }

    /// One of the tests that [`Self::test_flags`] does not answer or negate.
    fn positive_test(&mut self, test: FlagTest) -> Value {
        use FlagTest::*;
        let source = self.lazy_flags();
        // Only a float, or flags that were set one by one, can be both zero and negative.
        let test = match (source, test) {
            (Some(FlagSource::Float(format, value)), Lt | Eq | Le | Nan | Ltu | Equ | Leu) => {
                return self.test_float(format, value, test);
            }
            (None | Some(FlagSource::Given(_)), _) => test,
            (_, Lt) => Ltu,
            (_, Eq) => Equ,
            (_, Le) => Leu,
            _ => test,
        };
        if let Some(FlagSource::Sum { sum, result, lower_zero: Value::TRUE }) = source
            && let Some((a, b)) = sum.as_difference().filter(|_| result == sum.word)
        {
            match test {
                Ltu => return self.b.slt(a, b),
                Leu => return self.b.sle(a, b),
                Hi => return self.b.ult(b, a),
                _ => {}
            }
        }
        self.formula(test)
    }

    /// A test in terms of the single flags.
    fn formula(&mut self, test: FlagTest) -> Value {
        use FlagTest::*;
        let (op, first, second) = match test {
            Equ => return self.flag(Flag::Zero),
            Sft => return self.flag(Flag::Sign),
            Hs => return self.flag(Flag::Carry),
            Oft => return self.flag(Flag::Overflow),
            Lt => {
                let less = self.and_not(Flag::Sign, Flag::Zero);
                (Op::Xor, less, Oft)
            }
            Le => {
                let (zero, overflow) = (self.flag(Flag::Zero), self.flag(Flag::Overflow));
                (Op::Xor, self.b.or(zero, overflow), Sft)
            }
            Eq => return self.and_not(Flag::Zero, Flag::Sign),
            Hi => return self.and_not(Flag::Carry, Flag::Zero),
            Nan => (Op::And, self.formula(Sft), Equ),
            Ltu => (Op::Xor, self.formula(Sft), Oft),
            Leu => (Op::Or, self.formula(Ltu), Equ),
            _ => (Op::Or, self.formula(Sft), Equ),
        };
        let second = self.formula(second);
        self.b.op(op, [first, second])
    }

    fn and_not(&mut self, set: Flag, clear: Flag) -> Value {
        let (set, clear) = (self.flag(set), self.flag(clear));
        let clear = self.b.not(clear);
        self.b.and(set, clear)
    }
}
