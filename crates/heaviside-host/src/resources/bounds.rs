//! Keeps accesses within shared and local memory. Past the end a load gives zero, and a store or an
//! atomic does nothing.
//!
//! ```text
//!                                      v2 = ult v1, 64
//! v5 = load.shared v1        =>        v3 = umin v1, 63
//!                                      v4 = load.shared v3
//!                                      v5 = select v2, v4, 0
//! ```
//!
//! An access whose address proves it in range has no test, and those to one aligned vector share one.
//! The host's array ends with the last word that some access can reach.

use arrayvec::ArrayVec;
use heaviside_ir::{Access, Op, PortKind, Space, Value, Width};
use heaviside_opt::known;
use heaviside_types::{Differences, HostProfile};

use super::{LOCK_WORD, Place};
use crate::Context;
use crate::routine::Words;

/// An offset into shared or local memory has 24 bits.
const MAX_BYTES: u32 = 1 << 24;
/// Shared memory is cut to a multiple of the widest access, so that one test still serves.
const CUT_WORDS: u32 = Width::B128.words() as u32;

/// The size of a matrix.
const MAX_GROUP_WORDS: u32 = 16;

/// The words of shared memory that a host has room for beside `own_words` of the translator's.
pub(crate) fn cut_shared_words(profile: &HostProfile, own_words: u32) -> u32 {
    (profile.shared_memory_bytes / 4).saturating_sub(own_words) / CUT_WORDS * CUT_WORDS
}

/// The length of shared or local memory, for an access that may go past it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bound {
    space: Space,
    /// In words.
    length: Value,
    /// Whether the length is a multiple of the access, which then lies all inside or all outside.
    is_aligned: bool,
}

/// Aligned words that share one test, whichever of them an access takes.
#[derive(Clone, Copy, Debug)]
struct Group {
    start: Value,
    words: u32,
    /// Where in it the access begins.
    offset: u32,
}

impl Context<'_, '_> {
    /// Makes room for an access to a memory of `bytes`, and gives the bound to test if it needs one.
    pub(super) fn bound(&mut self, place: Place, width: Width, bytes: u32) -> Option<Bound> {
        let Place::Indexed { space, base, addend, .. } = place else { return None };
        let mut words = bytes.min(MAX_BYTES).div_ceil(4);
        if self.b.module().interface.specialized {
            let (declared, port) = self.declared_words(space);
            *declared = (*declared).max(words);
            return Some(Bound { space, length: self.b.input(port), is_aligned: false });
        }
        let highest = known::address_bound(self.b.function(), &self.b.module().interface, base)
            .checked_add(addend);
        let reach = highest.map_or(u32::MAX, |address| (address | (width.bytes() - 1)) / 4 + 1);
        // The words that stay, even if the warp pass has to make room for a lock.
        let mut sure_words = words;
        if space == Space::Shared {
            let room = cut_shared_words(self.profile, 0);
            if words.min(reach) > room {
                self.b.report(Differences::SHARED_MEMORY);
            }
            words = words.min(room);
            sure_words = words.min(cut_shared_words(self.profile, LOCK_WORD + 1));
        }
        let lowest = if base == Value::ZERO { addend & width.bytes().wrapping_neg() } else { 0 };
        if lowest / 4 >= words {
            return Some(Bound { space, length: Value::ZERO, is_aligned: true });
        }
        let (declared, port) = self.declared_words(space);
        *declared = (*declared).max(if reach <= sure_words { reach } else { words });
        (reach > sure_words).then(|| Bound {
            space,
            length: if words == sure_words { self.b.word(words) } else { self.b.input(port) },
            is_aligned: words.is_multiple_of(width.words() as u32),
        })
    }

    /// The length of the host's array, and the input that gives its final value.
    fn declared_words(&mut self, space: Space) -> (&mut u32, PortKind) {
        let interface = &mut self.b.module_mut().interface;
        match space {
            Space::Shared => (&mut interface.shared_words, PortKind::SharedWords),
            _ => (&mut interface.local_words, PortKind::LocalWords),
        }
    }

