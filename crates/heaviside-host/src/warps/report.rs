//! The ways in which a module's warps can still differ from the guest's. `docs/warps.md` explains each.

use heaviside_ir::{Function, Inst, Op, Properties, Space, Usage, Value};
use heaviside_opt::known;
use heaviside_types::{Concern, Differences, SlowPath, Stage};

use super::plan::{main_body, needs_barrier};
use super::uniformity::Uniformity;
use super::{EXCHANGES, WARP_LANES, Warps, exchange, lanes, uses_quads, uses_warps};
use crate::Context;

/// The spaces in which threads can reach each other's words.
const COMMON_SPACES: u8 = Space::Shared as u8 | Space::Storage as u8 | Space::Device as u8;

fn reads_a_lane(op: Op) -> bool {
    matches!(op, Op::Shuffle | Op::QuadSwap | Op::QuadBroadcast | Op::Ddx | Op::Ddy)
}

fn has_whole_warps(cx: &Context) -> bool {
    cx.host_stage() == Stage::Compute
        && exchange::threads(cx.b).is_some_and(|it| it.is_multiple_of(WARP_LANES))
}

impl Warps {
    /// Reports what the function's plan leaves open.
    pub(super) fn report(&mut self, cx: &mut Context, usage: &Usage, through_memory: bool) {
        let (function, interface) = (cx.b.function(), &cx.b.module().interface);
        let (stage, mut found) = (interface.stage, interface.differences);
        let has_warps = uses_warps(usage);
        if has_warps
            && !through_memory
            && lanes::is_narrow(cx.profile, stage)
            && looks_beyond_quad(function, usage)
        {
            found |= Differences::NARROW_WARP;
        }
        // The lifter reports a join wherever it sees one, and cannot tell whether lanes ever part.
        let may_rejoin = found.contains(Differences::EARLY_REJOIN);
        found -= Differences::EARLY_REJOIN;
        if has_warps || uses_quads(usage) || usage.has(Op::Ddx) || usage.has(Op::Ddy) {
            if usage.has(Op::Shuffle) && !has_whole_warps(cx) {
                found |= Differences::INACTIVE_LANE;
            }
            found |= self.under_divergence(function, usage, may_rejoin);
        }

        let writes = [Op::Store, Op::Atomic].iter().any(|&op| usage.has_with(op, COMMON_SPACES));
        let may_share = match stage {
            Stage::Compute => writes && exchange::threads(cx.b) != Some(1),
            Stage::TessControl => {
                usage.has(Op::LoadOutput) && interface.tessellation.output_vertices > 1
            }
            _ => false,
        };
        let is_fenced =
            |value, inst: &Inst| needs_barrier(inst.op, through_memory) || self.plan.waits(value);
        let sharing = may_share.then(|| self.lockstep.shares_memory(function, usage, is_fenced));
        let may_spin = (writes || usage.has(Op::ImageUpdate)) && usage.has(Op::Loop);
        let spin = may_spin.then(|| self.lockstep.spins(function, usage));
        for (place, difference) in
            [(sharing, Differences::LOCKSTEP), (spin, Differences::SPIN_WAIT)]
        {
            if let Some(value) = place.flatten() {
                found |= difference;
                cx.b.blame_value(value, Concern::Differs(difference));
            }
        }
        cx.b.module_mut().interface.differences = found;
        if cx.b.keeps_origins {
            self.blame(cx, usage, through_memory);
        }
    }

