//! 32-bit floats, and what the other formats share with them.

use heaviside_ir::{Comparison, FloatMode, Op, Rounding, Value};
use heaviside_isa::modifiers::{self, Denormals, FloatCompare, Function, Scale};
use heaviside_isa::{Reg, Source, views};
use heaviside_opt::Rewrite;
use heaviside_types::Differences;

use super::flags::FlagSource;
use crate::fault::Lifted;
use crate::lifter::Lifter;

/// The mode of a step whose result is the same whatever happens to denormals.
pub(super) const ANY_DENORMALS: FloatMode = FloatMode::IEEE.with(FloatMode::HOST);

/// The operations of one of the IR's two float formats.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Format {
    pub(super) compare: Op,
    pub(super) min: Op,
    pub(super) max: Op,
    pub(super) round: Op,
}

impl Format {
    pub(super) const SINGLE: Self =
        Self { compare: Op::FCmp, min: Op::FMin, max: Op::FMax, round: Op::FRound };
    pub(super) const DOUBLE: Self =
        Self { compare: Op::DCmp, min: Op::DMin, max: Op::DMax, round: Op::DRound };
}

/// The direction in the low two bits of any of the guest's rounding fields.
pub(super) const fn direction(code: u8) -> Rounding {
    FloatMode(code).rounding()
}

pub(super) fn float_mode(rounding: modifiers::Rounding, flush: bool) -> FloatMode {
    FloatMode::new(direction(rounding as u8), flush)
}

/// The mode of an instruction that has no rounding field.
pub(super) const fn flushing(flush: bool) -> FloatMode {
    FloatMode::new(Rounding::Nearest, flush)
}

/// The guest numbers the outcomes as the IR does.
pub(super) const fn comparison(compare: FloatCompare) -> Comparison {
    Comparison::from_bits_truncate(compare as u8)
}

/// The first two operands, read with their signs by the method `$read`.
macro_rules! signed_operands {
    ($lifter:ident.$read:ident($i:ident)) => {
        [
            $lifter.$read(heaviside_isa::Source::Reg($i.a()), $i.abs_a(), $i.neg_a()),
            $lifter.$read($i.b(), $i.abs_b(), $i.neg_b()),
        ]
    };
}
pub(super) use signed_operands;

impl Lifter<'_, '_> {
    /// An operand with its modifiers: the magnitude first, then the negation.
    pub(super) fn signed_float(&mut self, mut value: Value, abs: bool, neg: bool) -> Value {
        if abs {
            value = self.b.fabs(value);
        }
        if neg { self.b.fneg(value) } else { value }
    }

    #[inline(always)]
    pub(super) fn single(&mut self, source: Source, abs: bool, neg: bool) -> Value {
        let value = self.source(source);
        self.signed_float(value, abs, neg)
    }

    pub(super) fn float_constant(&mut self, format: Format, value: f64) -> Value {
        if format == Format::DOUBLE {
            self.b.long(value.to_bits())
        } else {
            self.b.float(value as f32)
        }
    }

    #[inline(always)]
    pub(super) fn saturated(&mut self, mode: FloatMode, sat: bool, value: Value) -> Value {
        if sat { self.b.fsat(flushing(mode.has(FloatMode::FLUSH)), value) } else { value }
    }

    #[inline]
    pub(super) fn finish_single(&mut self, d: Reg, cc: bool, result: Value) {
        if cc {
            self.set_flags(FlagSource::Float(Format::SINGLE, result));
        }
        self.set_reg(d, result);
    }

    /// Compilers move, negate and convert by adding -0, which changes no value.
    #[inline]
    pub(super) fn float_sum(&mut self, mode: FloatMode, a: Value, b: Value) -> Value {
        if !mode.has(FloatMode::FLUSH | FloatMode::ROUNDING) {
            for (term, other) in [(a, b), (b, a)] {
                if self.b.as_word(term) == Some((-0f32).to_bits()) {
                    return other;
                }
            }
        }
        self.b.fadd(mode, a, b)
    }

