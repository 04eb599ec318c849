//! Stores a SPIR-V module in little more than half its bytes, in a form that vector units unpack.
//!
//! Nearly every word is a small number, or a short length above a small opcode. Either fits 16 bits:
//!
//! ```text
//! 0 nnnnnnnnnnnnnnn     a number
//! 1 llllll ooooooooo    a length and an opcode
//! ```
//!
//! A packed module is a count, that many halves, and then the place and value of each word that fits
//! neither shape. Only the shape counts, so any words come back as they were.

use heaviside::Stored;

const INSTRUCTION: u16 = 1 << 15;
const OPCODE_BITS: u16 = 9;
const OPCODE_MASK: u16 = (1 << OPCODE_BITS) - 1;
/// How many words are searched for misfits at once.
const RUN: usize = 16;

fn narrow(word: u32) -> u16 {
    let (low, length) = (word as u16, (word >> 16) as u16);
    if length == 0 { low } else { INSTRUCTION | length << OPCODE_BITS | low }
}

/// Written with masks, as a branch would keep the loop around it from being vectorized.
fn widen(half: u16) -> u32 {
    let if_instruction = (half.cast_signed() >> 15).cast_unsigned();
    let low = half & !(if_instruction & !OPCODE_MASK);
    let length = (half & !INSTRUCTION) >> OPCODE_BITS & if_instruction;
    u32::from(length) << 16 | u32::from(low)
}

pub(crate) fn pack(words: &[u32], bytes: &mut Vec<u8>) {
    (words.len() as u32).store(bytes);
    let start = bytes.len();
    bytes.resize(start + 2 * words.len(), 0);
    for (half, &word) in bytes[start..].as_chunks_mut().0.iter_mut().zip(words) {
        *half = narrow(word).to_le_bytes();
    }
    let lost_bits = |word: u32| word ^ widen(narrow(word));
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
    let count = u32::load(&mut bytes)? as usize;
    let (halves, _) = bytes.split_off(..count.checked_mul(2)?)?.as_chunks();
    let mut words: Vec<_> = halves.iter().map(|&half| widen(u16::from_le_bytes(half))).collect();
    while let Some(place) = u32::load(&mut bytes) {
        *words.get_mut(place as usize)? = u32::load(&mut bytes)?;
    }
    Some(words)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn packed(words: &[u32]) -> Vec<u8> {
        let mut bytes = Vec::new();
        pack(words, &mut bytes);
        assert_eq!(unpack(&bytes).as_deref(), Some(words));
        bytes
    }

    #[test]
    fn only_a_word_of_neither_shape_takes_more_than_two_bytes() {
        assert_eq!(packed(&[0, 0x7fff, 0x0001_0000, 0x003f_01ff]).len(), 4 + 4 * 2);
        for misfit in [0x8000, 0x0001_0200, 0x0040_0000, 0x3f80_0000, u32::MAX] {
            let words = [&[7; 20][..], &[misfit, 7]].concat();
            assert_eq!(packed(&words).len(), 4 + 22 * 2 + 8);
        }
    }

    #[test]
    fn a_count_or_place_out_of_range_is_refused() {
        assert_eq!(unpack(&[0xff; 8]), None);
        assert_eq!(unpack(&[1, 0, 0, 0, 7, 0, 1, 0, 0, 0, 9, 0, 0, 0]), None);
    }
}
