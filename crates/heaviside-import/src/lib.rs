//! Reads the files in which guest toolchains and emulators keep Maxwell shaders.
//!
//! [`open`] recognises a format, and streams its pipelines. Each stage is an
//! [`Environment`]. Where a file lacks an answer, the [`Supplement`] gives
//! it, or a default stands and is reported as [`Assumed`]. Sizes and counts in a file are never
//! trusted, and no file is written to.
//!
//! ```no_run
//! use heaviside_import::{Item, Supplement, open};
//!
//! let mut translator = heaviside::Translator::default();
//! for item in open("vulkan.bin".as_ref(), &Supplement::default())?.into_iter().flatten() {
//!     if let Item::Pipeline(pipeline) = item? {
//!         for (stage, environment) in &pipeline.stages {
//!             translator.translate(*stage, &**environment)?;
//!         }
//!     }
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod dksh;
mod dump;
mod error;
mod formats;
mod guest;
mod read;
mod ryujinx;
mod supplement;
mod yuzu;

use std::fs::File;
use std::io::Read;
use std::path::Path;

pub use error::Error;
use heaviside::{Environment, Stage};
pub use supplement::{Assumed, Missing, Supplement};

/// The largest file that is read whole.
const MOST_FILE_BYTES: u64 = 64 << 20;
/// How much of a file decides its format.
const SIGNATURE_BYTES: u64 = 256;

/// Stages that run together.
#[non_exhaustive]
pub struct Pipeline {
    /// The file's stem, with the pipeline's number if the format holds several.
    pub name: String,
    /// In pipeline order.
    pub stages: Vec<(Stage, Box<dyn Environment + Send + Sync>)>,
    /// What a faithful translation needs, and neither the file nor the supplement has. The code can
    /// still be read.
    pub missing: Option<Missing>,
}

/// Something found in a file.
#[non_exhaustive]
pub enum Item {
    /// A whole record.
    Pipeline(Pipeline),
    /// A default that stands for what the file lacks.
    Assumed(Assumed),
    /// The file is cut short, as by a crash of its writer. Its whole records are still given.
    Cut,
}

/// The contents of a file, read as they are asked for.
pub type Items = Box<dyn Iterator<Item = Result<Item, Error>> + Send>;

/// Opens a file, or the folder of a Ryujinx cache. `None` says that it has no known format.
pub fn open(path: &Path, supplement: &Supplement) -> Result<Option<Items>, Error> {
    if path.is_dir() {
        return ryujinx::is_cache(path).then(|| ryujinx::open(path, supplement)).transpose();
    }
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    file.by_ref().take(SIGNATURE_BYTES).read_to_end(&mut bytes)?;
    if yuzu::recognizes(&bytes) {
        return yuzu::open(path, file, supplement).map(Some);
    }
    if ryujinx::recognizes(&bytes) {
        return ryujinx::open(path.parent().unwrap_or(path), supplement).map(Some);
    }
    let is_module = dksh::recognizes(&bytes);
    if !is_module && !dump::recognizes(path, &bytes) {
        return Ok(None);
    }
    error::bounded("file size", file.metadata()?.len(), MOST_FILE_BYTES)?;
    file.take(MOST_FILE_BYTES).read_to_end(&mut bytes)?;
    let items = if is_module {
        dksh::items(&stem(path), &bytes, supplement)?
    } else {
        dump::items(path, &bytes, supplement)?
    };
    Ok(Some(Box::new(items.into_iter().map(Ok))))
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
