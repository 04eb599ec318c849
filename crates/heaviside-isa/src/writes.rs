//! The registers, predicates and flags that an instruction may change.

use crate::modifiers::{AtomicType, FloatType, IntType};
use crate::{Form, Instruction, Pred, Reg, Reserved, View};

/// Everything that an instruction may write, apart from memory and attributes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Writes {
    /// Runs of registers, each a first register and a length. The main destination comes first.
    runs: [(Reg, u8); 2],
    /// A bit for each predicate.
    pub predicates: u8,
    /// Whether the flags are written.
    pub flags: bool,
}

impl Writes {
    const ALL_PREDICATES: u8 = 0x7f;
    pub(crate) const NONE: Self = Self { runs: [(Reg::ZERO, 0); 2], predicates: 0, flags: false };

    /// The registers, without `RZ`.
    pub fn registers(self) -> impl Iterator<Item = Reg> {
        self.runs.into_iter().flat_map(|(first, count)| (first.0..first.plus(count).0).map(Reg))
    }

    pub(crate) fn add_register(&mut self, reg: Reg) {
        self.runs = [(reg, 1), self.runs[0]];
    }

    pub(crate) fn add_predicate(&mut self, pred: Pred) {
        self.predicates |= 1 << pred.0 & Self::ALL_PREDICATES;
    }

    fn widen(&mut self, registers: u8) {
        self.runs[0].1 = registers;
    }

    fn widen_if(&mut self, is_pair: bool) {
        self.widen(1 + u8::from(is_pair));
    }

    fn widen_to_mask(&mut self, mask: u32) {
        self.widen(mask.count_ones() as u8);
    }

    /// A scalar texture instruction puts two components into each destination.
    fn spread(&mut self, mask: Result<u32, Reserved>, full_precision: bool) {
        let components = mask.map_or(0, u32::count_ones) as u8;
        let counts = [components.min(2), components.saturating_sub(2)];
        for (run, count) in self.runs.iter_mut().zip(counts) {
            run.1 = if full_precision { count } else { count.min(1) };
        }
    }
}

impl Instruction {
    /// What the instruction may write. One with a reserved code may write anything.
    pub fn writes(self) -> Writes {
        let mut writes = self.named_writes();
        match self.view() {
            View::Dadd(_) | View::Dmul(_) | View::Dfma(_) | View::Dmnmx(_) => writes.widen(2),
            View::Lepc(_) | View::Getlmembase(_) => writes.widen(2),
            View::F2f(i) => writes.widen_if(i.to() == Ok(FloatType::F64)),
            View::I2f(i) => writes.widen_if(i.to() == Ok(FloatType::F64)),
            View::F2i(i) => writes.widen_if(matches!(i.to(), IntType::U64 | IntType::S64)),
            // An absent predicate field reads as `P0`.
            View::Lop(i) if i.form() == Form::Long => writes.predicates = 0,
            View::Lop3(i) if i.form() != Form::Reg => writes.predicates = 0,
            View::R2p(i) if i.flags() => writes.flags = true,
            View::R2p(_) => writes.predicates = Writes::ALL_PREDICATES,
            View::Ldc(i) => writes.widen(i.size().registers()),
            View::Ldg(i) => writes.widen(i.size().registers()),
            View::LdgSparse(i) => writes.widen(i.size().registers()),
            View::Ldl(i) => writes.widen(i.size().registers()),
            View::Lds(i) => writes.widen(i.size().registers()),
            View::Ld(i) => writes.widen(i.size().registers()),
            View::Ald(i) => writes.widen(i.size().registers()),
            View::Atom(i) => writes.widen_if(i.kind().is_wide()),
            View::Atoms(i) => writes.widen_if(AtomicType::is_wide(i.kind().as_global())),
            View::AtomCas(i) => writes.widen_if(i.wide()),
            View::AtomsCas(i) => writes.widen_if(i.wide()),
            View::Tex(i) => writes.widen_to_mask(i.mask()),
            View::Tld(i) => writes.widen_to_mask(i.mask()),
            View::Tld4(i) => writes.widen_to_mask(i.mask()),
            View::Txd(i) => writes.widen_to_mask(i.mask()),
            View::Tmml(i) => writes.widen_to_mask(i.mask()),
            View::Txq(i) => writes.widen_to_mask(i.mask()),
            View::Txa(i) => writes.widen_to_mask(i.mask()),
            View::Texs(i) => writes.spread(i.mask(), i.full()),
            View::Tlds(i) => writes.spread(i.mask(), i.full()),
            View::Tld4s(i) => writes.spread(Ok(0xf), !i.f16()),
            View::SuldP(i) => writes.widen_to_mask(i.mask().map_or(0, |mask| mask as u32)),
            View::SuldD(i) => writes.widen(i.size().registers()),
            View::Suatom(i) => writes.widen_if(i.kind().is_wide()),
            View::SuatomSparse(i) => writes.widen_if(i.kind().is_wide()),
            View::SuatomCas(i) => writes.widen_if(i.kind().is_wide()),
            _ => {}
        }
        writes
    }
}
