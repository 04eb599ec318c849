//! Memory to registers: words of local memory with constant addresses become values.
//!
//! ```text
//! store.local 3, v1
//! if v0                            if v0
//!     store.local 3, v2     =>     end
//! end                              v3 = phi v2, v1
//! v3 = load.local 3
//! ```
//!
//! A word holds bits, so it makes no difference whether they are a scalar, part of a vector, a
//! pointer or a texture handle. A spilled handle or pointer is thereby visible to the resolving pass,
//! which runs next. A word that an access at a run-time address may touch stays in memory.

use std::ops::RangeInclusive;

use heaviside_ir::{Access, Function, Inst, Op, Space, Usage, Value};

use crate::copy::Copier;
use crate::{Builder, Rewrite, known};

/// Each promoted word can cost a phi at every join.
const MAX_WORDS: usize = 512;

/// The pass, with the buffers that it reuses.
#[derive(Debug, Default)]
pub struct Promotion {
    /// The indices of the words to promote, sorted.
    words: Vec<u32>,
    dynamic: Vec<RangeInclusive<u32>>,
    /// The places in `words` of those that a loop stores to.
    stored: Vec<usize>,
}

/// The index operand of an access to local memory.
fn local_index(function: &Function, inst: &Inst) -> Option<Value> {
    let is_local = matches!(inst.op, Op::Load | Op::Store | Op::Atomic)
        && Access::of(inst).space == Space::Local;
    is_local.then(|| function.list(inst)[0])
}

/// The words that an index may name. One that is kept in range is a clamped sum plus a constant.
fn range_of(function: &Function, index: Value) -> RangeInclusive<u32> {
    let shifted = |range: RangeInclusive<u32>, addend: u32| match range.end().checked_add(addend) {
        Some(last) => range.start() + addend..=last,
        None => 0..=u32::MAX,
    };
    let of_sum = |sum: Value| {
        let (base, addend) = known::split_addend(function, sum);
        shifted(0..=known::upper_bound(function, base), addend)
    };
    let (base, addend) = known::split_addend(function, index);
    let Some((sum, last)) = known::with_constant(function, base, Op::UMin) else {
        return of_sum(index);
    };
    let (lowest, highest) = of_sum(sum).into_inner();
    shifted(lowest.min(last)..=highest.min(last), addend)
}

impl Promotion {
    /// Chooses the words to promote, and says whether there are any.
    pub fn plan(&mut self, function: &Function, usage: &Usage) -> bool {
        if ![Op::Load, Op::Store].into_iter().any(|op| usage.has_with(op, Space::Local as u8)) {
            return false;
        }
        let Self { words, dynamic, .. } = self;
        words.clear();
        dynamic.clear();
        let mut in_routine = false;
        for (_, inst) in function.iter().filter(|&(value, _)| usage.is_live(value)) {
            in_routine |= inst.op == Op::Routine;
            let Some(index) = local_index(function, inst) else { continue };
            match known::word(function, index) {
                Some(word) if inst.op != Op::Atomic && !in_routine => words.push(word),
                _ => dynamic.push(range_of(function, index)),
            }
        }
        words.sort_unstable();
        words.dedup();
        dynamic.sort_unstable_by_key(|range| *range.start());
        let mut ranges = dynamic.iter().peekable();
        let mut covered = None;
        words.retain(|word| {
            while let Some(range) = ranges.next_if(|range| range.start() <= word) {
                covered = covered.max(Some(range.end()));
            }
            covered < Some(word)
        });
        words.truncate(MAX_WORDS);
        !words.is_empty()
    }

    /// Copies the function as planned.
    pub fn run(&mut self, b: &mut Builder, copier: &mut Copier) {
        let Self { words, stored, .. } = self;
        let source = copier.source;
        let variables = b.variables(Value::ZERO, words.len());
        words.iter().for_each(|_| b.note(Rewrite::PromoteLocal));
        let place_of = |inst: &Inst| {
            words.binary_search(&known::word(source, local_index(source, inst)?)?).ok()
        };
        for (value, inst) in copier.live() {
            copier.attribute_to(b, value);
            match (inst.op, place_of(inst)) {
                (Op::Load, Some(place)) => {
                    copier.define_results(value, [b.get(variables.plus(place))])
                }
                (Op::Store, Some(place)) => {
                    let word = copier.value(b, source.list(inst)[1]);
                    b.set(variables.plus(place), word);
                }
                (Op::Loop, _) => {
                    let body = copier.live_in(value..copier.end(value));
                    stored.clear();
                    stored.extend(
                        body.filter(|(_, inst)| inst.op == Op::Store)
                            .filter_map(|(_, inst)| place_of(inst)),
                    );
                    stored.sort_unstable();
                    stored.dedup();
                    copier.begin_loop(b, value, stored.iter().map(|&place| variables.plus(place)));
                }
                _ => copier.keep(b, value),
            }
        }
    }
}
