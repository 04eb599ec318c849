//! Exact products and multiply-adds from the host's float operations, which a driver compiles far
//! faster than the soft float.
//!
//! They rest on *rounding to odd*: a sum that is truncated, and made odd if it was inexact, can be
//! rounded again to fewer bits with no harm from the first rounding.

use heaviside_ir::{Comparison, Op, Value};
use heaviside_opt::Builder;

use super::floats::HOST;
use super::format::{self, Format, SIGN};
use super::wide::Wide;

const NOT_EQUAL: Comparison = Comparison::LESS.union(Comparison::GREATER);
const AT_LEAST: Comparison = Comparison::EQUAL.union(Comparison::GREATER);

const SINGLE: Format = Format::SINGLE;
const FRACTION: u32 = SINGLE.least_normal() - 1;
/// The bits of twice the least number that rounds to a normal single.
const TWICE_THE_THRESHOLD: u32 = SINGLE.least_normal() | FRACTION;
/// The first 12 of a single's 24 digits. The product of two such halves is exact.
const UPPER_DIGITS: u32 = u32::MAX << 12;
/// Beside a product from 1 to 4, an addend with this exponent field only breaks ties.
const NEGLIGIBLE: u32 = SINGLE.bias() - 48;
/// And one with this field is not changed by the product.
const DOMINANT: u32 = SINGLE.bias() + 28;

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

    /// A sum, and what its rounding lost: Knuth's *two-sum*.
    fn sum_and_error(&self, b: &mut Builder, [x, y]: [Value; 2]) -> [Value; 2] {
        let sum = b.float_op(self.add, HOST, [x, y]);
        let y_share = self.difference(b, sum, x);
        let x_share = self.difference(b, sum, y_share);
        let errors = [self.difference(b, x, x_share), self.difference(b, y, y_share)];
        [sum, b.float_op(self.add, HOST, errors)]
    }

    /// A sum, whether the true sum differs, and whether that is nearer to zero. Neither holds for an
    /// infinity or a NaN.
    fn directed_sum(&self, b: &mut Builder, terms: [Value; 2], zero: Value) -> [Value; 3] {
        let [sum, error] = self.sum_and_error(b, terms);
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

fn sum_to_odd(b: &mut Builder, singles: [Value; 2]) -> Value {
    let [sum, inexact, inward] = SINGLES.directed_sum(b, singles, Value::ZERO);
    to_odd(b, sum, inexact, inward)
}

/// A multiply-add of halves, rounded to odd. Their product fits a single.
pub(super) fn half_fma(b: &mut Builder, [x, y, z]: [Value; 3]) -> Value {
    let product = b.fmul(HOST, x, y);
    sum_to_odd(b, [product, z])
}

/// A fused multiply-add of flushed singles, in singles: Dekker's exact product, and Boldo and
/// Melquiond's sum of three. It is scaled so that the product lies from 1 to 4, where nothing
/// underflows or overflows.
pub(super) fn fma_in_singles(b: &mut Builder, [x, y, z]: [Value; 3]) -> Value {
    let [x_field, y_field, z_field] = [x, y, z].map(|single| exponent_field(b, single));
    let fields = b.iadd(x_field, y_field);
    let scale = b.isub(fields, 2 * SINGLE.bias());
    let scaled_field = b.isub(z_field, scale);
    let field = b.smax(scaled_field, NEGLIGIBLE);
    let field = b.smin(field, DOMINANT);
    let (scaled, has_addend) = (with_exponent_field(b, z, field), b.ine(z_field, 0));
    let addend = b.select(has_addend, scaled, 0);

    let [product, product_error] = exact_product_of_digits(b, [x, y]);
    let [head, sum_error] = SINGLES.sum_and_error(b, [product, addend]);
    let tail = sum_to_odd(b, [sum_error, product_error]);
    let fused = scaled_back(b, [head, tail], scale);

    let size = b.iand(addend, !SIGN);
    let dominates = b.fcmp(HOST, AT_LEAST, size, DOMINANT << SINGLE.fraction_bits);
    let is_special = b.ieq(z_field, SINGLE.special_exponent());
    let stays = b.or(dominates, is_special);
    let finite = b.select(stays, z, fused);
    // The product of a zero, an infinity or a NaN is not rounded.
    let [x_rank, y_rank] = [x_field, y_field].map(|field| b.isub(field, 1));
    let rank = b.umax(x_rank, y_rank);
    let (is_finite, unrounded) = (b.ult(rank, SINGLE.special_exponent() - 1), b.fmul(HOST, x, y));
    let unfused = b.fadd(HOST, unrounded, z);
    b.select(is_finite, finite, unfused)
}

fn exponent_field(b: &mut Builder, single: Value) -> Value {
    b.uextract(single, SINGLE.fraction_bits, SINGLE.exponent_bits)
}

fn with_exponent_field(b: &mut Builder, single: Value, field: Value) -> Value {
    let (rest, placed) = (b.iand(single, !SINGLE.infinity()), b.shl(field, SINGLE.fraction_bits));
    b.ior(rest, placed)
}

/// The product of two singles without their exponents, and what its rounding lost.
fn exact_product_of_digits(b: &mut Builder, factors: [Value; 2]) -> [Value; 2] {
    let bias = b.word(SINGLE.bias());
    let digits = factors.map(|factor| with_exponent_field(b, factor, bias));
    let [xs, ys] = digits.map(|whole| {
        let upper = b.iand(whole, UPPER_DIGITS);
        [upper, b.fsub(HOST, whole, upper)]
    });
    let product = b.fmul(HOST, digits[0], digits[1]);
    let mut error = b.fneg(product);
    for x in xs {
        for y in ys {
            let partial = b.fmul(HOST, x, y);
            error = b.fadd(HOST, error, partial);
        }
    }
    [product, error]
}

/// The sum of two terms times two to the `scale`, flushed or made infinite.
fn scaled_back(b: &mut Builder, [head, tail]: [Value; 2], scale: Value) -> Value {
    let sum = b.fadd(HOST, head, tail);
    let field = exponent_field(b, sum);
    let (is_zero, field) = (b.ieq(field, 0), b.iadd(field, scale));
    let field = b.smax(field, u32::MAX);
    let field = b.smin(field, SINGLE.special_exponent());
    let (placed, fraction) = (b.shl(field, SINGLE.fraction_bits), b.iand(sum, FRACTION));
    let magnitude = b.ior(placed, fraction);

    // The threshold itself rounds to the least normal number, but nothing below it does.
    let excess = b.fsub(HOST, head, sum);
    let error = b.fadd(HOST, excess, tail);
    let outward = b.fmul(HOST, error, sum);
    let rounded_up = b.fcmp(HOST, Comparison::LESS, outward, 0);
    let threshold = b.select(rounded_up, SINGLE.least_normal(), FRACTION);
    let underflows = b.slt(magnitude, threshold);
    let vanishes = b.or(underflows, is_zero);
    let magnitude = b.smax(magnitude, SINGLE.least_normal());
    let magnitude = b.smin(magnitude, SINGLE.infinity());
    let (magnitude, sign) = (b.select(vanishes, 0, magnitude), b.iand(sum, SIGN));
    b.ior(magnitude, sign)
}

/// A fused multiply-add of flushed singles. Their product fits a double, and rounding the sum to odd
/// makes the second rounding as good as a first.
pub(super) fn fma_through_doubles(b: &mut Builder, operands: [Value; 3]) -> Value {
    let (doubles, zero) = (operands.map(|single| b.float_op(Op::FToD, HOST, [single])), b.long(0));
    let product = b.float_op(Op::DMul, HOST, [doubles[0], doubles[1]]);
    let [sum, inexact, inward] = DOUBLES.directed_sum(b, [product, doubles[2]], zero);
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
    let (magnitude, digits) = (b.iand(twice, !SIGN), b.imul(x, y));
    let rounded_up = b.uextract(digits, SINGLE.fraction_bits - 1, 1);
    let threshold = b.iadd(rounded_up, TWICE_THE_THRESHOLD);
    let is_normal = b.fcmp(HOST, AT_LEAST, magnitude, threshold);
    flushed_after_rounding(b, product, is_normal)
}

/// Flushes a result of the host, which may have flushed one that rounds up to the least normal number.
fn flushed_after_rounding(b: &mut Builder, single: Value, is_normal: Value) -> Value {
    let (tiny, sign) = (format::is_tiny(b, Wide::new(&[single])), b.iand(single, SIGN));
    let magnitude = b.select(is_normal, SINGLE.least_normal(), 0);
    let least = b.ior(sign, magnitude);
    b.select(tiny, least, single)
}
