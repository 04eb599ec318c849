//! The rules for regions, visibility and phis.
//!
//! A region is a range of instructions, and an edge is the place that it leaves from. So a value is
//! visible at a place if that lies after its definition and not after the end of its region.

use std::collections::HashSet;

use super::{Check, Fault};
use crate::fit::rule;
use crate::{Access, Function, Inst, Op, Properties, Space, Value};

const MAIN_BODY: usize = 0;
const UNBALANCED: &str = "the marker does not fit the open region";

pub(super) struct Checker<'a> {
    function: &'a Function,
    /// The region of each value so far.
    homes: Vec<usize>,
    /// The marker that closes each region, if it is closed.
    ends: Vec<Option<Value>>,
    open: Vec<Construct>,
    /// The places of the loops among those.
    loops: Vec<usize>,
    reached: bool,
    /// The join that phis may still follow.
    join: Option<Join>,
    interlock: Option<Op>,
}

struct Construct {
    /// The marker that opened it, and the latest one that opened a region of it.
    start: Value,
    latest: Op,
    region: usize,
    /// The edges to the join after its end.
    exits: Vec<Value>,
    /// A loop's edges to its `continuing` section, its header phis, and the region of those.
    continues: Vec<Value>,
    header_phis: Vec<Value>,
    whole: usize,
    /// A switch's numbers, and whether it has its default.
    numbers: HashSet<u32>,
    complete: bool,
}

enum Join {
    Header,
    Edges(Vec<Value>),
}

impl<'a> Checker<'a> {
    pub(super) fn new(function: &'a Function) -> Self {
        Self {
            function,
            homes: Vec::with_capacity(function.insts().len()),
            ends: vec![None],
            open: Vec::new(),
            loops: Vec::new(),
            reached: true,
            join: None,
            interlock: None,
        }
    }

    pub(super) fn check(&mut self, value: Value, inst: &Inst) -> Result<(), Fault> {
        self.homes.push(self.open.last().map_or(MAIN_BODY, |inner| inner.region));
        if inst.op == Op::End
            && let Some(inner) = self.open.last()
        {
            for &phi in &inner.header_phis {
                let back = self.function.list(&self.function[phi])[1];
                if self.function.constant(back).is_none() {
                    self.visible(back, value).map_err(|rule| (phi, rule))?;
                }
            }
        }
        self.step(value, inst).map_err(|rule| (value, rule))
    }

    pub(super) fn finish(&self) -> Check {
        rule(self.open.is_empty(), "a region is not closed")?;
        self.end_main_body()
    }

    /// A program that loops for ever has no place to end its interlock.
    fn end_main_body(&self) -> Check {
        let runs_out = self.reached && self.ends[MAIN_BODY].is_none();
        rule(!runs_out || self.interlock != Some(Op::BeginInterlock), "the interlock does not end")
    }

    fn visible(&self, operand: Value, place: Value) -> Check {
        let visible = if self.function.constant(operand).is_some() {
            operand.index() < self.homes.len()
        } else {
            operand < place && self.ends[self.homes[operand.index()]].is_none_or(|end| place <= end)
        };
        rule(visible, "an operand is not visible")
    }

    fn step(&mut self, value: Value, inst: &Inst) -> Check {
        let op = inst.op;
        if matches!(op, Op::Nop | Op::Const | Op::Result) {
            return Ok(());
        }
        let closes = matches!(op, Op::Else | Op::Case | Op::Continuing | Op::End);
        let latest = self.open.last().map(|inner| inner.latest);
        let in_main = self.ends[MAIN_BODY].is_none();
        rule(latest.is_some() || in_main || op == Op::Routine, "code follows a routine")?;
        rule(latest != Some(Op::Switch) || op == Op::Case, "a switch must start with a case")?;
        rule(self.reached || closes || op == Op::Routine, "nothing reaches the instruction")?;
        if latest == Some(Op::Continuing) && op != Op::End {
            rule(!op.is(Properties::CONTROL), "a `continuing` section is not straight-line code")?;
            let is_own = op != Op::ImageUpdate && Access::of(inst).space == Space::Scratch;
            rule(!op.is_write() || is_own, "a `continuing` section writes memory")?;
        }
        if op == Op::Phi {
            return self.phi(value, inst);
        }
        self.join = None;
        let mut visible = Ok(());
        self.function.for_each_operand(inst, |operand| {
            visible = visible.and_then(|()| self.visible(operand, value));
        });
        visible?;

        match op {
            Op::If | Op::Switch | Op::Loop => self.begin(value, op),
            Op::Routine => {
                rule(self.open.is_empty(), "a routine lies within a region")?;
                self.end_main_body()?;
                self.ends[MAIN_BODY].get_or_insert(value);
                self.begin(value, op);
            }
            Op::Else | Op::Case | Op::Continuing => self.divide(value, inst)?,
            Op::End => self.end(value)?,
            Op::Break | Op::Continue => {
                let inner =
                    &mut self.open[*self.loops.last().ok_or("a jump is outside any loop")?];
                if op == Op::Break { &mut inner.exits } else { &mut inner.continues }.push(value);
            }
            Op::Return | Op::Kill => rule(in_main, "a routine ends the thread")?,
            Op::Yield => {
                rule(latest == Some(Op::Routine), "a `yield` is not the last of a routine")?;
                self.open[0].complete = true;
            }
            Op::BeginInterlock | Op::EndInterlock => {
                let before = (op == Op::EndInterlock).then_some(Op::BeginInterlock);
                let in_order = self.interlock.replace(op) == before;
                rule(in_order && latest.is_none(), "the interlock is out of place")?;
            }
            _ => {}
        }
        self.reached &= !op.is_jump();
        Ok(())
    }

