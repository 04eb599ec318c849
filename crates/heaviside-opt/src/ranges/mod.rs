//! The range of each integer, from thread ids, masks, shifts, comparisons and the bounds of loops.
//!
//! ```text
//! loop
//!     i = phi 0, next             0 to 21
//!     if sle 14, i
//!         break
//!     end                         from here on, 0 to 13
//!     a = imul i, 224
//!     w = sshr a, 2               56 * i, so 0 to 728
//! continuing
//!     next = iadd i, 8
//! ```
//!
//! A forward sweep gives each word an [`Interval`], and if it can a [`Sum`]. A condition narrows its
//! operands for as long as it is known to hold, and a sum is added up anew wherever it is asked for.
//!
//! A header phi needs its back edge. The first sweep takes it to be a counter of moderate size, and sees
//! what comes back. Later sweeps take that as a guess, which is right if the phi then holds its back
//! edge. A wrong guess is given up, and the last sweep makes none, so time is linear.

mod facts;
mod interval;
mod operations;
mod sum;

use heaviside_ir::{Function, Interface, Op, Size, Value};

use crate::copy::Copier;
use crate::known;
use interval::Interval;
pub(crate) use interval::Sign;
use sum::Sum;

/// The size to which the first sweep takes a counter to grow. It can still be stepped without wrapping.
const PROBE: i64 = 1 << 30;
/// A counter that stays below this has a bound worth knowing.
const MODERATE: i64 = 1 << 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Sweep {
    Probe,
    Check,
    Last,
}

/// What an instruction can be replaced with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Finding {
    Nothing,
    Word(u32),
    /// The truth of a comparison, or of the condition of an `if`.
    Truth(bool),
    Same(Value),
    /// Its [sum](Ranges::own_sum).
    Sum,
}

#[derive(Clone, Copy, Debug)]
struct Place {
    /// That of the value, or for an access to memory that of its index.
    interval: Interval,
    /// Its place in `sums`.
    sum: Option<u32>,
    finding: Finding,
}

/// The analysis, with the buffers that it reuses.
#[derive(Debug, Default)]
pub(crate) struct Ranges {
    places: Vec<Place>,
    sums: Vec<Sum>,
    /// For each header phi that may be a counter, in order: what its back edge is taken to bring.
    guesses: Vec<(Value, Interval)>,
    /// The values that conditions have narrowed, each with its interval before.
    assumed: Vec<(Value, Interval)>,
    /// The length of that list when each open construct began.
    open: Vec<usize>,
    is_settled: bool,
}

impl Ranges {
    /// Analyzes the copier's source.
    pub(crate) fn analyze(&mut self, copier: &Copier, interface: &Interface) {
        self.guesses.clear();
        for sweep in [Sweep::Probe, Sweep::Check, Sweep::Check, Sweep::Last] {
            self.sweep(copier, interface, sweep);
            if self.is_settled {
                break;
            }
        }
    }

    pub(crate) fn finding(&self, value: Value) -> Finding {
        self.places[value.index()].finding
    }

    /// The indices that a load, store or atomic may be given.
    pub(crate) fn indices(&self, access: Value) -> Interval {
        self.places[access.index()].interval
    }

    /// A value in terms of others, which are visible wherever it is.
    pub(crate) fn own_sum(&self, value: Value) -> Option<&Sum> {
        self.places[value.index()].sum.map(|place| &self.sums[place as usize])
    }

    fn sum(&self, function: &Function, value: Value) -> Sum {
        match known::word(function, value) {
            Some(word) => Sum::of_word(word),
            None => self.own_sum(value).cloned().unwrap_or_else(|| Sum::of_value(value)),
        }
    }

    /// The interval of a word at the place that the sweep has reached.
    fn here(&self, function: &Function, value: Value) -> Interval {
        let interval = self.places[value.index()].interval;
        match (known::word(function, value), self.own_sum(value)) {
            (Some(word), _) => Interval::only(word),
            (None, Some(sum)) => interval.meet(self.total(sum)),
            (None, None) => interval,
        }
    }

    /// The least and the greatest integer that a sum makes here, before it wraps.
    fn integers(&self, sum: &Sum) -> Option<[i64; 2]> {
        sum.terms.iter().try_fold([i64::from(sum.constant); 2], |[low, high], &(term, factor)| {
            let [first, last] = self.places[term.index()].interval.integers();
            let (a, b) = (first.checked_mul(factor.into())?, last.checked_mul(factor.into())?);
            Some([low.checked_add(a.min(b))?, high.checked_add(a.max(b))?])
        })
    }

    fn total(&self, sum: &Sum) -> Interval {
        self.integers(sum).map_or(Interval::ANY, |[low, high]| Interval::new(low, high))
    }

    /// Whether a sum does not wrap.
    fn fits(&self, sum: &Sum, sign: Sign) -> bool {
        self.integers(sum).is_some_and(|[low, high]| sign.least() <= low && high <= sign.greatest())
    }

