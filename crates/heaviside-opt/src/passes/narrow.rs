//! Drops the tests that [ranges](crate::ranges) make needless, and writes indices as plain sums.
//!
//! ```text
//! v2 = iadd <224 * y>, <16 * x + 32>
//! v3 = sshr v2, 2                               v3 = iadd <56 * y + 4 * x>, 8
//! v4 = ult v3, 1280                     =>      v7 = load.shared v3
//! v5 = umin v3, 1279
//! v6 = load.shared v5
//! v7 = select v4, v6, 0
//! ```
//!
//! A driver then sees that neighbouring accesses differ by a constant, and can make them one.

use heaviside_ir::{Access, Function, Op, Space, Usage, Value};

use crate::copy::Copier;
use crate::ranges::{Finding, Ranges};
use crate::{Builder, Rewrite};

/// The memories whose accesses are tested.
const BOUNDED: u8 = Space::Shared as u8 | Space::Local as u8 | Space::Array as u8;

/// The pass, with the buffers that it reuses.
#[derive(Debug, Default)]
pub struct Narrowing(Ranges);

impl Narrowing {
    /// Whether an access that is tested has an index that is not constant.
    pub fn has_work(function: &Function, usage: &Usage) -> bool {
        const ACCESSES: [Op; 3] = [Op::Load, Op::Store, Op::Atomic];
        ACCESSES.into_iter().any(|op| usage.has_with(op, BOUNDED))
            && function.iter().any(|(value, inst)| {
                ACCESSES.contains(&inst.op)
                    && usage.is_live(value)
                    && Access::of(inst).space as u8 & BOUNDED != 0
                    && function[function.list(inst)[0]].op != Op::Const
            })
    }

    /// Copies the function.
    pub fn run(&mut self, b: &mut Builder, copier: &mut Copier) {
        let ranges = &mut self.0;
        ranges.analyze(copier, &b.module().interface);
        for (value, inst) in copier.live() {
            copier.attribute_to(b, value);
            let finding = if b.is_reachable() { ranges.finding(value) } else { Finding::Nothing };
            let copy = match finding {
                Finding::Nothing => {
                    copier.keep(b, value);
                    continue;
                }
                Finding::Word(word) => b.word(word),
                Finding::Truth(holds) => Value::of_bool(holds),
                Finding::Same(other) => copier.value(b, other),
                Finding::Sum => add_up(b, copier, ranges, value),
            };
            b.note(if finding == Finding::Sum { Rewrite::ExactShift } else { Rewrite::KnownRange });
            if inst.op == Op::If {
                copier.take_edge(b, value);
                b.begin_if(copy);
            } else {
                copier.define(value, copy);
            }
        }
    }
}

/// Sums that differ only in their constant share all but their last step.
fn add_up(b: &mut Builder, copier: &mut Copier, ranges: &Ranges, value: Value) -> Value {
    let sum = ranges.own_sum(value).expect("the finding says so");
    let total = sum.terms.iter().fold(Value::ZERO, |total, &(term, factor)| {
        let (term, size) = (copier.value(b, term), factor.unsigned_abs());
        let multiple =
            if size.is_power_of_two() { b.shl(term, size.ilog2()) } else { b.imul(term, size) };
        if factor < 0 { b.isub(total, multiple) } else { b.iadd(total, multiple) }
    });
    b.iadd(total, sum.constant as u32)
}
