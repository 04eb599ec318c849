//! Arithmetic on 32-bit and 64-bit floats.

use heaviside_isa::modifiers::{Denormals, Function};
use heaviside_isa::{Reg, Source, views::*};
use rustc_apfloat::Float;
use rustc_apfloat::ieee::{Double, Single};

use super::Outcome;
use super::soft::{Soft, factors, round};
use crate::thread::Thread;

/// The first two operands with their signs, read by the method `$read`.
macro_rules! signed_operands {
    ($thread:ident.$read:ident($i:ident $(, $flush:expr)?)) => {(
        $thread.$read(Source::Reg($i.a()) $(, $flush)?).signed($i.abs_a(), $i.neg_a()),
        $thread.$read($i.b() $(, $flush)?).signed($i.abs_b(), $i.neg_b()),
    )};
}

impl Thread<'_> {
    fn single(&self, source: Source, flush: bool) -> Single {
        Single::of(self.source(source)).flushed(flush)
    }

    fn double(&self, source: Source) -> Double {
        Double::of(self.source64(source))
    }

    pub(super) fn finish_float<F: Soft>(&mut self, d: Reg, cc: bool, result: F) {
        self.set_words(d, F::BITS.div_ceil(32) as u8, result.result().into());
        if cc {
            self.flags = result.flags();
        }
    }

    pub(super) fn fadd(&mut self, i: Fadd) {
        let (a, b) = signed_operands!(self.single(i, i.ftz()));
        let sum = a.add_r(b, round(i.rounding())).value;
        self.finish_float(i.d(), i.cc(), sum.flushed(i.ftz()).saturated(i.sat()));
    }

    pub(super) fn fmul(&mut self, i: Fmul) -> Outcome {
        let (flush, round) = (i.denormals()? != Denormals::Keep, round(i.rounding()));
        let exponent = [0, -1, -2, -3, 3, 2, 1][i.scale()? as usize];
        let a = self.single(Source::Reg(i.a()), flush).scalbn_r(exponent, round).flushed(flush);
        let (a, b) = factors(a, self.single(i.b(), flush).signed(false, i.neg_b()), i.denormals()?);
        self.finish_float(i.d(), i.cc(), a.mul_r(b, round).value.flushed(flush).saturated(i.sat()));
        Ok(())
    }

    pub(super) fn ffma(&mut self, i: Ffma) -> Outcome {
        let flush = i.denormals()? != Denormals::Keep;
        let [a, b, c] = [(Source::Reg(i.a()), i.neg_a()), (i.b(), i.neg_b()), (i.c(), i.neg_c())]
            .map(|(source, neg)| self.single(source, flush).signed(false, neg));
        let (a, b) = factors(a, b, i.denormals()?);
        let sum = a.mul_add_r(b, c, round(i.rounding())).value;
        self.finish_float(i.d(), i.cc(), sum.flushed(flush).saturated(i.sat()));
        Ok(())
    }

    pub(super) fn fmnmx(&mut self, i: Fmnmx) {
        let (a, b) = signed_operands!(self.single(i, i.ftz()));
        self.finish_float(i.d(), i.cc(), a.extreme(b, self.holds(i.min())));
    }

    pub(super) fn fset(&mut self, i: Fset) -> Outcome {
        let (a, b) = signed_operands!(self.single(i, i.ftz()));
        let verdict = self.combined(a.compares(b, i.compare()), i.combine()?, i.with());
        self.finish_verdict(i.d(), i.cc(), i.bf(), verdict);
        Ok(())
    }

    pub(super) fn fsetp(&mut self, i: Fsetp) -> Outcome {
        let (a, b) = signed_operands!(self.single(i, i.ftz()));
        self.set_opposites([i.p(), i.q()], a.compares(b, i.compare()), i.combine()?, i.with());
        Ok(())
    }

    pub(super) fn fcmp(&mut self, i: Fcmp) {
        let first = self.single(i.c(), i.ftz()).compares(Single::ZERO, i.compare());
        self.set(i.d(), if first { self.get(i.a()) } else { self.source(i.b()) });
    }

    /// The quick division holds while the operands and the quotient stay clear of the format's ends.
    pub(super) fn fchk(&mut self, i: Fchk) -> Outcome {
        i.check()?;
        let exponent = |source| (self.source(source) >> 23 & 0xff) as i32 - 127;
        let (a, b) = (exponent(Source::Reg(i.a())), exponent(i.b()));
        let quick = (-102..=127).contains(&a)
            && (-125..=124).contains(&b)
            && (-124..=126).contains(&(a - b));
        self.set_pred(i.p(), !quick);
        Ok(())
    }

    pub(super) fn fswzadd(&mut self, i: Fswzadd) {
        let [a, b] = [i.a(), i.b()].map(|reg| self.single(Source::Reg(reg), i.ftz()));
        let (a, b) = match i.signs() >> (6 - 2 * (self.lane() % 4)) & 3 {
            0 => (a, b),
            1 => (-a, b),
            2 => (a, -b),
            _ => (Single::ZERO, b),
        };
        self.finish_float(i.d(), i.cc(), a.add_r(b, round(i.rounding())).value.flushed(i.ftz()));
    }

    pub(super) fn rro(&mut self, i: Rro) {
        self.set(i.d(), self.single(i.b(), false).signed(i.abs_b(), i.neg_b()).to_bits() as u32);
    }

    pub(super) fn mufu(&mut self, i: Mufu) -> Outcome {
        let function = i.function()?;
        let is_high_word = matches!(function, Function::Rcp64h | Function::Rsq64h);
        let a = self.single(Source::Reg(i.a()), !is_high_word).signed(i.abs_a(), i.neg_a());
        let a = a.to_bits() as u32;
        let x = if is_high_word {
            f64::from_bits(u64::from(a) << 32)
        } else {
            f32::from_bits(a).into()
        };
        let y = match function {
            Function::Cos => x.cos(),
            Function::Sin => x.sin(),
            Function::Ex2 => x.exp2(),
            Function::Lg2 => x.log2(),
            Function::Rcp | Function::Rcp64h => x.recip(),
            Function::Rsq | Function::Rsq64h => x.sqrt().recip(),
            Function::Sqrt => x.sqrt(),
        };
        if is_high_word {
            self.set(i.d(), (Double::of(y.to_bits()).saturated(i.sat()).result() >> 32) as u32);
        } else {
            let y = Single::of((y as f32).to_bits());
            self.finish_float(i.d(), false, y.flushed(true).saturated(i.sat()));
        }
        Ok(())
    }

    pub(super) fn dadd(&mut self, i: Dadd) {
        let (a, b) = signed_operands!(self.double(i));
        self.finish_float(i.d(), i.cc(), a.add_r(b, round(i.rounding())).value);
    }

    pub(super) fn dmul(&mut self, i: Dmul) {
        let (a, b) = (self.double(Source::Reg(i.a())), self.double(i.b()).signed(false, i.neg_b()));
        self.finish_float(i.d(), i.cc(), a.mul_r(b, round(i.rounding())).value);
    }

    pub(super) fn dfma(&mut self, i: Dfma) {
        let [a, b, c] = [(Source::Reg(i.a()), false), (i.b(), i.neg_b()), (i.c(), i.neg_c())]
            .map(|(source, neg)| self.double(source).signed(false, neg));
        self.finish_float(i.d(), i.cc(), a.mul_add_r(b, c, round(i.rounding())).value);
    }

    pub(super) fn dmnmx(&mut self, i: Dmnmx) {
        let (a, b) = signed_operands!(self.double(i));
        self.finish_float(i.d(), i.cc(), a.extreme(b, self.holds(i.min())));
    }

    pub(super) fn dset(&mut self, i: Dset) -> Outcome {
        let (a, b) = signed_operands!(self.double(i));
        let verdict = self.combined(a.compares(b, i.compare()), i.combine()?, i.with());
        self.finish_verdict(i.d(), i.cc(), i.bf(), verdict);
        Ok(())
    }

    pub(super) fn dsetp(&mut self, i: Dsetp) -> Outcome {
        let (a, b) = signed_operands!(self.double(i));
        self.set_opposites([i.p(), i.q()], a.compares(b, i.compare()), i.combine()?, i.with());
        Ok(())
    }
}
