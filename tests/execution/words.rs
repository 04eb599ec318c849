//! Looks into a module's SPIR-V.

use heaviside::Shader;
use spirv::{Capability, GlslStd450Op, Op};

const HEADER_WORDS: usize = 5;

/// The instructions, each with its operands.
pub struct Words<'a>(Vec<(Op, &'a [u32])>);

impl<'a> Words<'a> {
    pub fn of(shader: &'a Shader) -> Self {
        let mut rest = &shader.spirv()[HEADER_WORDS..];
        Self(Vec::from_iter(std::iter::from_fn(|| {
            let head = *rest.first()?;
            let words = rest.split_off(..head as usize >> 16)?;
            Some((Op::from_u32(head & 0xffff).expect("the opcode is known"), &words[1..]))
        })))
    }

    pub fn ops(&self) -> impl Iterator<Item = Op> {
        self.0.iter().map(|&(op, _)| op)
    }

    /// The operands of each instruction that is an `op`.
    pub fn operands(&self, op: Op) -> impl Iterator<Item = &'a [u32]> {
        self.0.iter().filter(move |it| it.0 == op).map(|it| it.1)
    }

    pub fn count(&self, op: Op) -> usize {
        self.operands(op).count()
    }

    /// How many of those have `word` as their operand number `place`.
    pub fn count_with(&self, op: Op, place: usize, word: u32) -> usize {
        self.operands(op).filter(|operands| operands.get(place) == Some(&word)).count()
    }

    pub fn extended(&self, op: GlslStd450Op) -> usize {
        self.count_with(Op::ExtInst, 3, op as u32)
    }

    pub fn capabilities(&self) -> Vec<Capability> {
        self.operands(Op::Capability).filter_map(|it| Capability::from_u32(it[0])).collect()
    }

    /// The most selections around one block.
    pub fn deepest_selection(&self) -> usize {
        let (mut merges, mut deepest) = (Vec::new(), 0);
        for &(op, operands) in &self.0 {
            match op {
                Op::SelectionMerge => merges.push(operands[0]),
                Op::Label => merges.retain(|&merge| merge != operands[0]),
                _ => {}
            }
            deepest = deepest.max(merges.len());
        }
        deepest
    }
}
