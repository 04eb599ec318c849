//! Translates every fixture, validates its modules, and runs it on Vulkan.

use heaviside::Translator;
use heaviside_tests::{check_case, fixture_cases, run_trials, spirv_val, trial, validation_layer};
use heaviside_vulkan::translate;

fn main() {
    let mut trials = vec![trial("the validation layer watches these runs", validation_layer)];
    for case in fixture_cases() {
        let same = case.clone();
        trials.push(trial(format!("desktop/{}", case.name), move || {
            translate(&mut Translator::default(), &same)?.iter().try_for_each(spirv_val)
        }));
        trials.push(trial(format!("run/{}", case.name), move || check_case(&case)));
    }
    run_trials(trials)
}
