//! Merges two modules into one listing, in the old module's order and with its ids.

use std::collections::HashMap;

use rspirv::dr::Operand;

use crate::align::{Alignment, gaps};
use crate::module::{Digest, Id, Instruction};
use crate::pairing::{Pairing, Side, group};
use crate::text::text;
use crate::{Change, Line};

pub fn merge(pairing: &Pairing, alignments: &HashMap<Id, Alignment>) -> Vec<Line> {
    let mut listing = Listing::new(pairing);
    listing.versions();
    listing.declarations();
    let mut new_bodies: HashMap<Id, &[Instruction]> = pairing.new.functions().collect();
    for (id, old) in pairing.old.functions() {
        let new = pairing.partner(Side::Old, id).and_then(|id| new_bodies.remove(&id));
        let alignment = alignments.get(&id).map(Vec::as_slice);
        listing.function(old, new.unwrap_or_default(), alignment.unwrap_or_default());
    }
    for (_, new) in pairing.new.functions().filter(|(id, _)| new_bodies.contains_key(id)) {
        listing.function(&[], new, &[]);
    }
    // Within a run of changes, the removed lines go first.
    let mut lines = listing.lines;
    for run in lines.split_mut(|line| line.change == Change::Kept) {
        run.sort_by_key(|line| line.change == Change::Added);
    }
    lines
}

struct Listing<'a> {
    pairing: &'a Pairing<'a>,
    /// What each id of the new module is shown as.
    new_numbers: Vec<u64>,
    lines: Vec<Line>,
}

impl<'a> Listing<'a> {
    fn new(pairing: &'a Pairing<'a>) -> Self {
        let old_number = |id| u64::from(pairing.old.facts(id).number);
        let mut last = pairing.old.ids().map(old_number).max().unwrap_or(0);
        let number = |id| {
            pairing.partner(Side::New, id).map(old_number).unwrap_or_else(|| {
                last += 1;
                last
            })
        };
        Self { pairing, new_numbers: pairing.new.ids().map(number).collect(), lines: Vec::new() }
    }

    fn number(&self, side: Side, id: Id) -> u64 {
        match side {
            Side::Old => self.pairing.old.facts(id).number.into(),
            Side::New => self.new_numbers[id.0],
        }
    }

    fn numbers(&self, side: Side, instruction: &Instruction) -> impl Iterator<Item = u64> {
        instruction.result.iter().chain(&instruction.uses).map(move |&id| self.number(side, id))
    }

    fn push(&mut self, change: Change, instruction: &Instruction) {
        let side = if change == Change::Added { Side::New } else { Side::Old };
        let text = text(self.pairing.module(side), instruction, |id| self.number(side, id));
        self.lines.push(Line { change, text });
    }

    fn compare(&mut self, old: &Instruction, new: &Instruction) {
        let same_literal = |old: &Operand, new: &Operand| {
            old == new || old.id_ref_any().and(new.id_ref_any()).is_some()
        };
        if (old.opcode(), old.operands().len()) == (new.opcode(), new.operands().len())
            && old.operands().iter().zip(new.operands()).all(|(old, new)| same_literal(old, new))
            && self.numbers(Side::Old, old).eq(self.numbers(Side::New, new))
        {
            self.push(Change::Kept, old);
        } else {
            self.push(Change::Removed, old);
            self.push(Change::Added, new);
        }
    }

    /// An assembler chooses the version by its own defaults, so it is shown but does not count.
    fn versions(&mut self) {
        let versions = [self.pairing.old.version, self.pairing.new.version];
        let [old, new] = versions.map(|(major, minor)| format!("{major}.{minor}"));
        let text =
            if old == new { format!("; SPIR-V {old}") } else { format!("; SPIR-V {old} -> {new}") };
        self.lines.push(Line { change: Change::Kept, text });
    }

    /// Their order does not count. One that is added follows the one before it in the new module.
    fn declarations(&mut self) {
        let (old, new) = (self.pairing.old.declarations(), self.pairing.new.declarations());
        let mut counterparts = vec![None; old.len()];
        let mut places = vec![None; new.len()];
        // The second round finds changed lines: those with the same opcode and subject.
        for is_exact in [true, false] {
            let key = |side, it: &Instruction| match it.result {
                Some(id) => Digest::of(self.number(side, id)),
                None if is_exact => it.shape.then(self.numbers(side, it)),
                None => Digest::of(it.opcode()).then(self.numbers(side, it).take(1)),
            };
            let free = (0..old.len()).filter(|&i| counterparts[i].is_none());
            let mut olds = group(free.map(|i| (i, key(Side::Old, &old[i]))));
            for (it, place) in new.iter().zip(&mut places).filter(|(_, place)| place.is_none()) {
                if let Some(i) = olds.get_mut(&key(Side::New, it)).and_then(|all| all.pop_front()) {
                    (counterparts[i], *place) = (Some(it), Some(i));
                }
            }
        }

        let mut added_before = vec![Vec::new(); old.len() + 1];
        let mut next = 0;
        for (it, place) in new.iter().zip(places) {
            match place {
                Some(i) => next = i + 1,
                None => added_before[next].push(it),
            }
        }
        for (i, added) in added_before.into_iter().enumerate() {
            added.into_iter().for_each(|it| self.push(Change::Added, it));
            match old.get(i).zip(counterparts.get(i)) {
                Some((old, Some(new))) => self.compare(old, new),
                Some((old, None)) => self.push(Change::Removed, old),
                None => {}
            }
        }
    }

    fn function(&mut self, old: &[Instruction], new: &[Instruction], alignment: &[(usize, usize)]) {
        for (removed, added, next) in gaps(alignment, old.len(), new.len()) {
            old[removed].iter().for_each(|it| self.push(Change::Removed, it));
            new[added].iter().for_each(|it| self.push(Change::Added, it));
            if let Some((i, j)) = next {
                self.compare(&old[i], &new[j]);
            }
        }
    }
}
