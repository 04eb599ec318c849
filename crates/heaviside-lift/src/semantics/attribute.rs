//! Loads and stores of attributes, interpolation, and the output of vertices.
//!
//! The host cannot index its variables as the guest indexes attribute space. So an indexed access
//! chooses among the attributes that the header lists and that its address could name.

use heaviside_ir::{FloatMode, PortKind, Value};
use heaviside_isa::modifiers::{
    BufferRegion, InterpolationMode, InterpolationPlace, OutMode, PixelQuery,
};
use heaviside_isa::{Reg, views};
use heaviside_opt::Rewrite;
use heaviside_types::{Attribute, AttributeMask, Differences, Stage};

use super::{require_stage, wrong_stage};
use crate::fault::Lifted;
use crate::lifter::Lifter;
use crate::variables;

/// The interpolator's own multiplies.
const INTERPOLATOR: FloatMode = FloatMode::IEEE.with(FloatMode::FLUSH | FloatMode::HOST);
/// An offset within the pixel is two signed halves with this many steps to the pixel.
const OFFSET_STEPS: f32 = 4096.0;
const STREAMS: u16 = 4;

/// The attributes that an instruction addresses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Side {
    Input,
    Output,
    Patch,
}

/// One attribute, or a run-time address with all that it could name.
#[derive(Clone, Copy, Debug)]
enum Addressed {
    Fixed(Attribute),
    Indexed { index: Value, candidates: AttributeMask },
}

impl Lifter<'_, '_> {
    pub(super) fn ald(&mut self, i: views::Ald) -> Lifted {
        require_stage(!matches!(self.stage, Stage::Fragment | Stage::Compute))?;
        let side = if i.p() {
            Side::Patch
        } else if i.o() {
            Side::Output
        } else {
            Side::Input
        };
        let (base, vertex) = (self.reg(i.base()), self.reg(i.vertex()));
        for component in 0..i.size().registers() {
            let mut address = self.addressed(side, base, i.offset() + 4 * u16::from(component));
            let mut otherwise = Value::ZERO;
            if let (Side::Input, Addressed::Indexed { index, candidates }) = (side, &mut address) {
                otherwise = self.context().index_inputs(*index, candidates, vertex);
            }
            let value = self.load_addressed(address, otherwise, |lifter, attribute| {
                lifter.load_attribute(side, attribute, vertex)
            })?;
            self.set_reg(i.d().plus(component), value);
        }
        Ok(())
    }

    pub(super) fn ast(&mut self, i: views::Ast) -> Lifted {
        require_stage(if i.p() {
            self.stage == Stage::TessControl
        } else {
            !matches!(self.stage, Stage::Fragment | Stage::Compute)
        })?;
        let (side, base) = (if i.p() { Side::Patch } else { Side::Output }, self.reg(i.base()));
        for component in 0..i.size().registers() {
            let value = self.reg(i.data().plus(component));
            match self.addressed(side, base, i.offset() + 4 * u16::from(component)) {
                // Loops count on an indexed store reaching only what the header lists.
                Addressed::Fixed(attribute)
                    if side == Side::Output
                        && i.base() != Reg::ZERO
                        && !self.host.guest().outputs.contains(attribute) => {}
                Addressed::Fixed(attribute) => self.store_attribute(side, attribute, value)?,
                Addressed::Indexed { index, candidates } => {
                    for attribute in candidates.iter() {
                        let is_named = self.b.ieq(index, u32::from(attribute.index()));
                        self.b.begin_if(is_named);
                        self.store_attribute(side, attribute, value)?;
                        self.b.end_if();
                    }
                    self.check_size()?;
                }
            }
        }
        Ok(())
    }

    pub(super) fn al2p(&mut self, i: views::Al2p) {
        let address = self.b.iadd(self.reg(i.a()), i.offset() as u32);
        self.set_reg(i.d(), address);
        self.set_pred(i.p(), Value::FALSE);
    }

