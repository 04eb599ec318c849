//! Arranges any graph as nested ifs, switches and loops, and places each block exactly once.
//!
//! Seen from outside, a loop is one *node*; within it, the graph without the edges to its header has
//! no cycle. Every edge sets one variable, the *selector*, to its target's label. An edge out of the
//! innermost loop then breaks, one to its header continues, and any other falls through and is
//! *pending*.
//!
//! A node is ready once all its forward edges are written. It goes to the deepest open scope that
//! began before the first of them, so a lone successor lands in its arm and a join after its `if`.
//! It runs bare if every edge pending in that scope is its own, and otherwise under a guard:
//!
//! ```text
//! a: if p goto b else goto y        a; if p { b; if q { x; s = j } else { s = y } } else { s = y }
//! b: if q goto x else goto y   =>   if s == y { y }
//! x: goto j    y: goto j            j
//! ```
//!
//! Irreducible flow is no special case: a side entry is an edge that is pending at the top of the
//! loop's body. A push counts as the first edge to its token's target, which therefore lands outside
//! the construct, where the guest's lanes meet. This runs before SSA exists, so no value needs
//! repair, and selectors that no guard reads die as dead code.

use super::forest::{Forest, Labels, LoopId};
use super::graph::{BlockId, Graph, Terminator};

/// One step of building the structured program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Step {
    /// The instructions of a block, without its terminator.
    Block(BlockId),
    SetSelector(u32),
    /// Opens an `if` on the branch that ends a block being taken, or not.
    IfBranch {
        block: BlockId,
        taken: bool,
    },
    /// Opens an `if` on the selector being one of these labels, or not.
    IfSelector {
        labels: Labels,
        inside: bool,
    },
    Else,
    EndIf,
    /// Opens the switch of the table that ends a block.
    Switch(BlockId),
    Case {
        block: BlockId,
        successor: u32,
    },
    EndSwitch,
    Loop(LoopId),
    EndLoop,
    Break,
    Continue,
    Return,
}

#[derive(Debug, Default)]
pub(crate) struct Plan {
    pub(crate) steps: Vec<Step>,
    /// Whether any step reads the selector.
    pub(crate) has_guards: bool,
}

/// A block, or a loop as its parent sees it. Loops are numbered after the blocks.
#[derive(Clone, Copy, Debug)]
struct NodeId(u32);

#[derive(Clone, Copy, Debug)]
struct Node {
    forward_edges: u32,
    written_edges: u32,
    /// The clock at its first edge.
    first_edge: u32,
    /// The next ready node of its scope.
    next_ready: Option<NodeId>,
    /// For a loop, the last of its side entries.
    side_entry: Option<u32>,
}

/// The inside of an arm, a guard, a loop or the whole program.
#[derive(Clone, Copy, Debug)]
struct Scope {
    kind: ScopeKind,
    /// The clock when it began.
    start: u32,
    pending: u32,
    ready: Option<NodeId>,
    /// The innermost loop, and the place of that loop's scope.
    level: LoopId,
    body: usize,
}

#[derive(Clone, Copy, Debug)]
enum ScopeKind {
    Program,
    FirstArm {
        other: BlockId,
    },
    /// A second arm, or a guard.
    LastArm,
    Case {
        block: BlockId,
        successor: u32,
    },
    Body {
        first_exit: usize,
    },
}

#[derive(Debug, Default)]
pub(crate) struct Structurizer {
    nodes: Vec<Node>,
    scopes: Vec<Scope>,
    /// The targets of the edges that have broken out of open loops.
    exits: Vec<BlockId>,
    /// Linked lists of the targets of side entries.
    side_entries: Vec<(BlockId, Option<u32>)>,
    /// Counts the scopes that have begun.
    clock: u32,
}

struct Run<'a> {
    state: &'a mut Structurizer,
    graph: &'a Graph,
    forest: &'a Forest,
    plan: &'a mut Plan,
    /// Scopes deeper than this take no nodes, unless they are the bodies of loops.
    nesting: usize,
}

impl Structurizer {
    pub(crate) fn run(&mut self, graph: &Graph, forest: &Forest, nesting: usize, plan: &mut Plan) {
        let Self { nodes, scopes, exits, side_entries, clock } = self;
        let unseen = Node {
            forward_edges: 0,
            written_edges: 0,
            first_edge: u32::MAX,
            next_ready: None,
            side_entry: None,
        };
        nodes.clear();
        nodes.resize(graph.blocks.len() + forest.loops().len(), unseen);
        scopes.clear();
        scopes.push(Scope {
            kind: ScopeKind::Program,
            start: 0,
            pending: 0,
            ready: None,
            level: LoopId::ROOT,
            body: 0,
        });
        exits.clear();
        side_entries.clear();
        *clock = 0;
        plan.steps.clear();
        plan.has_guards = false;

        let mut run = Run { state: self, graph, forest, plan, nesting };
        run.count_edges();
        run.edge(BlockId::ENTRY);
        while let Some(scope) = run.state.scopes.last_mut() {
            match scope.ready {
                Some(node) => {
                    scope.ready = run.state.nodes[node.0 as usize].next_ready;
                    run.place(node);
                }
                None => run.close_scope(),
            }
        }
    }
}

