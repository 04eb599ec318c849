//! The buffers and dispatches of one draw.

use super::layout::{AttributeWord, GROUP_THREADS, Header, Parameter, ROW_GROUPS, inverse};
use super::{Connection, DrawCall, Plan, Step};
use crate::{Error, ErrorKind, Topology};

/// No storage buffer is larger.
const MAX_SCRATCH_WORDS: u64 = u32::MAX as u64 / 4;

/// The commands for one draw: these dispatches, each followed by a barrier, and then one indirect draw
/// without indices, whose arguments are at the start of the [scratch buffer](crate::PlanBuffer::Scratch).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Schedule {
    /// What [`PlanBuffer::Parameters`](crate::PlanBuffer::Parameters) must hold.
    pub parameters: Vec<u32>,
    /// The size of the scratch buffer.
    pub scratch_bytes: u32,
    /// In order.
    pub dispatches: Vec<Dispatch>,
}

/// A dispatch of one of a plan's compute modules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dispatch {
    /// The module's step.
    pub step: Step,
    /// The workgroups along x, y and z.
    pub groups: [u32; 3],
}

impl Dispatch {
    fn of_threads(step: Step, threads: u32) -> Self {
        let groups = threads.div_ceil(GROUP_THREADS);
        Self { step, groups: [groups.min(ROW_GROUPS), groups.div_ceil(ROW_GROUPS), 1] }
    }
}

fn invalid(reason: &'static str) -> Error {
    Error::new(ErrorKind::InvalidState, reason)
}

impl Plan {
    /// The commands for a draw.
    ///
    /// # Errors
    ///
    /// If a value of `call` is out of range, or the draw needs over 4 GiB of scratch. Its instances can
    /// then be drawn in several parts.
    pub fn schedule(&self, call: &DrawCall) -> Result<Schedule, Error> {
        let shape = &self.0;
        check(call, shape.input)?;
        let advance = match (call.connection, shape.input) {
            (Connection::List, input) => input.vertices(),
            (_, Topology::TrianglesAdjacency) => 2,
            _ => 1,
        };
        let later = call.vertices.checked_sub(shape.input.vertices());
        let primitives = later.map_or(0, |later| later / advance + 1);
        let restart = call.indices.and_then(|indices| indices.restart);

        let times = |count: u64, each: u32| count.saturating_mul(each.into());
        let vertex_threads = times(call.vertices.into(), call.instances);
        let threads = times(times(primitives.into(), call.instances), shape.invocations);
        let parts = [
            (Parameter::Runs, restart.map_or(0, |_| times(primitives.into(), 2))),
            (Parameter::VertexRecords, times(vertex_threads, shape.vertex_words)),
            (Parameter::EmittedRecords, times(threads, shape.emitted_words)),
            (Parameter::Counts, times(threads, 2 * shape.streams)),
            (Parameter::Lists, times(threads, shape.streams * shape.list_words())),
            (Parameter::Drawn, times(threads, 2 * shape.list_words())),
        ];
        let mut parameters =
            vec![0; AttributeWord::Offset.of(call.attributes.len() as u8) as usize];
        let mut put = |place: u32, words: &[u32]| {
            parameters[place as usize..][..words.len()].copy_from_slice(words);
        };
        let mut end = Header::End as u64;
        for (part, words) in parts {
            put(part as u32, &[end as u32]);
            end = end.saturating_add(words);
        }
        if end > MAX_SCRATCH_WORDS {
            return Err(invalid("the draw needs over 4 GiB of scratch memory"));
        }
        // Each thread has at least a word there, so these fit.
        let [vertex_threads, threads] = [vertex_threads, threads].map(|count| count as u32);

        let divisor = |number: u32| [number, inverse(number)];
        put(Parameter::Vertices as u32, &divisor(call.vertices));
        put(Parameter::Primitives as u32, &divisor(primitives));
        put(Parameter::Advance as u32, &divisor(advance));
        for (parameter, word) in [
            (Parameter::VertexThreads, vertex_threads),
            (Parameter::PrimitiveThreads, threads),
            (Parameter::BaseVertex, call.base_vertex),
            (Parameter::BaseInstance, call.base_instance),
            (Parameter::DrawIndex, call.draw_index),
            (Parameter::Connection, call.connection.code()),
            (Parameter::LastVertexProvokes, call.last_vertex_provokes.into()),
            (Parameter::IndexBytes, call.indices.map_or(0, |indices| indices.bytes)),
            (Parameter::IndexOffset, call.indices.map_or(0, |indices| indices.offset)),
            (Parameter::Restarts, restart.is_some().into()),
            (Parameter::RestartIndex, restart.unwrap_or(0)),
        ] {
            put(parameter as u32, &[word]);
        }
        put(
            Parameter::Feedback as u32,
            call.feedback.map(|it| [it.offset, it.bytes]).as_flattened(),
        );
        for (location, fetch) in (0..).zip(&call.attributes) {
            let components =
                fetch.components.map(|it| u32::from(it.first_bit) | u32::from(it.bits) << 8);
            put(AttributeWord::Offset.of(location), &[fetch.offset]);
            put(AttributeWord::Stride.of(location), &[fetch.stride]);
            put(AttributeWord::Divisor.of(location), &divisor(fetch.divisor));
            put(AttributeWord::Encoding.of(location), &[fetch.encoding.code()]);
            put(AttributeWord::Components.of(location), &components);
        }

        let steps = [
            (Step::Vertices, vertex_threads),
            (Step::Restarts, restart.map_or(0, |_| GROUP_THREADS)),
            (Step::Primitives, threads),
            (Step::Count, GROUP_THREADS),
            (Step::Gather, threads),
        ];
        let needed = steps.into_iter().filter(|&(_, threads)| threads != 0);
        let dispatches =
            needed.map(|(step, threads)| Dispatch::of_threads(step, threads)).collect();
        Ok(Schedule { parameters, scratch_bytes: 4 * end as u32, dispatches })
    }
}

