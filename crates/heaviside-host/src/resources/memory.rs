//! Loads and stores of any width, in terms of those that the host has.
//!
//! Like the guest, an access ignores the address bits below its own size.

use arrayvec::ArrayVec;
use heaviside_ir::{Access, AtomicOp, BufferId, Op, Space, Value, Width};
use heaviside_opt::known;
use heaviside_types::{Features, Quirks, StorageSource};

use super::atomic::Cell;
use super::bounds::Bound;
use crate::Context;
use crate::routine::Words;

/// A byte address of the guest, before its offset.
#[derive(Clone, Copy, Debug)]
pub enum Location {
    /// In the workgroup's shared memory.
    Shared(Offset),
    /// In the thread's local memory.
    Local(Offset),
    /// In global memory: the low and the high word.
    Global([Value; 2]),
}

/// A byte address in shared or local memory.
#[derive(Clone, Copy, Debug)]
pub struct Offset {
    /// The address.
    pub address: Value,
    /// The size of that memory. Where sizes are specialized, it counts if the launch states none.
    pub memory_bytes: u32,
}

/// A byte address, as near to the host's as is known.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Place {
    Indexed {
        space: Space,
        buffer: BufferId,
        base: Value,
        addend: u32,
    },
    /// Already aligned to the access.
    Device([Value; 2]),
    /// A guest address that the resolving pass will see to.
    Global([Value; 2]),
}

impl Context<'_, '_> {
    /// Loads the words at `location + offset`. A narrow load is filled with zeros.
    pub fn load(&mut self, location: Location, offset: i32, width: Width, volatile: bool) -> Words {
        self.b.module_mut().interface.coherent |= volatile;
        match self.place(location, offset, width) {
            (place, None) => self.load_at(place, width, volatile),
            (place, Some(bound)) => self.load_within(bound, place, width, volatile),
        }
    }

    /// Stores words there, or the low bits of one.
    pub fn store(&mut self, location: Location, offset: i32, width: Width, words: &[Value]) {
        match self.place(location, offset, width) {
            (place, None) => self.store_at(place, width, words),
            (place, Some(bound)) => self.store_within(bound, place, width, words),
        }
    }

    /// Updates one or two words there, and gives the old ones. A compare-exchange takes the expected
    /// words after the new ones.
    pub fn atomic(
        &mut self,
        location: Location,
        offset: i32,
        width: Width,
        op: AtomicOp,
        operands: &[Value],
    ) -> Words {
        let (place, bound) = self.place(location, offset, width);
        let update = |cx: &mut Self| cx.atomic_at(Cell::Memory(place), width, op, operands);
        let Some(bound) = bound else { return update(self) };
        let old = self.b.variables(Value::ZERO, width.words());
        self.if_within(bound, place, width, |cx| {
            (0..).zip(update(cx)).for_each(|(number, word)| cx.b.set(old.plus(number), word));
        });
        (0..width.words()).map(|number| self.b.get(old.plus(number))).collect()
    }

    /// The place of an access, and the bound that it must be tested against.
    fn place(&mut self, location: Location, offset: i32, width: Width) -> (Place, Option<Bound>) {
        let (space, Offset { address, memory_bytes }) = match location {
            Location::Shared(within) => (Space::Shared, within),
            Location::Local(within) => (Space::Local, within),
            Location::Global(address) => return (self.global_place(address, offset), None),
        };
        let (base, addend) = known::split_addend(self.b.function(), address);
        let addend = addend.wrapping_add_signed(offset);
        let place = Place::Indexed { space, buffer: BufferId(0), base, addend };
        (place, self.bound(place, width, memory_bytes))
    }

    fn global_place(&mut self, address: [Value; 2], offset: i32) -> Place {
        if let Some(descriptor) = self.plain_descriptor(address) {
            return self.storage_place(
                StorageSource::Descriptor(descriptor),
                address[0],
                offset as u32,
            );
        }
        let offset = [offset, offset >> 31].map(|word| self.b.word(word as u32));
        Place::Global(self.b.add_words(address, offset))
    }

    pub(crate) fn load_at(&mut self, place: Place, width: Width, volatile: bool) -> Words {
        if width < Width::B32 && !matches!(place, Place::Global(_)) {
            let word = self.load_at(place, Width::B32, volatile)[0];
            return Words::from_iter([self.narrow(place, width, word)]);
        }
        let unit = self.unit(place, width);
        let mut words = Words::new();
        for piece in 0..width.words() / unit.words() {
            let (access, address) = self.piece(place, width, unit, piece as u32);
            let load = self.b.emit_list(Access { volatile, ..access }.inst(Op::Load), address);
            words.extend((0..unit.words()).map(|number| load.result(number)));
        }
        words
    }

