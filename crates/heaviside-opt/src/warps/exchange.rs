//! Exchanges between threads through [`Space::Scratch`].
//!
//! Each is a barrier, a write, a barrier and a read, so no write overlaps an earlier read. Every
//! thread of the workgroup must run it. The words are the lock, a tally for the workgroup, a tally
//! for each warp and a slot for each thread, of which a module has only those that it uses.

use heaviside_ir::{Access, Op, PortKind, Space, Usage, Value, Width};

use super::WARP_LANES;
use crate::Builder;
use crate::resources::LOCK_WORD;

/// The size of the guest's largest workgroup.
const MOST_THREADS: u32 = 1024;
const WORD: Access = Access::new(Space::Scratch, Width::B32);

/// Where each kind of word begins.
#[derive(Clone, Copy, Debug)]
pub(super) struct Scratch {
    workgroup_tally: u32,
    warp_tallies: u32,
    slots: u32,
}

/// The threads of a workgroup, unless the launch chooses.
pub(super) fn threads(b: &Builder) -> Option<u32> {
    let interface = &b.module.interface;
    let threads = interface.workgroup_size.into_iter().fold(1, u32::saturating_mul);
    (!interface.specialized).then_some(threads)
}

pub(super) fn barrier(b: &mut Builder) {
    b.op(Op::Barrier, []);
}

fn load(b: &mut Builder, word: Value) -> Value {
    b.emit_list(WORD.inst(Op::Load), [word]).result(0)
}

fn store(b: &mut Builder, word: Value, value: Value) {
    b.emit_list(WORD.inst(Op::Store), [word, value]);
}

/// The sum of `amount` over the threads that name one word. The word only ever grows, and wraps, so
/// it needs no clearing between uses, and lanes that a last warp lacks add nothing.
fn tally(b: &mut Builder, word: Value, amount: Value) -> Value {
    let before = load(b, word);
    barrier(b);
    b.emit_list(WORD.inst(Op::Atomic), [word, amount]);
    barrier(b);
    let after = load(b, word);
    b.isub(after, before)
}

impl Scratch {
    /// Lays out the words, and gives those that atomics update their first value.
    pub(super) fn new(b: &mut Builder, usage: &Usage, for_warps: bool, counts: bool) -> Self {
        let uses = |ops: &[Op]| for_warps && ops.iter().any(|&op| usage.has(op));
        let warps = threads(b).unwrap_or(MOST_THREADS).div_ceil(WARP_LANES);
        let mut end = b.module.interface.scratch_words;
        let mut take = |count: u32, is_used: bool| {
            let first = end;
            end = end.saturating_add(if is_used { count } else { 0 });
            first
        };
        let votes = uses(&[Op::Ballot, Op::VoteAll, Op::VoteAny]);
        let scratch = Self {
            workgroup_tally: take(1, counts),
            warp_tallies: take(warps, votes),
            slots: take(warps.saturating_mul(WARP_LANES), uses(&[Op::Shuffle])),
        };
        b.module.interface.scratch_words = end;

        let locks = super::uses_lock(usage);
        if locks || counts || votes {
            let thread = b.input(PortKind::LocalIndex);
            let is_first = b.ieq(thread, 0);
            b.when(is_first, |b| {
                let words = [(locks, LOCK_WORD), (counts, scratch.workgroup_tally)];
                for (_, word) in words.into_iter().filter(|&(is_used, _)| is_used) {
                    let word = b.word(word);
                    store(b, word, Value::ZERO);
                }
            });
            if votes {
                let lane = b.iand(thread, WARP_LANES - 1);
                let (leads_warp, word) = (b.ieq(lane, 0), scratch.warp_tally(b));
                b.when(leads_warp, |b| store(b, word, Value::ZERO));
            }
            barrier(b);
        }
        scratch
    }

    fn warp_tally(self, b: &mut Builder) -> Value {
        let thread = b.input(PortKind::LocalIndex);
        let warp = b.ushr(thread, WARP_LANES.ilog2());
        b.iadd(warp, self.warp_tallies)
    }

    /// How many threads of the workgroup say yes.
    pub(super) fn count(self, b: &mut Builder, yes: Value) -> Value {
        let (word, amount) = (b.word(self.workgroup_tally), b.bool_to_word(yes));
        tally(b, word, amount)
    }

    /// A bit for each lane of the warp that says yes.
    pub(super) fn ballot(self, b: &mut Builder, yes: Value, lane: Value) -> Value {
        let (word, bit) = (self.warp_tally(b), b.shl(1, lane));
        let amount = b.select(yes, bit, 0);
        tally(b, word, amount)
    }

    /// The `value` of the warp's lane number `source`.
    pub(super) fn shuffle(self, b: &mut Builder, value: Value, source: Value) -> Value {
        let thread = b.input(PortKind::LocalIndex);
        // A thread that is masked off may name any lane, and must still stay within the slots.
        let other = b.insert(thread, source, 0, WARP_LANES.ilog2());
        let [own, other] = [thread, other].map(|thread| b.iadd(thread, self.slots));
        barrier(b);
        store(b, own, value);
        barrier(b);
        load(b, other)
    }
}
