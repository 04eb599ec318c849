//! The guest instruction that each instruction comes from.

use std::fmt;

use heaviside_types::CodePart;

use crate::Value;

/// A guest instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GuestAddress {
    /// Its program.
    pub part: CodePart,
    /// Its address there, as a listing shows it.
    pub address: u32,
}

impl fmt::Display for GuestAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let program = if self.part == CodePart::VertexA { " of vertex A" } else { "" };
        write!(f, "{:#06x}{program}", self.address)
    }
}

/// A side table with an entry for each run of instructions that have one origin. It is empty unless
/// somebody asked for it. A value that several guest instructions compute belongs to the first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Origins(Vec<(Value, Option<GuestAddress>)>);

impl Origins {
    pub(crate) fn clear(&mut self) {
        self.0.clear();
    }

    /// Whether no instruction has an origin.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Starts a run at `first`, which lies before no earlier one.
    pub fn start(&mut self, first: Value, origin: Option<GuestAddress>) {
        self.0.pop_if(|empty| empty.0 == first);
        if self.0.last().and_then(|run| run.1) != origin {
            self.0.push((first, origin));
        }
    }

    /// The origin of an instruction. What stands for fixed-function state has none, nor has a routine.
    pub fn of(&self, value: Value) -> Option<GuestAddress> {
        self.0[..self.0.partition_point(|run| run.0 <= value)].last()?.1
    }
}
