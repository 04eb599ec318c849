//! What the API promises of every translation: exact dependencies, threads, and spans.

use std::collections::{BTreeSet, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, LazyLock, Mutex};

use heaviside::{
    Answer, Attribute, AttributeMask, CbufSlot, CodePart, CompareFunction, Environment, Error,
    FeedbackSlot, GuestDriver, GuestPipeline, GuestState, HostProfile, ImageFormat, NumberKind,
    NumberKinds, Observer, Options, Phase, Query, Shader, Switch, TessDomain, TessSpacing,
    TextureSource, TextureType, Topology, Translator, VertexInput,
};
use heaviside_case::StageEnvironment;
use proptest::prelude::*;
use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Metadata, Subscriber, field::Field};

/// The stages of the fixtures, but for the longest.
static STAGES: LazyLock<Vec<StageEnvironment>> = LazyLock::new(|| {
    let cases = heaviside_tests::fixture_cases();
    let stages = cases.iter().flat_map(|case| case.environments());
    stages.filter(|stage| stage.code(CodePart::Main, 0).len() < 4096).collect()
});

fn sample() -> impl Iterator<Item = &'static StageEnvironment> {
    STAGES.iter().step_by(STAGES.len() / 40)
}

fn translate(translator: &mut Translator, stage: &StageEnvironment) -> Shader {
    translator.translate(stage.stage(), stage).expect("fixtures translate")
}

/// A stage whose answers are changed at random, one in every `period`, unless they are pinned.
struct Scrambled<'a> {
    stage: &'a StageEnvironment,
    seed: u64,
    period: u64,
    pinned: HashMap<Query, u32>,
}

impl Scrambled<'_> {
    fn answer<T: Answer>(&self, query: Query) -> T {
        let mut hasher = DefaultHasher::new();
        (self.seed, query).hash(&mut hasher);
        let hash = hasher.finish();
        let random = [16, 8, 2].into_iter().map(|bound| (hash >> 32) as u32 % bound);
        let random = random.filter(|_| hash.is_multiple_of(self.period));
        let words = self.pinned.get(&query).copied().into_iter().chain(random);
        words.chain([query.ask(self.stage)]).find_map(T::decode).expect("the last one decodes")
    }

    fn mask(&self, query: fn(Attribute) -> Query) -> AttributeMask {
        AttributeMask::ALL.iter().filter(|&attribute| self.answer(query(attribute))).collect()
    }
}

macro_rules! scrambled {
    ($($method:ident($($argument:ident: $type:ty)?) -> $answer:ty = $query:expr;)*) => {
        $(fn $method(&self $(, $argument: $type)?) -> $answer {
            self.answer($query)
        })*
    };
}

