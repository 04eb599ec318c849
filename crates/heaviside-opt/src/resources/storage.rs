//! Finds the storage buffer behind a global address.
//!
//! ```text
//! v1, v2, _, _ = cbuf 0, 0x110
//! v3 = iadd v1, v0
//! v4 = iadd v2, <carry>                   v6 = iand v1, 15
//! v5 = load.global v3, v4        =>       v5 = load.storage buf0, (v0 + v6) >> 2
//! ```
//!
//! An address belongs to a buffer when each of its words is that word of the driver's descriptor
//! plus other terms. This file settles sums that show their base directly.

use arrayvec::ArrayVec;
use heaviside_ir::{BufferId, Function, Op, Space, Value};
use heaviside_types::{CbufSlot, GuestDriver, StorageSource};

use super::Place;
use crate::{Context, Rewrite, known};

/// How many terms of a sum are looked at.
const MOST_TERMS: usize = 12;

/// The slot of `value` if it is the low or the high word of one of the descriptors from `first` on.
pub(crate) fn descriptor_word(
    function: &Function,
    first: CbufSlot,
    value: Value,
) -> Option<CbufSlot> {
    let slot = known::cbuf_slot(function, value).filter(|slot| slot.buffer == first.buffer)?;
    let distance = slot.offset.checked_sub(first.offset)?;
    let (index, field) = (
        distance / GuestDriver::STORAGE_DESCRIPTOR_BYTES,
        distance % GuestDriver::STORAGE_DESCRIPTOR_BYTES,
    );
    (index < GuestDriver::STORAGE_DESCRIPTORS && field < 8).then_some(slot)
}

/// The only descriptor word among the terms of `sum`.
fn base_of_sum(function: &Function, first: CbufSlot, sum: Value) -> Option<CbufSlot> {
    let mut terms = ArrayVec::<Value, MOST_TERMS>::new();
    terms.push(sum);
    let (mut next, mut base) = (0, None);
    while let Some(&term) = terms.get(next) {
        next += 1;
        let inst = &function[term];
        match inst.op {
            Op::IAdd => terms.try_extend_from_slice(&inst.args[..2]).ok()?,
            Op::ISub => terms.try_push(inst.args[0]).ok()?,
            _ => match (descriptor_word(function, first, term), base) {
                (Some(_), Some(_)) => return None,
                (found, _) => base = base.or(found),
            },
        }
    }
    base
}

impl Context<'_, '_> {
    /// The first of the stage's storage descriptors, if addresses are traced to them.
    pub(crate) fn storage_descriptors(&mut self) -> Option<CbufSlot> {
        let stage = self.b.module.interface.stage;
        self.options.track_storage.then(|| self.env.driver().storage_descriptors(stage))?
    }

    /// The descriptor that an address is plainly based on.
    pub fn plain_descriptor(&mut self, [low, high]: [Value; 2]) -> Option<CbufSlot> {
        let first = self.storage_descriptors()?;
        let function = self.b.function();
        let descriptor = base_of_sum(function, first, low).filter(|slot| slot.offset % 8 == 0)?;
        (base_of_sum(function, first, high)? == descriptor.plus(4)).then_some(descriptor)
    }

    /// The place in a descriptor's buffer of the address whose low word is `low + addend`.
    pub(crate) fn storage_place(&mut self, descriptor: CbufSlot, low: Value, addend: u32) -> Place {
        self.b.note(Rewrite::TrackStorage);
        let buffer = self.buffer(StorageSource::Descriptor(descriptor));
        let b = &mut *self.b;
        let base = b.cbuf(descriptor);
        let (low, outer) = known::split_addend(b.function(), low);
        let distance = b.isub(low, base);
        let (distance, inner) = known::split_addend(b.function(), distance);
        // The guest's base is less aligned than the host's binding, which starts before it.
        let lead = b.iand(base, self.profile.storage_granule() - 1);
        let addend = addend.wrapping_add(outer).wrapping_add(inner);
        Place::Indexed { space: Space::Storage, buffer, base: b.iadd(distance, lead), addend }
    }

    pub(super) fn buffer(&mut self, source: StorageSource) -> BufferId {
        let buffers = &mut self.b.module.buffers;
        let place = buffers.iter().position(|&known| known == source).unwrap_or_else(|| {
            buffers.push(source);
            buffers.len() - 1
        });
        BufferId(place as u8)
    }
}
