//! The adder behind `IADD` and all that end in an addition.
//!
//! It negates an operand by complementing it and carrying one in. With `.X` the carry flag comes in
//! instead, so that a chain of instructions adds or subtracts wider values.

use heaviside_ir::{Op, Value};
use heaviside_isa::modifiers::{Part, SumShift};
use heaviside_isa::{Pred, Reg, views};

use super::flags::{Flag, FlagSource};
use super::memory::{SHARED_WINDOW, WINDOW_BYTES};
use crate::fault::Lifted;
use crate::lifter::Lifter;

/// An operand, and whether it is negated.
pub(super) type Term = (Value, bool);

/// `word = a + b + carry`, or `a + ~b + carry` if it subtracts.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sum {
    a: Value,
    b: Value,
    subtracts: bool,
    carry: Value,
    pub(super) word: Value,
}

impl Sum {
    /// Its operands, if it is just `a - b`.
    pub(super) fn as_difference(self) -> Option<(Value, Value)> {
        (self.subtracts && self.carry == Value::TRUE).then_some((self.a, self.b))
    }
}

impl Lifter<'_, '_> {
    #[inline]
    pub(super) fn sum(&mut self, a: Value, (b, subtracts): Term, carry: Value) -> Sum {
        let mut word = if subtracts { self.b.isub(a, b) } else { self.b.iadd(a, b) };
        if carry != Value::of_bool(subtracts) {
            let (with, without) = if subtracts { (0, u32::MAX) } else { (1, 0) };
            let correction = self.b.select(carry, with, without);
            word = self.b.iadd(word, correction);
        }
        Sum { a, b, subtracts, carry, word }
    }

    /// Two negations mean `.PO`, which negates neither and adds one.
    #[inline(always)]
    pub(super) fn add_terms(&mut self, a: Term, b: Term, x: bool) -> Sum {
        let carry = if x { self.flag(Flag::Carry) } else { Value::of_bool(a.1 || b.1) };
        let (first, second) = if a.1 && !b.1 { (b.0, a.0) } else { (a.0, b.0) };
        self.sum(first, (second, a.1 != b.1), carry)
    }

    pub(super) fn carry_out(&mut self, sum: Sum) -> Value {
        let operands = if sum.subtracts { [sum.b, sum.a] } else { [sum.word, sum.b] };
        self.choose(sum.carry, |this, carry| {
            this.b.op(if carry { Op::ULe } else { Op::ULt }, operands)
        })
    }

    pub(super) fn overflows(&mut self, sum: Sum) -> Value {
        let changed = self.b.ixor(sum.a, sum.word);
        let other = self.b.ixor(sum.b, if sum.subtracts { sum.a } else { sum.word });
        let both = self.b.iand(changed, other);
        self.b.slt(both, 0)
    }

    /// The sum as a signed word, saturated if `sat`.
    #[inline]
    pub(super) fn saturated_sum(&mut self, sum: Sum, sat: bool) -> Value {
        if !sat {
            return sum.word;
        }
        let (overflows, sign) = (self.overflows(sum), self.b.sshr(sum.word, 31));
        let limit = self.b.ixor(sign, 1 << 31);
        self.b.select(overflows, limit, sum.word)
    }

    #[inline]
    pub(super) fn finish_sum(&mut self, d: Reg, cc: bool, x: bool, sum: Sum, result: Value) {
        if cc {
            let lower_zero = self.lower_zero(x);
            self.set_flags(FlagSource::Sum { sum, result, lower_zero });
        }
        self.set_reg(d, result);
    }

    pub(super) fn iadd(&mut self, i: views::Iadd) {
        let (a, b) = (self.reg(i.a()), self.source(i.b()));
        let sum = self.add_terms((a, i.neg_a()), (b, i.neg_b()), i.x());
        let result = self.saturated_sum(sum, i.sat());
        self.finish_sum(i.d(), i.cc(), i.x(), sum, result);
    }

    /// There are two adders, and the overflow flag holds the carry of the first.
    pub(super) fn iadd3(&mut self, i: views::Iadd3) -> Lifted {
        let words = [self.reg(i.a()), self.source(i.b()), self.reg(i.c())];
        let parts = [i.part_a()?, i.part_b()?, i.part_c()?];
        let [a, b, c] = std::array::from_fn(|n| match parts[n] {
            Part::Whole => words[n],
            Part::Low => self.b.iand(words[n], 0xffff),
            Part::High => self.b.ushr(words[n], 16),
        });
        let carries = match i.x() {
            true => [self.flag(Flag::Overflow), self.flag(Flag::Carry)],
            false => [i.neg_a() || i.neg_b(), i.neg_c()].map(Value::of_bool),
        };
        let first = match (i.neg_a(), i.neg_b()) {
            (false, neg_b) => self.sum(a, (b, neg_b), carries[0]),
            (true, false) => self.sum(b, (a, true), carries[0]),
            (true, true) => {
                let negated = if i.x() { self.b.inot(a) } else { self.b.ineg(a) };
                self.sum(negated, (b, true), carries[0])
            }
        };
        let shift = i.shift()?;
        let mut first_carry = Value::FALSE;
        if i.cc() || shift == SumShift::Right {
            first_carry = self.carry_out(first);
            if i.neg_a() && i.neg_b() && !i.x() {
                let negation_carries = self.b.ieq(a, 0);
                first_carry = self.b.or(first_carry, negation_carries);
            }
        }
        let shifted = match shift {
            SumShift::None => first.word,
            SumShift::Left => self.b.shl(first.word, 16),
            SumShift::Right => {
                let (low, top) =
                    (self.b.ushr(first.word, 16), self.b.select(first_carry, 1 << 16, 0));
                self.b.ior(low, top)
            }
        };
        let second = self.sum(shifted, (c, i.neg_c()), carries[1]);
        if i.cc() {
            let (zero, sign) = (self.is_zero(second.word, i.x()), self.b.slt(second.word, 0));
            let carry = self.carry_out(second);
            self.set_flags(FlagSource::Given([zero, sign, carry, first_carry]));
        }
        self.set_reg(i.d(), second.word);
        Ok(())
    }

    pub(super) fn iscadd(&mut self, i: views::Iscadd) {
        let (scaled, b) = (self.b.shl(self.reg(i.a()), i.shift()), self.source(i.b()));
        let sum = self.add_terms((scaled, i.neg_a()), (b, i.neg_b()), false);
        self.finish_sum(i.d(), i.cc(), false, sum, sum.word);
    }

    /// The predicate is for `LD` and `ST`: it is false if the address is known to be a shared one.
    pub(super) fn lea(&mut self, i: views::Lea) {
        let (scaled, b) = (self.b.shl(self.reg(i.a()), i.shift()), self.source(i.b()));
        let sum = self.add_terms((scaled, i.neg_a()), (b, false), i.x());
        if i.p() != Pred::TRUE {
            let window = self.b.iand(sum.word, WINDOW_BYTES.wrapping_neg());
            let outside = self.b.ine(window, SHARED_WINDOW);
            self.set_pred(i.p(), outside);
        }
        self.finish_sum(i.d(), i.cc(), i.x(), sum, sum.word);
    }

    pub(super) fn lea_hi(&mut self, i: views::LeaHi) {
        let count = self.b.word(i.shift());
        let (scaled, b) =
            (self.funnel_left(self.reg(i.c()), self.reg(i.a()), count), self.source(i.b()));
        let sum = self.add_terms((scaled, i.neg_a()), (b, false), i.x());
        self.set_pred(i.p(), Value::TRUE);
        self.finish_sum(i.d(), i.cc(), i.x(), sum, sum.word);
    }
}
