//! Cases that are assembled from listings. They have programs and state, and no data.

use std::collections::BTreeMap;

use heaviside::listing::ListedPipeline;
use heaviside::{GuestState, Stage, Switch};

use crate::{Bytes, Case, InvalidCase, Program};

impl From<&ListedPipeline> for Case {
    /// A compute case runs one workgroup. Any other has no draw.
    fn from(listed: &ListedPipeline) -> Self {
        let stages = Vec::from_iter(listed.stages.iter().map(|it| Program::listed(it.0, &it.1)));
        let dispatch = stages.iter().any(|it| it.stage == Stage::Compute).then_some([1; 3]);
        Self { dispatch, ..Self::new(&listed.name, stages) }
    }
}

impl Case {
    /// Whether it has graphics programs with their state, which can be translated, and nothing to run.
    pub fn holds_only_programs(&self) -> bool {
        self.draw.is_none()
            && self.reads().next().is_none()
            && self.stages.iter().all(|it| it.state.is_some() && it.stage != Stage::Compute)
    }
}

impl Program {
    fn listed(stage: Stage, state: &GuestState) -> Self {
        let mut cbufs = BTreeMap::<u8, Vec<u8>>::new();
        for (slot, word) in &state.constants {
            let (data, offset) = (cbufs.entry(slot.buffer).or_default(), usize::from(slot.offset));
            data.resize(offset, 0);
            data.extend(word.to_le_bytes());
        }
        let mut program = Self::of(stage, state);
        program.cbufs = cbufs.into_iter().map(|(index, data)| (index, data.into())).collect();
        // A listing may go on past the end marker.
        let [code, vertex_a] = state.code.clone().map(Bytes::from);
        (program.code, program.vertex_a) = (code, program.vertex_a.and(Some(vertex_a)));
        program.state = Some(state.directives(&program.with_own_fields(GuestState::default())));
        program
    }

    /// What has a field in a case is taken from there.
    fn with_own_fields(&self, mut state: GuestState) -> GuestState {
        state.set(Switch::VertexA, self.vertex_a.is_some());
        GuestState {
            code_address: [self.code_address, self.vertex_a_address],
            handle_buffer: Some(self.texture_cbuf),
            workgroup_size: self.workgroup.unwrap_or([1; 3]),
            shared_memory_bytes: self.shared_memory,
            local_memory_bytes: self.local_memory,
            ..state
        }
    }

    /// The state that it spells out, if it does.
    pub(crate) fn stated(&self) -> Option<Result<GuestState, InvalidCase>> {
        let mut state = GuestState::default();
        let followed = self.state.as_ref()?.iter().try_for_each(|directive| {
            state.follow(directive, &mut |_, _| None).map_err(|fault| {
                InvalidCase(format!("{} stage: in `state`: {}", self.stage, fault.message))
            })
        });
        Some(followed.map(|()| self.with_own_fields(state)))
    }
}
