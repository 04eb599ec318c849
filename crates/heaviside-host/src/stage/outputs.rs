//! From the guest's attribute addresses to the host's outputs.
//!
//! A stage that makes vertices keeps its outputs in variables, and stores each once, when the vertex
//! is complete. The fixed-function state is applied to that store, so the program never sees it.

use heaviside_ir::{FloatMode, Op, Port, PortKind, Value};
use heaviside_types::{
    Attribute, Differences, Error, ErrorKind, Features, FeedbackSlot, PushConstants, RuntimeValue,
    Stage, Switch, Traits,
};

use super::carrier;
use crate::Context;

/// Arithmetic that stands for fixed-function hardware.
pub(super) const FIXED_FUNCTION: FloatMode =
    FloatMode::IEEE.with(FloatMode::FLUSH | FloatMode::HOST);

impl Context<'_, '_> {
    pub(super) fn carrier_of_output(&mut self, attribute: Attribute) -> Result<u8, Error> {
        carrier::index(&mut |attribute| self.scratch.guest.outputs.contains(attribute), attribute)
    }

    /// Stores the outputs of a complete vertex.
    pub fn store_vertex(&mut self) -> Result<(), Error> {
        if self.runs_as_compute() {
            self.store_vertex_record();
            return Ok(());
        }
        let (attributes, is_planned) = (self.scratch.guest.outputs, self.options.step.is_some());
        let is_last =
            self.guest_stage() == Stage::Geometry || !self.env.switch(Switch::GeometryFollows);
        let mut captures = is_last && !is_planned && self.env.switch(Switch::TransformFeedback);
        if captures && !self.profile.has(Features::TRANSFORM_FEEDBACK) {
            self.b.report(Differences::DROPPED_OUTPUT);
            captures = false;
        }
        self.store_position(is_last, captures)?;
        if is_last {
            self.store_point_size(attributes.contains(Attribute::POINT_SIZE), captures)?;
        }
        for attribute in attributes.iter() {
            let port = match attribute {
                _ if attribute.within(Attribute::POSITION, 4).is_some() => continue,
                Attribute::POINT_SIZE if is_last => continue,
                Attribute::PRIMITIVE_ID if is_planned => continue,
                Attribute::PRIMITIVE_ID
                | Attribute::LAYER
                | Attribute::VIEWPORT
                | Attribute::VIEWPORT_MASK
                    if is_last =>
                {
                    self.rasterizer_port(attribute)?
                }
                _ if is_last && attribute.within(Attribute::CLIP_DISTANCE, 8).is_some() => {
                    self.vertex_port(attribute, Self::carrier_of_output)?
                }
                _ if self.env.next_reads(attribute)
                    || captures && self.feedback_slot(attribute).is_some() =>
                {
                    self.vertex_port(attribute, Self::carrier_of_output)?
                }
                _ => continue,
            };
            match port {
                Some(port) => self.store_output(
                    attribute,
                    port,
                    self.b.get(self.output_variable(attribute)),
                    captures,
                )?,
                None => self.b.report_dropped(attribute),
            }
        }
        Ok(())
    }

    /// Gives the fragment stage of a plan its primitive's id. That stage reports it if no generic is free.
    pub(crate) fn pass_primitive_id(&mut self, id: Value) {
        if self.env.next_reads(Attribute::PRIMITIVE_ID)
            && let Ok(index) = self.carrier_of_output(Attribute::PRIMITIVE_ID)
        {
            self.b.output(PortKind::Varying.at(index), id);
        }
    }

    fn store_output(
        &mut self,
        attribute: Attribute,
        port: Port,
        value: Value,
        captures: bool,
    ) -> Result<(), Error> {
        self.b.output(port, value);
        if captures && let Some(slot) = self.feedback_slot(attribute) {
            let feedback = &mut self.b.module_mut().feedback;
            if !feedback.contains(&(port, slot)) {
                slot.fits(feedback.iter().map(|&(_, other)| other))
                    .map_err(|reason| Error::new(ErrorKind::InvalidState, reason))?;
                feedback.push((port, slot));
            }
        }
        Ok(())
    }

    /// Where an output is captured, unless no vertex can reach that buffer's stream.
    fn feedback_slot(&mut self, attribute: Attribute) -> Option<FeedbackSlot> {
        self.env.feedback(attribute).filter(|slot| self.has_stream(slot.stream.into()))
    }

