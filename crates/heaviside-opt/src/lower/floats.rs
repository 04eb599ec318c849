//! Short expansions from the host's own float operations.
//!
//! They need only that sums and products of normal numbers round to nearest. No denormal that
//! matters occurs in them, and no multiply-add.

use heaviside_ir::{Comparison, FloatMode, Op, Rounding, Value};

use super::format::{self, Format, SIGN};
use super::wide::Wide;
use crate::Builder;

const HOST: FloatMode = FloatMode::IEEE.with(FloatMode::HOST);
const NOT_EQUAL: Comparison = Comparison::LESS.union(Comparison::GREATER);
const AT_LEAST: Comparison = Comparison::EQUAL.union(Comparison::GREATER);

/// The bits of twice the least number that rounds to a normal single.
const TWICE_THE_THRESHOLD: u32 = 2 * Format::SINGLE.least_normal() - 1;
/// The bits by which a single's fraction is longer than a half's.
const DROPPED_BITS: u32 = Format::SINGLE.fraction_bits - Format::HALF.fraction_bits;
/// The bits of the single 1.0, less those of the half 1.0 in the same place.
const REBIAS: u32 = (Format::SINGLE.bias() - Format::HALF.bias()) << Format::SINGLE.fraction_bits;
const LEAST_DENORMAL_HALF: f32 = 1.0 / (1 << 24) as f32;
const LEAST_NORMAL_HALF: f32 = 1.0 / (1 << 14) as f32;

/// The operations of one width.
struct Width {
    add: Op,
    multiply: Op,
    negate: Op,
    compare: Op,
}

const SINGLES: Width =
    Width { add: Op::FAdd, multiply: Op::FMul, negate: Op::FNeg, compare: Op::FCmp };
const DOUBLES: Width =
    Width { add: Op::DAdd, multiply: Op::DMul, negate: Op::DNeg, compare: Op::DCmp };

impl Width {
    fn difference(&self, b: &mut Builder, x: Value, y: Value) -> Value {
        let negated = b.op(self.negate, [y]);
        b.float_op(self.add, HOST, [x, negated])
    }

    /// `x * y + z` for a product that is exact, and whether the true sum differs from that, and
    /// whether it is nearer to zero. The error is Knuth's *two-sum*; a NaN there counts as none.
    fn product_and_sum(&self, b: &mut Builder, [x, y, z]: [Value; 3], zero: Value) -> [Value; 3] {
        let product = b.float_op(self.multiply, HOST, [x, y]);
        let sum = b.float_op(self.add, HOST, [product, z]);
        let z_share = self.difference(b, sum, product);
        let product_share = self.difference(b, sum, z_share);
        let errors = [self.difference(b, product, product_share), self.difference(b, z, z_share)];
        let error = b.float_op(self.add, HOST, errors);
        let outward = b.float_op(self.multiply, HOST, [error, sum]);
        let [inexact, inward] = [NOT_EQUAL, Comparison::LESS]
            .map(|test| b.compare(self.compare, HOST, test, outward, zero));
        [sum, inexact, inward]
    }
}

/// The low word of a float that was rounded to nearest, as if it had been rounded to odd.
fn to_odd(b: &mut Builder, word: Value, inexact: Value, inward: Value) -> Value {
    let below = b.isub(word, 1);
    let truncated = b.select(inward, below, word);
    let odd = b.ior(truncated, 1);
    b.select(inexact, odd, word)
}

/// A multiply-add of halves, rounded to odd. Their product fits a single.
pub(super) fn half_fma(b: &mut Builder, operands: [Value; 3]) -> Value {
    let [sum, inexact, inward] = SINGLES.product_and_sum(b, operands, Value::ZERO);
    to_odd(b, sum, inexact, inward)
}

/// A fused multiply-add of flushed singles. Their product fits a double, and rounding the sum to odd
/// makes the second rounding as good as a first.
pub(super) fn fma_through_doubles(b: &mut Builder, operands: [Value; 3]) -> Value {
    let (doubles, zero) = (operands.map(|single| b.float_op(Op::FToD, HOST, [single])), b.long(0));
    let [sum, inexact, inward] = DOUBLES.product_and_sum(b, doubles, zero);
    let [low, high] = b.unpack(sum);
    // With a low word of zero it is a single already. Moving outward is harmless, and needs no borrow.
    let has_low = b.ine(low, 0);
    let inward = b.and(inward, has_low);
    let low = to_odd(b, low, inexact, inward);
    let odd = b.pack(low, high);
    let (single, magnitude) = (b.float_op(Op::DToF, HOST, [odd]), b.op(Op::DAbs, [odd]));
    let threshold = b.long((f64::from(f32::from_bits(TWICE_THE_THRESHOLD)) / 2.0).to_bits());
    let is_normal = b.compare(Op::DCmp, HOST, AT_LEAST, magnitude, threshold);
    flushed_after_rounding(b, single, is_normal)
}

