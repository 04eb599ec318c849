//! Which id of the old module is which id of the new one. A pair, once made, stays.

use std::collections::{HashMap, VecDeque};

use rspirv::spirv::Op;

use crate::module::{Digest, Id, Module};

#[derive(Clone, Copy)]
pub enum Side {
    Old,
    New,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Old, Self::New];
}

/// What to do when several ids of one module have the same key.
#[derive(Clone, Copy, PartialEq)]
pub enum Ties {
    /// Wait for better evidence.
    Leave,
    InOrder,
}

pub struct Pairing<'a> {
    pub old: &'a Module,
    pub new: &'a Module,
    partners: [Vec<Option<Id>>; 2],
    /// The old ids of paired functions whose bodies have yet to be aligned.
    pub pending_functions: VecDeque<Id>,
}

impl<'a> Pairing<'a> {
    pub fn new(old: &'a Module, new: &'a Module) -> Self {
        let partners = [old, new].map(|module| module.ids().map(|_| None).collect());
        Self { old, new, partners, pending_functions: VecDeque::new() }
    }

    pub fn module(&self, side: Side) -> &'a Module {
        [self.old, self.new][side as usize]
    }

    pub fn partner(&self, side: Side, id: Id) -> Option<Id> {
        self.partners[side as usize][id.0]
    }

    /// The old id of the pair that `id` is in.
    pub fn shared(&self, side: Side, id: Id) -> Option<Id> {
        self.partner(side, id).map(|partner| [id, partner][side as usize])
    }

    /// Pairs two ids if both are free and one can stand for the other.
    pub fn offer(&mut self, old: Id, new: Id) {
        let free = self.partner(Side::Old, old).or(self.partner(Side::New, new)).is_none();
        if free && self.are_compatible(old, new) {
            self.partners[Side::Old as usize][old.0] = Some(new);
            self.partners[Side::New as usize][new.0] = Some(old);
            if self.old.definition(old).is_some_and(|it| it.opcode() == Op::Function) {
                self.pending_functions.push_back(old);
            }
        }
    }

    /// Pairs the free ids that have equal keys.
    pub fn by_key(&mut self, ties: Ties, keys: impl Fn(&'a Module) -> Vec<(Id, Digest)>) {
        let [old, new] = Side::BOTH.map(|side| {
            let mut keys = keys(self.module(side));
            keys.retain(|&(id, _)| self.partner(side, id).is_none());
            keys
        });
        let (mut olds, news) = (group(old), group(new.iter().copied()));
        for (id, key) in new {
            if let Some(olds) = olds.get_mut(&key)
                && (ties == Ties::InOrder || (olds.len(), news[&key].len()) == (1, 1))
                && let Some(old) = olds.pop_front()
            {
                self.offer(old, id);
            }
        }
    }

    /// A change to a paired id shows at its definition and not at its uses. So constants with
    /// other values, and arrays with other lengths, are kept apart.
    fn are_compatible(&self, old_id: Id, new_id: Id) -> bool {
        let (old_facts, new_facts) = (self.old.facts(old_id), self.new.facts(new_id));
        if (old_facts.is_local, old_facts.spec_id) != (new_facts.is_local, new_facts.spec_id) {
            return false;
        }
        let (old, new) = match (self.old.definition(old_id), self.new.definition(new_id)) {
            (Some(old), Some(new)) => (old, new),
            (old, new) => return old.is_none() && new.is_none(),
        };
        match (old.opcode(), new.opcode()) {
            (Op::Label, other) | (other, Op::Label) => other == Op::Label,
            (Op::Function, other) | (other, Op::Function) => other == Op::Function,
            _ if old_facts.is_local || old_facts.spec_id.is_some() => true,
            (old, new) if old != new => false,
            (Op::TypeStruct | Op::TypeFunction | Op::SpecConstant | Op::String, _) => true,
            (Op::Variable, _) => old.operands().first() == new.operands().first(),
            (Op::TypeArray, _) => self.are_same_length(old.uses[1], new.uses[1]),
            _ => old.shape == new.shape,
        }
    }

    fn are_same_length(&self, old: Id, new: Id) -> bool {
        match (self.old.integer(old), self.new.integer(new)) {
            (None, None) => match (self.partner(Side::Old, old), self.partner(Side::New, new)) {
                // In a damaged module, a length can wait for the very array that waits for it.
                (None, None) => self.old.facts(old).structure == self.new.facts(new).structure,
                (partner, _) => partner == Some(new),
            },
            (old, new) => old == new,
        }
    }
}

/// The items that have each key, in their order.
pub fn group<T>(keyed: impl IntoIterator<Item = (T, Digest)>) -> HashMap<Digest, VecDeque<T>> {
    let mut groups: HashMap<_, VecDeque<T>> = HashMap::new();
    for (item, key) in keyed {
        groups.entry(key).or_default().push_back(item);
    }
    groups
}
