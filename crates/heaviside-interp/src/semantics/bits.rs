//! Logic, shifts and bit fields.

use heaviside_isa::modifiers::{FunnelType, LogicOp, PermuteMode, ResultTest, ShiftChain};
use heaviside_isa::{Form, Pred, Reg, views::*};

use super::{Outcome, extend, value};
use crate::thread::{Flags, Thread};

fn inverted(word: u32, invert: bool) -> u32 {
    if invert { !word } else { word }
}

fn reversed(word: u32, reverse: bool) -> u32 {
    if reverse { word.reverse_bits() } else { word }
}

fn limited(count: u32, width: u32, wrap: bool) -> u32 {
    if wrap { count % width } else { count.min(width) }
}

/// The start and the length of a field, each at most 32.
fn span(control: u32) -> (u32, u32) {
    ((control & 0xff).min(32), (control >> 8 & 0xff).min(32))
}

fn funnel_width(kind: FunnelType) -> u32 {
    if kind == FunnelType::U32 { 32 } else { 64 }
}

fn continues(chain: ShiftChain) -> bool {
    matches!(chain, ShiftChain::X | ShiftChain::XHigh)
}

impl Thread<'_> {
    fn finish_chained(&mut self, d: Reg, cc: bool, x: bool, result: u32) {
        self.finish_with(d, cc, result, self.chained(x, Flags::of(result)));
    }

    fn test_result(&mut self, p: Pred, test: ResultTest, x: bool, result: u32) {
        let zero = self.chained(x, Flags::of(result)).zero;
        self.set_pred(p, [false, true, zero, !zero][test as usize]);
    }

    pub(super) fn lop(&mut self, i: Lop) {
        let (a, b) =
            (inverted(self.get(i.a()), i.not_a()), inverted(self.source(i.b()), i.not_b()));
        let result = match i.op() {
            LogicOp::And => a & b,
            LogicOp::Or => a | b,
            LogicOp::Xor => a ^ b,
            LogicOp::PassB => b,
        };
        if i.form() != Form::Long {
            self.test_result(i.p(), i.test(), i.x(), result);
        }
        self.finish_chained(i.d(), i.cc(), i.x(), result);
    }

    pub(super) fn lop3(&mut self, i: Lop3) {
        let inputs = [self.get(i.a()), self.source(i.b()), self.get(i.c())];
        let row = |bit: u32| inputs.iter().fold(0, |row, input| row << 1 | input >> bit & 1);
        let result = (0..32).map(|bit| (i.table() >> row(bit) & 1) << bit).sum();
        if i.form() == Form::Reg {
            self.test_result(i.p(), i.test(), i.x(), result);
        }
        self.finish_chained(i.d(), i.cc(), i.x(), result);
    }

    pub(super) fn shl(&mut self, i: Shl) {
        let result = self.get(i.a()).unbounded_shl(limited(self.source(i.b()), 32, i.w()));
        self.finish_chained(i.d(), i.cc(), i.x(), result);
    }

    pub(super) fn shr(&mut self, i: Shr) {
        let a = value(reversed(self.get(i.a()), i.brev()), i.signed());
        let result = a >> limited(self.source(i.b()), 32, i.w());
        self.finish_chained(i.d(), i.cc(), i.chain() != ShiftChain::None, result as u32);
    }

    fn funnel(&self, high: Reg, low: Reg) -> i128 {
        i128::from(self.get(high)) << 32 | i128::from(self.get(low))
    }

    pub(super) fn shf_l(&mut self, i: ShfL) -> Outcome {
        let count = limited(self.source(i.b()), funnel_width(i.kind()?), i.w());
        let result = self.funnel(i.c(), i.a()) << count >> 32;
        self.finish_chained(i.d(), i.cc(), continues(i.chain()), result as u32);
        Ok(())
    }

    pub(super) fn shf_r(&mut self, i: ShfR) -> Outcome {
        let count = limited(self.source(i.b()), funnel_width(i.kind()?), i.w());
        let shifted = extend(self.funnel(i.c(), i.a()), 64, i.kind()? == FunnelType::S64) >> count;
        let high = matches!(i.chain(), ShiftChain::High | ShiftChain::XHigh);
        let result = if high { shifted >> 32 } else { shifted };
        self.finish_chained(i.d(), i.cc(), continues(i.chain()), result as u32);
        Ok(())
    }

    pub(super) fn bfe(&mut self, i: Bfe) {
        let (start, length) = span(self.source(i.b()));
        let rest = value(reversed(self.get(i.a()), i.brev()), i.signed()) >> start;
        let result = if length == 0 { 0 } else { extend(rest, length, i.signed()) };
        self.finish(i.d(), i.cc(), result as u32);
    }

    pub(super) fn bfi(&mut self, i: Bfi) {
        let (start, length) = span(self.source(i.b()));
        let mask = (((1u64 << length) - 1) << start) as u32;
        let result = self.get(i.a()).unbounded_shl(start) & mask | self.source(i.c()) & !mask;
        self.finish(i.d(), i.cc(), result);
    }

    pub(super) fn flo(&mut self, i: Flo) {
        let b = inverted(self.source(i.b()), i.not_b());
        let place = inverted(b, value(b, i.signed()) < 0).checked_ilog2();
        let result = place.map_or(u32::MAX, |place| if i.sh() { 31 - place } else { place });
        self.finish(i.d(), i.cc(), result);
    }

    pub(super) fn popc(&mut self, i: Popc) {
        self.set(i.d(), inverted(self.source(i.b()), i.not_b()).count_ones());
    }

    pub(super) fn prmt(&mut self, i: Prmt) -> Outcome {
        let (mode, control) = (i.mode()?, self.source(i.b()));
        let bytes =
            (u64::from(self.source(i.c())) << 32 | u64::from(self.get(i.a()))).to_le_bytes();
        let start = control % 4;
        let result = [0, 1, 2, 3].map(|place| {
            let selector = match mode {
                PermuteMode::Index => control >> (4 * place) & 0xf,
                PermuteMode::Forward4 => start + place,
                PermuteMode::Backward4 => (start + 8 - place) % 8,
                PermuteMode::Replicate8 => start,
                PermuteMode::ClampLeft => place.max(start),
                PermuteMode::ClampRight => place.min(start),
                PermuteMode::Replicate16 => start % 2 * 2 + place % 2,
            };
            let byte = bytes[selector as usize % 8];
            if selector < 8 { byte } else { (byte as i8 >> 7) as u8 }
        });
        self.set(i.d(), u32::from_le_bytes(result));
        Ok(())
    }
}
