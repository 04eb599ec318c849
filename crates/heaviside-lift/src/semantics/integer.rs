//! Integer arithmetic.

use heaviside_isa::views;

use super::flags::{Flag, FlagSource};
use crate::fault::Lifted;
use crate::lifter::Lifter;

impl Lifter<'_, '_> {
    pub(super) fn iadd(&mut self, i: views::Iadd) -> Lifted {
        let (a, b) = (self.reg(i.a()), self.source(i.b()));
        let mut sum = self.b.iadd(a, b);
        if i.x() {
            let carry = self.flag(Flag::Carry);
            let carry = self.b.bool_to_word(carry);
            sum = self.b.iadd(sum, carry);
        }
        if i.cc() {
            self.set_flags(FlagSource::Sum { addend: b, sum });
        }
        self.set_reg(i.d(), sum);
        Ok(())
    }
}
