//! Exchanges between threads through [`Space::Scratch`].
//!
//! Each is a barrier, a write, a barrier and a read, so no write overlaps an earlier read. Every
//! thread of the workgroup must run it. The words are the lock, a tally for the workgroup, a tally
//! for each warp and a slot for each thread, of which a module has only those that it uses.
//!
//! Where the host has no room for them, an exchange borrows its words from the guest's shared memory,
//! and puts back what they held before its last barrier. Only the lock needs a word of its own.

use heaviside_ir::{Access, Op, PortKind, Space, Usage, Value, Width};
use heaviside_opt::Builder;
use heaviside_types::{Differences, HostProfile};

use super::WARP_LANES;
use crate::resources::{LOCK_WORD, cut_shared_words};

/// The size of the guest's largest workgroup.
const MAX_THREADS: u32 = 1024;

/// Where each kind of word begins.
#[derive(Clone, Copy, Debug)]
pub(super) struct Scratch {
    /// The memory that they are in.
    space: Space,
    workgroup_tally: u32,
    warp_tallies: u32,
    slots: u32,
}

/// The threads of a workgroup, unless the launch chooses.
pub(super) fn threads(b: &Builder) -> Option<u32> {
    let interface = &b.module().interface;
    let threads = interface.workgroup_size.into_iter().fold(1, u32::saturating_mul);
    (!interface.specialized).then_some(threads)
}

pub(super) fn barrier(b: &mut Builder) {
    b.op(Op::Barrier, []);
}

fn load(b: &mut Builder, space: Space, word: Value) -> Value {
    b.emit_list(Access::new(space, Width::B32).inst(Op::Load), [word]).result(0)
}

fn store(b: &mut Builder, space: Space, word: Value, value: Value) {
    b.emit_list(Access::new(space, Width::B32).inst(Op::Store), [word, value]);
}

fn add(b: &mut Builder, space: Space, word: Value, amount: Value) {
    b.emit_list(Access::new(space, Width::B32).inst(Op::Atomic), [word, amount]);
}

impl Scratch {
    /// Lays out the words, and gives those that atomics update their first value.
    pub(super) fn new(
        b: &mut Builder,
        profile: &HostProfile,
        usage: &Usage,
        for_warps: bool,
        counts: bool,
    ) -> Self {
        let uses = |ops: &[Op]| for_warps && ops.iter().any(|&op| usage.has(op));
        let warps = threads(b).unwrap_or(MAX_THREADS).div_ceil(WARP_LANES);
        let (locks, votes) =
            (super::uses_lock(usage), uses(&[Op::Ballot, Op::VoteAll, Op::VoteAny]));
        let tallies = if votes { warps } else { 0 };
        let slots = if uses(&[Op::Shuffle]) { warps.saturating_mul(WARP_LANES) } else { 0 };
        let words = u32::from(counts).saturating_add(tallies).saturating_add(slots);

        let interface = &mut b.module_mut().interface;
        let room = (profile.shared_memory_bytes / 4).saturating_sub(interface.scratch_words);
        let is_fixed = !interface.specialized;
        if is_fixed && locks && interface.shared_words > room {
            interface.shared_words = cut_shared_words(profile, interface.scratch_words);
            interface.differences |= Differences::SHARED_MEMORY;
        }
        let borrows = is_fixed && words > 0 && interface.shared_words.saturating_add(words) > room;
        let (space, first) =
            if borrows { (Space::Shared, 0) } else { (Space::Scratch, interface.scratch_words) };
        if borrows {
            interface.shared_words = interface.shared_words.max(words);
        } else {
            interface.scratch_words = first.saturating_add(words);
        }
        let warp_tallies = first.saturating_add(counts.into());
        let slots = warp_tallies.saturating_add(tallies);
        let scratch = Self { space, workgroup_tally: first, warp_tallies, slots };

        if locks || counts || votes {
            let thread = b.input(PortKind::LocalIndex);
            let is_first = b.ieq(thread, 0);
            b.when(is_first, |b| {
                let words = [(locks, Space::Scratch, LOCK_WORD), (counts, space, first)];
                for (_, space, word) in words.into_iter().filter(|&(is_used, ..)| is_used) {
                    let word = b.word(word);
                    store(b, space, word, Value::ZERO);
                }
            });
            if votes {
                let lane = b.iand(thread, WARP_LANES - 1);
                let (leads_warp, word) = (b.ieq(lane, 0), scratch.warp_tally(b));
                b.when(leads_warp, |b| store(b, space, word, Value::ZERO));
            }
            barrier(b);
        }
        scratch
    }

    fn borrows(self) -> bool {
        self.space == Space::Shared
    }

    /// The sum of `amount` over the threads that name one word. It is what the word grows by, so that
    /// needs no clearing between uses, and lanes that a last warp lacks add nothing.
    fn tally(self, b: &mut Builder, word: Value, amount: Value) -> Value {
        if self.borrows() {
            barrier(b);
        }
        let before = load(b, self.space, word);
        barrier(b);
        add(b, self.space, word, amount);
        barrier(b);
        let after = load(b, self.space, word);
        if self.borrows() {
            let taken_back = b.ineg(amount);
            barrier(b);
            add(b, self.space, word, taken_back);
            barrier(b);
        }
        b.isub(after, before)
    }

    fn warp_tally(self, b: &mut Builder) -> Value {
        let thread = b.input(PortKind::LocalIndex);
        let warp = b.ushr(thread, WARP_LANES.ilog2());
        b.iadd(warp, self.warp_tallies)
    }

    /// How many threads of the workgroup say yes.
    pub(super) fn count(self, b: &mut Builder, yes: Value) -> Value {
        let (word, amount) = (b.word(self.workgroup_tally), b.bool_to_word(yes));
        self.tally(b, word, amount)
    }

    /// A bit for each lane of the warp that says yes.
    pub(super) fn ballot(self, b: &mut Builder, yes: Value, lane: Value) -> Value {
        let (word, bit) = (self.warp_tally(b), b.shl(1, lane));
        let amount = b.select(yes, bit, 0);
        self.tally(b, word, amount)
    }

    /// The `value` of the warp's lane number `source`.
    pub(super) fn shuffle(self, b: &mut Builder, value: Value, source: Value) -> Value {
        let thread = b.input(PortKind::LocalIndex);
        // A thread that is masked off may name any lane, and must still stay within the slots.
        let other = b.insert(thread, source, 0, WARP_LANES.ilog2());
        let [own, other] = [thread, other].map(|thread| b.iadd(thread, self.slots));
        barrier(b);
        let borrowed = self.borrows().then(|| load(b, self.space, own));
        store(b, self.space, own, value);
        barrier(b);
        let shuffled = load(b, self.space, other);
        if let Some(borrowed) = borrowed {
            barrier(b);
            store(b, self.space, own, borrowed);
            barrier(b);
        }
        shuffled
    }
}
