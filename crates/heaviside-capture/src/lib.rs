//! Turns a frontend's live draw or dispatch into a case: one line of JSON that `heaviside replay`,
//! `triage` and `reduce` run with no emulator and no game.
//!
//! The frontend is asked only for the bytes that the shaders' reflection names. What a case cannot say
//! is listed in [`Capture::notes`]. `docs/debugging.md` follows a capture to a bug report.
//!
//! ```
//! use heaviside::listing::ListedPipeline;
//! use heaviside_capture::{Buffer, Request, Source, Work};
//!
//! /// Every buffer holds 0x400 zeros.
//! struct Zeros;
//!
//! impl Source for Zeros {
//!     fn read(&self, _: Buffer, offset: u64, bytes: &mut [u8]) -> usize {
//!         bytes.len().min(0x400usize.saturating_sub(offset as usize))
//!     }
//! }
//!
//! let pipeline = &ListedPipeline::parse("EXIT")?[0];
//! let request = Request::new("frame 12/clear", Work::Dispatch([4, 1, 1]));
//! let capture = request.capture(&pipeline.guest(), &Zeros)?;
//! assert!(capture.line.contains(r#""dispatch":[4,1,1]"#) && capture.notes.is_empty());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod agreement;
mod draw;
mod memory;
mod pools;
mod reader;
mod source;
mod stage;
mod vertices;

use std::ops::Range;

use heaviside::{GuestPipeline, Stage, Switch, Translator};
use heaviside_case::Case;

pub use crate::draw::{DepthTest, Draw};
use crate::reader::Reader;
pub use crate::source::{Buffer, Source, TextureShape};
use crate::stage::Needs;

/// The most data in a capture. As hex, with its programs, that fits a line of a case file.
pub const MAX_DATA_BYTES: usize = 30 << 20;

/// What the guest has asked of its GPU.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Work {
    /// So many workgroups along x, y and z.
    Dispatch([u32; 3]),
    /// A draw.
    Draw(Box<Draw>),
}

/// What to capture.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Request {
    /// The name of the case.
    pub name: String,
    /// The draw or dispatch.
    pub work: Work,
    /// Guest memory to take besides, for pointers that no constant buffer holds.
    pub memory: Vec<Range<u64>>,
}

/// A case.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Capture {
    /// Its JSON, with the line's ending. A file may hold many.
    pub line: String,
    /// Each way in which it is not the live draw. The JSON has them too.
    pub notes: Vec<String>,
}

/// Why there is no capture.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A stage does not translate. Its [listing](heaviside::listing) shows that with no data.
    #[error(transparent)]
    Translation(#[from] heaviside::Error),
    /// The data would pass [`MAX_DATA_BYTES`].
    #[error("with {0}, the capture has more than {most} MiB of data", most = MAX_DATA_BYTES >> 20)]
    TooLarge(Buffer),
    /// The request or the source breaks a rule of cases.
    #[error("this cannot be a case: {0}")]
    Invalid(String),
}

type Result<T> = std::result::Result<T, Error>;

impl Request {
    /// A request for no more memory than the shaders name.
    pub fn new(name: &str, work: Work) -> Self {
        Self { name: name.to_owned(), work, memory: Vec::new() }
    }

    /// Makes the case. Call this before the GPU runs the work, so that the source holds its inputs.
    ///
    /// # Errors
    ///
    /// If a stage does not translate, or the data is too large or does not fit its description.
    pub fn capture(&self, guest: &GuestPipeline, source: &dyn Source) -> Result<Capture> {
        // What the guest reads is the same on any host, and this one takes every kind of stage.
        let shaders = Translator::default().translate_pipeline(guest)?.shaders;
        let (mut reader, mut needs) = (Reader::new(source), Needs::default());
        needs.memory.clone_from(&self.memory);
        let programs = (guest.stages().zip(&shaders))
            .map(|((_, state), shader)| needs.add_stage(&mut reader, state, shader));
        let mut case = Case::new(&self.name, programs.collect::<Result<_>>()?);
        case.linked_samplers = guest.stages().any(|(_, it)| it.switch(Switch::LinkedSamplers));
        case.memory = memory::take(&mut reader, needs.memory)?;
        case.textures = pools::textures(&mut reader, &needs.textures)?;
        case.samplers = pools::samplers(&mut reader, &needs.samplers);
        match (&self.work, case.program(Stage::Compute)) {
            (Work::Dispatch(groups), _) => case.dispatch = Some(*groups),
            (Work::Draw(draw), None) => {
                case.draw = Some(draw.take(&mut reader, guest, &shaders)?)
            }
            (Work::Draw(_), Some(_)) => {
                return Err(Error::Invalid("a compute stage cannot draw".into()));
            }
        }
        let invalid = |error: &dyn std::error::Error| Error::Invalid(error.to_string());
        case.validate().map_err(|error| invalid(&error))?;
        case.notes = reader.into_notes();
        case.notes.extend(agreement::differences(&case, &shaders));
        let line = serde_json::to_string(&case).map_err(|error| invalid(&error))? + "\n";
        Ok(Capture { line, notes: case.notes })
    }
}
