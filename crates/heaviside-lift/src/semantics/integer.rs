//! Integer products and comparisons.

use heaviside_ir::{Op, Value};
use heaviside_isa::modifiers::{IntCompare, SpecialPart, WidePart, XmadAddend};
use heaviside_isa::views;
use heaviside_opt::Rewrite;

use super::flags::{Flag, FlagSource};
use crate::fault::Lifted;
use crate::lifter::Lifter;

/// A word, and whether it is signed.
type Factor = (Value, bool);

impl Lifter<'_, '_> {
    fn product(&mut self, a: Factor, b: Factor, high: bool) -> Value {
        match (high, a.1, b.1) {
            (false, ..) => self.b.imul(a.0, b.0),
            (true, true, true) => self.b.smulhi(a.0, b.0),
            (true, false, false) => self.b.umulhi(a.0, b.0),
            // Read as unsigned, a negative factor is too large by 2^32.
            (true, a_is_signed, _) => {
                let (signed, other) = if a_is_signed { (a.0, b.0) } else { (b.0, a.0) };
                let (unsigned, sign) = (self.b.umulhi(a.0, b.0), self.b.sshr(signed, 31));
                let excess = self.b.iand(sign, other);
                self.b.isub(unsigned, excess)
            }
        }
    }

    pub(super) fn imul(&mut self, i: views::Imul) {
        let (a, b) = (self.reg(i.a()), self.source(i.b()));
        let product = self.product((a, i.signed_a()), (b, i.signed_b()), i.hi());
        self.finish(i.d(), i.cc(), product);
    }

    pub(super) fn imad(&mut self, i: views::Imad) {
        let (a, b, c) = (self.reg(i.a()), self.source(i.b()), self.source(i.c()));
        let product = self.product((a, i.signed_a()), (b, i.signed_b()), i.hi());
        let sum = if i.hi() && i.neg_a() && !i.neg_c() && !i.x() {
            // The one that negates the product goes into its low word.
            let low = self.b.imul(a, b);
            let carry = self.b.ieq(low, 0);
            self.sum(c, (product, true), carry)
        } else {
            self.add_terms((product, i.neg_a()), (c, i.neg_c()), i.x())
        };
        let result = self.saturated_sum(sum, i.sat());
        self.finish_sum(i.d(), i.cc(), i.x(), sum, result);
    }

    pub(super) fn imadsp(&mut self, i: views::Imadsp) {
        let words = [self.reg(i.a()), self.source(i.b()), self.source(i.c())];
        let parts: [SpecialPart; 3] = [i.part_a(), i.part_b().as_part(), i.part_c()];
        let [a, b, c] =
            std::array::from_fn(|n| self.field(words[n], parts[n].span(), parts[n].is_signed()));
        let product = self.b.imul(a, b);
        let sum = self.sum(product, (c, false), Value::FALSE);
        self.finish_sum(i.d(), i.cc(), false, sum, sum.word);
    }

    /// The builder puts the partial products of a 32-bit multiply back together.
    pub(super) fn xmad(&mut self, i: views::Xmad) -> Lifted {
        let half = |high| (if high { 16 } else { 0 }, 16);
        let (whole_b, c) = (self.source(i.b()), self.source(i.c()));
        let a = self.field(self.reg(i.a()), half(i.high_a()), i.signed_a());
        let b = self.field(whole_b, half(i.high_b()), i.signed_b());
        let mut product = self.b.imul(a, b);
        let addend = match i.addend()? {
            XmadAddend::Whole => c,
            XmadAddend::Low => self.b.iand(c, 0xffff),
            XmadAddend::High => self.b.ushr(c, 16),
            XmadAddend::PlusB => {
                let shifted = self.b.shl(whole_b, 16);
                self.b.iadd(c, shifted)
            }
            // Unless the product is zero, each negative factor takes away 2^16.
            XmadAddend::SignFix => {
                let [a, b] = [a, b].map(|factor| self.b.iand(factor, 0xffff_0000));
                let (both, is_zero) = (self.b.iadd(a, b), self.b.ieq(product, 0));
                let fix = self.b.select(is_zero, 0, both);
                self.b.iadd(c, fix)
            }
        };
        if i.psl() {
            product = self.b.shl(product, 16);
        }
        let sum = self.add_terms((product, false), (addend, false), i.x());
        let result = if i.mrg() { self.b.insert(sum.word, whole_b, 16, 16) } else { sum.word };
        self.finish_sum(i.d(), i.cc(), i.x(), sum, result);
        Ok(())
    }

    pub(super) fn idp(&mut self, i: views::Idp) {
        let (a, b, mut sum) = (self.reg(i.a()), self.source(i.b()), self.reg(i.c()));
        let width = if i.pairs() { 16 } else { 8 };
        let first_byte = if i.pairs() && i.hi() { 2 } else { 0 };
        for n in 0..32 / width {
            let a = self.field(a, (n * width, width), i.signed_a());
            let b = self.field(b, ((first_byte + n) * 8, 8), i.signed_b());
            let product = self.b.imul(a, b);
            sum = self.b.iadd(sum, product);
        }
        self.set_reg(i.d(), sum);
    }

