//! The files of a cache, and the removal of those that can be made again.
//!
//! Each revision and each profile with its options has a log of results to itself. So old results go by
//! the deletion of files, which needs no room on the disk. A program claims the results that it has
//! open with a shared lock on `NAME.use`, whose time of modification says when they were last claimed.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use fs4::FileExt;
use twox_hash::XxHash3_64;

use crate::error::{At, Result};
use crate::frame::RECORDINGS_FILE;
use crate::log::open_to_write;
use crate::reading::Scan;
use crate::results::{REVISION, SettingsId};

const CLAIM: &str = "use";
/// In the order of their removal. Whoever waits for the claim then finds no other file.
const EXTENSIONS: [&str; 6] = ["index", "log", "bin", "new", "lock", CLAIM];
/// However small they are.
const MAX_IDLE_GROUPS: usize = 8;

pub(crate) fn recordings_path(folder: &Path) -> PathBuf {
    folder.join(RECORDINGS_FILE)
}

pub(crate) fn settings_path(folder: &Path) -> PathBuf {
    folder.join("settings.bin")
}

pub(crate) fn results_path(folder: &Path, SettingsId(id): SettingsId) -> PathBuf {
    folder.join(format!("results-{REVISION:032x}-{id:016x}.log"))
}

pub(crate) fn driver_path(folder: &Path, device: &str) -> PathBuf {
    folder.join(format!("driver-{:016x}.bin", XxHash3_64::oneshot(device.as_bytes())))
}

/// Keeps the results at `path` from removal, for as long as the file is open.
pub(crate) fn claim(path: &Path, time: SystemTime) -> io::Result<File> {
    let file = open_to_write(&path.with_extension(CLAIM))?;
    FileExt::lock_shared(&file)?;
    // Only a file's owner may set its time. Without it, results only look older than they are.
    let _ = file.set_modified(time);
    Ok(file)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Holding {
    Results(SettingsId),
    /// Those of another revision.
    StaleResults,
    DriverData,
}

impl Holding {
    fn of(stem: &str) -> Option<Self> {
        let number = |text: &str, digits| {
            u128::from_str_radix(text, 16).ok().filter(|_| text.len() == digits)
        };
        match Vec::from_iter(stem.split('-'))[..] {
            ["driver", device] => number(device, 16).map(|_| Self::DriverData),
            ["results", revision] => number(revision, 32).map(|_| Self::StaleResults),
            ["results", revision, id] => Some(match (number(revision, 32)?, number(id, 16)?) {
                (REVISION, id) => Self::Results(SettingsId(id as u64)),
                _ => Self::StaleResults,
            }),
            _ => None,
        }
    }
}

/// Files that differ only in their extension, and go together.
pub(crate) struct Group {
    /// With no extension.
    path: PathBuf,
    pub holding: Holding,
    pub bytes: u64,
    claimed: Option<SystemTime>,
    written: SystemTime,
}

impl Group {
    fn last_use(&self) -> SystemTime {
        self.claimed.unwrap_or(self.written)
    }

    /// Nobody can claim the group while the result is kept. `None` says that somebody has.
    fn seize(&self) -> Option<Option<File>> {
        let claim = File::options().write(true).open(self.path.with_extension(CLAIM)).ok();
        claim.as_ref().is_none_or(|file| FileExt::try_lock(file).is_ok()).then_some(claim)
    }

    /// A file that cannot be removed, as on Windows while it is read, waits for the next time.
    fn remove(&self) {
        if let Some(_seized) = self.seize() {
            EXTENSIONS.iter().for_each(|it| drop(fs::remove_file(self.path.with_extension(it))));
        }
    }
}

/// What a folder holds.
pub(crate) struct Inventory {
    /// The one that was used last comes first.
    pub groups: Vec<Group>,
    /// Of all files, in a group or not.
    pub bytes: u64,
}

impl Inventory {
    pub fn of(folder: &Path) -> Result<Self> {
        let (mut groups, mut bytes) = (BTreeMap::new(), 0);
        for entry in folder.read_dir().at(folder)? {
            let path = entry.at(folder)?.path();
            // Another process may have removed it.
            let Ok(metadata) = path.metadata() else { continue };
            bytes += metadata.len();
            let name = path.file_name().and_then(|name| name.to_str()?.rsplit_once('.'));
            let Some((stem, extension)) = name.filter(|it| EXTENSIONS.contains(&it.1)) else {
                continue;
            };
            let Some(holding) = Holding::of(stem) else { continue };
            let (path, time) = (folder.join(stem), metadata.modified().at(&path)?);
            let new = Group { path, holding, bytes: 0, claimed: None, written: time };
            let group = groups.entry(stem.to_owned()).or_insert(new);
            group.bytes += metadata.len();
            group.written = group.written.max(time);
            group.claimed = group.claimed.or((extension == CLAIM).then_some(time));
        }
        let mut groups = Vec::from_iter(groups.into_values());
        groups.sort_by_key(|group| Reverse(group.last_use()));
        Ok(Self { groups, bytes })
    }

    /// The settings for which this revision has results, with a group of theirs.
    pub fn results(&self) -> impl Iterator<Item = (SettingsId, &Group)> {
        self.groups.iter().filter_map(|group| match group.holding {
            Holding::Results(id) => Some((id, group)),
            _ => None,
        })
    }

    pub fn scan_results(&self) -> impl Iterator<Item = (SettingsId, Result<Scan>)> {
        let scan = |group: &Group| Scan::if_present(&group.path.with_extension("log"));
        self.results().filter_map(move |(id, group)| Some((id, scan(group)?)))
    }

    /// The settings that the latest program to use this revision's results had.
    pub fn latest_settings(&self) -> Vec<SettingsId> {
        let latest = self.results().next().map(|(_, group)| group.last_use());
        self.results().filter(|(_, it)| Some(it.last_use()) == latest).map(|(id, _)| id).collect()
    }

    /// Removes idle groups, the oldest first, until the folder is within `limit`. A group is idle unless
    /// it is claimed, has the results of `kept` settings, or is the latest driver's.
    ///
    /// Whatever the limit, idle groups get no more room than the recordings and the largest group take.
    /// That holds one earlier set of results, and so keeps a cache near twice its least size.
    pub fn trim(&self, limit: u64, kept: &[SettingsId]) {
        let driver = self.groups.iter().position(|it| it.holding == Holding::DriverData);
        let is_idle = |&(index, group): &(usize, &Group)| {
            Some(index) != driver
                && !matches!(group.holding, Holding::Results(id) if kept.contains(&id))
                && group.seize().is_some()
        };
        let idle = Vec::from_iter(self.groups.iter().enumerate().filter(is_idle).map(|it| it.1));
        let sizes = self.groups.iter().map(|group| group.bytes);
        let share = self.bytes - sizes.clone().sum::<u64>() + sizes.max().unwrap_or(0);
        let needed = self.bytes - idle.iter().map(|group| group.bytes).sum::<u64>();
        let mut room = limit.checked_sub(needed).map(|room| room.min(share));
        for (index, group) in idle.into_iter().enumerate() {
            room = room.and_then(|room| room.checked_sub(group.bytes));
            if room.is_none() || index >= MAX_IDLE_GROUPS {
                group.remove();
            }
        }
    }
}
