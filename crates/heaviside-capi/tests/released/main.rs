//! What programs that were built against a release count on. Add to these tests, and change nothing.
//!
//! This folder also has the header and the example as they were released. `c_programs.rs` runs them.

use heaviside::PushConstants;
use heaviside_capi::*;

/// Each struct's last field as of some release, with its offset and the struct's size then.
#[cfg(target_pointer_width = "64")]
macro_rules! check_layouts {
    ($($type:ident.$field:ident at $offset:literal of $size:literal,)*) => {$(
        assert_eq!(std::mem::offset_of!($type, $field), $offset, stringify!($type));
        assert!(size_of::<$type>() >= $size, stringify!($type));
    )*};
}

#[test]
#[cfg(target_pointer_width = "64")]
fn structs_with_a_size_grow_only_at_their_end() {
    check_layouts! {
        HeavisideConstantBuffer.indexed at 24 of 32,
        HeavisideEnvironment.point_size at 248 of 256,
        HeavisideErrorDetails.word at 24 of 32,
        HeavisideKey.length at 24 of 32,
        HeavisideOptions.max_ir_size at 80 of 88,
        HeavisideProfile.uniform_bytes at 52 of 56,
        HeavisideProfile.feedback_stream_bytes at 192 of 200,
        HeavisideProgramHeader.is_passthrough at 81 of 88,
        HeavisideProgress.failed at 32 of 40,
        HeavisidePushConstants.scaled_textures at 40 of 136,
        HeavisideRecipe.parts at 16 of 32,
        HeavisideReflection.free_bindings at 136 of 152,
        HeavisideStorageBuffer.written at 32 of 40,
        HeavisideSupplement.local_bytes at 56 of 64,
        HeavisideSurvey.damaged at 40 of 48,
        HeavisideTexture.written at 40 of 48,
        HeavisideTextureFacts.is_rectangle at 20 of 24,
    }
}

#[test]
#[cfg(target_pointer_width = "64")]
fn no_new_field_lies_in_the_padding_of_a_released_struct() {
    check_layouts! {
        HeavisideEnvironment.patch_words at 256 of 264,
        HeavisideOptions.binding_scheme at 88 of 200,
        HeavisideRecipe.strides at 32 of 40,
        HeavisideReflection.runtime_values at 152 of 176,
        HeavisideTexture.shape at 48 of 56,
    }
}

#[test]
fn structs_without_a_size_never_grow() {
    assert_eq!(size_of::<HeavisideBinding>(), 8);
    assert_eq!(size_of::<HeavisideFeedbackSlot>(), 6);
    assert_eq!(size_of::<HeavisideHandlePart>(), 8);
}

#[test]
fn the_default_profile_gains_no_feature() {
    let profile = HeavisideProfile::default();
    assert_eq!((profile.features, profile.denormals & !0b111), (0x37ec_e9ff, 0));
}

#[test]
fn the_push_constants_fit_every_vulkan_device() {
    assert!((112..=128).contains(&PushConstants::BYTES));
}

#[test]
fn the_header_keeps_every_released_declaration() {
    let is_code = |line: &&str| !line.is_empty() && !line.starts_with("//");
    let code = |header: &'static str| header.lines().map(str::trim).filter(is_code);
    let today = Vec::from_iter(code(include_str!("../../include/heaviside.h")));
    let released = Vec::from_iter(code(include_str!("heaviside.h")));
    // The members of a struct or an enum keep their order, and new ones follow them.
    let ends = |line: &&str| line.starts_with(['#', '}']) || line.starts_with("typedef");
    for run in
        released.chunk_by(|a, b| !ends(b) && !a.starts_with(['#', '}']) && !a.ends_with(");"))
    {
        assert!(today.windows(run.len()).any(|it| it == run), "the header has lost {run:#?}");
    }
}
