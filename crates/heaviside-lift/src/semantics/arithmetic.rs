//! The instructions that only compute on registers, predicates and flags: the rows of the table from
//! `FADD` to `CSETP`, without `FSWZADD`, `S2R`, `CS2R` and `LEPC`.

use heaviside_ir::Value;
use heaviside_isa::{Reg, View};

use super::flags::FlagSource;
use crate::fault::{Fault, Lifted};
use crate::lifter::Lifter;

impl Lifter<'_, '_> {
    #[inline(always)]
    pub(super) fn arithmetic(&mut self, view: View) -> Lifted {
        match view {
            View::Fadd(i) => self.fadd(i),
            View::Fmul(i) => self.fmul(i)?,
            View::Ffma(i) => self.ffma(i)?,
            View::Fmnmx(i) => self.fmnmx(i),
            View::Fset(i) => self.fset(i)?,
            View::Fsetp(i) => self.fsetp(i)?,
            View::Fcmp(i) => self.fcmp(i),
            View::Fchk(i) => self.fchk(i)?,
            View::Rro(i) => self.rro(i),
            View::Mufu(i) => self.mufu(i)?,

            View::Dadd(i) => self.dadd(i),
            View::Dmul(i) => self.dmul(i),
            View::Dfma(i) => self.dfma(i),
            View::Dmnmx(i) => self.dmnmx(i),
            View::Dset(i) => self.dset(i)?,
            View::Dsetp(i) => self.dsetp(i)?,

            View::Hadd2(i) => self.hadd2(i),
            View::Hmul2(i) => self.hmul2(i)?,
            View::Hfma2(i) => self.hfma2(i)?,
            View::Hset2(i) => self.hset2(i)?,
            View::Hsetp2(i) => self.hsetp2(i)?,

            View::F2f(i) => self.f2f(i)?,
            View::F2i(i) => self.f2i(i)?,
            View::I2f(i) => self.i2f(i)?,
            View::I2i(i) => self.i2i(i)?,

            View::Iadd(i) => self.iadd(i),
            View::Iadd3(i) => self.iadd3(i)?,
            View::Iscadd(i) => self.iscadd(i),
            View::Lea(i) => self.lea(i),
            View::LeaHi(i) => self.lea_hi(i),
            View::Imul(i) => self.imul(i),
            View::Imad(i) => self.imad(i),
            View::Imadsp(i) => self.imadsp(i),
            View::Xmad(i) => self.xmad(i)?,
            View::Idp(i) => self.idp(i),
            View::Imnmx(i) => self.imnmx(i),
            View::Iset(i) => self.iset(i)?,
            View::Isetp(i) => self.isetp(i)?,
            View::Icmp(i) => self.icmp(i),

            View::Lop(i) => self.lop(i),
            View::Lop3(i) => self.lop3(i),
            View::Shl(i) => self.shl(i),
            View::Shr(i) => self.shr(i),
            View::ShfL(i) => self.shf_l(i)?,
            View::ShfR(i) => self.shf_r(i)?,
            View::Bfe(i) => self.bfe(i),
            View::Bfi(i) => self.bfi(i),
            View::Flo(i) => self.flo(i),
            View::Popc(i) => self.popc(i),
            View::Prmt(i) => self.prmt(i)?,

            View::Vadd(i) => self.vadd(i)?,
            View::Vabsdiff(i) => self.vabsdiff(i)?,
            View::Vabsdiff4(i) => self.vabsdiff4(i)?,
            View::Vmnmx(i) => self.vmnmx(i)?,
            View::Vmad(i) => self.vmad(i)?,
            View::Vshl(i) => self.vshl(i)?,
            View::Vshr(i) => self.vshr(i)?,
            View::Vset(i) => self.vset(i)?,
            View::Vsetp(i) => self.vsetp(i)?,

            View::Mov(i) => self.mov(i),
            View::Sel(i) => self.sel(i),
            View::P2r(i) => self.p2r(i),
            View::R2p(i) => self.r2p(i),
            View::Pset(i) => self.pset(i)?,
            View::Psetp(i) => self.psetp(i)?,
            View::Cset(i) => self.cset(i)?,
            View::Csetp(i) => self.csetp(i)?,

            _ => return Err(Fault::unsupported("the instruction has no semantics")),
        }
        Ok(())
    }

    /// Writes a result, and if `cc` the flags that follow from its bits.
    #[inline(always)]
    pub(super) fn finish(&mut self, d: Reg, cc: bool, result: Value) {
        if cc {
            self.set_flags(FlagSource::Integer(result));
        }
        self.set_reg(d, result);
    }

    /// A select that builds only one arm if its condition is a constant.
    #[inline(always)]
    pub(super) fn choose(
        &mut self,
        condition: Value,
        mut arm: impl FnMut(&mut Self, bool) -> Value,
    ) -> Value {
        if matches!(condition, Value::TRUE | Value::FALSE) {
            return arm(self, condition == Value::TRUE);
        }
        let (then, otherwise) = (arm(self, true), arm(self, false));
        self.b.select(condition, then, otherwise)
    }

    /// A field of a word, extended to a whole one.
    #[inline(always)]
    pub(super) fn field(&mut self, word: Value, (first, width): (u32, u32), signed: bool) -> Value {
        match (signed, first, first + width) {
            (_, 0, 32) => word,
            (false, 0, _) => self.b.iand(word, (1 << width) - 1),
            (false, _, 32) => self.b.ushr(word, first),
            (true, _, 32) => self.b.sshr(word, first),
            (false, ..) => self.b.uextract(word, first, width),
            (true, ..) => self.b.sextract(word, first, width),
        }
    }

    /// Whether a bit of a word is set.
    pub(super) fn bit(&mut self, word: Value, place: u32) -> Value {
        let masked = self.b.iand(word, 1 << place);
        self.b.ine(masked, 0)
    }
}
