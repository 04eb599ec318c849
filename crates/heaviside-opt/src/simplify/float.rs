//! Rules for floats. There are few: `x + 0.0` and `x * 1.0` change zeros and denormals.

use heaviside_ir::{Inst, Op, PortKind, Value};

use crate::{Builder, Rewrite};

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
        let [varying, factor, _] = self.matches(divided, Op::FMul)?;
        let is_varying = matches!(self.inst(varying).op, Op::Input | Op::Interpolate);
        (is_varying && self.is_reciprocal_w(factor)).then(|| {
            self.note(Rewrite::Interpolation);
            varying
        })
    }

    /// Whether `value` is the fragment's w, computed as the reciprocal of the interpolated `1 / w`.
    #[inline(always)]
    pub fn is_clip_w(&self, value: Value) -> bool {
        self.matches(value, Op::FRcp).is_some_and(|[operand, ..]| self.is_reciprocal_w(operand))
    }

    fn is_reciprocal_w(&self, value: Value) -> bool {
        self.inst(value) == PortKind::FragCoord.at(3).inst(Op::Input, [])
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
