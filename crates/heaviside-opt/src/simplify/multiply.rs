//! Puts a 32-bit multiply back together from the 16-bit products of `XMAD`.
//!
//! ```text
//! (hi(x) * y << 16) + (lo(x) * y + c)     =>     x * y + c
//! ```
//!
//! That holds for any `y`, and also if the first `y` is only `lo(y)`, since the shift drops the
//! difference. The guest's three-instruction multiply is this rule twice, and its multiply by a
//! 16-bit constant is the rule once. Every operand is checked, so a near miss stays as it is.

use heaviside_ir::{Op, Value};

use crate::known::with_constant;
use crate::{Builder, Rewrite};

const HALF_BITS: u32 = 16;
const LOW_HALF: u32 = 0xffff;

impl Builder {
    /// `shifted + rest` as a whole product, if the two are its parts.
    pub(super) fn join_partial_products(&mut self, shifted: Value, rest: Value) -> Option<Value> {
        let (high_product, HALF_BITS) = with_constant(self.function(), shifted, Op::Shl)? else {
            return None;
        };
        let [a, b, _] = self.matches(high_product, Op::IMul)?;
        let [first, second, _] =
            self.matches(rest, Op::IAdd).unwrap_or([rest, Value::ZERO, Value::NONE]);
        for (low_product, addend) in [(first, second), (second, first)] {
            let Some([c, d, _]) = self.matches(low_product, Op::IMul) else { continue };
            for (high, high_factor, low, factor) in
                [(a, b, c, d), (a, b, d, c), (b, a, c, d), (b, a, d, c)]
            {
                if (high_factor == factor || self.is_low_half(high_factor, factor))
                    && let Some(whole) = self.whole_of_halves(high, low)
                {
                    self.note(Rewrite::XmadMultiply);
                    let product = self.imul(whole, factor);
                    return Some(self.iadd(product, addend));
                }
            }
        }
        None
    }

    /// The value that `(high << 16) + low` plainly is.
    fn whole_of_halves(&mut self, high: Value, low: Value) -> Option<Value> {
        if let (Some(high), Some(low)) = (self.as_word(high), self.as_word(low)) {
            return Some(self.word((high << HALF_BITS).wrapping_add(low)));
        }
        let (whole, count) = with_constant(self.function(), high, Op::UShr)?;
        if count == HALF_BITS {
            return self.is_low_half(low, whole).then_some(whole);
        }
        // The whole is a shift too, and has merged with the one that takes its high half.
        let (shifted, LOW_HALF) = with_constant(self.function(), low, Op::IAnd)? else {
            return None;
        };
        let earlier = with_constant(self.function(), shifted, Op::UShr);
        (earlier == Some((whole, count.checked_sub(HALF_BITS)?))).then_some(shifted)
    }

    fn is_low_half(&self, half: Value, whole: Value) -> bool {
        match (self.as_word(half), self.as_word(whole)) {
            (Some(half), Some(whole)) => half == whole & LOW_HALF,
            _ => with_constant(self.function(), half, Op::IAnd) == Some((whole, LOW_HALF)),
        }
    }
}
