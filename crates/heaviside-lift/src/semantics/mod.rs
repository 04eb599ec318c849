//! What each instruction computes, a file for each family.

mod adder;
#[cfg(test)]
mod agreement;
mod arithmetic;
mod attribute;
mod bits;
mod convert;
mod double;
mod flags;
mod float;
mod half;
mod integer;
mod logic;
mod memory;
mod predicate;
mod surface;
mod system;
mod texture;
mod video;
mod warp;
mod wide;

pub(crate) use flags::Flags;

use heaviside_isa::modifiers::LoadCache;
use heaviside_isa::{Instruction, Reg, View};
use heaviside_types::Stage;

use crate::fault::{Fault, Lifted};
use crate::lifter::Lifter;
use memory::Operand;

impl Lifter<'_, '_> {
    pub(crate) fn instruction(&mut self, instruction: Instruction) -> Lifted {
        match instruction.view() {
            View::Fswzadd(i) => self.fswzadd(i),
            View::S2r(i) => self.read_system_register(i.d(), i.register()),
            View::Cs2r(i) => self.read_system_register(i.d(), i.register()),
            View::Lepc(i) => self.lepc(i),

            View::Ldc(i) => self.ldc(i),
            View::Ldg(i) => {
                self.load(i.d(), self.global(i.base(), i.e()), i.offset(), i.size(), i.cache())
            }
            View::LdgSparse(i) => self.ldg_sparse(i),
            View::Stg(i) => {
                self.store(self.global(i.base(), i.e()), i.offset(), i.size(), i.data())
            }
            View::Ldl(i) => {
                self.load(i.d(), self.local(i.base()), i.offset(), i.size(), LoadCache::All)
            }
            View::Stl(i) => self.store(self.local(i.base()), i.offset(), i.size(), i.data()),
            View::Lds(i) => {
                self.load(i.d(), self.shared(i.base())?, i.offset(), i.size(), LoadCache::All)
            }
            View::Sts(i) => self.store(self.shared(i.base())?, i.offset(), i.size(), i.data()),
            View::Ld(i) => self.ld(i),
            View::St(i) => self.st(i),
            View::Atom(i) => {
                let at = Operand { location: self.global(i.base(), i.e()), offset: i.offset() };
                self.atomic(i.d(), at, i.op()?, i.kind(), i.data())
            }
            View::Red(i) => {
                let at = Operand { location: self.global(i.base(), i.e()), offset: i.offset() };
                self.atomic(Reg::ZERO, at, i.op()?, i.kind(), i.data())
            }
            View::Atoms(i) => {
                let at = Operand { location: self.shared(i.base())?, offset: i.offset() };
                self.atomic(i.d(), at, i.op()?, i.kind().as_global(), i.data())
            }
            View::AtomCas(i) => self.atom_cas(i),
            View::AtomsCas(i) => self.atoms_cas(i),
            View::Membar(i) => self.membar(i),

            View::Ald(i) => self.ald(i),
            View::Ast(i) => self.ast(i),
            View::Al2p(i) => self.al2p(i),
            View::Ipa(i) => self.ipa(i),
            View::Isberd(i) => self.isberd(i),
            View::Out(i) => self.out(i),
            View::Pixld(i) => self.pixld(i),
            View::Kil(i) => {
                self.require_stage(self.stage == Stage::Fragment)?;
                let condition = self.test_flags(i.condition())?;
                self.discard_if(condition);
                Ok(())
            }

            View::Tex(i) => self.tex(i),
            View::Texs(i) => self.texs(i),
            View::Tld(i) => self.tld(i),
            View::Tlds(i) => self.tlds(i),
            View::Tld4(i) => self.tld4(i),
            View::Tld4s(i) => self.tld4s(i),
            View::Txd(i) => self.txd(i),
            View::Tmml(i) => self.tmml(i),
            View::Txq(i) => self.txq(i),
            View::Txa(i) => self.txa(i),
            View::SuldP(i) => self.suld_p(i),
            View::SuldD(i) => self.suld_d(i),
            View::SustP(i) => self.sust_p(i),
            View::SustD(i) => self.sust_d(i),
            View::Sured(i) => self.sured(i),
            View::Suatom(i) => self.suatom(i),
            View::SuatomCas(i) => self.suatom_cas(i),

            View::Shfl(i) => self.shfl(i),
            View::Vote(i) => self.vote(i),
            View::Bar(i) => self.bar(i),
            View::B2r(i) => self.b2r(i),

            // Scheduling, caches, culling and helper lanes are the host's own business.
            View::Nop(_) | View::Depbar(_) | View::Stp(_) | View::VoteVtg(_) => Ok(()),
            View::Cctl(_) | View::Cctll(_) | View::Cctlt(_) | View::Sam(_) | View::Ram(_) => Ok(()),
            // Discovery has dealt with these. One that is left in a block pushes a token, or is never taken.
            View::Ssy(_)
            | View::Pbk(_)
            | View::Pcnt(_)
            | View::Pret(_)
            | View::Plongjmp(_)
            | View::Pexit(_) => Ok(()),
            View::Bra(_)
            | View::Brx(_)
            | View::Jmp(_)
            | View::Jmx(_)
            | View::Cal(_)
            | View::Jcal(_) => Ok(()),
            View::Sync(_)
            | View::Brk(_)
            | View::Cont(_)
            | View::Ret(_)
            | View::Longjmp(_)
            | View::Exit(_) => Ok(()),

            View::Bpt(_) | View::Ide(_) | View::Rtt(_) => {
                Err(Fault::unsupported("a host has no traps"))
            }
            View::R2b(_)
            | View::Getcrsptr(_)
            | View::Setcrsptr(_)
            | View::Getlmembase(_)
            | View::Setlmembase(_) => Err(context_switch()),

            view => self.arithmetic(view),
        }
    }
}

#[cold]
fn context_switch() -> Fault {
    Fault::unsupported("a host cannot save or restore a thread's context")
}
