//! Which guest instruction makes a module slow, or differ. It is kept only along with origins.

use heaviside_ir::{Function, GuestAddress, Inst, Usage, Value};
use heaviside_types::{Attribute, Concern, Differences};

use super::Builder;

/// The part of the guest's code that a concern comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// One instruction.
    Instruction(GuestAddress),
    /// Those that store this attribute.
    Output(Attribute),
}

impl Builder {
    /// The causes so far, with repeats. Some may be of differences that the module turns out not to have.
    pub fn causes(&self) -> &[(Concern, Cause)] {
        &self.causes
    }

    /// Lays a concern on the guest instruction that is being translated.
    #[inline]
    pub fn blame(&mut self, concern: Concern) {
        if self.keeps_origins {
            self.blame_value(self.module.function.next_value(), concern);
        }
    }

    /// Lays it on the one that `value` comes from.
    #[cold]
    pub fn blame_value(&mut self, value: Value, concern: Concern) {
        let origin = self.module.function.origins.of(value);
        self.causes.extend(origin.map(|it| (concern, Cause::Instruction(it))));
    }

    /// Lays on each live instruction the concern that it has, if any.
    #[cold]
    pub fn blame_each(
        &mut self,
        usage: &Usage,
        mut concern: impl FnMut(&Function, Value, &Inst) -> Option<Concern>,
    ) {
        let function = &self.module.function;
        let live = function.iter().filter(|&(value, _)| usage.is_live(value));
        self.causes.extend(live.filter_map(|(value, inst)| {
            Some((concern(function, value, inst)?, Cause::Instruction(function.origins.of(value)?)))
        }));
    }

    /// Reports that an output has no counterpart on the host.
    pub fn report_dropped(&mut self, attribute: Attribute) {
        self.module.interface.differences |= Differences::DROPPED_OUTPUT;
        if self.keeps_origins {
            let concern = Concern::Differs(Differences::DROPPED_OUTPUT);
            self.causes.push((concern, Cause::Output(attribute)));
        }
    }
}