    pub(crate) fn store_at(&mut self, place: Place, width: Width, words: &[Value]) {
        let unit = self.unit(place, width);
        if unit > width {
            return self.store_within_word(place, width, words[0]);
        }
        for (piece, words) in (0..).zip(words.chunks(unit.words())) {
            let (access, address) = self.piece(place, width, unit, piece);
            self.b.emit_list(
                access.inst(Op::Store),
                address.into_iter().chain(words.iter().copied()),
            );
        }
    }

    /// Other threads may be storing to the rest of the word, so only local memory can do without an
    /// atomic.
    fn store_within_word(&mut self, place: Place, width: Width, bits: Value) {
        let start = self.first_bit(place, width);
        let field = (1 << (width.bytes() * 8)) - 1;
        let mask = self.b.shl(field, start);
        let others = self.b.inot(mask);
        let bits = self.b.iand(bits, field);
        let bits = self.b.shl(bits, start);
        let merge = |cx: &mut Self, old: &[Value]| {
            let kept = cx.b.iand(old[0], others);
            Words::from_iter([cx.b.ior(kept, bits)])
        };
        if let Place::Indexed { space: Space::Local, .. } = place {
            let old = self.load_at(place, Width::B32, false);
            let new = merge(self, &old);
            self.store_at(place, Width::B32, &new);
        } else {
            self.compare_exchange_loop(&Cell::Memory(place), Width::B32, merge);
        }
    }

    /// The widest access that the host can make at `place` towards one of `width`.
    pub(super) fn unit(&self, place: Place, width: Width) -> Width {
        let has_views = match place {
            Place::Global(_) => return width,
            Place::Device(_) => true,
            Place::Indexed { space, .. } => {
                space == Space::Storage
                    && !self.profile.quirks.contains(Quirks::NO_DESCRIPTOR_ALIASING)
            }
        };
        let has_type = match width {
            Width::B8 => self.profile.has(Features::INT8),
            Width::B16 => self.profile.has(Features::INT16),
            _ => true,
        };
        if has_views && has_type { width } else { Width::B32 }
    }

    /// The part of its word that a narrow load gives.
    pub(super) fn narrow(&mut self, place: Place, width: Width, word: Value) -> Value {
        let start = self.first_bit(place, width);
        self.b.uextract(word, start, width.bytes() * 8)
    }

    /// Where a narrow access lies within its word.
    fn first_bit(&mut self, place: Place, width: Width) -> Value {
        let address = match place {
            Place::Indexed { base, addend, .. }
                if known::trailing_zeros(self.b.function(), base) >= 2 =>
            {
                self.b.word(addend)
            }
            Place::Indexed { base, addend, .. } => self.b.iadd(base, addend % 4),
            Place::Device([low, _]) | Place::Global([low, _]) => low,
        };
        let byte = self.b.iand(address, 4 - width.bytes());
        self.b.shl(byte, 3)
    }

    /// The access and the address operands for piece number `piece` of an access of `width`.
    pub(super) fn piece(
        &mut self,
        place: Place,
        width: Width,
        unit: Width,
        piece: u32,
    ) -> (Access, ArrayVec<Value, 2>) {
        let (space, buffer, mut base, mut addend) = match place {
            Place::Global(address) => return (Access::new(Space::Global, unit), address.into()),
            Place::Device([low, high]) => {
                let low = self.b.iand(low, unit.bytes().wrapping_neg());
                return (Access::new(Space::Device, unit), [low, high].into());
            }
            Place::Indexed { space, buffer, base, addend } => (space, buffer, base, addend),
        };
        let alignment = width.max(unit);
        if known::trailing_zeros(self.b.function(), base) < alignment.log2_bytes() {
            base = self.b.iadd(base, addend % alignment.bytes());
            if width > unit {
                base = self.b.iand(base, width.bytes().wrapping_neg());
            }
        }
        addend &= alignment.bytes().wrapping_neg();
        // The shift keeps the sign, since the addend may make up for a negative base.
        let first = self.b.sshr(base, unit.log2_bytes());
        let index =
            self.b.iadd(first, ((addend as i32 >> unit.log2_bytes()) as u32).wrapping_add(piece));
        (Access { buffer, ..Access::new(space, unit) }, ArrayVec::from_iter([index]))
    }
}
