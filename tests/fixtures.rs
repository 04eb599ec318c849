//! Translates every fixture, validates its modules, and runs it on Vulkan.

use heaviside::{Options, Translator};
use heaviside_case::Case;
use heaviside_tests::{
    Outcome, check_case, device, fixture_cases, run_shaders, run_trials, spirv_val, trial,
    validation_layer,
};
use heaviside_vulkan::translate;

fn main() {
    let mut trials = vec![trial("the validation layer watches these runs", validation_layer)];
    for case in fixture_cases() {
        let same = case.clone();
        trials.push(trial(format!("desktop/{}", case.name), move || {
            translate(&mut Translator::default(), &same)?.iter().try_for_each(spirv_val)
        }));
        trials.push(trial(format!("run/{}", case.name), move || {
            if case.expect.is_empty() { is_valid_use(&case) } else { check_case(&case) }
        }));
    }
    run_trials(trials)
}

/// A case with no expectation is about Vulkan's rules, which the validation layer holds it to.
fn is_valid_use(case: &Case) -> Outcome {
    validation_layer()?;
    let mut translator = Translator::new(device()?.profile().clone(), Options::default());
    let shaders = translate(&mut translator, case)?;
    run_shaders(translator.profile(), case, &shaders).map(drop)
}
