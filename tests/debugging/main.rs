//! The tools of `docs/inspecting.md` and `docs/debugging.md`, as libraries.

mod capture;
mod debug_info;
mod explanation;
mod listing;
mod reduce;
mod replacement;

use heaviside::GuestPipeline;
use heaviside_case::Case;

fn main() {
    let groups = [
        listing::trials(),
        debug_info::trials(),
        explanation::trials(),
        replacement::trials(),
        capture::trials(),
        reduce::trials(),
    ];
    heaviside_tests::run_trials(groups.into_iter().flatten())
}

fn with_guest<T>(case: &Case, work: impl FnOnce(&GuestPipeline) -> T) -> T {
    let stages = Vec::from_iter(case.environments());
    work(&GuestPipeline::already_linked(stages.iter().map(|it| (it.stage(), it as _))))
}

fn fixture(name: &str) -> Case {
    heaviside_tests::fixture_cases().into_iter().find(|it| it.name == name).expect(name)
}
