//! Complaints of Debian 12's validators that Vulkan's specification does not support. They leave a
//! test undecided, which CI, with its newer tools, counts as a failure.

use std::process::Command;

use heaviside::{Features, Reflection, Stage};

/// Features whose SPIR-V is newer than the validator of some distributions.
const RECENT: Features =
    Features::FLOAT_CONTROLS2.union(Features::FUSED_FMA).union(Features::MAXIMAL_RECONVERGENCE);
/// The first `spirv-val` that gives a patch's variables locations of their own.
const PATCH_AWARE: (u32, u32) = (2024, 3);

/// What this `spirv-val` does not know, if that explains its complaint about a module.
pub(crate) fn spirv_val_lacks(module: &Reflection, complaint: &str) -> Option<String> {
    let recent = module.features & RECENT;
    let unknown_word = ["Invalid capability operand", "Invalid execution mode operand"];
    if !recent.is_empty() && unknown_word.iter().any(|text| complaint.contains(text)) {
        return Some(format!("this spirv-val is older than {recent:?}"));
    }
    let patch_side = match module.stage {
        Stage::TessControl => "output",
        Stage::TessEval => "input",
        _ => return None,
    };
    let collides = complaint.contains(&format!("conflicting {patch_side} location assignment"));
    (collides && spirv_val_version()? < PATCH_AWARE)
        .then(|| "this spirv-val counts a patch's locations among those of its vertices".into())
}

/// What this validation layer does not know, if that explains all of its messages.
pub(crate) fn layer_lacks(messages: &[String]) -> Option<String> {
    // Newer layers give this rule another number.
    let is_about_alias = |message: &String| {
        message.starts_with("VUID-VkShaderModuleCreateInfo-pCode-01091")
            && ["(ShaderLayer)", "(ShaderViewportIndex)"].iter().any(|it| message.contains(it))
    };
    messages.iter().all(is_about_alias).then(|| {
        "this validation layer does not take VK_EXT_shader_viewport_index_layer for its features"
            .into()
    })
}

fn spirv_val_version() -> Option<(u32, u32)> {
    let output = Command::new("spirv-val").arg("--version").output().ok()?;
    let text = String::from_utf8(output.stdout).ok()?;
    let version = text.strip_prefix("SPIRV-Tools v")?;
    let mut parts = version.split(|c: char| !c.is_ascii_digit()).map(|part| part.parse().ok());
    parts.next()?.zip(parts.next()?)
}
