//! Video instructions: an exact operation on parts of two words, an optional saturation, and a
//! second operation with a third word.

use heaviside_ir::{Op, Value};
use heaviside_isa::modifiers::{IntCompare, QuadCombine, VideoCombine, VideoPart, VideoScale};
use heaviside_isa::{Reg, Reserved, Source, views};

use super::wide::{Wide, limits};
use crate::fault::Lifted;
use crate::lifter::Lifter;

/// The values of the first two operands.
macro_rules! parts {
    ($lifter:ident, $i:ident) => {
        ($lifter.part(Source::Reg($i.a()), $i.part_a())?, $lifter.part($i.b(), $i.part_b())?)
    };
}

/// Saturates, combines and writes the result of the first operation.
macro_rules! finish {
    ($lifter:ident, $i:ident, $result:expr) => {{
        let result = $result;
        let word = $lifter.second_operation(result, $i.signed(), $i.sat(), $i.combine(), $i.c());
        $lifter.finish($i.d(), $i.cc(), word);
        Ok(())
    }};
}

impl Lifter<'_, '_> {
    fn part(&mut self, source: Source, part: Result<VideoPart, Reserved>) -> Lifted<Wide> {
        let span = if let Source::Imm(_) = source { (0, 16) } else { part?.span() };
        let (word, signed) = (self.source(source), VideoPart::has_sign(part));
        let value = self.field(word, span, signed);
        Ok(self.widened(value, signed))
    }

    fn second_operation(
        &mut self,
        result: Wide,
        signed: bool,
        sat: bool,
        combine: VideoCombine,
        c: Reg,
    ) -> Value {
        let (first, width) = combine.span();
        let word = if sat { self.saturated_wide(result, width, signed) } else { result[0] };
        let c = self.reg(c);
        match combine {
            VideoCombine::None => word,
            VideoCombine::Add => self.b.iadd(word, c),
            VideoCombine::Min => self.b.op(if signed { Op::SMin } else { Op::UMin }, [word, c]),
            VideoCombine::Max => self.b.op(if signed { Op::SMax } else { Op::UMax }, [word, c]),
            _ => self.b.insert(c, word, first, width),
        }
    }

    /// Two negations mean `.PO`, which negates neither and adds one.
    fn signed_sum(&mut self, a: Wide, neg_a: bool, b: Wide, neg_b: bool) -> Wide {
        match (neg_a, neg_b) {
            (false, false) => self.b.add_words(a, b),
            (false, true) => self.b.subtract_words(a, b),
            (true, false) => self.b.subtract_words(b, a),
            (true, true) => {
                let (sum, one) = (self.b.add_words(a, b), self.wide_constant(1));
                self.b.add_words(sum, one)
            }
        }
    }

    fn compare_parts(&mut self, a: Wide, b: Wide, comparison: IntCompare) -> Value {
        self.accepts(comparison, |this| this.wide_less(a, b), |this| this.wide_equal(a, b))
    }

    pub(super) fn vadd(&mut self, i: views::Vadd) -> Lifted {
        let (a, b) = parts!(self, i);
        finish!(self, i, self.signed_sum(a, i.neg_a(), b, i.neg_b()))
    }

    pub(super) fn vabsdiff(&mut self, i: views::Vabsdiff) -> Lifted {
        let (a, b) = parts!(self, i);
        let difference = self.b.subtract_words(a, b);
        finish!(self, i, self.signed_wide(difference, true, false))
    }

    pub(super) fn vmnmx(&mut self, i: views::Vmnmx) -> Lifted {
        let (a, b) = parts!(self, i);
        let first = if i.max() { self.wide_less(b, a) } else { self.wide_less(a, b) };
        finish!(self, i, self.select_wide(first, a, b))
    }

