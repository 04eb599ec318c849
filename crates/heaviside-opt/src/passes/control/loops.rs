//! Takes the tests for a loop's first round out of the loop.
//!
//! An operation on header phis is *split* into a copy before the loop, a copy on the back edge, and a
//! new phi. That is done only where the first copy folds, and where nothing is added: the second folds
//! too, or the old phi dies. A select whose condition is a phi of two constants is such an operation,
//! since both copies fold to one of its operands.
//!
//! ```text
//! loop                                     loop
//!     n = phi 0, 1                             first = phi true, false
//!     first = ieq n, 0            =>           x = phi a, b'
//!     x = select first, a, b
//! ```
//!
//! An `if` on such a condition at the top of the loop is *peeled*: one arm runs before the loop, and
//! the other on the back edge.
//!
//! ```text
//! loop { if first { a } else { b }; c }    =>    a; loop { c; b }
//! ```

use std::ops::Range;

use heaviside_ir::{Access, Function, Inst, Op, Properties, Space, Usage, Value, evaluate};

use super::{Task, after, arm, copy_arm};
use crate::copy::Copier;
use crate::{Builder, Rewrite};

/// How many pure instructions may precede a peeled `if`. They are copied three times.
const MAX_BEFORE_IF: usize = 8;

/// A header phi, or an operation that becomes one.
#[derive(Clone, Copy, Debug, Default)]
struct Carried {
    /// The loop's opener, or `NONE` for any other value.
    owner: Value,
    /// Its constants, if it has them, on entry and on the back edge.
    constants: [Option<u64>; 2],
    is_split: bool,
    uses: u32,
}

#[derive(Debug, Default)]
pub(super) struct Splits {
    /// For each value, its place in `carried`. The first entry stands for all that are not carried.
    places: Vec<u32>,
    carried: Vec<Carried>,
    /// The operations to split, with their loops, sorted.
    split: Vec<(Value, Value)>,
}

impl Splits {
    /// Finds what to split in these loops, which come in order. Gives the number of operations to
    /// split and of `if`s that may be peeled.
    pub(super) fn find(
        &mut self,
        function: &Function,
        usage: &Usage,
        mut loops: &[Range<Value>],
    ) -> usize {
        self.places.clear();
        self.carried.clear();
        self.carried.push(Carried::default());
        self.split.clear();
        let mut flagged_ifs = 0;
        while let [outermost, ..] = loops {
            let nest;
            (nest, loops) = loops.split_at(loops.partition_point(|it| it.start < outermost.end));
            let phis = nest.iter().flat_map(|code| {
                instructions(function, after(code.start)..code.end)
                    .take_while(|(_, inst)| inst.op == Op::Phi)
                    .filter(|&(phi, _)| usage.is_live(phi))
                    .map(|(phi, inst)| (code.start, phi, function.list(inst)))
            });
            if !phis.clone().any(|(_, phi, edges)| invites_a_split(function, usage, phi, edges)) {
                continue;
            }
            self.places.resize(function.insts().len(), 0);
            for (owner, phi, edges) in phis {
                let constants = [0, 1].map(|edge| function.constant(edges[edge]));
                self.add(phi, Carried { owner, constants, ..Carried::default() });
            }
            flagged_ifs += self.search(function, usage, outermost);
        }
        self.split.sort_unstable();
        flagged_ifs + self.split.len()
    }

    /// Searches an outermost loop for operations to split, and counts its `if`s on flags.
    fn search(&mut self, function: &Function, usage: &Usage, code: &Range<Value>) -> usize {
        let (mut flagged_ifs, mut uses_counted) = (0, false);
        for (value, inst) in instructions(function, code.clone()) {
            let is_carried = |operand: &Value| self.places[operand.index()] != 0;
            if inst.op == Op::If {
                flagged_ifs +=
                    usize::from(usage.is_live(value) && self.flag(inst.args[0]).is_some());
            } else if inst.op.is(Properties::FOLDS)
                && inst.args.iter().any(is_carried)
                && usage.is_live(value)
                && let Some(split) = self.split_of(function, value, inst)
            {
                let is_free = split.constants[1].is_some()
                    || inst.op == Op::Select && self.flag(inst.args[0]).is_some();
                if !is_free && !std::mem::replace(&mut uses_counted, true) {
                    self.count_uses(function, usage, code.clone());
                }
                if is_free || self.phis_die(function, value, split.owner) {
                    self.add(value, split);
                    self.split.push((split.owner, value));
                }
            }
        }
        flagged_ifs
    }

    /// Counts the uses of header phis within a loop, and by the phis after it.
    fn count_uses(&mut self, function: &Function, usage: &Usage, code: Range<Value>) {
        let exits = instructions(function, after(code.end)..function.next_value())
            .take_while(|(_, inst)| inst.op == Op::Phi);
        for (_, inst) in
            instructions(function, code).chain(exits).filter(|&(value, _)| usage.is_live(value))
        {
            function.for_each_operand(inst, |operand| {
                self.carried[self.places[operand.index()] as usize].uses += 1
            });
        }
    }

