//! A map whose keys are hashes already.
//!
//! A key lies beside its value, so a lookup waits for memory once. The standard map waits twice, and a
//! cache's index is too large and too seldom read to stay near the processor.

use std::mem;
use std::num::NonZeroU64;

/// Open addressing, at most three quarters full. The keys 0 and 1 count as the same.
#[derive(Debug)]
pub(crate) struct Table<V> {
    /// A power of two of them.
    slots: Vec<Option<(NonZeroU64, V)>>,
    filled: usize,
}

impl<V> Default for Table<V> {
    fn default() -> Self {
        Self { slots: vec![None], filled: 0 }
    }
}

fn stored(key: u64) -> NonZeroU64 {
    NonZeroU64::new(key).unwrap_or(NonZeroU64::MIN)
}

impl<V> Table<V> {
    pub fn get(&self, key: u64) -> Option<&V> {
        self.slots[self.slot(stored(key))].as_ref().map(|(_, value)| value)
    }

    /// The value with this key, which is `value` if there was none.
    pub fn get_or_insert(&mut self, key: u64, value: V) -> &mut V {
        self.reserve(1);
        let slot = self.slot(stored(key));
        self.filled += usize::from(self.slots[slot].is_none());
        &mut self.slots[slot].get_or_insert((stored(key), value)).1
    }

    pub fn reserve(&mut self, more: usize) {
        let needed = (self.filled + more) * 4 / 3 + 1;
        if needed > self.slots.len() {
            let empty = (0..needed.next_power_of_two()).map(|_| None).collect();
            for (key, value) in mem::replace(&mut self.slots, empty).into_iter().flatten() {
                let slot = self.slot(key);
                self.slots[slot] = Some((key, value));
            }
        }
    }

    /// The one that has the key, or else the one that would.
    fn slot(&self, key: NonZeroU64) -> usize {
        let mask = self.slots.len() - 1;
        let mut slot = key.get() as usize & mask;
        while self.slots[slot].as_ref().is_some_and(|(other, _)| *other != key) {
            slot = (slot + 1) & mask;
        }
        slot
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_that_want_the_last_slot_keep_their_first_values_through_growth() {
        let (mut table, key) = (Table::default(), |number: u64| number << 32 | 0xffff);
        for number in 0..100 {
            assert_eq!(table.get(key(number)), None);
            assert_eq!(*table.get_or_insert(key(number), number), number);
            assert_eq!(*table.get_or_insert(key(number / 2), 999), number / 2);
        }
        assert!((0..100).all(|number| table.get(key(number)) == Some(&number)));
    }
}
