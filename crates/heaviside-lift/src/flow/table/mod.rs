//! Finds the targets of a computed branch, from the values that can reach its register.
//!
//! ```text
//!     ISETP.LT.U32.AND P0, PT, R1, 0x3, PT      P0 = x < 3
//! @P0 SHL R2, R1, 0x2                           R2 = P0 ? x << 2 : y
//! @P0 LDC R2, c[0x1][R2+0x10]                   R2 = P0 ? c[1][(x << 2) + 16] : y
//! @!P0 BRA other                                P0 holds, so x is one of three
//!     BRX R2, 0x0                               and R2 is one of three words
//! ```
//!
//! A [`slice`] goes back over the graph for the instructions that matter. [`arrivals`] runs them
//! forward as [`term`]s, with what each [`path`] has tested, and the [`solver`] lists the values. All that
//! comes from outside the slice is unknown, so a short slice may fail but does not err, and a longer one
//! is tried. A branch whose values cannot be listed is refused.
//!
//! The switch goes by the register itself. A value that never comes costs a case, and does no harm.

mod arrivals;
mod meaning;
mod merge;
mod path;
mod slice;
mod solver;
mod span;
mod term;

use std::collections::HashMap;
use std::ops::Range;

use ahash::RandomState;
use heaviside_isa::Address;
use heaviside_types::{Error, Inquiry, Limit, Limits};

use super::graph::{BlockId, Graph};
use super::transfer::{Computed, landing};
use crate::code::Code;
use crate::fault::{Fault, Lifted};
use arrivals::Arrivals;
use slice::{Slice, Sources};
use solver::{Memory, Solver};

/// The words of the first slice that goes past one block. Each next one has four times as many.
const FIRST_SLICE_WORDS: usize = 256;
/// The words of the slices that are among the last resorts.
const SHORT_SLICE_WORDS: [usize; 3] = [128, 64, 32];
/// The steps that an effort which follows branches may take for each word, and in all.
const STEPS_PER_WORD: u64 = 512;
const MAX_STEPS_AT_ONCE: u64 = 1 << 21;
/// The steps that a program may take for its tables. Long slices get none past half of them, so that
/// they cannot use up those of the short ones.
const MAX_STEPS: u64 = 1 << 26;

/// How closely a slice is followed.
#[derive(Clone, Copy, Debug)]
struct Effort {
    /// Whether a path learns from the branches that it takes.
    follows_branches: bool,
    /// How many paths a block keeps apart.
    max_paths: usize,
}

impl Effort {
    const LEAST: Self = Self { follows_branches: false, max_paths: 4 };
    /// Paths that are kept apart until a block is full merge with unlike ones, and so can lose what a
    /// guard has in common with its index. A single path meets its like at every join.
    const SINGLE_PATH: Self = Self { follows_branches: true, max_paths: 1 };
    /// Each serves where the one before takes too long.
    const ALL: [Self; 3] = [
        Self { follows_branches: true, max_paths: 128 },
        Self { follows_branches: true, ..Self::LEAST },
        Self::LEAST,
    ];
}

/// A value of the branch's register, and where it leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Entry {
    pub(super) target: Address,
    pub(super) value: u32,
}

/// The block that stands for a computed branch.
#[derive(Clone, Copy, Debug)]
pub(super) struct Table {
    pub(super) block: BlockId,
    pub(super) computed: Computed,
}

/// What tables are read from.
pub(super) struct Setting<'a, 'e> {
    pub(super) code: &'a Code,
    pub(super) graph: &'a Graph,
    pub(super) env: &'a mut Inquiry<'e>,
    pub(super) limits: &'a Limits,
    pub(super) knows_workgroup: bool,
}

#[derive(Debug, Default)]
struct Known {
    entries: Range<usize>,
    /// The start of a block that gives these entries by itself, whatever leads to it.
    settled_from: Option<Address>,
}

/// The entries that have been found. Inlined copies of a branch share theirs.
#[derive(Debug, Default)]
pub(super) struct Tables {
    by_branch: HashMap<Address, Known, RandomState>,
    entries: Vec<Entry>,
    sources: Sources,
    slice: Slice,
    arrivals: Arrivals,
    memory: Memory,
    values: Vec<u32>,
    /// The entries that the latest slice gave.
    found: Vec<Entry>,
}

#[cold]
fn unbounded() -> Fault {
    Fault::unsupported("an indirect branch has no jump table of a known length")
}

impl Tables {
    pub(super) fn clear(&mut self) {
        self.by_branch.clear();
        self.entries.clear();
        self.memory.clear();
        self.sources.clear();
    }

    /// Forgets the graph, which is about to be built again at a cost of `steps`.
    pub(super) fn forget_graph(&mut self, steps: usize) {
        self.memory.spend(steps);
        self.sources.clear();
    }

    /// Takes note of the edges that a table has got.
    pub(super) fn note_edges(&mut self, graph: &Graph, table: BlockId) {
        self.sources.catch_up(graph, Some(table));
    }

    /// The entries of the branch at `branch`, sorted by target, if it has been read.
    pub(super) fn entries(&self, branch: Address) -> Option<&[Entry]> {
        self.by_branch.get(&branch).map(|known| &self.entries[known.entries.clone()])
    }

