//! Joins the threads' lists in the order of the draw, for the rasterizer and for transform feedback.

use heaviside_ir::{Op, Value};
use heaviside_types::plan::layout::{Header, Parameter};
use heaviside_types::{Error, FeedbackSlot, PlanBuffer};

use crate::Context;

const FEEDBACK_BUFFERS: u8 = 4;

/// The buffers that a stream feeds, each with its stride in bytes.
fn buffers_of(stream: u32, captures: &[(u32, FeedbackSlot)]) -> impl Iterator<Item = (u8, u32)> {
    let first_slot = |buffer| captures.iter().map(|it| it.1).find(|slot| slot.buffer == buffer);
    let fed = (0..FEEDBACK_BUFFERS)
        .filter_map(first_slot)
        .filter(move |it| u32::from(it.stream) == stream);
    fed.map(|slot| (slot.buffer, slot.stride.into()))
}

impl Context<'_, '_> {
    /// The step that tells each thread how many primitives come before its own.
    pub(super) fn count_primitives(&mut self) -> Result<(), Error> {
        let (shape, captures) = (self.layout().shape, self.captures()?);
        let threads = self.parameter(Parameter::PrimitiveThreads);
        let (share, count) = (self.own_share(threads), self.b.variable(Value::ZERO));
        for stream in 0..shape.streams {
            let walk = |cx: &mut Self, stores: bool| {
                cx.for_each(share, &[count], |cx, thread| {
                    let place = cx.count_place(stream, thread);
                    let (own, next) =
                        (cx.load_word(PlanBuffer::Scratch, place), cx.b.iadd(place, 1));
                    if stores {
                        cx.store_word(PlanBuffer::Scratch, next, cx.b.get(count));
                    }
                    cx.add_to(count, own);
                });
            };
            self.b.set(count, Value::ZERO);
            walk(self, false);
            let earlier = self.over_earlier_threads(Op::IAdd, self.b.get(count));
            self.b.set(count, earlier);
            walk(self, true);
            let (has_total, total) = (self.has_last_share(), self.b.get(count));
            self.when(has_total, |cx| {
                if stream == 0 {
                    let (vertices, one) = (cx.b.imul(total, shape.output.vertices()), cx.b.word(1));
                    cx.store_words(
                        Header::DrawArguments as u32,
                        &[vertices, one, Value::ZERO, Value::ZERO],
                    );
                }
                cx.reserve_feedback(stream, total, &captures);
            });
        }
        Ok(())
    }

    /// A primitive is captured only if every buffer of its stream has room for all its vertices.
    fn reserve_feedback(
        &mut self,
        stream: u32,
        mut primitives: Value,
        captures: &[(u32, FeedbackSlot)],
    ) {
        let (corners, mut filled) =
            (self.layout().shape.output.vertices(), [Value::NONE; FEEDBACK_BUFFERS as usize]);
        for (buffer, stride) in buffers_of(stream, captures) {
            let [offset, size] = self.load_words(
                PlanBuffer::Parameters,
                Parameter::Feedback as u32 + 2 * u32::from(buffer),
            );
            let counter = self.load_word(PlanBuffer::FeedbackCounters, u32::from(buffer));
            let used = self.b.umin(counter, size);
            let (room, start) = (self.b.isub(size, used), self.b.iadd(offset, used));
            let ([fitting, _], start) =
                (self.divide_by(room, (corners * stride).max(1)), self.b.ushr(start, 2));
            self.store_words(Header::FeedbackStarts as u32 + u32::from(buffer), &[start]);
            (primitives, filled[usize::from(buffer)]) = (self.b.umin(primitives, fitting), counter);
        }
        let vertices = self.b.imul(primitives, corners);
        self.store_words(Header::Captured as u32 + stream, &[vertices]);
        for (buffer, stride) in buffers_of(stream, captures) {
            let counter = self.element(filled[usize::from(buffer)], vertices, stride);
            self.store_word(PlanBuffer::FeedbackCounters, u32::from(buffer), counter);
        }
    }

    /// The step that moves each thread's vertices to those places.
    pub(super) fn gather_primitives(&mut self) -> Result<(), Error> {
        let (shape, captures) = (self.layout().shape, self.captures()?);
        let thread = self.number_thread(Parameter::PrimitiveThreads);
        let ([rest, _], primitives) =
            (self.divide_by(thread, shape.invocations), self.divisor(Parameter::Primitives));
        let [_, id] = self.divide(rest, primitives);
        for stream in 0..shape.streams {
            let (place, list) = (self.count_place(stream, thread), self.list_place(stream));
            let counts: [Value; 2] = self.load_words(PlanBuffer::Scratch, place);
            let [own, earlier] = counts.map(|count| self.b.imul(count, shape.output.vertices()));
            self.for_each([Value::ZERO, own], &[], |cx, number| {
                let (listed, vertex) = (cx.b.iadd(list, number), cx.b.iadd(earlier, number));
                let record = cx.load_word(PlanBuffer::Scratch, listed);
                if stream == 0 {
                    let drawn = cx.parameter(Parameter::Drawn);
                    let entry = cx.element(drawn, vertex, 2);
                    cx.store_words(entry, &[record, id]);
                }
                let captured = cx.load_word(PlanBuffer::Scratch, Header::Captured as u32 + stream);
                let fits = cx.b.ult(vertex, captured);
                cx.when(fits, |cx| cx.capture(stream, vertex, record, &captures));
            });
        }
        Ok(())
    }

    fn capture(
        &mut self,
        stream: u32,
        vertex: Value,
        record: Value,
        captures: &[(u32, FeedbackSlot)],
    ) {
        for (buffer, stride) in buffers_of(stream, captures) {
            let start = self
                .load_word(PlanBuffer::Scratch, Header::FeedbackStarts as u32 + u32::from(buffer));
            let first = self.element(start, vertex, stride / 4);
            for &(word, slot) in captures.iter().filter(|it| it.1.buffer == buffer) {
                let (from, to) =
                    (self.b.iadd(record, word), self.b.iadd(first, u32::from(slot.offset / 4)));
                let value = self.load_word(PlanBuffer::Scratch, from);
                self.store_word(PlanBuffer::Feedback(buffer), to, value);
            }
        }
    }
}
