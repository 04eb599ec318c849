//! The ports that have no location: built-in variables and the sizes of a launch.
//!
//! Those of a vertex, where a stage sees several, are in a block that is the same in every stage.

use heaviside_ir::{Port, PortKind};
use heaviside_types::{
    Attribute, Error, Essentials, Features, SpirvVersion, Stage, Traits, specialization,
};
use spirv::{BuiltIn, Decoration, Op as Spv};

use crate::assembler::Id;
use crate::capabilities::Need;
use crate::ports::{Side, port_type};
use crate::sweep::Sweep;
use crate::types::{FLOAT, UINT, vector};
use crate::unsupported;

/// The members of a vertex's block.
const MEMBERS: [PortKind; 3] = [PortKind::Position, PortKind::PointSize, PortKind::ClipDistance];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Shape {
    Scalar,
    Vector,
    Array,
}

/// The built-in behind a port, its shape, and the first attribute that the guest has for it.
const fn describe(kind: PortKind) -> Option<(BuiltIn, Shape, Option<Attribute>)> {
    use {Attribute as A, BuiltIn as B, PortKind as P, Shape::*};
    Some(match kind {
        P::Position => (B::Position, Vector, Some(A::POSITION)),
        P::PointSize => (B::PointSize, Scalar, Some(A::POINT_SIZE)),
        P::ClipDistance => (B::ClipDistance, Array, Some(A::CLIP_DISTANCE)),
        P::TessOuter => (B::TessLevelOuter, Array, None),
        P::TessInner => (B::TessLevelInner, Array, None),
        P::TessCoord => (B::TessCoord, Vector, Some(A::TESS_COORD)),
        P::FragCoord => (B::FragCoord, Vector, Some(A::POSITION)),
        P::PointCoord => (B::PointCoord, Vector, Some(A::POINT_COORD)),
        P::SamplePosition => (B::SamplePosition, Vector, None),
        P::Depth => (B::FragDepth, Scalar, None),
        P::SampleMask => (B::SampleMask, Array, None),
        P::SampleId => (B::SampleId, Scalar, None),
        P::Layer => (B::Layer, Scalar, Some(A::LAYER)),
        P::Viewport => (B::ViewportIndex, Scalar, Some(A::VIEWPORT)),
        P::ViewportMask => (B::ViewportMaskNV, Array, Some(A::VIEWPORT_MASK)),
        P::PrimitiveId => (B::PrimitiveId, Scalar, Some(A::PRIMITIVE_ID)),
        P::VertexIndex => (B::VertexIndex, Scalar, Some(A::VERTEX_ID)),
        P::InstanceIndex => (B::InstanceIndex, Scalar, Some(A::INSTANCE_ID)),
        P::BaseVertex => (B::BaseVertex, Scalar, None),
        P::BaseInstance => (B::BaseInstance, Scalar, None),
        P::DrawIndex => (B::DrawIndex, Scalar, None),
        P::InvocationId => (B::InvocationId, Scalar, None),
        P::PatchVertices => (B::PatchVertices, Scalar, None),
        P::LocalId => (B::LocalInvocationId, Vector, None),
        P::LocalIndex => (B::LocalInvocationIndex, Scalar, None),
        P::WorkgroupId => (B::WorkgroupId, Vector, None),
        P::SubgroupLane => (B::SubgroupLocalInvocationId, Scalar, None),
        P::SubgroupId => (B::SubgroupId, Scalar, None),
        P::SubgroupSize => (B::SubgroupSize, Scalar, None),
        _ => return None,
    })
}

fn shape(kind: PortKind) -> Shape {
    describe(kind).map_or(Shape::Array, |(_, shape, _)| shape)
}

#[derive(Debug, Default)]
pub struct Builtins {
    /// In order of first use. A module has a handful.
    used: Vec<Used>,
    /// The variable that holds the vertices' blocks, on each side.
    blocks: [Id; 2],
    /// The specialization constants of the workgroup's size, or 0.
    workgroup_size: [Id; 3],
}

