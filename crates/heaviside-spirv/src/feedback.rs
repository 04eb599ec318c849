//! Where vertices go besides the next stage: transform feedback, streams and passthrough.
//!
//! The guest captures any component, any number of times. Vulkan captures a whole variable, once.
//! So only a varying's first capture decorates its own variable. Any other gets a *copy*: a scalar
//! output that is written along with the port, at a location that the stage leaves free.

use heaviside_ir::{Inst, Op, Port, PortKind};
use heaviside_types::{Attribute, Error, FeedbackSlot, Stage};
use spirv::{Decoration, Op as Spv, StorageClass};

use crate::assembler::Id;
use crate::capabilities::Need;
use crate::ports::{Side, port_type};
use crate::sweep::Sweep;
use crate::{malformed, unsupported};

#[derive(Debug, Default)]
pub struct Feedback {
    copies: Vec<(Port, Id)>,
    pub streams: Streams,
}

/// A bit for each stream of a geometry stage.
#[derive(Clone, Copy, Debug, Default)]
pub struct Streams {
    pub emitted: u32,
    captured: u32,
}

impl Streams {
    /// One more than the highest stream, and at least 1.
    pub fn count(self) -> u32 {
        (self.emitted | self.captured | 1).ilog2() + 1
    }

    fn are_named(self) -> bool {
        self.count() > 1
    }
}

impl Feedback {
    pub fn reset(&mut self) {
        let Self { copies, streams } = self;
        copies.clear();
        *streams = Streams::default();
    }
}

impl Sweep<'_> {
    pub fn prepare_feedback(&mut self) -> Result<(), Error> {
        let captures = &self.module.feedback;
        if self.stage == Stage::Geometry {
            let emits = |inst: &Inst| matches!(inst.op, Op::EmitVertex | Op::EndPrimitive);
            let with = |streams: u32, stream: u16| streams | 1 << stream.min(31);
            let emitted = self.function.insts().iter().filter(|inst| emits(inst));
            self.ports.feedback.streams = Streams {
                emitted: emitted.map(|inst| inst.imm).fold(0, with),
                captured: captures.iter().map(|(_, slot)| slot.stream.into()).fold(0, with),
            };
        }
        if self.ports.feedback.streams.are_named() {
            self.asm.need(Need::GeometryStreams);
        }
        if !captures.is_empty() && !PortKind::Layer.is_output_of(self.stage) {
            return Err(malformed("only the stage before the rasterizer has transform feedback"));
        }
        let mut captured = 0u128;
        for &(port, FeedbackSlot { buffer, stream, offset, stride }) in captures {
            self.check_port(port, Side::Output)?;
            self.asm.need(Need::TransformFeedback);
            let is_variable = port.kind == PortKind::Varying && !self.is_vector(port, Side::Output);
            let variable = if is_variable && captured >> port.index & 1 == 0 {
                captured |= 1 << port.index;
                self.located(port, Side::Output)?
            } else {
                let copy = self.asm.id();
                self.asm.variable(copy, StorageClass::Output, port_type(port.kind));
                self.ports.feedback.copies.push((port, copy));
                copy
            };
            self.asm.decorate(variable, Decoration::XfbBuffer, [buffer.into()]);
            self.asm.decorate(variable, Decoration::XfbStride, [stride.into()]);
            self.asm.decorate(variable, Decoration::Offset, [offset.into()]);
            if self.ports.feedback.streams.are_named() {
                self.asm.decorate(variable, Decoration::Stream, [stream.into()]);
            }
        }
        Ok(())
    }

    pub fn store_feedback_copies(&mut self, port: Port, id: Id) {
        for &(_, copy) in self.ports.feedback.copies.iter().filter(|copy| copy.0 == port) {
            self.asm.code.put(Spv::Store, [copy, id]);
        }
    }

    /// Packs the copies into free locations. The components of one location must share a type.
    pub fn place_feedback_copies(&mut self) -> Result<(), Error> {
        let (mut location, mut component, mut last_type) = (0, 0, 0);
        for place in 0..self.ports.feedback.copies.len() {
            let (port, copy) = self.ports.feedback.copies[place];
            component += 1;
            if component == 4 || port_type(port.kind) != last_type {
                (location, component) = (self.ports.output_locations.trailing_ones(), 0);
                let Some(bit) = 1u32.checked_shl(location) else {
                    return Err(unsupported("no location is free for a captured output"));
                };
                self.ports.output_locations |= bit;
                last_type = port_type(port.kind);
            }
            self.occupancy.add(PortKind::Varying, Side::Output, location, 1);
            self.locate(copy, location, component);
        }
        Ok(())
    }

    pub fn emit(&mut self, inst: &Inst, single: Spv, streamed: Spv) {
        self.flush_position();
        if self.ports.feedback.streams.are_named() {
            let stream = self.asm.uint(inst.imm.into());
            self.asm.code.put(streamed, [stream]);
        } else {
            self.asm.code.put(single, []);
        }
    }

    pub fn prepare_passthrough(&mut self) -> Result<(), Error> {
        if self.stage == Stage::Geometry && self.interface.geometry.passthrough {
            self.asm.need(Need::GeometryShaderPassthroughNV);
        }
        for &port in &self.module.passthrough {
            if !self.asm.needs.has(Need::GeometryShaderPassthroughNV)
                || !port.kind.is_per_vertex(self.stage, false)
            {
                return Err(malformed(format!("{port} cannot be passed through")));
            }
            self.check_port(port, Side::Input)?;
            if port.kind != PortKind::Varying {
                self.builtin(port, Side::Input)?;
            } else if !self.reflection.inputs.contains(Attribute::GENERIC.plus(port.index)) {
                let variable = self.located(port, Side::Input)?;
                let location = 1 << (port.index / 4);
                if self.ports.output_locations & location == 0 || !self.is_vector(port, Side::Input)
                {
                    self.asm.decorate(variable, Decoration::PassthroughNV, []);
                }
                self.ports.output_locations |= location;
            }
        }
        // No code has been written, so the inputs so far are exactly what is passed on.
        self.reflection.outputs = self.reflection.outputs.union(&self.reflection.inputs);
        Ok(())
    }
}