    fn sweep(&mut self, copier: &Copier, interface: &Interface, sweep: Sweep) {
        let function = copier.source;
        let unknown = Place { interval: Interval::ANY, sum: None, finding: Finding::Nothing };
        self.places.clear();
        self.places.resize(function.insts().len(), unknown);
        self.sums.clear();
        self.assumed.clear();
        self.open.clear();
        self.is_settled = true;
        for (value, inst) in copier.live() {
            match inst.op {
                Op::If => {
                    self.note_truth(function, value, inst.args[0]);
                    self.open.push(self.assumed.len());
                    self.assume(function, inst.args[0], true);
                }
                Op::Switch | Op::Routine => self.open.push(self.assumed.len()),
                Op::Loop => {
                    self.open.push(self.assumed.len());
                    self.enter_loop(copier, value, sweep);
                }
                Op::Break | Op::Continue => self.take_edge(copier, value),
                Op::Else | Op::Case | Op::Continuing | Op::End => self.close(copier, value, sweep),
                Op::Load | Op::Store | Op::Atomic => {
                    self.places[value.index()].interval =
                        self.here(function, function.list(inst)[0]);
                }
                Op::ULt | Op::ULe | Op::SLt | Op::SLe => self.note_truth(function, value, value),
                _ if inst.size() == Some(Size::B32) => self.operate(function, interface, value),
                _ => {}
            }
        }
    }

    fn note_truth(&mut self, function: &Function, value: Value, condition: Value) {
        let truth = self.decide(function, condition);
        self.places[value.index()].finding = truth.map_or(Finding::Nothing, Finding::Truth);
    }

    /// Widens the phis that the edge from `from` leads to. Edges come in the order of their numbers.
    fn take_edge(&mut self, copier: &Copier, from: Value) {
        let Some((join, edge)) = copier.edge(from) else { return };
        for (phi, operands) in integer_phis(copier, join) {
            let brought = self.here(copier.source, operands[edge]);
            let interval = &mut self.places[phi.index()].interval;
            *interval = if edge == 0 { brought } else { interval.hull(brought) };
        }
    }

    fn close(&mut self, copier: &Copier, marker: Value, sweep: Sweep) {
        let (function, opener) = (copier.source, copier.opener(marker));
        let (is_end, condition) = (function[marker].op == Op::End, function[opener].args[0]);
        self.take_edge(copier, marker);
        if is_end && function[opener].op == Op::Loop {
            self.leave_loop(copier, opener, sweep);
        }
        self.restore();
        let is_if = function[opener].op == Op::If;
        let first_closer = copier.closer(opener);
        if is_if && marker == first_closer {
            self.assume(function, condition, false);
        }
        if !is_end {
            return;
        }
        if is_if && marker == first_closer {
            self.take_edge(copier, opener);
            self.restore();
        }
        self.open.pop();
        // What follows an `if` of which one arm jumps is the other arm's sequel.
        if is_if && copier.edge(first_closer).is_none() {
            self.assume(function, condition, false);
        } else if is_if && copier.edge(marker).is_none() {
            self.assume(function, condition, true);
        }
    }

    fn guess(&mut self, phi: Value) -> Option<&mut Interval> {
        let place = self.guesses.binary_search_by_key(&phi, |guess| guess.0).ok()?;
        Some(&mut self.guesses[place].1)
    }

    fn enter_loop(&mut self, copier: &Copier, opener: Value, sweep: Sweep) {
        for (phi, operands) in integer_phis(copier, opener) {
            let entry = self.here(copier.source, operands[0]);
            let [low, high] = entry.ends(Sign::Signed);
            if sweep == Sweep::Probe && -MODERATE < low && high <= PROBE {
                self.guesses.push((phi, Interval::new(0, PROBE)));
            }
            let guess = self.guess(phi).filter(|_| sweep != Sweep::Last);
            self.places[phi.index()].interval = guess.map_or(Interval::ANY, |it| entry.hull(*it));
        }
    }

    fn leave_loop(&mut self, copier: &Copier, opener: Value, sweep: Sweep) {
        for (phi, operands) in integer_phis(copier, opener) {
            let back = self.here(copier.source, operands[1]);
            let holds = self.places[phi.index()].interval.contains(back);
            let Some(guess) = self.guess(phi).filter(|_| sweep == Sweep::Probe || !holds) else {
                continue;
            };
            *guess = match back.ends(Sign::Signed) {
                [low, high] if sweep != Sweep::Probe || low < -MODERATE || high > PROBE => {
                    Interval::ANY
                }
                [_, high] if high < MODERATE => back,
                // No test has stopped it, but it has not grown either.
                [low, _] => Interval::new(low, low),
            };
            self.is_settled = false;
        }
    }
}

/// The live phis at a join that may hold an integer.
fn integer_phis<'a>(
    copier: &Copier<'a>,
    join: Value,
) -> impl Iterator<Item = (Value, &'a [Value])> + use<'a> {
    let (source, usage) = (copier.source, copier.usage);
    copier.phis(join).filter(move |&(phi, _)| {
        source[phi].size() == Some(Size::B32) && !usage.demand(phi).is_float()
    })
}
