//! Whole programs as text: labels, comments, scheduling words and the end marker.

use std::collections::BTreeMap;
use std::fmt;

use super::statement::{Statement, first_word};
use super::{disassemble, encode, number};
use crate::{Address, Instruction};

/// Scheduling hints that stall each instruction for as long as they can, and use no scoreboard.
const SCHEDULING_WORD: u64 = 0x001f_bc00_fde0_07ef;

/// Text that is not a program.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}, in `{text}`")]
pub struct AssembleError {
    /// The line, counted from 1.
    pub line: usize,
    /// The statement.
    pub text: String,
    /// What is wrong with it.
    pub message: String,
}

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
    let text = text.trim();
    Line { number: 1, text: text.strip_suffix(';').unwrap_or(text) }.word(address, &|_| None)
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
    /// Assembles a program.
    pub fn parse(text: &str) -> Result<Self, AssembleError> {
        let text = without_comments(text.trim_start_matches('\u{feff}'));
        let mut labels = BTreeMap::new();
        let mut lines = Vec::new();
        let mut next = Address(0);
        for (index, line) in text.lines().enumerate() {
            for text in line.split(';') {
                let mut line = Line { number: index + 1, text: text.trim() };
                while let Some((label, rest)) = line.text.split_once(':') {
                    let label = label.trim_end();
                    if !is_label(label) {
                        return Err(line.error(format!("`{label}` cannot be a label")));
                    }
                    if labels.insert(label.to_owned(), next).is_some() {
                        return Err(line.error(format!("`{label}` is defined twice")));
                    }
                    line.text = rest.trim_start();
                }
                if !line.text.is_empty() {
                    lines.push(line);
                    next = next.instruction().relative(0);
                }
            }
        }

        let mut code = Code::default();
        for line in lines {
            code.push(&line, &|label| labels.get(label).copied())?;
        }
        code.finish()?;
        Ok(Self { words: code.0, labels })
    }
}

fn is_label(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// Drops `// ...`, and `/* ... */` within a line.
fn without_comments(text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    // A lone CR also ends a line, or one comment would swallow the rest of such a file.
    for mut line in text.lines().flat_map(|line| line.split('\r')) {
        while let Some((before, after)) = line.split_once("/*")
            && !before.contains("//")
            && let Some((_, rest)) = after.split_once("*/")
        {
            kept.extend([before, " "]);
            line = rest;
        }
        kept.extend([line.split_once("//").map_or(line, |(code, _)| code), "\n"]);
    }
    kept
}

struct Line<'a> {
    number: usize,
    text: &'a str,
}

impl Line<'_> {
    fn error(&self, message: String) -> AssembleError {
        AssembleError { line: self.number, text: self.text.to_owned(), message }
    }

    fn word(&self, address: Address, labels: encode::Labels) -> Result<u64, AssembleError> {
        let word = match first_word(self.text) {
            (".raw", word) => number::word(word.trim()),
            _ => Statement::parse(self.text).and_then(|s| encode::word(&s, address, labels)),
        };
        word.map_err(|message| self.error(message))
    }
}

#[derive(Default)]
struct Code(Vec<u64>);

impl Code {
    fn end(&self) -> Address {
        Address::of_word(self.0.len())
    }

    fn push(&mut self, line: &Line, labels: encode::Labels) -> Result<(), AssembleError> {
        if self.end().is_scheduling() {
            self.0.push(SCHEDULING_WORD);
        }
        self.0.push(line.word(self.end(), labels)?);
        Ok(())
    }

    /// Adds the end marker, unless the text ended with one, and fills its group.
    fn finish(&mut self) -> Result<(), AssembleError> {
        let (end, last) = (self.end(), self.0.iter().enumerate().next_back());
        if !last.is_some_and(|(index, &word)| is_end_marker(word, Address::of_word(index))) {
            self.push(&Line { number: 0, text: "BRA end" }, &|_| Some(end))?;
        }
        while !self.end().is_scheduling() {
            self.push(&Line { number: 0, text: "NOP" }, &|_| None)?;
        }
        Ok(())
    }
}

fn is_end_marker(word: u64, address: Address) -> bool {
    Instruction::decode(word).is_some_and(|instruction| instruction.is_end_marker(address))
}

/// Shows a program's instructions with their addresses, as far as its end marker. The text
/// assembles to the same instructions.
///
/// ```
/// use heaviside_isa::{Listing, assemble};
///
/// let listing = Listing(&assemble("@!P0 EXIT")?).to_string();
/// assert_eq!(listing, "/*0008*/  @!P0 EXIT;\n/*0010*/       BRA 0x10;\n");
/// # Ok::<(), heaviside_isa::AssembleError>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Listing<'a>(pub &'a [u64]);

impl fmt::Display for Listing<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words = self.0.iter().enumerate().map(|(index, &word)| (Address::of_word(index), word));
        for (address, word) in words.filter(|(address, _)| !address.is_scheduling()) {
            let text = disassemble(word, address);
            let (guard, text) =
                if text.starts_with('@') { first_word(&text) } else { ("", &*text) };
            writeln!(f, "/*{:04x}*/ {guard:>5} {text};", address.0)?;
            if is_end_marker(word, address) {
                break;
            }
        }
        Ok(())
    }
}