/// A product of flushed singles, flushed. Twice the product is normal near the threshold, and if it
/// rounds to just that, bit 22 of the fractions' product says whether it came from below.
pub(super) fn flushed_product(b: &mut Builder, [x, y]: [Value; 2]) -> Value {
    let (product, doubled) = (b.fmul(HOST, x, y), b.fadd(HOST, x, x));
    let twice = b.fmul(HOST, doubled, y);
    let (magnitude, digits) = (b.fabs(twice), b.imul(x, y));
    let rounded_up = b.uextract(digits, Format::SINGLE.fraction_bits - 1, 1);
    let threshold = b.iadd(rounded_up, TWICE_THE_THRESHOLD);
    let is_normal = b.fcmp(HOST, AT_LEAST, magnitude, threshold);
    flushed_after_rounding(b, product, is_normal)
}

/// Flushes a result of the host, which may have flushed one that rounds up to the least normal number.
fn flushed_after_rounding(b: &mut Builder, single: Value, is_normal: Value) -> Value {
    let (tiny, sign) = (format::is_tiny(b, Wide::new(&[single])), b.iand(single, SIGN));
    let magnitude = b.select(is_normal, Format::SINGLE.least_normal(), 0);
    let least = b.ior(sign, magnitude);
    b.select(tiny, least, single)
}

/// The host's minimum or maximum, which may take either of two zeros, put right.
pub(super) fn extreme(b: &mut Builder, op: Op, [x, y]: [Value; 2]) -> Value {
    let (found, tie) = (b.float_op(op, HOST, [x, y]), b.fcmp(HOST, Comparison::EQUAL, x, y));
    let signed = if op == Op::FMin { b.ior(x, y) } else { b.iand(x, y) };
    b.select(tie, signed, found)
}

/// Rounds a double to nearest or toward zero. From 2 to the 52 on, doubles have no fraction, so
/// adding that rounds to an even integer.
pub(super) fn round_magnitude(b: &mut Builder, double: Wide, rounding: Rounding) -> Wide {
    let whole = b.long(((1u64 << Format::DOUBLE.fraction_bits) as f64).to_bits());
    let magnitude = format::magnitude(b, double);
    let magnitude = b.pack(magnitude[0], magnitude[1]);
    let rounded = if rounding == Rounding::Nearest {
        let sum = b.float_op(Op::DAdd, HOST, [magnitude, whole]);
        DOUBLES.difference(b, sum, whole)
    } else {
        b.float_op(Op::DRound, HOST.with(Rounding::Down as u8), [magnitude])
    };
    let (rounded, sign) = (Wide::new(&b.unpack(rounded)), b.iand(double.top(), SIGN));
    let signed = rounded.with_top(b.ior(rounded.top(), sign));
    let has_fraction = b.compare(Op::DCmp, HOST, Comparison::LESS, magnitude, whole);
    Wide::select(b, has_fraction, signed, double)
}

/// The host's packing, with the guest's NaN.
pub(super) fn pack_on_host(b: &mut Builder, singles: [Value; 2]) -> Value {
    let mut packed = b.pack_halves(HOST, singles[0], singles[1]);
    for (single, start) in singles.into_iter().zip([0, 16]) {
        let nan = b.fcmp(HOST, Comparison::UNORDERED, single, single);
        let replaced = b.insert(packed, Format::HALF.nan(), start, 16);
        packed = b.select(nan, replaced, packed);
    }
    packed
}

/// Packs two halves, each rounded to nearest even.
pub(super) fn pack_to_nearest(b: &mut Builder, singles: [Value; 2]) -> Value {
    let [low, high] = singles.map(|single| {
        let magnitude = b.iand(single, !SIGN);
        let odd = b.uextract(single, DROPPED_BITS, 1);
        let raised = b.iadd(magnitude, odd);
        let raised = b.iadd(raised, ((1u32 << (DROPPED_BITS - 1)) - 1).wrapping_sub(REBIAS));
        let normal = b.ushr(raised, DROPPED_BITS);
        let normal = b.umin(normal, Format::HALF.infinity());
        // The last place of a single above one half is the least denormal half.
        let aligned = b.fadd(HOST, magnitude, 0.5);
        let denormal = b.isub(aligned, 0.5);
        let tiny = b.ult(magnitude, LEAST_NORMAL_HALF);
        let unsigned = b.select(tiny, denormal, normal);
        let top = b.ushr(single, 16);
        let sign = b.iand(top, Format::HALF.sign());
        let (half, nan) = (b.ior(unsigned, sign), format::is_nan(b, Wide::new(&[single])));
        b.select(nan, Format::HALF.nan(), half)
    });
    b.insert(low, high, 16, 16)
}

/// Widens two halves, which the host may flush if they are denormal.
pub(super) fn unpack_with_denormals(b: &mut Builder, word: Value) -> Wide {
    let widened = b.unpack_halves(word);
    Wide::from_fn(2, |place| {
        let start = 16 * place as u32;
        let magnitude = b.uextract(word, start, 15);
        let count = b.u_to_f(magnitude);
        let (scaled, top) = (b.fmul(HOST, count, LEAST_DENORMAL_HALF), b.shl(word, 16 - start));
        let sign = b.iand(top, SIGN);
        let (denormal, tiny) = (b.ior(scaled, sign), b.ult(magnitude, Format::HALF.least_normal()));
        b.select(tiny, denormal, widened[place])
    })
}