#[derive(Clone, Copy, Debug)]
struct Used {
    kind: PortKind,
    side: Side,
    /// Its variable, or that of its block.
    variable: Id,
    /// A bit for each index that is accessed.
    indices: u32,
    /// The latest load of a whole vector, and the block that holds it.
    loaded: (Id, Id),
}

impl Builtins {
    pub fn reset(&mut self) {
        let Self { used, blocks, workgroup_size } = self;
        used.clear();
        (*blocks, *workgroup_size) = ([0; 2], [0; 3]);
    }

    fn place(&self, kind: PortKind, side: Side) -> Option<usize> {
        self.used.iter().position(|used| used.kind == kind && used.side == side)
    }

    /// The components that the members of a vertex's block take up, as far as they are used.
    pub fn vertex_components(&self, side: Side) -> u32 {
        let components =
            self.used.iter().filter(|used| used.side == side).map(|used| match used.kind {
                PortKind::Position => 4,
                PortKind::PointSize | PortKind::ClipDistance => {
                    u32::BITS - used.indices.leading_zeros()
                }
                _ => 0,
            });
        components.sum()
    }

    /// The variable of a port, or 0 if it is not used.
    pub fn variable(&self, kind: PortKind, side: Side) -> Id {
        self.place(kind, side).map_or(0, |place| self.used[place].variable)
    }
}

