//! The guest's state as variables of the builder, and the sets of them that loops assign.

use heaviside_isa::{Instruction, Pred, Reg, View};
use heaviside_opt::Variable;
use heaviside_types::{Attribute, AttributeMask};

use crate::Program;
use crate::flow::LoopId;

const PREDICATES: usize = 256;
const FLAGS: usize = PREDICATES + 8;
const SELECTOR: usize = FLAGS + 4;
const DISCARDED: usize = SELECTOR + 1;
const BARRIER_COUNT: usize = DISCARDED + 1;
const BARRIER_VOTE: usize = BARRIER_COUNT + 1;
const EMISSION: usize = BARRIER_VOTE + 1;
const OUTPUTS: usize = EMISSION + heaviside_host::EMISSION_VARIABLES;

/// How many variables a stage has that keeps no outputs in them.
pub(crate) const WITHOUT_OUTPUTS: usize = EMISSION;
/// How many variables there are.
pub(crate) const ALL: usize = OUTPUTS + 256;

pub(crate) const fn register(reg: Reg) -> Variable {
    Variable::FIRST.plus(reg.0 as usize)
}

pub(crate) const fn predicate(pred: Pred) -> Variable {
    Variable::FIRST.plus(PREDICATES + pred.0 as usize)
}

/// One of the four flags, in a shader that does not keep them lazily.
pub(crate) const fn flag(index: usize) -> Variable {
    Variable::FIRST.plus(FLAGS + index)
}

/// The label of the block that the latest edge leads to.
pub(crate) const fn selector() -> Variable {
    Variable::FIRST.plus(SELECTOR)
}

/// See [`GuestStage::discarded`](heaviside_host::GuestStage::discarded).
pub(crate) const fn discarded() -> Variable {
    Variable::FIRST.plus(DISCARDED)
}

/// The count of the latest `BAR.RED`.
pub(crate) const fn barrier_count() -> Variable {
    Variable::FIRST.plus(BARRIER_COUNT)
}

/// Its predicate.
pub(crate) const fn barrier_vote() -> Variable {
    Variable::FIRST.plus(BARRIER_VOTE)
}

/// See [`GuestStage::emission`](heaviside_host::GuestStage::emission).
pub(crate) const fn emission() -> Variable {
    Variable::FIRST.plus(EMISSION)
}

/// An attribute that the stage will pass on when it ends or emits a vertex.
pub(crate) const fn output(attribute: Attribute) -> Variable {
    Variable::FIRST.plus(OUTPUTS + attribute.index() as usize)
}

/// The variables that a loop may assign. Too large a set costs dead phis; too small a one
/// miscompiles.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct WriteSet([u64; ALL.div_ceil(64)]);

/// What decides which variables a shader has.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    pub(crate) eager_flags: bool,
    /// The outputs that are kept in variables, if any are.
    pub(crate) outputs: Option<AttributeMask>,
}

impl WriteSet {
    /// Fills `sets` with one for each loop of the program.
    pub(crate) fn of_loops(program: &Program, layout: Layout, sets: &mut Vec<Self>) {
        let loops = program.forest.loops();
        sets.clear();
        if loops.len() == 1 {
            return;
        }
        let mut initial = Self::default();
        if program.plan.has_guards {
            initial.insert(SELECTOR);
        }
        sets.resize(loops.len(), initial);
        for block in program.graph.ids() {
            let level = program.forest.innermost(block);
            if level != LoopId::ROOT {
                for (_, instruction) in program.instructions_of(block) {
                    sets[level.index()].add(instruction, &layout);
                }
            }
        }
        for (place, inner) in loops.iter().enumerate().skip(1).rev() {
            let words = sets[place].0;
            sets[inner.parent.index()]
                .0
                .iter_mut()
                .zip(words)
                .for_each(|(outer, inner)| *outer |= inner);
        }
    }

    pub(crate) fn iter(mut self) -> impl Iterator<Item = Variable> {
        let mut word = 0;
        std::iter::from_fn(move || {
            while *self.0.get(word)? == 0 {
                word += 1;
            }
            let bit = self.0[word].trailing_zeros() as usize;
            self.0[word] &= self.0[word] - 1;
            Some(Variable::FIRST.plus(word * 64 + bit))
        })
    }

    fn insert(&mut self, index: usize) {
        self.0[index / 64] |= 1 << (index % 64);
    }

    #[inline]
    fn add(&mut self, instruction: Instruction, layout: &Layout) {
        let writes = instruction.writes();
        writes.registers().for_each(|reg| self.insert(reg.0.into()));
        self.0[PREDICATES / 64] |= u64::from(writes.predicates) << (PREDICATES % 64);
        if writes.flags && layout.eager_flags {
            (FLAGS..SELECTOR).for_each(|flag| self.insert(flag));
        }
        match (instruction.view(), &layout.outputs) {
            (View::Kil(_), _) => self.insert(DISCARDED),
            (View::Bar(_), _) => (BARRIER_COUNT..EMISSION).for_each(|result| self.insert(result)),
            (View::Out(_), Some(_)) => (EMISSION..OUTPUTS).for_each(|count| self.insert(count)),
            (View::Ast(store), Some(outputs)) => {
                let mut add =
                    |attribute: Attribute| self.insert(OUTPUTS + usize::from(attribute.index()));
                let first = Attribute::at(store.offset());
                if store.base() == Reg::ZERO {
                    (0..store.size().registers()).for_each(|component| add(first.plus(component)));
                } else {
                    outputs.iter().for_each(add);
                }
            }
            _ => {}
        }
    }
}
