//! Translates every fixture, validates its modules, and runs it on Vulkan.

use heaviside::Translator;
use heaviside_case::Case;
use heaviside_tests::{
    Outcome, Stop, check_case, fixture_cases, is_old_lavapipe, run_trials, spirv_val, trial,
    validation_layer,
};
use heaviside_vulkan::translate;

const SIZE_BY_LEVEL: &str = "a size query whose level differs between threads";

/// Cases for which lavapipe 22.3 gives wrong results, with what they contain. The same modules give
/// the right ones on newer ones.
const OLD_LAVAPIPE_FAULTS: [(&str, &str); 3] = [
    ("idioms/flow/loop-exits-to-three-places", "a condition used after its divergent loop"),
    ("idioms/nvn/handles-query-then-fetch", SIZE_BY_LEVEL),
    ("idioms/reports/size-of-a-volume", SIZE_BY_LEVEL),
];

fn main() {
    let mut trials = vec![trial("the validation layer watches these runs", validation_layer)];
    for case in fixture_cases() {
        let same = case.clone();
        trials.push(trial(format!("desktop/{}", case.name), move || {
            translate(&mut Translator::default(), &same)?.iter().try_for_each(spirv_val)
        }));
        trials.push(trial(format!("run/{}", case.name), move || run(&case)));
    }
    run_trials(trials)
}

fn run(case: &Case) -> Outcome {
    let old = is_old_lavapipe();
    let fault = OLD_LAVAPIPE_FAULTS.iter().find(|(name, _)| old && *name == case.name);
    let is_mismatch = |why: &str| case.reads().any(|read| why.starts_with(&read.from.to_string()));
    match (check_case(case), fault) {
        (Err(Stop::Failed(why)), Some((_, fault))) if is_mismatch(&why) => {
            Err(Stop::Ignored(format!("this lavapipe miscompiles {fault}: {why}")))
        }
        (outcome, _) => outcome,
    }
}
