//! Ifs, switches, jumps and routines.

use heaviside_ir::{Inst, Op, Value};

use super::Builder;
use super::guarded::Edge;
use super::loops::LoopMark;
use super::regions::Region;
use super::variables::Mark;
use crate::Rewrite;
use crate::known::are_inverse;
use crate::simplify::Subject;

/// An open construct.
#[derive(Clone, Copy, Debug)]
pub(super) struct Frame {
    pub(super) kind: Kind,
    /// The marker that opened it.
    pub(super) opener: Value,
    /// The region around it.
    pub(super) outer: Region,
    pub(super) mark: Mark,
    /// For an `if`, the [subject](Builder::subject) of its condition.
    subject: Option<Subject>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Kind {
    If {
        /// The edge into the first arm.
        edge: Edge,
        arm: Arm,
    },
    Switch {
        in_case: bool,
    },
    Loop(LoopMark),
    /// An `if` or switch whose choice is known. It has no markers, and its chosen arm no region.
    Decided {
        choice: u32,
        state: Decision,
    },
    /// Any construct within code that cannot run.
    Skipped,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Arm {
    Then,
    Else,
    /// The second arm, which has become the only one of an `if` on the inverse condition.
    InvertedElse,
}

/// Where the builder is with respect to the chosen arm.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Decision {
    Pending,
    Running,
    Past { falls_through: bool },
}

/// How many enclosing `if`s are searched for a condition's value.
const FACT_DEPTH: usize = 6;

impl Builder {
    /// Whether code that is built now can run.
    #[inline]
    pub fn is_reachable(&self) -> bool {
        self.unreachable_from.is_none()
    }

    /// How many constructs are open.
    pub fn depth(&self) -> usize {
        self.frames.len()
    }

    /// Opens the arm that runs if `condition` is true.
    pub fn begin_if(&mut self, condition: Value) {
        if !self.is_reachable() {
            return self.push_frame(Kind::Skipped);
        }
        let condition = self.with_known_value(condition);
        if let Some(choice) = self.as_word(condition) {
            self.begin_decided(choice);
            return self.begin_decided_arm(choice != 0);
        }
        let (latest, after_join) = self.latest_if;
        self.control_hints += usize::from(latest == condition && self.is_empty_from(after_join));
        let edge = self.edge(condition);
        self.push_frame(Kind::If { edge, arm: Arm::Then });
        self.open_region(Inst::new(Op::If, [condition]));
    }

    /// The same for a branch, on whose condition [guarded writes](Self::set_if) may depend.
    pub fn begin_branch(&mut self, condition: Value) {
        self.begin_if(condition);
        if let Kind::If { edge, .. } = self.innermost().kind {
            self.settle_guarded_writes(edge);
        }
    }

    /// The same for an `if` that is not worth a pass to merge it with the one before.
    pub fn begin_separate_if(&mut self, condition: Value) {
        self.latest_if.0 = Value::NONE;
        self.begin_if(condition);
    }

    /// Closes that arm, and opens the other.
    pub fn begin_else(&mut self) {
        let frame = self.innermost();
        match frame.kind {
            Kind::If { edge, .. } => {
                let is_empty = self.is_reachable() && self.is_empty_from(frame.opener.result(0));
                self.close_arm(frame);
                if is_empty && self.optimize {
                    self.note(Rewrite::InvertEmptyIf);
                    self.module.function.erase(frame.opener);
                    let inverse = self.not(edge.holds);
                    let opener = self.open_region(Inst::new(Op::If, [inverse]));
                    self.replace_frame(Kind::If { edge, arm: Arm::InvertedElse }, opener);
                } else {
                    self.open_region(Inst::new(Op::Else, []));
                    self.replace_frame(Kind::If { edge, arm: Arm::Else }, frame.opener);
                }
                self.settle_guarded_writes(edge.other());
            }
            Kind::Decided { choice, .. } => self.begin_decided_arm(choice == 0),
            _ => {}
        }
    }

    /// Closes the innermost `if`.
    pub fn end_if(&mut self) {
        let frame = self.innermost();
        let Kind::If { edge, arm } = frame.kind else {
            if let Kind::Decided { choice: 0, state: Decision::Pending } = frame.kind {
                self.begin_decided_arm(true);
            }
            return self.end_without_markers();
        };
        let edges = self.variables.edges(frame.mark) + usize::from(self.is_reachable());
        // The edge that skips an `if` comes second too, so an empty `else` needs no marker.
        let has_else = arm == Arm::Else && !(self.is_reachable() && self.erase_last(Op::Else));
        self.control_hints += usize::from(has_else && edges == 1);
        self.close_arm(frame);
        if arm == Arm::Then {
            self.variables.save_arm(frame.mark);
        }
        let tested = self.inst(frame.opener).args[0];
        let is_inverted = arm == Arm::InvertedElse;
        let first = if is_inverted { edge.inverted(tested) } else { edge };
        self.end_construct(frame, Some(first), is_inverted);
        if arm == Arm::Then && edges == 0 {
            self.settle_guarded_writes(edge.other());
        }
        self.latest_if = (tested, self.function().next_value());
    }

