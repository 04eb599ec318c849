//! The blocks that lead to a table, and the instructions in them that bear on its register.

use std::collections::VecDeque;
use std::ops::Range;

use arrayvec::ArrayVec;
use heaviside_isa::{Instruction, Pred};

use super::Effort;
use super::solver::Solver;
use super::term::{Node, Operation, Place, Term, Terms};
use crate::code::Code;
use crate::fault::Lifted;
use crate::flow::graph::{BlockId, Graph, Terminator};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Places([u64; Place::COUNT.div_ceil(64)]);

impl Places {
    pub(super) fn contains(&self, place: Place) -> bool {
        self.0[place.index() / 64] >> (place.index() % 64) & 1 != 0
    }

    pub(super) fn set(&mut self, place: Place, is_in: bool) {
        let (word, bit) = (&mut self.0[place.index() / 64], place.index() % 64);
        *word = *word & !(1 << bit) | u64::from(is_in) << bit;
    }

    fn with(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    fn add_reads(&mut self, terms: &Terms, meaning: Term) {
        match terms.node(meaning) {
            Node::Read(place) => self.set(place, true),
            node => node.operands().iter().for_each(|&operand| self.add_reads(terms, operand)),
        }
    }
}

/// The results of one instruction that are needed later.
#[derive(Clone, Debug)]
pub(super) struct Step {
    pub(super) guard: Term,
    /// Each with its meaning, if that is followed.
    pub(super) results: ArrayVec<(Place, Option<Term>), { Self::MAX_RESULTS }>,
}

impl Step {
    /// `R2P` writes every predicate.
    pub(super) const MAX_RESULTS: usize = Pred::TRUE.0 as usize;
}

/// A block of the slice.
#[derive(Clone, Debug)]
pub(super) struct Piece {
    pub(super) block: BlockId,
    /// What its terminator goes by, if that is followed.
    pub(super) test: Option<Term>,
    pub(super) needed_before: Places,
    needed_after: Places,
    /// Its steps, from the last to the first.
    steps: Range<usize>,
    /// Whether it can be entered from outside the slice.
    pub(super) is_open: bool,
    is_queued: bool,
}

/// The predecessors of each block, kept up as the graph grows.
#[derive(Debug, Default)]
pub(super) struct Sources {
    latest: Vec<Option<u32>>,
    links: Vec<(BlockId, Option<u32>)>,
}

impl Sources {
    pub(super) fn clear(&mut self) {
        self.latest.clear();
        self.links.clear();
    }

    /// Adds the edges of the blocks that are new, and of an older one that had none.
    pub(super) fn catch_up(&mut self, graph: &Graph, older: Option<BlockId>) {
        let new = self.latest.len() as u32..graph.blocks.len() as u32;
        self.latest.resize(graph.blocks.len(), None);
        for source in new.map(BlockId).chain(older) {
            for edge in graph.successors(source) {
                let earlier = self.latest[edge.target.index()].replace(self.links.len() as u32);
                self.links.push((source, earlier));
            }
        }
    }

    pub(super) fn of(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        let link = |place: Option<u32>| Some(self.links[place? as usize]);
        std::iter::successors(link(self.latest[block.index()]), move |it| link(it.1)).map(|it| it.0)
    }
}

#[derive(Debug, Default)]
pub(super) struct Slice {
    /// The table's own comes first.
    pub(super) pieces: Vec<Piece>,
    /// By block, the place of its piece if that names the block in turn.
    places: Vec<u32>,
    steps: Vec<Step>,
    queue: VecDeque<usize>,
    /// The size of its blocks.
    words: usize,
    /// Whether it leaves out a block for want of room.
    pub(super) is_cut: bool,
}

impl Slice {
    pub(super) fn place_of(&self, block: BlockId) -> Option<usize> {
        let place = *self.places.get(block.index())? as usize;
        (self.pieces.get(place)?.block == block).then_some(place)
    }

    pub(super) fn steps(&self, piece: &Piece) -> impl Iterator<Item = &Step> {
        self.steps[piece.steps.clone()].iter().rev()
    }

    /// Whether the table's index comes from an unsigned minimum and a number, which is how a compiler
    /// states its length.
    pub(super) fn states_length(&self, terms: &Terms) -> bool {
        let is_bound = |meaning| match terms.node(meaning) {
            Node::Binary(Operation::Min { signed: false }, [_, last]) => {
                matches!(terms.node(last), Node::Number(_))
            }
            _ => false,
        };
        let is_straight =
            self.pieces[1..].iter().all(|piece| piece.test.is_none_or(|test| test == Term::ONE))
                && self.steps.iter().all(|step| step.guard == Term::ONE);
        is_straight
            && self.steps.iter().flat_map(|step| &step.results).filter_map(|it| it.1).any(is_bound)
    }

