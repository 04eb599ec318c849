//! Describes a physical device to the translator.

use ash::vk;
use heaviside::{Features, HostProfile, Quirks};
use heaviside_device::Description;

use crate::capabilities::Capabilities;

/// The profile of a device on which every feature that it has is enabled.
///
/// Take out of [`features`](HostProfile::features) what you leave disabled. The profile never has
/// [`DEPTH_CLIP_CONTROL`](Features::DEPTH_CLIP_CONTROL), which is a promise about the frontend's
/// pipelines: add it if yours keep that promise. Nor has it [`FLOAT16`](Features::FLOAT16), which
/// earlier frontends do not enable. [`heaviside_device`] finds that too, and needs no ash.
///
/// # Safety
///
/// `physical` must belong to `instance` and have Vulkan 1.1, and the instance must have been created
/// for Vulkan 1.3.
pub unsafe fn host_profile(
    instance: &ash::Instance,
    physical: vk::PhysicalDevice,
) -> Result<HostProfile, vk::Result> {
    // SAFETY: the caller's promise.
    let mut profile = unsafe { Capabilities::query(instance, physical) }?.description().profile();
    profile.features -= Features::FLOAT16;
    Ok(profile)
}

/// The faults that a driver is known for, on all of its GPUs.
pub fn driver_quirks(driver: vk::DriverId) -> Quirks {
    Quirks::of_driver(driver.as_raw().cast_unsigned())
}

/// The features that a driver may offer, but is known to get wrong. [`host_profile`] leaves them out.
pub fn broken_features(driver: vk::DriverId) -> Features {
    Features::broken_on(driver.as_raw().cast_unsigned())
}

impl Capabilities {
    /// The device with all that it offers enabled.
    pub fn description(&self) -> Description {
        let (mut properties, mut features) = (self.properties, self.features);
        let properties = properties.chain(&self.support).properties(self.general);
        let mut features = features.chain(&self.support).features(self.core);
        let extensions =
            Vec::from_iter(self.support.extensions.iter().map(|it| it.extension_name.as_ptr()));
        let info = vk::DeviceCreateInfo::default()
            .enabled_extension_names(&extensions)
            .push_next(&mut features);
        // SAFETY: both chains are valid.
        let described = unsafe {
            Description::from_properties((&raw const properties).cast(), self.support.version)
                .and_then(|mut it| it.enable((&raw const info).cast()).map(|()| it))
        };
        let mut description =
            described.expect("it has Vulkan 1.1, and these are the right structures");
        description.scaled_vertex_formats = self.scaled_vertex_formats;
        description
    }
}
