//! Guest global memory, and the three ways in which a module reaches it.
//!
//! All of it lies in one host buffer, so storage buffers, windows and raw pointers that name the
//! same bytes are coherent. Ranges that are close together in the guest's address space form a
//! *run* and keep their distance in the buffer, so one descriptor can span them.

use std::collections::BTreeMap;
use std::ops::Range;

use ash::vk;
use heaviside::page_table::{self, LEAF_ENTRIES, PAGE_BYTES, ROOT_ENTRIES};
use heaviside_case::MemoryRange;

use crate::Device;
use crate::buffer::Buffer;
use crate::error::{Result, need};

/// The widest hole within a run.
const MAX_GAP: u64 = 64 << 10;
const WINDOW_ALIGNMENT: u64 = 16;
const ENTRY_BYTES: usize = size_of::<u64>();

/// Guest addresses that lie in one piece in the host buffer.
#[derive(Clone)]
struct Span {
    guest: Range<u64>,
    /// The offset in the buffer of `guest.start`.
    host: u64,
}

impl Span {
    fn offset_of(&self, address: u64) -> u64 {
        self.host + (address - self.guest.start)
    }
}

pub(crate) struct GuestMemory<'d> {
    buffer: Buffer<'d>,
    /// By rising address.
    ranges: Vec<Span>,
    /// By rising address. Each starts on a page, and has room up to the end of its last one.
    runs: Vec<Span>,
}

impl<'d> GuestMemory<'d> {
    pub fn new(device: &'d Device, memory: &[MemoryRange]) -> Result<Self> {
        let mut sorted: Vec<_> = memory.iter().filter(|range| !range.data.is_empty()).collect();
        sorted.sort_by_key(|range| range.address);
        let (mut ranges, mut runs, mut length) = (Vec::new(), Vec::<Span>::new(), 0);
        for range in &sorted {
            let mut run =
                runs.pop_if(|run| range.address - run.guest.end <= MAX_GAP).unwrap_or(Span {
                    guest: range.address / PAGE_BYTES * PAGE_BYTES..0,
                    host: length,
                });
            run.guest.end = range.end();
            length = run.offset_of(range.end()).next_multiple_of(PAGE_BYTES);
            ranges.push(Span {
                guest: range.address..range.end(),
                host: run.offset_of(range.address),
            });
            runs.push(run);
        }
        let most = device.capabilities.limits().max_storage_buffer_range;
        need(length <= most.into(), format_args!("storage buffers of {length} bytes"))?;
        let mut buffer = Buffer::zeroed(device, length as usize)?;
        for (span, range) in ranges.iter().zip(sorted) {
            buffer.write(span.host as usize, &range.data);
        }
        Ok(Self { buffer, ranges, runs })
    }

    /// The contents of the range that starts at `address`.
    pub fn range(&self, address: u64) -> &[u8] {
        self.ranges.iter().find(|range| range.guest.start == address).map_or(&[], |range| {
            &self.buffer.bytes()[range.host as usize..range.offset_of(range.guest.end) as usize]
        })
    }

    fn binding(&self, span: &Span, guest: Range<u64>) -> vk::DescriptorBufferInfo {
        self.buffer.whole().offset(span.offset_of(guest.start)).range(guest.end - guest.start)
    }

    /// What a storage descriptor names, or `None` if nothing of it is mapped. The guest checks no
    /// size, so this goes on past the stated one for as long as memory is mapped.
    pub fn storage(
        &self,
        address: u64,
        size: u32,
        granule: u32,
    ) -> Option<vk::DescriptorBufferInfo> {
        let start = address - address % u64::from(granule);
        let run = self.runs.iter().find(|run| run.guest.contains(&start))?;
        let stated = address.saturating_add(size.max(1).into()).min(run.guest.end);
        let page_end = stated.checked_next_multiple_of(PAGE_BYTES).unwrap_or(stated);
        let mut end = 0;
        for range in &self.ranges {
            if range.guest.start < page_end || range.guest.start == end {
                end = range.guest.end;
            }
        }
        let end = end.next_multiple_of(4);
        (start < end).then(|| self.binding(run, start..end))
    }

    /// The bindings of at most `count` windows that expose all the memory, and their table.
    pub fn windows(&self, count: u32) -> Result<(Vec<vk::DescriptorBufferInfo>, Vec<u8>)> {
        let count = count as usize;
        let spans = if self.ranges.len() <= count { &self.ranges } else { &self.runs };
        let wanted = spans.len();
        need(wanted <= count, format_args!("device addresses, or {wanted} memory windows"))?;
        let (mut bindings, mut table) = (Vec::new(), Vec::new());
        for span in spans {
            let guest = span.guest.start..span.guest.end.next_multiple_of(WINDOW_ALIGNMENT);
            table.extend(
                [guest.start, guest.end - guest.start].map(u64::to_le_bytes).as_flattened(),
            );
            bindings.push(self.binding(span, guest));
        }
        table.resize(count * 2 * ENTRY_BYTES, 0);
        Ok((bindings, table))
    }

    /// A buffer with the root of the page table, followed by its leaves.
    pub fn page_table(&self, device: &'d Device) -> Result<Buffer<'d>> {
        let base = self.buffer.address()?;
        let mut leaves = BTreeMap::<usize, Vec<(usize, u64)>>::new();
        for range in &self.ranges {
            let lead = range.guest.start % PAGE_BYTES;
            let pages = (range.guest.start - lead..range.guest.end).step_by(PAGE_BYTES as usize);
            let copies = (base + range.host - lead..).step_by(PAGE_BYTES as usize);
            for ((root, leaf), copy) in pages.map_while(page_table::indices).zip(copies) {
                leaves.entry(root).or_default().push((leaf, copy));
            }
        }
        let entries = ROOT_ENTRIES + leaves.len() * LEAF_ENTRIES;
        let mut table = Buffer::zeroed(device, entries * ENTRY_BYTES)?;
        let address = table.address()?;
        let mut set = |entry: usize, to: u64| table.write(entry * ENTRY_BYTES, &to.to_le_bytes());
        for ((root, pages), first) in leaves.into_iter().zip((ROOT_ENTRIES..).step_by(LEAF_ENTRIES))
        {
            set(root, address + (first * ENTRY_BYTES) as u64);
            pages.into_iter().for_each(|(leaf, copy)| set(first + leaf, copy));
        }
        Ok(table)
    }
}
