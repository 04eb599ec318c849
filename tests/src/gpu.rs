//! Runs cases on the machine's Vulkan device.

use std::sync::LazyLock;

use heaviside::{Differences, ErrorKind, HostProfile, Options, Shader, Translator};
use heaviside_case::Case;
use heaviside_vulkan::{Device, Error, Validation, translate};

use crate::{Outcome, Stop, spirv_val};

/// Differences that only a driver's missing feature causes, and that may change a result.
const LACKS: Differences = Differences::NON_UNIFORM_INDEX
    .union(Differences::NARROW_DOUBLES)
    .union(Differences::CUT_ARRAY)
    .union(Differences::SPLIT_ATOMICS);

/// The device, and whether it is under the validation layer.
static DEVICE: LazyLock<(Outcome<Device>, Outcome)> =
    LazyLock::new(|| match Device::open(Validation::On) {
        Ok(device) => (Ok(device), Ok(())),
        Err(error @ Error::Unsupported(_)) => {
            (Device::open(Validation::Off).map_err(Stop::from), Err(error.into()))
        }
        Err(error) => {
            let stop = Stop::from(error);
            (Err(stop.clone()), Err(stop))
        }
    });

/// The device that all tests share. It is under the validation layer if that is installed.
pub fn device() -> Outcome<&'static Device> {
    DEVICE.0.as_ref().map_err(Stop::clone)
}

/// Whether [`device`] is under the validation layer.
pub fn validation_layer() -> Outcome {
    DEVICE.1.clone()
}

/// Translates a case for the device, validates its modules, runs it, and checks its expectations.
pub fn check_case(case: &Case) -> Outcome {
    check_case_with(case, |_, _| {})
}

/// The same, after `configure` has changed the device's profile or the default options.
pub fn check_case_with(case: &Case, configure: impl Fn(&mut HostProfile, &mut Options)) -> Outcome {
    assert!(!case.expect.is_empty(), "the case expects nothing");
    let translator = |mut profile: HostProfile| {
        let mut options = Options::default();
        configure(&mut profile, &mut options);
        Translator::new(profile, options)
    };
    // The driver is only blamed for what does not also happen on a host that has all it needs.
    let on_desktop = || translate(&mut translator(HostProfile::desktop()), case);
    let mut translator = translator(device()?.profile().clone());
    let shaders = match translate(&mut translator, case) {
        Err(error) if error.kind() == ErrorKind::Unsupported && on_desktop().is_ok() => {
            return Err(Stop::Ignored(format!("on this driver, {error}")));
        }
        translated => translated?,
    };
    let results = run_shaders(translator.profile(), case, &shaders)?;
    case.check(&results).or_else(|mismatch| {
        let lacks = differences(&shaders) & (LACKS - differences(&on_desktop()?));
        if lacks.is_empty() {
            return Err(mismatch.into());
        }
        Err(Stop::Ignored(format!("this driver causes {lacks:?}, and so {mismatch}")))
    })
}

/// Validates modules that were made for `profile`, and runs a case with them in place of its code.
/// Returns the bytes of each of its reads.
pub fn run_shaders(
    profile: &HostProfile,
    case: &Case,
    shaders: &[Shader],
) -> Outcome<Vec<Vec<u8>>> {
    shaders.iter().try_for_each(spirv_val)?;
    Ok(heaviside_vulkan::run(device()?, profile, case, shaders)?)
}

fn differences(shaders: &[Shader]) -> Differences {
    shaders.iter().map(|shader| shader.reflection().differences).collect()
}
