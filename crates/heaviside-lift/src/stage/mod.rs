//! What surrounds the instructions: the modes, attributes and results that a stage's headers state.

mod memory;

use heaviside_host::{FragmentResults, GuestStage, Interpolation, MAX_PATCH_VERTICES};
use heaviside_ir::{Geometry, OutputPrimitive, Value};
use heaviside_isa::Reg;
use heaviside_isa::header::{OutputTopology, PixelInput};
use heaviside_opt::Variable;
use heaviside_types::{Attribute, AttributeMask, Error, ErrorKind, Stage, Traits};

use crate::lifter::Lifter;
use crate::{Program, variables};
pub(crate) use memory::{Memories, Memory};

const MAX_WORKGROUP_THREADS: u64 = 1024;
const MAX_INVOCATIONS: u32 = 32;
const MAX_VERTICES: u32 = 1024;

/// The stage that these programs make up.
pub(crate) fn describe(stage: Stage, programs: &[Program]) -> GuestStage {
    let union = |map: fn(&Program) -> [u32; 8]| {
        let listing = programs.iter().filter(|_| stage != Stage::Compute);
        listing.fold(AttributeMask::NONE, |all, it| all.union(&AttributeMask::from_words(map(it))))
    };
    GuestStage {
        stage,
        inputs: union(|program| program.code.header.inputs()),
        outputs: union(|program| program.code.header.outputs()),
        writes_depth: stage == Stage::Fragment
            && programs.iter().any(|program| program.code.header.writes_depth()),
        output_variables: variables::output(Attribute::from_index(0)),
        discarded: variables::discarded(),
        emission: variables::emission(),
        is_passthrough: stage == Stage::Geometry
            && programs.iter().any(|it| it.code.header.is_passthrough()),
    }
}

/// The outputs of vertex A, and the first of the variables in which vertex B finds them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Handover(AttributeMask, Variable);

impl Lifter<'_, '_> {
    /// The outputs that are kept in variables until a vertex is complete, if the stage makes vertices.
    pub(crate) fn held_outputs(&self) -> Option<AttributeMask> {
        matches!(self.stage, Stage::Vertex | Stage::TessEval | Stage::Geometry)
            .then_some(self.host.guest().outputs)
    }

    /// Sets the stage's modes, and the state in which its first instruction starts.
    pub(crate) fn prologue(&mut self) -> Result<(), Error> {
        if let Some(outputs) = self.held_outputs() {
            for attribute in outputs.iter().chain([Attribute::POSITION.plus(3)]) {
                let value = self.b.float(attribute.default_value());
                self.b.set(variables::output(attribute), value);
            }
        }
        let is_interlocked = self.program.is_interlocked();
        match self.stage {
            Stage::Compute => self.compute_modes()?,
            Stage::Vertex => {}
            Stage::TessControl => self.control_modes()?,
            Stage::TessEval => self.context().begin_evaluation(),
            Stage::Geometry => self.geometry_modes()?,
            Stage::Fragment => self.context().begin_fragment(is_interlocked),
        }
        Ok(())
    }

    /// Hands over from vertex A to vertex B.
    pub(crate) fn after_vertex_a(&mut self) {
        let written = AttributeMask::from_words(self.program.code.header.outputs());
        let first = self.b.variables(Value::NONE, 256);
        for attribute in written.iter() {
            self.b.set(
                first.plus(attribute.index().into()),
                self.b.get(variables::output(attribute)),
            );
        }
        self.handover = Some(Handover(written, first));
        self.memories.next_program();
    }

    /// An input of vertex B, if vertex A has written it.
    pub(crate) fn handed_over(&self, attribute: Attribute) -> Option<Value> {
        let Handover(written, first) = self.handover.as_ref()?;
        let is_generic = attribute.within(Attribute::GENERIC, 128).is_some();
        (is_generic && written.contains(attribute))
            .then(|| self.b.get(first.plus(attribute.index().into())))
    }

    /// Runs once the program has ended.
    pub(crate) fn epilogue(&mut self) -> Result<(), Error> {
        match self.stage {
            Stage::Vertex | Stage::TessEval => self.context().store_vertex(),
            Stage::Geometry if self.header.is_passthrough() => {
                self.context().pass_primitive_through()
            }
            Stage::Fragment => {
                let (is_interlocked, results) =
                    (self.program.is_interlocked(), self.fragment_results());
                self.context().end_fragment(is_interlocked, &results);
                Ok(())
            }
            Stage::TessControl | Stage::Geometry | Stage::Compute => Ok(()),
        }
    }

