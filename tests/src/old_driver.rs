//! Tests that lavapipe 22.3, which Debian 12 has, does not pass. They pass from [`SOUND_LAVAPIPE`] on,
//! which CI uses, and count in full there and on every other driver.

use crate::gpu::device;

const SOUND_LAVAPIPE: (u32, u32) = (26, 2);
const ZERO_ORDER: &str = "does not order -0 before +0";
const FAULTS: [(&str, &str); 7] = [
    (
        "the_second_output_weighs_a_dual_source_blend",
        "blends to other values, for a cause that is not known",
    ),
    ("fmin::Native", ZERO_ORDER),
    ("fmax::Native", ZERO_ORDER),
    ("dmin::Native", ZERO_ORDER),
    ("dmax::Native", ZERO_ORDER),
    (
        "values/adding zero to a float stays, since it changes the sign of zero",
        "gives -0 for -0 + 0",
    ),
    (
        "random_programs_agree_on_vulkan",
        "disagrees on some programs, for a cause that is not known",
    ),
];

/// Whether the device is a lavapipe older than the one that passes every test.
pub fn is_old_lavapipe() -> bool {
    let version = device().ok().and_then(|device| lavapipe_version(&device.name()));
    version.is_some_and(|it| it < SOUND_LAVAPIPE)
}

/// What this driver is known to do wrong in the test with this name.
pub(crate) fn known_fault(test: &str) -> Option<&'static str> {
    let &(_, fault) = FAULTS.iter().find(|&&(name, _)| name == test)?;
    is_old_lavapipe().then_some(fault)
}

fn lavapipe_version(device: &str) -> Option<(u32, u32)> {
    let (_, version) = device.strip_prefix("llvmpipe")?.split_once("Mesa ")?;
    let mut parts = version.split('.').map(|part| part.parse().ok());
    parts.next()?.zip(parts.next()?)
}
