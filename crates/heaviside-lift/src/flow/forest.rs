//! The nesting of loops, for any graph.
//!
//! Headers come from one depth-first search, after Wei, Mao, Zou and Chen, "A New Algorithm for
//! Identifying Loops in Decompilation" (2007), here with an explicit stack. An irreducible loop has
//! one header like any other; its other ways in are *side entries*.
//!
//! The host's lanes meet at the end of a loop. The guest's meet at a token that the loop never pops,
//! its *base*, or with an empty stack not at all. So a natural loop is then widened by the blocks that
//! only it leads to and that still lie over its base, whatever instruction will pop that. In
//! `loop { if mine { unlock; return } }` the store is no part of a cycle, yet on the guest it runs while
//! the other lanes wait to go round again, and so it must here.
//!
//! Code that is moved into a loop costs phis and hinders unrolling, so it stays outside if no lane
//! could tell.

use heaviside_types::{Error, Limit};

use super::graph::{BlockId, Graph, Terminator};
use super::outlook::{Acts, Outlook};
use super::tokens::{Stack, TokenKind};
use crate::code::Code;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct LoopId(u32);

impl LoopId {
    /// The whole program, which is no loop.
    pub(crate) const ROOT: Self = Self(0);

    pub(crate) const fn index(self) -> usize {
        self.0 as usize
    }
}

/// A run of labels. Each block has a label, and those of a loop's blocks are consecutive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Labels {
    pub(crate) first: u32,
    pub(crate) count: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Loop {
    pub(super) header: Option<BlockId>,
    pub(crate) parent: LoopId,
    pub(super) labels: Labels,
    depth: u32,
    /// The shallowest stack of its natural loop.
    base: Stack,
    next_label: u32,
}

#[derive(Clone, Copy, Debug)]
struct Node {
    /// The header of the innermost natural loop around it, or for a header around its loop.
    enclosing: Option<BlockId>,
    /// Its place on the search's path, from 1, or 0.
    place: u32,
    is_visited: bool,
    is_header: bool,
    has_side_entry: bool,
    /// The shallowest stack of the block, or for a header of its natural loop.
    base: Stack,
    /// The innermost loop that holds all its forward predecessors.
    entered_from: Option<LoopId>,
    innermost: LoopId,
    label: u32,
}

/// Loops are widened by other loops only down to this depth.
const WIDENING_DEPTH: u32 = 16;

#[derive(Debug, Default)]
pub(crate) struct Forest {
    nodes: Vec<Node>,
    loops: Vec<Loop>,
    /// The search's path: each block, with the number of its next successor.
    path: Vec<(BlockId, usize)>,
    postorder: Vec<BlockId>,
    outlook: Outlook,
    shows_lanes: bool,
    max_depth: u32,
}

impl Forest {
    pub(crate) fn find(
        &mut self,
        code: &Code,
        graph: &Graph,
        shows_lanes: bool,
        max_depth: u32,
    ) -> Result<(), Error> {
        let unvisited = Node {
            enclosing: None,
            place: 0,
            is_visited: false,
            is_header: false,
            has_side_entry: false,
            base: Stack::EMPTY,
            entered_from: None,
            innermost: LoopId::ROOT,
            label: 0,
        };
        self.nodes.clear();
        self.nodes.resize(graph.blocks.len(), unvisited);
        self.loops.clear();
        self.path.clear();
        self.postorder.clear();
        self.outlook.clear();
        (self.shows_lanes, self.max_depth) = (shows_lanes, max_depth);
        self.add_loop(None, LoopId::ROOT, 0, Stack::EMPTY);
        self.search(graph)?;
        if self.nodes.iter().any(|node| node.is_header) {
            self.find_bases(graph);
            self.assign_loops(code, graph)?;
        }
        self.assign_labels();
        Ok(())
    }

    /// The loops, each after its parent, with the root first.
    pub(crate) fn loops(&self) -> &[Loop] {
        &self.loops
    }

    /// The loop at this place among [`loops`](Self::loops).
    pub(super) fn id(&self, place: usize) -> LoopId {
        debug_assert!(place < self.loops.len());
        LoopId(place as u32)
    }

    pub(super) fn get(&self, id: LoopId) -> &Loop {
        &self.loops[id.index()]
    }

    pub(crate) fn innermost(&self, block: BlockId) -> LoopId {
        self.nodes[block.index()].innermost
    }

