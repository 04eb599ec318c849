//! Tests that may find out, while running, that the machine cannot run them.

use std::error::Error;
use std::panic::{AssertUnwindSafe, catch_unwind};

use libtest_mimic::{Arguments, Completion, Trial};

use crate::old_driver::known_fault;

/// Why a test ends early. `?` turns any error into one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The machine lacks something, which the text names.
    Ignored(String),
    /// Something is wrong.
    Failed(String),
}

/// The result of a test or of a step of one.
pub type Outcome<T = ()> = Result<T, Stop>;

impl<E: Error + 'static> From<E> for Stop {
    fn from(error: E) -> Self {
        match (&error as &dyn Error).downcast_ref() {
            Some(heaviside_vulkan::Error::Unsupported(_)) => Self::Ignored(error.to_string()),
            _ => Self::Failed(error.to_string()),
        }
    }
}

/// A named test. A panic fails it, so it can use `assert!`.
pub fn trial(name: impl Into<String>, test: impl FnOnce() -> Outcome + Send + 'static) -> Trial {
    let name = name.into();
    Trial::ignorable_test(name.clone(), move || match run(&name, test) {
        Ok(()) => Ok(Completion::Completed),
        Err(Stop::Ignored(reason)) => Ok(Completion::ignored_with(reason)),
        Err(Stop::Failed(reason)) => Err(reason.into()),
    })
}

fn run(name: &str, test: impl FnOnce() -> Outcome) -> Outcome {
    let Some(fault) = known_fault(name) else { return test() };
    match catch_unwind(AssertUnwindSafe(test)) {
        Err(_) | Ok(Err(Stop::Failed(_))) => Err(Stop::Ignored(format!("this lavapipe {fault}"))),
        Ok(outcome) => outcome,
    }
}

/// A trial for each of these functions, named after it.
#[macro_export]
macro_rules! trials {
    ($($test:ident),* $(,)?) => {
        [$($crate::trial(stringify!($test), $test)),*]
    };
}

/// The body of a test file's `main`. It takes the usual arguments of `cargo test`.
pub fn run_trials(trials: impl IntoIterator<Item = Trial>) -> ! {
    libtest_mimic::run(&Arguments::from_args(), trials.into_iter().collect()).exit()
}
