//! Packed halves, computed as 32-bit floats and rounded to halves after every instruction. Where the
//! host has halves, an instruction that has no 32-bit operand or result is [a vector](super::half_vector).

use heaviside_ir::{Comparison, FloatMode, Op, Value};
use heaviside_isa::modifiers::{Denormals, FloatCompare, HalfOutput, HalfSwizzle};
use heaviside_isa::{Reg, Source, views};
use heaviside_types::{Differences, Precision};

use super::float::{ANY_DENORMALS, comparison, flushing};
use crate::fault::Lifted;
use crate::lifter::Lifter;

const HALF_ONE: u32 = 0x3c00;
/// The only NaN that the guest makes.
const HALF_NAN: u32 = 0x7fff;
const EXPONENTS: u32 = 0x7c00_7c00;
const SIGNS: u32 = 0x8000_8000;

/// An operand, as the instruction names it.
#[derive(Clone, Copy)]
pub(super) struct Operand {
    pub(super) source: Source,
    pub(super) swizzle: HalfSwizzle,
    pub(super) abs: bool,
    pub(super) neg: bool,
}

impl Operand {
    /// Whether it is one 32-bit float, for both halves.
    fn is_single(&self) -> bool {
        self.swizzle == HalfSwizzle::F32 || matches!(self.source, Source::Cbuf(_))
    }
}

/// The first two operands, with their swizzles and signs.
macro_rules! half_operands {
    ($i:ident) => {
        [
            Operand {
                source: Source::Reg($i.a()),
                swizzle: $i.swizzle_a(),
                abs: $i.abs_a(),
                neg: $i.neg_a(),
            },
            Operand { source: $i.b(), swizzle: $i.swizzle_b(), abs: $i.abs_b(), neg: $i.neg_b() },
        ]
    };
}

/// Where and how a result is written.
#[derive(Clone, Copy)]
struct Destination {
    d: Reg,
    output: HalfOutput,
    flush: bool,
    sat: bool,
}

/// The words whose NaNs have been made the guest's, in order, each with the word that it came from.
/// Arithmetic takes any NaN and so reads that one, and within a chain of it the replacement is dead.
#[derive(Debug, Default)]
pub(crate) struct ReplacedNans(Vec<(Value, Value)>);

impl ReplacedNans {
    pub(crate) fn clear(&mut self) {
        self.0.clear();
    }

    pub(super) fn original(&self, word: Value) -> Value {
        self.0.binary_search_by_key(&word, |it| it.0).map_or(word, |place| self.0[place].1)
    }
}

impl Lifter<'_, '_> {
    /// Makes zeros of the denormal halves in a word. No host has a mode for that.
    fn flushed_halves(&mut self, word: Value, flush: bool) -> Value {
        if !flush {
            return word;
        }
        if self.options.precision != Precision::Exact {
            self.b.report(Differences::DENORMALS);
            return word;
        }
        // An exponent other than zero carries into the sign's place.
        let exponents = self.b.iand(word, EXPONENTS);
        let carried = self.b.iadd(exponents, EXPONENTS);
        let normal = self.b.iand(carried, SIGNS);
        let magnitudes = self.bits_below(normal);
        let kept = self.b.ior(magnitudes, SIGNS);
        self.b.iand(word, kept)
    }

    /// The magnitude bits of each half whose sign bit is set.
    fn bits_below(&mut self, signs: Value) -> Value {
        let ones = self.b.ushr(signs, 15);
        self.b.isub(signs, ones)
    }

    /// Replaces each NaN in a word by the guest's. A host makes any NaN that it likes.
    fn with_guest_nans(&mut self, word: Value) -> Value {
        // A magnitude above infinity's carries into the sign's place.
        let magnitudes = self.b.iand(word, !SIGNS);
        let carried = self.b.iadd(magnitudes, !(SIGNS | EXPONENTS));
        let nans = self.b.iand(carried, SIGNS);
        let (filling, signed) = (self.bits_below(nans), self.b.ior(word, nans));
        let filled = self.b.ior(signed, filling);
        let replaced = self.b.ixor(filled, nans);
        self.note_replacement(replaced, word)
    }

    /// The same for a word whose only half was rounded from `value`.
    pub(super) fn with_guest_nan(&mut self, word: Value, value: Value) -> Value {
        let is_nan = self.b.fcmp(ANY_DENORMALS, Comparison::UNORDERED, value, value);
        let replaced = self.b.select(is_nan, HALF_NAN, word);
        self.note_replacement(replaced, word)
    }

