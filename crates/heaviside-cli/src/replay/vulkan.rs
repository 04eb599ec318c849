//! The engine that translates a case and runs it on a Vulkan device.

use anyhow::{Result, ensure};
use heaviside::Translator;
use heaviside_case::Case;
use heaviside_vulkan::{Device, Validation};

use super::{Engine, Outcome};
use crate::translation::{ONLY_FOR_WARM, TranslationFlags};

pub struct Vulkan {
    pub device: Device,
    pub translator: Translator,
}

impl Vulkan {
    pub fn new(flags: &TranslationFlags, validation: Validation) -> Result<Self> {
        ensure!(!flags.is_saved(), ONLY_FOR_WARM);
        let device = Device::open(validation)?;
        let mut translator = flags.translator(flags.profile_from(device.profile().clone()));
        translator.options_mut().plans = true;
        Ok(Self { device, translator })
    }
}

impl Engine for Vulkan {
    fn run(&mut self, case: &Case) -> Result<Outcome> {
        let replay = heaviside_vulkan::replay(&self.device, &mut self.translator, case)?;
        Ok(Outcome { results: replay.results, shaders: replay.shaders })
    }
}
