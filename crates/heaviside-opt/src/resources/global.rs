//! Accesses at addresses that trace to no buffer.
//!
//! Each kind of access is a routine. With device addresses it walks the frontend's page table, and
//! otherwise it tries each of the frontend's windows. An unmapped address reads zero and drops writes.

use heaviside_ir::{Access, AtomicOp, Op, PortKind, Space, Value, Width};
use heaviside_types::page_table::{ADDRESS_BITS, LEAF_BITS, PAGE_BITS};
use heaviside_types::{Features, PushConstants, StorageSource};

use super::Place;
use super::atomic::Cell;
use crate::Context;
use crate::routine::{Signature, Words};

/// Each is a binding and a test of its own.
const MOST_WINDOWS: u32 = 64;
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
        if self.profile.has(Features::DEVICE_ADDRESSES) {
            self.through_page_table(address, &mut perform);
        } else {
            self.through_windows(address, &mut perform);
        }
        (0..count).map(|number| self.b.get(results.plus(number))).collect()
    }

    fn through_page_table(
        &mut self,
        [low, high]: [Value; 2],
        perform: &mut impl FnMut(&mut Self, Place),
    ) {
        const ROOT_SHIFT: u32 = PAGE_BITS + LEAF_BITS;
        let in_range = self.b.ult(high, 1 << (ADDRESS_BITS - 32));
        self.b.begin_if(in_range);
        let root = [0, 1].map(|word| {
            self.b.input(PortKind::PushConstant.at((PushConstants::PAGE_TABLE / 4) as u8 + word))
        });
        let top_of_low = self.b.ushr(low, ROOT_SHIFT);
        let root_index = self.b.insert(top_of_low, high, 32 - ROOT_SHIFT, ADDRESS_BITS - 32);
        let leaf = self.begin_if_entry(root, root_index);
        let leaf_index = self.b.uextract(low, PAGE_BITS, LEAF_BITS);
        let page = self.begin_if_entry(leaf, leaf_index);
        let offset = self.b.iand(low, (1 << PAGE_BITS) - 1);
        let address = self.b.add_words(page, [offset, Value::ZERO]);
        perform(self, Place::Device(address));
        (0..3).for_each(|_| self.b.end_if());
    }

    /// Loads a pointer from a table, and opens an `if` on its not being null.
    fn begin_if_entry(&mut self, table: [Value; 2], index: Value) -> [Value; 2] {
        let offset = self.b.shl(index, LOG2_POINTER_BYTES);
        let address = self.b.add_words(table, [offset, Value::ZERO]);
        let entry =
            self.b.emit_list(Access::new(Space::Device, Width::B64).inst(Op::Load), address);
        let any_bits = self.b.ior(entry.result(0), entry.result(1));
        let is_mapped = self.b.ine(any_bits, 0);
        self.b.begin_if(is_mapped);
        [entry.result(0), entry.result(1)]
    }

    /// Finds the window first and switches on it after, which keeps the nesting flat.
    fn through_windows(&mut self, address: [Value; 2], perform: &mut impl FnMut(&mut Self, Place)) {
        let windows = self.options.memory_windows.min(MOST_WINDOWS);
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
            let [distance, far] = self.b.subtract_words(address, [entry[0], entry[1]]);
            let (is_near, is_within) = (self.b.ieq(far, 0), self.b.ult(distance, entry[2]));
            let hits = self.b.and(is_near, is_within);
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
