//! The range of each operation's result, from those of its operands.

use heaviside_ir::{Function, Inst, Interface, Op, Value};

use super::interval::{Interval, Sign};
use super::sum::Sum;
use super::{Finding, Ranges};
use crate::known;

/// What is learnt of a word.
pub(super) enum Outcome {
    Within(Interval),
    Same(Value),
    Sum(Sum),
    /// A shift that drops no bit of any term.
    Quotient(Sum),
}

/// The bits up to the highest of a number.
fn possible_bits(greatest: i64) -> i64 {
    u32::MAX.unbounded_shr((greatest as u32).leading_zeros()).into()
}

impl Ranges {
    /// Notes what follows for the result of an operation.
    pub(super) fn operate(&mut self, function: &Function, interface: &Interface, value: Value) {
        let Some(outcome) = self.outcome(function, interface, value) else { return };
        let (finding, interval, sum) = match outcome {
            Outcome::Within(interval) => (Finding::Nothing, interval, None),
            Outcome::Same(other) => {
                let sum = self.sum(function, other);
                (Finding::Same(other), self.here(function, other), Some(sum))
            }
            Outcome::Sum(sum) => (Finding::Nothing, self.total(&sum), Some(sum)),
            Outcome::Quotient(sum) => (Finding::Sum, self.total(&sum), Some(sum)),
        };
        let place = &mut self.places[value.index()];
        place.interval = interval;
        place.finding = interval.as_word().map_or(finding, Finding::Word);
        let sum = interval.as_word().map(Sum::of_word).or(sum);
        place.sum = sum.is_some().then_some(self.sums.len() as u32);
        self.sums.extend(sum);
    }

    fn outcome(&self, function: &Function, interface: &Interface, value: Value) -> Option<Outcome> {
        let Inst { op, args: [a, b, c], .. } = function[value];
        let (of, sum) = (|it: Value| self.here(function, it), |it: Value| self.sum(function, it));
        let unsigned = |it: Value| of(it).ends(Sign::Unsigned);
        let within = |low: i64, high: i64| Outcome::Within(Interval::new(low, high));
        let combined = |first: Value, factor: i32, second: Value| {
            let apart = || of(first).plus(of(second).times(Interval::only(factor as u32)));
            sum(first)
                .plus(factor, &sum(second))
                .map_or_else(|| Outcome::Within(apart()), Outcome::Sum)
        };
        // A larger count gives any result.
        let counts = || Some(unsigned(b)).filter(|counts| counts[1] < 32);
        Some(match op {
            Op::IAdd => combined(a, 1, b),
            Op::ISub => combined(a, -1, b),
            Op::INeg => combined(Value::ZERO, -1, a),
            Op::IMul => match of(b).as_word() {
                Some(factor) => combined(Value::ZERO, factor as i32, a),
                None => Outcome::Within(of(a).times(of(b))),
            },
            Op::Shl => match counts()? {
                [least, most] if least == most => combined(Value::ZERO, 1 << least, a),
                [least, most] => Outcome::Within(of(a).times(Interval::new(1 << least, 1 << most))),
            },
            Op::UShr | Op::SShr => {
                let sign = if op == Op::UShr { Sign::Unsigned } else { Sign::Signed };
                let ([least, most], [low, high]) = (counts()?, of(a).ends(sign));
                let whole = Some(sum(a)).filter(|whole| least == most && self.fits(whole, sign));
                match whole.and_then(|whole| whole.shifted_right(least as u32)) {
                    Some(quotient) => Outcome::Quotient(quotient),
                    None => {
                        within((low >> least).min(low >> most), (high >> least).max(high >> most))
                    }
                }
            }
            Op::UMulHi => {
                let (a, b) = (unsigned(a), unsigned(b));
                let [low, high] = [0, 1].map(|end| ((a[end] as u64 * b[end] as u64) >> 32) as i64);
                within(low, high)
            }
            Op::IAnd => match (unsigned(a)[1], unsigned(b)) {
                (most, [mask, same]) if mask == same && possible_bits(most) & !mask == 0 => {
                    Outcome::Same(a)
                }
                (most, [_, other]) => within(0, most.min(other)),
            },
            Op::IOr | Op::IXor => within(0, possible_bits(unsigned(a)[1] | unsigned(b)[1])),
            Op::UMin | Op::UMax | Op::SMin | Op::SMax => {
                let sign =
                    if matches!(op, Op::UMin | Op::UMax) { Sign::Unsigned } else { Sign::Signed };
                let is_min = matches!(op, Op::UMin | Op::SMin);
                match (of(a).ends(sign), of(b).ends(sign)) {
                    (x, y) if x[1] <= y[0] => Outcome::Same(if is_min { a } else { b }),
                    (x, y) if y[1] <= x[0] => Outcome::Same(if is_min { b } else { a }),
                    (x, y) if is_min => within(x[0].min(y[0]), x[1].min(y[1])),
                    (x, y) => within(x[0].max(y[0]), x[1].max(y[1])),
                }
            }
            Op::Select => match self.decide(function, a) {
                Some(holds) => Outcome::Same(if holds { b } else { c }),
                None => Outcome::Within(of(b).hull(of(c))),
            },
            Op::Input | Op::LaneId | Op::UExtract | Op::Insert | Op::CountOnes => {
                within(0, known::address_bound(function, interface, value).into())
            }
            _ => return None,
        })
    }
}
