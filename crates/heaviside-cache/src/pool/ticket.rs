//! One build of a frontend's pipeline, which any thread may start or wait for.

use std::error::Error;
use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, PoisonError};

use heaviside::TranslatedPipeline;

use super::Build;
use crate::Recording;
use crate::log::hold;

/// Why a frontend could not build its pipeline.
pub type BuildError = Box<dyn Error + Send + Sync>;

/// Why there is no pipeline.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Failure {
    /// A stage did not translate.
    #[error(transparent)]
    Translation(#[from] heaviside::Error),
    /// The frontend gave this error, or panicked.
    #[error(transparent)]
    Build(Arc<dyn Error + Send + Sync>),
}

/// Stands for a pipeline that was [submitted](crate::Pool::submit).
#[derive(Clone, Debug)]
pub struct Ticket(Arc<(Mutex<Step>, Condvar)>);

#[derive(Debug)]
enum Step {
    Queued(Arc<Recording>, TranslatedPipeline),
    Started,
    Done(Result<(), Failure>),
}

impl Ticket {
    pub(super) fn queued(recording: Arc<Recording>, pipeline: TranslatedPipeline) -> Self {
        Self(Arc::new((Step::Queued(recording, pipeline).into(), Condvar::new())))
    }

    /// One whose maker will [`run`](Self::run) it.
    pub(super) fn started() -> Self {
        Self(Arc::new((Step::Started.into(), Condvar::new())))
    }

    /// Whether the frontend's build has returned. [`Pool::wait_for`](crate::Pool::wait_for) then gives
    /// its result at once.
    pub fn is_done(&self) -> bool {
        matches!(*hold(&self.0.0), Step::Done(_))
    }

    pub(super) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// Builds the pipeline, unless another thread has started to.
    pub(super) fn start(&self, build: &Build) {
        let mut step = hold(&self.0.0);
        match mem::replace(&mut *step, Step::Started) {
            Step::Queued(recording, pipeline) => {
                drop(step);
                self.run(build, &recording, pipeline);
            }
            other => *step = other,
        }
    }

    pub(super) fn run(&self, build: &Build, recording: &Recording, pipeline: TranslatedPipeline) {
        // Those who wait must learn of a panic too.
        let built = catch_unwind(AssertUnwindSafe(|| build(recording, pipeline)));
        let built = built.unwrap_or_else(|_| Err("the build panicked".into()));
        *hold(&self.0.0) = Step::Done(built.map_err(|error| Failure::Build(error.into())));
        self.0.1.notify_all();
    }

    pub(super) fn wait(&self) -> Result<(), Failure> {
        let mut step = hold(&self.0.0);
        loop {
            match &*step {
                Step::Done(result) => return result.clone(),
                _ => step = self.0.1.wait(step).unwrap_or_else(PoisonError::into_inner),
            }
        }
    }
}
