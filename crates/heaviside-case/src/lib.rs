//! Replay cases: guest draws and dispatches, with the results that they must give.
//!
//! A [`Case`] holds what the guest GPU sees: machine code, constant buffers, memory, textures and
//! pipeline state. It says nothing of descriptors or bindings. A file holds one case a line, as
//! JSON; `docs/cases.md` describes the fields.
//!
//! The file format is the lasting interface. These types mirror it for Heaviside's own tools, and gain
//! fields and variants as it does, so depend on an exact version of this crate.
//!
//! ```
//! use heaviside::Environment;
//! use heaviside_case::Case;
//!
//! let case = Case::from_json(
//!     br#"{"name": "empty", "dispatch": [1, 1, 1],
//!          "stages": [{"stage": "compute", "code": "", "texture_cbuf": 2, "workgroup": [8, 4, 1]}]}"#,
//! )?;
//! let stage = case.environments().next().unwrap();
//! assert_eq!(stage.workgroup_size(), [8, 4, 1]);
//! # Ok::<(), heaviside_case::InvalidCase>(())
//! ```

mod case;
mod draw;
mod encoding;
mod environment;
mod expect;
mod listed;
mod pools;
mod reader;
mod validate;

pub use case::{Case, MemoryRange, Program, split_handle};
pub use draw::{
    AlphaTest, DepthRange, Draw, DrawTopology, FeedbackBuffer, Indices, Target, Tessellation,
    VertexAttribute,
};
pub use encoding::Bytes;
pub use environment::StageEnvironment;
pub use expect::{Comparison, Expectation, Mismatch, Place, Read};
pub use pools::{Filter, Level, MipFilter, Sampler, Texture, TextureFormat, Wrap};
pub use reader::{Line, ReadError, Reader};
pub use validate::InvalidCase;
