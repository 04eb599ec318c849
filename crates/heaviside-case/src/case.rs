//! A case and its stages.

use std::collections::BTreeMap;

use heaviside::{CodePart, Environment, GuestProgram, Handle, Stage, Switch};
use serde::{Deserialize, Serialize};

use crate::encoding::{address, one};
use crate::{Bytes, Draw, Expectation, InvalidCase, Mismatch, Place, Read, Sampler, Texture};

/// One guest draw or dispatch.
///
/// Code that builds or changes a case must [`validate`](Self::validate) it before relying on its
/// sizes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Case {
    /// `suite/group/test`.
    pub name: String,
    /// What the case exercises.
    #[serde(default)]
    pub tags: Vec<String>,
    /// Remarks for people, such as what a capture could not keep.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// One compute stage, or graphics stages in pipeline order.
    pub stages: Vec<Program>,
    /// The mapped ranges of global memory.
    #[serde(default)]
    pub memory: Vec<MemoryRange>,
    /// The texture pool.
    #[serde(default)]
    pub textures: Vec<Texture>,
    /// The sampler pool.
    #[serde(default)]
    pub samplers: Vec<Sampler>,
    /// Whether a whole handle indexes both pools.
    #[serde(default)]
    pub linked_samplers: bool,
    /// How many times larger than the guest believes a [scaled](Texture::scaled) texture is.
    #[serde(default = "one")]
    pub texture_scale: u32,
    /// The workgroups of a compute case.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dispatch: Option<[u32; 3]>,
    /// The state of a graphics case.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub draw: Option<Draw>,
    /// The right results.
    #[serde(default)]
    pub expect: Vec<Expectation>,
    /// What to report, in a request to a runner, which has no expectations.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub read: Vec<Read>,
}

/// One stage of a case.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Program {
    /// Which stage it is.
    pub stage: Stage,
    /// The machine code, after the program header if it is a graphics stage.
    pub code: Bytes,
    /// The vertex A program that runs first, with its header.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vertex_a: Option<Bytes>,
    /// The address of `code` in the code segment.
    #[serde(default)]
    pub code_address: u32,
    /// The address of `vertex_a`.
    #[serde(default)]
    pub vertex_a_address: u32,
    /// The constant buffers, by hardware index. What is not given reads zero.
    #[serde(default)]
    pub cbufs: BTreeMap<u8, Bytes>,
    /// The constant buffer with the bound texture handles: 0 for deko3d, 2 for NVN.
    pub texture_cbuf: u8,
    /// The text behind the code.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// The threads of a compute workgroup.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workgroup: Option<[u32; 3]>,
    /// The bytes of shared memory of a compute workgroup.
    #[serde(default)]
    pub shared_memory: u32,
    /// The bytes of local memory of a compute thread.
    #[serde(default)]
    pub local_memory: u32,
    /// Directives of a listing that give the translator its answers, in place of those that follow from
    /// the case's data.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<Vec<String>>,
}

/// Mapped guest memory.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MemoryRange {
    /// Where it starts: a multiple of [`ALIGNMENT`](Self::ALIGNMENT).
    #[serde(with = "address")]
    pub address: u64,
    /// What it holds at first.
    pub data: Bytes,
}

impl MemoryRange {
    /// What every range's address is a multiple of.
    pub const ALIGNMENT: u64 = 256;

    /// The first address after the range.
    pub fn end(&self) -> u64 {
        self.address.saturating_add(self.data.len() as u64)
    }
}

impl Program {
    /// The programs and the launch state of a guest's stage, with no constant buffers yet.
    pub fn of(stage: Stage, guest: &dyn Environment) -> Self {
        let code = |part| Bytes::from(GuestProgram::read(stage, part, guest).to_bytes());
        let has_vertex_a = stage == Stage::Vertex && guest.switch(Switch::VertexA);
        let is_compute = stage == Stage::Compute;
        Self {
            stage,
            code: code(CodePart::Main),
            vertex_a: has_vertex_a.then(|| code(CodePart::VertexA)),
            code_address: guest.code_address(CodePart::Main),
            vertex_a_address: if has_vertex_a { guest.code_address(CodePart::VertexA) } else { 0 },
            cbufs: BTreeMap::new(),
            texture_cbuf: guest.handle_buffer(),
            source: None,
            workgroup: is_compute.then(|| guest.workgroup_size()),
            shared_memory: if is_compute { guest.shared_memory_bytes() } else { 0 },
            local_memory: if is_compute { guest.local_memory_bytes() } else { 0 },
            state: None,
        }
    }

