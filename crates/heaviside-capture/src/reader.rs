//! Reads a source within the limit on data, and gathers the notes.

use crate::{Buffer, Error, MAX_DATA_BYTES, Result, Source};

/// A guest may state any size, so memory is only taken for what turns out to be there.
const PIECE_BYTES: u64 = 64 << 10;

pub(crate) struct Reader<'a> {
    pub source: &'a dyn Source,
    bytes_left: u64,
    notes: Vec<String>,
}

impl<'a> Reader<'a> {
    pub fn new(source: &'a dyn Source) -> Self {
        Self { source, bytes_left: MAX_DATA_BYTES as u64, notes: Vec::new() }
    }

    pub fn note(&mut self, note: String) {
        self.notes.push(note);
    }

    pub fn into_notes(self) -> Vec<String> {
        self.notes
    }

    /// Counts bytes that the case will hold.
    pub fn spend(&mut self, buffer: Buffer, bytes: u64) -> Result<()> {
        self.bytes_left = self.bytes_left.checked_sub(bytes).ok_or(Error::TooLarge(buffer))?;
        Ok(())
    }

    /// As many of these bytes as there are.
    pub fn take(&mut self, buffer: Buffer, offset: u64, length: u64) -> Result<Vec<u8>> {
        let mut data = Vec::new();
        for start in (0..length).step_by(PIECE_BYTES as usize) {
            let mut piece = vec![0; PIECE_BYTES.min(length - start) as usize];
            let found = self.source.read(buffer, offset + start, &mut piece).min(piece.len());
            self.spend(buffer, found as u64)?;
            data.extend(&piece[..found]);
            if found < piece.len() {
                break;
            }
        }
        Ok(data)
    }

    /// All of them, or an error.
    pub fn take_all(&mut self, buffer: Buffer, offset: u64, length: u64) -> Result<Vec<u8>> {
        let data = self.take(buffer, offset, length)?;
        if (data.len() as u64) < length {
            return Err(Error::Invalid(format!(
                "{buffer}: {} bytes, expected {length}",
                data.len()
            )));
        }
        Ok(data)
    }
}
