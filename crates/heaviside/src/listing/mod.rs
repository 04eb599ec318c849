//! Programs as text that can be edited and assembled again: headers, state, labels and instructions.
//!
//! `docs/inspecting.md` gives the format.
//!
//! ```
//! use heaviside::Translator;
//! use heaviside::listing::ListedPipeline;
//!
//! let text = ".program compute\n.workgroup_size 64\nagain: @P0 BRA again\nEXIT";
//! let pipeline = &ListedPipeline::parse(text)?[0];
//! Translator::default().translate_pipeline(&pipeline.guest())?;
//!
//! let printed = ListedPipeline::of("spin", &pipeline.guest()).to_string();
//! assert!(printed.contains(".workgroup_size 64, 1, 1\nL_0008:\n/*0008*/   @P0 BRA L_0008;"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod header;
mod name;
pub(crate) mod parse;
mod print;
mod snapshot;

pub use heaviside_isa::AssembleError;
use heaviside_types::{CodePart, GuestState, Stage, Switch};

use crate::linking::{Links, link};
use crate::{GuestPipeline, ProgramHeader};

/// The programs of a pipeline with the state that they are translated for. It prints as a listing.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ListedPipeline {
    /// Its name, which may be empty.
    pub name: String,
    /// In pipeline order, and linked.
    pub stages: Vec<(Stage, GuestState)>,
    /// Whether the text had only instructions, which were taken for a compute program.
    pub is_bare: bool,
}

impl ListedPipeline {
    /// Copies a guest's pipeline. Of its constants and textures this takes those that a translation
    /// with the default options asks about, whether or not that succeeds.
    pub fn of(name: &str, guest: &GuestPipeline) -> Self {
        let stages = guest.stages().map(|(stage, env)| (stage, snapshot::take(stage, env)));
        Self { name: name.to_owned(), stages: stages.collect(), is_bare: false }
    }

    /// Assembles a listing, which has at least one pipeline.
    ///
    /// # Errors
    ///
    /// A fault in the text, with its line and column.
    pub fn parse(text: &str) -> Result<Vec<Self>, AssembleError> {
        Ok(parse::pipelines(text)?.into_iter().map(|parsed| parsed.pipeline).collect())
    }

    /// Its stages, for a translator.
    pub fn guest(&self) -> GuestPipeline<'_> {
        GuestPipeline::already_linked(self.stages.iter().map(|(stage, state)| (*stage, state as _)))
    }

    /// For each stage, the state that a listing need not spell out: the default, and what follows from
    /// its programs. So an edit to one header reaches the neighbours.
    fn implied_states(&self) -> Vec<GuestState> {
        let links = link(&Vec::from_iter(self.stages.iter().map(|it| (it.0, &it.1 as _))));
        let implied = |((stage, own), links): (&(Stage, GuestState), Links)| {
            let mut state = GuestState::default();
            let has_vertex_a = !own.code[CodePart::VertexA as usize].is_empty();
            state.set(Switch::VertexA, has_vertex_a);
            if *stage != Stage::Compute {
                links.apply_maps(&mut state);
            }
            state
        };
        self.stages.iter().zip(links).map(implied).collect()
    }
}

/// The address of a program's first scheduling word in the code segment.
fn base(stage: Stage, part: CodePart, state: &GuestState) -> u32 {
    state.code_address[part as usize].wrapping_add(ProgramHeader::bytes_in(stage) as u32)
}
