//! The steps of a translation, in the order in which they run.

use std::fmt;

heaviside_ir::named_enum! {
    /// A step of a translation. A shader skips those that it gives no work, and may repeat some.
    #[non_exhaustive]
    pub enum Phase {
        /// Finds the blocks, by following branches and tokens.
        Discover "discover",
        /// Arranges them as nested ifs, switches and loops.
        Structure "structure",
        /// Builds simplified SSA from the instructions.
        Lift "lift",
        /// Finds what is used, and as which type.
        Liveness "liveness",
        /// Turns local memory into values and arrays.
        PromoteLocals "promote-locals",
        /// Drops the tests that the ranges of integers make needless.
        NarrowRanges "narrow-ranges",
        /// Rewrites ifs and loop phis.
        RewriteControl "rewrite-control",
        /// Finds the buffers and textures that could not be traced while lifting.
        ResolveResources "resolve-resources",
        /// Rewrites the arithmetic that the host lacks.
        Lower "lower",
        /// Fits warps and barriers to the host's subgroups.
        Warps "warps",
        /// Writes SPIR-V.
        Write "write",
    }
}

impl fmt::Display for Phase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
