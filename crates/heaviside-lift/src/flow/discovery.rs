//! Builds the graph, by walking the outline with a token stack.
//!
//! Pops become jumps, and calls are inlined: a block is keyed by its address and its innermost call.
//! Paths that meet with different stacks share the block, unless a later pop could tell them apart.
//! Only then is the walk repeated with the whole stack in the key, which clones code.
//!
//! A jump table is read once nothing else is left to walk. Its cases may bring it or another table new
//! values, so the walk is repeated until none has any.

use std::collections::HashMap;

use ahash::RandomState;
use heaviside_isa::Address;
use heaviside_types::{Error, Inquiry, Limit, Limits, Options, Stage};

use super::dispute::Disputes;
use super::graph::{Block, BlockId, Edge, Graph, Terminator};
use super::outline::Outline;
use super::table::{Setting, Table, Tables};
use super::tokens::{Stack, TokenKind};
use super::transfer::{Condition, Destination, Transfer, transfer};
use crate::code::Code;
use crate::fault::{Fault, Lifted};

#[derive(Debug, Default)]
pub(crate) struct Discovery {
    found: Found,
    tables: Tables,
}

#[derive(Debug, Default)]
struct Found {
    /// The blocks whose key has an empty stack, by word. They count from 1: zeros are quick to fill.
    outermost: Vec<u32>,
    others: HashMap<(Address, Stack), BlockId, RandomState>,
    /// The tokens behind the graph's joins.
    pushed: Vec<Stack>,
    pending: Vec<BlockId>,
    disputes: Disputes,
    /// The computed branches that the walk has reached.
    branches: Vec<Table>,
}

struct Walk<'a, 'e> {
    found: &'a mut Found,
    graph: &'a mut Graph,
    code: &'a mut Code,
    outline: &'a mut Outline,
    env: &'a mut Inquiry<'e>,
    limits: &'a Limits,
    knows_workgroup: bool,
    clones: bool,
    /// Whether exits meet, and the block at which they do.
    finish: Option<Option<BlockId>>,
}

impl Discovery {
    pub(crate) fn run(
        &mut self,
        code: &mut Code,
        outline: &mut Outline,
        env: &mut Inquiry,
        stage: Stage,
        options: &Options,
        graph: &mut Graph,
    ) -> Result<(), Error> {
        // These stages leave their results in registers, so every exit runs the same epilogue.
        let exits_meet = matches!(stage, Stage::Vertex | Stage::TessEval | Stage::Fragment)
            || stage == Stage::Geometry && code.header.is_passthrough();
        let mut walk = Walk {
            found: &mut self.found,
            graph,
            code,
            outline,
            env,
            limits: &options.limits,
            knows_workgroup: stage == Stage::Compute && !options.specialize_sizes,
            clones: false,
            finish: exits_meet.then_some(None),
        };
        let shared = walk.run(&mut self.tables);
        // A wrong stack can also lead to a fault that no thread meets.
        if walk.found.disputes.is_empty()
            || shared.is_ok() && walk.found.disputes.are_harmless(walk.graph)
        {
            return shared;
        }
        walk.clones = true;
        walk.run(&mut self.tables)
    }
}

impl Walk<'_, '_> {
    fn run(&mut self, tables: &mut Tables) -> Result<(), Error> {
        self.start()?;
        if !self.found.branches.is_empty() {
            self.follow_tables(tables)?;
        }
        for place in 0..self.found.pushed.len() {
            let token = *self.graph.tokens.top(self.found.pushed[place]);
            let join = self.find(token.target, token.below);
            self.graph.joins.push(join);
        }
        Ok(())
    }

    /// Walks from the entry, as far as the computed branches.
    fn start(&mut self) -> Result<(), Error> {
        let Found { outermost, others, pushed, pending, disputes, branches } = &mut *self.found;
        outermost.clear();
        outermost.resize(self.outline.end().word(), 0);
        others.clear();
        pushed.clear();
        pending.clear();
        disputes.clear();
        branches.clear();
        self.graph.clear();
        self.finish = self.finish.and(Some(None));
        self.reach(Address::ENTRY, Stack::EMPTY).map_err(|Fault(error)| error)?;
        self.scan_pending()
    }

    fn scan_pending(&mut self) -> Result<(), Error> {
        while let Some(id) = self.found.pending.pop() {
            self.scan(id).map_err(|fault| self.blame(id, fault))?;
        }
        Ok(())
    }

    fn blame(&self, id: BlockId, fault: Fault) -> Error {
        self.code.blame(self.graph.block(id).end, fault)
    }

