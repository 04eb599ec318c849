//! Predicates and flags as operands and results.

use heaviside_isa::modifiers::{BoolOp, FlagTest};
use heaviside_isa::{Guard, Pred, Reg, views::*};

use super::Outcome;
use crate::thread::{Flags, Thread};

impl Flags {
    pub fn pass(self, test: FlagTest) -> bool {
        /// For each test, a bit for each of the sixteen states of the flags. The tests of the
        /// culling state never pass, as no primitive is ever culled.
        #[rustfmt::skip]
        const PASSING: [u16; 32] = [
            0x0000, 0xbb44, 0x2222, 0x3366, 0x4411, 0x5555, 0xcc33, 0x7777,
            0x8888, 0x33cc, 0xaaaa, 0xbbee, 0xcc99, 0xdddd, 0x44bb, 0xffff,
            0x00ff, 0x0f0f, 0x3333, 0xafaf, 0x5050, 0xcccc, 0xf0f0, 0xff00,
            0x0000, 0x0000, 0x0000, 0x0000, 0x0000, 0x0000, 0xeeee, 0x1111,
        ];
        PASSING[test as usize] >> self.bits() & 1 != 0
    }
}

impl Thread<'_> {
    pub(super) fn combined(&self, verdict: bool, op: BoolOp, with: Guard) -> bool {
        match op {
            BoolOp::And => verdict & self.holds(with),
            BoolOp::Or => verdict | self.holds(with),
            BoolOp::Xor => verdict ^ self.holds(with),
        }
    }

    /// Writes true as 1.0 or as all ones.
    pub(super) fn finish_verdict(&mut self, d: Reg, cc: bool, as_float: bool, verdict: bool) {
        let yes = if as_float { 1f32.to_bits() } else { u32::MAX };
        self.finish(d, cc, if verdict { yes } else { 0 });
    }

    fn set_both(&mut self, preds: [Pred; 2], verdicts: [bool; 2], op: BoolOp, with: Guard) {
        let [p, q] = verdicts.map(|verdict| self.combined(verdict, op, with));
        self.set_pred(preds[0], p);
        self.set_pred(preds[1], q);
    }

    pub(super) fn set_opposites(
        &mut self,
        preds: [Pred; 2],
        verdict: bool,
        op: BoolOp,
        with: Guard,
    ) {
        self.set_both(preds, [verdict, !verdict], op, with);
    }

    pub(super) fn pset(&mut self, i: Pset) -> Outcome {
        let verdict = self.combined(self.holds(i.a()), i.op()?, i.b());
        self.finish_verdict(i.d(), i.cc(), i.bf(), self.combined(verdict, i.combine()?, i.with()));
        Ok(())
    }

    pub(super) fn psetp(&mut self, i: Psetp) -> Outcome {
        let (a, op) = (self.holds(i.a()), i.op()?);
        let verdicts = [a, !a].map(|a| self.combined(a, op, i.b()));
        self.set_both([i.p(), i.q()], verdicts, i.combine()?, i.with());
        Ok(())
    }

    pub(super) fn cset(&mut self, i: Cset) -> Outcome {
        let verdict = self.combined(self.flags.pass(i.test()), i.combine()?, i.with());
        self.finish_verdict(i.d(), i.cc(), i.bf(), verdict);
        Ok(())
    }

    pub(super) fn csetp(&mut self, i: Csetp) -> Outcome {
        self.set_opposites([i.p(), i.q()], self.flags.pass(i.test()), i.combine()?, i.with());
        Ok(())
    }

    pub(super) fn p2r(&mut self, i: P2r) {
        let bits = if i.flags() { self.flags.bits() } else { self.predicates };
        let (mask, shift) = (self.source(i.mask()) & 0xff, 8 * i.byte() as u32);
        self.set(i.d(), self.get(i.a()) & !(mask << shift) | (bits & mask) << shift);
    }

    pub(super) fn r2p(&mut self, i: R2p) {
        let (bits, mask) = (self.get(i.a()) >> (8 * i.byte() as u32), self.source(i.mask()) & 0x7f);
        if i.flags() {
            self.flags = Flags::from_bits(self.flags.bits() & !mask | bits & mask);
        } else {
            self.predicates = self.predicates & !mask | bits & mask;
        }
    }
}