    /// For an explanation: lays the cost of the plan, and the other differences, on instructions.
    #[cold]
    fn blame(&self, cx: &mut Context, usage: &Usage, through_memory: bool) {
        let is_masked = self.plan.has_work() && !through_memory;
        cx.b.blame_each(usage, |_, _, inst| match inst.op {
            Op::Barrier | Op::BarrierCount if is_masked => {
                Some(Concern::Slow(SlowPath::MaskedBarrier))
            }
            op => (through_memory && EXCHANGES.contains(&op))
                .then_some(Concern::Slow(SlowPath::EmulatedWarps)),
        });
        let (mut uniformity, has_whole_warps) = (Uniformity::default(), has_whole_warps(cx));
        uniformity.analyze(cx.b.function(), usage, cx.b.function().next_value());
        cx.b.blame_each(usage, |function, value, inst| {
            let mut found = Differences::empty();
            let is_exchange = EXCHANGES.contains(&inst.op);
            let is_uneven = reads_a_lane(inst.op)
                && function.origins.of(value).is_some()
                && uniformity.is_reached_unevenly(value);
            found.set(
                Differences::NARROW_WARP | Differences::LANE_ORDER,
                is_exchange || inst.op == Op::LaneId,
            );
            found.set(Differences::EARLY_REJOIN, is_exchange);
            found.set(
                Differences::INACTIVE_LANE,
                is_uneven || inst.op == Op::Shuffle && !has_whole_warps,
            );
            (!found.is_empty()).then_some(Concern::Differs(found))
        });
    }

    /// What can differ once lanes take different paths.
    fn under_divergence(
        &mut self,
        function: &Function,
        usage: &Usage,
        may_rejoin: bool,
    ) -> Differences {
        let mut found = Differences::empty();
        let has_constructs = [Op::If, Op::Switch, Op::Loop].iter().any(|&op| usage.has(op));
        if !has_constructs {
            return found;
        }
        if !may_rejoin {
            let Some(opener) = first_to_skip_a_read(function, usage) else { return found };
            // The outermost construct often settles it, and little code lies before that.
            if self.plan.uniformity(function, usage, opener).is_divergent(opener) {
                return Differences::INACTIVE_LANE;
            }
        }
        let uniformity = self.plan.uniformity(function, usage, function.next_value());
        let mut have_parted = false;
        for (value, inst) in main_body(function, usage) {
            have_parted |=
                matches!(inst.op, Op::If | Op::Switch | Op::Loop) && uniformity.is_divergent(value);
            if reads_a_lane(inst.op) && uniformity.is_reached_unevenly(value) {
                found |= Differences::INACTIVE_LANE;
            }
            if may_rejoin && have_parted && EXCHANGES.contains(&inst.op) {
                found |= Differences::EARLY_REJOIN;
            }
        }
        found
    }
}

/// For the first read of another lane that may be skipped: the outermost construct around it, or else
/// a `return` before it.
fn first_to_skip_a_read(function: &Function, usage: &Usage) -> Option<Value> {
    let (mut depth, mut outermost, mut latest_return) = (0, None, None);
    for (value, inst) in
        function.iter().filter(|it| it.1.op.is(Properties::CONTROL | Properties::CONVERGENT))
    {
        match inst.op {
            _ if !usage.is_live(value) => {}
            Op::If | Op::Switch | Op::Loop => {
                (depth, outermost) = (depth + 1, outermost.or(Some(value)))
            }
            Op::End => (depth, outermost) = (depth - 1, outermost.filter(|_| depth > 1)),
            Op::Return => latest_return = Some(value),
            Op::Routine => break,
            op if reads_a_lane(op) && outermost.or(latest_return).is_some() => {
                return outermost.or(latest_return);
            }
            _ => {}
        }
    }
    None
}

/// Whether the code needs more of a warp than each lane's place in its quad.
fn looks_beyond_quad(function: &Function, usage: &Usage) -> bool {
    let is_lane = |value: Value| function[value].op == Op::LaneId;
    function.iter().filter(|&(value, _)| usage.is_live(value)).any(|(value, inst)| {
        let mut reads_lane = false;
        function.for_each_operand(inst, |operand| reads_lane |= is_lane(operand));
        let within_quad = known::with_constant(function, value, Op::IAnd);
        EXCHANGES.contains(&inst.op) || reads_lane && within_quad.is_none_or(|(_, bits)| bits > 3)
    })
}
