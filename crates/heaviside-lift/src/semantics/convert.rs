//! Conversions. A half passes through the 32-bit float with its value.

use heaviside_ir::{Comparison, FloatMode, Op, Rounding, Value};
use heaviside_isa::modifiers::{Byte, ConvertRounding, FloatType, IntType};
use heaviside_isa::{Reg, Source, views};
use heaviside_opt::{Extent, Rewrite};
use heaviside_types::Differences;

use super::flags::FlagSource;
use super::float::{ANY_DENORMALS, Format, direction, flushing};
use super::wide::limits;
use crate::fault::{Fault, Lifted, refuse_if};
use crate::lifter::Lifter;

const fn format_of(kind: FloatType) -> Format {
    if matches!(kind, FloatType::F64) { Format::DOUBLE } else { Format::SINGLE }
}

impl Lifter<'_, '_> {
    #[inline]
    fn float_operand(
        &mut self,
        source: Source,
        kind: FloatType,
        high: bool,
        abs: bool,
        neg: bool,
    ) -> Value {
        let (word, high) = match (kind, source) {
            (FloatType::F64, _) => return self.double(source, abs, neg),
            (FloatType::F32, _) => return self.single(source, abs, neg),
            // The immediate's low 16 bits, and its sign.
            (_, Source::Imm(bits)) => (self.b.word(bits >> 12 | bits >> 31 << 15), false),
            _ => (self.source(source), high),
        };
        let value = self.half_of(word, high, false);
        self.signed_float(value, abs, neg)
    }

    /// Writes a value of the IR's format for `kind`. Only a half is still to be rounded.
    #[inline(always)]
    fn finish_as(&mut self, kind: FloatType, mode: FloatMode, d: Reg, cc: bool, value: Value) {
        match kind {
            FloatType::F64 => self.finish_double(d, cc, value),
            FloatType::F32 => self.finish_single(d, cc, value),
            FloatType::F16 => {
                let word = self.rounded_halves(mode, [value, Value::ZERO]);
                if cc {
                    let [rounded, _] = self.b.unpack_halves(word);
                    self.set_flags(FlagSource::Float(Format::SINGLE, rounded));
                }
                let word = self.with_guest_nan(word, value);
                self.set_reg(d, word);
            }
        }
    }

    pub(super) fn f2f(&mut self, i: views::F2f) -> Lifted {
        use FloatType::*;
        let (to, from) = (i.to()?, i.from()?);
        // Neither flushing nor saturation works on the path of the doubles.
        let (flush, sat) =
            (i.ftz() && from == F32 && to != F64, i.sat() && from != F64 && to != F64);
        let mode = FloatMode::new(direction(i.rounding() as u8), flush);
        let is_integral = to == from && i.rounding() as u8 >= ConvertRounding::Round as u8;
        let value = self.float_operand(i.b(), from, i.high(), i.abs_b(), i.neg_b());
        let value = match (to, from) {
            (F16, F64) | (F64, F16) => {
                return Err(Fault::invalid("halves and doubles do not convert"));
            }
            _ if is_integral => self.b.float_op(format_of(to).round, mode, [value]),
            (F64, F32) => self.b.op(Op::FToD, [value]),
            (F32, F64) => self.b.float_op(Op::DToF, mode, [value]),
            (F32, F32) if flush && !sat => self.b.fmul(flushing(true), value, 1.0),
            _ => value,
        };
        let value = self.saturated(mode, sat, value);
        // A half that was a half already is exact, and needs no direction.
        self.finish_as(to, if from == F16 { FloatMode::IEEE } else { mode }, i.d(), i.cc(), value);
        Ok(())
    }

