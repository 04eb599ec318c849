//! Aligns two sequences of instructions, in time near to linear.
//!
//! Short sequences get the alignment with the best total score, by dynamic programming. Long ones
//! are first cut at landmarks: instructions that occur once on each side, and in the same order.
//! A long stretch without landmarks is aligned a window at a time.

use std::cmp::Ordering;
use std::iter;
use std::ops::Range;

use rspirv::spirv::Op;

use crate::module::Digest;
use crate::pairing::{Side, group};

/// The side of the largest square that is aligned exactly.
const WINDOW: usize = 256;
/// How many instructions in a row make a landmark of one that is common.
const PHRASE: usize = 8;

/// Positions in the old and the new sequence, both rising.
pub type Alignment = Vec<(usize, usize)>;

/// An instruction at several levels of detail, none of which depends on local ids.
#[derive(PartialEq)]
pub struct Fingerprint {
    pub opcode: Op,
    /// With its literals and its type.
    pub form: Digest,
    /// With all that it uses from outside the function.
    pub own: Digest,
    /// `own`, with that of its operands.
    pub sources: Digest,
    /// `own`, with that of its first user.
    pub first_use: Digest,
    /// `own`, with all that it is computed from.
    pub ancestry: Digest,
}

impl Fingerprint {
    /// Zero for instructions that cannot be aligned.
    fn score(&self, other: &Self) -> u32 {
        if self.opcode != other.opcode {
            return 0;
        }
        2 + u32::from(self.form == other.form)
            + 4 * u32::from(self.own == other.own)
            + 2 * u32::from(self.sources == other.sources)
            + 2 * u32::from(self.first_use == other.first_use)
            + u32::from(self.ancestry == other.ancestry)
    }
}

type Stage = fn(&[Fingerprint], &[Fingerprint]) -> Alignment;

pub fn align(old: &[Fingerprint], new: &[Fingerprint]) -> Alignment {
    let stages: [Stage; 5] = [
        common_ends,
        |old, new| landmarks(old, new, |rest| Digest::of((rest[0].ancestry, rest[0].first_use))),
        |old, new| landmarks(old, new, phrase),
        common_ends,
        by_windows,
    ];
    let mut alignment = Alignment::new();
    for stage in stages {
        let mut finer = Alignment::new();
        for (olds, news, next) in gaps(&alignment, old.len(), new.len()) {
            if !olds.is_empty() && !news.is_empty() {
                let found = stage(&old[olds.clone()], &new[news.clone()]);
                finer.extend(found.into_iter().map(|(i, j)| (olds.start + i, news.start + j)));
            }
            finer.extend(next);
        }
        alignment = finer;
    }
    alignment
}

/// The unaligned positions before each aligned pair, with that pair, and those after the last.
pub fn gaps(
    alignment: &[(usize, usize)],
    old_length: usize,
    new_length: usize,
) -> impl Iterator<Item = (Range<usize>, Range<usize>, Option<(usize, usize)>)> {
    let starts = iter::once((0, 0)).chain(alignment.iter().map(|&(i, j)| (i + 1, j + 1)));
    starts.zip(alignment.iter().copied().map(Some).chain([None])).map(move |(start, next)| {
        let end = next.unwrap_or((old_length, new_length));
        (start.0..end.0, start.1..end.1, next)
    })
}

fn is_short(old: &[Fingerprint], new: &[Fingerprint]) -> bool {
    old.len().saturating_mul(new.len()) <= WINDOW * WINDOW
}

fn common_ends(old: &[Fingerprint], new: &[Fingerprint]) -> Alignment {
    let head = iter::zip(old, new).take_while(|(old, new)| old == new).count();
    let backwards = iter::zip(old[head..].iter().rev(), new[head..].iter().rev());
    let tail = backwards.take_while(|(old, new)| old == new).count();
    let tail = iter::zip(old.len() - tail..old.len(), new.len() - tail..);
    (0..head).map(|index| (index, index)).chain(tail).collect()
}

fn phrase(rest: &[Fingerprint]) -> Digest {
    Digest::default().then(rest.iter().take(PHRASE).map(|it| it.sources))
}

