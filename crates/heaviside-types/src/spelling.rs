//! Values as the words of a directive in a listing. Letter case does not count.

use std::ops::RangeInclusive;

use crate::{Attribute, AttributeMask, CbufSlot, FeedbackSlot};

/// A word that is not what its place needs.
#[derive(Debug)]
pub struct Misspelling<'a> {
    /// The word, as a slice of the directive. It is empty if the directive ends too soon.
    pub word: &'a str,
    /// What is wrong with it.
    pub message: String,
}

pub type Reading<'a, T = ()> = Result<T, Misspelling<'a>>;

pub fn expected<'a>(what: &str, word: &'a str) -> Misspelling<'a> {
    let found = if word.is_empty() { "nothing".into() } else { format!("`{word}`") };
    Misspelling { word, message: format!("expected {what}, found {found}") }
}

/// What is left of a directive. Spaces and commas part its words.
#[derive(Clone, Copy, Debug)]
pub struct Tokens<'a>(pub &'a str);

impl<'a> Tokens<'a> {
    /// The next word, which is empty at the end.
    pub fn word(&mut self) -> &'a str {
        let is_gap = |it: char| it.is_whitespace() || it == ',';
        let text = self.0.trim_start_matches(is_gap);
        let word;
        (word, self.0) = text.split_at(text.find(is_gap).unwrap_or(text.len()));
        word
    }

    pub fn peek(mut self) -> &'a str {
        self.word()
    }

    /// Passes over the next word if it is this one.
    pub fn accept(&mut self, keyword: &str) -> bool {
        self.peek().eq_ignore_ascii_case(keyword) && !self.word().is_empty()
    }

    pub fn read<T: Spelled>(&mut self) -> Reading<'a, T> {
        T::read(self)
    }

    /// The next value if there is one, as in `if let`.
    pub fn try_read<T: Spelled>(&mut self) -> Option<T> {
        let mut ahead = *self;
        ahead.read().ok().inspect(|_| *self = ahead)
    }

    /// The value after `keyword`, if that comes next.
    pub fn labelled<T: Spelled>(&mut self, keyword: &str) -> Reading<'a, Option<T>> {
        self.accept(keyword).then(|| self.read()).transpose()
    }

    /// One value, or `first..last`.
    pub fn range<T: Spelled + PartialOrd>(&mut self) -> Reading<'a, RangeInclusive<T>> {
        let word = self.word();
        let (first, last) = word.split_once("..").unwrap_or((word, word));
        let range = Tokens(first).read()?..=Tokens(last).read()?;
        if range.is_empty() { Err(expected("a rising range", word)) } else { Ok(range) }
    }

    /// The next word in lower case, as `meaning` understands it.
    pub fn parse<T>(
        &mut self,
        what: &str,
        meaning: impl FnOnce(&str) -> Option<T>,
    ) -> Reading<'a, T> {
        let word = self.word();
        meaning(&word.to_ascii_lowercase()).ok_or_else(|| expected(what, word))
    }

    /// Fails unless every word was read.
    pub fn finish(self) -> Reading<'a> {
        if self.peek().is_empty() { Ok(()) } else { Err(expected("no more", self.peek())) }
    }
}

/// A value with a text that gives it back.
pub trait Spelled: Sized {
    fn spell(&self) -> String;
    fn read<'a>(tokens: &mut Tokens<'a>) -> Reading<'a, Self>;
}

fn number<T: TryFrom<u32>>(word: &str) -> Option<T> {
    let (digits, radix) = word.strip_prefix("0x").map_or((word, 10), |digits| (digits, 16));
    u32::from_str_radix(digits, radix).ok()?.try_into().ok()
}

macro_rules! one_word {
    ($($type:ty, $what:literal, |$value:ident| $spell:expr, |$word:ident| $read:expr;)*) => {$(
        impl Spelled for $type {
            fn spell(&self) -> String {
                let $value = *self;
                $spell
            }

            fn read<'a>(tokens: &mut Tokens<'a>) -> Reading<'a, Self> {
                tokens.parse($what, |$word| $read)
            }
        }
    )*};
}

