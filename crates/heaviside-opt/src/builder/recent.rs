//! Direct-mapped caches before the numbering, for what is asked for again and again.

use heaviside_ir::{Inst, Op, Size, Value};
use heaviside_types::CbufSlot;

use super::Builder;

const WORDS: usize = 128;
const ROWS: usize = 128;

#[derive(Debug)]
pub(super) struct Recent {
    /// 32-bit constants. An unused entry holds zero.
    words: [(u32, Value); WORDS],
    /// Loads of constant buffer rows.
    rows: [Value; ROWS],
}

impl Recent {
    pub(super) const EMPTY: Self = Self { words: [(0, Value::ZERO); _], rows: [Value::NONE; _] };

    fn word(&mut self, bits: u32) -> &mut (u32, Value) {
        &mut self.words[(bits.wrapping_mul(0x9e37_79b9) >> (u32::BITS - WORDS.ilog2())) as usize]
    }

    fn row(&mut self, slot: CbufSlot) -> &mut Value {
        &mut self.rows[(usize::from(slot.offset / 16) + 37 * usize::from(slot.buffer)) % ROWS]
    }
}

impl Builder {
    /// A 32-bit constant.
    #[inline]
    pub fn word(&mut self, bits: u32) -> Value {
        match *self.recent.word(bits) {
            (known, value) if known == bits => value,
            _ => self.intern_word(bits),
        }
    }

    #[inline(never)]
    fn intern_word(&mut self, bits: u32) -> Value {
        let value = if bits == 0 {
            Value::ZERO
        } else {
            self.intern(Inst::constant(Size::B32, bits.into()))
        };
        *self.recent.word(bits) = (bits, value);
        value
    }

    /// A word of a constant buffer. Neighbouring words share one load of their row.
    #[inline]
    pub fn cbuf(&mut self, slot: CbufSlot) -> Value {
        let mut row = *self.recent.row(slot);
        let (known, wanted) = (self.inst(row), row_of(slot));
        let is_same =
            (known.op == wanted.op) & (known.mods == wanted.mods) & (known.imm == wanted.imm);
        if !(is_same && self.regions.shows(row)) {
            row = self.number_row(slot);
        }
        row.result(usize::from(slot.offset / 4 % 4))
    }

    #[inline(never)]
    fn number_row(&mut self, slot: CbufSlot) -> Value {
        let row = self.number_with_results(row_of(slot), &[Size::B32; 4]);
        if self.optimize {
            *self.recent.row(slot) = row;
        }
        row
    }
}

fn row_of(slot: CbufSlot) -> Inst {
    Inst::new(Op::CbufRow, []).with_mods(slot.buffer).with_imm(slot.offset / 16)
}
