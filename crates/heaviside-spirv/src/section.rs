//! A growing run of SPIR-V instructions.

use std::ops::{Deref, DerefMut};

use spirv::Op as Spv;

/// The first word of an instruction that has `words` in all.
pub const fn head(op: Spv, words: usize) -> u32 {
    (words as u32) << 16 | op as u32
}

/// A run of instructions, which dereferences to its words.
#[derive(Debug, Default)]
pub struct Section {
    /// The words, and after them stale ones, which a hot loop can write as a plain slice.
    buffer: Vec<u32>,
    /// Narrow, so that the compiler knows that no sum with it overflows.
    end: u32,
}

impl Section {
    /// Appends an instruction.
    pub fn put<const N: usize>(&mut self, op: Spv, operands: [u32; N]) {
        self.put_parts(op, [], operands);
    }

    /// Appends an instruction whose operands come in two parts.
    pub fn put_parts<const M: usize, const N: usize>(&mut self, op: Spv, a: [u32; M], b: [u32; N]) {
        let words = self.append(1 + M + N);
        words[0] = head(op, 1 + M + N);
        words[1..][..M].copy_from_slice(&a);
        words[1 + M..].copy_from_slice(&b);
    }

    /// Appends an instruction that ends in a list.
    pub fn put_list<const N: usize>(&mut self, op: Spv, first: [u32; N], rest: &[u32]) {
        let words = self.append(1 + N + rest.len());
        words[0] = head(op, words.len());
        words[1..][..N].copy_from_slice(&first);
        words[1 + N..].copy_from_slice(rest);
    }

    /// Appends an instruction with a string among its operands.
    #[inline]
    pub fn put_text(&mut self, op: Spv, before: &[u32], text: &str, after: &[u32]) {
        let (whole, tail) = text.as_bytes().as_chunks::<4>();
        self.extend(&[head(op, 2 + before.len() + whole.len() + after.len())]);
        self.extend(before);
        for (word, &bytes) in self.append(whole.len()).iter_mut().zip(whole) {
            *word = u32::from_le_bytes(bytes);
        }
        self.extend(&[tail.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte))]);
        self.extend(after);
    }

    /// Appends part of an instruction.
    pub fn extend(&mut self, words: &[u32]) {
        self.append(words.len()).copy_from_slice(words);
    }

    /// Appends `count` stale words, for the caller to fill.
    fn append(&mut self, count: usize) -> &mut [u32] {
        self.append_first(count, count)
    }

    /// The next `room` words, of which only the first `kept` are appended.
    #[inline]
    pub fn append_first(&mut self, kept: usize, room: usize) -> &mut [u32] {
        let (start, end) = (self.end as usize, self.end as usize + room);
        self.end += kept as u32;
        if end <= self.buffer.len() {
            &mut self.buffer[start..end]
        } else {
            &mut self.grow(start, end)[..room]
        }
    }

    #[cold]
    fn grow(&mut self, start: usize, end: usize) -> &mut [u32] {
        self.buffer.resize(end.next_power_of_two(), 0);
        &mut self.buffer[start..]
    }

    /// Drops the words from `end` on.
    pub fn truncate(&mut self, end: usize) {
        self.end = self.end.min(end as u32);
    }

    /// The offset of the next word.
    pub fn end(&self) -> usize {
        self.end as usize
    }
}

impl Deref for Section {
    type Target = [u32];

    fn deref(&self) -> &[u32] {
        &self.buffer[..self.end()]
    }
}

impl DerefMut for Section {
    fn deref_mut(&mut self) -> &mut [u32] {
        &mut self.buffer[..self.end as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_beyond_those_kept_never_show() {
        let mut section = Section::default();
        section.append_first(1, 3).copy_from_slice(&[1, 2, 3]);
        section.append_first(0, 40).fill(9);
        section.put(Spv::Branch, [7]);
        assert_eq!(*section, [1, head(Spv::Branch, 2), 7]);
        section.truncate(1);
        section.truncate(3);
        assert_eq!(*section, [1]);
    }

    #[test]
    fn a_string_always_ends_in_a_zero_byte() {
        let mut section = Section::default();
        section.put_text(Spv::Name, &[5], "abcd", &[]);
        section.put_text(Spv::Name, &[], "ab", &[6]);
        let [whole, part] = [head(Spv::Name, 4), head(Spv::Name, 3)];
        assert_eq!(*section, [whole, 5, 0x6463_6261, 0, part, 0x6261, 6]);
    }
}
