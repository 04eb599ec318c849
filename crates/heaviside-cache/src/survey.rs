//! Counts and checks all that a cache holds.

use std::collections::HashSet;
use std::path::Path;

use crate::Recordings;
use crate::error::{Damage, Error, Result};
use crate::folder::{Holding, Inventory, settings_path};
use crate::index::LABEL_WORDS;
use crate::reading::Scan;

/// What a cache holds, once every record has been checked.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Survey {
    /// The recorded pipelines.
    pub recordings: usize,
    /// Their stages, counted at each use.
    pub stages: usize,
    /// The modules of this translator, for any host and options.
    pub results: usize,
    /// The size of the folder's files.
    pub bytes: u64,
    /// The part of that which holds other translators' results.
    pub stale_bytes: u64,
    /// What is not whole.
    pub damage: Vec<Damage>,
}

impl Survey {
    /// Reads the cache in a folder.
    pub fn of(folder: impl AsRef<Path>) -> Result<Self> {
        let (folder, mut survey) = (folder.as_ref(), Self::default());
        for read in Recordings::open(folder)? {
            if let Some(recording) = pass_damage(read, &mut survey.damage)? {
                survey.recordings += 1;
                survey.stages += recording.stages().len();
            }
        }
        let inventory = Inventory::of(folder)?;
        for (_, scan) in inventory.scan_results() {
            let mut labels = HashSet::new();
            for read in scan? {
                let whole = pass_damage(read, &mut survey.damage)?;
                labels.extend(whole.map(|(frame, _)| frame.label::<LABEL_WORDS>()));
            }
            survey.results += labels.len();
        }
        if let Some(settings) = Scan::if_present(&settings_path(folder)) {
            settings?.try_for_each(|read| pass_damage(read, &mut survey.damage).map(drop))?;
        }
        let stale = inventory.groups.iter().filter(|it| it.holding == Holding::StaleResults);
        Ok(Self { bytes: inventory.bytes, stale_bytes: stale.map(|it| it.bytes).sum(), ..survey })
    }
}

/// Adds damage to a list, and passes on any other error.
pub(crate) fn pass_damage<T>(read: Result<T>, list: &mut Vec<Damage>) -> Result<Option<T>> {
    match read {
        Err(Error::Damaged(damage)) => {
            list.push(damage);
            Ok(None)
        }
        read => read.map(Some),
    }
}
