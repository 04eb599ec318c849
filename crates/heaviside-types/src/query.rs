//! Answers as words, and the record of those that shaped a module.

use crate::{
    CbufSlot, CodePart, CompareFunction, Environment, FeedbackSlot, GuestDriver, ImageFormat,
    NumberKind, NumberKinds, Query, TessDomain, TessSpacing, TextureSource, TextureType, Topology,
    VertexInput,
};

/// A value that fits the 32-bit word in which an answer is recorded. The encoding is stable.
pub trait Answer: Sized {
    /// The value as a word.
    fn encode(self) -> u32;
    /// The value that encodes as `word`, if one does.
    fn decode(word: u32) -> Option<Self>;
}

macro_rules! answers {
    ($($($type:ty),+ => |$value:ident| $encode:expr, |$word:ident| $decode:expr;)*) => {
        $($(impl Answer for $type {
            fn encode(self) -> u32 {
                let $value = self;
                $encode
            }

            fn decode($word: u32) -> Option<Self> {
                $decode
            }
        })+)*
    };
}

answers! {
    u32 => |value| value, |word| Some(word);
    u8 => |value| value.into(), |word| word.try_into().ok();
    bool => |value| value.into(), |word| (word < 2).then_some(word == 1);
    f32 => |value| value.to_bits(), |word| Some(f32::from_bits(word));
    NumberKinds => |value| value.bits(), |word| Self::from_bits(word);
    GuestDriver, VertexInput, Topology, TessDomain, TessSpacing, NumberKind, CompareFunction
        => |value| value.code(), |word| Self::from_code(word);
    Option<TextureType> => |value| value.map_or(0, |value| value.code() + 1),
        |word| if word == 0 { Some(None) } else { TextureType::from_code(word - 1).map(Some) };
    Option<ImageFormat> => |value| value.map_or(0, ImageFormat::code),
        |word| if word == 0 { Some(None) } else { ImageFormat::from_code(word).map(Some) };
}

impl Answer for Option<FeedbackSlot> {
    fn encode(self) -> u32 {
        self.map_or(0, |slot| {
            let place = u32::from(slot.buffer & 3) << 1 | u32::from(slot.stream & 3) << 3;
            // A slot that the word cannot hold must stay out of range, and not pass for another.
            let offset = if slot.buffer | slot.stream < 4 { slot.offset.min(0x7ff) } else { 0x7ff };
            1 | place | u32::from(offset) << 5 | u32::from(slot.stride) << 16
        })
    }

    fn decode(word: u32) -> Option<Self> {
        let slot = FeedbackSlot {
            buffer: (word >> 1 & 3) as u8,
            stream: (word >> 3 & 3) as u8,
            offset: (word >> 5 & 0x7ff) as u16,
            stride: (word >> 16) as u16,
        };
        if word & 1 == 1 { Some(Some(slot)) } else { (word == 0).then_some(None) }
    }
}

/// The answers that shaped a module, each once, in the order in which they were first needed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Dependencies {
    answers: Vec<(Query, u32)>,
}

impl Dependencies {
    /// Whether `environment` gives the same answers, so that the module serves it too.
    ///
    /// This does not allocate, and does not compare the code.
    pub fn hold(&self, environment: &(impl Environment + ?Sized)) -> bool {
        self.first_broken(environment).is_none()
    }

    /// The place in [`iter`](Self::iter) of the first question that `environment` answers otherwise.
    pub fn first_broken(&self, environment: &(impl Environment + ?Sized)) -> Option<usize> {
        self.answers.iter().position(|(query, answer)| query.ask(environment) != *answer)
    }

    /// The questions with their answers.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Query, u32)> + '_ {
        self.answers.iter().copied()
    }
}

impl FromIterator<(Query, u32)> for Dependencies {
    fn from_iter<I: IntoIterator<Item = (Query, u32)>>(answers: I) -> Self {
        Self { answers: answers.into_iter().collect() }
    }
}