impl Sweep<'_> {
    /// Declares the specialization constants, if the module has any.
    pub fn specialize(&mut self) {
        if !self.interface.specialized {
            return;
        }
        self.reflection.traits |= Traits::SPECIALIZED;
        let mut declare = |number: u32| {
            let id = self.asm.constant_of(Spv::SpecConstant, UINT, &[1]);
            self.asm.decorate(id, Decoration::SpecId, [number]);
            id
        };
        let lengths = [specialization::SHARED_WORDS, specialization::LOCAL_WORDS].map(&mut declare);
        if self.stage == Stage::Compute {
            let size = specialization::WORKGROUP_SIZE.map(declare);
            let whole = self.asm.constant_of(Spv::SpecConstantComposite, vector(UINT, 3), &size);
            self.asm.decorate(whole, Decoration::BuiltIn, [BuiltIn::WorkgroupSize as u32]);
            self.ports.builtins.workgroup_size = size;
        }
        self.specialize_lengths(lengths);
    }

    /// Notes an access to a port, and gives the port's place among those used.
    pub fn builtin(&mut self, port: Port, side: Side) -> Result<usize, Error> {
        self.check_port(port, side)?;
        let Port { kind, index } = port;
        if kind == PortKind::ClipDistance && u32::from(index) >= self.profile.clip_distances {
            return Err(unsupported("the host has too few clip distances"));
        }
        if (kind, self.stage) == (PortKind::PrimitiveId, Stage::Fragment)
            && !self.profile.has(Features::GEOMETRY_STAGE)
            && !self.profile.essentials.contains(Essentials::TESSELLATION)
        {
            return Err(unsupported("a primitive id needs a host with geometry or tessellation"));
        }
        // The guest has no attribute for the third tessellation coordinate.
        if let Some((_, _, Some(first))) = describe(kind)
            && port != PortKind::TessCoord.at(2)
        {
            self.reflect(first.plus(index), side);
        }
        let builtins = &mut self.ports.builtins;
        let place = builtins.place(kind, side).unwrap_or(builtins.used.len());
        if place == builtins.used.len() {
            let mut variable = self.asm.id();
            if kind.is_per_vertex(self.stage, side == Side::Output) {
                let block = &mut builtins.blocks[side as usize];
                if *block == 0 {
                    *block = variable;
                }
                variable = *block;
            }
            builtins.used.push(Used { kind, side, variable, indices: 0, loaded: (0, 0) });
        }
        builtins.used[place].indices |= 1 << index;
        Ok(place)
    }

    /// The value of an input that is not read through a pointer of its own.
    pub fn builtin_value(&mut self, port: Port) -> Result<Option<Id>, Error> {
        self.check_port(port, Side::Input)?;
        let index = usize::from(port.index);
        let (specialized, fixed) = match port.kind {
            PortKind::WorkgroupSize => {
                (self.ports.builtins.workgroup_size[index], self.interface.workgroup_size[index])
            }
            PortKind::PushConstant => return self.push_constant(port.index).map(Some),
            PortKind::ScaleMark => return self.scale_mark(port.index).map(Some),
            PortKind::SharedWords => (self.memory.lengths[0], self.interface.shared_words),
            PortKind::LocalWords => (self.memory.lengths[1], self.interface.local_words),
            kind if shape(kind) == Shape::Vector && !kind.is_per_vertex(self.stage, false) => {
                let (place, ty) = (self.builtin(port, Side::Input)?, port_type(kind));
                let used = &mut self.ports.builtins.used[place];
                if used.loaded.1 != self.flow.block {
                    let whole = vector(ty, kind.count().into());
                    used.loaded = (self.asm.op(Spv::Load, whole, [used.variable]), self.flow.block);
                }
                return Ok(Some(self.asm.extract(ty, used.loaded.0, index)));
            }
            _ => return Ok(None),
        };
        Ok(Some(if specialized != 0 { specialized } else { self.asm.uint(fixed) }))
    }

    pub fn builtin_pointer(
        &mut self,
        port: Port,
        side: Side,
        vertex: Option<Id>,
    ) -> Result<Id, Error> {
        let place = self.builtin(port, side)?;
        let variable = self.ports.builtins.used[place].variable;
        let (ty, class) = (port_type(port.kind), side.class());
        let indexed = shape(port.kind) != Shape::Scalar;
        let index = indexed.then(|| self.asm.uint(port.index.into()));
        let member = MEMBERS.iter().position(|&member| member == port.kind).unwrap_or(0) as u32;
        Ok(match (vertex, index) {
            (None, None) => variable,
            (None, Some(index)) => self.asm.element(class, ty, [variable, index]),
            (Some(vertex), None) => {
                let path = [variable, vertex, self.asm.uint(member)];
                self.asm.element(class, ty, path)
            }
            (Some(vertex), Some(index)) => {
                let path = [variable, vertex, self.asm.uint(member), index];
                self.asm.element(class, ty, path)
            }
        })
    }

    pub fn declare_builtins(&mut self) {
        for place in 0..self.ports.builtins.used.len() {
            let used = self.ports.builtins.used[place];
            self.note_builtin(used.kind, used.side);
            if !used.kind.is_per_vertex(self.stage, used.side == Side::Output) {
                self.declare_builtin(used);
            }
        }
        for side in [Side::Input, Side::Output] {
            if self.ports.builtins.blocks[side as usize] != 0 {
                self.declare_vertex_blocks(side);
            }
        }
    }

    fn declare_builtin(&mut self, Used { kind, side, variable, indices, .. }: Used) {
        let (scalar, used_length) = (port_type(kind), u32::BITS - indices.leading_zeros());
        let Some((builtin, shape, _)) = describe(kind) else { return };
        let clips = kind == PortKind::ClipDistance;
        let ty = match shape {
            Shape::Scalar | Shape::Vector => vector(scalar, kind.count().into()),
            Shape::Array if clips => self.asm.array(scalar, used_length),
            Shape::Array => self.asm.array(scalar, kind.count().into()),
        };
        if clips && side == Side::Output && indices.count_ones() != used_length {
            // Vulkan clips by every element of the array, so those that are skipped must be zero.
            let zeros = self.asm.constant_of(Spv::ConstantNull, ty, &[]);
            let pointer = self.asm.pointer(side.class(), ty);
            self.asm.globals.put(Spv::Variable, [pointer, variable, side.class() as u32, zeros]);
            self.asm.interface.push(variable);
        } else {
            self.asm.variable(variable, side.class(), ty);
        }
        self.asm.decorate(variable, Decoration::BuiltIn, [builtin as u32]);
        let decoration = match kind {
            PortKind::Position => Decoration::Invariant,
            PortKind::TessOuter | PortKind::TessInner => Decoration::Patch,
            _ if (self.stage, side, scalar) == (Stage::Fragment, Side::Input, UINT) => {
                Decoration::Flat
            }
            _ => return,
        };
        self.asm.decorate(variable, decoration, []);
    }

    fn declare_vertex_blocks(&mut self, side: Side) {
        let variable = self.ports.builtins.blocks[side as usize];
        let mut count = if self.profile.clip_distances == 0 { 2 } else { 3 };
        let mut distances = self.profile.clip_distances.clamp(1, 8);
        if self.module.passthrough.iter().any(|port| MEMBERS.contains(&port.kind)) {
            // The host copies the whole block, so it must end with what the stage before has written.
            self.asm.decorate(variable, Decoration::PassthroughNV, []);
            let places = MEMBERS.map(|member| self.ports.builtins.place(member, side));
            count = places.iter().rposition(Option::is_some).map_or(1, |last| last + 1);
            if let Some(place) = places[2] {
                distances = u32::BITS - self.ports.builtins.used[place].indices.leading_zeros();
            }
        }
        let types = [vector(FLOAT, 4), FLOAT, self.asm.array(FLOAT, distances)];
        let block = self.asm.declare(Spv::TypeStruct, &types[..count]);
        self.asm.decorate(block, Decoration::Block, []);
        for (member, (builtin, ..)) in (0..count as u32).zip(MEMBERS.into_iter().flat_map(describe))
        {
            self.asm.decorate_member((block, member), Decoration::BuiltIn, [builtin as u32]);
        }
        if side == Side::Output {
            self.asm.decorate_member((block, 0), Decoration::Invariant, []);
        }
        let array = self.asm.array(block, self.vertex_count(side));
        self.asm.variable(variable, side.class(), array);
    }

    /// Notes the capabilities and traits that come with a built-in.
    fn note_builtin(&mut self, kind: PortKind, side: Side) {
        use PortKind as P;
        let core_layers = self.profile.spirv >= SpirvVersion::V1_5;
        let before_geometry = matches!(self.stage, Stage::Vertex | Stage::TessEval);
        let has_geometry = self.profile.has(Features::GEOMETRY_STAGE);
        let needs: &[Need] = match kind {
            P::ClipDistance => &[Need::ClipDistance],
            P::PointSize if self.stage == Stage::Geometry => &[Need::GeometryPointSize],
            P::PointSize if self.stage != Stage::Vertex => &[Need::TessellationPointSize],
            P::SampleId | P::SamplePosition => &[Need::SampleRateShading],
            P::Layer if has_geometry && !before_geometry => &[Need::Geometry],
            P::Layer if core_layers => &[Need::ShaderLayer],
            P::Layer => &[Need::ShaderViewportIndexLayerEXT],
            P::Viewport if !before_geometry => &[Need::MultiViewport],
            P::Viewport if core_layers => &[Need::ShaderViewportIndex, Need::MultiViewport],
            P::Viewport => &[Need::ShaderViewportIndexLayerEXT, Need::MultiViewport],
            P::ViewportMask => &[Need::ShaderViewportMaskNV],
            // A fragment stage needs one of these two capabilities, though it has neither stage.
            P::PrimitiveId if self.stage == Stage::Fragment && has_geometry => &[Need::Geometry],
            P::PrimitiveId if self.stage == Stage::Fragment => &[Need::Tessellation],
            P::BaseVertex | P::BaseInstance | P::DrawIndex => &[Need::DrawParameters],
            P::SubgroupLane | P::SubgroupId | P::SubgroupSize => &[Need::GroupNonUniform],
            _ => &[],
        };
        needs.iter().for_each(|&need| self.asm.need(need));
        self.reflection.traits |= match kind {
            P::Depth => Traits::WRITES_DEPTH,
            P::SampleMask if side == Side::Output => Traits::WRITES_SAMPLE_MASK,
            P::SampleId | P::SamplePosition => Traits::PER_SAMPLE,
            P::BaseVertex | P::BaseInstance | P::DrawIndex => Traits::DRAW_PARAMETERS,
            P::SubgroupLane | P::SubgroupId | P::SubgroupSize => Traits::SUBGROUPS,
            _ => Traits::empty(),
        };
    }
}
