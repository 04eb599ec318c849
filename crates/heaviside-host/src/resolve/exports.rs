//! Brings values to a use that they reach only inside a phi, such as the index within a handle.
//!
//! Each gets a variable, which is assigned where the value is made. The builder adds the phis.

use std::ops::Range;

use heaviside_ir::{Op, Value};
use heaviside_opt::{Builder, Copier, Variable};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Export {
    Value(Value),
    /// This value times w, or [`Value::NONE`] if it is not one that the interpolator divided.
    Undivided(Value),
}

impl Export {
    fn key(self) -> (Value, bool) {
        match self {
            Self::Value(source) => (source, false),
            Self::Undivided(source) => (source, true),
        }
    }

    fn build(self, b: &mut Builder, copier: &mut Copier) -> Value {
        let copy = copier.value(b, self.key().0);
        match self {
            Self::Value(_) => copy,
            Self::Undivided(_) => b.undivided(copy).unwrap_or(Value::NONE),
        }
    }
}

#[derive(Debug)]
pub(super) struct Exports {
    /// In the order of their sources, once the copy has started.
    list: Vec<Export>,
    variables: Variable,
    assigned: usize,
}

impl Default for Exports {
    fn default() -> Self {
        Self { list: Vec::new(), variables: Variable::FIRST, assigned: 0 }
    }
}

impl Exports {
    pub(super) fn clear(&mut self) {
        self.list.clear();
    }

    pub(super) fn add(&mut self, export: Export) {
        self.list.push(export);
    }

    pub(super) fn start(&mut self, b: &mut Builder) {
        self.list.sort_unstable_by_key(|export| export.key());
        self.list.dedup();
        (self.variables, self.assigned) = (b.variables(Value::ZERO, self.list.len()), 0);
    }

    /// Assigns those that the copy has made, now that it is at `next`.
    pub(super) fn catch_up(&mut self, b: &mut Builder, copier: &mut Copier, next: Value) {
        while let Some(export) = self.list.get(self.assigned).filter(|it| it.key().0 < next) {
            if b.is_reachable() && copier.source[export.key().0].op != Op::Const {
                let copy = export.build(b, copier);
                b.set(self.variables.plus(self.assigned), copy);
            }
            self.assigned += 1;
        }
    }

    /// The variables that this code assigns.
    pub(super) fn within(&self, code: Range<Value>) -> impl Iterator<Item = Variable> {
        let place = |value| self.list.partition_point(|export| export.key().0 < value);
        (place(code.start)..place(code.end)).map(|place| self.variables.plus(place))
    }

    pub(super) fn get(&self, b: &mut Builder, copier: &mut Copier, export: Export) -> Value {
        // A constant has no position at which it could be assigned.
        if copier.source[export.key().0].op == Op::Const {
            return export.build(b, copier);
        }
        b.get(self.variables.plus(self.list.partition_point(|it| it.key() < export.key())))
    }
}
