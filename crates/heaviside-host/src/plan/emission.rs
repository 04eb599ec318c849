//! The vertices and primitives that a thread makes of its input primitive.

use heaviside_ir::{OutputPrimitive, Value};
use heaviside_types::plan::layout::Parameter;
use heaviside_types::{Differences, PlanBuffer, Topology};

use super::Layout;
use super::assembly::Corners;
use crate::Context;

/// The vertices so far, those of the current strip, and each stream's primitives.
pub const EMISSION_VARIABLES: usize = 6;

impl Context<'_, '_> {
    /// Where a thread has its count of a stream's primitives, and then that of the earlier threads'.
    pub(super) fn count_place(&mut self, stream: u32, thread: Value) -> Value {
        let (counts, threads) =
            (self.parameter(Parameter::Counts), self.parameter(Parameter::PrimitiveThreads));
        let entry = self.element(thread, threads, stream);
        self.element(counts, entry, 2)
    }

    pub(super) fn store_count(&mut self, stream: u32, count: Value) {
        let place = self.count_place(stream, self.scratch.thread.number);
        self.store_word(PlanBuffer::Scratch, place, count);
    }

    /// Where the thread's list for a stream starts.
    pub(super) fn list_place(&mut self, stream: u32) -> Value {
        let (shape, lists) = (self.layout().shape, self.parameter(Parameter::Lists));
        let list = self.element(stream, self.scratch.thread.number, shape.streams);
        self.element(lists, list, shape.list_words())
    }

    /// Adds a primitive to a list that has `count`, and gives the new count.
    fn append_primitive(&mut self, stream: u32, count: Value, records: &[Value]) -> Value {
        let list = self.list_place(stream);
        let (place, count) =
            (self.element(list, count, records.len() as u32), self.b.iadd(count, 1));
        self.store_words(place, records);
        self.store_count(stream, count);
        count
    }

    /// The step that stands in for a geometry program.
    pub(super) fn list_own_primitive(&mut self) {
        self.begin_primitive();
        let (_, corners) = OutputPrimitive::passing(self.layout().shape.input);
        let records: Corners =
            corners.iter().map(|&it| self.scratch.thread.inputs[it as usize]).collect();
        self.append_primitive(0, Value::ZERO, &records);
    }

    /// Emits the vertex that the outputs hold, ends the strip, or both.
    pub(crate) fn emit_to_list(&mut self, stream: u32, emits: bool, cuts: bool) {
        let (Layout { shape, output, .. }, first) = (self.layout(), self.scratch.guest.emission);
        let (vertices, strip, primitives) = (first, first.plus(1), first.plus(2 + stream as usize));
        if stream >= shape.streams {
            // A point that goes to a stream which nothing captures is seen nowhere.
            if shape.output != Topology::Points {
                self.b.report(Differences::DROPPED_OUTPUT);
            }
            return;
        }
        let max_vertices = self.b.module().interface.geometry.max_vertices;
        let has_room =
            if emits { self.b.ult(self.b.get(vertices), max_vertices) } else { Value::FALSE };
        self.when(has_room, |cx| {
            let all = cx.parameter(Parameter::EmittedRecords);
            let own = cx.element(all, cx.scratch.thread.number, shape.emitted_words);
            let newest = cx.element(own, cx.b.get(vertices), output.words());
            cx.store_record(output, newest);
            cx.add_to(vertices, 1);
            cx.add_to(strip, 1);
            let corners = shape.output.vertices();
            let completes = cx.b.ule(corners, cx.b.get(strip));
            cx.when(completes, |cx| {
                let mut records: Corners =
                    (0..corners).rev().map(|age| cx.b.isub(newest, age * output.words())).collect();
                if let [a, b, c] = records[..] {
                    let longer = cx.b.iadd(cx.b.get(strip), 1);
                    let is_reversed = cx.is_odd(longer);
                    let wound = cx.choose(is_reversed, &[a, c, b], &records);
                    records = cx.with_provoking_vertex(is_reversed, &wound);
                }
                let count = cx.append_primitive(stream, cx.b.get(primitives), &records);
                cx.b.set(primitives, count);
            });
        });
        if cuts {
            self.b.set(strip, Value::ZERO);
        }
    }
}