    /// Whether the header phis that `value` reads have no other use.
    fn phis_die(&self, function: &Function, value: Value, owner: Value) -> bool {
        let mut phis = function[value]
            .args
            .into_iter()
            .filter(|&operand| self.carried(operand).owner == owner);
        phis.all(|phi| function[phi].op == Op::Phi && self.carried(phi).uses == 1)
    }

    fn add(&mut self, value: Value, carried: Carried) {
        self.places[value.index()] = self.carried.len() as u32;
        self.carried.push(carried);
    }

    fn carried(&self, value: Value) -> Carried {
        self.carried[self.places.get(value.index()).map_or(0, |&place| place as usize)]
    }

    /// What an operation would be as a phi, if its entry copy folds.
    fn split_of(&self, function: &Function, value: Value, inst: &Inst) -> Option<Carried> {
        let operands = inst.args.into_iter().filter_map(Value::present);
        let carried = |operand: Value| self.carried(operand);
        let owner = operands.clone().map(|operand| carried(operand).owner).max()?.present()?;
        let constant = |operand: Value, edge: usize| match operand {
            Value::NONE => Some(0),
            _ if carried(operand).owner == owner => carried(operand).constants[edge],
            _ => function.constant(operand),
        };
        let is_available = |operand: Value| {
            carried(operand).owner == owner || operand < owner || function[operand].op == Op::Const
        };
        if !operands.clone().all(is_available) {
            return None;
        }
        let [a, b, c] = inst.args;
        if inst.op == Op::Select
            && carried(a).owner == owner
            && let Some(first) = self.flag(a)
        {
            let constants =
                [constant(if first { b } else { c }, 0), constant(if first { c } else { b }, 1)];
            return Some(Carried { owner, constants, is_split: true, uses: 0 });
        }
        let constants = [0, 1].map(|edge| {
            evaluate(inst, [constant(a, edge)?, constant(b, edge)?, constant(c, edge)?])
        });
        // A phi that this operation itself steps would only be replaced by another like it.
        let is_stepped = |phi: Value| {
            function[phi].op == Op::Phi
                && carried(phi).owner == owner
                && steps(function, phi, value)
        };
        let is_worthwhile = constants[0].is_some()
            && (constants[1].is_some() || !inst.args.into_iter().any(is_stepped));
        is_worthwhile.then_some(Carried { owner, constants, is_split: true, uses: 0 })
    }

    /// For a condition that tells a loop's first round from the others, its truth in the first.
    fn flag(&self, condition: Value) -> Option<bool> {
        match self.carried(condition).constants {
            [Some(entry), Some(back)] if entry != back => Some(entry != 0),
            _ => None,
        }
    }

    pub(super) fn is_split(&self, value: Value) -> bool {
        self.carried(value).is_split
    }

    fn of_loop(&self, opener: Value) -> impl Iterator<Item = Value> + Clone {
        let first = self.split.partition_point(|&(owner, _)| owner < opener);
        self.split[first..]
            .iter()
            .take_while(move |&&(owner, _)| owner == opener)
            .map(|&(_, value)| value)
    }

    /// Plans the loop at `opener`, if anything in it changes. Gives the value from which copying goes on.
    pub(super) fn plan_loop(
        &self,
        b: &mut Builder,
        copier: &Copier,
        opener: Value,
        tasks: &mut Vec<Task>,
    ) -> Option<Value> {
        let (continuing, end) = (copier.closer(opener), copier.end(opener));
        let peeled = self.initial_if(copier, opener);
        peeled.map(drop).or_else(|| self.of_loop(opener).next().map(drop))?;
        for value in self.of_loop(opener) {
            b.note(if copier.source[value].op == Op::Select {
                Rewrite::SelectOfPhis
            } else {
                Rewrite::SplitAluOfPhi
            });
        }
        let head = |tasks: &mut Vec<Task>, edge: usize| {
            tasks.push(Task::Arrive { opener, edge });
            if let Some(Peeled { opener: peeled, first, .. }) = peeled {
                tasks.push(Task::Copy(after(opener)..peeled));
                tasks.extend(copy_arm(copier, peeled, first == (edge == 0)));
            }
        };
        head(tasks, 0);
        tasks.push(Task::BeginLoop { opener, peeled: peeled.map(|peeled| peeled.opener) });
        let mut rest = after(opener);
        if let Some(peeled) = peeled {
            b.note(Rewrite::PeelInitialIf);
            tasks.push(Task::Copy(rest..peeled.opener));
            rest = after(copier.end(peeled.opener));
        }
        tasks.extend([Task::Copy(rest..continuing), Task::TakeEdge(continuing)]);
        if peeled.is_none_or(|peeled| peeled.is_straight) {
            tasks.push(Task::Continuing);
        }
        tasks.push(Task::Copy(after(continuing)..end));
        head(tasks, 1);
        tasks.push(Task::EndLoop);
        Some(after(end))
    }

