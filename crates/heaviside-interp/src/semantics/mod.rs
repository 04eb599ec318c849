//! The instructions that each thread runs by itself.

mod access;
mod bits;
mod convert;
mod float;
mod half;
mod integer;
mod predicate;
mod soft;
mod system;
mod video;

use heaviside_isa::{Address, View};

use crate::Fault;
use crate::thread::Thread;
use crate::workgroup::Workgroup;

type Outcome = Result<(), Fault>;

pub fn execute(t: &mut Thread, view: View, at: Address, group: &mut Workgroup) -> Outcome {
    match view {
        View::Fadd(i) => t.fadd(i),
        View::Fmul(i) => t.fmul(i)?,
        View::Ffma(i) => t.ffma(i)?,
        View::Fmnmx(i) => t.fmnmx(i),
        View::Fset(i) => t.fset(i)?,
        View::Fsetp(i) => t.fsetp(i)?,
        View::Fcmp(i) => t.fcmp(i),
        View::Fchk(i) => t.fchk(i)?,
        View::Fswzadd(i) => t.fswzadd(i),
        View::Rro(i) => t.rro(i),
        View::Mufu(i) => t.mufu(i)?,

        View::Dadd(i) => t.dadd(i),
        View::Dmul(i) => t.dmul(i),
        View::Dfma(i) => t.dfma(i),
        View::Dmnmx(i) => t.dmnmx(i),
        View::Dset(i) => t.dset(i)?,
        View::Dsetp(i) => t.dsetp(i)?,

        View::Hadd2(i) => t.hadd2(i),
        View::Hmul2(i) => t.hmul2(i)?,
        View::Hfma2(i) => t.hfma2(i)?,
        View::Hset2(i) => t.hset2(i)?,
        View::Hsetp2(i) => t.hsetp2(i)?,

        View::F2f(i) => t.f2f(i)?,
        View::F2i(i) => t.f2i(i)?,
        View::I2f(i) => t.i2f(i)?,
        View::I2i(i) => t.i2i(i)?,

        View::Iadd(i) => t.iadd(i),
        View::Iadd3(i) => t.iadd3(i)?,
        View::Iscadd(i) => t.iscadd(i),
        View::Lea(i) => t.lea(i),
        View::LeaHi(i) => t.lea_hi(i),
        View::Imul(i) => t.imul(i),
        View::Imad(i) => t.imad(i),
        View::Imadsp(i) => t.imadsp(i),
        View::Xmad(i) => t.xmad(i)?,
        View::Idp(i) => t.idp(i),
        View::Imnmx(i) => t.imnmx(i),
        View::Iset(i) => t.iset(i)?,
        View::Isetp(i) => t.isetp(i)?,
        View::Icmp(i) => t.icmp(i),

        View::Lop(i) => t.lop(i),
        View::Lop3(i) => t.lop3(i),
        View::Shl(i) => t.shl(i),
        View::Shr(i) => t.shr(i),
        View::ShfL(i) => t.shf_l(i)?,
        View::ShfR(i) => t.shf_r(i)?,
        View::Bfe(i) => t.bfe(i),
        View::Bfi(i) => t.bfi(i),
        View::Flo(i) => t.flo(i),
        View::Popc(i) => t.popc(i),
        View::Prmt(i) => t.prmt(i)?,

        View::Vadd(i) => t.vadd(i)?,
        View::Vabsdiff(i) => t.vabsdiff(i)?,
        View::Vabsdiff4(i) => t.vabsdiff4(i)?,
        View::Vmnmx(i) => t.vmnmx(i)?,
        View::Vmad(i) => t.vmad(i)?,
        View::Vshl(i) => t.vshl(i)?,
        View::Vshr(i) => t.vshr(i)?,
        View::Vset(i) => t.vset(i)?,
        View::Vsetp(i) => t.vsetp(i)?,

        View::Mov(i) if i.lanes() >> (t.lane() % 4) & 1 == 0 => {}
        View::Mov(i) => t.set(i.d(), t.source(i.b())),
        View::Sel(i) if t.holds(i.first()) => t.set(i.d(), t.get(i.a())),
        View::Sel(i) => t.set(i.d(), t.source(i.b())),
        View::S2r(i) => t.set(i.d(), t.system_register(i.register(), group.id)),
        View::Cs2r(i) => t.set(i.d(), t.system_register(i.register(), group.id)),
        View::Lepc(i) => t.set_words(i.d(), 2, t.kernel.code_address.wrapping_add(at.0).into()),
        View::P2r(i) => t.p2r(i),
        View::R2p(i) => t.r2p(i),
        View::Pset(i) => t.pset(i)?,
        View::Psetp(i) => t.psetp(i)?,
        View::Cset(i) => t.cset(i)?,
        View::Csetp(i) => t.csetp(i)?,

        // Every access completes at once, so there is nothing to order, cache or wait for.
        View::Membar(_) | View::Cctl(_) | View::Cctll(_) | View::Cctlt(_) => {}
        View::Depbar(_) | View::Stp(_) | View::Nop(_) => {}
        _ => access::execute(t, view, group)?,
    }
    Ok(())
}

/// The value of `width` bits of a word, from bit `first`.
fn field(word: u32, (first, width): (u32, u32), signed: bool) -> i128 {
    extend((word >> first).into(), width, signed)
}

/// The value of the low `width` bits.
fn extend(bits: i128, width: u32, signed: bool) -> i128 {
    let top = bits << (128 - width);
    if signed { top >> (128 - width) } else { (top as u128 >> (128 - width)) as i128 }
}

/// The value of a whole word.
fn value(word: u32, signed: bool) -> i128 {
    extend(word.into(), 32, signed)
}

/// The nearest value that `width` bits can hold.
fn saturate(value: i128, width: u32, signed: bool) -> i128 {
    let lowest = if signed { -1 << (width - 1) } else { 0 };
    value.clamp(lowest, lowest + (1 << width) - 1)
}
