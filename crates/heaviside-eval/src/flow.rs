//! Control flow, as masks of lanes.
//!
//! A subgroup goes through every region that some lane takes, in program order. A lane that leaves a
//! region notes its edge and waits at the join, where it picks its operand of each phi.

use heaviside_ir::{Inst, Op, Value};

use crate::subgroup::{Lanes, Subgroup, members};

/// An open construct or call.
pub struct Frame {
    opener: Value,
    /// The marker that closes the current region.
    closer: Value,
    /// The lanes that wait for a later arm, or for a loop's `continuing`.
    waiting: Lanes,
    /// The lanes that wait at the `end`.
    joined: Lanes,
}

impl Subgroup<'_> {
    /// Runs a marker, a jump or a call.
    pub fn control(&mut self, at: Value, inst: &Inst) {
        match inst.op {
            Op::If => {
                let taken = self.those(|lane| self.get(inst.args[0], lane) != 0);
                self.open(at, taken);
            }
            Op::Switch => self.open(at, 0),
            Op::Loop => {
                self.open(at, self.active);
                self.enter_round(at, 0);
            }
            Op::Call | Op::Perform => self.call(at, inst),
            Op::Yield => self.finish_call(inst),
            Op::Break | Op::Continue => self.jump(at, inst.op),
            Op::Else | Op::Case | Op::Continuing | Op::End => self.close_region(at, inst),
            _ => self.active = 0,
        }
        if self.active == 0 {
            self.next = self.frames.last().map_or(self.function.next_value(), |frame| frame.closer);
        }
    }

    fn open(&mut self, opener: Value, taken: Lanes) {
        let waiting = self.active & !taken;
        self.frames.push(Frame { opener, closer: self.links.closer(opener), waiting, joined: 0 });
        self.active = taken;
    }

    fn take_edge(&mut self, from: Value, lanes: Lanes) -> Lanes {
        members(lanes).for_each(|lane| self.edges[lane] = self.links.edge(from));
        lanes
    }

    fn jump(&mut self, at: Value, op: Op) {
        let lanes = self.take_edge(at, self.active);
        let mut frames = self.frames.iter_mut().rev();
        if let Some(target) = frames.find(|frame| self.function[frame.opener].op == Op::Loop) {
            *(if op == Op::Break { &mut target.joined } else { &mut target.waiting }) |= lanes;
        }
        self.active = 0;
    }

    fn close_region(&mut self, at: Value, inst: &Inst) {
        let Some(mut frame) = self.frames.pop() else { return };
        let opener = self.function[frame.opener];
        let fallen = self.take_edge(at, self.active);
        frame.closer = self.links.closer(at);
        match (opener.op, inst.op) {
            (Op::Loop, Op::Continuing) => {
                self.active = fallen | std::mem::take(&mut frame.waiting);
                self.assign_phis(at);
            }
            (Op::Loop, _) if fallen != 0 => {
                frame.closer = self.links.closer(frame.opener);
                self.enter_round(frame.opener, 1);
            }
            (_, Op::End) => {
                self.active = frame.joined | fallen | self.take_edge(frame.opener, frame.waiting);
                return self.assign_phis(at);
            }
            _ => {
                self.active = frame.waiting;
                if inst.op == Op::Case && self.function.case_numbers(inst).len() != 0 {
                    self.active = self.those(|lane| {
                        let selector = self.word(opener.args[0], lane);
                        self.function.case_numbers(inst).any(|number| number == selector)
                    });
                }
                frame.joined |= fallen;
                frame.waiting &= !self.active;
            }
        }
        self.frames.push(frame);
    }

    fn enter_round(&mut self, opener: Value, edge: usize) {
        members(self.active).for_each(|lane| self.edges[lane] = edge);
        self.next = opener.result(0);
        self.assign_phis(opener);
    }

    /// All phis of a join are read before any is written, since one may be another's back edge.
    fn assign_phis(&mut self, join: Value) {
        let function = self.function;
        let after = (join.index() + 1..function.insts().len()).map(Value::new);
        let phis = after
            .take_while(|&value| matches!(function[value].op, Op::Phi | Op::Const | Op::Nop))
            .filter(|&value| function[value].op == Op::Phi);
        let chosen: Vec<_> = phis
            .flat_map(|phi| members(self.active).map(move |lane| (phi, lane)))
            .map(|(phi, lane)| {
                (phi, lane, self.get(function.list(&function[phi])[self.edges[lane]], lane))
            })
            .collect();
        for (phi, lane, bits) in chosen {
            self.set(phi, lane, bits);
        }
    }

    /// Calls form no cycle, so a routine's values need only one place each.
    fn call(&mut self, at: Value, inst: &Inst) {
        let (function, routine) = (self.function, self.links.routines[&inst.imm]);
        let body = (routine.index()..function.insts().len()).map(Value::new);
        let parameters = body.filter(|&value| function[value].op == Op::Param);
        self.move_values(function.list(inst), parameters);
        self.open(at, self.active);
        self.next = routine.result(0);
    }

    fn finish_call(&mut self, inst: &Inst) {
        let Some(Frame { opener: call, .. }) = self.frames.pop() else { return };
        self.move_values(self.function.list(inst), (0..).map(|number| call.result(number)));
        self.next = call.result(0);
    }

    fn move_values(&mut self, sources: &[Value], targets: impl Iterator<Item = Value>) {
        for (&source, target) in sources.iter().zip(targets) {
            members(self.active).for_each(|lane| self.set(target, lane, self.get(source, lane)));
        }
    }
}
