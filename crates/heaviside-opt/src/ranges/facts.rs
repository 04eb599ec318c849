//! What conditions say of ranges, and what ranges say of conditions.

use heaviside_ir::{Function, Inst, Op, Value};

use super::Ranges;
use super::interval::{Interval, Sign};
use crate::known::inverse_comparison;

/// How far into a condition's connectives a question looks.
const DEPTH: u32 = 3;

/// The sign of an ordering comparison, and by how much its second operand must exceed its first.
const fn ordering(op: Op) -> Option<(Sign, i64)> {
    match op {
        Op::ULt => Some((Sign::Unsigned, 1)),
        Op::ULe => Some((Sign::Unsigned, 0)),
        Op::SLt => Some((Sign::Signed, 1)),
        Op::SLe => Some((Sign::Signed, 0)),
        _ => None,
    }
}

impl Ranges {
    /// The truth that `condition` is sure to have here.
    pub(super) fn decide(&self, function: &Function, condition: Value) -> Option<bool> {
        self.decide_within(function, condition, DEPTH)
    }

    fn decide_within(&self, function: &Function, condition: Value, depth: u32) -> Option<bool> {
        let Inst { op, args: [a, b, _], .. } = function[condition];
        let operand = |it: Value| self.decide_within(function, it, depth.checked_sub(1)?);
        match op {
            Op::Not => operand(a).map(|holds| !holds),
            Op::And | Op::Or => {
                let (settling, operands) = (Some(op == Op::Or), [operand(a), operand(b)]);
                if operands.contains(&settling) { settling } else { operands[0].and(operands[1]) }
            }
            _ => {
                let (sign, gap) = ordering(op)?;
                let [a, b] = [a, b].map(|it| self.here(function, it).ends(sign));
                (a[1] + gap <= b[0]).then_some(true).or((a[0] + gap > b[1]).then_some(false))
            }
        }
    }

    /// Narrows ranges to fit `condition` having this truth, until they are [restored](Self::restore).
    pub(super) fn assume(&mut self, function: &Function, condition: Value, holds: bool) {
        self.assume_within(function, condition, holds, DEPTH);
    }

    fn assume_within(&mut self, function: &Function, condition: Value, holds: bool, depth: u32) {
        let inst = function[condition];
        match (inst.op, depth.checked_sub(1)) {
            (Op::Not, Some(depth)) => self.assume_within(function, inst.args[0], !holds, depth),
            (Op::And | Op::Or, Some(depth)) if holds == (inst.op == Op::And) => {
                self.assume_within(function, inst.args[0], holds, depth);
                self.assume_within(function, inst.args[1], holds, depth);
            }
            _ if holds => self.assume_comparison(function, inst),
            _ => inverse_comparison(inst)
                .into_iter()
                .for_each(|it| self.assume_comparison(function, it)),
        }
    }

    fn assume_comparison(&mut self, function: &Function, inst: Inst) {
        let [a, b, _] = inst.args;
        if inst.op == Op::IEq {
            self.narrow(function, a, self.here(function, b));
        } else if let Some((sign, gap)) = ordering(inst.op) {
            let ([least, _], [_, greatest]) =
                (self.here(function, a).ends(sign), self.here(function, b).ends(sign));
            self.narrow(function, a, Interval::new(sign.least(), greatest - gap));
            self.narrow(function, b, Interval::new(least + gap, sign.greatest()));
        }
    }

    /// Notes that `value` lies in `interval`. If it is a multiple of one other value, that narrows too.
    fn narrow(&mut self, function: &Function, value: Value, interval: Interval) {
        if function[value].op == Op::Const {
            return;
        }
        let narrowed = self.here(function, value).meet(interval);
        self.replace(value, narrowed);
        if let Some(sum) = self.own_sum(value)
            && let [(term, factor @ 1..)] = sum.terms[..]
            && self.fits(sum, Sign::Signed)
        {
            let [low, high] = narrowed.ends(Sign::Signed).map(|it| it - i64::from(sum.constant));
            let factor = i64::from(factor);
            let terms = Interval::new(-(-low).div_euclid(factor), high.div_euclid(factor));
            self.replace(term, self.places[term.index()].interval.meet(terms));
        }
    }

    fn replace(&mut self, value: Value, interval: Interval) {
        let before = std::mem::replace(&mut self.places[value.index()].interval, interval);
        self.assumed.push((value, before));
    }

    /// Forgets what has been assumed since the innermost construct opened.
    pub(super) fn restore(&mut self) {
        for (value, before) in self.assumed.drain(self.open.last().copied().unwrap_or(0)..).rev() {
            self.places[value.index()].interval = before;
        }
    }
}
