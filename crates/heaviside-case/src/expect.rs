//! The results of a case, and how they are judged.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Bytes;
use crate::encoding::address;

/// Something that a draw or dispatch can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Place {
    /// `memory:0x100000000`: the range that starts at this address.
    Memory(u64),
    /// `target:0`: a colour target, by layer and then by row.
    Target(u32),
    /// `depth`: the depth target, likewise.
    Depth,
    /// `texture:3`: a texture, laid out as its `data`.
    Texture(u32),
    /// `feedback:0`: a buffer of transform feedback.
    Feedback(u8),
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Memory(address) => write!(f, "memory:{address:#x}"),
            Self::Target(index) => write!(f, "target:{index}"),
            Self::Depth => f.write_str("depth"),
            Self::Texture(index) => write!(f, "texture:{index}"),
            Self::Feedback(index) => write!(f, "feedback:{index}"),
        }
    }
}

impl From<Place> for String {
    fn from(place: Place) -> Self {
        place.to_string()
    }
}

impl TryFrom<String> for Place {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let place = match text.split_once(':') {
            Some(("memory", at)) => Some(Self::Memory(address::parse(at)?)),
            Some(("target", index)) => index.parse().ok().map(Self::Target),
            Some(("texture", index)) => index.parse().ok().map(Self::Texture),
            Some(("feedback", index)) => index.parse().ok().map(Self::Feedback),
            _ => (text == "depth").then_some(Self::Depth),
        };
        place.ok_or_else(|| {
            format!("`{text}` is not memory:ADDRESS, target:N, depth, texture:N or feedback:N")
        })
    }
}

/// Bytes that a runner reports after the draw or dispatch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Read {
    /// What they are part of.
    pub from: Place,
    /// Where in it they start.
    #[serde(default)]
    pub offset: usize,
    /// How many there are.
    pub length: usize,
}

impl Read {
    /// These bytes, out of all that their place holds.
    pub fn slice<'a>(&self, whole: &'a [u8]) -> Option<&'a [u8]> {
        whole.get(self.offset..)?.get(..self.length)
    }
}

/// How results are compared with an [`Expectation`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Comparison {
    /// Exactly.
    #[default]
    Bytes,
    /// As 16-bit floats. Any NaN equals any other, and the two zeros are equal.
    F16,
    /// As 32-bit floats, likewise.
    F32,
    /// As 64-bit floats, likewise.
    F64,
}

impl Comparison {
    /// The size of one value.
    pub(crate) fn unit(self) -> usize {
        match self {
            Self::Bytes => 1,
            Self::F16 => 2,
            Self::F32 => 4,
            Self::F64 => 8,
        }
    }

    fn values(self, bytes: &[u8]) -> impl Iterator<Item = f64> {
        bytes.chunks_exact(self.unit()).map(move |value| {
            let bits = little_endian(value);
            match self {
                Self::Bytes => bits as f64,
                Self::F16 => half::f16::from_bits(bits as u16).to_f64(),
                Self::F32 => f32::from_bits(bits as u32).into(),
                Self::F64 => f64::from_bits(bits),
            }
        })
    }
}

fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
}

/// Bytes that a place must hold afterwards.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Expectation {
    /// The place.
    pub from: Place,
    /// Where in it the bytes start.
    #[serde(default)]
    pub offset: usize,
    /// The bytes.
    pub data: Bytes,
    /// How to compare them.
    #[serde(default, rename = "as")]
    pub comparison: Comparison,
    /// A float passes within `abs + rel * |expected|`.
    #[serde(default)]
    pub abs: f64,
    /// See `abs`.
    #[serde(default)]
    pub rel: f64,
    /// Whether a float is clamped to [0, 1] first.
    #[serde(default)]
    pub clamp: bool,
    /// How many floats may differ.
    #[serde(default)]
    pub outliers: usize,
}

/// A result that is not the expected one. The text names the first wrong value.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Mismatch(String);

impl Expectation {
    /// The bytes to which it applies.
    pub fn read(&self) -> Read {
        Read { from: self.from, offset: self.offset, length: self.data.len() }
    }

    /// Judges the result of [`read`](Self::read).
    pub fn check(&self, result: &[u8]) -> Result<(), Mismatch> {
        let (from, length) = (self.from, self.data.len());
        if result.len() != length {
            return Err(Mismatch(format!("{from}: {} bytes, expected {length}", result.len())));
        }
        let fault = match self.comparison {
            Comparison::Bytes => self.wrong_word(result),
            _ => self.wrong_float(result),
        };
        fault.map_or(Ok(()), |(at, text)| {
            Err(Mismatch(format!("{from}+{}: {text}", self.offset + at)))
        })
    }

    fn wrong_word(&self, result: &[u8]) -> Option<(usize, String)> {
        let mut words = result.chunks(4).zip(self.data.chunks(4)).enumerate();
        let (index, (got, want)) = words.find(|(_, (got, want))| got != want)?;
        let (got, want) = (little_endian(got), little_endian(want));
        Some((4 * index, format!("{got:#010x}, expected {want:#010x}")))
    }

    fn wrong_float(&self, result: &[u8]) -> Option<(usize, String)> {
        let pairs = self.comparison.values(result).zip(self.comparison.values(&self.data));
        let mut wrong = pairs.enumerate().filter(|&(_, (got, want))| !self.agree(got, want));
        let (index, (got, want)) = wrong.next()?;
        let count = 1 + wrong.count();
        (count > self.outliers).then(|| {
            let text = format!("{got:?}, expected {want:?} ({count} values differ)");
            (index * self.comparison.unit(), text)
        })
    }

    fn agree(&self, got: f64, want: f64) -> bool {
        if got.is_nan() || want.is_nan() {
            return got.is_nan() && want.is_nan();
        }
        let got = if self.clamp { got.clamp(0.0, 1.0) } else { got };
        if want.is_infinite() {
            return got == want;
        }
        (got - want).abs() <= self.abs + self.rel * want.abs()
    }
}