    fn new_region(&mut self) -> usize {
        self.ends.push(None);
        self.ends.len() - 1
    }

    fn begin(&mut self, start: Value, op: Op) {
        if op == Op::Loop {
            self.loops.push(self.open.len());
            self.join = Some(Join::Header);
        }
        let construct = Construct {
            start,
            latest: op,
            region: self.new_region(),
            exits: Vec::new(),
            continues: Vec::new(),
            header_phis: Vec::new(),
            whole: self.new_region(),
            numbers: HashSet::new(),
            complete: false,
        };
        self.open.push(construct);
        self.reached = op != Op::Switch;
    }

    fn divide(&mut self, marker: Value, inst: &Inst) -> Check {
        let region = self.new_region();
        let inner = self.open.last_mut().ok_or(UNBALANCED)?;
        let fallthrough = self.reached.then_some(marker);
        match (inner.latest, inst.op) {
            (Op::If, Op::Else) => inner.exits.extend(fallthrough),
            (Op::Switch | Op::Case, Op::Case) => {
                rule(!inner.complete, "a case follows the default")?;
                let mut numbers = self.function.case_numbers(inst);
                inner.complete = numbers.len() == 0;
                rule(numbers.all(|number| inner.numbers.insert(number)), "a case is listed twice")?;
                inner.exits.extend(fallthrough);
            }
            (Op::Loop, Op::Continuing) => {
                inner.continues.extend(fallthrough);
                self.join = Some(Join::Edges(std::mem::take(&mut inner.continues)));
            }
            _ => return Err(UNBALANCED),
        }
        self.ends[inner.region] = Some(marker);
        (inner.latest, inner.region, self.reached) = (inst.op, region, true);
        Ok(())
    }

    fn end(&mut self, marker: Value) -> Check {
        let mut inner = self.open.pop().ok_or(UNBALANCED)?;
        self.ends[inner.region] = Some(marker);
        self.ends[inner.whole] = Some(marker);
        let fallthrough = self.reached.then_some(marker);
        match inner.latest {
            Op::If => inner.exits.extend(fallthrough.into_iter().chain([inner.start])),
            Op::Else => inner.exits.extend(fallthrough),
            Op::Case => {
                rule(inner.complete, "a switch has no default")?;
                inner.exits.extend(fallthrough);
            }
            Op::Continuing => drop(self.loops.pop()),
            Op::Routine => rule(inner.complete, "a routine does not yield")?,
            _ => return Err("a loop has no `continuing` section"),
        }
        self.reached = !inner.exits.is_empty();
        self.join = Some(Join::Edges(inner.exits));
        Ok(())
    }

    fn phi(&mut self, phi: Value, inst: &Inst) -> Check {
        const ARITY: &str = "a phi does not have one operand for each edge";
        let operands = self.function.list(inst);
        match (&self.join, self.open.last()) {
            (Some(Join::Edges(edges)), _) => {
                rule(operands.len() == edges.len(), ARITY)?;
                operands.iter().zip(edges).try_for_each(|(&value, &edge)| self.visible(value, edge))
            }
            (Some(Join::Header), Some(inner)) => {
                rule(operands.len() == 2, ARITY)?;
                self.visible(operands[0], inner.start)?;
                self.homes[phi.index()] = inner.whole;
                let innermost = self.open.len() - 1;
                self.open[innermost].header_phis.push(phi);
                Ok(())
            }
            _ => Err("a phi does not follow a join"),
        }
    }
}