impl Environment for Scrambled<'_> {
    fn code(&self, part: CodePart, offset: u32) -> &[u8] {
        self.stage.code(part, offset)
    }

    fn constant(&self, slot: CbufSlot) -> Option<u32> {
        let word = Query::Constant(slot);
        let is_known = self.pinned.get(&word).is_some_and(|&word| word != 0);
        (is_known || self.answer(Query::ConstantKnown(slot))).then(|| self.answer(word))
    }

    fn workgroup_size(&self) -> [u32; 3] {
        [0, 1, 2].map(|axis| self.answer(Query::WorkgroupSize(axis)))
    }

    fn previous_outputs(&self) -> Option<AttributeMask> {
        let shows_a_gap = |(query, &word)| matches!((query, word), (&Query::PreviousWrites(_), 0));
        let is_known =
            self.pinned.iter().any(shows_a_gap) || self.answer(Query::PreviousStageKnown);
        is_known.then(|| self.mask(Query::PreviousWrites))
    }

    fn next_inputs(&self) -> AttributeMask {
        self.mask(Query::NextReads)
    }

    fn passthrough_exclusions(&self) -> AttributeMask {
        self.mask(Query::PassthroughExcludes)
    }

    scrambled! {
        code_address(part: CodePart) -> u32 = Query::CodeAddress(part);
        driver() -> GuestDriver = Query::Driver;
        handle_buffer() -> u8 = Query::HandleBuffer;
        constant_buffer_bytes(buffer: u8) -> u32 = Query::ConstantBufferBytes(buffer);
        bound_constant_buffers() -> u32 = Query::BoundConstantBuffers;
        switch(switch: Switch) -> bool = Query::Switch(switch);
        shared_memory_bytes() -> u32 = Query::SharedMemoryBytes;
        local_memory_bytes() -> u32 = Query::LocalMemoryBytes;
        texture_type(source: &TextureSource) -> Option<TextureType> = Query::TextureType(*source);
        texture_kinds(source: &TextureSource) -> NumberKinds = Query::TextureKinds(*source);
        texture_format(source: &TextureSource) -> Option<ImageFormat> = Query::TextureFormat(*source);
        texture_is_rectangle(source: &TextureSource) -> bool = Query::TextureIsRectangle(*source);
        texture_pool_size() -> u32 = Query::TexturePoolSize;
        sampler_pool_size() -> u32 = Query::SamplerPoolSize;
        vertex_input(location: u8) -> VertexInput = Query::VertexInput(location);
        patch_words() -> u32 = Query::PatchWords;
        topology() -> Topology = Query::Topology;
        tess_domain() -> TessDomain = Query::TessDomain;
        tess_spacing() -> TessSpacing = Query::TessSpacing;
        feedback(attribute: Attribute) -> Option<FeedbackSlot> = Query::Feedback(attribute);
        target_kind(target: u8) -> NumberKind = Query::TargetKind(target);
        alpha_test() -> CompareFunction = Query::AlphaTest;
        alpha_reference() -> f32 = Query::AlphaReference;
        point_size() -> f32 = Query::PointSize;
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, failure_persistence: None, ..<_>::default() })]

    #[test]
    fn an_unrecorded_answer_never_changes_the_module(
        index in 0..STAGES.len(),
        seeds: [u64; 2],
        [baseline, bakes, scales, specializes]: [bool; 4],
    ) {
        let mut options = Options::default();
        (options.bake_state, options.resolution_scaling) = (bakes, scales);
        options.specialize_sizes = specializes;
        let profile = if baseline { HostProfile::baseline() } else { HostProfile::desktop() };
        let (mut translator, stage) = (Translator::new(profile, options), &STAGES[index]);

        let first = Scrambled { stage, seed: seeds[0], period: 4, pinned: HashMap::new() };
        let shader = translator.translate(stage.stage(), &first).map_err(|error| {
            TestCaseError::reject(error.kind().to_string())
        })?;
        let pinned = shader.dependencies().iter().collect();
        let second = Scrambled { stage, seed: seeds[1], period: 1, pinned };
        prop_assert!(shader.holds_for(&second));
        prop_assert!(translator.translate(stage.stage(), &second) == Ok(shader));
    }
}

#[test]
fn a_module_does_not_hold_once_a_recorded_answer_changes() {
    for stage in sample() {
        let shader = translate(&mut Translator::default(), stage);
        let switches = shader.dependencies().iter().filter(|it| matches!(it.0, Query::Switch(_)));
        for (query, word) in switches {
            let pinned = HashMap::from([(query, word ^ 1)]);
            assert!(!shader.holds_for(&Scrambled { stage, seed: 0, period: u64::MAX, pinned }));
        }
    }
}

/// A stage as a frontend has it before linking: it knows nothing of its neighbours.
struct Unlinked<'a>(&'a StageEnvironment, GuestState);

impl Environment for Unlinked<'_> {
    fn code(&self, part: CodePart, offset: u32) -> &[u8] {
        let rest = self.0.code(part, offset);
        &rest[..rest.len().min(64 - offset as usize % 64)]
    }

    fn fallback(&self) -> Option<&dyn Environment> {
        Some(&self.1)
    }

    fn constant(&self, slot: CbufSlot) -> Option<u32> {
        self.0.constant(slot)
    }

    fn describe_textures(&self, source: &TextureSource) -> Option<heaviside::TextureFacts> {
        Some(heaviside::TextureFacts::of(source, self.0))
    }
}

