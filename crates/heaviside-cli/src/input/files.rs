//! Finds the pipelines in a file or a folder.

use std::fs::File;
use std::io::{BufRead, Read};
use std::iter;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use heaviside_case::Reader;
use heaviside_import::{self as import, Assumed, Item, Search, Supplement};

use super::{Pending, case_lines};

const CASE_ENDINGS: &[&str] = &[".jsonl", ".jsonl.gz"];
const MAX_WHOLE_BYTES: u64 = 64 << 20;

pub enum Found {
    Pipeline(Pending),
    Assumed(PathBuf, Assumed),
    /// Some records are lost, and the others are given.
    Warning(String),
}

type Contents = Box<dyn Iterator<Item = Result<Found>> + Send>;

/// A file that is one module of SPIR-V or of IR text, or a listing.
pub fn read_whole(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_WHOLE_BYTES + 1).read_to_end(&mut bytes)?;
    let limit = MAX_WHOLE_BYTES >> 20;
    ensure!(bytes.len() as u64 <= MAX_WHOLE_BYTES, "the file is larger than {limit} MiB");
    Ok(bytes)
}

/// In a folder, files of no known format are passed over, and so is `skipped`.
pub fn search(root: &Path, supplement: &Supplement, skipped: Option<&Path>) -> Contents {
    let (search, root) =
        (Search::new(root, supplement).handing_over(CASE_ENDINGS), root.to_owned());
    let search = skipped.into_iter().fold(search, Search::without);
    Box::new(search.flat_map(move |import::Found { path, item, .. }| -> Contents {
        let name = path.display();
        Box::new(iter::once(Ok(match item {
            Ok(Item::Pipeline(pipeline)) => Found::Pipeline(Pending::Ready(pipeline.into())),
            Ok(Item::Recording(index, packed)) => {
                Found::Pipeline(Pending::Recording(index, packed))
            }
            Ok(Item::Assumed(assumed)) => Found::Assumed(path, assumed),
            Ok(Item::Warning(warning)) => Found::Warning(format!("{name}: {warning}")),
            Ok(Item::Other(file)) => {
                return cases(file, &path, path == root).unwrap_or_else(failure);
            }
            Ok(_) => Found::Warning(format!("{name}: cut short; using its whole records")),
            Err(import::Error::Cache(error)) => return failure(error.into()),
            Err(error) => return failure(anyhow!("{name}: {error}")),
        })))
    }))
}

fn failure(error: anyhow::Error) -> Contents {
    Box::new(iter::once(Err(error)))
}

fn cases(mut file: Box<dyn BufRead + Send>, path: &Path, is_named: bool) -> Result<Contents> {
    let name = path.to_string_lossy();
    if !Reader::recognizes(file.fill_buf().map_err(|error| anyhow!("{name}: {error}"))?) {
        ensure!(
            !is_named,
            "{name}: neither a shader cache, a dump, a .dksh module, an archive nor a file of cases, \
             which has one JSON object on each line"
        );
        return Ok(Box::new(iter::empty()));
    }
    let lines = case_lines(Reader::new(file, &name)?);
    Ok(Box::new(lines.map(|line| Ok(Found::Pipeline(Pending::Case(line?))))))
}

pub fn is_same_file(first: &Path, second: &Path) -> bool {
    first.canonicalize().is_ok_and(|it| second.canonicalize().ok() == Some(it))
}
