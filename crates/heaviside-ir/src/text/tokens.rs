//! The words of one line. Commas only separate, as spaces do.

use heaviside_types::CbufSlot;

use crate::{Port, PortKind};

/// A value, or what is wrong with the text.
pub(super) type Parsed<T> = Result<T, String>;

pub(super) struct Tokens<'a> {
    rest: &'a str,
}

fn is_space(c: char) -> bool {
    c.is_whitespace() || c == ','
}

fn is_sign(c: char) -> bool {
    matches!(c, '(' | ')' | '=' | '|')
}

/// A decimal or hexadecimal number.
pub(super) fn unsigned(text: &str) -> Option<u64> {
    match text.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        None => text.parse().ok(),
    }
}

fn number<T: TryFrom<u64>>(text: &str) -> Option<T> {
    unsigned(text)?.try_into().ok()
}

/// The one of `all` that has this name.
pub(super) fn named<T: Copy>(all: &[T], name: fn(T) -> &'static str, text: &str) -> Option<T> {
    all.iter().copied().find(|&item| name(item) == text)
}

impl<'a> Tokens<'a> {
    pub(super) fn new(line: &'a str) -> Self {
        Self { rest: line.trim_start_matches(is_space) }
    }

    pub(super) fn peek(&self) -> Option<&'a str> {
        let length = self.rest.find(|c| is_space(c) || is_sign(c)).unwrap_or(self.rest.len());
        self.rest.get(..length.max(1))
    }

    pub(super) fn next(&mut self) -> Option<&'a str> {
        let token = self.peek()?;
        *self = Self::new(&self.rest[token.len()..]);
        Some(token)
    }

    /// Takes the next token if it is this one.
    pub(super) fn eat(&mut self, token: &str) -> bool {
        self.peek() == Some(token) && self.next().is_some()
    }

    /// Takes the next token, which `parse` must accept.
    pub(super) fn take<T>(
        &mut self,
        what: &str,
        parse: impl FnOnce(&'a str) -> Option<T>,
    ) -> Parsed<T> {
        let token = self.next().ok_or_else(|| format!("expected {what} before the line's end"))?;
        parse(token).ok_or_else(|| format!("expected {what}, found `{token}`"))
    }

    pub(super) fn expect(&mut self, token: &str) -> Parsed<()> {
        self.take(&format!("`{token}`"), |found| (found == token).then_some(()))
    }

    pub(super) fn finish(&self) -> Parsed<()> {
        self.peek().map_or(Ok(()), |token| Err(format!("unexpected `{token}`")))
    }

    pub(super) fn number<T: TryFrom<u64>>(&mut self) -> Parsed<T> {
        self.take("a number in range", number)
    }

    /// A name such as `tex3`.
    pub(super) fn numbered<T: TryFrom<u64>>(&mut self, prefix: &str) -> Parsed<T> {
        self.take(&format!("`{prefix}` and a number"), |text| number(text.strip_prefix(prefix)?))
    }

    pub(super) fn name<T: Copy>(&mut self, all: &[T], name: fn(T) -> &'static str) -> Parsed<T> {
        let names: Vec<_> = all.iter().map(|&item| name(item)).collect();
        self.take(&format!("one of {}", names.join(", ")), |text| named(all, name, text))
    }

    /// What `inner` parses, in parentheses.
    pub(super) fn group<T>(&mut self, inner: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.expect("(")?;
        let value = inner(self)?;
        self.expect(")").map(|()| value)
    }

    /// Items up to a closing parenthesis or the end of the line.
    pub(super) fn list<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !matches!(self.peek(), None | Some(")")) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// A field such as `stride(16)`.
    pub(super) fn field<T: TryFrom<u64>>(&mut self, name: &str) -> Parsed<T> {
        self.expect(name)?;
        self.group(Self::number)
    }

    pub(super) fn optional_field<T: TryFrom<u64>>(&mut self, name: &str) -> Parsed<Option<T>> {
        (self.peek() == Some(name)).then(|| self.field(name)).transpose()
    }

    pub(super) fn port(&mut self) -> Parsed<Port> {
        self.take("a port", |text| {
            let (name, index) = text.split_once('[').unwrap_or((text, "0]"));
            Some(named(PortKind::ALL, PortKind::name, name)?.at(number(index.strip_suffix(']')?)?))
        })
    }

    pub(super) fn slot(&mut self) -> Parsed<CbufSlot> {
        self.take("`c[buffer][offset]`", |text| {
            let (buffer, offset) = text.strip_prefix("c[")?.strip_suffix(']')?.split_once("][")?;
            Some(CbufSlot::new(number(buffer)?, number(offset)?))
        })
    }
}
