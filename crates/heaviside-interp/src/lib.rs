//! A reference interpreter for Maxwell compute code.
//!
//! It runs a program as the GPU does, and shares only the decoder with the translator, so that each
//! can be tested against the other. A workgroup is a set of 32-lane warps that take turns. A warp
//! has one program counter, a mask of active lanes and a stack of tokens, which say where the other
//! lanes go on. Floats are computed in software, and the functions of `MUFU` in double precision.
//!
//! ```
//! use heaviside_interp::{GlobalMemory, Kernel};
//!
//! let code = heaviside_isa::assemble("S2R R0, SR_TID.X; STG.U8 [R0+0x100], R0; EXIT")?;
//! let mut memory = GlobalMemory::default();
//! memory.map(0x100, vec![9; 4]);
//! Kernel { workgroup: [3, 1, 1], ..Kernel::new(&code) }.dispatch([1, 1, 1], &mut memory)?;
//! assert_eq!(memory.range(0x100), Some(&[0, 1, 2, 9][..]));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Where the hardware leaves a result open, the interpreter and the translator agree on one:
//! registers start as zero, an access out of range reads zero and drops its write, and a misaligned
//! one is aligned down. `docs/interpreter.md` lists the rest.

mod barrier;
mod error;
mod flow;
mod memory;
mod semantics;
mod thread;
mod warp;
mod workgroup;

use std::collections::BTreeMap;

pub use error::{Error, Fault};
pub use memory::GlobalMemory;

/// A compute program, with all that it reads besides global memory.
#[derive(Clone, Debug)]
pub struct Kernel<'a> {
    /// The code, from its first scheduling word.
    pub code: &'a [u64],
    /// Where it lies in the code segment, to which absolute jumps refer.
    pub code_address: u32,
    /// The constant buffers, by index.
    pub constants: BTreeMap<u8, &'a [u8]>,
    /// The threads of a workgroup.
    pub workgroup: [u32; 3],
    /// The bytes of shared memory of a workgroup.
    pub shared_bytes: u32,
    /// The bytes of local memory of a thread.
    pub local_bytes: u32,
    /// How many instructions all warps of a dispatch may run between them.
    pub step_budget: u64,
}

impl<'a> Kernel<'a> {
    /// The most threads that a workgroup can have.
    pub const MAX_THREADS: u32 = 1024;

    /// A kernel of one thread, with no memory of its own and a budget of 2^24 steps.
    pub fn new(code: &'a [u64]) -> Self {
        Self {
            code,
            code_address: 0,
            constants: BTreeMap::new(),
            workgroup: [1; 3],
            shared_bytes: 0,
            local_bytes: 0,
            step_budget: 1 << 24,
        }
    }

    /// Runs workgroups one after another. After an error, `memory` holds what was stored until then.
    pub fn dispatch(&self, groups: [u32; 3], memory: &mut GlobalMemory) -> Result<(), Error> {
        if !(1..=Self::MAX_THREADS).contains(&self.threads()) {
            return Err(Error::WorkgroupSize(self.workgroup));
        }
        if groups.contains(&0) {
            return Ok(());
        }
        let mut steps = self.step_budget;
        for z in 0..groups[2] {
            for y in 0..groups[1] {
                for x in 0..groups[0] {
                    workgroup::run(self, [x, y, z], memory, &mut steps)?;
                }
            }
        }
        Ok(())
    }

    fn threads(&self) -> u32 {
        self.workgroup.into_iter().fold(1, u32::saturating_mul)
    }
}
