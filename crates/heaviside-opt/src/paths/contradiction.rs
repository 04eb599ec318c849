//! Adds facts to a path, and finds out whether they can all hold.

use arrayvec::ArrayVec;
use heaviside_ir::{Function, Value};

use super::fact::{Fact, Form};
use super::{MAX_STEPS, Path, Paths, Step, operands};
use crate::known;

/// How far into a condition's operands a fact is followed.
const DEPTH: u32 = 8;
/// How many parts of one fact are added to a path.
const MAX_PARTS: u32 = 16;

impl Paths {
    /// `path` with a fact and all the parts that it plainly has. The fact itself comes last.
    pub(super) fn assume(&mut self, function: &Function, path: Path, fact: Fact) -> Path {
        self.assume_parts(function, path, fact, &mut { MAX_PARTS })
    }

    fn assume_parts(
        &mut self,
        function: &Function,
        mut path: Path,
        fact: Fact,
        budget: &mut u32,
    ) -> Path {
        let parts = match &fact.form(function) {
            Form::Same(part) => [Some(*part), None],
            Form::Both(parts) => parts.map(Some),
            _ => [None; 2],
        };
        for part in parts.into_iter().flatten() {
            let Some(left) = budget.checked_sub(1) else { break };
            *budget = left;
            path = self.assume_parts(function, path, part, budget);
        }
        self.push(path, Step::Fact(fact))
    }

    /// Whether a path may be taken, whose latest `new` steps are facts that have not been checked.
    pub(super) fn is_possible(&mut self, function: &Function, path: Path, new: usize) -> bool {
        let facts: ArrayVec<Fact, MAX_STEPS> = self.facts(function, path).collect();
        facts.iter().enumerate().all(|(place, &fact)| match fact.form(function) {
            // Its parts are on the path too.
            Form::Same(_) | Form::Both(_) => true,
            Form::Atom if place >= new => true,
            _ => self.may_hold(function, &facts, fact, DEPTH),
        })
    }

    /// The facts that still hold at the end of a path, latest first.
    fn facts(&self, function: &Function, path: Path) -> impl Iterator<Item = Fact> {
        let (mut horizon, mut is_same_lane) = (function.next_value(), true);
        self.steps(path).filter_map(move |step| {
            match step {
                Step::Fact(fact) if fact.value < horizon => {
                    return (is_same_lane || known::is_uniform(function, fact.value))
                        .then_some(fact);
                }
                Step::Round(phi) => horizon = horizon.min(self.places[phi.index()].join),
                Step::Lane => is_same_lane = false,
                _ => {}
            }
            None
        })
    }

    fn may_hold(&mut self, function: &Function, facts: &[Fact], fact: Fact, depth: u32) -> bool {
        let (Some(fuel), Some(depth)) = (self.fuel.checked_sub(facts.len()), depth.checked_sub(1))
        else {
            return true;
        };
        self.fuel = fuel;
        if facts.iter().any(|known| known.excludes(function, fact)) {
            return false;
        }
        let mut may_hold = |part| self.may_hold(function, facts, part, depth);
        match fact.form(function) {
            Form::Atom => true,
            Form::Decided(holds) => holds,
            Form::Same(part) => may_hold(part),
            Form::Both(parts) => parts.into_iter().all(may_hold),
            Form::Either(parts) => parts.into_iter().any(may_hold),
            Form::Chosen if self.is_header_phi(function, fact.value) => true,
            Form::Chosen => (0..).zip(operands(function, fact.value)).any(|(number, &operand)| {
                self.may_hold(function, facts, fact.of(operand), depth)
                    && self.may_take(function, facts, fact.value, number, depth)
            }),
        }
    }

    /// Whether a select or a phi may take this operand.
    fn may_take(
        &mut self,
        function: &Function,
        facts: &[Fact],
        choice: Value,
        number: usize,
        depth: u32,
    ) -> bool {
        let length = self.nodes.len();
        let path = self.through(function, Path::default(), choice, number);
        let may_take = (length..=path.0 as usize).all(|node| match self.nodes[node].step {
            Step::Fact(fact) => self.may_hold(function, facts, fact, depth),
            _ => true,
        });
        self.nodes.truncate(length);
        may_take
    }
}