    /// Builds `arm` to run if `condition` is true.
    pub fn when(&mut self, condition: Value, arm: impl FnOnce(&mut Self)) {
        self.begin_if(condition);
        arm(self);
        self.end_if();
    }

    /// Opens a switch. Cases follow, and the default comes last.
    pub fn begin_switch(&mut self, selector: Value) {
        if !self.is_reachable() {
            self.push_frame(Kind::Skipped);
        } else if let Some(choice) = self.as_word(selector) {
            self.begin_decided(choice);
        } else {
            self.push_frame(Kind::Switch { in_case: false });
            self.module.function.push(Inst::new(Op::Switch, [selector]));
        }
    }

    /// Opens the case for these numbers, or with none the default.
    pub fn begin_case(&mut self, numbers: impl IntoIterator<Item = u32>) {
        let frame = self.innermost();
        let mut numbers = numbers.into_iter().peekable();
        match frame.kind {
            Kind::Switch { in_case } => {
                if in_case {
                    self.close_arm(frame);
                }
                let numbers = numbers.map(|number| Value::new(number as usize));
                let case = self.module.function.with_list(Inst::new(Op::Case, []), numbers);
                self.open_region(case);
                self.replace_frame(Kind::Switch { in_case: true }, frame.opener);
            }
            Kind::Decided { choice, state } => {
                let fits = numbers.peek().is_none() || numbers.any(|number| number == choice);
                self.begin_decided_arm(fits && state == Decision::Pending);
            }
            _ => {}
        }
    }

    /// Closes the innermost switch.
    pub fn end_switch(&mut self) {
        let frame = self.innermost();
        if let Kind::Switch { .. } = frame.kind {
            self.close_arm(frame);
            self.end_construct(frame, None, false);
        } else {
            self.end_without_markers();
        }
    }

    /// Ends the thread.
    pub fn exit(&mut self) {
        self.jump(Op::Return);
    }

    /// Ends the thread, and discards its fragment.
    pub fn kill(&mut self) {
        self.jump(Op::Kill);
    }

    /// Ends the main body, or the last routine, and opens a routine. Its parameters come first.
    pub fn begin_routine(&mut self, id: u16, results: u8) {
        self.end_body();
        self.regions.next_body(self.function().next_value());
        self.module.function.push(Inst::new(Op::Routine, []).with_imm(id).with_mods(results));
    }

    /// The routine's next parameter.
    pub fn parameter(&mut self) -> Value {
        self.emit(Inst::new(Op::Param, []))
    }

    /// Closes the routine, which returns these words.
    pub fn end_routine(&mut self, results: impl IntoIterator<Item = Value>) {
        self.emit_list(Inst::new(Op::Yield, []), results);
        self.module.function.push(Inst::new(Op::End, []));
    }

    /// Drops whatever was built after the last jump of the main body. No construct may be open.
    pub fn end_body(&mut self) {
        debug_assert!(self.frames.is_empty());
        self.resume();
    }

    /// The constant that an enclosing `if` proves `condition` to be, or else `condition`.
    #[inline]
    pub(crate) fn with_known_value(&mut self, condition: Value) -> Value {
        // A run of predicated instructions asks about one condition over and over.
        let question = (condition, self.regions.current());
        if self.frames.is_empty() || self.latest_unknown == question || !self.optimize {
            return condition;
        }
        self.search_ifs(condition)
    }

    #[inline(never)]
    fn search_ifs(&mut self, condition: Value) -> Value {
        let subject = Some(self.subject(condition));
        let near = &self.frames[self.frames.len().saturating_sub(FACT_DEPTH)..];
        let mut related = near.iter().rev().filter(|frame| frame.subject == subject);
        let known = related.find_map(|frame| match frame.kind {
            Kind::If { edge, arm } if edge.holds == condition => Some(arm == Arm::Then),
            Kind::If { edge, arm } if are_inverse(self.function(), edge.holds, condition) => {
                Some(arm != Arm::Then)
            }
            _ => None,
        });
        if known.is_none() {
            self.latest_unknown = (condition, self.regions.current());
        }
        known.map_or(condition, |value| {
            self.note(Rewrite::KnownCondition);
            Value::of_bool(value)
        })
    }

