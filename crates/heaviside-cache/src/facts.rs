//! The guest state in a recording, as numbered words.

use heaviside::{Answer, AttributeMask, CbufSlot};

/// A piece of guest state. Files hold these numbers, so one is never changed or reused.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fact {
    CodeAddress = 0,
    Driver = 1,
    HandleBuffer = 2,
    Constant = 3,
    ConstantBufferBytes = 4,
    BoundConstantBuffers = 5,
    Switch = 6,
    WorkgroupSize = 7,
    SharedMemoryBytes = 8,
    LocalMemoryBytes = 9,
    TexturePoolSize = 10,
    SamplerPoolSize = 11,
    VertexInput = 12,
    PreviousStageKnown = 13,
    PreviousOutputs = 14,
    NextInputs = 15,
    Topology = 16,
    PassthroughExclusions = 17,
    TessDomain = 18,
    TessSpacing = 19,
    Feedback = 20,
    TargetKind = 21,
    AlphaTest = 22,
    AlphaReference = 23,
    PointSize = 24,
    PatchWords = 25,
}

impl Fact {
    pub fn key(self, index: u32) -> u32 {
        (self as u32) << 24 | index
    }

    pub fn slot_index(slot: CbufSlot) -> u32 {
        u32::from(slot.buffer) << 16 | u32::from(slot.offset)
    }
}

/// What [`Fact::PatchWords`] is where a recording lacks it.
pub(crate) const ALL_PATCH_WORDS: u32 = 128;

/// One more than the highest number of a [`Fact`].
const KNOWN: usize = Fact::PatchWords as usize + 1;

/// The words of one stage, with any that only a later release knows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Facts {
    /// By rising [`Fact::key`].
    words: Vec<(u32, u32)>,
    /// Where the words of each fact start.
    starts: [u32; KNOWN + 1],
}

impl Facts {
    /// Of words with the same key, the first counts.
    pub fn new(mut words: Vec<(u32, u32)>) -> Self {
        words.sort_by_key(|&(key, _)| key);
        words.dedup_by_key(|&mut (key, _)| key);
        let start = |number| words.partition_point(|(key, _)| ((key >> 24) as usize) < number);
        Self { starts: std::array::from_fn(|number| start(number) as u32), words }
    }

    pub fn words(&self) -> &[(u32, u32)] {
        &self.words
    }

    pub fn get<T: Answer>(&self, fact: Fact, index: u32) -> Option<T> {
        let [start, end] = [0, 1].map(|it| self.starts[fact as usize + it] as usize);
        let (words, key) = (&self.words[start..end], fact.key(index));
        // Most facts have a word for every index from 0.
        let direct = words.get(index as usize).filter(|it| it.0 == key);
        let search = || words.get(words.binary_search_by_key(&key, |it| it.0).ok()?);
        T::decode(direct.or_else(search)?.1)
    }

    pub fn mask(&self, fact: Fact, default: u32) -> AttributeMask {
        let word = |index| self.get(fact, index as u32).unwrap_or(default);
        AttributeMask::from_words(std::array::from_fn(word))
    }
}
