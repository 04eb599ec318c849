//! 32-bit floats.

use heaviside_ir::{FloatMode, Rounding, Value};
use heaviside_isa::{modifiers, views};

use super::flags::FlagSource;
use crate::fault::Lifted;
use crate::lifter::Lifter;

#[inline(always)]
pub(super) fn float_mode(rounding: modifiers::Rounding, flush: bool) -> FloatMode {
    let rounding = match rounding {
        modifiers::Rounding::Nearest => Rounding::Nearest,
        modifiers::Rounding::Down => Rounding::Down,
        modifiers::Rounding::Up => Rounding::Up,
        modifiers::Rounding::Zero => Rounding::Zero,
    };
    FloatMode::new(rounding, flush)
}

impl Lifter<'_, '_> {
    /// An operand with its modifiers: the magnitude first, then the negation.
    #[inline(always)]
    pub(super) fn signed_float(&mut self, mut value: Value, abs: bool, neg: bool) -> Value {
        if abs {
            value = self.b.fabs(value);
        }
        if neg { self.b.fneg(value) } else { value }
    }

    pub(super) fn fadd(&mut self, i: views::Fadd) -> Lifted {
        let mode = float_mode(i.rounding(), i.ftz());
        let a = self.signed_float(self.reg(i.a()), i.abs_a(), i.neg_a());
        let b = self.source(i.b());
        let b = self.signed_float(b, i.abs_b(), i.neg_b());
        let mut sum = self.b.fadd(mode, a, b);
        if i.sat() {
            sum = self.b.fsat(mode, sum);
        }
        if i.cc() {
            self.set_flags(FlagSource::Integer(sum));
        }
        self.set_reg(i.d(), sum);
        Ok(())
    }
}