    /// The word of a constant buffer at a byte offset.
    pub fn constant(&self, buffer: u8, offset: u16) -> u32 {
        self.cbufs.get(&buffer).map_or(0, |data| data.word(offset.into()))
    }
}

impl Case {
    /// A case with only these stages.
    pub fn new(name: &str, stages: Vec<Program>) -> Self {
        Self {
            name: name.to_owned(),
            tags: Vec::new(),
            notes: Vec::new(),
            stages,
            memory: Vec::new(),
            textures: Vec::new(),
            samplers: Vec::new(),
            linked_samplers: false,
            texture_scale: 1,
            dispatch: None,
            draw: None,
            expect: Vec::new(),
            read: Vec::new(),
        }
    }

    /// Parses and validates one case.
    pub fn from_json(json: &[u8]) -> Result<Self, InvalidCase> {
        let case: Self = serde_json::from_slice(json)?;
        case.validate()?;
        Ok(case)
    }

    /// The program of a stage.
    pub fn program(&self, stage: Stage) -> Option<&Program> {
        self.stages.iter().find(|program| program.stage == stage)
    }

    /// The texture at a place in the pool.
    pub fn texture(&self, index: u32) -> Option<&Texture> {
        self.textures.iter().find(|texture| texture.index == index)
    }

    /// The sampler at a place in the pool.
    pub fn sampler(&self, index: u32) -> Option<&Sampler> {
        self.samplers.iter().find(|sampler| sampler.index == index)
    }

    /// The places in the texture pool and the sampler pool that a handle names.
    pub fn split_handle(&self, handle: Handle) -> (u32, u32) {
        split_handle(handle, self.linked_samplers)
    }

    /// Whether the case has [scaled](heaviside::Switch::Scaled) targets or textures.
    pub fn is_scaled(&self) -> bool {
        self.textures.iter().any(|texture| texture.scaled)
            || self.draw.as_ref().is_some_and(|draw| draw.target_scale != 1)
    }

    /// What a runner must report: the bytes that are expected, then those that are requested.
    pub fn reads(&self) -> impl Iterator<Item = Read> + '_ {
        self.expect.iter().map(Expectation::read).chain(self.read.iter().copied())
    }

    /// Compares the results of [`reads`](Self::reads) with the expectations.
    pub fn check(&self, results: &[Vec<u8>]) -> Result<(), Mismatch> {
        self.expect.iter().enumerate().try_for_each(|(index, expectation)| {
            expectation.check(results.get(index).map_or(&[], Vec::as_slice))
        })
    }

    /// Each place that a draw or dispatch can change, and a runner can read.
    pub fn places(&self) -> impl Iterator<Item = Read> + '_ {
        let targets =
            (0..self.draw.as_ref().map_or(0, |it| it.targets.len() as u32)).map(Place::Target);
        let textures = self.textures.iter().filter(|it| it.samples == 1);
        let places = (targets.chain([Place::Depth]).chain((0..4).map(Place::Feedback)))
            .chain(self.memory.iter().map(|it| Place::Memory(it.address)))
            .chain(textures.map(|it| Place::Texture(it.index)));
        places.filter_map(|from| {
            Some(Read { from, offset: 0, length: self.bytes_at(from)? as usize })
        })
    }

    /// The size of a place, if the case has it.
    pub fn bytes_at(&self, place: Place) -> Option<u64> {
        let draw = self.draw.as_ref();
        match place {
            Place::Memory(address) => {
                let range = self.memory.iter().find(|range| range.address == address)?;
                Some(range.data.len() as u64)
            }
            Place::Texture(index) => Some(self.texture(index)?.data.len() as u64),
            Place::Target(index) => draw
                .filter(|draw| (index as usize) < draw.targets.len())
                .map(|draw| draw.host_pixels().saturating_mul(Draw::TARGET_PIXEL_BYTES)),
            Place::Depth => draw
                .filter(|draw| draw.depth)
                .map(|draw| draw.host_pixels().saturating_mul(Draw::DEPTH_PIXEL_BYTES)),
            Place::Feedback(index) => {
                let captured = draw?.feedback.iter().find(|feedback| feedback.buffer == index)?;
                Some(captured.bytes.into())
            }
        }
    }
}

/// The places in the texture pool and the sampler pool that a handle names, with samplers `linked` or not.
pub fn split_handle(handle: Handle, linked: bool) -> (u32, u32) {
    if linked { (handle.0, handle.0) } else { (handle.texture(), handle.sampler()) }
}