    /// The sum of `a` and `-b`, mostly without a negation that would only be taken back.
    fn float_difference(&mut self, mode: FloatMode, a: Value, b: Value) -> Value {
        let is_move = self.b.as_word(a) == Some((-0f32).to_bits());
        if !is_move && !matches!(self.b.inst(b).op, Op::Const | Op::FNeg) && self.b.optimizes() {
            return self.b.difference(mode, a, b);
        }
        let negated = self.b.fneg(b);
        self.float_sum(mode, a, negated)
    }

    /// `a * b`, or `a * b + c`. With `FMZ`, a zero factor makes the product +0.
    #[inline(always)]
    pub(super) fn float_product(
        &mut self,
        mode: FloatMode,
        denormals: Denormals,
        mut factors: [Value; 2],
        c: Option<Value>,
    ) -> Value {
        if denormals == Denormals::Fmz && self.is_relaxed() {
            self.b.report(Differences::SPECIAL_FLOATS);
        } else if denormals == Denormals::Fmz {
            let test = flushing(mode.has(FloatMode::FLUSH));
            let [a, b] = factors.map(|factor| self.b.fcmp(test, Comparison::EQUAL, factor, 0.0));
            let vanishes = self.b.or(a, b);
            if c.is_none() {
                let product = self.b.fmul(mode, factors[0], factors[1]);
                return self.b.select(vanishes, 0, product);
            }
            factors = factors.map(|factor| self.b.select(vanishes, 0, factor));
        }
        match c {
            Some(c) => self.b.ffma(mode, factors[0], factors[1], c),
            None => self.b.fmul(mode, factors[0], factors[1]),
        }
    }

    /// Whether the stage may give up exactness for speed.
    pub(super) fn is_relaxed(&self) -> bool {
        self.b.module().interface.relaxed
    }

    /// The minimum where `min` holds, else the maximum.
    #[inline]
    pub(super) fn extreme(
        &mut self,
        format: Format,
        mode: FloatMode,
        min: Value,
        operands: [Value; 2],
    ) -> Value {
        self.choose(min, |this, min| {
            this.b.float_op(if min { format.min } else { format.max }, mode, operands)
        })
    }

    #[inline(always)]
    pub(super) fn fadd(&mut self, i: views::Fadd) {
        let (mode, negates_a) = (float_mode(i.rounding(), i.ftz()), i.neg_a());
        let a = self.single(Source::Reg(i.a()), i.abs_a(), negates_a && i.neg_b());
        let b = self.single(i.b(), i.abs_b(), false);
        let sum = match (negates_a, i.neg_b()) {
            (false, false) => self.float_sum(mode, a, b),
            (true, false) => self.float_difference(mode, b, a),
            (_, true) => self.float_difference(mode, a, b),
        };
        let result = self.saturated(mode, i.sat(), sum);
        self.finish_single(i.d(), i.cc(), result);
    }

