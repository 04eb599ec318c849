//! From the guest's attribute addresses to the host's inputs.

use heaviside_ir::{Op, Port, PortKind, Value};
use heaviside_types::plan::layout::Parameter;
use heaviside_types::{
    Attribute, CbufSlot, Differences, Error, Features, Stage, Step, Switch, VertexInput,
};

use super::carrier::{self, LOCATIONS};
use crate::Context;

impl Context<'_, '_> {
    /// An input of any stage but the fragment stage. `vertex` counts within the patch or primitive.
    pub fn input_attribute(&mut self, attribute: Attribute, vertex: Value) -> Result<Value, Error> {
        if self.guest_stage() == Stage::Vertex {
            return Ok(self.vertex_input(attribute));
        }
        if attribute == Attribute::PRIMITIVE_ID {
            return Ok(self.primitive_id());
        }
        if let (Some(axis), Stage::TessEval) =
            (attribute.within(Attribute::TESS_COORD, 2), self.guest_stage())
        {
            return Ok(self.b.input(PortKind::TessCoord.at(axis)));
        }
        let position = attribute.within(Attribute::POSITION, 4);
        if self.runs_as_compute() && (position.is_some() || self.is_supplied(attribute)) {
            return Ok(self.load_from_record(attribute, vertex));
        }
        let port = if let Some(component) = position {
            Some(PortKind::Position.at(component))
        } else if self.is_supplied(attribute) {
            self.vertex_port(attribute, Self::carrier_of_input)?
        } else {
            None
        };
        let Some(port) = port else { return Ok(self.default_value(attribute)) };
        let last = match self.guest_stage() {
            Stage::Geometry => self.b.module().interface.geometry.input.vertices() - 1,
            _ => super::MAX_PATCH_VERTICES - 1,
        };
        let vertex = self.b.as_word(vertex).map_or(vertex, |vertex| self.b.word(vertex.min(last)));
        Ok(self.b.emit(port.inst(Op::Input, [vertex])))
    }

    /// The port by which an attribute passes between two stages that work on vertices, if it does.
    pub(super) fn vertex_port(
        &mut self,
        attribute: Attribute,
        carrier: fn(&mut Self, Attribute) -> Result<u8, Error>,
    ) -> Result<Option<Port>, Error> {
        Ok(if let Some(index) = attribute.within(Attribute::GENERIC, 4 * LOCATIONS) {
            Some(PortKind::Varying.at(index))
        } else if let Some(component) = attribute.within(Attribute::POSITION, 4) {
            Some(PortKind::Position.at(component))
        } else if let Some(index) = attribute.within(Attribute::CLIP_DISTANCE, 8) {
            let fits = u32::from(index) < self.profile.clip_distances;
            self.unless_dropped(PortKind::ClipDistance.at(index), fits)
        } else if attribute == Attribute::POINT_SIZE {
            let fits = self.profile.has(Features::GEOMETRY_POINT_SIZE);
            self.unless_dropped(PortKind::PointSize.into(), fits)
        } else if carrier::is_legacy(attribute)
            || [Attribute::LAYER, Attribute::VIEWPORT].contains(&attribute)
        {
            Some(PortKind::Varying.at(carrier(self, attribute)?))
        } else {
            None
        })
    }

    fn unless_dropped(&mut self, port: Port, fits: bool) -> Option<Port> {
        if !fits {
            self.b.report(Differences::DROPPED_OUTPUT);
        }
        fits.then_some(port)
    }

    /// Whether the hardware moves a varying from the stage before to this one.
    pub(super) fn is_supplied(&mut self, attribute: Attribute) -> bool {
        self.scratch.guest.inputs.contains(attribute) && self.env.previous_writes(attribute)
    }

    /// The index among the generics of the one that brings an attribute.
    pub(super) fn carrier_of_input(&mut self, attribute: Attribute) -> Result<u8, Error> {
        let (vector, component) = (attribute.index() / 4, attribute.index() % 4);
        if let Some((latest, first)) = self.scratch.latest_carrier
            && latest == vector
        {
            return Ok(first + component);
        }
        let index = if self.env.previous_stage_known() {
            carrier::index(&mut |attribute| self.env.previous_writes(attribute), attribute)
        } else {
            let inputs = self.scratch.guest.inputs;
            carrier::index(&mut |attribute| inputs.contains(attribute), attribute)
        }?;
        self.scratch.latest_carrier = Some((vector, index - component));
        Ok(index)
    }

