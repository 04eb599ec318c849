//! Reads and writes of a stage's inputs and outputs, and the variables of those with a location.
//!
//! Each component of a location is a scalar variable, so that an access is one instruction and
//! stages that are translated apart always agree on the types. On a host that mishandles those, each
//! location is a vector of four in every stage.

use heaviside_ir::{Inst, Op, Port, PortKind, Value};
use heaviside_types::{Attribute, Error, Quirks, Stage};
use spirv::{Decoration, GlslStd450Op as Glsl, Op as Spv, StorageClass};

use crate::assembler::Id;
use crate::builtins::Builtins;
use crate::capabilities::Need;
use crate::direct::type_id;
use crate::feedback::Feedback;
use crate::malformed;
use crate::sweep::Sweep;
use crate::types::{FLOAT, SINT, vector};
use crate::values::Form;

/// The components of all locations.
pub const COMPONENTS: usize = 128;
/// The length of a tessellation stage's inputs, which Vulkan lets be longer than the patch.
const MAX_PATCH_VERTICES: u32 = 32;
/// Vulkan gives patch variables locations of their own, but older validators see them collide with
/// those of vertices. So they count down from here, which leaves room for the built-ins above.
const FIRST_PATCH_LOCATION: u32 = 27;

/// The location and the component of a patch's port. Scalars go in the order of the guest's addresses,
/// since a host need only have room for 120 of the 122. Vectors hold the guest's rows of four.
fn patch_place(index: u8, is_vector: bool) -> (u32, u32) {
    let (count, first) = (PortKind::Patch.count(), if is_vector { 0 } else { Port::PATCH_WRAP });
    let place = u32::from((u16::from(index) + count - u16::from(first)) % count);
    (FIRST_PATCH_LOCATION.checked_sub(place / 4).unwrap_or(place / 4), place % 4)
}

/// Whether a port is an input or an output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Input,
    Output,
}

impl Side {
    pub const fn class(self) -> StorageClass {
        match self {
            Self::Input => StorageClass::Input,
            Self::Output => StorageClass::Output,
        }
    }
}

#[derive(Debug, Default)]
pub struct Ports {
    /// For each component of the inputs, the outputs and the patch: its place in `located`, plus one.
    places: Vec<u16>,
    located: Vec<(PortKind, Id)>,
    /// A bit for each location that has an output.
    pub output_locations: u32,
    /// Components of the position that are written, but not yet stored.
    position: Option<[Id; 4]>,
    /// A bit for each clip distance that the module writes, once that has been asked.
    clip_distances: Option<u8>,
    pub helper: Id,
    pub front_facing: Id,
    pub builtins: Builtins,
    pub feedback: Feedback,
}

impl Ports {
    pub fn reset(&mut self) {
        let Self {
            places,
            located,
            output_locations,
            position,
            clip_distances,
            helper,
            front_facing,
            builtins,
            feedback,
        } = self;
        places.clear();
        places.resize(3 * COMPONENTS, 0);
        located.clear();
        (*output_locations, *position, *helper, *front_facing) = (0, None, 0, 0);
        *clip_distances = None;
        builtins.reset();
        feedback.reset();
    }
}

const fn is_color(kind: PortKind) -> bool {
    matches!(kind, PortKind::Color | PortKind::SintColor | PortKind::UintColor)
}

/// The type of a port's variable.
pub const fn port_type(kind: PortKind) -> Id {
    match kind {
        PortKind::SintAttribute | PortKind::SintColor => SINT,
        _ => type_id(kind.ty()),
    }
}

