//! Tests in which lavapipe 22.3, which Debian 12 has, gives a wrong value. That alone is excused: an
//! error, an invalid module or a panic still fails them. They pass from [`SOUND_LAVAPIPE`] on, which
//! CI uses, and count in full there and on every other driver.

use crate::gpu::device;

const SOUND_LAVAPIPE: (u32, u32) = (26, 2);
const ZERO_ORDER: &str = "does not order -0 before +0";
const SIZE_BY_LEVEL: &str = "miscompiles a size query whose level differs between threads";
const UNEVEN_FENCES: &str = "stops threads that pass more memory barriers than others";
const UNEVEN_LOOPS: &str = "goes wrong in nested loops that threads leave in different rounds";
/// A case's name stands for every test that runs it.
const FAULTS: &[(&str, &str)] = &[
    (
        "idioms/flow/loop-exits-to-three-places",
        "miscompiles a condition used after its divergent loop",
    ),
    ("idioms/nvn/handles-query-then-fetch", SIZE_BY_LEVEL),
    ("idioms/reports/size-of-a-volume", SIZE_BY_LEVEL),
    ("fmin::Native", ZERO_ORDER),
    ("fmax::Native", ZERO_ORDER),
    ("dmin::Native", ZERO_ORDER),
    ("dmax::Native", ZERO_ORDER),
    (
        "values/adding zero to a float stays, since it changes the sign of zero",
        "gives -0 for -0 + 0",
    ),
    ("a_fence_waits_for_no_other_thread", UNEVEN_FENCES),
    ("random_programs_agree_on_vulkan/1", UNEVEN_LOOPS),
    ("random_programs_agree_on_vulkan/33", UNEVEN_LOOPS),
    ("random_idioms_agree_on_vulkan/66", UNEVEN_LOOPS),
];

/// Whether the device is a lavapipe older than the one that passes every test.
fn is_old_lavapipe() -> bool {
    let version = device().ok().and_then(|device| lavapipe_version(&device.name()));
    version.is_some_and(|it| it < SOUND_LAVAPIPE)
}

/// What this driver is known to do wrong in the test with this name.
pub(crate) fn known_fault(test: &str) -> Option<&'static str> {
    let case = test.split_once('/').map(|(_, case)| case);
    let &(_, fault) = FAULTS.iter().find(|&&(name, _)| name == test || Some(name) == case)?;
    is_old_lavapipe().then_some(fault)
}

fn lavapipe_version(device: &str) -> Option<(u32, u32)> {
    let (_, version) = device.strip_prefix("llvmpipe")?.split_once("Mesa ")?;
    let mut parts = version.split('.').map(|part| part.parse().ok());
    parts.next()?.zip(parts.next()?)
}
