//! Decides where the whole workgroup must meet, and which constructs are in the way.

use heaviside_ir::{Access, Function, Inst, Op, Space, Usage, Value};

use super::EXCHANGES;
use super::uniformity::Uniformity;

bitflags::bitflags! {
    /// What is known of an instruction. The opener of a construct also has the marks of its contents.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(super) struct Marks: u8 {
        /// It will hold a barrier, and only some threads may reach it.
        const MEETS = 1 << 0;
        /// It is a `return` that only some threads may take.
        const EXITS = 1 << 1;
        /// It is a `break` or `continue`. A loop does not pass this on.
        const JUMPS = 1 << 2;
        /// It loads from shared memory.
        const LOADS = 1 << 3;
        /// It stores there.
        const STORES = 1 << 4;
        /// It updates a word there.
        const UPDATES = 1 << 5;
        /// It is an access to shared memory, which must wait for those of the warp's other lanes.
        const WAITS = 1 << 6;
    }
}

impl Marks {
    const ACCESSES: Self = Self::LOADS.union(Self::STORES).union(Self::UPDATES);

    fn of_access(inst: &Inst) -> Self {
        let kind = match inst.op {
            Op::Load => Self::LOADS,
            Op::Store => Self::STORES,
            Op::Atomic => Self::UPDATES,
            _ => return Self::empty(),
        };
        if Access::of(inst).space == Space::Shared { kind } else { Self::empty() }
    }
}

#[derive(Debug, Default)]
pub(super) struct Plan {
    pub(super) uniformity: Uniformity,
    marks: Vec<Marks>,
    /// The open constructs, each with the marks gathered for it.
    open: Vec<(Value, Marks)>,
    /// Nothing from here on is masked. It lies outside every construct.
    pub(super) horizon: Value,
    has_waits: bool,
    has_workgroup_loop: bool,
    waits_in_routine: bool,
}

/// The live instructions before the first routine.
pub(super) fn main_body<'a>(
    function: &'a Function,
    usage: &'a Usage,
) -> impl Iterator<Item = (Value, &'a Inst)> {
    let live = function.iter().filter(|&(value, _)| usage.is_live(value));
    live.take_while(|(_, inst)| inst.op != Op::Routine)
}

pub(super) fn needs_barrier(op: Op, through_memory: bool) -> bool {
    matches!(op, Op::Barrier | Op::BarrierCount) || through_memory && EXCHANGES.contains(&op)
}

impl Plan {
    /// The plan for a function with no barrier.
    pub(super) fn clear(&mut self) {
        self.marks.clear();
        self.horizon = Value::NONE;
        (self.has_waits, self.has_workgroup_loop, self.waits_in_routine) = (false, false, false);
    }

    /// Plans for a function whose exchanges go `through_memory` or not.
    pub(super) fn make(&mut self, function: &Function, usage: &Usage, through_memory: bool) {
        self.clear();
        self.marks.resize(function.insts().len(), Marks::empty());
        self.uniformity.analyze(function, usage, function.next_value());
        if through_memory && usage.has_with(Op::Load, Space::Shared as u8) {
            self.gather(function, usage, |_, _, inst| Marks::of_access(inst));
            self.order_shared_accesses(function, usage);
        }
        self.gather(function, usage, |plan, value, inst| {
            let meets = needs_barrier(inst.op, through_memory) || plan.waits(value);
            let is_uneven = plan.uniformity.is_reached_unevenly(value);
            match inst.op {
                Op::Break | Op::Continue => Marks::JUMPS,
                Op::Return if is_uneven => Marks::EXITS,
                _ if meets && is_uneven => Marks::MEETS,
                _ => Marks::empty(),
            }
        });
        self.waits_in_routine = usage.has(Op::Routine) && {
            let mut routines = function.iter().skip_while(|(_, inst)| inst.op != Op::Routine);
            routines
                .any(|(value, inst)| usage.is_live(value) && needs_barrier(inst.op, through_memory))
        };
    }

    /// The function's uniformity as far as `last`, which only a plan with barriers has found already.
    pub(super) fn uniformity(
        &mut self,
        function: &Function,
        usage: &Usage,
        last: Value,
    ) -> &Uniformity {
        if self.marks.is_empty() {
            self.uniformity.analyze(function, usage, last);
        }
        &self.uniformity
    }

    pub(super) fn has_work(&self) -> bool {
        self.horizon != Value::NONE || self.has_waits || self.waits_in_routine
    }

    /// Whether some loop must run until no thread of the workgroup is left in it.
    pub(super) fn has_workgroup_loop(&self) -> bool {
        self.has_workgroup_loop
    }

    pub(super) fn waits_in_routine(&self) -> bool {
        self.waits_in_routine
    }

    pub(super) fn has(&self, value: Value, marks: Marks) -> bool {
        self.marks.get(value.index()).is_some_and(|own| own.intersects(marks))
    }

    /// Whether a barrier must be put before an instruction.
    pub(super) fn waits(&self, value: Value) -> bool {
        self.has(value, Marks::WAITS)
    }

    /// Marks each instruction, and each opener with all that its construct holds.
    fn gather(
        &mut self,
        function: &Function,
        usage: &Usage,
        marks_of: impl Fn(&Self, Value, &Inst) -> Marks,
    ) {
        self.open.clear();
        for (value, inst) in main_body(function, usage) {
            let (owner, mut marks) = match inst.op {
                Op::If | Op::Switch | Op::Loop => {
                    self.open.push((value, Marks::empty()));
                    continue;
                }
                Op::End => self.open.pop().unwrap_or_default(),
                _ => (value, marks_of(self, value, inst)),
            };
            if function[owner].op == Op::Loop {
                marks -= Marks::JUMPS;
                self.has_workgroup_loop |=
                    marks.contains(Marks::MEETS) && self.uniformity.is_divergent(owner);
            }
            self.marks[owner.index()] |= marks;
            match self.open.last_mut() {
                Some((_, held)) => *held |= marks,
                None if marks.contains(Marks::MEETS) => self.horizon = value.result(0),
                None => {}
            }
        }
    }

    /// The lanes of a guest warp run in step, so one may load what another stored an instruction
    /// ago. This finds the accesses that may conflict with one since the latest barrier.
    fn order_shared_accesses(&mut self, function: &Function, usage: &Usage) {
        self.open.clear();
        let mut pending = Marks::empty();
        for (value, inst) in main_body(function, usage) {
            let own = self.marks[value.index()] & Marks::ACCESSES;
            match inst.op {
                // A barrier inside may be skipped, and an access may belong to the previous round.
                Op::If | Op::Switch | Op::Loop => {
                    self.open.push((value, pending | own));
                    if inst.op == Op::Loop {
                        pending |= own;
                    }
                }
                Op::Else | Op::Case | Op::Continuing | Op::End => {
                    pending |= self.open.last().map_or(pending, |&(_, possible)| possible);
                    if inst.op == Op::End {
                        self.open.pop();
                    }
                }
                op if needs_barrier(op, true) => pending = Marks::empty(),
                _ => {
                    let conflicts = match own {
                        Marks::LOADS => Marks::STORES | Marks::UPDATES,
                        Marks::STORES => Marks::LOADS | Marks::UPDATES,
                        // A compare-exchange loop starts with a load, and needs no order after it.
                        Marks::UPDATES => Marks::STORES,
                        _ => Marks::empty(),
                    };
                    if pending.intersects(conflicts) {
                        self.marks[value.index()] |= Marks::WAITS;
                        self.has_waits = true;
                        pending = Marks::empty();
                    }
                    pending |= own;
                }
            }
        }
    }
}
