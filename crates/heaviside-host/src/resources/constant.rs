//! Constant buffer loads at run-time offsets.

use heaviside_ir::{Inst, Op, Value};
use heaviside_opt::known;
use heaviside_types::CbufSlot;

use crate::Context;

const LOG2_ROW_BYTES: u32 = 4;

impl Context<'_, '_> {
    /// The word that holds byte `offset` of a constant buffer. Past its end there are zeros.
    pub fn constant_word(&mut self, buffer: u8, offset: Value) -> Value {
        let b = &mut *self.b;
        let (base, addend) = known::split_addend(b.function(), offset);
        if base == Value::ZERO || buffer >= CbufSlot::BUFFERS {
            let slot = u16::try_from(addend).ok().filter(|_| buffer < CbufSlot::BUFFERS);
            return slot.map_or(Value::ZERO, |offset| b.cbuf(CbufSlot::new(buffer, offset)));
        }
        if let Some((condition, then, otherwise)) = b.constant_select(base) {
            let [then, otherwise] = [then, otherwise].map(|start| {
                let offset = self.b.word(start.wrapping_add(addend));
                self.constant_word(buffer, offset)
            });
            return self.b.select(condition, then, otherwise);
        }
        let load = if known::trailing_zeros(b.function(), base) >= LOG2_ROW_BYTES {
            // The shift keeps the sign, since the addend may make up for a negative base.
            let first_row = b.sshr(base, LOG2_ROW_BYTES);
            let row = b.iadd(first_row, (addend as i32 >> LOG2_ROW_BYTES) as u32);
            let component = b.word(addend / 4 % 4);
            match i16::try_from(addend as i32 >> 2) {
                Ok(words) => Inst::new(Op::CbufWord, [row, component, base]).with_imm(words as u16),
                Err(_) => Inst::new(Op::CbufWord, [row, component]),
            }
        } else {
            Inst::new(
                Op::CbufWord,
                [b.ushr(offset, LOG2_ROW_BYTES), b.uextract(offset, 2, 2), offset],
            )
        };
        b.emit(load.with_mods(buffer))
    }
}
