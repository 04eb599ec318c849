//! The profile of a Vulkan device. Handles and structures cross as pointers, so that the header needs
//! no `vulkan.h`.

use std::ffi::c_void;

use heaviside_device::{Description, Error, GetInstanceProcAddr};

use crate::status::{Failure, Fallible, guarded, valid};
use crate::{HeavisideProfile, HeavisideStatus, sized};

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = match error {
            Error::WrongStructure(_) => HeavisideStatus::InvalidArgument,
            _ => HeavisideStatus::Unsupported,
        };
        Self::Other(status, error.to_string())
    }
}

/// # Safety
///
/// As for [`sized::write`].
unsafe fn fill(profile: *mut HeavisideProfile, device: &Description) -> Fallible {
    // SAFETY: the caller's promise.
    unsafe { sized::write(profile, HeavisideProfile::new(&device.profile()), "profile") }
}

/// Fills in the profile of a `VkPhysicalDevice`, with its limits and its driver's quirks.
///
/// `get_instance_proc_addr` is `vkGetInstanceProcAddr`, and `api_version` the one that the `VkInstance`
/// was created for. The profile has the features that the `VkDeviceCreateInfo` enables, or with null
/// all that the device offers.
///
/// # Safety
///
/// The handles are live, `create_info` is null or valid, and `profile` is null or as large as it says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_profile_query(
    get_instance_proc_addr: Option<unsafe extern "C" fn()>,
    instance: *mut c_void,
    physical_device: *mut c_void,
    api_version: u32,
    create_info: *const c_void,
    profile: *mut HeavisideProfile,
) -> HeavisideStatus {
    // SAFETY: the caller's promise, which includes the function's real type.
    guarded(|| unsafe {
        let get_proc = valid(get_instance_proc_addr, "get_instance_proc_addr")?;
        let get_proc = std::mem::transmute::<unsafe extern "C" fn(), GetInstanceProcAddr>(get_proc);
        valid((!instance.is_null() && !physical_device.is_null()).then_some(()), "a handle")?;
        let mut device = Description::query(get_proc, instance, physical_device, api_version)?;
        if !create_info.is_null() {
            device.enable(create_info)?;
        }
        fill(profile, &device)
    })
}

/// The same from a filled `VkPhysicalDeviceProperties2` and a `VkDeviceCreateInfo`.
///
/// The first should chain the properties of subgroups, their size control, the driver, float controls
/// and transform feedback. Add `HEAVISIDE_FEATURE_SCALED_VERTEX_FORMATS` yourself if the device has them.
///
/// # Safety
///
/// Each pointer is null or valid, and `profile` as large as it says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn heaviside_profile_from_structures(
    properties: *const c_void,
    api_version: u32,
    create_info: *const c_void,
    profile: *mut HeavisideProfile,
) -> HeavisideStatus {
    // SAFETY: the caller's promise.
    guarded(|| unsafe {
        let mut device = Description::from_properties(properties, api_version)?;
        device.enable(create_info)?;
        fill(profile, &device)
    })
}