    pub(super) fn default_value(&mut self, attribute: Attribute) -> Value {
        self.b.float(attribute.default_value())
    }

    pub(super) fn primitive_id(&mut self) -> Value {
        let id = match self.options.step {
            None => self.b.input(PortKind::PrimitiveId),
            Some(Step::Fragment) => self.carried_primitive_id(),
            Some(_) => self.scratch.thread.id,
        };
        let is_tessellated = matches!(self.guest_stage(), Stage::TessControl | Stage::TessEval);
        if is_tessellated || !self.env.switch(Switch::QuadsSplit) {
            return id;
        }
        // An id that a geometry program wrote is the guest's already.
        let is_written = self.guest_stage() == Stage::Fragment
            && self.env.previous_stage_known()
            && self.env.previous_writes(Attribute::PRIMITIVE_ID);
        if is_written { id } else { self.b.ushr(id, 1) }
    }

    /// In a plan the host would count other primitives, so the id comes in a generic.
    fn carried_primitive_id(&mut self) -> Value {
        let is_listed = self.scratch.guest.inputs.contains(Attribute::PRIMITIVE_ID);
        match is_listed.then(|| self.carrier_of_input(Attribute::PRIMITIVE_ID)) {
            Some(Ok(index)) => self.b.input(PortKind::FlatVarying.at(index)),
            unfit => {
                self.b.report(unfit.map_or(Differences::empty(), |_| Differences::DROPPED_OUTPUT));
                Value::ZERO
            }
        }
    }

    /// The number of a thread among those of its patch or primitive.
    pub fn invocation_id(&mut self) -> Value {
        if self.runs_as_compute() {
            self.scratch.thread.invocation
        } else {
            self.b.input(PortKind::InvocationId)
        }
    }

    fn vertex_input(&mut self, attribute: Attribute) -> Value {
        let Some(index) = attribute.within(Attribute::GENERIC, 4 * LOCATIONS) else {
            return match attribute {
                Attribute::VERTEX_ID if self.runs_as_compute() => self.scratch.thread.id,
                Attribute::INSTANCE_ID if self.runs_as_compute() => self.scratch.thread.instance,
                Attribute::VERTEX_ID => self.b.input(PortKind::VertexIndex),
                Attribute::INSTANCE_ID => {
                    let (instance, base) =
                        (self.b.input(PortKind::InstanceIndex), self.base_instance());
                    self.b.isub(instance, base)
                }
                _ => self.default_value(attribute),
            };
        };
        let converts = !self.profile.has(Features::SCALED_VERTEX_FORMATS);
        let (kind, conversion) = match self.env.vertex_input(index / 4) {
            VertexInput::Disabled => return self.default_value(attribute),
            input if self.runs_as_compute() => {
                return self.fetch_attribute(index / 4, index % 4, input);
            }
            VertexInput::Sint => (PortKind::SintAttribute, None),
            VertexInput::Uint => (PortKind::UintAttribute, None),
            VertexInput::Sscaled if converts => (PortKind::SintAttribute, Some(Op::SToF)),
            VertexInput::Uscaled if converts => (PortKind::UintAttribute, Some(Op::UToF)),
            _ => (PortKind::Varying, None),
        };
        let value = self.b.input(kind.at(index));
        conversion.map_or(value, |conversion| self.b.op(conversion, [value]))
    }

    /// A host without draw parameters has only the driver's word for it.
    fn base_instance(&mut self) -> Value {
        if self.profile.has(Features::DRAW_PARAMETERS) {
            return self.b.input(PortKind::BaseInstance);
        }
        self.env.driver().draw_parameters().map_or(Value::ZERO, |first| self.b.cbuf(first.plus(4)))
    }

    /// The host's built-in, if it stands in for this word of the driver's constants.
    pub fn draw_parameter(&mut self, slot: CbufSlot) -> Option<Value> {
        let first = self.env.driver().draw_parameters()?;
        let parameters = [
            (PortKind::BaseVertex, Parameter::BaseVertex),
            (PortKind::BaseInstance, Parameter::BaseInstance),
            (PortKind::DrawIndex, Parameter::DrawIndex),
        ];
        let &(kind, parameter) =
            parameters.get(usize::from(slot.offset.checked_sub(first.offset)? / 4))?;
        let is_hosts = self.env.switch(Switch::HostDrawParameters);
        is_hosts.then(|| {
            if self.runs_as_compute() { self.parameter(parameter) } else { self.b.input(kind) }
        })
    }
}
