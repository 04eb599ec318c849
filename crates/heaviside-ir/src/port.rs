//! The inputs and outputs of a stage, as the host has them.

use crate::Ty::{F32, I32};
use crate::{Inst, Op, Ty};

#[derive(Clone, Copy)]
struct Family {
    ty: Ty,
    count: u8,
    is_located: bool,
}

const fn located(ty: Ty, count: u8) -> Family {
    Family { ty, count, is_located: true }
}

const fn built_in(ty: Ty, count: u8) -> Family {
    Family { ty, count, is_located: false }
}

named_enum! {
    /// A family of 32-bit inputs or outputs. Unless it says otherwise, the index is a component.
    pub enum PortKind: Family {
        /// A float at location `index / 4`, component `index % 4`. In a fragment stage it is
        /// interpolated with perspective.
        Varying = 0 "varying" located(F32, 128),
        /// The same in a fragment stage, from the provoking vertex.
        FlatVarying = 1 "flat_varying" located(F32, 128),
        /// The same, interpolated on the screen.
        LinearVarying = 2 "linear_varying" located(F32, 128),
        /// A vertex input of signed integers, placed likewise.
        SintAttribute = 3 "sint_attribute" located(I32, 128),
        /// A vertex input of unsigned integers.
        UintAttribute = 4 "uint_attribute" located(I32, 128),
        /// A float of the whole patch, placed likewise among the patch's own locations. The guest has
        /// port 0 at 0x20, and [the last two](Port::PATCH_WRAP) just before it.
        Patch = 5 "patch" located(F32, 122),
        /// Component `index % 4` of colour target `index / 4`, which holds floats.
        Color = 6 "color" located(F32, 32),
        /// The same for signed integers.
        SintColor = 7 "sint_color" located(I32, 32),
        /// The same for unsigned integers.
        UintColor = 8 "uint_color" located(I32, 32),
        /// The clip-space position.
        Position = 9 "position" built_in(F32, 4),
        /// The size of a point.
        PointSize = 10 "point_size" built_in(F32, 1),
        /// A clip distance.
        ClipDistance = 11 "clip_distance" built_in(F32, 8),
        /// An outer tessellation level.
        TessOuter = 12 "tess_outer" built_in(F32, 4),
        /// An inner tessellation level.
        TessInner = 13 "tess_inner" built_in(F32, 2),
        /// The place within the tessellated domain.
        TessCoord = 14 "tess_coord" built_in(F32, 3),
        /// The fragment's window position, depth and 1/w.
        FragCoord = 15 "frag_coord" built_in(F32, 4),
        /// The place within a point.
        PointCoord = 16 "point_coord" built_in(F32, 2),
        /// The sample's place within its pixel, from 0 to 1.
        SamplePosition = 17 "sample_position" built_in(F32, 2),
        /// The fragment's depth, as an output.
        Depth = 18 "depth" built_in(F32, 1),
        /// The samples covered, or as an output those kept.
        SampleMask = 19 "sample_mask" built_in(I32, 1),
        /// The sample's number.
        SampleId = 20 "sample_id" built_in(I32, 1),
        /// The render target layer.
        Layer = 21 "layer" built_in(I32, 1),
        /// The viewport's index.
        Viewport = 22 "viewport" built_in(I32, 1),
        /// The set of viewports, as an output.
        ViewportMask = 23 "viewport_mask" built_in(I32, 1),
        /// The primitive's number.
        PrimitiveId = 24 "primitive_id" built_in(I32, 1),
        /// The vertex's number, with the base vertex.
        VertexIndex = 25 "vertex_index" built_in(I32, 1),
        /// The instance's number, with the base instance.
        InstanceIndex = 26 "instance_index" built_in(I32, 1),
        /// The draw's base vertex.
        BaseVertex = 27 "base_vertex" built_in(I32, 1),
        /// The draw's base instance.
        BaseInstance = 28 "base_instance" built_in(I32, 1),
        /// The draw's number.
        DrawIndex = 29 "draw_index" built_in(I32, 1),
        /// The invocation's number within its patch or primitive.
        InvocationId = 30 "invocation_id" built_in(I32, 1),
        /// The vertices of the input patch.
        PatchVertices = 31 "patch_vertices" built_in(I32, 1),
        /// The thread's place in its workgroup.
        LocalId = 32 "local_id" built_in(I32, 3),
        /// The same as one number, with x running fastest.
        LocalIndex = 33 "local_index" built_in(I32, 1),
        /// The workgroup's place in the dispatch.
        WorkgroupId = 34 "workgroup_id" built_in(I32, 3),
        /// The workgroup's size, where that is a specialization constant.
        WorkgroupSize = 35 "workgroup_size" built_in(I32, 3),
        /// The words of shared memory, where that is a specialization constant.
        SharedWords = 36 "shared_words" built_in(I32, 1),
        /// The words of local memory, likewise.
        LocalWords = 37 "local_words" built_in(I32, 1),
        /// The thread's place in the host's subgroup.
        SubgroupLane = 38 "subgroup_lane" built_in(I32, 1),
        /// Word `index` of the push constants.
        PushConstant = 39 "push_constant" built_in(I32, 28),
        /// The host subgroup's place in its workgroup.
        SubgroupId = 40 "subgroup_id" built_in(I32, 1),
        /// The lanes of the host's subgroup.
        SubgroupSize = 41 "subgroup_size" built_in(I32, 1),
        /// The frontend's mark for the texture with scale bit `index`: its scale if the layout has a
        /// float for each, and otherwise a word that is not zero if it is scaled.
        ScaleMark = 42 "scale_mark" built_in(I32, 128),
    }
}

impl PortKind {
    /// The type in which the host reads or writes it.
    pub const fn ty(self) -> Ty {
        self.facts().ty
    }

    /// How many ports the family has.
    pub const fn count(self) -> u16 {
        self.facts().count as u16
    }

    /// Whether its ports have locations and components, and are not built in.
    pub const fn is_located(self) -> bool {
        self.facts().is_located
    }

    /// Port number `index` of the family.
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
    #[inline]
    pub fn of(inst: &Inst) -> Self {
        PortKind::from_code(inst.mods).unwrap_or(PortKind::Varying).at(inst.imm as u8)
    }

    /// The instruction that applies `op` to this port.
    pub const fn inst<const N: usize>(self, op: Op, operands: [crate::Value; N]) -> Inst {
        Inst::new(op, operands).with_mods(self.kind as u8).with_imm(self.index as u16)
    }
}

impl From<PortKind> for Port {
    fn from(kind: PortKind) -> Self {
        kind.at(0)
    }
}
