//! Tells at run time which buffer an address is based on, where it may be several or none.
//!
//! ```text
//! v3 = select v1, <buffer 0>, <buffer 1>        t3 = select v1, 1, 2
//! v4 = iadd v3, v2                              t4 = t3
//! ```
//!
//! Each word that has several bases gets a tag, which follows it through selects and phis. Comparing
//! the address with the descriptors would not do, since buffers overlap and misstate their sizes.

use heaviside_ir::{Op, Value};
use heaviside_opt::{Builder, Copier, Variable, known};

use super::lineage::Lineages;
use crate::resources::masked_word;

/// The tag of a descriptor's low word. That of any other word is 0.
pub(super) fn tag(descriptor: u16) -> u32 {
    u32::from(descriptor) + 1
}

#[derive(Debug, Default)]
pub(super) struct Tags {
    /// The tag of each value of the source that has several bases.
    tags: Vec<Value>,
    /// The variable of the phi that is value 0, if tags are needed at all.
    phis: Option<Variable>,
}

impl Tags {
    pub(super) fn start(&mut self, b: &mut Builder, copier: &Copier, is_needed: bool) {
        let count = if is_needed { copier.source.insts().len() } else { 0 };
        self.tags.clear();
        self.tags.resize(count, Value::ZERO);
        self.phis = is_needed.then(|| b.variables(Value::ZERO, count));
    }

    pub(super) fn of(&self, b: &mut Builder, lineages: &Lineages, value: Value) -> Value {
        match lineages.of(value).only() {
            Some(descriptor) => b.word(tag(descriptor)),
            None => self.tags.get(value.index()).copied().unwrap_or(Value::ZERO),
        }
    }

    /// Assigns the tags of the phis that `value` leads to, before it is copied.
    pub(super) fn before(
        &self,
        b: &mut Builder,
        copier: &Copier,
        lineages: &Lineages,
        value: Value,
    ) {
        if self.phis.is_none() || !b.is_reachable() {
            return;
        }
        let (op, opener) = (copier.source[value].op, copier.opener(value));
        let (join, edge) = match (op, copier.source[opener].op) {
            (Op::Loop, _) => (value, 0),
            (Op::End, Op::Loop) => (opener, 1),
            _ => copier.edge(value).unwrap_or((Value::NONE, 0)),
        };
        for (variable, operands) in
            join.present().into_iter().flat_map(|it| self.of_join(copier, lineages, it))
        {
            let tag = self.of(b, lineages, operands[edge]);
            b.set(variable, tag);
        }
    }

    /// Makes the tag of `value`, after it is copied.
    pub(super) fn after(
        &mut self,
        b: &mut Builder,
        copier: &mut Copier,
        lineages: &Lineages,
        value: Value,
    ) {
        let Some(phis) = self.phis.filter(|_| b.is_reachable()) else { return };
        if !lineages.of(value).is_ambiguous() {
            return;
        }
        let inst = &copier.source[value];
        let [x, y, z] = inst.args;
        self.tags[value.index()] = match inst.op {
            Op::Phi => b.get(phis.plus(value.index())),
            Op::Select => {
                let condition = copier.value(b, x);
                let [then, otherwise] = [y, z].map(|it| self.of(b, lineages, it));
                b.select(condition, then, otherwise)
            }
            Op::CbufWord => {
                lineages.indexed_words(copier.source, inst).map_or(Value::ZERO, |[first, _]| {
                    let index = copier.value(b, known::split_addend(copier.source, x).0);
                    b.iadd(index, tag(first.descriptor))
                })
            }
            // Wherever the result is an address, at most one operand has a base.
            Op::IAdd => {
                let [first, second] = [x, y].map(|it| self.of(b, lineages, it));
                b.ior(first, second)
            }
            Op::ISub => self.of(b, lineages, x),
            _ => masked_word(copier.source, value, false)
                .map_or(Value::ZERO, |word| self.of(b, lineages, word)),
        };
    }

    /// The variables that a loop assigns.
    pub(super) fn of_loop<'a>(
        &self,
        copier: &Copier<'a>,
        lineages: &'a Lineages,
        opener: Value,
    ) -> impl Iterator<Item = Variable> + use<'a> {
        let joins = [opener, copier.closer(opener), copier.end(opener)];
        joins.map(|join| self.of_join(copier, lineages, join)).into_iter().flatten().map(|it| it.0)
    }

    /// The variable and the operands of each phi of a join that has a tag.
    fn of_join<'a>(
        &self,
        copier: &Copier<'a>,
        lineages: &'a Lineages,
        join: Value,
    ) -> impl Iterator<Item = (Variable, &'a [Value])> + use<'a> {
        let variables = self.phis;
        copier.phis(join).filter_map(move |(phi, operands)| {
            let variable = variables?.plus(phi.index());
            lineages.of(phi).is_ambiguous().then_some((variable, operands))
        })
    }
}
