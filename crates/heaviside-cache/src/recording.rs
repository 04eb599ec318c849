//! A guest pipeline, with the answers of its environments. docs/cache.md gives the format.

use heaviside::{
    Answer, Attribute, AttributeMask, CbufSlot, CodePart, CompareFunction, Environment,
    FeedbackSlot, GuestDriver, ImageFormat, NumberKind, NumberKinds, Stage, Stored, Switch,
    TessDomain, TessSpacing, TextureSource, TextureType, Topology, VertexInput,
};
use twox_hash::XxHash3_128;

use crate::facts::{ALL_PATCH_WORDS, Fact, Facts};
use crate::frame::Frame;

const ID_BYTES: usize = 16;

/// The stages of a pipeline, independent of the host and of the translator's release.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Recording {
    stages: Vec<RecordedStage>,
    /// The same, as it is stored. The payload starts with a hash of the rest, which is its label.
    frame: Frame,
}

/// The answers for type, kinds, format and rectangle.
type Textures = Vec<(TextureSource, [u32; 4])>;

/// One stage of a [`Recording`]. It answers as the guest did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RecordedStage {
    stage: Stage,
    /// By [`CodePart`].
    code: [Vec<u8>; 2],
    facts: Facts,
    textures: Textures,
    /// These are among the facts, and are asked for once for each attribute.
    previous_outputs: Option<AttributeMask>,
    next_inputs: AttributeMask,
}

impl FromIterator<RecordedStage> for Recording {
    fn from_iter<I: IntoIterator<Item = RecordedStage>>(stages: I) -> Self {
        let stages = Vec::from_iter(stages);
        let frame = Frame::new(|bytes| {
            let start = bytes.len();
            bytes.extend([0; ID_BYTES]);
            store_list(bytes, stages.iter(), RecordedStage::store);
            let (id, rest) = bytes[start..].split_at_mut(ID_BYTES);
            id.copy_from_slice(&XxHash3_128::oneshot(rest).to_le_bytes());
        });
        Self { stages, frame }
    }
}

impl Recording {
    /// The stages, in pipeline order.
    pub fn stages(&self) -> &[RecordedStage] {
        &self.stages
    }

    pub(crate) fn frame(&self) -> &Frame {
        &self.frame
    }

    pub(crate) fn from_frame(frame: Frame) -> Option<Self> {
        let mut bytes = frame.payload().get(ID_BYTES..)?;
        let stages = load_list(&mut bytes, RecordedStage::load)?;
        bytes.is_empty().then_some(Self { stages, frame })
    }
}

fn store_list<T>(
    bytes: &mut Vec<u8>,
    items: impl ExactSizeIterator<Item = T>,
    mut store: impl FnMut(T, &mut Vec<u8>),
) {
    (items.len() as u32).store(bytes);
    items.for_each(|item| store(item, bytes));
}

fn load_list<T>(
    bytes: &mut &[u8],
    mut load: impl FnMut(&mut &[u8]) -> Option<T>,
) -> Option<Vec<T>> {
    (0..u32::load(bytes)?).map(|_| load(bytes)).collect()
}

pub(crate) fn store_block(bytes: &mut Vec<u8>, block: &[u8]) {
    (block.len() as u32).store(bytes);
    bytes.extend_from_slice(block);
}

pub(crate) fn load_block<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = u32::load(bytes)? as usize;
    bytes.split_off(..length)
}

impl RecordedStage {
    pub(crate) fn new(stage: Stage, code: [Vec<u8>; 2], facts: Facts, textures: Textures) -> Self {
        let is_known = facts.get(Fact::PreviousStageKnown, 0).unwrap_or(false);
        let previous_outputs = is_known.then(|| facts.mask(Fact::PreviousOutputs, 0));
        let next_inputs = facts.mask(Fact::NextInputs, u32::MAX);
        Self { stage, code, facts, textures, previous_outputs, next_inputs }
    }

    /// The stage that it is for.
    pub fn stage(&self) -> Stage {
        self.stage
    }

    fn store(&self, bytes: &mut Vec<u8>) {
        self.stage.code().store(bytes);
        self.code.iter().for_each(|code| store_block(bytes, code));
        store_list(bytes, self.facts.words().iter(), |(key, word), bytes| {
            key.store(bytes);
            word.store(bytes);
        });
        store_list(bytes, self.textures.iter(), |(source, answers), bytes| {
            source.store(bytes);
            answers.iter().for_each(|word| word.store(bytes));
        });
    }

    fn load(bytes: &mut &[u8]) -> Option<Self> {
        let word = u32::load;
        let stage = Stage::from_code(word(bytes)?)?;
        let code = [load_block(bytes)?.to_vec(), load_block(bytes)?.to_vec()];
        let fact_bytes = (word(bytes)? as usize).checked_mul(8)?;
        let (facts, _) = bytes.split_off(..fact_bytes)?.as_chunks();
        let facts = facts.iter().map(|&it| u64::from_le_bytes(it));
        let facts = Facts::new(facts.map(|it| (it as u32, (it >> 32) as u32)).collect());
        let textures = load_list(bytes, |bytes| {
            let source = TextureSource::load(bytes)?;
            Some((source, [word(bytes)?, word(bytes)?, word(bytes)?, word(bytes)?]))
        })?;
        Some(Self::new(stage, code, facts, textures))
    }

