//! Finds the constant buffer words that the addresses of some accesses may come from.
//!
//! ```text
//! v1, v2, v3, _ = cbuf 3, 0
//! v4 = iadd v1, v3                        c[3][0] is an address, as the word after it feeds the high word.
//! v5 = iadd v2, <carry>                   c[3][8] is not.
//! v6 = load.global v4, v5
//! ```
//!
//! Marks spread backwards from both words of each address, through sums, masks, joins and spills. A
//! value gains each mark once, so the search is linear.

use heaviside_ir::{Access, Function, Inst, Op, Space, Value};
use heaviside_opt::paths::{is_choice, operands};
use heaviside_opt::{Copier, known};
use heaviside_types::{CbufSlot, PointerSource};

use crate::resources::masked_word;

const LOW: u8 = 1;
const HIGH: u8 = 2;
/// Goes with the high word.
const WRITTEN: u8 = 4;
/// The memories to which a register can be spilled.
const SPILLS: [Space; 2] = [Space::Shared, Space::Local];

#[derive(Debug, Default)]
pub(super) struct PointerSearch {
    /// By value.
    marks: Vec<u8>,
    pending: Vec<(Value, u8)>,
    /// The words that were reached: whether they are indexed, their slot, and their marks.
    words: Vec<(bool, CbufSlot, u8)>,
}

impl PointerSearch {
    /// Appends the sources of these accesses, by rising slot.
    pub(super) fn find(
        &mut self,
        copier: &Copier,
        accesses: impl Iterator<Item = Value>,
        sources: &mut Vec<PointerSource>,
    ) {
        let function = copier.source;
        for inst in accesses.map(|access| &function[access]) {
            let written = if inst.op == Op::Load { 0 } else { WRITTEN };
            self.pending.extend(function.list(inst).iter().copied().zip([LOW, HIGH | written]));
        }
        if self.pending.is_empty() {
            return;
        }
        self.spread(copier);
        self.words.sort_unstable();
        for word in self.words.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            let (indexed, slot, _) = word[0];
            let marks_at = |slot| {
                let first = self.words.partition_point(|it| (it.0, it.1) < (indexed, slot));
                let alike =
                    self.words[first..].iter().take_while(|it| (it.0, it.1) == (indexed, slot));
                alike.fold(0, |all, it| all | it.2)
            };
            let (low, high) = (marks_at(slot), marks_at(slot.plus(4)));
            if slot.offset % 8 == 0 && low & LOW != 0 && high & HIGH != 0 {
                sources.push(PointerSource::new(slot, indexed, high & WRITTEN != 0));
            }
        }
    }

    fn spread(&mut self, copier: &Copier) {
        let Self { marks, pending, words } = self;
        let (function, mut spilled) = (copier.source, [0; SPILLS.len()]);
        words.clear();
        marks.clear();
        marks.resize(function.insts().len(), 0);
        while let Some((value, wanted)) = pending.pop() {
            let (new, inst) = (wanted & !marks[value.index()], &function[value]);
            marks[value.index()] |= new;
            let mut follow = |values: &[Value]| pending.extend(values.iter().map(|&it| (it, new)));
            match inst.op {
                _ if new == 0 => {}
                _ if is_choice(function, value) => follow(operands(function, value)),
                Op::IAdd => follow(&inst.args[..2]),
                Op::ISub | Op::Shuffle | Op::QuadSwap | Op::QuadBroadcast => {
                    follow(&inst.args[..1])
                }
                Op::CbufWord => words.extend(first_slot(function, inst).map(|it| (true, it, new))),
                Op::Result => match spill(&function[inst.args[0]], Op::Load) {
                    Some(space) if new & !spilled[space] != 0 => {
                        spilled[space] |= new;
                        let stores =
                            copier.live().filter(|it| spill(it.1, Op::Store) == Some(space));
                        stores.for_each(|(_, store)| follow(&function.list(store)[1..]));
                    }
                    _ => words.extend(known::cbuf_slot(function, value).map(|it| (false, it, new))),
                },
                _ => follow(masked_word(function, value, new & LOW == 0).as_slice()),
            }
        }
    }
}

/// The place in [`SPILLS`] of the memory that `inst` applies `op` to.
fn spill(inst: &Inst, op: Op) -> Option<usize> {
    SPILLS.iter().position(|&space| inst.op == op && Access::of(inst).space == space)
}

/// The word that a load at a run-time offset reads when its index is 0.
fn first_slot(function: &Function, load: &Inst) -> Option<CbufSlot> {
    let [row, component, guest] = load.args;
    let offset = match guest.present() {
        Some(offset) => known::split_addend(function, offset).1,
        None => {
            let row = known::split_addend(function, row).1;
            row.wrapping_mul(16).wrapping_add(known::word(function, component)? % 4 * 4)
        }
    };
    Some(CbufSlot::new(load.mods, offset as u16))
}
