//! The names under which optimizations are counted.

heaviside_ir::named_enum! {
    /// An optimization that can be seen to apply.
    pub enum Rewrite {
        /// An operation on constants became a constant.
        FoldConstant "fold-constant",
        /// An algebraic identity applied.
        Simplify "simplify",
        /// An equal value was already there.
        NumberValue "number-value",
        /// Partial products became one multiply.
        XmadMultiply "xmad-multiply",
        /// A shift or a comparison of two words became one of 64 bits.
        LongOperation "long-operation",
        /// A truth table became its cheapest formula.
        Lop3Formula "lop3-formula",
        /// A range reduction was left to the function that it feeds.
        RangeReduction "range-reduction",
        /// A quad shuffle and a swizzled add became a derivative.
        Derivative "derivative",
        /// A perspective division cancelled against the host's interpolation.
        Interpolation "interpolation",
        /// A predicated write became a select.
        PredicatedSelect "predicated-select",
        /// A guarded fetch got an `if`.
        GuardedFetch "guarded-fetch",
        /// An operation was made again inside the `if` that needs it.
        SinkOperand "sink-operand",
        /// A select on the condition of a branch was settled on its edges.
        SelectOnEdge "select-on-edge",
        /// A conversion to an integer lost a guard that its operand cannot reach.
        BoundedConversion "bounded-conversion",
        /// The division of a cube's coordinates by the longest was left to the host.
        CubeDirection "cube-direction",
        /// A power of two lost the test that only settles the sign of a zero exponent.
        SignlessExponent "signless-exponent",
        /// A small whole power became products.
        WholePower "whole-power",
        /// A doubling and a difference became one multiply-add.
        FuseDoubling "fuse-doubling",
        /// A choice between a difference and zero, by the sign of the difference, became a maximum.
        Ramp "ramp",
        /// A global access became a storage buffer access.
        TrackStorage "track-storage",
        /// A handle in a register was traced to constant buffers.
        TrackHandle "track-handle",
        /// A word of local memory became a value.
        PromoteLocal "promote-local",
        /// A stretch of local memory became an array of its own.
        LocalArray "local-array",
        /// The range of its operands settled a test, a clamp or a mask.
        KnownRange "known-range",
        /// A shift that divides each term of a sum became a sum.
        ExactShift "exact-shift",
        /// A condition's value was known inside one of its arms.
        KnownCondition "known-condition",
        /// A phi of true and false became the condition or its inverse.
        PhiToCondition "phi-to-condition",
        /// An `if` with an empty first arm was inverted.
        InvertEmptyIf "invert-empty-if",
        /// A `continue` at the end of a loop's body was dropped.
        DropTrailingContinue "drop-trailing-continue",
        /// Neighbouring `if`s on one condition were merged.
        MergeIfs "merge-ifs",
        /// An arm was moved out of an `if` whose other arm ends in a jump.
        HoistArm "hoist-arm",
        /// A loop's first `if`, which tells the first round from the rest, was peeled.
        PeelInitialIf "peel-initial-if",
        /// An operation on a header phi was split into an entry copy and a back edge copy.
        SplitAluOfPhi "split-alu-of-phi",
        /// A select of header phis became a phi.
        SelectOfPhis "select-of-phis",
    }
}
