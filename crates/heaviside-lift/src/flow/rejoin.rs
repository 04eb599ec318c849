//! Finds warp operations that run where the host's lanes have met and the guest's have not.
//!
//! The host's lanes meet wherever paths join and wherever a loop ends. The guest's meet only at a
//! token. So past a join that no pop leads to, they stay apart until one of the tokens that were on
//! the stack there is popped.

use heaviside_isa::Opcode;

use super::forest::Forest;
use super::graph::{BlockId, Graph};
use crate::code::Code;

#[derive(Clone, Copy, Debug, Default)]
struct Node {
    /// The edges that lead here: the forward ones, and those that go round a loop.
    arrivals: [Arrivals; 2],
    /// If the guest's lanes may be apart here, the least depth of the stack at which they stay so.
    apart_from: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Arrivals {
    count: u32,
    lack_a_token: bool,
}

/// The buffer of the search.
#[derive(Debug, Default)]
pub(crate) struct Rejoins(Vec<Node>);

impl Rejoins {
    /// Whether a shuffle or a vote may follow a join that has no token.
    pub(crate) fn are_early(&mut self, code: &Code, graph: &Graph, forest: &Forest) -> bool {
        let nodes = &mut self.0;
        nodes.clear();
        nodes.resize(graph.blocks.len(), Node::default());
        let depth = |id: BlockId| graph.tokens.top(graph.block(id).stack).depth;
        for id in graph.ids() {
            for (number, edge) in graph.successors(id).iter().enumerate() {
                let (node, around) =
                    (&mut nodes[edge.target.index()], forest.innermost(edge.target));
                let goes_round =
                    forest.get(around).header == Some(edge.target) && forest.contains(around, id);
                let pops = number == 0 && graph.block(id).pops.is_some();
                let arrivals = &mut node.arrivals[usize::from(goes_round)];
                arrivals.count += 1;
                arrivals.lack_a_token |= !pops;
                let leaves_loop = !pops && !forest.contains(forest.innermost(id), edge.target);
                if leaves_loop || arrivals.count > 1 && arrivals.lack_a_token {
                    node.apart_from = Some(depth(edge.target));
                }
            }
        }
        // The second sweep carries on what the first brought round each loop.
        for id in forest.in_order().chain(forest.in_order()) {
            let Some(least) = nodes[id.index()].apart_from else { continue };
            for edge in graph.successors(id).iter().filter(|edge| depth(edge.target) >= least) {
                let next = &mut nodes[edge.target.index()].apart_from;
                *next = Some(next.map_or(least, |own| own.min(least)));
            }
        }
        let apart = graph.blocks.iter().zip(nodes).filter(|(_, node)| node.apart_from.is_some());
        apart
            .flat_map(|(block, _)| code.run(block.start, block.end))
            .any(|(_, instruction)| matches!(instruction.opcode(), Opcode::Shfl | Opcode::Vote))
    }
}
