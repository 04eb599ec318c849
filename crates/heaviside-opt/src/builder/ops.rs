//! A method for each common operation.

use heaviside_ir::{Comparison, FloatMode, Inst, Op, Port, Properties, Size, Value};

use super::Builder;
use crate::known;

/// A value, or a number that stands for a 32-bit constant.
pub trait Operand: Copy {
    /// The value.
    fn value(self, builder: &mut Builder) -> Value;
}

impl Operand for Value {
    fn value(self, _: &mut Builder) -> Value {
        self
    }
}

impl Operand for u32 {
    fn value(self, builder: &mut Builder) -> Value {
        builder.word(self)
    }
}

impl Operand for f32 {
    fn value(self, builder: &mut Builder) -> Value {
        builder.float(self)
    }
}

// Each operation gets a copy of the simplifier in which only its own rules are left.
macro_rules! modeless_ops {
    ($($method:ident($($operand:ident),+) = $op:ident;)*) => {
        impl Builder {
            $(
                #[doc = concat!("[`Op::", stringify!($op), "`].")]
                #[inline]
                pub fn $method(&mut self, $($operand: impl Operand),+) -> Value {
                    #[inline(never)]
                    fn build(builder: &mut Builder, $($operand: Value),+) -> Value {
                        builder.pure(Inst::new(Op::$op, [$($operand),+]))
                    }
                    $(let $operand = $operand.value(self);)+
                    build(self, $($operand),+)
                }
            )*
        }
    };
}

modeless_ops! {
    not(a) = Not; and(a, b) = And; or(a, b) = Or; xor(a, b) = Xor;
    iadd(a, b) = IAdd; isub(a, b) = ISub; ineg(a) = INeg; iabs(a) = IAbs;
    imul(a, b) = IMul; umulhi(a, b) = UMulHi; smulhi(a, b) = SMulHi;
    umin(a, b) = UMin; umax(a, b) = UMax; smin(a, b) = SMin; smax(a, b) = SMax;
    inot(a) = INot; iand(a, b) = IAnd; ior(a, b) = IOr; ixor(a, b) = IXor;
    shl(a, count) = Shl; ushr(a, count) = UShr; sshr(a, count) = SShr;
    uextract(a, start, length) = UExtract; sextract(a, start, length) = SExtract;
    reverse(a) = Reverse; count_ones(a) = CountOnes;
    ufind_msb(a) = UFindMsb; sfind_msb(a) = SFindMsb;
    ieq(a, b) = IEq; ine(a, b) = INe; ult(a, b) = ULt; ule(a, b) = ULe; slt(a, b) = SLt; sle(a, b) = SLe;
    fneg(a) = FNeg; fabs(a) = FAbs; pack(low, high) = Pack;
    f_to_s(a) = FToS; f_to_u(a) = FToU; s_to_f(a) = SToF; u_to_f(a) = UToF;
}

macro_rules! float_ops {
    ($($method:ident($($operand:ident),+) = $op:ident;)*) => {
        impl Builder {
            $(
                #[doc = concat!("[`Op::", stringify!($op), "`].")]
                #[inline]
                pub fn $method(&mut self, mode: FloatMode, $($operand: impl Operand),+) -> Value {
                    let operands = [$($operand.value(self)),+];
                    self.float_op(Op::$op, mode, operands)
                }
            )*
        }
    };
}

float_ops! {
    fadd(a, b) = FAdd; fsub(a, b) = FSub; fmul(a, b) = FMul; ffma(a, b, c) = FFma;
    fdiv(a, b) = FDiv; fmin(a, b) = FMin; fmax(a, b) = FMax; fsat(a) = FSat; fround(a) = FRound;
    pack_halves(low, high) = PackHalves;
}

impl Builder {
    /// Any operation with no modifiers and at most one result.
    #[inline]
    pub fn op<const N: usize>(&mut self, op: Op, operands: [Value; N]) -> Value {
        self.emit(Inst::new(op, operands))
    }

    /// Any pure operation that takes a [`FloatMode`].
    #[inline]
    pub fn float_op<const N: usize>(
        &mut self,
        op: Op,
        mode: FloatMode,
        operands: [Value; N],
    ) -> Value {
        self.pure(Inst::new(op, operands).with_mods(mode.0))
    }

    /// [`Op::FCmp`] or [`Op::DCmp`], with any comparison.
    #[inline]
    pub fn compare(
        &mut self,
        op: Op,
        mode: FloatMode,
        test: Comparison,
        a: Value,
        b: Value,
    ) -> Value {
        if test.is_empty() || test.is_all() {
            return Value::of_bool(test.is_all());
        }
        self.pure(Inst::new(op, [a, b]).with_mods(mode.0).with_imm(test.bits().into()))
    }

    /// [`Op::FCmp`].
    #[inline]
    pub fn fcmp(
        &mut self,
        mode: FloatMode,
        test: Comparison,
        a: impl Operand,
        b: impl Operand,
    ) -> Value {
        let (a, b) = (a.value(self), b.value(self));
        self.compare(Op::FCmp, mode, test, a, b)
    }

