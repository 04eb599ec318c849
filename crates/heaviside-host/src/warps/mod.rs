//! Fits 32-lane warps to the host's subgroups, and makes every barrier legal.
//!
//! ```text
//! v1 = ballot v0     =>     v2, v3, _, _ = subgroup_ballot v0         (64 lanes)
//!                           v1 = select (subgroup_lane & 32 != 0), v3, v2
//! ```
//!
//! [`Method`] says how a stage gets its warps. One method needs barriers, and a host's barrier must
//! be reached by the whole workgroup at once. So [`uniformity`] finds the barriers that may not be,
//! [`plan`] the constructs around them, and [`masking`] turns those into code that every thread
//! runs. [`report`] says what can still differ from the guest.

mod exchange;
mod lanes;
mod lockstep;
mod masking;
mod numbering;
mod plan;
mod quads;
mod report;
mod uniformity;

use heaviside_ir::{Op, Space, Usage};
use heaviside_opt::Copier;
use heaviside_types::{Error, ErrorKind, Stage};

use crate::Context;
use lanes::{Lanes, Method};
use lockstep::Lockstep;
use masking::Masking;
use plan::Plan;

/// The lanes of a guest warp.
const WARP_LANES: u32 = 32;

/// The operations by which the lanes of a warp learn of each other.
const EXCHANGES: [Op; 4] = [Op::Ballot, Op::VoteAll, Op::VoteAny, Op::Shuffle];

/// The pass, with the buffers that it reuses.
#[derive(Debug, Default)]
pub(crate) struct Warps {
    plan: Plan,
    masking: Masking,
    lockstep: Lockstep,
}

fn uses_warps(usage: &Usage) -> bool {
    usage.has(Op::LaneId) || EXCHANGES.iter().any(|&op| usage.has(op))
}

fn uses_quads(usage: &Usage) -> bool {
    usage.has(Op::QuadSwap) || usage.has(Op::QuadBroadcast)
}

fn uses_lock(usage: &Usage) -> bool {
    usage.has_with(Op::Atomic, Space::Scratch as u8)
}

fn unsupported(reason: &'static str) -> Error {
    Error::new(ErrorKind::Unsupported, reason)
}

impl Warps {
    /// Decides what to mask, and says whether the function has to change.
    pub(crate) fn plan(&mut self, cx: &mut Context, usage: &Usage) -> bool {
        let stage = cx.host_stage();
        let has_warps = uses_warps(usage);
        let has_barriers = usage.has(Op::Barrier) || usage.has(Op::BarrierCount);
        let through_memory = has_warps && Method::of(cx.profile, stage) == Method::Memory;
        if through_memory || has_barriers && matches!(stage, Stage::Compute | Stage::TessControl) {
            self.plan.make(cx.b.function(), usage, through_memory);
        } else {
            self.plan.clear();
        }
        self.report(cx, usage, through_memory);
        has_warps
            || usage.has(Op::BarrierCount)
            || uses_lock(usage)
            || self.plan.has_work()
            || uses_quads(usage) && lanes::lacks_quads(cx.profile, stage)
    }

    pub(crate) fn run(&mut self, cx: &mut Context, copier: &mut Copier) -> Result<(), Error> {
        let (usage, stage) = (copier.usage, cx.host_stage());
        if self.plan.waits_in_routine() {
            return Err(unsupported("a routine waits for other threads"));
        }
        if usage.has(Op::BarrierCount) && stage != Stage::Compute {
            return Err(unsupported("a barrier counts threads outside a compute stage"));
        }
        let method = Method::of(cx.profile, stage);
        let counts = usage.has(Op::BarrierCount) || self.plan.has_workgroup_loop();
        if counts && stage != Stage::Compute {
            return Err(unsupported("a barrier is in a loop that a patch may leave unevenly"));
        }
        let lanes = Lanes::new(cx, method, usage, counts);
        self.masking.run(cx.b, copier, &self.plan, &lanes);
        Ok(())
    }
}
