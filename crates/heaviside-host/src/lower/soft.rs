//! Float arithmetic from integer operations, which is exact on every host.
//!
//! Operands are unpacked into [`Number`]s. Products are exact, and sums keep a *sticky* lowest bit
//! that is set if anything was lost below it. So one rounding at the end serves every operation,
//! format and direction.

use heaviside_ir::{FloatMode, Rounding, Value};
use heaviside_opt::Builder;

use super::format::{self, Format};
use super::wide::Wide;

/// The zeros above the digits of a term: one for the carry of a sum, one for its sign.
const HEADROOM: u32 = 2;
/// Far below the exponent of any product, so that a sum shifts the zero and not the other term.
const EXPONENT_OF_ZERO: u32 = -0x1_0000_i32 as u32;
/// The bits that rounding looks at: one half of the last place, and the sticky bit.
const ROUNDING_BITS: u32 = 2;

/// A number that is not yet rounded.
#[derive(Clone, Copy, Debug)]
pub(super) struct Number {
    negative: Value,
    /// The power of two that the top bit of the digits stands for, whether or not it is set.
    exponent: Value,
    digits: Wide,
    /// Whether it is infinite or a NaN. The exponent and the digits then mean nothing.
    special: Value,
    nan: Value,
}

impl Number {
    pub(super) fn from_float(b: &mut Builder, float: Wide) -> Self {
        let format = Format::of(float);
        let start = format.exponent_start();
        let field = b.uextract(float.top(), start, format.exponent_bits);
        let fraction = b.iand(float.top(), format.least_normal() - 1);
        let normal = b.ine(field, 0);
        let implied = b.select(normal, format.least_normal(), 0);
        let significand = float.with_top(b.ior(fraction, implied));
        let biased = b.umax(field, 1);
        Self {
            negative: float.is_negative(b),
            exponent: b.isub(biased, format.bias() - HEADROOM),
            digits: significand.shifted_left(b, 31 - HEADROOM - start),
            special: b.ieq(field, format.special_exponent()),
            nan: format::is_nan(b, float),
        }
    }

    /// An integer, which has no headroom and can only be rounded.
    pub(super) fn from_integer(b: &mut Builder, integer: Wide, signed: bool) -> Self {
        let negative = if signed { integer.is_negative(b) } else { Value::FALSE };
        Self {
            negative,
            exponent: b.word(integer.bits() - 1),
            digits: integer.negated_if(b, negative),
            special: Value::FALSE,
            nan: Value::FALSE,
        }
    }

    pub(super) fn times(self, b: &mut Builder, other: Self) -> Self {
        let digits = self.digits.times(b, other.digits, 2 * self.digits.len());
        let zero = digits.is_zero(b);
        let exponent = b.iadd(self.exponent, other.exponent);
        let exponent = b.iadd(exponent, 1);
        let special = b.or(self.special, other.special);
        let (given, made) = (b.or(self.nan, other.nan), b.and(special, zero));
        Self {
            negative: b.xor(self.negative, other.negative),
            exponent: b.select(zero, EXPONENT_OF_ZERO, exponent),
            digits,
            special,
            nan: b.or(given, made),
        }
    }

    /// The same number with `zeros` above its highest set bit.
    fn normalized(self, b: &mut Builder, zeros: u32) -> Self {
        let leading = self.digits.leading_zeros(b);
        let count = b.isub(leading, zeros);
        let digits = self.digits.shifted_left(b, count);
        Self { digits, exponent: b.isub(self.exponent, count), ..self }
    }

    /// The product of the first two plus the third.
    pub(super) fn fused(b: &mut Builder, mode: FloatMode, [x, y, addend]: [Self; 3]) -> Self {
        let mut product = x.times(b, y);
        if !mode.has(FloatMode::FLUSH) {
            // A denormal factor would push the addend's digits out before they are negligible.
            product = product.normalized(b, HEADROOM);
        }
        let digits = addend.digits.resized(b, product.digits.len());
        product.plus(b, Self { digits, ..addend }, mode.rounding())
    }