    /// The defaults belong to the format, and stay even if those of the trait change.
    fn fact<T: Answer>(&self, fact: Fact, index: impl Into<u32>, default: T) -> T {
        self.facts.get(fact, index.into()).unwrap_or(default)
    }

    fn single<T: Answer>(&self, fact: Fact, default: T) -> T {
        self.fact(fact, 0u8, default)
    }

    fn texture<T: Answer>(&self, source: &TextureSource, place: usize) -> Option<T> {
        T::decode(self.textures.iter().find(|(known, _)| known == source)?.1[place])
    }
}

#[deny(clippy::missing_trait_methods)]
impl Environment for RecordedStage {
    fn code(&self, part: CodePart, offset: u32) -> &[u8] {
        self.code[part as usize].get(offset as usize..).unwrap_or_default()
    }

    fn code_address(&self, part: CodePart) -> u32 {
        self.fact(Fact::CodeAddress, part.code(), 0)
    }

    fn driver(&self) -> GuestDriver {
        self.single(Fact::Driver, GuestDriver::Nvn)
    }

    fn handle_buffer(&self) -> u8 {
        self.single(Fact::HandleBuffer, 2)
    }

    fn constant(&self, slot: CbufSlot) -> Option<u32> {
        self.facts.get(Fact::Constant, Fact::slot_index(slot))
    }

    fn constant_buffer_bytes(&self, buffer: u8) -> u32 {
        self.fact(Fact::ConstantBufferBytes, buffer, 0x1_0000)
    }

    fn bound_constant_buffers(&self) -> u32 {
        self.single(Fact::BoundConstantBuffers, 0x3_ffff)
    }

    fn switch(&self, switch: Switch) -> bool {
        self.fact(Fact::Switch, switch.code(), false)
    }

    fn workgroup_size(&self) -> [u32; 3] {
        [0u8, 1, 2].map(|axis| self.fact(Fact::WorkgroupSize, axis, 1))
    }

    fn shared_memory_bytes(&self) -> u32 {
        self.single(Fact::SharedMemoryBytes, 0)
    }

    fn local_memory_bytes(&self) -> u32 {
        self.single(Fact::LocalMemoryBytes, 0)
    }

    fn texture_type(&self, source: &TextureSource) -> Option<TextureType> {
        self.texture(source, 0)?
    }

    fn texture_kinds(&self, source: &TextureSource) -> NumberKinds {
        self.texture(source, 1).unwrap_or(NumberKinds::FLOAT)
    }

    fn texture_format(&self, source: &TextureSource) -> Option<ImageFormat> {
        self.texture(source, 2)?
    }

    fn texture_is_rectangle(&self, source: &TextureSource) -> bool {
        self.texture(source, 3).unwrap_or(false)
    }

    fn texture_pool_size(&self) -> u32 {
        self.single(Fact::TexturePoolSize, 4096)
    }

    fn sampler_pool_size(&self) -> u32 {
        self.single(Fact::SamplerPoolSize, 256)
    }

    fn vertex_input(&self, location: u8) -> VertexInput {
        self.fact(Fact::VertexInput, location, VertexInput::Float)
    }

    fn previous_outputs(&self) -> Option<AttributeMask> {
        self.previous_outputs
    }

    fn next_inputs(&self) -> AttributeMask {
        self.next_inputs
    }

    fn patch_words(&self) -> u32 {
        self.single(Fact::PatchWords, ALL_PATCH_WORDS)
    }

    fn topology(&self) -> Topology {
        self.single(Fact::Topology, Topology::Triangles)
    }

    fn passthrough_exclusions(&self) -> AttributeMask {
        self.facts.mask(Fact::PassthroughExclusions, 0)
    }

    fn tess_domain(&self) -> TessDomain {
        self.single(Fact::TessDomain, TessDomain::Triangles)
    }

    fn tess_spacing(&self) -> TessSpacing {
        self.single(Fact::TessSpacing, TessSpacing::Equal)
    }

    fn feedback(&self, attribute: Attribute) -> Option<FeedbackSlot> {
        self.fact(Fact::Feedback, attribute.index(), None)
    }

    fn target_kind(&self, target: u8) -> NumberKind {
        self.fact(Fact::TargetKind, target, NumberKind::Float)
    }

    fn alpha_test(&self) -> CompareFunction {
        self.single(Fact::AlphaTest, CompareFunction::Always)
    }

    fn alpha_reference(&self) -> f32 {
        self.single(Fact::AlphaReference, 0.0)
    }

    fn point_size(&self) -> f32 {
        self.single(Fact::PointSize, 1.0)
    }
}
