//! Whole pipelines: stages in, linked modules out.

use heaviside_types::{Environment, Error, HostProfile, Options, Plan, Stage, Step, Traits};

use crate::linking::{Linked, link};
use crate::observer::Watch;
use crate::{Shader, Translator};

/// The stages of a guest draw in pipeline order, or the one of a dispatch.
pub struct GuestPipeline<'a> {
    stages: Vec<(Stage, &'a dyn Environment)>,
    /// Empty if the stages answer for themselves.
    linked: Vec<Linked<'a>>,
}

impl<'a> GuestPipeline<'a> {
    /// Links the stages by their headers.
    ///
    /// That answers [`previous_outputs`](Environment::previous_outputs),
    /// [`next_inputs`](Environment::next_inputs), [`patch_words`](Environment::patch_words) and
    /// [`GeometryFollows`](crate::Switch::GeometryFollows). It turns
    /// [`RasterizesPoints`](crate::Switch::RasterizesPoints) on where the primitives are points, and
    /// leaves [`TransformFeedback`](crate::Switch::TransformFeedback) on only in the stage that is
    /// captured. So all stages can share the draw's state.
    pub fn link(stages: impl IntoIterator<Item = (Stage, &'a dyn Environment)>) -> Self {
        let stages = Vec::from_iter(stages);
        let linked = stages.iter().zip(link(&stages)).map(|(it, links)| Linked(it.1, links));
        Self { linked: linked.collect(), stages }
    }

    /// Takes stages that answer for their neighbours themselves, as recorded and imported ones do.
    pub fn already_linked(stages: impl IntoIterator<Item = (Stage, &'a dyn Environment)>) -> Self {
        Self { stages: Vec::from_iter(stages), linked: Vec::new() }
    }

    /// The stages, as the translator sees them.
    pub fn stages(&self) -> impl ExactSizeIterator<Item = (Stage, &dyn Environment)> {
        (self.stages.iter().enumerate())
            .map(|(index, &(stage, own))| (stage, self.linked.get(index).map_or(own, |it| it)))
    }

    pub(crate) fn has(&self, stage: Stage) -> bool {
        self.stages.iter().any(|it| it.0 == stage)
    }

    pub(crate) fn last_before_rasterizer(&self) -> Option<(Stage, &dyn Environment)> {
        self.stages().filter(|(stage, _)| !matches!(stage, Stage::Fragment | Stage::Compute)).last()
    }
}

/// The modules of a pipeline.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct TranslatedPipeline {
    /// One for each of the guest's stages.
    pub shaders: Vec<Shader>,
    /// The stages that only the host needs, such as a [layer stage](Translator::layer_stage). They
    /// bind nothing of the guest's.
    pub generated: Vec<Shader>,
}

impl TranslatedPipeline {
    /// How to draw, if the modules are not one pipeline. Only with [`Options::plans`].
    pub fn plan(&self) -> Option<Plan> {
        self.module(Step::Draw)?.reflection().plan
    }

    /// The module for a step of its plan.
    pub fn module(&self, step: Step) -> Option<&Shader> {
        self.shaders.iter().chain(&self.generated).find(|it| it.reflection().step == Some(step))
    }

    /// All modules of the host's pipeline or of the plan, in the order in which they run.
    pub fn modules(&self) -> Vec<&Shader> {
        let mut modules = Vec::from_iter(self.shaders.iter().chain(&self.generated));
        modules.sort_by_key(|shader| shader.turn());
        modules
    }

    /// The same, by value.
    pub fn into_modules(mut self) -> Vec<Shader> {
        self.shaders.append(&mut self.generated);
        self.shaders.sort_by_key(Shader::turn);
        self.shaders
    }

