//! SSA construction for structured code.
//!
//! One array holds each variable's current value, so a read is a load and a copy emits nothing. The
//! first write in a region logs the old value. Closing an arm saves what it wrote and rolls the log
//! back, and the join then looks only at what some arm saved.

use heaviside_ir::{Inst, Op, Value};

use super::Builder;
use super::guarded::Edge;
use super::regions::Region;

/// A place that holds a value, and can be assigned.
///
/// One that holds [`Value::NONE`] is undefined, and stays so where that path meets others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Variable(u32);

impl Variable {
    /// The variable that a function declared `index` places after this one.
    #[inline]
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
    join: Join,
    pairs: Vec<Pair>,
}

/// The buffers of one join.
#[derive(Debug, Default)]
struct Join {
    /// The variables that some arm wrote, with their values before the construct.
    variables: Vec<(Variable, Value)>,
    /// For each of them, a row of its values by edge.
    rows: Vec<Value>,
}

/// A variable that an arm of an `if` wrote.
#[derive(Clone, Copy, Debug)]
struct Pair {
    variable: Variable,
    before: Value,
    by_edge: [Value; 2],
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
        let Self { slots, log, saved, arm_ends, join: _, pairs: _ } = self;
        slots.clear();
        log.clear();
        saved.clear();
        arm_ends.clear();
    }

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
        let slots = slots.as_slice();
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
        let slots = self.slots.as_mut_slice();
        for &(variable, slot) in self.log[mark.log..].iter().rev() {
            slots[variable.0 as usize] = slot;
        }
        self.log.truncate(mark.log);
    }

    /// Takes the saved arms off the stack, and fills `join` from them.
    fn tabulate(&mut self, mark: Mark, edges: usize, join: &mut Join) {
        let (slots, mut start) = (self.slots.as_mut_slice(), mark.saved);
        let Join { variables, rows } = join;
        variables.clear();
        rows.clear();
        // Until the join assigns it, the slot of a variable that has a row holds that row's start.
        for (edge, &end) in self.arm_ends[mark.arms..].iter().enumerate() {
            for &(variable, value) in &self.saved[start..end] {
                let slot = &mut slots[variable.0 as usize].value;
                if let Some(row) = slot.index().checked_sub(ROW_TAG) {
                    rows[row + edge] = value;
                    continue;
                }
                let before = std::mem::replace(slot, Value::new(ROW_TAG + rows.len()));
                variables.push((variable, before));
                rows.extend((0..edges).map(|place| if place == edge { value } else { before }));
            }
            start = end;
        }
        self.drop_arms(mark);
    }

    /// The same for the two arms of an `if`, which nearly all joins are.
    fn pair_up(&mut self, mark: Mark, pairs: &mut Vec<Pair>) {
        let slots = self.slots.as_mut_slice();
        let arms = self.saved[mark.saved..].split_at(self.arm_ends[mark.arms] - mark.saved);
        pairs.clear();
        for (edge, arm) in [(0, arms.0), (1, arms.1)] {
            for &(variable, value) in arm {
                let slot = &mut slots[variable.0 as usize].value;
                if let Some(place) = slot.index().checked_sub(ROW_TAG) {
                    pairs[place].by_edge[edge] = value;
                    continue;
                }
                let before = std::mem::replace(slot, Value::new(ROW_TAG + pairs.len()));
                let by_edge = if edge == 0 { [value, before] } else { [before, value] };
                pairs.push(Pair { variable, before, by_edge });
            }
        }
        self.drop_arms(mark);
    }

    fn drop_arms(&mut self, mark: Mark) {
        self.saved.truncate(mark.saved);
        self.arm_ends.truncate(mark.arms);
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
            Slot { value: initial, logged_in: self.regions.current() },
        );
        first
    }

    /// The value that a variable holds.
    #[inline]
    pub fn get(&self, variable: Variable) -> Value {
        self.variables.get(variable)
    }

    /// Assigns a variable. Inside a loop, one that was declared before it must be in its list.
    #[inline(always)]
    pub fn set(&mut self, variable: Variable, value: Value) {
        let region = self.regions.current();
        let slot = &mut self.variables.slots[variable.0 as usize];
        if slot.logged_in != region {
            self.variables.log.push((variable, *slot));
            slot.logged_in = region;
        }
        slot.value = value;
    }

    /// Gives each variable that some arm wrote its value after the join. Values before `opener` are
    /// visible there. If a condition chose the `first` of two edges, it picks among visible values.
    pub(super) fn join(&mut self, mark: Mark, opener: Value, first: Option<Edge>, swapped: bool) {
        let edges = self.variables.edges(mark);
        if let Some(first) = first.filter(|_| edges == 2 && self.optimize) {
            return self.join_if(mark, opener, first, swapped);
        }
        let mut join = std::mem::take(&mut self.variables.join);
        self.variables.tabulate(mark, edges, &mut join);
        let Join { variables, rows } = &mut join;
        for (&(variable, before), operands) in variables.iter().zip(rows.chunks_exact_mut(edges)) {
            self.variables.slots[variable.0 as usize].value = before;
            if swapped {
                operands.reverse();
            }
            let value = self.merge(operands.iter().copied(), opener);
            self.set(variable, value);
        }
        self.variables.join = join;
    }

    fn join_if(&mut self, mark: Mark, opener: Value, first: Edge, swapped: bool) {
        let mut pairs = std::mem::take(&mut self.variables.pairs);
        self.variables.pair_up(mark, &mut pairs);
        // Selects come after the last phi, so their pairs gather at the front.
        let mut selects = 0;
        for place in 0..pairs.len() {
            let Pair { variable, before, by_edge: [a, b] } = pairs[place];
            self.variables.slots[variable.0 as usize].value = before;
            let (a, b) = if swapped { (b, a) } else { (a, b) };
            let by_edge = [self.on_edge(a, first), self.on_edge(b, first.other())];
            let is_visible = |value| value != Value::NONE && self.predates(value, opener);
            if is_visible(by_edge[0]) && is_visible(by_edge[1]) {
                pairs[selects] = Pair { variable, before, by_edge };
                selects += 1;
            } else {
                let value = self.merge(by_edge.iter().copied(), opener);
                self.set(variable, value);
            }
        }
        for &Pair { variable, by_edge: [a, b], .. } in &pairs[..selects] {
            let value = self.select_at_join(first.holds, a, b);
            self.set(variable, value);
        }
        self.variables.pairs = pairs;
    }

    /// The value at a join that is reached with these values: a phi, unless they agree on one that
    /// predates `opener`.
    #[inline(always)]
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

    fn predates(&self, value: Value, opener: Value) -> bool {
        value < opener || self.module.function[value].op == Op::Const
    }
}
