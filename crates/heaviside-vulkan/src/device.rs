//! The logical device.

use std::sync::Mutex;

use ash::{ext, vk};
use heaviside::{Features, HostProfile};

use crate::capabilities::Capabilities;
use crate::error::{Error, Result};
use crate::instance::{Instance, Validation};

/// A Vulkan device with every useful feature enabled, robust access among them.
///
/// Threads can share one.
pub struct Device {
    pub(crate) raw: ash::Device,
    pub(crate) physical: vk::PhysicalDevice,
    pub(crate) capabilities: Capabilities,
    pub(crate) queue: Mutex<vk::Queue>,
    pub(crate) queue_family: u32,
    /// Callable if the profile has [`Features::TRANSFORM_FEEDBACK`].
    pub(crate) feedback: ext::transform_feedback::Device,
    /// Callable if the profile has [`Features::DEVICE_ADDRESSES`].
    pub(crate) buffer_address: vk::PFN_vkGetBufferDeviceAddress,
    profile: HostProfile,
    pub(crate) description: heaviside_device::Description,
    pub(crate) instance: Instance,
}

impl Device {
    /// Opens the best GPU that has Vulkan 1.1: a discrete one before an integrated one, and either
    /// before a software driver. The loader's `VK_DRIVER_FILES` narrows the choice.
    pub fn open(validation: Validation) -> Result<Self> {
        let instance = Instance::new(validation)?;
        let (physical, queue_family) = choose(&instance.raw)
            .ok_or_else(|| Error::Unsupported("a device with Vulkan 1.1".into()))?;
        // SAFETY: `choose` checked the version.
        let capabilities = unsafe { Capabilities::query(&instance.raw, physical) }?;

        let mut chained = capabilities.features;
        chained.addresses.buffer_device_address_capture_replay = vk::FALSE;
        chained.addresses.buffer_device_address_multi_device = vk::FALSE;
        let mut features = chained.chain(&capabilities.support).features(capabilities.core);
        let extensions: Vec<_> = capabilities.extensions().iter().map(|it| it.as_ptr()).collect();
        let queues = [vk::DeviceQueueCreateInfo::default()
            .queue_family_index(queue_family)
            .queue_priorities(&[1.0])];
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions)
            .push_next(&mut features);
        // SAFETY: the device reported each of these features and extensions, and has this queue.
        let (raw, queue) = unsafe {
            let raw = instance.raw.create_device(physical, &info, None)?;
            let queue = raw.get_device_queue(queue_family, 0);
            (raw, queue)
        };
        let buffer_address = if capabilities.support.version >= vk::API_VERSION_1_2 {
            raw.fp_v1_2().get_buffer_device_address
        } else {
            let extension = ash::khr::buffer_device_address::Device::new(&instance.raw, &raw);
            extension.fp().get_buffer_device_address_khr
        };
        let description = capabilities.description();
        let device = Self {
            feedback: ext::transform_feedback::Device::new(&instance.raw, &raw),
            profile: description.profile(),
            description,
            queue: Mutex::new(queue),
            raw,
            physical,
            capabilities,
            queue_family,
            buffer_address,
            instance,
        };
        device.instance.check_messages()?;
        Ok(device)
    }

    /// The profile to translate for. One with fewer features runs too, and so does one with
    /// [`Features::DEPTH_CLIP_CONTROL`] if the device has that extension.
    pub fn profile(&self) -> &HostProfile {
        &self.profile
    }

    /// The GPU's name, and its driver's version.
    pub fn name(&self) -> String {
        let name = self.capabilities.general.device_name_as_c_str().unwrap_or_default();
        let driver = self.capabilities.properties.driver.driver_info_as_c_str().unwrap_or_default();
        format!("{}, {}", name.to_string_lossy(), driver.to_string_lossy())
    }

    pub(crate) fn has(&self, features: Features) -> bool {
        self.profile.has(features)
    }

    pub(crate) fn format_uses(&self, format: vk::Format) -> vk::FormatProperties {
        // SAFETY: the physical device belongs to the instance.
        unsafe { self.instance.raw.get_physical_device_format_properties(self.physical, format) }
    }

    /// The result of `work`, unless the validation layer objected to it, which explains more.
    pub(crate) fn validated<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let result = work();
        self.instance.check_messages().and(result)
    }
}

/// The best physical device, with a queue family for both graphics and compute.
fn choose(instance: &ash::Instance) -> Option<(vk::PhysicalDevice, u32)> {
    type Type = vk::PhysicalDeviceType;
    const PREFERENCE: [Type; 3] = [Type::DISCRETE_GPU, Type::INTEGRATED_GPU, Type::VIRTUAL_GPU];
    // SAFETY: the instance is live.
    let devices = unsafe { instance.enumerate_physical_devices() }.ok()?;
    let candidates = devices.into_iter().filter_map(|physical| {
        // SAFETY: the instance listed this device.
        let (properties, families) = unsafe {
            let families = instance.get_physical_device_queue_family_properties(physical);
            (instance.get_physical_device_properties(physical), families)
        };
        let both = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
        let family = families.iter().position(|family| family.queue_flags.contains(both))?;
        let rank = PREFERENCE.iter().take_while(|&&kind| kind != properties.device_type).count();
        (properties.api_version >= vk::API_VERSION_1_1).then_some((rank, physical, family as u32))
    });
    candidates.min_by_key(|&(rank, ..)| rank).map(|(_, physical, family)| (physical, family))
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: every object borrows the device and so is gone, and all work was waited for.
        unsafe { self.raw.destroy_device(None) }
    }
}
