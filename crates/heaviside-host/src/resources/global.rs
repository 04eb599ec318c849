//! Accesses at addresses that trace to no buffer.
//!
//! Each kind of access is a routine. With device addresses it walks the frontend's page table, and
//! otherwise it tries each of the frontend's windows. For a frontend that has neither, it tries the
//! driver's descriptors. An unmapped address reads zero and drops writes.

use arrayvec::ArrayVec;
use heaviside_ir::{Access, AtomicOp, Op, PortKind, Space, Value, Width};
use heaviside_types::page_table::{ADDRESS_BITS, LEAF_BITS, PAGE_BITS};
use heaviside_types::{
    CbufSlot, Differences, Features, GuestDriver, Pointers, PushConstants, StorageSource,
};

use super::atomic::Cell;
use super::{MAX_TRACED, Place};
use crate::Context;
use crate::routine::{Signature, Words};

/// Each is a binding and a test of its own.
const MAX_WINDOWS: u32 = 64;
const WINDOW_ENTRY_BYTES: u32 = 16;
const LOG2_POINTER_BYTES: u32 = 3;

pub(crate) fn global_signature(op: Op, access: Access) -> Signature {
    let words = access.width.words();
    let (data, results) = match op {
        Op::Load => (0, words),
        Op::Store => (words, 0),
        _ if access.atomic == AtomicOp::CompareExchange => (2 * words, words),
        _ => (words, words),
    };
    Signature { parameters: 2 + data, results, has_effects: op != Op::Load }
}

impl Context<'_, '_> {
    /// Makes the load, store or atomic that `op` and `access` describe, at `place`.
    pub(crate) fn access_at(
        &mut self,
        place: Place,
        op: Op,
        access: Access,
        data: &[Value],
    ) -> Words {
        match op {
            Op::Load => self.load_at(place, access.width, access.volatile),
            Op::Atomic => self.atomic_at(Cell::Memory(place), access.width, access.atomic, data),
            _ => {
                self.store_at(place, access.width, data);
                Words::new()
            }
        }
    }

    pub(crate) fn global_routine(&mut self, op: Op, access: Access, parameters: &[Value]) -> Words {
        let (address, data) = ([parameters[0], parameters[1]], &parameters[2..]);
        let count = global_signature(op, access).results;
        let results = self.b.variables(Value::ZERO, count);
        let mut perform = |cx: &mut Self, place: Place| {
            let words = cx.access_at(place, op, access, data);
            words
                .into_iter()
                .enumerate()
                .for_each(|(number, word)| cx.b.set(results.plus(number), word));
        };
        if self.options.pointers == Pointers::Descriptors {
            self.through_descriptors(address, &mut perform);
        } else if self.profile.has(Features::DEVICE_ADDRESSES) {
            let (address, is_mapped) = self.walk_page_table(address);
            if op == Op::Load {
                let words = self.access_at(Place::Device(address), op, access, data);
                return words.into_iter().map(|word| self.b.select(is_mapped, word, 0)).collect();
            }
            self.b.begin_if(is_mapped);
            perform(self, Place::Device(address));
            self.b.end_if();
        } else {
            self.through_windows(address, &mut perform);
        }
        (0..count).map(|number| self.b.get(results.plus(number))).collect()
    }

    /// The device address behind a guest address, and whether it is mapped.
    ///
    /// Drivers inline a routine at each call, and compile branches slowly, so this has none. An
    /// unmapped address leads to the table's root, which is always there to be read.
    fn walk_page_table(&mut self, [low, high]: [Value; 2]) -> ([Value; 2], Value) {
        const ROOT_SHIFT: u32 = PAGE_BITS + LEAF_BITS;
        let b = &mut *self.b;
        let root = [0, 1].map(|word| {
            b.input(PortKind::PushConstant.at((PushConstants::PAGE_TABLE / 4) as u8 + word))
        });
        let top_of_low = b.ushr(low, ROOT_SHIFT);
        let root_index = b.insert(top_of_low, high, 32 - ROOT_SHIFT, ADDRESS_BITS - 32);
        let leaf_index = b.uextract(low, PAGE_BITS, LEAF_BITS);
        let [in_root, in_leaf] =
            [root_index, leaf_index].map(|index| b.shl(index, LOG2_POINTER_BYTES));
        let in_page = b.iand(low, (1 << PAGE_BITS) - 1);

        let mut is_mapped = b.ult(high, 1 << (ADDRESS_BITS - 32));
        let mut address = b.add_words(root, [in_root, Value::ZERO]);
        for offset in [in_leaf, in_page] {
            let entry = b.emit_list(Access::new(Space::Device, Width::B64).inst(Op::Load), address);
            let entry = [entry.result(0), entry.result(1)];
            let any_bits = b.ior(entry[0], entry[1]);
            let is_there = b.ine(any_bits, 0);
            is_mapped = b.and(is_mapped, is_there);
            let next = b.add_words(entry, [offset, Value::ZERO]);
            address = [0, 1].map(|word| b.select(is_mapped, next[word], root[word]));
        }
        (address, is_mapped)
    }

