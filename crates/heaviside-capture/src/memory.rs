//! Guest memory, as ranges that do not overlap.

use std::ops::Range;

use heaviside_case::MemoryRange;

use crate::reader::Reader;
use crate::{Buffer, Result};

/// What is mapped of these ranges. Each byte is read once.
pub(crate) fn take(reader: &mut Reader, mut wanted: Vec<Range<u64>>) -> Result<Vec<MemoryRange>> {
    wanted.sort_by_key(|range| range.start);
    let mut taken = Vec::<(u64, Vec<u8>)>::new();
    for Range { start, end } in wanted {
        let start = start - start % MemoryRange::ALIGNMENT;
        let joined = taken.pop_if(|(address, data)| start <= *address + data.len() as u64);
        let (address, mut data) = joined.unwrap_or((start, Vec::new()));
        let next = address + data.len() as u64;
        data.extend(reader.take(Buffer::Memory, next, end.saturating_sub(next))?);
        taken.extend((!data.is_empty()).then_some((address, data)));
    }
    Ok(taken
        .into_iter()
        .map(|(address, data)| MemoryRange { address, data: data.into() })
        .collect())
}
