//! The inputs and outputs of a stage, as the host has them.

use crate::{Inst, Op, Ty};

named_enum! {
    /// A family of 32-bit inputs or outputs. Unless it says otherwise, the index is a component.
    pub enum PortKind {
        /// A float at location `index / 4`, component `index % 4`. In a fragment stage it is
        /// interpolated with perspective.
        Varying = 0 "varying",
        /// The same in a fragment stage, from the provoking vertex.
        FlatVarying = 1 "flat_varying",
        /// The same, interpolated on the screen.
        LinearVarying = 2 "linear_varying",
        /// A vertex input of signed integers, placed likewise.
        SintAttribute = 3 "sint_attribute",
        /// A vertex input of unsigned integers.
        UintAttribute = 4 "uint_attribute",
        /// A float of the whole patch, placed likewise among the patch's own locations. The guest has
        /// port 0 at 0x20, and [the last two](Port::PATCH_WRAP) just before it.
        Patch = 5 "patch",
        /// Component `index % 4` of colour target `index / 4`, which holds floats.
        Color = 6 "color",
        /// The same for signed integers.
        SintColor = 7 "sint_color",
        /// The same for unsigned integers.
        UintColor = 8 "uint_color",
        /// The clip-space position.
        Position = 9 "position",
        /// The size of a point.
        PointSize = 10 "point_size",
        /// A clip distance.
        ClipDistance = 11 "clip_distance",
        /// An outer tessellation level.
        TessOuter = 12 "tess_outer",
        /// An inner tessellation level.
        TessInner = 13 "tess_inner",
        /// The place within the tessellated domain.
        TessCoord = 14 "tess_coord",
        /// The fragment's window position, depth and 1/w.
        FragCoord = 15 "frag_coord",
        /// The place within a point.
        PointCoord = 16 "point_coord",
        /// The sample's place within its pixel, from 0 to 1.
        SamplePosition = 17 "sample_position",
        /// The fragment's depth, as an output.
        Depth = 18 "depth",
        /// The samples covered, or as an output those kept.
        SampleMask = 19 "sample_mask",
        /// The sample's number.
        SampleId = 20 "sample_id",
        /// The render target layer.
        Layer = 21 "layer",
        /// The viewport's index.
        Viewport = 22 "viewport",
        /// The set of viewports, as an output.
        ViewportMask = 23 "viewport_mask",
        /// The primitive's number.
        PrimitiveId = 24 "primitive_id",
        /// The vertex's number, with the base vertex.
        VertexIndex = 25 "vertex_index",
        /// The instance's number, with the base instance.
        InstanceIndex = 26 "instance_index",
        /// The draw's base vertex.
        BaseVertex = 27 "base_vertex",
        /// The draw's base instance.
        BaseInstance = 28 "base_instance",
        /// The draw's number.
        DrawIndex = 29 "draw_index",
        /// The invocation's number within its patch or primitive.
        InvocationId = 30 "invocation_id",
        /// The vertices of the input patch.
        PatchVertices = 31 "patch_vertices",
        /// The thread's place in its workgroup.
        LocalId = 32 "local_id",
        /// The same as one number, with x running fastest.
        LocalIndex = 33 "local_index",
        /// The workgroup's place in the dispatch.
        WorkgroupId = 34 "workgroup_id",
        /// The workgroup's size, where that is a specialization constant.
        WorkgroupSize = 35 "workgroup_size",
        /// The words of shared memory, where that is a specialization constant.
        SharedWords = 36 "shared_words",
        /// The words of local memory, likewise.
        LocalWords = 37 "local_words",
        /// The thread's place in the host's subgroup.
        SubgroupLane = 38 "subgroup_lane",
        /// Word `index` of the push constants.
        PushConstant = 39 "push_constant",
        /// The host subgroup's place in its workgroup.
        SubgroupId = 40 "subgroup_id",
        /// The lanes of the host's subgroup.
        SubgroupSize = 41 "subgroup_size",
    }
}

impl PortKind {
    /// The type in which the host reads or writes it.
    #[inline]
    pub const fn ty(self) -> Ty {
        match self {
            Self::SintAttribute | Self::UintAttribute | Self::SintColor | Self::UintColor => {
                Ty::I32
            }
            _ if self as u8 <= Self::Depth as u8 => Ty::F32,
            _ => Ty::I32,
        }
    }

    /// How many ports the family has.
    pub const fn count(self) -> u16 {
        match self {
            Self::Varying | Self::FlatVarying | Self::LinearVarying => 128,
            Self::SintAttribute | Self::UintAttribute => 128,
            Self::Patch => 122,
            Self::Color | Self::SintColor | Self::UintColor => 32,
            Self::PushConstant => 28,
            Self::ClipDistance => 8,
            Self::Position | Self::TessOuter | Self::FragCoord => 4,
            Self::TessCoord | Self::LocalId | Self::WorkgroupId | Self::WorkgroupSize => 3,
            Self::TessInner | Self::PointCoord | Self::SamplePosition => 2,
            _ => 1,
        }
    }

    /// Port number `index` of the family.
    #[inline(always)]
    pub const fn at(self, index: u8) -> Port {
        Port { kind: self, index }
    }
}

/// One 32-bit input or output. It is kept in an instruction's `mods` and `imm`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Port {
    /// Its family.
    pub kind: PortKind,
    /// Its place within the family.
    pub index: u8,
}

impl Port {
    /// The index of the [`PortKind::Patch`] that follows the tessellation levels in the guest's patch.
    pub const PATCH_WRAP: u8 = 120;

    /// The port of an instruction that has one.
    #[inline(always)]
    pub fn of(inst: &Inst) -> Self {
        PortKind::from_code(inst.mods).unwrap_or(PortKind::Varying).at(inst.imm as u8)
    }

    /// The instruction that applies `op` to this port.
    #[inline(always)]
    pub const fn inst<const N: usize>(self, op: Op, operands: [crate::Value; N]) -> Inst {
        Inst::new(op, operands).with_mods(self.kind as u8).with_imm(self.index as u16)
    }
}

impl From<PortKind> for Port {
    fn from(kind: PortKind) -> Self {
        kind.at(0)
    }
}
