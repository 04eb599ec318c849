//! Orders a function's blocks by its control flow, so that their order in the file does not count.

use std::collections::HashMap;
use std::mem;

use rspirv::grammar::reflect::is_branch;
use rspirv::spirv::Op;

use crate::module::{Id, Instruction};

/// Reverse postorder, with each construct before its merge block. Unreachable blocks come last.
pub fn in_canonical_order(body: Vec<Instruction>) -> Vec<Instruction> {
    // The first piece is the function's heading, and the second its entry block.
    let mut pieces: Vec<Vec<Instruction>> = Vec::new();
    for instruction in body {
        match pieces.last_mut() {
            Some(piece) if !matches!(instruction.opcode(), Op::Label | Op::FunctionEnd) => {
                piece.push(instruction);
            }
            _ => pieces.push(vec![instruction]),
        }
    }
    let by_label: HashMap<Id, usize> =
        (1..pieces.len()).filter_map(|index| Some((pieces[index][0].result?, index))).collect();

    let mut seen = vec![false; pieces.len()];
    let mut postorder = Vec::new();
    let mut stack = Vec::from_iter((pieces.len() > 1).then_some(Step::Enter(1)));
    while let Some(step) = stack.pop() {
        match step {
            Step::Enter(block) if !mem::replace(&mut seen[block], true) => {
                stack.push(Step::Leave(block));
                let blocks = successors(&pieces[block]).filter_map(|label| by_label.get(label));
                stack.extend(blocks.copied().map(Step::Enter));
            }
            Step::Enter(_) => {}
            Step::Leave(block) => postorder.push(block),
        }
    }
    let unreached = (1..pieces.len()).filter(|&piece| !seen[piece]);
    let order = [0].into_iter().chain(postorder.into_iter().rev()).chain(unreached);
    order.flat_map(|piece| mem::take(&mut pieces[piece])).collect()
}

enum Step {
    Enter(usize),
    Leave(usize),
}

/// Ids that include the block's targets, then its continue target, and then its merge block.
fn successors(block: &[Instruction]) -> impl Iterator<Item = &Id> {
    let branches = block.iter().filter(|instruction| is_branch(instruction.opcode()));
    let merges = block
        .iter()
        .filter(|instruction| matches!(instruction.opcode(), Op::SelectionMerge | Op::LoopMerge));
    branches.flat_map(|branch| &branch.uses).chain(merges.flat_map(|merge| merge.uses.iter().rev()))
}
