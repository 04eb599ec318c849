//! What a warm-up did.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};

use heaviside_cache::{Failure, Warmed};
use heaviside_import::Text;
use serde_json::{Value, json};

use crate::status::Status;

/// Why a pipeline failed: the cause, which failures share, and the whole message.
pub struct Fault(pub String, pub String);

impl From<Failure> for Fault {
    fn from(failure: Failure) -> Self {
        let cause = match &failure {
            Failure::Translation(error) => format!("{}: {}", error.kind(), error.reason()),
            _ => failure.to_string(),
        };
        Self(cause, failure.to_string())
    }
}

#[derive(Default)]
pub struct Summary {
    stages: usize,
    translated: usize,
    cached: usize,
    /// For each cause, the count and one example.
    failures: BTreeMap<String, (usize, String)>,
    /// The pipelines that the driver built, if it was asked to.
    pub built: Option<usize>,
    pub status: Status,
}

impl Summary {
    pub fn new(has_driver: bool) -> Self {
        Self { built: has_driver.then_some(0), ..Self::default() }
    }

    pub fn count(&mut self, name: &str, stages: usize, outcome: Result<Warmed, Fault>) {
        self.stages += stages;
        match outcome {
            Ok(Warmed::Translated) => self.translated += 1,
            Ok(Warmed::Cached) => self.cached += 1,
            Err(Fault(cause, message)) => {
                self.failures
                    .entry(cause)
                    .or_insert_with(|| (0, format!("{name}: {message}")))
                    .0 += 1;
                self.status.worsen(Status::Failed);
            }
        }
    }

    pub fn print(&self, as_json: bool) -> io::Result<()> {
        let Self { stages, translated, cached, failures, built, .. } = self;
        let mut failures = Vec::from_iter(failures);
        failures.sort_by_key(|(_, (count, _))| Reverse(*count));
        let failed: usize = failures.iter().map(|(_, (count, _))| count).sum();
        let (pipelines, mut out) = (translated + cached + failed, io::stdout());
        if as_json {
            let causes = failures.iter().map(|(cause, (count, example))| {
                json!({ "cause": cause, "pipelines": count, "example": example })
            });
            let summary = json!({
                "pipelines": pipelines, "stages": stages, "translated": translated, "cached": cached,
                "failed": failed, "built": built.unwrap_or(0), "failures": Value::from_iter(causes),
            });
            return writeln!(out, "{}", Text::of_json(&summary));
        }
        writeln!(
            out,
            "{pipelines} pipelines, {stages} stages: {translated} translated, {cached} cached, {failed} failed"
        )?;
        built.iter().try_for_each(|built| writeln!(out, "{built} built by the driver"))?;
        failures.iter().try_for_each(|(cause, (count, example))| {
            writeln!(out, "{count:>8}  {}\n          such as {}", Text(cause), Text(example))
        })
    }
}
