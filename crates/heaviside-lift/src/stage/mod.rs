//! What surrounds the instructions: a stage's modes, its inputs and outputs, and the fixed-function
//! state that the host leaves to shaders.

mod carrier;
mod fragment;
mod geometry;
mod inputs;
mod memory;
mod outputs;

use heaviside_ir::{PortKind, Tessellation, Value};
use heaviside_opt::Variable;
use heaviside_types::{Attribute, AttributeMask, Error, ErrorKind, Stage, Switch, Traits};

use crate::Program;
use crate::fault::{Fault, Lifted};
use crate::lifter::Lifter;
use crate::variables;
use memory::Memories;
pub(crate) use memory::Memory;
pub(crate) use outputs::patch_port;

const MOST_WORKGROUP_THREADS: u64 = 1024;
const MOST_PATCH_VERTICES: u32 = 32;

/// What the headers say of a stage's attributes and memory.
pub(crate) struct StageState {
    /// The attributes that it reads, and those that it writes. The hardware moves no others.
    pub(crate) inputs: AttributeMask,
    pub(crate) outputs: AttributeMask,
    /// Whether outputs are kept in variables until a vertex is complete.
    holds_outputs: bool,
    /// The outputs of vertex A, and the first of the variables in which vertex B finds them.
    from_vertex_a: Option<(AttributeMask, Variable)>,
    memories: Memories,
}

impl StageState {
    pub(crate) fn new(stage: Stage, programs: &[Program]) -> Self {
        let union = |map: fn(&Program) -> [u32; 8]| {
            programs.iter().fold(AttributeMask::NONE, |all, program| {
                all.union(&AttributeMask::from_words(map(program)))
            })
        };
        let is_compute = stage == Stage::Compute;
        Self {
            inputs: if is_compute {
                AttributeMask::NONE
            } else {
                union(|program| program.code.header.inputs())
            },
            outputs: if is_compute {
                AttributeMask::NONE
            } else {
                union(|program| program.code.header.outputs())
            },
            holds_outputs: matches!(stage, Stage::Vertex | Stage::TessEval | Stage::Geometry),
            from_vertex_a: None,
            memories: Memories::new(programs),
        }
    }

    pub(crate) fn held_outputs(&self) -> Option<AttributeMask> {
        self.holds_outputs.then_some(self.outputs)
    }
}

/// Whether an attribute that nothing supplies reads 1.0, as the w of a vector does, and not zero.
fn defaults_to_one(attribute: Attribute) -> bool {
    let is_vector = (Attribute::POSITION..Attribute::CLIP_DISTANCE).contains(&attribute)
        || (Attribute::LEGACY_TEX_COORD..Attribute::VIEWPORT_MASK).contains(&attribute);
    is_vector && attribute.index() % 4 == 3
}

impl Lifter<'_, '_> {
    /// Sets the stage's modes, and the state in which its first instruction starts.
    pub(crate) fn prologue(&mut self) -> Result<(), Error> {
        if self.io.holds_outputs {
            let position_w = Attribute::POSITION.plus(3);
            for attribute in self
                .io
                .outputs
                .iter()
                .chain([position_w])
                .filter(|&attribute| defaults_to_one(attribute))
            {
                let one = self.b.float(1.0);
                self.b.set(variables::output(attribute), one);
            }
        }
        match self.stage {
            Stage::Compute => self.compute_modes(),
            Stage::Vertex => Ok(()),
            Stage::TessControl | Stage::TessEval => self.tessellation_modes(),
            Stage::Geometry => self.geometry_modes(),
            Stage::Fragment => {
                self.fragment_prologue();
                Ok(())
            }
        }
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
        self.io.from_vertex_a = Some((written, first));
        self.io.memories.next_program();
    }

    /// Runs once the program has ended.
    pub(crate) fn epilogue(&mut self) -> Result<(), Error> {
        let done: Lifted = match self.stage {
            Stage::Vertex | Stage::TessEval => self.store_vertex(self.io.outputs),
            Stage::Geometry if self.header.is_passthrough() => self.pass_primitive_through(),
            Stage::Fragment => {
                self.fragment_epilogue();
                Ok(())
            }
            _ => Ok(()),
        };
        done.map_err(|Fault(error)| error)
    }

    /// A word of the push constants, by its offset.
    fn push_constant(&mut self, offset: u16) -> Value {
        self.b.input(PortKind::PushConstant.at((offset / 4) as u8))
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
        if !threads.is_some_and(|threads| (1..=MOST_WORKGROUP_THREADS).contains(&threads)) {
            return Err(Error::new(
                ErrorKind::InvalidState,
                "a workgroup must have from 1 to 1024 threads",
            ));
        }
        interface.workgroup_size = size;
        Ok(())
    }

    fn tessellation_modes(&mut self) -> Result<(), Error> {
        let modes = &mut self.b.module_mut().interface.tessellation;
        if self.stage == Stage::TessControl {
            modes.output_vertices = self.header.threads_per_primitive();
            if !(1..=MOST_PATCH_VERTICES).contains(&modes.output_vertices) {
                return Err(Error::new(
                    ErrorKind::InvalidCode,
                    "a patch must have from 1 to 32 vertices",
                ));
            }
            self.promise_control_outputs().map_err(|Fault(error)| error)?;
        } else {
            // Vulkan's domain has its origin at the upper left, which turns GLSL's winding around.
            let clockwise = !self.env.switch(Switch::TessClockwise);
            *modes = Tessellation {
                domain: self.env.tess_domain(),
                spacing: self.env.tess_spacing(),
                clockwise,
                ..*modes
            };
        }
        Ok(())
    }
}
