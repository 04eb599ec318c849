//! The words that a term can stand for, given what a path has tested.
//!
//! The functions here recurse on terms, whose size [`Path`](super::path::Path) bounds.

use std::collections::HashMap;

use ahash::RandomState;
use heaviside_isa::SystemRegister;
use heaviside_types::{CbufSlot, Error, Inquiry, Limit};

use super::span::Span;
use super::term::{Node, Operation, Term, Terms};
use super::unbounded;
use crate::fault::Lifted;
use crate::flow::transfer::{constant, slot_of};

/// The buffer of the compiler's own constants. A word of any other is asked for only if a table cannot
/// do without it, since the answer ties the module to it.
const COMPILER_BUFFER: u8 = 1;
/// An operand with this many values is tried value by value, even if its result has fewer.
const FEW_VALUES: u64 = 64;
/// An index with more values than this has no bound, and is not just over the limit.
const MAX_BOUNDED_VALUES: u64 = 1 << 24;
/// A new term counts as so many steps, which bounds their memory.
const STEPS_PER_TERM: u64 = 64;

/// Each term lies within its span. The oldest fact comes first.
pub(super) type Facts = Vec<(Term, Span)>;

/// A term that is given each of its values in turn.
#[derive(Clone, Copy, Debug)]
struct Trial {
    term: Term,
    span: Span,
    next: u32,
    /// How many facts there were before it.
    facts: usize,
}

/// What a [`Solver`] keeps from one table to the next.
#[derive(Debug, Default)]
pub(super) struct Memory {
    pub(super) terms: Terms,
    words: HashMap<CbufSlot, Option<u32>, RandomState>,
    trials: Vec<Trial>,
    steps: u64,
}

impl Memory {
    pub(super) fn clear(&mut self) {
        let Self { terms, words, trials, steps } = self;
        terms.clear();
        words.clear();
        trials.clear();
        *steps = 0;
    }

    pub(super) fn spend(&mut self, steps: usize) {
        self.steps += steps as u64;
    }

    pub(super) fn steps(&self) -> u64 {
        self.steps + STEPS_PER_TERM * self.terms.count() as u64
    }
}

pub(super) struct Solver<'a, 'e> {
    pub(super) memory: &'a mut Memory,
    pub(super) env: &'a mut Inquiry<'e>,
    /// Whether the module is for one size of workgroup.
    pub(super) knows_workgroup: bool,
    pub(super) max_entries: u32,
    /// The count of steps at which it gives up.
    pub(super) max_steps: u64,
}

impl Solver<'_, '_> {
    pub(super) fn spend(&mut self, steps: usize) -> Lifted {
        self.memory.spend(steps);
        if self.is_spent() { Err(unbounded()) } else { Ok(()) }
    }

    pub(super) fn is_spent(&self) -> bool {
        self.memory.steps() > self.max_steps
    }

    fn known_word(&mut self, buffer: u8, offset: u32) -> Option<u32> {
        let slot = slot_of(buffer, offset)?;
        *self.memory.words.entry(slot).or_insert_with(|| self.env.constant(slot))
    }

    /// A word that a table needs.
    pub(super) fn word(&mut self, buffer: u8, offset: u32) -> Lifted<u32> {
        self.known_word(buffer, offset).map_or_else(|| constant(self.env, buffer, offset), Ok)
    }

    /// A span that holds the term's value, or none if the facts cannot all hold.
    pub(super) fn span(&mut self, term: Term, facts: &[(Term, Span)]) -> Option<Span> {
        self.memory.spend(1 + facts.len() / 8);
        let span = match self.memory.terms.node(term) {
            Node::Number(word) => return Some(Span::only(word)),
            Node::Unknown { is_truth: true, .. } | Node::Test(..) => Span::TRUTH,
            Node::Unknown { .. } | Node::Read(_) => Span::ANY,
            Node::Input(register) => self.input(register),
            Node::Load(buffer, address) => {
                let address =
                    self.span(address, facts)?.single().filter(|_| buffer == COMPILER_BUFFER);
                address.and_then(|it| self.known_word(buffer, it)).map_or(Span::ANY, Span::only)
            }
            Node::Binary(operation, [a, b]) => {
                operation.span(self.span(a, facts)?, self.span(b, facts)?)
            }
            Node::Select([condition, a, b]) => match self.span(condition, facts)?.single() {
                Some(holds) => self.span(if holds != 0 { a } else { b }, facts)?,
                None => self.span(a, facts)?.join(self.span(b, facts)?),
            },
        };
        facts.iter().rfind(|fact| fact.0 == term).map_or(Some(span), |fact| fact.1.meet(span))
    }

    fn input(&mut self, register: SystemRegister) -> Span {
        const LAST_LANE: u32 = 31;
        const LAST_THREAD: u32 = 1023;
        let last = match register {
            SystemRegister::LANE_ID => LAST_LANE,
            SystemRegister::TID_X | SystemRegister::TID_Y | SystemRegister::TID_Z => {
                let axis = register.0 - SystemRegister::TID_X.0;
                if self.knows_workgroup {
                    self.env.workgroup_size(axis).saturating_sub(1)
                } else {
                    LAST_THREAD
                }
            }
            _ => u32::MAX,
        };
        Span::between(0, last)
    }

