//! Vertex and geometry programs as compute shaders, and the modules that a plan needs around them.
//!
//! ```text
//! vertices     a thread for each index      fetches attributes, runs the program, stores a record
//! restarts     one workgroup                lists the primitives, if indices restart
//! primitives   a thread for each primitive  runs the geometry program: records, and lists of them
//! count        one workgroup                sums the lists' lengths, for the draw and for feedback
//! gather       a thread for each primitive  joins the lists in order, and captures their vertices
//! draw         a vertex stage               loads a record, and applies the fixed-function state
//! ```
//!
//! A *record* has a word for each output in its stage's header, and the position. Every thread has a
//! place of its own for all that it may write, so no atomic decides the order of anything.
//! [`layout`](heaviside_types::plan::layout) has the places.

mod assembly;
mod emission;
mod fetch;
mod order;
mod record;
mod words;

use heaviside_ir::{OutputPrimitive, Value};
use heaviside_types::plan::layout::{GROUP_THREADS, Shape};
use heaviside_types::{
    Attribute, AttributeMask, Error, ErrorKind, FeedbackSlot, Plan, Stage, Step, Switch, Topology,
};

use crate::Context;
pub use emission::EMISSION_VARIABLES;
use record::Record;

/// What the current thread works on. The values are made first of all, so all code sees them.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Thread {
    /// Its number in the dispatch.
    number: Value,
    /// The instance, from 0.
    pub(crate) instance: Value,
    /// The vertex's or the primitive's id.
    pub(crate) id: Value,
    pub(crate) invocation: Value,
    /// The records of its primitive's vertices.
    inputs: [Value; 6],
}

/// What the stage's state decides of a plan.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    shape: Shape,
    /// The record of the vertex program, and that of the last program before the rasterizer.
    input: Record,
    output: Record,
}

impl Context<'_, '_> {
    /// Whether a guest's stage before the rasterizer runs as compute.
    pub(crate) fn runs_as_compute(&self) -> bool {
        matches!(self.options.step, Some(Step::Vertices | Step::Primitives))
    }

    /// Finds the vertex or the primitive that a thread is for, once the stage's modes are set.
    #[inline]
    pub fn begin_thread(&mut self) {
        match self.options.step {
            Some(Step::Vertices) => self.begin_vertex(),
            Some(Step::Primitives) => self.begin_primitive(),
            _ => {}
        }
    }

    /// Builds a module that runs none of the guest's code, for the last stage before the rasterizer,
    /// once the modes of that are set.
    pub fn generate(&mut self, step: Step) -> Result<Plan, Error> {
        match step {
            Step::Restarts => self.find_runs(),
            Step::Primitives => self.list_own_primitive(),
            Step::Count => self.count_primitives()?,
            Step::Gather => self.gather_primitives()?,
            Step::Draw => self.draw_record()?,
            _ => return Err(Error::new(ErrorKind::Internal, "the step is the guest's own")),
        }
        self.b.end_body();
        Ok(Plan(self.layout().shape))
    }

    fn layout(&mut self) -> Layout {
        let layout = self.scratch.layout.unwrap_or_else(|| self.work_out_layout());
        *self.scratch.layout.insert(layout)
    }

    fn work_out_layout(&mut self) -> Layout {
        let guest = self.scratch.guest;
        if guest.stage == Stage::Vertex {
            let (input, record) = (self.env.topology(), Record::new(guest.outputs.iter()));
            let shape = Shape {
                input,
                vertex_words: record.words(),
                invocations: 1,
                emitted_words: 0,
                output: listed(OutputPrimitive::passing(input).0),
                max_primitives: 1,
                streams: 1,
            };
            return Layout { shape, input: record, output: record };
        }
        let modes = self.b.module().interface.geometry;
        let all = (0..=u8::MAX).map(Attribute::from_index);
        let input = Record::new(all.filter(|&it| self.env.previous_writes(it)));
        let copied =
            if guest.is_passthrough { self.passed_attributes() } else { AttributeMask::NONE };
        let output = Record::new(guest.outputs.union(&copied).iter());
        // As on a host, only points can go to other streams than the first.
        let has_streams =
            modes.output == OutputPrimitive::Points && self.env.switch(Switch::TransformFeedback);
        let captured =
            output.0.iter().filter(|_| has_streams).filter_map(|it| self.env.feedback(it));
        let shape = Shape {
            input: modes.input,
            vertex_words: input.words(),
            invocations: modes.invocations,
            emitted_words: modes.max_vertices * output.words(),
            output: listed(modes.output),
            max_primitives: modes.max_vertices.saturating_sub(listed(modes.output).vertices()) + 1,
            streams: captured.map(|slot| u32::from(slot.stream % 4) + 1).max().unwrap_or(1),
        };
        Layout { shape, input, output }
    }

    /// Each word of the last record that transform feedback captures, and where.
    fn captures(&mut self) -> Result<Vec<(u32, FeedbackSlot)>, Error> {
        let (Layout { shape, output, .. }, mut captures) =
            (self.layout(), Vec::<(u32, FeedbackSlot)>::new());
        if !self.env.switch(Switch::TransformFeedback) {
            return Ok(captures);
        }
        for (word, attribute) in output.places() {
            if let Some(slot) =
                self.env.feedback(attribute).filter(|it| u32::from(it.stream) < shape.streams)
            {
                slot.fits(captures.iter().map(|capture| capture.1))
                    .map_err(|reason| Error::new(ErrorKind::InvalidState, reason))?;
                captures.push((word, slot));
            }
        }
        Ok(captures)
    }

    /// Makes the module's workgroups those that a schedule counts on.
    fn size_workgroup(&mut self) {
        self.b.module_mut().interface.workgroup_size = [GROUP_THREADS, 1, 1];
    }
}

/// The list that stands for a kind of strip.
const fn listed(output: OutputPrimitive) -> Topology {
    match output {
        OutputPrimitive::Points => Topology::Points,
        OutputPrimitive::LineStrip => Topology::Lines,
        OutputPrimitive::TriangleStrip => Topology::Triangles,
    }
}