    pub(super) fn vshl(&mut self, i: views::Vshl) -> Lifted {
        let ([low, high], [count, _]) = parts!(self, i);
        let count = if i.w() { self.b.iand(count, 31) } else { count };
        let (within, is_zero) = (self.b.ult(count, 32), self.b.ieq(low, 0));
        let shifted = [self.b.shl(low, count), self.funnel_left(high, low, count)];
        // Shifted by a whole word, a value only has to saturate in the right direction.
        let odd = self.b.ior(high, 1);
        let beyond = [Value::ZERO, self.b.select(is_zero, 0, odd)];
        finish!(self, i, self.select_wide(within, shifted, beyond))
    }

    pub(super) fn vshr(&mut self, i: views::Vshr) -> Lifted {
        let ([low, high], [count, _]) = parts!(self, i);
        let op = if VideoPart::has_sign(i.part_a()) { Op::SShr } else { Op::UShr };
        finish!(self, i, [self.shift(op, low, count, i.w()), high])
    }

    pub(super) fn vset(&mut self, i: views::Vset) -> Lifted {
        let (a, b) = parts!(self, i);
        let verdict = self.compare_parts(a, b, i.compare());
        let result = [self.b.bool_to_word(verdict), Value::ZERO];
        let word = self.second_operation(result, false, false, i.combine(), i.c());
        self.finish(i.d(), i.cc(), word);
        Ok(())
    }

    pub(super) fn vsetp(&mut self, i: views::Vsetp) -> Lifted {
        let (a, b) = parts!(self, i);
        let verdict = self.compare_parts(a, b, i.compare());
        self.set_opposites([i.p(), i.q()], verdict, i.combine()?, i.with());
        Ok(())
    }

    /// The addend and the result are signed if a factor is, or if anything is negated.
    pub(super) fn vmad(&mut self, i: views::Vmad) -> Lifted {
        let (a, b) = parts!(self, i);
        let signed_factor = [i.part_a(), i.part_b()].into_iter().any(VideoPart::has_sign);
        let signed = signed_factor || i.neg_a() != i.neg_c();
        let mut product = [self.b.imul(a[0], b[0]), self.b.umulhi(a[0], b[0])];
        for (low, high) in [(a[0], b[1]), (b[0], a[1])] {
            let cross = self.b.imul(low, high);
            product[1] = self.b.iadd(product[1], cross);
        }
        if i.sat() && !signed_factor {
            // A product that would reach the sign saturates just as well when it is smaller.
            product[1] = self.b.umin(product[1], 1 << 30);
        }
        let c = self.widened(self.reg(i.c()), signed);
        let [low, high] = self.signed_sum(product, i.neg_a(), c, i.neg_c());
        let count = self.b.word(match i.scale()? {
            VideoScale::None => 0,
            VideoScale::Shr7 => 7,
            VideoScale::Shr15 => 15,
        });
        let scaled = [self.funnel_right(low, high, count), self.b.sshr(high, count)];
        let word = self.second_operation(scaled, signed, i.sat(), VideoCombine::None, Reg::ZERO);
        self.finish(i.d(), i.cc(), word);
        Ok(())
    }

    pub(super) fn vabsdiff4(&mut self, i: views::Vabsdiff4) -> Lifted {
        let (words, mut result) = ([self.reg(i.a()), self.reg(i.b())], self.reg(i.c()));
        let inputs =
            [(i.select_a()?.selector(), i.signed_a()), (i.select_b()?.selector(), i.signed_b())];
        for lane in (0..4).filter(|lane| i.lanes() as u32 >> lane & 1 != 0) {
            let [a, b] = inputs.map(|(selector, signed)| {
                let byte = selector >> (4 * lane) & 7;
                self.field(words[byte as usize / 4], (byte % 4 * 8, 8), signed)
            });
            let difference = self.b.isub(a, b);
            let mut distance = self.b.iabs(difference);
            if i.sat() {
                distance = self.b.umin(distance, limits(8, i.signed()).1 as u32);
            }
            result = match i.combine()? {
                QuadCombine::Merge => self.b.insert(result, distance, 8 * lane, 8),
                QuadCombine::Add => self.b.iadd(result, distance),
            };
        }
        self.finish(i.d(), i.cc(), result);
        Ok(())
    }
}
