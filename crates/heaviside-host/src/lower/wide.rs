//! Integers of one to four words, with no branches.
//!
//! The builder folds whatever a constant word or count makes needless, so each operation is written
//! once, for every length.

use std::ops::Deref;

use heaviside_ir::Value;
use heaviside_opt::{Builder, Operand};

const MAX_WORDS: usize = 4;

/// The words of an integer, lowest first.
#[derive(Clone, Copy, Debug)]
pub(super) struct Wide {
    words: [Value; MAX_WORDS],
    length: usize,
}

impl Deref for Wide {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        &self.words[..self.length]
    }
}

impl Wide {
    pub(super) fn from_fn(length: usize, mut word: impl FnMut(usize) -> Value) -> Self {
        let words =
            std::array::from_fn(|place| if place < length { word(place) } else { Value::ZERO });
        Self { words, length }
    }

    pub(super) fn new(words: &[Value]) -> Self {
        Self::from_fn(words.len(), |place| words[place])
    }

    /// `length` words, of which only the lowest is not zero.
    pub(super) fn small(length: usize, low: Value) -> Self {
        Self::from_fn(length, |place| if place == 0 { low } else { Value::ZERO })
    }

    pub(super) fn bits(self) -> u32 {
        32 * self.length as u32
    }

    pub(super) fn top(self) -> Value {
        self[self.length - 1]
    }

    pub(super) fn with_top(mut self, top: Value) -> Self {
        self.words[self.length - 1] = top;
        self
    }

    /// The word at a place, or `beyond` if there is none.
    fn word_or(self, place: usize, beyond: Value) -> Value {
        self.get(place).copied().unwrap_or(beyond)
    }

    /// The word that lies `distance` below a place, or zero.
    fn word_below(self, place: usize, distance: usize) -> Value {
        self.word_or(place.wrapping_sub(distance), Value::ZERO)
    }

    pub(super) fn select(b: &mut Builder, condition: Value, then: Self, otherwise: Self) -> Self {
        Self::from_fn(then.length, |place| b.select(condition, then[place], otherwise[place]))
    }

    pub(super) fn is_zero(self, b: &mut Builder) -> Value {
        let any = union(b, &self);
        b.ieq(any, 0)
    }

    pub(super) fn is_negative(self, b: &mut Builder) -> Value {
        b.slt(self.top(), 0)
    }

    pub(super) fn equals(self, b: &mut Builder, other: Self) -> Value {
        self.iter().zip(other.iter()).fold(Value::TRUE, |all, (&x, &y)| {
            let same = b.ieq(x, y);
            b.and(same, all)
        })
    }

    pub(super) fn is_below(self, b: &mut Builder, other: Self, signed: bool) -> Value {
        (0..self.length).fold(Value::FALSE, |lower, place| {
            let (x, y) = (self[place], other[place]);
            let less = if signed && place + 1 == self.length { b.slt(x, y) } else { b.ult(x, y) };
            if place == 0 {
                return less;
            }
            let same = b.ieq(x, y);
            b.select(same, lower, less)
        })
    }

    pub(super) fn plus(self, b: &mut Builder, other: Self) -> Self {
        let mut carry = Value::ZERO;
        Self::from_fn(self.length, |place| {
            let partial = b.iadd(self[place], other[place]);
            let sum = b.iadd(partial, carry);
            let wraps = [b.ult(partial, other[place]), b.ult(sum, carry)];
            carry = either_as_word(b, wraps);
            sum
        })
    }

    pub(super) fn minus(self, b: &mut Builder, other: Self) -> Self {
        let mut borrow = Value::ZERO;
        Self::from_fn(self.length, |place| {
            let partial = b.isub(self[place], other[place]);
            let difference = b.isub(partial, borrow);
            let wraps = [b.ult(self[place], other[place]), b.ult(partial, borrow)];
            borrow = either_as_word(b, wraps);
            difference
        })
    }

    pub(super) fn negated_if(self, b: &mut Builder, condition: Value) -> Self {
        let negated = Self::small(self.length, Value::ZERO).minus(b, self);
        Self::select(b, condition, negated, self)
    }

    /// The lowest `length` words of the unsigned product.
    pub(super) fn times(self, b: &mut Builder, other: Self, length: usize) -> Self {
        let mut total = Self::small(length, Value::ZERO);
        for (row, &factor) in other.iter().enumerate() {
            let lows = Self::from_fn(self.length, |place| b.imul(self[place], factor));
            let highs = Self::from_fn(self.length, |place| b.umulhi(self[place], factor));
            for (part, distance) in [(lows, row), (highs, row + 1)] {
                total = total.plus(b, Self::from_fn(length, |at| part.word_below(at, distance)));
            }
        }
        total
    }

