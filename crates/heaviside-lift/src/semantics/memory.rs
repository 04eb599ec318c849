//! Loads, stores and atomics on constant, global, shared and local memory.

use heaviside_host::{Location, Words};
use heaviside_ir::{AtomicOp, Value, Width};
use heaviside_isa::modifiers::{
    self, AccessSize, AtomicType, ConstantMode, LoadCache, SwapMode, SwapZero,
};
use heaviside_isa::{Cbuf, Guard, Pred, Reg, views};
use heaviside_types::{CbufSlot, Differences, Stage};

use super::require_stage;
use crate::fault::Lifted;
use crate::lifter::Lifter;
use crate::stage::Memory;
use crate::variables;

/// A generic address within one of these windows is a shared or a local one.
pub(super) const SHARED_WINDOW: u32 = 0x0100_0000;
pub(super) const LOCAL_WINDOW: u32 = 0x0200_0000;
pub(super) const WINDOW_BYTES: u32 = 0x0100_0000;
/// `LDC.ISL` reaches only this many buffers.
const LINEAR_SEGMENTS: u8 = 14;

pub(super) const fn width(size: AccessSize) -> Width {
    match size.bytes() {
        1 => Width::B8,
        2 => Width::B16,
        4 => Width::B32,
        8 => Width::B64,
        _ => Width::B128,
    }
}

pub(super) const fn atomic_width(is_wide: bool) -> Width {
    if is_wide { Width::B64 } else { Width::B32 }
}

/// `None` for an operation that the type does not have: the hardware then leaves memory as it is.
pub(super) const fn atomic_op(op: modifiers::AtomicOp, kind: AtomicType) -> Option<AtomicOp> {
    use modifiers::AtomicOp::*;
    let is_signed = matches!(kind, AtomicType::S32 | AtomicType::S64);
    Some(match (op, kind) {
        (Add, AtomicType::F32) => AtomicOp::FAdd,
        (Add, AtomicType::F16x2) => AtomicOp::HAdd,
        (Min, AtomicType::F16x2) => AtomicOp::HMin,
        (Max, AtomicType::F16x2) => AtomicOp::HMax,
        (_, AtomicType::F32 | AtomicType::F16x2) => return None,
        (Inc, AtomicType::U32 | AtomicType::Surface32) => AtomicOp::Increment,
        (Dec, AtomicType::U32 | AtomicType::Surface32) => AtomicOp::Decrement,
        (Inc | Dec, _) | (Add | SafeAdd | And | Or | Xor, AtomicType::S64) => return None,
        (Add | SafeAdd, _) => AtomicOp::Add,
        (Min, _) if is_signed => AtomicOp::SMin,
        (Max, _) if is_signed => AtomicOp::SMax,
        (Min, _) => AtomicOp::UMin,
        (Max, _) => AtomicOp::UMax,
        (And, _) => AtomicOp::And,
        (Or, _) => AtomicOp::Or,
        (Xor, _) => AtomicOp::Xor,
        (Exchange, _) => AtomicOp::Exchange,
    })
}

/// The memory operand of an atomic.
#[derive(Clone, Copy, Debug)]
pub(super) struct Operand {
    pub(super) location: Location,
    pub(super) offset: i32,
}

impl Lifter<'_, '_> {
    pub(super) fn global(&self, base: Reg, is_pair: bool) -> Location {
        Location::Global(self.global_address(base, is_pair))
    }

    fn global_address(&self, base: Reg, is_pair: bool) -> [Value; 2] {
        if is_pair { self.regs(base) } else { [self.reg(base), Value::ZERO] }
    }

    pub(super) fn shared(&mut self, base: Reg) -> Lifted<Location> {
        require_stage(self.stage == Stage::Compute)?;
        Ok(self.location_in(Memory::Shared, self.reg(base)))
    }

    pub(super) fn local(&mut self, base: Reg) -> Location {
        self.location_in(Memory::Local, self.reg(base))
    }

    pub(super) fn words(&self, first: Reg, width: Width) -> Words {
        (0..width.words() as u8).map(|place| self.reg(first.plus(place))).collect()
    }

    pub(super) fn load(
        &mut self,
        d: Reg,
        location: Location,
        offset: i32,
        size: AccessSize,
        cache: LoadCache,
    ) {
        let volatile = matches!(cache, LoadCache::Global | LoadCache::Volatile);
        let words = self.context().load(location, offset, width(size), volatile);
        self.set_loaded(d, size, &words);
    }

