//! Chooses how each instruction reaches the host.

use heaviside_ir::{
    DenormalMode, FloatMode, Function, Inst, Op, Properties, Rounding, Size, Ty, Value,
};
use heaviside_opt::known;
use heaviside_types::{Features, Precision, Quirks};

use super::format::Format;
use crate::Context;

/// A way to rewrite an instruction. Each first flushes the operands that the mode flushes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Method {
    /// The host's operation, with its result flushed if the mode says so.
    Flushing,
    /// The host's operation with no direction, which could not change its result. A rounding to an
    /// integer keeps its own.
    Undirected,
    /// 32-bit integer operations alone.
    Integers,
    /// The host's operation on singles, in place of doubles.
    Narrow,
    /// The host's product, flushed only if it rounds to a denormal.
    FlushedProduct,
    /// A multiply-add of singles, computed in doubles.
    FmaThroughDoubles,
    /// The same, computed in singles.
    FmaInSingles,
    /// A multiply-add of halves, computed in singles.
    HalfFma,
    /// The host's minimum or maximum, with -0 below +0.
    OrderedZeros,
    /// The host's floor or ceiling, of a normal number in place of a denormal.
    RoundRaised,
    /// Rounding of a double's magnitude to an integer, without `RoundEven` or `Trunc`.
    RoundMagnitude,
    /// The host's packing of halves, with the guest's NaN.
    PackOnHost,
    /// Packing of halves to nearest even.
    PackToNearest,
    /// Unpacking of halves that keeps denormal ones.
    UnpackDenormals,
    /// An OR in place of a sum that has no carries.
    Or,
}

/// What the choice depends on.
#[derive(Clone, Copy, Debug)]
pub(super) struct Host {
    pub(super) is_exact: bool,
    /// Whether precision is exact, and the host's extended instructions may lose a zero's sign, an
    /// infinity or a NaN.
    pub(super) guards_specials: bool,
    features: Features,
    quirks: Quirks,
    denormals_32: DenormalMode,
    denormals_64: DenormalMode,
}

impl Host {
    /// The host, in the denormal modes that the module requests.
    pub(super) fn new(cx: &Context) -> Self {
        let interface = &cx.b.module().interface;
        let is_exact = cx.options.precision == Precision::Exact;
        Self {
            is_exact,
            guards_specials: is_exact && !cx.profile.protects_all_floats(),
            features: cx.profile.features,
            quirks: cx.profile.quirks,
            denormals_32: interface.denormals_32,
            denormals_64: interface.denormals_64,
        }
    }

    fn lacks(&self, feature: Features) -> bool {
        !self.features.contains(feature)
    }

    /// The method for `inst`, or `None` if it stays. `is_clean` knows values that are not denormal.
    pub(super) fn method(
        &self,
        function: &Function,
        inst: &Inst,
        is_clean: impl Fn(Value) -> bool,
    ) -> Option<Method> {
        let op = inst.op;
        match op {
            Op::IAdd => {
                let is_broken = self.quirks.contains(Quirks::SUM_OF_HALVES);
                (is_broken && is_sum_of_halves(function, inst)).then_some(Method::Or)
            }
            Op::Select => (inst.size() == Some(Size::B64) && self.lacks(Features::INT64))
                .then_some(Method::Integers),
            Op::UnpackHalves => self.is_exact.then_some(Method::UnpackDenormals),
            _ if self.lacks(Features::INT64) && op.involves(Ty::I64) => Some(Method::Integers),
            _ if self.lacks(Features::FLOAT64) && op.involves(Ty::F64) => {
                Some(if op.narrowed().is_some() { Method::Narrow } else { Method::Integers })
            }
            _ if op.is(Properties::SIGN) => {
                let is_at_risk =
                    self.is_exact && !self.keeps_denormals(op) && !is_clean(inst.args[0]);
                (is_at_risk || self.guards_specials && op.is(Properties::EXTENDED))
                    .then_some(Method::Integers)
            }
            _ if !op.is(Properties::FLOAT) || inst.float_mode().has(FloatMode::HOST) => None,
            _ => self.float_method(function, inst, is_clean),
        }
    }

    fn keeps_denormals(&self, op: Op) -> bool {
        let is_single = op.involves(Ty::F32);
        (if is_single { self.denormals_32 } else { self.denormals_64 }) == DenormalMode::Preserve
    }

    fn float_method(
        &self,
        function: &Function,
        inst: &Inst,
        is_clean: impl Fn(Value) -> bool,
    ) -> Option<Method> {
        let (op, mode) = (inst.op, inst.float_mode());
        let rounds_to_integer = op.is(Properties::INTEGRAL);
        let is_directed = mode.has(FloatMode::ROUNDING) && !rounds_to_integer;
        let required = match op {
            Op::FFma if mode.has(FloatMode::HALVES) => self.is_exact.then_some(Method::HalfFma),
            _ if is_directed && op.is(Properties::ROUNDS) => Some(Method::Integers),
            Op::PackHalves if self.is_exact => Some(Method::PackToNearest),
            Op::PackHalves => Some(Method::PackOnHost),
            Op::DRound if matches!(mode.rounding(), Rounding::Nearest | Rounding::Zero) => {
                self.quirks.contains(Quirks::BROKEN_ROUND_EVEN_64).then_some(Method::RoundMagnitude)
            }
            _ if self.is_exact => self.exact_method(function, inst, is_clean),
            _ => None,
        };
        let is_guarded = rounds_to_integer && self.guards_specials;
        required.or((is_directed || is_guarded).then_some(Method::Undirected))
    }

