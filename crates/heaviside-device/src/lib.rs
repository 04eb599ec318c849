//! Makes a [`HostProfile`], with its quirks and limits, for a Vulkan device.
//!
//! This crate has no Vulkan bindings and loads no library, so it goes with any version of ash, or with
//! none. Handles and structures cross as pointers.
//!
//! ```no_run
//! # use std::ffi::c_void;
//! # let (get_instance_proc_addr, instance, physical, create_info): (heaviside_device::GetInstanceProcAddr, *mut c_void, *mut c_void, *const c_void) = unreachable!();
//! const VULKAN_1_3: u32 = 1 << 22 | 3 << 12;
//! let profile = unsafe {
//!     let mut device = heaviside_device::Description::query(get_instance_proc_addr, instance, physical, VULKAN_1_3)?;
//!     device.enable(create_info)?;
//!     device.profile()
//! };
//! # Ok::<(), heaviside_device::Error>(())
//! ```
//!
//! [`HostProfile`]: heaviside_types::HostProfile

mod description;
mod profile;
mod structures;

pub use description::{Description, Error, GetInstanceProcAddr};
