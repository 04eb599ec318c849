//! Whole pipelines: stages in, linked modules out.

use heaviside::{GuestPipeline, Stage, TranslatedPipeline};

use crate::environment::Guest;
use crate::status::{Fallible, guarded, valid};
use crate::translator::create;
use crate::{HeavisideEnvironment, HeavisideShader, HeavisideStatus, HeavisideTranslator, sized};

/// One stage of a draw or a dispatch. An array has them in pipeline order, and the library links them
/// by their headers, so their environments need say nothing of their neighbours.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct HeavisideStage {
    /// A `HEAVISIDE_STAGE_`.
    pub stage: u32,
    /// Its state.
    pub environment: *const HeavisideEnvironment,
}

/// The modules of a host's pipeline or of a plan, in the order in which they run: the guest's stages, and
/// any generated ones.
#[derive(Debug)]
pub struct HeavisidePipeline(pub(crate) TranslatedPipeline);

/// Lends the caller's stages, linked, to `work`.
///
/// # Safety
///
/// `stages` is null or has `count` elements, whose environments are as [`Guest::new`] needs them.
pub(crate) unsafe fn lend_pipeline<T>(
    stages: *const HeavisideStage,
    count: usize,
    work: impl FnOnce(&GuestPipeline) -> T,
) -> Fallible<T> {
    valid((1..=Stage::ALL.len()).contains(&count).then_some(()), "count")?;
    // SAFETY: the caller's promise.
    let guests = unsafe {
        let read = |it: &HeavisideStage| {
            Ok((valid(Stage::from_code(it.stage), "stages.stage")?, Guest::new(it.environment)?))
        };
        sized::array(stages, count, "stages")?.iter().map(read).collect::<Fallible<Vec<_>>>()?
    };
    valid(guests.is_sorted_by(|a, b| a.0 < b.0).then_some(()), "the order of stages")?;
    let result = work(&GuestPipeline::link(guests.iter().map(|(stage, it)| (*stage, it as _))));
    guests.iter().try_for_each(|(_, guest)| guest.check_answers()).map(|()| result)
}

/// Links and translates `count` stages. You free the result with `heaviside_pipeline_free`.
///
/// A failure is that of the first stage that fails, and gives null.
///
/// # Safety
///
/// `stages` is null or has `count` elements, whose callbacks do not use this translator.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_translate_pipeline(
    translator: Option<&mut HeavisideTranslator>,
    stages: *const HeavisideStage,
    count: usize,
    pipeline: *mut *mut HeavisidePipeline,
) -> HeavisideStatus {
    // SAFETY: the caller's promise.
    unsafe {
        create(pipeline, "pipeline", || {
            let translator = &mut valid(translator, "translator")?.0;
            let translated = lend_pipeline(stages, count, |it| translator.translate_pipeline(it))??;
            Ok(HeavisidePipeline(translated))
        })
    }
}

/// Gives the number of modules.
///
/// # Safety
///
/// `count` is null or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_pipeline_module_count(
    pipeline: Option<&HeavisidePipeline>,
    count: *mut usize,
) -> HeavisideStatus {
    // SAFETY: the caller's promise.
    guarded(|| unsafe {
        sized::put(count, valid(pipeline, "pipeline")?.0.modules().len(), "count")
    })
}

/// Gives a module, which the pipeline owns.
///
/// # Safety
///
/// `shader` is null or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_pipeline_module(
    pipeline: Option<&HeavisidePipeline>,
    index: usize,
    shader: *mut *const HeavisideShader,
) -> HeavisideStatus {
    // SAFETY: the caller's promise.
    guarded(|| unsafe {
        let module = *valid(valid(pipeline, "pipeline")?.0.modules().get(index), "index")?;
        sized::put(shader, std::ptr::from_ref(module).cast(), "shader")
    })
}

/// Says whether the modules also serve these stages, given the same code.
///
/// # Safety
///
/// `stages` is null or has `count` elements, and `holds` is null or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_pipeline_holds_for(
    pipeline: Option<&HeavisidePipeline>,
    stages: *const HeavisideStage,
    count: usize,
    holds: *mut bool,
) -> HeavisideStatus {
    // SAFETY: the caller's promise.
    guarded(|| unsafe {
        sized::put(holds, false, "holds")?;
        let pipeline = valid(pipeline, "pipeline")?;
        sized::put(holds, lend_pipeline(stages, count, |it| pipeline.0.holds_for(it))?, "holds")
    })
}

/// Frees a pipeline with its modules. Null is ignored.
#[unsafe(no_mangle)]
pub extern "C" fn heaviside_pipeline_free(pipeline: Option<Box<HeavisidePipeline>>) {
    drop(pipeline);
}
