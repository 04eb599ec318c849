//! Rewrites of ifs and loop phis, the family of Mesa's `nir_opt_if`.
//!
//! The builder does those that need no code to move: it knows a condition's value inside its arms,
//! turns a phi of true and false into the condition, inverts an `if` whose first arm is empty, and
//! drops a trailing `continue`. The rest are here, in [`ifs`] and [`loops`].
//!
//! They all move whole stretches of code, each of which is still copied once. So the pass keeps a
//! stack of tasks, most of which are "copy this range".

mod ifs;
mod loops;

use std::ops::Range;

use heaviside_ir::{Op, Usage, Value};

use crate::Builder;
use crate::copy::Copier;
use loops::Splits;

/// Copying a function costs about as much as lifting it, and a rewrite saves a few instructions. So
/// the pass runs only if there is something to rewrite for every so many.
const INSTRUCTIONS_PER_SITE: usize = 4096;

#[derive(Clone, Debug)]
enum Task {
    Copy(Range<Value>),
    /// Assigns the phis that the edge from this marker leads to.
    TakeEdge(Value),
    /// Opens an `if` on a condition of the source having this truth.
    BeginIf(Value, bool),
    Else,
    EndIf,
    /// Gives a loop's header phis their operands of this edge, and computes what was split from them.
    Arrive {
        opener: Value,
        edge: usize,
    },
    /// Opens a loop that also carries the phis of this peeled `if`.
    BeginLoop {
        opener: Value,
        peeled: Option<Value>,
    },
    Continuing,
    EndLoop,
}

/// The pass, with the buffers that it reuses.
#[derive(Debug, Default)]
pub struct ControlRewrites {
    splits: Splits,
    /// The tasks to do, next last.
    tasks: Vec<Task>,
    /// The tasks that replace one construct, in order.
    planned: Vec<Task>,
}

impl ControlRewrites {
    /// Whether the builder's function has enough to rewrite.
    pub fn has_work(&mut self, b: &Builder, usage: &Usage, loops: &[Range<Value>]) -> bool {
        b.optimize && {
            let sites = self.splits.find(b.function(), usage, loops) + b.control_hints;
            sites * INSTRUCTIONS_PER_SITE >= b.function().insts().len()
        }
    }

    /// Copies the function, and rewrites on the way.
    pub fn run(&mut self, b: &mut Builder, copier: &mut Copier) {
        self.tasks.clear();
        self.tasks.push(Task::Copy(Value::NONE..copier.source.next_value()));
        while let Some(task) = self.tasks.pop().filter(|_| !copier.overflowed()) {
            match task {
                Task::Copy(range) => self.copy(b, copier, range),
                Task::TakeEdge(from) => copier.take_edge(b, from),
                Task::BeginIf(condition, holds) => {
                    let condition = copier.value(b, condition);
                    let condition =
                        if holds || !b.is_reachable() { condition } else { b.not(condition) };
                    b.begin_if(condition);
                }
                Task::Else => b.begin_else(),
                Task::EndIf => b.end_if(),
                Task::Arrive { opener, edge } => self.splits.arrive(b, copier, opener, edge),
                Task::BeginLoop { opener, peeled } => {
                    self.splits.begin_loop(b, copier, opener, peeled)
                }
                Task::Continuing => b.begin_continuing(),
                Task::EndLoop => b.end_loop(),
            }
        }
    }

    /// Copies up to the first construct that is rewritten, and leaves the rest as tasks.
    fn copy(&mut self, b: &mut Builder, copier: &mut Copier, range: Range<Value>) {
        for (value, inst) in copier.live_in(range.clone()) {
            copier.attribute_to(b, value);
            let planned = &mut self.planned;
            let resume_at = match inst.op {
                Op::If if b.is_reachable() => ifs::merge(b, copier, value, range.end, planned)
                    .or_else(|| ifs::hoist(b, copier, value, planned)),
                Op::Loop if b.is_reachable() => self.splits.plan_loop(b, copier, value, planned),
                _ => None,
            };
            if let Some(next) = resume_at {
                self.tasks.push(Task::Copy(next..range.end));
                self.tasks.extend(self.planned.drain(..).rev());
                return;
            }
            if !self.splits.is_split(value) {
                copier.keep(b, value);
            }
        }
    }
}

/// The value after this one.
const fn after(value: Value) -> Value {
    Value::new(value.index() + 1)
}

/// The code of the arm of an `if` that runs when its condition has this truth, and the marker whose
/// edge leaves that arm.
fn arm(copier: &Copier, opener: Value, holds: bool) -> (Range<Value>, Value) {
    let (closer, end) = (copier.closer(opener), copier.end(opener));
    match (holds, closer == end) {
        (true, _) => (after(opener)..closer, closer),
        (false, false) => (after(closer)..end, end),
        (false, true) => (end..end, opener),
    }
}

/// The tasks that copy that arm, and assign the phis of its `if`.
fn copy_arm(copier: &Copier, opener: Value, holds: bool) -> [Task; 2] {
    let (code, edge) = arm(copier, opener, holds);
    [Task::Copy(code), Task::TakeEdge(edge)]
}
