//! What every shader pays: the choice of denormal modes, the report of differences, and the question
//! whether anything needs lowering.
//!
//! [`Usage::seen`] answers all three for a common shader. The instructions are only read if it shows
//! both denormal modes, or an operation that may need a [`Method`](super::method::Method).

use heaviside_ir::{
    DenormalMode, FloatMode, Function, Inst, Op, Properties, Size, Ty, Usage, Value, ops_where,
};
use heaviside_types::{DenormalControl, Differences, Features, Precision, Quirks};

use super::method::{Host, is_normal_constant};
use crate::Context;

/// The operations in which a 32-bit denormal can matter.
pub(super) const SINGLES: &[Op] = ops_where!(|op| minds_singles(op));
/// Those in which a 64-bit one can.
pub(super) const DOUBLES: &[Op] =
    ops_where!(|op| op.reads(Ty::F64) && (op.makes(Ty::F64) || op.makes(Ty::Bool)));
/// Those that read or make 64 bits.
const LONGS: &[Op] = ops_where!(|op| op.involves(Ty::I64) || op.involves(Ty::F64));
const HALVES: &[Op] = ops_where!(|op| op.is(Properties::HALVES));
const NARROWED: &[Op] = ops_where!(|op| op.narrowed().is_some());
/// Those for which a host has no direction.
const UNDIRECTED: &[Op] = ops_where!(|op| op.is(Properties::FLOAT) && !op.is(Properties::INTEGRAL));
const APPROXIMATE_SINGLES: &[Op] = ops_where!(|op| op.is_approximate() && op.makes(Ty::F32));
const APPROXIMATE_DOUBLES: &[Op] = ops_where!(|op| op.is_approximate() && op.makes(Ty::F64));
/// The extended instructions that exact precision cannot lower.
const EXTENDED_FUNCTIONS: &[Op] =
    ops_where!(|op| op.is(Properties::EXTENDED) && op.is_approximate());
const EXTENDED: &[Op] = ops_where!(|op| op.is(Properties::EXTENDED));
/// Those that remain on a host without doubles, which computes the others from integers.
const EXTENDED_WITHOUT_DOUBLES: &[Op] =
    ops_where!(|op| op.is(Properties::EXTENDED) && (!op.reads(Ty::F64) || op.narrowed().is_some()));

const fn minds_singles(op: Op) -> bool {
    op.is(Properties::FLOAT)
        && op.involves(Ty::F32)
        && !op.is(Properties::HALVES)
        && !op.converts_integer()
}

/// Settles the module's denormal modes, reports its differences, and says whether the pass must run.
pub(crate) fn has_work(cx: &mut Context, usage: &Usage) -> bool {
    let (profile, is_exact) = (cx.profile, cx.options.precision == Precision::Exact);
    let (doubles, halves) = (usage.of(DOUBLES), usage.of(HALVES));

    let mut differences = Differences::empty();
    let denormals_differ = request_denormal_modes(cx, usage, doubles.any());
    if usage.of(APPROXIMATE_SINGLES).any_without(FloatMode::HOST)
        || usage.of(APPROXIMATE_DOUBLES).any()
    {
        differences |= Differences::TRANSCENDENTALS;
    }
    let has_doubles = profile.has(Features::FLOAT64);
    if !has_doubles && usage.of(NARROWED).any() {
        differences |= Differences::NARROW_DOUBLES;
    }
    if !profile.protects_all_floats() {
        let extended = match (is_exact, has_doubles) {
            (true, _) => usage.of(EXTENDED_FUNCTIONS),
            (false, true) => usage.of(EXTENDED),
            (false, false) => usage.of(EXTENDED_WITHOUT_DOUBLES),
        };
        differences.set(Differences::SPECIAL_FLOATS, extended.any_without(FloatMode::HOST));
    }
    if !is_exact {
        differences
            .set(Differences::ZERO_ORDER, may_compare_zeros(cx.b.function(), usage, has_doubles));
        let fmas = usage.of(&[Op::FFma, Op::DFma]);
        let may_split = fmas.any_without(FloatMode::HOST) && fmas.any_without(FloatMode::HALVES);
        let rounds_halves = usage.has_without(Op::PackHalves, FloatMode::HOST)
            || usage.has_with(Op::FFma, FloatMode::HALVES);
        differences.set(Differences::DENORMALS, denormals_differ || halves.any());
        differences.set(Differences::UNFUSED_FMA, may_split && !profile.has(Features::FUSED_FMA));
        differences.set(Differences::HALF_ROUNDING, rounds_halves);
    }
    if halves.any() {
        differences |= differences_of_halves(usage);
    }
    cx.b.module_mut().interface.differences |= differences;
    if cx.b.keeps_origins {
        super::causes::blame_arithmetic(cx, usage);
    }

    let lacks_longs = !profile.has(Features::INT64 | Features::FLOAT64)
        && (usage.of(LONGS).any() || usage.has_with(Op::Select, Size::B64 as u8));
    let may_sum_halves = profile.quirks.contains(Quirks::SUM_OF_HALVES)
        && usage.has(Op::Shl)
        && usage.of(&[Op::UShr, Op::UExtract]).any();
    let is_directed = usage.of(UNDIRECTED).any_with(FloatMode::ROUNDING);
    if !(is_exact || is_directed || doubles.any() || halves.any() || lacks_longs || may_sum_halves)
    {
        return false;
    }
    let (host, function) = (Host::new(cx), cx.b.function());
    function.iter().any(|(value, inst)| {
        usage.is_live(value) && host.method(function, inst, |_| false).is_some()
    })
}

