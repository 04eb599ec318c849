//! Rules for conditions and selects.

use std::num::NonZeroU32;

use heaviside_ir::{Inst, Op, Size, Value, evaluate};

use crate::Builder;
use crate::known::{are_inverse, inverse_comparison};

/// A number that a condition shares with its plain inverse, and with few other conditions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Subject(NonZeroU32);

impl Builder {
    pub(crate) fn subject(&self, mut condition: Value) -> Subject {
        if let Some([inverse, ..]) = self.matches(condition, Op::Not) {
            condition = inverse;
        }
        let [a, b, _] = self.inst(condition).args;
        Subject(NonZeroU32::MIN | ((a.index() + b.index()) << 1) as u32)
    }

    pub(super) fn simplify_not(&mut self, a: Value) -> Option<Value> {
        match self.matches(a, Op::Not) {
            Some([original, ..]) => Some(original),
            None => inverse_comparison(self.inst(a)).map(|inverse| self.number(inverse)),
        }
    }

    pub(super) fn simplify_connective(&mut self, op: Op, a: Value, b: Value) -> Option<Value> {
        match (op, b) {
            (Op::And, Value::TRUE) | (Op::Or | Op::Xor, Value::FALSE) => Some(a),
            (Op::And, Value::FALSE) | (Op::Or, Value::TRUE) => Some(b),
            (Op::Xor, Value::TRUE) => Some(self.not(a)),
            _ if a == b => Some(if op == Op::Xor { Value::FALSE } else { a }),
            _ => are_inverse(self.function(), a, b).then(|| Value::of_bool(op != Op::And)),
        }
    }

    #[inline(always)]
    pub(super) fn simplify_select(&mut self, select: &Inst) -> Option<Value> {
        let [condition, a, b] = select.args;
        match self.with_known_value(condition) {
            Value::TRUE => return Some(a),
            Value::FALSE => return Some(b),
            _ if a == b => return Some(a),
            _ => {}
        }
        let [condition, a, b] =
            self.matches(condition, Op::Not).map_or(select.args, |[inverse, ..]| [inverse, b, a]);
        let (a, b) = (self.assuming(a, condition, true), self.assuming(b, condition, false));
        if self.may_be_ramp(a, b)
            && let Some(ramp) = self.ramp(condition, a, b)
        {
            return Some(ramp);
        }
        match (a, b) {
            _ if a == b => Some(a),
            (Value::TRUE, _) => Some(self.or(condition, b)),
            (_, Value::FALSE) => Some(self.and(condition, a)),
            (Value::FALSE, Value::TRUE) => Some(self.not(condition)),
            _ if (condition, a, b) == select.args.into() => None,
            _ => Some(self.number(Inst { args: [condition, a, b], ..*select })),
        }
    }

    /// What `value` is wherever `condition` has this truth: it sees through a select on that
    /// condition.
    #[inline(always)]
    pub fn assuming(&self, value: Value, condition: Value, holds: bool) -> Value {
        let inst = &self.function()[value];
        match inst.op {
            Op::Select if inst.args[0] == condition => inst.args[if holds { 1 } else { 2 }],
            _ if value == condition => Value::of_bool(holds),
            _ => value,
        }
    }

    fn may_be_ramp(&self, a: Value, b: Value) -> bool {
        self.has_exact_extremes && (a == Value::ZERO) != (b == Value::ZERO)
    }

    /// Whether [`simplify_select`](Self::simplify_select) surely has nothing to do, for operands that
    /// are no selects on the condition.
    #[inline]
    pub(crate) fn is_settled_select(&mut self, condition: Value, a: Value, b: Value) -> bool {
        self.inst(a).size() == Some(Size::B32)
            && a != b
            && !self.may_be_ramp(a, b)
            && !matches!(self.inst(condition).op, Op::Const | Op::Not)
            && self.with_known_value(condition) == condition
    }

    /// The condition and the two constants of a select between 32-bit constants.
    pub fn constant_select(&self, value: Value) -> Option<(Value, u32, u32)> {
        let [condition, a, b] = self.matches(value, Op::Select)?;
        let is_word = self.inst(value).size() == Some(Size::B32);
        is_word.then_some((condition, self.as_word(a)?, self.as_word(b)?))
    }

    pub(super) fn simplify_comparison(&mut self, op: Op, a: Value, b: Value) -> Option<Value> {
        let holds =
            |a: u32, b: u32| evaluate(&Inst::new(op, []), [a.into(), b.into(), 0]) == Some(1);
        if a == b {
            return Some(Value::of_bool(holds(0, 0)));
        }
        let (condition, then, otherwise) = match (self.as_word(a), self.as_word(b)) {
            (_, Some(0)) if op == Op::ULt => return Some(Value::FALSE),
            (Some(0), _) if op == Op::ULe => return Some(Value::TRUE),
            (_, Some(limit)) if op == Op::ULt && self.upper_bound(a) < limit => {
                return Some(Value::TRUE);
            }
            (Some(limit), _) if op == Op::ULe && self.upper_bound(b) < limit => {
                return Some(Value::FALSE);
            }
            (_, Some(limit)) => {
                let (condition, x, y) = self.constant_select(a)?;
                (condition, holds(x, limit), holds(y, limit))
            }
            (Some(limit), _) => {
                let (condition, x, y) = self.constant_select(b)?;
                (condition, holds(limit, x), holds(limit, y))
            }
            _ if matches!(op, Op::IEq | Op::INe) => {
                let ((first, x, y), (second, z, w)) =
                    (self.constant_select(a)?, self.constant_select(b)?);
                let differ = ((x, y) == (z, w) && x != y).then(|| self.xor(first, second))?;
                return Some(if op == Op::INe { differ } else { self.not(differ) });
            }
            _ => return None,
        };
        Some(self.select(condition, Value::of_bool(then), Value::of_bool(otherwise)))
    }

    /// Guest code keeps a bool as 0 or -1, and combines such masks with bitwise operations.
    pub(super) fn simplify_masks(&mut self, op: Op, a: Value, b: Value) -> Option<Value> {
        let (condition, then, otherwise) = self.constant_select(a)?;
        if let Some(constant) = self.as_word(b) {
            let apply = |word: u32| evaluate(&Inst::new(op, []), [word.into(), constant.into(), 0]);
            return Some(self.select(condition, apply(then)? as u32, apply(otherwise)? as u32));
        }
        let (other, other_then, 0) = self.constant_select(b)? else { return None };
        if (other_then, otherwise) != (then, 0) {
            return None;
        }
        let both = match op {
            Op::IAnd => self.and(condition, other),
            Op::IOr => self.or(condition, other),
            _ => self.xor(condition, other),
        };
        Some(self.select(both, then, 0))
    }

    pub(super) fn simplify_conversion_of_select(&mut self, inst: Inst) -> Option<Value> {
        let (condition, then, otherwise) = self.constant_select(inst.args[0])?;
        let convert = |word: u32| evaluate(&inst, [word.into(), 0, 0]).map(|bits| bits as u32);
        Some(self.select(condition, convert(then)?, convert(otherwise)?))
    }
}
