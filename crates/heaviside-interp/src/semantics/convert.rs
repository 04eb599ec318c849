//! Conversions. A float passes through the widest format, and an integer through its exact value.

use heaviside_isa::modifiers::{Byte, ConvertRounding, FloatType, IntType};
use heaviside_isa::{Reg, Source, views::*};
use rustc_apfloat::ieee::{Double, Half, Quad, Single};
use rustc_apfloat::{Float, Round};

use super::soft::{Soft, direction, narrowed, round};
use super::{Outcome, extend, saturate};
use crate::Fault;
use crate::thread::{Flags, Thread};

impl Thread<'_> {
    /// Only 32-bit floats are ever flushed.
    fn float(&self, source: Source, format: FloatType, high: bool, flush: bool) -> Quad {
        let word = self.source(source);
        match (format, source) {
            // The immediate's low 16 bits, and its sign.
            (FloatType::F16, Source::Imm(_)) => {
                Half::of(word >> 12 & 0xffff | word >> 31 << 15).widened()
            }
            (FloatType::F16, _) => {
                Half::of(if high { word >> 16 } else { word & 0xffff }).widened()
            }
            (FloatType::F32, _) => Single::of(word).flushed(flush).widened(),
            (FloatType::F64, _) => Double::of(self.source64(source)).widened(),
        }
    }

    fn finish_as(&mut self, format: FloatType, d: Reg, cc: bool, value: Quad, round: Round) {
        match format {
            FloatType::F16 => self.finish_float(d, cc, narrowed::<Half>(value, round)),
            FloatType::F32 => self.finish_float(d, cc, narrowed::<Single>(value, round)),
            FloatType::F64 => self.finish_float(d, cc, narrowed::<Double>(value, round)),
        }
    }

    fn integer(&self, source: Source, format: IntType, byte: Byte, abs: bool, neg: bool) -> i128 {
        let bits = match format.bits() {
            64 => self.source64(source),
            32 => self.source(source).into(),
            16 => (self.source(source) >> (8 * (byte as u32 & 2))).into(),
            _ => (self.source(source) >> (8 * byte as u32)).into(),
        };
        let value = extend(bits.into(), format.bits(), format.is_signed());
        (if abs { value.abs() } else { value }) * if neg { -1 } else { 1 }
    }

    pub(super) fn f2f(&mut self, i: F2f) -> Outcome {
        let (to, from, round) = (i.to()?, i.from()?, direction(i.rounding() as u32));
        if let (FloatType::F16, FloatType::F64) | (FloatType::F64, FloatType::F16) = (to, from) {
            return Err(Fault::Unsupported);
        }
        // Neither flushing nor saturation works on the path of the doubles.
        let narrow = to != FloatType::F64 && from != FloatType::F64;
        let mut value =
            self.float(i.b(), from, i.high(), i.ftz() && narrow).signed(i.abs_b(), i.neg_b());
        if to == from && i.rounding() as u32 >= ConvertRounding::Round as u32 {
            value = value.round_to_integral(round).value;
        }
        self.finish_as(to, i.d(), i.cc(), value.saturated(i.sat() && narrow), round);
        Ok(())
    }

    pub(super) fn f2i(&mut self, i: F2i) -> Outcome {
        let (to, from) = (i.to(), i.from()?);
        let value = self.float(i.b(), from, i.high(), i.ftz()).signed(i.abs_b(), i.neg_b());
        let result = match to.bits() {
            64 if value.is_nan() => 1 << 63,
            32 if value.is_nan() && from == FloatType::F64 => 1 << 31,
            width => {
                let whole = value.to_i128_r(127, direction(i.rounding() as u32), &mut false).value;
                saturate(if value.is_nan() { 0 } else { whole }, width, to.is_signed())
            }
        };
        let words = to.bits().div_ceil(32);
        self.set_words(i.d(), words as u8, result as u128);
        if i.cc() {
            let sign = extend(result, 32 * words, true) < 0;
            self.flags = Flags { zero: result == 0, sign, ..Flags::default() };
        }
        Ok(())
    }

    pub(super) fn i2f(&mut self, i: I2f) -> Outcome {
        let from = i.from();
        let value = self.integer(i.b(), from, i.byte(), i.abs_b(), i.neg_b());
        // The lowest signed value is its own negation.
        let value = if from.is_signed() { extend(value, from.bits(), true) } else { value };
        self.finish_as(i.to()?, i.d(), i.cc(), Quad::from_i128(value).value, round(i.rounding()));
        Ok(())
    }

    pub(super) fn i2i(&mut self, i: I2i) -> Outcome {
        let to = i.to();
        if to.bits() == 64 || i.from().bits() == 64 {
            return Err(Fault::Unsupported);
        }
        let value = self.integer(i.b(), i.from(), i.byte(), i.abs_b(), i.neg_b());
        let result = if i.sat() {
            saturate(value, to.bits(), to.is_signed())
        } else {
            extend(value, to.bits(), false)
        };
        self.finish(i.d(), i.cc(), result as u32);
        Ok(())
    }
}
