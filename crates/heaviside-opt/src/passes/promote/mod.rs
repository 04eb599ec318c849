//! Takes local memory apart: words with constant addresses become values, and the rest [arrays].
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
//! pointer or a texture handle. A spilled handle or pointer is thereby visible to the resolving pass.
//! A word that an access at a run-time address may touch stays in memory.

mod arrays;

use heaviside_ir::{Access, Function, Inst, Op, Properties, Space, Usage, Value};

use crate::copy::Copier;
use crate::ranges::{Ranges, Sign};
use crate::{Builder, Rewrite, known};
use arrays::Arrays;

/// Each promoted word can cost a phi at every join.
const MAX_WORDS: usize = 512;

/// The pass, with the buffers that it reuses.
#[derive(Debug, Default)]
pub struct Promotion {
    ranges: Ranges,
    /// The indices of the words to promote, sorted.
    words: Vec<u32>,
    arrays: Arrays,
    /// The places in `words` of those that a loop stores to.
    stored: Vec<usize>,
}

/// The index operand of an access to local memory.
fn local_index(function: &Function, inst: &Inst) -> Option<Value> {
    let is_local =
        matches!(inst.op, Op::Load | Op::Store) && Access::of(inst).space == Space::Local;
    is_local.then(|| function.list(inst)[0])
}

impl Promotion {
    /// Whether the function uses local memory.
    pub fn has_work(usage: &Usage) -> bool {
        [Op::Load, Op::Store].into_iter().any(|op| usage.has_with(op, Space::Local as u8))
    }

    fn plan(&mut self, b: &mut Builder, copier: &Copier) {
        let (Self { ranges, words, arrays, .. }, source) = (self, copier.source);
        words.clear();
        arrays.clear();
        let (mut in_routine, mut has_ranges) = (false, false);
        for (value, inst) in copier.live() {
            in_routine |= inst.op == Op::Routine;
            let Some(index) = local_index(source, inst) else { continue };
            if let Some(word) = known::word(source, index).filter(|_| !in_routine) {
                words.push(word);
                continue;
            }
            if !std::mem::replace(&mut has_ranges, true) {
                ranges.analyze(copier, &b.module().interface);
            }
            arrays.add(
                source,
                index,
                ranges.indices(value).ends(Sign::Unsigned).map(|it| it as u32),
            );
        }
        arrays.merge(b);
        words.sort_unstable();
        words.dedup();
        words.retain(|&word| !arrays.holds(word));
        words.truncate(MAX_WORDS);
    }

    /// Copies the function.
    pub fn run(&mut self, b: &mut Builder, copier: &mut Copier) {
        self.plan(b, copier);
        let Self { ranges, words, arrays, stored } = self;
        let source = copier.source;
        let variables = b.variables(Value::ZERO, words.len());
        words.iter().for_each(|_| b.note(Rewrite::PromoteLocal));
        let place_of = |inst: &Inst| {
            words.binary_search(&known::word(source, local_index(source, inst)?)?).ok()
        };
        for (value, inst) in copier.live() {
            copier.attribute_to(b, value);
            if inst.op.is(Properties::CONTROL) || matches!(inst.op, Op::Call | Op::Perform) {
                arrays.close_row(b);
            }
            match (inst.op, place_of(inst), local_index(source, inst)) {
                (Op::Load, Some(place), _) => {
                    copier.define_results(value, [b.get(variables.plus(place))])
                }
                (Op::Store, Some(place), _) => {
                    let word = copier.value(b, source.list(inst)[1]);
                    b.set(variables.plus(place), word);
                }
                (_, None, Some(index)) if b.is_reachable() => {
                    let dynamic = || ranges.indices(value).ends(Sign::Unsigned)[0] as u32;
                    arrays.access(
                        b,
                        copier,
                        value,
                        known::word(source, index).unwrap_or_else(dynamic),
                    );
                }
                (Op::Loop, ..) => {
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