/// `key` is given a sequence from some position on.
fn landmarks(
    old: &[Fingerprint],
    new: &[Fingerprint],
    key: fn(&[Fingerprint]) -> Digest,
) -> Alignment {
    if is_short(old, new) {
        return Alignment::new();
    }
    let [olds, news] = [old, new].map(|all| group((0..all.len()).map(|i| (i, key(&all[i..])))));
    let mut unique: Alignment = olds
        .iter()
        .filter_map(|(key, old)| Some((old, news.get(key)?)))
        .filter(|(old, new)| (old.len(), new.len()) == (1, 1))
        .map(|(old, new)| (old[0], new[0]))
        .collect();
    unique.sort_unstable();
    longest_rising(&unique)
}

/// The longest subsequence in which the new positions rise as well, by patience sorting.
fn longest_rising(pairs: &[(usize, usize)]) -> Alignment {
    // For each length, the end of the best subsequence of that length so far.
    let mut ends: Vec<usize> = Vec::new();
    let mut before = Vec::with_capacity(pairs.len());
    for (index, pair) in pairs.iter().enumerate() {
        let length = ends.partition_point(|&end| pairs[end].1 < pair.1);
        before.push(ends[..length].last().copied());
        match ends.get_mut(length) {
            Some(end) => *end = index,
            None => ends.push(index),
        }
    }
    let backwards = iter::successors(ends.last().copied(), |&index| before[index]);
    let mut rising: Alignment = backwards.map(|index| pairs[index]).collect();
    rising.reverse();
    rising
}

/// Keeps the first half of each window's alignment, which the window's edge has disturbed least.
fn by_windows(old: &[Fingerprint], new: &[Fingerprint]) -> Alignment {
    const HALF: usize = WINDOW / 2;
    let mut alignment = Alignment::new();
    let (mut i, mut j) = (0, 0);
    while !is_short(&old[i..], &new[j..]) {
        let olds = &old[i..old.len().min(i + WINDOW)];
        let news = &new[j..new.len().min(j + WINDOW)];
        let mut found = best(olds, news, longer(&old[i..], &new[j..]));
        let early = found.partition_point(|&(i, j)| i < HALF && j < HALF);
        found.truncate(early + 1);
        let step = found.last().map_or((olds.len(), news.len()), |&(i, j)| (i + 1, j + 1));
        alignment.extend(found.into_iter().map(|pair| (i + pair.0, j + pair.1)));
        // If the window ran out of matches early, the rest of its first half has none either.
        let step = if step.0.max(step.1) < HALF {
            (HALF.min(olds.len()), HALF.min(news.len()))
        } else {
            step
        };
        (i, j) = (i + step.0, j + step.1);
    }
    let found = best(&old[i..], &new[j..], longer(&old[i..], &new[j..]));
    alignment.extend(found.into_iter().map(|pair| (i + pair.0, j + pair.1)));
    alignment
}

fn longer(old: &[Fingerprint], new: &[Fingerprint]) -> Side {
    if old.len() < new.len() { Side::New } else { Side::Old }
}

/// Where it makes no difference within these two, it passes over an instruction of `spare`.
fn best(old: &[Fingerprint], new: &[Fingerprint], spare: Side) -> Alignment {
    // The best score of `old[i..]` against `new[j..]` is at `i * width + j`.
    let width = new.len() + 1;
    let mut table = vec![0; (old.len() + 1) * width];
    for (i, old) in old.iter().enumerate().rev() {
        let (row, below) = table[i * width..].split_at_mut(width);
        for j in (0..new.len()).rev() {
            row[j] = (below[j + 1] + old.score(&new[j])).max(below[j]).max(row[j + 1]);
        }
    }
    let mut alignment = Alignment::new();
    let (mut i, mut j) = (0, 0);
    while i < old.len() && j < new.len() {
        let (at, score) = (i * width + j, old[i].score(&new[j]));
        if score > 0 && table[at] == table[at + width + 1] + score {
            alignment.push((i, j));
            (i, j) = (i + 1, j + 1);
        } else {
            match (table[at + width].cmp(&table[at + 1]), spare) {
                (Ordering::Greater, _) | (Ordering::Equal, Side::Old) => i += 1,
                (Ordering::Less, _) | (Ordering::Equal, Side::New) => j += 1,
            }
        }
    }
    alignment
}