    /// Assigns what a load of `size` has read, which is filled with zeros.
    pub(super) fn set_loaded(&mut self, d: Reg, size: AccessSize, words: &[Value]) {
        if size.is_signed() {
            let extended = self.b.sextract(words[0], 0, size.bytes() * 8);
            self.set_reg(d, extended);
        } else {
            self.set_regs(d, &words[..size.registers().into()]);
        }
    }

    pub(super) fn store(&mut self, location: Location, offset: i32, size: AccessSize, data: Reg) {
        let words = self.words(data, width(size));
        if let Location::Global(_) = location {
            self.unless_discarded(|lifter| {
                lifter.context().store(location, offset, width(size), &words)
            });
        } else {
            self.context().store(location, offset, width(size), &words);
        }
    }

    /// Builds an effect that others can see, which a discarded fragment must not have.
    pub(super) fn unless_discarded(&mut self, effect: impl FnOnce(&mut Self)) {
        let discarded = self.b.get(variables::discarded());
        if discarded == Value::FALSE {
            return effect(self);
        }
        let is_alive = self.b.not(discarded);
        self.b.begin_if(is_alive);
        effect(self);
        self.b.end_if();
    }

    pub(super) fn ldg_sparse(&mut self, i: views::LdgSparse) {
        self.load(i.d(), self.global(i.base(), i.e()), i.offset(), i.size(), i.cache());
        if i.p() != Pred::TRUE {
            self.b.report(Differences::RESIDENCY);
            self.set_pred(i.p(), Value::FALSE);
        }
    }

    pub(super) fn ld(&mut self, i: views::Ld) {
        self.in_each_space(
            i.base(),
            i.e(),
            i.offset(),
            i.not_shared(),
            |lifter, location, offset| lifter.load(i.d(), location, offset, i.size(), i.cache()),
        );
    }

    pub(super) fn st(&mut self, i: views::St) {
        self.in_each_space(
            i.base(),
            i.e(),
            i.offset(),
            i.not_shared(),
            |lifter, location, offset| lifter.store(location, offset, i.size(), i.data()),
        );
    }

    /// Makes an access at a generic address, in whichever space that turns out to be.
    fn in_each_space(
        &mut self,
        base: Reg,
        is_pair: bool,
        offset: i32,
        not_shared: Pred,
        mut access: impl FnMut(&mut Self, Location, i32),
    ) {
        let address = self.global_address(base, is_pair);
        let global = Location::Global(address);
        let is_forced = self.pred(Guard { pred: not_shared, negated: true });
        if is_forced == Value::FALSE && self.context().plain_descriptor(address).is_some() {
            return access(self, global, offset);
        }
        let displacement = [offset, offset >> 31].map(|word| self.b.word(word as u32));
        let [low, high] = self.b.add_words(address, displacement);
        let (window, within) =
            (self.b.iand(low, WINDOW_BYTES.wrapping_neg()), self.b.iand(low, WINDOW_BYTES - 1));
        let is_near = if is_pair { self.b.ieq(high, 0) } else { Value::TRUE };
        let [in_shared, in_local] = [SHARED_WINDOW, LOCAL_WINDOW].map(|start| {
            let is_inside = self.b.ieq(window, start);
            self.b.and(is_near, is_inside)
        });
        let in_shared = if self.stage == Stage::Compute {
            self.b.or(in_shared, is_forced)
        } else {
            Value::FALSE
        };
        for (is_there, memory) in [(in_shared, Memory::Shared), (in_local, Memory::Local)] {
            self.b.begin_if(is_there);
            if self.b.is_reachable() {
                let location = self.generic_location_in(memory, within);
                access(self, location, 0);
            }
            self.b.begin_else();
        }
        access(self, global, offset);
        self.b.end_if();
        self.b.end_if();
    }

    pub(super) fn atomic(
        &mut self,
        d: Reg,
        at: Operand,
        op: modifiers::AtomicOp,
        kind: AtomicType,
        data: Reg,
    ) {
        let width = atomic_width(kind.is_wide());
        let operands = self.words(data, width);
        self.unless_discarded(|lifter| {
            let old = match atomic_op(op, kind) {
                Some(op) => lifter.context().atomic(at.location, at.offset, width, op, &operands),
                None => lifter.context().load(at.location, at.offset, width, false),
            };
            lifter.set_regs(d, &old);
        });
    }

