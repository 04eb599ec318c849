//! Turns divergent control flow around a barrier into code that every thread runs.
//!
//! ```text
//! if v0                     v2 = not v0
//!     return                v3 = and v1, v2
//! end                       if v3
//! if v1                         store ...
//!     store ...      =>     end
//!     barrier               barrier
//! end                       if v0
//!                               return
//!                           end
//! ```
//!
//! A *mask* says whether the thread would be here in the source. The arms of a masked `if` or switch
//! run one after the other, a jump only clears the mask, and a loop runs until no thread is left.
//! A phi's variable is assigned on each edge by a select on the mask. Pure operations are harmless,
//! so they run regardless; each stretch of other code goes under one `if` on the mask, with all the
//! constructs in it that hold no barrier and no masked jump.

use heaviside_ir::{Function, Op, Properties, Value};
use heaviside_opt::{Builder, Copier, Variable};
use heaviside_types::Differences;

use super::exchange::barrier;
use super::lanes::Lanes;
use super::plan::{Marks, Plan};

/// The buffers of the rewrite.
#[derive(Debug, Default)]
pub(super) struct Masking {
    frames: Vec<Frame>,
    /// The values that a guarded stretch defines for the code after it.
    exported: Vec<Value>,
}

/// An open construct that holds a barrier or a masked jump.
#[derive(Clone, Copy, Debug)]
struct Frame {
    kind: Kind,
    /// The mask with which it was entered.
    entered: Value,
    /// The threads that have reached its `end`, or a loop's `continuing`.
    joined: Value,
    /// The place of the innermost loop among the frames, if that loop is masked.
    masked_loop: Option<usize>,
}

#[derive(Clone, Copy, Debug)]
enum Kind {
    /// All threads go the same way, so its markers stay.
    Uniform,
    /// An `if` or switch, with the threads that no arm has taken yet.
    Choice { waiting: Value },
    /// A loop, with the threads that have broken out of it.
    Loop { left: Variable },
}

struct Masker<'a, 'c> {
    b: &'a mut Builder,
    copier: &'a mut Copier<'c>,
    source: &'c Function,
    plan: &'a Plan,
    lanes: &'a Lanes,
    frames: &'a mut Vec<Frame>,
    exported: &'a mut Vec<Value>,
    mask: Variable,
}

impl Masking {
    pub(super) fn run(&mut self, b: &mut Builder, copier: &mut Copier, plan: &Plan, lanes: &Lanes) {
        let Self { frames, exported } = self;
        frames.clear();
        let (source, mask) = (copier.source, b.variable(Value::TRUE));
        let mut masker = Masker { b, copier, source, plan, lanes, frames, exported, mask };
        let mut next = Value::NONE;
        while let Some((value, _)) = masker.copier.live_in(next..plan.horizon).next() {
            next = masker.step(value);
        }
        if masker.copier.overflowed() {
            return;
        }
        let has_exited = masker.b.not(masker.mask());
        masker.b.when(has_exited, Builder::exit);
        masker.copy(plan.horizon, source.next_value());
    }
}

impl Masker<'_, '_> {
    fn mask(&self) -> Value {
        self.b.get(self.mask)
    }

    fn masked_loop(&self) -> Option<usize> {
        self.frames.last()?.masked_loop
    }

    /// Whether an instruction, or the construct that it opens, cannot be put under the mask.
    fn is_obstacle(&self, value: Value) -> bool {
        let jumps = if self.masked_loop().is_some() { Marks::JUMPS } else { Marks::empty() };
        let closes =
            matches!(self.source[value].op, Op::Else | Op::Case | Op::Continuing | Op::End);
        closes || self.plan.has(value, Marks::MEETS | Marks::EXITS | jumps)
    }

    /// The value after an instruction and its results, or after the construct that it opens.
    fn after(&self, value: Value) -> Value {
        let inst = &self.source[value];
        match inst.op {
            Op::If | Op::Switch | Op::Loop => self.copier.end(value).result(0),
            _ => value.result(self.source.result_count(inst)),
        }
    }

    /// Copies code as it is, for threads that are all active.
    fn copy(&mut self, first: Value, end: Value) {
        for (value, _) in self.copier.live_in(first..end) {
            self.copier.attribute_to(self.b, value);
            if self.plan.waits(value) && !self.plan.has(value, Marks::MEETS) {
                barrier(self.b);
            }
            self.lanes.lower(self.b, self.copier, value, Value::TRUE);
        }
    }

