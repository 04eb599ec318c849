//! Pipelines that a host can only run as a [plan](crate::Plan).

use heaviside_types::{
    Environment, Error, ErrorKind, Essentials, Features, Options, Stage, Step, Switch,
};

use crate::observer::Watch;
use crate::{GuestPipeline, Shader, StageJob, TranslatedPipeline, Translator};

impl Translator {
    /// Whether the frontend can follow a plan, and the host lacks something that one makes up for. A
    /// tessellator cannot be planned for.
    pub(crate) fn needs_plan(&mut self, guest: &GuestPipeline) -> bool {
        let is_plannable = self.options().plans
            && guest.has(Stage::Vertex)
            && guest.stages().all(|(stage, _)| Step::running(stage).is_some());
        let (features, essentials) = (self.profile().features, self.profile().essentials);
        let mut lacks = |(stage, env): (Stage, &dyn Environment)| {
            stage == Stage::Geometry && !features.contains(Features::GEOMETRY_STAGE)
                || !features.contains(Features::TRANSFORM_FEEDBACK)
                    && env.switch(Switch::TransformFeedback)
                || !essentials.contains(Essentials::VERTEX_STORES) && self.stores(stage, env)
        };
        is_plannable
            && guest.stages().filter(|(stage, _)| *stage != Stage::Fragment).any(&mut lacks)
    }

    /// Tells a frontend that has asked for plans why it got none, if that is what has stopped it.
    pub(crate) fn explain_missing_plan(&self, guest: &GuestPipeline, error: Error) -> Error {
        let is_lacked = error.stage() == Some(Stage::Geometry)
            && error.kind() == ErrorKind::Unsupported
            && !self.profile().has(Features::GEOMETRY_STAGE);
        if !(is_lacked && self.options().plans && guest.has(Stage::TessEval)) {
            return error;
        }
        let reason =
            "the host has no geometry stage, and after tessellation it cannot run as compute";
        Error::new(ErrorKind::Unsupported, reason).in_stage(Stage::Geometry)
    }

    pub(crate) fn translate_plan(
        &mut self,
        guest: &GuestPipeline,
        mut provide: impl FnMut(StageJob) -> Result<Shader, Error>,
    ) -> Result<TranslatedPipeline, Error> {
        let (last, last_env) = guest.last_before_rasterizer().expect("a plan has a vertex stage");
        let base = self.options().clone();
        let options_for = |step| {
            let mut options: Options = base.clone();
            options.step = step;
            options
        };
        let steps = [Step::Restarts, Step::Primitives, Step::Count, Step::Gather, Step::Draw];
        let generated: Result<Vec<_>, _> = (steps.into_iter())
            .filter(|&step| Step::running(last) != Some(step))
            .map(|step| self.translate_as(last, last_env, options_for(Some(step)), Watch(None)))
            .collect();

        let mut outcomes = Vec::new();
        for (stage, environment) in guest.stages() {
            let mut options = options_for(Step::running(stage));
            // Each compute module is a pipeline by itself, but the fragment stage follows the one that draws.
            if let (Stage::Fragment, Ok([.., draw])) = (stage, generated.as_deref()) {
                draw.number_next_stage(&mut options);
            }
            outcomes.push(provide(StageJob::new(self, stage, environment, &options)));
        }
        let shaders = outcomes.into_iter().collect::<Result<_, _>>()?;
        check_links(guest)?;
        Ok(TranslatedPipeline { shaders, generated: generated? })
    }
}

/// A geometry program finds its inputs in memory only if it knows what the vertex program has put there.
fn check_links(guest: &GuestPipeline) -> Result<(), Error> {
    let linked = GuestPipeline::link(guest.stages());
    let mut geometry =
        guest.stages().zip(linked.stages()).filter(|((stage, _), _)| *stage == Stage::Geometry);
    if geometry.all(|((_, own), (_, linked))| own.previous_outputs() == linked.previous_outputs()) {
        return Ok(());
    }
    let reason = "in a plan, the stage must be linked with the vertex stage";
    Err(Error::new(ErrorKind::InvalidState, reason).in_stage(Stage::Geometry))
}