    fn note_replacement(&mut self, replaced: Value, original: Value) -> Value {
        let known = &mut self.replaced_nans.0;
        let is_new = known.last().is_none_or(|last| last.0 < replaced);
        if is_new && self.b.optimizes() && self.b.as_word(replaced).is_none() {
            known.push((replaced, original));
        }
        replaced
    }

    /// The low or the high half of a word, as a float. It looks through a merge.
    pub(super) fn half_of(&mut self, word: Value, high: bool, flush: bool) -> Value {
        let inst = self.b.inst(word);
        let (word, high) = match (inst.op, inst.mods, inst.imm, high) {
            (Op::Insert, 0, 16, false) | (Op::Insert, 16, 16, true) => (inst.args[1], false),
            _ => (word, high),
        };
        let word = match self.context().computes_in_halves() {
            true => self.vector_of(word),
            false => self.replaced_nans.original(word),
        };
        let word = self.flushed_halves(word, flush);
        self.b.unpack_halves(word)[usize::from(high)]
    }

    /// The value that an operand gives to the low or the high half of the result.
    fn half(&mut self, operand: Operand, high: bool, flush: bool) -> Value {
        let word = self.source(operand.source);
        let value = match operand.swizzle {
            _ if operand.is_single() => word,
            HalfSwizzle::Pair => self.half_of(word, high, flush),
            swizzle => self.half_of(word, swizzle == HalfSwizzle::High, flush),
        };
        self.signed_float(value, operand.abs, operand.neg)
    }

    /// Two floats as a word of halves, of which a NaN may be any.
    pub(super) fn rounded_halves(&mut self, mode: FloatMode, halves: [Value; 2]) -> Value {
        if !mode.has(FloatMode::ROUNDING) && self.context().computes_in_halves() {
            return self.b.op(Op::HPack, halves);
        }
        self.b.pack_halves(mode, halves[0], halves[1])
    }

    /// The same, rounded to nearest and with the guest's NaN.
    pub(super) fn guest_halves(&mut self, halves: [Value; 2]) -> Value {
        let word = self.rounded_halves(FloatMode::IEEE, halves);
        if self.b.inst(word).op == Op::HPack { self.with_guest_nans(word) } else { word }
    }

    /// Whether an instruction with these operands reads them as vectors.
    fn are_vectors(&mut self, operands: &[Operand]) -> bool {
        self.context().computes_in_halves() && !operands.iter().any(Operand::is_single)
    }

    /// Computes those halves that are written, by an operation on singles or by one on vectors.
    fn halfwise<const N: usize>(
        &mut self,
        to @ Destination { output, flush, sat, .. }: Destination,
        operands: [Operand; N],
        operation: impl Fn(&mut Self, FloatMode, [Value; N]) -> Value,
        on_vectors: impl Fn(&mut Self, [Value; N]) -> Value,
    ) {
        if output != HalfOutput::F32 && self.are_vectors(&operands) {
            let only = (output != HalfOutput::Pair).then_some(output == HalfOutput::MergeHigh);
            let vectors = operands.map(|operand| self.vector(operand, only));
            let result = on_vectors(self, vectors);
            let result = if sat { self.b.op(Op::HSat, [result]) } else { result };
            return self.write_halves(to, result, None);
        }
        let mode = match (operands.iter().any(Operand::is_single), output) {
            (true, _) => flushing(flush),
            (false, HalfOutput::F32) => FloatMode::IEEE,
            (false, _) => FloatMode::IEEE.with(FloatMode::HALVES),
        };
        let mut result = |high| {
            let values = operands.map(|operand| self.half(operand, high, flush));
            let value = operation(self, mode, values);
            self.saturated(mode, sat, value)
        };
        let halves = match output {
            HalfOutput::F32 => {
                let single = result(false);
                return self.set_reg(to.d, single);
            }
            HalfOutput::Pair => [result(false), result(true)],
            _ => [result(output == HalfOutput::MergeHigh), Value::ZERO],
        };
        let packed = self.rounded_halves(FloatMode::IEEE, halves);
        self.write_halves(to, packed, (output != HalfOutput::Pair).then_some(halves[0]));
    }