    /// The primitive's own number reads as zero, so a vertex's handle is its place in the primitive.
    pub(super) fn isberd(&mut self, i: views::Isberd) {
        if i.o() || i.skew() || i.region() != BufferRegion::Map {
            self.b.report(Differences::MACHINE_STATE);
        }
        self.set_reg(i.d(), self.reg(i.base()));
    }

    pub(super) fn ipa(&mut self, i: views::Ipa) -> Lifted {
        require_stage(self.stage == Stage::Fragment)?;
        let place = match i.place()? {
            InterpolationPlace::Center => None,
            InterpolationPlace::Centroid => Some([Value::NONE; 2]),
            InterpolationPlace::Offset => Some([0, 16].map(|start| {
                let steps = self.b.sextract(self.reg(i.position()), start, 16);
                let steps = self.b.s_to_f(steps);
                self.b.fmul(INTERPOLATOR, steps, 1.0 / OFFSET_STEPS)
            })),
        };
        let base = if i.idx() { self.reg(i.base()) } else { Value::ZERO };
        let address = self.addressed(Side::Input, base, i.offset());
        let mut value = self.load_addressed(address, Value::ZERO, |lifter, attribute| {
            lifter.interpolate(i, attribute, place)
        })?;
        if i.sat() {
            value = self.b.fsat(INTERPOLATOR, value);
        }
        self.set_reg(i.d(), value);
        Ok(())
    }

    /// The hardware interpolates `v / w`, and leaves it to the program to multiply by w.
    fn interpolate(
        &mut self,
        i: views::Ipa,
        attribute: Attribute,
        place: Option<[Value; 2]>,
    ) -> Lifted<Value> {
        let vector = self.interpolations(attribute);
        let input = self.context().fragment_input(attribute, vector, place)?;
        let multiplies = match i.mode() {
            InterpolationMode::Constant => return Ok(input.value),
            InterpolationMode::Shade if !input.has_perspective => return Ok(input.value),
            InterpolationMode::Pass => Value::FALSE,
            InterpolationMode::Multiply | InterpolationMode::Shade => self.pred(i.multiply()),
        };
        let factor = self.reg(i.factor());
        let mut passed = input.value;
        if input.has_perspective {
            if multiplies == Value::TRUE && self.b.optimizes() && self.b.is_clip_w(factor) {
                self.b.note(Rewrite::Interpolation);
                return Ok(input.value);
            }
            let reciprocal_w = self.b.input(PortKind::FragCoord.at(3));
            passed = self.b.fmul(INTERPOLATOR, passed, reciprocal_w);
        }
        if multiplies == Value::FALSE {
            return Ok(passed);
        }
        let product = self.b.fmul(INTERPOLATOR, passed, factor);
        Ok(if multiplies == Value::TRUE {
            product
        } else {
            self.b.select(multiplies, product, passed)
        })
    }

    pub(super) fn out(&mut self, i: views::Out) -> Lifted {
        require_stage(self.stage == Stage::Geometry && !self.header.is_passthrough())?;
        let mode = i.mode()?;
        let stream = self.source(i.stream());
        let stream = self.b.iand(stream, u32::from(STREAMS - 1));
        let known = self.b.as_word(stream);
        for candidate in (0..STREAMS)
            .filter(|&candidate| known.is_none_or(|known| known == u32::from(candidate)))
        {
            let is_named = self.b.ieq(stream, u32::from(candidate));
            self.b.begin_if(is_named);
            self.context().emit_to_stream(
                candidate,
                mode != OutMode::Cut,
                mode != OutMode::Emit,
            )?;
            self.b.end_if();
        }
        // The handle of the next vertex, which only stores read.
        self.set_reg(i.d(), Value::ZERO);
        self.check_size()
    }