    /// The method that gets denormals, fusing and the order of zeros right.
    fn exact_method(
        &self,
        function: &Function,
        inst: &Inst,
        is_clean: impl Fn(Value) -> bool,
    ) -> Option<Method> {
        let (op, mode) = (inst.op, inst.float_mode());
        let mut operands = inst.args.into_iter().filter_map(Value::present);
        let reads_denormals = !mode.has(FloatMode::HALVES) && !operands.clone().all(is_clean);
        let has_bound = operands.any(|operand| is_normal_constant(function, operand));
        let flushes = flushes(inst);
        let may_lose = !flushes && !mode.has(FloatMode::HALVES) && !self.keeps_denormals(op);
        let flushing =
            (flushes && self.denormals_32 != DenormalMode::Flush).then_some(Method::Flushing);
        // A host that flushes may do so before it rounds, and lose the least normal number.
        let may_flush_early = flushes && !self.keeps_denormals(op);
        let is_unfit = may_flush_early || self.lacks(Features::FUSED_FMA) || self.guards_specials;
        match op {
            Op::FFma if is_unfit && flushes && !self.lacks(Features::FLOAT64) => {
                Some(Method::FmaThroughDoubles)
            }
            Op::FFma if is_unfit && flushes => Some(Method::FmaInSingles),
            Op::FFma | Op::DFma if is_unfit => Some(Method::Integers),
            Op::FMul if may_flush_early && !has_large_factor(function, inst) => {
                Some(Method::FlushedProduct)
            }
            Op::DToF if may_flush_early => Some(Method::Integers),
            Op::FSat | Op::DMin | Op::DMax => Some(Method::Integers),
            Op::FMin | Op::FMax if self.guards_specials || may_lose && reads_denormals => {
                Some(Method::Integers)
            }
            Op::FMin | Op::FMax if !has_bound => Some(Method::OrderedZeros),
            // A denormal and a zero lie on the same side of any normal number.
            Op::FCmp | Op::DCmp if has_bound || !reads_denormals => None,
            // Vulkan does not require that a comparison flushes.
            Op::FCmp if flushes => Some(Method::Flushing),
            _ if op.is(Properties::INTEGRAL) => match mode.rounding() {
                Rounding::Down | Rounding::Up if reads_denormals && may_lose => {
                    Some(Method::RoundRaised)
                }
                Rounding::Down | Rounding::Up if reads_denormals => flushing,
                _ => None,
            },
            Op::FToD if !reads_denormals => None,
            _ if op.converts_integer() => None,
            _ if may_lose && op.is(Properties::FOLDS) => Some(Method::Integers),
            _ => flushing,
        }
    }
}

/// Whether the instruction takes 32-bit denormals for zeros.
pub(super) fn flushes(inst: &Inst) -> bool {
    let mode = inst.float_mode();
    inst.op.is(Properties::FLOAT)
        && inst.op.involves(Ty::F32)
        && mode.has(FloatMode::FLUSH)
        && !mode.has(FloatMode::HALVES | FloatMode::HOST)
}

/// The exponent field of a constant, in its place, and all its bits but the sign.
pub(super) fn constant_magnitude(function: &Function, value: Value) -> Option<(u32, u64)> {
    let bits = function.constant(value)?;
    Some(match function[value].size() {
        Some(Size::B64) => ((bits >> 32) as u32 & Format::DOUBLE.infinity(), bits << 1),
        _ => (bits as u32 & Format::SINGLE.infinity(), bits << 33),
    })
}

/// Whether `value` is a constant that is neither zero nor denormal.
pub(super) fn is_normal_constant(function: &Function, value: Value) -> bool {
    constant_magnitude(function, value).is_some_and(|(exponent, _)| exponent != 0)
}

/// Whether a factor is a constant of magnitude 1 or more, so that the product cannot underflow.
fn has_large_factor(function: &Function, product: &Inst) -> bool {
    constant_magnitude(function, product.args[1])
        .is_some_and(|(exponent, _)| exponent >= 1f32.to_bits())
}

/// Whether it adds a field of up to 16 bits to a word that was shifted up by 16.
fn is_sum_of_halves(function: &Function, sum: &Inst) -> bool {
    let [a, b, _] = sum.args;
    [(a, b), (b, a)].into_iter().any(|(high, low)| {
        matches!(known::with_constant(function, high, Op::Shl), Some((_, 16)))
            && matches!(function[low].op, Op::UShr | Op::UExtract)
            && known::upper_bound(function, low) <= u16::MAX.into()
    })
}
