//! The places of [results](crate::results), by each step of their labels.

use std::collections::BTreeMap;
use std::ops::Range;

use ahash::AHashMap;

use crate::log::{Entry, Places};
use crate::table::Table;

pub(crate) const LABEL_WORDS: usize = 6;

/// The probe, the end, the hashes of the code and of the questions, and the key's halves.
pub(crate) type Label = [u64; LABEL_WORDS];

/// Most probes have one end and most code has one result, which the tables find.
#[derive(Debug, Default)]
pub(crate) struct Index {
    /// By probe.
    first_ends: Table<u64>,
    /// Each list rises.
    other_ends: AHashMap<u64, Vec<u64>>,
    /// By the hash of the code.
    first_results: Table<Entry<LABEL_WORDS>>,
    other_results: BTreeMap<Label, Range<u64>>,
}

impl Places<LABEL_WORDS> for Index {
    fn add(&mut self, entries: Vec<Entry<LABEL_WORDS>>) {
        self.first_results.reserve(entries.len());
        for (label @ [probe, end, code, ..], place) in entries {
            if *self.first_ends.get_or_insert(probe, end) != end {
                let ends = self.other_ends.entry(probe).or_default();
                if let Err(index) = ends.binary_search(&end) {
                    ends.insert(index, end);
                }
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
    pub fn first_end(&self, probe: u64) -> Option<u64> {
        self.first_ends.get(probe).copied()
    }

    pub fn other_ends(&self, probe: u64) -> &[u64] {
        self.other_ends.get(&probe).map_or(&[], Vec::as_slice)
    }

    pub fn first(&self, code: u64) -> Option<Label> {
        self.first_results.get(code).map(|(label, _)| *label)
    }

    /// The other labels with this code, and with this list of questions or a later one.
    pub fn others(&self, first: Label, list: u64) -> impl Iterator<Item = Label> {
        let [probe, end, code, ..] = first;
        let last = [probe, end, code, u64::MAX, u64::MAX, u64::MAX];
        self.other_results.range([probe, end, code, list, 0, 0]..=last).map(|(label, _)| *label)
    }
}
