//! Changes to an input that keep the rest of it meaningful.

use std::ops::Range;

use fastrand::Rng;

/// Counts and sizes at which checks tend to be off by one.
const EDGES: [u32; 12] =
    [0, 1, 2, 7, 32, 0xff, 0x100, 0xffff, 0x1_0000, 0x7fff_ffff, 0x8000_0000, u32::MAX];

/// The pieces that an input is made of.
#[derive(Clone, Copy, Debug)]
pub(super) enum Grain {
    /// Records of this many bytes.
    Records(usize),
    /// Lines, and the words in them.
    Text,
}

impl Grain {
    pub(super) fn mutate(self, input: &mut Vec<u8>, donor: &[u8], random: &mut Rng) {
        let grain = match self {
            Self::Records(bytes) => bytes << random.u8(..4).saturating_sub(1),
            Self::Text => random.usize(..2),
        };
        let [piece, other] = [(); 2].map(|()| self.piece(input, grain, random));
        let foreign = donor[self.piece(donor, grain, random)].to_vec();
        let (nothing, copy) = (piece.start..piece.start, input[other.clone()].to_vec());
        let (place, new) = match (random.u8(..16), self) {
            (0, _) => (piece.start..input.len(), Vec::new()),
            (1..3, _) => (piece, Vec::new()),
            (3..5, _) => (nothing, copy),
            (5..7, _) if piece.len() == other.len() => {
                input.copy_within(piece.clone(), other.start);
                (piece, copy)
            }
            (7..10, _) if !piece.is_empty() => {
                return input[random.usize(piece)] ^= 1 << random.u8(..8);
            }
            (10, _) => (piece, self.edge(random)),
            (11..13, Self::Records(_)) => (nothing, noise(grain, random)),
            (13..15, Self::Records(_)) => (piece, noise(grain, random)),
            (11..13, Self::Text) => (nothing, foreign),
            (13..15, Self::Text) | (15, _) => (piece, foreign),
            _ => (piece, copy),
        };
        input.splice(place, new);
    }

    /// For text, `size` is 0 for a word and 1 for a line.
    fn piece(self, input: &[u8], size: usize, random: &mut Rng) -> Range<usize> {
        let place = random.usize(..=input.len());
        match self {
            Self::Records(unit) => {
                let start = place - place % unit;
                start..input.len().min(start + size)
            }
            Self::Text => {
                let ends = |byte: &u8| *byte == b'\n' || size == 0 && !byte.is_ascii_alphanumeric();
                let start = input[..place].iter().rposition(ends).map_or(0, |end| end + 1);
                let length = input[place..].iter().position(ends);
                start..length.map_or(input.len(), |length| place + length + size)
            }
        }
    }

    fn edge(self, random: &mut Rng) -> Vec<u8> {
        let edge = EDGES[random.usize(..EDGES.len())];
        match self {
            Self::Records(_) => edge.to_le_bytes().into(),
            Self::Text => edge.to_string().into(),
        }
    }

    /// The bytes that a shrinking input loses at the least.
    pub(super) fn smallest(self) -> usize {
        match self {
            Self::Records(bytes) => bytes,
            Self::Text => 1,
        }
    }
}

pub(super) fn noise(bytes: usize, random: &mut Rng) -> Vec<u8> {
    (0..bytes).map(|_| random.u8(..)).collect()
}
