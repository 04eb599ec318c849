//! Helpers for tests that need fixtures, a Vulkan device or `spirv-val`.
//!
//! Such a test cannot know whether it can run until it has tried, so its file has `harness = false`
//! and lists [`trial`]s. What the machine lacks makes a trial ignored, with the reason; it never
//! makes one pass. With `HEAVISIDE_STRICT` set, it makes one fail.
//!
//! ```no_run
//! use heaviside_tests::{build, check_case, run_trials, trial};
//!
//! run_trials([trial("stores a constant", || {
//!     let mut case = build::compute("MOV32I R2, 7; MOV R0, c[0x0][0x310]; MOV R1, c[0x0][0x314];
//!                                    STG.E [R0], R2; EXIT", &[0]);
//!     case.expect.push(build::words(build::STORAGE, &[7]));
//!     check_case(&case)
//! })]);
//! ```

pub mod build;
mod fixtures;
mod gpu;
mod old_driver;
mod old_validators;
pub mod properties;
mod trial;
mod validate;

pub use fixtures::{fixture_cases, fixture_files, fixture_path};
pub use gpu::{check_case, check_case_with, device, run_shaders, validation_layer};
pub use trial::{Outcome, Stop, run_trials, trial};
pub use validate::spirv_val;
