//! Value numbering: finding an equal instruction that is visible.
//!
//! Nine in ten operations are new, and a table that shows it only by a sparse probe spends its time
//! on cache misses. So this one is dense. Each bucket has its two latest values, with a byte of the
//! hash of each; an operation is new if neither byte matches.
//!
//! A value that drops out of its bucket only costs a duplicate.

use std::ops::RangeInclusive;

use heaviside_ir::{Function, Inst, Size, Value};

use super::{Builder, Head};
use crate::Rewrite;

const BUCKETS: RangeInclusive<usize> = 256..=1 << 21;
const VALUE_BITS: u32 = 24;

#[derive(Debug, Default)]
pub(super) struct Numbering {
    buckets: Vec<Bucket>,
}

/// A value, below a byte of its hash. It is only a hint, so a value too large for it does no harm.
#[derive(Clone, Copy, Debug)]
struct Entry(u32);

impl Entry {
    /// Every function has this value, so an unused entry needs no test of its own.
    const UNUSED: Self = Self(Value::FALSE.index() as u32);

    fn new(hash: u32, value: Value) -> Self {
        Self(hash << VALUE_BITS | value.index() as u32)
    }

    fn resembles(self, other: Self) -> bool {
        (self.0 ^ other.0) >> VALUE_BITS == 0
    }

    fn value(self) -> Value {
        Value::new(self.0 as usize % (1 << VALUE_BITS))
    }
}

/// The latest first.
type Bucket = [Entry; 2];

impl Numbering {
    pub(super) fn reset(&mut self, expected_size: usize) {
        let buckets = expected_size.clamp(*BUCKETS.start(), *BUCKETS.end());
        self.buckets.clear();
        self.buckets.resize(buckets, [Entry::UNUSED; _]);
    }

    fn bucket(&mut self, hash: u32) -> Option<&mut Bucket> {
        let place = (u64::from(hash) * self.buckets.len() as u64) >> u32::BITS;
        self.buckets.get_mut(place as usize)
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
        let hash = hash(inst);
        let (bucket, new) = (self.bucket(hash)?, Entry::new(hash, function.next_value()));
        for entry in &mut *bucket {
            if entry.resembles(new) && words(&function[entry.value()]) == words(inst) {
                if is_visible(entry.value()) {
                    return Some(entry.value());
                }
                *entry = new;
                return None;
            }
        }
        *bucket = [new, bucket[0]];
        None
    }
}

impl Builder {
    /// Appends a pure instruction as it is, unless an equal one is visible.
    pub(crate) fn number(&mut self, inst: Inst) -> Value {
        let (head, [a, b, c]) = Head::split(inst);
        self.number_if_new(head, a, b, c)
    }

    /// The usual outcome has a function of its own, which calls nothing and so saves no registers.
    #[inline(never)]
    fn number_if_new(&mut self, head: Head, a: Value, b: Value, c: Value) -> Value {
        let (function, inst) = (&mut self.module.function, head.with([a, b, c]));
        let hash = hash(&inst);
        let new = Entry::new(hash, function.next_value());
        match self.numbering.bucket(hash) {
            Some(bucket) if function.has_room() && !bucket.iter().any(|it| it.resembles(new)) => {
                let value = function.push(inst);
                *bucket = [new, bucket[0]];
                value
            }
            _ => self.number_by_search(head, a, b, c),
        }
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

    /// The same, for one with several results.
    #[inline]
    pub(super) fn number_with_results(&mut self, inst: Inst, sizes: &[Size]) -> Value {
        let known = self.find_or_expect(&inst);
        known.unwrap_or_else(|| self.module.function.push_with_results(inst, sizes))
    }

    /// A visible instruction that is equal to a pure one. If there is none, that must come next.
    #[inline(always)]
    fn find_or_expect(&mut self, inst: &Inst) -> Option<Value> {
        let is_visible = |value| self.optimize && self.regions.shows(value);
        self.numbering.find_or_expect(&self.module.function, inst, is_visible)
    }

    /// An instruction that is equal to a pure one, whether or not it is visible.
    pub(super) fn find(&mut self, inst: &Inst) -> Option<Value> {
        let mut values = self.numbering.bucket(hash(inst))?.map(Entry::value).into_iter();
        values.find(|&value| words(&self.module.function[value]) == words(inst))
    }

    /// The one value of a constant.
    #[inline(always)]
    pub(super) fn intern(&mut self, constant: Inst) -> Value {
        let function = &mut self.module.function;
        let known = self.numbering.find_or_expect(function, &constant, |_| true);
        known.unwrap_or_else(|| function.push(constant))
    }

    /// A 64-bit constant.
    pub fn long(&mut self, bits: u64) -> Value {
        self.intern(Inst::constant(Size::B64, bits))
    }
}

fn words(inst: &Inst) -> [u32; 4] {
    let [a, b, c] = inst.args.map(|value| value.index() as u32);
    [inst.op as u32 | u32::from(inst.mods) << 8 | u32::from(inst.imm) << 16, a, b, c]
}

/// Fixed, so that output is the same on every machine.
fn hash(inst: &Inst) -> u32 {
    const FACTORS: [u32; 4] = [0x85eb_ca6b, 0x9e37_79b9, 0xc2b2_ae35, 0x27d4_eb2f];
    let products = words(inst).into_iter().zip(FACTORS).map(|(word, it)| word.wrapping_mul(it));
    products.fold(0, u32::wrapping_add)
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