    /// A wider extreme starts at the high word. The flags pass on whether the words so far were
    /// equal, and if not whether those of `a` were less.
    pub(super) fn imnmx(&mut self, i: views::Imnmx) {
        let (a, b, min) = (self.reg(i.a()), self.source(i.b()), self.pred(i.min()));
        if i.part() == WidePart::None {
            let ops = if i.signed() { [Op::SMax, Op::SMin] } else { [Op::UMax, Op::UMin] };
            let result = self.choose(min, |this, min| this.b.op(ops[usize::from(min)], [a, b]));
            return self.finish(i.d(), i.cc(), result);
        }
        let tied = self.lower_zero(i.part() != WidePart::High);
        let less = self.choose(tied, |this, tied| match tied {
            true => this.compare_words(a, b, IntCompare::Lt, i.signed()),
            false => this.flag(Flag::Sign),
        });
        let second = self.b.xor(less, min);
        let result = self.b.select(second, b, a);
        if i.cc() {
            let equal = self.b.ieq(a, b);
            let zero = self.b.and(tied, equal);
            self.set_flags(FlagSource::Given([zero, less, Value::FALSE, Value::FALSE]));
        }
        self.set_reg(i.d(), result);
    }

    #[inline]
    fn compare_words(&mut self, a: Value, b: Value, comparison: IntCompare, signed: bool) -> Value {
        let (less, at_most) = if signed { (Op::SLt, Op::SLe) } else { (Op::ULt, Op::ULe) };
        let (op, operands) = match comparison {
            IntCompare::F => return Value::FALSE,
            IntCompare::T => return Value::TRUE,
            IntCompare::Eq => (Op::IEq, [a, b]),
            IntCompare::Ne => (Op::INe, [a, b]),
            IntCompare::Lt => (less, [a, b]),
            IntCompare::Le => (at_most, [a, b]),
            IntCompare::Gt => (less, [b, a]),
            IntCompare::Ge => (at_most, [b, a]),
        };
        self.b.op(op, operands)
    }

    /// A comparison, from a way to find whether the operands are less and whether they are equal.
    pub(super) fn accepts(
        &mut self,
        comparison: IntCompare,
        less: impl FnOnce(&mut Self) -> Value,
        equal: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        // One that accepts greater is the negation of the one with the other bits.
        let negated = comparison as u8 & IntCompare::Gt as u8 != 0;
        let wants = |outcome: IntCompare| (comparison as u8 & outcome as u8 != 0) != negated;
        let less = if wants(IntCompare::Lt) { less(self) } else { Value::FALSE };
        let equal = if wants(IntCompare::Eq) { equal(self) } else { Value::FALSE };
        let either = self.b.or(less, equal);
        if negated { self.b.not(either) } else { either }
    }

    /// With `x`, this is the last step of a subtraction, which borrows unless the carry is set.
    fn compare_chained(
        &mut self,
        a: Value,
        b: Value,
        comparison: IntCompare,
        signed: bool,
        x: bool,
    ) -> Value {
        if !x {
            return self.compare_words(a, b, comparison, signed);
        }
        let carry = self.flag(Flag::Carry);
        let less = |this: &mut Self| {
            // The carry of a plain subtraction is `b <= a`, of the low words.
            if this.b.optimizes()
                && let Some([low_b, low_a, _]) = this.b.matches(carry, Op::ULe)
            {
                this.b.note(Rewrite::LongOperation);
                let operands = [this.b.pack(low_a, a), this.b.pack(low_b, b)];
                return this.b.op(if signed { Op::LSLt } else { Op::LULt }, operands);
            }
            this.choose(carry, |this, carry| {
                this.compare_words(
                    a,
                    b,
                    if carry { IntCompare::Lt } else { IntCompare::Le },
                    signed,
                )
            })
        };
        self.accepts(comparison, less, |this| {
            let difference = this.sum(a, (b, true), carry).word;
            this.is_zero(difference, true)
        })
    }

    pub(super) fn iset(&mut self, i: views::Iset) -> Lifted {
        let (a, b) = (self.reg(i.a()), self.source(i.b()));
        let verdict = self.compare_chained(a, b, i.compare(), i.signed(), i.x());
        let verdict = self.combined(verdict, i.combine()?, i.with());
        self.finish_verdict(i.d(), i.cc(), i.bf(), verdict);
        Ok(())
    }

    pub(super) fn isetp(&mut self, i: views::Isetp) -> Lifted {
        let (a, b) = (self.reg(i.a()), self.source(i.b()));
        let verdict = self.compare_chained(a, b, i.compare(), i.signed(), i.x());
        self.set_opposites([i.p(), i.q()], verdict, i.combine()?, i.with());
        Ok(())
    }

    pub(super) fn icmp(&mut self, i: views::Icmp) {
        let (a, b, c) = (self.reg(i.a()), self.source(i.b()), self.source(i.c()));
        let first = self.compare_words(c, Value::ZERO, i.compare(), i.signed());
        let result = self.b.select(first, a, b);
        self.set_reg(i.d(), result);
    }
}
