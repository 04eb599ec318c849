//! `heaviside cache`

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use heaviside_cache::{Cache, Merged, Recordings, Survey};
use serde_json::json;

use crate::status::{Status, warn_of};

/// Look after a cache
#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Count the recordings and results
    Stats(Inspection),
    /// The same, and end with status 1 if any record is damaged
    Verify(Inspection),
    /// Add what other caches hold to one
    Merge {
        /// The caches to read. Without --into, the first is the one to add to
        #[arg(required = true, value_name = "DIR")]
        caches: Vec<PathBuf>,
        /// The cache to add to
        #[arg(long, value_name = "DIR", visible_aliases = ["cache", "output"], short = 'o')]
        into: Option<PathBuf>,
    },
    /// Drop damaged bytes, repeated records, and all results but the saved settings' and the latest
    Compact {
        #[arg(value_name = "DIR")]
        cache: PathBuf,
    },
}

#[derive(clap::Args)]
struct Inspection {
    #[arg(value_name = "DIR")]
    cache: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Result<Status> {
    match &arguments.action {
        Action::Stats(inspection) => inspect(inspection, Status::Success),
        Action::Verify(inspection) => inspect(inspection, Status::Failed),
        Action::Merge { caches, into: Some(into) } => merge(into, caches),
        Action::Merge { caches, into: None } => merge(&caches[0], &caches[1..]),
        Action::Compact { cache } => compact(cache),
    }
}

pub fn expect_cache(folder: &Path) -> Result<()> {
    ensure!(Recordings::exist_in(folder), "{}: no Heaviside cache is there", folder.display());
    Ok(())
}

fn inspect(Inspection { cache, json }: &Inspection, if_damaged: Status) -> Result<Status> {
    expect_cache(cache)?;
    let Survey { recordings, stages, results, bytes, stale_bytes, damage, .. } = Survey::of(cache)?;
    warn_of(&damage);
    let (damaged, mut out) = (damage.len(), io::stdout());
    let printed = if *json {
        let counts = json!({
            "recordings": recordings, "stages": stages, "results": results,
            "bytes": bytes, "stale_bytes": stale_bytes, "damaged": damaged,
        });
        writeln!(out, "{counts}")
    } else {
        writeln!(
            out,
            "{recordings} recordings with {stages} stages, {results} results, {damaged} damaged\n\
             {bytes} bytes, {stale_bytes} of them results of other releases"
        )
    };
    if damaged == 0 { Status::Success } else { if_damaged }.after(printed)
}

fn merge(into: &Path, sources: &[PathBuf]) -> Result<Status> {
    ensure!(!sources.is_empty(), "give the cache to add to, and then the caches to read");
    sources.iter().try_for_each(|source| expect_cache(source))?;
    let cache = Cache::open(into)?;
    let mut total = 0;
    for source in sources {
        let Merged { added, damage, .. } = cache.merge(source)?;
        warn_of(&damage);
        total += added;
    }
    writeln!(io::stdout(), "{total} recordings added")?;
    Ok(Status::Success)
}

fn compact(folder: &Path) -> Result<Status> {
    expect_cache(folder)?;
    let before = Survey::of(folder)?;
    warn_of(&before.damage);
    Cache::open(folder)?.compact()?;
    let Survey { recordings, bytes, .. } = Survey::of(folder)?;
    writeln!(
        io::stdout(),
        "{recordings} recordings, in {bytes} bytes instead of {}",
        before.bytes
    )?;
    Ok(Status::Success)
}
