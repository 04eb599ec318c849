//! Pairs types, constants, variables and the other ids outside functions, strongest evidence first.

use rspirv::spirv::Op;

use crate::module::{Digest, Facts, Id, Instruction, Module};
use crate::pairing::{Pairing, Side, Ties, group};

/// Pairs what can be told apart without looking at its uses.
pub fn pair_evident(pairing: &mut Pairing) {
    by_facts(pairing, Ties::Leave, |facts, _| facts.spec_id.map(Digest::of));
    by_operands(pairing, Ties::Leave, Likeness::Annotated);
    by_facts(pairing, Ties::Leave, |facts, it| Some(Digest::of((facts.name?, kind(it)))));
    by_facts(pairing, Ties::Leave, |facts, it| Some(Digest::of((facts.interface?, kind(it)))));
    pair_forward_pointers(pairing);
    by_each_likeness(pairing, Ties::Leave);
    pair_operands(pairing);
    by_each_likeness(pairing, Ties::Leave);
}

/// Pairs what the functions' bodies have left open.
pub fn pair_rest(pairing: &mut Pairing) {
    pair_operands(pairing);
    // An id that is never defined has nothing to be known by.
    pairing.by_key(Ties::InOrder, |module| {
        let undefined = module.ids().filter(|&id| module.definition(id).is_none());
        undefined.map(|id| (id, Digest::default())).collect()
    });
    by_each_likeness(pairing, Ties::InOrder);
    by_facts(pairing, Ties::InOrder, |facts, _| Some(facts.structure));
    by_facts(pairing, Ties::Leave, |facts, it| {
        let is_annotated = facts.annotations != Digest::default();
        is_annotated.then(|| Digest::of((facts.annotations, kind(it))))
    });
    pair_operands(pairing);
    by_each_likeness(pairing, Ties::InOrder);
}

fn definitions(module: &Module) -> impl DoubleEndedIterator<Item = (Id, &Instruction)> {
    module.declarations().iter().filter_map(|it| Some((it.result?, it)))
}

/// The opcode, with a variable's storage class.
fn kind(definition: &Instruction) -> Digest {
    let storage = definition.operands().first().filter(|_| definition.opcode() == Op::Variable);
    Digest::of((definition.opcode(), storage))
}

fn by_facts(pairing: &mut Pairing, ties: Ties, key: fn(&Facts, &Instruction) -> Option<Digest>) {
    pairing.by_key(ties, |module| {
        definitions(module).filter_map(|(id, it)| Some((id, key(module.facts(id), it)?))).collect()
    });
}

/// A recursive type cannot wait for its operands to be paired, so its pointer goes first.
fn pair_forward_pointers(pairing: &mut Pairing) {
    for by_structure in [true, false] {
        pairing.by_key(Ties::InOrder, |module| {
            let key = |it: &Instruction| {
                let structure = by_structure.then_some(module.facts(it.uses[0]).structure);
                (it.uses[0], Digest::of((it.shape, structure)))
            };
            let all = module.declarations().iter();
            all.filter(|it| it.opcode() == Op::TypeForwardPointer).map(key).collect()
        });
    }
}

/// How much two definitions must have in common.
#[derive(Clone, Copy, PartialEq)]
enum Likeness {
    /// Their operands, names and decorations.
    Annotated,
    /// Their operands.
    Exact,
    /// Their operands, but for the types of integer constants and of array lengths.
    ByValue,
}

impl Likeness {
    /// The key of a definition whose operands go by the ids that `rename` gives them.
    fn key(
        self,
        module: &Module,
        (id, definition): (Id, &Instruction),
        rename: impl Fn(Id) -> Option<Id>,
    ) -> Option<Digest> {
        let facts = module.facts(id);
        let value = |id| module.integer(id).filter(|_| self == Self::ByValue);
        if let Some(value) = value(id) {
            return Some(Digest::of(value));
        }
        if let (Op::TypeArray, &[element, length]) = (definition.opcode(), &definition.uses[..])
            && let Some(length) = value(length)
        {
            return Some(Digest::of((definition.shape, rename(element)?, length)));
        }
        let annotations = (self == Self::Annotated).then_some(facts.annotations);
        let uses: Option<Vec<Id>> = definition.uses.iter().copied().map(rename).collect();
        Some(Digest::of((definition.shape, facts.spec_id, annotations, uses?)))
    }
}

fn by_each_likeness(pairing: &mut Pairing, ties: Ties) {
    for likeness in [Likeness::Annotated, Likeness::Exact, Likeness::ByValue] {
        by_operands(pairing, ties, likeness);
    }
}

/// Pairs definitions whose operands are paired. Operands come first in a module, so one sweep
/// follows a chain of any length.
fn by_operands(pairing: &mut Pairing, ties: Ties, likeness: Likeness) {
    let [old, new] = Side::BOTH.map(|side| {
        let module = pairing.module(side);
        let free = definitions(module).filter(|&(id, _)| pairing.partner(side, id).is_none());
        free.filter_map(|it| Some((it, likeness.key(module, it, Some)?))).collect::<Vec<_>>()
    });
    let (mut olds, news) = (group(old), group(new.iter().copied()));
    for (definition, own_key) in new {
        if let Some(key) = likeness.key(pairing.new, definition, |id| pairing.shared(Side::New, id))
            && let Some(olds) = olds.get_mut(&key)
            && (ties == Ties::InOrder || (olds.len(), news[&own_key].len()) == (1, 1))
            && let Some((old, _)) = olds.pop_front()
        {
            pairing.offer(old, definition.0);
        }
    }
}

/// Pairs the operands of paired definitions: from a variable to its pointer type, and on to a
/// structure that has gained a member.
fn pair_operands(pairing: &mut Pairing) {
    for (id, old) in definitions(pairing.old).rev() {
        if let Some(new) = pairing.partner(Side::Old, id).and_then(|id| pairing.new.definition(id))
        {
            old.uses.iter().zip(&new.uses).for_each(|(&old, &new)| pairing.offer(old, new));
        }
    }
}
