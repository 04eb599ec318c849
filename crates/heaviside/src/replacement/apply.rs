//! Translates with replacements.
//!
//! A replaced stage is an environment like any other, with other code. So a cache that goes by code and
//! answers keeps its module apart from the original's. Only the result that the frontend gets is made to
//! describe the guest: that is what it watches and compares.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use heaviside_types::{Attribute, AttributeMask, CodePart, Environment, Error, Stage};

use super::{Replacement, Replacements};
use crate::guest_program::bytes_of;
use crate::{
    GuestPipeline, GuestProgram, ProgramHeader, Shader, StageJob, TranslatedPipeline, Translator,
};

/// A guest's stage, with listings for none, one or both of its programs.
struct Replaced<'a> {
    stage: Stage,
    guest: &'a dyn Environment,
    swaps: Vec<Swap<'a>>,
}

struct Swap<'a> {
    listing: &'a Replacement,
    original: GuestProgram,
    code: Vec<u8>,
}

impl Swap<'_> {
    /// That of the original, and its own.
    fn headers(&self) -> Option<[ProgramHeader; 2]> {
        let original = ProgramHeader::parse(&self.original.header?.to_bytes())?;
        Some([original, ProgramHeader::parse(&self.code)?])
    }

    fn changes_header(&self) -> bool {
        self.headers().is_some_and(|[original, own]| original != own)
    }

    /// Whether neighbours that are linked with the original no longer fit.
    fn breaks_links(&self, guest: &dyn Environment) -> bool {
        let Some([original, own]) = self.headers() else { return false };
        let was_dropped = |it: Attribute| {
            !original.inputs().contains(it)
                && guest.previous_outputs().is_some_and(|written| written.contains(it))
                && it >= Attribute::GENERIC
        };
        own.inputs().iter().any(was_dropped)
            || own.outputs() != original.outputs() && guest.next_inputs() != AttributeMask::ALL
    }
}

impl Replaced<'_> {
    fn swap(&self, part: CodePart) -> Option<&Swap<'_>> {
        self.swaps.iter().find(|swap| swap.original.part == part)
    }

    /// Gives up its listings, and says whether it had any.
    fn refuse(&mut self, replacements: &Replacements, error: &Error) -> bool {
        self.swaps.drain(..).map(|swap| replacements.refuse(swap.listing, error)).count() > 0
    }

    /// The module, as one that depends on the guest's own code and answers.
    fn as_the_guests(&self, shader: &Shader) -> Shader {
        let mut reflection = shader.reflection().clone();
        for Swap { original, .. } in &self.swaps {
            *bytes_of(&mut reflection.code, original.part) = original.hashed_bytes();
        }
        let answers = shader.dependencies().iter().map(|(query, _)| (query, query.ask(self.guest)));
        Shader::from_parts(shader.spirv().to_vec(), reflection, answers.collect())
    }
}

impl Environment for Replaced<'_> {
    fn code(&self, part: CodePart, offset: u32) -> &[u8] {
        match self.swap(part) {
            Some(swap) => swap.code.get(offset as usize..).unwrap_or_default(),
            None => self.guest.code(part, offset),
        }
    }

    fn fallback(&self) -> Option<&dyn Environment> {
        Some(self.guest)
    }

    /// The absolute jumps of a listing count from the address that it states.
    fn code_address(&self, part: CodePart) -> u32 {
        let place = self.swap(part).and_then(|swap| swap.listing.place);
        place.map_or_else(|| self.guest.code_address(part), |(_, _, address)| address)
    }
}

impl Replacement {
    /// The bytes that stand for `original`, if it can.
    fn code_for(
        &self,
        original: &GuestProgram,
        guest: &dyn Environment,
    ) -> Result<Vec<u8>, String> {
        // The program reads the guest's table at run time, and no listing changes that.
        let is_moved =
            |(slot, word): &&(_, u32)| guest.constant(*slot).is_some_and(|it| it != *word);
        if let Some((slot, _)) = self.table.iter().find(is_moved) {
            return Err(format!(
                "the label in {slot} has moved, and the guest's jump table cannot"
            ));
        }
        match self.place {
            Some((stage, part, _)) if (stage, part) != (original.stage, original.part) => {
                Err(format!("the program with its hash is a `.program {}`", original.kind()))
            }
            Some(_) => Ok(self.code.clone()),
            None => {
                let header =
                    original.to_bytes().into_iter().take(ProgramHeader::bytes_in(original.stage));
                Ok(header.chain(self.code.iter().copied()).collect())
            }
        }
    }
}

