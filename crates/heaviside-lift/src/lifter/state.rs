//! Reads and writes of registers and predicates, under the current instruction's guard.

use heaviside_ir::Value;
use heaviside_isa::{Cbuf, Guard, Pred, Reg, Source};
use heaviside_opt::{Rewrite, Variable};
use heaviside_types::{CbufSlot, Stage};

use super::{Guarding, Lifter, Predication};
use crate::variables;

/// The offsets at which NVN keeps the address of its interlock's table.
const INTERLOCK_TABLE: [u16; 2] = [0x650, 0x654];
/// Either word of an address far above the guest's memory.
const UNMAPPED: u32 = 0x4000_0000;

impl Lifter<'_, '_> {
    /// A variable, as the threads that run the instruction see it.
    #[inline(always)]
    pub(crate) fn read(&self, variable: Variable) -> Value {
        let value = self.b.get(variable);
        match self.active_guard() {
            None => value,
            Some(Predication { condition, holds }) => self.b.assuming(value, condition, holds),
        }
    }

    /// Assigns a variable in the threads that run the instruction.
    pub(crate) fn write(&mut self, variable: Variable, value: Value) {
        match self.guarding {
            Guarding::None | Guarding::If(_) => self.b.set(variable, value),
            Guarding::Selects(predication) => self.write_select(predication, variable, value),
        }
    }

    #[inline(never)]
    fn write_select(&mut self, predication: Predication, variable: Variable, value: Value) {
        self.b.set_if(predication.condition, predication.holds, variable, value);
        self.b.note(Rewrite::PredicatedSelect);
    }

    #[inline]
    pub(crate) fn reg(&self, reg: Reg) -> Value {
        self.read(variables::register(reg))
    }

    /// A register as every lane holds it, whether or not that lane passes the guard.
    pub(crate) fn reg_of_all_lanes(&self, reg: Reg) -> Value {
        match self.guarding {
            Guarding::If(_) => self.reg(reg),
            Guarding::None | Guarding::Selects(_) => self.b.get(variables::register(reg)),
        }
    }

    #[inline(always)]
    pub(crate) fn set_reg(&mut self, reg: Reg, value: Value) {
        if reg != Reg::ZERO {
            debug_assert!(self.declared_writes().registers().any(|written| written == reg));
            self.write(variables::register(reg), value);
        }
    }

    /// Assigns consecutive registers.
    pub(crate) fn set_regs(&mut self, first: Reg, values: &[Value]) {
        (0..).zip(values).for_each(|(place, &value)| self.set_reg(first.plus(place), value));
    }

    /// The values of consecutive registers.
    pub(crate) fn regs<const N: usize>(&self, first: Reg) -> [Value; N] {
        std::array::from_fn(|place| self.reg(first.plus(place as u8)))
    }

    pub(crate) fn pred(&mut self, guard: Guard) -> Value {
        let value = self.read(variables::predicate(guard.pred));
        if guard.negated { self.b.not(value) } else { value }
    }

    #[inline]
    pub(crate) fn set_pred(&mut self, pred: Pred, value: Value) {
        if pred != Pred::TRUE {
            debug_assert!(self.declared_writes().predicates >> pred.0 & 1 != 0);
            self.write(variables::predicate(pred), value);
        }
    }

    /// An operand that may be a register, a constant buffer word or an immediate.
    #[inline(always)]
    pub(crate) fn source(&mut self, source: Source) -> Value {
        match source {
            Source::Reg(reg) => self.reg(reg),
            Source::Cbuf(word) => self.cbuf(word),
            Source::Imm(bits) => self.b.word(bits),
        }
    }

    /// The low and the high word of a 64-bit operand. An immediate is the high word.
    pub(crate) fn source_pair(&mut self, source: Source) -> [Value; 2] {
        match source {
            Source::Reg(reg) => self.regs(reg),
            // A constant that is not aligned to its size is only the high word.
            Source::Cbuf(word) if word.offset % 8 != 0 => [Value::ZERO, self.cbuf(word)],
            Source::Cbuf(word) => {
                [self.cbuf(word), self.cbuf(Cbuf { offset: word.offset + 4, ..word })]
            }
            Source::Imm(high) => [Value::ZERO, self.b.word(high)],
        }
    }

    /// A constant buffer word.
    #[inline(never)]
    pub(crate) fn cbuf(&mut self, word: Cbuf) -> Value {
        let slot = CbufSlot::new(word.buffer, word.offset);
        match slot.buffer {
            1..CbufSlot::BUFFERS => self.b.cbuf(slot),
            0 => self.driver_word(slot),
            // There is nothing in the buffers that the hardware lacks.
            _ => Value::ZERO,
        }
    }

    /// A word of the driver's own constant buffer.
    #[inline(never)]
    fn driver_word(&mut self, slot: CbufSlot) -> Value {
        if self.stage == Stage::Vertex
            && let Some(parameter) = self.context().draw_parameter(slot)
        {
            return parameter;
        }
        if INTERLOCK_TABLE.contains(&slot.offset) && self.program.is_interlocked() {
            // The driver's interlock waits until a word there is the fragment's ticket. The ticket
            // reads zero, and so does an unmapped word, so the wait ends at once.
            return self.b.word(UNMAPPED);
        }
        self.b.cbuf(slot)
    }

    /// What the table says that the current instruction writes, on which loops rely.
    fn declared_writes(&self) -> heaviside_isa::Writes {
        self.program.code.instruction(self.address).expect("it is being lifted").writes()
    }
}
