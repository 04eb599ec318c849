//! From a case to its results.

use heaviside::{GuestPipeline, HostProfile, Shader, Translator};
use heaviside_case::Case;

use crate::error::Result;
use crate::{Device, Pipeline};

/// What came of a case.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Replay {
    /// The modules that ran, in their order.
    pub shaders: Vec<Shader>,
    /// The bytes of each of the case's [`reads`](Case::reads).
    pub results: Vec<Vec<u8>>,
}

/// Translates a case and runs it.
pub fn replay(device: &Device, translator: &mut Translator, case: &Case) -> Result<Replay> {
    let shaders = translate(translator, case)?;
    let results = run(device, translator.profile(), case, &shaders)?;
    Ok(Replay { shaders, results })
}

/// Runs a case with these modules, whatever code the case itself holds. They were made for
/// `profile`, and are in stage order.
pub fn run(
    device: &Device,
    profile: &HostProfile,
    case: &Case,
    shaders: &[Shader],
) -> Result<Vec<Vec<u8>>> {
    case.validate()?;
    if case.holds_only_programs() {
        return Ok(Vec::new());
    }
    Pipeline::for_case(device, profile, shaders, case, None)?.execute(case)
}

/// The modules of a case's pipeline, in stage order, with the generated ones.
pub fn translate(
    translator: &mut Translator,
    case: &Case,
) -> std::result::Result<Vec<Shader>, heaviside::Error> {
    let stages = Vec::from_iter(case.environments());
    let guest = GuestPipeline::already_linked(stages.iter().map(|it| (it.stage(), it as _)));
    Ok(translator.translate_pipeline(&guest)?.into_modules())
}
