//! The small steps that all modules of a plan are made of.

use heaviside_ir::{Access, Op, PortKind, Space, Value, Width};
use heaviside_opt::{Operand, Variable};
use heaviside_types::plan::layout::{GROUP_THREADS, Parameter, ROW_GROUPS, inverse};
use heaviside_types::{PlanBuffer, StorageSource};

use crate::Context;

/// A number, and its [`inverse`].
pub(super) type Divisor = [Value; 2];

impl Context<'_, '_> {
    fn access_to(&mut self, buffer: PlanBuffer) -> Access {
        let buffer = self.buffer(StorageSource::Plan(buffer));
        Access { buffer, ..Access::new(Space::Storage, Width::B32) }
    }

    pub(super) fn load_word(&mut self, buffer: PlanBuffer, place: impl Operand) -> Value {
        let (access, place) = (self.access_to(buffer), place.value(self.b));
        self.b.emit_list(access.inst(Op::Load), [place]).result(0)
    }

    pub(super) fn load_words<const N: usize>(
        &mut self,
        buffer: PlanBuffer,
        first: impl Operand,
    ) -> [Value; N] {
        std::array::from_fn(|word| {
            let place = self.b.iadd(first, word as u32);
            self.load_word(buffer, place)
        })
    }

    pub(super) fn store_word(
        &mut self,
        buffer: PlanBuffer,
        place: impl Operand,
        word: impl Operand,
    ) {
        let (access, operands) =
            (self.access_to(buffer), [place.value(self.b), word.value(self.b)]);
        self.b.emit_list(access.inst(Op::Store), operands);
    }

    /// Stores consecutive words of the scratch buffer.
    pub(super) fn store_words(&mut self, first: impl Operand, words: &[Value]) {
        for (number, &word) in (0u32..).zip(words) {
            let place = self.b.iadd(first, number);
            self.store_word(PlanBuffer::Scratch, place, word);
        }
    }

    pub(crate) fn parameter(&mut self, parameter: Parameter) -> Value {
        self.load_word(PlanBuffer::Parameters, parameter as u32)
    }

    pub(super) fn parameter_is(&mut self, parameter: Parameter, number: u32) -> Value {
        let word = self.parameter(parameter);
        self.b.ieq(word, number)
    }

    pub(super) fn divisor(&mut self, parameter: Parameter) -> Divisor {
        self.load_words(PlanBuffer::Parameters, parameter as u32)
    }

    /// The place of an element of an array.
    pub(super) fn element(
        &mut self,
        first: impl Operand,
        index: Value,
        stride: impl Operand,
    ) -> Value {
        let distance = self.b.imul(index, stride);
        self.b.iadd(distance, first)
    }

    /// The quotient and the remainder.
    pub(super) fn divide(&mut self, number: Value, [divisor, inverse]: Divisor) -> [Value; 2] {
        let b = &mut *self.b;
        let estimate = b.umulhi(number, inverse);
        let taken = b.imul(estimate, divisor);
        let rest = b.isub(number, taken);
        let (is_short, more, less) =
            (b.ule(divisor, rest), b.iadd(estimate, 1), b.isub(rest, divisor));
        [b.select(is_short, more, estimate), b.select(is_short, less, rest)]
    }

    pub(super) fn divide_by(&mut self, number: Value, divisor: u32) -> [Value; 2] {
        if divisor.is_power_of_two() {
            return [self.b.ushr(number, divisor.ilog2()), self.b.iand(number, divisor - 1)];
        }
        let divisor = [divisor, inverse(divisor)].map(|word| self.b.word(word));
        self.divide(number, divisor)
    }

    /// The thread's number in the dispatch. Those past `count` end here.
    pub(super) fn number_thread(&mut self, count: Parameter) -> Value {
        self.size_workgroup();
        let [column, row] = [0, 1].map(|axis| self.b.input(PortKind::WorkgroupId.at(axis)));
        let (group, local) =
            (self.element(column, row, ROW_GROUPS), self.b.input(PortKind::LocalIndex));
        let (number, count) = (self.element(local, group, GROUP_THREADS), self.parameter(count));
        let is_spare = self.b.ule(count, number);
        self.b.when(is_spare, |b| b.exit());
        self.scratch.thread.number = number;
        number
    }

    pub(super) fn when(&mut self, condition: Value, arm: impl FnOnce(&mut Self)) {
        self.b.begin_if(condition);
        arm(self);
        self.b.end_if();
    }

    /// A loop from `first` up to `end`, whose body may assign the `carried` variables.
    pub(super) fn for_each(
        &mut self,
        [first, end]: [Value; 2],
        carried: &[Variable],
        body: impl FnOnce(&mut Self, Value),
    ) {
        let counter = self.b.variable(first);
        self.b.begin_loop(carried.iter().copied().chain([counter]));
        let number = self.b.get(counter);
        let is_done = self.b.ule(end, number);
        self.b.break_if(is_done);
        body(self, number);
        self.b.begin_continuing();
        let next = self.b.iadd(number, 1);
        self.b.set(counter, next);
        self.b.end_loop();
    }

    pub(super) fn add_to(&mut self, variable: Variable, addend: impl Operand) {
        let sum = self.b.iadd(self.b.get(variable), addend);
        self.b.set(variable, sum);
    }

    /// The part of `count` items that falls to this thread of a lone workgroup.
    pub(super) fn own_share(&mut self, count: Value) -> [Value; 2] {
        self.size_workgroup();
        let (rounded, local) =
            (self.b.iadd(count, GROUP_THREADS - 1), self.b.input(PortKind::LocalIndex));
        let length = self.b.ushr(rounded, GROUP_THREADS.ilog2());
        let first = self.b.imul(local, length);
        [first, self.b.iadd(first, length)].map(|bound| self.b.umin(bound, count))
    }

    /// Whether this is the thread with the last share.
    pub(super) fn has_last_share(&mut self) -> Value {
        let local = self.b.input(PortKind::LocalIndex);
        self.b.ieq(local, GROUP_THREADS - 1)
    }

    /// The sum or the maximum, as `op` says, of what the earlier threads of the workgroup have as `own`.
    pub(super) fn over_earlier_threads(&mut self, op: Op, own: Value) -> Value {
        self.b.module_mut().interface.shared_words = GROUP_THREADS;
        let (shared, local) =
            (Access::new(Space::Shared, Width::B32), self.b.input(PortKind::LocalIndex));
        self.b.emit_list(shared.inst(Op::Store), [local, own]);
        self.b.op(Op::Barrier, []);
        let total = self.b.variable(Value::ZERO);
        self.for_each([Value::ZERO, local], &[total], |cx, earlier| {
            let theirs = cx.b.emit_list(shared.inst(Op::Load), [earlier]).result(0);
            let combined = cx.b.op(op, [cx.b.get(total), theirs]);
            cx.b.set(total, combined);
        });
        self.b.op(Op::Barrier, []);
        self.b.get(total)
    }
}
