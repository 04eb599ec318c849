//! Pairs functions, and the ids that their bodies define and use.
//!
//! The bodies of two paired functions are aligned. Each two aligned instructions then vote for
//! pairing their results and their operands, and the pairs with the most votes are made first. That
//! also pairs the functions that they call, and variables that differ only in how they are used.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use rspirv::spirv::Op;

use crate::align::{Alignment, Fingerprint, align};
use crate::module::{Digest, Id, Instruction, Module};
use crate::pairing::{Pairing, Side, Ties};

/// A definition outvotes one use, and loses to two.
const DEFINITION_VOTES: usize = 3;
const USE_VOTES: usize = 2;

/// Returns the alignment of each paired function, by its old id.
pub fn pair(pairing: &mut Pairing) -> HashMap<Id, Alignment> {
    let bodies = Side::BOTH.map(|side| pairing.module(side).functions().collect::<HashMap<_, _>>());
    let mut alignments = HashMap::new();
    let mut align_pending = |pairing: &mut Pairing| {
        while let Some(old) = pairing.pending_functions.pop_front() {
            if let Some(new) = pairing.partner(Side::Old, old) {
                alignments.insert(old, pair_bodies(pairing, bodies[0][&old], bodies[1][&new]));
            }
        }
    };

    by_entry_point(pairing, |entry| {
        Digest::of((entry.operands().first(), entry.operands().get(2)))
    });
    by_function(pairing, Ties::Leave, |module, id, _| module.facts(id).name);
    by_entry_point(pairing, |entry| Digest::of(entry.operands().first()));
    by_function(pairing, Ties::Leave, content);
    align_pending(pairing);
    by_function(pairing, Ties::InOrder, content);
    align_pending(pairing);
    by_function(pairing, Ties::InOrder, |module, id, _| Some(module.facts(id).structure));
    align_pending(pairing);
    by_function(pairing, Ties::InOrder, |_, _, _| Some(Digest::default()));
    align_pending(pairing);
    alignments
}

fn by_entry_point(pairing: &mut Pairing, key: fn(&Instruction) -> Digest) {
    pairing.by_key(Ties::Leave, |module| {
        let entries = module.declarations().iter().filter(|it| it.opcode() == Op::EntryPoint);
        entries.map(|entry| (entry.uses[0], key(entry))).collect()
    });
}

fn by_function(
    pairing: &mut Pairing,
    ties: Ties,
    key: fn(&Module, Id, &[Instruction]) -> Option<Digest>,
) {
    pairing.by_key(ties, |module| {
        module.functions().filter_map(|(id, body)| Some((id, key(module, id, body)?))).collect()
    });
}

fn content(module: &Module, _: Id, body: &[Instruction]) -> Option<Digest> {
    let of_use = |&id| {
        let facts = module.facts(id);
        (!facts.is_local).then_some((facts.structure, facts.annotations))
    };
    Some(Digest::default().then(body.iter().map(|it| it.shape.then(it.uses.iter().map(of_use)))))
}

fn pair_bodies(pairing: &mut Pairing, old: &[Instruction], new: &[Instruction]) -> Alignment {
    let alignment =
        align(&fingerprints(pairing, Side::Old, old), &fingerprints(pairing, Side::New, new));
    let mut votes: BTreeMap<(Id, Id), usize> = BTreeMap::new();
    for (old, new) in alignment.iter().map(|&(i, j)| (&old[i], &new[j])) {
        if let Some(results) = old.result.zip(new.result) {
            *votes.entry(results).or_default() += DEFINITION_VOTES;
        }
        for (&old, &new) in old.uses.iter().zip(&new.uses) {
            if pairing.partner(Side::Old, old).is_none() {
                *votes.entry((old, new)).or_default() += USE_VOTES;
            }
        }
    }
    let mut votes = Vec::from_iter(votes);
    votes.sort_by_key(|&(_, count)| Reverse(count));
    votes.into_iter().for_each(|((old, new), _)| pairing.offer(old, new));
    alignment
}

fn fingerprints(pairing: &Pairing, side: Side, body: &[Instruction]) -> Vec<Fingerprint> {
    let module = pairing.module(side);
    let outer = |&id: &Id| match (pairing.shared(side, id), module.facts(id)) {
        (_, facts) if facts.is_local => Digest::default(),
        (Some(shared), _) => Digest::of(shared),
        (None, facts) => facts.structure,
    };
    let own: Vec<Digest> = body.iter().map(|it| it.shape.then(it.uses.iter().map(outer))).collect();
    let positions: HashMap<Id, usize> =
        body.iter().enumerate().filter_map(|(index, it)| Some((it.result?, index))).collect();

    let mut first_use = vec![None; body.len()];
    let mut ancestry = vec![Digest::default(); body.len()];
    let mut sources = Vec::with_capacity(body.len());
    for (index, instruction) in body.iter().enumerate() {
        let annotations = instruction.result.map(|id| module.facts(id).annotations);
        let (mut near, mut far) = (own[index], Digest::of((own[index], annotations)));
        for (operand, id) in instruction.uses.iter().enumerate() {
            if let Some(&source) = positions.get(id) {
                first_use[source].get_or_insert((own[index], operand));
                near = near.then([(own[source], module.facts(*id).name)]);
                far = far.then([ancestry[source]]);
            }
        }
        sources.push(near);
        ancestry[index] = far;
    }
    let fingerprint = |(index, instruction): (usize, &Instruction)| Fingerprint {
        opcode: instruction.opcode(),
        form: instruction.shape.then(instruction.result_type().as_ref().map(outer)),
        own: own[index],
        sources: sources[index],
        first_use: own[index].then(first_use[index]),
        ancestry: ancestry[index],
    };
    body.iter().enumerate().map(fingerprint).collect()
}
