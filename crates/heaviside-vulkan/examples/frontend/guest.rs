//! The emulator's side: the GPU's memory and registers, and the answers that the translator needs.

use heaviside::{CbufSlot, CodePart, CompareFunction, Environment, Stage, VertexInput};

/// A range of guest memory.
#[derive(Clone, Copy, Default)]
pub struct Span {
    pub address: usize,
    pub bytes: usize,
}

/// An entry of the texture pool. This GPU has only RGBA8 planes, which is the translator's default.
pub struct TextureHeader {
    pub texels: Span,
    pub size: [u32; 2],
}

/// The registers of one stage.
#[derive(Default)]
pub struct StageRegisters {
    pub program_address: usize,
    pub constant_buffers: [Span; CbufSlot::BUFFERS as usize],
}

/// A GPU that is ready to draw triangles.
pub struct Gpu {
    pub memory: Vec<u8>,
    pub vertex: StageRegisters,
    pub fragment: StageRegisters,
    /// By location: two floats for each vertex.
    pub attributes: Vec<Span>,
    pub vertex_count: u32,
    pub texture_pool: Vec<TextureHeader>,
    pub target_size: [u32; 2],
    pub alpha_test: CompareFunction,
    pub alpha_reference: f32,
    pub blends: bool,
}

/// What a pipeline depends on, and no shader can tell.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FixedState {
    pub attributes: u8,
    pub blends: bool,
}

impl Gpu {
    /// What is not mapped is empty.
    pub fn read(&self, span: Span) -> &[u8] {
        let rest = self.memory.get(span.address..).unwrap_or_default();
        rest.get(..span.bytes).unwrap_or(rest)
    }

    pub fn fixed_state(&self) -> FixedState {
        FixedState { attributes: self.attributes.len() as u8, blends: self.blends }
    }

    pub fn registers(&self, stage: Stage) -> &StageRegisters {
        if stage == Stage::Vertex { &self.vertex } else { &self.fragment }
    }

    pub fn stage(&self, stage: Stage) -> GuestStage<'_> {
        GuestStage { gpu: self, registers: self.registers(stage) }
    }
}

/// One stage of the current draw. It only borrows, so making one for each draw costs nothing.
pub struct GuestStage<'a> {
    gpu: &'a Gpu,
    registers: &'a StageRegisters,
}

impl GuestStage<'_> {
    pub fn constant_buffer(&self, index: u8) -> &[u8] {
        self.registers.constant_buffers.get(usize::from(index)).map_or(&[], |&it| self.gpu.read(it))
    }

    /// What the guest has not bound reads zero.
    pub fn word(&self, slot: CbufSlot) -> u32 {
        let bytes = self.constant_buffer(slot.buffer).get(slot.offset.into()..);
        bytes.and_then(<[u8]>::first_chunk).map_or(0, |&word| u32::from_le_bytes(word))
    }
}

impl Environment for GuestStage<'_> {
    fn code(&self, _: CodePart, offset: u32) -> &[u8] {
        self.gpu.memory.get(self.registers.program_address + offset as usize..).unwrap_or_default()
    }

    fn constant(&self, slot: CbufSlot) -> Option<u32> {
        // Buffer 1 holds the compiler's constants. The others change from draw to draw.
        (slot.buffer == 1).then(|| self.word(slot))
    }

    fn vertex_input(&self, location: u8) -> VertexInput {
        let is_bound = usize::from(location) < self.gpu.attributes.len();
        if is_bound { VertexInput::Float } else { VertexInput::Disabled }
    }

    fn alpha_test(&self) -> CompareFunction {
        self.gpu.alpha_test
    }

    fn alpha_reference(&self) -> f32 {
        self.gpu.alpha_reference
    }
}
