//! Plans: draws whose vertex and geometry programs run as compute shaders.

mod call;
#[doc(hidden)]
pub mod layout;
mod schedule;

pub use call::{AttributeFetch, Component, Connection, DrawCall, Encoding, FeedbackRange, Indices};
pub use schedule::{Dispatch, Schedule};

use crate::{Stage, Topology};

coded_enum! {
    /// The part that a module plays in a [`Plan`]. A frontend only matches these up.
    #[non_exhaustive]
    pub enum Step {
        /// Fetches attributes, and runs the vertex program.
        Vertices = 0 "vertices",
        /// Finds the primitives among indices that restart.
        Restarts = 1 "restarts",
        /// Runs the geometry program, or without one lists the primitives as they are.
        Primitives = 2 "primitives",
        /// Gives each primitive its place in the order of the draw.
        Count = 3 "count",
        /// Puts the primitives there, and into the buffers of transform feedback.
        Gather = 4 "gather",
        /// The vertex stage of the graphics pipeline, which has no attributes.
        Draw = 5 "draw",
        /// Its fragment stage.
        Fragment = 6 "fragment",
    }
}

impl Step {
    /// The stage that runs its module.
    pub const fn host_stage(self) -> Stage {
        match self {
            Self::Draw => Stage::Vertex,
            Self::Fragment => Stage::Fragment,
            _ => Stage::Compute,
        }
    }

    /// The step that runs a guest's stage, if a plan can have that stage.
    #[doc(hidden)]
    pub const fn running(stage: Stage) -> Option<Self> {
        match stage {
            Stage::Vertex => Some(Self::Vertices),
            Stage::Geometry => Some(Self::Primitives),
            Stage::Fragment => Some(Self::Fragment),
            _ => None,
        }
    }
}

/// A storage buffer that only the modules of a [`Plan`] have. Each is read in words, so bind whole ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum PlanBuffer {
    /// The [parameters](Schedule::parameters) of the draw.
    Parameters,
    /// At least [`scratch_bytes`](Schedule::scratch_bytes), whatever they hold. It is also the buffer
    /// of the indirect draw.
    Scratch,
    /// The guest's indices, or any buffer if the draw has none.
    Indices,
    /// For each feedback buffer, a 32-bit count of the bytes that it holds. A draw appends, and adds to them.
    FeedbackCounters,
    /// This buffer of transform feedback, from 0 to 3.
    Feedback(u8),
    /// The guest's data for the vertex attribute at this location.
    Attribute(u8),
}

impl PlanBuffer {
    /// A number for it: 0 to 3 for those that there is one of, in the order above; 4 plus the number of
    /// a feedback buffer; or 8 plus an attribute's location.
    pub const fn code(self) -> u32 {
        match self {
            Self::Parameters => 0,
            Self::Scratch => 1,
            Self::Indices => 2,
            Self::FeedbackCounters => 3,
            Self::Feedback(buffer) => 4 + buffer as u32,
            Self::Attribute(location) => 8 + location as u32,
        }
    }

    /// The buffer with this [`code`](Self::code).
    pub fn from_code(code: u32) -> Option<Self> {
        let single = [Self::Parameters, Self::Scratch, Self::Indices, Self::FeedbackCounters];
        let mut all = single
            .into_iter()
            .chain((0..4).map(Self::Feedback))
            .chain((0..32).map(Self::Attribute));
        all.find(|buffer| buffer.code() == code)
    }
}

/// How to draw with a pipeline that has become compute shaders and a vertex stage that draws their
/// results. [`schedule`](Self::schedule) gives the commands for one draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Plan(#[doc(hidden)] pub layout::Shape);

impl Plan {
    /// What the graphics pipeline draws: a list of points, lines or triangles.
    pub const fn topology(&self) -> Topology {
        self.0.output
    }
}