    /// Whether the modules also serve `guest`, given the same code. This does not allocate.
    pub fn holds_for(&self, guest: &GuestPipeline) -> bool {
        let holds = |(shader, (stage, env)): (&Shader, (Stage, &dyn Environment))| {
            shader.reflection().stage == stage && shader.holds_for(env)
        };
        self.shaders.len() == guest.stages.len()
            && self.shaders.iter().zip(guest.stages()).all(holds)
            && guest
                .last_before_rasterizer()
                .is_none_or(|(_, env)| self.generated.iter().all(|it| it.holds_for(env)))
    }
}

/// One stage of a pipeline that awaits its module.
#[non_exhaustive]
pub struct StageJob<'a> {
    /// The stage.
    pub stage: Stage,
    /// Its state, with its links.
    pub environment: &'a dyn Environment,
    /// The translator's, with the bindings of this stage. They belong in the key of its module.
    pub options: &'a Options,
    /// Whether its pipeline is the guest's with [replacements](Translator::set_replacements) in it.
    pub is_replaced: bool,
    translator: &'a mut Translator,
}

impl<'a> StageJob<'a> {
    pub(crate) fn new(
        translator: &'a mut Translator,
        stage: Stage,
        environment: &'a dyn Environment,
        options: &'a Options,
    ) -> Self {
        Self { stage, environment, options, is_replaced: false, translator }
    }

    /// The host.
    pub fn profile(&self) -> &HostProfile {
        self.translator.profile()
    }

    /// Makes the module.
    pub fn translate(self) -> Result<Shader, Error> {
        self.translator.translate_as(
            self.stage,
            self.environment,
            self.options.clone(),
            Watch(None),
        )
    }
}

impl Translator {
    /// Translates each stage of a pipeline, and generates those that the host needs besides.
    ///
    /// With a [packed](crate::BindingLayout::packed) layout, each stage is numbered after the one
    /// before. With [`Options::plans`], the result may have a [plan](TranslatedPipeline::plan).
    ///
    /// # Errors
    ///
    /// That of the first stage that fails.
    pub fn translate_pipeline(
        &mut self,
        guest: &GuestPipeline,
    ) -> Result<TranslatedPipeline, Error> {
        self.translate_pipeline_with(guest, |job| job.translate())
    }

    /// The same, with each stage's module from `provide`, which may find it in a cache. It sees every
    /// stage, even after one has failed. If the pipeline has replacements, it then sees the stages
    /// again, as [`is_replaced`](StageJob::is_replaced).
    pub fn translate_pipeline_with(
        &mut self,
        guest: &GuestPipeline,
        mut provide: impl FnMut(StageJob) -> Result<Shader, Error>,
    ) -> Result<TranslatedPipeline, Error> {
        match self.replacements.clone() {
            None => self.translate_stages(guest, provide),
            Some(listings) => listings.translate_pipeline(self, guest, &mut provide),
        }
    }

    pub(crate) fn translate_stages(
        &mut self,
        guest: &GuestPipeline,
        mut provide: impl FnMut(StageJob) -> Result<Shader, Error>,
    ) -> Result<TranslatedPipeline, Error> {
        if self.needs_plan(guest) {
            return self.translate_plan(guest, provide);
        }
        let (mut options, mut outcomes) = (self.options().clone(), Vec::new());
        for (stage, environment) in guest.stages() {
            let outcome = provide(StageJob::new(self, stage, environment, &options));
            if let Ok(shader) = &outcome {
                shader.number_next_stage(&mut options);
            }
            outcomes.push(outcome);
        }
        let shaders = outcomes.into_iter().collect::<Result<Vec<_>, _>>();
        let shaders = shaders.map_err(|error| self.explain_missing_plan(guest, error))?;
        let generated = (shaders.iter().map(Shader::reflection).zip(guest.stages()))
            .filter(|(module, _)| module.traits.contains(Traits::NEEDS_LAYER_STAGE))
            .map(|(module, (_, env))| self.layer_stage(module, env.topology()));
        Ok(TranslatedPipeline { generated: generated.collect::<Result<_, _>>()?, shaders })
    }
}

impl Shader {
    fn turn(&self) -> (Option<Step>, Stage) {
        (self.reflection().step, self.reflection().stage)
    }

    /// In a packed layout, the next stage's bindings follow this one's.
    pub(crate) fn number_next_stage(&self, options: &mut Options) {
        if options.bindings == options.bindings.packed() {
            options.bindings = self.reflection().next_bindings(options.bindings);
        }
    }
}
