//! The answers that a graphics stage takes from its neighbours.

use std::borrow::Cow;

use heaviside_types::{AttributeMask, CodePart, Environment, GuestState, Stage, Switch, Topology};

use crate::ProgramHeader;

/// The first `bytes` of a program, or as many as are mapped.
pub fn code(env: &dyn Environment, part: CodePart, bytes: u32) -> Cow<'_, [u8]> {
    let mut code = Cow::Borrowed(&[][..]);
    while code.len() < bytes as usize {
        let piece = env.code(part, code.len() as u32);
        match &piece[..piece.len().min(bytes as usize - code.len())] {
            [] => break,
            piece if code.is_empty() => code = Cow::Borrowed(piece),
            piece => code.to_mut().extend_from_slice(piece),
        }
    }
    code
}

type Unlinked<'a> = (Stage, &'a dyn Environment);

fn header(env: &dyn Environment, part: CodePart) -> Option<ProgramHeader> {
    ProgramHeader::parse(&code(env, part, ProgramHeader::BYTES as u32))
}

/// The header, unless the program is a passthrough.
fn own_header(&(stage, env): &Unlinked) -> Option<ProgramHeader> {
    header(env, CodePart::Main).filter(|it| stage != Stage::Geometry || !it.is_passthrough())
}

fn outputs(&(stage, env): &Unlinked, incoming: Option<AttributeMask>) -> Option<AttributeMask> {
    let main = header(env, CodePart::Main)?;
    let others = match stage {
        Stage::Vertex if env.switch(Switch::VertexA) => {
            header(env, CodePart::VertexA).map(|it| it.outputs()).unwrap_or_default()
        }
        Stage::Geometry if main.is_passthrough() => {
            let excluded = env.passthrough_exclusions();
            incoming?.iter().filter(|&it| !excluded.contains(it)).collect()
        }
        _ => AttributeMask::NONE,
    };
    Some(main.outputs().union(&others))
}

/// Each field is the answer of the same name.
#[derive(Clone, Copy, Debug)]
pub struct Links {
    previous_outputs: Option<AttributeMask>,
    next_inputs: AttributeMask,
    patch_words: u32,
    switches: [(Switch, bool); 3],
}

impl Links {
    pub fn apply(self, state: &mut GuestState) {
        self.apply_maps(state);
        state.patch_words = self.patch_words;
        self.switches.into_iter().for_each(|(switch, is_on)| state.set(switch, is_on));
    }

    pub(crate) fn apply_maps(self, state: &mut GuestState) {
        (state.previous_outputs, state.next_inputs) = (self.previous_outputs, self.next_inputs);
    }
}

/// The links of each stage of a pipeline, which are in order.
pub fn link(stages: &[Unlinked]) -> Vec<Links> {
    let find = |stage| stages.iter().find(|it| it.0 == stage).and_then(own_header);
    let (control, emitter) = (find(Stage::TessControl), find(Stage::Geometry));
    let mut previous_outputs = None;
    let links = stages.iter().enumerate().map(|(index, this @ &(stage, env))| {
        let next = stages.get(index + 1);
        // A control program may stand alone in a file, but never in a pipeline.
        let geometry_follows =
            stage == Stage::TessControl || next.is_some_and(|it| it.0 < Stage::Fragment);
        let has_points = emitter.map_or(env.topology() == Topology::Points, |it| it.emits_points());
        let is_last = !geometry_follows && stage < Stage::Fragment;
        let links = Links {
            previous_outputs,
            next_inputs: next.and_then(own_header).map_or(AttributeMask::ALL, |it| it.inputs()),
            patch_words: control.map_or(env.patch_words(), |it| it.patch_words()),
            switches: [
                (Switch::GeometryFollows, geometry_follows),
                (Switch::RasterizesPoints, has_points || env.switch(Switch::RasterizesPoints)),
                (Switch::TransformFeedback, is_last && env.switch(Switch::TransformFeedback)),
            ],
        };
        previous_outputs = next.and_then(|_| outputs(this, previous_outputs));
        links
    });
    links.collect()
}

/// A frontend's stage among its neighbours.
pub(crate) struct Linked<'a>(pub &'a dyn Environment, pub Links);

impl Environment for Linked<'_> {
    fn code(&self, part: CodePart, offset: u32) -> &[u8] {
        self.0.code(part, offset)
    }

    fn fallback(&self) -> Option<&dyn Environment> {
        Some(self.0)
    }

    fn switch(&self, switch: Switch) -> bool {
        let linked = self.1.switches.iter().find(|it| it.0 == switch);
        linked.map_or_else(|| self.0.switch(switch), |it| it.1)
    }

    fn previous_outputs(&self) -> Option<AttributeMask> {
        self.1.previous_outputs
    }

    fn next_inputs(&self) -> AttributeMask {
        self.1.next_inputs
    }

    fn patch_words(&self) -> u32 {
        self.1.patch_words
    }
}
