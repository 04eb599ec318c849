//! Reads a file that is taken for cases, and may be something else.

use std::iter;

use anyhow::{Result, anyhow};
use heaviside_case::{Line, Reader};

use crate::status::MAX_LISTED;

/// The lines of a file. Those before its first case give few errors, and only one if it has no case.
pub fn case_lines(mut reader: Reader) -> impl Iterator<Item = Result<Line>> + Send {
    let (mut errors, mut count) = (Vec::new(), 0);
    let first = iter::from_fn(|| reader.next_line()).find_map(|read| {
        let checked = read.and_then(|line| line.parse().map(|_| line));
        count += usize::from(checked.is_err());
        checked.map_err(|error| errors.extend((count <= MAX_LISTED).then(|| anyhow!(error)))).ok()
    });
    if first.is_none() && count > 1 {
        let hint = "a file of cases has one JSON object on each line";
        errors = vec![anyhow!("{}; none of its {count} lines is a case: {hint}", errors[0])];
    } else if count > MAX_LISTED {
        errors.push(anyhow!("{} more lines before the first case hold none", count - MAX_LISTED));
    }
    let rest = iter::from_fn(move || Some(reader.next_line()?.map_err(Into::into)));
    errors.into_iter().map(Err).chain(first.map(Ok)).chain(rest)
}
