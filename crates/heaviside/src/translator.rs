//! The entry point, which runs the phases in order.

use std::borrow::Cow;
use std::ops::RangeInclusive;
use std::sync::Arc;

use heaviside_host::{Context, Host, HostScratch, Optimizer, max_nesting};
use heaviside_ir::Module;
use heaviside_lift::{Program, Scratch};
use heaviside_opt::{Builder, Cause};
use heaviside_spirv::Writer;
use heaviside_types::{
    CodePart, CodeRange, Environment, Error, ErrorKind, GuestState, HostProfile, Inquiry, Options,
    Query, Stage, Step, Subgroups, Switch, Topology,
};

use crate::guest_program::bytes_of;
use crate::observer::Watch;
use crate::{
    Concern, Observer, Phase, Reflection, Replacements, Shader, debug_info, descriptors,
    layer_stage,
};

/// Translates shaders for one host.
///
/// Keep one for each thread. It reuses its buffers, so that a translation allocates only its result,
/// and it remembers nothing else: the same inputs give the same bytes on any thread or machine.
#[derive(Debug, Default)]
pub struct Translator {
    profile: HostProfile,
    options: Options,
    pub(crate) replacements: Option<Arc<Replacements>>,
    /// Vertex A, then the main program.
    programs: [Program; 2],
    lifter: Scratch,
    builder: Builder,
    host: HostScratch,
    back_end: BackEnd,
    answers: Vec<(Query, u32)>,
}

/// Everything after the IR has been made.
#[derive(Debug, Default)]
struct BackEnd {
    optimizer: Optimizer,
    writer: Writer,
    last_optimized: Option<Phase>,
}

impl Translator {
    /// A translator for this host, with these options.
    pub fn new(profile: HostProfile, options: Options) -> Self {
        Self { profile, options, ..Self::default() }
    }

    /// A translator with the same profile, options and replacements, for another thread.
    #[must_use]
    pub fn sibling(&self) -> Self {
        let replacements = self.replacements.clone();
        Self { replacements, ..Self::new(self.profile.clone(), self.options.clone()) }
    }

    /// Optimizes in no phase after this one, to find the first that changes a result.
    #[doc(hidden)]
    pub fn optimize_through(&mut self, phase: Phase) {
        self.back_end.last_optimized = Some(phase);
    }

    /// The host.
    pub fn profile(&self) -> &HostProfile {
        &self.profile
    }

    /// The options.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// The options, to change them for later translations.
    pub fn options_mut(&mut self) -> &mut Options {
        &mut self.options
    }

    /// Translates one stage. [`translate_pipeline`](Self::translate_pipeline) also links it.
    ///
    /// # Errors
    ///
    /// If the code is invalid, needs what the host lacks, or goes over a limit. No input causes a
    /// panic, and the translator can be used again afterwards.
    pub fn translate(
        &mut self,
        stage: Stage,
        environment: &dyn Environment,
    ) -> Result<Shader, Error> {
        self.with_replacements(stage, environment, |translator, environment| {
            translator.translate_as(stage, environment, translator.options.clone(), Watch(None))
        })
    }

    /// The same, telling `observer` of each step.
    pub fn translate_observed(
        &mut self,
        stage: Stage,
        environment: &dyn Environment,
        observer: &mut dyn Observer,
    ) -> Result<Shader, Error> {
        self.with_replacements(stage, environment, |translator, environment| {
            let (options, watch) = (translator.options.clone(), Watch(Some(&mut *observer)));
            translator.translate_as(stage, environment, options, watch)
        })
    }

    /// Compiles a module of the frontend's own, lowering whatever the host lacks.
    ///
    /// # Errors
    ///
    /// If the module breaks a rule of the IR, or needs what cannot be lowered.
    pub fn compile_ir(&mut self, module: &Module) -> Result<Shader, Error> {
        self.compile_watched(module, Watch(None))
            .map_err(|error| error.in_stage(module.interface.stage))
    }

    /// The same, telling `observer` of each step.
    pub fn compile_ir_observed(
        &mut self,
        module: &Module,
        observer: &mut dyn Observer,
    ) -> Result<Shader, Error> {
        self.compile_watched(module, Watch(Some(observer)))
            .map_err(|error| error.in_stage(module.interface.stage))
    }

