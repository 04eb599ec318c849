//! Turns a live environment into a recorded one.
//!
//! A later translator, or another host, may ask more than this one did. So all state that can be
//! listed is taken, asked for or not. Only code, constants and textures go by what was asked.

use std::cell::{Cell, RefCell};

use heaviside::linking::code;
use heaviside::{
    CbufSlot, CodePart, Environment, GuestState, ProgramHeader, Query, Shader, Stage, Switch,
    TextureFacts, TextureSource,
};
use heaviside_isa::{Address, Instruction};

use crate::RecordedStage;

/// How far past the last fetch of a failed translation the end marker is looked for.
const UNREAD_CODE_BYTES: u32 = 1 << 20;
/// The buffer of the compiler's own constants, which are part of the program.
const COMPILER_CONSTANTS: u8 = 1;

/// Wraps a frontend's environment for one translation, and then gives its recording.
pub struct Recorder<'a> {
    stage: Stage,
    inner: &'a dyn Environment,
    /// By [`CodePart`].
    last_fetch: [Cell<u32>; 2],
    /// One for each constant or texture that was asked about.
    asked: RefCell<Vec<Query>>,
}

impl<'a> Recorder<'a> {
    /// Translate with this in place of `environment`.
    pub fn new(stage: Stage, environment: &'a dyn Environment) -> Self {
        Self {
            stage,
            inner: environment,
            last_fetch: Default::default(),
            asked: RefCell::default(),
        }
    }

    /// The recording, given the module that came of the translation or of a cache.
    ///
    /// A stage that failed is recorded too, with its code up to the end marker and all of the
    /// compiler's constants, so that a later release can try again.
    pub fn finish(self, shader: Option<&Shader>) -> RecordedStage {
        let (env, stage) = (self.inner, self.stage);
        let (code, asked): (_, Vec<_>) = match shader {
            Some(shader) => {
                let range = shader.reflection().code;
                let lengths =
                    [(CodePart::Main, range.main_bytes), (CodePart::VertexA, range.vertex_a_bytes)];
                let code = lengths.map(|(part, bytes)| code(env, part, bytes).into_owned());
                (code, shader.dependencies().iter().map(|(query, _)| query).collect())
            }
            None => {
                let bytes = env.constant_buffer_bytes(COMPILER_CONSTANTS) as usize;
                let offsets = (0..=u16::MAX).take(bytes).step_by(4);
                let constants =
                    offsets.map(|at| Query::Constant(CbufSlot::new(COMPILER_CONSTANTS, at)));
                let code = [CodePart::Main, CodePart::VertexA].map(|part| self.whole_code(part));
                (code, self.asked.take().into_iter().chain(constants).collect())
            }
        };
        let mut state = GuestState { code, ..GuestState::of(stage, env) };
        for query in asked {
            match query {
                Query::Constant(slot) | Query::ConstantKnown(slot) => {
                    state.constants.extend(env.constant(slot).map(|word| (slot, word)));
                }
                Query::TextureType(source)
                | Query::TextureKinds(source)
                | Query::TextureFormat(source)
                | Query::TextureIsRectangle(source)
                    if state.describe_textures(&source).is_none() =>
                {
                    state.textures.push((source, TextureFacts::of(&source, env)));
                }
                _ => {}
            }
        }
        RecordedStage::new(stage, state)
    }

    fn whole_code(&self, part: CodePart) -> Vec<u8> {
        if part == CodePart::VertexA
            && !(self.stage == Stage::Vertex && self.switch(Switch::VertexA))
        {
            return Vec::new();
        }
        let fetched = self.last_fetch[part as usize].get();
        let code = code(self.inner, part, fetched.saturating_add(UNREAD_CODE_BYTES));
        let start = ProgramHeader::bytes_in(self.stage);
        let words = code.get(start..).unwrap_or_default().as_chunks().0.iter().enumerate();
        let marker =
            words.skip((fetched as usize).saturating_sub(start) / 8).find(|&(index, word)| {
                let (address, word) = (Address::of_word(index), u64::from_le_bytes(*word));
                !address.is_scheduling()
                    && Instruction::decode(word).is_some_and(|it| it.is_end_marker(address))
            });
        code[..marker.map_or(code.len(), |(index, _)| start + 8 * (index + 1))].to_vec()
    }
}

impl Environment for Recorder<'_> {
    fn code(&self, part: CodePart, offset: u32) -> &[u8] {
        self.last_fetch[part as usize].update(|last| last.max(offset));
        self.inner.code(part, offset)
    }

    fn fallback(&self) -> Option<&dyn Environment> {
        Some(self.inner)
    }

    fn constant(&self, slot: CbufSlot) -> Option<u32> {
        self.asked.borrow_mut().push(Query::Constant(slot));
        self.inner.constant(slot)
    }

    fn describe_textures(&self, source: &TextureSource) -> Option<TextureFacts> {
        self.asked.borrow_mut().push(Query::TextureType(*source));
        None
    }
}
