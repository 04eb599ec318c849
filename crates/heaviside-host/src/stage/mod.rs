//! The host's half of a stage: the ports that stand for the guest's attributes, and the fixed-function
//! state that the host leaves to shaders.

mod carrier;
mod fragment;
mod geometry;
mod inputs;
mod outputs;
mod patches;

use heaviside_ir::{PortKind, Value};
use heaviside_opt::Variable;
use heaviside_types::{Attribute, AttributeMask, Stage};

use crate::Context;
pub use fragment::{FragmentResults, Interpolated, Interpolation};
pub use patches::MAX_PATCH_VERTICES;

/// A stage as the guest's headers describe it.
#[derive(Clone, Copy, Debug)]
pub struct GuestStage {
    /// The stage that the code was written for.
    pub stage: Stage,
    /// The attributes that it reads. The hardware moves no others.
    pub inputs: AttributeMask,
    /// Those that it writes.
    pub outputs: AttributeMask,
    /// Whether it gives a fragment its depth.
    pub writes_depth: bool,
    /// The first of the variables that hold the outputs until a vertex is complete, one for each attribute.
    pub output_variables: Variable,
    /// Whether the fragment has been discarded, where the host learns of that only at the end.
    pub discarded: Variable,
    /// The first of [`EMISSION_VARIABLES`](crate::EMISSION_VARIABLES), which start as zero and which emitting a vertex may assign.
    pub emission: Variable,
    /// Whether it is a geometry stage that passes its input primitive on.
    pub is_passthrough: bool,
}

impl Default for GuestStage {
    fn default() -> Self {
        Self {
            stage: Stage::Compute,
            inputs: AttributeMask::NONE,
            outputs: AttributeMask::NONE,
            writes_depth: false,
            output_variables: Variable::FIRST,
            discarded: Variable::FIRST,
            emission: Variable::FIRST,
            is_passthrough: false,
        }
    }
}

impl Context<'_, '_> {
    pub(crate) fn output_variable(&self, attribute: Attribute) -> Variable {
        self.scratch.guest.output_variables.plus(attribute.index().into())
    }

    /// A word of the push constants, by its offset.
    fn push_constant(&mut self, offset: u16) -> Value {
        self.b.input(PortKind::PushConstant.at((offset / 4) as u8))
    }
}
