//! Instructions by which threads work together: shuffles, votes, derivatives and barriers.

use heaviside_ir::{FloatMode, Inst, Op, PortKind, Value};
use heaviside_isa::modifiers::{
    BarrierMode, BarrierState, MemoryScope, Reduction, ShuffleMode, VoteMode,
};
use heaviside_isa::{Reg, Source, views};
use heaviside_opt::Rewrite;
use heaviside_types::{Differences, Stage};

use super::float::float_mode;
use super::{context_switch, require_stage};
use crate::fault::Lifted;
use crate::lifter::Lifter;
use crate::variables;

pub(super) const LAST_LANE: u32 = 31;
/// The bounds of a shuffle whose segments are quads, and the bits of them that then count.
const QUAD_BOUNDS: u32 = 0x1c03;
const QUAD_BOUNDS_MASK: u32 = 0x1f03;
/// For a swap along x and along y, the signs that subtract the earlier lane from the later one.
const DERIVATIVES: [(u16, u32, Op); 2] = [(1, 0x99, Op::Ddx), (2, 0xa5, Op::Ddy)];

impl Lifter<'_, '_> {
    pub(super) fn shfl(&mut self, i: views::Shfl) {
        let value = self.reg_of_all_lanes(i.a());
        let (distance, bounds) = (self.source(i.lane()), self.source(i.bounds()));
        let distance = self.b.iand(distance, LAST_LANE);
        let in_quad = self.b.as_word(bounds).is_some_and(|it| it & QUAD_BOUNDS_MASK == QUAD_BOUNDS);
        let quad_distance = self.b.as_word(distance).filter(|_| in_quad);
        if let (true, ShuffleMode::Index, Some(lane)) =
            (self.quad.is_awake, i.mode(), quad_distance)
        {
            let result = self.broadcast_in_quad(value, lane as usize % 4);
            self.set_reg(i.d(), result);
            return self.set_pred(i.p(), Value::TRUE);
        }
        self.report_woken_lanes();
        let quad_distance = quad_distance.filter(|_| self.stage == Stage::Fragment);
        let (result, in_range) = match (i.mode(), quad_distance) {
            (ShuffleMode::Butterfly, Some(mask @ 1..4)) => {
                (self.b.emit(Inst::new(Op::QuadSwap, [value]).with_imm(mask as u16)), Value::TRUE)
            }
            (ShuffleMode::Index, Some(lane)) => (
                self.b.emit(Inst::new(Op::QuadBroadcast, [value]).with_imm(lane as u16 % 4)),
                Value::TRUE,
            ),
            (mode, _) => {
                self.has_exchanges = true;
                let (source, in_range) = self.source_lane(mode, distance, bounds);
                (self.b.op(Op::Shuffle, [value, source]), in_range)
            }
        };
        self.set_reg(i.d(), result);
        self.set_pred(i.p(), in_range);
    }

    /// An exchange after `SAM` also sees lanes that stay inactive on the host.
    fn report_woken_lanes(&mut self) {
        if self.quad.is_awake {
            self.b.report(Differences::NARROW_WARP);
        }
    }

    /// The lane, as the program knows it. Each patch is the first of a warp of its own.
    pub(super) fn lane(&mut self) -> Value {
        match self.stage {
            Stage::TessControl => self.b.input(PortKind::InvocationId),
            _ => self.b.op(Op::LaneId, []),
        }
    }

    pub(super) fn place_in_quad(&mut self) -> Value {
        let lane = self.lane();
        self.b.iand(lane, 3)
    }

    /// Whether `places`, which has a bit for each lane of a quad, has this one's.
    pub(super) fn is_among_places(&mut self, places: u32) -> Value {
        let own = self.place_in_quad();
        if places.is_power_of_two() {
            return self.b.ieq(own, places.ilog2());
        }
        let shifted = self.b.ushr(places, own);
        self.bit(shifted, 0)
    }

    /// The lane that a shuffle reads, which is its own if the one named is out of range.
    fn source_lane(&mut self, mode: ShuffleMode, distance: Value, bounds: Value) -> (Value, Value) {
        let b = &mut *self.b;
        let lane = b.op(Op::LaneId, []);
        let (segment_mask, clamp) = (b.uextract(bounds, 8, 5), b.iand(bounds, LAST_LANE));
        let (first, within) = (b.iand(lane, segment_mask), b.inot(segment_mask));
        let clamp = b.iand(clamp, within);
        let limit = b.ior(first, clamp);
        let named = match mode {
            ShuffleMode::Index => {
                let place = b.iand(distance, within);
                b.ior(first, place)
            }
            ShuffleMode::Up => b.isub(lane, distance),
            ShuffleMode::Down => b.iadd(lane, distance),
            ShuffleMode::Butterfly => b.ixor(lane, distance),
        };
        let in_range =
            if mode == ShuffleMode::Up { b.sle(limit, named) } else { b.sle(named, limit) };
        (b.select(in_range, named, lane), in_range)
    }

