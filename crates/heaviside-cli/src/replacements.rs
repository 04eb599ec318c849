//! `--replace`

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use heaviside::Replacements;

use crate::status::{warn, warn_of};

/// The listings of a folder. What went wrong with them is told when they are read, and at the end.
pub struct Folder(pub Arc<Replacements>);

impl Folder {
    pub fn open(path: PathBuf) -> Result<Arc<Self>> {
        let replacements = Replacements::read(&path)?;
        let problems = replacements.take_problems();
        warn_of(&problems);
        if problems.is_empty() && replacements.files().next().is_none() {
            warn(format_args!("{}: no file there has a hash in its name", path.display()));
        }
        Ok(Arc::new(Self(replacements.into())))
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        warn_of(&self.0.take_problems());
        if let Some((first, _)) = self.0.files().next()
            && self.0.files().all(|(_, was_met)| !was_met)
        {
            warn(format_args!(
                "nothing was replaced: no program has the hash in a name such as {}",
                first.display()
            ));
        }
    }
}
