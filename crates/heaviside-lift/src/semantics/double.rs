//! 64-bit floats, in pairs of registers.

use heaviside_ir::{FloatMode, Op, Value};
use heaviside_isa::{Reg, Source, views};

use super::flags::FlagSource;
use super::float::{Format, comparison, float_mode, signed_operands};
use crate::fault::Lifted;
use crate::lifter::Lifter;

impl Lifter<'_, '_> {
    pub(super) fn double(&mut self, source: Source, abs: bool, neg: bool) -> Value {
        let [low, high] = self.source_pair(source);
        let mut value = self.b.pack(low, high);
        if abs {
            value = self.b.op(Op::DAbs, [value]);
        }
        if neg { self.b.op(Op::DNeg, [value]) } else { value }
    }

    pub(super) fn finish_double(&mut self, d: Reg, cc: bool, result: Value) {
        if cc {
            self.set_flags(FlagSource::Float(Format::DOUBLE, result));
        }
        let words = self.b.unpack(result);
        self.set_regs(d, &words);
    }

    /// The high word of a function of the double that has only a high word.
    pub(super) fn function_of_high_word(&mut self, op: Op, high: Value, sat: bool) -> Value {
        let argument = self.b.pack(0, high);
        let mut value = self.b.op(op, [argument]);
        for (op, limit) in [(Op::DMax, 0.0), (Op::DMin, 1.0)].into_iter().filter(|_| sat) {
            let limit = self.float_constant(Format::DOUBLE, limit);
            value = self.b.op(op, [value, limit]);
        }
        self.b.unpack(value)[1]
    }

    pub(super) fn dadd(&mut self, i: views::Dadd) {
        let operands = signed_operands!(self.double(i));
        let sum = self.b.float_op(Op::DAdd, float_mode(i.rounding(), false), operands);
        self.finish_double(i.d(), i.cc(), sum);
    }

    pub(super) fn dmul(&mut self, i: views::Dmul) {
        let operands = [(Source::Reg(i.a()), false), (i.b(), i.neg_b())];
        let operands = operands.map(|(source, neg)| self.double(source, false, neg));
        let product = self.b.float_op(Op::DMul, float_mode(i.rounding(), false), operands);
        self.finish_double(i.d(), i.cc(), product);
    }

    pub(super) fn dfma(&mut self, i: views::Dfma) {
        let operands = [(Source::Reg(i.a()), false), (i.b(), i.neg_b()), (i.c(), i.neg_c())];
        let operands = operands.map(|(source, neg)| self.double(source, false, neg));
        let sum = self.b.float_op(Op::DFma, float_mode(i.rounding(), false), operands);
        self.finish_double(i.d(), i.cc(), sum);
    }

    pub(super) fn dmnmx(&mut self, i: views::Dmnmx) {
        let (operands, min) = (signed_operands!(self.double(i)), self.pred(i.min()));
        let result = self.extreme(Format::DOUBLE, FloatMode::IEEE, min, operands);
        self.finish_double(i.d(), i.cc(), result);
    }

    pub(super) fn dset(&mut self, i: views::Dset) -> Lifted {
        let [a, b] = signed_operands!(self.double(i));
        let verdict = self.b.compare(Op::DCmp, FloatMode::IEEE, comparison(i.compare()), a, b);
        let verdict = self.combined(verdict, i.combine()?, i.with());
        self.finish_verdict(i.d(), i.cc(), i.bf(), verdict);
        Ok(())
    }

    pub(super) fn dsetp(&mut self, i: views::Dsetp) -> Lifted {
        let [a, b] = signed_operands!(self.double(i));
        let verdict = self.b.compare(Op::DCmp, FloatMode::IEEE, comparison(i.compare()), a, b);
        self.set_opposites([i.p(), i.q()], verdict, i.combine()?, i.with());
        Ok(())
    }
}
