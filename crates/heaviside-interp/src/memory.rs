//! The address spaces. Each reads zero and drops writes outside its bounds.

use std::collections::BTreeMap;
use std::ops::Range;

/// The generic addresses that lead to shared memory.
pub const SHARED_WINDOW: Range<u64> = 0x0100_0000..0x0200_0000;
/// Those that lead to local memory.
pub const LOCAL_WINDOW: Range<u64> = 0x0200_0000..0x0300_0000;

/// Bytes at addresses.
pub trait Space {
    fn byte(&self, address: u64) -> Option<u8>;

    fn byte_mut(&mut self, address: u64) -> Option<&mut u8>;

    fn read(&self, address: u64, bytes: u32) -> u128 {
        gather(address, bytes, |address| self.byte(address))
    }

    fn write(&mut self, address: u64, bytes: u32, value: u128) {
        for (address, new) in aligned(address, bytes).zip(value.to_le_bytes()) {
            if let Some(byte) = self.byte_mut(address) {
                *byte = new;
            }
        }
    }
}

/// The addresses of an access whose size is a power of two.
fn aligned(address: u64, bytes: u32) -> impl DoubleEndedIterator<Item = u64> {
    let low_bits = u64::from(bytes) - 1;
    address & !low_bits..=address | low_bits
}

/// The value of an access, from its bytes.
pub fn gather(address: u64, bytes: u32, byte: impl Fn(u64) -> Option<u8>) -> u128 {
    aligned(address, bytes)
        .rev()
        .fold(0, |value, at| value << 8 | u128::from(byte(at).unwrap_or(0)))
}

/// The mapped ranges of guest memory.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct GlobalMemory(BTreeMap<u64, Vec<u8>>);

impl GlobalMemory {
    /// Maps `data` at `address`. A range ends where the next begins, if not before.
    pub fn map(&mut self, address: u64, data: Vec<u8>) {
        self.0.insert(address, data);
    }

    /// The range that was mapped at `address`.
    pub fn range(&self, address: u64) -> Option<&[u8]> {
        self.0.get(&address).map(Vec::as_slice)
    }
}

impl Space for GlobalMemory {
    fn byte(&self, address: u64) -> Option<u8> {
        let (start, data) = self.0.range(..=address).next_back()?;
        data.get(usize::try_from(address - start).ok()?).copied()
    }

    fn byte_mut(&mut self, address: u64) -> Option<&mut u8> {
        let (start, data) = self.0.range_mut(..=address).next_back()?;
        data.get_mut(usize::try_from(address - start).ok()?)
    }
}

/// Shared or local memory. Only the bytes that were written take room, whatever size is declared.
pub struct Scratch {
    size: u32,
    written: BTreeMap<u64, u8>,
}

impl Scratch {
    /// `assumed` stands in for a size of zero.
    pub fn new(size: u32, assumed: u32) -> Self {
        Self { size: if size == 0 { assumed } else { size }, written: BTreeMap::new() }
    }
}

impl Space for Scratch {
    fn byte(&self, address: u64) -> Option<u8> {
        self.written.get(&address).copied()
    }

    fn byte_mut(&mut self, address: u64) -> Option<&mut u8> {
        (address < self.size.into()).then(|| self.written.entry(address).or_default())
    }
}
