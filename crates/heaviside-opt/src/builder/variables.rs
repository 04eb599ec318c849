//! SSA construction for structured code.
//!
//! One array holds each variable's current value, so a read is a load and a copy emits nothing. The
//! first write in a region logs the old value. Closing an arm saves what it wrote and rolls the log
//! back, and the join then looks only at what some arm saved.

use heaviside_ir::{Inst, Op, Value};

use super::Builder;
use super::numbering::Region;

/// A place that holds a value, and can be assigned.
///
/// One that holds [`Value::NONE`] is undefined, and stays so where that path meets others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Variable(u32);

impl Variable {
    /// The variable that a function declared `index` places after this one.
    #[inline(always)]
    #[must_use]
    pub const fn plus(self, index: usize) -> Self {
        Self(self.0 + index as u32)
    }

    /// The first variable that a function declares.
    pub const FIRST: Self = Self(0);
}

#[derive(Clone, Copy, Debug)]
struct Slot {
    value: Value,
    /// The region that last logged this variable.
    logged_in: Region,
}

#[derive(Debug, Default)]
pub(super) struct Variables {
    slots: Vec<Slot>,
    log: Vec<(Variable, Slot)>,
    /// What the closed arms of open constructs wrote.
    saved: Vec<(Variable, Value)>,
    /// Where each of those arms ends in `saved`.
    arm_ends: Vec<usize>,
    /// During a join: the variables that differ, and for each a row of its values by edge.
    joined: Vec<Variable>,
    rows: Vec<Value>,
}

/// The lengths of the stacks when a construct opened.
#[derive(Clone, Copy, Debug)]
pub(super) struct Mark {
    log: usize,
    saved: usize,
    arms: usize,
}

impl Variables {
    pub(super) fn clear(&mut self) {
        let Self { slots, log, saved, arm_ends, joined: _, rows: _ } = self;
        slots.clear();
        log.clear();
        saved.clear();
        arm_ends.clear();
    }

    #[inline(always)]
    pub(super) fn get(&self, variable: Variable) -> Value {
        self.slots[variable.0 as usize].value
    }

    pub(super) fn mark(&self) -> Mark {
        Mark { log: self.log.len(), saved: self.saved.len(), arms: self.arm_ends.len() }
    }

    /// How many arms of the construct have reached its join.
    pub(super) fn edges(&self, mark: Mark) -> usize {
        self.arm_ends.len() - mark.arms
    }

    /// Notes that the current arm reaches the join.
    pub(super) fn save_arm(&mut self, mark: Mark) {
        let Self { slots, log, saved, .. } = self;
        for &(variable, before) in &log[mark.log..] {
            // Without this test, a variable that ends as it began would be joined at every level.
            let value = slots[variable.0 as usize].value;
            if value != before.value {
                saved.push((variable, value));
            }
        }
        self.arm_ends.push(self.saved.len());
    }

    pub(super) fn roll_back(&mut self, mark: Mark) {
        for (variable, slot) in self.log.drain(mark.log..).rev() {
            self.slots[variable.0 as usize] = slot;
        }
    }

    /// Takes the saved arms off the stack, and fills `joined` and `rows` from them.
    fn tabulate(&mut self, mark: Mark) {
        let edges = self.edges(mark);
        let Self { slots, saved, arm_ends, joined, rows, .. } = self;
        joined.clear();
        rows.clear();
        // While this runs, the slot of a variable that has a row holds the start of that row.
        let mut start = mark.saved;
        for (edge, end) in arm_ends.drain(mark.arms..).enumerate() {
            for &(variable, value) in &saved[start..end] {
                let slot = &mut slots[variable.0 as usize].value;
                if slot.index() < ROW_TAG {
                    let before = std::mem::replace(slot, Value::new(ROW_TAG + rows.len()));
                    joined.push(variable);
                    rows.extend(std::iter::repeat_n(before, edges + 1));
                }
                rows[slot.index() - ROW_TAG + edge] = value;
            }
            start = end;
        }
        saved.truncate(mark.saved);
        for (variable, row) in joined.iter().zip(rows.chunks_exact(edges + 1)) {
            slots[variable.0 as usize].value = row[edges];
        }
    }
}

