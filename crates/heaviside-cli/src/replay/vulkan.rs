//! The engine that translates a case and runs it on a Vulkan device.

use anyhow::Result;
use heaviside::Translator;
use heaviside_case::Case;
use heaviside_vulkan::{Device, Validation};

use super::{Arguments, Engine, Outcome};

pub struct Vulkan {
    pub(super) device: Device,
    pub(super) translator: Translator,
}

impl Vulkan {
    pub fn new(arguments: &Arguments) -> Result<Self> {
        let device =
            Device::open(if arguments.validate { Validation::On } else { Validation::Off })?;
        let flags = &arguments.translation;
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