#[test]
fn a_pipeline_links_stages_that_know_nothing_of_each_other() {
    let cases = heaviside_tests::fixture_cases();
    let mut translator = Translator::default();
    for case in cases.iter().filter(|case| case.draw.is_some()).step_by(3) {
        let linked = Vec::from_iter(case.environments());
        let unlinked = Vec::from_iter(linked.iter().map(|stage| {
            let mut state = GuestState::of(stage.stage(), stage);
            (state.previous_outputs, state.next_inputs) = (None, AttributeMask::ALL);
            state.patch_words = 0;
            state.set(Switch::GeometryFollows, false);
            state.set(Switch::RasterizesPoints, false);
            Unlinked(stage, state)
        }));
        let stages = || unlinked.iter().map(|it| (it.0.stage(), it as _));
        let pipeline = translator.translate_pipeline(&GuestPipeline::link(stages())).unwrap();
        let alone = linked.iter().map(|stage| translate(&mut translator, stage));
        assert!(alone.eq(pipeline.shaders.iter().cloned()), "{}", case.name);
        assert!(pipeline.holds_for(&GuestPipeline::link(stages())));
        assert!(!pipeline.holds_for(&GuestPipeline::link(stages().skip(1))));
    }
}

#[test]
fn asking_whether_a_module_holds_does_not_allocate() {
    for stage in sample() {
        let shader = translate(&mut Translator::default(), stage);
        let counted = allocation_counter::measure(|| assert!(shader.holds_for(stage)));
        assert_eq!(counted.count_total, 0);
    }
}

#[test]
fn the_result_is_the_same_from_any_translator_on_any_thread() {
    fn is_shareable<T: Send + Sync + 'static>() {}
    is_shareable::<(Shader, Error)>();

    let fresh: Vec<_> = sample().map(|it| translate(&mut Translator::default(), it)).collect();
    let mut reused = Translator::default();
    let mut check = |(stage, shader): (&StageEnvironment, &Shader)| {
        assert!(translate(&mut reused, stage) == *shader);
        // A failure must leave nothing behind either.
        let scrambled = Scrambled { stage, seed: 1, period: 1, pinned: HashMap::new() };
        reused.translate(stage.stage(), &scrambled).ok();
    };
    let pairs: Vec<_> = sample().zip(&fresh).collect();
    pairs.iter().copied().for_each(&mut check);
    std::thread::scope(|scope| {
        scope.spawn(|| pairs.iter().rev().copied().for_each(check));
    });
}

/// The names of phases, from spans or from an observer.
#[derive(Clone, Default)]
struct Names(Arc<Mutex<Vec<String>>>);

impl Names {
    fn push(&self, name: String) {
        self.0.lock().expect("no holder panics").push(name);
    }

    fn take(&self) -> Vec<String> {
        std::mem::take(&mut self.0.lock().expect("no holder panics"))
    }
}

impl Observer for Names {
    fn phase_ended(&mut self, phase: Phase, _: Option<&dyn std::fmt::Display>) {
        self.push(format!("{:?}", phase.name()));
    }
}

impl Subscriber for Names {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.name() == "phase"
    }

    fn new_span(&self, span: &Attributes) -> Id {
        span.record(&mut |_: &Field, name: &dyn std::fmt::Debug| self.push(format!("{name:?}")));
        Id::from_u64(1)
    }

    fn record(&self, _: &Id, _: &Record) {}
    fn record_follows_from(&self, _: &Id, _: &Id) {}
    fn event(&self, _: &Event) {}
    fn enter(&self, _: &Id) {}
    fn exit(&self, _: &Id) {}
}

#[test]
fn each_phase_has_a_span() {
    // While there is only one subscriber, `tracing` lets whichever thread first reaches a span
    // decide for all whether it is enabled.
    let _second = tracing::Dispatch::new(Names::default());
    let (spans, mut phases, mut seen) = (Names::default(), Names::default(), BTreeSet::new());
    let mut translator = Translator::new(HostProfile::baseline(), Options::default());
    tracing::subscriber::with_default(spans.clone(), || {
        for stage in sample() {
            translator.translate_observed(stage.stage(), stage, &mut phases).expect("translates");
            let ran = phases.take();
            assert_eq!(spans.take(), ran);
            seen.extend(ran);
        }
    });
    for phase in [Phase::Discover, Phase::Structure, Phase::Lift, Phase::Lower, Phase::Write] {
        assert!(seen.contains(&format!("{:?}", phase.name())), "{phase} never ran");
    }
}
