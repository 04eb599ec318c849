//! Shaders as bytes, for a frontend's own cache.
//!
//! The bytes are a checksum, then the parts of the shader. The checksum also covers the translator's
//! revision, so no build takes what another would have translated differently.

use heaviside::{Query, REVISION, Reflection, Shader, Stored};
use twox_hash::XxHash3_128;

use crate::status::{Failure, guarded, valid};
use crate::translator::create;
use crate::{HeavisideShader, HeavisideStatus, sized};

/// The words, the reflection, and each question followed by its answer.
type Parts = (Vec<u32>, Reflection, Vec<u8>);

fn checksum(parts: &[u8]) -> [u8; 16] {
    let mut hash = XxHash3_128::new();
    for bytes in [&REVISION.to_le_bytes(), env!("CARGO_PKG_VERSION").as_bytes(), parts] {
        hash.write(bytes);
    }
    hash.finish_128().to_le_bytes()
}

fn save(shader: &Shader) -> Option<Vec<u8>> {
    let mut answers = Vec::new();
    for (query, answer) in shader.dependencies().iter() {
        query.store(&mut answers);
        answer.store(&mut answers);
    }
    let parts = postcard::to_allocvec(&(shader.spirv(), shader.reflection(), answers)).ok()?;
    Some([&checksum(&parts), &parts[..]].concat())
}

fn load(saved: &[u8]) -> Option<Shader> {
    let (_, parts) = saved.split_first_chunk().filter(|(sum, parts)| **sum == checksum(parts))?;
    let (spirv, reflection, answers): Parts = postcard::from_bytes(parts).ok()?;
    let (mut rest, mut dependencies) = (&answers[..], Vec::new());
    while !rest.is_empty() {
        dependencies.push((Query::load(&mut rest)?, u32::load(&mut rest)?));
    }
    Some(Shader::from_parts(spirv, reflection, dependencies.into_iter().collect()))
}

/// Writes a shader, with its reflection and dependencies, as `length` bytes. Ask for the length with
/// a `capacity` of 0 first: then `bytes` may be null.
///
/// # Safety
///
/// `bytes` is null or has room for `capacity`, and `length` is null or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_shader_save(
    shader: Option<&HeavisideShader>,
    bytes: *mut u8,
    capacity: usize,
    length: *mut usize,
) -> HeavisideStatus {
    // SAFETY: the caller's promise.
    guarded(|| unsafe {
        let saved = save(&valid(shader, "shader")?.0);
        let saved = saved.ok_or(Failure::Internal("a shader has no encoding"))?;
        sized::give(&saved, bytes, capacity, length)
    })
}

/// Makes a shader from saved bytes. You free it with `heaviside_shader_free`. A failure gives null.
///
/// Bytes that are damaged, or were saved by another revision of the translator, give
/// `HEAVISIDE_STATUS_STALE`. The profile, the options and the code belong in your cache's key.
///
/// # Safety
///
/// `bytes` is null or has `length` bytes, and `shader` is null or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_shader_load(
    bytes: *const u8,
    length: usize,
    shader: *mut *mut HeavisideShader,
) -> HeavisideStatus {
    // SAFETY: the caller's promise.
    unsafe {
        create(shader, "shader", || {
            load(sized::bytes(bytes, length, "bytes")?).map(HeavisideShader).ok_or(Failure::Stale)
        })
    }
}
