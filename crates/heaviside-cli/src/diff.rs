//! `heaviside diff`

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use heaviside_diff::{Change, Diff, Module};
use heaviside_import::Text;
use walkdir::WalkDir;

use crate::input::read_whole;
use crate::status::{Status, is_closed_pipe, warn};

/// Compare two SPIR-V modules by structure, or two folders of them
#[derive(clap::Args)]
#[command(after_help = "Exit status: 0 if they are the same, 1 if they differ, 2 on trouble")]
pub struct Arguments {
    /// A module, or a folder with .spv files
    old: PathBuf,
    /// The module or folder to compare it with
    new: PathBuf,
    /// Unchanged lines to show around each change
    #[arg(short = 'U', long, value_name = "LINES", default_value_t = 3)]
    context: usize,
}

pub fn run(Arguments { old, new, context }: &Arguments) -> Result<Status> {
    let mut out = BufWriter::new(io::stdout().lock());
    let compared = match (is_folder(old)?, is_folder(new)?) {
        (false, false) => compare_files(old, new, *context, &mut out),
        (true, true) => compare_folders(old, new, &mut out),
        _ => bail!("give two files or two folders, not one of each"),
    };
    match compared {
        // Only differences are printed.
        Err(error) if is_closed_pipe(&error) => Ok(Status::Failed),
        compared => compared?.after(out.flush()),
    }
}

fn is_folder(path: &Path) -> Result<bool> {
    Ok(fs::metadata(path).with_context(|| path.display().to_string())?.is_dir())
}

struct File {
    module: Module,
    bytes: i64,
}

fn read(path: &Path) -> Result<File> {
    let name = || path.display().to_string();
    let bytes = read_whole(path).with_context(name)?;
    Ok(File { module: Module::parse(&bytes).with_context(name)?, bytes: bytes.len() as i64 })
}

fn compare(name: &Path, old: &Module, new: &Module) -> Diff {
    let [was, is] = [old.version(), new.version()].map(|(major, minor)| format!("{major}.{minor}"));
    if was != is {
        warn(format_args!("{}: is SPIR-V {is}, and was {was}", name.display()));
    }
    Diff::new(old, new)
}

fn compare_files(old: &Path, new: &Path, context: usize, out: &mut impl Write) -> Result<Status> {
    let diff = compare(new, &read(old)?.module, &read(new)?.module);
    if diff.is_empty() {
        return Ok(Status::Success);
    }
    write!(
        out,
        "--- {}\n+++ {}\n{}",
        Text(old.display()),
        Text(new.display()),
        diff.unified(context)
    )?;
    Ok(Status::Failed)
}

fn compare_folders(old: &Path, new: &Path, out: &mut impl Write) -> Result<Status> {
    let (old_names, new_names) = (modules_under(old)?, modules_under(new)?);
    if old_names.is_empty() && new_names.is_empty() {
        bail!("no .spv files in {} or {}", old.display(), new.display());
    }
    let mut status = Status::Success;
    let (mut changed, mut added, mut removed, mut same) = (0, 0, 0, 0);
    let (mut old_total, mut new_total) = (0, 0);
    for name in old_names.union(&new_names) {
        let files = [(old, &old_names), (new, &new_names)].map(|(folder, names)| {
            names.contains(name).then(|| read(&folder.join(name))).transpose()
        });
        let (old, new) = match files {
            [Ok(old), Ok(new)] => (old, new),
            [Err(error), _] | [_, Err(error)] => {
                status.worsen(Status::Unusable.report(error));
                continue;
            }
        };
        let [before, after] = [&old, &new].map(|file| file.as_ref().map_or(0, |file| file.bytes));
        (old_total, new_total) = (old_total + before, new_total + after);
        let (verb, count, lines) = match (old, new) {
            (Some(old), Some(new)) => {
                let diff = compare(name, &old.module, &new.module);
                if diff.is_empty() {
                    same += 1;
                    continue;
                }
                let [minus, plus] = [Change::Removed, Change::Added]
                    .map(|change| diff.changes().filter(|line| line.change == change).count());
                ("changed", &mut changed, format!(", lines -{minus} +{plus}"))
            }
            (Some(_), None) => ("removed", &mut removed, String::new()),
            (None, _) => ("added", &mut added, String::new()),
        };
        *count += 1;
        status.worsen(Status::Failed);
        writeln!(out, "{verb:7} {}: {}{lines}", Text(name.display()), sizes(before, after))?;
    }
    if status != Status::Success {
        let total = sizes(old_total, new_total);
        writeln!(out, "{changed} changed, {added} added, {removed} removed, {same} same: {total}")?;
    }
    Ok(status)
}

fn sizes(before: i64, after: i64) -> String {
    format!("{before} -> {after} bytes ({:+})", after - before)
}

/// The `.spv` files at any depth, relative to `root`. Links to folders are not followed.
fn modules_under(root: &Path) -> Result<BTreeSet<PathBuf>> {
    let mut modules = BTreeSet::new();
    for entry in WalkDir::new(root) {
        let entry = entry?;
        if !entry.file_type().is_dir() && entry.path().extension().is_some_and(|it| it == "spv") {
            modules.insert(entry.path().strip_prefix(root)?.to_owned());
        }
    }
    Ok(modules)
}
