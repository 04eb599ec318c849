//! Stores a SPIR-V module in little more than half its bytes, in a form that vector units unpack.
//!
//! Nearly every word is a small number, or a short length above a small opcode. So each keeps a few
//! bits of its high half, and as many of its low half as the module's ids need:
//!
//! ```text
//! hhhh llllllllllll     with fewer than 4,096 ids
//! ```
//!
//! A packed module is the number of low bits, a count, that many halves, and then the place and value
//! of each word that does not fit. So any words come back as they were.

use heaviside::Stored;

/// How many words are searched for misfits at once.
const RUN: usize = 16;
/// The place of the header's word that is above every id.
const BOUND: usize = 3;

/// How many bits of a word's low half are kept.
#[derive(Clone, Copy)]
struct LowBits(u8);

impl LowBits {
    fn new(bits: u32) -> Self {
        Self(bits.clamp(12, 15) as u8)
    }

    fn narrow(self, word: u32) -> u16 {
        ((word >> 16) as u16) << self.0 | word as u16
    }

    fn widen(self, half: u16) -> u32 {
        u32::from(half >> self.0) << 16 | u32::from(half & !(u16::MAX << self.0))
    }
}

pub(crate) fn pack(words: &[u32], bytes: &mut Vec<u8>) {
    let low = LowBits::new(words.get(BOUND).map_or(0, |bound| u32::BITS - bound.leading_zeros()));
    low.0.store(bytes);
    (words.len() as u32).store(bytes);
    let start = bytes.len();
    bytes.resize(start + 2 * words.len(), 0);
    for (half, &word) in bytes[start..].as_chunks_mut().0.iter_mut().zip(words) {
        *half = low.narrow(word).to_le_bytes();
    }
    let lost_bits = |word: u32| word ^ low.widen(low.narrow(word));
    for (first, run) in (0u32..).step_by(RUN).zip(words.chunks(RUN)) {
        if run.iter().fold(0, |lost, &word| lost | lost_bits(word)) != 0 {
            for (place, word) in (first..).zip(run).filter(|&(_, &word)| lost_bits(word) != 0) {
                place.store(bytes);
                word.store(bytes);
            }
        }
    }
}

pub(crate) fn unpack(mut bytes: &[u8]) -> Option<Vec<u32>> {
    let low = LowBits::new(u8::load(&mut bytes)?.into());
    let count = u32::load(&mut bytes)? as usize;
    let (halves, _) = bytes.split_off(..count.checked_mul(2)?)?.as_chunks();
    let mut words: Vec<_> = halves.iter().map(|&it| low.widen(u16::from_le_bytes(it))).collect();
    while let Some(place) = u32::load(&mut bytes) {
        *words.get_mut(place as usize)? = u32::load(&mut bytes)?;
    }
    Some(words)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many of the words, in a module with this bound, take more than two bytes.
    fn misfits(bound: u32, words: &[u32]) -> usize {
        let (words, mut bytes) = ([&[7, 7, 7, bound][..], &[7; 20], words].concat(), Vec::new());
        pack(&words, &mut bytes);
        assert_eq!(unpack(&bytes).as_ref(), Some(&words));
        (bytes.len() - 5 - 2 * words.len()) / 8
    }

    #[test]
    fn only_a_word_that_does_not_fit_takes_more_than_two_bytes() {
        assert_eq!(misfits(100, &[0, 0xfff, 0x0001_0000, 0x000f_0fff]), 0);
        assert_eq!(misfits(100, &[0x1000, 0x0001_1000, 0x0010_0000, 0x3f80_0000, u32::MAX]), 5);
    }

    #[test]
    fn ids_fit_at_the_cost_of_lengths() {
        assert_eq!(misfits(5000, &[4999, 0x0007_0081]), 0);
        assert_eq!(misfits(5000, &[0x0008_000c]), 1);
        assert_eq!(misfits(0x7fff, &[0x7ffe]), 0);
    }

    #[test]
    fn a_count_or_place_out_of_range_is_refused() {
        assert_eq!(unpack(&[0xff; 9]), None);
        assert_eq!(unpack(&[12, 1, 0, 0, 0, 7, 0, 1, 0, 0, 0, 9, 0, 0, 0]), None);
    }
}
