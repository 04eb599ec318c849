//! Variables that were written under a guard, and a branch on that guard soon after.
//!
//! ```text
//! @P0 IADD R0, R0, 1             v2 = iadd v1, 1
//! @P0 CONT                =>     if p0
//!     SHL R1, R0, 4                  continue             with v2
//!                                end
//!                                v3 = shl v1, 4           and not of select p0, v2, v1
//! ```
//!
//! Besides the select, that saves a counter from seeming to differ between threads.

use heaviside_ir::{Inst, Op, Size, Value};

use super::{Builder, Variable};
use crate::Rewrite;
use crate::known::inverse_comparison;

/// Compilers put only a few guarded instructions before a branch on their guard.
const REMEMBERED: usize = 8;

/// The latest guarded writes.
#[derive(Debug)]
pub(super) struct GuardedWrites {
    conditions: [Value; REMEMBERED],
    variables: [Variable; REMEMBERED],
    count: usize,
}

impl GuardedWrites {
    pub(super) const EMPTY: Self =
        Self { conditions: [Value::FALSE; _], variables: [Variable::FIRST; _], count: 0 };
}

/// What is known on one way out of an `if`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Edge {
    pub(super) holds: Value,
    /// The inverse, or [`Value::NONE`] if nothing has computed that.
    fails: Value,
}

impl Edge {
    pub(super) fn other(self) -> Self {
        Self { holds: self.fails, fails: self.holds }
    }

    pub(super) fn inverted(self, inverse: Value) -> Self {
        Self { holds: inverse, fails: self.holds }
    }

    fn settles(self, condition: Value) -> bool {
        (condition == self.holds) | (condition == self.fails)
    }
}

impl Builder {
    /// Assigns a variable in the threads where `condition` has this truth.
    #[inline]
    pub fn set_if(&mut self, condition: Value, holds: bool, variable: Variable, value: Value) {
        let old = self.get(variable);
        let (then, otherwise) = if holds { (value, old) } else { (old, value) };
        let (a, b) =
            (self.assuming(then, condition, true), self.assuming(otherwise, condition, false));
        let merged = if self.optimize && self.is_settled_select(condition, a, b) {
            self.number(Inst::new(Op::Select, [condition, a, b]).with_mods(Size::B32 as u8))
        } else {
            self.select(condition, then, otherwise)
        };
        self.set(variable, merged);
        let GuardedWrites { conditions, variables, count } = &mut self.guarded_writes;
        (conditions[*count % REMEMBERED], variables[*count % REMEMBERED]) = (condition, variable);
        *count += 1;
    }

    /// The edge that is taken if `condition` holds.
    pub(super) fn edge(&mut self, condition: Value) -> Edge {
        let inst = self.inst(condition);
        let inverse = match inst.op {
            Op::Not => Some(inst.args[0]),
            _ => inverse_comparison(inst).and_then(|inverse| self.find(&inverse)),
        };
        Edge { holds: condition, fails: inverse.unwrap_or(Value::NONE) }
    }

    /// What `value` is on an edge: it sees through a select that the edge settles.
    #[inline]
    pub(super) fn on_edge(&mut self, value: Value, edge: Edge) -> Value {
        match self.matches(value, Op::Select) {
            Some([tested, then, otherwise]) if edge.settles(tested) => {
                self.note(Rewrite::SelectOnEdge);
                if tested == edge.holds { then } else { otherwise }
            }
            _ => value,
        }
    }

    /// Lets the variables of the latest guarded writes see through their selects.
    pub(super) fn settle_guarded_writes(&mut self, edge: Edge) {
        let conditions = self.guarded_writes.conditions;
        if !self.optimize || !conditions.iter().fold(false, |any, &it| any | edge.settles(it)) {
            return;
        }
        for place in (0..REMEMBERED).filter(|&place| edge.settles(conditions[place])) {
            let variable = self.guarded_writes.variables[place];
            let value = self.get(variable);
            let settled = self.on_edge(value, edge);
            if settled != value {
                self.set(variable, settled);
            }
        }
    }
}
