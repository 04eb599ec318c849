//! The sizes of shared and local memory.
//!
//! Games state a size of zero for memory that they use, so such a size is not believed.

use heaviside_host::{Location, Offset};
use heaviside_ir::Value;
use heaviside_isa::{ASSUMED_LOCAL_BYTES, ASSUMED_SHARED_BYTES, SystemRegister, View};
use heaviside_types::Stage;

use crate::Program;
use crate::lifter::Lifter;

/// One of the two memories that have a size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Memory {
    Shared,
    Local,
}

impl Memory {
    /// The size that stands in for zero.
    const fn assumed_bytes(self) -> u32 {
        match self {
            Self::Shared => ASSUMED_SHARED_BYTES,
            Self::Local => ASSUMED_LOCAL_BYTES,
        }
    }

    const fn at(self, address: Value, memory_bytes: u32) -> Location {
        match self {
            Self::Shared => Location::Shared(Offset { address, memory_bytes }),
            Self::Local => Location::Local(Offset { address, memory_bytes }),
        }
    }

    /// Whether the program has an instruction for this memory, or asks where its window is.
    fn is_named_in(self, program: &Program) -> bool {
        let mut code = program.graph.ids().flat_map(|block| program.instructions_of(block));
        code.any(|(_, instruction)| match (self, instruction.view()) {
            (Self::Shared, View::Lds(_) | View::Sts(_) | View::Atoms(_) | View::AtomsCas(_))
            | (Self::Local, View::Ldl(_) | View::Stl(_)) => true,
            (Self::Shared, View::S2r(i)) => i.register() == SystemRegister::SHARED_WINDOW_LOW,
            (Self::Local, View::S2r(i)) => i.register() == SystemRegister::LOCAL_WINDOW_LOW,
            _ => false,
        })
    }
}

/// What is known of a stage's memories, beside the state of a launch.
#[derive(Debug)]
pub(crate) struct Memories {
    /// The most local memory that a header of the stage states.
    local_bytes: u32,
    /// For each [`Memory`], whether the current program names it, once that has been asked.
    is_named: [Option<bool>; 2],
}

/// Games count on the call stack's bytes too.
fn stated_local_bytes(program: &Program) -> u32 {
    program.code.header.local_memory_bytes() + program.code.header.call_stack_bytes()
}

impl Memories {
    pub(crate) fn new(programs: &[Program]) -> Self {
        let local_bytes = programs.iter().map(stated_local_bytes).max().unwrap_or(0);
        Self { local_bytes, is_named: [None; 2] }
    }

    pub(crate) fn next_program(&mut self) {
        self.is_named = [None; 2];
    }
}

impl Lifter<'_, '_> {
    /// An address in a memory that the instruction names.
    pub(crate) fn location_in(&mut self, memory: Memory, address: Value) -> Location {
        let bytes = self.stated_bytes(memory);
        memory.at(address, bytes.unwrap_or(memory.assumed_bytes().max(self.memories.local_bytes)))
    }

    /// The same for a generic address, which by itself is no sign that the memory is used.
    pub(crate) fn generic_location_in(&mut self, memory: Memory, address: Value) -> Location {
        let program = self.program;
        let exists = self.stated_bytes(memory).is_some()
            || *self.memories.is_named[memory as usize]
                .get_or_insert_with(|| memory.is_named_in(program));
        if exists { self.location_in(memory, address) } else { memory.at(address, 0) }
    }

    /// `None` if the size is zero, or specialized.
    fn stated_bytes(&mut self, memory: Memory) -> Option<u32> {
        let bytes = match (self.stage, memory) {
            (Stage::Compute, _) if self.options.specialize_sizes => 0,
            (Stage::Compute, Memory::Local) => self.env.local_memory_bytes(),
            (_, Memory::Shared) => self.env.shared_memory_bytes(),
            (_, Memory::Local) if stated_local_bytes(self.program) == 0 => 0,
            (_, Memory::Local) => self.memories.local_bytes,
        };
        (bytes != 0).then_some(bytes)
    }
}