/// What arithmetic in halves leaves to the host, at any precision.
fn differences_of_halves(usage: &Usage) -> Differences {
    let rounding = ops_where!(|op| op.needs_halves() && op.is(Properties::ROUNDS));
    let rows = [
        (Differences::DENORMALS, ops_where!(|op| op.needs_halves())),
        (Differences::HALF_ROUNDING, rounding),
        (Differences::UNFUSED_FMA, &[Op::HFma]),
        (Differences::ZERO_ORDER, &[Op::HSat]),
    ];
    rows.into_iter().filter(|(_, ops)| usage.of(ops).any()).map(|row| row.0).collect()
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
    let extremes = usage.of(&[Op::FMin, Op::FMax, Op::DMin, Op::DMax]);
    usage.has_without(Op::FSat, FloatMode::HOST)
        || extremes.any_without(FloatMode::HOST) && function.iter().any(has_two_zeros)
}

/// Requests denormal modes, unless the module names its own. Says whether some operation is left
/// without its mode.
#[inline]
fn request_denormal_modes(cx: &mut Context, usage: &Usage, uses_doubles: bool) -> bool {
    let singles = usage.of(SINGLES);
    let (some_flush, some_keep) =
        (singles.any_with(FloatMode::FLUSH), singles.any_without(FloatMode::FLUSH));
    let (profile, function) = (cx.profile, cx.b.function());
    let has_modes =
        profile.denormals.intersects(DenormalControl::FLUSH_32 | DenormalControl::PRESERVE_32)
            || cx.b.module().interface.denormals_32 != DenormalMode::Host;
    let [flushing, keeping] = if some_keep && singles.any_with(FloatMode::FLUSH | INDIFFERENT) {
        let mut weights = mode_weights(function, usage);
        // With no mode to choose, it only matters whether any operation has one.
        let total =
            if has_modes { weights.sum() } else { weights.find(|&it| it != 0).unwrap_or(0) };
        [total as u32, (total >> 32) as u32]
    } else {
        [some_flush.into(), some_keep.into()]
    };
    let interface = &mut cx.b.module_mut().interface;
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
    if interface.relaxed && keeping > 0 {
        // To keep denormals, a driver scales the operand and the result of each transcendental.
        request(&mut interface.denormals_32, DenormalMode::Flush, DenormalControl::FLUSH_32);
    } else if keeping > flushing || (prefers_keeping && flushing > 0) {
        request(&mut interface.denormals_32, DenormalMode::Preserve, DenormalControl::PRESERVE_32);
    } else if flushing > 0 {
        request(&mut interface.denormals_32, DenormalMode::Flush, DenormalControl::FLUSH_32);
    }
    let has_doubles = uses_doubles && profile.has(Features::FLOAT64);
    if has_doubles {
        request(&mut interface.denormals_64, DenormalMode::Preserve, DenormalControl::PRESERVE_64);
    }
    (flushing > 0 && interface.denormals_32 != DenormalMode::Flush)
        || (keeping > 0 && interface.denormals_32 != DenormalMode::Preserve)
        || (has_doubles && interface.denormals_64 != DenormalMode::Preserve)
}

/// The modes of operations that hold whatever the host does with denormals.
const INDIFFERENT: u8 = FloatMode::HALVES | FloatMode::HOST;

/// For each instruction: 1 if it flushes 32-bit denormals, the same in the high half if it keeps them,
/// or zero. Operations come in no order that a processor could predict, so this never branches.
fn mode_weights(function: &Function, usage: &Usage) -> impl Iterator<Item = u64> {
    static WEIGHTS: [[u64; 32]; Op::ALL.len()] = {
        let (mut weights, mut index) = ([[0; _]; _], 0);
        while index < 32 * SINGLES.len() {
            let mode = FloatMode((index % 32) as u8);
            let weight = if mode.has(FloatMode::FLUSH) { 1 } else { 1 << 32 };
            weights[SINGLES[index / 32] as usize][index % 32] =
                if mode.has(INDIFFERENT) { 0 } else { weight };
            index += 1;
        }
        weights
    };
    function.insts().iter().zip(&usage.demands).map(|(inst, demand)| {
        WEIGHTS[inst.op as usize][usize::from(inst.mods) % 32] * u64::from(!demand.is_empty())
    })
}
