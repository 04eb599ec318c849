//! Filling a [`GuestState`], and the numbered words as which a recording holds one.

use crate::{
    Answer, Attribute, AttributeMask, CbufSlot, CodePart, Environment, FeedbackSlot, GuestState,
    Query, Stage, Switch, TextureSource,
};

/// When a piece of state can matter.
#[derive(Clone, Copy)]
pub(crate) enum Scope {
    Always,
    Graphics,
    Only(Stage),
    With(Switch),
}

impl Scope {
    pub fn includes(self, stage: Stage, environment: &dyn Environment) -> bool {
        match self {
            Self::Always => true,
            Self::Graphics => stage != Stage::Compute,
            Self::Only(only) => stage == only,
            Self::With(switch) => environment.switch(switch),
        }
    }
}

/// What picks an element of a field.
pub(crate) trait Index: Sized {
    fn place(self) -> usize;
    /// Those that `env` can be asked about, from place 0 on.
    fn all(stage: Stage, env: &dyn Environment) -> impl Iterator<Item = Self>;
}

macro_rules! indices {
    ($($type:ty: $place:expr, |$stage:pat_param, $env:pat_param| $all:expr;)*) => {$(
        impl Index for $type {
            fn place(self) -> usize {
                $place(self) as usize
            }

            fn all($stage: Stage, $env: &dyn Environment) -> impl Iterator<Item = Self> {
                $all
            }
        }
    )*};
}

indices! {
    u8: u32::from, |_, _| 0..=u8::MAX;
    Attribute: Attribute::index, |_, _| AttributeMask::ALL.iter();
    Switch: Switch::code, |_, _| Switch::ALL.iter().copied();
    CodePart: CodePart::code, |stage, env| {
        let has_vertex_a = stage == Stage::Vertex && env.switch(Switch::VertexA);
        CodePart::ALL[..=has_vertex_a.into()].iter().copied()
    };
}

/// What a question asks about.
pub(crate) trait Argument: Sized {
    fn number(self) -> u32;

    fn source(self) -> Option<TextureSource> {
        None
    }
}

impl<T: Index> Argument for T {
    fn number(self) -> u32 {
        self.place() as u32
    }
}

impl Argument for CbufSlot {
    fn number(self) -> u32 {
        u32::from(self.buffer) << 16 | u32::from(self.offset)
    }
}

impl Argument for TextureSource {
    fn number(self) -> u32 {
        0
    }

    fn source(self) -> Option<Self> {
        Some(self)
    }
}

/// The type of a field, as words.
pub(crate) trait Words {
    fn word(&self, place: usize) -> Option<u32>;
    /// A place or a word that only a later release knows is ignored.
    fn set_word(&mut self, place: usize, word: u32);
}

impl<T: Answer + Copy> Words for T {
    fn word(&self, place: usize) -> Option<u32> {
        (place == 0).then(|| self.encode())
    }

    fn set_word(&mut self, place: usize, word: u32) {
        *self = T::decode(word).filter(|_| place == 0).unwrap_or(*self);
    }
}

impl<T: Words, const N: usize> Words for [T; N] {
    fn word(&self, place: usize) -> Option<u32> {
        self.get(place)?.word(0)
    }

    fn set_word(&mut self, place: usize, word: u32) {
        self.get_mut(place).into_iter().for_each(|it| it.set_word(0, word));
    }
}

impl Words for AttributeMask {
    fn word(&self, place: usize) -> Option<u32> {
        self.0.word(place)
    }

    fn set_word(&mut self, place: usize, word: u32) {
        self.0.set_word(place, word);
    }
}

impl Words for Option<AttributeMask> {
    fn word(&self, place: usize) -> Option<u32> {
        self.as_ref()?.word(place)
    }

    fn set_word(&mut self, place: usize, word: u32) {
        self.iter_mut().for_each(|it| it.set_word(place, word));
    }
}

/// Words by their keys, which are `number << 24 | index`.
pub(crate) struct Facts(Vec<(u32, u32)>);

impl Facts {
    fn add(&mut self, number: u8, index: u32, word: u32) {
        self.0.push((u32::from(number) << 24 | index, word));
    }

    /// A default is left out, so that a new row does not change the label of a pipeline that older
    /// releases have recorded. Those wrote these rows in full.
    pub fn add_row<T: Words>(&mut self, number: u8, field: &T, default: &T) {
        let is_full = matches!(number, 0..=5 | 7..=19 | 21..=24);
        for (place, word) in (0..).map_while(|place| Some((place, field.word(place)?))) {
            if is_full || default.word(place) != Some(word) {
                self.add(number, place as u32, word);
            }
        }
    }
}

const HANDLE_BUFFER: u8 = Query::HandleBuffer.code();
const CONSTANT: u8 = Query::Constant(CbufSlot::new(0, 0)).code();
const PREVIOUS_STAGE_KNOWN: u8 = Query::PreviousStageKnown.code();

impl GuestState {
    /// Turns a switch on or off.
    pub fn set(&mut self, switch: Switch, is_on: bool) {
        self.switch[switch.place()] = is_on;
    }

    /// Turns transform feedback on, and captures an attribute or none in each word of a buffer's
    /// record. An attribute that is named twice keeps its first place.
    pub fn add_feedback(
        &mut self,
        buffer: u8,
        stream: u8,
        stride: u16,
        words: impl IntoIterator<Item = Option<Attribute>>,
    ) {
        self.set(Switch::TransformFeedback, true);
        for (offset, attribute) in (0..=u16::MAX).step_by(4).zip(words) {
            if let Some(attribute) = attribute {
                let slot = FeedbackSlot { buffer, stream, offset, stride };
                self.feedback[attribute.place()].get_or_insert(slot);
            }
        }
    }

    /// All that can matter to `stage` but its code and textures, as words by rising key.
    #[doc(hidden)]
    pub fn facts(&self, stage: Stage) -> Vec<(u32, u32)> {
        let mut facts = Facts(Vec::with_capacity(128));
        self.write_rows(stage, &mut facts);
        facts.add(HANDLE_BUFFER, 0, self.handle_buffer().encode());
        if self.previous_outputs.is_some() {
            facts.add(PREVIOUS_STAGE_KNOWN, 0, true.encode());
        }
        for (slot, &word) in &self.constants {
            facts.add(CONSTANT, slot.number(), word);
        }
        facts.0.sort();
        facts.0
    }

    /// The inverse of [`facts`](Self::facts).
    #[doc(hidden)]
    pub fn from_facts(facts: &[(u32, u32)]) -> Self {
        let mut state = Self::default();
        for &(key, word) in facts {
            let [number, buffer, ..] = key.to_be_bytes();
            match number {
                HANDLE_BUFFER => state.handle_buffer = u8::decode(word),
                CONSTANT => _ = state.constants.insert(CbufSlot::new(buffer, key as u16), word),
                PREVIOUS_STAGE_KNOWN => {
                    state.previous_outputs = (word == 1).then_some(AttributeMask::NONE);
                }
                _ => state.read_row(number, key as usize & 0xff_ffff, word),
            }
        }
        state
    }
}