impl Run<'_> {
    fn node(&mut self, id: NodeId) -> &mut Node {
        &mut self.state.nodes[id.0 as usize]
    }

    fn loop_node(&self, id: LoopId) -> NodeId {
        NodeId((self.graph.blocks.len() + id.index()) as u32)
    }

    fn scope(&mut self) -> &mut Scope {
        self.state.scopes.last_mut().expect("the program's scope is open")
    }

    fn is_header(&self, level: LoopId, block: BlockId) -> bool {
        self.forest.get(level).header == Some(block)
    }

    /// An edge counts at each node that it enters: the loops around its target, and the target. A
    /// header's only forward edge is the one that starts its loop's body.
    fn count_edges(&mut self) {
        self.count_edge(None, BlockId::ENTRY);
        for source in self.graph.ids() {
            for edge in self.graph.successors(source) {
                self.count_edge(Some(source), edge.target);
            }
            if self.graph.block(source).terminator == Terminator::Finish {
                self.node(NodeId(source.0)).first_edge = 0;
            }
        }
    }

    #[inline(always)]
    fn count_edge(&mut self, source: Option<BlockId>, target: BlockId) {
        let mut level = self.forest.innermost(target);
        let is_header = self.is_header(level, target);
        let edges = &mut self.node(NodeId(target.0)).forward_edges;
        *edges = if is_header { 1 } else { *edges + 1 };
        while level != LoopId::ROOT
            && !source.is_some_and(|source| self.forest.contains(level, source))
        {
            self.node(self.loop_node(level)).forward_edges += 1;
            level = self.forest.get(level).parent;
        }
    }

    fn open_scope(&mut self, kind: ScopeKind) {
        self.state.clock += 1;
        let scope =
            Scope { kind, start: self.state.clock, pending: 0, ready: None, ..*self.scope() };
        self.state.scopes.push(scope);
    }

    #[inline(always)]
    fn edge(&mut self, target: BlockId) {
        self.plan.steps.push(Step::SetSelector(self.forest.label(target)));
        let level = self.scope().level;
        if self.is_header(level, target) {
            self.plan.steps.push(Step::Continue);
        } else if self.forest.contains(level, target) {
            self.fall_through(target);
        } else {
            self.plan.steps.push(Step::Break);
            self.state.exits.push(target);
        }
    }

    /// Makes an edge pending, for the node of the current loop that holds `target`.
    fn fall_through(&mut self, target: BlockId) {
        let Scope { level, body, .. } = *self.scope();
        self.scope().pending += 1;
        let mut id = NodeId(target.0);
        let mut inner = self.forest.innermost(target);
        while inner != level {
            id = self.loop_node(inner);
            let parent = self.forest.get(inner).parent;
            if parent == level && !self.is_header(inner, target) {
                let place = self.state.side_entries.len() as u32;
                let previous = self.node(id).side_entry.replace(place);
                self.state.side_entries.push((target, previous));
            }
            inner = parent;
        }
        let clock = self.state.clock;
        let node = self.node(id);
        node.first_edge = node.first_edge.min(clock);
        node.written_edges += 1;
        if node.written_edges == node.forward_edges {
            let first_edge = node.first_edge;
            let began_before = |scope: &Scope| scope.start <= first_edge;
            let deepest = match self.state.scopes.as_slice() {
                [outer @ .., current] if began_before(current) => outer.len(),
                scopes => scopes.partition_point(began_before) - 1,
            };
            let home = &mut self.state.scopes[deepest.min(self.nesting).max(body)];
            self.state.nodes[id.0 as usize].next_ready = home.ready.replace(id);
        }
    }

    fn place(&mut self, id: NodeId) {
        let edges = self.node(id).forward_edges;
        let as_loop =
            (id.0 as usize).checked_sub(self.graph.blocks.len()).map(|place| self.forest.id(place));
        self.scope().pending -= edges;
        if self.scope().pending > 0 {
            let labels = as_loop
                .map_or_else(|| self.label_of(BlockId(id.0)), |id| self.forest.get(id).labels);
            self.guard(labels, true);
            self.open_scope(ScopeKind::LastArm);
        }
        match as_loop {
            Some(level) => self.place_loop(level),
            None => self.place_block(BlockId(id.0)),
        }
    }

    fn label_of(&self, block: BlockId) -> Labels {
        Labels { first: self.forest.label(block), count: 1 }
    }

    fn guard(&mut self, labels: Labels, inside: bool) {
        self.plan.has_guards = true;
        self.plan.steps.push(Step::IfSelector { labels, inside });
    }

    fn place_loop(&mut self, level: LoopId) {
        self.plan.steps.push(Step::Loop(level));
        self.open_scope(ScopeKind::Body { first_exit: self.state.exits.len() });
        let body = self.state.scopes.len() - 1;
        let scope = self.scope();
        (scope.level, scope.body) = (level, body);
        let mut side_entry = self.node(self.loop_node(level)).side_entry;
        while let Some(place) = side_entry {
            let (target, previous) = self.state.side_entries[place as usize];
            self.fall_through(target);
            side_entry = previous;
        }
        if let Some(header) = self.forest.get(level).header {
            self.fall_through(header);
        }
    }

    fn place_block(&mut self, block: BlockId) {
        self.plan.steps.push(Step::Block(block));
        for join in self.graph.joins(block) {
            let (clock, level) = (self.state.clock, self.forest.innermost(join));
            let id =
                if self.is_header(level, join) { self.loop_node(level) } else { NodeId(join.0) };
            let first_edge = &mut self.node(id).first_edge;
            *first_edge = clock.min(*first_edge);
        }
        match (self.graph.block(block).terminator, self.graph.successors(block)) {
            (Terminator::Return, _) => self.plan.steps.push(Step::Return),
            (_, []) => {}
            (_, [only]) => self.edge(only.target),
            (Terminator::Branch(_), [taken, next]) => {
                let (taken, next) = (taken.target, next.target);
                let taken_first = self.urge_to_leave(taken) > self.urge_to_leave(next);
                let (first, other) = if taken_first { (taken, next) } else { (next, taken) };
                self.plan.steps.push(Step::IfBranch { block, taken: taken_first });
                self.open_scope(ScopeKind::FirstArm { other });
                self.edge(first);
            }
            _ => {
                self.plan.steps.push(Step::Switch(block));
                self.open_case(block, 0);
            }
        }
    }

    /// Ranks the arms of a branch. If the first cannot fall through, the other follows the `if` and
    /// does not nest in it; and a `continue` that comes last needs no code.
    #[inline(always)]
    fn urge_to_leave(&mut self, mut target: BlockId) -> u8 {
        let level = self.scope().level;
        for urge in [4, 2] {
            if !self.forest.contains(level, target)
                || self.graph.block(target).terminator == Terminator::Return
            {
                return urge + 1;
            }
            if self.is_header(level, target) {
                return urge / 2;
            }
            match self.graph.successors(target) {
                [only] if self.node(NodeId(target.0)).forward_edges == 1 => target = only.target,
                _ => break,
            }
        }
        0
    }

    fn open_case(&mut self, block: BlockId, successor: u32) {
        match self.graph.successors(block).get(successor as usize) {
            Some(edge) => {
                self.plan.steps.push(Step::Case { block, successor });
                self.open_scope(ScopeKind::Case { block, successor });
                self.edge(edge.target);
            }
            None => self.plan.steps.push(Step::EndSwitch),
        }
    }

    fn close_scope(&mut self) {
        let Some(closed) = self.state.scopes.pop() else { return };
        if let Some(outer) = self.state.scopes.last_mut() {
            outer.pending += closed.pending;
        }
        match closed.kind {
            ScopeKind::Program => {}
            ScopeKind::FirstArm { other } if closed.pending == 0 => {
                self.plan.steps.push(Step::EndIf);
                self.edge(other);
            }
            ScopeKind::FirstArm { other } => {
                self.plan.steps.push(Step::Else);
                self.open_scope(ScopeKind::LastArm);
                self.edge(other);
            }
            ScopeKind::LastArm => self.plan.steps.push(Step::EndIf),
            ScopeKind::Case { block, successor } => self.open_case(block, successor + 1),
            ScopeKind::Body { first_exit } => {
                self.plan.steps.push(Step::EndLoop);
                self.dispatch_exits(first_exit);
            }
        }
    }

    /// Sends the edges that left a loop on their way, so that a jump out of many loops costs one test
    /// at each level.
    fn dispatch_exits(&mut self, first_exit: usize) {
        let level = self.scope().level;
        let (mut kept, mut header, mut falls_through) = (first_exit, None, false);
        for place in first_exit..self.state.exits.len() {
            let target = self.state.exits[place];
            if self.is_header(level, target) {
                header = Some(target);
            } else if self.forest.contains(level, target) {
                self.fall_through(target);
                falls_through = true;
            } else {
                self.state.exits[kept] = target;
                kept += 1;
            }
        }
        self.state.exits.truncate(kept);
        if kept > first_exit {
            let is_shared = falls_through || header.is_some();
            self.jump(Step::Break, is_shared.then_some((self.forest.get(level).labels, false)));
        }
        if let Some(header) = header {
            self.jump(Step::Continue, falls_through.then_some((self.label_of(header), true)));
        }
    }

    fn jump(&mut self, jump: Step, guard: Option<(Labels, bool)>) {
        match guard {
            Some((labels, inside)) => {
                self.guard(labels, inside);
                self.plan.steps.extend([jump, Step::EndIf]);
            }
            None => self.plan.steps.push(jump),
        }
    }
}
