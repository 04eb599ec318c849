//! Runs the IR of a compute stage on the CPU, so that tests can look between the translator's steps
//! and at hosts that are not at hand.
//!
//! A workgroup is a set of subgroups of any width. The lanes of one run in step and rejoin at the
//! end of each construct. Subgroups take long turns, which shows up a missing barrier. Whatever the
//! IR leaves unspecified, fresh memory included, is [`JUNK`].
//!
//! ```
//! use heaviside_eval::{Machine, Memory, Range};
//!
//! let module = "
//!     .workgroup_size 2, 1, 1
//!     .buffer buf0, window(0)
//!     thread = input local_index
//!     other = ixor thread, 1
//!     word = subgroup_shuffle thread, other
//!     store.b32 buf0, thread, word"
//!     .parse()?;
//! let mut memory = Memory::default();
//! memory.mapped.insert(0x100, vec![9; 8]);
//! memory.buffers.push(Range { address: 0x100, bytes: 8 });
//! Machine::with_lanes(4).dispatch(&module, [1, 1, 1], &mut memory)?;
//! assert_eq!(memory.mapped[&0x100], [1, 0, 0, 0, 0, 0, 0, 0]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod arithmetic;
mod flow;
mod links;
mod memory;
mod subgroup;
mod workgroup;

use heaviside_ir::{Module, Op, Value, VerifyError, verify};

use links::Links;
pub use memory::{Memory, Range};
use workgroup::Workgroup;

/// The word that stands for an unspecified one.
pub const JUNK: u32 = 0xdead_beef;

/// How a module is run.
#[derive(Clone, Copy, Debug)]
pub struct Machine {
    /// The lanes of a subgroup: a power of two from 4 to 128. The warp of a guest operation is each
    /// 32 of them, or all if there are fewer.
    pub lanes: u32,
    /// Whose rules hold where the guest's and a host's differ.
    pub rules: Rules,
    /// Whether neighbouring threads go to different subgroups, as Vulkan allows.
    pub scatters_threads: bool,
    /// How many instructions all subgroups of a dispatch may run between them.
    pub step_budget: u64,
}

/// The reading of the IR before lowering, or after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rules {
    /// A thread that has ended counts as arrived at a barrier, and each float operation says
    /// whether it flushes denormals.
    Guest,
    /// All threads must reach a barrier together, and the module's one mode decides on denormals.
    Host,
}

/// Why a dispatch stopped.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The module is malformed.
    #[error(transparent)]
    Invalid(#[from] VerifyError),
    /// The subgroup, the workgroup or their memory has an impossible size.
    #[error("a subgroup, a workgroup or its memory has an impossible size")]
    Size,
    /// An operation needs a texture or a graphics stage.
    #[error("`{}` is not supported", .0.name())]
    Unsupported(Op),
    /// Under [`Rules::Host`], only some threads reached this barrier.
    #[error("not all threads reach the barrier {0:?} together")]
    DivergentBarrier(Value),
    /// An access left memory that no host guards.
    #[error("the access {0:?} is out of range")]
    OutOfRange(Value),
    /// The step budget is spent.
    #[error("the step budget is spent")]
    OutOfSteps,
}

impl Machine {
    /// A host with subgroups of this width, and a budget of 2^24 steps.
    pub const fn with_lanes(lanes: u32) -> Self {
        Self { lanes, rules: Rules::Host, scatters_threads: false, step_budget: 1 << 24 }
    }

    /// The guest, with its 32-lane warps.
    pub const fn guest() -> Self {
        Self { rules: Rules::Guest, ..Self::with_lanes(subgroup::WARP_LANES as u32) }
    }

    /// Runs workgroups one after another, with the sizes in the module's interface. After an error,
    /// `memory` holds what was stored until then.
    pub fn dispatch(
        &self,
        module: &Module,
        groups: [u32; 3],
        memory: &mut Memory,
    ) -> Result<(), Error> {
        verify(module)?;
        let links = Links::new(&module.function);
        let mut steps = self.step_budget;
        for z in 0..groups[2] {
            for y in 0..groups[1] {
                for x in 0..groups[0] {
                    Workgroup::new(*self, module, &links, [x, y, z], memory, &mut steps)?.run()?;
                }
            }
        }
        Ok(())
    }
}