impl Sweep<'_> {
    /// Fails unless the stage has the port.
    pub fn check_port(&self, port: Port, side: Side) -> Result<(), Error> {
        let (allowed, role) = match side {
            Side::Input => (port.kind.is_input_of(self.stage), "input"),
            Side::Output => (port.kind.is_output_of(self.stage), "output"),
        };
        if allowed && u16::from(port.index) < port.kind.count() {
            return Ok(());
        }
        Err(malformed(format!("a {} stage has no {role} {port}", self.stage)))
    }

    /// How many vertices the per-vertex ports of one side have.
    pub fn vertex_count(&self, side: Side) -> u32 {
        match (side, self.stage) {
            (Side::Output, _) => self.interface.tessellation.output_vertices.max(1),
            (Side::Input, Stage::Geometry) => self.interface.geometry.input.vertices(),
            (Side::Input, _) => MAX_PATCH_VERTICES,
        }
    }

    /// The variable of a port that has a location.
    pub fn located(&mut self, port: Port, side: Side) -> Result<Id, Error> {
        if self.is_vector(port, side) {
            self.located_vector(port, side)
        } else {
            self.own_variable(port, side)
        }
    }

    /// The variable of a whole location, which is interpolated as the first of its ports to be used.
    fn located_vector(&mut self, port: Port, side: Side) -> Result<Id, Error> {
        let mut first = port.kind.at(port.index & !3);
        self.check_port(port, side)?;
        if !is_color(port.kind) && port.kind != PortKind::Patch {
            self.reflect(Attribute::GENERIC.plus(port.index), side);
            let place = self.ports.places[side as usize * COMPONENTS + usize::from(first.index)];
            let declared = self.ports.located.get(usize::from(place).wrapping_sub(1));
            first.kind = declared.map_or(first.kind, |&(kind, _)| kind);
        }
        self.own_variable(first, side)
    }

    #[inline]
    fn own_variable(&mut self, port: Port, side: Side) -> Result<Id, Error> {
        let table = if port.kind == PortKind::Patch { 2 } else { side as usize };
        let place = table * COMPONENTS + usize::from(port.index) % COMPONENTS;
        match self.ports.located.get(usize::from(self.ports.places[place]).wrapping_sub(1)) {
            Some(&(kind, variable)) if kind == port.kind => Ok(variable),
            Some(_) => {
                Err(malformed(format!("{port} shares its place with a port of another kind")))
            }
            None => {
                let variable = self.declare_located(port, side)?;
                self.ports.located.push((port.kind, variable));
                self.ports.places[place] = self.ports.located.len() as u16;
                Ok(variable)
            }
        }
    }

    /// Declares the outputs that the next stage may read, whether or not they are written.
    pub fn declare_promised_outputs(&mut self) -> Result<(), Error> {
        self.module.promised.iter().try_for_each(|&port| self.located(port, Side::Output).map(drop))
    }

    fn declare_located(&mut self, port: Port, side: Side) -> Result<Id, Error> {
        self.check_port(port, side)?;
        let mut ty = port_type(port.kind);
        let is_vector = self.is_vector(port, side);
        if is_vector {
            ty = vector(ty, 4);
        }
        if port.kind.is_per_vertex(self.stage, side == Side::Output) {
            ty = self.asm.array(ty, self.vertex_count(side));
        }
        let variable = self.asm.id();
        let (mut location, mut component) = (u32::from(port.index / 4), u32::from(port.index % 4));
        self.asm.variable(variable, side.class(), ty);
        match port.kind {
            PortKind::Patch => {
                self.asm.decorate(variable, Decoration::Patch, []);
                (location, component) = patch_place(port.index, is_vector);
            }
            PortKind::Color | PortKind::SintColor | PortKind::UintColor => {
                if self.is_blend_source(port) {
                    self.asm.decorate(variable, Decoration::Index, [location]);
                    location = 0;
                }
            }
            kind => {
                match kind {
                    PortKind::FlatVarying => self.asm.decorate(variable, Decoration::Flat, []),
                    PortKind::LinearVarying => {
                        self.asm.decorate(variable, Decoration::NoPerspective, []);
                    }
                    _ => {}
                }
                self.ports.output_locations |= u32::from(side == Side::Output) << location;
                if !is_vector {
                    self.reflect(Attribute::GENERIC.plus(port.index), side);
                }
            }
        }
        self.occupancy.add(port.kind, side, location, if is_vector { 4 } else { 1 });
        self.locate(variable, location, component);
        Ok(variable)
    }

    #[inline]
    pub fn locate(&mut self, variable: Id, location: u32, component: u32) {
        self.asm.decorate(variable, Decoration::Location, [location]);
        if component != 0 {
            self.asm.decorate(variable, Decoration::Component, [component]);
        }
    }

    pub fn reflect(&mut self, attribute: Attribute, side: Side) {
        match side {
            Side::Input => self.reflection.inputs.insert(attribute),
            Side::Output => self.reflection.outputs.insert(attribute),
        }
    }

    /// The two sources of a dual-source blend are vectors, because Mesa 22.3 mixes up their components
    /// if each is a variable.
    fn is_blend_source(&self, port: Port) -> bool {
        self.interface.dual_source && is_color(port.kind) && port.index < 8
    }

    /// Whether a port is a component of a vector, and not a variable of its own.
    #[inline]
    pub fn is_vector(&self, port: Port, side: Side) -> bool {
        self.is_blend_source(port)
            || self.profile.quirks.contains(Quirks::VECTOR_VARYINGS)
                && matches!(
                    port.kind,
                    PortKind::Varying
                        | PortKind::FlatVarying
                        | PortKind::LinearVarying
                        | PortKind::Patch
                )
                && (self.stage, side) != (Stage::Vertex, Side::Input)
    }

    /// A pointer to a port, of a vertex if the port is per vertex.
    #[inline]
    fn port_pointer(&mut self, port: Port, side: Side, vertex: Value) -> Result<Id, Error> {
        let vertex = vertex.present().map(|vertex| self.int(vertex));
        if vertex.is_some() != port.kind.is_per_vertex(self.stage, side == Side::Output) {
            return Err(malformed(format!("{port} is accessed with the wrong operands")));
        }
        if !port.kind.is_located() {
            return self.builtin_pointer(port, side, vertex);
        }
        if self.is_vector(port, side) {
            let (whole, ty) = (self.located_vector(port, side)?, port_type(port.kind));
            let component = self.asm.uint(u32::from(port.index % 4));
            return Ok(match vertex {
                Some(vertex) => self.asm.element(side.class(), ty, [whole, vertex, component]),
                None => self.asm.element(side.class(), ty, [whole, component]),
            });
        }
        let variable = self.own_variable(port, side)?;
        Ok(match vertex {
            Some(vertex) => self.asm.element(side.class(), FLOAT, [variable, vertex]),
            None => variable,
        })
    }

    fn load_port(&mut self, value: Value, inst: &Inst, side: Side) -> Result<(), Error> {
        let port = Port::of(inst);
        let (ty, pointer) = (port_type(port.kind), self.port_pointer(port, side, inst.args[0])?);
        let id = self.asm.op(Spv::Load, ty, [pointer]);
        self.define_word(value, ty, id);
        Ok(())
    }

    pub fn input(&mut self, value: Value, inst: &Inst) -> Result<(), Error> {
        let port = Port::of(inst);
        if !port.kind.is_located()
            && let Some(id) = self.builtin_value(port)?
        {
            self.define_word(value, port_type(port.kind), id);
            return Ok(());
        }
        self.load_port(value, inst, Side::Input)
    }

    pub fn load_output(&mut self, value: Value, inst: &Inst) -> Result<(), Error> {
        self.load_port(value, inst, Side::Output)
    }

    pub fn interpolate(&mut self, value: Value, inst: &Inst) -> Result<(), Error> {
        let port = Port::of(inst);
        if !port.kind.is_located() {
            return Err(malformed(format!("{port} cannot be interpolated")));
        }
        self.asm.need(Need::InterpolationFunction);
        let variable = self.port_pointer(port, Side::Input, Value::NONE)?;
        let id = if inst.args[0] == Value::NONE {
            self.asm.glsl(Glsl::InterpolateAtCentroid, FLOAT, [variable])
        } else {
            let offset = self.compose(FLOAT, &inst.args[..2]);
            self.asm.glsl(Glsl::InterpolateAtOffset, FLOAT, [variable, offset])
        };
        self.define(value, Form::Float, id);
        Ok(())
    }

    pub fn output(&mut self, inst: &Inst) -> Result<(), Error> {
        let (port, [value, vertex, _]) = (Port::of(inst), inst.args);
        let mut id = self.get(value, Form::of(port.kind.ty()));
        self.store_feedback_copies(port, id);
        if port.kind == PortKind::Position && self.stage != Stage::TessControl {
            self.builtin(port, Side::Output)?;
            self.ports.position.get_or_insert_default()[usize::from(port.index)] = id;
            return Ok(());
        }
        if port.kind == PortKind::SintColor {
            id = self.asm.bitcast(SINT, id);
        }
        let pointer = self.port_pointer(port, Side::Output, vertex)?;
        self.asm.code.put(Spv::Store, [pointer, id]);
        if is_color(port.kind) {
            self.reflection.color_mask |= 1 << port.index;
        } else if port.kind == PortKind::ClipDistance && self.stage == Stage::Geometry {
            self.clear_skipped_clip_distances(port);
        }
        Ok(())
    }

    /// Vulkan clips by every element of the array, and emitting a vertex leaves them all undefined. So
    /// those that the module never writes are cleared along with the last one.
    fn clear_skipped_clip_distances(&mut self, stored: Port) {
        let written = *self.ports.clip_distances.get_or_insert_with(|| {
            let outputs = self.function.insts().iter().filter(|inst| inst.op == Op::Output);
            let distances = outputs.map(Port::of).filter(|port| port.kind == stored.kind);
            distances.fold(0, |written, port| written | 1 << (port.index % 8))
        });
        if written >> stored.index != 1 {
            return;
        }
        let variable = self.ports.builtins.variable(stored.kind, Side::Output);
        for skipped in (0..stored.index).filter(|index| written >> index & 1 == 0) {
            let (index, zero) = (self.asm.uint(skipped.into()), self.asm.constant(FLOAT, 0));
            let pointer = self.asm.element(StorageClass::Output, FLOAT, [variable, index]);
            self.asm.code.put(Spv::Store, [pointer, zero]);
        }
    }

    /// Stores the position, before its block ends or anything can see it. Waiting lets its four
    /// components go in one store.
    #[inline]
    pub fn flush_position(&mut self) {
        if self.ports.position.is_some() {
            self.store_position();
        }
    }

    fn store_position(&mut self) {
        let components = self.ports.position.take().unwrap_or_default();
        let variable = self.ports.builtins.variable(PortKind::Position, Side::Output);
        if !components.contains(&0) {
            let whole = self.asm.op(Spv::CompositeConstruct, vector(FLOAT, 4), components);
            return self.asm.code.put(Spv::Store, [variable, whole]);
        }
        for (index, id) in (0..).zip(components).filter(|&(_, id)| id != 0) {
            let index = self.asm.uint(index);
            let pointer = self.asm.element(StorageClass::Output, FLOAT, [variable, index]);
            self.asm.code.put(Spv::Store, [pointer, id]);
        }
    }
}
