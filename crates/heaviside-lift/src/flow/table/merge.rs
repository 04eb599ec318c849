//! Makes one path stand for another as well.
//!
//! ```text
//! R2 = min(x + 1, 3) << 2     and     R2 = min(7, 3 + y) << 2     give     R2 = min(u, v) << 2
//! ```
//!
//! What two terms have in common stays, and each pair of parts that differ becomes one unknown within
//! the span of both. This is Plotkin's least general generalization.

use super::path::Path;
use super::solver::{Facts, Solver};
use super::span::Span;
use super::term::{Node, Term, Terms, Unknowns};
use super::unbounded;
use crate::fault::Lifted;

/// An unknown of the result, with what it stands for on each path.
#[derive(Clone, Copy, Debug)]
struct Pair {
    own: Term,
    other: Term,
    unknown: Term,
}

#[derive(Debug, Default)]
pub(super) struct Merger {
    pairs: Vec<Pair>,
    /// The facts of terms that are new.
    facts: Facts,
    /// The unknowns that the first path had, and the new ones.
    taken: Unknowns,
    /// Those of the first path that stay.
    kept: Unknowns,
}

impl Merger {
    /// Keeps of `path` what also holds on `other`, and says whether that is less. Unless it `widens`
    /// spans, it drops them, so that a loop comes to rest.
    pub(super) fn merge(
        &mut self,
        solver: &mut Solver,
        path: &mut Path,
        other: &Path,
        widens: bool,
    ) -> Lifted<bool> {
        let Self { pairs, facts, taken, kept } = self;
        pairs.clear();
        facts.clear();
        (*taken, *kept) = (path.bound_unknowns(&solver.memory.terms), 0);

        let bindings = path.bindings.len();
        path.bindings.retain(|binding| other.term_of(binding.0).is_some());
        let mut is_less = path.bindings.len() < bindings;
        for (place, term) in &mut path.bindings {
            let theirs = other.term_of(*place).unwrap_or(*term);
            let common = self.common(solver, [*term, theirs], [&path.facts, &other.facts])?;
            is_less |= std::mem::replace(term, common) != common;
        }
        path.facts.retain_mut(|(term, span)| {
            if solver.memory.terms.unknowns(*term) & !self.kept != 0 {
                is_less = true;
                return false;
            }
            let theirs = self.on_other_path(&mut solver.memory.terms, *term);
            let joined = span.join(solver.span(theirs, &other.facts).unwrap_or(*span));
            if joined.count() == span.count() {
                return true;
            }
            (*span, is_less) = (joined, true);
            widens && solver.span(*term, &[]).is_some_and(|bare| joined.count() < bare.count())
        });
        path.facts.append(&mut self.facts);
        Ok(is_less)
    }

    fn common(
        &mut self,
        solver: &mut Solver,
        [own, other]: [Term; 2],
        facts: [&Facts; 2],
    ) -> Lifted<Term> {
        solver.spend(1 + self.pairs.len() / 8)?;
        if own == other && solver.memory.terms.unknowns(own) == 0 {
            return Ok(own);
        }
        if let Some(pair) = self.pairs.iter().find(|pair| [pair.own, pair.other] == [own, other]) {
            return Ok(pair.unknown);
        }
        let nodes = [own, other].map(|term| solver.memory.terms.node(term));
        let both = |solver: &mut Solver| {
            let spans = [solver.span(own, facts[0]), solver.span(other, facts[1])];
            spans.into_iter().flatten().reduce(Span::join).unwrap_or(Span::ANY)
        };
        let common = if nodes[0].is_same_operation(nodes[1]) {
            let mut operands = [Term::ZERO; 3];
            for (place, &operand) in nodes[0].operands().iter().enumerate() {
                operands[place] =
                    self.common(solver, [operand, nodes[1].operands()[place]], facts)?;
            }
            solver.memory.terms.with_operands(nodes[0], operands)
        } else {
            let is_truth = both(solver).is_truth();
            let unknown = self.unknown(&mut solver.memory.terms, own, is_truth)?;
            self.pairs.push(Pair { own, other, unknown });
            unknown
        };
        if common != own {
            let span = both(solver);
            if solver.span(common, &self.facts).is_some_and(|bare| span.count() < bare.count()) {
                self.facts.push((common, span));
            }
        }
        Ok(common)
    }

    /// An unknown stays itself if it can, so that a path which is general enough does not change.
    fn unknown(&mut self, terms: &mut Terms, own: Term, is_truth: bool) -> Lifted<Term> {
        if let Node::Unknown { is_truth: was_truth, .. } = terms.node(own)
            && terms.unknowns(own) & self.kept == 0
            && (is_truth || !was_truth)
        {
            self.kept |= terms.unknowns(own);
            return Ok(own);
        }
        let number = self.taken.trailing_ones();
        self.taken |= Unknowns::checked_shl(1, number).ok_or_else(unbounded)?;
        Ok(terms.intern(Node::Unknown { number: number as u8, is_truth }))
    }

    /// What a term of unknowns that stay comes to on the other path.
    fn on_other_path(&self, terms: &mut Terms, term: Term) -> Term {
        terms.rewrite(term, &|terms, part| match terms.unknowns(part) {
            0 => Some(part),
            _ => self.pairs.iter().find(|pair| pair.unknown == part).map(|pair| pair.other),
        })
    }
}

/// Roughly how much `path` would forget by a merge with `other`.
pub(super) fn loss(solver: &mut Solver, path: &Path, other: &Path) -> u32 {
    fn of_terms(solver: &mut Solver, own: Term, other: Term) -> u32 {
        solver.memory.spend(1);
        let terms = &solver.memory.terms;
        match (terms.node(own), terms.node(other)) {
            _ if own == other => 0,
            (Node::Unknown { .. }, _) => 1,
            (a, b) if a.is_same_operation(b) => {
                a.operands().iter().zip(b.operands()).map(|(&a, &b)| of_terms(solver, a, b)).sum()
            }
            _ => 2 + terms.size(own) + terms.size(other),
        }
    }
    let of_binding = |&(place, own)| match other.term_of(place) {
        Some(theirs) => of_terms(solver, own, theirs),
        None => solver.memory.terms.size(own),
    };
    path.bindings.iter().map(of_binding).sum()
}
