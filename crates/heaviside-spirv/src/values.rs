//! The ids of values, and the casts between their two forms.

use arrayvec::ArrayVec;
use heaviside_ir::{Demand, Inst, Size, Ty, Value};
use spirv::Op as Spv;

use crate::assembler::Id;
use crate::capabilities::Need;
use crate::sweep::Sweep;
use crate::types::{BOOL, DOUBLE, FLOAT, PAIR, SINT, UINT, ULONG, vector};

/// One of the two types that a value can have. A bool counts as an integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Int,
    Float,
}

impl Form {
    pub const fn of(ty: Ty) -> Self {
        if ty.is_float() { Self::Float } else { Self::Int }
    }

    /// The form of a value that is only moved.
    pub const fn moved(demand: Demand) -> Self {
        if demand.is_float() { Self::Float } else { Self::Int }
    }

    pub const fn other(self) -> Self {
        match self {
            Self::Int => Self::Float,
            Self::Float => Self::Int,
        }
    }

    pub const fn demand(self) -> Demand {
        match self {
            Self::Int => Demand::INT,
            Self::Float => Demand::FLOAT,
        }
    }

    /// The type of a word in this form.
    pub const fn word(self) -> Id {
        match self {
            Self::Int => UINT,
            Self::Float => FLOAT,
        }
    }
}

/// A value's id in each form, or 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Ids([Id; 2]);

impl Ids {
    pub const fn get(&self, form: Form) -> Id {
        self.0[form as usize]
    }

    pub const fn put(&mut self, form: Form, id: Id) {
        self.0[form as usize] = id;
    }
}

impl Sweep<'_> {
    pub fn demand(&self, value: Value) -> Demand {
        self.demands[value.index()]
    }

    pub fn get(&self, value: Value, form: Form) -> Id {
        self.ids[value.index()].get(form)
    }

    pub fn int(&self, value: Value) -> Id {
        self.get(value, Form::Int)
    }

    pub fn float(&self, value: Value) -> Id {
        self.get(value, Form::Float)
    }

    /// Gives a value its first form.
    pub fn set(&mut self, value: Value, form: Form, id: Id) {
        let ids = &mut self.ids[value.index()];
        *ids = Ids::default();
        ids.put(form, id);
    }

    /// Gives a number its first form, and the other one if that is wanted.
    pub fn define(&mut self, value: Value, form: Form, id: Id) {
        self.set(value, form, id);
        if self.demand(value).intersects(form.other().demand()) {
            self.cast(value, form);
        }
    }

    /// Defines a word by an id of any 32-bit type.
    #[inline(always)]
    pub fn define_word(&mut self, value: Value, ty: Id, id: Id) {
        match ty {
            FLOAT => self.define(value, Form::Float, id),
            UINT => self.define(value, Form::Int, id),
            _ => {
                let form = Form::moved(self.demand(value));
                let id = self.asm.bitcast(form.word(), id);
                self.define(value, form, id);
            }
        }
    }

    /// Makes a value's other form from the one that it has.
    pub fn cast(&mut self, value: Value, from: Form) {
        if let Some(size @ (Size::B32 | Size::B64)) = self.function[value].size() {
            let ty = self.type_of(size, from.other());
            let id = self.asm.bitcast(ty, self.get(value, from));
            self.ids[value.index()].put(from.other(), id);
        }
    }

    #[inline]
    pub fn type_of(&mut self, size: Size, form: Form) -> Id {
        match (size, form) {
            (Size::B32, _) => form.word(),
            (Size::Bool, _) => BOOL,
            (Size::B64, Form::Int) if self.numbers.longs => ULONG,
            (Size::B64, Form::Int) => PAIR,
            (Size::B64, Form::Float) => {
                self.asm.need(Need::Float64);
                DOUBLE
            }
        }
    }

    /// The form of a phi or select.
    pub fn moved_form(&self, value: Value, size: Size) -> Form {
        if size == Size::Bool { Form::Int } else { Form::moved(self.demand(value)) }
    }

    #[inline]
    pub fn declare_constant(&mut self, value: Value, inst: &Inst, demand: Demand) {
        let bits = inst.constant_bits().unwrap_or(0);
        let size = Size::from_mods(inst.mods);
        let mut ids = Ids::default();
        if !demand.is_float() || size == Size::Bool {
            ids.put(Form::Int, self.constant(size, Form::Int, bits));
        }
        if demand.contains(Demand::FLOAT) {
            ids.put(Form::Float, self.constant(size, Form::Float, bits));
        }
        self.ids[value.index()] = ids;
    }

    #[inline(always)]
    pub fn constant(&mut self, size: Size, form: Form, bits: u64) -> Id {
        match (size, form) {
            (Size::B32, Form::Int) => self.asm.uint(bits as u32),
            (Size::B32, Form::Float) => self.asm.constant(FLOAT, bits as u32),
            (Size::Bool, _) => {
                let op = if bits != 0 { Spv::ConstantTrue } else { Spv::ConstantFalse };
                self.asm.constant_of(op, BOOL, &[])
            }
            (Size::B64, _) => {
                let ty = self.type_of(size, form);
                self.asm.wide_constant(ty, bits)
            }
        }
    }

    /// A vector of one to four words, of a 32-bit type.
    pub fn compose(&mut self, scalar: Id, values: &[Value]) -> Id {
        let form = if scalar == FLOAT { Form::Float } else { Form::Int };
        let ids: ArrayVec<Id, 4> = values.iter().map(|&value| self.get(value, form)).collect();
        let ty = vector(form.word(), ids.len());
        let id = match ids[..] {
            [only] => only,
            _ if values.iter().all(|&value| self.function.constant(value).is_some()) => {
                self.asm.constant_of(Spv::ConstantComposite, ty, &ids)
            }
            _ => self.asm.op_list(Spv::CompositeConstruct, ty, &ids),
        };
        if scalar == SINT { self.asm.bitcast(vector(SINT, ids.len()), id) } else { id }
    }

    /// Defines the live results of `parent` from a vector of `count` words.
    pub fn split(&mut self, parent: Value, mut scalar: Id, count: usize, mut id: Id) {
        let demands = self.demands[parent.index() + 1..][..count].iter();
        let wanted = demands.fold(Demand::empty(), |all, &demand| all | demand);
        let form = Form::moved(wanted);
        // One cast of the vector serves if no component is wanted as it is.
        let as_is = match scalar {
            FLOAT => wanted.contains(Demand::FLOAT),
            UINT => wanted.contains(Demand::INT),
            _ => false,
        };
        if !as_is && scalar != form.word() && !wanted.is_empty() {
            scalar = form.word();
            id = self.asm.bitcast(vector(scalar, count), id);
        }
        self.extract_results(parent, scalar, count, id);
    }

    /// Defines the live results of `parent` as the elements of a composite, or as a lone word.
    #[inline]
    pub fn extract_results(&mut self, parent: Value, scalar: Id, count: usize, composite: Id) {
        for number in 0..count {
            let result = parent.result(number);
            if !self.demand(result).is_empty() {
                let id = if count == 1 {
                    composite
                } else {
                    self.asm.extract(scalar, composite, number)
                };
                self.define_word(result, scalar, id);
            }
        }
    }
}
