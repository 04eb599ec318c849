//! Words of two halves, as vectors.
//!
//! A value that an operation on halves makes is a vector, and becomes a word only if something else
//! wants one. Any other word is cast where it is read as halves.

use heaviside_ir::{HalfLanes, Inst, Op, Ty, Value};
use heaviside_types::Quirks;
use spirv::{Decoration, GlslStd450Op as Glsl, Op as Spv};

use crate::assembler::Id;
use crate::direct::Decorated;
use crate::sweep::Sweep;
use crate::types::{BOOL, FLOAT, HALF, HALVES, UINT, vector};
use crate::values::{Form, Ids};

const ONES: u32 = 0x3c00_3c00;

impl Sweep<'_> {
    /// Writes an operation that makes halves.
    pub fn make_halves(&mut self, value: Value, inst: &Inst) {
        let [a, b, c] = inst.args;
        let id = match inst.op {
            Op::HPack => {
                let singles = self.compose(FLOAT, &[a, b]);
                self.asm.op(Spv::FConvert, HALVES, [singles])
            }
            Op::HAdd | Op::HMul => {
                let (op, operands) =
                    (if inst.op == Op::HAdd { Spv::FAdd } else { Spv::FMul }, self.vectors([a, b]));
                let id = self.asm.op(op, HALVES, operands);
                self.forbid_contraction(id)
            }
            Op::HFma => {
                let operands = self.vectors([a, b, c]);
                let id = self.asm.glsl(Glsl::Fma, HALVES, operands);
                self.forbid_contraction(id)
            }
            Op::HNeg => {
                let operand = self.vectors([a]);
                self.asm.op(Spv::FNegate, HALVES, operand)
            }
            Op::HAbs => {
                let operand = self.vectors([a]);
                self.asm.glsl(Glsl::FAbs, HALVES, operand)
            }
            Op::HSat => self.saturate_halves(a),
            Op::HVanish => self.vanish(inst.args),
            Op::HSelect => {
                let [then, otherwise] = self.vectors([b, c]);
                let bools = self.asm.unique(Spv::TypeVector, &[BOOL, 2]);
                let condition = self.asm.op(Spv::CompositeConstruct, bools, [self.int(a); 2]);
                self.asm.op(Spv::Select, HALVES, [condition, then, otherwise])
            }
            _ => {
                let ([a, b], [low, high]) = (self.vectors([a, b]), HalfLanes::of(inst).0);
                self.asm.op(Spv::VectorShuffle, HALVES, [a, b, low.into(), high.into()])
            }
        };
        self.define_halves(value, id);
    }

    pub fn compare_halves(&mut self, value: Value, inst: &Inst) {
        let vectors = self.vectors([inst.args[0], inst.args[1]]);
        let lows = vectors.map(|vector| self.asm.extract(HALF, vector, 0));
        self.compare_ids(value, inst.comparison(), lows);
    }

    pub fn pack_halves(&mut self, value: Value, inst: &Inst) {
        let floats = self.compose(FLOAT, &inst.args[..2]);
        let id = self.asm.glsl(Glsl::PackHalf2x16, UINT, [floats]);
        self.define(value, Form::Int, id);
    }

    pub fn unpack_halves(&mut self, value: Value, inst: &Inst) {
        let (word, ty) = (inst.args[0], vector(FLOAT, 2));
        let floats = match self.made_halves(word) {
            Some(halves) => self.asm.op(Spv::FConvert, ty, [halves]),
            None => self.asm.glsl(Glsl::UnpackHalf2x16, ty, [self.int(word)]),
        };
        self.split(value, FLOAT, 2, floats);
    }

    fn saturate_halves(&mut self, operand: Value) -> Id {
        let [operand] = self.vectors([operand]);
        let [zeros, ones] = [0, ONES].map(|bits| self.constant_halves(bits));
        if self.profile.quirks.contains(Quirks::BROKEN_CLAMP) {
            let positive = self.asm.glsl(Glsl::NMax, HALVES, [operand, zeros]);
            self.asm.glsl(Glsl::NMin, HALVES, [positive, ones])
        } else {
            self.asm.glsl(Glsl::NClamp, HALVES, [operand, zeros, ones])
        }
    }

    fn vanish(&mut self, operands: [Value; 3]) -> Id {
        let ([kept, factors @ ..], zeros) = (self.vectors(operands), self.constant_halves(0));
        let bools = self.asm.unique(Spv::TypeVector, &[BOOL, 2]);
        let tests = factors.map(|factor| self.asm.op(Spv::FOrdEqual, bools, [factor, zeros]));
        let vanishes = self.asm.op(Spv::LogicalOr, bools, tests);
        self.asm.op(Spv::Select, HALVES, [vanishes, zeros, kept])
    }

    fn forbid_contraction(&mut self, id: Id) -> Id {
        if Decorated::of(self.profile, self.interface) == Decorated::AllFloats {
            self.asm.decorate(id, Decoration::NoContraction, []);
        }
        id
    }

    fn define_halves(&mut self, value: Value, id: Id) {
        if self.halves.len() <= value.index() {
            self.halves.resize(self.function.insts().len(), 0);
        }
        self.halves[value.index()] = id;
        let (mut ids, demand) = (Ids::default(), self.demand(value));
        for form in [Form::Int, Form::Float] {
            if demand.intersects(form.demand()) {
                ids.put(form, self.asm.bitcast(form.word(), id));
            }
        }
        self.ids[value.index()] = ids;
    }

    /// The vector of a value that was made as one.
    fn made_halves(&self, value: Value) -> Option<Id> {
        self.function[value].op.makes(Ty::F16x2).then(|| self.halves[value.index()])
    }

    fn vectors<const N: usize>(&mut self, values: [Value; N]) -> [Id; N] {
        let mut ids = [0; N];
        for (place, &value) in values.iter().enumerate() {
            let earlier = values[..place].iter().position(|&it| it == value).map(|it| ids[it]);
            ids[place] = earlier.or(self.made_halves(value)).unwrap_or_else(|| {
                match self.function.constant(value) {
                    Some(bits) => self.constant_halves(bits as u32),
                    None => self.asm.bitcast(HALVES, self.int(value)),
                }
            });
        }
        ids
    }

    fn constant_halves(&mut self, word: u32) -> Id {
        let halves = [word & 0xffff, word >> 16].map(|bits| self.asm.constant(HALF, bits));
        self.asm.constant_of(Spv::ConstantComposite, HALVES, &halves)
    }
}
