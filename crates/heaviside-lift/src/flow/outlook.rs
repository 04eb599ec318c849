//! What each block does that other lanes could notice, and what lies ahead of it.

use bitflags::bitflags;
use heaviside_isa::{Effect, Opcode};

use super::graph::{BlockId, Graph, Terminator};
use crate::code::Code;

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(super) struct Acts: u16 {
        /// Shows which lanes are active.
        const VOTES = 1 << 0;
        /// Needs other lanes, and is undefined without them. More lanes than it needs do no harm.
        const READS_LANES = 1 << 1;
        const BARRIER = 1 << 2;
        /// Reads memory that other threads can write.
        const LOADS = 1 << 3;
        const STORES = 1 << 4;
        /// An atomic that gives back what it found.
        const SWAPS = 1 << 5;
        /// Does more than load, test and branch.
        const COMPUTES = 1 << 6;
        const DISCARDS = 1 << 7;
        const ENDS = 1 << 8;
    }
}

impl Acts {
    /// What the outline watches for, so that most programs need no closer look.
    pub(super) const RARE: Self = Self::VOTES.union(Self::STORES).union(Self::DISCARDS);

    pub(super) const fn of(opcode: Opcode) -> Self {
        use Opcode::*;
        match opcode.effect() {
            Effect::Votes => Self::VOTES,
            Effect::ReadsLanes | Effect::Samples => Self::READS_LANES.union(Self::COMPUTES),
            Effect::Waits => Self::BARRIER,
            Effect::Loads | Effect::LoadsGlobal => Self::LOADS,
            Effect::Stores => Self::STORES,
            Effect::Swaps => Self::SWAPS.union(Self::STORES),
            Effect::Discards => Self::DISCARDS,
            Effect::Orders | Effect::Branches => Self::empty(),
            // What a loop that polls is made of.
            _ if matches!(opcode, Mov | Lop | Iset | Isetp | Psetp | S2r | Cctl | Depbar | Nop) => {
                Self::empty()
            }
            Effect::Pure | Effect::Fetches | Effect::Private | Effect::Outputs => Self::COMPUTES,
        }
    }

    /// Whether a loop that does this may be waiting for another thread.
    pub(super) fn may_wait(self) -> bool {
        self.contains(Self::SWAPS) || self.contains(Self::LOADS) && !self.contains(Self::COMPUTES)
    }
}

#[derive(Clone, Copy, Debug)]
struct Seen {
    within: Acts,
    /// The header of the outermost loop around the block, or the block. All blocks that have the
    /// same one can reach each other, so it alone keeps what is ahead.
    outermost: BlockId,
    ahead: Acts,
}

/// Costs a sweep over the instructions, so it is taken only once a question needs it.
#[derive(Debug, Default)]
pub(super) struct Outlook(Vec<Seen>);

impl Outlook {
    pub(super) fn clear(&mut self) {
        self.0.clear();
    }

    /// Does nothing the second time. `enclosing` gives the header of the natural loop around a block.
    pub(super) fn survey(
        &mut self,
        code: &Code,
        graph: &Graph,
        postorder: &[BlockId],
        enclosing: impl Fn(BlockId) -> Option<BlockId>,
    ) {
        let seen = &mut self.0;
        if !seen.is_empty() {
            return;
        }
        seen.extend(graph.ids().map(|id| {
            let block = graph.block(id);
            let mut within = code
                .run(block.start, block.end)
                .map(|it| Acts::of(it.1.opcode()))
                .collect::<Acts>();
            within.set(
                Acts::ENDS,
                matches!(block.terminator, Terminator::Return | Terminator::Finish),
            );
            Seen { within, outermost: id, ahead: Acts::empty() }
        }));
        for &block in postorder.iter().rev() {
            if let Some(header) = enclosing(block) {
                seen[block.index()].outermost = seen[header.index()].outermost;
            }
        }
        for &block in postorder {
            let Seen { within, outermost, .. } = seen[block.index()];
            let ahead_of = |block: BlockId| seen[seen[block.index()].outermost.index()].ahead;
            let ahead: Acts =
                graph.successors(block).iter().map(|it| ahead_of(it.target)).collect();
            seen[outermost.index()].ahead |= within | ahead;
            if let Some(header) = enclosing(block) {
                seen[header.index()].within |= within;
            }
        }
    }

    /// What the block does, or for a header what its natural loop does.
    pub(super) fn within(&self, block: BlockId) -> Acts {
        self.0[block.index()].within
    }

    /// What a thread can do from the start of the block on.
    pub(super) fn ahead(&self, block: BlockId) -> Acts {
        self.0[self.0[block.index()].outermost.index()].ahead
    }
}
