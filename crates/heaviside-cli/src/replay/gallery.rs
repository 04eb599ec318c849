//! Saves colour targets as PNG files.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use heaviside_case::{Case, Place};

use crate::names::FileNames;
use crate::picture::Picture;

/// The case with a read of each whole colour target after its own reads.
pub fn with_targets(case: &Case) -> Case {
    let mut extended = case.clone();
    extended.read.extend(case.places().filter(|it| matches!(it.from, Place::Target(_))));
    extended
}

/// A folder of pictures.
pub struct Gallery {
    folder: PathBuf,
    names: FileNames,
}

impl Gallery {
    pub fn new(folder: &Path) -> Result<Self> {
        fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
        Ok(Self { folder: folder.to_owned(), names: FileNames::default() })
    }

    /// Saves the results of the reads that [`with_targets`] added.
    pub fn save(&mut self, case: &Case, targets: &[Vec<u8>]) -> Result<()> {
        let Some(draw) = &case.draw else { return Ok(()) };
        let stem = self.names.stem(&case.name);
        for (index, (target, pixels)) in draw.targets.iter().zip(targets).enumerate() {
            Picture::of(draw, target.kind, pixels)
                .save(&self.folder.join(format!("{stem}.{index}.png")))?;
        }
        Ok(())
    }
}
