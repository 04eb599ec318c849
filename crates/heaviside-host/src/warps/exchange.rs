//! Exchanges between threads through [`Space::Scratch`].
//!
//! Every thread of the workgroup must run one. The words are the lock, a tally for the workgroup, a
//! tally for each warp and a slot for each thread, of which a module has only those that it uses.
//!
//! An exchange is a write, a barrier and a read. The next write must not overlap that read, so there
//! are two sets of words, which take turns: a thread comes back to a set only through a barrier that
//! all reach after reading it. With room for only one set, each exchange starts with a barrier too.
//!
//! Where the host has no room even for that, an exchange borrows its words from the guest's shared memory,
//! and puts back what they held before its last barrier. Only the lock needs a word of its own.

use arrayvec::ArrayVec;
use heaviside_ir::{Access, BufferId, LocalArray, Op, PortKind, Space, Usage, Value, Width};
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
    turns: Option<Turns>,
}

/// What it takes to use two sets of words in turn.
#[derive(Clone, Copy, Debug)]
struct Turns {
    /// How far the second set lies after the first.
    distance: u32,
    /// Each thread's array, with a row for each [`Kind`]: the offset of the set whose turn it is, and
    /// the tallies that the thread last saw in that set and in the other. It needs no variables, which
    /// each loop would have to carry, and a driver keeps it in registers.
    state: Access,
}

#[derive(Clone, Copy, Debug)]
enum Kind {
    Count,
    Ballot,
    Shuffle,
}

impl Turns {
    /// Declares the threads' state, and gives it its first value.
    fn new(b: &mut Builder, distance: u32, kinds: &[Kind]) -> Option<Self> {
        let buffer = BufferId(b.module().arrays.len().try_into().ok()?);
        b.module_mut().arrays.push(LocalArray { row: Width::B128, rows: Kind::Shuffle as u32 + 1 });
        let turns =
            Self { distance, state: Access { buffer, ..Access::new(Space::Array, Width::B128) } };
        kinds.iter().for_each(|&kind| turns.save(b, kind, [Value::ZERO; 3]));
        Some(turns)
    }

    fn save(self, b: &mut Builder, kind: Kind, [offset, seen, seen_in_other]: [Value; 3]) {
        let row = b.word(kind as u32);
        b.emit_list(self.state.inst(Op::Store), [row, offset, seen, seen_in_other, Value::ZERO]);
    }

    /// Runs an exchange on the set at the offset that it is given. Returns what it reads, and what the
    /// previous one of its kind read in that set.
    fn take(
        self,
        b: &mut Builder,
        kind: Kind,
        exchange: impl FnOnce(&mut Builder, Value) -> Value,
    ) -> [Value; 2] {
        let row = b.word(kind as u32);
        let state = b.emit_list(self.state.inst(Op::Load), [row]);
        let [offset, seen, seen_in_other] = [0, 1, 2].map(|number| state.result(number));
        let (read, next) = (exchange(b, offset), b.ixor(offset, self.distance));
        self.save(b, kind, [next, seen_in_other, read]);
        [read, seen]
    }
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
    // Atomics on one word run one after the other, so a thread with nothing to add stays out.
    let adds = b.ine(amount, 0);
    b.when(adds, |b| {
        b.emit_list(Access::new(space, Width::B32).inst(Op::Atomic), [word, amount]);
    });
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
        let has_room = interface.shared_words.saturating_add(words.saturating_mul(2)) <= room;
        let used = [(counts, Kind::Count), (votes, Kind::Ballot), (slots > 0, Kind::Shuffle)];
        let kinds: ArrayVec<Kind, 3> = used.into_iter().filter(|it| it.0).map(|it| it.1).collect();
        let turns =
            (is_fixed && has_room && words > 0).then(|| Turns::new(b, words, &kinds)).flatten();
        let sets = if turns.is_some() { 2 } else { 1 };
        let interface = &mut b.module_mut().interface;
        if borrows {
            interface.shared_words = interface.shared_words.max(words);
        } else {
            interface.scratch_words = first.saturating_add(sets * words);
        }
        let warp_tallies = first.saturating_add(counts.into());
        let slots = warp_tallies.saturating_add(tallies);
        let scratch = Self { space, workgroup_tally: first, warp_tallies, slots, turns };
        if locks || counts || votes {
            let clear = |b: &mut Builder, word: Value| {
                for set in 0..sets {
                    let word = b.iadd(word, set * words);
                    store(b, space, word, Value::ZERO);
                }
            };
            let thread = b.input(PortKind::LocalIndex);
            let is_first = b.ieq(thread, 0);
            b.when(is_first, |b| {
                let [lock, tally] = [LOCK_WORD, first].map(|word| b.word(word));
                if locks {
                    store(b, Space::Scratch, lock, Value::ZERO);
                }
                if counts {
                    clear(b, tally);
                }
            });
            if votes {
                let lane = b.iand(thread, WARP_LANES - 1);
                let (leads_warp, word) = (b.ieq(lane, 0), scratch.warp_tally(b));
                b.when(leads_warp, |b| clear(b, word));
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
    fn tally(self, b: &mut Builder, kind: Kind, word: Value, amount: Value) -> Value {
        if let Some(turns) = self.turns {
            let [after, before] = turns.take(b, kind, |b, offset| {
                let word = b.iadd(word, offset);
                add(b, self.space, word, amount);
                barrier(b);
                load(b, self.space, word)
            });
            return b.isub(after, before);
        }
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
        self.tally(b, Kind::Count, word, amount)
    }

    /// A bit for each lane of the warp that says yes.
    pub(super) fn ballot(self, b: &mut Builder, yes: Value, lane: Value) -> Value {
        let (word, bit) = (self.warp_tally(b), b.shl(1, lane));
        let amount = b.select(yes, bit, 0);
        self.tally(b, Kind::Ballot, word, amount)
    }

    /// The `value` of the warp's lane number `source`.
    pub(super) fn shuffle(self, b: &mut Builder, value: Value, source: Value) -> Value {
        let thread = b.input(PortKind::LocalIndex);
        // A thread that is masked off may name any lane, and must still stay within the slots.
        let other = b.insert(thread, source, 0, WARP_LANES.ilog2());
        let [own, other] = [thread, other].map(|thread| b.iadd(thread, self.slots));
        if let Some(turns) = self.turns {
            return turns.take(b, Kind::Shuffle, |b, offset| {
                let [own, other] = [own, other].map(|slot| b.iadd(slot, offset));
                store(b, self.space, own, value);
                barrier(b);
                load(b, self.space, other)
            })[0];
        }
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
