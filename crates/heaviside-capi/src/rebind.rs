//! Bindings that the frontend names itself.

use std::ffi::c_void;

use crate::status::valid;
use crate::translator::create;
use crate::{HEAVISIDE_UNKNOWN, HeavisideBinding, HeavisideShader, HeavisideStatus};

/// One binding of a module, of any kind.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct HeavisideResource {
    /// The size of this struct, which the library sets. Read nothing beyond it.
    pub size: usize,
    /// The module's `HEAVISIDE_STAGE_`.
    pub stage: u32,
    /// A `HEAVISIDE_RESOURCE_`.
    pub kind: u32,
    /// The constant buffer that it is, or that holds its address or the first word of its handle. For
    /// pools, tables and windows it is `HEAVISIDE_UNKNOWN`.
    pub buffer: u32,
    /// The offset of that address or word, in bytes.
    pub offset: u32,
    /// The number of descriptors.
    pub count: u32,
}

/// Makes a copy of a shader in which each resource has the binding that `place` names. That finds the
/// present one in `binding`, and must make them distinct. You free the copy with
/// `heaviside_shader_free`. A failure gives null.
///
/// # Safety
///
/// `place` can be called with `user`, and `result` is null or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_shader_rebind(
    shader: Option<&HeavisideShader>,
    place: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            resource: *const HeavisideResource,
            binding: *mut HeavisideBinding,
        ),
    >,
    user: *mut c_void,
    result: *mut *mut HeavisideShader,
) -> HeavisideStatus {
    let make = || {
        let (mut shader, place) = (valid(shader, "shader")?.0.clone(), valid(place, "place")?);
        shader.rebind(|it| {
            let resource = HeavisideResource {
                size: size_of::<HeavisideResource>(),
                stage: it.stage.code(),
                kind: it.kind.code(),
                buffer: it.slot.map_or(HEAVISIDE_UNKNOWN, |slot| slot.buffer.into()),
                offset: it.slot.map_or(0, |slot| slot.offset.into()),
                count: it.count,
            };
            let mut binding = HeavisideBinding::from(it.binding);
            // SAFETY: the caller's promise.
            unsafe { place(user, &resource, &mut binding) };
            binding.into()
        });
        Ok(HeavisideShader(shader))
    };
    // SAFETY: the caller's promise.
    unsafe { create(result, "result", make) }
}
