//! Finds where blocks start, by following every target from the entry.
//!
//! This ignores the token stack, so each word is visited once however often it is inlined, and
//! discovery need not split a block. It may thereby reach words that no thread does. It stops at
//! anything wrong without complaint: that is an error only if discovery gets there too. The targets of
//! jump tables come later, as discovery finds them.

use heaviside_isa::{Address, Classifier, Instruction, Opcode, SystemRegister, View};
use heaviside_types::Inquiry;

use super::outlook::Acts;
use super::transfer::{Destination, Transfer, is_control, transfer};
use crate::code::Code;

const VISITED: u8 = 1 << 0;
/// Something leads here besides the instruction before.
const TARGET: u8 = 1 << 1;
/// A control instruction, or a word that is no instruction.
const STOP: u8 = 1 << 2;

#[derive(Debug, Default)]
pub(crate) struct Outline {
    marks: Vec<u8>,
    pending: Vec<Address>,
    end: Address,
    /// Those of [`Acts::RARE`] that any instruction has.
    acts: Acts,
    takes_ticket: bool,
}

impl Outline {
    pub(crate) fn survey(&mut self, code: &mut Code, env: &mut Inquiry) {
        let Self { marks, pending, end, acts, takes_ticket } = self;
        marks.clear();
        pending.clear();
        (*end, *acts, *takes_ticket) = (Address(0), Acts::empty(), false);
        self.extend(code, env, Address::ENTRY);
    }

    /// Adds a target, and all that it leads to.
    pub(super) fn extend(&mut self, code: &mut Code, env: &mut Inquiry, target: Address) {
        self.pending.push(target);
        while let Some(target) = self.pending.pop() {
            self.follow(code, env, target);
        }
    }

    /// The address after the last word that was read.
    pub(crate) fn end(&self) -> Address {
        self.end
    }

    pub(crate) fn discards(&self) -> bool {
        self.acts.contains(Acts::DISCARDS)
    }

    /// Whether it writes memory that other threads can read.
    pub(crate) fn stores(&self) -> bool {
        self.acts.contains(Acts::STORES)
    }

    /// Whether a lane could tell where the others rejoin it.
    pub(crate) fn shows_lanes(&self) -> bool {
        self.acts.intersects(Acts::VOTES | Acts::STORES)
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

    /// Whether there is a target after `start` and before `end`.
    pub(super) fn has_target_between(&self, start: Address, end: Address) -> bool {
        let marks = self.marks.get(start.word() + 1..end.word()).unwrap_or_default();
        marks.iter().fold(0, |all, mark| all | mark) & TARGET != 0
    }

    /// The first address from `from` on at which the straight line ends or branches: a control
    /// instruction, a bad or missing word, or after `from` a target.
    pub(super) fn next_stop(&self, from: Address) -> Address {
        let rest = self.marks.get(from.word()..).unwrap_or_default();
        let distance = match rest {
            [first, later @ ..] if first & STOP == 0 => {
                const ENDS: u64 = u64::from_le_bytes([STOP | TARGET; 8]);
                let eights = later.as_chunks().0.iter();
                let skipped =
                    8 * eights.take_while(|&&it| u64::from_le_bytes(it) & ENDS == 0).count();
                let rest = later[skipped..].iter().take_while(|&mark| mark & (STOP | TARGET) == 0);
                1 + skipped + rest.count()
            }
            _ => 0,
        };
        Address::of_word(from.word() + distance).instruction()
    }

    fn follow(&mut self, code: &mut Code, env: &mut Inquiry, mut address: Address) {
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
                .is_ok_and(|transfer| self.note_targets(address, transfer));
            if !goes_on {
                return;
            }
            address = address.next();
        }
    }

    /// Advances over ordinary instructions, and gives the control instruction that it stops at. It also
    /// stops at a word that was visited, is bad, or has not been fetched.
    #[inline]
    fn run_to_stop(&mut self, words: &[u64], address: &mut Address) -> Option<Instruction> {
        loop {
            *address = skip_ordinary(words, &mut self.marks, *address);
            let (word, mark) = (*words.get(address.word())?, &mut self.marks[address.word()]);
            if *mark & VISITED != 0 {
                return None;
            }
            *mark |= VISITED;
            let instruction = Instruction::decode(word);
            let Some(noted) = instruction.filter(|it| !is_control(it.opcode())) else {
                *mark |= STOP;
                self.end = self.end.max(Address::of_word(address.word() + 1));
                return instruction;
            };
            self.acts |= Acts::of(noted.opcode());
            if let View::S2r(i) = noted.view() {
                self.takes_ticket |= i.register() == SystemRegister::ORDERING_TICKET;
            }
            *address = address.next();
        }
    }

    /// Queues the targets of a control instruction, and says whether the next one may run.
    fn note_targets(&mut self, address: Address, transfer: Transfer) -> bool {
        match transfer {
            Transfer::Push(_, target) => self.pending.push(target),
            Transfer::Call(target) => {
                self.pending.extend([target, address.next()]);
                return false;
            }
            Transfer::Leave(condition, _) if condition.is_never() => {}
            Transfer::Leave(condition, destination) => {
                if let Destination::Fixed(target) = destination {
                    self.pending.push(target);
                }
                return !condition.is_always();
            }
        }
        true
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
            let is_noted = matches!(opcode, Opcode::S2r) || Acts::of(opcode).intersects(Acts::RARE);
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
