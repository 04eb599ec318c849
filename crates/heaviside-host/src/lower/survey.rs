//! What every shader pays: the choice of denormal modes, the report of differences, and the question
//! whether anything needs lowering.
//!
//! [`Usage::seen`] answers all three for a common shader. The instructions are only read if it shows
//! both denormal modes, or an operation that may need a [`Method`](super::method::Method).

use heaviside_ir::{Demand, DenormalMode, FloatMode, Function, Inst, Op, Size, Usage, Value};
use heaviside_types::{DenormalControl, Differences, Features, Precision, Quirks};

use super::method::{FROM_INTEGERS, Host, NARROWED, is_normal_constant};
use crate::Context;

/// The operations that are as accurate as the host makes them.
const APPROXIMATE: [Op; 8] =
    [Op::FDiv, Op::FRcp, Op::FRsq, Op::FSqrt, Op::FExp2, Op::FLog2, Op::FSin, Op::FCos];
/// The other operations in which a 32-bit denormal can matter, apart from rounding to an integer.
const SINGLES: [Op; 10] = {
    use Op::*;
    [FAdd, FSub, FMul, FFma, FMin, FMax, FSat, FCmp, FToD, DToF]
};
/// The operations in which a 64-bit denormal can matter.
const DOUBLES: [Op; 11] = {
    use Op::*;
    [DAdd, DMul, DFma, DNeg, DAbs, DMin, DMax, DRound, DCmp, DRcp, DRsq]
};
const HALVES: [Op; 2] = [Op::PackHalves, Op::UnpackHalves];
/// The operations that become extended instructions, which `SignedZeroInfNanPreserve` does not cover.
/// Exact precision lowers these.
const EXTENDED: [Op; 10] = {
    use Op::*;
    [FFma, FMin, FMax, FSat, FAbs, FRound, DFma, DRound, PackHalves, UnpackHalves]
};
/// Those too, which a host without doubles computes from integers.
const EXTENDED_DOUBLES: [Op; 3] = [Op::DMin, Op::DMax, Op::DAbs];
/// Those that it cannot lower.
const EXTENDED_FUNCTIONS: [Op; 7] =
    [Op::FRsq, Op::FSqrt, Op::FExp2, Op::FLog2, Op::FSin, Op::FCos, Op::DRsq];
/// The remaining operations that read or make 64 bits.
const LONGS: [Op; 30] = {
    use Op::*;
    [
        LAdd, LSub, LMul, LSign, LUDiv, LURem, LUDivRem, LSDiv, LSRem, LSMod, LShl, LUShr, LSShr,
        LEq, LULt, LSLt, FToD, DToF, DToS, DToU, FToLS, FToLU, DToLS, DToLU, SToD, UToD, LSToF,
        LUToF, LSToD, LUToD,
    ]
};

/// The union of [`Usage::seen`] over some operations.
#[derive(Clone, Copy)]
struct Seen(u16);

impl Seen {
    #[inline(always)]
    fn of<const N: usize>(usage: &Usage, ops: [Op; N]) -> Self {
        Self(ops.iter().fold(0, |all, &op| all | usage.seen[op as usize]))
    }

    fn any(self) -> bool {
        self.0 != 0
    }

    fn any_with(self, bits: u8) -> bool {
        self.0 as u8 & bits != 0
    }

    fn any_without(self, bits: u8) -> bool {
        (self.0 >> 8) as u8 & bits != 0
    }
}

/// Settles the module's denormal modes, reports its differences, and says whether the pass must run.
pub(crate) fn has_work(cx: &mut Context, usage: &Usage) -> bool {
    let (profile, is_exact) = (cx.profile, cx.options.precision == Precision::Exact);
    let approximate = Seen::of(usage, APPROXIMATE);
    let singles = Seen(Seen::of(usage, SINGLES).0 | approximate.0);
    let (doubles, halves) = (Seen::of(usage, DOUBLES), Seen::of(usage, HALVES));

    let mut differences = Differences::empty();
    let denormals_differ = request_denormal_modes(cx, usage, singles, doubles);
    if approximate.any_without(FloatMode::HOST) || Seen::of(usage, [Op::DRcp, Op::DRsq]).any() {
        differences |= Differences::TRANSCENDENTALS;
    }
    let has_doubles = profile.has(Features::FLOAT64);
    if !has_doubles && Seen::of(usage, NARROWED).any() {
        differences |= Differences::NARROW_DOUBLES;
    }
    if !profile.protects_all_floats() {
        let mut extended = Seen::of(usage, EXTENDED_FUNCTIONS);
        if !is_exact {
            extended.0 |= Seen::of(usage, EXTENDED).0;
            extended.0 |= if has_doubles { Seen::of(usage, EXTENDED_DOUBLES).0 } else { 0 };
        }
        differences.set(Differences::SPECIAL_FLOATS, extended.any_without(FloatMode::HOST));
    }
    if !is_exact {
        differences
            .set(Differences::ZERO_ORDER, may_compare_zeros(cx.b.function(), usage, has_doubles));
        let fmas = Seen::of(usage, [Op::FFma, Op::DFma]);
        let may_split = fmas.any_without(FloatMode::HOST) && fmas.any_without(FloatMode::HALVES);
        let rounds_halves = usage.has_without(Op::PackHalves, FloatMode::HOST)
            || usage.has_with(Op::FFma, FloatMode::HALVES);
        differences.set(Differences::DENORMALS, denormals_differ || halves.any());
        differences.set(Differences::UNFUSED_FMA, may_split && !profile.has(Features::FUSED_FMA));
        differences.set(Differences::HALF_ROUNDING, rounds_halves);
    }
    cx.b.report(differences);

    let lacks_longs = !profile.has(Features::INT64 | Features::FLOAT64)
        && (Seen::of(usage, LONGS).any() || usage.has_with(Op::Select, Size::B64 as u8));
    let may_sum_halves = profile.quirks.contains(Quirks::SUM_OF_HALVES)
        && usage.has(Op::Shl)
        && Seen::of(usage, [Op::UShr, Op::UExtract]).any();
    let is_directed =
        Seen(singles.0 | Seen::of(usage, FROM_INTEGERS).0).any_with(FloatMode::ROUNDING);
    if !(is_exact || is_directed || doubles.any() || halves.any() || lacks_longs || may_sum_halves)
    {
        return false;
    }
    let (host, function) = (Host::new(cx), cx.b.function());
    function.iter().any(|(value, inst)| {
        usage.is_live(value) && host.method(function, inst, |_| false).is_some()
    })
}

