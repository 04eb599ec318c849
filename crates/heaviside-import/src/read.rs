//! Little-endian numbers from streams and from fixed structures.

use std::io::{self, Read};

/// More code than any emulator reads for one program.
pub(crate) const MAX_CODE_BYTES: u64 = 16 << 20;

pub(crate) trait ReadNumbers: Read {
    fn array<const N: usize>(&mut self) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        self.read_exact(&mut bytes).map(|()| bytes)
    }

    fn u8(&mut self) -> io::Result<u8> {
        self.array().map(u8::from_le_bytes)
    }

    fn u16(&mut self) -> io::Result<u16> {
        self.array().map(u16::from_le_bytes)
    }

    fn u32(&mut self) -> io::Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    fn u64(&mut self) -> io::Result<u64> {
        self.array().map(u64::from_le_bytes)
    }

    /// The result grows as bytes arrive, so a false `count` allocates little.
    fn block(&mut self, count: usize) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(count.min(1 << 16));
        Read::take(&mut *self, count as u64).read_to_end(&mut bytes)?;
        if bytes.len() == count { Ok(bytes) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
    }
}

impl<R: Read + ?Sized> ReadNumbers for R {}

/// A structure whose missing tail reads as zero.
pub(crate) struct Fields(pub Vec<u8>);

impl Fields {
    pub fn byte(&self, offset: usize) -> u8 {
        self.0.get(offset).copied().unwrap_or(0)
    }

    pub fn flag(&self, offset: usize) -> bool {
        self.byte(offset) != 0
    }

    pub fn word(&self, offset: usize) -> u32 {
        u32::from_le_bytes(std::array::from_fn(|index| self.byte(offset + index)))
    }

    pub fn words<const N: usize>(&self, offset: usize) -> [u32; N] {
        std::array::from_fn(|index| self.word(offset + 4 * index))
    }

    /// `count` bits from bit `first` of the word at `offset`.
    pub fn bits(&self, offset: usize, first: u32, count: u32) -> u32 {
        self.word(offset) >> first & ((1 << count) - 1)
    }
}
