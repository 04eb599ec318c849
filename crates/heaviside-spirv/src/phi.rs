//! Phis.
//!
//! A phi whose operands agree is omitted, and takes their ids: an id that reaches a join by every
//! edge dominates it. A back edge is the one operand that is not written yet when its phi is. Its
//! word is filled in after the sweep, from the ids that the operand has by then, so it comes out
//! right however many omitted phis lie between it and a real instruction.

use heaviside_ir::{Demand, Inst, Op, Size, Value};
use heaviside_types::Error;
use spirv::Op as Spv;

use crate::assembler::{Id, MAX_WORDS, within_limit};
use crate::malformed;
use crate::section::head;
use crate::sweep::Sweep;
use crate::values::Form;

/// How many phis that only copy are looked through, to see that a loop leaves a value unchanged.
const MAX_COPIES: usize = 8;

/// A kind of block that edges meet in, other than a loop's header.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Join {
    Selection,
    Break,
    Continue,
}

/// A word that is to hold a header phi's second operand.
#[derive(Clone, Copy, Debug)]
pub struct BackEdge {
    word: usize,
    operand: Value,
    form: Form,
}

#[cold]
fn wrong_arity() -> Error {
    malformed("a phi does not have one operand for each edge")
}

impl<'a> Sweep<'a> {
    /// Calls `write` for each live phi that follows `marker`, then gives them their other forms.
    ///
    /// Constants among the phis are declared here, ahead of the sweep, since a phi may need them.
    #[inline]
    fn for_each_phi(
        &mut self,
        marker: Value,
        mut write: impl FnMut(&mut Self, Value, Size, &'a [Value]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let function = self.function;
        let mut needs_casts = false;
        let mut end = marker.index() + 1;
        while let Some(inst) = function.insts().get(end) {
            let (value, demand) = (Value::new(end), self.demands[end]);
            match inst.op {
                Op::Phi | Op::Const if demand.is_empty() => {}
                Op::Phi => {
                    write(self, value, Size::from_mods(inst.mods), function.list(inst))?;
                    needs_casts |= demand.contains(Demand::INT | Demand::FLOAT);
                }
                Op::Const if !self.routines.has_all_constants() => {
                    self.declare_constant(value, inst, demand);
                }
                Op::Const | Op::Nop => {}
                _ => break,
            }
            end += 1;
        }
        self.flow.joined = end;
        if needs_casts {
            for value in (marker.index() + 1..end).map(Value::new) {
                let both = self.demand(value).contains(Demand::INT | Demand::FLOAT);
                if both && self.float(value) == 0 {
                    self.cast(value, Form::Int);
                }
            }
        }
        Ok(())
    }

    /// Lets a phi stand for its operands, if they all have the same id.
    #[inline]
    fn omit(&mut self, phi: Value, form: Form, first: Value, rest: &[Value]) -> bool {
        let mut ids = self.ids[first.index()];
        if rest.iter().any(|&operand| self.get(operand, form) != ids.get(form)) {
            return false;
        }
        if rest.iter().any(|&operand| self.ids[operand.index()] != ids) {
            ids.put(form.other(), 0);
        }
        self.ids[phi.index()] = ids;
        true
    }

    /// Writes the phis of a join, whose edges start at `first_edge`, and drops those edges.
    pub fn phis(&mut self, marker: Value, join: Join, first_edge: usize) -> Result<(), Error> {
        self.for_each_phi(marker, |sweep, phi, size, operands| {
            if operands.len() != sweep.flow.edges[join as usize].len() - first_edge {
                return Err(wrong_arity());
            }
            let form = sweep.moved_form(phi, size);
            let Some((&first, rest)) = operands.split_first() else {
                // Nothing reaches the join, so any value will do.
                let id = sweep.constant(size, form, 0);
                sweep.set(phi, form, id);
                return Ok(());
            };
            if !sweep.omit(phi, form, first, rest) {
                let words = 3 + 2 * operands.len();
                within_limit(words, MAX_WORDS)?;
                let (ty, id) = (sweep.type_of(size, form), sweep.asm.id());
                let code = &mut sweep.asm.code;
                let edges = &sweep.flow.edges[join as usize][first_edge..];
                let (head, id_of) =
                    (head(Spv::Phi, words), |operand: &Value| sweep.ids[operand.index()].get(form));
                if let ([a, b], &[from_a, from_b]) = (operands, edges) {
                    code.extend(&[head, ty, id, id_of(a), from_a, id_of(b), from_b]);
                } else {
                    code.extend(&[head, ty, id]);
                    for (operand, &from) in operands.iter().zip(edges) {
                        code.extend(&[id_of(operand), from]);
                    }
                }
                sweep.set(phi, form, id);
            }
            Ok(())
        })?;
        self.flow.edges[join as usize].truncate(first_edge);
        Ok(())
    }

    /// Writes every phi after a loop, with a zero for the edge from its `header`.
    pub fn phis_with_spare_exit(
        &mut self,
        marker: Value,
        first_edge: usize,
        header: Id,
    ) -> Result<(), Error> {
        self.for_each_phi(marker, |sweep, phi, size, operands| {
            let (form, words) = (sweep.moved_form(phi, size), 5 + 2 * operands.len());
            let (ty, zero) = (sweep.type_of(size, form), sweep.constant(size, form, 0));
            let edges = &sweep.flow.edges[Join::Break as usize][first_edge..];
            if operands.len() != edges.len() {
                return Err(wrong_arity());
            }
            within_limit(words, MAX_WORDS)?;
            let id = sweep.asm.id();
            sweep.asm.code.extend(&[head(Spv::Phi, words), ty, id, zero, header]);
            for (operand, &from) in operands.iter().zip(edges) {
                sweep.asm.code.extend(&[sweep.ids[operand.index()].get(form), from]);
            }
            sweep.set(phi, form, id);
            Ok(())
        })?;
        self.flow.edges[Join::Break as usize].truncate(first_edge);
        Ok(())
    }

    /// Writes the phis of an `if` whose arms are both empty.
    pub fn phis_as_selects(&mut self, marker: Value, condition: Id) -> Result<(), Error> {
        self.for_each_phi(marker, |sweep, phi, size, operands| {
            let &[a, b] = operands else { return Err(wrong_arity()) };
            if !sweep.omit(phi, sweep.moved_form(phi, size), a, &[b]) {
                sweep.choose(phi, size, condition, [a, b]);
            }
            Ok(())
        })
    }

    pub fn header_phis(&mut self, marker: Value, entry: Id, latch: Id) -> Result<(), Error> {
        self.for_each_phi(marker, |sweep, phi, size, operands| {
            let &[first, operand] = operands else { return Err(wrong_arity()) };
            let form = sweep.moved_form(phi, size);
            if sweep.is_invariant(phi, first, operand) {
                sweep.omit(phi, form, first, &[]);
                return Ok(());
            }
            let ty = sweep.type_of(size, form);
            let id = sweep.asm.op(Spv::Phi, ty, [sweep.get(first, form), entry, 0, latch]);
            sweep.flow.back_edges.push(BackEdge { word: sweep.asm.code.end() - 2, operand, form });
            sweep.set(phi, form, id);
            Ok(())
        })
    }

    /// Whether a header phi's back edge is the phi itself or its entry, or a copy of either.
    fn is_invariant(&self, phi: Value, entry: Value, mut back: Value) -> bool {
        for _ in 0..MAX_COPIES {
            if back == phi || back == entry {
                return true;
            }
            let inst @ Inst { op: Op::Phi, .. } = &self.function[back] else { break };
            match *self.function.list(inst) {
                [only] => back = only,
                [first, second] if second == first || second == back => back = first,
                _ => break,
            }
        }
        false
    }

    pub fn patch_back_edges(&mut self) {
        for &BackEdge { word, operand, form } in &self.flow.back_edges {
            self.asm.code[word] = self.ids[operand.index()].get(form);
        }
    }
}
