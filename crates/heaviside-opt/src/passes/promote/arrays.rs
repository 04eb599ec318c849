//! Local memory as the arrays that it was.
//!
//! ```text
//! v2 = load.b32 local, <4 * i + 8>
//! v3 = load.b32 local, <4 * i + 9>       =>      v2, v3, _, _ = load.b128 array0, i
//! ```
//!
//! A driver keeps a small array in registers, and for a run-time index chooses among all its elements.
//! So each stretch that such indices can reach becomes an array of its own, with rows as wide as the
//! indices are aligned. Accesses to one row that follow each other share one load or store.

use heaviside_ir::{Access, BufferId, Function, LocalArray, Op, Space, Value, Width};

use crate::copy::Copier;
use crate::{Builder, Rewrite, known};

/// The widths of a row, by the logarithm of its words.
const ROWS: [Width; 3] = [Width::B32, Width::B64, Width::B128];
/// An access names its array in a byte.
const MAX_ARRAYS: usize = 1 << u8::BITS;

/// The words that some accesses can reach.
#[derive(Clone, Copy, Debug)]
struct Stretch {
    first: u32,
    last: u32,
    /// The logarithm of the words in a row. Each access has a fixed place in its row.
    row_bits: u32,
}

/// The row of the latest access.
#[derive(Clone, Copy, Debug)]
struct Row {
    access: Access,
    index: Value,
    /// `NONE` for a word that has been neither loaded nor stored.
    words: [Value; 4],
    is_changed: bool,
}

#[derive(Debug, Default)]
pub(super) struct Arrays {
    /// Once merged, they are in order and apart.
    stretches: Vec<Stretch>,
    /// The number of the first one's array, unless they stay in local memory.
    first_array: Option<usize>,
    row: Option<Row>,
}

impl Row {
    /// Loads the words that are missing.
    fn fill(&mut self, b: &mut Builder) {
        let words = &mut self.words[..self.access.width.words()];
        if words.contains(&Value::NONE) {
            let load = b.emit_list(self.access.inst(Op::Load), [self.index]);
            for (number, word) in words.iter_mut().enumerate() {
                *word = word.present().unwrap_or(load.result(number));
            }
        }
    }
}

impl Arrays {
    pub(super) fn clear(&mut self) {
        self.stretches.clear();
        (self.first_array, self.row) = (None, None);
    }

    /// Notes an access whose index lies between these two.
    pub(super) fn add(&mut self, function: &Function, index: Value, [first, last]: [u32; 2]) {
        let (base, _) = known::split_addend(function, index);
        let row_bits = known::trailing_zeros(function, base).min(ROWS.len() as u32 - 1);
        let within = known::low_bits(row_bits);
        self.stretches.push(Stretch { first: first & !within, last: last | within, row_bits });
    }

    /// Joins the stretches that overlap, and declares an array for each.
    pub(super) fn merge(&mut self, b: &mut Builder) {
        self.stretches.sort_unstable_by_key(|stretch| stretch.first);
        self.stretches.dedup_by(|later, earlier| {
            let overlaps = later.first <= earlier.last;
            if overlaps {
                earlier.last = earlier.last.max(later.last);
                earlier.row_bits = earlier.row_bits.min(later.row_bits);
            }
            overlaps
        });
        let (interface, declared) = (b.module.interface, b.module.arrays.len());
        if interface.specialized || declared + self.stretches.len() > MAX_ARRAYS {
            return;
        }
        self.first_array = Some(declared);
        for &Stretch { first, last, row_bits } in &self.stretches {
            // No access that runs goes past the end.
            let last = last.min(interface.local_words.saturating_sub(1)).max(first);
            let rows = ((last - first) >> row_bits) + 1;
            b.module.arrays.push(LocalArray { row: ROWS[row_bits as usize], rows });
            b.note(Rewrite::LocalArray);
        }
    }

    fn place_of(&self, word: u32) -> Option<usize> {
        let place = self.stretches.partition_point(|stretch| stretch.last < word);
        self.stretches.get(place).filter(|stretch| stretch.first <= word).map(|_| place)
    }

    /// Whether an access at a run-time index may reach `word`.
    pub(super) fn holds(&self, word: u32) -> bool {
        self.place_of(word).is_some()
    }

    /// Copies a load or a store that may reach `word`.
    pub(super) fn access(&mut self, b: &mut Builder, copier: &mut Copier, value: Value, word: u32) {
        let Some((first_array, place)) = self.first_array.zip(self.place_of(word)) else {
            return copier.keep(b, value);
        };
        let (Stretch { first, row_bits, .. }, source) = (self.stretches[place], copier.source);
        let operands = source.list(&source[value]);
        let (base, addend) = known::split_addend(source, operands[0]);
        let (base, addend) = (copier.value(b, base), addend.wrapping_sub(first));
        // The shifts keep the sign, since the addend may make up for a negative base.
        let rows = b.sshr(base, row_bits);
        let index = b.iadd(rows, (addend as i32 >> row_bits) as u32);
        let buffer = BufferId((first_array + place) as u8);
        let access = Access { buffer, ..Access::new(Space::Array, ROWS[row_bits as usize]) };

        if self.row.is_some_and(|row| (row.access, row.index) != (access, index)) {
            self.close_row(b);
        }
        let unknown = Row { access, index, words: [Value::NONE; 4], is_changed: false };
        let (row, column) =
            (self.row.get_or_insert(unknown), (addend & known::low_bits(row_bits)) as usize);
        if let Some(&stored) = operands.get(1) {
            (row.words[column], row.is_changed) = (copier.value(b, stored), true);
        } else {
            if row.words[column] == Value::NONE {
                row.fill(b);
            }
            copier.define_results(value, [row.words[column]]);
        }
    }

    /// Stores the latest row, if it has changed. This must come before control goes elsewhere.
    pub(super) fn close_row(&mut self, b: &mut Builder) {
        if let Some(mut row) = self.row.take().filter(|row| row.is_changed) {
            row.fill(b);
            let words = &row.words[..row.access.width.words()];
            b.emit_list(
                row.access.inst(Op::Store),
                [row.index].into_iter().chain(words.iter().copied()),
            );
        }
    }
}
