//! Float operations, in software: an emulator's thread may have changed the CPU's float modes.

use std::cmp::Ordering;

use rustc_apfloat::ieee::{Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert, Round, Status};

use crate::{Comparison, FloatMode, Inst, Op, Properties, Rounding, Ty};

const fn folds_floats(op: Op) -> bool {
    op.is(Properties::FOLDS) && (op.involves(Ty::F32) || op.involves(Ty::F64))
}

pub(super) fn evaluate(inst: &Inst, operands: [u64; 3]) -> Option<u64> {
    let mode = inst.float_mode();
    let round = direction(mode.rounding());
    let [a, b, _] = operands;
    let single = |bits: u64| flushed(Single::from_bits(bits.into()), mode);
    let double = |bits: u64| Double::from_bits(bits.into());
    Some(match_op!(inst.op, for |op| folds_floats(op), {
        Op::FNeg => a ^ 1 << 31,
        Op::FAbs => a & !(1 << 31),
        Op::DNeg => a ^ 1 << 63,
        Op::DAbs => a & !(1 << 63),
        Op::FCmp => compare(single(a), single(b), inst.comparison()),
        Op::DCmp => compare(double(a), double(b), inst.comparison()),
        Op::FFma if mode.has(FloatMode::HALVES) => bits(fma_to_odd(operands.map(single))),
        Op::FAdd | Op::FSub | Op::FMul | Op::FFma | Op::FMin | Op::FMax | Op::FSat | Op::FRound => {
            bits(flushed(arithmetic(inst.op, operands.map(single), round), mode))
        },
        Op::DAdd | Op::DMul | Op::DFma | Op::DMin | Op::DMax | Op::DRound => {
            bits(arithmetic(inst.op, operands.map(double), round))
        },
        Op::PackHalves | Op::HPack => {
            let half = |word| bits::<Half>(convert(single(word), round));
            half(a) | half(b) << 16
        },
        Op::FToD => bits::<Double>(convert(single(a), round)),
        Op::DToF => bits(flushed(convert(double(a), round), mode)),
        Op::FToS => truncate(single(a), 32, true)?,
        Op::FToU => truncate(single(a), 32, false)?,
        Op::FToLS => truncate(single(a), 64, true)?,
        Op::FToLU => truncate(single(a), 64, false)?,
        Op::DToS => truncate(double(a), 32, true)?,
        Op::DToU => truncate(double(a), 32, false)?,
        Op::DToLS => truncate(double(a), 64, true)?,
        Op::DToLU => truncate(double(a), 64, false)?,
        Op::SToF => bits(Single::from_i128_r((a as i32).into(), round).value),
        Op::LSToF => bits(Single::from_i128_r((a as i64).into(), round).value),
        Op::UToF | Op::LUToF => bits(Single::from_u128_r(a.into(), round).value),
        Op::SToD => bits(Double::from_i128_r((a as i32).into(), round).value),
        Op::LSToD => bits(Double::from_i128_r((a as i64).into(), round).value),
        Op::UToD | Op::LUToD => bits(Double::from_u128_r(a.into(), round).value),
    } else return None))
}

/// The 32-bit float with the value of a half, as [`Op::UnpackHalves`] gives it.
pub fn widen_half(half: u16) -> u32 {
    bits::<Single>(convert(Half::from_bits(half.into()), Round::NearestTiesToEven)) as u32
}

pub(super) fn arithmetic<F: Float>(op: Op, [a, b, c]: [F; 3], round: Round) -> F {
    match op {
        Op::FAdd | Op::DAdd => a.add_r(b, round).value,
        Op::FSub => a.sub_r(b, round).value,
        Op::FMul | Op::DMul => a.mul_r(b, round).value,
        Op::FFma | Op::DFma => a.mul_add_r(b, c, round).value,
        Op::FMin | Op::DMin => extreme(a, b, Ordering::Less),
        Op::FMax | Op::DMax => extreme(a, b, Ordering::Greater),
        Op::FSat => {
            let one = F::from_u128(1).value;
            extreme(extreme(a, F::ZERO, Ordering::Greater), one, Ordering::Less)
        }
        _ => a.round_to_integral(round).value,
    }
}

/// Rounding to odd keeps enough that a second rounding, to a half, is as good as the first.
fn fma_to_odd([a, b, c]: [Single; 3]) -> Single {
    let result = a.mul_add_r(b, c, Round::TowardZero);
    Single::from_bits(result.value.to_bits() | u128::from(result.status.contains(Status::INEXACT)))
}

fn extreme<F: Float>(a: F, b: F, wanted: Ordering) -> F {
    match a.partial_cmp(&b) {
        None if a.is_nan() => b,
        None => a,
        Some(order) if order.then(b.is_negative().cmp(&a.is_negative())) == wanted => a,
        Some(_) => b,
    }
}

pub(super) fn compare<F: Float>(a: F, b: F, comparison: Comparison) -> u64 {
    let outcome = match a.partial_cmp(&b) {
        Some(Ordering::Less) => Comparison::LESS,
        Some(Ordering::Equal) => Comparison::EQUAL,
        Some(Ordering::Greater) => Comparison::GREATER,
        None => Comparison::UNORDERED,
    };
    comparison.contains(outcome).into()
}

fn truncate<F: Float>(float: F, width: usize, signed: bool) -> Option<u64> {
    let result = if signed {
        float.to_i128_r(width, Round::TowardZero, &mut false).map(|integer| integer as u64)
    } else {
        float.to_u128_r(width, Round::TowardZero, &mut false).map(|integer| integer as u64)
    };
    (!result.status.contains(Status::INVALID_OP)).then_some(result.value & u64::MAX >> (64 - width))
}

fn convert<From: FloatConvert<To>, To: Float>(float: From, round: Round) -> To {
    float.convert_r(round, &mut false).value
}

fn flushed(float: Single, mode: FloatMode) -> Single {
    let flush = mode.has(FloatMode::FLUSH) && float.is_denormal();
    if flush { Single::ZERO.copy_sign(float) } else { float }
}

/// Every NaN that the guest makes has all bits but the sign set.
pub(super) fn bits<F: Float>(float: F) -> u64 {
    if float.is_nan() { u64::MAX >> (65 - F::BITS) } else { float.to_bits() as u64 }
}

const fn direction(rounding: Rounding) -> Round {
    match rounding {
        Rounding::Nearest => Round::NearestTiesToEven,
        Rounding::Down => Round::TowardNegative,
        Rounding::Up => Round::TowardPositive,
        Rounding::Zero => Round::TowardZero,
    }
}