one_word! {
    u8, "a number below 256", |it| it.to_string(), |word| number(word);
    u16, "a 16-bit number", |it| it.to_string(), |word| number(word);
    u32, "a 32-bit number", |it| it.to_string(), |word| number(word);
    bool, "`on` or `off`", |it| (if it { "on" } else { "off" }).into(),
        |word| ["off", "on"].iter().position(|&it| it == word).map(|it| it == 1);
    // As in instructions, a hexadecimal gives the bits.
    f32, "a float", |it| if it.is_nan() { format!("{:#x}", it.to_bits()) } else { format!("{it:?}") },
        |word| word.parse().ok().or_else(|| number(word).map(f32::from_bits));
    Attribute, "an attribute such as `a[0x80]`", |it| format!("{it:?}"), |word| {
        let address: u16 = number(word.strip_prefix("a[")?.strip_suffix(']')?)?;
        Some(Attribute::at(address)).filter(|it| it.address() == address)
    };
    CbufSlot, "a word such as `c[0x1][0x10]`", |it| it.to_string(), |word| {
        let (buffer, offset) = word.strip_prefix("c[")?.strip_suffix(']')?.split_once("][")?;
        Some(CbufSlot::new(number(buffer)?, number(offset)?))
    };
}

/// Those that are left out at the end are 1.
impl Spelled for [u32; 3] {
    fn spell(&self) -> String {
        self.map(|it| it.spell()).join(", ")
    }

    fn read<'a>(tokens: &mut Tokens<'a>) -> Reading<'a, Self> {
        Ok([tokens.read()?, tokens.try_read().unwrap_or(1), tokens.try_read().unwrap_or(1)])
    }
}

/// `first..last`, or only one if they are the same.
pub fn spell_range<T: Spelled + PartialEq>(first: &T, last: &T) -> String {
    if first == last { first.spell() } else { format!("{}..{}", first.spell(), last.spell()) }
}

impl Spelled for AttributeMask {
    fn spell(&self) -> String {
        let members = Vec::from_iter(self.iter());
        let runs = members.chunk_by(|a, b| a.plus(1) == *b);
        let runs = Vec::from_iter(runs.map(|run| spell_range(&run[0], &run[run.len() - 1])));
        if runs.is_empty() { "empty".into() } else { runs.join(", ") }
    }

    fn read<'a>(tokens: &mut Tokens<'a>) -> Reading<'a, Self> {
        let (mut mask, mut is_whole) = (Self::NONE, tokens.accept("empty"));
        while !is_whole {
            let range = tokens.range()?;
            Self::ALL.iter().filter(|it| range.contains(it)).for_each(|it| mask.insert(it));
            is_whole = tokens.peek().is_empty();
        }
        Ok(mask)
    }
}

impl Spelled for FeedbackSlot {
    fn spell(&self) -> String {
        let Self { buffer, offset, stride, stream } = self;
        format!("buffer {buffer} offset {offset} stride {stride} stream {stream}")
    }

    fn read<'a>(tokens: &mut Tokens<'a>) -> Reading<'a, Self> {
        Ok(Self {
            buffer: tokens.labelled("buffer")?.unwrap_or(0),
            offset: tokens.labelled("offset")?.unwrap_or(0),
            stride: tokens.labelled("stride")?.ok_or(expected("`stride`", tokens.peek()))?,
            stream: tokens.labelled("stream")?.unwrap_or(0),
        })
    }
}

impl<T: Spelled> Spelled for Option<T> {
    fn spell(&self) -> String {
        self.as_ref().map_or("none".into(), T::spell)
    }

    fn read<'a>(tokens: &mut Tokens<'a>) -> Reading<'a, Self> {
        if tokens.accept("none") { Ok(None) } else { tokens.read().map(Some) }
    }
}
