//! Finds where blocks start, by following every target from the entry.
//!
//! This ignores the token stack, so each word is visited once however often it is inlined, and
//! discovery never has to split a block. It may thereby reach words that no thread does. It stops at
//! anything wrong without complaint: that is an error only if discovery gets there too.

use std::ops::Range;

use heaviside_isa::{Address, Classifier, Instruction, Opcode, SystemRegister, View};
use heaviside_types::{Error, Inquiry, Limits};

use super::table::{self, Entry};
use super::transfer::{Destination, Transfer, is_control, transfer};
use crate::code::Code;
use crate::fault::{Fault, Lifted};

const VISITED: u8 = 1 << 0;
/// Something leads here besides the instruction before.
const TARGET: u8 = 1 << 1;
/// A control instruction, or a word that is no instruction.
const STOP: u8 = 1 << 2;

#[derive(Debug)]
struct Table {
    branch: Address,
    /// The first instruction of the slice that bounds it, and its entries.
    found: Result<(Address, Range<usize>), Error>,
}

#[derive(Debug, Default)]
pub(crate) struct Outline {
    marks: Vec<u8>,
    pending: Vec<Address>,
    /// Each target of a branch or call, with that instruction.
    jumps: Vec<(Address, Address)>,
    tables: Vec<Table>,
    entries: Vec<Entry>,
    end: Address,
    discards: bool,
    takes_ticket: bool,
}

impl Outline {
    pub(crate) fn survey(&mut self, code: &mut Code, env: &mut Inquiry, limits: &Limits) {
        let Self { marks, pending, jumps, tables, entries, end, discards, takes_ticket } = self;
        marks.clear();
        jumps.clear();
        tables.clear();
        entries.clear();
        (*end, *discards, *takes_ticket) = (Address(0), false, false);
        pending.push(Address::ENTRY);
        while let Some(target) = self.pending.pop() {
            self.follow(code, env, limits, target);
        }
        if !self.tables.is_empty() {
            self.tables.sort_unstable_by_key(|table| table.branch);
            self.jumps.sort_unstable();
        }
    }

    /// The address after the last word that was read.
    pub(crate) fn end(&self) -> Address {
        self.end
    }

    pub(crate) fn discards(&self) -> bool {
        self.discards
    }

    /// Makes the `KIL` at `address` a control instruction.
    pub(super) fn stop_at(&mut self, address: Address) {
        self.marks[address.word()] |= STOP;
    }

    /// Whether the program reads its place in the order of overlapping fragments.
    pub(crate) fn takes_ticket(&self) -> bool {
        self.takes_ticket
    }

    pub(super) fn is_target(&self, address: Address) -> bool {
        self.marks.get(address.word()).is_some_and(|mark| mark & TARGET != 0)
    }

    /// The first address from `from` on at which the straight line ends or branches: a control
    /// instruction, a bad or missing word, or after `from` a target.
    pub(super) fn next_stop(&self, from: Address) -> Address {
        let rest = self.marks.get(from.word()..).unwrap_or_default();
        let distance = match rest {
            [first, later @ ..] if first & STOP == 0 => {
                const ENDS: u64 = u64::from_le_bytes([STOP | TARGET; 8]);
                let eights = later.as_chunks().0.iter();
                let plain =
                    8 * eights.take_while(|&&it| u64::from_le_bytes(it) & ENDS == 0).count();
                let rest = later[plain..].iter().take_while(|&mark| mark & (STOP | TARGET) == 0);
                1 + plain + rest.count()
            }
            _ => 0,
        };
        Address::of_word(from.word() + distance).instruction()
    }

    /// The entries of the computed branch at `branch`, sorted by target.
    pub(super) fn table(&self, branch: Address) -> Lifted<&[Entry]> {
        let place = self.tables.binary_search_by_key(&branch, |table| table.branch);
        let table = &self.tables[place.map_err(|_| table::unbounded())?];
        let (first, entries) = table.found.clone()?;
        // The slice was read in the order of addresses, so it holds only for paths that run all of it.
        let inside = self.jumps.partition_point(|&(target, _)| target <= first);
        let mut into_slice =
            self.jumps[inside..].iter().take_while(|&&(target, _)| target <= branch);
        if into_slice.any(|(_, source)| !(first..=branch).contains(source)) {
            return Err(table::unbounded());
        }
        Ok(&self.entries[entries])
    }