    /// [`Op::Select`].
    #[inline]
    pub fn select(
        &mut self,
        condition: Value,
        then: impl Operand,
        otherwise: impl Operand,
    ) -> Value {
        let (then, otherwise) = (then.value(self), otherwise.value(self));
        self.select_values(condition, then, otherwise)
    }

    #[inline(never)]
    fn select_values(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        let size = self.inst(then).size().unwrap_or(Size::B32);
        let select = Inst::new(Op::Select, [condition, then, otherwise]).with_mods(size as u8);
        self.pure(select)
    }

    /// 1 for true, 0 for false.
    pub fn bool_to_word(&mut self, condition: Value) -> Value {
        self.select(condition, 1, 0)
    }

    /// [`Op::Insert`]: `base` with the low `length` bits of `field` at `start`.
    pub fn insert(
        &mut self,
        base: impl Operand,
        field: impl Operand,
        start: u32,
        length: u32,
    ) -> Value {
        let operands = [base.value(self), field.value(self)];
        self.pure(Inst::new(Op::Insert, operands).with_mods(start as u8).with_imm(length as u16))
    }

    /// The sum of two 64-bit numbers, each a low and a high word.
    pub fn add_words(&mut self, a: [Value; 2], b: [Value; 2]) -> [Value; 2] {
        let low = self.iadd(a[0], b[0]);
        let carries = self.ult(low, b[0]);
        let carry = self.bool_to_word(carries);
        let high = self.iadd(a[1], b[1]);
        [low, self.iadd(high, carry)]
    }

    /// The difference of two such numbers.
    pub fn subtract_words(&mut self, a: [Value; 2], b: [Value; 2]) -> [Value; 2] {
        let borrows = self.ult(a[0], b[0]);
        let borrow = self.bool_to_word(borrows);
        let high = self.isub(a[1], b[1]);
        [self.isub(a[0], b[0]), self.isub(high, borrow)]
    }

    /// Whether two numbers of any one length in words are equal.
    pub fn words_equal(&mut self, a: &[Value], b: &[Value]) -> Value {
        a.iter().zip(b).fold(Value::TRUE, |all, (&a, &b)| {
            let same = self.ieq(a, b);
            self.and(all, same)
        })
    }

    /// `address` rounded down to a multiple of `bytes`, a power of two. A constant addend stays last.
    pub fn align_down(&mut self, address: Value, bytes: u32) -> Value {
        let (mut base, addend) = known::split_addend(self.function(), address);
        if known::trailing_zeros(self.function(), base) < bytes.ilog2() {
            base = self.iadd(base, addend % bytes);
            base = self.iand(base, bytes.wrapping_neg());
        }
        self.iadd(base, addend & bytes.wrapping_neg())
    }

    /// A test that holds for every number which `value` could be, and fails for some others.
    pub fn possible_values(&self, value: Value) -> impl Fn(u32) -> bool + use<> {
        let (base, addend) = known::split_addend(self.function(), value);
        let zeros = known::trailing_zeros(self.function(), base);
        let bound = known::upper_bound(self.function(), base);
        move |number| {
            let rest = number.wrapping_sub(addend);
            rest <= bound && rest.trailing_zeros() >= zeros
        }
    }

    /// Whether `value` is sure to be the same in all threads.
    pub fn is_uniform(&self, value: Value) -> bool {
        known::is_uniform(self.function(), value)
    }

    /// Makes a pure operation again in the current region, so that a driver need not run it outside.
    pub fn repeat(&mut self, inst: Inst) -> Value {
        debug_assert!(inst.op.is(Properties::PURE) && inst.size().is_some());
        self.module.function.push(inst)
    }

    /// [`Op::Unpack`]: the low and the high word.
    pub fn unpack(&mut self, long: Value) -> [Value; 2] {
        if let Some([low, high, _]) = self.matches(long, Op::Pack) {
            return [low, high];
        }
        match self.function().constant(long) {
            Some(bits) => [self.word(bits as u32), self.word((bits >> 32) as u32)],
            None => self.emit_several(Inst::new(Op::Unpack, [long]), Size::B32),
        }
    }

    /// [`Op::UnpackHalves`]: the low and the high half, as floats.
    pub fn unpack_halves(&mut self, word: Value) -> [Value; 2] {
        match self.as_word(word) {
            Some(bits) => {
                [bits, bits >> 16].map(|half| self.word(heaviside_ir::widen_half(half as u16)))
            }
            None => self.emit_several(Inst::new(Op::UnpackHalves, [word]), Size::B32),
        }
    }

    /// An input that belongs to no vertex.
    #[inline]
    pub fn input(&mut self, port: impl Into<Port>) -> Value {
        self.number(port.into().inst(Op::Input, []))
    }

    /// Writes an output that belongs to no vertex.
    #[inline]
    pub fn output(&mut self, port: impl Into<Port>, value: Value) {
        self.emit(port.into().inst(Op::Output, [value]));
    }
}
