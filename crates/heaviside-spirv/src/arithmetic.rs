//! The arithmetic that depends on modifiers or on the host, or takes several instructions.

use heaviside_ir::{Comparison, Demand, Inst, Op, Rounding, Size, Value};
use heaviside_types::{Features, Quirks};
use spirv::{GlslStd450Op as Glsl, Op as Spv};

use crate::assembler::Id;
use crate::capabilities::Need;
use crate::sweep::Sweep;
use crate::types::{BOOL, DOUBLE, FLOAT, PAIR, SINT, UINT, ULONG, vector};
use crate::values::{Form, Ids};

/// The comparisons by the ordered outcomes for which they hold, from `LESS` on: first the one that
/// fails for a NaN, then the one that holds.
const COMPARISONS: [[Spv; 2]; 6] = [
    [Spv::FOrdLessThan, Spv::FUnordLessThan],
    [Spv::FOrdEqual, Spv::FUnordEqual],
    [Spv::FOrdLessThanEqual, Spv::FUnordLessThanEqual],
    [Spv::FOrdGreaterThan, Spv::FUnordGreaterThan],
    [Spv::FOrdNotEqual, Spv::FUnordNotEqual],
    [Spv::FOrdGreaterThanEqual, Spv::FUnordGreaterThanEqual],
];

