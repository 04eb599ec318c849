//! Assembles whole programs: labels, scheduling words and the end marker.

use std::collections::BTreeMap;

use super::encode::{self, Labels};
use super::number;
use super::source::{AssembleError, Script, Snippet};
use super::statement::{PAST, Statement, first_word};
use crate::{Address, Instruction};

/// Scheduling hints that stall each instruction for as long as they can, and use no scoreboard.
const SCHEDULING_WORD: u64 = 0x001f_bc00_fde0_07ef;
const NO_LABELS: Labels = Labels { find: &|_| None, base: 0 };

/// The code of a program, with its scheduling words and end marker.
///
/// ```
/// let code = heaviside_isa::assemble("loop: IADD32I R0.CC, R0, -1; BRA CC.NE, loop; EXIT")?;
/// assert_eq!(code.len(), 8);
/// # Ok::<(), heaviside_isa::AssembleError>(())
/// ```
pub fn assemble(text: &str) -> Result<Vec<u64>, AssembleError> {
    Ok(Assembly::parse(text)?.words)
}

/// The word of one instruction at `address`. A branch names its target by address.
pub fn assemble_one(text: &str, address: Address) -> Result<u64, AssembleError> {
    let text = text.trim_end();
    word(Snippet::new(text.strip_suffix(';').unwrap_or(text)), address, NO_LABELS)
}

/// An assembled program with its labels, from which a jump table can be made.
#[derive(Clone, Debug)]
pub struct Assembly {
    /// The code.
    pub words: Vec<u64>,
    /// The address of each label. One that starts a group names its scheduling word.
    pub labels: BTreeMap<String, Address>,
}

impl Assembly {
    /// Assembles a program. It adds the end marker, unless the text ends with one, and fills its group.
    pub fn parse(text: &str) -> Result<Self, AssembleError> {
        let script = Script::new(text);
        let mut program = Self::of(&script.statements().collect::<Result<Vec<_>, _>>()?, 0)?;
        let last = program.words.iter().enumerate().next_back();
        if !last.is_some_and(|(index, &word)| is_end_marker(word, Address::of_word(index))) {
            program.push_text(&format!("BRA {}", program.end().0))?;
        }
        while !program.end().is_scheduling() {
            program.push_text("NOP")?;
        }
        Ok(program)
    }

    /// Assembles these statements and no more. `base` is the address of the first scheduling word in
    /// the code segment, which an absolute jump adds to its label.
    pub fn of(statements: &[Snippet], base: u32) -> Result<Self, AssembleError> {
        let mut program = Self { words: Vec::new(), labels: BTreeMap::new() };
        let (mut instructions, mut next) = (Vec::new(), Address(0));
        for mut statement in statements.iter().copied() {
            while let Some((label, rest)) = statement.text.split_once(':') {
                let label = label.trim_end();
                if !is_label(label) {
                    return Err(statement.error(label, format!("`{label}` cannot be a label")));
                }
                if program.labels.insert(label.to_owned(), next).is_some() {
                    return Err(statement.error(label, format!("`{label}` is defined twice")));
                }
                statement.text = rest.trim_start();
            }
            if !statement.text.is_empty() {
                instructions.push((statement, next.instruction()));
                next = next.instruction().relative(0);
            }
        }
        let words: Result<Vec<_>, _> = {
            let labels = Labels { find: &program.label_finder(), base };
            instructions.into_iter().map(|(text, address)| word(text, address, labels)).collect()
        };
        words?.into_iter().for_each(|word| program.push(word));
        Ok(program)
    }

    /// Gives the address that a label names, with or without `.PAST`. Its letter case only counts where
    /// two labels differ in nothing else.
    pub fn label_finder(&self) -> impl Fn(&str) -> Option<Address> + '_ {
        let mut folded = BTreeMap::new();
        for (label, &address) in &self.labels {
            let entry = folded.entry(label.to_ascii_lowercase());
            entry.and_modify(|ambiguous| *ambiguous = None).or_insert(Some(address));
        }
        move |text| {
            let past = text.split_once('.').filter(|(_, mark)| mark.eq_ignore_ascii_case(PAST));
            let label = past.map_or(text, |(label, _)| label);
            let exact = self.labels.get(label).copied();
            let address = exact.or_else(|| *folded.get(&label.to_ascii_lowercase())?)?;
            Some(if past.is_some() { address.instruction() } else { address })
        }
    }

    fn end(&self) -> Address {
        Address::of_word(self.words.len())
    }

    fn push(&mut self, word: u64) {
        if self.end().is_scheduling() {
            self.words.push(SCHEDULING_WORD);
        }
        self.words.push(word);
    }

    fn push_text(&mut self, text: &str) -> Result<(), AssembleError> {
        assemble_one(text, self.end().instruction()).map(|word| self.push(word))
    }
}

fn is_label(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

fn word(source: Snippet, address: Address, labels: Labels) -> Result<u64, AssembleError> {
    match first_word(source.text) {
        (name, word) if name.eq_ignore_ascii_case(".raw") => {
            number::word(word).map_err(|message| source.error(word, message))
        }
        _ => Statement::parse(source.text)
            .and_then(|statement| encode::word(&statement, address, labels))
            .map_err(|(at, message)| source.error(&source.text[at..], message)),
    }
}

pub(super) fn is_end_marker(word: u64, address: Address) -> bool {
    Instruction::decode(word).is_some_and(|instruction| instruction.is_end_marker(address))
}
