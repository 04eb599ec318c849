//! The answers that shaped a module, and the build that made it.

use heaviside::{Query, REVISION};

use crate::environment::Guest;
use crate::status::{Fallible, guarded, valid};
use crate::{
    HEAVISIDE_UNKNOWN, HeavisideEnvironment, HeavisideRecipe, HeavisideShader, HeavisideStatus,
    HeavisideTextureSource, heaviside_source_count, heaviside_source_recipe, sized,
};

/// A question to the environment, with the answer that a module relies on.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct HeavisideDependency {
    /// The size of this struct.
    pub size: usize,
    /// A `HEAVISIDE_QUERY_`.
    pub query: u32,
    /// What it asks about: an index, a constant such as a `HEAVISIDE_SWITCH_`, an attribute's address
    /// over four, or a constant's `buffer << 16 | offset`. For textures it is the number of their
    /// handles, or 0 for the pool.
    pub index: u32,
    /// The answer: a number, a constant, or a float's bits. An unknown texture type or format is 0, and
    /// a known type is one more than its constant.
    pub answer: u32,
}

fn dependency(shader: Option<&HeavisideShader>, index: u32) -> Fallible<(Query, u32)> {
    valid(valid(shader, "shader")?.0.dependencies().iter().nth(index as usize), "index")
}

/// Writes the 16 bytes that identify this build of the translator. They belong in a cache's key.
///
/// # Safety
///
/// `bytes` is null or has room for 16.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_revision(bytes: *mut u8) -> HeavisideStatus {
    // SAFETY: the caller's promise.
    guarded(|| unsafe { sized::put(bytes.cast(), REVISION.to_le_bytes(), "bytes") })
}

/// Fills in one of a shader's dependencies, which are in the order in which they were first needed.
///
/// # Safety
///
/// `result` is null or as large as it says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_shader_dependency(
    shader: Option<&HeavisideShader>,
    index: u32,
    result: *mut HeavisideDependency,
) -> HeavisideStatus {
    guarded(|| {
        let (query, answer) = dependency(shader, index)?;
        let count = |source| heaviside_source_count(Some(&HeavisideTextureSource(source)));
        let ours = HeavisideDependency {
            size: size_of::<HeavisideDependency>(),
            query: query.code().into(),
            index: query.source().map_or(query.index(), count),
            answer,
        };
        // SAFETY: the caller's promise.
        unsafe { sized::write(result, ours, "result") }
    })
}

/// Fills in the recipe for one of the handles that a dependency asks about.
///
/// # Safety
///
/// `recipe` is null or as large as it says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_shader_dependency_recipe(
    shader: Option<&HeavisideShader>,
    index: u32,
    element: u32,
    recipe: *mut HeavisideRecipe,
) -> HeavisideStatus {
    match dependency(shader, index).and_then(|(query, _)| valid(query.source(), "index")) {
        // SAFETY: the caller's promise.
        Ok(it) => unsafe {
            heaviside_source_recipe(Some(&HeavisideTextureSource(it)), element, recipe)
        },
        Err(failure) => guarded(|| Err(failure)),
    }
}

/// As `heaviside_shader_holds_for`, but gives the index of the first dependency that `environment`
/// answers otherwise, or `HEAVISIDE_UNKNOWN` if the module holds.
///
/// # Safety
///
/// `environment` is null or as large as it says, and `index` is null or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_shader_broken_dependency(
    shader: Option<&HeavisideShader>,
    environment: *const HeavisideEnvironment,
    index: *mut u32,
) -> HeavisideStatus {
    // SAFETY: the caller's promise.
    guarded(|| unsafe {
        let dependencies = valid(shader, "shader")?.0.dependencies();
        let broken = Guest::lend(environment, |guest| dependencies.first_broken(guest))?;
        sized::put(index, broken.map_or(HEAVISIDE_UNKNOWN, |it| it as u32), "index")
    })
}
