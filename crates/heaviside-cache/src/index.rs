//! The places of [results](crate::results), by each step of their labels.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use crate::log::{Entry, Places};
use crate::table::Table;

pub(crate) const LABEL_WORDS: usize = 6;

/// The probe, the length, the hashes of the code and of the questions, and the key's halves.
pub(crate) type Label = [u64; LABEL_WORDS];

/// Most probes have one length and most code has one result, which the tables find. Trees hold the rest.
#[derive(Debug, Default)]
pub(crate) struct Index {
    /// By probe.
    first_lengths: Table<u32>,
    other_lengths: BTreeSet<(u64, u32)>,
    /// By the hash of the code.
    first_results: Table<Entry<LABEL_WORDS>>,
    other_results: BTreeMap<Label, Range<u64>>,
}

impl Places<LABEL_WORDS> for Index {
    fn add(&mut self, entries: Vec<Entry<LABEL_WORDS>>) {
        self.first_results.reserve(entries.len());
        for (label @ [probe, length, code, ..], place) in entries {
            let length = length as u32;
            if *self.first_lengths.get_or_insert(probe, length) != length {
                self.other_lengths.insert((probe, length));
            }
            match self.first_results.get_or_insert(code, (label, place.clone())) {
                (first, known) if *first == label => *known = place,
                _ => _ = self.other_results.insert(label, place),
            }
        }
    }

    fn place(&self, label @ [_, _, code, ..]: Label) -> Option<Range<u64>> {
        match self.first_results.get(code)? {
            (first, place) if *first == label => Some(place.clone()),
            _ => self.other_results.get(&label).cloned(),
        }
    }
}

impl Index {
    /// What `find` gives for the first of this probe's lengths for which it gives anything.
    pub fn try_lengths<T>(&self, probe: u64, find: impl Fn(u32) -> Option<T>) -> Option<T> {
        find(*self.first_lengths.get(probe)?).or_else(|| {
            let mut others = self.other_lengths.range((probe, 0)..=(probe, u32::MAX));
            others.find_map(|&(_, length)| find(length))
        })
    }

    pub fn first(&self, code: u64) -> Option<Label> {
        self.first_results.get(code).map(|(label, _)| *label)
    }

    /// The other labels with this code, and with this list of questions or a later one.
    pub fn others(&self, first: Label, list: u64) -> impl Iterator<Item = Label> {
        let [probe, length, code, ..] = first;
        let last = [probe, length, code, u64::MAX, u64::MAX, u64::MAX];
        self.other_results.range([probe, length, code, list, 0, 0]..=last).map(|(label, _)| *label)
    }
}
