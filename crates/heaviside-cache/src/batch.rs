//! Records that wait to be written.

use ahash::AHashSet;
use heaviside::{Environment, Shader, Translator};

use crate::Recording;
use crate::frame::Frames;
use crate::records::Id;
use crate::results::{Request, SettingsId};

/// Records that wait for [`Cache::commit`](crate::Cache::commit), so that one write serves several.
#[derive(Debug, Default)]
pub struct Batch {
    pub(crate) recordings: Frames,
    /// Those of `recordings`.
    ids: AHashSet<Id>,
    pub(crate) results: Vec<(SettingsId, Frames)>,
}

impl Batch {
    /// Adds a recording.
    pub fn record(&mut self, recording: &Recording) {
        self.record_part(recording, |_| true);
    }

    /// Adds the records of a recording that are `lacking`.
    pub(crate) fn record_part(
        &mut self,
        recording: &Recording,
        mut lacking: impl FnMut(Id) -> bool,
    ) {
        let records = recording.records(|id| lacking(id) && self.ids.insert(id));
        records.iter().for_each(|frame| self.recordings.add_copy(frame));
    }

    /// Adds the module that `translator` has just made for `environment`.
    pub fn store(
        &mut self,
        translator: &Translator,
        environment: &dyn Environment,
        shader: &Shader,
    ) {
        let stage = shader.reflection().stage;
        let request = Request::new(translator.profile(), translator.options(), stage, environment);
        request.store(shader, self.results_for(request.id));
    }

    pub(crate) fn results_for(&mut self, id: SettingsId) -> &mut Frames {
        let index = self.results.iter().position(|it| it.0 == id).unwrap_or_else(|| {
            self.results.push((id, Frames::default()));
            self.results.len() - 1
        });
        &mut self.results[index].1
    }

    pub(crate) fn clear_recordings(&mut self) {
        self.recordings.clear();
        self.ids.clear();
    }

    /// The memory that its records take.
    pub fn bytes(&self) -> usize {
        let results = self.results.iter().map(|(_, frames)| frames);
        results.chain([&self.recordings]).map(|frames| frames.bytes().len()).sum()
    }
}
