//! Tests that may find out, while running, that the machine cannot run them.

use std::error::Error;

use heaviside_case::Mismatch;
use libtest_mimic::{Arguments, Completion, Trial};

use crate::old_driver::known_fault;
use crate::old_validators::layer_lacks;

/// With this in the environment, as in CI, whatever the machine lacks fails a test.
const STRICT: &str = "HEAVISIDE_STRICT";

/// Why a test ends early. `?` turns any error into one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The machine lacks something, which the text names.
    Ignored(String),
    /// A program ran, and gave a wrong value.
    WrongValue(String),
    /// Something else is wrong.
    Failed(String),
}

/// The result of a test or of a step of one.
pub type Outcome<T = ()> = Result<T, Stop>;

impl<E: Error + 'static> From<E> for Stop {
    fn from(error: E) -> Self {
        let (error, text): (&dyn Error, _) = (&error, error.to_string());
        match error.downcast_ref() {
            Some(heaviside_vulkan::Error::Unsupported(_)) => Self::Ignored(text),
            Some(heaviside_vulkan::Error::Validation(messages)) => {
                layer_lacks(messages).map_or(Self::Failed(text), Self::Ignored)
            }
            _ if error.is::<Mismatch>() => Self::WrongValue(text),
            _ => Self::Failed(text),
        }
    }
}

/// A named test. A panic fails it, so it can use `assert!`.
pub fn trial(name: impl Into<String>, test: impl FnOnce() -> Outcome + Send + 'static) -> Trial {
    let name = name.into();
    Trial::ignorable_test(name.clone(), move || match test() {
        Ok(()) => Ok(Completion::Completed),
        Err(Stop::Ignored(reason)) if std::env::var_os(STRICT).is_some() => {
            Err(format!("{STRICT} is set, and {reason}").into())
        }
        Err(Stop::Ignored(reason)) => Ok(Completion::ignored_with(reason)),
        Err(Stop::Failed(reason)) => Err(reason.into()),
        Err(Stop::WrongValue(reason)) => match known_fault(&name) {
            Some(fault) => Ok(Completion::ignored_with(format!("this lavapipe {fault}: {reason}"))),
            None => Err(reason.into()),
        },
    })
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
