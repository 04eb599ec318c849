//! Integer arithmetic and comparison.
//!
//! An adder negates an operand by complementing it and carrying one in. With `.X` the carry flag
//! comes in instead, so that a chain of instructions adds or subtracts wider values.

use heaviside_isa::modifiers::{IntCompare, Part, SpecialPart, SumShift, WidePart, XmadAddend};
use heaviside_isa::{Reg, views::*};

use super::{Outcome, field, saturate, value};
use crate::memory::SHARED_WINDOW;
use crate::thread::{Flags, Thread};

/// A sum of two words and a carry.
struct Sum {
    word: u32,
    /// The sum of the operands as signed numbers.
    signed: i128,
    flags: Flags,
}

impl Sum {
    fn of(a: u32, b: u32, carry: u32) -> Self {
        let unsigned = u64::from(a) + u64::from(b) + u64::from(carry);
        let (word, signed) = (unsigned as u32, value(a, true) + value(b, true) + i128::from(carry));
        let flags = Flags {
            carry: unsigned >> 32 != 0,
            overflow: signed != value(word, true),
            ..Flags::of(word)
        };
        Self { word, signed, flags }
    }

    fn saturated(self, sat: bool) -> Self {
        let word = if sat { saturate(self.signed, 32, true) as u32 } else { self.word };
        self.replaced(word)
    }

    /// The same carry and overflow, with another result.
    fn replaced(self, word: u32) -> Self {
        let Flags { zero, sign, .. } = Flags::of(word);
        Self { word, flags: Flags { zero, sign, ..self.flags }, ..self }
    }
}

/// An operand of an adder, and whether it is negated.
type Term = (u32, bool);

fn complemented((word, neg): Term) -> u32 {
    if neg { !word } else { word }
}

pub(super) fn accepts(comparison: IntCompare, less: bool, equal: bool) -> bool {
    let at_most = less || equal;
    [false, less, equal, at_most, !at_most, !equal, !less, true][comparison as usize]
}

