//! Words as sums of multiples of other words, in which terms can cancel.

use arrayvec::ArrayVec;
use heaviside_ir::Value;

/// Enough for an index along three axes into an array that starts anywhere.
const MAX_TERMS: usize = 4;

/// A constant plus multiples of values, all wrapping.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Sum {
    /// Each value with its factor, which is not zero, in the order of the values.
    pub(crate) terms: ArrayVec<(Value, i32), MAX_TERMS>,
    pub(crate) constant: i32,
}

impl Sum {
    pub(super) fn of_word(word: u32) -> Self {
        Self { terms: ArrayVec::new(), constant: word as i32 }
    }

    pub(super) fn of_value(value: Value) -> Self {
        Self { terms: ArrayVec::from_iter([(value, 1)]), constant: 0 }
    }

    /// `self + factor * other`, unless that has too many terms.
    pub(super) fn plus(mut self, factor: i32, other: &Self) -> Option<Self> {
        self.constant = self.constant.wrapping_add(other.constant.wrapping_mul(factor));
        for &(value, own) in &other.terms {
            let added = own.wrapping_mul(factor);
            match self.terms.binary_search_by_key(&value, |term| term.0) {
                Ok(place) => self.terms[place].1 = self.terms[place].1.wrapping_add(added),
                Err(place) => self.terms.try_insert(place, (value, added)).ok()?,
            }
        }
        self.terms.retain(|term| term.1 != 0);
        Some(self)
    }

    /// The sum over 2 to the power `count`, rounded down, if that divides each factor. It is the
    /// shifted word only if the sum does not wrap.
    pub(super) fn shifted_right(mut self, count: u32) -> Option<Self> {
        for (_, factor) in &mut self.terms {
            *factor = (factor.trailing_zeros() >= count).then(|| *factor >> count)?;
        }
        self.constant >>= count;
        Some(self)
    }
}
