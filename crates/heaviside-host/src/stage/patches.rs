//! The tessellation stages. A control stage shares its outputs between threads, and stores them at once.

use heaviside_ir::{Op, Port, PortKind, Value};
use heaviside_types::{Attribute, AttributeMask, Error, Stage, Switch};

use crate::Context;

/// No patch of the guest's has more.
pub const MAX_PATCH_VERTICES: u32 = 32;

/// The port of an address among a patch's own attributes.
fn patch_port(attribute: Attribute) -> Option<Port> {
    match attribute.index() {
        level @ 0..4 => Some(PortKind::TessOuter.at(level)),
        level @ 4..6 => Some(PortKind::TessInner.at(level - 4)),
        first @ 6..8 => Some(PortKind::Patch.at(Port::PATCH_WRAP + first - 6)),
        generic @ 8..128 => Some(PortKind::Patch.at(generic - 8)),
        _ => None,
    }
}

impl Context<'_, '_> {
    /// Begins a control stage that writes so many vertices, and these words of `patch` data. The
    /// evaluation stage may read all that the header lists, and Vulkan wants an output for each input.
    pub fn begin_control(&mut self, vertices: u32, patch: AttributeMask) -> Result<(), Error> {
        self.b.module_mut().interface.tessellation.output_vertices = vertices;
        for attribute in self.scratch.guest.outputs.iter() {
            let port = self.control_point_port(attribute)?;
            self.b.module_mut().promised.extend(port.filter(|it| it.kind == PortKind::Varying));
        }
        let patch = patch.iter().filter_map(patch_port);
        self.b.module_mut().promised.extend(patch.filter(|it| it.kind == PortKind::Patch));
        Ok(())
    }

    /// Begins an evaluation stage.
    pub fn begin_evaluation(&mut self) {
        let modes = &mut self.b.module_mut().interface.tessellation;
        // Vulkan's domain has its origin at the upper left, which turns GLSL's winding around.
        modes.clockwise = !self.env.switch(Switch::TessClockwise);
        (modes.domain, modes.spacing) = (self.env.tess_domain(), self.env.tess_spacing());
    }

    /// An output of a control stage, which names a vertex by the lane that writes it.
    pub fn load_control_point(
        &mut self,
        attribute: Attribute,
        vertex: Value,
    ) -> Result<Value, Error> {
        let last = self.b.module().interface.tessellation.output_vertices - 1;
        let (port, vertex) = (self.control_point_port(attribute)?, self.b.umin(vertex, last));
        Ok(port.map_or(Value::ZERO, |port| self.b.emit(port.inst(Op::LoadOutput, [vertex]))))
    }

    /// Writes one of the thread's own vertex.
    pub fn store_control_point(&mut self, attribute: Attribute, value: Value) -> Result<(), Error> {
        let (port, vertex) =
            (self.control_point_port(attribute)?, self.b.input(PortKind::InvocationId));
        if let Some(port) = port {
            self.b.emit(port.inst(Op::Output, [value, vertex]));
        }
        Ok(())
    }

    /// A word of the patch's own data, in either stage.
    pub fn load_patch_word(&mut self, attribute: Attribute) -> Value {
        let op = if self.guest_stage() == Stage::TessControl { Op::LoadOutput } else { Op::Input };
        patch_port(attribute).map_or(Value::ZERO, |port| self.b.emit(port.inst(op, [])))
    }

    /// Writes one.
    pub fn store_patch_word(&mut self, attribute: Attribute, value: Value) {
        if let Some(port) = patch_port(attribute) {
            self.b.output(port, value);
        }
    }

    /// The port of a control stage's output, if it has that output.
    fn control_point_port(&mut self, attribute: Attribute) -> Result<Option<Port>, Error> {
        if self.scratch.guest.outputs.contains(attribute) {
            self.vertex_port(attribute, Self::carrier_of_output)
        } else {
            Ok(None)
        }
    }
}