    pub(super) fn f2i(&mut self, i: views::F2i) -> Lifted {
        let (to, from) = (i.to(), i.from()?);
        let round = format_of(from).round;
        let value = self.float_operand(i.b(), from, i.high(), i.abs_b(), i.neg_b());
        let rounded = match direction(i.rounding() as u8) {
            Rounding::Zero => value,
            Rounding::Nearest => self.b.float_op(round, ANY_DENORMALS, [value]),
            directed => {
                let mode = FloatMode::new(directed, i.ftz() && from == FloatType::F32);
                self.b.float_op(round, mode, [value])
            }
        };
        let result = self.saturated_integer(rounded, format_of(from), to);
        if to.bits() == 64 {
            self.finish_long(i.d(), i.cc(), result);
        } else {
            self.finish(i.d(), i.cc(), result);
        }
        Ok(())
    }

    /// ```text
    /// x >= highest + 1 ? highest : convert(max(x, lowest))
    /// ```
    ///
    /// The maximum takes a NaN to the lowest value, which is what several types want. Each guard is
    /// left out if `x` cannot reach it.
    fn saturated_integer(&mut self, x: Value, format: Format, to: IntType) -> Value {
        let (is_double, is_long) = (format == Format::DOUBLE, to.bits() == 64);
        let (lowest, highest) = limits(to.bits(), to.is_signed());
        let has_top_bit = is_long || to.bits() == 32 && is_double;
        let nan_is_lowest = has_top_bit == to.is_signed();

        let extent = if is_double { Extent::ANY } else { self.b.extent(x) };
        let raises = extent.low <= (lowest - 1) as f64 || extent.may_be_nan && nan_is_lowest;
        let mut guards =
            [raises, extent.high >= (highest + 1) as f64, extent.may_be_nan && !nan_is_lowest];
        if !(guards[0] && guards[1] && extent.may_be_nan) {
            self.b.note(Rewrite::BoundedConversion);
        }
        // Programs count on the ends of narrow types, and on an unsigned zero, as on a clamp.
        if self.is_relaxed() && to.bits() >= 32 {
            let kept = [raises && !to.is_signed(), false, false];
            if std::mem::replace(&mut guards, kept) != kept {
                self.b.report(Differences::UNSATURATED_INTEGERS);
            }
        }
        let [raises, lowers, tests_nan] = guards;

        let mut within = x;
        if raises {
            let floor = self.float_constant(format, lowest as f64);
            within = self.b.float_op(format.max, ANY_DENORMALS, [within, floor]);
        }
        let has_float_ceiling = to.bits() <= f32::MANTISSA_DIGITS;
        if lowers && has_float_ceiling {
            let ceiling = self.float_constant(format, highest as f64);
            within = self.b.float_op(format.min, ANY_DENORMALS, [within, ceiling]);
        }
        let ops = match (is_double, is_long) {
            (false, false) => [Op::FToU, Op::FToS],
            (false, true) => [Op::FToLU, Op::FToLS],
            (true, false) => [Op::DToU, Op::DToS],
            (true, true) => [Op::DToLU, Op::DToLS],
        };
        let mut result = self.b.op(ops[usize::from(to.is_signed())], [within]);

        let mut replace = |this: &mut Self, test: Comparison, other: Value, number: i128| {
            let applies = this.b.compare(format.compare, ANY_DENORMALS, test, x, other);
            let number =
                if is_long { this.b.long(number as u64) } else { this.b.word(number as u32) };
            result = this.b.select(applies, number, result);
        };
        if lowers && !has_float_ceiling {
            let beyond = self.float_constant(format, (highest + 1) as f64);
            replace(self, Comparison::GREATER | Comparison::EQUAL, beyond, highest);
        }
        if tests_nan {
            replace(self, Comparison::UNORDERED, x, i128::from(has_top_bit) << (to.bits() - 1));
        }
        result
    }

    fn finish_long(&mut self, d: Reg, cc: bool, result: Value) {
        let [low, high] = self.b.unpack(result);
        if cc {
            let any = self.b.ior(low, high);
            let (zero, sign) = (self.b.ieq(any, 0), self.b.slt(high, 0));
            self.set_flags(FlagSource::Given([zero, sign, Value::FALSE, Value::FALSE]));
        }
        self.set_regs(d, &[low, high]);
    }

