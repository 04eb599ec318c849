//! Atomics, in terms of those that the host has.
//!
//! An operation that SPIR-V lacks becomes a compare-exchange loop. Without 64-bit atomics, shared
//! memory takes a lock, and anything else is updated in two steps, which the result reports.

use heaviside_ir::{
    Access, AtomicOp, FloatMode, ImageAccess, ImageOp, Op, Rounding, Space, Value, Width,
};
use heaviside_types::{Differences, Features, Quirks, Stage};

use super::Place;
use crate::Context;
use crate::routine::Words;

/// The word of [`Space::Scratch`] that is the workgroup's lock. The warp pass clears it.
pub(crate) const LOCK_WORD: u32 = 0;

/// What an atomic updates.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Cell<'a> {
    Memory(Place),
    /// A texel of a bound image of unsigned words.
    Texel(&'a ImageAccess),
}

impl Context<'_, '_> {
    pub(crate) fn atomic_at(
        &mut self,
        cell: Cell,
        width: Width,
        op: AtomicOp,
        operands: &[Value],
    ) -> Words {
        let update = |cx: &mut Self, old: &[Value]| cx.updated(op, old, operands);
        let has_width = width == Width::B32 || self.has_wide_atomics(cell);
        match cell {
            Cell::Memory(Place::Global(_)) => self.native_atomic(cell, width, op, operands),
            _ if has_width && op.is_native() => self.native_atomic(cell, width, op, operands),
            _ if has_width => self.compare_exchange_loop(&cell, width, update),
            Cell::Memory(Place::Indexed { space: Space::Shared, .. }) => {
                self.under_lock(|cx| cx.read_and_write(cell, width, update))
            }
            _ => {
                self.b.report(Differences::SPLIT_ATOMICS);
                self.read_and_write(cell, width, update)
            }
        }
    }

    pub(super) fn has_wide_atomics(&self, cell: Cell) -> bool {
        let has_view = match cell {
            Cell::Memory(Place::Device(_)) => true,
            Cell::Memory(Place::Indexed { space: Space::Storage, .. }) => {
                !self.profile.quirks.contains(Quirks::NO_DESCRIPTOR_ALIASING)
            }
            _ => false,
        };
        has_view && self.profile.has(Features::INT64 | Features::INT64_ATOMICS)
    }

    fn native_atomic(
        &mut self,
        cell: Cell,
        width: Width,
        atomic: AtomicOp,
        operands: &[Value],
    ) -> Words {
        let operands = operands.iter().copied();
        let parent = match cell {
            Cell::Memory(place) => {
                let (access, address) = self.piece(place, width, width, 0);
                self.b.emit_list(
                    Access { atomic, ..access }.inst(Op::Atomic),
                    address.into_iter().chain(operands),
                )
            }
            Cell::Texel(texel) => {
                let access = ImageAccess {
                    op: ImageOp::Atomic(atomic),
                    data: operands.collect(),
                    ..texel.clone()
                };
                self.b.emit_image(access, 1)
            }
        };
        (0..width.words()).map(|number| parent.result(number)).collect()
    }

    fn read(&mut self, cell: Cell, width: Width) -> Words {
        match cell {
            Cell::Memory(place) => self.load_at(place, width, false),
            Cell::Texel(texel) => {
                let read = self.b.emit_image(
                    ImageAccess { op: ImageOp::Read, data: Words::new(), ..texel.clone() },
                    4,
                );
                (0..width.words()).map(|number| read.result(number)).collect()
            }
        }
    }

    fn read_and_write(
        &mut self,
        cell: Cell,
        width: Width,
        update: impl FnOnce(&mut Self, &[Value]) -> Words,
    ) -> Words {
        let old = self.read(cell, width);
        let mut new = update(self, &old);
        match cell {
            Cell::Memory(place) => self.store_at(place, width, &new),
            Cell::Texel(texel) => {
                new.extend(std::iter::repeat_n(Value::ZERO, new.remaining_capacity()));
                self.b
                    .emit_image(ImageAccess { op: ImageOp::Write, data: new, ..texel.clone() }, 0);
            }
        }
        old
    }

    /// Replaces a cell's words by a function of them, atomically, and gives the old ones.
    pub(super) fn compare_exchange_loop(
        &mut self,
        cell: &Cell,
        width: Width,
        update: impl FnOnce(&mut Self, &[Value]) -> Words,
    ) -> Words {
        let guess = self.read(*cell, width);
        let expected = self.b.variables(Value::NONE, guess.len());
        let variables = (0..guess.len()).map(|number| expected.plus(number));
        variables.clone().zip(guess).for_each(|(variable, word)| self.b.set(variable, word));

        self.b.begin_loop(variables.clone());
        let old: Words = variables.clone().map(|variable| self.b.get(variable)).collect();
        let mut operands = update(self, &old);
        operands.extend(old.iter().copied());
        let seen = self.native_atomic(*cell, width, AtomicOp::CompareExchange, &operands);
        let mut done = self.b.words_equal(&seen, &old);
        if self.host_stage() == Stage::Fragment {
            // A helper's atomics do nothing, and return anything.
            let is_helper = self.b.op(Op::IsHelper, []);
            done = self.b.or(done, is_helper);
        }
        variables.clone().zip(seen).for_each(|(variable, word)| self.b.set(variable, word));
        self.b.break_if(done);
        self.b.end_loop();
        variables.map(|variable| self.b.get(variable)).collect()
    }

