//! What an instruction does beside writing its own thread's registers, predicates and flags.

/// The class that each row of the table names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Nothing. It may read constants, inputs, a texture's size and the thread's own memory.
    Pure,
    /// It reads texels, and needs no derivatives for that.
    Fetches,
    /// It reads a texture, and may take derivatives of its coordinates from other lanes.
    Samples,
    /// It reads shared memory or a surface, where no address does harm.
    Loads,
    /// It reads through a pointer, which is only valid under its guard.
    LoadsGlobal,
    /// It writes memory that other threads can read.
    Stores,
    /// It updates such memory, and gives back what it found.
    Swaps,
    /// It changes what no other thread can read: its local memory, or its strip of vertices.
    Private,
    /// It writes an output, which the threads of a patch share.
    Outputs,
    /// It orders accesses to memory.
    Orders,
    /// It waits for the workgroup.
    Waits,
    /// It shows which lanes are active.
    Votes,
    /// It needs other lanes, and is undefined without them.
    ReadsLanes,
    /// It discards the fragment.
    Discards,
    /// It may jump, or it pushes a token.
    Branches,
}
