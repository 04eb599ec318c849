//! Which vertices make which primitive, in the orders that Vulkan gives them.

use arrayvec::ArrayVec;
use heaviside_ir::{Op, Value};
use heaviside_opt::Variable;
use heaviside_types::plan::Connection;
use heaviside_types::plan::layout::{Header, Parameter};
use heaviside_types::{PlanBuffer, Topology};

use crate::Context;

/// The vertices of a primitive, or where they are.
pub(super) type Corners = ArrayVec<Value, 6>;

/// A primitive within its *run*: the vertices between two restarts.
#[derive(Clone, Copy)]
struct InRun {
    /// The position of the run's first vertex.
    start: Value,
    number: Value,
    is_last: Value,
}

impl Context<'_, '_> {
    /// The step that lists the primitives among indices that restart. Each thread reads its share three
    /// times: for its last restart, to count its primitives, and to store them.
    pub(super) fn find_runs(&mut self) {
        let vertices = self.parameter(Parameter::Vertices);
        let (share, start) = (self.own_share(vertices), self.b.variable(Value::ZERO));
        self.walk_runs(share, start, &[], |_, _, _| {});
        let inherited = self.over_earlier_threads(Op::UMax, self.b.get(start));

        let count = self.b.variable(Value::ZERO);
        self.b.set(start, inherited);
        self.walk_runs(share, start, &[count], |cx, _, _| cx.add_to(count, 1));
        let earlier = self.over_earlier_threads(Op::IAdd, self.b.get(count));

        self.b.set(start, inherited);
        self.b.set(count, earlier);
        self.walk_runs(share, start, &[count], |cx, position, number| {
            let is_last = cx.ends_run(position, vertices);
            let (mark, runs) = (cx.b.bool_to_word(is_last), cx.parameter(Parameter::Runs));
            let (entry, marked) =
                (cx.element(runs, cx.b.get(count), 2), cx.element(mark, number, 2));
            cx.store_words(entry, &[cx.b.get(start), marked]);
            cx.add_to(count, 1);
        });
        let is_last = self.has_last_share();
        self.when(is_last, |cx| cx.store_words(Header::Primitives as u32, &[cx.b.get(count)]));
    }

    /// Keeps `start` up to date, and calls `complete` with each position that ends a primitive and the
    /// number of that in its run.
    fn walk_runs(
        &mut self,
        share: [Value; 2],
        start: Variable,
        carried: &[Variable],
        complete: impl FnOnce(&mut Self, Value, Value),
    ) {
        let (corners, advance) =
            (self.layout().shape.input.vertices(), self.divisor(Parameter::Advance));
        let carried: ArrayVec<_, 2> = carried.iter().copied().chain([start]).collect();
        self.for_each(share, &carried, |cx, position| {
            let ((_, is_restart), next) = (cx.index_at(position), cx.b.iadd(position, 1));
            let first = cx.b.select(is_restart, next, cx.b.get(start));
            cx.b.set(start, first);
            let length = cx.b.isub(next, first);
            let beyond = cx.b.isub(length, corners);
            let [number, rest] = cx.divide(beyond, advance);
            let (is_enough, is_whole) = (cx.b.ule(corners, length), cx.b.ieq(rest, 0));
            let completes = cx.b.and(is_enough, is_whole);
            cx.when(completes, |cx| complete(cx, position, number));
        });
    }

    /// Whether no triangle of a strip with adjacency follows the one that ends at `position`. No other
    /// primitive needs to know.
    fn ends_run(&mut self, position: Value, vertices: Value) -> Value {
        if self.layout().shape.input != Topology::TrianglesAdjacency {
            return Value::FALSE;
        }
        [1, 2].into_iter().fold(Value::FALSE, |ends, distance| {
            let later = self.b.iadd(position, distance);
            let is_missing = self.b.ule(vertices, later);
            let readable = self.b.select(is_missing, position, later);
            let (_, is_restart) = self.index_at(readable);
            let stops = self.b.or(is_missing, is_restart);
            self.b.or(ends, stops)
        })
    }

