//! Moves, and predicates and flags as operands and results.

use heaviside_ir::{Op, Value};
use heaviside_isa::modifiers::BoolOp;
use heaviside_isa::{Guard, Pred, Reg, views};

use super::flags::{Flag, FlagSource};
use crate::fault::Lifted;
use crate::lifter::Lifter;

const WHOLE_QUAD: u32 = 0xf;

impl Lifter<'_, '_> {
    #[inline(always)]
    pub(super) fn combined(&mut self, verdict: Value, op: BoolOp, with: Guard) -> Value {
        if (op, with) == (BoolOp::And, Guard::ALWAYS) {
            return verdict;
        }
        let with = self.pred(with);
        self.b.op([Op::And, Op::Or, Op::Xor][op as usize], [verdict, with])
    }

    /// Writes true as 1.0 or as all ones.
    pub(super) fn finish_verdict(&mut self, d: Reg, cc: bool, as_float: bool, verdict: Value) {
        let word = self.b.select(verdict, if as_float { 1f32.to_bits() } else { u32::MAX }, 0);
        self.finish(d, cc, word);
    }

    /// Gives `p` what `finish` makes of the verdict, and `q` what it makes of the opposite.
    #[inline]
    fn set_both(
        &mut self,
        [p, q]: [Pred; 2],
        verdict: Value,
        finish: impl Fn(&mut Self, Value) -> Value,
    ) {
        let first = finish(self, verdict);
        if q == Pred::TRUE {
            return self.set_pred(p, first);
        }
        let opposite = self.b.not(verdict);
        let second = finish(self, opposite);
        self.set_pred(p, first);
        self.set_pred(q, second);
    }

    pub(super) fn set_opposites(
        &mut self,
        preds: [Pred; 2],
        verdict: Value,
        op: BoolOp,
        with: Guard,
    ) {
        self.set_both(preds, verdict, |this, verdict| this.combined(verdict, op, with));
    }

    #[inline(always)]
    pub(super) fn mov(&mut self, i: views::Mov) {
        let mut value = self.source(i.b());
        if i.lanes() != WHOLE_QUAD {
            let moves = self.is_among_places(i.lanes());
            value = self.b.select(moves, value, self.reg(i.d()));
        }
        self.set_reg(i.d(), value);
    }

    pub(super) fn sel(&mut self, i: views::Sel) {
        let (first, b) = (self.pred(i.first()), self.source(i.b()));
        let result = self.b.select(first, self.reg(i.a()), b);
        self.set_reg(i.d(), result);
    }

    pub(super) fn pset(&mut self, i: views::Pset) -> Lifted {
        let a = self.pred(i.a());
        let verdict = self.combined(a, i.op()?, i.b());
        let verdict = self.combined(verdict, i.combine()?, i.with());
        self.finish_verdict(i.d(), i.cc(), i.bf(), verdict);
        Ok(())
    }

    pub(super) fn psetp(&mut self, i: views::Psetp) -> Lifted {
        let (a, op, combine) = (self.pred(i.a()), i.op()?, i.combine()?);
        self.set_both([i.p(), i.q()], a, |this, a| {
            let verdict = this.combined(a, op, i.b());
            this.combined(verdict, combine, i.with())
        });
        Ok(())
    }

    pub(super) fn cset(&mut self, i: views::Cset) -> Lifted {
        let verdict = self.test_flags(i.test());
        let verdict = self.combined(verdict, i.combine()?, i.with());
        self.finish_verdict(i.d(), i.cc(), i.bf(), verdict);
        Ok(())
    }

    pub(super) fn csetp(&mut self, i: views::Csetp) -> Lifted {
        let verdict = self.test_flags(i.test());
        self.set_opposites([i.p(), i.q()], verdict, i.combine()?, i.with());
        Ok(())
    }

    /// A flag or a predicate, by its place in the byte that `P2R` and `R2P` move.
    fn state_bit(&mut self, of_flags: bool, place: u32) -> Value {
        match of_flags {
            true => self.flag(Flag::ALL[place as usize]),
            false => self.pred(Guard { pred: Pred(place as u8), negated: false }),
        }
    }

    pub(super) fn p2r(&mut self, i: views::P2r) {
        let (mask, shift) = (self.source(i.mask()), 8 * i.byte() as u32);
        let count = if i.flags() { Flag::ALL.len() as u32 } else { Pred::TRUE.0.into() };
        let known_mask = self.b.as_word(mask);
        let places =
            (0..count).filter(|place| known_mask.is_none_or(|mask| mask >> place & 1 != 0));
        let mut bits = places.fold(Value::ZERO, |bits, place| {
            let holds = self.state_bit(i.flags(), place);
            let bit = self.b.select(holds, 1 << (place + shift), 0);
            self.b.ior(bits, bit)
        });
        let mask = self.b.iand(mask, 0xff);
        let mask = self.b.shl(mask, shift);
        if known_mask.is_none() {
            bits = self.b.iand(bits, mask);
        }
        let others = self.b.inot(mask);
        let kept = self.b.iand(self.reg(i.a()), others);
        let result = self.b.ior(kept, bits);
        self.set_reg(i.d(), result);
    }

    pub(super) fn r2p(&mut self, i: views::R2p) {
        let (a, mask) = (self.reg(i.a()), self.source(i.mask()));
        let updated = |this: &mut Self, place: u32| {
            let is_moved = this.bit(mask, place);
            this.choose(is_moved, |this, is_moved| match is_moved {
                true => this.bit(a, 8 * i.byte() as u32 + place),
                false => this.state_bit(i.flags(), place),
            })
        };
        if i.flags() {
            let flags = [0, 1, 2, 3].map(|place| updated(self, place));
            return self.set_flags(FlagSource::Given(flags));
        }
        for place in 0..Pred::TRUE.0 {
            let value = updated(self, place.into());
            self.set_pred(Pred(place), value);
        }
    }
}