    /// The new words and then the expected ones. The guest has them the other way round.
    pub(super) fn swap_operands(&self, data: Reg, width: Width, zero: SwapZero) -> Words {
        let (expected, new) = match zero {
            SwapZero::Neither => (data, data.plus(width.words() as u8)),
            SwapZero::Expected => (Reg::ZERO, data),
            SwapZero::New => (data, Reg::ZERO),
        };
        self.words(new, width).into_iter().chain(self.words(expected, width)).collect()
    }

    pub(super) fn atom_cas(&mut self, i: views::AtomCas) -> Lifted {
        let (location, width) = (self.global(i.base(), i.e()), atomic_width(i.wide()));
        let operands = self.swap_operands(i.data(), width, i.zero()?);
        self.unless_discarded(|lifter| {
            let old = lifter.context().atomic(
                location,
                i.offset(),
                width,
                AtomicOp::CompareExchange,
                &operands,
            );
            lifter.set_regs(i.d(), &old);
        });
        Ok(())
    }

    pub(super) fn atoms_cas(&mut self, i: views::AtomsCas) -> Lifted {
        let (location, width) = (self.shared(i.base())?, atomic_width(i.wide()));
        let operands = self.swap_operands(i.data(), width, i.zero()?);
        let old = self.context().atomic(
            location,
            i.offset(),
            width,
            AtomicOp::CompareExchange,
            &operands,
        );
        if i.mode()? == SwapMode::Swap {
            self.set_regs(i.d(), &old);
        } else {
            let stored = self.b.words_equal(&old, &operands[width.words()..]);
            let stored = self.b.bool_to_word(stored);
            self.set_reg(i.d(), stored);
        }
        Ok(())
    }

    pub(super) fn ldc(&mut self, i: views::Ldc) {
        let (base, displacement) = (self.reg(i.base()), i.offset() as u32);
        let (segment, offset) = match i.mode() {
            // Without a register, the offset is unsigned.
            ConstantMode::Indexed if i.base() == Reg::ZERO => {
                (Value::ZERO, self.b.word(displacement & 0xffff))
            }
            ConstantMode::Indexed => (Value::ZERO, self.b.iadd(base, displacement)),
            ConstantMode::Linear => {
                let address = self.b.iadd(base, displacement);
                (self.b.ushr(address, 16), self.b.iand(address, 0xffff))
            }
            ConstantMode::Segmented | ConstantMode::SegmentedLinear => {
                let within = self.b.iand(base, 0xffff);
                (self.b.ushr(base, 16), self.b.iadd(within, displacement))
            }
        };
        let buffers = if i.mode() == ConstantMode::SegmentedLinear {
            LINEAR_SEGMENTS
        } else {
            CbufSlot::BUFFERS
        };
        let mut words = Words::from([Value::ZERO; 4]);
        if let Some(segment) = self.b.as_word(segment) {
            if let Some(buffer) = u8::try_from(segment + u32::from(i.buffer()))
                .ok()
                .filter(|&buffer| buffer < buffers)
            {
                words = self.constant_words(buffer, offset, i.size());
            }
        } else {
            let bound = self.env.bound_constant_buffers();
            for buffer in (i.buffer()..buffers).filter(|buffer| bound >> buffer & 1 != 0) {
                let is_named = self.b.ieq(segment, u32::from(buffer - i.buffer()));
                for (chosen, word) in
                    words.iter_mut().zip(self.constant_words(buffer, offset, i.size()))
                {
                    *chosen = self.b.select(is_named, word, *chosen);
                }
            }
        }
        self.set_loaded(i.d(), i.size(), &words);
    }

    fn constant_words(&mut self, buffer: u8, offset: Value, size: AccessSize) -> Words {
        let aligned =
            if size.bytes() > 4 { self.b.align_down(offset, size.bytes()) } else { offset };
        let mut words: Words = (0..u32::from(size.registers()))
            .map(|place| {
                let offset = self.b.iadd(aligned, 4 * place);
                match self.b.as_word(offset).map(u16::try_from) {
                    Some(Ok(offset)) => self.cbuf(Cbuf { buffer, offset }),
                    _ => self.context().constant_word(buffer, offset),
                }
            })
            .collect();
        if size.bytes() < 4 {
            let byte = self.b.iand(offset, 4 - size.bytes());
            let start = self.b.shl(byte, 3);
            words[0] = self.b.uextract(words[0], start, size.bytes() * 8);
        }
        words
    }
}
