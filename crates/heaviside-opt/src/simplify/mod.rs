//! The rules by which the builder simplifies a pure instruction.
//!
//! A rule looks a fixed depth into operands, and gives a value that is no dearer than the
//! instruction. Of commuting operands, a constant is put second before any rule looks. Every rule is
//! exact, except the one that cancels a perspective division.

mod boolean;
mod float;
mod integer;
mod multiply;

use heaviside_ir::{Inst, Op, Properties, Value, evaluate};

use crate::builder::Head;
use crate::{Builder, Rewrite};
pub(crate) use boolean::Subject;

/// Rules build their results through the builder, so they nest. This bounds the call stack.
const MOST_NESTED_REWRITES: u8 = 8;

impl Builder {
    /// The value of a pure instruction with one result.
    ///
    /// Most are float arithmetic that no rule fits, which is told where the operation is known.
    #[inline(always)]
    pub(crate) fn pure(&mut self, inst: Inst) -> Value {
        let (head, [a, b, c]) = Head::split(inst);
        let is_settled = self.inst(a).op != Op::Const && !self.may_simplify(&inst);
        if is_settled { self.number(inst) } else { self.fold_or_simplify_any(head, a, b, c) }
    }

    /// A first look, which spares the commonest operations the call of their rule.
    #[inline(always)]
    fn may_simplify(&self, inst: &Inst) -> bool {
        let has_operand = |op| inst.args[..2].iter().any(|&operand| self.inst(operand).op == op);
        match inst.op {
            Op::FAdd => has_operand(Op::FNeg),
            Op::FMul => has_operand(Op::FRcp),
            op => rule(op).is_some(),
        }
    }

    #[inline(never)]
    fn fold_or_simplify_any(&mut self, head: Head, a: Value, b: Value, c: Value) -> Value {
        self.fold_or_simplify(head.with([a, b, c]))
    }

    #[inline(always)]
    pub(crate) fn fold_or_simplify(&mut self, mut inst: Inst) -> Value {
        let (head, [a, b, c]) = Head::split(inst);
        if self.inst(a).op == Op::Const {
            if let Some(constant) = self.fold(head, a, b, c) {
                return constant;
            }
            if inst.op.is(Properties::COMMUTES) {
                inst.args.swap(0, 1);
            }
        }
        if let Some(rule) = rule(inst.op)
            && self.optimize
            && self.rewrite_depth < MOST_NESTED_REWRITES
        {
            self.rewrite_depth += 1;
            let simpler = rule(self, &inst, inst.args);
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

    /// The words of one value, joined again.
    fn simplify_pack(&mut self, low: Value, high: Value) -> Option<Value> {
        let [parent, ..] = self.matches(low, Op::Result)?;
        let [whole, ..] = self.matches(parent, Op::Unpack)?;
        ([low, high] == [parent.result(0), parent.result(1)]).then_some(whole)
    }
}

/// Gives a simpler value for an instruction with these operands.
type Rule = fn(&mut Builder, &Inst, [Value; 3]) -> Option<Value>;

#[inline(always)]
fn rule(op: Op) -> Option<Rule> {
    Some(match op {
        Op::FAdd => |b, inst, _| b.simplify_fadd(inst),
        Op::FMul => |b, _, [x, y, _]| b.simplify_fmul(x, y),
        Op::FNeg | Op::DNeg | Op::INot => |b, inst, [x, ..]| Some(b.matches(x, inst.op)?[0]),
        Op::FAbs => |b, _, [x, ..]| b.simplify_fabs(x),
        Op::Select => |b, inst, _| b.simplify_select(inst),
        Op::Not => |b, _, [x, ..]| b.simplify_not(x),
        Op::And | Op::Or | Op::Xor => |b, inst, [x, y, _]| b.simplify_connective(inst.op, x, y),
        Op::IEq | Op::INe | Op::ULt | Op::ULe | Op::SLt | Op::SLe => {
            |b, inst, [x, y, _]| b.simplify_comparison(inst.op, x, y)
        }
        Op::IAdd => |b, _, [x, y, _]| b.simplify_iadd(x, y),
        Op::ISub => |b, _, [x, y, _]| b.simplify_isub(x, y),
        Op::INeg => |b, _, [x, ..]| b.simplify_ineg(x),
        Op::IMul | Op::UMulHi | Op::SMulHi => {
            |b, inst, [x, y, _]| b.simplify_product(inst.op, x, y)
        }
        Op::IAnd | Op::IOr | Op::IXor => |b, inst, [x, y, _]| b.simplify_bitwise(inst.op, x, y),
        Op::UMin => |b, _, [x, y, _]| b.simplify_umin(x, y),
        Op::Shl | Op::UShr | Op::SShr => |b, inst, [x, y, _]| b.simplify_shift(inst.op, x, y),
        Op::UExtract | Op::SExtract => |b, inst, [x, y, z]| b.simplify_extract(inst.op, x, y, z),
        Op::Insert => {
            |b, inst, [x, y, _]| b.simplify_insert(x, y, inst.mods.into(), inst.imm.into())
        }
        Op::SToF | Op::UToF => |b, inst, _| b.simplify_conversion_of_select(*inst),
        Op::Pack => |b, _, [x, y, _]| b.simplify_pack(x, y),
        _ => return None,
    })
}
