//! Recordings of guest pipelines, and their compiled results, in a folder that survives crashes.
//!
//! A [`Recording`] is the user's data: it depends on no host and no release, and is never discarded.
//! A compiled result is disposable, and is rebuilt from the recordings when the translator changes.
//!
//! ```no_run
//! use heaviside::{Environment, Stage, Translator};
//! use heaviside_cache::{Batch, Cache};
//! # fn guest(_: Stage) -> &'static dyn Environment { unreachable!() }
//!
//! let (cache, mut translator) = (Cache::open("shaders")?, Translator::default());
//! let mut batch = Batch::default();
//! let stages = [Stage::Vertex, Stage::Fragment].map(|stage| (stage, guest(stage)));
//! let prepared = cache.prepare(&mut translator, stages, &mut batch);
//! cache.commit(&mut batch)?;
//! let shaders = prepared.shaders?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cache;
mod error;
mod frame;
mod index;
mod log;
mod packing;
mod recorder;
mod recording;
mod results;
mod survey;
mod table;

pub use cache::{Batch, Cache, Merged, Prepared};
pub use error::{Damage, Error};
pub use recorder::Recorder;
pub use recording::{RecordedStage, Recording};
pub use survey::{Recordings, Survey};