    fn follow(
        &mut self,
        code: &mut Code,
        env: &mut Inquiry,
        limits: &Limits,
        mut address: Address,
    ) {
        let mut arrival = TARGET;
        while code.fetch(env, address.word()) {
            self.marks.resize(code.words().len(), 0);
            self.marks[address.word()] |= arrival;
            arrival = 0;
            let Some(instruction) = self.run_to_stop(code.words(), &mut address) else {
                if address.word() < code.words().len() {
                    return;
                }
                continue;
            };
            let goes_on = transfer(code, env, address, instruction)
                .is_ok_and(|transfer| self.note_targets(code, env, limits, address, transfer));
            if !goes_on {
                return;
            }
            address = address.next();
        }
    }

    /// Advances over plain instructions, and gives the control instruction that it stops at. It also
    /// stops at a word that was visited, is bad, or has not been fetched.
    #[inline(always)]
    fn run_to_stop(&mut self, words: &[u64], address: &mut Address) -> Option<Instruction> {
        loop {
            *address = skip_ordinary(words, &mut self.marks, *address);
            let (word, mark) = (*words.get(address.word())?, &mut self.marks[address.word()]);
            if *mark & VISITED != 0 {
                return None;
            }
            *mark |= VISITED;
            let instruction = Instruction::decode(word);
            match instruction.map(Instruction::view) {
                Some(View::Kil(_)) => self.discards = true,
                Some(View::S2r(i)) => {
                    self.takes_ticket |= i.register() == SystemRegister::ORDERING_TICKET
                }
                _ => {
                    *mark |= STOP;
                    self.end = self.end.max(Address::of_word(address.word() + 1));
                    return instruction;
                }
            }
            *address = address.next();
        }
    }

    /// Queues the targets of a control instruction, and says whether the next one may run.
    fn note_targets(
        &mut self,
        code: &Code,
        env: &mut Inquiry,
        limits: &Limits,
        address: Address,
        transfer: Transfer,
    ) -> bool {
        match transfer {
            Transfer::Push(_, target) => self.pending.push(target),
            Transfer::Call(target) => {
                self.jump(address, target);
                self.pending.push(address.next());
                return false;
            }
            Transfer::Leave(condition, _) if condition.is_never() => {}
            Transfer::Leave(condition, destination) => {
                match destination {
                    Destination::Fixed(target) => self.jump(address, target),
                    Destination::Token(_) | Destination::Discard => {}
                    Destination::Computed(computed) => {
                        let start = self.entries.len();
                        let slice = table::read(
                            code,
                            env,
                            limits,
                            address,
                            condition.guard,
                            computed,
                            &mut self.entries,
                        );
                        for place in start..self.entries.len() {
                            self.jump(address, self.entries[place].target);
                        }
                        let found = slice.map(|first| (first, start..self.entries.len()));
                        self.tables.push(Table {
                            branch: address,
                            found: found.map_err(|Fault(error)| error),
                        });
                    }
                }
                return !condition.is_always();
            }
        }
        true
    }

    fn jump(&mut self, source: Address, target: Address) {
        self.jumps.push((target, source));
        self.pending.push(target);
    }
}

/// Visits the instructions from `from` on that the outline has no interest in, and gives the address
/// of the first other word.
#[inline(never)]
fn skip_ordinary(words: &[u64], marks: &mut [u8], from: Address) -> Address {
    static IS_ORDINARY: Classifier<bool> = {
        let (mut table, mut index) = ([[false; _]; _], 0);
        while index < table.len() {
            let opcode = Opcode::ALL[index];
            let is_noted = matches!(opcode, Opcode::Kil | Opcode::S2r);
            table[index] = [!is_control(opcode) && !is_noted; _];
            index += 1;
        }
        Classifier::new(&table, false)
    };
    let (marks, mut index) = (&mut marks[..words.len()], from.word());
    while index < words.len() && marks[index] & VISITED == 0 && IS_ORDINARY.class(words[index]) {
        marks[index] |= VISITED;
        index += 1;
        if Address::of_word(index).is_scheduling() {
            let groups = words[index..].as_chunks().0.iter().zip(marks[index..].as_chunks_mut().0);
            for (&[_, a, b, c], marks) in groups {
                let is_ordinary =
                    IS_ORDINARY.class(a) & IS_ORDINARY.class(b) & IS_ORDINARY.class(c);
                if !is_ordinary || *marks != [0; 4] {
                    break;
                }
                *marks = [0, VISITED, VISITED, VISITED];
                index += marks.len();
            }
            index += 1;
        }
    }
    Address::of_word(index)
}
