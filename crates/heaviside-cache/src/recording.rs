//! A guest pipeline, with the answers of its environments. docs/cache-format.md gives the format.

use heaviside::{
    Answer, CodePart, Environment, GuestState, NumberKinds, Stage, Stored, TextureFacts,
    TextureSource,
};

use crate::frame::{Frame, load_block, load_list, store_block, store_list};
use crate::records::{self, Id};

/// What a frontend needs, besides the modules, to build its own pipeline: blending, formats, and so on.
///
/// The cache keeps it with a recording, and never looks inside.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Key {
    /// Whose bytes these are, and in which layout. A cache may hold the keys of several frontends.
    pub tag: String,
    /// The state.
    pub bytes: Vec<u8>,
}

impl Key {
    /// A key with this tag, such as `my-emulator/3`.
    pub fn new(tag: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { tag: tag.into(), bytes: bytes.into() }
    }

    fn store(key: Option<&Self>, bytes: &mut Vec<u8>) {
        store_list(bytes, key.into_iter(), |key, bytes| {
            store_block(bytes, key.tag.as_bytes());
            store_block(bytes, &key.bytes);
        });
    }

    fn load(bytes: &mut &[u8]) -> Option<Option<Self>> {
        let load = |bytes: &mut &[u8]| {
            Some(Self::new(str::from_utf8(load_block(bytes)?).ok()?, load_block(bytes)?))
        };
        Some(load_list(bytes, load)?.pop())
    }
}

/// The stages of a pipeline, independent of the host and of the translator's release.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Recording {
    stages: Vec<RecordedStage>,
    key: Option<Key>,
    id: Id,
    /// One for each of [`programs`].
    program_ids: Vec<Id>,
    /// All but the code, as it is stored.
    state: Vec<u8>,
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
        Self::new(Vec::from_iter(stages), None)
    }
}

fn programs(stages: &[RecordedStage]) -> impl Iterator<Item = &[u8]> {
    stages.iter().flat_map(|it| &it.state.code).filter(|code| !code.is_empty()).map(Vec::as_slice)
}

impl Recording {
    pub(crate) fn new(stages: Vec<RecordedStage>, key: Option<Key>) -> Self {
        let mut state = Vec::with_capacity(1024 * stages.len());
        Key::store(key.as_ref(), &mut state);
        store_list(&mut state, stages.iter(), RecordedStage::store);
        let program_ids = Vec::from_iter(programs(&stages).map(records::program_id));
        Self { id: records::pipeline_id(&program_ids, &state), stages, key, program_ids, state }
    }

    /// The same stages with a frontend's key. Pipelines that differ only in that are each kept.
    #[must_use]
    pub fn with_key(self, key: Key) -> Self {
        Self::new(self.stages, Some(key))
    }

    /// The stages, in pipeline order.
    pub fn stages(&self) -> &[RecordedStage] {
        &self.stages
    }

    /// The frontend's key, if it gave one.
    pub fn key(&self) -> Option<&Key> {
        self.key.as_ref()
    }

    pub(crate) fn id(&self) -> Id {
        self.id
    }

    /// Those of its records that are `wanted`: its programs, and then the pipeline.
    pub(crate) fn records(&self, mut wanted: impl FnMut(Id) -> bool) -> Vec<Frame> {
        let programs = self.program_ids.iter().zip(programs(&self.stages));
        let wanted_programs = programs.filter(|(id, _)| wanted(**id));
        let mut frames = Vec::from_iter(wanted_programs.map(|(&id, it)| records::program(id, it)));
        if wanted(self.id) {
            frames.push(records::pipeline(self.id, &self.program_ids, &self.state));
        }
        frames
    }

    pub(crate) fn load(mut state: &[u8], programs: Vec<Vec<u8>>) -> Option<Self> {
        let (key, mut programs) = (Key::load(&mut state)?, programs.into_iter());
        let mut code = |bytes: &mut &[u8]| match u8::load(bytes)? {
            0 => Some(Vec::new()),
            _ => programs.next(),
        };
        let stages = load_list(&mut state, |bytes| RecordedStage::load(bytes, &mut code))?;
        state.is_empty().then(|| Self::new(stages, key))
    }

    /// Version 1 has no key, and the code within each stage.
    pub(crate) fn load_version_1(mut bytes: &[u8]) -> Option<Self> {
        let mut code = |bytes: &mut &[u8]| load_block(bytes).map(Vec::from);
        let stages = load_list(&mut bytes, |bytes| RecordedStage::load(bytes, &mut code))?;
        bytes.is_empty().then(|| Self::new(stages, None))
    }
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
        bytes.extend(self.state.code.iter().map(|code| u8::from(!code.is_empty())));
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

    fn load(
        bytes: &mut &[u8],
        load_code: &mut impl FnMut(&mut &[u8]) -> Option<Vec<u8>>,
    ) -> Option<Self> {
        let word = u32::load;
        let stage = Stage::from_code(word(bytes)?)?;
        let code = [load_code(bytes)?, load_code(bytes)?];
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
