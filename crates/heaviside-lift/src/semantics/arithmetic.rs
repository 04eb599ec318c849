//! Small steps that the families of arithmetic instructions share.

use heaviside_ir::Value;
use heaviside_isa::Reg;

use super::flags::FlagSource;
use crate::lifter::Lifter;

impl Lifter<'_, '_> {
    /// Writes a result, and if `cc` the flags that follow from its bits.
    #[inline]
    pub(super) fn finish(&mut self, d: Reg, cc: bool, result: Value) {
        if cc {
            self.set_flags(FlagSource::Integer(result));
        }
        self.set_reg(d, result);
    }

    /// Writes one word of a result that, with `x`, is wider.
    #[inline(always)]
    pub(super) fn finish_chained(&mut self, d: Reg, cc: bool, x: bool, result: Value) {
        if cc && x {
            let (zero, sign) = (self.is_zero(result, true), self.b.slt(result, 0));
            self.set_flags(FlagSource::Given([zero, sign, Value::FALSE, Value::FALSE]));
        }
        self.finish(d, cc && !x, result);
    }

    pub(super) fn inverted(&mut self, word: Value, invert: bool) -> Value {
        if invert { self.b.inot(word) } else { word }
    }

    /// A select that builds only one arm if its condition is a constant.
    #[inline(always)]
    pub(super) fn choose(
        &mut self,
        condition: Value,
        mut arm: impl FnMut(&mut Self, bool) -> Value,
    ) -> Value {
        if matches!(condition, Value::TRUE | Value::FALSE) {
            return arm(self, condition == Value::TRUE);
        }
        let (then, otherwise) = (arm(self, true), arm(self, false));
        self.b.select(condition, then, otherwise)
    }

    /// A field of a word, extended to a whole one.
    #[inline(always)]
    pub(super) fn field(&mut self, word: Value, (first, width): (u32, u32), signed: bool) -> Value {
        match (signed, first, first + width) {
            (_, 0, 32) => word,
            (false, 0, _) => self.b.iand(word, (1 << width) - 1),
            (false, _, 32) => self.b.ushr(word, first),
            (true, _, 32) => self.b.sshr(word, first),
            (false, ..) => self.b.uextract(word, first, width),
            (true, ..) => self.b.sextract(word, first, width),
        }
    }

    /// Whether a bit of a word is set.
    pub(super) fn bit(&mut self, word: Value, place: u32) -> Value {
        let masked = self.b.iand(word, 1 << place);
        self.b.ine(masked, 0)
    }
}
