//! Compares the interpreter with the translation, on the IR evaluator and on Vulkan.
//!
//! `HEAVISIDE_PROGRAMS` sets how many random programs the evaluator runs, of which Vulkan runs a
//! part, and `HEAVISIDE_SEED` the seed of the first.

mod drivers;
mod engines;
mod instruction;
mod program;
mod random;
mod warps;

use heaviside_tests::run_trials;

fn main() {
    run_trials([random::trials(), warps::trials(), drivers::trials()].into_iter().flatten())
}
