//! Exact integers that outgrow a word, as a low word and a signed high one.
//!
//! Most instructions keep only the low word, and the high one is then dead code.

use heaviside_ir::Value;

use crate::lifter::Lifter;

pub(super) type Wide = [Value; 2];

/// The lowest and the highest value that `width` bits can hold.
pub(super) const fn limits(width: u32, signed: bool) -> (i128, i128) {
    let lowest = if signed { -1 << (width - 1) } else { 0 };
    (lowest, lowest + (1 << width) - 1)
}

impl Lifter<'_, '_> {
    pub(super) fn widened(&mut self, word: Value, signed: bool) -> Wide {
        [word, if signed { self.b.sshr(word, 31) } else { Value::ZERO }]
    }

    pub(super) fn wide_constant(&mut self, value: i128) -> Wide {
        [value, value >> 32].map(|word| self.b.word(word as u32))
    }

    pub(super) fn select_wide(&mut self, condition: Value, then: Wide, otherwise: Wide) -> Wide {
        [0, 1].map(|word| self.b.select(condition, then[word], otherwise[word]))
    }

    /// The magnitude first, then the negation.
    pub(super) fn signed_wide(&mut self, mut value: Wide, abs: bool, neg: bool) -> Wide {
        if abs {
            let (is_negative, negated) =
                (self.b.slt(value[1], 0), self.signed_wide(value, false, true));
            value = self.select_wide(is_negative, negated, value);
        }
        if neg { self.b.subtract_words([Value::ZERO; 2], value) } else { value }
    }

    pub(super) fn wide_less(&mut self, a: Wide, b: Wide) -> Value {
        let tied = self.b.ieq(a[1], b[1]);
        self.choose(
            tied,
            |this, tied| if tied { this.b.ult(a[0], b[0]) } else { this.b.slt(a[1], b[1]) },
        )
    }

    pub(super) fn wide_equal(&mut self, a: Wide, b: Wide) -> Value {
        let [low, high] = [0, 1].map(|word| self.b.ieq(a[word], b[word]));
        self.b.and(low, high)
    }

    /// The nearest value that `width` bits can hold, as a word.
    pub(super) fn saturated_wide(&mut self, value: Wide, width: u32, signed: bool) -> Value {
        let (lowest, highest) = limits(width, signed);
        let [lowest, highest] = [lowest, highest].map(|limit| self.wide_constant(limit));
        let (below, above) = (self.wide_less(value, lowest), self.wide_less(highest, value));
        let raised = self.b.select(below, lowest[0], value[0]);
        self.b.select(above, highest[0], raised)
    }
}
