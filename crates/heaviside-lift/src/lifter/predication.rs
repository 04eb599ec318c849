//! Guards on single instructions, which never split a block.
//!
//! ```text
//! @P0 FADD R0, R1, R2            v1 = fadd r1, r2
//! @P0 FMUL R0, R0, R3      =>    v2 = fmul v1, r3          reads see through the select
//! @!P0 MOV R0, R4                v3 = select p0, v2, r4    opposite writes fuse
//! ```
//!
//! An instruction that is harmless to run writes selects. One with an effect gets an `if`, which its
//! neighbours under the same guard share. One that reads other lanes stays outside any such `if`, so
//! that those lanes are there.

use heaviside_ir::{Op, Value};
use heaviside_isa::{Effect, Guard, Instruction, Opcode};
use heaviside_types::Stage;

use super::Lifter;
use crate::fault::Lifted;
use crate::variables;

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
    CrossLane,
}

impl Lifter<'_, '_> {
    /// Lifts an instruction under its guard.
    #[inline(never)]
    pub(super) fn guarded(&mut self, word: u64) -> Lifted {
        let instruction = Instruction::decode(word).expect("a block ends at a bad word");
        let is_unguarded = instruction.is_guarded_by_pt() && self.guarding == Guarding::None;
        if is_unguarded || self.enter_guard(instruction.opcode(), instruction.guard()) {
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
    fn enter_guard(&mut self, opcode: Opcode, guard: Guard) -> bool {
        if let Guarding::If(open) = self.guarding
            && self.handling(opcode) != Handling::CrossLane
            && open == self.predication_of(guard)
        {
            return true;
        }
        self.leave_guard();
        if guard == Guard::ALWAYS {
            return true;
        }
        let predication = self.predication_of(guard);
        if let Some(bit) = self.b.as_word(predication.condition) {
            return (bit != 0) == predication.holds;
        }
        self.guarding = if self.handling(opcode) == Handling::Effect {
            let condition = self.truth(predication);
            self.b.begin_if(condition);
            Guarding::If(predication)
        } else {
            Guarding::Selects(predication)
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

    fn handling(&self, opcode: Opcode) -> Handling {
        use Effect::*;
        match opcode.effect() {
            Outputs if self.stage == Stage::TessControl => Handling::Effect,
            Pure | Loads | Outputs | Branches => Handling::Harmless,
            LoadsGlobal | Stores | Swaps | Private | Orders | Waits | Discards => Handling::Effect,
            Votes | ReadsLanes => Handling::CrossLane,
        }
    }
}
