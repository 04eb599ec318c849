//! Text as statements that know their places: comments, line ends and errors.

/// No instruction or directive comes near this.
const MAX_STATEMENT_BYTES: usize = 2048;

/// Text that is not a program.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, column {column}: {message}{}", within(text))]
#[non_exhaustive]
pub struct AssembleError {
    /// The line, counted from 1.
    pub line: usize,
    /// The character in that line at which the fault starts, counted from 1.
    pub column: usize,
    /// The statement, or nothing if the fault is not that of one.
    pub text: String,
    /// What is wrong with it.
    pub message: String,
}

fn within(text: &str) -> String {
    if text.is_empty() { String::new() } else { format!(", in `{text}`") }
}

/// A text with spaces in place of its comments, so that all else keeps its column.
#[derive(Clone, Debug)]
pub struct Script(String);

impl Script {
    /// Drops a byte-order mark, `// ...`, and `/* ... */` within a line.
    pub fn new(text: &str) -> Self {
        let mut kept = String::with_capacity(text.len());
        // A lone CR also ends a line, or one comment would swallow the rest of such a file.
        for line in text.lines().flat_map(|line| line.split('\r')) {
            // Files that were joined have a mark at the start of each.
            let mut line = line.trim_start_matches('\u{feff}');
            while let Some((before, after)) = line.split_once("/*")
                && !before.contains("//")
                && let Some((comment, rest)) = after.split_once("*/")
            {
                kept += before;
                kept.extend(std::iter::repeat_n(' ', "/**/".len() + comment.chars().count()));
                line = rest;
            }
            kept.extend([line.split_once("//").map_or(line, |(code, _)| code), "\n"]);
        }
        Self(kept)
    }

    /// The statements, which a newline or a `;` ends.
    pub fn statements(&self) -> impl Iterator<Item = Result<Snippet<'_>, AssembleError>> {
        let statements = self.0.lines().zip(1..).flat_map(|(line, number)| {
            line.split(';').map(move |text| Snippet { number, line, text: text.trim() })
        });
        statements.filter(|it| !it.text.is_empty()).map(|it| {
            let message = match it.text {
                text if text.contains('\0') => {
                    "this is UTF-16, or no text: save it as UTF-8".into()
                }
                text if text.len() > MAX_STATEMENT_BYTES => {
                    format!("a statement is limited to {MAX_STATEMENT_BYTES} bytes")
                }
                _ => return Ok(it),
            };
            Err(AssembleError { text: String::new(), ..it.error(it.text, message) })
        })
    }
}

/// A statement of a [`Script`], or the rest of one.
#[derive(Clone, Copy, Debug)]
pub struct Snippet<'a> {
    number: usize,
    line: &'a str,
    /// Its text, with no space around it.
    pub text: &'a str,
}

impl<'a> Snippet<'a> {
    /// A statement that is a whole text.
    pub fn new(line: &'a str) -> Self {
        Self { number: 1, line, text: line.trim() }
    }

    /// The error for a fault at `part`, which is a slice of the statement.
    pub fn error(&self, part: &str, message: impl Into<String>) -> AssembleError {
        let before = self.line.get(..offset(self.line, part)).unwrap_or_default();
        AssembleError {
            line: self.number,
            column: before.chars().count() + 1,
            text: self.text.to_owned(),
            message: message.into(),
        }
    }
}

/// Where a slice of `whole` starts in it.
pub(super) fn offset(whole: &str, part: &str) -> usize {
    part.as_ptr().addr().wrapping_sub(whole.as_ptr().addr())
}
