//! Decides whether paths that meet with different token stacks may share their code.
//!
//! That happens after a `BRA` out of a construct, which leaves a stale token behind. The block keeps
//! the stack of the first path. This is right unless a later pop reaches below the meeting for a kind
//! of token on which the stacks disagree. Popping *past* such tokens, to one that both stacks hold,
//! is harmless and ends the dispute.

use super::graph::{BlockId, Graph};
use super::tokens::Stack;

/// What is uncertain of a block's stack.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Doubt {
    /// A bit for each kind of token in dispute.
    kinds: u8,
    /// Tokens above this depth were pushed after every meeting, and are certain.
    highest: u32,
    /// A pop to a token at or below this depth ends every dispute.
    lowest: u32,
}

impl Doubt {
    fn with(self, other: Self) -> Self {
        if self.kinds == 0 {
            return other;
        }
        Self {
            kinds: self.kinds | other.kinds,
            highest: self.highest.max(other.highest),
            lowest: self.lowest.min(other.lowest),
        }
    }
}

/// The check gives up, which only costs cloning, after this many visits for each edge.
const VISITS_PER_EDGE: usize = 16;

#[derive(Debug, Default)]
pub(super) struct Disputes {
    pending: Vec<(BlockId, Doubt)>,
    doubts: Vec<Doubt>,
}

impl Disputes {
    pub(super) fn clear(&mut self) {
        self.pending.clear();
    }

    pub(super) fn is_empty(&self) -> bool {
        self.pending.is_empty()
    }

    /// A path with `stack` has reached a block that has another.
    pub(super) fn note(&mut self, graph: &Graph, block: BlockId, stack: Stack) {
        let kept = graph.block(block).stack;
        let depth = graph.tokens.top(kept).depth;
        let kinds = graph.tokens.kinds_that_differ(kept, stack);
        self.pending.push((block, Doubt { kinds, highest: depth, lowest: depth }));
    }

    pub(super) fn are_harmless(&mut self, graph: &Graph) -> bool {
        self.doubts.clear();
        self.doubts.resize(graph.blocks.len(), Doubt::default());
        let mut visits = graph.edges.len() * VISITS_PER_EDGE;
        while let Some((id, arriving)) = self.pending.pop() {
            let doubt = self.doubts[id.index()].with(arriving);
            if std::mem::replace(&mut self.doubts[id.index()], doubt) == doubt {
                continue;
            }
            let block = graph.block(id);
            for (number, edge) in graph.successors(id).iter().enumerate() {
                let Some(left) = visits.checked_sub(1) else { return false };
                visits = left;
                let mut onward = doubt;
                if let (0, Some(kind)) = (number, block.pops) {
                    let token = graph.tokens.nearest(block.last_stack, kind);
                    let depth = token.map_or(0, |token| graph.tokens.top(token).depth);
                    if depth <= doubt.highest && doubt.kinds & kind.bit() != 0 {
                        return false;
                    }
                    if depth <= doubt.lowest {
                        continue;
                    }
                    onward.highest = doubt.highest.min(depth - 1);
                }
                self.pending.push((edge.target, onward));
            }
        }
        true
    }
}
