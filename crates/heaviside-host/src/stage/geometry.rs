//! The geometry stage: its vertices, and passthrough.

use heaviside_ir::{Inst, Op, OutputPrimitive, Value};
use heaviside_types::{
    Attribute, AttributeMask, Differences, Error, Features, Stage, Switch, Topology,
};

use super::carrier::{self, LOCATIONS};
use crate::Context;

impl Context<'_, '_> {
    /// Whether the host's stage can emit to a stream.
    pub(super) fn has_stream(&self, stream: u16) -> bool {
        stream == 0
            || self.host_stage() == Stage::Geometry
                && self.b.module().interface.geometry.output == OutputPrimitive::Points
                && self.profile.has(Features::GEOMETRY_STREAMS)
    }

    /// Emits the vertex that the outputs hold, ends the strip, or both.
    pub fn emit_to_stream(&mut self, stream: u16, emits: bool, cuts: bool) -> Result<(), Error> {
        if self.runs_as_compute() {
            self.emit_to_list(stream.into(), emits, cuts);
            return Ok(());
        }
        if !self.has_stream(stream) {
            self.b.report(Differences::DROPPED_OUTPUT);
            return Ok(());
        }
        if emits {
            self.store_vertex()?;
            self.b.emit(Inst::new(Op::EmitVertex, []).with_imm(stream));
        }
        if cuts {
            self.b.emit(Inst::new(Op::EndPrimitive, []).with_imm(stream));
        }
        Ok(())
    }

    /// Sends the input primitive on, with the layer or viewport that the program has set.
    pub fn pass_primitive_through(&mut self) -> Result<(), Error> {
        let own = self.scratch.guest.outputs;
        let copied = self.passed_attributes();
        self.scratch.guest.inputs = self.scratch.guest.inputs.union(&copied);
        if self.host_passes_through(&copied) {
            return self.declare_passthrough(&own, &copied);
        }
        self.scratch.guest.outputs = own.union(&copied);
        for &vertex in OutputPrimitive::passing(self.b.module().interface.geometry.input).1 {
            let vertex = self.b.word(vertex);
            for attribute in copied.iter() {
                let value = self.input_attribute(attribute, vertex)?;
                self.b.set(self.output_variable(attribute), value);
            }
            self.emit_to_stream(0, true, false)?;
        }
        Ok(())
    }

    /// All that arrives is copied, whether the header lists it or not. The header's list has to do
    /// only when the stage before is unknown.
    pub(crate) fn passed_attributes(&mut self) -> AttributeMask {
        let is_linked = self.env.previous_stage_known();
        let is_copied = |&attribute: &Attribute| {
            let arrives = attribute.within(Attribute::POSITION, 4).is_some()
                || if is_linked {
                    self.env.previous_writes(attribute)
                } else {
                    self.scratch.guest.inputs.contains(attribute)
                };
            arrives && !self.env.passthrough_excludes(attribute)
        };
        let vertex_data = Attribute::POINT_SIZE.index()..Attribute::VIEWPORT_MASK.index();
        vertex_data.map(Attribute::from_index).filter(is_copied).collect()
    }

    /// The host's own passthrough can neither change what it copies, nor capture it.
    fn host_passes_through(&mut self, copied: &AttributeMask) -> bool {
        let input = self.b.module().interface.geometry.input;
        self.profile.has(Features::GEOMETRY_PASSTHROUGH)
            && !self.runs_as_compute()
            && matches!(input, Topology::Lines | Topology::Triangles)
            && !copied.iter().any(carrier::is_legacy)
            && self.position_is_unchanged()
            && !self.env.switch(Switch::TransformFeedback)
    }

    fn declare_passthrough(
        &mut self,
        own: &AttributeMask,
        copied: &AttributeMask,
    ) -> Result<(), Error> {
        self.b.module_mut().interface.geometry.passthrough = true;
        for attribute in copied.iter() {
            let is_dead = attribute.within(Attribute::GENERIC, 4 * LOCATIONS).is_some()
                && !self.env.next_reads(attribute);
            if !is_dead && let Some(port) = self.vertex_port(attribute, Self::carrier_of_input)? {
                self.b.module_mut().passthrough.push(port);
            }
        }
        for attribute in [Attribute::LAYER, Attribute::VIEWPORT, Attribute::VIEWPORT_MASK] {
            let value: Value = self.b.get(self.output_variable(attribute));
            match own.contains(attribute).then(|| self.rasterizer_port(attribute)).transpose()? {
                Some(Some(port)) => self.b.output(port, value),
                Some(None) => self.b.report_dropped(attribute),
                None => {}
            }
        }
        Ok(())
    }
}