    /// The descriptors that an address is compared with: those that are bound anyway, then those that
    /// a pointer may come from, then the rest, for as long as the stage has room.
    fn candidates(&mut self) -> ArrayVec<CbufSlot, { MAX_TRACED as usize }> {
        let descriptors = self.driver_descriptors();
        let (bound, sources) = (&self.b.module().buffers, &self.scratch.pointer_sources);
        let is_bound = |slot| bound.contains(&StorageSource::Descriptor(slot));
        let mut slots =
            ArrayVec::from_iter((0..descriptors.count()).map(|it| descriptors.slot(it)));
        slots.sort_unstable_by_key(|&slot| {
            let is_uniform = descriptors
                .word_at(slot)
                .is_some_and(|it| it.descriptor >= GuestDriver::STORAGE_DESCRIPTORS);
            (!is_bound(slot), sources.iter().all(|it| it.slot != slot), is_uniform, slot)
        });
        let limit = self.options.bindings.scheme.max_storage_buffers();
        let limit = limit.min(self.profile.descriptors.storage_buffers) as usize;
        let known = slots.iter().filter(|&&slot| is_bound(slot)).count();
        slots.truncate(known.saturating_add(limit.saturating_sub(bound.len())));
        slots
    }

    fn through_descriptors(
        &mut self,
        address: [Value; 2],
        perform: &mut impl FnMut(&mut Self, Place),
    ) {
        self.b.report(Differences::UNTRACED_POINTER);
        let slots = self.candidates();
        let mut chosen = self.b.word(slots.len() as u32);
        for (place, slot) in slots.iter().enumerate().rev() {
            let [low, high, size] = [0, 4, 8].map(|field| self.b.cbuf(slot.plus(field)));
            let (hits, _) = self.lies_within(address, [low, high], size);
            chosen = self.b.select(hits, place as u32, chosen);
        }
        self.b.begin_switch(chosen);
        for (place, slot) in (0..).zip(slots) {
            self.b.begin_case([place]);
            let place = self.storage_place(StorageSource::Descriptor(slot), address[0], 0);
            perform(self, place);
        }
        self.b.begin_case([]);
        self.b.end_switch();
    }

    /// Whether `address` is within `size` bytes from `base`, and its distance.
    fn lies_within(
        &mut self,
        address: [Value; 2],
        base: [Value; 2],
        size: Value,
    ) -> (Value, Value) {
        let [distance, far] = self.b.subtract_words(address, base);
        let (is_near, is_within) = (self.b.ieq(far, 0), self.b.ult(distance, size));
        (self.b.and(is_near, is_within), distance)
    }

    /// Finds the window first and switches on it after, which keeps the nesting flat.
    fn through_windows(&mut self, address: [Value; 2], perform: &mut impl FnMut(&mut Self, Place)) {
        let windows = self.options.memory_windows.min(MAX_WINDOWS);
        let table = self.buffer(StorageSource::WindowTable);
        let (mut chosen, mut offset) = (self.b.word(windows), Value::ZERO);
        for window in (0..windows).rev() {
            let entry = Place::Indexed {
                space: Space::Storage,
                buffer: table,
                base: Value::ZERO,
                addend: window * WINDOW_ENTRY_BYTES,
            };
            let entry = self.load_at(entry, Width::B128, false);
            let (hits, distance) = self.lies_within(address, [entry[0], entry[1]], entry[2]);
            (chosen, offset) =
                (self.b.select(hits, window, chosen), self.b.select(hits, distance, offset));
        }
        self.b.begin_switch(chosen);
        for window in 0..windows {
            self.b.begin_case([window]);
            let buffer = self.buffer(StorageSource::Window(window));
            perform(
                self,
                Place::Indexed { space: Space::Storage, buffer, base: offset, addend: 0 },
            );
        }
        self.b.begin_case([]);
        self.b.end_switch();
    }
}
