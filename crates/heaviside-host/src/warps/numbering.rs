//! Gives each thread the id that fits its place in a subgroup.
//!
//! The guest's lane is its thread index modulo 32, while a host may form a subgroup from any threads.
//! So a thread's index comes from its subgroup and lane. That needs full subgroups, which Vulkan
//! promises from SPIR-V 1.6 on, and only if they divide the workgroup's first axis. The host is
//! therefore given a workgroup with one axis, and the guest's ids are computed from the index.

use heaviside_ir::{Port, PortKind, Value};
use heaviside_opt::Builder;
use heaviside_types::{Differences, SpirvVersion, Stage};

use super::exchange;
use crate::Context;

#[derive(Clone, Copy, Debug)]
pub(super) struct Numbering {
    /// The guest's workgroup.
    size: [u32; 3],
    index: Index,
}

/// Where a thread's index comes from.
#[derive(Clone, Copy, Debug)]
enum Index {
    /// The host's own, which fits the lanes only if the driver fills subgroups in order.
    Host,
    /// Full subgroups of this size.
    Subgroups(u32),
    /// Full subgroups of a size that the driver picks.
    VaryingSubgroups,
}

impl Numbering {
    /// Flattens the workgroup if it can, and reports it if lanes and threads may still disagree.
    pub(super) fn new(cx: &mut Context) -> Option<Self> {
        let (fewest, most) = cx.profile.subgroups.lanes(Stage::Compute)?.into_inner();
        let longest = cx.profile.stage_limits.workgroup_size[0].min(LARGEST_DIVIDEND);
        let threads = exchange::threads(cx.b).filter(|threads| (1..=longest).contains(threads));
        let is_full = cx.profile.spirv >= SpirvVersion::V1_6
            && threads.is_some_and(|threads| threads.is_multiple_of(most));
        let index = match is_full {
            true if fewest == most => Index::Subgroups(most),
            true => Index::VaryingSubgroups,
            false => Index::Host,
        };
        if !is_full && threads != Some(1) {
            cx.b.report(Differences::LANE_ORDER);
        }
        let size =
            std::mem::replace(&mut cx.b.module_mut().interface.workgroup_size, [threads?, 1, 1]);
        Some(Self { size, index })
    }

    /// The guest's value of an input, if that is not the host's.
    pub(super) fn input(self, b: &mut Builder, port: Port) -> Option<Value> {
        match port.kind {
            PortKind::LocalIndex => Some(self.index(b)),
            PortKind::LocalId => self.coordinate(b, port.index.into()),
            PortKind::WorkgroupSize => Some(b.word(*self.size.get(usize::from(port.index))?)),
            _ => None,
        }
    }

    fn index(self, b: &mut Builder) -> Value {
        let lanes = match self.index {
            Index::Host => return b.input(PortKind::LocalIndex),
            Index::Subgroups(lanes) => b.word(lanes),
            Index::VaryingSubgroups => b.input(PortKind::SubgroupSize),
        };
        let (subgroup, place) = (b.input(PortKind::SubgroupId), b.input(PortKind::SubgroupLane));
        let first = b.imul(subgroup, lanes);
        b.iadd(first, place)
    }

    fn coordinate(self, b: &mut Builder, axis: usize) -> Option<Value> {
        let (faster, rest) = self.size.split_at_checked(axis)?;
        let (&extent, slower) = rest.split_first()?;
        let index = self.index(b);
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