impl Replacements {
    fn apply<'a>(&'a self, stage: Stage, guest: &'a dyn Environment) -> Replaced<'a> {
        let swap = |original: GuestProgram| {
            let listing = self.listings.get(&original.hash())?;
            listing.was_met.store(true, Relaxed);
            let code = listing.code_for(&original, guest).map_err(|it| self.refuse(listing, it));
            Some(Swap { listing, original, code: code.ok()? })
        };
        let swaps = GuestProgram::all(stage, guest).into_iter().filter_map(swap);
        Replaced { stage, guest, swaps: swaps.collect() }
    }

    /// Whether there is a listing that fits a program of this stage.
    pub fn replaces(&self, stage: Stage, guest: &dyn Environment) -> bool {
        !self.apply(stage, guest).swaps.is_empty()
    }

    /// The bytes that stand for a program of this stage, with the address that they assume, if any do.
    #[doc(hidden)]
    pub fn code(
        &self,
        stage: Stage,
        part: CodePart,
        guest: &dyn Environment,
    ) -> Option<(Vec<u8>, u32)> {
        let replaced = self.apply(stage, guest);
        Some((replaced.swap(part)?.code.clone(), replaced.code_address(part)))
    }

    /// Runs `translate` on the stage with its listings, and if that fails, on the stage as it is.
    fn translate_stage(
        &self,
        stage: Stage,
        guest: &dyn Environment,
        translate: &mut dyn FnMut(&dyn Environment) -> Result<Shader, Error>,
    ) -> Result<Shader, Error> {
        let mut replaced = self.apply(stage, guest);
        for swap in replaced.swaps.extract_if(.., |swap| swap.breaks_links(guest)) {
            let reason =
                "it changes what passes between stages, and they are translated one by one";
            self.refuse(swap.listing, reason);
        }
        if !replaced.swaps.is_empty() {
            match translate(&replaced) {
                Ok(shader) => return Ok(replaced.as_the_guests(&shader)),
                Err(error) => _ = replaced.refuse(self, &error),
            }
        }
        translate(guest)
    }

    /// The guest's own pipeline goes first, so that a cache records it as it would with no listings.
    pub(crate) fn translate_pipeline(
        &self,
        translator: &mut Translator,
        guest: &GuestPipeline,
        provide: &mut dyn FnMut(StageJob) -> Result<Shader, Error>,
    ) -> Result<TranslatedPipeline, Error> {
        let original = translator.translate_stages(guest, &mut *provide);
        let mut stages = Vec::from_iter(guest.stages().map(|(stage, env)| self.apply(stage, env)));
        while stages.iter().any(|it| !it.swaps.is_empty()) {
            let environments = stages.iter().map(|it| (it.stage, it as &dyn Environment));
            let replaced = match stages.iter().flat_map(|it| &it.swaps).any(Swap::changes_header) {
                true => GuestPipeline::link(environments),
                false => GuestPipeline::already_linked(environments),
            };
            let marked = |mut job: StageJob| {
                job.is_replaced = true;
                provide(job)
            };
            let error = match translator.translate_stages(&replaced, marked) {
                Ok(pipeline) => return Ok(as_the_guests(pipeline, &stages)),
                Err(error) => error,
            };
            let at_fault = stages.iter_mut().find(|it| Some(it.stage) == error.stage());
            if !at_fault.is_some_and(|it| it.refuse(self, &error)) {
                // A stage that fails with or without the listings is not their fault.
                if original.is_ok() {
                    stages.iter_mut().for_each(|it| _ = it.refuse(self, &error));
                }
                return original.or(Err(error));
            }
        }
        original
    }
}

fn as_the_guests(mut pipeline: TranslatedPipeline, stages: &[Replaced]) -> TranslatedPipeline {
    for (shader, stage) in pipeline.shaders.iter_mut().zip(stages) {
        *shader = stage.as_the_guests(shader);
    }
    pipeline
}

impl Translator {
    /// Sets the listings that later translations use in place of the guest's programs.
    ///
    /// A replaced stage's [`code`](crate::Reflection::code) and dependencies are those of the guest, so a
    /// frontend watches and reuses it as ever, and drops the modules that it holds when this changes.
    pub fn set_replacements(&mut self, replacements: Option<Arc<Replacements>>) {
        self.replacements = replacements;
    }

    /// Its listings.
    pub fn replacements(&self) -> Option<&Arc<Replacements>> {
        self.replacements.as_ref()
    }

    #[inline]
    pub(crate) fn with_replacements(
        &mut self,
        stage: Stage,
        guest: &dyn Environment,
        mut translate: impl FnMut(&mut Self, &dyn Environment) -> Result<Shader, Error>,
    ) -> Result<Shader, Error> {
        match self.replacements.clone() {
            None => translate(self, guest),
            Some(listings) => listings.translate_stage(stage, guest, &mut |it| translate(self, it)),
        }
    }
}
