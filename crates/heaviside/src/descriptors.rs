//! Fits a module to the host's limits on descriptors.
//!
//! Only the finished module shows how many it has, since an access may need several views of an array
//! and dead ones need none. So one that has too many is lifted again, with shorter arrays.

use heaviside_types::{DescriptorLimits, Error, ErrorKind, Options, Reflection, TextureHandles};

/// Fails unless the module fits once its arrays are cut to `longest`.
pub(crate) fn check(
    module: &Reflection,
    limits: &DescriptorLimits,
    longest: u32,
) -> Result<(), Error> {
    let Some((what, count, limit)) = limits.excess(module, longest) else { return Ok(()) };
    let reason = format!("the module needs {count} {what}, and the host allows {limit}");
    Err(Error::new(ErrorKind::Unsupported, reason))
}

/// The greatest length of arrays with which the module would fit, or `None` if it does now.
pub(crate) fn shorter_arrays(
    module: &Reflection,
    limits: &DescriptorLimits,
    options: &Options,
) -> Result<Option<u32>, Error> {
    let mut handles = module.textures.iter().map(|texture| &texture.handles);
    if !options.texture_pools && handles.any(|it| matches!(it, TextureHandles::Pool { .. })) {
        let reason = "a texture's handle cannot be traced, and the frontend binds no pools";
        return Err(Error::new(ErrorKind::Unsupported, reason));
    }
    if limits.excess(module, u32::MAX).is_none() {
        return Ok(None);
    }
    check(module, limits, 1)?;
    // Each bit is kept if the module still fits. The result is below the limit so far, so this ends.
    let fits = |length| length < limits.longest_array && limits.excess(module, length).is_none();
    let longer =
        |length: u32, bit: u32| if fits(length | 1 << bit) { length | 1 << bit } else { length };
    match (0..u32::BITS).rev().fold(0, longer) {
        0 => check(module, limits, u32::MAX).map(|()| None),
        length => Ok(Some(length)),
    }
}
