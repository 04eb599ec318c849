//! Each operation as 32-bit integer operations on the words of its operands.

use heaviside_ir::{FloatMode, Inst, Op, Properties, Rounding, Ty, Value, match_op};
use heaviside_opt::Builder;

use super::expansion::{Expansion, result_words};
use super::format::{self, Format, SIGN};
use super::soft::Number;
use super::wide::Wide;
use crate::Context;

/// The words of the result, or the one bool. Operands that the mode flushes are flushed already.
pub(super) fn expand(b: &mut Builder, inst: &Inst, operands: [Wide; 3]) -> Wide {
    let [x, y, _] = operands;
    let one = |value: Value| Wide::new(&[value]);
    match_op!(inst.op, for |op| has_own_expansion(op), {
        Op::FNeg | Op::DNeg => format::negated(b, x),
        Op::FAbs | Op::DAbs => format::magnitude(b, x),
        Op::FSat => one(format::saturated(b, x[0])),
        Op::FMin | Op::DMin => format::extreme(b, true, [x, y]),
        Op::FMax | Op::DMax => format::extreme(b, false, [x, y]),
        Op::FCmp | Op::DCmp => one(format::compare(b, inst.comparison(), [x, y])),
        Op::FToLS | Op::FToLU | Op::DToLS | Op::DToLU => Number::from_float(b, x).truncated(b),
        Op::DToS | Op::DToU => one(Number::from_float(b, x).truncated(b)[0]),
        Op::PackHalves => {
            let rounding = inst.float_mode().rounding();
            let [low, high] =
                [x, y].map(|it| Number::from_float(b, it).rounded(b, Format::HALF, rounding)[0]);
            one(b.insert(low, high, 16, 16))
        },

        Op::Select => Wide::select(b, x[0], y, operands[2]),
        Op::LAdd => x.plus(b, y),
        Op::LSub => x.minus(b, y),
        Op::LMul => x.times(b, y, 2),
        Op::LSign => {
            let (zero, high) = (x.is_zero(b), b.sshr(x.top(), 31));
            let low = b.ior(high, 1);
            Wide::new(&[b.select(zero, 0, low), high])
        },
        Op::LShl => x.shifted_left(b, y[0]),
        Op::LUShr => x.shifted_right(b, y[0], Value::ZERO).0,
        Op::LSShr => {
            let sign = b.sshr(x.top(), 31);
            x.shifted_right(b, y[0], sign).0
        },
        Op::LEq => one(x.equals(b, y)),
        Op::LULt | Op::LSLt => one(x.is_below(b, y, inst.op == Op::LSLt)),
        Op::LUDivRem => divide(b, x, y),
        Op::FToD | Op::SToD | Op::UToD => rounded(b, inst, operands),
    } else rounded(b, inst, operands))
}

/// Whether some host or mode needs it expanded, and neither [`rounded`] nor [`division`] serves it.
const fn has_own_expansion(op: Op) -> bool {
    let is_shared =
        op.is(Properties::ROUNDS.union(Properties::INTEGRAL).union(Properties::DIVIDES));
    let may_be_lacking = op.is(Properties::FLOAT) || op.involves(Ty::I64) || op.involves(Ty::F64);
    op.is(Properties::FOLDS) && may_be_lacking && !is_shared
}

/// Whether the expansion is long enough to be a routine.
pub(super) fn is_routine(inst: &Inst) -> bool {
    let op = inst.op;
    let is_bits = op.is(Properties::SIGN) || matches!(op, Op::FSat | Op::FMin | Op::FMax);
    let is_words = op.makes(Ty::I64) && op.reads(Ty::I64);
    !(is_bits || is_words || op.makes(Ty::Bool) || op == Op::Select || is_directed_conversion(inst))
}

/// Whether it rounds an integer to a single in a direction, as each integer division begins by doing.
fn is_directed_conversion(inst: &Inst) -> bool {
    inst.op.converts_integer()
        && inst.op.makes(Ty::F32)
        && inst.float_mode().has(FloatMode::ROUNDING)
}

/// Such a conversion, which can neither overflow nor tie.
fn directed_single(b: &mut Builder, inst: &Inst, integer: Wide) -> Value {
    const FRACTION_BITS: u32 = Format::SINGLE.fraction_bits;
    const DROPPED_BITS: u32 = u32::BITS - 1 - FRACTION_BITS;
    let is_signed = matches!(inst.op, Op::SToF | Op::LSToF);
    let is_negative = if is_signed { integer.is_negative(b) } else { Value::FALSE };
    let magnitude = integer.negated_if(b, is_negative);
    let zeros = magnitude.leading_zeros(b);
    let top = magnitude.shifted_left(b, zeros).resized(b, 1)[0];
    // The leading bit adds one to the exponent, and so does a fraction that rounds up past its end.
    let exponent = b.isub(Format::SINGLE.bias() + integer.bits() - 2, zeros);
    let (exponent, fraction) = (b.shl(exponent, FRACTION_BITS), b.ushr(top, DROPPED_BITS));
    let truncated = b.iadd(exponent, fraction);
    let grows = match inst.float_mode().rounding() {
        Rounding::Up => b.not(is_negative),
        Rounding::Down => is_negative,
        _ => Value::FALSE,
    };
    let dropped = b.iand(top, (1 << DROPPED_BITS) - 1);
    let step = b.umin(dropped, 1);
    let step = b.select(grows, step, 0);
    let (rounded, sign) = (b.iadd(truncated, step), b.select(is_negative, SIGN, 0));
    let (signed, is_zero) = (b.ior(rounded, sign), integer.is_zero(b));
    b.select(is_zero, 0, signed)
}