    /// Writes a pair, or merges its low half. That may have been rounded from a `single`.
    fn write_halves(&mut self, to: Destination, packed: Value, single: Option<Value>) {
        let Destination { d, output, flush, sat } = to;
        let packed = self.flushed_halves(packed, flush);
        let packed = match single {
            _ if sat => packed,
            None => self.with_guest_nans(packed),
            Some(single) => self.with_guest_nan(packed, single),
        };
        let word = match output {
            HalfOutput::MergeLow => self.b.insert(self.reg(d), packed, 0, 16),
            HalfOutput::MergeHigh => self.b.insert(self.reg(d), packed, 16, 16),
            _ => packed,
        };
        self.set_reg(d, word);
    }

    pub(super) fn hadd2(&mut self, i: views::Hadd2) {
        let to = Destination { d: i.d(), output: i.output(), flush: i.ftz(), sat: i.sat() };
        self.halfwise(
            to,
            half_operands!(i),
            |this, mode, [a, b]| this.float_sum(mode, a, b),
            |this, terms| this.b.op(Op::HAdd, terms),
        );
    }

    pub(super) fn hmul2(&mut self, i: views::Hmul2) -> Lifted {
        let denormals = i.denormals()?;
        let flush = denormals != Denormals::Keep;
        let to = Destination { d: i.d(), output: i.output(), flush, sat: i.sat() };
        self.halfwise(
            to,
            half_operands!(i),
            |this, mode, factors| this.float_product(mode, denormals, factors, None),
            |this, factors| this.vector_product(denormals, factors, None),
        );
        Ok(())
    }

    pub(super) fn hfma2(&mut self, i: views::Hfma2) -> Lifted {
        let denormals = i.denormals()?;
        let operands = [
            (Source::Reg(i.a()), i.swizzle_a(), false),
            (i.b(), i.swizzle_b(), i.neg_b()),
            (i.c(), i.swizzle_c(), i.neg_c()),
        ];
        self.halfwise(
            Destination {
                d: i.d(),
                output: i.output(),
                flush: denormals != Denormals::Keep,
                sat: i.sat(),
            },
            operands.map(|(source, swizzle, neg)| Operand { source, swizzle, abs: false, neg }),
            |this, mode, [a, b, c]| this.float_product(mode, denormals, [a, b], Some(c)),
            |this, [a, b, c]| this.vector_product(denormals, [a, b], Some(c)),
        );
        Ok(())
    }

    /// The verdicts on the low and on the high halves.
    fn compare_halves(
        &mut self,
        operands: [Operand; 2],
        compare: FloatCompare,
        flush: bool,
    ) -> [Value; 2] {
        if self.are_vectors(&operands) {
            return [false, true].map(|high| {
                let [a, b] = operands.map(|operand| self.vector(operand, Some(high)));
                self.b.compare(Op::HCmp, FloatMode::IEEE, comparison(compare), a, b)
            });
        }
        let is_narrow = !operands.iter().any(Operand::is_single);
        let mode =
            if is_narrow { FloatMode::IEEE.with(FloatMode::HALVES) } else { flushing(flush) };
        [false, true].map(|high| {
            let [a, b] = operands.map(|operand| self.half(operand, high, flush));
            self.b.fcmp(mode, comparison(compare), a, b)
        })
    }

    pub(super) fn hset2(&mut self, i: views::Hset2) -> Lifted {
        let (verdicts, op) =
            (self.compare_halves(half_operands!(i), i.compare(), i.ftz()), i.combine()?);
        let [low, high] = verdicts.map(|verdict| self.combined(verdict, op, i.with()));
        let yes = if i.bf() { HALF_ONE } else { 0xffff };
        let (low, high) = (self.b.select(low, yes, 0), self.b.select(high, yes << 16, 0));
        let word = self.b.ior(low, high);
        self.set_reg(i.d(), word);
        Ok(())
    }

    pub(super) fn hsetp2(&mut self, i: views::Hsetp2) -> Lifted {
        let (verdicts, op) =
            (self.compare_halves(half_operands!(i), i.compare(), i.ftz()), i.combine()?);
        let [mut p, mut q] = verdicts.map(|verdict| self.combined(verdict, op, i.with()));
        if i.h_and() {
            p = self.b.and(p, q);
            q = self.b.not(p);
        }
        self.set_pred(i.p(), p);
        self.set_pred(i.q(), q);
        Ok(())
    }
}
