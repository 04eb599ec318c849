//! Each warp operation, in terms of what the host has.

use heaviside_ir::{Inst, Op, Port, PortKind, Size, Usage, Value};
use heaviside_opt::{Builder, Copier};
use heaviside_types::{HostProfile, Stage};

use super::exchange::Scratch;
use super::numbering::Numbering;
use super::{WARP_LANES, quads, uses_warps};
use crate::Context;

/// How a stage gets its warps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Method {
    /// From subgroups of up to this many lanes. Each 32 lanes of a wide one are a warp, and a narrow one
    /// is a warp whose upper lanes are inactive.
    Subgroups(u32),
    /// Each 32 threads of the workgroup are a warp, and exchange values through memory.
    Memory,
    /// Each thread is the only active lane of its warp.
    Alone,
}

impl Method {
    pub(super) fn of(profile: &HostProfile, stage: Stage) -> Self {
        match (stage, profile.subgroups.lanes(stage)) {
            (Stage::Compute, _) if is_narrow(profile, stage) => Self::Memory,
            (_, Some(lanes)) => Self::Subgroups(*lanes.end()),
            (_, None) => Self::Alone,
        }
    }
}

/// Whether a subgroup may be too small for a warp.
pub(super) fn is_narrow(profile: &HostProfile, stage: Stage) -> bool {
    profile.subgroups.lanes(stage).is_none_or(|lanes| *lanes.start() < WARP_LANES)
}

/// Whether a stage's quad operations must be made from derivatives.
pub(super) fn lacks_quads(profile: &HostProfile, stage: Stage) -> bool {
    stage == Stage::Fragment && !profile.subgroups.has_quads(stage)
}

/// Copies instructions, and lowers those that concern warps.
#[derive(Debug)]
pub(super) struct Lanes {
    method: Method,
    pub(super) scratch: Scratch,
    numbering: Option<Numbering>,
    lacks_quads: bool,
}

impl Lanes {
    /// Builds what must come first in the function, which `counts` threads or not.
    pub(super) fn new(cx: &mut Context, method: Method, usage: &Usage, counts: bool) -> Self {
        let stage = cx.host_stage();
        let has_subgroups = stage == Stage::Compute && method != Method::Memory;
        Self {
            method,
            numbering: (has_subgroups && uses_warps(usage)).then(|| Numbering::new(cx)).flatten(),
            scratch: Scratch::new(cx.b, cx.profile, usage, method == Method::Memory, counts),
            lacks_quads: lacks_quads(cx.profile, stage),
        }
    }

    /// Copies an instruction. Of the threads that run the copy, those in `mask` are active.
    pub(super) fn lower(&self, b: &mut Builder, copier: &mut Copier, value: Value, mask: Value) {
        let inst = &copier.source[value];
        let lowered = match inst.op {
            _ if !b.is_reachable() => None,
            Op::LaneId => Some(self.lane(b)),
            Op::Input => self.numbering.and_then(|numbering| numbering.input(b, Port::of(inst))),
            Op::QuadSwap | Op::QuadBroadcast if self.lacks_quads => {
                let inst = copier.operands(b, inst);
                Some(quads::exchange(b, &inst))
            }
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
            Method::Alone if b.module().interface.stage != Stage::Fragment => return Value::ZERO,
            // A fragment still knows its place in its quad.
            Method::Alone => {
                let [column, row] = [0, 1].map(|axis| quads::place(b, axis));
                return b.insert(column, row, 1, 1);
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
}
