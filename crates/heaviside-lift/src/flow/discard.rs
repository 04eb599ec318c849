//! Finds the `KIL`s that must end their thread.
//!
//! A discarded thread runs on, to help its quad with derivatives. The guest drops a quad that has only
//! such threads, so code may count on a `KIL` to leave a loop. A host makes no such promise, and one
//! that learns of the discard only at the end would never get there.

use heaviside_isa::{Address, Opcode};

use super::forest::Forest;
use super::graph::Graph;
use super::outline::Outline;
use super::outlook::Acts;
use crate::code::Code;

/// What one inlined copy of a `KIL` asks for. The greatest decides for all copies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    /// It is in a loop, and no other lane will read from the thread.
    EndsTheLoop,
    StaysToHelp,
    /// No way leads from it to an exit.
    IsTheOnlyEnd,
}

#[derive(Debug, Default)]
pub(crate) struct Discards(Vec<(Address, Need)>);

impl Discards {
    /// Makes such instructions branches of the outline, and says whether there are any.
    pub(crate) fn mark_final(
        &mut self,
        code: &Code,
        graph: &Graph,
        forest: &mut Forest,
        outline: &mut Outline,
    ) -> bool {
        self.0.clear();
        for id in graph.ids() {
            let (is_in_cycle, outlook) = (forest.is_in_cycle(id), forest.outlook(code, graph));
            let need = match outlook.ahead(id) {
                _ if !outlook.within(id).contains(Acts::DISCARDS) => continue,
                ahead if !ahead.contains(Acts::ENDS) => Need::IsTheOnlyEnd,
                ahead if ahead.intersects(Acts::VOTES | Acts::READS_LANES) => Need::StaysToHelp,
                _ if is_in_cycle => Need::EndsTheLoop,
                _ => continue,
            };
            let run = code.run(graph.block(id).start, graph.block(id).end);
            self.0.extend(run.filter(|it| it.1.opcode() == Opcode::Kil).map(|it| (it.0, need)));
        }
        self.0.sort_unstable();
        let mut has_final = false;
        for copies in self.0.chunk_by(|a, b| a.0 == b.0) {
            if let Some(&(address, Need::EndsTheLoop | Need::IsTheOnlyEnd)) = copies.last() {
                outline.stop_at(address);
                has_final = true;
            }
        }
        has_final
    }
}
