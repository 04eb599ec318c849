//! What each instruction computes, a file for each family.

mod adder;
#[cfg(test)]
mod agreement;
mod arithmetic;
mod bits;
mod convert;
mod double;
mod flags;
mod float;
mod half;
mod integer;
mod logic;
mod predicate;
mod video;
mod wide;

pub(crate) use flags::Flags;

use heaviside_isa::{Instruction, View};

use crate::fault::Lifted;
use crate::lifter::Lifter;

impl Lifter<'_, '_> {
    pub(crate) fn instruction(&mut self, instruction: Instruction) -> Lifted {
        match instruction.view() {
            View::Nop(_) => Ok(()),
            view => self.arithmetic(view),
        }
    }
}