    /// The port of an output that tells the rasterizer where a primitive goes, if the host has one.
    pub(super) fn rasterizer_port(&mut self, attribute: Attribute) -> Result<Option<Port>, Error> {
        let has = |features| self.profile.has(features);
        let is_geometry = self.host_stage() == Stage::Geometry;
        let kind = match attribute {
            Attribute::PRIMITIVE_ID => {
                return Ok(is_geometry.then_some(PortKind::PrimitiveId.into()));
            }
            Attribute::VIEWPORT_MASK => {
                let is_alone = !self.scratch.guest.outputs.contains(Attribute::VIEWPORT);
                return Ok((has(Features::VIEWPORT_MASK) && is_alone)
                    .then_some(PortKind::ViewportMask.into()));
            }
            Attribute::VIEWPORT if !has(Features::MULTI_VIEWPORT) => return Ok(None),
            Attribute::VIEWPORT => PortKind::Viewport,
            _ => PortKind::Layer,
        };
        if is_geometry || has(Features::VERTEX_LAYER) {
            return Ok(Some(kind.into()));
        }
        // Vulkan captures only the last stage, so a generated one would starve the feedback.
        if !has(Features::GEOMETRY_STAGE)
            || self.options.step.is_some()
            || self.env.switch(Switch::TransformFeedback)
        {
            return Ok(None);
        }
        self.b.module_mut().interface.traits |= Traits::NEEDS_LAYER_STAGE;
        Ok(Some(PortKind::Varying.at(self.carrier_of_output(attribute)?)))
    }

    /// Whether the host's position is the guest's.
    pub(super) fn position_is_unchanged(&mut self) -> bool {
        !self.env.switch(Switch::ViewportTransformOff) && !self.halves_depth()
    }

    fn halves_depth(&mut self) -> bool {
        !self.profile.has(Features::DEPTH_CLIP_CONTROL)
            && self.env.switch(Switch::DepthMinusOneToOne)
    }

    fn store_position(&mut self, is_last: bool, captures: bool) -> Result<(), Error> {
        let guest = [0, 1, 2, 3]
            .map(|component| self.b.get(self.output_variable(Attribute::POSITION.plus(component))));
        let mut host = guest;
        if is_last && self.env.switch(Switch::ViewportTransformOff) {
            for (axis, pixel) in (0..).zip(&mut host[..2]) {
                let extent = self.push_constant(PushConstants::RENDER_AREA + 4 * axis);
                let fraction = self.b.fdiv(FIXED_FUNCTION, *pixel, extent);
                *pixel = self.b.ffma(FIXED_FUNCTION, fraction, 2.0, -1.0);
            }
        }
        if is_last && self.halves_depth() {
            let sum = self.b.fadd(FIXED_FUNCTION, guest[2], guest[3]);
            host[2] = self.b.fmul(FIXED_FUNCTION, sum, 0.5);
        }
        let is_changed = captures && !self.position_is_unchanged();
        for (component, (host, guest)) in (0..).zip(host.into_iter().zip(guest)) {
            let attribute = Attribute::POSITION.plus(component);
            self.store_output(
                attribute,
                PortKind::Position.at(component),
                host,
                captures && !is_changed,
            )?;
            if is_changed && self.feedback_slot(attribute).is_some() {
                let location = carrier::raw_position_location(&mut |attribute| {
                    self.scratch.guest.outputs.contains(attribute)
                })?;
                let index = 4 * location + component;
                self.store_output(attribute, PortKind::Varying.at(index), guest, true)?;
            }
        }
        Ok(())
    }

    fn store_point_size(&mut self, is_written: bool, captures: bool) -> Result<(), Error> {
        let attribute = Attribute::POINT_SIZE;
        let guest = self.b.get(self.output_variable(attribute));
        // The host's size may be the register's, or scaled, so the capture has a generic to itself.
        if captures && is_written && self.feedback_slot(attribute).is_some() {
            let port = PortKind::Varying.at(self.carrier_of_output(attribute)?);
            self.store_output(attribute, port, guest, true)?;
        }
        if !self.env.switch(Switch::RasterizesPoints) {
            return Ok(());
        }
        if self.host_stage() != Stage::Vertex && !self.profile.has(Features::GEOMETRY_POINT_SIZE) {
            self.b.report_dropped(attribute);
            return Ok(());
        }
        let mut size = if is_written && !self.env.switch(Switch::FixedPointSize) {
            guest
        } else if self.options.bakes(RuntimeValue::PointSize) {
            self.b.float(self.env.point_size())
        } else {
            self.push_constant(PushConstants::POINT_SIZE)
        };
        if self.options.resolution_scaling {
            let scale = self.push_constant(PushConstants::TARGET_SCALE);
            size = self.b.float_op(Op::FMul, FIXED_FUNCTION, [size, scale]);
        }
        self.b.output(PortKind::PointSize, size);
        Ok(())
    }
}