    pub(super) fn pixld(&mut self, i: views::Pixld) -> Lifted {
        require_stage(self.stage == Stage::Fragment)?;
        let query = i.query()?;
        let mut holds = Value::FALSE;
        let value = match query {
            PixelQuery::SampleIndex => self.b.input(PortKind::SampleId),
            PixelQuery::Coverage => self.b.input(PortKind::SampleMask),
            PixelQuery::Covered => {
                let (coverage, sample) = (
                    self.b.input(PortKind::SampleMask),
                    self.b.iadd(self.reg(i.base()), i.offset() as u32),
                );
                let sample = self.b.iand(sample, 31);
                let bit = self.b.uextract(coverage, sample, 1);
                holds = self.b.ine(bit, 0);
                self.b.ineg(bit)
            }
            // A shader can learn neither the number of samples nor their places. These are right for one.
            PixelQuery::SampleCount | PixelQuery::Offset | PixelQuery::CentroidOffset => {
                self.b.report(Differences::MACHINE_STATE);
                self.b.word((query == PixelQuery::SampleCount).into())
            }
        };
        self.set_reg(i.d(), value);
        self.set_pred(i.p(), holds);
        Ok(())
    }

    #[inline]
    fn addressed(&mut self, side: Side, base: Value, offset: u16) -> Addressed {
        match self.b.as_word(base) {
            Some(base) => Addressed::Fixed(Attribute::at(offset.wrapping_add(base as u16))),
            None => self.indexed(side, base, offset),
        }
    }

    fn indexed(&mut self, side: Side, base: Value, offset: u16) -> Addressed {
        let address = self.b.iadd(base, u32::from(offset));
        let listed = match side {
            Side::Input => self.host.guest().inputs,
            Side::Output => self.host.guest().outputs,
            Side::Patch => self.patch_attributes(),
        };
        let could_name = self.b.possible_values(address);
        let candidates = listed
            .iter()
            .filter(|attribute| {
                (0..4).any(|byte| could_name(u32::from(attribute.address()) + byte))
            })
            .collect();
        Addressed::Indexed { index: self.b.ushr(address, 2), candidates }
    }

    #[inline]
    fn load_addressed(
        &mut self,
        address: Addressed,
        otherwise: Value,
        mut load: impl FnMut(&mut Self, Attribute) -> Lifted<Value>,
    ) -> Lifted<Value> {
        let (index, candidates) = match address {
            Addressed::Fixed(attribute) => return load(self, attribute),
            Addressed::Indexed { index, candidates } => (index, candidates),
        };
        let mut chosen = otherwise;
        for attribute in candidates.iter() {
            let value = load(self, attribute)?;
            let is_named = self.b.ieq(index, u32::from(attribute.index()));
            chosen = self.b.select(is_named, value, chosen);
        }
        self.check_size()?;
        Ok(chosen)
    }

    fn load_attribute(&mut self, side: Side, attribute: Attribute, vertex: Value) -> Lifted<Value> {
        // The tessellator writes its coordinates into the outputs of each lane.
        let is_coordinate = attribute.within(Attribute::TESS_COORD, 2).is_some();
        Ok(match (side, self.stage) {
            (Side::Input, _) => match self.handed_over(attribute) {
                Some(value) => value,
                None => self.context().input_attribute(attribute, vertex)?,
            },
            (Side::Output, Stage::TessEval) if is_coordinate => {
                self.context().input_attribute(attribute, vertex)?
            }
            (Side::Output, Stage::TessControl) => {
                self.context().load_control_point(attribute, vertex)?
            }
            (Side::Output, _) => self.read(variables::output(attribute)),
            (Side::Patch, Stage::TessControl | Stage::TessEval) => {
                self.context().load_patch_word(attribute)
            }
            (Side::Patch, _) => return Err(wrong_stage()),
        })
    }

    fn store_attribute(&mut self, side: Side, attribute: Attribute, value: Value) -> Lifted {
        match (side, self.stage) {
            (Side::Patch, _) => self.context().store_patch_word(attribute, value),
            (_, Stage::TessControl) => self.context().store_control_point(attribute, value)?,
            _ => self.write(variables::output(attribute), value),
        }
        Ok(())
    }
}
