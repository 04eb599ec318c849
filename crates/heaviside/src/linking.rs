//! The answers that a graphics stage takes from its neighbours, for the crates that read pipelines
//! from files.

use heaviside_types::{AttributeMask, Environment, Stage, Topology};

use crate::ProgramHeader;
use crate::translator::NoGuest;

/// What linking must know of one stage.
#[derive(Clone, Copy, Debug)]
pub struct Unlinked<'a> {
    pub stage: Stage,
    /// The main program and vertex A, from their headers on. One that is absent is empty.
    pub code: [&'a [u8]; 2],
    pub passthrough_exclusions: AttributeMask,
}

impl Unlinked<'_> {
    fn header(&self) -> Option<ProgramHeader> {
        ProgramHeader::parse(self.code[0])
    }

    /// The header, unless the program is a passthrough.
    fn own_header(&self) -> Option<ProgramHeader> {
        self.header().filter(|header| self.stage != Stage::Geometry || !header.is_passthrough())
    }

    fn outputs(&self, incoming: Option<AttributeMask>) -> Option<AttributeMask> {
        let written = self.header()?.outputs();
        let others = match self.own_header() {
            Some(_) => {
                ProgramHeader::parse(self.code[1]).map(|it| it.outputs()).unwrap_or_default()
            }
            None => {
                incoming?.iter().filter(|&it| !self.passthrough_exclusions.contains(it)).collect()
            }
        };
        Some(written.union(&others))
    }
}

/// Each field is the answer, or the [`Switch`](crate::Switch), of the same name.
#[derive(Clone, Copy, Debug)]
pub struct Links {
    pub previous_outputs: Option<AttributeMask>,
    pub next_inputs: AttributeMask,
    pub patch_words: u32,
    pub geometry_follows: bool,
    pub rasterizes_points: bool,
    pub transform_feedback: bool,
}

/// The links of each stage of a pipeline, which are in order.
pub fn link(stages: &[Unlinked], topology: Topology, has_feedback: bool) -> Vec<Links> {
    let emitter =
        stages.iter().find(|it| it.stage == Stage::Geometry).and_then(Unlinked::own_header);
    let rasterizes_points = emitter.map_or(topology == Topology::Points, |it| it.emits_points());
    let control =
        stages.iter().find(|it| it.stage == Stage::TessControl).and_then(Unlinked::header);
    let patch_words = control.map_or(NoGuest.patch_words(), |it| it.patch_words());
    let mut outputs = None;
    let links = stages.iter().enumerate().map(|(index, this)| {
        let (previous_outputs, next) = (outputs, stages.get(index + 1));
        outputs = this.outputs(previous_outputs);
        // A control program may stand alone in a file, but never in a pipeline.
        let geometry_follows =
            this.stage == Stage::TessControl || next.is_some_and(|it| it.stage < Stage::Fragment);
        let reader = next.and_then(Unlinked::own_header);
        Links {
            previous_outputs,
            next_inputs: reader.map_or(AttributeMask::ALL, |it| it.inputs()),
            patch_words,
            geometry_follows,
            rasterizes_points,
            transform_feedback: has_feedback && !geometry_follows && this.stage < Stage::Fragment,
        }
    });
    links.collect()
}
