//! Each warp operation, in terms of what the host has.

use heaviside_ir::{Inst, Op, Port, PortKind, Size, Usage, Value};
use heaviside_types::{HostProfile, Stage};

use super::exchange::{self, Scratch};
use super::{WARP_LANES, uses_warps};
use crate::Builder;
use crate::copy::Copier;

/// How a stage gets its warps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Method {
    /// From subgroups of this many lanes. Each 32 lanes of a wide one are a warp, and a narrow one
    /// is a warp whose upper lanes are inactive.
    Subgroups(u32),
    /// Each 32 threads of the workgroup are a warp, and exchange values through memory.
    Memory,
    /// Each thread is the only active lane of its warp.
    Alone,
}

impl Method {
    pub(super) fn of(profile: &HostProfile, stage: Stage) -> Self {
        let subgroups = profile.subgroups;
        match (stage, subgroups.stages >> stage.code() & 1 != 0) {
            (Stage::Compute, true) if subgroups.compute_lanes >= WARP_LANES => {
                Self::Subgroups(subgroups.compute_lanes)
            }
            (Stage::Compute, _) => Self::Memory,
            (_, true) => Self::Subgroups(subgroups.graphics_lanes),
            (_, false) => Self::Alone,
        }
    }

    /// Whether a warp lacks some of its lanes.
    pub(super) fn is_narrow(self) -> bool {
        matches!(self, Self::Alone | Self::Subgroups(..WARP_LANES))
    }
}

/// Copies instructions, and lowers those that concern warps.
#[derive(Debug)]
pub(super) struct Lanes {
    method: Method,
    pub(super) scratch: Scratch,
    /// Whether threads take their ids from their place in a subgroup. The guest's lane is its thread
    /// index modulo 32, while a host may form subgroups from any threads.
    renumbers_threads: bool,
}

impl Lanes {
    /// Builds what must come first in the function, which `counts` threads or not.
    pub(super) fn new(
        b: &mut Builder,
        profile: &HostProfile,
        method: Method,
        usage: &Usage,
        counts: bool,
    ) -> Self {
        let fills_subgroups = match (method, exchange::threads(b)) {
            (Method::Subgroups(lanes), Some(threads @ 1..=LARGEST_DIVIDEND)) => {
                threads.is_multiple_of(lanes)
            }
            _ => false,
        };
        let is_compute = b.module.interface.stage == Stage::Compute;
        Self {
            method,
            scratch: Scratch::new(b, profile, usage, method == Method::Memory, counts),
            renumbers_threads: is_compute && fills_subgroups && uses_warps(usage),
        }
    }

    /// Copies an instruction. Of the threads that run the copy, those in `mask` are active.
    pub(super) fn lower(&self, b: &mut Builder, copier: &mut Copier, value: Value, mask: Value) {
        let inst = &copier.source[value];
        let lowered = match inst.op {
            _ if !b.is_reachable() => None,
            Op::LaneId => Some(self.lane(b)),
            Op::Input if self.renumbers_threads => self.thread_id(b, Port::of(inst)),
            Op::Ballot | Op::VoteAll | Op::VoteAny | Op::Shuffle | Op::BarrierCount => {
                let inst = copier.operands(b, inst);
                Some(self.exchange(b, &inst, mask))
            }
            _ => None,
        };
        match lowered {
            Some(lowered) => copier.define(value, lowered),
            None => copier.keep(b, value),
        }
    }

    fn exchange(&self, b: &mut Builder, inst: &Inst, mask: Value) -> Value {
        let [operand, source, _] = inst.args;
        match (inst.op, self.method) {
            (Op::Shuffle, _) => self.shuffle(b, operand, source),
            (Op::BarrierCount, _) => {
                let yes = b.and(operand, mask);
                self.scratch.count(b, yes)
            }
            (Op::Ballot, _) => self.ballot(b, operand, mask),
            (_, Method::Alone) => operand,
            (Op::VoteAll, Method::Subgroups(..=WARP_LANES)) => b.op(Op::SubgroupAll, [operand]),
            (_, Method::Subgroups(..=WARP_LANES)) => b.op(Op::SubgroupAny, [operand]),
            (Op::VoteAll, _) => {
                let dissents = b.not(operand);
                let dissenters = self.ballot(b, dissents, mask);
                b.ieq(dissenters, 0)
            }
            _ => {
                let voters = self.ballot(b, operand, mask);
                b.ine(voters, 0)
            }
        }
    }