fn check(call: &DrawCall, input: Topology) -> Result<(), Error> {
    let is_misplaced =
        |it: super::Indices| ![1, 2, 4].contains(&it.bytes) || !it.offset.is_multiple_of(it.bytes);
    Err(invalid(if call.connection == Connection::Fan && input != Topology::Triangles {
        "only triangles make a fan"
    } else if call.indices.is_some_and(is_misplaced) {
        "an index has 1, 2 or 4 bytes, and lies at a multiple of that"
    } else if call.attributes.iter().flat_map(|it| it.components).any(|it| it.bits > 32) {
        "a component of an attribute has over 32 bits"
    } else if call.feedback.iter().any(|range| !range.offset.is_multiple_of(4)) {
        "a feedback buffer does not start at a multiple of four"
    } else {
        return Ok(());
    }))
}

#[cfg(test)]
mod tests {
    use super::super::layout::Shape;
    use super::*;

    const PLAN: Plan = Plan(Shape {
        input: Topology::Points,
        vertex_words: 4,
        invocations: 1,
        emitted_words: 0,
        output: Topology::Points,
        max_primitives: 1,
        streams: 1,
    });

    #[test]
    fn a_large_draw_is_cut_into_rows_and_a_huge_one_is_refused() {
        let call = |vertices, instances| DrawCall { vertices, instances, ..DrawCall::default() };
        let schedule = PLAN.schedule(&call(5 << 20, 2)).unwrap();
        assert_eq!(
            schedule.dispatches[0],
            Dispatch { step: Step::Vertices, groups: [1 << 15, 3, 1] }
        );
        for (vertices, instances) in [(1 << 27, 1), (u32::MAX, u32::MAX)] {
            let error = PLAN.schedule(&call(vertices, instances)).unwrap_err();
            assert!(error.to_string().contains("4 GiB"), "{error}");
        }
    }

    #[test]
    fn an_inverse_gives_the_quotient_or_one_less() {
        for divisor in [1, 2, 3, 7, 1000, 1 << 16, (1 << 31) + 1, u32::MAX] {
            for number in [0, 1, divisor - 1, divisor, 1 << 30, u32::MAX - 1, u32::MAX] {
                let estimate = ((u64::from(number) * u64::from(inverse(divisor))) >> 32) as u32;
                assert!(number / divisor - estimate <= 1, "{number} / {divisor}");
            }
        }
    }
}