    /// The geometry stage that must follow a module with [`NEEDS_LAYER_STAGE`](crate::Traits::NEEDS_LAYER_STAGE).
    /// It passes each primitive on, to the layer and the viewport that the module chose.
    ///
    /// # Errors
    ///
    /// If the module does not need one.
    pub fn layer_stage(
        &mut self,
        previous: &Reflection,
        topology: Topology,
    ) -> Result<Shader, Error> {
        let mut builder = Builder::default();
        layer_stage::build(&mut builder, previous, topology)
            .map_err(|error| error.in_stage(Stage::Geometry))?;
        self.compile_ir(builder.module())
    }

    /// The final IR of the latest translation that succeeded, with its dead instructions.
    #[doc(hidden)]
    pub fn last_ir(&self) -> &Module {
        self.builder.module()
    }

    /// Those of the latest translation, if it kept origins.
    pub(crate) fn causes(&self) -> &[(Concern, Cause)] {
        self.builder.causes()
    }

    /// Translates with other options than the translator's own.
    pub(crate) fn translate_as(
        &mut self,
        stage: Stage,
        environment: &dyn Environment,
        options: Options,
        watch: Watch,
    ) -> Result<Shader, Error> {
        self.translate_watched(stage, environment, options, watch).map_err(|it| it.in_stage(stage))
    }

    fn translate_watched(
        &mut self,
        stage: Stage,
        environment: &dyn Environment,
        mut options: Options,
        mut watch: Watch,
    ) -> Result<Shader, Error> {
        let Self { profile, programs, lifter, builder, host, back_end, answers, .. } = self;
        let _span = tracing::debug_span!("translate", stage = stage.name()).entered();
        check_profile(profile)?;
        answers.clear();
        let env = &mut Inquiry::new(environment, answers);
        options.resolution_scaling = options.resolution_scaling || env.switch(Switch::Scaled);
        let options = &options;
        let (programs, parts) =
            watch.phase(Phase::Discover, || discover(programs, env, stage, options))?;
        let (generated, mut plan) =
            (options.step.filter(|&step| Step::running(stage) != Some(step)), None);
        watch.phase(Phase::Structure, || {
            programs.iter_mut().for_each(|program| program.structure(max_nesting(profile)));
            Ok(())
        })?;
        builder.keeps_origins = options.debug_info || watch.wants_addresses();
        let mut profile = Cow::Borrowed(&*profile);
        let (mut spirv, mut reflection) = loop {
            let host = &mut Host::new(&profile, host);
            let cx = &mut host.context(builder, env, options);
            watch.ir_phase(Phase::Lift, cx, |cx| {
                let Some(step) = generated else {
                    return heaviside_lift::lift(cx, stage, programs, lifter);
                };
                heaviside_lift::declare(cx, stage, programs, lifter)?;
                plan = Some(cx.generate(step)?);
                Ok(())
            })?;
            let (spirv, reflection) = back_end.run(cx, &profile, &mut watch)?;
            match descriptors::shorter_arrays(&reflection, &profile.descriptors, options)? {
                Some(length) => profile.to_mut().descriptors.longest_array = length,
                None => break (spirv, reflection),
            }
        };

        let mut code = CodeRange::default();
        for (program, part) in programs.iter().zip(parts) {
            *bytes_of(&mut code, *part) = program.bytes();
            code.instructions += program.instructions();
        }
        (reflection.step, reflection.plan) =
            (options.step, plan.filter(|_| generated == Some(Step::Draw)));
        if generated.is_none() {
            (reflection.stage, reflection.code) = (stage, code);
        }
        if options.debug_info {
            let guest = generated.is_none().then_some(environment);
            spirv = debug_info::add(&back_end.writer, &spirv, &mut reflection, guest)?;
        }
        Ok(Shader::from_parts(spirv, reflection, answers.iter().copied().collect()))
    }

