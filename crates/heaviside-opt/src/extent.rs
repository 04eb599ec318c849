//! The numbers that a float can be, as far as the few instructions before it tell.

use heaviside_ir::{Op, Port, PortKind, Value};

use crate::Builder;

/// How far into operands a question looks.
const DEPTH: u32 = 6;
/// No host has a target that is nearly as large.
const MAX_WINDOW_COORDINATE: f64 = (1 << 24) as f64;
/// More than a product and a sum can be off, relative to their operands, in any direction of rounding.
const ROUNDING_ERROR: f64 = 1.0 / (1 << 20) as f64;

/// Bounds on a 32-bit float. A denormal may count as zero, so each bound holds for both.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Extent {
    /// No number is less.
    pub low: f64,
    /// No number is greater.
    pub high: f64,
    /// Whether it may be no number at all.
    pub may_be_nan: bool,
}

impl Extent {
    /// What is known of any float.
    pub const ANY: Self = Self { low: f64::NEG_INFINITY, high: f64::INFINITY, may_be_nan: true };

    const fn numbers(low: f64, high: f64) -> Self {
        Self { low, high, may_be_nan: false }
    }

    fn of_constant(number: f32) -> Self {
        match f64::from(number) {
            _ if number.is_nan() => Self::ANY,
            tiny if number.is_subnormal() => Self::numbers(tiny.min(0.0), tiny.max(0.0)),
            exact => Self::numbers(exact, exact),
        }
    }

    fn magnitude(self) -> f64 {
        self.low.abs().max(self.high.abs())
    }

    fn negated(self) -> Self {
        Self { low: -self.high, high: -self.low, ..self }
    }

    /// A NaN loses to a number, so the other operand then decides alone.
    fn minimum(self, other: Self) -> Self {
        let limit = |it: Self| if it.may_be_nan { f64::INFINITY } else { it.high };
        Self {
            low: self.low.min(other.low),
            high: limit(self).min(limit(other)).min(self.high.max(other.high)),
            may_be_nan: self.may_be_nan && other.may_be_nan,
        }
    }

    /// `self * factor + addend`, rounded once or twice. Only finite operands give bounds.
    fn multiply_add(self, factor: Self, addend: Self) -> Self {
        let size = self.magnitude() * factor.magnitude() + addend.magnitude();
        if size.is_nan() || size > f64::from(f32::MAX) / 2.0 {
            return Self::ANY;
        }
        let corners = [self.low, self.high].map(|it| [it * factor.low, it * factor.high]);
        let corners = corners.into_iter().flatten();
        let low = corners.clone().fold(f64::INFINITY, f64::min) + addend.low;
        let high = corners.fold(f64::NEG_INFINITY, f64::max) + addend.high;
        let error = size * ROUNDING_ERROR + f64::from(f32::MIN_POSITIVE);
        Self {
            low: low - error,
            high: high + error,
            may_be_nan: self.may_be_nan || factor.may_be_nan || addend.may_be_nan,
        }
    }
}

impl Builder {
    /// Bounds on a value that is read as a 32-bit float.
    pub fn extent(&self, value: Value) -> Extent {
        if self.optimizes() { self.extent_within(value, DEPTH) } else { Extent::ANY }
    }

