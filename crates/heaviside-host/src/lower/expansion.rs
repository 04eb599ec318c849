//! Builds what a [`Method`] stands for, in place or as a routine.

use arrayvec::ArrayVec;
use heaviside_ir::{FloatMode, Inst, Op, Operands, Properties, Size, Value};
use heaviside_opt::Builder;

use super::method::{self, Method};
use super::wide::Wide;
use super::{floats, format, integers, products};
use crate::routine::{Routine, Signature};
use crate::{Context, Words};

/// An operation with its modifiers, and the way to compute it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Expansion {
    inst: Inst,
    method: Method,
}

/// The words of a value. A bool counts as one.
pub(super) fn split(b: &mut Builder, value: Value) -> Wide {
    match b.inst(value).size() {
        Some(Size::B64) => Wide::new(&b.unpack(value)),
        _ => Wide::new(&[value]),
    }
}

/// The value with these words.
pub(super) fn join(b: &mut Builder, words: &[Value]) -> Value {
    match *words {
        [low, high] => b.pack(low, high),
        _ => words[0],
    }
}

/// The words of all the results of an operation that has an expansion.
pub(super) fn result_words(inst: &Inst) -> usize {
    match inst.op {
        Op::LUDivRem => 4,
        Op::UnpackHalves => 2,
        _ => inst.size().map_or(0, size_in_words),
    }
}

fn size_in_words(size: Size) -> usize {
    if size == Size::B64 { 2 } else { 1 }
}

impl Expansion {
    pub(super) fn new(inst: &Inst, method: Method) -> Self {
        let mut inst = Inst { args: [Value::NONE; 3], ..*inst };
        if inst.op.is(Properties::FLOAT) && !method::flushes(&inst) {
            inst.mods &= !FloatMode::FLUSH;
        }
        Self { inst, method }
    }

    /// An operation with no modifiers, from integer operations.
    pub(super) fn exact(op: Op) -> Self {
        Self::new(&Inst::new(op, []), Method::Integers)
    }

    /// The words of the results.
    pub(super) fn apply(self, cx: &mut Context, operands: &[Wide]) -> Wide {
        let op = self.inst.op;
        if op.is(Properties::DIVIDES) {
            return integers::division(cx, op, [operands[0], operands[1]]);
        }
        let is_routine = match self.method {
            Method::Integers => integers::is_routine(&self.inst),
            Method::OrderedZeros | Method::RoundRaised | Method::Or => false,
            Method::Flushing | Method::Undirected | Method::Narrow => false,
            _ => true,
        };
        let words = operands.iter().flat_map(|operand| operand.iter().copied());
        let folds = op != Op::LUDivRem && words.clone().all(|word| cx.b.as_word(word).is_some());
        if !is_routine || folds {
            return self.build(cx.b, operands);
        }
        Wide::new(&cx.call(Routine::Arithmetic(self), &words.collect::<ArrayVec<_, 6>>()))
    }

    fn operand_lengths(self) -> impl Iterator<Item = usize> {
        let types = if let Operands::Typed(types) = self.inst.op.operands() { types } else { &[] };
        types.iter().map(|ty| size_in_words(ty.size()))
    }

    pub(crate) fn signature(self) -> Signature {
        let parameters = self.operand_lengths().sum();
        Signature { parameters, results: result_words(&self.inst), has_effects: false }
    }

    pub(crate) fn routine(self, b: &mut Builder, mut parameters: &[Value]) -> Words {
        let operands: ArrayVec<Wide, 3> = self
            .operand_lengths()
            .filter_map(|length| parameters.split_off(..length).map(Wide::new))
            .collect();
        self.build(b, &operands).iter().copied().collect()
    }

    fn build(self, b: &mut Builder, operands: &[Wide]) -> Wide {
        let absent = Wide::new(&[Value::NONE]);
        let operands = [0, 1, 2].map(|place| operands.get(place).copied().unwrap_or(absent));
        let (op, [x, y, z]) = (self.inst.op, operands.map(|operand| operand[0]));
        let word = match self.method {
            Method::Integers => return integers::expand(b, &self.inst, operands),
            Method::RoundMagnitude => {
                return floats::round_magnitude(b, operands[0], self.inst.float_mode().rounding());
            }
            Method::UnpackDenormals => return floats::unpack_with_denormals(b, x),
            Method::Undirected | Method::Narrow => return self.on_host(b, operands),
            Method::RoundRaised => {
                let raised = format::raised(b, operands[0]);
                return self.on_host(b, [raised, absent, absent]);
            }
            Method::Flushing => {
                let result = self.on_host(b, operands);
                if !op.is(Properties::UNDERFLOWS) {
                    return result;
                }
                format::flushed(b, result[0])
            }
            Method::FmaThroughDoubles => products::fma_through_doubles(b, [x, y, z]),
            Method::FlushedProduct => products::flushed_product(b, [x, y]),
            Method::FmaInSingles => products::fma_in_singles(b, [x, y, z]),
            Method::HalfFma => products::half_fma(b, [x, y, z]),
            Method::OrderedZeros => floats::extreme(b, op, [x, y]),
            Method::PackOnHost => floats::pack_on_host(b, [x, y]),
            Method::PackToNearest => floats::pack_to_nearest(b, [x, y]),
            Method::Or => b.ior(x, y),
        };
        Wide::new(&[word])
    }

    /// The operation as the host has it.
    fn on_host(self, b: &mut Builder, operands: [Wide; 3]) -> Wide {
        let has_direction = self.inst.op.is(Properties::INTEGRAL);
        let direction = if has_direction { self.inst.mods & FloatMode::ROUNDING } else { 0 };
        let args = operands.map(|operand| join(b, &operand));
        let result = b.emit(Inst { args, mods: direction | FloatMode::HOST, ..self.inst });
        split(b, result)
    }
}