impl Sweep<'_> {
    pub fn select(&mut self, value: Value, inst: &Inst) {
        let [condition, a, b] = inst.args;
        self.choose(value, Size::from_mods(inst.mods), self.int(condition), [a, b]);
    }

    /// Defines `value` as the first of two if `condition` holds, else as the second.
    #[inline(always)]
    pub fn choose(&mut self, value: Value, size: Size, mut condition: Id, [a, b]: [Value; 2]) {
        let form = self.moved_form(value, size);
        let ty = self.type_of(size, form);
        if ty == PAIR {
            // Before SPIR-V 1.4, a choice of vectors takes a condition for each component.
            let bools = self.asm.unique(Spv::TypeVector, &[BOOL, 2]);
            condition = self.asm.op(Spv::CompositeConstruct, bools, [condition; 2]);
        }
        let id = self.asm.op(Spv::Select, ty, [condition, self.get(a, form), self.get(b, form)]);
        self.define(value, form, id);
    }

    pub fn high_product(&mut self, value: Value, inst: &Inst, op: Spv) {
        let factors = [self.int(inst.args[0]), self.int(inst.args[1])];
        let (asm, is_slow) =
            (&mut *self.asm, self.profile.quirks.contains(Quirks::SLOW_EXTENDED_PRODUCT));
        let high = if is_slow && self.profile.has(Features::INT64) {
            asm.need(Need::Int64);
            let widen = if op == Spv::SMulExtended { Spv::SConvert } else { Spv::UConvert };
            let longs = factors.map(|factor| asm.op(widen, ULONG, [factor]));
            let product = asm.op(Spv::IMul, ULONG, longs);
            let words = asm.bitcast(PAIR, product);
            asm.extract(UINT, words, 1)
        } else {
            let words = asm.unique(Spv::TypeStruct, &[UINT, UINT]);
            let product = asm.op(op, words, factors);
            asm.extract(UINT, product, 1)
        };
        self.define(value, Form::Int, high);
    }

    pub fn signed_extract(&mut self, value: Value, inst: &Inst) {
        let ty = if self.profile.quirks.contains(Quirks::STRICT_SIGNEDNESS) { SINT } else { UINT };
        let [base, start, length] = inst.args;
        let base = self.compose(ty, &[base]);
        let id = self.asm.op(Spv::BitFieldSExtract, ty, [base, self.int(start), self.int(length)]);
        self.define_word(value, ty, id);
    }

    pub fn insert(&mut self, value: Value, inst: &Inst) {
        let (start, length) = (self.asm.uint(inst.mods.into()), self.asm.uint(inst.imm.into()));
        let operands = [self.int(inst.args[0]), self.int(inst.args[1]), start, length];
        let id = self.asm.op(Spv::BitFieldInsert, UINT, operands);
        self.define(value, Form::Int, id);
    }

    pub fn saturate(&mut self, value: Value, inst: &Inst) {
        let ([zero, one], operand) = (self.asm.unit_floats(), self.float(inst.args[0]));
        let id = if self.profile.quirks.contains(Quirks::BROKEN_CLAMP) {
            let positive = self.asm.glsl(Glsl::NMax, FLOAT, [operand, zero]);
            self.asm.glsl(Glsl::NMin, FLOAT, [positive, one])
        } else {
            self.asm.glsl(Glsl::NClamp, FLOAT, [operand, zero, one])
        };
        self.define(value, Form::Float, id);
    }

    pub fn round(&mut self, value: Value, inst: &Inst) {
        let op = match inst.float_mode().rounding() {
            Rounding::Nearest => Glsl::RoundEven,
            Rounding::Down => Glsl::Floor,
            Rounding::Up => Glsl::Ceil,
            Rounding::Zero => Glsl::Trunc,
        };
        let ty = if inst.op == Op::FRound { FLOAT } else { DOUBLE };
        let id = self.asm.glsl(op, ty, [self.float(inst.args[0])]);
        self.define(value, Form::Float, id);
    }

    pub fn compare(&mut self, value: Value, inst: &Inst) {
        let floats = [self.float(inst.args[0]), self.float(inst.args[1])];
        self.compare_ids(value, inst.comparison(), floats);
    }

    #[inline]
    pub fn compare_ids(&mut self, value: Value, test: Comparison, [a, b]: [Id; 2]) {
        let unordered = test.contains(Comparison::UNORDERED);
        let ordered = usize::from((test - Comparison::UNORDERED).bits());
        let id = match COMPARISONS.get(ordered.wrapping_sub(1)) {
            Some(ops) => self.asm.op(ops[usize::from(unordered)], BOOL, [a, b]),
            None if unordered == (ordered != 0) => {
                self.constant(Size::Bool, Form::Int, unordered.into())
            }
            // Only kernels have a test for two numbers being ordered.
            None => {
                let mut nan = self.asm.op(Spv::IsNan, BOOL, [a]);
                if a != b {
                    let second = self.asm.op(Spv::IsNan, BOOL, [b]);
                    nan = self.asm.op(Spv::LogicalOr, BOOL, [nan, second]);
                }
                if unordered { nan } else { self.asm.op(Spv::LogicalNot, BOOL, [nan]) }
            }
        };
        self.set(value, Form::Int, id);
    }

    pub fn reciprocal(&mut self, value: Value, inst: &Inst) {
        let (ty, one) = match inst.op {
            Op::FRcp => (FLOAT, self.asm.unit_floats()[1]),
            _ => (DOUBLE, self.asm.wide_constant(DOUBLE, 1f64.to_bits())),
        };
        let id = self.asm.op(Spv::FDiv, ty, [one, self.float(inst.args[0])]);
        self.define(value, Form::Float, id);
    }

    /// The 64-bit divisions. Remainders come from the quotient, since Vulkan leaves its own
    /// undefined for negative operands, and this also gives what a zero divisor must.
    pub fn divide(&mut self, value: Value, inst: &Inst, op: Spv) {
        let (a, b) = (self.int(inst.args[0]), self.int(inst.args[1]));
        let asm = &mut *self.asm;
        let [zero, one, ones] = [0, 1, u64::MAX].map(|bits| asm.wide_constant(ULONG, bits));
        let by_zero = asm.op(Spv::IEqual, BOOL, [b, zero]);
        let mut undefined = by_zero;
        if op == Spv::SDiv {
            let min = asm.wide_constant(ULONG, 1 << 63);
            let tests = [[a, min], [b, ones]].map(|pair| asm.op(Spv::IEqual, BOOL, pair));
            let overflows = asm.op(Spv::LogicalAnd, BOOL, tests);
            undefined = asm.op(Spv::LogicalOr, BOOL, [by_zero, overflows]);
        }
        let divisor = asm.op(Spv::Select, ULONG, [undefined, one, b]);
        let raw = asm.op(op, ULONG, [a, divisor]);

        let results = match inst.op {
            Op::LUDiv | Op::LSDiv => [Some(value), None],
            Op::LUDivRem => [0, 1].map(|number| Some(value.result(number))),
            _ => [None, Some(value)],
        };
        let [quotient, remainder] = results.map(|v| v.filter(|&v| !self.demand(v).is_empty()));
        if let Some(quotient) = quotient {
            let id = self.asm.op(Spv::Select, ULONG, [by_zero, ones, raw]);
            self.define(quotient, Form::Int, id);
        }
        if let Some(remainder) = remainder {
            let asm = &mut *self.asm;
            let product = asm.op(Spv::IMul, ULONG, [raw, b]);
            let mut id = asm.op(Spv::ISub, ULONG, [a, product]);
            if inst.op == Op::LSMod {
                let signs = asm.op(Spv::BitwiseXor, ULONG, [id, b]);
                let opposed = asm.op(Spv::SLessThan, BOOL, [signs, zero]);
                let inexact = asm.op(Spv::INotEqual, BOOL, [id, zero]);
                let wraps = asm.op(Spv::LogicalAnd, BOOL, [opposed, inexact]);
                let wrapped = asm.op(Spv::IAdd, ULONG, [id, b]);
                id = asm.op(Spv::Select, ULONG, [wraps, wrapped, id]);
            }
            self.define(remainder, Form::Int, id);
        }
    }

    pub fn pack(&mut self, value: Value, inst: &Inst) {
        let (pair, demand) = (self.compose(UINT, &inst.args[..2]), self.demand(value));
        let mut ids = Ids::default();
        if !self.numbers.longs {
            ids.put(Form::Int, pair);
        } else if !demand.is_float() {
            ids.put(Form::Int, self.asm.bitcast(ULONG, pair));
        }
        if demand.contains(Demand::FLOAT) {
            let ty = self.type_of(Size::B64, Form::Float);
            ids.put(Form::Float, self.asm.bitcast(ty, pair));
        }
        self.ids[value.index()] = ids;
    }

    pub fn unpack(&mut self, value: Value, inst: &Inst) {
        let (int, float) = (self.int(inst.args[0]), self.float(inst.args[0]));
        if int != 0 && !self.numbers.longs {
            return self.split(value, UINT, 2, int);
        }
        let scalar = Form::moved(self.demand(value)).word();
        let words = self.asm.bitcast(vector(scalar, 2), if int != 0 { int } else { float });
        self.extract_results(value, scalar, 2, words);
    }
}
