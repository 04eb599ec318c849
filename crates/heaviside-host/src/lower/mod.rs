//! Rewrites the arithmetic that the host lacks, so that each operation gives what
//! [`evaluate`](heaviside_ir::evaluate) defines.
//!
//! ```text
//! v3 = fadd.rz v1, v2     =>     v3 = call @add_toward_zero, v1, v2
//!
//! v4 = fmul.ftz v3, 2.0   =>     v4 = fmul.host <v3, flushed>, 2.0      at exact precision
//!                                v5 = <v4, flushed>
//!
//! v7 = ladd v5, v6        =>     <two sums and a carry>                 without 64-bit integers
//!                                v7 = pack <low>, <high>
//! ```
//!
//! [`survey`] decides whether the pass runs, [`method`] chooses for each instruction, and
//! [`expansion`] builds the choice from the words of the operands. The pass itself remembers which
//! values cannot be denormal, so that a chain of operations flushes each value once.

mod causes;
mod expansion;
mod floats;
mod format;
mod integers;
mod method;
mod products;
mod soft;
mod survey;
mod wide;

use arrayvec::ArrayVec;
use heaviside_ir::{FloatMode, Function, Inst, Op, Properties, Size, Value};
use heaviside_opt::Copier;
use heaviside_types::Concern;

use crate::Context;
pub(crate) use expansion::Expansion;
use expansion::{join, split};
use method::{Host, Method};
pub(crate) use survey::has_work;
use wide::Wide;

/// The pass, with what it knows of each value of the source.
#[derive(Debug, Default)]
pub(crate) struct Lowering {
    /// Whether it is sure not to be denormal.
    clean: Vec<bool>,
    /// For a double on a host without them, the single that it was widened from, if any.
    singles: Vec<Value>,
}

impl Lowering {
    pub(crate) fn run(&mut self, cx: &mut Context, copier: &mut Copier) {
        let (host, source) = (Host::new(cx), copier.source);
        self.clean.clear();
        self.clean.resize(source.insts().len(), false);
        self.singles.clear();
        self.singles.resize(source.insts().len(), Value::NONE);
        for (value, inst) in copier.live() {
            match host.method(source, inst, |operand| self.is_clean(source, operand)) {
                Some(method) if cx.b.is_reachable() => self.lower(cx, copier, value, method),
                _ => copier.keep(cx.b, value),
            }
            self.clean[value.index()] = self.makes_clean(&host, source, inst);
        }
    }

    fn is_clean(&self, source: &Function, value: Value) -> bool {
        if let Some((exponent, magnitude)) = method::constant_magnitude(source, value) {
            return exponent != 0 || magnitude == 0;
        }
        let inst = &source[value];
        self.clean[if inst.op == Op::Result { inst.args[0] } else { value }.index()]
    }

    fn makes_clean(&self, host: &Host, source: &Function, inst: &Inst) -> bool {
        let all_clean = |values: &[Value]| values.iter().all(|&it| self.is_clean(source, it));
        match inst.op {
            Op::FToD | Op::UnpackHalves => true,
            op if op.is(Properties::SIGN) => all_clean(&inst.args[..1]),
            Op::Select => all_clean(&inst.args[1..]),
            // The sweep has not reached a back edge, which therefore counts as unknown.
            Op::Phi => all_clean(source.list(inst)),
            Op::PackHalves => false,
            op if op.converts_integer() || op.is(Properties::INTEGRAL) => true,
            op if op.is(Properties::FLOAT) && inst.float_mode().has(FloatMode::HALVES) => true,
            _ => host.is_exact && method::flushes(inst),
        }
    }

    fn lower(&mut self, cx: &mut Context, copier: &mut Copier, value: Value, method: Method) {
        copier.attribute_to(cx.b, value);
        let source = copier.source;
        let mut inst = source[value];
        causes::slow_path(inst.op, method).inspect(|&path| cx.b.blame(Concern::Slow(path)));
        let mut operands = ArrayVec::<Wide, 3>::new();
        for operand in inst.args.into_iter().filter_map(Value::present) {
            let mut copy = copier.value(cx.b, operand);
            let is_single = source[operand].size() == Some(Size::B32);
            if method == Method::Narrow {
                copy = self.narrowed(cx, operand, copy);
            } else if is_single && reads_flushed(&inst, method) && !self.is_clean(source, operand) {
                copy = format::flushed(cx.b, copy);
            }
            operands.push(split(cx.b, copy));
        }
        inst.op = inst.op.narrowed().filter(|_| method == Method::Narrow).unwrap_or(inst.op);
        let mut words = Expansion::new(&inst, method).apply(cx, &operands);
        if inst.op.is(Properties::INTEGRAL) && Host::new(cx).guards_specials {
            words = format::with_specials_of(cx.b, operands[0], words);
        }
        if method == Method::Narrow {
            self.singles[value.index()] = words[0];
            words = Expansion::exact(Op::FToD).apply(cx, &[words]);
        }
        match inst.op {
            Op::UnpackHalves => copier.define_results(value, words.iter().copied()),
            Op::LUDivRem => copier.define_results(value, words.chunks(2).map(|it| join(cx.b, it))),
            _ => copier.define(value, join(cx.b, &words)),
        }
    }

    /// The nearest single to a double. A chain of operations stays in singles.
    fn narrowed(&self, cx: &mut Context, original: Value, copy: Value) -> Value {
        self.singles[original.index()].present().unwrap_or_else(|| {
            let double = split(cx.b, copy);
            Expansion::exact(Op::DToF).apply(cx, &[double])[0]
        })
    }
}

fn reads_flushed(inst: &Inst, method: Method) -> bool {
    method != Method::Undirected && method::flushes(inst) && !inst.op.converts_integer()
}
