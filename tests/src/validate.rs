//! Khronos's validator.

use std::io::{ErrorKind, Write};
use std::process::{Command, Stdio};

use heaviside::{Features, Shader};

use crate::{Outcome, Stop};

/// Features whose SPIR-V is newer than the validator of some distributions.
const RECENT: Features =
    Features::FLOAT_CONTROLS2.union(Features::FUSED_FMA).union(Features::MAXIMAL_RECONVERGENCE);

/// Runs `spirv-val` on a module, for the oldest Vulkan that takes its version of SPIR-V.
pub fn spirv_val(shader: &Shader) -> Outcome {
    let environment = match shader.spirv().get(1) {
        Some(..=0x1_0300) => "vulkan1.1",
        Some(..=0x1_0500) => "vulkan1.2",
        _ => "vulkan1.3",
    };
    let spawned = Command::new("spirv-val")
        .args(["--target-env", environment, "--uniform-buffer-standard-layout", "-"])
        .stdin(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn();
    if spawned.as_ref().is_err_and(|error| error.kind() == ErrorKind::NotFound) {
        return Err(Stop::Ignored("spirv-val is not installed".into()));
    }
    let mut child = spawned?;
    child.stdin.take().expect("it is piped").write_all(&shader.spirv_bytes())?;
    let output = child.wait_with_output()?;
    if output.status.success() {
        return Ok(());
    }
    let (complaint, module) = (String::from_utf8_lossy(&output.stderr), shader.reflection());
    let recent = module.features & RECENT;
    let unknown_word = ["Invalid capability operand", "Invalid execution mode operand"];
    if !recent.is_empty() && unknown_word.iter().any(|text| complaint.contains(text)) {
        return Err(Stop::Ignored(format!("this spirv-val is older than {recent:?}")));
    }
    Err(Stop::Failed(format!("spirv-val, on the {} stage: {complaint}", module.stage)))
}
