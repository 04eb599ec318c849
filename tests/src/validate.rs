//! Khronos's validator.

use std::collections::BTreeMap;
use std::fs;
use std::io::{ErrorKind, Write};
use std::process::{Command, Stdio};

use heaviside::Shader;

use crate::old_validators::spirv_val_lacks;
use crate::{Outcome, Stop};

fn validator(environment: &str) -> Command {
    let mut command = Command::new("spirv-val");
    command.args(["--target-env", environment, "--uniform-buffer-standard-layout"]);
    command
}

/// The places of the modules that [`spirv_val`] may refuse, from one run on a folder of them for
/// each version. A validator that is too old to take a folder clears none.
pub(crate) fn suspects(shaders: &[Shader]) -> Vec<usize> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (index, shader) in shaders.iter().enumerate() {
        groups.entry(shader.oldest_vulkan()).or_default().push(index);
    }
    let name = |index: &usize| format!("module-{index}.spv");
    let blamed = |environment, group: &[usize]| {
        let folder = tempfile::tempdir().ok()?;
        for index in group {
            fs::write(folder.path().join(name(index)), shaders[*index].spirv_bytes()).ok()?;
        }
        let output = validator(environment).arg(folder.path()).output().ok()?;
        let complaints = String::from_utf8_lossy(&output.stderr);
        let named: Vec<_> =
            group.iter().copied().filter(|it| complaints.contains(&name(it))).collect();
        (output.status.code() == Some((!named.is_empty()).into())).then_some(named)
    };
    groups
        .into_iter()
        .flat_map(|(version, group)| blamed(version, &group).unwrap_or(group))
        .collect()
}

/// Runs `spirv-val` on a module, for the oldest Vulkan that takes it.
pub fn spirv_val(shader: &Shader) -> Outcome {
    let spawned = validator(shader.oldest_vulkan())
        .arg("-")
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
    if let Some(lack) = spirv_val_lacks(module, &complaint) {
        return Err(Stop::Ignored(lack));
    }
    Err(Stop::Failed(format!("spirv-val, on the {} stage: {complaint}", module.stage)))
}
