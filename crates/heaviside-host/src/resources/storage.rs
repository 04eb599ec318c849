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
use heaviside_opt::{Rewrite, known};
use heaviside_types::page_table::ADDRESS_BITS;
use heaviside_types::{CbufSlot, GuestDriver, StorageSource, Switch};

use super::Place;
use crate::Context;

/// How many terms of a sum are looked at.
const MAX_TERMS: usize = 12;
const DESCRIPTOR_BYTES: u16 = GuestDriver::STORAGE_DESCRIPTOR_BYTES;
/// An address may have this many low bits set or cleared, and stay in its buffer.
const ALIGNMENT_BITS: u32 = 12;

/// Where a stage's driver keeps the descriptors of buffers. They are numbered from 0, with those of
/// storage buffers first. Other addresses that are to become buffers follow them.
#[derive(Clone, Debug)]
pub(crate) struct Descriptors {
    ranges: [(CbufSlot, u16); 2],
    pointers: ArrayVec<CbufSlot, { MAX_TRACED as usize }>,
}

/// How many addresses the resolving pass can tell apart.
pub(crate) const MAX_TRACED: u16 = 31;

/// The low or the high word of the address in a descriptor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct AddressWord {
    pub(crate) descriptor: u16,
    pub(crate) is_high: bool,
}

impl Descriptors {
    /// The word at `slot`, if it is one.
    pub(crate) fn word_at(&self, slot: CbufSlot) -> Option<AddressWord> {
        let mut earlier = 0;
        for (first, count) in self.ranges {
            let distance = slot.offset.wrapping_sub(first.offset);
            let (place, field) = (distance / DESCRIPTOR_BYTES, distance % DESCRIPTOR_BYTES);
            if slot.buffer == first.buffer && place < count && field < 8 {
                return Some(AddressWord { descriptor: earlier + place, is_high: field >= 4 });
            }
            earlier += count;
        }
        (earlier..).zip(&self.pointers).find_map(|(descriptor, &low)| {
            let is_high = slot == low.plus(4);
            (is_high || slot == low).then_some(AddressWord { descriptor, is_high })
        })
    }

    /// How many the driver has.
    pub(crate) fn count(&self) -> u16 {
        self.ranges[0].1 + self.ranges[1].1
    }

    /// Numbers the address at `slot` too, if there is room and its words belong to no other.
    pub(crate) fn add_pointer(&mut self, slot: CbufSlot) {
        let has_room = self.count() + (self.pointers.len() as u16) < MAX_TRACED;
        if has_room && self.word_at(slot).or(self.word_at(slot.plus(4))).is_none() {
            self.pointers.push(slot);
        }
    }

    pub(crate) fn source(&self, descriptor: u16) -> StorageSource {
        match descriptor.checked_sub(self.count()) {
            Some(place) => StorageSource::Pointer(self.pointers[usize::from(place)]),
            None => StorageSource::Descriptor(self.slot(descriptor)),
        }
    }

    pub(crate) fn slot(&self, descriptor: u16) -> CbufSlot {
        let [(storage, count), (uniform, _)] = self.ranges;
        match descriptor.checked_sub(count) {
            None => storage.plus(descriptor * DESCRIPTOR_BYTES),
            Some(place) => uniform.plus(place * DESCRIPTOR_BYTES),
        }
    }

    /// The only address word among the terms of `sum`.
    fn base_of_sum(&self, function: &Function, sum: Value) -> Option<AddressWord> {
        let mut terms = ArrayVec::<Value, MAX_TERMS>::new();
        terms.push(sum);
        let (mut next, mut base) = (0, None);
        while let Some(&term) = terms.get(next) {
            next += 1;
            let inst = &function[term];
            match inst.op {
                Op::IAdd => terms.try_extend_from_slice(&inst.args[..2]).ok()?,
                Op::ISub => terms.try_push(inst.args[0]).ok()?,
                _ => match (known::cbuf_slot(function, term).and_then(|it| self.word_at(it)), base)
                {
                    (Some(_), Some(_)) => return None,
                    (found, _) => base = base.or(found),
                },
            }
        }
        base
    }
}

