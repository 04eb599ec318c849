//! Reads the files in which guest toolchains and emulators keep Maxwell shaders.
//!
//! [`open`] recognises a format, and streams its pipelines; a [`Search`] does so for all that a folder
//! holds. Each stage is an [`Environment`]. Where a file lacks an answer, the [`Supplement`] gives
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

mod archive;
pub mod dksh;
mod dump;
mod error;
mod files;
mod fixed_state;
mod formats;
mod guest;
mod read;
mod ryujinx;
mod search;
mod supplement;
mod text;
mod yuzu;
mod yuzu_hash;

use std::io::BufRead;
use std::path::Path;

pub use error::{Error, Warning};
#[doc(hidden)]
pub use fixed_state::fixed_state;
use heaviside::{Environment, Stage};
use heaviside_cache::{Key, PackedRecording};
pub use search::{Found, Search};
pub use supplement::{Assumed, Missing, Supplement};
#[doc(hidden)]
pub use text::Text;
pub use yuzu_hash::{yuzu_key_hashes, yuzu_program_hashes};

use crate::files::Files;

/// Stages that run together.
#[non_exhaustive]
pub struct Pipeline {
    /// The file's stem, with the pipeline's number if the file holds several.
    pub name: String,
    /// In pipeline order.
    pub stages: Vec<(Stage, Box<dyn Environment + Send + Sync>)>,
    /// What a faithful translation needs, and neither the file nor the supplement has. The code can
    /// still be read.
    pub missing: Option<Missing>,
    /// The bytes from which the emulator builds its own pipeline, as its file has them.
    ///
    /// | Tag | Bytes |
    /// | --- | --- |
    /// | `yuzu/vulkan/N`, `yuzu/opengl/N` | The graphics key of yuzu or a fork, in version N of the file |
    /// | `yuzu/compute` | Their compute key |
    /// | `ryujinx/PGPS` | Ryujinx's `ProgramPipelineState` |
    pub key: Option<Key>,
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
    /// A record of a Heaviside cache, with its number there.
    Recording(usize, PackedRecording),
    /// Part of the input is passed over.
    Warning(Warning),
    /// A file that a search was [told to hand over](Search::handing_over).
    #[doc(hidden)]
    Other(Box<dyn BufRead + Send + Sync>),
}

/// The contents of a file, read as they are asked for.
pub type Items = Box<dyn Iterator<Item = Result<Item, Error>> + Send>;

/// Opens a file, an archive, or the folder of a Ryujinx cache. `None` says that it has no known format.
pub fn open(path: &Path, supplement: &Supplement) -> Result<Option<Items>, Error> {
    if path.is_dir() {
        let is_cache = path.join(ryujinx::MAIN_FILE).is_file();
        return is_cache.then(|| ryujinx::open(&Files::Disk, path, supplement)).transpose();
    }
    let Some(kind) = archive::Kind::of_file(path)? else {
        return Files::Disk.import(path, supplement);
    };
    let archive = path.to_owned();
    let name_member = move |Found { path, item }| {
        item.map_err(|error| match path.strip_prefix(&archive) {
            Ok(member) if path != archive => error.within(member.display().to_string()),
            _ => error,
        })
    };
    Ok(Some(Box::new(archive::open(kind, path, supplement, &[])?.map(name_member))))
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