    #[inline(always)]
    pub(super) fn fmul(&mut self, i: views::Fmul) -> Lifted {
        let denormals = i.denormals()?;
        let mode = float_mode(i.rounding(), denormals != Denormals::Keep);
        let (mut a, b) = (self.reg(i.a()), self.single(i.b(), false, i.neg_b()));
        let scale = i.scale()?;
        if scale != Scale::One {
            a = self.b.fmul(mode, a, [1f32, 0.5, 0.25, 0.125, 8.0, 4.0, 2.0][scale as usize]);
        }
        let product = self.float_product(mode, denormals, [a, b], None);
        let result = self.saturated(mode, i.sat(), product);
        self.finish_single(i.d(), i.cc(), result);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn ffma(&mut self, i: views::Ffma) -> Lifted {
        let denormals = i.denormals()?;
        let mode = float_mode(i.rounding(), denormals != Denormals::Keep);
        // Either factor can carry the product's sign, and a constant does so for nothing.
        let (a, b) = (self.reg(i.a()), self.single(i.b(), false, i.neg_a() != i.neg_b()));
        let c = self.single(i.c(), false, i.neg_c());
        let sum = self.float_product(mode, denormals, [a, b], Some(c));
        let result = self.saturated(mode, i.sat(), sum);
        self.finish_single(i.d(), i.cc(), result);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn fmnmx(&mut self, i: views::Fmnmx) {
        let (operands, min) = (signed_operands!(self.single(i)), self.pred(i.min()));
        let result = self.extreme(Format::SINGLE, flushing(i.ftz()), min, operands);
        self.finish_single(i.d(), i.cc(), result);
    }

    pub(super) fn fset(&mut self, i: views::Fset) -> Lifted {
        let [a, b] = signed_operands!(self.single(i));
        let verdict = self.b.fcmp(flushing(i.ftz()), comparison(i.compare()), a, b);
        let verdict = self.combined(verdict, i.combine()?, i.with());
        self.finish_verdict(i.d(), i.cc(), i.bf(), verdict);
        Ok(())
    }

    pub(super) fn fsetp(&mut self, i: views::Fsetp) -> Lifted {
        let [a, b] = signed_operands!(self.single(i));
        let verdict = self.b.fcmp(flushing(i.ftz()), comparison(i.compare()), a, b);
        self.set_opposites([i.p(), i.q()], verdict, i.combine()?, i.with());
        Ok(())
    }

    pub(super) fn fcmp(&mut self, i: views::Fcmp) {
        let (a, b, c) = (self.reg(i.a()), self.source(i.b()), self.source(i.c()));
        let first = self.b.fcmp(flushing(i.ftz()), comparison(i.compare()), c, 0.0);
        let result = self.b.select(first, a, b);
        self.set_reg(i.d(), result);
    }

    /// The quick division holds while the operands and the quotient stay clear of the format's ends.
    pub(super) fn fchk(&mut self, i: views::Fchk) -> Lifted {
        const BIAS: i32 = 127;
        i.check()?;
        let [a, b] = [self.reg(i.a()), self.source(i.b())].map(|word| self.b.uextract(word, 23, 8));
        let quotient = self.b.isub(a, b);
        let ranges =
            [(a, BIAS - 102, BIAS + 127), (b, BIAS - 125, BIAS + 124), (quotient, -124, 126)];
        let slow = ranges.into_iter().fold(Value::FALSE, |slow, (exponent, lowest, highest)| {
            let place = self.b.isub(exponent, lowest as u32);
            let outside = self.b.ult((highest - lowest) as u32, place);
            self.b.or(slow, outside)
        });
        self.set_pred(i.p(), slow);
        Ok(())
    }

    /// The host's functions reduce their own arguments.
    pub(super) fn rro(&mut self, i: views::Rro) {
        let value = self.single(i.b(), i.abs_b(), i.neg_b());
        self.b.note(Rewrite::RangeReduction);
        self.set_reg(i.d(), value);
    }

    #[inline(always)]
    pub(super) fn mufu(&mut self, i: views::Mufu) -> Lifted {
        let a = self.single(Source::Reg(i.a()), i.abs_a(), i.neg_a());
        let op = match i.function()? {
            Function::Cos => Op::FCos,
            Function::Sin => Op::FSin,
            Function::Ex2 => Op::FExp2,
            Function::Lg2 => Op::FLog2,
            Function::Rcp => Op::FRcp,
            Function::Rsq => Op::FRsq,
            Function::Sqrt => Op::FSqrt,
            Function::Rcp64h => Op::DRcp,
            Function::Rsq64h => Op::DRsq,
        };
        let result = if matches!(op, Op::DRcp | Op::DRsq) {
            self.function_of_high_word(op, a, i.sat())
        } else {
            let value = self.b.float_op(op, flushing(true), [a]);
            self.saturated(flushing(true), i.sat(), value)
        };
        self.set_reg(i.d(), result);
        Ok(())
    }
}
