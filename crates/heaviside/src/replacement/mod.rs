//! Listings that are translated in place of a guest's programs.

mod apply;

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fmt, mem};

use heaviside_types::{CbufSlot, CodePart, Stage};

use crate::listing::parse;
use crate::{GuestProgram, ProgramHash};

const MAX_LISTING_BYTES: u64 = 64 << 20;
/// The endings of what editors leave beside a file.
const LEFTOVERS: [&str; 5] = ["~", "#", ".bak", ".orig", ".swp"];

/// Listings, each for the program with some [hash](ProgramHash). Translators can share them.
///
/// A listing that cannot be used leaves a [problem](Self::take_problems), and the original stands.
///
/// ```
/// use heaviside::listing::ListedPipeline;
/// use heaviside::{CodePart, GuestProgram, Replacements, Stage, Translator};
///
/// let (_, guest) = &ListedPipeline::parse("BAR.SYNC 0x0; EXIT")?[0].stages[0];
/// let hash = GuestProgram::read(Stage::Compute, CodePart::Main, guest).hash();
/// let mut replacements = Replacements::default();
/// replacements.insert(hash, "quiet.sass", "EXIT");
///
/// let mut translator = Translator::default();
/// translator.set_replacements(Some(replacements.into()));
/// assert_eq!(translator.translate(Stage::Compute, guest)?.reflection().code.instructions, 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Default)]
pub struct Replacements {
    listings: BTreeMap<ProgramHash, Replacement>,
    problems: Mutex<Vec<ReplacementProblem>>,
}

/// Why a listing was not used.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReplacementProblem {
    /// Its file.
    pub path: PathBuf,
    /// What is wrong. For a fault in the text, this starts with the line and the column.
    pub reason: String,
}

impl fmt::Display for ReplacementProblem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} is not used: {}", self.path.display(), self.reason)
    }
}

#[derive(Debug)]
struct Replacement {
    path: PathBuf,
    /// With its header, unless the listing is bare.
    code: Vec<u8>,
    /// What a listing that is not bare says of itself: its stage, its part and its address.
    place: Option<(Stage, CodePart, u32)>,
    /// What the guest's jump table must hold, to lead to the listing's labels.
    table: Vec<(CbufSlot, u32)>,
    was_met: AtomicBool,
    was_reported: AtomicBool,
}

impl Replacements {
    /// Reads each file of a folder that has a hash in its name, such as `0123456789abcdef.sass`.
    ///
    /// # Errors
    ///
    /// If the folder cannot be listed. A file that cannot be read is only a problem.
    pub fn read(folder: impl AsRef<Path>) -> io::Result<Self> {
        let paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
        let mut paths = paths.collect::<io::Result<Vec<_>>>()?;
        // The name of a copy is longer than that of its original.
        paths.sort_by_cached_key(|path| (path.as_os_str().len(), path.clone()));
        let mut replacements = Self::default();
        for path in paths.into_iter().filter(|path| path.is_file()) {
            let name = path.file_name().map(OsStr::to_string_lossy).unwrap_or_default();
            let name = name.to_ascii_lowercase();
            if name.starts_with('.') || LEFTOVERS.iter().any(|ending| name.ends_with(ending)) {
                continue;
            }
            match name.split(|it: char| !it.is_ascii_alphanumeric()).find_map(ProgramHash::parse) {
                Some(hash) => match read_text(&path) {
                    Ok(text) => replacements.insert(hash, path, &text),
                    Err(error) => replacements.report(&path, error),
                },
                None if name.ends_with(".sass") => {
                    replacements.report(&path, "its name holds no hash of 16 digits");
                }
                None => {}
            }
        }
        Ok(replacements)
    }

    /// Adds a listing for the program with this hash. `path` only names it in problems.
    pub fn insert(&mut self, hash: ProgramHash, path: impl Into<PathBuf>, listing: &str) {
        let path = path.into();
        match (self.listings.get(&hash), Replacement::new(hash, &path, listing)) {
            (Some(first), _) => {
                self.report(&path, format_args!("{} has the same hash", first.path.display()));
            }
            (None, Ok(replacement)) => _ = self.listings.insert(hash, replacement),
            (None, Err(reason)) => self.report(&path, reason),
        }
    }

    /// The problems that were met since the last call, in reading or in translating. A listing has at
    /// most one.
    pub fn take_problems(&self) -> Vec<ReplacementProblem> {
        mem::take(&mut self.problems())
    }

    /// Each listing's file, and whether a translator has met its program.
    pub fn files(&self) -> impl Iterator<Item = (&Path, bool)> {
        self.listings.values().map(|it| (&*it.path, it.was_met.load(Relaxed)))
    }

    fn problems(&self) -> MutexGuard<'_, Vec<ReplacementProblem>> {
        self.problems.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn report(&self, path: &Path, reason: impl fmt::Display) {
        let problem = ReplacementProblem { path: path.to_owned(), reason: reason.to_string() };
        tracing::warn!(?problem, "a replacement is not used");
        self.problems().push(problem);
    }

    fn refuse(&self, replacement: &Replacement, reason: impl fmt::Display) {
        if !replacement.was_reported.swap(true, Relaxed) {
            self.report(&replacement.path, reason);
        }
    }
}

fn read_text(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    if File::open(path)?.take(MAX_LISTING_BYTES + 1).read_to_end(&mut bytes)? as u64
        > MAX_LISTING_BYTES
    {
        return Err(io::Error::other(format!("it is larger than {} MiB", MAX_LISTING_BYTES >> 20)));
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

impl Replacement {
    /// A listing may hold whole pipelines, and so the program many times. Then the edited copy counts.
    fn new(hash: ProgramHash, path: &Path, listing: &str) -> Result<Self, String> {
        let parsed = parse::pipelines(listing).map_err(|error| error.to_string())?;
        let is_alone = parsed.iter().map(|it| it.programs.len()).sum::<usize>() == 1;
        let mut copies = Vec::new();
        for parse::Parsed { pipeline, programs } in &parsed {
            for program in programs.iter().filter(|it| is_alone || it.hash == Some(hash)) {
                let (stage, part) = (program.stage, program.part);
                let states = pipeline.stages.iter().filter(|it| it.0 == stage);
                copies.extend(states.map(|(_, state)| {
                    let address = state.code_address[part as usize];
                    let copy = Self {
                        path: path.to_owned(),
                        code: state.code[part as usize].clone(),
                        place: (!pipeline.is_bare).then_some((stage, part, address)),
                        table: program.table.clone(),
                        was_met: false.into(),
                        was_reported: false.into(),
                    };
                    (GuestProgram::read(stage, part, state).hash(), copy)
                }));
            }
        }
        copies.sort_by_key(|copy| copy.0 == hash);
        if copies.iter().any(|copy| copy.0 != hash && copy.0 != copies[0].0) {
            return Err(format!("it has copies of {hash} that are edited in different ways"));
        }
        let first = copies.into_iter().next().map(|(_, copy)| copy);
        first.ok_or_else(|| format!("it has several programs, and no `.program` names {hash}"))
    }
}
