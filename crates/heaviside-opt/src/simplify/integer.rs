//! Rules for 32-bit integers.

use heaviside_ir::{Op, Value};

use crate::Builder;
use crate::known::{self, low_bits, with_constant};

impl Builder {
    #[inline(always)]
    pub(super) fn simplify_iadd(&mut self, a: Value, b: Value) -> Option<Value> {
        if let Some(addend) = self.as_word(b) {
            if addend == 0 {
                return Some(a);
            }
            let (base, earlier) = with_constant(self.function(), a, Op::IAdd)?;
            return Some(self.iadd(base, earlier.wrapping_add(addend)));
        }
        for (term, other) in [(a, b), (b, a)] {
            let inst = self.inst(term);
            match inst.op {
                Op::INeg => return Some(self.isub(other, inst.args[0])),
                Op::Shl => {
                    if let Some(product) = self.join_partial_products(term, other) {
                        return Some(product);
                    }
                }
                _ => {}
            }
        }
        None
    }

    pub(super) fn simplify_isub(&mut self, a: Value, b: Value) -> Option<Value> {
        if a == b {
            return Some(Value::ZERO);
        }
        if a == Value::ZERO {
            return Some(self.ineg(b));
        }
        if let Some(constant) = self.as_word(b) {
            return Some(self.iadd(a, constant.wrapping_neg()));
        }
        match self.matches(a, Op::IAdd)? {
            [x, y, _] if y == b => Some(x),
            [x, y, _] if x == b => Some(y),
            _ => None,
        }
    }

    pub(super) fn simplify_inot(&mut self, a: Value) -> Option<Value> {
        if let Some([original, ..]) = self.matches(a, Op::INot) {
            return Some(original);
        }
        let (condition, then, otherwise) = self.constant_select(a)?;
        Some(self.select(condition, !then, !otherwise))
    }

    pub(super) fn simplify_ineg(&mut self, a: Value) -> Option<Value> {
        if let Some([original, ..]) = self.matches(a, Op::INeg) {
            return Some(original);
        }
        let (condition, then, otherwise) = self.constant_select(a)?;
        Some(self.select(condition, then.wrapping_neg(), otherwise.wrapping_neg()))
    }

    pub(super) fn simplify_product(&mut self, op: Op, a: Value, b: Value) -> Option<Value> {
        match (op, self.as_word(b)?) {
            (_, 0) | (Op::UMulHi, 1) => Some(Value::ZERO),
            (Op::IMul, 1) => Some(a),
            _ => None,
        }
    }

    #[inline(always)]
    pub(super) fn simplify_bitwise(&mut self, op: Op, a: Value, b: Value) -> Option<Value> {
        if a == b {
            return Some(if op == Op::IXor { Value::ZERO } else { a });
        }
        match (op, self.as_word(b)) {
            (Op::IAnd, Some(u32::MAX)) | (Op::IOr | Op::IXor, Some(0)) => Some(a),
            (Op::IAnd, Some(0)) | (Op::IOr, Some(u32::MAX)) => Some(b),
            _ if self.inst(a).op == Op::Select => self.simplify_masks(op, a, b),
            (Op::IXor, Some(u32::MAX)) => Some(self.inot(a)),
            (Op::IAnd, Some(mask)) => self.simplify_mask(a, mask),
            _ => None,
        }
    }

    fn simplify_mask(&mut self, a: Value, mask: u32) -> Option<Value> {
        let inst = self.inst(a);
        let kept = match inst.op {
            Op::IAnd => {
                let earlier = self.as_word(inst.args[1])?;
                return Some(self.iand(inst.args[0], earlier & mask));
            }
            Op::UShr => u32::MAX.checked_shr(self.as_word(inst.args[1])?)?,
            Op::Shl => self.possible_bits(inst.args[0]).checked_shl(self.as_word(inst.args[1])?)?,
            Op::Insert if low_bits(inst.imm.into()).unbounded_shl(inst.mods.into()) & mask == 0 => {
                return Some(self.iand(inst.args[0], mask));
            }
            Op::UExtract | Op::Insert | Op::Input => self.possible_bits(a),
            _ if mask & 1 == 0 => u32::MAX.unbounded_shl(known::trailing_zeros(self.function(), a)),
            _ => return None,
        };
        if kept & mask == 0 { Some(Value::ZERO) } else { (kept & !mask == 0).then_some(a) }
    }

