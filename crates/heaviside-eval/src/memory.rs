//! The memory that outlives a workgroup, and what an access does to bytes.

use std::collections::BTreeMap;

use heaviside_ir::{Access, Op};

use crate::arithmetic;

const ROW_BYTES: usize = 16;

/// All that a dispatch reads and writes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Memory {
    /// The constant buffers, by index. Past their ends there are zeros.
    pub constants: BTreeMap<u8, Vec<u8>>,
    /// The words of the push constants.
    pub push_constants: Vec<u32>,
    /// Ranges of bytes, by their first address. Guest and device addresses both refer to these.
    pub mapped: BTreeMap<u64, Vec<u8>>,
    /// The part of those that each storage buffer shows, by its id.
    pub buffers: Vec<Range>,
}

/// A stretch of addresses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Range {
    /// The first.
    pub address: u64,
    /// How many there are.
    pub bytes: u64,
}

impl Memory {
    pub(crate) fn constant_row(&self, buffer: u8, row: u32) -> [u32; 4] {
        let bytes = self.constants.get(&buffer);
        words_of(bytes.and_then(|bytes| bytes.get(row as usize * ROW_BYTES..)).unwrap_or(&[]))
    }

    pub(crate) fn at(&mut self, address: u64, bytes: usize) -> Option<&mut [u8]> {
        let (first, range) = self.mapped.range_mut(..=address).next_back()?;
        range.get_mut(usize::try_from(address - first).ok()?..)?.get_mut(..bytes)
    }

    pub(crate) fn in_buffer(&mut self, access: Access, index: u32) -> Option<&mut [u8]> {
        let buffer = self.buffers.get(usize::from(access.buffer.0))?;
        let bytes = u64::from(access.width.bytes());
        let offset = Some(u64::from(index) * bytes).filter(|at| at + bytes <= buffer.bytes)?;
        self.at(buffer.address.checked_add(offset)?, bytes as usize)
    }
}

/// The first four words of `bytes`, filled up with zeros.
fn words_of(bytes: &[u8]) -> [u32; 4] {
    let byte = |place: usize| bytes.get(place).copied().unwrap_or(0);
    std::array::from_fn(|word| u32::from_le_bytes(std::array::from_fn(|at| byte(word * 4 + at))))
}

/// The number that one or two words make.
pub(crate) fn joined(words: &[u32]) -> u64 {
    words.iter().rev().fold(0, |high, &low| high << 32 | u64::from(low))
}

/// Loads, stores or updates `cell`, and gives its old words.
pub(crate) fn perform(op: Op, access: Access, cell: &mut [u8], data: &[u32]) -> [u32; 4] {
    let old = words_of(cell);
    let mut write = |words: &[u32]| {
        let bytes = words.iter().flat_map(|word| word.to_le_bytes());
        cell.iter_mut().zip(bytes).for_each(|(place, byte)| *place = byte);
    };
    if op == Op::Atomic {
        let (operand, expected) = data.split_at(access.width.words());
        let [old, operand, expected] = [&old[..2], operand, expected].map(joined);
        let new = arithmetic::updated(access.atomic, access.width, old, operand, expected);
        write(&[new as u32, (new >> 32) as u32]);
    } else {
        write(data);
    }
    old
}