impl Thread<'_> {
    /// Two negations mean `.PO`, which negates neither and adds one.
    fn add(&self, a: Term, b: Term, x: bool) -> Sum {
        let carry = if x { self.flags.carry } else { a.1 || b.1 };
        Sum::of(complemented((a.0, a.1 && !b.1)), complemented((b.0, b.1 && !a.1)), carry.into())
    }

    fn finish_sum(&mut self, d: Reg, cc: bool, x: bool, sum: Sum) {
        self.finish_with(d, cc, sum.word, self.chained(x, sum.flags));
    }

    pub(super) fn iadd(&mut self, i: Iadd) {
        let sum = self.add((self.get(i.a()), i.neg_a()), (self.source(i.b()), i.neg_b()), i.x());
        self.finish_sum(i.d(), i.cc(), i.x(), sum.saturated(i.sat()));
    }

    /// There are two adders, and the overflow flag holds the carry of the first.
    pub(super) fn iadd3(&mut self, i: Iadd3) -> Outcome {
        let term = |word: u32, part, neg| match part {
            Part::Whole => complemented((word, neg)),
            Part::Low => complemented((word & 0xffff, neg)),
            Part::High => complemented((word >> 16, neg)),
        };
        let a = term(self.get(i.a()), i.part_a()?, i.neg_a());
        let b = term(self.source(i.b()), i.part_b()?, i.neg_b());
        let c = term(self.get(i.c()), i.part_c()?, i.neg_c());
        let carries = match i.x() {
            true => [self.flags.overflow.into(), self.flags.carry.into()],
            false => [u32::from(i.neg_a()) + u32::from(i.neg_b()), i.neg_c().into()],
        };
        let first = Sum::of(a, b, carries[0]);
        let shifted = match i.shift()? {
            SumShift::None => first.word,
            SumShift::Right => u32::from(first.flags.carry) << 16 | first.word >> 16,
            SumShift::Left => first.word << 16,
        };
        let mut second = Sum::of(shifted, c, carries[1]);
        second.flags.overflow = first.flags.carry;
        self.finish_sum(i.d(), i.cc(), i.x(), second);
        Ok(())
    }

    pub(super) fn iscadd(&mut self, i: Iscadd) {
        let scaled = self.get(i.a()) << i.shift();
        let sum = self.add((scaled, i.neg_a()), (self.source(i.b()), i.neg_b()), false);
        self.finish_sum(i.d(), i.cc(), false, sum);
    }

    /// The predicate is false for an address in the shared window. A high word cannot tell.
    pub(super) fn lea(&mut self, i: Lea) {
        let scaled = self.get(i.a()) << i.shift();
        let sum = self.add((scaled, i.neg_a()), (self.source(i.b()), false), i.x());
        self.set_pred(i.p(), !SHARED_WINDOW.contains(&sum.word.into()));
        self.finish_sum(i.d(), i.cc(), i.x(), sum);
    }

    pub(super) fn lea_hi(&mut self, i: LeaHi) {
        let scaled = (u64::from(self.get(i.c())) << 32 | u64::from(self.get(i.a()))) << i.shift();
        let sum = self.add(((scaled >> 32) as u32, i.neg_a()), (self.source(i.b()), false), i.x());
        self.set_pred(i.p(), true);
        self.finish_sum(i.d(), i.cc(), i.x(), sum);
    }

    pub(super) fn imul(&mut self, i: Imul) {
        let product =
            value(self.get(i.a()), i.signed_a()) * value(self.source(i.b()), i.signed_b());
        self.finish(i.d(), i.cc(), if i.hi() { product >> 32 } else { product } as u32);
    }

    pub(super) fn imad(&mut self, i: Imad) {
        let product =
            value(self.get(i.a()), i.signed_a()) * value(self.source(i.b()), i.signed_b());
        let word = if i.hi() { product >> 32 } else { product } as u32;
        let c = self.source(i.c());
        let sum = if i.hi() && i.neg_a() && !i.neg_c() && !i.x() {
            // The one that negates the product goes into its low word.
            Sum::of(!word, c, (product as u32 == 0).into())
        } else {
            self.add((word, i.neg_a()), (c, i.neg_c()), i.x())
        };
        self.finish_sum(i.d(), i.cc(), i.x(), sum.saturated(i.sat()));
    }

    pub(super) fn imadsp(&mut self, i: Imadsp) {
        let part = |word, part: SpecialPart| field(word, part.span(), part.is_signed());
        let product =
            part(self.get(i.a()), i.part_a()) * part(self.source(i.b()), i.part_b().as_part());
        let sum = Sum::of(product as u32, part(self.source(i.c()), i.part_c()) as u32, 0);
        self.finish_sum(i.d(), i.cc(), false, sum);
    }

    pub(super) fn xmad(&mut self, i: Xmad) -> Outcome {
        let half = |word, high, signed| field(word, (if high { 16 } else { 0 }, 16), signed);
        let (whole_b, c) = (self.source(i.b()), self.source(i.c()));
        let a = half(self.get(i.a()), i.high_a(), i.signed_a());
        let b = half(whole_b, i.high_b(), i.signed_b());
        let addend = match i.addend()? {
            XmadAddend::Whole => c,
            XmadAddend::Low => c & 0xffff,
            XmadAddend::High => c >> 16,
            XmadAddend::SignFix if a * b == 0 => c,
            XmadAddend::SignFix => c.wrapping_sub((u32::from(a < 0) + u32::from(b < 0)) << 16),
            XmadAddend::PlusB => c.wrapping_add(whole_b << 16),
        };
        let product = ((a * b) as u32) << if i.psl() { 16 } else { 0 };
        let sum = self.add((product, false), (addend, false), i.x());
        let word = if i.mrg() { whole_b << 16 | sum.word & 0xffff } else { sum.word };
        self.finish_sum(i.d(), i.cc(), i.x(), sum.replaced(word));
        Ok(())
    }

    pub(super) fn idp(&mut self, i: Idp) {
        let (a, b) = (self.get(i.a()), self.source(i.b()));
        let (width, b) = if i.pairs() { (16, if i.hi() { b >> 16 } else { b }) } else { (8, b) };
        let product =
            |n| field(a, (n * width, width), i.signed_a()) * field(b, (n * 8, 8), i.signed_b());
        let sum = (0..32 / width).map(product).sum::<i128>() as u32;
        self.set(i.d(), sum.wrapping_add(self.get(i.c())));
    }

    /// A wider extreme starts at the high word. The flags pass on whether the words so far were
    /// equal, and if not whether those of `a` were less.
    pub(super) fn imnmx(&mut self, i: Imnmx) {
        let (a, b) = (self.get(i.a()), self.source(i.b()));
        let decided = matches!(i.part(), WidePart::Middle | WidePart::Low) && !self.flags.zero;
        let less =
            if decided { self.flags.sign } else { value(a, i.signed()) < value(b, i.signed()) };
        let result = if less == self.holds(i.min()) { a } else { b };
        let flags = match i.part() {
            WidePart::None => Flags::of(result),
            _ => Flags { zero: !decided && a == b, sign: less, ..Flags::default() },
        };
        self.finish_with(i.d(), i.cc(), result, flags);
    }

    /// With `x`, this is the last step of a subtraction.
    fn compare(&self, a: u32, b: u32, comparison: IntCompare, signed: bool, x: bool) -> bool {
        let difference = value(a, signed) - value(b, signed) - i128::from(x && !self.flags.carry);
        accepts(comparison, difference < 0, self.chained(x, Flags::of(difference as u32)).zero)
    }

    pub(super) fn iset(&mut self, i: Iset) -> Outcome {
        let verdict =
            self.compare(self.get(i.a()), self.source(i.b()), i.compare(), i.signed(), i.x());
        self.finish_verdict(i.d(), i.cc(), i.bf(), self.combined(verdict, i.combine()?, i.with()));
        Ok(())
    }

    pub(super) fn isetp(&mut self, i: Isetp) -> Outcome {
        let verdict =
            self.compare(self.get(i.a()), self.source(i.b()), i.compare(), i.signed(), i.x());
        self.set_opposites([i.p(), i.q()], verdict, i.combine()?, i.with());
        Ok(())
    }

    pub(super) fn icmp(&mut self, i: Icmp) {
        let first = self.compare(self.source(i.c()), 0, i.compare(), i.signed(), false);
        self.set(i.d(), if first { self.get(i.a()) } else { self.source(i.b()) });
    }
}
