//! The layouts of floats, and what their bits tell without arithmetic.

use heaviside_ir::{Comparison, Value};
use heaviside_opt::Builder;

use super::wide::Wide;

/// A binary float of IEEE 754. Its sign and exponent lie in its top word, which the masks are for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Format {
    pub(super) fraction_bits: u32,
    pub(super) exponent_bits: u32,
}

impl Format {
    pub(super) const HALF: Self = Self { fraction_bits: 10, exponent_bits: 5 };
    pub(super) const SINGLE: Self = Self { fraction_bits: 23, exponent_bits: 8 };
    pub(super) const DOUBLE: Self = Self { fraction_bits: 52, exponent_bits: 11 };

    /// The format of a single or a double.
    pub(super) fn of(float: Wide) -> Self {
        if float.len() == 1 { Self::SINGLE } else { Self::DOUBLE }
    }

    pub(super) const fn words(self) -> usize {
        self.fraction_bits as usize / 32 + 1
    }

    /// The exponent's place in the top word.
    pub(super) const fn exponent_start(self) -> u32 {
        self.fraction_bits % 32
    }

    /// The exponent field of infinities and NaNs.
    pub(super) const fn special_exponent(self) -> u32 {
        (1 << self.exponent_bits) - 1
    }

    pub(super) const fn bias(self) -> u32 {
        self.special_exponent() / 2
    }

    pub(super) const fn least_normal(self) -> u32 {
        1 << self.exponent_start()
    }

    /// Infinity, which is also the mask of the exponent.
    pub(super) const fn infinity(self) -> u32 {
        self.special_exponent() << self.exponent_start()
    }

    pub(super) const fn sign(self) -> u32 {
        self.least_normal() << self.exponent_bits
    }

    /// The top word of the NaN that the guest makes. Its other bits are all set too.
    pub(super) const fn nan(self) -> u32 {
        self.sign() - 1
    }
}

/// The sign bit of a single, and of a double's top word.
pub(super) const SIGN: u32 = Format::SINGLE.sign();

pub(super) fn magnitude(b: &mut Builder, float: Wide) -> Wide {
    float.with_top(b.iand(float.top(), !SIGN))
}

pub(super) fn negated(b: &mut Builder, float: Wide) -> Wide {
    float.with_top(b.ixor(float.top(), SIGN))
}

pub(super) fn is_nan(b: &mut Builder, float: Wide) -> Value {
    let top = magnitude(b, float).resized(b, 1).top();
    b.ult(Format::of(float).infinity(), top)
}

/// Whether it is a zero or a denormal.
pub(super) fn is_tiny(b: &mut Builder, float: Wide) -> Value {
    let exponent = b.iand(float.top(), Format::of(float).infinity());
    b.ieq(exponent, 0)
}

/// A single, with a zero of its sign in place of a denormal.
pub(super) fn flushed(b: &mut Builder, single: Value) -> Value {
    let (tiny, zero) = (is_tiny(b, Wide::new(&[single])), b.iand(single, SIGN));
    b.select(tiny, zero, single)
}

/// The float, with a tiny normal number of its sign in place of a denormal.
pub(super) fn raised(b: &mut Builder, float: Wide) -> Wide {
    let (tiny, zero) = (is_tiny(b, float), magnitude(b, float).is_zero(b));
    let denormal = b.xor(tiny, zero);
    let normal = b.ior(float.top(), Format::of(float).least_normal());
    float.with_top(b.select(denormal, normal, float.top()))
}

/// `rounded` with the sign of `float`, or `float` itself if that is an infinity or a NaN.
pub(super) fn with_specials_of(b: &mut Builder, float: Wide, rounded: Wide) -> Wide {
    let (infinity, sign) = (Format::of(float).infinity(), b.iand(float.top(), SIGN));
    let (exponent, unsigned) = (b.iand(float.top(), infinity), magnitude(b, rounded));
    let (is_special, signed) = (b.ieq(exponent, infinity), b.ior(unsigned.top(), sign));
    Wide::select(b, is_special, float, rounded.with_top(signed))
}

/// Read as unsigned, the positive numbers come first and in order, then NaNs and negative numbers.
pub(super) fn saturated(b: &mut Builder, single: Value) -> Value {
    let positive = b.ule(single, Format::SINGLE.infinity());
    let bounded = b.umin(single, 1.0);
    b.select(positive, bounded, 0)
}

pub(super) fn compare(b: &mut Builder, test: Comparison, floats: [Wide; 2]) -> Value {
    let [x, y] = floats.map(|float| {
        let negative = float.is_negative(b);
        magnitude(b, float).negated_if(b, negative)
    });
    let outcomes = [
        (Comparison::LESS, x.is_below(b, y, true)),
        (Comparison::EQUAL, x.equals(b, y)),
        (Comparison::GREATER, y.is_below(b, x, true)),
    ];
    let wanted = outcomes.into_iter().filter(|&(outcome, _)| test.contains(outcome));
    let holds = wanted.fold(Value::FALSE, |any, (_, found)| b.or(found, any));
    let [first, second] = floats.map(|float| is_nan(b, float));
    let unordered = b.or(first, second);
    b.select(unordered, Value::of_bool(test.contains(Comparison::UNORDERED)), holds)
}

/// The minimum or the maximum. Floats are ordered as signed integers, in reverse if both are negative.
pub(super) fn extreme(b: &mut Builder, is_minimum: bool, [x, y]: [Wide; 2]) -> Wide {
    let in_order = if is_minimum { x.is_below(b, y, true) } else { y.is_below(b, x, true) };
    let signs = b.iand(x.top(), y.top());
    let reversed = b.slt(signs, 0);
    let wins = b.xor(in_order, reversed);
    let (x_is_nan, y_is_nan) = (is_nan(b, x), is_nan(b, y));
    let wins = b.select(x_is_nan, Value::FALSE, wins);
    let wins = b.or(wins, y_is_nan);
    Wide::select(b, wins, x, y)
}