    /// Appends the facts that follow if the term lies in `span`, and says whether it can.
    pub(super) fn assume(&mut self, term: Term, span: Span, facts: &mut Facts) -> bool {
        let known = facts.len();
        self.narrow(term, span, facts).is_some()
            && (facts.len() == known || facts.iter().all(|fact| self.span(fact.0, facts).is_some()))
    }

    fn narrow(&mut self, term: Term, span: Span, facts: &mut Facts) -> Option<()> {
        let wide = self.span(term, facts)?;
        let span = wide.meet(span)?;
        if span.count() == wide.count() {
            return Some(());
        }
        facts.push((term, span));
        match self.memory.terms.node(term) {
            Node::Binary(operation, operands) => {
                self.narrow_operands(operation, operands, span, facts)
            }
            Node::Select([condition, a, b]) => {
                for (holds, arm, other) in [(1, a, b), (0, b, a)] {
                    let is_decided = self.span(condition, facts)? == Span::only(holds);
                    if is_decided || self.span(other, facts)?.meet(span).is_none() {
                        self.narrow(condition, Span::only(holds), facts)?;
                        return self.narrow(arm, span, facts);
                    }
                }
                Some(())
            }
            Node::Load(COMPILER_BUFFER, address) => {
                self.narrow_by_trial(address, span, facts, |solver, it| {
                    solver.known_word(COMPILER_BUFFER, it).map_or(Span::ANY, Span::only)
                })
            }
            _ => Some(()),
        }
    }

    fn narrow_operands(
        &mut self,
        operation: Operation,
        [a, b]: [Term; 2],
        result: Span,
        facts: &mut Facts,
    ) -> Option<()> {
        let (left, right) = (self.span(a, facts)?, self.span(b, facts)?);
        let are_truths = left.is_truth() && right.is_truth();
        let apart_from = |other: Span| {
            other
                .single()
                .map_or(Span::ANY, |word| Span::between(word.wrapping_add(1), word.wrapping_sub(1)))
        };
        let (left, right) = match (operation, result.single(), right.single()) {
            (Operation::Add, _, Some(addend)) => {
                (result.plus(Span::only(addend.wrapping_neg())), right)
            }
            (Operation::Xor, Some(word), Some(other)) => (Span::only(word ^ other), right),
            (Operation::And, Some(word), Some(mask)) if word & !mask != 0 => return None,
            (Operation::And, Some(1), _) | (Operation::Or, Some(0), _) if are_truths => {
                (result, result)
            }
            // One operand decides the result, if the other does not.
            (Operation::And | Operation::Or, Some(_), _) if are_truths => {
                let rest =
                    |other: Span| if other.meet(result).is_none() { result } else { Span::ANY };
                (rest(right), rest(left))
            }
            (Operation::Equal, Some(1), _) => (right, left),
            (Operation::Equal, Some(0), _) => (apart_from(right), apart_from(left)),
            (Operation::Less { signed }, Some(holds), _) => {
                let (left, right) = (left.limits(signed), right.limits(signed));
                let between =
                    |least: i64, greatest: i64| Span::between(least as u32, greatest as u32);
                match holds {
                    0 => (between(right.0, left.1), between(right.0, left.1)),
                    _ => (between(left.0, right.1 - 1), between(left.0 + 1, right.1)),
                }
            }
            _ => {
                return self.narrow_by_trial(a, result, facts, |_, it| {
                    operation.span(Span::only(it), right)
                });
            }
        };
        self.narrow(a, left, facts)?;
        self.narrow(b, right, facts)
    }

    /// Of an operand with few values, keeps those from which `result` can come.
    fn narrow_by_trial(
        &mut self,
        operand: Term,
        result: Span,
        facts: &mut Facts,
        result_of: impl Fn(&mut Self, u32) -> Span,
    ) -> Option<()> {
        let span = self.span(operand, facts)?;
        if span.count() > FEW_VALUES {
            return Some(());
        }
        self.memory.spend(span.count() as usize);
        let values = (0..).map_while(|place| span.nth(place));
        let fitting = values.filter(|&value| result_of(self, value).meet(result).is_some());
        let span = fitting.map(Span::only).reduce(Span::join)?;
        self.narrow(operand, span, facts)
    }

