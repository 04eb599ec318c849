//! Finds the pipelines in a file or a folder.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::iter;
use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result, anyhow, ensure};
use heaviside_cache::Recordings;
use heaviside_case::Reader;
use heaviside_import::{Assumed, Item, Supplement};
use walkdir::WalkDir;

use super::{Pending, Pipeline};

const MAX_WHOLE_BYTES: u64 = 64 << 20;

pub enum Found {
    Pipeline(Pending),
    Assumed(PathBuf, Assumed),
    /// Some records are lost, and the others are given.
    Warning(String),
}

type Contents = Box<dyn Iterator<Item = Result<Found>> + Send>;

fn failure(error: Error) -> Contents {
    Box::new(iter::once(Err(error)))
}

/// A file that is one module, of SPIR-V or of IR text.
pub fn read_whole(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_WHOLE_BYTES + 1).read_to_end(&mut bytes)?;
    let limit = MAX_WHOLE_BYTES >> 20;
    ensure!(bytes.len() as u64 <= MAX_WHOLE_BYTES, "the file is larger than {limit} MiB");
    Ok(bytes)
}

/// In a folder, files of no known format are passed over, and so is `skipped`.
pub fn search(root: &Path, supplement: Supplement, skipped: Option<PathBuf>) -> Contents {
    let mut walk = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
    let opened = iter::from_fn(move || {
        let entry = match walk.next()? {
            Ok(entry) => entry,
            Err(error) => {
                let path = error.path().unwrap_or(Path::new("")).display();
                let cause = error.io_error().map_or("a loop of links".into(), ToString::to_string);
                return Some(failure(anyhow!("{path}: {cause}")));
            }
        };
        let (path, is_named, is_folder) =
            (entry.path(), entry.depth() == 0, entry.file_type().is_dir());
        let is_skipped = match is_folder {
            true => skipped.is_some() && path.canonicalize().ok() == skipped,
            false => !entry.file_type().is_file(),
        };
        let opened = if is_skipped && !is_named {
            Ok(Some(Box::new(iter::empty()) as _))
        } else {
            open(path, is_named, &supplement)
        };
        if is_folder && !matches!(opened, Ok(None)) {
            walk.skip_current_dir();
        }
        Some(match opened.with_context(|| path.display().to_string()) {
            Ok(Some(contents)) => contents,
            Ok(None) if is_folder || !is_named => Box::new(iter::empty()),
            Ok(None) => failure(anyhow!(
                "{}: neither a shader cache, a dump, a .dksh module nor a file of cases, which has \
                 one JSON object on each line",
                path.display()
            )),
            Err(error) => failure(error),
        })
    });
    Box::new(opened.flatten())
}

fn open(path: &Path, is_named: bool, supplement: &Supplement) -> Result<Option<Contents>> {
    if Recordings::exist_in(path) {
        return Ok(Some(recordings(Recordings::open(path)?)));
    }
    // A pipe can be read only once, so it is taken for cases.
    let is_stream = !path.is_file() && !path.is_dir();
    if !is_stream && let Some(items) = heaviside_import::open(path, supplement)? {
        return Ok(Some(imported(path.to_owned(), items)));
    }
    let name = path.to_string_lossy();
    if path.is_dir() || !(is_named || name.ends_with(".jsonl") || name.ends_with(".jsonl.gz")) {
        return Ok(None);
    }
    let mut file = BufReader::new(File::open(path)?);
    if !Reader::recognizes(file.fill_buf()?) {
        return Ok(None);
    }
    let mut reader = Reader::new(file, &name)?;
    let lines = iter::from_fn(move || reader.next_line());
    Ok(Some(Box::new(lines.map(|line| Ok(Found::Pipeline(Pending::Case(line?)))))))
}

fn imported(path: PathBuf, items: heaviside_import::Items) -> Contents {
    Box::new(items.map(move |item| {
        Ok(match item.with_context(|| path.display().to_string())? {
            Item::Pipeline(pipeline) => Found::Pipeline(Pending::Ready(pipeline.into())),
            Item::Assumed(assumed) => Found::Assumed(path.clone(), assumed),
            _ => Found::Warning(format!("{}: cut short; using its whole records", path.display())),
        })
    }))
}

fn recordings(recordings: Recordings) -> Contents {
    Box::new(recordings.enumerate().map(|(index, read)| match read {
        Ok(recording) => Ok(Found::Pipeline(Pending::Ready(Pipeline::recorded(index, recording)))),
        Err(heaviside_cache::Error::Damaged(damage)) => Ok(Found::Warning(damage.to_string())),
        Err(error) => Err(error.into()),
    }))
}
