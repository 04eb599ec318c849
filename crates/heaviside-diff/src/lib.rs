//! A diff of SPIR-V modules that matches ids by structure.
//!
//! Two modules are the same if they differ only in how ids are numbered, and in the order of
//! declarations, functions and blocks.
//!
//! ```no_run
//! use heaviside_diff::{Diff, Module};
//!
//! let old = Module::parse(&std::fs::read("old.spv")?)?;
//! let new = Module::parse(&std::fs::read("new.spv")?)?;
//! print!("{}", Diff::new(&old, &new).unified(3));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The work is to pair each id of the old module with at most one of the new. The pairing is a
//! heuristic, but the listing compares instructions exactly under it. So a poor pairing makes a
//! diff longer, and never hides a change.

mod align;
mod blocks;
mod declarations;
mod functions;
mod listing;
mod module;
mod pairing;
mod parse;
mod text;

use std::fmt::{self, Display};

pub use crate::module::Module;
use crate::pairing::Pairing;
pub use crate::parse::Error;

/// Both modules merged into one listing, with the ids numbered as in the old one.
#[derive(Clone, Debug)]
pub struct Diff {
    lines: Vec<Line>,
}

/// One line of a [`Diff`]. It is displayed after a `-`, a `+` or a space.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Line {
    /// Which of the modules have it.
    pub change: Change,
    /// The instruction in assembly form, or a comment with the module's version.
    pub text: String,
}

/// Which of the modules have a [`Line`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    /// Both.
    Kept,
    /// Only the old one.
    Removed,
    /// Only the new one.
    Added,
}

impl Diff {
    /// Compares two modules.
    pub fn new(old: &Module, new: &Module) -> Self {
        let mut pairing = Pairing::new(old, new);
        declarations::pair_evident(&mut pairing);
        let bodies = functions::pair(&mut pairing);
        declarations::pair_rest(&mut pairing);
        Self { lines: listing::merge(&pairing, &bodies) }
    }

    /// Every line, changed or not.
    pub fn lines(&self) -> &[Line] {
        &self.lines
    }

    /// The lines that only one module has.
    pub fn changes(&self) -> impl Iterator<Item = &Line> {
        self.lines.iter().filter(|line| line.change != Change::Kept)
    }

    /// Whether the modules are the same.
    pub fn is_empty(&self) -> bool {
        self.changes().next().is_none()
    }

    /// The changes in hunks, with `context` unchanged lines on each side, as `diff -u` has them.
    pub fn unified(&self, context: usize) -> impl Display {
        fmt::from_fn(move |out| {
            let changed: Vec<usize> = (0..self.lines.len())
                .filter(|&index| self.lines[index].change != Change::Kept)
                .collect();
            let (mut shown, mut old_before, mut new_before) = (0, 0, 0);
            for run in changed.chunk_by(|a, b| b - a - 1 <= context.saturating_mul(2)) {
                let start = run[0].saturating_sub(context);
                let end = (run[run.len() - 1] + 1).saturating_add(context).min(self.lines.len());
                let hunk = &self.lines[start..end];
                let range = |before: &mut usize, absent| {
                    let count = hunk.iter().filter(|line| line.change != absent).count();
                    let first = *before + (start - shown) + usize::from(count > 0);
                    *before += start - shown + count;
                    format!("{first},{count}")
                };
                let old = range(&mut old_before, Change::Added);
                let new = range(&mut new_before, Change::Removed);
                writeln!(out, "@@ -{old} +{new} @@")?;
                hunk.iter().try_for_each(|line| writeln!(out, "{line}"))?;
                shown = end;
            }
            Ok(())
        })
    }
}

impl Display for Line {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let sign = match self.change {
            Change::Kept => ' ',
            Change::Removed => '-',
            Change::Added => '+',
        };
        write!(out, "{sign}{}", self.text)
    }
}