    /// The count of zeros above the highest set bit.
    pub(super) fn leading_zeros(self, b: &mut Builder) -> Value {
        let (mut word, mut distance) = (self[0], b.word(self.bits() - 1));
        for place in 1..self.length {
            let occupied = b.ine(self[place], 0);
            word = b.select(occupied, self[place], word);
            distance = b.select(occupied, self.bits() - 1 - 32 * place as u32, distance);
        }
        let highest = b.ufind_msb(word);
        b.isub(distance, highest)
    }

    /// The distances in words by which a shift moves in turn.
    fn strides(self) -> impl Iterator<Item = usize> {
        [2, 1].into_iter().filter(move |&stride| stride < self.length)
    }

    /// A left shift. The count wraps, in this shift and the next.
    pub(super) fn shifted_left(mut self, b: &mut Builder, count: impl Operand) -> Self {
        let count = count.value(b);
        for stride in self.strides() {
            let moves = moves_by(b, count, stride);
            let moved = Self::from_fn(self.length, |place| self.word_below(place, stride));
            self = Self::select(b, moves, moved, self);
        }
        let (near, far) = split_count(b, count);
        Self::from_fn(self.length, |place| {
            let halved = b.ushr(self.word_below(place, 1), 1);
            let (own, carried) = (b.shl(self[place], near), b.ushr(halved, far));
            b.ior(own, carried)
        })
    }

    /// A right shift that brings in the bits of `fill`, and a word that is zero if no set bit fell off.
    pub(super) fn shifted_right(
        mut self,
        b: &mut Builder,
        count: impl Operand,
        fill: Value,
    ) -> (Self, Value) {
        let (count, mut lost) = (count.value(b), Value::ZERO);
        for stride in self.strides() {
            let moves = moves_by(b, count, stride);
            let dropped = union(b, &self[..stride]);
            let dropped = b.select(moves, dropped, 0);
            lost = b.ior(lost, dropped);
            let moved = Self::from_fn(self.length, |place| self.word_or(place + stride, fill));
            self = Self::select(b, moves, moved, self);
        }
        let (near, far) = split_count(b, count);
        let spilled = |b: &mut Builder, word: Value| {
            let doubled = b.shl(word, 1);
            b.shl(doubled, far)
        };
        let shifted = Self::from_fn(self.length, |place| {
            let carried = spilled(b, self.word_or(place + 1, fill));
            let own = b.ushr(self[place], near);
            b.ior(own, carried)
        });
        let dropped = spilled(b, self[0]);
        (shifted, b.ior(lost, dropped))
    }

    /// A right shift by any count, which sets the lowest bit if a set bit falls off.
    pub(super) fn shifted_right_sticky(self, b: &mut Builder, count: Value) -> Self {
        let count = b.umin(count, self.bits() - 1);
        let (shifted, lost) = self.shifted_right(b, count, Value::ZERO);
        shifted.with_sticky(b, lost)
    }

    /// The highest `length` words, with zeros added below or with a sticky bit for those dropped.
    pub(super) fn resized(self, b: &mut Builder, length: usize) -> Self {
        if length >= self.length {
            return Self::from_fn(length, |place| self.word_below(place, length - self.length));
        }
        let (dropped, kept) = self.split_at(self.length - length);
        let lost = union(b, dropped);
        Self::new(kept).with_sticky(b, lost)
    }

    fn with_sticky(mut self, b: &mut Builder, lost: Value) -> Self {
        let sticky = b.umin(lost, 1);
        self.words[0] = b.ior(self[0], sticky);
        self
    }
}

fn union(b: &mut Builder, words: &[Value]) -> Value {
    words[1..].iter().fold(words[0], |all, &word| b.ior(all, word))
}

fn either_as_word(b: &mut Builder, [first, second]: [Value; 2]) -> Value {
    let either = b.or(first, second);
    b.bool_to_word(either)
}

fn moves_by(b: &mut Builder, count: Value, stride: usize) -> Value {
    let bit = b.iand(count, 32 * stride as u32);
    b.ine(bit, 0)
}

/// The count within a word, and 31 less that. A shift by 32 is unspecified, so the bits that cross
/// into the next word move by 1 and then by the latter.
fn split_count(b: &mut Builder, count: Value) -> (Value, Value) {
    let near = b.iand(count, 31);
    (near, b.ixor(near, 31))
}
