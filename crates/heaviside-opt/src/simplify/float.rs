//! Rules for floats. There are few: `x + 0.0` and `x * 1.0` change zeros and denormals.

use heaviside_ir::{FloatMode, Inst, Op, Value};

use crate::known::is_reciprocal_w;
use crate::{Builder, Rewrite};

/// How many values are looked at to cancel one division: enough for an index into 32 varyings.
const MAX_UNDIVIDED: u32 = 72;

impl Builder {
    #[inline(always)]
    pub(super) fn simplify_fadd(&mut self, sum: &Inst) -> Option<Value> {
        let [a, b, _] = sum.args;
        if let Some([negated, ..]) = self.matches(b, Op::FNeg) {
            return Some(self.fsub(sum.float_mode(), a, negated));
        }
        let [negated, ..] = self.matches(a, Op::FNeg)?;
        Some(self.fsub(sum.float_mode(), b, negated))
    }

    /// The guest interpolates `v / w` and `1 / w`, and divides. The host has done that already.
    #[inline(always)]
    pub(super) fn simplify_fmul(&mut self, a: Value, b: Value) -> Option<Value> {
        let divided = if self.is_clip_w(b) { a } else { self.is_clip_w(a).then_some(b)? };
        self.undivided(divided).inspect(|_| self.note(Rewrite::Interpolation))
    }

    /// Whether `value` is the fragment's w, computed as the reciprocal of the interpolated `1 / w`.
    #[inline]
    pub fn is_clip_w(&self, value: Value) -> bool {
        self.matches(value, Op::FRcp).is_some_and(|[it, ..]| is_reciprocal_w(self.function(), it))
    }

    /// `value` times w, if the interpolator divided it by w. No fragment has a negative w.
    pub fn undivided(&mut self, value: Value) -> Option<Value> {
        self.undivided_within(value, &mut { MAX_UNDIVIDED })
    }

    fn undivided_within(&mut self, value: Value, budget: &mut u32) -> Option<Value> {
        *budget = budget.checked_sub(1)?;
        let inst = self.inst(value);
        let [a, b, c] = inst.args;
        match inst.op {
            Op::FMul if inst.float_mode().has(FloatMode::HOST) => [(a, b), (b, a)]
                .into_iter()
                .find_map(|(it, factor)| is_reciprocal_w(self.function(), factor).then_some(it)),
            Op::FNeg | Op::FAbs => {
                let operand = self.undivided_within(a, budget)?;
                Some(self.op(inst.op, [operand]))
            }
            Op::Select => {
                let then = self.undivided_within(b, budget)?;
                let otherwise = self.undivided_within(c, budget)?;
                Some(self.select(a, then, otherwise))
            }
            _ if is_reciprocal_w(self.function(), value) => Some(self.float(1.0)),
            _ => (value == Value::ZERO).then_some(value),
        }
    }

    pub(super) fn simplify_fabs(&mut self, a: Value) -> Option<Value> {
        let inst = self.inst(a);
        match inst.op {
            Op::FAbs => Some(a),
            Op::FNeg => Some(self.fabs(inst.args[0])),
            _ => None,
        }
    }
}