    /// Loads with no branch: out of range it reads the memory's last words, and drops them.
    pub(super) fn load_within(
        &mut self,
        bound: Bound,
        place: Place,
        width: Width,
        volatile: bool,
    ) -> Words {
        let mut words = Words::new();
        for (first, count) in self.runs(bound, place, width) {
            if bound.length == Value::ZERO {
                words.extend((0..count).map(|_| Value::ZERO));
                continue;
            }
            let group = self.group(bound, first, count);
            let (mut fits, last) =
                (self.fits(bound, group), self.b.isub(bound.length, group.words));
            if self.b.module().interface.relaxed && fits != Value::TRUE {
                self.b.report(Differences::CLAMPED_LOADS);
                fits = Value::TRUE;
            }
            let start = self.b.umin(group.start, last);
            let first = self.b.iadd(start, group.offset);
            for number in 0..count {
                let index = self.b.iadd(first, number);
                let load =
                    Access { volatile, ..Access::new(bound.space, Width::B32) }.inst(Op::Load);
                let word = self.b.emit_list(load, [index]).result(0);
                words.push(self.b.select(fits, word, 0));
            }
        }
        if width < Width::B32 {
            words[0] = self.narrow(place, width, words[0]);
        }
        words
    }

    pub(super) fn store_within(
        &mut self,
        bound: Bound,
        place: Place,
        width: Width,
        words: &[Value],
    ) {
        if width < Width::B32 {
            self.if_within(bound, place, width, |cx| cx.store_at(place, width, words));
            return;
        }
        let mut words = words.iter().copied();
        for (first, count) in self.runs(bound, place, width) {
            let group = self.group(bound, first, count);
            let fits = self.fits(bound, group);
            self.b.when(fits, |b| {
                for (number, word) in (0..count).zip(&mut words) {
                    let index = b.iadd(first, number);
                    b.emit_list(
                        Access::new(bound.space, Width::B32).inst(Op::Store),
                        [index, word],
                    );
                }
            });
        }
    }

    /// Builds an access that cannot be split, to run if all of it is in range.
    pub(super) fn if_within(
        &mut self,
        bound: Bound,
        place: Place,
        width: Width,
        access: impl FnOnce(&mut Self),
    ) {
        let last = self.word_index(place, width, width.words() as u32 - 1);
        let fits = self.b.ult(last, bound.length);
        self.b.begin_if(fits);
        if self.b.is_reachable() {
            access(self);
        }
        self.b.end_if();
    }

    /// The runs of words that share a test: the index of the first, and their number.
    fn runs(&mut self, bound: Bound, place: Place, width: Width) -> ArrayVec<(Value, u32), 4> {
        let words = width.words() as u32;
        let count = if bound.is_aligned { words } else { 1 };
        (0..words / count).map(|run| (self.word_index(place, width, run), count)).collect()
    }

    /// The largest group around a run of `count` words that lies all inside or all outside.
    fn group(&mut self, bound: Bound, first: Value, count: u32) -> Group {
        let (base, addend) = known::split_addend(self.b.function(), first);
        let bits = [base, bound.length].map(|it| known::trailing_zeros(self.b.function(), it));
        let words = count.max(1 << bits[0].min(bits[1]).min(MAX_GROUP_WORDS.ilog2()));
        let offset = addend % words / count * count;
        Group { start: self.b.iadd(base, addend.wrapping_sub(offset)), words, offset }
    }

    fn fits(&mut self, bound: Bound, group: Group) -> Value {
        self.b.ult(group.start, bound.length)
    }

    fn word_index(&mut self, place: Place, width: Width, word: u32) -> Value {
        self.piece(place, width, Width::B32, word).1[0]
    }
}
