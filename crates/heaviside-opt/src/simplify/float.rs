//! Rules for floats. There are few: `x + 0.0` and `x * 1.0` change zeros and denormals.

use heaviside_ir::{Comparison, FloatMode, Inst, Op, Value};

use crate::known::{is_reciprocal_w, with_constant};
use crate::{Builder, Rewrite};

/// How many values are looked at to cancel one division: enough for an index into 32 varyings.
const MAX_UNDIVIDED: u32 = 72;

const MAX_COMPONENTS: usize = 4;

/// Whether a sum with this number is never denormal, and ignores a denormal term.
fn is_moderate(number: f32) -> bool {
    (f32::EPSILON..f32::EPSILON.recip()).contains(&number.abs())
}

impl Builder {
    #[inline(always)]
    pub(super) fn simplify_fadd(&mut self, sum: &Inst) -> Option<Value> {
        let [a, b, _] = sum.args;
        if let Some([negated, ..]) = self.matches(b, Op::FNeg) {
            return Some(self.difference(sum.float_mode(), a, negated));
        }
        let [negated, ..] = self.matches(a, Op::FNeg)?;
        Some(self.difference(sum.float_mode(), b, negated))
    }

    /// `a - b`. Every smooth step has `3 - (t + t)`. Doubling `t` is exact, so that is one multiply-add, whether
    /// or not the host fuses it.
    pub fn difference(&mut self, mode: FloatMode, a: Value, b: Value) -> Value {
        let [half, ..] = self.inst(b).args;
        if self.inst(half).op == Op::FSat
            && self.inst(b) == Inst::new(Op::FAdd, [half, half]).with_mods(mode.0)
            && !mode.has(FloatMode::ROUNDING | FloatMode::HALVES)
            && self.as_word(a).map(f32::from_bits).is_some_and(is_moderate)
        {
            self.note(Rewrite::FuseDoubling);
            return self.ffma(mode.with(FloatMode::HOST), half, -2.0, a);
        }
        self.fsub(mode, a, b)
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

    /// `x < k ? k - x : 0` and `x > k ? x - k : 0` are the maximum of the difference and zero, which
    /// drivers make part of the subtraction. The maximum is what turns a NaN into zero.
    pub(super) fn ramp(
        &mut self,
        condition: Value,
        then: Value,
        otherwise: Value,
    ) -> Option<Value> {
        let (x, limit) = with_constant(self.function(), condition, Op::FCmp)?;
        let (test, limit) = (self.inst(condition).comparison(), f32::from_bits(limit));
        let (difference, test) =
            if then == Value::ZERO { (otherwise, test.complement()) } else { (then, test) };
        let inst = self.inst(difference);
        let is = |operand: usize, number: f32| {
            self.as_word(inst.args[operand]) == Some(number.to_bits())
        };
        let fits = match (inst.op, test - Comparison::EQUAL) {
            (Op::FSub, Comparison::LESS) => is(0, limit) && inst.args[1] == x,
            (Op::FAdd, Comparison::GREATER) => inst.args[0] == x && is(1, -limit),
            _ => false,
        };
        (fits && is_moderate(limit) && !inst.float_mode().has(FloatMode::ROUNDING)).then(|| {
            self.note(Rewrite::Ramp);
            self.fmax(inst.float_mode(), difference, Value::ZERO)
        })
    }

    pub(super) fn simplify_fabs(&mut self, a: Value) -> Option<Value> {
        let inst = self.inst(a);
        match inst.op {
            Op::FAbs => Some(a),
            Op::FNeg => Some(self.fabs(inst.args[0])),
            _ => self.is_sum_of_squares(a).then_some(a),
        }
    }

    /// Whether `value` is a vector's squared length, whose magnitude the guest takes before its root.
    fn is_sum_of_squares(&self, value: Value) -> bool {
        let terms = std::iter::successors(Some(self.inst(value)), |it| {
            (it.op == Op::FFma).then(|| self.inst(it.args[2]))
        });
        let mut squares = terms.take(MAX_COMPONENTS).take_while(|it| it.args[0] == it.args[1]);
        squares.find(|it| it.op != Op::FFma).is_some_and(|it| it.op == Op::FMul)
    }
}