    /// Whether a stage may write memory. One that cannot be read is left for its translation to refuse.
    pub(crate) fn stores(&mut self, stage: Stage, environment: &dyn Environment) -> bool {
        self.answers.clear();
        let env = &mut Inquiry::new(environment, &mut self.answers);
        let found = discover(&mut self.programs, env, stage, &self.options);
        found.is_ok_and(|(programs, _)| programs.iter().any(Program::stores))
    }

    fn compile_watched(&mut self, module: &Module, mut watch: Watch) -> Result<Shader, Error> {
        let Self { profile, options, builder, host, back_end, answers, .. } = self;
        check_profile(profile)?;
        heaviside_ir::verify(module)
            .map_err(|error| Error::new(ErrorKind::InvalidCode, error.to_string()))?;
        answers.clear();
        builder.keeps_origins = false;
        let no_guest = GuestState::default();
        let (host, env) = (&mut Host::new(profile, host), &mut Inquiry::new(&no_guest, answers));
        let cx = &mut host.context(builder, env, options);
        watch.ir_phase(Phase::Lift, cx, |cx| back_end.optimizer.adopt(cx, module))?;
        let (mut spirv, mut reflection) = back_end.run(cx, profile, &mut watch)?;
        descriptors::check(&reflection, &profile.descriptors, u32::MAX)?;
        if options.debug_info {
            spirv = debug_info::add(&back_end.writer, &spirv, &mut reflection, None)?;
        }
        Ok(Shader::from_parts(spirv, reflection, crate::Dependencies::default()))
    }
}

impl BackEnd {
    fn run(
        &mut self,
        cx: &mut Context,
        profile: &HostProfile,
        watch: &mut Watch,
    ) -> Result<(Vec<u32>, Reflection), Error> {
        let Self { optimizer, writer, last_optimized } = self;
        watch.analysis(cx.b, optimizer);
        for &phase in Phase::ALL {
            if optimizer.has_work(phase, cx) {
                watch.ir_phase(phase, cx, |cx| optimizer.run(phase, cx))?;
                watch.analysis(cx.b, optimizer);
            }
            if *last_optimized == Some(phase) {
                cx.b.stop_optimizing();
            }
        }
        watch.rewrites(cx.b);
        let (spirv, mut reflection) = watch.phase(Phase::Write, || {
            writer.write(cx.b.module(), optimizer.usage(), profile, &cx.options.bindings)
        })?;
        reflection.pointer_sources = cx.pointer_sources().to_vec();
        Ok((spirv, reflection))
    }
}

/// Finds the blocks of a stage's programs, and gives those that it has.
fn discover<'a>(
    programs: &'a mut [Program; 2],
    env: &mut Inquiry,
    stage: Stage,
    options: &Options,
) -> Result<(&'a mut [Program], &'static [CodePart]), Error> {
    let first = usize::from(stage != Stage::Vertex || !env.switch(Switch::VertexA));
    let (programs, parts) = (&mut programs[first..], &[CodePart::VertexA, CodePart::Main][first..]);
    for (program, &part) in programs.iter_mut().zip(parts) {
        program.discover(env, stage, part, options)?;
    }
    Ok((programs, parts))
}

fn check_profile(profile: &HostProfile) -> Result<(), Error> {
    let is_subgroup = |lanes: u32| lanes.is_power_of_two() && (4..=128).contains(&lanes);
    let Subgroups { graphics_lanes, compute_lanes, fewest_lanes, most_lanes, .. } =
        profile.subgroups;
    let holds_zero = |offsets: &RangeInclusive<i32>| offsets.contains(&0);
    let reason = if ![graphics_lanes, compute_lanes, fewest_lanes, most_lanes]
        .into_iter()
        .all(is_subgroup)
    {
        "the profile's subgroups must have a power of two from 4 to 128 lanes"
    } else if !profile.storage_alignment.is_power_of_two() {
        "the profile's storage alignment must be a power of two"
    } else if profile.uniform_bytes < 16 {
        "the profile's uniform buffers must hold at least 16 bytes"
    } else if !holds_zero(&profile.texel_offsets) || !holds_zero(&profile.gather_offsets) {
        "the profile's ranges of offsets must hold zero"
    } else {
        return Ok(());
    };
    Err(Error::new(ErrorKind::InvalidState, reason))
}
