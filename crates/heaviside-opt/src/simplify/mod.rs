//! The rules by which the builder simplifies a pure instruction.
//!
//! A rule looks a fixed depth into operands, and gives a value that is no dearer than the
//! instruction. Of commuting operands, a constant is put second before any rule looks. Every rule is
//! exact, except those that cancel a perspective division and that multiply a power out.

mod boolean;
mod float;
mod integer;
mod multiply;
mod power;

use heaviside_ir::{Inst, Op, Properties, Value, evaluate};

use crate::builder::Head;
use crate::{Builder, Rewrite};
pub(crate) use boolean::Subject;

/// Rules build their results through the builder, so they nest. This bounds the call stack.
const MAX_NESTED_REWRITES: u8 = 8;

impl Builder {
    /// The value of a pure instruction with one result. A caller that knows the operation is left with
    /// only its rules, and most float arithmetic has none.
    #[inline(always)]
    pub(crate) fn pure(&mut self, mut inst: Inst) -> Value {
        let (head, [a, b, c]) = Head::split(inst);
        if self.inst(a).op == Op::Const {
            if let Some(constant) = self.fold(head, a, b, c) {
                return constant;
            }
            if inst.op.is(Properties::COMMUTES) {
                inst.args.swap(0, 1);
            }
        }
        if self.optimize && self.rewrite_depth < MAX_NESTED_REWRITES {
            self.rewrite_depth += 1;
            let simpler = self.simplify(&inst);
            self.rewrite_depth -= 1;
            if let Some(value) = simpler {
                self.note(Rewrite::Simplify);
                return value;
            }
        }
        self.number(inst)
    }

    #[inline(never)]
    fn fold(&mut self, head: Head, a: Value, b: Value, c: Value) -> Option<Value> {
        let bits = |operand: Value| match operand {
            Value::NONE => Some(0),
            _ => self.function().constant(operand),
        };
        let (operands, inst) = ([bits(a)?, bits(b)?, bits(c)?], head.with([a, b, c]));
        let folded = evaluate(&inst, operands)?;
        self.note(Rewrite::FoldConstant);
        Some(self.constant(inst.size()?, folded))
    }

    #[inline(always)]
    fn simplify(&mut self, inst: &Inst) -> Option<Value> {
        let [a, b, c] = inst.args;
        match inst.op {
            Op::FAdd => self.simplify_fadd(inst),
            Op::FMul => self.simplify_fmul(a, b),
            Op::FNeg | Op::DNeg => self.matches(a, inst.op).map(|[original, ..]| original),
            Op::FAbs => self.simplify_fabs(a),
            Op::FExp2 => self.simplify_exp2(inst),
            Op::Select => self.simplify_select(inst),
            Op::Not => self.simplify_not(a),
            Op::And | Op::Or | Op::Xor => self.simplify_connective(inst.op, a, b),
            Op::IEq | Op::INe | Op::ULt | Op::ULe | Op::SLt | Op::SLe => {
                self.simplify_comparison(inst.op, a, b)
            }
            Op::IAdd => self.simplify_iadd(a, b),
            Op::ISub => self.simplify_isub(a, b),
            Op::INeg => self.simplify_ineg(a),
            Op::IMul | Op::UMulHi | Op::SMulHi => self.simplify_product(inst.op, a, b),
            Op::INot => self.simplify_inot(a),
            Op::IAnd | Op::IOr | Op::IXor => self.simplify_bitwise(inst.op, a, b),
            Op::UMin => self.simplify_umin(a, b),
            Op::Shl | Op::UShr | Op::SShr => self.simplify_shift(inst.op, a, b),
            Op::UExtract | Op::SExtract => self.simplify_extract(inst.op, a, b, c),
            Op::Insert => self.simplify_insert(a, b, inst.mods.into(), inst.imm.into()),
            Op::SToF | Op::UToF => self.simplify_conversion_of_select(*inst),
            Op::Pack => self.simplify_pack(a, b),
            _ => None,
        }
    }

    /// The words of one value, joined again.
    fn simplify_pack(&mut self, low: Value, high: Value) -> Option<Value> {
        let [parent, ..] = self.matches(low, Op::Result)?;
        let [whole, ..] = self.matches(parent, Op::Unpack)?;
        ([low, high] == [parent.result(0), parent.result(1)]).then_some(whole)
    }
}