    /// Appends each value that the term can have, by giving its parts each of theirs in turn.
    pub(super) fn list(&mut self, whole: Term, facts: &mut Facts, values: &mut Vec<u32>) -> Lifted {
        self.memory.trials.clear();
        let mut is_possible = true;
        loop {
            self.spend(1)?;
            if is_possible && let Some(span) = self.span(whole, facts) {
                match span.single() {
                    Some(value) => values.push(value),
                    None => self.open_trial(whole, facts)?,
                }
            }
            is_possible = loop {
                let Some(trial) = self.memory.trials.last_mut() else { return Ok(()) };
                let Trial { term, span, next, facts: known } = *trial;
                trial.next += 1;
                facts.truncate(known);
                let Some(value) = span.nth(next) else {
                    self.memory.trials.pop();
                    continue;
                };
                let Some(settled) = self.settled_by(whole, term, value, facts) else {
                    break self.assume(term, Span::only(value), facts);
                };
                self.spend(1)?;
                values.push(settled);
            };
        }
    }

    /// The value of `whole`, if that of one part decides it and no fact could rule that out. So it
    /// is for the usual table, which has no other facts than its bound.
    fn settled_by(&mut self, whole: Term, part: Term, value: u32, facts: &Facts) -> Option<u32> {
        facts.is_empty().then(|| self.span(whole, &[(part, Span::only(value))])?.single())?
    }

    fn open_trial(&mut self, whole: Term, facts: &Facts) -> Lifted {
        let usual = if facts.is_empty() { self.clamped_index(whole) } else { None };
        let Some((term, mut span)) = usual.or_else(|| self.part_to_try(whole, facts)) else {
            return Err(match self.fewest_values(whole, facts) {
                ..=MAX_BOUNDED_VALUES => {
                    Error::over_limit(Limit::TableEntries, self.max_entries).into()
                }
                _ => unbounded(),
            });
        };
        if let Some((buffer, offset)) =
            self.as_fixed_load(term, facts).filter(|_| span.count() > self.max_entries.into())
        {
            span = Span::only(self.word(buffer, offset)?);
        }
        self.memory.trials.push(Trial { term, span, next: 0, facts: facts.len() });
        Ok(())
    }

    fn as_fixed_load(&mut self, term: Term, facts: &Facts) -> Option<(u8, u32)> {
        let Node::Load(buffer, address) = self.memory.terms.node(term) else { return None };
        Some((buffer, self.span(address, facts)?.single()?))
    }

    /// The operands on which the value still depends, with their spans.
    fn open_operands(&mut self, term: Term, facts: &Facts) -> [Option<(Term, Span)>; 3] {
        let node = self.memory.terms.node(term);
        let operands = match &node {
            Node::Test(..) => &[],
            Node::Select(operands) => match self.span(operands[0], facts).and_then(Span::single) {
                Some(0) => &operands[2..],
                Some(_) => &operands[1..2],
                None => &operands[..1],
            },
            _ => node.operands(),
        };
        std::array::from_fn(|place| {
            let operand = *operands.get(place)?;
            Some((operand, self.span(operand, facts).filter(|span| span.single().is_none())?))
        })
    }

    /// The unsigned minimum of any word and a number, if the term is made of that and numbers alone.
    /// This finds quickly what [`part_to_try`](Self::part_to_try) would.
    fn clamped_index(&mut self, term: Term) -> Option<(Term, Span)> {
        let terms = &self.memory.terms;
        match terms.node(term) {
            Node::Load(_, address) => self.clamped_index(address),
            Node::Binary(operation, [operand, other]) => {
                let Node::Number(last) = terms.node(other) else { return None };
                if operation != (Operation::Min { signed: false }) {
                    return self.clamped_index(operand);
                }
                (last < self.max_entries && self.span(operand, &[])?.count() == Span::ANY.count())
                    .then_some((term, Span::between(0, last)))
            }
            _ => None,
        }
    }

    /// A part of the term that has few enough values. A deeper one is more exact, but may have more.
    fn part_to_try(&mut self, term: Term, facts: &Facts) -> Option<(Term, Span)> {
        let span = self.span(term, facts)?;
        let is_listable = span.count() <= u64::from(self.max_entries).max(2);
        if is_listable && self.trials_of_operands(term, facts) > span.count().max(FEW_VALUES) {
            return Some((term, span));
        }
        let mut operands = self.open_operands(term, facts).into_iter().flatten();
        let deeper = operands.find_map(|operand| self.part_to_try(operand.0, facts));
        deeper.or_else(|| {
            (is_listable || self.as_fixed_load(term, facts).is_some()).then_some((term, span))
        })
    }

    /// About how many trials it takes to settle a term by its operands.
    fn trials_of_operands(&mut self, term: Term, facts: &Facts) -> u64 {
        let operands = self.open_operands(term, facts).into_iter().flatten();
        let trials = operands
            .map(|(operand, span)| self.trials_of_operands(operand, facts).min(span.count()));
        trials.reduce(u64::saturating_mul).unwrap_or(u64::MAX)
    }

    fn fewest_values(&mut self, term: Term, facts: &Facts) -> u64 {
        let own = self.span(term, facts).map_or(u64::MAX, Span::count);
        let operands = self.open_operands(term, facts).into_iter().flatten();
        operands.map(|operand| self.fewest_values(operand.0, facts)).fold(own, u64::min)
    }
}