/// The only way in which a phase reaches the environment, so that no answer goes unrecorded.
#[doc(hidden)]
pub struct Inquiry<'a> {
    pub(crate) environment: &'a dyn Environment,
    answers: &'a mut Vec<(Query, u32)>,
    /// A bit for each [common](Query::common_place) question that has been recorded.
    recorded: [u64; COMMON_ROWS * 4],
    /// For each [bucket](Query::bucket) of the others, how many answers there were after its latest.
    latest: [u32; BUCKETS],
}

impl<'a> Inquiry<'a> {
    /// Repeats of other questions are looked for among this many of the latest answers, which keeps recording linear.
    const REPEAT_WINDOW: usize = 256;

    pub fn new(environment: &'a dyn Environment, answers: &'a mut Vec<(Query, u32)>) -> Self {
        Self { environment, answers, recorded: [0; _], latest: [0; _] }
    }

    /// Code is not recorded: the result gives the range that was read.
    pub fn code(&self, part: CodePart, offset: u32) -> &'a [u8] {
        self.environment.code(part, offset)
    }

    pub fn constant(&mut self, slot: CbufSlot) -> Option<u32> {
        // A word other than zero proves by itself that the word is known.
        match self.environment.constant(slot) {
            Some(1..) => Some(self.constant_or_zero(slot)),
            _ => self.constant_known(slot).then(|| self.constant_or_zero(slot)),
        }
    }

    /// Asks a question, and records it the first time.
    #[inline]
    pub(crate) fn answer(&mut self, query: Query, ask: impl FnOnce() -> u32) -> u32 {
        if let Some((row, place)) = query.common_place() {
            let (word, bit) =
                (&mut self.recorded[row * 4 + usize::from(place / 64)], 1 << (place % 64));
            let answer = ask();
            if std::mem::replace(word, *word | bit) & bit == 0 {
                self.answers.push((query, answer));
            }
            return answer;
        }
        let latest = &mut self.latest[query.bucket() % BUCKETS];
        let mut earlier = self.answers[..*latest as usize].iter().rev().take(Self::REPEAT_WINDOW);
        if let Some(&(_, answer)) = earlier.find(|(asked, _)| *asked == query) {
            return answer;
        }
        let answer = ask();
        self.answers.push((query, answer));
        *latest = self.answers.len() as u32;
        answer
    }
}

const COMMON_ROWS: usize = 7;
const BUCKETS: usize = 64;

impl Query {
    /// A row and a place of its own, for a question that is asked over and over.
    #[inline]
    const fn common_place(&self) -> Option<(usize, u8)> {
        Some(match *self {
            Self::Driver => (0, 0),
            Self::HandleBuffer => (0, 1),
            Self::PreviousStageKnown => (0, 2),
            Self::Switch(switch) => (1, switch as u8),
            Self::VertexInput(location) => (2, location),
            Self::PreviousWrites(attribute) => (3, attribute.index()),
            Self::NextReads(attribute) => (4, attribute.index()),
            Self::Feedback(attribute) => (5, attribute.index()),
            Self::TargetKind(target) => (6, target),
            _ => return None,
        })
    }

    /// A number that tells most other questions of one shader apart.
    #[inline]
    fn bucket(&self) -> usize {
        let of_slot = |slot: CbufSlot| usize::from(slot.offset / 4) + usize::from(slot.buffer);
        let of_source = |source: &TextureSource| match source {
            TextureSource::Recipe { recipe, .. } => {
                recipe.parts[0].map_or(0, |it| of_slot(it.slot))
            }
            TextureSource::Pool => 0,
        };
        match self {
            Self::Constant(slot) => of_slot(*slot),
            Self::TextureKinds(source) => of_source(source),
            Self::TextureIsRectangle(source) => of_source(source) + BUCKETS / 2,
            Self::TextureType(source) | Self::TextureFormat(source) => {
                of_source(source) + BUCKETS / 4
            }
            _ => BUCKETS - 1,
        }
    }
}
