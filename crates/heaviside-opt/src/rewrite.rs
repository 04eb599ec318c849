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
        /// A global access became a storage buffer access.
        TrackStorage "track-storage",
        /// A handle in a register was traced to constant buffers.
        TrackHandle "track-handle",
        /// A word of local memory became a value.
        PromoteLocal "promote-local",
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
