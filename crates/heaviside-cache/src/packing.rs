//! Turns a SPIR-V module into a byte for each word, with repeats that a fast compressor then finds.
//!
//! An instruction's byte names an earlier one with the same first word. An operand is mostly near that
//! one's, or near the latest result, so its byte is the difference from one of the two:
//!
//! ```text
//! %91 = OpFMul %7 %89 %40
//! %92 = OpFMul %7 %91 %40     like %91, as there, result + 1, result - 1, as there
//! ```
//!
//! Decorations and unrolled code also come in runs, in which each word grows by the same step from one
//! instruction to the next. A whole run takes one byte.
//!
//! A packed module is the counts of its words and of its bytes, those bytes, and then the numbers that a
//! byte could not hold. This knows no grammar beyond an instruction's length, and any words come back as
//! they were.

use std::hint::select_unpredictable;

const HEADER_WORDS: usize = 5;
/// More is taken for damage.
const MAX_WORDS: u64 = 1 << 26;
/// Says that the number is among those at the end.
const ESCAPE: u8 = u8::MAX;
/// An operand within this many ids of the latest result is always given by that.
const NEAR: u32 = 64;
/// Stands for a run, where an instruction would start. The number of its words is at the end.
const RUN: u8 = ESCAPE - 1;
/// In instructions. Shorter ones cost more than they save.
const SHORTEST_RUN: usize = 8;

/// Where the latest instruction with each first word starts, by its [`slot`]. 0 is nowhere.
type Places = [u32; 256];

fn slot(first: u32) -> u8 {
    ((first.wrapping_mul(0x9e37_79b1) >> 24) as u8).min(RUN - 1)
}

/// The words of an instruction, among `left`.
fn length(first: u32, left: usize) -> usize {
    ((first >> 16).max(1) as usize).min(left)
}

/// Where an instruction's result is likely to be: after a type, and before other operands.
fn result_index(length: usize) -> usize {
    if length > 3 { 2 } else { 0 }
}

/// The word that follows two others in a run.
fn next_in_run(earlier: u32, later: u32) -> u32 {
    later.wrapping_mul(2).wrapping_sub(earlier)
}

/// How many words from `place` on continue the two instructions of this length before it.
fn run_at(words: &[u32], place: usize, length: usize) -> usize {
    let Some(start) = place.checked_sub(2 * length) else { return 0 };
    let threes = words[start..].iter().zip(&words[start + length..]).zip(&words[place..]);
    threes.take_while(|&((&earlier, &later), &word)| word == next_in_run(earlier, later)).count()
}

/// Continues the two instructions at the start of `words`. What holds for the distance of one instruction
/// holds for any multiple, so the pieces grow.
fn fill_run(words: &mut [u32], length: usize) {
    let mut filled = 2 * length;
    while filled < words.len() {
        let (distance, (done, rest)) = (filled / (2 * length) * length, words.split_at_mut(filled));
        let (earlier, later) = done[filled - 2 * distance..].split_at(distance);
        for ((word, &earlier), &later) in rest.iter_mut().zip(earlier).zip(later) {
            *word = next_in_run(earlier, later);
        }
        filled += distance;
    }
}

/// A difference with its sign in the lowest bit.
fn fold(difference: u32) -> u32 {
    difference << 1 ^ (difference >> 31).wrapping_neg()
}

fn unfold(folded: u32) -> u32 {
    folded >> 1 ^ (folded & 1).wrapping_neg()
}

