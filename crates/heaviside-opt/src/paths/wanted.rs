//! The one condition, if any, under which a value's result is used.
//!
//! ```text
//! v3 = image.sample handle(v2), ...     a guarded instruction runs in all threads,
//! v4 = select v1, v3, <old>             but v3 only matters where v1 holds
//! ```

use heaviside_ir::{Op, Properties, Value};

use super::fact::Fact;
use crate::copy::Copier;

#[derive(Clone, Copy, Debug)]
enum Want {
    Never,
    Under(Fact),
    Always,
}

#[derive(Debug, Default)]
pub(super) struct Wanted(Vec<Want>);

impl Wanted {
    pub(super) fn clear(&mut self) {
        self.0.clear();
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn under(&self, value: Value) -> Option<Fact> {
        match self.0[value.index()] {
            Want::Under(fact) => Some(fact),
            Want::Never | Want::Always => None,
        }
    }

    /// `around` gives the innermost fact that holds where an instruction runs.
    pub(super) fn analyze(&mut self, copier: &Copier, around: impl Fn(Value) -> Option<Fact>) {
        let (function, wants) = (copier.source, &mut self.0);
        wants.resize(function.insts().len(), Want::Never);
        // The sweep would meet the uses along back edges too late.
        for (_, phi) in copier.live().filter(|(_, inst)| inst.op == Op::Phi) {
            function.list(phi).iter().for_each(|operand| wants[operand.index()] = Want::Always);
        }
        for (value, inst) in function.iter().rev().filter(|it| copier.usage.is_live(it.0)) {
            let passed_on = match wants[value.index()] {
                own if inst.op == Op::Result => own,
                own @ Want::Under(_) if inst.op.is(Properties::PURE) => own,
                // Other lanes read the operands, and a sample takes their derivatives.
                _ if inst.op.is(Properties::CONVERGENT) || inst.op == Op::Image => Want::Always,
                _ => around(value).map_or(Want::Always, Want::Under),
            };
            let mut add = |operand: Value, want: Want| {
                let known = &mut wants[operand.index()];
                *known = match (*known, want) {
                    (Want::Never, only) | (only, Want::Never) => only,
                    (Want::Under(a), Want::Under(b)) if a.restates(function, b) => want,
                    _ => Want::Always,
                };
            };
            if let (Op::Select, [condition, then, otherwise]) = (inst.op, inst.args) {
                add(condition, passed_on);
                add(then, Want::Under(Fact::truth(condition, true)));
                add(otherwise, Want::Under(Fact::truth(condition, false)));
            } else {
                function.for_each_operand(inst, |operand| add(operand, passed_on));
            }
        }
    }
}
