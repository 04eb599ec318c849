//! From a case to its results.

use heaviside::{HostProfile, Shader, Traits, Translator};
use heaviside_case::Case;

use crate::error::Result;
use crate::{Device, Pipeline};

/// What came of a case.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Replay {
    /// The modules that ran, in stage order.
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
    Pipeline::for_case(device, profile, shaders, case, None)?.execute(case)
}

/// The modules of a case's pipeline, in stage order, with a generated layer stage if it needs one.
///
/// This turns on resolution scaling if the case needs it, and numbers each stage of a
/// [packed](heaviside::BindingLayout::packed) layout after the one before. The translator gets its
/// own options back.
pub fn translate(
    translator: &mut Translator,
    case: &Case,
) -> std::result::Result<Vec<Shader>, heaviside::Error> {
    let options = translator.options().clone();
    translator.options_mut().resolution_scaling |= case.is_scaled();
    let mut shaders = Vec::new();
    let outcome = case.environments().try_for_each(|environment| {
        let shader = translator.translate(environment.stage(), &environment)?;
        if options.bindings == options.bindings.packed() {
            translator.options_mut().bindings = shader.reflection().next_bindings(options.bindings);
        }
        let layer_stage = (case.draw.as_ref())
            .filter(|_| shader.reflection().traits.contains(Traits::NEEDS_LAYER_STAGE))
            .map(|draw| translator.layer_stage(shader.reflection(), draw.primitives()));
        shaders.push(shader);
        shaders.extend(layer_stage.transpose()?);
        Ok(())
    });
    *translator.options_mut() = options;
    outcome.map(|()| shaders)
}