/// The operand of a mask that leaves an address word in its buffer: it aligns the low word, or keeps
/// all the bits that the high word has.
pub(crate) fn masked_word(function: &Function, value: Value, is_high: bool) -> Option<Value> {
    let inst = &function[value];
    let (operand, constant) = (inst.args[0], || known::word(function, inst.args[1]));
    let (word, changed) = match inst.op {
        Op::IAnd => (operand, !constant()?),
        Op::IOr if !is_high => (operand, constant()?),
        Op::Shl => {
            let (word, count) = known::with_constant(function, operand, Op::UShr)?;
            (word, !u32::MAX.checked_shl(count).filter(|_| constant() == Some(count))?)
        }
        _ => return None,
    };
    let stays = if is_high {
        changed.trailing_zeros() >= ADDRESS_BITS - 32
    } else {
        changed >> ALIGNMENT_BITS == 0
    };
    stays.then_some(word)
}

impl Context<'_, '_> {
    /// The stage's descriptors. An unknown driver has none.
    pub(crate) fn driver_descriptors(&mut self) -> Descriptors {
        let (stage, driver) = (self.guest_stage(), self.env.driver());
        let storage =
            driver.storage_descriptors(stage).map(|it| (it, GuestDriver::STORAGE_DESCRIPTORS));
        let ranges = [storage, driver.uniform_descriptors(stage)];
        let ranges = ranges.map(|range| range.unwrap_or((CbufSlot::new(0, 0), 0)));
        Descriptors { ranges, pointers: ArrayVec::new() }
    }

    /// The same, if addresses are traced.
    pub(crate) fn buffer_descriptors(&mut self) -> Option<Descriptors> {
        self.options.track_storage.then(|| self.driver_descriptors())
    }

    /// The descriptor that an address is plainly based on.
    pub fn plain_descriptor(&mut self, [low, high]: [Value; 2]) -> Option<CbufSlot> {
        let (descriptors, function) = (self.buffer_descriptors()?, self.b.function());
        let base = descriptors.base_of_sum(function, low).filter(|word| !word.is_high)?;
        (descriptors.base_of_sum(function, high)? == AddressWord { is_high: true, ..base })
            .then(|| descriptors.slot(base.descriptor))
    }

    /// The place in a guest's buffer of the address whose low word is `low + addend`.
    pub(crate) fn storage_place(
        &mut self,
        source: StorageSource,
        low: Value,
        addend: u32,
    ) -> Place {
        self.b.note(Rewrite::TrackStorage);
        let (buffer, descriptor) =
            (self.buffer(source), source.slot().expect("it is a guest's buffer"));
        let is_aligned = matches!(source, StorageSource::Descriptor(_))
            && self.env.switch(Switch::AlignedStorage);
        let alignment = if is_aligned { 16 } else { 1 };
        let b = &mut *self.b;
        let base = b.cbuf(descriptor);
        let (low, outer) = known::split_addend(b.function(), low);
        let distance = b.isub(low, base);
        let (distance, inner) = known::split_addend(b.function(), distance);
        // The guest's base is less aligned than the host's binding, which starts before it.
        let lead = b.iand(base, self.profile.storage_granule() - alignment);
        let addend = addend.wrapping_add(outer).wrapping_add(inner);
        Place::Indexed { space: Space::Storage, buffer, base: b.iadd(distance, lead), addend }
    }

    pub(crate) fn buffer(&mut self, source: StorageSource) -> BufferId {
        let buffers = &mut self.b.module_mut().buffers;
        let place = buffers.iter().position(|&known| known == source).unwrap_or_else(|| {
            buffers.push(source);
            buffers.len() - 1
        });
        BufferId(place as u8)
    }
}
