//! Translators, and the shaders that they make.

use std::ffi::c_char;
use std::ptr::null_mut;

use heaviside::{Shader, Stage, Topology, Translator};

use crate::environment::Guest;
use crate::status::{Fallible, guarded, valid};
use crate::{HeavisideEnvironment, HeavisideOptions, HeavisideProfile, HeavisideStatus, sized};

/// Translates shaders for one host. Keep one for each thread: it reuses its buffers.
#[derive(Debug)]
pub struct HeavisideTranslator(pub(crate) Translator);

/// A SPIR-V module with its reflection and dependencies. It may outlive its translator.
#[derive(Debug)]
// A pipeline lends its shaders as these. The condition keeps the type opaque in the header.
#[cfg_attr(true, repr(transparent))]
pub struct HeavisideShader(pub(crate) Shader);

/// Gives the caller a new object, or null.
///
/// # Safety
///
/// `place` is null or writable.
pub(crate) unsafe fn create<T>(
    place: *mut *mut T,
    name: &'static str,
    make: impl FnOnce() -> Fallible<T>,
) -> HeavisideStatus {
    // SAFETY: the caller's promise.
    guarded(|| unsafe {
        sized::put(place, null_mut(), name)?;
        sized::put(place, Box::into_raw(Box::new(make()?)), name)
    })
}

/// The library's version, such as "0.1.0". The text is never freed.
#[unsafe(no_mangle)]
pub extern "C" fn heaviside_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Makes a translator, which you free with `heaviside_translator_free`. A failure gives null.
///
/// # Safety
///
/// Each pointer is null or valid, and each struct as large as it says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_translator_new(
    profile: *const HeavisideProfile,
    options: *const HeavisideOptions,
    translator: *mut *mut HeavisideTranslator,
) -> HeavisideStatus {
    // SAFETY: the caller's promise.
    unsafe {
        create(translator, "translator", || {
            let profile = sized::read(profile, "profile")?.checked()?;
            let options = sized::read(options, "options")?.checked()?;
            Ok(HeavisideTranslator(Translator::new(profile, options)))
        })
    }
}

/// Changes the options for later translations.
///
/// # Safety
///
/// `options` is null or as large as it says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_translator_set_options(
    translator: Option<&mut HeavisideTranslator>,
    options: *const HeavisideOptions,
) -> HeavisideStatus {
    guarded(|| {
        // SAFETY: the caller's promise.
        let options = unsafe { sized::read(options, "options") }?.checked()?;
        *valid(translator, "translator")?.0.options_mut() = options;
        Ok(())
    })
}

/// Frees a translator. Null is ignored.
#[unsafe(no_mangle)]
pub extern "C" fn heaviside_translator_free(translator: Option<Box<HeavisideTranslator>>) {
    drop(translator);
}

/// Translates one `HEAVISIDE_STAGE_`. You free the result with `heaviside_shader_free`.
///
/// A failure gives null, and leaves the translator usable.
///
/// # Safety
///
/// `environment` is null or as large as it says, and its callbacks do not use this translator.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_translate(
    translator: Option<&mut HeavisideTranslator>,
    stage: u32,
    environment: *const HeavisideEnvironment,
    shader: *mut *mut HeavisideShader,
) -> HeavisideStatus {
    // SAFETY: the caller's promise.
    unsafe {
        create(shader, "shader", || {
            let translator = &mut valid(translator, "translator")?.0;
            let stage = valid(Stage::from_code(stage), "stage")?;
            Ok(HeavisideShader(Guest::lend(environment, |guest| {
                translator.translate(stage, guest)
            })??))
        })
    }
}

/// Makes the geometry stage that must follow a module with `HEAVISIDE_TRAIT_NEEDS_LAYER_STAGE`, for
/// a `HEAVISIDE_TOPOLOGY_`. You free it with `heaviside_shader_free`. A failure gives null.
///
/// # Safety
///
/// `shader` is null or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_layer_stage(
    translator: Option<&mut HeavisideTranslator>,
    previous: Option<&HeavisideShader>,
    topology: u32,
    shader: *mut *mut HeavisideShader,
) -> HeavisideStatus {
    let make = || {
        let previous = valid(previous, "previous")?.0.reflection();
        let topology = valid(Topology::from_code(topology), "topology")?;
        Ok(HeavisideShader(valid(translator, "translator")?.0.layer_stage(previous, topology)?))
    };
    // SAFETY: the caller's promise.
    unsafe { create(shader, "shader", make) }
}

/// Frees a shader. Null is ignored.
#[unsafe(no_mangle)]
pub extern "C" fn heaviside_shader_free(shader: Option<Box<HeavisideShader>>) {
    drop(shader);
}

/// Gives the module's words, which the shader owns, and their number. Its entry point is `main`.
///
/// # Safety
///
/// `words` and `count` are null or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_shader_spirv(
    shader: Option<&HeavisideShader>,
    words: *mut *const u32,
    count: *mut usize,
) -> HeavisideStatus {
    // SAFETY: the caller's promise.
    guarded(|| unsafe {
        let spirv = valid(shader, "shader")?.0.spirv();
        sized::put(words, spirv.as_ptr(), "words")?;
        sized::put(count, spirv.len(), "count")
    })
}

/// Says whether the module also serves `environment`, given the same code. This does not allocate,
/// unless the module has over 64 textures.
///
/// # Safety
///
/// `environment` is null or as large as it says, and `holds` is null or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_shader_holds_for(
    shader: Option<&HeavisideShader>,
    environment: *const HeavisideEnvironment,
    holds: *mut bool,
) -> HeavisideStatus {
    // SAFETY: the caller's promise.
    guarded(|| unsafe {
        sized::put(holds, false, "holds")?;
        let shader = &valid(shader, "shader")?.0;
        sized::put(holds, Guest::lend(environment, |guest| shader.holds_for(guest))?, "holds")
    })
}