/// Seven bits to a byte, lowest first.
fn put(bytes: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

fn take(bytes: &mut &[u8]) -> Option<u64> {
    let (mut number, mut shift) = (0, 0);
    loop {
        let byte = *bytes.split_off_first()?;
        number |= u64::from(byte & 0x7f).checked_shl(shift)?;
        if byte < 0x80 {
            return Some(number);
        }
        shift += 7;
    }
}

pub(crate) fn pack(words: &[u32], packed: &mut Vec<u8>) {
    let mut bytes = Vec::with_capacity(words.len());
    let (mut places, mut result, mut escaped): (Places, _, _) = ([0; _], 0, Vec::new());
    let mut place = HEADER_WORDS.min(words.len());
    words[..place].iter().for_each(|&word| put(&mut escaped, word.into()));
    bytes.extend(&[ESCAPE; HEADER_WORDS][..place]);
    let mut latest_length = 1;
    while let Some(&first) = words.get(place) {
        let run = run_at(words, place, latest_length);
        if run >= SHORTEST_RUN * latest_length {
            let run = run - run % latest_length;
            bytes.push(RUN);
            put(&mut escaped, run as u64);
            place += run;
            continue;
        }
        let length = length(first, words.len() - place);
        latest_length = length;
        let last = std::mem::replace(&mut places[usize::from(slot(first))], place as u32) as usize;
        let is_known = last != 0 && words[last] == first;
        bytes.push(if is_known { slot(first) } else { ESCAPE });
        if !is_known {
            put(&mut escaped, first.into());
        }
        for (index, &word) in words[place..][..length].iter().enumerate().skip(1) {
            let bases = [if is_known { words[last + index] } else { 0 }, result];
            let [from_last, from_result] = bases.map(|base| fold(word.wrapping_sub(base)));
            // Code that repeats has the same distances from its results, so those are preferred.
            let by_result = from_last != 0 && (from_result < NEAR || from_result <= from_last);
            let number = u64::from(if by_result { from_result } else { from_last }) << 1
                | u64::from(by_result);
            bytes.push(number.min(ESCAPE.into()) as u8);
            if let Some(excess) = number.checked_sub(ESCAPE.into()) {
                put(&mut escaped, excess);
            }
            result = if index == result_index(length) { word } else { result };
        }
        place += length;
    }
    put(packed, words.len() as u64);
    put(packed, bytes.len() as u64);
    packed.extend(bytes);
    packed.extend(escaped);
}

pub(crate) fn unpack(mut bytes: &[u8]) -> Option<Vec<u32>> {
    let count = take(&mut bytes).filter(|&count| count <= MAX_WORDS)? as usize;
    let code_bytes = take(&mut bytes)? as usize;
    let (codes, mut escaped) = bytes.split_at_checked(code_bytes)?;
    let (mut words, mut places, mut result): (_, Places, _) = (vec![0u32; count], [0; _], 0);
    for word in words.iter_mut().take(HEADER_WORDS) {
        *word = take(&mut escaped)? as u32;
    }
    let (mut place, mut zeros, mut latest_length) = (HEADER_WORDS, Vec::new(), 1);
    let mut codes = codes.get(HEADER_WORDS.min(count)..)?;
    while place < count {
        let code = *codes.first()?;
        if code == RUN {
            let end = place.checked_add(take(&mut escaped)? as usize)?;
            fill_run(words.get_mut(place.checked_sub(2 * latest_length)?..end)?, latest_length);
            (place, codes) = (end, &codes[1..]);
            continue;
        }
        let (done, rest) = words.split_at_mut(place);
        // A new first word is followed by differences from zero.
        let (slot, last) = if code == ESCAPE {
            let first = take(&mut escaped)? as u32;
            zeros.resize(zeros.len().max(length(first, rest.len())), 0);
            zeros[0] = first;
            (slot(first), &zeros[..])
        } else {
            (code, &done[places[usize::from(code)] as usize..])
        };
        places[usize::from(slot)] = place as u32;
        let length = length(last[0], rest.len());
        latest_length = length;
        let (codes, last, new) =
            (codes.split_off(..length)?, last.get(..length)?, &mut rest[..length]);
        new[0] = last[0];
        for index in 1..length {
            let mut number = u64::from(codes[index]);
            if codes[index] == ESCAPE {
                number = number.wrapping_add(take(&mut escaped)?);
            }
            let base = select_unpredictable(number & 1 == 1, result, last[index]);
            new[index] = base.wrapping_add(unfold((number >> 1) as u32));
            result = select_unpredictable(index == result_index(length), new[index], result);
        }
        place += length;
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
    fn a_word_that_repeats_or_is_near_the_result_takes_a_byte() {
        let multiply = |id: u32| [5 << 16 | 133, 7, id, id - 2, 9000];
        let words = [[0; 5], multiply(70_000), multiply(70_020)].concat();
        assert_eq!(packed(&words).len() - packed(&words[..10]).len(), 5);
    }

    #[test]
    fn a_run_takes_one_byte_and_its_length() {
        let decorate = |id: u32| [3 << 16 | 71, 3 * id, 42];
        let words =
            Vec::from_iter([0; 5].into_iter().chain((1..=50).chain([7]).flat_map(decorate)));
        assert_eq!(packed(&words).iter().filter(|&&byte| byte == RUN).count(), 1);
        assert!(packed(&words).len() < 30);
    }

    #[test]
    fn any_words_come_back() {
        let odd = [0, u32::MAX, 1 << 31, 15 << 16, 2 << 16, 0xffff, 16 << 16 | 1];
        for (count, start) in (0..40).flat_map(|count| (0..7).map(move |start| (count, start))) {
            packed(&Vec::from_iter(odd.into_iter().cycle().skip(start).take(count)));
        }
    }

    #[test]
    fn a_count_or_number_out_of_range_is_refused() {
        assert_eq!(unpack(&[0xff; 12]), None);
        assert_eq!(unpack(&[6, 6, 0, 0, 0, 0, 0]), None);
        assert_eq!(unpack(&[6, 6, 0, 0, 0, 0, 0, ESCAPE, 0, 0, 0, 0, 0]), None);
        assert_eq!(unpack(&[6, 6, 0, 0, 0, 0, 0, RUN, 0, 0, 0, 0, 0, 2]), None);
    }
}