    /// The `if` to peel. The arm that moves before the loop cannot jump within it. The other can hold
    /// control flow, or an access or exchange that may become some, only if the end of the body is the
    /// one way to the back edge.
    fn initial_if(&self, copier: &Copier, opener: Value) -> Option<Peeled> {
        let (continuing, end) = (copier.closer(opener), copier.end(opener));
        let mut body = copier
            .live_in(after(opener)..continuing)
            .filter(|&(value, inst)| inst.op != Op::Phi && !self.is_split(value));
        let (peeled, inst) = body
            .by_ref()
            .take(MAX_BEFORE_IF + 1)
            .find(|(_, inst)| !inst.op.is(Properties::PURE))?;
        let condition = (inst.op == Op::If).then_some(inst.args[0])?;
        let first = self.flag(condition).filter(|_| self.carried(condition).owner == opener)?;
        let jumps_to = |code: Range<Value>, join: Value| {
            copier.live_in(code).any(|(value, inst)| {
                inst.op.is_jump() && copier.edge(value).is_some_and(|(target, _)| target == join)
            })
        };
        let ((entry_arm, _), (back_arm, _)) =
            (arm(copier, peeled, first), arm(copier, peeled, !first));
        let is_straight = !copier.live_in(back_arm).any(|(_, inst)| {
            let is_untraced = inst.op == Op::Load && Access::of(inst).space == Space::Global;
            let may_branch = inst.op.is(Properties::CONTROL | Properties::CONVERGENT);
            may_branch || inst.op.is_write() || is_untraced
        });
        let is_movable = !jumps_to(entry_arm.clone(), end)
            && !jumps_to(entry_arm, continuing)
            && (is_straight || !jumps_to(opener..continuing, continuing));
        is_movable.then_some(Peeled { opener: peeled, first, is_straight })
    }

    pub(super) fn arrive(&self, b: &mut Builder, copier: &mut Copier, opener: Value, edge: usize) {
        if !b.is_reachable() {
            return;
        }
        copier.assign_phis(b, opener, edge);
        copier.phis(opener).for_each(|(phi, _)| copier.keep(b, phi));
        for value in self.of_loop(opener) {
            copier.keep(b, value);
            let copy = copier.value(b, value);
            b.set(copier.variable(value), copy);
        }
    }

    pub(super) fn begin_loop(
        &self,
        b: &mut Builder,
        copier: &mut Copier,
        opener: Value,
        peeled: Option<Value>,
    ) {
        let peeled_phis = peeled
            .map(|peeled| copier.phis(copier.end(peeled)))
            .into_iter()
            .flatten()
            .map(|(phi, _)| phi);
        let first = copier.variable(Value::NONE);
        copier.begin_loop_as_assigned(
            b,
            opener,
            self.of_loop(opener).chain(peeled_phis).map(|value| first.plus(value.index())),
        );
        self.of_loop(opener).for_each(|value| copier.define(value, b.get(copier.variable(value))));
    }
}

#[derive(Clone, Copy, Debug)]
struct Peeled {
    opener: Value,
    /// The truth of its condition in the first round.
    first: bool,
    /// Whether the arm of the later rounds has no control flow.
    is_straight: bool,
}

/// Whether a header phi is a reason to search its loop. Counters and float sums, which most loops
/// have, are not: their steps keep them alive.
fn invites_a_split(function: &Function, usage: &Usage, phi: Value, edges: &[Value]) -> bool {
    let is_counter = || {
        let back = &function[edges[1]];
        let steps = if back.op == Op::Phi { function.list(back) } else { &edges[1..] };
        let reads_phi = |step: &Inst| step.op.is(Properties::FOLDS) && step.args.contains(&phi);
        steps.iter().any(|&step| reads_phi(&function[step]))
    };
    let [entry, back] = [0, 1].map(|edge| function.constant(edges[edge]));
    entry.is_some() && (back.is_some() || !usage.demand(phi).is_float() && !is_counter())
}

/// Whether `value` is what a header phi becomes on the back edge.
fn steps(function: &Function, phi: Value, value: Value) -> bool {
    let back = function.list(&function[phi])[1];
    back == value || function[back].op == Op::Phi && function.list(&function[back]).contains(&value)
}

fn instructions(
    function: &Function,
    code: Range<Value>,
) -> impl Iterator<Item = (Value, &Inst)> + Clone {
    (code.start.index()..)
        .map(Value::new)
        .zip(&function.insts()[code.start.index()..code.end.index()])
}
