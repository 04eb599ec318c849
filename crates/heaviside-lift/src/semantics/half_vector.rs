//! Packed halves on a host that computes in them.
//!
//! A register always holds the guest's exact word, with its NaN and its merges. Arithmetic reads past
//! those to the vector that the word was made from, so within a chain the words are dead.

use heaviside_ir::{HalfLanes, Op, Ty, Value};
use heaviside_isa::modifiers::{Denormals, HalfSwizzle};
use heaviside_types::Differences;

use super::half::Operand;
use crate::lifter::Lifter;

/// How many merges and guarded writes are looked through.
const MAX_DEPTH: u32 = 4;

impl Lifter<'_, '_> {
    /// A value with the same halves as `word`, but for the bits of a NaN.
    pub(super) fn vector_of(&mut self, word: Value) -> Value {
        self.vector_within(word, if self.b.optimizes() { MAX_DEPTH } else { 0 })
    }

    fn vector_within(&mut self, word: Value, depth: u32) -> Value {
        let word = self.replaced_nans.original(word);
        let (inst, [a, b, c]) = (self.b.inst(word), self.b.inst(word).args);
        let (sources, lanes) = match (inst.op, inst.mods, inst.imm) {
            _ if depth == 0 => return word,
            (Op::Insert, 0, 16) => ([a, b], Some([2, 1])),
            (Op::Insert, 16, 16) => ([a, b], Some([0, 2])),
            (Op::Select, ..) => ([b, c], None),
            _ => return word,
        };
        let vectors = sources.map(|source| self.vector_within(source, depth - 1));
        match lanes {
            _ if !vectors.iter().any(|&it| self.b.inst(it).op.makes(Ty::F16x2)) => word,
            Some(lanes) => self.b.emit(HalfLanes(lanes).inst(vectors)),
            None => self.b.op(Op::HSelect, [a, vectors[0], vectors[1]]),
        }
    }

    /// An operand's halves, or twice what it gives to the `only` half that is wanted, high or not.
    pub(super) fn vector(&mut self, operand: Operand, only: Option<bool>) -> Value {
        let word = self.source(operand.source);
        let mut vector = self.vector_of(word);
        let repeated = match operand.swizzle {
            HalfSwizzle::Pair => only,
            swizzle => Some(swizzle == HalfSwizzle::High),
        };
        if let Some(high) = repeated {
            vector = self.b.emit(HalfLanes([high.into(); 2]).inst([vector; 2]));
        }
        if operand.abs {
            vector = self.b.op(Op::HAbs, [vector]);
        }
        if operand.neg { self.b.op(Op::HNeg, [vector]) } else { vector }
    }

    /// [`float_product`](Self::float_product), for vectors.
    pub(super) fn vector_product(
        &mut self,
        denormals: Denormals,
        [a, b]: [Value; 2],
        addend: Option<Value>,
    ) -> Value {
        let is_guarded = denormals == Denormals::Fmz && !self.is_relaxed();
        if denormals == Denormals::Fmz && !is_guarded {
            self.b.report(Differences::SPECIAL_FLOATS);
        }
        let guarded = |this: &mut Self, vector| {
            if is_guarded { this.b.op(Op::HVanish, [vector, a, b]) } else { vector }
        };
        let Some(addend) = addend else {
            let product = self.b.op(Op::HMul, [a, b]);
            return guarded(self, product);
        };
        let [a, b] = [a, b].map(|factor| guarded(self, factor));
        self.b.op(Op::HFma, [a, b, addend])
    }
}
