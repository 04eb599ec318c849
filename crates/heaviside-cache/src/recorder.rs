//! Turns a live environment into a recorded one.
//!
//! A later translator, or another host, may ask more than this one did. So all state that can be
//! listed is taken, asked for or not. Only code, constants and textures go by what was asked.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};

use heaviside::{
    Answer, Attribute, AttributeMask, CbufSlot, CodePart, CompareFunction, Environment,
    FeedbackSlot, GuestDriver, ImageFormat, NumberKind, NumberKinds, ProgramHeader, Query, Shader,
    Stage, Switch, TessDomain, TessSpacing, TextureSource, TextureType, Topology, VertexInput,
};
use heaviside_isa::{Address, Instruction};

use crate::RecordedStage;
use crate::facts::{ALL_PATCH_WORDS, Fact, Facts};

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
        let (mut facts, mut textures) = (listed_state(stage, env), Vec::new());
        for query in asked {
            match query {
                Query::Constant(slot) | Query::ConstantKnown(slot) => {
                    let key = Fact::Constant.key(Fact::slot_index(slot));
                    facts.extend(env.constant(slot).map(|word| (key, word)));
                }
                Query::ConstantBufferBytes(buffer) => {
                    facts.push((Fact::ConstantBufferBytes.key(buffer.into()), query.ask(env)));
                }
                Query::TextureType(source)
                | Query::TextureKinds(source)
                | Query::TextureFormat(source)
                | Query::TextureIsRectangle(source)
                    if textures.iter().all(|(known, _)| *known != source) =>
                {
                    let questions = [
                        Query::TextureType,
                        Query::TextureKinds,
                        Query::TextureFormat,
                        Query::TextureIsRectangle,
                    ];
                    textures.push((source, questions.map(|question| question(source).ask(env))));
                }
                _ => {}
            }
        }
        RecordedStage::new(stage, code, Facts::new(facts), textures)
    }

    fn whole_code(&self, part: CodePart) -> Vec<u8> {
        if part == CodePart::VertexA
            && !(self.stage == Stage::Vertex && self.switch(Switch::VertexA))
        {
            return Vec::new();
        }
        let fetched = self.last_fetch[part as usize].get();
        let code = code(self.inner, part, fetched.saturating_add(UNREAD_CODE_BYTES));
        let start = if self.stage == Stage::Compute { 0 } else { ProgramHeader::BYTES };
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

/// The first `bytes` of a program, or as many as are mapped.
pub(crate) fn code(env: &dyn Environment, part: CodePart, bytes: u32) -> Cow<'_, [u8]> {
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

/// All state that can matter to the stage, and is found without a look at the code.
fn listed_state(stage: Stage, env: &dyn Environment) -> Vec<(u32, u32)> {
    let mut facts = Vec::with_capacity(128);
    let mut add =
        |fact: Fact, words: &[u32]| facts.extend((fact.key(0)..).zip(words.iter().copied()));
    let has_vertex_a = stage == Stage::Vertex && env.switch(Switch::VertexA);
    let vertex_a = if has_vertex_a { env.code_address(CodePart::VertexA) } else { 0 };
    add(Fact::CodeAddress, &[env.code_address(CodePart::Main), vertex_a]);
    add(Fact::Driver, &[env.driver().encode()]);
    add(Fact::HandleBuffer, &[env.handle_buffer().encode()]);
    let buffers: [_; CbufSlot::BUFFERS as usize] =
        std::array::from_fn(|it| env.constant_buffer_bytes(it as u8));
    add(Fact::ConstantBufferBytes, &buffers);
    add(Fact::BoundConstantBuffers, &[env.bound_constant_buffers()]);
    add(Fact::TexturePoolSize, &[env.texture_pool_size()]);
    add(Fact::SamplerPoolSize, &[env.sampler_pool_size()]);
    if stage == Stage::Compute {
        add(Fact::WorkgroupSize, &env.workgroup_size());
        add(Fact::SharedMemoryBytes, &[env.shared_memory_bytes()]);
        add(Fact::LocalMemoryBytes, &[env.local_memory_bytes()]);
    } else {
        if let Some(outputs) = env.previous_outputs() {
            add(Fact::PreviousStageKnown, &[true.encode()]);
            add(Fact::PreviousOutputs, &outputs.words());
        }
        add(Fact::NextInputs, &env.next_inputs().words());
        add(Fact::Topology, &[env.topology().encode()]);
        add(Fact::TessDomain, &[env.tess_domain().encode()]);
        add(Fact::TessSpacing, &[env.tess_spacing().encode()]);
        add(Fact::PointSize, &[env.point_size().encode()]);
    }
    match stage {
        Stage::Vertex => {
            let inputs: [_; 32] = std::array::from_fn(|it| env.vertex_input(it as u8).encode());
            add(Fact::VertexInput, &inputs);
        }
        // The default is left out, so that a pipeline keeps the label that older recordings give it.
        Stage::TessEval if env.patch_words() != ALL_PATCH_WORDS => {
            add(Fact::PatchWords, &[env.patch_words()]);
        }
        Stage::Geometry => add(Fact::PassthroughExclusions, &env.passthrough_exclusions().words()),
        Stage::Fragment => {
            let targets: [_; 8] = std::array::from_fn(|it| env.target_kind(it as u8).encode());
            add(Fact::TargetKind, &targets);
            add(Fact::AlphaTest, &[env.alpha_test().encode()]);
            add(Fact::AlphaReference, &[env.alpha_reference().encode()]);
        }
        _ => {}
    }
    let on = Switch::ALL.iter().filter(|&&switch| env.switch(switch));
    facts.extend(on.map(|switch| (Fact::Switch.key(switch.code()), true.encode())));
    if env.switch(Switch::TransformFeedback) {
        let slots = AttributeMask::ALL.iter().map(|it| (it.index(), env.feedback(it)));
        let captured = slots.filter(|(_, slot)| slot.is_some());
        facts.extend(
            captured.map(|(index, slot)| (Fact::Feedback.key(index.into()), slot.encode())),
        );
    }
    facts
}

macro_rules! forward {
    ($($method:ident($($argument:ident: $type:ty)?) -> $answer:ty $(, $noted:expr)?;)*) => {$(
        fn $method(&self $(, $argument: $type)?) -> $answer {
            $(self.asked.borrow_mut().push($noted);)?
            self.inner.$method($($argument)?)
        }
    )*};
}

#[deny(clippy::missing_trait_methods)]
impl Environment for Recorder<'_> {
    fn code(&self, part: CodePart, offset: u32) -> &[u8] {
        self.last_fetch[part as usize].update(|last| last.max(offset));
        self.inner.code(part, offset)
    }

    forward! {
        code_address(part: CodePart) -> u32;
        driver() -> GuestDriver;
        handle_buffer() -> u8;
        constant(slot: CbufSlot) -> Option<u32>, Query::Constant(slot);
        constant_buffer_bytes(buffer: u8) -> u32;
        bound_constant_buffers() -> u32;
        switch(switch: Switch) -> bool;
        workgroup_size() -> [u32; 3];
        shared_memory_bytes() -> u32;
        local_memory_bytes() -> u32;
        texture_type(source: &TextureSource) -> Option<TextureType>, Query::TextureType(*source);
        texture_kinds(source: &TextureSource) -> NumberKinds, Query::TextureType(*source);
        texture_format(source: &TextureSource) -> Option<ImageFormat>, Query::TextureType(*source);
        texture_is_rectangle(source: &TextureSource) -> bool, Query::TextureType(*source);
        texture_pool_size() -> u32;
        sampler_pool_size() -> u32;
        vertex_input(location: u8) -> VertexInput;
        previous_outputs() -> Option<AttributeMask>;
        next_inputs() -> AttributeMask;
        patch_words() -> u32;
        topology() -> Topology;
        passthrough_exclusions() -> AttributeMask;
        tess_domain() -> TessDomain;
        tess_spacing() -> TessSpacing;
        feedback(attribute: Attribute) -> Option<FeedbackSlot>;
        target_kind(target: u8) -> NumberKind;
        alpha_test() -> CompareFunction;
        alpha_reference() -> f32;
        point_size() -> f32;
    }
}
