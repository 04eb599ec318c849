//! Long expansions, each written once a module.

use arrayvec::ArrayVec;
use heaviside_ir::{Access, Function, Inst, Op, Value};
use heaviside_types::{Error, ErrorKind};

use crate::Context;
use crate::lower::Expansion;

const MAX_OWN_IDS: usize = 0x8000;
const MAX_PARAMETERS: usize = 8;

/// A routine's results.
pub type Words = ArrayVec<Value, 4>;

/// A routine that the translator can supply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Routine {
    /// A load, store or atomic at any guest address.
    Global(Op, Access),
    /// Arithmetic that the host lacks.
    Arithmetic(Expansion),
}

/// The words that go in and come out, and whether a call must stay even if they are not used.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Signature {
    pub(crate) parameters: usize,
    pub(crate) results: usize,
    pub(crate) has_effects: bool,
}

impl Routine {
    fn signature(self) -> Signature {
        match self {
            Self::Global(op, access) => crate::resources::global_signature(op, access),
            Self::Arithmetic(expansion) => expansion.signature(),
        }
    }

    /// Builds the body, which must hold only what the host has.
    fn body(self, cx: &mut Context, parameters: &[Value]) -> Words {
        match self {
            Self::Global(op, access) => cx.global_routine(op, access, parameters),
            Self::Arithmetic(expansion) => expansion.routine(cx.b, parameters),
        }
    }
}

/// The routines that a module calls, in the order of their ids.
#[derive(Debug, Default)]
pub(crate) struct Routines {
    called: Vec<Routine>,
    defined: usize,
    /// The id of the first. Those below it belong to a module that was made by hand.
    first_id: usize,
}

impl Routines {
    pub(crate) fn clear(&mut self) {
        self.called.clear();
        (self.defined, self.first_id) = (0, 0);
    }

    /// The routine that an instruction calls, if it is one of these.
    pub(crate) fn called_by(&self, inst: &Inst) -> Option<Routine> {
        let place = usize::from(inst.imm).checked_sub(self.first_id)?;
        self.called.get(place).copied().filter(|_| matches!(inst.op, Op::Call | Op::Perform))
    }

    /// Leaves room for the routines that `function` has already.
    pub(crate) fn follow(&mut self, function: &Function) -> Result<(), Error> {
        let ids = function
            .insts()
            .iter()
            .filter(|inst| inst.op == Op::Routine)
            .map(|inst| usize::from(inst.imm));
        self.first_id = ids.max().map_or(0, |last| last + 1);
        if self.first_id > MAX_OWN_IDS {
            return Err(Error::new(
                ErrorKind::InvalidCode,
                "a routine's number must be below 32768",
            ));
        }
        Ok(())
    }
}

impl Context<'_, '_> {
    /// Calls a routine. Its body follows when the pass [ends](Self::finish_pass).
    pub(crate) fn call(&mut self, routine: Routine, arguments: &[Value]) -> Words {
        let called = &mut self.scratch.routines.called;
        let place = called.iter().position(|&known| known == routine).unwrap_or_else(|| {
            called.push(routine);
            called.len() - 1
        });
        let Signature { parameters, results, has_effects } = routine.signature();
        debug_assert_eq!(arguments.len(), parameters);
        let op = if has_effects { Op::Perform } else { Op::Call };
        let call = Inst::new(op, [])
            .with_mods(results as u8)
            .with_imm((self.scratch.routines.first_id + place) as u16);
        let parent = self.b.emit_list(call, arguments.iter().copied());
        (0..results).map(|number| parent.result(number)).collect()
    }

    /// Ends a copy, and appends the routines that it was the first to call.
    pub(crate) fn finish_pass(&mut self) {
        self.b.end_body();
        self.b.come_from(None);
        while let Some(&routine) = self.scratch.routines.called.get(self.scratch.routines.defined) {
            let signature = routine.signature();
            self.b.begin_routine(
                (self.scratch.routines.first_id + self.scratch.routines.defined) as u16,
                signature.results as u8,
            );
            self.scratch.routines.defined += 1;
            let parameters: ArrayVec<Value, MAX_PARAMETERS> =
                (0..signature.parameters).map(|_| self.b.parameter()).collect();
            let results = routine.body(self, &parameters);
            self.b.end_routine(results);
        }
    }
}
