//! Powers, which the guest computes as `exp2(y * log2(x))`.

use heaviside_ir::{Comparison, FloatMode, Inst, Op, Value};
use heaviside_types::Differences;

use crate::known::with_constant;
use crate::{Builder, Rewrite};

/// No more than the three operations that they replace.
const MAX_PRODUCTS: u32 = 3;

impl Builder {
    pub(super) fn simplify_exp2(&mut self, power: &Inst) -> Option<Value> {
        let [exponent, ..] = power.args;
        match self.inst(exponent).op {
            Op::Select => self.without_zero_test(exponent).map(|product| {
                self.note(Rewrite::SignlessExponent);
                self.float_op(Op::FExp2, power.float_mode(), [product])
            }),
            Op::FMul => self.multiplied_out(exponent, power.float_mode()),
            _ => None,
        }
    }

    /// In the product, a zero factor makes +0. If the other is a finite constant that only changes the
    /// sign of a zero, which `exp2` ignores.
    fn without_zero_test(&self, exponent: Value) -> Option<Value> {
        let [vanishes, Value::ZERO, product] = self.inst(exponent).args else { return None };
        let (factor, constant) = with_constant(self.function(), product, Op::FMul)?;
        let flush = self.inst(product).mods & FloatMode::FLUSH;
        let is_zero = Inst::new(Op::FCmp, [factor, Value::ZERO]).with_mods(flush);
        let is_zero = is_zero.with_imm(Comparison::EQUAL.bits().into());
        (self.inst(vanishes) == is_zero && f32::from_bits(constant).is_finite()).then_some(product)
    }

    /// A small whole power, by squaring. That is nearer to the truth than any host's functions. A
    /// negative base would have made a NaN.
    fn multiplied_out(&mut self, exponent: Value, mode: FloatMode) -> Option<Value> {
        let (logarithm, constant) = with_constant(self.function(), exponent, Op::FMul)?;
        let [base, ..] = self.matches(logarithm, Op::FLog2)?;
        let whole = f32::from_bits(constant) as u32;
        let is_small = whole >= 2 && whole.ilog2() + whole.count_ones() - 1 <= MAX_PRODUCTS;
        let least =
            (is_small && (whole as f32).to_bits() == constant).then(|| self.extent(base).low);
        let least = least.filter(|&least| least >= 0.0)?;
        self.note(Rewrite::WholePower);
        self.report(Differences::TRANSCENDENTALS);
        // An odd power would keep the sign of a zero.
        let base = if least == 0.0 && whole % 2 == 1 { self.fabs(base) } else { base };
        Some((0..whole.ilog2()).rev().fold(base, |power, bit| {
            let square = self.fmul(mode, power, power);
            if whole >> bit & 1 != 0 { self.fmul(mode, square, base) } else { square }
        }))
    }
}
