//! The instructions that only compute on registers, predicates and flags: the rows of the table from
//! `FADD` to `CSETP`, without `FSWZADD`, `S2R`, `CS2R` and `LEPC`.

use heaviside_isa::View;

use crate::fault::{Fault, Lifted};
use crate::lifter::Lifter;

impl Lifter<'_, '_> {
    #[inline(always)]
    pub(super) fn arithmetic(&mut self, view: View) -> Lifted {
        match view {
            View::Fadd(i) => self.fadd(i),
            View::Iadd(i) => self.iadd(i),
            _ => Err(Fault::unsupported("the instruction has no semantics")),
        }
    }
}
