//! Value numbering: finding an equal instruction that is visible.
//!
//! Nine in ten operations are new, and a table that shows it only by a sparse probe spends its time
//! on cache misses. So this one is dense. Each bucket has its four latest values, and a word with a
//! byte of the hash of each; an operation is new if no byte matches, which one subtraction tells.
//!
//! A value that drops out of its bucket only costs a duplicate.

use std::ops::RangeInclusive;

use heaviside_ir::{Function, Inst, Size, Value};

use super::{Builder, Head};
use crate::Rewrite;

const PLACES: usize = 4;
const BUCKETS: RangeInclusive<usize> = 256..=1 << 20;

const LOW_BITS: u32 = u32::from_le_bytes([0x01; PLACES]);
const HIGH_BITS: u32 = u32::from_le_bytes([0x80; PLACES]);

#[derive(Debug, Default)]
pub(super) struct Numbering {
    /// For each bucket, the tags of its places. A tag has its high bit set, and a free place has 0.
    tags: Vec<u32>,
    /// Entries are stale unless their place has a tag.
    values: Vec<[Value; PLACES]>,
}

/// Where an instruction belongs.
#[derive(Clone, Copy, Debug)]
struct Probe {
    bucket: usize,
    tag: u32,
    /// The high bit of each byte whose place may hold the instruction.
    candidates: u32,
}

impl Numbering {
    /// Fewer instructions are numbered than there are buckets, so one bucket in a thousand overflows.
    pub(super) fn reset(&mut self, expected_size: usize) {
        let buckets = (expected_size / 4 * 3).clamp(*BUCKETS.start(), *BUCKETS.end());
        self.tags.clear();
        self.tags.resize(buckets, 0);
        if self.values.len() < buckets {
            self.values.resize(buckets, [Value::NONE; PLACES]);
        }
    }

    #[inline(always)]
    fn probe(&self, inst: &Inst) -> Probe {
        let hash = hash(inst);
        let bucket = ((u64::from(hash) * self.tags.len() as u64) >> u32::BITS) as usize;
        let tag = hash & 0xff | 0x80;
        let differences = self.tags[bucket] ^ (tag * LOW_BITS);
        let candidates = differences.wrapping_sub(LOW_BITS) & !differences & HIGH_BITS;
        Probe { bucket, tag, candidates }
    }

    #[inline(always)]
    fn insert(&mut self, probe: Probe, value: Value) {
        let (tags, values) = (&mut self.tags[probe.bucket], &mut self.values[probe.bucket]);
        *tags = *tags << 8 | probe.tag;
        *values = [value, values[0], values[1], values[2]];
    }

    /// An instruction that is equal to `inst` and visible. If there is none, notes that the
    /// function's next instruction will be.
    #[inline(always)]
    fn find_or_expect(
        &mut self,
        function: &Function,
        inst: &Inst,
        is_visible: impl Fn(Value) -> bool,
    ) -> Option<Value> {
        let mut probe = self.probe(inst);
        while probe.candidates != 0 {
            let place = probe.candidates.trailing_zeros() as usize / 8;
            let value = &mut self.values[probe.bucket][place];
            if words(&function[*value]) == words(inst) {
                if is_visible(*value) {
                    return Some(*value);
                }
                *value = function.next_value();
                return None;
            }
            probe.candidates &= probe.candidates - 1;
        }
        self.insert(probe, function.next_value());
        None
    }
}

impl Builder {
    /// Appends a pure instruction as it is, unless an equal one is visible.
    #[inline(always)]
    pub(crate) fn number(&mut self, inst: Inst) -> Value {
        let (head, [a, b, c]) = Head::split(inst);
        self.number_if_new(head, a, b, c)
    }

    /// The usual outcome has a function of its own, which calls nothing and so saves no registers.
    #[inline(never)]
    fn number_if_new(&mut self, head: Head, a: Value, b: Value, c: Value) -> Value {
        let (function, inst) = (&mut self.module.function, head.with([a, b, c]));
        let probe = self.numbering.probe(&inst);
        if probe.candidates != 0 || !function.has_room() {
            return self.number_by_search(head, a, b, c);
        }
        let value = function.push(inst);
        self.numbering.insert(probe, value);
        value
    }

