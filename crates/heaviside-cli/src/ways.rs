//! Other ways of running a case, which `triage` and `reduce` compare with the one that the flags give.

mod comparison;

use std::fmt;

use anyhow::Result;
use heaviside::{Precision, Quirks, Translator};
use heaviside_case::Case;

pub use self::comparison::{Change, Tolerance};
use crate::replay::{Engine, Interpreter, Outcome, Vulkan};
use crate::translation::spell;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Way {
    Interpreter,
    NoOpt,
    Precision(Precision),
    NoStorageTracking,
    Baseline,
    Quirk(Quirks),
}

impl Way {
    pub fn all() -> impl Iterator<Item = Self> {
        let precisions = Precision::ALL.iter().copied().map(Self::Precision);
        ([Self::Interpreter, Self::NoOpt].into_iter().chain(precisions))
            .chain([Self::NoStorageTracking, Self::Baseline])
            .chain(Quirks::all().iter().map(Self::Quirk))
    }

    /// `given` with this one change. The interpreter has none.
    pub fn translator(self, given: &Translator) -> Option<Translator> {
        let (mut profile, mut options) = (given.profile().clone(), given.options().clone());
        match self {
            Self::Interpreter => return None,
            Self::NoOpt => options.optimize = false,
            Self::Precision(precision) => options.precision = precision,
            Self::NoStorageTracking => options.track_storage = false,
            Self::Baseline => profile = profile.to_baseline(),
            Self::Quirk(quirk) => profile.quirks |= quirk,
        }
        let mut translator = Translator::new(profile, options);
        translator.set_replacements(given.replacements().cloned());
        Some(translator)
    }
}

impl fmt::Display for Way {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Interpreter => f.write_str("interpreter"),
            Self::NoOpt => f.write_str("no-opt"),
            Self::Precision(precision) => precision.fmt(f),
            Self::NoStorageTracking => f.write_str("no-storage-tracking"),
            Self::Baseline => f.write_str("baseline"),
            Self::Quirk(quirk) => quirk.iter_names().try_for_each(|it| f.write_str(&spell(it.0))),
        }
    }
}

/// The case, reading all that it can change after what it expects.
pub fn reading_all(case: &Case) -> Case {
    Case { read: case.places().collect(), ..case.clone() }
}

impl Vulkan {
    /// Runs a case in another way, unless that has the modules of `given`.
    pub fn run_way(&self, way: Way, case: &Case, given: &Outcome) -> Result<Option<Outcome>> {
        match way.translator(&self.translator) {
            Some(mut translator) => self.run_if_other(&mut translator, case, given),
            None => Interpreter::new(self.translator.replacements().cloned()).run(case).map(Some),
        }
    }

    /// The same with any translator.
    pub fn run_if_other(
        &self,
        translator: &mut Translator,
        case: &Case,
        given: &Outcome,
    ) -> Result<Option<Outcome>> {
        let shaders = heaviside_vulkan::translate(translator, case)?;
        if shaders.iter().map(|it| it.spirv()).eq(given.shaders.iter().map(|it| it.spirv())) {
            return Ok(None);
        }
        let results = heaviside_vulkan::run(&self.device, translator.profile(), case, &shaders)?;
        Ok(Some(Outcome { results, shaders }))
    }
}