    /// Copies an instruction, or more, and says where to go on.
    fn step(&mut self, value: Value) -> Value {
        self.copier.attribute_to(self.b, value);
        let op = self.source[value].op;
        if !self.is_obstacle(value) {
            if self.mask() != Value::TRUE && !is_harmless(op) {
                return self.guard(value);
            }
            self.copy(value, self.after(value));
            return self.after(value);
        }
        match op {
            Op::If | Op::Switch | Op::Loop => self.open(value),
            Op::Else | Op::Case | Op::Continuing | Op::End => self.close_region(value),
            Op::Break | Op::Continue | Op::Return => self.jump(value),
            _ if self.plan.waits(value) => {
                barrier(self.b);
                return self.guard(value);
            }
            _ => {
                let is_nested = self.frames.last().is_some_and(Frame::is_masked);
                if is_nested && matches!(op, Op::Barrier | Op::BarrierCount) {
                    self.b.report(Differences::WHOLE_BARRIER);
                }
                self.lanes.lower(self.b, self.copier, value, self.b.get(self.mask));
            }
        }
        value.result(0)
    }

    /// Copies the stretch that starts at `first` under an `if` on the mask, and gives its end.
    fn guard(&mut self, first: Value) -> Value {
        let mut end = self.after(first);
        let mut next = end;
        while let Some((value, inst)) = self.copier.live_in(next..self.plan.horizon).next()
            && !self.is_obstacle(value)
        {
            next = self.after(value);
            if !inst.op.is(Properties::PURE) {
                end = next;
            }
        }
        self.exported.clear();
        next = first;
        while next < end {
            let inst = &self.source[next];
            let is_live = self.copier.usage.is_live(next);
            if is_live && inst.op != Op::Const && inst.size().is_some() {
                self.exported.push(next);
            }
            next = if inst.op.is(Properties::CONTROL) { self.after(next) } else { next.result(0) };
        }

        let variables = self.b.variables(Value::NONE, self.exported.len());
        for place in 0..self.exported.len() {
            let zero = self.zero_like(self.exported[place]);
            self.b.set(variables.plus(place), zero);
        }
        let opener = self.b.function().next_value();
        self.b.begin_if(self.mask());
        self.copy(first, end);
        let is_complete = self.b.is_reachable() && !self.copier.overflowed();
        for (place, &value) in self.exported.iter().enumerate().filter(|_| is_complete) {
            let copy = self.copier.value(self.b, value);
            // One that is visible anyway needs no phi, and a constant must stay one.
            let is_visible = copy < opener || self.b.inst(copy).op == Op::Const;
            self.b.set(variables.plus(place), if is_visible { Value::NONE } else { copy });
        }
        if self.copier.overflowed() {
            return end;
        }
        self.b.end_if();
        for (place, &value) in self.exported.iter().enumerate() {
            if let Some(merged) = self.b.get(variables.plus(place)).present() {
                self.copier.define(value, merged);
            }
        }
        end
    }

    fn zero_like(&mut self, value: Value) -> Value {
        self.source[value].size().map_or(Value::NONE, |size| self.b.constant(size, 0))
    }

    /// Gives the phis of a join values, since masked code reaches it even where the source does not.
    fn clear_phis(&mut self, join: Value) {
        for (phi, _) in self.copier.phis(join) {
            let zero = self.zero_like(phi);
            self.b.set(self.copier.variable(phi), zero);
        }
    }

    /// Sends `threads` along the edge that starts at `from`, and gives them back if there is one.
    fn take_edge(&mut self, from: Value, threads: Value) -> Value {
        let Some((join, edge)) = self.copier.edge(from) else { return Value::FALSE };
        let leaves_loop = self.source[from].op == Op::Break;
        for (phi, operands) in self.copier.phis(join) {
            let variable = self.copier.variable(phi);
            let mut value = self.copier.value(self.b, operands[edge]);
            if edge > 0 || leaves_loop {
                value = self.b.select(threads, value, self.b.get(variable));
            }
            self.b.set(variable, value);
        }
        threads
    }

