//! What surrounds the instructions.

use heaviside_ir::Value;
use heaviside_types::{AttributeMask, CbufSlot, Error, Stage};

use crate::Program;
use crate::lifter::Lifter;

pub(crate) struct StageState;

impl StageState {
    pub(crate) fn new(_: Stage, _: &[Program]) -> Self {
        Self
    }
    pub(crate) fn held_outputs(&self) -> Option<AttributeMask> {
        None
    }
}

impl Lifter<'_, '_> {
    pub(crate) fn prologue(&mut self) -> Result<(), Error> {
        Ok(())
    }
    pub(crate) fn epilogue(&mut self) -> Result<(), Error> {
        Ok(())
    }
    pub(crate) fn draw_parameter(&mut self, _: CbufSlot) -> Option<Value> {
        None
    }
}