    /// A lane that the guard leaves out is there, and abstains.
    pub(super) fn vote(&mut self, i: views::Vote) -> Lifted {
        self.report_woken_lanes();
        self.has_exchanges = true;
        let (vote, takes_part) = (self.pred(i.vote()), self.takes_part());
        let yes = self.b.and(takes_part, vote);
        let not_no = self.b.select(takes_part, vote, Value::TRUE);
        let ballot = self.b.op(Op::Ballot, [yes]);
        let outcome = match i.mode()? {
            VoteMode::All => self.b.op(Op::VoteAll, [not_no]),
            VoteMode::Any => self.b.op(Op::VoteAny, [yes]),
            VoteMode::Equal => {
                let (all, any) = (self.b.op(Op::VoteAll, [not_no]), self.b.op(Op::VoteAny, [yes]));
                self.b.select(any, all, Value::TRUE)
            }
        };
        self.set_reg(i.d(), ballot);
        self.set_pred(i.p(), outcome);
        Ok(())
    }

    pub(super) fn fswzadd(&mut self, i: views::Fswzadd) {
        let (a, b) = (self.reg(i.a()), self.reg(i.b()));
        let sum = match self.derivative(a, self.reg_of_all_lanes(i.b()), i.signs()) {
            Some(derivative) => derivative,
            None => {
                let (mode, place) = (float_mode(i.rounding(), i.ftz()), self.place_in_quad());
                let sum = self.swizzled_add(mode, [a, b], i.signs(), place);
                if self.quad.is_awake {
                    self.note_swizzled_add(sum, mode, [a, b], i.signs());
                }
                sum
            }
        };
        self.finish_single(i.d(), i.cc(), sum);
    }

    /// `signs` has two bits for each place in the quad, place 0 highest: a + b, b - a, a - b, or b.
    pub(super) fn swizzled_add(
        &mut self,
        mode: FloatMode,
        [a, b]: [Value; 2],
        signs: u32,
        place: Value,
    ) -> Value {
        let from_top = self.b.ixor(place, 3);
        let start = self.b.shl(from_top, 1);
        let code = self.b.uextract(signs, start, 2);
        let [negates_a, negates_b, drops_a] = [1, 2, 3].map(|wanted| self.b.ieq(code, wanted));
        let (minus_a, minus_b) = (self.b.fneg(a), self.b.fneg(b));
        let a = self.b.select(negates_a, minus_a, a);
        let (a, b) = (self.b.select(drops_a, 0, a), self.b.select(negates_b, minus_b, b));
        self.b.fadd(mode, a, b)
    }

    /// The difference between `own` and `swapped`, its copy from the next lane, is a derivative.
    fn derivative(&mut self, swapped: Value, own: Value, signs: u32) -> Option<Value> {
        let swap = self.b.inst(swapped);
        if swap.op != Op::QuadSwap || swap.args[0] != own || !self.b.optimizes() {
            return None;
        }
        let &(_, forward, op) = DERIVATIVES.iter().find(|&&(mask, forward, _)| {
            swap.imm == mask && [forward, forward ^ 0xff].contains(&signs)
        })?;
        self.b.note(Rewrite::Derivative);
        let derivative = self.b.op(op, [own]);
        Some(if signs == forward { derivative } else { self.b.fneg(derivative) })
    }

    pub(super) fn bar(&mut self, i: views::Bar) -> Lifted {
        let mode = i.mode()?;
        require_stage(
            self.stage == Stage::Compute
                || self.stage == Stage::TessControl
                    && mode != BarrierMode::Reduce
                    && mode != BarrierMode::Scan,
        )?;
        let names_threads = !matches!(i.threads(), Source::Imm(0) | Source::Reg(Reg::ZERO));
        if names_threads || matches!(mode, BarrierMode::Arrive | BarrierMode::Scan) {
            self.b.report(Differences::WHOLE_BARRIER);
        }
        self.b.module_mut().interface.coherent = true;
        if !matches!(mode, BarrierMode::Reduce | BarrierMode::Scan) {
            self.b.op(Op::Barrier, []);
            return Ok(());
        }
        let (reduction, vote) = (i.reduction()?, self.pred(i.vote()));
        let counted = if reduction == Reduction::And { self.b.not(vote) } else { vote };
        let count = self.b.op(Op::BarrierCount, [counted]);
        let outcome =
            if reduction == Reduction::And { self.b.ieq(count, 0) } else { self.b.ine(count, 0) };
        let result =
            if reduction == Reduction::Count { count } else { self.b.select(outcome, u32::MAX, 0) };
        self.write(variables::barrier_count(), result);
        self.write(variables::barrier_vote(), outcome);
        Ok(())
    }

    pub(super) fn b2r(&mut self, i: views::B2r) -> Lifted {
        if i.state()? != BarrierState::Result {
            return Err(context_switch());
        }
        self.set_reg(i.d(), self.read(variables::barrier_count()));
        self.set_pred(i.p(), self.read(variables::barrier_vote()));
        Ok(())
    }

    pub(super) fn membar(&mut self, i: views::Membar) {
        let for_device = i.scope() != MemoryScope::Workgroup || self.stage != Stage::Compute;
        self.b.module_mut().interface.coherent = true;
        self.b.emit(Inst::new(Op::Fence, []).with_imm(for_device.into()));
    }
}