/// Whether a saturation may meet -0, or a minimum or a maximum two zeros.
fn may_compare_zeros(function: &Function, usage: &Usage, has_doubles: bool) -> bool {
    let has_two_zeros = |(value, inst): (Value, &Inst)| {
        (matches!(inst.op, Op::FMin | Op::FMax)
            || has_doubles && matches!(inst.op, Op::DMin | Op::DMax))
            && usage.is_live(value)
            && !inst.float_mode().has(FloatMode::HOST)
            && !inst.args[..2].iter().any(|&operand| is_normal_constant(function, operand))
    };
    let extremes = Seen::of(usage, [Op::FMin, Op::FMax, Op::DMin, Op::DMax]);
    usage.has_without(Op::FSat, FloatMode::HOST)
        || extremes.any_without(FloatMode::HOST) && function.iter().any(has_two_zeros)
}

/// Requests denormal modes, unless the module names its own. Says whether some operation is left
/// without its mode.
#[inline(always)]
fn request_denormal_modes(cx: &mut Context, usage: &Usage, singles: Seen, doubles: Seen) -> bool {
    let singles = Seen(singles.0 | Seen::of(usage, [Op::FRound]).0);
    let (some_flush, some_keep) =
        (singles.any_with(FloatMode::FLUSH), singles.any_without(FloatMode::FLUSH));
    let [flushing, keeping] = if some_keep && singles.any_with(FloatMode::FLUSH | INDIFFERENT) {
        count_modes(cx.b.function(), usage)
    } else {
        [some_flush.into(), some_keep.into()]
    };
    let (profile, interface) = (cx.profile, &mut cx.b.module_mut().interface);
    let request = |mode: &mut DenormalMode, wanted: DenormalMode, control: DenormalControl| {
        let is_offered = profile.denormals.contains(control)
            && !profile.quirks.contains(Quirks::BROKEN_FLOAT_CONTROLS);
        if is_offered && *mode == DenormalMode::Host {
            *mode = wanted;
        }
    };
    // Flushing by hand is cheap and sure, and keeping by hand is dear.
    let prefers_keeping = cx.options.precision == Precision::Exact
        && profile.denormals.contains(DenormalControl::PRESERVE_32);
    if keeping > flushing || (prefers_keeping && flushing > 0) {
        request(&mut interface.denormals_32, DenormalMode::Preserve, DenormalControl::PRESERVE_32);
    } else if flushing > 0 {
        request(&mut interface.denormals_32, DenormalMode::Flush, DenormalControl::FLUSH_32);
    }
    let has_doubles = doubles.any() && profile.has(Features::FLOAT64);
    if has_doubles {
        request(&mut interface.denormals_64, DenormalMode::Preserve, DenormalControl::PRESERVE_64);
    }
    (flushing > 0 && interface.denormals_32 != DenormalMode::Flush)
        || (keeping > 0 && interface.denormals_32 != DenormalMode::Preserve)
        || (has_doubles && interface.denormals_64 != DenormalMode::Preserve)
}

/// The modes of operations that hold whatever the host does with denormals.
const INDIFFERENT: u8 = FloatMode::HALVES | FloatMode::HOST;

/// How many operations flush 32-bit denormals, and how many keep them.
fn count_modes(function: &Function, usage: &Usage) -> [u32; 2] {
    // Masks and a sum leave no branch to mispredict. Those that keep are counted in the high half.
    const OP_MASKS: [u64; Op::ALL.len()] = {
        let (mut masks, mut index) = ([0; _], 0);
        while index < SINGLES.len() {
            masks[SINGLES[index] as usize] = u64::MAX;
            masks[APPROXIMATE[index % APPROXIMATE.len()] as usize] = u64::MAX;
            index += 1;
        }
        masks[Op::FRound as usize] = u64::MAX;
        masks
    };
    const DEMAND_MASKS: [u64; Demand::all().bits() as usize + 1] = {
        let mut masks = [u64::MAX; _];
        masks[0] = 0;
        masks
    };
    const WEIGHTS: [u64; 256] = {
        let (mut weights, mut mods) = ([0; 256], 0);
        while mods < weights.len() {
            let mode = FloatMode(mods as u8);
            if !mode.has(INDIFFERENT) {
                weights[mods] = if mode.has(FloatMode::FLUSH) { 1 } else { 1 << 32 };
            }
            mods += 1;
        }
        weights
    };
    let weights = function.insts().iter().zip(&usage.demands).map(|(inst, demand)| {
        let is_live = DEMAND_MASKS[usize::from(demand.bits()) % DEMAND_MASKS.len()];
        WEIGHTS[usize::from(inst.mods)] & OP_MASKS[inst.op as usize] & is_live
    });
    let total: u64 = weights.sum();
    [total as u32, (total >> 32) as u32]
}
