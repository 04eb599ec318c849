//! Guards on single instructions, which never split a block.
//!
//! ```text
//! @P0 FADD R0, R1, R2            v1 = fadd r1, r2
//! @P0 FMUL R0, R0, R3      =>    v2 = fmul v1, r3          reads see through the select
//! @!P0 MOV R0, R4                v3 = select p0, v2, r4    opposite writes fuse
//! ```
//!
//! An instruction that is harmless to run writes selects. One with an effect gets an `if`, which its
//! neighbours under the same guard share, and so does a fetch. One that reads other lanes stays outside
//! any such `if`, so that those lanes are there. A fetch with derivatives does, unless all lanes agree
//! on its guard.

use heaviside_ir::{Inst, Op, Properties, Value};
use heaviside_isa::{Effect, Guard, Instruction, Opcode, View};
use heaviside_opt::Rewrite;
use heaviside_types::Stage;

use super::Lifter;
use crate::fault::Lifted;
use crate::{semantics, variables};

/// How long a chain of operations moves into the `if` of the fetch that needs it.
const SINK_DEPTH: u32 = 2;

/// The threads in which `condition` has the truth `holds`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Predication {
    pub(crate) condition: Value,
    pub(crate) holds: bool,
}

/// How the guard of the current instruction is applied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(super) enum Guarding {
    None,
    /// Its writes are selects.
    Selects(Predication),
    /// It is in an `if`, which stays open for its neighbours.
    If(Predication),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Handling {
    Harmless,
    Effect,
    /// It is harmless, but too dear to run for nothing.
    Fetch,
    CrossLane,
}

impl Lifter<'_, '_> {
    /// Lifts an instruction under its guard.
    #[inline(never)]
    pub(super) fn guarded(&mut self, word: u64) -> Lifted {
        let instruction = Instruction::decode(word).expect("a block ends at a bad word");
        let is_unguarded = instruction.is_guarded_by_pt() && self.guarding == Guarding::None;
        if is_unguarded || self.enter_guard(instruction) {
            self.instruction(instruction)?;
        }
        Ok(())
    }

    /// The guard under which the current instruction runs, however it is applied.
    pub(crate) fn active_guard(&self) -> Option<Predication> {
        match self.guarding {
            Guarding::None => None,
            Guarding::Selects(predication) | Guarding::If(predication) => Some(predication),
        }
    }

    /// Whether a thread takes part in the current instruction, which reads other lanes.
    pub(crate) fn takes_part(&mut self) -> Value {
        match self.guarding {
            Guarding::Selects(predication) => self.truth(predication),
            Guarding::None | Guarding::If(_) => Value::TRUE,
        }
    }

    pub(super) fn leave_guard(&mut self) {
        if let Guarding::If(closed) = std::mem::replace(&mut self.guarding, Guarding::None) {
            self.b.end_if();
            self.flags.forget_under(closed);
        }
    }

    /// Prepares for an instruction, and says whether any thread runs it.
    #[inline]
    fn enter_guard(&mut self, instruction: Instruction) -> bool {
        let guard = instruction.guard();
        if let Guarding::If(open) = self.guarding {
            // These only steer the guest's scheduler, and must not end an `if`.
            if matches!(instruction.opcode(), Opcode::Depbar | Opcode::Nop) {
                return false;
            }
            if open == self.predication_of(guard)
                && self.handling(instruction, open) != Handling::CrossLane
            {
                return true;
            }
        }
        self.leave_guard();
        if guard == Guard::ALWAYS {
            return true;
        }
        let predication = self.predication_of(guard);
        if let Some(bit) = self.b.as_word(predication.condition) {
            return (bit != 0) == predication.holds;
        }
        self.guarding = match self.handling(instruction, predication) {
            Handling::Harmless | Handling::CrossLane => Guarding::Selects(predication),
            Handling::Effect => {
                let condition = self.truth(predication);
                self.b.begin_if(condition);
                Guarding::If(predication)
            }
            Handling::Fetch => {
                let condition = self.truth(predication);
                self.b.note(Rewrite::GuardedFetch);
                self.b.begin_separate_if(condition);
                Guarding::If(predication)
            }
        };
        true
    }

    fn predication_of(&self, guard: Guard) -> Predication {
        let condition = self.b.get(variables::predicate(guard.pred));
        match self.b.matches(condition, Op::Not) {
            Some([inverse, ..]) => Predication { condition: inverse, holds: guard.negated },
            None => Predication { condition, holds: !guard.negated },
        }
    }

    fn truth(&mut self, predication: Predication) -> Value {
        if predication.holds { predication.condition } else { self.b.not(predication.condition) }
    }

    /// `value`, made again inside the open `if` if it was computed under that guard. Unless something
    /// else needs the first copy, that is then dead.
    #[inline]
    pub(crate) fn inside_guard(&mut self, value: Value) -> Value {
        match self.guarding {
            Guarding::If(open) if self.b.optimizes() => self.sink(value, open, SINK_DEPTH),
            _ => value,
        }
    }

    fn sink(&mut self, value: Value, guard: Predication, depth: u32) -> Value {
        let inst = self.b.inst(value);
        // A guarded write follows its value directly.
        let is_guarded = self.b.function().insts().get(value.index() + 1).is_some_and(|next| {
            let written = next.args[if guard.holds { 1 } else { 2 }];
            (next.op, next.args[0], written) == (Op::Select, guard.condition, value)
        });
        if depth == 0 || !is_guarded || !inst.op.is(Properties::PURE) {
            return value;
        }
        self.b.note(Rewrite::SinkOperand);
        let args = inst.args.map(|operand| self.sink(operand, guard, depth - 1));
        self.b.repeat(Inst { args, ..inst })
    }

    /// Whether the lanes that skip a fetch must still supply its coordinates, for its derivatives.
    fn needs_all_lanes(&self, instruction: Instruction, guard: Predication) -> bool {
        let takes_derivatives = match instruction.view() {
            View::Tex(i) => i.level().is_ok_and(semantics::is_implicit_level),
            View::Texs(i) => i.mode().is_ok_and(semantics::is_implicit_sample),
            _ => true,
        };
        self.quad.is_awake || takes_derivatives && !self.b.is_uniform(guard.condition)
    }

    fn handling(&self, instruction: Instruction, guard: Predication) -> Handling {
        use Effect::*;
        match instruction.opcode().effect() {
            Outputs if self.stage == Stage::TessControl => Handling::Effect,
            Pure | Outputs | Branches => Handling::Harmless,
            LoadsGlobal | Stores | Swaps | Private | Orders | Waits | Discards => Handling::Effect,
            Votes | ReadsLanes => Handling::CrossLane,
            Samples if self.needs_all_lanes(instruction, guard) => Handling::CrossLane,
            Samples | Fetches | Loads => Handling::Fetch,
        }
    }
}