    /// The words of patch data that an indexed access can reach: those that the control stage lists.
    pub(crate) fn patch_attributes(&mut self) -> AttributeMask {
        let words = match self.stage {
            Stage::TessControl => self.header.patch_attributes(),
            _ => self.env.patch_words(),
        };
        (0..=u8::MAX).take(words as usize).map(Attribute::from_index).collect()
    }

    /// How each component is interpolated of the vector that holds a fragment's input.
    pub(crate) fn interpolations(&self, attribute: Attribute) -> [Option<Interpolation>; 4] {
        [0, 1, 2, 3].map(|component| {
            match self.header.pixel_input(attribute.index() & !3 | component) {
                PixelInput::Unused => None,
                PixelInput::Constant => Some(Interpolation::Flat),
                PixelInput::ScreenLinear => Some(Interpolation::Linear),
                PixelInput::Perspective => Some(Interpolation::Perspective),
            }
        })
    }

    /// Each target with any component on takes four registers. The sample mask's place follows, and
    /// then depth's.
    fn fragment_results(&self) -> FragmentResults {
        let (mut results, mut next) = (FragmentResults::default(), Reg(0));
        let written = |reg: Reg, is_on: bool| if is_on { self.reg(reg) } else { Value::NONE };
        let mask = self.header.color_mask();
        results.alpha = written(Reg(3), mask & 0xf != 0);
        for (target, color) in results.colors.iter_mut().enumerate() {
            let components = mask >> (4 * target) & 0xf;
            if components != 0 {
                *color = [0, 1, 2, 3].map(|it| written(next.plus(it), components >> it & 1 != 0));
                next = next.plus(4);
            }
        }
        results.sample_mask = written(next, self.header.writes_sample_mask());
        results.depth = written(next.plus(1), self.header.writes_depth());
        results
    }

    fn compute_modes(&mut self) -> Result<(), Error> {
        let interface = &mut self.b.module_mut().interface;
        if self.options.specialize_sizes {
            interface.specialized = true;
            interface.traits |= Traits::SPECIALIZED;
            return Ok(());
        }
        let size = [0, 1, 2].map(|axis| self.env.workgroup_size(axis));
        let threads =
            size.iter().try_fold(1u64, |product, &extent| product.checked_mul(extent.into()));
        if !threads.is_some_and(|threads| (1..=MAX_WORKGROUP_THREADS).contains(&threads)) {
            return Err(Error::new(
                ErrorKind::InvalidState,
                "a workgroup must have from 1 to 1024 threads",
            ));
        }
        interface.workgroup_size = size;
        Ok(())
    }

    fn control_modes(&mut self) -> Result<(), Error> {
        let (vertices, patch) = (self.header.threads_per_primitive(), self.patch_attributes());
        if !(1..=MAX_PATCH_VERTICES).contains(&vertices) {
            return Err(Error::new(
                ErrorKind::InvalidCode,
                "a patch must have from 1 to 32 vertices",
            ));
        }
        self.context().begin_control(vertices, patch)
    }

    fn geometry_modes(&mut self) -> Result<(), Error> {
        let input = self.env.topology();
        let (output, max_vertices) = match self.header.output_topology() {
            _ if self.header.is_passthrough() => {
                let (output, vertices) = OutputPrimitive::passing(input);
                (output, vertices.len() as u32)
            }
            Some(OutputTopology::Points) => {
                (OutputPrimitive::Points, self.header.max_output_vertices())
            }
            Some(OutputTopology::LineStrip) => {
                (OutputPrimitive::LineStrip, self.header.max_output_vertices())
            }
            Some(OutputTopology::TriangleStrip) => {
                (OutputPrimitive::TriangleStrip, self.header.max_output_vertices())
            }
            None => {
                return Err(Error::new(
                    ErrorKind::InvalidCode,
                    "the header names no output topology",
                ));
            }
        };
        let invocations = self.header.threads_per_primitive().max(1);
        if invocations > MAX_INVOCATIONS || max_vertices > MAX_VERTICES {
            return Err(Error::new(
                ErrorKind::InvalidCode,
                "the header asks for over 32 invocations or 1024 vertices",
            ));
        }
        self.b.module_mut().interface.geometry = Geometry {
            input,
            output,
            max_vertices: max_vertices.max(1),
            invocations,
            passthrough: false,
        };
        Ok(())
    }
}