    pub(super) fn select_at_join(
        &mut self,
        condition: Value,
        first: Value,
        second: Value,
    ) -> Value {
        if [[Value::TRUE, Value::FALSE], [Value::FALSE, Value::TRUE]].contains(&[first, second]) {
            self.note(Rewrite::PhiToCondition);
        }
        self.select(condition, first, second)
    }

    pub(super) fn jump(&mut self, op: Op) {
        if self.is_reachable() {
            self.module.function.push(Inst::new(op, []));
            self.suspend();
        }
    }

    /// Enters code that cannot run.
    pub(super) fn suspend(&mut self) {
        self.unreachable_from.get_or_insert(self.module.function.next_value());
    }

    /// Leaves it, and erases what was built there. Numbering then finds none of that.
    pub(super) fn resume(&mut self) {
        let Some(first) = self.unreachable_from.take() else { return };
        let function = &mut self.module.function;
        for value in (first.index()..function.insts().len()).map(Value::new) {
            if function[value].op != Op::Const {
                function.erase(value);
            }
        }
    }

    pub(super) fn push_frame(&mut self, kind: Kind) {
        self.frames.push(Frame {
            kind,
            opener: self.module.function.next_value(),
            outer: self.regions.current(),
            mark: self.variables.mark(),
            subject: match kind {
                Kind::If { edge, .. } => Some(self.subject(edge.holds)),
                _ => None,
            },
        });
    }

    pub(super) fn innermost(&self) -> Frame {
        *self.frames.last().expect("a construct is open")
    }

    pub(super) fn replace_frame(&mut self, kind: Kind, opener: Value) {
        let frame = self.frames.last_mut().expect("a construct is open");
        (frame.kind, frame.opener) = (kind, opener);
    }

    pub(super) fn open_region(&mut self, marker: Inst) -> Value {
        self.regions.enter(self.function().next_value());
        self.module.function.push(marker)
    }

    /// Closes a region, and undoes its assignments.
    pub(super) fn close_region(&mut self, frame: Frame) {
        self.resume();
        self.variables.roll_back(frame.mark);
        self.regions.leave_to(frame.outer, self.function().next_value());
    }

    fn close_arm(&mut self, frame: Frame) {
        if self.is_reachable() {
            self.variables.save_arm(frame.mark);
        }
        self.close_region(frame);
    }

    fn end_construct(&mut self, frame: Frame, first: Option<Edge>, swapped: bool) {
        self.frames.pop();
        self.module.function.push(Inst::new(Op::End, []));
        if self.variables.edges(frame.mark) == 0 {
            self.suspend();
        } else {
            self.join(frame.mark, frame.opener, first, swapped);
        }
    }

    fn is_empty_from(&self, first: Value) -> bool {
        self.last_placed() < first
    }

    /// The latest instruction that has a position.
    fn last_placed(&self) -> Value {
        let is_placed = |inst: &Inst| !matches!(inst.op, Op::Const | Op::Nop);
        Value::new(self.function().insts().iter().rposition(is_placed).unwrap_or(0))
    }

    fn erase_last(&mut self, op: Op) -> bool {
        let last = self.last_placed();
        let matches = self.inst(last).op == op;
        if matches {
            self.module.function.erase(last);
        }
        matches
    }

    fn begin_decided(&mut self, choice: u32) {
        self.push_frame(Kind::Decided { choice, state: Decision::Pending });
    }

    /// Closes the current arm of a decided construct, if it has one, and opens the next. An arm that
    /// is not chosen is a region of code that cannot run.
    fn begin_decided_arm(&mut self, chosen: bool) {
        let frame = self.innermost();
        let Kind::Decided { choice, state } = frame.kind else { return };
        let state = match state {
            Decision::Running => Decision::Past { falls_through: self.is_reachable() },
            _ => {
                self.close_region(frame);
                if chosen { Decision::Running } else { state }
            }
        };
        self.frames.pop();
        self.push_frame(Kind::Decided { choice, state });
        if !chosen {
            self.regions.enter(self.function().next_value());
            self.suspend();
        }
    }

    fn end_without_markers(&mut self) {
        let frame = self.innermost();
        self.frames.pop();
        if let Kind::Decided { state: Decision::Past { falls_through }, .. } = frame.kind {
            self.close_region(frame);
            if !falls_through {
                self.suspend();
            }
        }
    }
}
