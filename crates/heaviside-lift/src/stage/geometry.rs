//! The geometry stage: its modes, its vertices, and passthrough.

use heaviside_ir::{Geometry, Inst, Op, OutputPrimitive, Value};
use heaviside_isa::header::OutputTopology;
use heaviside_types::{
    Attribute, AttributeMask, Differences, Error, ErrorKind, Features, Stage, Switch, Topology,
};

use super::carrier::{self, LOCATIONS};
use crate::fault::Lifted;
use crate::lifter::Lifter;
use crate::variables;

const MOST_INVOCATIONS: u32 = 32;
const MOST_VERTICES: u32 = 1024;

impl Lifter<'_, '_> {
    pub(super) fn geometry_modes(&mut self) -> Result<(), Error> {
        let input = self.env.topology();
        let (output, max_vertices) = match self.header.output_topology() {
            _ if self.header.is_passthrough() => {
                let (output, vertices) = OutputPrimitive::passing(input);
                (output, vertices.len() as u32)
            }
            Some(OutputTopology::Points) => {
                (OutputPrimitive::Points, self.header.max_output_vertices())
            }
            Some(OutputTopology::LineStrip) => {
                (OutputPrimitive::LineStrip, self.header.max_output_vertices())
            }
            Some(OutputTopology::TriangleStrip) => {
                (OutputPrimitive::TriangleStrip, self.header.max_output_vertices())
            }
            None => {
                return Err(Error::new(
                    ErrorKind::InvalidCode,
                    "the header names no output topology",
                ));
            }
        };
        let invocations = self.header.threads_per_primitive().max(1);
        if invocations > MOST_INVOCATIONS || max_vertices > MOST_VERTICES {
            return Err(Error::new(
                ErrorKind::InvalidCode,
                "the header asks for over 32 invocations or 1024 vertices",
            ));
        }
        self.b.module_mut().interface.geometry = Geometry {
            input,
            output,
            max_vertices: max_vertices.max(1),
            invocations,
            passthrough: false,
        };
        Ok(())
    }

    /// Whether the host's stage can emit to a stream.
    pub(super) fn has_stream(&self, stream: u16) -> bool {
        stream == 0
            || self.stage == Stage::Geometry
                && self.b.module().interface.geometry.output == OutputPrimitive::Points
                && self.profile.has(Features::GEOMETRY_STREAMS)
    }

    /// Emits the vertex that the outputs hold, ends the strip, or both.
    pub(crate) fn emit_to_stream(&mut self, stream: u16, emits: bool, cuts: bool) -> Lifted {
        if !self.has_stream(stream) {
            self.b.report(Differences::DROPPED_OUTPUT);
            return Ok(());
        }
        if emits {
            self.store_vertex(self.io.outputs)?;
            self.b.emit(Inst::new(Op::EmitVertex, []).with_imm(stream));
        }
        if cuts {
            self.b.emit(Inst::new(Op::EndPrimitive, []).with_imm(stream));
        }
        Ok(())
    }

    /// Sends the input primitive on, with the layer or viewport that the program has set.
    pub(super) fn pass_primitive_through(&mut self) -> Lifted {
        let own = self.io.outputs;
        let copied = self.passed_attributes();
        self.io.inputs = self.io.inputs.union(&copied);
        if self.host_passes_through(&copied) {
            return self.declare_passthrough(&own, &copied);
        }
        self.io.outputs = own.union(&copied);
        for &vertex in OutputPrimitive::passing(self.b.module().interface.geometry.input).1 {
            let vertex = self.b.word(vertex);
            for attribute in copied.iter() {
                let value = self.input_attribute(attribute, vertex)?;
                self.b.set(variables::output(attribute), value);
            }
            self.emit_to_stream(0, true, false)?;
        }
        Ok(())
    }

    /// All that arrives is copied, whether the header lists it or not. The header's list has to do
    /// only when the stage before is unknown.
    fn passed_attributes(&mut self) -> AttributeMask {
        let is_linked = self.env.previous_stage_known();
        let is_copied = |&attribute: &Attribute| {
            let arrives = attribute.within(Attribute::POSITION, 4).is_some()
                || if is_linked {
                    self.env.previous_writes(attribute)
                } else {
                    self.io.inputs.contains(attribute)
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
            && matches!(input, Topology::Lines | Topology::Triangles)
            && !copied.iter().any(carrier::is_legacy)
            && self.position_is_unchanged()
            && !self.env.switch(Switch::TransformFeedback)
    }

    fn declare_passthrough(&mut self, own: &AttributeMask, copied: &AttributeMask) -> Lifted {
        self.b.module_mut().interface.geometry.passthrough = true;
        for attribute in copied.iter() {
            let is_dead = attribute.within(Attribute::GENERIC, 4 * LOCATIONS).is_some()
                && !self.env.next_reads(attribute);
            if !is_dead && let Some(port) = self.vertex_port(attribute, Self::carrier_of_input)? {
                self.b.module_mut().passthrough.push(port);
            }
        }
        for attribute in [Attribute::LAYER, Attribute::VIEWPORT, Attribute::VIEWPORT_MASK] {
            let value: Value = self.b.get(variables::output(attribute));
            match own.contains(attribute).then(|| self.rasterizer_port(attribute)).transpose()? {
                Some(Some(port)) => self.b.output(port, value),
                Some(None) => self.b.report(Differences::DROPPED_OUTPUT),
                None => {}
            }
        }
        Ok(())
    }
}
