//! The GPU's rules for floats, over any format.

use heaviside_isa::modifiers::{Denormals, FloatCompare, Rounding};
use rustc_apfloat::ieee::{Double, Half, Quad, Single};
use rustc_apfloat::{Float, FloatConvert, Round, Status};

use crate::thread::Flags;

pub const NEAREST: Round = Round::NearestTiesToEven;

/// The direction in the low two bits of any of the rounding fields.
pub fn direction(code: u32) -> Round {
    [NEAREST, Round::TowardNegative, Round::TowardPositive, Round::TowardZero][code as usize % 4]
}

pub fn round(rounding: Rounding) -> Round {
    direction(rounding as u32)
}

pub trait Soft: Float + FloatConvert<Quad> {
    fn of(bits: impl Into<u128>) -> Self {
        Self::from_bits(bits.into())
    }

    /// The bits of a result. Every NaN that the GPU makes has all bits but the sign set.
    fn result(self) -> u64 {
        if self.is_nan() { u64::MAX >> (65 - Self::BITS) } else { self.to_bits() as u64 }
    }

    fn one() -> Self {
        Self::from_u128(1).value
    }

    fn signed(self, abs: bool, neg: bool) -> Self {
        let value = if abs { self.abs() } else { self };
        if neg { -value } else { value }
    }

    fn flushed(self, flush: bool) -> Self {
        if flush && self.is_denormal() { Self::ZERO.copy_sign(self) } else { self }
    }

    fn saturated(self, saturate: bool) -> Self {
        if saturate { self.extreme(Self::ZERO, false).extreme(Self::one(), true) } else { self }
    }

    /// The minimum or maximum. A NaN loses to a number, and -0 is below +0.
    fn extreme(self, other: Self, min: bool) -> Self {
        let below = self < other || self == other && self.is_negative();
        if other.is_nan() || !self.is_nan() && below == min { self } else { other }
    }

    fn compares(self, other: Self, comparison: FloatCompare) -> bool {
        let outcome = self.partial_cmp(&other).map_or(3, |order| order as i32 + 1);
        comparison as u32 >> outcome & 1 != 0
    }

    /// Zero and sign together stand for a NaN.
    fn flags(self) -> Flags {
        let zero = self.is_zero() || self.is_nan();
        Flags { zero, sign: self < Self::ZERO || self.is_nan(), ..Flags::default() }
    }

    /// The same value, in a format that holds those of all the others.
    fn widened(self) -> Quad {
        self.convert(&mut false).value
    }
}

impl Soft for Half {}
impl Soft for Single {}
impl Soft for Double {}
impl Soft for Quad {}

pub fn narrowed<F: Float>(value: Quad, round: Round) -> F
where
    Quad: FloatConvert<F>,
{
    value.convert_r(round, &mut false).value
}

/// Two factors that are already flushed. With `FMZ`, a zero makes both +0.
pub fn factors<F: Soft>(a: F, b: F, denormals: Denormals) -> (F, F) {
    let vanishes = denormals == Denormals::Fmz && (a.is_zero() || b.is_zero());
    if vanishes { (F::ZERO, F::ZERO) } else { (a, b) }
}

/// `a * b + c`, rounded to odd, so that narrowing it rounds as if for the first time.
pub fn fused(a: Quad, b: Quad, c: Quad) -> Quad {
    let sum = a.mul_add_r(b, c, Round::TowardZero);
    Quad::of(sum.value.to_bits() | u128::from(sum.status.contains(Status::INEXACT)))
}
