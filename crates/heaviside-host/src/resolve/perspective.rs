//! Products with the fragment's w, whose factors only their paths show.
//!
//! ```text
//! v4 = select v1, <varying / w>, <stale>
//! if v1
//!     v5 = fmul.rz <w>, v4           =>     v5 = <varying>
//! ```
//!
//! If the other factor is no such quotient, the product stays. But w is the host's reciprocal, whose
//! error exceeds what a direction of rounding changes, so at native precision it rounds to nearest.

use heaviside_ir::{FloatMode, Function, Inst, Op, Usage, Value};
use heaviside_opt::known::is_reciprocal_w;
use heaviside_opt::paths::{Path, Paths, is_choice};
use heaviside_opt::{Builder, Copier, Rewrite};
use heaviside_types::{Precision, Stage};

use super::exports::{Export, Exports};
use crate::Context;

/// A product of w and a value under some signs.
#[derive(Clone, Copy, Debug)]
pub(super) struct Product {
    factor: Value,
    is_magnitude: bool,
    is_negated: bool,
}

/// Whether the function could hold such a product.
pub(super) fn applies(b: &Builder, usage: &Usage) -> bool {
    b.module().interface.stage == Stage::Fragment
        && b.optimizes()
        && usage.has_with(Op::FMul, FloatMode::ROUNDING | FloatMode::HOST)
        && usage.has(Op::FRcp)
}

/// Whether it has a quotient that was not cancelled, or a directed product and a w.
pub(super) fn may_have_products(b: &Builder, usage: &Usage) -> bool {
    let (function, is_directed) = (b.function(), usage.has_with(Op::FMul, FloatMode::ROUNDING));
    applies(b, usage)
        && function.iter().filter(|&(value, _)| usage.is_live(value)).any(|(value, inst)| {
            let is_quotient = inst.op == Op::FMul
                && inst.float_mode().has(FloatMode::HOST)
                && inst.args[..2].iter().any(|&factor| is_reciprocal_w(function, factor));
            is_quotient || (is_directed && is_reciprocal_w(function, value))
        })
}

impl Product {
    pub(super) fn find(copier: &Copier, paths: &mut Paths, product: Value) -> Option<Self> {
        let (function, [a, b, _]) = (copier.source, copier.source[product].args);
        let path = paths.ask_for_result(copier, product);
        let [a, b] = [a, b].map(|factor| Self::unsigned(function, paths, path, factor));
        [(a, b), (b, a)].into_iter().find_map(|((path, w), (_, other))| {
            is_w(function, paths, path, w.factor, true)
                .map(|()| Self { is_negated: other.is_negated != w.is_negated, ..other })
        })
    }

    /// A factor without its signs, and the path on to that.
    fn unsigned(
        function: &Function,
        paths: &mut Paths,
        mut path: Path,
        factor: Value,
    ) -> (Path, Self) {
        let mut it = Self { factor, is_magnitude: false, is_negated: false };
        loop {
            (path, it.factor) = paths.only_source(function, path, it.factor);
            let inst = &function[it.factor];
            let is_sign = matches!(inst.op, Op::FNeg | Op::FAbs);
            let Some(onward) = is_sign.then(|| paths.detour(path)).flatten() else {
                return (path, it);
            };
            it.is_negated ^= inst.op == Op::FNeg && !it.is_magnitude;
            it.is_magnitude |= inst.op == Op::FAbs;
            (path, it.factor) = (onward, inst.args[0]);
        }
    }

    pub(super) fn export(self) -> Export {
        Export::Undivided(self.factor)
    }

    pub(super) fn build(
        self,
        cx: &mut Context,
        copier: &mut Copier,
        exports: &Exports,
        product: Value,
    ) {
        let b = &mut *cx.b;
        let copy = match exports.get(b, copier, self.export()).present() {
            Some(varying) => {
                b.note(Rewrite::Interpolation);
                let varying = if self.is_magnitude { b.fabs(varying) } else { varying };
                if self.is_negated { b.fneg(varying) } else { varying }
            }
            None => {
                let inst = copier.operands(b, &copier.source[product]);
                let is_exact = cx.options.precision == Precision::Exact;
                let mods = if is_exact { inst.mods } else { inst.mods & !FloatMode::ROUNDING };
                b.emit(Inst { mods, ..inst })
            }
        };
        copier.define(product, copy);
    }
}

/// Gives `None` unless `value` is w on all the ways to it, or without `inverted` its reciprocal.
fn is_w(
    function: &Function,
    paths: &mut Paths,
    path: Path,
    value: Value,
    inverted: bool,
) -> Option<()> {
    let inst = &function[value];
    if is_choice(function, value) {
        paths.for_each_source(function, path, value, |paths, path, source| {
            is_w(function, paths, path, source, inverted)
        })
    } else if inverted {
        let path = paths.detour(path).filter(|_| inst.op == Op::FRcp)?;
        is_w(function, paths, path, inst.args[0], false)
    } else {
        is_reciprocal_w(function, value).then_some(())
    }
}