    pub(super) fn begin_primitive(&mut self) {
        let (shape, number) =
            (self.layout().shape, self.number_thread(Parameter::PrimitiveThreads));
        for stream in 0..shape.streams {
            self.store_count(stream, Value::ZERO);
        }
        let ([rest, invocation], primitives) =
            (self.divide_by(number, shape.invocations), self.divisor(Parameter::Primitives));
        let [instance, id] = self.divide(rest, primitives);
        let in_run = self.find_in_run(id, primitives[0]);
        let (records, vertices) =
            (self.parameter(Parameter::VertexRecords), self.parameter(Parameter::Vertices));
        let first = self.element(in_run.start, instance, vertices);
        for (corner, position) in self.positions(shape.input, in_run).into_iter().enumerate() {
            let vertex = self.b.iadd(first, position);
            self.scratch.thread.inputs[corner] = self.element(records, vertex, shape.vertex_words);
        }
        let thread = &mut self.scratch.thread;
        (thread.instance, thread.id, thread.invocation) = (instance, id, invocation);
    }

    /// Restarts leave fewer than `most` primitives, and the threads for the others end here.
    fn find_in_run(&mut self, id: Value, most: Value) -> InRun {
        let next = self.b.iadd(id, 1);
        let is_last = self.b.ieq(next, most);
        let mark = self.b.bool_to_word(is_last);
        let marked = self.element(mark, id, 2);
        let variables = [Value::ZERO, marked].map(|initial| self.b.variable(initial));
        let restarts = self.parameter_is(Parameter::Restarts, 1);
        self.when(restarts, |cx| {
            let count = cx.load_word(PlanBuffer::Scratch, Header::Primitives as u32);
            let is_spare = cx.b.ule(count, id);
            cx.b.when(is_spare, |b| b.exit());
            let runs = cx.parameter(Parameter::Runs);
            let entry = cx.element(runs, id, 2);
            let words: [Value; 2] = cx.load_words(PlanBuffer::Scratch, entry);
            variables.into_iter().zip(words).for_each(|(variable, word)| cx.b.set(variable, word));
        });
        let [start, marked] = variables.map(|variable| self.b.get(variable));
        InRun { start, number: self.b.ushr(marked, 1), is_last: self.is_odd(marked) }
    }

    pub(super) fn is_odd(&mut self, number: Value) -> Value {
        let bit = self.b.iand(number, 1);
        self.b.ine(bit, 0)
    }

    /// The positions of a primitive's vertices, from the start of its run.
    fn positions(&mut self, input: Topology, InRun { number, is_last, .. }: InRun) -> Corners {
        let advance = self.parameter(Parameter::Advance);
        let first = self.b.imul(number, advance);
        let in_order: Corners =
            (0..input.vertices()).map(|corner| self.b.iadd(first, corner)).collect();
        let (is_strip, is_odd) = (
            self.parameter_is(Parameter::Connection, Connection::Strip.code()),
            self.is_odd(number),
        );
        let is_reversed = self.b.and(is_strip, is_odd);
        match in_order[..] {
            [a, b, c] => {
                let is_fan = self.parameter_is(Parameter::Connection, Connection::Fan.code());
                let strip = self.choose(is_reversed, &[a, c, b], &in_order);
                let corners = self.choose(is_fan, &[b, c, Value::ZERO], &strip);
                let is_turned = self.b.or(is_reversed, is_fan);
                self.with_provoking_vertex(is_turned, &corners)
            }
            [a, b, c, d, e, f] => {
                let (is_first, behind, ahead) =
                    (self.b.ieq(number, 0), self.b.isub(a, 2), self.b.iadd(f, 1));
                let (behind, ahead) =
                    (self.b.select(is_first, b, behind), self.b.select(is_last, f, ahead));
                let strip =
                    self.choose(is_odd, &[a, d, e, ahead, c, behind], &[a, behind, c, ahead, e, d]);
                let corners = self.choose(is_strip, &strip, &in_order);
                self.with_provoking_vertex(is_reversed, &corners)
            }
            _ => in_order,
        }
    }

    pub(super) fn choose(
        &mut self,
        condition: Value,
        then: &[Value],
        otherwise: &[Value],
    ) -> Corners {
        then.iter()
            .zip(otherwise)
            .map(|(&then, &otherwise)| self.b.select(condition, then, otherwise))
            .collect()
    }

    /// A triangle that `is_turned` has its newest vertex second, which keeps its winding while its oldest
    /// comes first. If the last vertex provokes, it is turned on until that one is last.
    pub(super) fn with_provoking_vertex(&mut self, is_turned: Value, corners: &[Value]) -> Corners {
        let provokes = self.parameter_is(Parameter::LastVertexProvokes, 1);
        let (turns, mut turned) =
            (self.b.and(is_turned, provokes), Corners::from_iter(corners.iter().copied()));
        turned.rotate_right(corners.len() / 3);
        self.choose(turns, &turned, corners)
    }
}
