//! A way to watch a translation, for tools that time it or show its steps.

use std::fmt;

/// A step of a translation. A shader skips those that it gives no work, and may repeat some.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Phase {
    /// Finds the blocks, by following branches and tokens.
    Discover,
    /// Arranges them as nested ifs, switches and loops.
    Structure,
    /// Builds simplified SSA from the instructions.
    Lift,
    /// Finds what is used, and as which type.
    Liveness,
    /// Turns local memory with constant addresses into values.
    PromoteLocals,
    /// Rewrites ifs and loop phis.
    RewriteControl,
    /// Finds the buffers and textures that could not be traced while lifting.
    ResolveResources,
    /// Rewrites the arithmetic that the host lacks.
    Lower,
    /// Fits warps and barriers to the host's subgroups.
    Warps,
    /// Appends the routines that lowering called for.
    Routines,
    /// Writes SPIR-V.
    Write,
}

impl Phase {
    /// Every phase.
    pub const ALL: &[Self] = &[
        Self::Discover,
        Self::Structure,
        Self::Lift,
        Self::Liveness,
        Self::PromoteLocals,
        Self::RewriteControl,
        Self::ResolveResources,
        Self::Lower,
        Self::Warps,
        Self::Routines,
        Self::Write,
    ];

    /// The phase's name in tools and in `tracing` spans.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Discover => "discover",
            Self::Structure => "structure",
            Self::Lift => "lift",
            Self::Liveness => "liveness",
            Self::PromoteLocals => "promote-locals",
            Self::RewriteControl => "rewrite-control",
            Self::ResolveResources => "resolve-resources",
            Self::Lower => "lower",
            Self::Warps => "warps",
            Self::Routines => "routines",
            Self::Write => "write",
        }
    }
}

impl fmt::Display for Phase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Is told of each step of a translation.
#[allow(unused_variables)]
pub trait Observer {
    /// `phase` has ended, and the next one starts. If it changed the IR, `ir` prints that.
    ///
    /// The text is for people: its details may change from one release to the next.
    fn phase_ended(&mut self, phase: Phase, ir: Option<&dyn fmt::Display>) {}

    /// The optimization with this name applied `count` times. Called once the IR is final.
    fn rewrite_fired(&mut self, name: &'static str, count: u32) {}
}