    fn open(&mut self, opener: Value) {
        let (inst, entered) = (&self.source[opener], self.mask());
        let end = self.copier.end(opener);
        let mut masked_loop = self.masked_loop();
        let kind = match inst.op {
            op if !self.plan.uniformity.is_divergent(opener) => {
                if op == Op::Loop {
                    masked_loop = None;
                } else {
                    self.clear_phis(end);
                }
                self.copier.keep(self.b, opener);
                Kind::Uniform
            }
            Op::Loop => {
                masked_loop = Some(self.frames.len());
                let left = self.b.variable(Value::FALSE);
                self.copier.assign_phis(self.b, opener, 0);
                self.clear_phis(end);
                let phis = self.copier.phis(opener).chain(self.copier.phis(end));
                let variables = phis.map(|(phi, _)| self.copier.variable(phi));
                self.b.begin_loop(variables.chain([self.mask, left]));
                Kind::Loop { left }
            }
            Op::If => {
                let condition = self.copier.value(self.b, inst.args[0]);
                Kind::Choice { waiting: self.admit(entered, condition) }
            }
            _ => Kind::Choice { waiting: entered },
        };
        self.frames.push(Frame { kind, entered, joined: Value::FALSE, masked_loop });
    }

    /// Makes the `waiting` threads for which `condition` holds the mask, and gives the others.
    fn admit(&mut self, waiting: Value, condition: Value) -> Value {
        let (admitted, fails) = (self.b.and(condition, waiting), self.b.not(condition));
        self.b.set(self.mask, admitted);
        self.b.and(fails, waiting)
    }

    fn jump(&mut self, jump: Value) {
        let threads = self.take_edge(jump, self.mask());
        if let Some(target) = self.masked_loop().map(|place| &mut self.frames[place]) {
            match (self.source[jump].op, target.kind) {
                (Op::Continue, _) => target.joined = self.b.or(threads, target.joined),
                (Op::Break, Kind::Loop { left }) => {
                    let all = self.b.or(threads, self.b.get(left));
                    self.b.set(left, all);
                }
                _ => {}
            }
        }
        self.b.set(self.mask, Value::FALSE);
    }

    fn close_region(&mut self, marker: Value) {
        let Some(mut frame) = self.frames.pop() else { return };
        let (inst, opener) = (&self.source[marker], self.copier.opener(marker));
        if frame.is_masked() {
            let threads = self.take_edge(marker, self.mask());
            frame.joined = self.b.or(threads, frame.joined);
        }
        match (frame.kind, inst.op) {
            (Kind::Uniform, _) => self.copier.keep(self.b, marker),
            (Kind::Choice { waiting }, Op::End) => {
                let skipped = self.take_edge(opener, waiting);
                let all = self.b.or(skipped, frame.joined);
                let is_whole = !self.plan.has(opener, Marks::EXITS | Marks::JUMPS);
                self.b.set(self.mask, if is_whole { frame.entered } else { all });
            }
            (Kind::Choice { waiting }, _) => {
                let condition = self.selects(opener, marker);
                frame.kind = Kind::Choice { waiting: self.admit(waiting, condition) };
            }
            (Kind::Loop { .. }, Op::Continuing) => {
                if frame.joined == Value::FALSE {
                    self.clear_phis(marker);
                }
                self.b.set(self.mask, frame.joined);
            }
            (Kind::Loop { left }, _) => self.end_loop(opener, frame.entered, left),
        }
        if inst.op != Op::End {
            self.frames.push(frame);
        }
    }

    /// Whether the arm that `marker` opens is for this thread, if no earlier one was.
    fn selects(&mut self, opener: Value, marker: Value) -> Value {
        let inst = &self.source[marker];
        if inst.op == Op::Else || self.source.case_numbers(inst).len() == 0 {
            return Value::TRUE;
        }
        let selector = self.copier.value(self.b, self.source[opener].args[0]);
        self.source.case_numbers(inst).fold(Value::FALSE, |any, number| {
            let is_equal = self.b.ieq(selector, number);
            self.b.or(is_equal, any)
        })
    }

    fn end_loop(&mut self, opener: Value, entered: Value, left: Variable) {
        self.copier.assign_phis(self.b, opener, 1);
        let mask = self.mask();
        let is_done = if self.plan.has(opener, Marks::MEETS) && mask != Value::FALSE {
            let threads = self.lanes.scratch.count(self.b, mask);
            self.b.ieq(threads, 0)
        } else {
            self.b.not(mask)
        };
        self.b.break_if(is_done);
        self.b.end_loop();
        let all = if self.plan.has(opener, Marks::EXITS) { self.b.get(left) } else { entered };
        self.b.set(self.mask, all);
    }
}

impl Frame {
    fn is_masked(&self) -> bool {
        !matches!(self.kind, Kind::Uniform)
    }
}

/// Whether threads that are masked off may run an operation.
fn is_harmless(op: Op) -> bool {
    op.is(Properties::PURE) || op == Op::Phi
}
