//! The one form that pipelines take, whatever file they came from.

use anyhow::Result;
use heaviside::{CodePart, Environment, GuestPipeline, GuestProgram, ProgramHeader, Stage, Switch};
use heaviside_cache::{Key, PackedRecording, Recording};
use heaviside_case::{Case, Line};

use super::supplement::describe_missing;

/// Stages that run together.
pub struct Pipeline {
    /// As the input gives it: not unique, and not safe as a path.
    pub name: String,
    pub programs: Vec<Program>,
    /// Why it cannot be translated, though its code can be read.
    pub missing: Option<String>,
    /// That of the emulator whose file it comes from.
    pub key: Option<Key>,
}

/// A pipeline whose decoding may be left to the thread that works on it.
pub enum Pending {
    Ready(Pipeline),
    Case(Line),
    /// With its number in its cache.
    Recording(usize, PackedRecording),
}

impl Pending {
    pub fn decode(self) -> Result<Pipeline> {
        match self {
            Self::Ready(pipeline) => Ok(pipeline),
            Self::Case(line) => Ok(line.parse()?.into()),
            Self::Recording(index, packed) => Ok(Pipeline::recorded(index, &packed.unpack()?)),
        }
    }

    /// Whether it passes a test, or cannot be read.
    pub(super) fn test(&self, test: impl Fn(&Pipeline) -> bool) -> bool {
        match self {
            Self::Ready(pipeline) => test(pipeline),
            Self::Case(line) => line.parse().ok().is_none_or(|case| test(&case.into())),
            Self::Recording(index, packed) => {
                packed.unpack().ok().is_none_or(|it| test(&Pipeline::recorded(*index, &it)))
            }
        }
    }

    /// Its name, unless it cannot be read.
    pub(super) fn name(&self) -> Option<String> {
        match self {
            Self::Ready(pipeline) => Some(pipeline.name.clone()),
            Self::Case(line) => line.parse().ok().map(|case| case.name),
            Self::Recording(index, _) => Some(recording_name(*index)),
        }
    }
}

pub fn recording_name(index: usize) -> String {
    format!("recording/{index}")
}

/// One stage, with all that translating it needs.
pub struct Program {
    pub stage: Stage,
    pub environment: Box<dyn Environment + Send + Sync>,
}

impl Program {
    /// In the order in which they run.
    pub fn parts(&self) -> &'static [CodePart] {
        let has_both = self.stage == Stage::Vertex && self.environment.switch(Switch::VertexA);
        if has_both { &[CodePart::VertexA, CodePart::Main] } else { &[CodePart::Main] }
    }

    pub fn guest_programs(&self) -> Vec<GuestProgram> {
        GuestProgram::all(self.stage, &*self.environment)
    }

    pub fn header_bytes(&self) -> usize {
        ProgramHeader::bytes_in(self.stage)
    }

    /// All that follow the header, which may run past the end marker, but for a dump's padding.
    pub fn words(&self, part: CodePart) -> impl Iterator<Item = u64> {
        let (words, _) = self.environment.code(part, self.header_bytes() as u32).as_chunks();
        let padding = words.iter().rev().take_while(|&&word| word == [0; 8]).count();
        words[..words.len() - padding].iter().copied().map(u64::from_le_bytes)
    }
}

impl From<Case> for Pipeline {
    fn from(case: Case) -> Self {
        let programs = case.environments().map(|environment| Program {
            stage: environment.stage(),
            environment: Box::new(environment),
        });
        Self::new(case.name.clone(), programs)
    }
}

impl From<heaviside_import::Pipeline> for Pipeline {
    fn from(imported: heaviside_import::Pipeline) -> Self {
        let stages = imported.stages.into_iter();
        let programs = stages.map(|(stage, environment)| Program { stage, environment });
        Self {
            key: imported.key,
            missing: imported.missing.map(describe_missing),
            ..Self::new(imported.name, programs)
        }
    }
}

impl Pipeline {
    fn new(name: String, programs: impl Iterator<Item = Program>) -> Self {
        Self { name, programs: programs.collect(), missing: None, key: None }
    }

    pub fn guest(&self) -> GuestPipeline<'_> {
        GuestPipeline::already_linked(
            self.programs.iter().map(|it| (it.stage, &*it.environment as _)),
        )
    }

    fn recorded(index: usize, recording: &Recording) -> Self {
        let programs = recording.stages().iter().map(|recorded| Program {
            stage: recorded.stage(),
            environment: Box::new(recorded.clone()),
        });
        Self { key: recording.key().cloned(), ..Self::new(recording_name(index), programs) }
    }
}
