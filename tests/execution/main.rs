//! Compares the interpreter with the translation, on the IR evaluator and on Vulkan.
//!
//! `HEAVISIDE_PROGRAMS` sets how many random programs the evaluator runs, of which Vulkan runs a
//! part, and `HEAVISIDE_SEED` the seed of the first.

mod drivers;
mod engines;
mod flow;
mod halves;
mod helpers;
mod hosts;
mod instruction;
mod pointers;
mod presets;
mod program;
mod quirks;
mod random;
mod reports;
mod warps;
mod words;

use heaviside_tests::run_trials;

fn main() {
    let groups = [
        random::trials(),
        pointers::trials(),
        flow::trials(),
        warps::trials(),
        drivers::trials(),
        halves::trials(),
        helpers::trials(),
        hosts::trials(),
        presets::trials(),
        quirks::trials(),
        reports::trials(),
    ];
    run_trials(groups.into_iter().flatten())
}
