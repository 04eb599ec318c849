//! The punctuation of an instruction, with no knowledge of any encoding.
//!
//! ```text
//! @guard NAME.MODIFIER.MODIFIER -|operand|.MARK, ~operand, number .MARK {stray bits}
//! ```

use std::fmt;

use super::number;
use super::source::offset;

// The marks that are written as signs, except on a number, which has a sign of its own.
pub const NEG: &str = "NEG";
pub const ABS: &str = "ABS";
pub const INV: &str = "INV";
/// On a label that starts a group: its instruction, and not the scheduling word before that.
pub const PAST: &str = "PAST";

/// The offset in a statement's text at which something is wrong, and what.
pub type Fault = (usize, String);

/// Words that follow dots. Their order matters only among those that could mean the same field.
#[derive(Clone, Debug, Default)]
pub struct Marks(pub Vec<String>);

impl Marks {
    /// Adds each word of a dotted name.
    pub fn add(&mut self, name: &str) {
        self.0.extend(words(name).map(str::to_owned));
    }

    /// Where the first word of a dotted name is, if all of its words are present.
    pub fn find(&self, name: &str) -> Option<usize> {
        let position = |word| self.0.iter().position(|mark| mark.eq_ignore_ascii_case(word));
        words(name).try_fold(usize::MAX, |first, word| Some(first.min(position(word)?)))
    }

    /// Removes the words of a dotted name, if all are present.
    pub fn take(&mut self, name: &str) -> bool {
        let found = self.find(name).is_some();
        for word in words(name).filter(|_| found) {
            self.find(word).map(|position| self.0.remove(position));
        }
        found
    }

    /// Removes `field=code`, and gives the code.
    pub fn take_code(&mut self, field: &str) -> Option<i64> {
        let mut codes = self.0.iter().map(|mark| explicit_code(mark, field)).enumerate();
        let (position, code) = codes.find_map(|(position, code)| Some((position, code?)))?;
        self.0.remove(position);
        Some(code)
    }
}

/// The words of a dotted name.
pub fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split('.').map(str::trim).filter(|word| !word.is_empty())
}

/// The code in `field=code`, which is how a code without a name is written.
pub fn explicit_code(text: &str, field: &str) -> Option<i64> {
    number::integer(strip_prefix(text, field)?.strip_prefix('=')?)
}

/// [`str::strip_prefix`], in any case.
pub fn strip_prefix<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (head, rest) = text.split_at_checked(prefix.len())?;
    head.eq_ignore_ascii_case(prefix).then_some(rest)
}

/// What stands between two commas.
#[derive(Clone, Debug, Default)]
pub struct Operand {
    /// The register, number, address or name.
    pub core: String,
    /// Its signs and suffixes.
    pub marks: Marks,
    /// Its offset in the statement's text.
    pub at: usize,
}

impl Operand {
    pub fn parse(text: &str) -> Self {
        let mut marks = Marks::default();
        let mut text = text.trim().to_owned();
        for (sign, mark) in [('-', NEG), ('~', INV)] {
            if text.starts_with(sign) && !number::starts(&text) {
                text = text[1..].trim_start().to_owned();
                marks.add(mark);
            }
        }
        if text.starts_with('|') && text.matches('|').count() == 2 {
            text = text[1..].replace('|', " ").trim_start().to_owned();
            marks.add(ABS);
        }
        let end =
            if number::starts(&text) { text.find(char::is_whitespace) } else { text.find('.') };
        let (core, suffixes) = text.split_at(end.unwrap_or(text.len()));
        marks.add(suffixes);
        Self { core: core.trim_end().to_owned(), marks, at: 0 }
    }

    pub fn is_number(&self) -> bool {
        number::starts(&self.core)
    }
}

impl fmt::Display for Operand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut marks = self.marks.clone();
        let mut sign = |mark, text| if !self.is_number() && marks.take(mark) { text } else { "" };
        let (neg, inv, abs) = (sign(NEG, "-"), sign(INV, "~"), sign(ABS, "|"));
        let gap = if self.is_number() && !marks.0.is_empty() { " " } else { "" };
        write!(f, "{neg}{inv}{abs}{}{abs}{gap}{marks}", self.core)
    }
}

impl fmt::Display for Marks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|mark| write!(f, ".{mark}"))
    }
}

/// One instruction.
#[derive(Clone, Debug, Default)]
pub struct Statement {
    pub guard: Option<String>,
    pub name: String,
    pub modifiers: Marks,
    pub operands: Vec<Operand>,
    /// The set bits that belong to no field.
    pub stray: u64,
    pub places: Places,
}

/// Offsets in the text of a statement.
#[derive(Clone, Debug, Default)]
pub struct Places {
    pub name: usize,
    /// Each modifier, as it is written.
    pub modifiers: Vec<(String, usize)>,
    /// After the last operand.
    pub end: usize,
}

pub fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_at(text.find(char::is_whitespace).unwrap_or(text.len()));
    (word, rest.trim())
}

impl Statement {
    pub fn parse(whole: &str) -> Result<Self, Fault> {
        let mut statement = Self::default();
        let mut text = whole.trim();
        if let Some((rest, stray)) = text.strip_suffix('}').and_then(|text| text.split_once('{')) {
            statement.stray =
                number::word(stray.trim()).map_err(|it| (offset(whole, stray), it))?;
            text = rest.trim_end();
        }
        if let Some((guard, rest)) = text.strip_prefix('@').map(first_word) {
            statement.guard = Some(guard.to_owned());
            text = rest;
        }
        let (mnemonic, operands) = first_word(text);
        let (name, modifiers) = mnemonic.split_once('.').unwrap_or((mnemonic, ""));
        statement.name = name.to_ascii_uppercase();
        statement.modifiers.add(modifiers);
        if !operands.is_empty() {
            let placed = |text: &str| Operand {
                at: offset(whole, text.trim_start()),
                ..Operand::parse(text)
            };
            statement.operands = operands.split(',').map(placed).collect();
        }
        statement.places = Places {
            name: offset(whole, mnemonic),
            modifiers: words(modifiers).map(|it| (it.to_owned(), offset(whole, it) - 1)).collect(),
            end: offset(whole, text) + text.len(),
        };
        Ok(statement)
    }
}

impl fmt::Display for Statement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(guard) = &self.guard {
            write!(f, "@{guard} ")?;
        }
        write!(f, "{}{}", self.name, self.modifiers)?;
        for (index, operand) in self.operands.iter().enumerate() {
            write!(f, "{} {operand}", if index == 0 { "" } else { "," })?;
        }
        if self.stray != 0 {
            write!(f, " {{{:#x}}}", self.stray)?;
        }
        Ok(())
    }
}
