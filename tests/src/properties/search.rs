//! Tries inputs on a property, and keeps a small example of each kind of failure.
//!
//! Starting `spirv-val` costs more than most inputs do. So a module is validated only the first
//! time that it appears, and together with others.

use std::cell::RefCell;
use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Once;
use std::{fmt, mem, panic, path};

use heaviside::Shader;

use super::Property;
use crate::validate::suspects;
use crate::{Outcome, Stop, spirv_val};

const LARGEST_BATCH: usize = 256;
/// How many smaller inputs are tried for a finding.
const SHRINKING_TRIES: usize = 400;
/// How much of a message tells one kind of failure from another.
const KIND_CHARS: usize = 160;

thread_local! {
    /// While a check runs: the message of its panic, with the place that a payload lacks.
    static CAUGHT: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// An input on which a property fails.
#[derive(Debug)]
pub struct Finding {
    /// The input.
    pub input: Vec<u8>,
    message: String,
    description: String,
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n{}", self.message, self.description)
    }
}

/// A series of inputs to one property.
#[derive(Debug)]
pub struct Search {
    property: &'static Property,
    /// The hashes of the modules so far.
    modules: HashSet<u64>,
    /// Modules to validate, and their inputs.
    waiting: Vec<(Shader, Vec<u8>)>,
    kinds: HashSet<String>,
    findings: Vec<Finding>,
    /// Why a module could not be validated on this machine.
    lack: Option<String>,
}

impl Search {
    /// A search that has seen nothing.
    pub fn new(property: &'static Property) -> Self {
        let (modules, waiting, kinds, findings, lack) = Default::default();
        Self { property, modules, waiting, kinds, findings, lack }
    }

    /// Checks an input. A fault in its modules may only come out some inputs later.
    pub fn try_input(&mut self, input: &[u8]) {
        match self.check(input) {
            Ok(shaders) => shaders.into_iter().for_each(|shader| self.enqueue(shader, input)),
            Err(message) => self.found(input, message),
        }
        // Batches start small, so that a run on a single input is complete.
        if self.waiting.len() >= (self.modules.len() / 8).clamp(1, LARGEST_BATCH) {
            self.validate();
        }
    }

    /// How many different modules the inputs have made.
    pub fn modules(&self) -> usize {
        self.modules.len()
    }

    /// The findings since the last call.
    pub fn take_findings(&mut self) -> Vec<Finding> {
        mem::take(&mut self.findings)
    }

    /// Fails if anything was found.
    pub fn finish(mut self) -> Outcome {
        self.validate();
        match self.lack {
            _ if !self.findings.is_empty() => {
                Err(Stop::Failed(self.findings.iter().map(|it| format!("{it}\n\n")).collect()))
            }
            Some(lack) => Err(Stop::Ignored(lack)),
            None => Ok(()),
        }
    }

    fn enqueue(&mut self, shader: Shader, input: &[u8]) {
        let mut hasher = DefaultHasher::new();
        shader.spirv().hash(&mut hasher);
        if self.modules.insert(hasher.finish()) {
            self.waiting.push((shader, input.to_vec()));
        }
    }

    fn validate(&mut self) {
        let (shaders, inputs): (Vec<_>, Vec<_>) = mem::take(&mut self.waiting).into_iter().unzip();
        for index in suspects(&shaders) {
            match spirv_val(&shaders[index]) {
                Ok(()) => {}
                Err(Stop::Ignored(lack)) => self.lack = Some(lack),
                Err(Stop::Failed(message) | Stop::WrongValue(message)) => {
                    self.found(&inputs[index], message)
                }
            }
        }
    }

    fn check(&self, input: &[u8]) -> Result<Vec<Shader>, String> {
        catch(|| (self.property.check)(input))
    }

    fn failure(&self, input: &[u8]) -> Option<String> {
        let complaint = |shader| match spirv_val(shader) {
            Err(Stop::Failed(message)) => Some(message),
            _ => None,
        };
        match &self.check(input) {
            Ok(shaders) => shaders.iter().find_map(complaint),
            Err(message) => Some(message.clone()),
        }
    }

    /// Shrinks the input, unless its kind is known.
    fn found(&mut self, input: &[u8], mut message: String) {
        let kind = kind_of(&message);
        if !self.kinds.insert(kind.clone()) {
            return;
        }
        let (mut input, mut tries) = (input.to_vec(), 0..SHRINKING_TRIES);
        // Running out of tries leaves the smallest input so far.
        _ = heaviside_reduce::shrink(&mut input, self.property.grain.smallest(), |smaller| {
            tries.next().ok_or(())?;
            let same = self.failure(smaller).filter(|it| kind_of(it) == kind);
            Ok::<_, ()>(same.map(|same| message = same).is_some())
        });
        let description = (self.property.describe)(&input);
        self.findings.push(Finding { input, message, description });
    }
}

/// The start of a message, without the numbers, paths and quotations that differ between examples.
fn kind_of(message: &str) -> String {
    let mut lines = message.lines().flat_map(|line| line.split('`').next());
    let (first, second) = (lines.next().unwrap_or_default(), lines.next().unwrap_or_default());
    let words = second.split(' ').filter(|word| !word.contains(path::MAIN_SEPARATOR));
    let chars = [first].into_iter().chain(words).flat_map(str::chars);
    chars.filter(|c| !c.is_ascii_digit()).take(KIND_CHARS).collect()
}

/// Turns a panic into its message, and keeps it from the usual hook, which under libFuzzer aborts.
pub(super) fn catch<T>(run: impl FnOnce() -> T) -> Result<T, String> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| match CAUGHT.take() {
            Some(_) => CAUGHT.set(Some(panic.to_string())),
            None => usual(panic),
        }));
    });
    CAUGHT.set(Some(String::new()));
    let outcome = panic::catch_unwind(panic::AssertUnwindSafe(run));
    let message = CAUGHT.take().unwrap_or_default();
    outcome.map_err(|_| message)
}