    /// Goes back from `table`, and takes no further block once it has more than `max_words`.
    pub(super) fn find(
        &mut self,
        solver: &mut Solver,
        (code, graph, sources): (&Code, &Graph, &Sources),
        table: BlockId,
        max_words: usize,
        effort: Effort,
    ) -> Lifted {
        let Self { pieces, places, steps, queue, words, is_cut } = self;
        pieces.clear();
        places.resize(graph.blocks.len(), 0);
        steps.clear();
        queue.clear();
        (*words, *is_cut) = (0, false);
        self.add_piece(&mut solver.memory.terms, graph, table, effort);
        while let Some(place) = self.queue.pop_front() {
            let Piece { block, needed_after: mut needed, .. } = self.pieces[place];
            let (first_step, mut is_open) = (self.steps.len(), block == BlockId::ENTRY);
            for (_, instruction) in
                code.run_backwards(graph.block(block).start, graph.block(block).end)
            {
                solver.spend(1)?;
                if let Some(step) = step_back(&mut solver.memory.terms, instruction, &mut needed) {
                    solver.spend(size_of::<Step>())?;
                    self.steps.push(step);
                }
            }
            self.pieces[place].is_queued = false;
            for source in sources.of(block) {
                solver.spend(1)?;
                match self.place_of(source) {
                    None if self.words > max_words => (is_open, self.is_cut) = (true, true),
                    known => {
                        let source = known.unwrap_or_else(|| {
                            self.add_piece(&mut solver.memory.terms, graph, source, effort)
                        });
                        self.need_after(source, needed);
                    }
                }
            }
            let piece = &mut self.pieces[place];
            (piece.needed_before, piece.steps, piece.is_open) =
                (needed, first_step..self.steps.len(), is_open);
        }
        Ok(())
    }

    fn add_piece(
        &mut self,
        terms: &mut Terms,
        graph: &Graph,
        id: BlockId,
        effort: Effort,
    ) -> usize {
        let (block, place) = (graph.block(id), self.pieces.len());
        let test = match block.terminator {
            _ if place > 0 && !effort.follows_branches => None,
            Terminator::Branch(condition) => Some(terms.guard(condition.guard)),
            Terminator::Table(register) => Some(terms.register(register)),
            _ => None,
        };
        let [needed_before, mut needed_after] = [Places::default(); 2];
        test.into_iter().for_each(|test| needed_after.add_reads(terms, test));
        self.pieces.push(Piece {
            block: id,
            test,
            needed_before,
            needed_after,
            steps: 0..0,
            is_open: false,
            is_queued: true,
        });
        self.places[id.index()] = place as u32;
        self.queue.push_back(place);
        self.words += usize::from(place > 0) + block.end.word() - block.start.word();
        place
    }

    fn need_after(&mut self, place: usize, needed: Places) {
        let piece = &mut self.pieces[place];
        let all = piece.needed_after.with(needed);
        if std::mem::replace(&mut piece.needed_after, all) != all
            && !std::mem::replace(&mut piece.is_queued, true)
        {
            self.queue.push_back(place);
        }
    }
}

/// Turns what is needed after an instruction into what is needed before it.
fn step_back(terms: &mut Terms, instruction: Instruction, needed: &mut Places) -> Option<Step> {
    let writes = instruction.writes();
    let predicates = (0..Pred::TRUE.0).filter(|pred| writes.predicates >> pred & 1 != 0).map(Pred);
    let written =
        writes.registers().map(Place::of_register).chain(predicates.map(Place::of_predicate));
    let mut written = written.filter(|&place| needed.contains(place)).peekable();
    written.peek()?;
    let meanings = terms.results(instruction);
    let meaning = |place| meanings.iter().rfind(|it| it.0 == place).map(|it| it.1);
    let results = written.map(|place| (place, meaning(place))).collect();
    let step = Step { guard: terms.guard(instruction.guard()), results };
    if step.guard == Term::ONE {
        step.results.iter().for_each(|result| needed.set(result.0, false));
    }
    for meaning in step.results.iter().filter_map(|result| result.1).chain([step.guard]) {
        needed.add_reads(terms, meaning);
    }
    Some(step)
}