    pub(super) fn simplify_umin(&mut self, a: Value, b: Value) -> Option<Value> {
        let limit = self.as_word(b)?;
        if self.upper_bound(a) <= limit {
            return Some(a);
        }
        let [whole, part, _] = self.matches(a, Op::ISub)?;
        (self.as_word(whole)?.checked_sub(self.upper_bound(part))? >= limit).then_some(b)
    }

    /// A number that `value`, read as unsigned, does not exceed.
    pub fn upper_bound(&self, value: Value) -> u32 {
        known::bound_in(&self.module, value)
    }

    /// The bits up to the highest that `value` may have.
    fn possible_bits(&self, value: Value) -> u32 {
        u32::MAX.unbounded_shr(self.upper_bound(value).leading_zeros())
    }

    #[inline(always)]
    pub(super) fn simplify_shift(&mut self, op: Op, a: Value, count: Value) -> Option<Value> {
        if a == Value::ZERO {
            return Some(a);
        }
        let count = self.as_word(count).filter(|&count| count < 32)?;
        if count == 0 {
            return Some(a);
        }
        let inst = self.inst(a);
        let [x, y, _] = inst.args;
        match (op, inst.op) {
            (Op::Shl, Op::Shl) | (Op::UShr, Op::UShr) | (Op::SShr, Op::SShr) => {
                let total = count + self.as_word(y).filter(|&earlier| earlier < 32)?;
                if total >= 32 && op != Op::SShr {
                    return Some(Value::ZERO);
                }
                let total = self.word(total.min(31));
                Some(self.op(op, [x, total]))
            }
            (Op::UShr, Op::IAnd) => (self.as_word(y)? >> count == 0).then_some(Value::ZERO),
            (Op::UShr, Op::Input) => (self.upper_bound(a) >> count == 0).then_some(Value::ZERO),
            // Only the inserted field is left, or only what lies below it.
            (Op::UShr, Op::Insert) if u32::from(inst.mods) == count => {
                (u32::from(inst.imm) == 32 - count).then(|| self.iand(y, u32::MAX >> count))
            }
            (Op::Shl, Op::Insert) if u32::from(inst.mods) >= 32 - count => Some(self.shl(x, count)),
            _ => None,
        }
    }

    pub(super) fn simplify_extract(
        &mut self,
        op: Op,
        a: Value,
        start: Value,
        length: Value,
    ) -> Option<Value> {
        let (start, length) = (self.as_word(start)?, self.as_word(length)?);
        match (op, start.checked_add(length).filter(|&end| end <= 32)?) {
            _ if length == 0 => Some(Value::ZERO),
            (Op::UExtract, 32) => Some(self.ushr(a, start)),
            (Op::SExtract, 32) => Some(self.sshr(a, start)),
            (Op::UExtract, _) if start == 0 => Some(self.iand(a, low_bits(length))),
            (Op::UExtract, _) => {
                let inst = self.inst(a);
                let is_field = inst.op == Op::Insert
                    && u32::from(inst.mods) == start
                    && u32::from(inst.imm) >= length;
                is_field.then(|| self.iand(inst.args[1], low_bits(length)))
            }
            _ => None,
        }
    }

    pub(super) fn simplify_insert(
        &mut self,
        base: Value,
        field: Value,
        start: u32,
        length: u32,
    ) -> Option<Value> {
        match length {
            0 => Some(base),
            32 => Some(field),
            _ if base == Value::ZERO && start + length == 32 => Some(self.shl(field, start)),
            _ if field == Value::ZERO && start + length <= 32 => {
                Some(self.iand(base, !(low_bits(length) << start)))
            }
            _ => None,
        }
    }
}