const fn rounds_floats(op: Op) -> bool {
    op.is(Properties::ROUNDS) && !op.is(Properties::HALVES) && !op.converts_integer()
}

/// An operation that rounds once to a single or a double.
fn rounded(b: &mut Builder, inst: &Inst, [x, y, z]: [Wide; 3]) -> Wide {
    let (mode, rounding) = (inst.float_mode(), inst.float_mode().rounding());
    if is_directed_conversion(inst) {
        return Wide::new(&[directed_single(b, inst, x)]);
    }
    let is_signed = matches!(inst.op, Op::SToF | Op::SToD | Op::LSToF | Op::LSToD);
    let number = match_op!(inst.op, for |op| rounds_floats(op), {
        Op::FAdd | Op::FSub | Op::DAdd => {
            let y = if inst.op == Op::FSub { format::negated(b, y) } else { y };
            let [x, y] = [x, y].map(|term| Number::from_float(b, term));
            x.plus(b, y, rounding)
        },
        Op::FMul | Op::DMul => {
            let [x, y] = [x, y].map(|factor| Number::from_float(b, factor));
            x.times(b, y)
        },
        Op::FFma | Op::DFma => {
            let numbers = [x, y, z].map(|operand| Number::from_float(b, operand));
            Number::fused(b, mode, numbers)
        },
        Op::FToD | Op::DToF => Number::from_float(b, x),
    } else Number::from_integer(b, x, is_signed));
    if result_words(inst) == Format::DOUBLE.words() {
        return number.rounded(b, Format::DOUBLE, rounding);
    }
    let single = number.rounded(b, Format::SINGLE, rounding);
    if mode.has(FloatMode::FLUSH) { single.with_top(format::flushed(b, single[0])) } else { single }
}

/// The quotient and then the remainder, by long division. The dividend leaves the low half of four
/// words bit by bit, and the quotient takes its place. A zero divisor goes in every time.
fn divide(b: &mut Builder, dividend: Wide, divisor: Wide) -> Wide {
    const WORDS: usize = 4;
    let first = b.variables(Value::ZERO, WORDS + 1);
    let rounds = first.plus(WORDS);
    let assign = |b: &mut Builder, words: &[Value]| {
        words.iter().enumerate().for_each(|(place, &word)| b.set(first.plus(place), word));
    };
    let state = |b: &Builder| Wide::from_fn(WORDS, |place| b.get(first.plus(place)));

    assign(b, &dividend);
    b.begin_loop((0..=WORDS).map(|place| first.plus(place)));
    let done = b.ieq(b.get(rounds), dividend.bits());
    b.break_if(done);
    let shifted = state(b).shifted_left(b, 1);
    let remainder = Wide::new(&shifted[2..]);
    let (too_small, reduced) = (remainder.is_below(b, divisor, false), remainder.minus(b, divisor));
    let taken = Wide::new(&[b.ior(shifted[0], 1), shifted[1], reduced[0], reduced[1]]);
    let next = Wide::select(b, too_small, shifted, taken);
    assign(b, &next);
    let counted = b.iadd(b.get(rounds), 1);
    b.set(rounds, counted);
    b.begin_continuing();
    b.end_loop();
    state(b)
}

/// Any division with one result, around a call that divides the magnitudes.
pub(super) fn division(cx: &mut Context, op: Op, [dividend, divisor]: [Wide; 2]) -> Wide {
    let signed = matches!(op, Op::LSDiv | Op::LSRem | Op::LSMod);
    let [(x, x_negative), (y, y_negative)] = [dividend, divisor].map(|operand| {
        let negative = if signed { operand.is_negative(cx.b) } else { Value::FALSE };
        (operand.negated_if(cx.b, negative), negative)
    });
    let both = Expansion::exact(Op::LUDivRem).apply(cx, &[x, y]);
    let b = &mut *cx.b;
    let (quotient, remainder) = (Wide::new(&both[..2]), Wide::new(&both[2..]));
    let opposed = b.xor(x_negative, y_negative);
    let remainder = remainder.negated_if(b, x_negative);
    match op {
        Op::LUDiv | Op::LSDiv => {
            let by_zero = divisor.is_zero(b);
            let negative = b.select(by_zero, Value::FALSE, opposed);
            quotient.negated_if(b, negative)
        }
        Op::LSMod => {
            let exact = remainder.is_zero(b);
            let wraps = b.select(exact, Value::FALSE, opposed);
            let wrapped = remainder.plus(b, divisor);
            Wide::select(b, wraps, wrapped, remainder)
        }
        _ => remainder,
    }
}