    fn extent_within(&self, value: Value, depth: u32) -> Extent {
        if let Some(bits) = self.as_word(value) {
            return Extent::of_constant(f32::from_bits(bits));
        }
        let (inst, Some(depth)) = (self.inst(value), depth.checked_sub(1)) else {
            return Extent::ANY;
        };
        let of = |operand: usize| self.extent_within(inst.args[operand], depth);
        // An operand with no bounds settles the matter, and spares the look at the others.
        let bounded = |operand: usize| Some(of(operand)).filter(|it| it.magnitude().is_finite());
        let (zero, one) = (Extent::numbers(0.0, 0.0), Extent::numbers(1.0, 1.0));
        let rounded = |low: f64, high: f64| Extent::numbers(low, high).multiply_add(one, zero);
        let extent = || {
            Some(match inst.op {
                Op::Input
                    if matches!(
                        Port::of(&inst),
                        Port { kind: PortKind::FragCoord, index: 0 | 1 }
                    ) =>
                {
                    Extent::numbers(0.0, MAX_WINDOW_COORDINATE)
                }
                Op::FSat => Extent::numbers(0.0, 1.0),
                Op::FNeg => of(0).negated(),
                Op::FAbs => {
                    let signed = of(0);
                    Extent { low: 0.0, high: signed.magnitude(), ..signed }
                }
                Op::FMin => of(0).minimum(of(1)),
                Op::FMax => of(0).negated().minimum(of(1).negated()).negated(),
                Op::FRound => {
                    let exact = of(0);
                    Extent { low: exact.low.floor(), high: exact.high.ceil(), ..exact }
                }
                Op::Select => {
                    let (a, b) = (bounded(1)?, bounded(2)?);
                    let may_be_nan = a.may_be_nan || b.may_be_nan;
                    Extent { low: a.low.min(b.low), high: a.high.max(b.high), may_be_nan }
                }
                Op::UToF | Op::SToF => match self.upper_bound(inst.args[0]) {
                    bound if inst.op == Op::UToF || bound <= i32::MAX as u32 => {
                        rounded(0.0, bound.into())
                    }
                    _ => rounded(i32::MIN.into(), i32::MAX.into()),
                },
                Op::FAdd => bounded(1)?.multiply_add(one, bounded(0)?),
                Op::FSub => bounded(1)?.negated().multiply_add(one, bounded(0)?),
                Op::FMul => bounded(1)?.multiply_add(bounded(0)?, zero),
                Op::FFma => bounded(1)?.multiply_add(bounded(0)?, bounded(2)?),
                _ => return None,
            })
        };
        extent().unwrap_or(Extent::ANY)
    }
}

#[cfg(test)]
mod tests {
    use heaviside_ir::{FloatMode, Inst, Rounding, evaluate};

    use super::*;

    const EDGES: [f32; 10] = [
        0.0,
        -1e-40,
        1.0,
        -0.3,
        255.5,
        16_777_217.0,
        -3e38,
        f32::INFINITY,
        f32::NEG_INFINITY,
        f32::NAN,
    ];

    /// Each operand is a choice of two edges, and the extent must hold for every choice.
    #[test]
    fn an_extent_holds_every_result() {
        use Op::*;
        let pairs = || EDGES.into_iter().flat_map(|a| EDGES.map(|b| [a, b]));
        let modes = [FloatMode::new(Rounding::Up, false), FloatMode::new(Rounding::Down, true)];
        let operations =
            [FAdd, FSub, FMul, FMin, FMax].into_iter().flat_map(|op| modes.map(|it| (op, it)));
        for (op, mode) in operations {
            for (first, second) in pairs().flat_map(|a| pairs().step_by(7).map(move |b| (a, b))) {
                let mut b = Builder::default();
                let conditions = [FrontFacing, IsHelper].map(|op| b.op(op, []));
                let x = b.select(conditions[0], first[0], first[1]);
                let y = b.select(conditions[1], second[0], second[1]);
                let result = b.float_op(op, mode, [x, y]);
                let extent = b.extent(result);
                for operands in first.into_iter().flat_map(|x| second.map(|y| [x, y, 0.0])) {
                    let inst = Inst::new(op, []).with_mods(mode.0);
                    let bits = evaluate(&inst, operands.map(|it| it.to_bits().into())).unwrap();
                    let number = f64::from(f32::from_bits(bits as u32));
                    let is_within = (extent.low..=extent.high).contains(&number);
                    assert!(
                        is_within || number.is_nan() && extent.may_be_nan,
                        "{op:?} {operands:?}"
                    );
                }
            }
        }
    }
}