    /// An integer of at most 32 bits, extended to a word.
    #[inline(always)]
    fn integer_operand(&mut self, source: Source, kind: IntType, byte: Byte) -> Value {
        let (word, first) = (self.source(source), 8 * byte as u32 / kind.bits() * kind.bits());
        self.field(word, (first, kind.bits()), kind.is_signed())
    }

    fn signed_word(&mut self, mut word: Value, abs: bool, neg: bool) -> Value {
        if abs {
            word = self.b.iabs(word);
        }
        if neg { self.b.ineg(word) } else { word }
    }

    pub(super) fn i2f(&mut self, i: views::I2f) -> Lifted {
        let (to, from) = (i.to()?, i.from());
        let (signed, is_long) = (from.is_signed(), from.bits() == 64);
        // A signed operand is negated within its width, so the lowest value stays as it is. An
        // unsigned one is negated as a float, which swaps up and down.
        let (abs, neg, neg_float) =
            (i.abs_b() && signed, i.neg_b() && signed, i.neg_b() && !signed);
        let rounding = direction(i.rounding() as u8);
        let first_rounding = match rounding {
            Rounding::Down if neg_float => Rounding::Up,
            Rounding::Up if neg_float => Rounding::Down,
            same => same,
        };
        let integer = if is_long {
            let words = self.source_pair(i.b());
            let [low, high] = self.signed_wide(words, abs, neg);
            self.b.pack(low, high)
        } else {
            let word = self.integer_operand(i.b(), from, i.byte());
            let word = self.signed_word(word, abs, neg);
            if abs || neg { self.field(word, (0, from.bits()), true) } else { word }
        };
        let (ops, exact_bits) = match (to == FloatType::F64, is_long) {
            (false, false) => ([Op::UToF, Op::SToF], f32::MANTISSA_DIGITS),
            (false, true) => ([Op::LUToF, Op::LSToF], f32::MANTISSA_DIGITS),
            (true, false) => ([Op::UToD, Op::SToD], f64::MANTISSA_DIGITS),
            (true, true) => ([Op::LUToD, Op::LSToD], f64::MANTISSA_DIGITS),
        };
        let mode = if from.bits() <= exact_bits {
            FloatMode::IEEE
        } else {
            FloatMode::new(first_rounding, false)
        };
        let mut value = self.b.float_op(ops[usize::from(signed)], mode, [integer]);
        if neg_float {
            // Subtracting from zero leaves no negative zero.
            value = if to == FloatType::F64 {
                let operands = [self.b.op(Op::DNeg, [value]), self.b.long(0)];
                self.b.float_op(Op::DAdd, ANY_DENORMALS, operands)
            } else {
                self.b.fsub(ANY_DENORMALS, 0, value)
            };
        }
        self.finish_as(to, FloatMode::new(rounding, false), i.d(), i.cc(), value);
        Ok(())
    }

    pub(super) fn i2i(&mut self, i: views::I2i) -> Lifted {
        let (to, from) = (i.to(), i.from());
        refuse_if(to.bits() == 64 || from.bits() == 64, "I2I has no 64-bit types")?;
        let word = self.integer_operand(i.b(), from, i.byte());
        let (abs, neg) = (i.abs_b() && from.is_signed(), i.neg_b());
        let result = if !i.sat() {
            let word = self.signed_word(word, abs, neg);
            self.field(word, (0, to.bits()), false)
        } else if abs || neg {
            let exact = self.widened(word, from.is_signed());
            let exact = self.signed_wide(exact, abs, neg);
            self.saturated_wide(exact, to.bits(), to.is_signed())
        } else {
            self.saturated_word(word, from, to)
        };
        self.finish(i.d(), i.cc(), result);
        Ok(())
    }

    fn saturated_word(&mut self, mut word: Value, from: IntType, to: IntType) -> Value {
        let [(least, most), (lowest, highest)] =
            [from, to].map(|kind| limits(kind.bits(), kind.is_signed()));
        if least < lowest {
            word = self.b.smax(word, lowest as u32);
        }
        if most > highest {
            let highest = self.b.word(highest as u32);
            word = self.b.op(if from.is_signed() { Op::SMin } else { Op::UMin }, [word, highest]);
        }
        word
    }
}
