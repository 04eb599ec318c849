//! The entry point.

use heaviside_types::{Environment, Error, ErrorKind, HostProfile, Options, Stage};

use crate::{Observer, Shader};

/// Translates shaders for one host. Keep one for each thread: it reuses its buffers, and remembers
/// nothing else.
#[derive(Debug, Default)]
pub struct Translator {
    profile: HostProfile,
    options: Options,
}

impl Translator {
    /// A translator for this host, with these options.
    pub fn new(profile: HostProfile, options: Options) -> Self {
        Self { profile, options }
    }

    /// The host.
    pub fn profile(&self) -> &HostProfile {
        &self.profile
    }

    /// The options.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// The options, to change them for later translations.
    pub fn options_mut(&mut self) -> &mut Options {
        &mut self.options
    }

    /// Translates one stage.
    pub fn translate(
        &mut self,
        stage: Stage,
        environment: &dyn Environment,
    ) -> Result<Shader, Error> {
        let _ = environment;
        Err(Error::new(ErrorKind::Unsupported, "no phase is connected").in_stage(stage))
    }

    /// The same, telling `observer` of each step.
    pub fn translate_observed(
        &mut self,
        stage: Stage,
        environment: &dyn Environment,
        observer: &mut dyn Observer,
    ) -> Result<Shader, Error> {
        let _ = observer;
        self.translate(stage, environment)
    }
}