    pub(super) fn label(&self, block: BlockId) -> u32 {
        self.nodes[block.index()].label
    }

    pub(super) fn contains(&self, id: LoopId, block: BlockId) -> bool {
        let Labels { first, count } = self.get(id).labels;
        self.label(block).wrapping_sub(first) < count
    }

    /// The blocks, each after its forward predecessors.
    pub(super) fn in_order(&self) -> impl Iterator<Item = BlockId> {
        self.postorder.iter().rev().copied()
    }

    pub(super) fn is_in_cycle(&self, block: BlockId) -> bool {
        let node = &self.nodes[block.index()];
        node.is_header || node.enclosing.is_some()
    }

    pub(super) fn outlook(&mut self, code: &Code, graph: &Graph) -> &Outlook {
        let enclosing = |block: BlockId| self.nodes[block.index()].enclosing;
        self.outlook.survey(code, graph, &self.postorder, enclosing);
        &self.outlook
    }

    fn node(&mut self, block: BlockId) -> &mut Node {
        &mut self.nodes[block.index()]
    }

    fn search(&mut self, graph: &Graph) -> Result<(), Error> {
        self.enter(BlockId::ENTRY);
        while let Some((block, next)) = self.path.last_mut() {
            let (block, edge) = (*block, graph.successors(*block).get(*next));
            *next += 1;
            match edge.map(|edge| (edge.target, self.nodes[edge.target.index()])) {
                Some((target, node)) if !node.is_visited => self.enter(target),
                Some((target, node)) if node.place > 0 => {
                    self.node(target).is_header = true;
                    self.enclose(block, Some(target))?;
                }
                Some((_, node)) => {
                    let open = self.enter_from_side(node.enclosing)?;
                    self.enclose(block, open)?;
                }
                None => {
                    self.path.pop();
                    self.postorder.push(block);
                    self.node(block).place = 0;
                    if let Some(&(parent, _)) = self.path.last() {
                        self.enclose(parent, self.nodes[block.index()].enclosing)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn enter(&mut self, block: BlockId) {
        self.path.push((block, 0));
        let place = self.path.len() as u32;
        let node = self.node(block);
        (node.is_visited, node.place) = (true, place);
    }

    /// The first header, from `header` outward, that is on the search's path. The loops within it
    /// get a side entry.
    fn enter_from_side(&mut self, mut header: Option<BlockId>) -> Result<Option<BlockId>, Error> {
        for _ in 0..=self.max_depth {
            match header.map(|header| self.node(header)) {
                Some(node) if node.place == 0 => {
                    node.has_side_entry = true;
                    header = node.enclosing;
                }
                _ => return Ok(header),
            }
        }
        Err(self.too_deep())
    }

    /// Weaves `header` into the chain of headers around `block`, which is ordered as the path is.
    #[inline]
    fn enclose(&mut self, mut block: BlockId, header: Option<BlockId>) -> Result<(), Error> {
        let Some(mut header) = header else { return Ok(()) };
        for _ in 0..=self.max_depth {
            let enclosing = self.nodes[block.index()].enclosing;
            if block == header || enclosing == Some(header) {
                return Ok(());
            }
            match enclosing {
                Some(outer)
                    if self.nodes[outer.index()].place > self.nodes[header.index()].place =>
                {
                    block = outer
                }
                _ => {
                    self.node(block).enclosing = Some(header);
                    let Some(outer) = enclosing else { return Ok(()) };
                    (block, header) = (header, outer);
                }
            }
        }
        Err(self.too_deep())
    }

    fn too_deep(&self) -> Error {
        Error::over_limit(Limit::LoopDepth, self.max_depth)
    }

    fn add_loop(
        &mut self,
        header: Option<BlockId>,
        parent: LoopId,
        depth: u32,
        base: Stack,
    ) -> LoopId {
        self.loops.push(Loop {
            header,
            parent,
            labels: Labels::default(),
            depth,
            base,
            next_label: 0,
        });
        LoopId(self.loops.len() as u32 - 1)
    }

    fn find_bases(&mut self, graph: &Graph) {
        for (node, block) in self.nodes.iter_mut().zip(&graph.blocks) {
            node.base = block.stack;
        }
        let depth = |stack| graph.tokens.top(stack).depth;
        for block in &self.postorder {
            if let Node { enclosing: Some(header), base, .. } = self.nodes[block.index()]
                && depth(base) < depth(self.nodes[header.index()].base)
            {
                self.nodes[header.index()].base = base;
            }
        }
    }

    /// Visits blocks in reverse postorder, so that each comes after its header and its forward
    /// predecessors.
    fn assign_loops(&mut self, code: &Code, graph: &Graph) -> Result<(), Error> {
        for place in (0..self.postorder.len()).rev() {
            let block = self.postorder[place];
            let node = self.nodes[block.index()];
            let natural = node.enclosing.map_or(LoopId::ROOT, |header| self.innermost(header));
            let mut home = self.widened_home(code, graph, block, natural);
            if node.is_header {
                let depth = self.get(home).depth + 1;
                if depth > self.max_depth {
                    return Err(self.too_deep());
                }
                home = self.add_loop(Some(block), home, depth, node.base);
            }
            self.node(block).innermost = home;
            for edge in graph.successors(block) {
                self.note_entry(edge.target, home);
            }
        }
        Ok(())
    }

    /// A side entry also counts as one to the header, which comes after all of them.
    fn note_entry(&mut self, target: BlockId, from: LoopId) {
        let mut next = Some(target);
        while let Some(block) = next {
            let Node { entered_from: others, enclosing, .. } = self.nodes[block.index()];
            self.node(block).entered_from =
                Some(others.map_or(from, |others| self.common_loop(from, others)));
            next = enclosing.filter(|header| self.nodes[header.index()].has_side_entry);
        }
    }

    /// The innermost loop within `natural` that alone leads to `block`, and keeps it.
    fn widened_home(
        &mut self,
        code: &Code,
        graph: &Graph,
        block: BlockId,
        natural: LoopId,
    ) -> LoopId {
        let node = self.nodes[block.index()];
        let mut candidate = node.entered_from.unwrap_or(natural);
        if candidate == natural || self.common_loop(candidate, natural) != natural {
            return natural;
        }
        if node.is_header && self.get(candidate).depth >= WIDENING_DEPTH {
            return natural;
        }
        while candidate != natural && !self.keeps(code, graph, candidate, block) {
            candidate = self.get(candidate).parent;
        }
        candidate
    }

    /// Whether the lanes that leave a loop for `block` run it before the loop goes on.
    fn keeps(&mut self, code: &Code, graph: &Graph, id: LoopId, block: BlockId) -> bool {
        let Loop { header, parent, base, .. } = *self.get(id);
        let Node { base: stack, is_header, .. } = self.nodes[block.index()];
        match graph.block(block).terminator {
            Terminator::Return => return true,
            Terminator::Finish => return false,
            _ if !graph.tokens.rests_on(stack, base) => return false,
            _ => {}
        }
        // Over a token that the loop pushed, the other lanes wait within the loop. Before a `BRK`,
        // widening saves guards.
        let breaks =
            graph.tokens.top(base).kind == TokenKind::Break && self.get(parent).base != base;
        if !is_header && (stack != base || breaks) {
            return true;
        }
        if !self.shows_lanes {
            return false;
        }
        let outlook = self.outlook(code, graph);
        let may_wait = header.is_some_and(|header| outlook.within(header).may_wait());
        let ahead = outlook.ahead(block);
        // A barrier takes whole warps, which proves that the loop has not parted any.
        !outlook.within(block).contains(Acts::BARRIER)
            && (ahead.contains(Acts::VOTES) || may_wait && ahead.contains(Acts::STORES))
    }

    fn common_loop(&self, mut a: LoopId, mut b: LoopId) -> LoopId {
        while a != b {
            let deeper = if self.get(a).depth > self.get(b).depth { &mut a } else { &mut b };
            *deeper = self.get(*deeper).parent;
        }
        a
    }

    fn assign_labels(&mut self) {
        for node in &self.nodes {
            self.loops[node.innermost.index()].labels.count += 1;
        }
        for place in (1..self.loops.len()).rev() {
            let Loop { parent, labels, .. } = self.loops[place];
            self.loops[parent.index()].labels.count += labels.count;
        }
        for place in 1..self.loops.len() {
            let Loop { parent, labels, .. } = self.loops[place];
            let first = self.loops[parent.index()].next_label;
            self.loops[parent.index()].next_label += labels.count;
            (self.loops[place].labels.first, self.loops[place].next_label) = (first, first);
        }
        for node in &mut self.nodes {
            let next = &mut self.loops[node.innermost.index()].next_label;
            node.label = *next;
            *next += 1;
        }
    }
}
