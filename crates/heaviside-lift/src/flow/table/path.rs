//! What is known on the paths that leave the same terms in the places.

use arrayvec::ArrayVec;

use super::slice::{Places, Step};
use super::solver::{Facts, Solver};
use super::span::Span;
use super::term::{Node, Place, Term, Terms, Unknowns};
use super::unbounded;
use crate::fault::Lifted;

const MAX_TERM_SIZE: u32 = 96;
const MAX_FACTS: usize = 32;

/// A truth, and whether it is taken to hold.
type Given = (Term, bool);

#[derive(Debug, Default)]
pub(super) struct Path {
    /// Sorted. Nothing is known of a place that has none.
    pub(super) bindings: Vec<(Place, Term)>,
    pub(super) facts: Facts,
}

impl Path {
    pub(super) fn clear(&mut self) {
        self.bindings.clear();
        self.facts.clear();
    }

    pub(super) fn copy_from(&mut self, other: &Self) {
        self.bindings.clone_from(&other.bindings);
        self.facts.clone_from(&other.facts);
    }

    pub(super) fn term_of(&self, place: Place) -> Option<Term> {
        let index = self.bindings.binary_search_by_key(&place, |binding| binding.0).ok()?;
        Some(self.bindings[index].1)
    }

    fn bind(&mut self, place: Place, term: Term) {
        match self.bindings.binary_search_by_key(&place, |binding| binding.0) {
            Ok(index) => self.bindings[index].1 = term,
            Err(index) => self.bindings.insert(index, (place, term)),
        }
    }

    pub(super) fn bound_unknowns(&self, terms: &Terms) -> Unknowns {
        self.bindings.iter().fold(0, |all, binding| all | terms.unknowns(binding.1))
    }

    /// An unknown that no binding has, nor `held`. A place prefers one number, so that paths agree.
    fn unknown(
        &mut self,
        solver: &mut Solver,
        place: Place,
        is_truth: bool,
        held: Unknowns,
    ) -> Lifted<Term> {
        solver.spend(self.bindings.len() + self.facts.len())?;
        let terms = &mut solver.memory.terms;
        let preferred = place.index() as u32 % Unknowns::BITS;
        let taken = (self.bound_unknowns(terms) | held).rotate_right(preferred);
        if taken == Unknowns::MAX {
            return Err(unbounded());
        }
        let number = ((preferred + taken.trailing_ones()) % Unknowns::BITS) as u8;
        self.facts.retain(|fact| terms.unknowns(fact.0) >> number & 1 == 0);
        Ok(terms.intern(Node::Unknown { number, is_truth }))
    }

    /// The term with each place replaced by what it holds.
    pub(super) fn read(&mut self, solver: &mut Solver, term: Term) -> Lifted<Term> {
        self.read_given(solver, term, (Term::ONE, true), 0)
    }

    /// Sees through the selects that earlier steps under the same guard have left. `held` has the
    /// unknowns of results that are not bound yet.
    fn read_given(
        &mut self,
        solver: &mut Solver,
        term: Term,
        given: Given,
        held: Unknowns,
    ) -> Lifted<Term> {
        solver.spend(1)?;
        let node = solver.memory.terms.node(term);
        let mut new = [Term::ZERO; 3];
        for (new, &operand) in new.iter_mut().zip(node.operands()) {
            *new = self.read_given(solver, operand, given, held)?;
        }
        let Node::Read(place) = node else {
            return Ok(solver.memory.terms.with_operands(node, new));
        };
        if let Some(term) = self.term_of(place) {
            return Ok(self.arm(solver, term, given));
        }
        let unknown = self.unknown(solver, place, place.is_predicate(), held)?;
        self.bind(place, unknown);
        Ok(unknown)
    }

    /// The term without the selects on top of it that are decided.
    fn arm(&self, solver: &mut Solver, mut term: Term, given: Given) -> Term {
        while let Node::Select([condition, a, b]) = solver.memory.terms.node(term) {
            let holds = match solver.span(condition, &self.facts).and_then(Span::single) {
                Some(truth) => truth != 0,
                None if condition == given.0 => given.1,
                None => break,
            };
            term = if holds { a } else { b };
        }
        term
    }

