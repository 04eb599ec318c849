//! Reads files of cases, a line at a time.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use flate2::bufread::MultiGzDecoder;
use serde::Deserialize;

use crate::Case;

/// With its line ending and the blank lines before it, once unpacked.
const MAX_LINE_BYTES: u64 = 64 << 20;
const GZIP_MAGIC: &[u8] = b"\x1f\x8b";
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
const UTF16_MARKS: [&[u8]; 2] = [b"\xff\xfe", b"\xfe\xff"];

/// A file or a line that does not hold a case.
#[derive(Debug, thiserror::Error)]
#[error("{origin}{}: {reason}", line.map(|line| format!(":{line}")).unwrap_or_default())]
pub struct ReadError {
    origin: String,
    line: Option<u64>,
    name: Option<String>,
    reason: String,
}

impl ReadError {
    fn opening(origin: &str, error: &io::Error) -> Self {
        Self { origin: origin.to_owned(), line: None, name: None, reason: error.to_string() }
    }

    /// The name of the case at fault, if the line gives one.
    pub fn case_name(&self) -> Option<&str> {
        self.name.as_deref()
    }
}

/// The cases of a `.jsonl` or `.jsonl.gz` stream, which it tells apart by content.
///
/// It goes on after a line that is not a case, and ends after an error of the stream itself.
pub struct Reader {
    origin: String,
    /// `None` once the stream has failed.
    stream: Option<Box<dyn BufRead + Send>>,
    line: u64,
}

/// A line that has been read, so that another thread can parse it.
#[derive(Clone, Debug)]
pub struct Line {
    origin: String,
    number: u64,
    text: Vec<u8>,
}

impl Line {
    /// The case that it holds.
    pub fn parse(&self) -> Result<Case, ReadError> {
        Case::from_json(trim(&self.text)).map_err(|why| self.error(why.0))
    }

    fn error(&self, reason: String) -> ReadError {
        #[derive(Deserialize)]
        struct Named {
            name: String,
        }

        let name = serde_json::from_slice::<Named>(trim(&self.text)).ok().map(|case| case.name);
        ReadError { origin: self.origin.clone(), line: Some(self.number), name, reason }
    }
}

impl Reader {
    /// Whether a file that starts with these bytes may hold cases.
    pub fn recognizes(start: &[u8]) -> bool {
        start.starts_with(GZIP_MAGIC)
            || UTF16_MARKS.iter().any(|mark| start.starts_with(mark))
            || matches!(trim(start).first(), None | Some(b'{'))
    }

    /// Opens a file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, ReadError> {
        let origin = path.as_ref().display().to_string();
        let file = File::open(path).map_err(|error| ReadError::opening(&origin, &error))?;
        Self::new(BufReader::new(file), &origin)
    }

    /// Reads a stream, which errors call `origin`.
    pub fn new(mut stream: impl BufRead + Send + 'static, origin: &str) -> Result<Self, ReadError> {
        let start = stream.fill_buf().map_err(|error| ReadError::opening(origin, &error))?;
        let stream: Box<dyn BufRead + Send> = if start.first() == GZIP_MAGIC.first() {
            Box::new(BufReader::new(MultiGzDecoder::new(stream)))
        } else {
            Box::new(stream)
        };
        Ok(Self { origin: origin.to_owned(), stream: Some(stream), line: 0 })
    }

    /// The next line that is not blank, still to be parsed.
    pub fn next_line(&mut self) -> Option<Result<Line, ReadError>> {
        let mut text = Vec::new();
        let has_line = self.advance(&mut text);
        let line = Line { origin: self.origin.clone(), number: self.line, text };
        match has_line {
            Ok(has_line) => has_line.then_some(Ok(line)),
            Err(error) => {
                self.stream = None;
                Some(Err(line.error(error.to_string())))
            }
        }
    }

    fn advance(&mut self, text: &mut Vec<u8>) -> io::Result<bool> {
        let Some(stream) = &mut self.stream else { return Ok(false) };
        let mut stream = stream.take(MAX_LINE_BYTES + 1);
        loop {
            self.line += 1;
            text.clear();
            let length = stream.read_until(b'\n', text)?;
            if stream.limit() == 0 {
                let limit = MAX_LINE_BYTES >> 20;
                return Err(io::Error::other(format!("the line is longer than {limit} MiB")));
            }
            if UTF16_MARKS.iter().any(|mark| text.starts_with(mark)) {
                return Err(io::Error::other("the text is UTF-16; save it as UTF-8"));
            }
            if length == 0 || !trim(text).is_empty() {
                return Ok(length > 0);
            }
        }
    }
}

/// Files that were joined may have a byte-order mark on any line.
fn trim(line: &[u8]) -> &[u8] {
    line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line).trim_ascii()
}

impl Iterator for Reader {
    type Item = Result<Case, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(self.next_line()?.and_then(|line| line.parse()))
    }
}