    /// Ends with a graph in which every table has been read, and had no new entry.
    #[cold]
    fn follow_tables(&mut self, tables: &mut Tables) -> Result<(), Error> {
        tables.clear();
        loop {
            let (mut place, mut has_grown) = (0, false);
            while let Some(&table) = self.found.branches.get(place) {
                if tables.entries(self.graph.block(table.block).end).is_none() {
                    has_grown |= self.read_table(tables, table)?;
                }
                self.link_table(tables, table.block)
                    .map_err(|fault| self.blame(table.block, fault))?;
                self.scan_pending()?;
                tables.note_edges(self.graph, table.block);
                place += 1;
            }
            let mut is_stale = has_grown && self.graph.ids().any(|id| self.runs_over_a_target(id));
            if !is_stale {
                for place in 0..self.found.branches.len() {
                    is_stale |= self.read_table(tables, self.found.branches[place])?;
                }
            }
            if !is_stale {
                return Ok(());
            }
            let Graph { instructions, cases, .. } = &*self.graph;
            tables.forget_graph(*instructions as usize + cases.len() + self.outline.end().word());
            self.start()?;
        }
    }

    /// Whether a case has turned out to jump into a block that was scanned before.
    fn runs_over_a_target(&self, id: BlockId) -> bool {
        let Block { start, end, .. } = *self.graph.block(id);
        let stops_before_end = || {
            self.graph
                .successors(id)
                .first()
                .is_some_and(|edge| self.graph.block(edge.target).start == end)
        };
        self.outline.has_target_between(start, end)
            || end != start && self.outline.is_target(end) && !stops_before_end()
    }

    /// Says whether the table has a new entry.
    fn read_table(&mut self, tables: &mut Tables, table: Table) -> Result<bool, Error> {
        let Self { limits, knows_workgroup, .. } = *self;
        let setting =
            Setting { code: self.code, graph: self.graph, env: self.env, limits, knows_workgroup };
        let has_grown =
            tables.read(setting, table).map_err(|fault| self.blame(table.block, fault))?;
        if has_grown {
            for entry in tables.entries(self.graph.block(table.block).end).unwrap_or_default() {
                self.outline.extend(self.code, self.env, entry.target);
            }
        }
        Ok(has_grown)
    }

    fn key(&self, stack: Stack) -> Stack {
        if self.clones { stack } else { self.graph.tokens.top(stack).call }
    }

    #[inline(always)]
    fn find(&self, address: Address, stack: Stack) -> Option<BlockId> {
        match (self.key(stack), self.found.outermost.get(address.word())) {
            (Stack::EMPTY, Some(&number)) => number.checked_sub(1).map(BlockId),
            (key, _) => self.found.others.get(&(address, key)).copied(),
        }
    }

    /// The block that a path reaches.
    fn reach(&mut self, address: Address, stack: Stack) -> Lifted<BlockId> {
        if let Some(id) = self.find(address, stack) {
            if self.graph.block(id).stack != stack {
                self.found.disputes.note(self.graph, id, stack);
            }
            return Ok(id);
        }
        if address.word() >= self.code.words().len() {
            return Err(self.code.missing(address));
        }
        let id = self.add_block(address, stack, Terminator::Jump);
        match (self.key(stack), self.found.outermost.get_mut(address.word())) {
            (Stack::EMPTY, Some(slot)) => *slot = id.0 + 1,
            (key, _) => drop(self.found.others.insert((address, key), id)),
        }
        self.found.pending.push(id);
        Ok(id)
    }

    fn add_block(&mut self, address: Address, stack: Stack, terminator: Terminator) -> BlockId {
        self.graph.blocks.push(Block {
            start: address,
            end: address,
            terminator,
            stack,
            last_stack: stack,
            pops: None,
            successors: 0..0,
            joins: 0..0,
        });
        BlockId(self.graph.blocks.len() as u32 - 1)
    }

    fn block(&mut self, id: BlockId) -> &mut Block {
        &mut self.graph.blocks[id.index()]
    }

    /// Finds the end of a block, and its successors.
    fn scan(&mut self, id: BlockId) -> Lifted {
        let Block { start, mut stack, .. } = *self.graph.block(id);
        let first_join = self.found.pushed.len() as u32;
        let mut from = start;
        loop {
            let stop = if from != start && self.outline.is_target(from) {
                from
            } else {
                self.outline.next_stop(from)
            };
            let joins = first_join..self.found.pushed.len() as u32;
            let block = self.block(id);
            (block.last_stack, block.joins) = (stack, joins);
            if stop != start && self.outline.is_target(stop) {
                self.block(id).end = stop;
                self.count(ordinal(stop) - ordinal(from))?;
                let next = self.reach(stop, stack)?;
                self.link(id, &[next]);
                return Ok(());
            }
            self.block(id).end =
                if stop.word() < self.code.words().len() { stop } else { last_before(stop) };
            self.count(ordinal(stop) - ordinal(from) + 1)?;
            match transfer(self.code, self.env, stop, self.code.instruction(stop)?)? {
                Transfer::Push(kind, target) => stack = self.push(stack, kind, target, false)?,
                Transfer::Leave(condition, _) if condition.is_never() => {}
                Transfer::Leave(condition, destination) => {
                    return self.leave(id, condition, destination);
                }
                Transfer::Call(target) => {
                    let inside = self.push(stack, TokenKind::Return, stop.next(), true)?;
                    self.block(id).joins.end += 1;
                    let callee = self.reach(target, inside)?;
                    self.link(id, &[callee]);
                    return Ok(());
                }
            }
            from = stop.next();
        }
    }