    /// The sum. The direction only decides the sign of a zero.
    pub(super) fn plus(self, b: &mut Builder, other: Self, rounding: Rounding) -> Self {
        let distance = b.isub(self.exponent, other.exponent);
        let swapped = b.slt(distance, 0);
        let upper = Wide::select(b, swapped, other.digits, self.digits);
        let lower = Wide::select(b, swapped, self.digits, other.digits);
        let count = b.iabs(distance);
        let opposed = b.xor(self.negative, other.negative);
        let lower = lower.shifted_right_sticky(b, count).negated_if(b, opposed);
        let total = upper.plus(b, lower);

        let (crossed, zero) = (total.is_negative(b), total.is_zero(b));
        let upper_negative = b.select(swapped, other.negative, self.negative);
        let negative = b.xor(upper_negative, crossed);
        let cancelled = b.and(zero, opposed);
        let negative = b.select(cancelled, Value::of_bool(rounding == Rounding::Down), negative);
        let negative = b.select(other.special, other.negative, negative);
        let both_special = b.and(self.special, other.special);
        let (given, made) = (b.or(self.nan, other.nan), b.and(both_special, opposed));
        Self {
            negative: b.select(self.special, self.negative, negative),
            exponent: b.smax(self.exponent, other.exponent),
            digits: total.negated_if(b, crossed),
            special: b.or(self.special, other.special),
            nan: b.or(given, made),
        }
    }

    /// The float that it rounds to, with denormals kept.
    pub(super) fn rounded(self, b: &mut Builder, format: Format, rounding: Rounding) -> Wide {
        let outward = match rounding {
            Rounding::Nearest => Value::TRUE,
            Rounding::Down => self.negative,
            Rounding::Up => b.not(self.negative),
            Rounding::Zero => Value::FALSE,
        };
        let finite = self.rounded_magnitude(b, format, rounding, outward);
        let overflows = b.ule(format.infinity(), finite.top());
        let beyond = b.or(overflows, self.special);
        let infinite = b.or(outward, self.special);
        // Every bit of the fraction is set in the largest number, and in the guest's NaN.
        let has_ones = b.select(infinite, self.nan, Value::TRUE);
        let limit = Wide::from_fn(format.words(), |_| b.select(has_ones, u32::MAX, 0));
        let limit = limit.with_top(b.select(infinite, format.infinity(), format.infinity() - 1));
        let magnitude = Wide::select(b, beyond, limit, finite);
        let sign = b.select(self.negative, format.sign(), 0);
        let top = b.ior(magnitude.top(), sign);
        magnitude.with_top(b.select(self.nan, format.nan(), top))
    }

    /// The bits of the rounded magnitude, which are those of infinity or more if it overflows.
    fn rounded_magnitude(
        self,
        b: &mut Builder,
        format: Format,
        rounding: Rounding,
        outward: Value,
    ) -> Wide {
        let Self { digits, exponent, .. } = self.normalized(b, 0);
        let digits = digits.resized(b, format.words());
        // The leading digit adds the last 1 to the exponent field, and a carry out of it another.
        let field = b.iadd(exponent, format.bias() - 1);
        let shortfall = b.smin(field, 0);
        let count = b.isub(digits.bits() - 1 - format.fraction_bits - ROUNDING_BITS, shortfall);
        let kept = digits.shifted_right_sticky(b, count);
        let increment = if rounding == Rounding::Nearest {
            let odd = b.uextract(kept[0], ROUNDING_BITS, 1);
            b.iadd(odd, 1)
        } else {
            b.select(outward, (1 << ROUNDING_BITS) - 1, 0)
        };
        let raised = kept.plus(b, Wide::small(kept.len(), increment));
        let (significand, _) = raised.shifted_right(b, ROUNDING_BITS, Value::ZERO);

        let field = b.smax(field, 0);
        let field = b.smin(field, format.special_exponent() - 1);
        let field = b.shl(field, format.exponent_start());
        let zero = self.digits.is_zero(b);
        let field = b.select(zero, 0, field);
        significand.with_top(b.iadd(significand.top(), field))
    }

    /// The integer part of an unpacked float, modulo 2 to the 64 if it fits 64 bits of either sign.
    pub(super) fn truncated(self, b: &mut Builder) -> Wide {
        let digits = self.digits.shifted_left(b, HEADROOM).resized(b, 2);
        let count = b.isub(digits.bits() - 1 + HEADROOM, self.exponent);
        let (whole, _) = digits.shifted_right(b, count, Value::ZERO);
        let reaches_one = b.ult(count, digits.bits());
        Wide::select(b, reaches_one, whole, Wide::small(2, Value::ZERO))
            .negated_if(b, self.negative)
    }
}
