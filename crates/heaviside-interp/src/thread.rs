//! The state of one thread, and its operands.

use heaviside_isa::{Cbuf, Guard, Pred, Reg, Source};

use crate::Kernel;
use crate::memory::{Scratch, gather};

/// The condition code register.
#[derive(Clone, Copy, Debug, Default)]
pub struct Flags {
    pub zero: bool,
    pub sign: bool,
    pub carry: bool,
    pub overflow: bool,
}

impl Flags {
    /// The flags of a result that came from no addition.
    pub fn of(result: u32) -> Self {
        Self { zero: result == 0, sign: (result as i32) < 0, ..Self::default() }
    }

    pub fn from_bits(bits: u32) -> Self {
        let [zero, sign, carry, overflow] = [1, 2, 4, 8].map(|bit| bits & bit != 0);
        Self { zero, sign, carry, overflow }
    }

    pub fn bits(self) -> u32 {
        let flags = [self.overflow, self.carry, self.sign, self.zero];
        flags.into_iter().fold(0, |bits, flag| bits << 1 | u32::from(flag))
    }
}

pub struct Thread<'a> {
    pub kernel: &'a Kernel<'a>,
    /// Its number within the workgroup.
    pub index: u32,
    registers: [u32; 255],
    /// A bit for each of `P0` to `P6`.
    pub predicates: u32,
    pub flags: Flags,
    pub local: Scratch,
}

impl<'a> Thread<'a> {
    pub fn new(kernel: &'a Kernel<'a>, index: u32) -> Self {
        let local = Scratch::new(kernel.local_bytes, heaviside_isa::ASSUMED_LOCAL_BYTES);
        Self { kernel, index, registers: [0; _], predicates: 0, flags: Flags::default(), local }
    }

    pub fn lane(&self) -> u32 {
        self.index % 32
    }

    pub fn get(&self, reg: Reg) -> u32 {
        self.registers.get(usize::from(reg.0)).copied().unwrap_or(0)
    }

    pub fn set(&mut self, reg: Reg, value: u32) {
        if let Some(register) = self.registers.get_mut(usize::from(reg.0)) {
            *register = value;
        }
    }

    /// The value of `count` registers, lowest word first.
    pub fn get_words(&self, first: Reg, count: u8) -> u128 {
        (0..count).rev().fold(0, |value, word| value << 32 | u128::from(self.get(first.plus(word))))
    }

    pub fn set_words(&mut self, first: Reg, count: u8, value: u128) {
        (0..count).for_each(|word| self.set(first.plus(word), (value >> (32 * word)) as u32));
    }

    pub fn holds(&self, guard: Guard) -> bool {
        (guard.pred == Pred::TRUE || self.predicates >> guard.pred.0 & 1 != 0) != guard.negated
    }

    pub fn set_pred(&mut self, pred: Pred, value: bool) {
        if pred != Pred::TRUE {
            self.predicates = self.predicates & !(1 << pred.0) | u32::from(value) << pred.0;
        }
    }

    /// Reads a constant buffer, none of which is larger than 64 KiB.
    pub fn constant(&self, buffer: u32, offset: u32, bytes: u32) -> u128 {
        let data = u8::try_from(buffer).ok().and_then(|index| self.kernel.constants.get(&index));
        gather(offset.into(), bytes, |at| data?.get(usize::from(u16::try_from(at).ok()?)).copied())
    }

    pub fn source(&self, source: Source) -> u32 {
        match source {
            Source::Reg(reg) => self.get(reg),
            Source::Cbuf(at) => self.constant(at.buffer.into(), at.offset.into(), 4) as u32,
            Source::Imm(word) => word,
        }
    }

    /// A 64-bit operand. An immediate, or a constant at an odd word, is only the high word.
    pub fn source64(&self, source: Source) -> u64 {
        match source {
            Source::Reg(reg) => self.get_words(reg, 2) as u64,
            Source::Cbuf(Cbuf { buffer, offset }) if offset % 8 == 0 => {
                self.constant(buffer.into(), offset.into(), 8) as u64
            }
            _ => u64::from(self.source(source)) << 32,
        }
    }

    /// Writes a result, and if `cc` the flags that follow from its bits.
    pub fn finish(&mut self, d: Reg, cc: bool, result: u32) {
        self.finish_with(d, cc, result, Flags::of(result));
    }

    pub fn finish_with(&mut self, d: Reg, cc: bool, result: u32, flags: Flags) {
        self.set(d, result);
        if cc {
            self.flags = flags;
        }
    }

    /// With `.X`, a result is one word of a wider value, which is zero only if all words are.
    pub fn chained(&self, x: bool, flags: Flags) -> Flags {
        Flags { zero: flags.zero && (!x || self.flags.zero), ..flags }
    }
}
