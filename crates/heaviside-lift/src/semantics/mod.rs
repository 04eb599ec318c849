//! What each instruction computes, a file for each family.

mod adder;
#[cfg(test)]
mod agreement;
mod arithmetic;
mod attribute;
mod bits;
mod convert;
mod coordinates;
mod double;
mod flags;
mod float;
mod half;
mod half_vector;
mod integer;
mod logic;
mod memory;
mod predicate;
mod quad;
mod surface;
mod system;
mod texture;
mod usual;
mod video;
mod warp;
mod wide;

pub(crate) use flags::Flags;
pub(crate) use half::ReplacedNans;
pub(crate) use quad::Quad;
pub(crate) use texture::{is_implicit_level, is_implicit_sample};
pub(crate) use usual::Classified;

use heaviside_isa::modifiers::LoadCache;
use heaviside_isa::{Instruction, Reg, View};
use heaviside_types::Stage;

use crate::fault::{Fault, Lifted};
use crate::lifter::Lifter;
use memory::Operand;

impl Lifter<'_, '_> {
    #[inline(always)]
    pub(crate) fn instruction(&mut self, instruction: Instruction) -> Lifted {
        match instruction.view() {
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

            View::Fswzadd(i) => self.fswzadd(i),
            View::S2r(i) => self.read_system_register(i.d(), i.register()),
            View::Cs2r(i) => self.read_system_register(i.d(), i.register()),
            View::Lepc(i) => self.lepc(i),

            View::Ldc(i) => self.ldc(i),
            View::Ldg(i) => {
                self.load(i.d(), self.global(i.base(), i.e()), i.offset(), i.size(), i.cache());
            }
            View::LdgSparse(i) => self.ldg_sparse(i),
            View::Stg(i) => {
                self.store(self.global(i.base(), i.e()), i.offset(), i.size(), i.data());
            }
            View::Ldl(i) => {
                let location = self.local(i.base());
                self.load(i.d(), location, i.offset(), i.size(), LoadCache::All);
            }
            View::Stl(i) => {
                let location = self.local(i.base());
                self.store(location, i.offset(), i.size(), i.data());
            }
            View::Lds(i) => {
                let location = self.shared(i.base())?;
                self.load(i.d(), location, i.offset(), i.size(), LoadCache::All);
            }
            View::Sts(i) => {
                let location = self.shared(i.base())?;
                self.store(location, i.offset(), i.size(), i.data());
            }
            View::Ld(i) => self.ld(i),
            View::St(i) => self.st(i),
            View::Atom(i) => {
                let at = Operand { location: self.global(i.base(), i.e()), offset: i.offset() };
                self.atomic(i.d(), at, i.op()?, i.kind(), i.data());
            }
            View::Red(i) => {
                let at = Operand { location: self.global(i.base(), i.e()), offset: i.offset() };
                self.atomic(Reg::ZERO, at, i.op()?, i.kind(), i.data());
            }
            View::Atoms(i) => {
                let at = Operand { location: self.shared(i.base())?, offset: i.offset() };
                self.atomic(i.d(), at, i.op()?, i.kind().as_global(), i.data());
            }
            View::AtomCas(i) => self.atom_cas(i)?,
            View::AtomsCas(i) => self.atoms_cas(i)?,
            View::Membar(i) => self.membar(i),

            View::Ald(i) => self.ald(i)?,
            View::Ast(i) => self.ast(i)?,
            View::Al2p(i) => self.al2p(i),
            View::Ipa(i) => self.ipa(i)?,
            View::Isberd(i) => self.isberd(i),
            View::Out(i) => self.out(i)?,
            View::Pixld(i) => self.pixld(i)?,
            View::Kil(i) => {
                require_stage(self.stage == Stage::Fragment)?;
                let condition = self.test_flags(i.condition());
                self.context().discard_if(condition);
            }

            View::Tex(i) => self.tex(i)?,
            View::Texs(i) => self.texs(i)?,
            View::Tld(i) => self.tld(i)?,
            View::Tlds(i) => self.tlds(i)?,
            View::Tld4(i) => self.tld4(i)?,
            View::Tld4s(i) => self.tld4s(i)?,
            View::Txd(i) => self.txd(i)?,
            View::Tmml(i) => self.tmml(i)?,
            View::Txq(i) => self.txq(i)?,
            View::Txa(i) => self.txa(i),
            View::SuldP(i) => self.suld_p(i)?,
            View::SuldD(i) => self.suld_d(i)?,
            View::SustP(i) => self.sust_p(i)?,
            View::SustD(i) => self.sust_d(i)?,
            View::Sured(i) => self.sured(i)?,
            View::Suatom(i) => self.suatom(i)?,
            View::SuatomSparse(i) => self.suatom_sparse(i)?,
            View::SuatomCas(i) => self.suatom_cas(i)?,

            View::Shfl(i) => self.shfl(i),
            View::Vote(i) => self.vote(i)?,
            View::Sam(_) => self.quad.set_awake(true),
            View::Ram(_) => self.quad.set_awake(false),
            View::Bar(i) => self.bar(i)?,
            View::B2r(i) => self.b2r(i)?,

            // Scheduling, caches and culling are the host's own business.
            View::Nop(_) | View::Depbar(_) | View::Stp(_) | View::VoteVtg(_) => {}
            View::Cctl(_) | View::Cctll(_) | View::Cctlt(_) => {}
            // Discovery has dealt with these. One that is left in a block pushes a token, or is never taken.
            View::Ssy(_)
            | View::Pbk(_)
            | View::Pcnt(_)
            | View::Pret(_)
            | View::Plongjmp(_)
            | View::Pexit(_) => {}
            View::Bra(_)
            | View::Brx(_)
            | View::Jmp(_)
            | View::Jmx(_)
            | View::Cal(_)
            | View::Jcal(_) => {}
            View::Sync(_)
            | View::Brk(_)
            | View::Cont(_)
            | View::Ret(_)
            | View::Longjmp(_)
            | View::Exit(_) => {}

            View::Bpt(_) | View::Ide(_) | View::Rtt(_) => {
                return Err(Fault::unsupported("a host has no traps"));
            }
            View::R2b(_)
            | View::Getcrsptr(_)
            | View::Setcrsptr(_)
            | View::Getlmembase(_)
            | View::Setlmembase(_) => return Err(context_switch()),
        }
        Ok(())
    }
}

fn require_stage(fits: bool) -> Lifted {
    if fits { Ok(()) } else { Err(wrong_stage()) }
}

#[cold]
fn wrong_stage() -> Fault {
    Fault::invalid("this stage does not have the instruction")
}

#[cold]
fn context_switch() -> Fault {
    Fault::unsupported("a host cannot save or restore a thread's context")
}
