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
//!
//! A [`Pool`] does the same on threads of its own, and has the frontend build each pipeline.

mod batch;
mod cache;
mod error;
mod folder;
mod frame;
mod index;
mod log;
mod packing;
mod pool;
mod reading;
mod recorder;
mod recording;
mod records;
mod results;
mod settings;
mod survey;
mod table;

pub use batch::Batch;
pub use cache::{Cache, Merged, Prepared};
pub use error::{Damage, Error};
pub use pool::{BuildError, Failure, Pool, Progress, Ticket, Warmed, Worker};
pub use reading::{PackedRecording, Recordings};
pub use recorder::Recorder;
pub use recording::{Key, RecordedStage, Recording};
pub use survey::Survey;