    /// Adds the entries that the graph so far leads to, and says whether any is new.
    pub(super) fn read(&mut self, setting: Setting, table: Table) -> Lifted<bool> {
        let Setting { code, graph, env, limits, knows_workgroup } = setting;
        self.sources.catch_up(graph, None);
        let branch = graph.block(table.block).end;
        let start = self.sources.of(table.block).next().map(|source| graph.block(source).start);
        if self.by_branch.get(&branch).is_some_and(|known| known.settled_from == start) {
            return Ok(false);
        }
        let mut memory = std::mem::take(&mut self.memory);
        let max_entries = limits.table_entries;
        let mut solver =
            Solver { memory: &mut memory, env, knows_workgroup, max_entries, max_steps: MAX_STEPS };
        let outcome = self.find_entries(&mut solver, code, graph, table);
        self.memory = memory;
        let is_settled = outcome?;

        let Known { entries: known, settled_from } = self.by_branch.entry(branch).or_default();
        *settled_from = start.filter(|_| is_settled);
        self.memory.spend(known.len());
        self.found.extend_from_slice(&self.entries[known.clone()]);
        self.found.sort_unstable();
        self.found.dedup();
        if self.found.len() == known.len() {
            return Ok(false);
        }
        *known = self.entries.len()..self.entries.len() + self.found.len();
        if self.found.len() > max_entries as usize {
            return Err(Error::over_limit(Limit::TableEntries, max_entries).into());
        }
        if known.end > limits.inlined_instructions as usize {
            return Err(
                Error::over_limit(Limit::InlinedInstructions, limits.inlined_instructions).into()
            );
        }
        self.entries.extend_from_slice(&self.found);
        Ok(true)
    }

    /// One block is enough if it states the table's length. Otherwise its entries may run past the
    /// table's end, so it is only the second choice. Says whether it was the first.
    fn find_entries(
        &mut self,
        solver: &mut Solver,
        code: &Code,
        graph: &Graph,
        table: Table,
    ) -> Lifted<bool> {
        let own_block = Effort { follows_branches: true, ..Effort::LEAST };
        self.slice.find(solver, (code, graph, &self.sources), table.block, 0, own_block)?;
        if self.slice.states_length(&solver.memory.terms)
            && self.list_entries(solver, graph, table, own_block).is_ok()
        {
            return Ok(true);
        }
        let mut attempt = |solver: &mut Solver, words, effort, max_steps| {
            solver.max_steps = max_steps;
            let outcome = self
                .slice
                .find(solver, (code, graph, &self.sources), table.block, words, effort)
                .and_then(|()| self.list_entries(solver, graph, table, effort));
            outcome.map_err(|fault| (fault, self.slice.is_cut))
        };
        let mut words = FIRST_SLICE_WORDS;
        loop {
            let (allowance, mut may_help) =
                (MAX_STEPS_AT_ONCE.min(STEPS_PER_WORD * words as u64), false);
            let mut refusal = None;
            for effort in Effort::ALL {
                let steps = if effort.follows_branches {
                    solver.memory.steps() + allowance
                } else {
                    u64::MAX
                };
                let Err((fault, is_cut)) = attempt(solver, words, effort, steps.min(MAX_STEPS / 2))
                else {
                    return Ok(false);
                };
                may_help |= is_cut || solver.is_spent() && allowance < MAX_STEPS_AT_ONCE;
                if !solver.is_spent() {
                    refusal = Some(fault);
                    break;
                }
            }
            if words == FIRST_SLICE_WORDS && attempt(solver, 0, own_block, MAX_STEPS).is_ok() {
                return Ok(false);
            }
            if refusal.is_none() || !may_help {
                // Old history can crowd out the paths that matter, so less of it may yet do.
                let shorter = SHORT_SLICE_WORDS.into_iter().map(|words| (words, Effort::ALL[0]));
                let mut last_resorts = shorter.chain([(words, Effort::SINGLE_PATH)]);
                let has_served = last_resorts.any(|(words, effort)| {
                    let steps = solver.memory.steps() + MAX_STEPS_AT_ONCE;
                    attempt(solver, words, effort, steps.min(MAX_STEPS / 2)).is_ok()
                });
                return if has_served { Ok(false) } else { Err(refusal.unwrap_or_else(unbounded)) };
            }
            words *= 4;
        }
    }

    fn list_entries(
        &mut self,
        solver: &mut Solver,
        graph: &Graph,
        table: Table,
        effort: Effort,
    ) -> Lifted {
        let Self { slice, arrivals, values, found, .. } = self;
        values.clear();
        arrivals.list(solver, graph, slice, effort.max_paths, values)?;
        values.sort_unstable();
        values.dedup();
        found.clear();
        for &value in &*values {
            let distance = match table.computed.table {
                Some(word) => solver
                    .word(word.buffer, value.wrapping_add_signed((word.offset as i16).into()))?,
                None => value,
            };
            found.push(Entry {
                target: landing(table.computed.origin.wrapping_add(distance))?,
                value,
            });
        }
        Ok(())
    }
}