    /// The holder does its work inside the loop: after it, it could wait for lanes that wait for it.
    fn under_lock(&mut self, work: impl FnOnce(&mut Self) -> Words) -> Words {
        let interface = &mut self.b.module_mut().interface;
        interface.scratch_words = interface.scratch_words.max(LOCK_WORD + 1);
        let results = self.b.variables(Value::ZERO, 2);
        let variables = [results, results.plus(1)];
        let exchange =
            Access { atomic: AtomicOp::Exchange, ..Access::new(Space::Scratch, Width::B32) }
                .inst(Op::Atomic);
        let (lock, taken) = (self.b.word(LOCK_WORD), self.b.word(1));

        self.b.begin_loop(variables);
        let before = self.b.emit_list(exchange, [lock, taken]).result(0);
        let is_mine = self.b.ieq(before, 0);
        self.b.begin_if(is_mine);
        self.b.op(Op::Fence, []);
        let words = work(self);
        variables.into_iter().zip(words).for_each(|(variable, word)| self.b.set(variable, word));
        self.b.op(Op::Fence, []);
        self.b.emit_list(exchange, [lock, Value::ZERO]);
        self.b.end_if();
        self.b.break_if(is_mine);
        self.b.end_loop();
        variables.map(|variable| self.b.get(variable)).into_iter().collect()
    }

    /// What an atomic stores in place of `old`.
    fn updated(&mut self, op: AtomicOp, old: &[Value], operands: &[Value]) -> Words {
        let (operand, expected) = operands.split_at(old.len());
        let b = &mut *self.b;
        let mut each = |op: Op| {
            old.iter().zip(operand).map(|(&old, &operand)| b.op(op, [old, operand])).collect()
        };
        let takes_operand = match op {
            AtomicOp::And => return each(Op::IAnd),
            AtomicOp::Or => return each(Op::IOr),
            AtomicOp::Xor => return each(Op::IXor),
            AtomicOp::Add if old.len() == 1 => return each(Op::IAdd),
            AtomicOp::Add => {
                return b
                    .add_words([old[0], old[1]], [operand[0], operand[1]])
                    .into_iter()
                    .collect();
            }
            AtomicOp::Exchange => Value::TRUE,
            AtomicOp::CompareExchange => self.b.words_equal(old, expected),
            AtomicOp::UMin => self.words_less(Op::ULt, operand, old),
            AtomicOp::UMax => self.words_less(Op::ULt, old, operand),
            AtomicOp::SMin => self.words_less(Op::SLt, operand, old),
            AtomicOp::SMax => self.words_less(Op::SLt, old, operand),
            _ => return Words::from_iter([self.updated_word(op, old[0], operand[0])]),
        };
        operand
            .iter()
            .zip(old)
            .map(|(&operand, &old)| self.b.select(takes_operand, operand, old))
            .collect()
    }

    /// The same for the operations that exist only on one word.
    fn updated_word(&mut self, op: AtomicOp, old: Value, operand: Value) -> Value {
        let b = &mut *self.b;
        let on_halves = match op {
            AtomicOp::Increment => {
                let (has_room, next) = (b.ult(old, operand), b.iadd(old, 1));
                return b.select(has_room, next, 0);
            }
            AtomicOp::Decrement => {
                // Zero wraps to the largest number, and so also gives the operand.
                let next = b.isub(old, 1);
                return b.umin(next, operand);
            }
            AtomicOp::HAdd => Op::FAdd,
            AtomicOp::HMin => Op::FMin,
            AtomicOp::HMax => Op::FMax,
            _ => return b.fadd(FloatMode::new(Rounding::Nearest, true), old, operand),
        };
        let (old, operand) = (b.unpack_halves(old), b.unpack_halves(operand));
        let mode = FloatMode::IEEE.with(FloatMode::HALVES);
        let [low, high] =
            [0, 1].map(|half| b.float_op(on_halves, mode, [old[half], operand[half]]));
        b.pack_halves(FloatMode::IEEE, low, high)
    }

    /// Compares numbers of one or two words. `highest` compares the word that has the sign.
    fn words_less(&mut self, highest: Op, a: &[Value], b: &[Value]) -> Value {
        let top = a.len() - 1;
        let by_top = self.b.op(highest, [a[top], b[top]]);
        if top == 0 {
            return by_top;
        }
        let (tied, by_low) = (self.b.ieq(a[top], b[top]), self.b.ult(a[0], b[0]));
        self.b.select(tied, by_low, by_top)
    }
}
