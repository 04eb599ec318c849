//! Runs a slice forward, until every way in which its blocks can be entered is known.
//!
//! Paths that leave different terms in the places stay apart, so a value keeps the conditions under
//! which it came about, and a short loop is unrolled. Once a block has its fill of them, a further one is
//! merged with the one that is most like it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use heaviside_isa::Address;
use heaviside_isa::modifiers::FlagTest;

use super::merge::{Merger, loss};
use super::path::Path;
use super::slice::Slice;
use super::solver::Solver;
use super::span::Span;
use crate::fault::Lifted;
use crate::flow::graph::{Edge, Graph, Terminator};

/// How often the facts of a path are widened, before those that still change are dropped.
const MAX_WIDENINGS: u32 = 16;

#[derive(Debug, Default)]
struct Arrival {
    path: Path,
    piece: usize,
    /// The arrival before it at the same piece.
    earlier: Option<usize>,
    widenings: u32,
    is_queued: bool,
}

#[derive(Debug, Default)]
pub(super) struct Arrivals {
    /// Those past `count` only keep their buffers.
    all: Vec<Arrival>,
    count: usize,
    /// By piece.
    latest: Vec<Option<usize>>,
    /// In the order of addresses, so that the arms of a branch mostly come before their join.
    queue: BinaryHeap<Reverse<(Address, usize)>>,
    within: Path,
    onward: Path,
    merger: Merger,
    /// How many paths a block keeps apart.
    max_paths: usize,
}

impl Arrivals {
    /// Appends every value that the table's register can have.
    pub(super) fn list(
        &mut self,
        solver: &mut Solver,
        graph: &Graph,
        slice: &Slice,
        max_paths: usize,
        values: &mut Vec<u32>,
    ) -> Lifted {
        (self.count, self.max_paths) = (0, max_paths);
        self.latest.clear();
        self.latest.resize(slice.pieces.len(), None);
        self.queue.clear();
        for piece in 0..slice.pieces.len() {
            if slice.pieces[piece].is_open {
                self.onward.clear();
                self.arrive(solver, graph, slice, piece)?;
            }
        }
        while let Some(Reverse((_, arrival))) = self.queue.pop() {
            if std::mem::take(&mut self.all[arrival].is_queued) {
                self.go_on(solver, graph, slice, arrival)?;
            }
        }
        let mut next = self.latest[0];
        while let Some(arrival) = next {
            let Arrival { path, earlier, .. } = &mut self.all[arrival];
            let register =
                path.read(solver, slice.pieces[0].test.expect("a table goes by its register"))?;
            solver.list(register, &mut path.facts, values)?;
            next = *earlier;
        }
        Ok(())
    }

    fn at(&self, piece: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.latest[piece], |&arrival| self.all[arrival].earlier)
    }

    fn go_on(
        &mut self,
        solver: &mut Solver,
        graph: &Graph,
        slice: &Slice,
        arrival: usize,
    ) -> Lifted {
        let piece = &slice.pieces[self.all[arrival].piece];
        self.within.copy_from(&self.all[arrival].path);
        slice.steps(piece).try_for_each(|step| self.within.run(solver, step))?;
        let (block, test) =
            (piece.block, piece.test.map(|test| self.within.read(solver, test)).transpose()?);
        for (number, edge) in graph.successors(block).iter().enumerate() {
            solver.spend(1 + edge.cases.len())?;
            let Some(target) = slice.place_of(edge.target) else { continue };
            self.onward.copy_from(&self.within);
            let is_taken = test.is_none_or(|test| {
                let outcome = outcome(graph, graph.block(block).terminator, number, edge);
                outcome.is_some_and(|span| solver.assume(test, span, &mut self.onward.facts))
            });
            if is_taken {
                self.arrive(solver, graph, slice, target)?;
            }
        }
        Ok(())
    }

    /// Brings the onward path to a piece.
    fn arrive(
        &mut self,
        solver: &mut Solver,
        graph: &Graph,
        slice: &Slice,
        piece: usize,
    ) -> Lifted {
        let (size, paths) =
            (self.onward.bindings.len() + self.onward.facts.len(), self.at(piece).count());
        solver.spend(4 * size + paths)?;
        self.onward.keep_only(&solver.memory.terms, &slice.pieces[piece].needed_before);
        let mut alike =
            self.at(piece).find(|&it| self.all[it].path.bindings == self.onward.bindings);
        if alike.is_none() && paths >= self.max_paths {
            alike = self.at(piece).min_by_key(|&it| loss(solver, &self.all[it].path, &self.onward));
        }
        let place = alike.unwrap_or(self.count);
        if alike.is_some() {
            let Arrival { path, widenings, .. } = &mut self.all[place];
            if !self.merger.merge(solver, path, &self.onward, *widenings < MAX_WIDENINGS)? {
                return Ok(());
            }
            *widenings += 1;
        } else {
            solver.spend(size_of::<Arrival>())?;
            self.count += 1;
            self.all.resize_with(self.count.max(self.all.len()), Arrival::default);
            let (mut path, earlier) =
                (std::mem::take(&mut self.all[place].path), self.latest[piece].replace(place));
            path.copy_from(&self.onward);
            self.all[place] = Arrival { path, piece, earlier, widenings: 0, is_queued: false };
        }
        if !std::mem::replace(&mut self.all[place].is_queued, true) {
            self.queue.push(Reverse((graph.block(slice.pieces[piece].block).start, place)));
        }
        Ok(())
    }
}

/// What a terminator has found, if it goes to its successor number `number`. None if it never does.
fn outcome(graph: &Graph, terminator: Terminator, number: usize, edge: &Edge) -> Option<Span> {
    match terminator {
        Terminator::Branch(_) if number == 0 => Some(Span::only(1)),
        Terminator::Branch(condition) if condition.test == FlagTest::T => Some(Span::only(0)),
        Terminator::Table(_) => {
            graph.values(edge).iter().copied().map(Span::only).reduce(Span::join)
        }
        _ => Some(Span::ANY),
    }
}