    pub(super) fn run(&mut self, solver: &mut Solver, step: &Step) -> Lifted {
        let guard = self.read(solver, step.guard)?;
        let (condition, negated) = solver.memory.terms.without_not(guard);
        let (mut results, mut held) = (ArrayVec::<_, { Step::MAX_RESULTS }>::new(), 0);
        for &(place, meaning) in &step.results {
            let mut term = match meaning {
                Some(meaning) => self.read_given(solver, meaning, (condition, !negated), held)?,
                None => self.unknown(solver, place, place.is_predicate(), held)?,
            };
            held |= solver.memory.terms.unknowns(term);
            if guard != Term::ONE {
                let old = solver.memory.terms.intern(Node::Read(place));
                let old = self.read_given(solver, old, (condition, negated), held)?;
                let either = solver.memory.terms.select(guard, term, old);
                term = self.arm(solver, either, (Term::ONE, true));
            }
            held |= solver.memory.terms.unknowns(term);
            results.push((place, term));
        }
        results.iter().for_each(|&(place, term)| self.bind(place, term));
        results.iter().try_for_each(|&(place, _)| self.prune(solver, place))
    }

    /// Makes the term of a place small enough. A deep part becomes an unknown wherever it occurs, which
    /// forgets how a value came about but not what depends on it.
    fn prune(&mut self, solver: &mut Solver, place: Place) -> Lifted {
        loop {
            let terms = &solver.memory.terms;
            let bound = self.term_of(place).filter(|&term| terms.size(term) > MAX_TERM_SIZE);
            let Some(mut part) = bound else { return Ok(()) };
            while let Some(&largest) =
                terms.node(part).operands().iter().max_by_key(|&&it| terms.size(it))
                && terms.size(largest) > MAX_TERM_SIZE / 8
            {
                part = largest;
            }
            let span = solver.span(part, &self.facts).unwrap_or(Span::ANY);
            let unknown = self.unknown(solver, place, false, 0)?;
            let bound = self.bindings.iter_mut().map(|binding| &mut binding.1);
            for term in bound.chain(self.facts.iter_mut().map(|fact| &mut fact.0)) {
                solver.spend(solver.memory.terms.size(*term) as usize)?;
                *term = solver.memory.terms.rewrite(*term, &|terms, it| {
                    (terms.size(it) <= terms.size(part)).then_some(if it == part {
                        unknown
                    } else {
                        it
                    })
                });
            }
            self.facts.push((unknown, span));
        }
    }

    /// Drops all that has no bearing on these places, so that more paths are alike.
    pub(super) fn keep_only(&mut self, terms: &Terms, needed: &Places) {
        self.bindings.retain(|binding| needed.contains(binding.0));
        let (mut bound, mut shared): (Unknowns, Unknowns) = (0, 0);
        for unknowns in self.bindings.iter().map(|binding| terms.unknowns(binding.1)) {
            (bound, shared) = (bound | unknowns, shared | bound & unknowns);
        }
        for index in (0..self.facts.len()).rev() {
            let (term, unknowns) = (self.facts[index].0, terms.unknowns(self.facts[index].0));
            if unknowns & !bound != 0 || self.facts[index + 1..].iter().any(|later| later.0 == term)
            {
                self.facts.remove(index);
            } else {
                shared |= unknowns;
            }
        }
        // A bound is worth more than the outcome of a test.
        while self.facts.len() > MAX_FACTS {
            let largest =
                (0..self.facts.len()).rev().max_by_key(|&it| terms.size(self.facts[it].0));
            self.facts.remove(largest.unwrap_or(0));
        }
        self.bindings.retain(|&(_, term)| {
            !matches!(terms.node(term), Node::Unknown { .. }) || terms.unknowns(term) & shared != 0
        });
    }
}
