//! The guest state that a frontend lends to a translation.

use crate::{
    Attribute, AttributeMask, CbufSlot, CodePart, CompareFunction, FeedbackSlot, GuestDriver,
    ImageFormat, NumberKind, NumberKinds, Switch, TessDomain, TessSpacing, TextureSource,
    TextureType, Topology, VertexInput,
};

/// One stage of a guest draw or dispatch, as the emulated GPU sees it.
///
/// The translator asks only for what the program needs, and records each answer in the result's
/// [`Dependencies`](crate::Dependencies). Only [`code`](Self::code) is required: the other methods
/// default to the most common state, and so will any that a later release adds.
///
/// An answer must not change during one call into the translator.
#[allow(unused_variables)]
pub trait Environment {
    /// The program's bytes from `offset` on, where offset 0 is the 80-byte header of a graphics
    /// program or the first scheduling word of a compute program.
    ///
    /// The length of a program is only found by decoding it. The slice may run past its end, or
    /// stop early, as at the end of a page: the translator asks again if it needs more. An empty
    /// slice says that nothing is mapped there.
    fn code(&self, part: CodePart, offset: u32) -> &[u8];

    /// The address of offset 0 within the guest's code segment. Only absolute jumps need it.
    fn code_address(&self, part: CodePart) -> u32 {
        0
    }

    /// The driver that laid out the constant buffers.
    fn driver(&self) -> GuestDriver {
        GuestDriver::Nvn
    }

    /// The constant buffer that holds bound texture handles.
    fn handle_buffer(&self) -> u8 {
        self.driver().handle_buffer()
    }

    /// A word of a constant buffer, or `None` if it is not known.
    ///
    /// Asked for jump tables, and for masks that go into texture handles.
    fn constant(&self, slot: CbufSlot) -> Option<u32> {
        None
    }

    /// The size in bytes of the buffer bound at an index, or 0 if there is none.
    ///
    /// It bounds an array of handles whose length the code does not show.
    fn constant_buffer_bytes(&self, buffer: u8) -> u32 {
        CbufSlot::BUFFER_BYTES
    }

    /// A bit for each bound constant buffer. Asked when code picks the buffer at run time.
    fn bound_constant_buffers(&self) -> u32 {
        (1 << CbufSlot::BUFFERS) - 1
    }

    /// Whether a piece of two-valued state is on.
    fn switch(&self, switch: Switch) -> bool {
        false
    }

    /// The threads of a compute workgroup along x, y and z.
    fn workgroup_size(&self) -> [u32; 3] {
        [1, 1, 1]
    }

    /// The bytes of shared memory that a compute workgroup has. For 0, a program that uses it
    /// all the same gets 48 KiB.
    fn shared_memory_bytes(&self) -> u32 {
        0
    }

    /// The bytes of local memory that a compute thread has, with those of its call stack. Graphics
    /// programs state their own. For 0, a program that uses it all the same gets 4 KiB.
    fn local_memory_bytes(&self) -> u32 {
        0
    }

    /// The type that the textures have, or `None` if they differ or are unknown: then the
    /// instruction's word is taken for it.
    fn texture_type(&self, source: &TextureSource) -> Option<TextureType> {
        None
    }

    /// Every kind of number that the textures hold. Each kind costs an access of its own.
    fn texture_kinds(&self, source: &TextureSource) -> NumberKinds {
        NumberKinds::FLOAT
    }

    /// The format that the textures have, or `None` if they differ, are unknown, or have one that
    /// is not listed.
    fn texture_format(&self, source: &TextureSource) -> Option<ImageFormat> {
        None
    }

    /// Whether the textures are rectangle textures, which are sampled by texel and not from 0 to 1.
    fn texture_is_rectangle(&self, source: &TextureSource) -> bool {
        false
    }

    /// How many entries the texture pool has.
    fn texture_pool_size(&self) -> u32 {
        4096
    }

    /// How many entries the sampler pool has.
    fn sampler_pool_size(&self) -> u32 {
        256
    }

    /// The format of a vertex attribute, 0 to 31.
    fn vertex_input(&self, location: u8) -> VertexInput {
        VertexInput::Float
    }

    /// The output map in the header of the stage before this one, if it is known.
    ///
    /// An input outside it reads (0, 0, 0, 1). Legacy varyings also find their locations by it.
    fn previous_outputs(&self) -> Option<AttributeMask> {
        None
    }

    /// The input map in the header of the stage after this one. Varyings outside it are dropped.
    ///
    /// Before a passthrough geometry program keep the default: it copies more than its map lists.
    fn next_inputs(&self) -> AttributeMask {
        AttributeMask::ALL
    }

    /// The words of patch data in the header of the control stage, with the six of the levels.
    ///
    /// Asked when an evaluation stage reads its patch at a run-time index. With the default, that
    /// stage has inputs which the control stage lacks, and Vulkan forbids that.
    fn patch_words(&self) -> u32 {
        128
    }

    /// The primitives that reach the geometry stage.
    fn topology(&self) -> Topology {
        Topology::Triangles
    }

    /// The attributes that a passthrough geometry stage does not copy.
    fn passthrough_exclusions(&self) -> AttributeMask {
        AttributeMask::NONE
    }

    /// What the tessellator subdivides.
    fn tess_domain(&self) -> TessDomain {
        TessDomain::Triangles
    }

    /// How the tessellator rounds its levels.
    fn tess_spacing(&self) -> TessSpacing {
        TessSpacing::Equal
    }

    /// Where an output is captured. Asked only with [`Switch::TransformFeedback`].
    fn feedback(&self, attribute: Attribute) -> Option<FeedbackSlot> {
        None
    }

    /// The numbers that a colour target, 0 to 7, holds.
    fn target_kind(&self, target: u8) -> NumberKind {
        NumberKind::Float
    }

    /// The test of target 0's alpha against the reference.
    fn alpha_test(&self) -> CompareFunction {
        CompareFunction::Always
    }

    /// The alpha test's reference. Asked only with [`bake_state`](crate::Options::bake_state).
    fn alpha_reference(&self) -> f32 {
        0.0
    }

    /// The point size register. Asked only with [`bake_state`](crate::Options::bake_state).
    fn point_size(&self) -> f32 {
        1.0
    }
}
