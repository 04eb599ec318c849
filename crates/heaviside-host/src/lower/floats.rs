//! Short expansions from the host's own float operations.
//!
//! They need only that sums and products of normal numbers round to nearest. No denormal that
//! matters occurs in them, and no multiply-add.

use heaviside_ir::{Comparison, FloatMode, Op, Rounding, Value};
use heaviside_opt::Builder;

use super::format::{self, Format, SIGN};
use super::wide::Wide;

pub(super) const HOST: FloatMode = FloatMode::IEEE.with(FloatMode::HOST);

/// The bits by which a single's fraction is longer than a half's.
const DROPPED_BITS: u32 = Format::SINGLE.fraction_bits - Format::HALF.fraction_bits;
/// The bits of the single 1.0, less those of the half 1.0 in the same place.
const REBIAS: u32 = (Format::SINGLE.bias() - Format::HALF.bias()) << Format::SINGLE.fraction_bits;
const LEAST_DENORMAL_HALF: f32 = 1.0 / (1 << 24) as f32;
const LEAST_NORMAL_HALF: f32 = 1.0 / (1 << 14) as f32;

/// The host's minimum or maximum, which may take either of two zeros, put right.
pub(super) fn extreme(b: &mut Builder, op: Op, [x, y]: [Value; 2]) -> Value {
    // lavapipe simplifies a constant -0 here as if it were +0.
    let is_negative_zero = |operand: Value| b.as_word(operand) == Some(SIGN);
    if let Some([zero, other]) = [[x, y], [y, x]].into_iter().find(|it| is_negative_zero(it[0])) {
        let test =
            if op == Op::FMin { Comparison::LESS } else { Comparison::GREATER | Comparison::EQUAL };
        let wins = b.fcmp(HOST, test, other, Value::ZERO);
        return b.select(wins, other, zero);
    }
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
        let negated = b.op(Op::DNeg, [whole]);
        b.float_op(Op::DAdd, HOST, [sum, negated])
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

/// Widens two halves. The host's instruction may flush a denormal one, or lose an infinity or a NaN.
pub(super) fn unpack_with_denormals(b: &mut Builder, word: Value) -> Wide {
    Wide::from_fn(2, |place| {
        let start = 16 * place as u32;
        let magnitude = b.uextract(word, start, 15);
        let count = b.u_to_f(magnitude);
        let (denormal, top) = (b.fmul(HOST, count, LEAST_DENORMAL_HALF), b.shl(word, 16 - start));
        let is_finite = b.ult(magnitude, Format::HALF.infinity());
        let (aligned, bias) =
            (b.shl(magnitude, DROPPED_BITS), b.select(is_finite, REBIAS, 2 * REBIAS));
        let (normal, tiny) = (b.iadd(aligned, bias), b.ult(magnitude, Format::HALF.least_normal()));
        let (unsigned, sign) = (b.select(tiny, denormal, normal), b.iand(top, SIGN));
        b.ior(unsigned, sign)
    })
}