    fn push(
        &mut self,
        stack: Stack,
        kind: TokenKind,
        target: Address,
        is_call: bool,
    ) -> Lifted<Stack> {
        if self.graph.tokens.top(stack).depth >= self.limits.token_depth {
            return Err(Error::over_limit(Limit::TokenDepth, self.limits.token_depth).into());
        }
        let token = self.graph.tokens.push(stack, kind, target, is_call);
        self.found.pushed.push(token);
        Ok(token)
    }

    fn count(&mut self, instructions: u32) -> Lifted {
        self.graph.instructions = self.graph.instructions.saturating_add(instructions);
        let limit = self.limits.inlined_instructions;
        if self.graph.instructions as usize + self.graph.cases.len() > limit as usize {
            return Err(Error::over_limit(Limit::InlinedInstructions, limit).into());
        }
        Ok(())
    }

    fn leave(&mut self, id: BlockId, condition: Condition, destination: Destination) -> Lifted {
        let Block { end: address, last_stack: stack, .. } = *self.graph.block(id);
        let taken = match destination {
            // The end marker is a branch to itself, which only a discarded thread may run into.
            Destination::Fixed(target)
                if target == address && condition.is_always() && self.outline.discards() =>
            {
                self.exit(address)
            }
            Destination::Discard => {
                let (discard, exit) =
                    (self.add_block(address, stack, Terminator::Jump), self.exit(address));
                self.block(discard).end = address.next();
                self.link(discard, &[exit]);
                discard
            }
            Destination::Fixed(target) => self.reach(target, stack)?,
            Destination::Token(kind) => {
                self.block(id).pops = Some(kind);
                match self.graph.tokens.nearest(stack, kind).map(|top| *self.graph.tokens.top(top))
                {
                    Some(token) => self.reach(token.target, token.below)?,
                    None if kind == TokenKind::Exit => self.exit(address),
                    None => return Err(Fault::invalid("no token of this kind is on the stack")),
                }
            }
            Destination::Computed(computed) => {
                let block = self.add_block(address, stack, Terminator::Table(computed.register));
                self.found.branches.push(Table { block, computed });
                block
            }
        };
        if condition.is_always() {
            self.link(id, &[taken]);
        } else {
            let next = self.reach(address.next(), stack)?;
            self.block(id).terminator = Terminator::Branch(condition);
            self.link(id, &[taken, next]);
        }
        Ok(())
    }

    fn exit(&mut self, address: Address) -> BlockId {
        match self.finish {
            None => self.add_block(address, Stack::EMPTY, Terminator::Return),
            Some(Some(finish)) => finish,
            Some(None) => {
                let finish = self.add_block(address, Stack::EMPTY, Terminator::Finish);
                self.finish = Some(Some(finish));
                finish
            }
        }
    }

    fn link(&mut self, id: BlockId, targets: &[BlockId]) {
        let first = self.graph.edges.len() as u32;
        self.graph.edges.extend(targets.iter().map(|&target| Edge { target, cases: 0..0 }));
        self.block(id).successors = first..first + targets.len() as u32;
    }

    fn link_table(&mut self, tables: &Tables, id: BlockId) -> Lifted {
        let Block { end: address, stack, .. } = *self.graph.block(id);
        let entries = tables.entries(address).unwrap_or_default();
        // Then no thread gets here.
        if entries.is_empty() {
            let exit = self.exit(address);
            self.link(id, &[exit]);
            return Ok(());
        }
        let first = self.graph.edges.len() as u32;
        for group in entries.chunk_by(|a, b| a.target == b.target) {
            let target = self.reach(group[0].target, stack)?;
            let cases = &mut self.graph.cases;
            let start = cases.len() as u32;
            cases.extend(group.iter().map(|entry| entry.value));
            self.graph.edges.push(Edge { target, cases: start..cases.len() as u32 });
        }
        self.block(id).successors = first..self.graph.edges.len() as u32;
        self.count(0)
    }
}

/// How many instructions lie before `address`.
const fn ordinal(address: Address) -> u32 {
    let word = address.word() as u32;
    word - word.div_ceil(4)
}

/// The instruction before `address`, which takes the blame if the code ends there.
fn last_before(address: Address) -> Address {
    let before = Address(address.0.saturating_sub(Address::WORD_BYTES));
    if before.is_scheduling() {
        Address(before.0.saturating_sub(Address::WORD_BYTES))
    } else {
        before
    }
}
