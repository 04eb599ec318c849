//! How bytes, addresses and defaults are spelled in JSON.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use serde::de::{Error, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A byte string, written as hex. Clones share the bytes.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Bytes(Arc<[u8]>);

impl Bytes {
    /// The bytes of these little-endian words.
    pub fn from_words(words: impl IntoIterator<Item = u32>) -> Self {
        Self(words.into_iter().flat_map(u32::to_le_bytes).collect())
    }

    /// The little-endian word at a byte offset. Bytes past the end read zero.
    pub fn word(&self, offset: usize) -> u32 {
        let tail = self.get(offset..).unwrap_or_default();
        u32::from_le_bytes(match tail.first_chunk() {
            Some(word) => *word,
            None => std::array::from_fn(|index| tail.get(index).copied().unwrap_or(0)),
        })
    }
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl From<Vec<u8>> for Bytes {
    fn from(bytes: Vec<u8>) -> Self {
        Self(bytes.into())
    }
}

impl fmt::Debug for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<{} bytes>", self.len())
    }
}

impl Serialize for Bytes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&hex::encode(&self.0))
    }
}

impl<'de> Deserialize<'de> for Bytes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Hex;

        impl Visitor<'_> for Hex {
            type Value = Bytes;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a string of hex digits")
            }

            fn visit_str<E: Error>(self, text: &str) -> Result<Bytes, E> {
                let mut bytes = vec![0; text.len() / 2];
                hex::decode_to_slice(text, &mut bytes)
                    .map_err(|error| E::custom(format_args!("bad hex: {error}")))?;
                Ok(bytes.into())
            }
        }

        deserializer.deserialize_str(Hex)
    }
}

/// A guest address is a string such as `0x100000000`, since JSON numbers stop at 53 bits.
pub(crate) mod address {
    use super::{Deserialize, Deserializer, Error, Serializer};

    pub(crate) fn parse(text: &str) -> Result<u64, String> {
        text.strip_prefix("0x")
            .or_else(|| text.strip_prefix("0X"))
            .and_then(|digits| u64::from_str_radix(digits, 16).ok())
            .ok_or_else(|| format!("`{text}` is not an address such as 0x100000000"))
    }

    pub(crate) fn serialize<S: Serializer>(address: &u64, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(&format_args!("{address:#x}"))
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<u64, D::Error> {
        parse(&String::deserialize(from)?).map_err(Error::custom)
    }
}

pub(crate) fn one<T: From<u8>>() -> T {
    1.into()
}