    #[inline(never)]
    fn number_by_search(&mut self, head: Head, a: Value, b: Value, c: Value) -> Value {
        let inst = head.with([a, b, c]);
        match self.find_or_expect(&inst) {
            Some(value) => {
                self.note(Rewrite::NumberValue);
                value
            }
            None => self.module.function.push(inst),
        }
    }

    /// A visible instruction that is equal to a pure one. If there is none, that must come next.
    #[inline(always)]
    pub(super) fn find_or_expect(&mut self, inst: &Inst) -> Option<Value> {
        let is_visible = |value| self.optimize && self.regions.shows(value);
        self.numbering.find_or_expect(&self.module.function, inst, is_visible)
    }

    /// The one value of a constant.
    #[inline(always)]
    fn intern(&mut self, size: Size, bits: u64) -> Value {
        let (function, constant) = (&mut self.module.function, Inst::constant(size, bits));
        let known = self.numbering.find_or_expect(function, &constant, |_| true);
        known.unwrap_or_else(|| function.push(constant))
    }

    /// A 64-bit constant.
    pub fn long(&mut self, bits: u64) -> Value {
        self.intern(Size::B64, bits)
    }

    /// A 32-bit constant.
    #[inline(always)]
    pub fn word(&mut self, bits: u32) -> Value {
        match self.recent_words.0[RecentWords::place(bits)] {
            (known, value) if known == bits => value,
            _ => self.intern_word(bits),
        }
    }

    #[inline(never)]
    fn intern_word(&mut self, bits: u32) -> Value {
        let value = if bits == 0 { Value::ZERO } else { self.intern(Size::B32, bits.into()) };
        self.recent_words.0[RecentWords::place(bits)] = (bits, value);
        value
    }
}

/// A direct-mapped cache of 32-bit constants. An unused entry holds zero.
#[derive(Debug)]
pub(super) struct RecentWords([(u32, Value); Self::LENGTH]);

impl RecentWords {
    const LENGTH: usize = 128;
    pub(super) const EMPTY: Self = Self([(0, Value::ZERO); _]);

    #[inline(always)]
    const fn place(bits: u32) -> usize {
        (bits.wrapping_mul(0x9e37_79b9) >> (u32::BITS - Self::LENGTH.ilog2())) as usize
    }
}

#[inline(always)]
fn words(inst: &Inst) -> [u32; 4] {
    let [a, b, c] = inst.args.map(|value| value.index() as u32);
    [inst.op as u32 | u32::from(inst.mods) << 8 | u32::from(inst.imm) << 16, a, b, c]
}

/// Fixed, so that output is the same on every machine.
#[inline(always)]
fn hash(inst: &Inst) -> u32 {
    const FACTORS: [u32; 4] = [0x85eb_ca6b, 0x9e37_79b9, 0xc2b2_ae35, 0x27d4_eb2f];
    let products = words(inst).into_iter().zip(FACTORS).map(|(word, it)| word.wrapping_mul(it));
    let sum = products.fold(0, u32::wrapping_add);
    // The low byte is the tag, and must depend on the high bits of the words too.
    sum ^ sum >> 16
}

#[cfg(test)]
mod tests {
    use heaviside_ir::PortKind;

    use super::*;

    #[test]
    fn a_table_that_overflows_forgets_values_and_confuses_none() {
        let mut b = Builder::default();
        let thread = b.input(PortKind::LocalIndex);
        let count = 8 * *BUCKETS.start() as u32;
        for number in (1..count).chain(1..count) {
            let product = b.umulhi(thread, number + 1);
            assert_eq!(b.as_word(b.inst(product).args[1]), Some(number + 1));
            assert_eq!(b.umulhi(thread, number + 1), product);
        }
    }
}
