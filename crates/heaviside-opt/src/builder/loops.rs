//! Loops.
//!
//! A loop names the variables that it may assign. Each gets a header phi, and each `break` and
//! `continue` saves them all. Every other variable keeps its value, and still folds inside the loop.

use heaviside_ir::{Inst, Op, Value};

use super::control::Kind;
use super::{Builder, Variable};
use crate::Rewrite;

/// Stacks with a part for each open loop.
#[derive(Debug, Default)]
pub(super) struct LoopEdges {
    /// The loop's variables, each with its header phi.
    carried: Vec<(Variable, Value)>,
    /// The values of those variables at each `break`, and at each `continue`.
    breaks: Vec<Value>,
    continues: Vec<Value>,
    /// The place of each open loop among the builder's frames.
    frames: Vec<usize>,
}

impl LoopEdges {
    pub(super) fn clear(&mut self) {
        let Self { carried, breaks, continues, frames } = self;
        carried.clear();
        breaks.clear();
        continues.clear();
        frames.clear();
    }
}

/// Where a loop's parts of those stacks begin, and what has been built of it.
#[derive(Clone, Copy, Debug)]
pub(super) struct LoopMark {
    carried: usize,
    breaks: usize,
    continues: usize,
    has_break: bool,
    has_continue: bool,
    /// The first value after the header phis.
    body: Value,
    is_continuing: bool,
}

impl Builder {
    /// Opens a loop that assigns no older variable but these.
    pub fn begin_loop(&mut self, variables: impl IntoIterator<Item = Variable>) {
        if !self.is_reachable() {
            return self.push_frame(Kind::Skipped);
        }
        let edges = &mut self.loop_edges;
        let (carried, breaks, continues) =
            (edges.carried.len(), edges.breaks.len(), edges.continues.len());
        edges.frames.push(self.frames.len());
        self.push_frame(Kind::Skipped);
        let opener = self.open_region(Inst::new(Op::Loop, []));
        for variable in variables {
            let entry = self.get(variable);
            let phi = self.inst(entry).size().map_or(Value::NONE, |size| {
                let function = &mut self.module.function;
                let phi = Inst::new(Op::Phi, []).with_mods(size as u8);
                let phi = function.with_list(phi, [entry, function.next_value()]);
                function.push(phi)
            });
            self.set(variable, phi);
            self.loop_edges.carried.push((variable, phi));
        }
        let mark = LoopMark {
            carried,
            breaks,
            continues,
            has_break: false,
            has_continue: false,
            body: self.function().next_value(),
            is_continuing: false,
        };
        self.replace_frame(Kind::Loop(mark), opener);
    }

    /// Leaves the innermost loop.
    pub fn break_loop(&mut self) {
        self.save_edge(Op::Break);
        self.jump(Op::Break);
    }

    /// Leaves it if `condition` is true.
    pub fn break_if(&mut self, condition: Value) {
        self.when(condition, Self::break_loop);
    }

    /// Starts its next round.
    pub fn continue_loop(&mut self) {
        self.save_edge(Op::Continue);
        self.jump(Op::Continue);
    }

    /// Closes the loop's body, and opens the straight-line code that runs between rounds.
    pub fn begin_continuing(&mut self) {
        self.save_edge(Op::Continue);
        let frame = self.innermost();
        let Kind::Loop(mark) = frame.kind else { return };
        self.drop_trailing_continue();
        self.close_region(frame);
        self.open_region(Inst::new(Op::Continuing, []));
        let continues = std::mem::take(&mut self.loop_edges.continues);
        self.merge_edges(mark, &continues[mark.continues..], mark.body);
        self.loop_edges.continues = continues;
        self.loop_edges.continues.truncate(mark.continues);
        self.replace_frame(Kind::Loop(LoopMark { is_continuing: true, ..mark }), frame.opener);
        if !mark.has_continue {
            self.suspend();
        }
    }

    /// Closes the innermost loop.
    pub fn end_loop(&mut self) {
        if let Kind::Loop(LoopMark { is_continuing: false, .. }) = self.innermost().kind {
            self.begin_continuing();
        }
        let frame = self.innermost();
        self.frames.pop();
        let Kind::Loop(mark) = frame.kind else { return };
        if mark.has_continue {
            for place in mark.carried..self.loop_edges.carried.len() {
                let (variable, phi) = self.loop_edges.carried[place];
                if let (Some(phi), Some(back)) = (phi.present(), self.get(variable).present()) {
                    self.module.function.set_back_edge(phi, back);
                }
            }
        }
        self.close_region(frame);
        self.module.function.push(Inst::new(Op::End, []));
        let breaks = std::mem::take(&mut self.loop_edges.breaks);
        self.merge_edges(mark, &breaks[mark.breaks..], frame.opener);
        self.loop_edges.breaks = breaks;
        self.loop_edges.breaks.truncate(mark.breaks);
        self.loop_edges.carried.truncate(mark.carried);
        self.loop_edges.frames.pop();
        if !mark.has_break {
            self.suspend();
        }
    }

    /// The instructions and operands so far, with those that open loops hold for their edges.
    #[inline]
    pub fn weight(&self) -> usize {
        self.function().weight() + self.loop_edges.breaks.len() + self.loop_edges.continues.len()
    }

    fn save_edge(&mut self, jump: Op) {
        if !self.is_reachable() {
            return;
        }
        let LoopEdges { carried, breaks, continues, frames } = &mut self.loop_edges;
        let frame = &mut self.frames[*frames.last().expect("a loop is open")];
        let Kind::Loop(mark) = &mut frame.kind else { return };
        let (values, has_edge) = match jump {
            Op::Break => (breaks, &mut mark.has_break),
            _ => (continues, &mut mark.has_continue),
        };
        *has_edge = true;
        values.extend(
            carried[mark.carried..].iter().map(|&(variable, _)| self.variables.get(variable)),
        );
    }

    /// Assigns each of the loop's variables the merge of its values on `edges`.
    fn merge_edges(&mut self, mark: LoopMark, edges: &[Value], opener: Value) {
        let count = self.loop_edges.carried.len() - mark.carried;
        for place in 0..count.min(edges.len()) {
            let (variable, _) = self.loop_edges.carried[mark.carried + place];
            let value = if edges.len() == count {
                self.merge(std::iter::once(edges[place]), opener)
            } else {
                self.merge(edges[place..].iter().step_by(count).copied(), opener)
            };
            self.set(variable, value);
        }
    }

    /// The end of the body continues anyway, and is the last edge either way.
    fn drop_trailing_continue(&mut self) {
        let Some(after_jump) = self.unreachable_from else { return };
        let jump = Value::new(after_jump.index() - 1);
        if self.optimize && self.inst(jump).op == Op::Continue {
            self.note(Rewrite::DropTrailingContinue);
            self.module.function.erase(jump);
        }
    }
}
