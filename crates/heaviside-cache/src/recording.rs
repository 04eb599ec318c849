//! A guest pipeline, with the answers of its environments. docs/cache.md gives the format.

use heaviside::{
    Answer, CodePart, Environment, GuestState, NumberKinds, Stage, Stored, TextureFacts,
    TextureSource,
};
use twox_hash::XxHash3_128;

use crate::frame::Frame;

const ID_BYTES: usize = 16;

/// The stages of a pipeline, independent of the host and of the translator's release.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Recording {
    stages: Vec<RecordedStage>,
    /// The same, as it is stored. The payload starts with a hash of the rest, which is its label.
    frame: Frame,
}

/// One stage of a [`Recording`]. It answers as the guest did.
#[derive(Clone, Debug)]
pub struct RecordedStage {
    stage: Stage,
    state: GuestState,
    /// The state as it is stored, with any facts that only a later release knows.
    facts: Vec<(u32, u32)>,
}

/// Compares the bits of floats, which the state does not.
impl PartialEq for RecordedStage {
    fn eq(&self, other: &Self) -> bool {
        (self.stage, &self.facts, &self.state.code, &self.state.textures)
            == (other.stage, &other.facts, &other.state.code, &other.state.textures)
    }
}

impl Eq for RecordedStage {}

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
    pub(crate) fn new(stage: Stage, state: GuestState) -> Self {
        Self { stage, facts: state.facts(stage), state }
    }

    /// The stage that it is for.
    pub fn stage(&self) -> Stage {
        self.stage
    }

    fn store(&self, bytes: &mut Vec<u8>) {
        self.stage.code().store(bytes);
        self.state.code.iter().for_each(|code| store_block(bytes, code));
        store_list(bytes, self.facts.iter(), |(key, word), bytes| {
            key.store(bytes);
            word.store(bytes);
        });
        store_list(bytes, self.state.textures.iter(), |(source, it), bytes| {
            source.store(bytes);
            let (texture_type, format) = (it.texture_type.encode(), it.format.encode());
            let answers = [texture_type, it.kinds.encode(), format, it.is_rectangle.encode()];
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
        let facts = Vec::from_iter(facts.map(|it| (it as u32, (it >> 32) as u32)));
        let textures = load_list(bytes, |bytes| {
            let source = TextureSource::load(bytes)?;
            let facts = TextureFacts::new(
                Answer::decode(word(bytes)?).flatten(),
                Answer::decode(word(bytes)?).unwrap_or(NumberKinds::FLOAT),
                Answer::decode(word(bytes)?).flatten(),
                word(bytes)? == 1,
            );
            Some((source, facts))
        })?;
        let state = GuestState { code, textures, ..GuestState::from_facts(&facts) };
        Some(Self { stage, state, facts })
    }
}

impl Environment for RecordedStage {
    fn code(&self, part: CodePart, offset: u32) -> &[u8] {
        self.state.code(part, offset)
    }

    fn fallback(&self) -> Option<&dyn Environment> {
        Some(&self.state)
    }
}
