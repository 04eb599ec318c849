//! Finds what a file, a folder or an archive holds.

use std::collections::HashSet;
use std::fs::File;
use std::io::BufReader;
use std::iter;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::archive::{self, Kind};
use crate::files::Files;
use crate::{Assumed, Error, Item, Supplement, Warning};

/// An item, or an error, with the file that it comes from.
#[non_exhaustive]
pub struct Found {
    /// A member of an archive has the archive's path, and then its own.
    pub path: PathBuf,
    /// What is there.
    pub item: Result<Item, Error>,
}

pub(crate) type Finds = Box<dyn Iterator<Item = Found> + Send>;

/// All that a path holds, read as it is asked for. It goes on after an error.
///
/// A folder is searched recursively, in the order of the names. In a folder or an archive, files of no
/// known format are passed over. If the path itself is one, that is an error. Each [`Assumed`] comes once.
pub struct Search {
    walk: walkdir::IntoIter,
    supplement: Supplement,
    skipped: Option<PathBuf>,
    handed_over: &'static [&'static str],
    /// What is left of the current file.
    finds: Finds,
    has_met_closed_archive: bool,
    assumed: HashSet<Assumed>,
}

impl Search {
    /// Starts on a file or a folder.
    pub fn new(path: impl AsRef<Path>, supplement: &Supplement) -> Self {
        Self {
            walk: WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter(),
            supplement: supplement.clone(),
            skipped: None,
            handed_over: &[],
            finds: Box::new(iter::empty()),
            has_met_closed_archive: false,
            assumed: HashSet::new(),
        }
    }

    /// Leaves out a folder below the path, such as the cache that is being filled.
    #[must_use]
    pub fn without(self, folder: impl AsRef<Path>) -> Self {
        Self { skipped: folder.as_ref().canonicalize().ok(), ..self }
    }

    /// Gives as [`Item::Other`] the files of no known format whose names have one of these endings, and
    /// the path itself if it is such a file, whatever its name.
    #[doc(hidden)]
    #[must_use]
    pub fn handing_over(self, endings: &'static [&'static str]) -> Self {
        Self { handed_over: endings, ..self }
    }

    fn open(&self, path: &Path, is_named: bool) -> Result<Finds, Error> {
        // A pipe can be read only once, and has none of the formats.
        if path.is_file() {
            let kind = (is_named || archive::has_its_extension(path)).then(|| Kind::of_file(path));
            match kind.transpose()?.flatten() {
                Some(Kind::Closed(kind)) if !is_named => {
                    return Ok(one(path, Ok(Item::Warning(Warning::ClosedArchive(kind)))));
                }
                Some(kind) => return archive::open(kind, path, &self.supplement, self.handed_over),
                None => {}
            }
            if let Some(items) = Files::Disk.import(path, &self.supplement)? {
                let path = path.to_owned();
                return Ok(Box::new(items.map(move |item| Found { path: path.clone(), item })));
            }
        }
        if is_named && self.handed_over.is_empty() {
            Err(Error::Unrecognized)
        } else if is_named || has_ending(path, self.handed_over) {
            Ok(one(path, Ok(Item::Other(Box::new(BufReader::new(File::open(path)?))))))
        } else {
            Ok(Box::new(iter::empty()))
        }
    }

    fn next_file(&mut self) -> Option<Finds> {
        loop {
            let entry = match self.walk.next()? {
                Ok(entry) => entry,
                Err(error) => {
                    let path = error.path().unwrap_or(Path::new("")).to_owned();
                    let cause = error.into_io_error();
                    let cause = cause.unwrap_or_else(|| std::io::Error::other("a loop of links"));
                    return Some(one(&path, Err(cause.into())));
                }
            };
            let (path, is_named) = (entry.path(), entry.depth() == 0);
            if entry.file_type().is_dir() {
                if !is_named && self.skipped.is_some() && path.canonicalize().ok() == self.skipped {
                    self.walk.skip_current_dir();
                }
            } else if is_named
                || entry.file_type().is_file() && !Files::Disk.is_read_with_another(path)
            {
                return Some(self.open(path, is_named).unwrap_or_else(|it| one(path, Err(it))));
            }
        }
    }
}

impl Iterator for Search {
    type Item = Found;

    fn next(&mut self) -> Option<Found> {
        loop {
            match self.finds.next() {
                // The advice is the same for each.
                Some(Found { item: Ok(Item::Warning(Warning::ClosedArchive(_))), .. })
                    if std::mem::replace(&mut self.has_met_closed_archive, true) => {}
                Some(Found { item: Ok(Item::Assumed(it)), .. }) if !self.assumed.insert(it) => {}
                Some(found) => return Some(found),
                None => self.finds = self.next_file()?,
            }
        }
    }
}

fn one(path: &Path, item: Result<Item, Error>) -> Finds {
    Box::new(iter::once(Found { path: path.to_owned(), item }))
}

pub(crate) fn has_ending(path: &Path, endings: &[&str]) -> bool {
    let name = path.to_string_lossy().to_ascii_lowercase();
    endings.iter().any(|ending| name.ends_with(ending))
}