/// No function has this many instructions.
const ROW_TAG: usize = 1 << 31;

impl Builder {
    /// Declares a variable. It must be assigned again before it is read outside the current region.
    pub fn variable(&mut self, initial: Value) -> Variable {
        self.variables(initial, 1)
    }

    /// Declares `count` variables, and gives the first. The rest are [after](Variable::plus) it.
    #[inline]
    pub fn variables(&mut self, initial: Value, count: usize) -> Variable {
        let slots = &mut self.variables.slots;
        let first = Variable(slots.len() as u32);
        slots.resize(
            slots.len() + count,
            Slot { value: initial, logged_in: self.numbering.current() },
        );
        first
    }

    /// The value that a variable holds.
    #[inline(always)]
    pub fn get(&self, variable: Variable) -> Value {
        self.variables.get(variable)
    }

    /// Assigns a variable. Inside a loop, one that was declared before it must be in its list.
    #[inline(always)]
    pub fn set(&mut self, variable: Variable, value: Value) {
        let region = self.numbering.current();
        let slot = &mut self.variables.slots[variable.0 as usize];
        if slot.logged_in != region {
            self.variables.log.push((variable, *slot));
            slot.logged_in = region;
        }
        slot.value = value;
    }

    /// Gives each variable that some arm wrote its value after the join. Values before `opener` are
    /// visible there. If two edges were chosen by a `condition`, it picks among visible values.
    pub(super) fn join(
        &mut self,
        mark: Mark,
        opener: Value,
        condition: Option<Value>,
        swapped: bool,
    ) {
        let edges = self.variables.edges(mark);
        self.variables.tabulate(mark);
        let joined = std::mem::take(&mut self.variables.joined);
        let mut rows = std::mem::take(&mut self.variables.rows);
        let condition = condition.filter(|_| edges == 2 && self.optimize);

        for (&variable, row) in joined.iter().zip(rows.chunks_exact_mut(edges + 1)) {
            let (operands, needs_select) = row.split_at_mut(edges);
            if swapped {
                operands.reverse();
            }
            let selects = condition.is_some()
                && operands
                    .iter()
                    .all(|&value| value != Value::NONE && self.predates(value, opener));
            needs_select[0] = Value::of_bool(selects);
            if !selects {
                let value = self.merge(operands.iter().copied(), opener);
                self.set(variable, value);
            }
        }
        // Selects come after the last phi.
        if let Some(condition) = condition {
            for (&variable, row) in joined.iter().zip(rows.chunks_exact(3)) {
                if row[2] == Value::TRUE {
                    let value = self.select_at_join(condition, row[0], row[1]);
                    self.set(variable, value);
                }
            }
        }
        self.variables.joined = joined;
        self.variables.rows = rows;
    }

    /// The value at a join that is reached with these values: a phi, unless they agree on one that
    /// predates `opener`.
    #[inline]
    pub(super) fn merge(
        &mut self,
        operands: impl Iterator<Item = Value> + Clone,
        opener: Value,
    ) -> Value {
        let first = operands.clone().next().unwrap_or(Value::NONE);
        let (mut agree, mut defined) = (true, true);
        for operand in operands.clone() {
            agree &= operand == first;
            defined &= operand != Value::NONE;
        }
        match self.inst(first).size() {
            Some(_) if agree && self.predates(first, opener) => first,
            Some(size) if defined => {
                let function = &mut self.module.function;
                let phi =
                    function.with_list(Inst::new(Op::Phi, []).with_mods(size as u8), operands);
                function.push(phi)
            }
            _ => Value::NONE,
        }
    }

    #[inline(always)]
    fn predates(&self, value: Value, opener: Value) -> bool {
        value < opener || self.module.function[value].op == Op::Const
    }
}
