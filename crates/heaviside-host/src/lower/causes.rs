//! For an explanation: which instructions give the differences that the [survey](super::survey) and the
//! back end find in a module as a whole.

use heaviside_ir::{DenormalMode, FloatMode, Function, Inst, Interface, Op, Properties, Ty, Usage};
use heaviside_types::{Concern, Differences, Features, HostProfile, Precision, SlowPath};

use super::method::{Method, is_normal_constant};
use super::survey::{DOUBLES, SINGLES};
use crate::Context;

/// This follows the choice of denormal modes, and comes before any lowering.
#[cold]
pub(crate) fn blame_arithmetic(cx: &mut Context, usage: &Usage) {
    let (profile, interface) = (cx.profile, cx.b.module().interface);
    let is_exact = cx.options.precision == Precision::Exact;
    cx.b.blame_each(usage, |function, _, inst| {
        let found = differences(function, inst, profile, &interface, is_exact);
        (!found.is_empty()).then_some(Concern::Differs(found))
    });
}

fn differences(
    function: &Function,
    inst: &Inst,
    profile: &HostProfile,
    interface: &Interface,
    is_exact: bool,
) -> Differences {
    let op = inst.op;
    let has_mode = |bits| op.is(Properties::FLOAT) && inst.float_mode().has(bits);
    let is_of_halves = op.needs_halves();
    let is_float = op.is(Properties::FLOAT | Properties::SIGN | Properties::HALVES) || is_of_halves;
    if !is_float || has_mode(FloatMode::HOST) {
        return Differences::empty();
    }
    let wanted =
        if has_mode(FloatMode::FLUSH) { DenormalMode::Flush } else { DenormalMode::Preserve };
    let lacks_mode = op.is(Properties::HALVES)
        || SINGLES.contains(&op)
            && !has_mode(FloatMode::HALVES)
            && interface.denormals_32 != wanted
        || DOUBLES.contains(&op) && interface.denormals_64 != DenormalMode::Preserve;
    let is_fma = matches!(op, Op::FFma | Op::DFma) && !has_mode(FloatMode::HALVES);
    let rounds_half = op == Op::PackHalves || op == Op::FFma && has_mode(FloatMode::HALVES);
    let has_two_zeros = matches!(op, Op::FMin | Op::FMax | Op::DMin | Op::DMax)
        && !inst.args[..2].iter().any(|&operand| is_normal_constant(function, operand));
    let preserves = match () {
        _ if is_of_halves => Features::PRESERVE_SPECIALS_16,
        _ if op.involves(Ty::F64) => Features::PRESERVE_SPECIALS_64,
        _ => Features::PRESERVE_SPECIALS_32,
    };
    let is_relaxed = (interface.relaxed || interface.contracts)
        && !(op.involves(Ty::F64) && profile.has(Features::FLOAT64));
    let is_unprotected = !profile.protects_all_floats()
        && (!profile.has(preserves)
            || op.is(Properties::EXTENDED) && (!is_exact || op.is_approximate()));
    let rows = [
        (Differences::DENORMALS, is_of_halves || !is_exact && lacks_mode),
        (
            Differences::UNFUSED_FMA,
            op == Op::HFma || !is_exact && is_fma && !profile.has(Features::FUSED_FMA),
        ),
        (
            Differences::HALF_ROUNDING,
            is_of_halves && op.is(Properties::ROUNDS) || !is_exact && rounds_half,
        ),
        (Differences::ZERO_ORDER, op == Op::HSat || !is_exact && (op == Op::FSat || has_two_zeros)),
        (Differences::TRANSCENDENTALS, op.is_approximate()),
        (Differences::NARROW_DOUBLES, op.narrowed().is_some() && !profile.has(Features::FLOAT64)),
        (Differences::SPECIAL_FLOATS, is_relaxed || is_unprotected),
        (Differences::REASSOCIATION, is_relaxed),
    ];
    rows.into_iter().filter(|row| row.1).map(|row| row.0).collect()
}

/// What a method costs, if that is more than a few operations.
pub(super) fn slow_path(op: Op, method: Method) -> Option<SlowPath> {
    use Method::*;
    match method {
        Flushing | Undirected | Narrow | OrderedZeros | RoundRaised | PackOnHost | Or => None,
        Integers if op.is(Properties::SIGN) || op == Op::Select => None,
        Integers if !op.is(Properties::FLOAT) && !op.involves(Ty::F64) => {
            Some(SlowPath::SoftIntegers)
        }
        Integers | FlushedProduct | FmaThroughDoubles | FmaInSingles | HalfFma | RoundMagnitude
        | PackToNearest | UnpackDenormals => Some(SlowPath::SoftFloat),
    }
}