    fn lane(&self, b: &mut Builder) -> Value {
        let place = match self.method {
            Method::Subgroups(..=WARP_LANES) => return b.input(PortKind::SubgroupLane),
            Method::Subgroups(_) => b.input(PortKind::SubgroupLane),
            Method::Memory => b.input(PortKind::LocalIndex),
            Method::Alone if b.module.interface.stage != Stage::Fragment => return Value::ZERO,
            // A fragment still knows its place in its quad.
            Method::Alone => {
                let [x, y] = [0, 1].map(|axis| {
                    let coordinate = b.input(PortKind::FragCoord.at(axis));
                    b.f_to_u(coordinate)
                });
                let column = b.iand(x, 1);
                return b.insert(column, y, 1, 1);
            }
        };
        b.iand(place, WARP_LANES - 1)
    }

    fn ballot(&self, b: &mut Builder, operand: Value, mask: Value) -> Value {
        let yes = b.and(operand, mask);
        let Method::Subgroups(lanes) = self.method else {
            let lane = self.lane(b);
            if self.method == Method::Memory {
                return self.scratch.ballot(b, yes, lane);
            }
            let bit = b.shl(1, lane);
            return b.select(yes, bit, 0);
        };
        let words = b.emit_several::<4>(Inst::new(Op::SubgroupBallot, [yes]), Size::B32);
        let later_warps = (WARP_LANES..lanes).step_by(WARP_LANES as usize).zip(&words[1..]);
        later_warps.fold(words[0], |earlier, (first_lane, &word)| {
            let place = b.input(PortKind::SubgroupLane);
            let is_earlier = b.ult(place, first_lane);
            b.select(is_earlier, earlier, word)
        })
    }

    fn shuffle(&self, b: &mut Builder, value: Value, source: Value) -> Value {
        let source = match self.method {
            Method::Alone => return value,
            Method::Memory => return self.scratch.shuffle(b, value, source),
            Method::Subgroups(..=WARP_LANES) => source,
            Method::Subgroups(_) => {
                let place = b.input(PortKind::SubgroupLane);
                b.insert(place, source, 0, WARP_LANES.ilog2())
            }
        };
        b.op(Op::SubgroupShuffle, [value, source])
    }

    /// The thread's index or one of its coordinates, if that is what `port` holds.
    fn thread_id(&self, b: &mut Builder, port: Port) -> Option<Value> {
        let (Method::Subgroups(lanes), PortKind::LocalId | PortKind::LocalIndex) =
            (self.method, port.kind)
        else {
            return None;
        };
        let (subgroup, place) = (b.input(PortKind::SubgroupId), b.input(PortKind::SubgroupLane));
        let first = b.imul(subgroup, lanes);
        let index = b.iadd(first, place);
        if port.kind == PortKind::LocalIndex {
            return Some(index);
        }
        let size = b.module.interface.workgroup_size;
        let (faster, rest) = size.split_at_checked(port.index.into())?;
        let (&extent, slower) = rest.split_first()?;
        let steps = divide(b, index, faster.iter().product());
        if slower.iter().all(|&extent| extent == 1) {
            return Some(steps);
        }
        let turns = divide(b, steps, extent);
        let whole = b.imul(turns, extent);
        Some(b.isub(steps, whole))
    }
}

/// Up to here, a product with a reciprocal of twice as many bits gives the exact quotient.
const LARGEST_DIVIDEND: u32 = 1 << 10;

fn divide(b: &mut Builder, dividend: Value, divisor: u32) -> Value {
    if divisor.is_power_of_two() {
        return b.ushr(dividend, divisor.ilog2());
    }
    let one = LARGEST_DIVIDEND * LARGEST_DIVIDEND;
    let scaled = b.imul(dividend, one.div_ceil(divisor));
    b.ushr(scaled, one.ilog2())
}
