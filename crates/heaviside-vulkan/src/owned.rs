//! Vulkan objects that are destroyed when they go out of scope.
//!
//! Every submission is waited for within one call, so the device never uses an object by the time
//! it is dropped, and the order of drops does not matter.

use std::ops::Deref;

use ash::vk;

use crate::Device;
use crate::error::Result;

pub(crate) trait Object: Copy {
    /// # Safety
    ///
    /// The object must belong to `device`, and must not be used again.
    unsafe fn destroy(self, device: &ash::Device);
}

/// An object that one call makes from one structure.
pub(crate) trait Create: Object {
    type Info<'a>;

    /// # Safety
    ///
    /// `info` must be valid for `device`.
    unsafe fn create(device: &ash::Device, info: &Self::Info<'_>) -> ash::prelude::VkResult<Self>;
}

macro_rules! objects {
    ($($type:ident: $destroy:ident $(, $create:ident($info:ident))?;)*) => {$(
        impl Object for vk::$type {
            unsafe fn destroy(self, device: &ash::Device) {
                // SAFETY: the caller's promise.
                unsafe { device.$destroy(self, None) }
            }
        }

        $(impl Create for vk::$type {
            type Info<'a> = vk::$info<'a>;

            unsafe fn create(
                device: &ash::Device,
                info: &Self::Info<'_>,
            ) -> ash::prelude::VkResult<Self> {
                // SAFETY: the caller's promise.
                unsafe { device.$create(info, None) }
            }
        })?
    )*};
}

objects! {
    Buffer: destroy_buffer, create_buffer(BufferCreateInfo);
    BufferView: destroy_buffer_view, create_buffer_view(BufferViewCreateInfo);
    CommandPool: destroy_command_pool, create_command_pool(CommandPoolCreateInfo);
    DescriptorPool: destroy_descriptor_pool, create_descriptor_pool(DescriptorPoolCreateInfo);
    DescriptorSetLayout: destroy_descriptor_set_layout,
        create_descriptor_set_layout(DescriptorSetLayoutCreateInfo);
    DeviceMemory: free_memory, allocate_memory(MemoryAllocateInfo);
    Framebuffer: destroy_framebuffer, create_framebuffer(FramebufferCreateInfo);
    Image: destroy_image, create_image(ImageCreateInfo);
    ImageView: destroy_image_view, create_image_view(ImageViewCreateInfo);
    Pipeline: destroy_pipeline;
    PipelineCache: destroy_pipeline_cache, create_pipeline_cache(PipelineCacheCreateInfo);
    PipelineLayout: destroy_pipeline_layout, create_pipeline_layout(PipelineLayoutCreateInfo);
    QueryPool: destroy_query_pool, create_query_pool(QueryPoolCreateInfo);
    RenderPass: destroy_render_pass, create_render_pass(RenderPassCreateInfo);
    Sampler: destroy_sampler, create_sampler(SamplerCreateInfo);
    ShaderModule: destroy_shader_module, create_shader_module(ShaderModuleCreateInfo);
}

pub(crate) struct Owned<'d, T: Object> {
    device: &'d Device,
    handle: T,
}

impl<'d, T: Object> Owned<'d, T> {
    /// # Safety
    ///
    /// `handle` must belong to `device`, and have no other owner.
    pub unsafe fn adopt(device: &'d Device, handle: T) -> Self {
        Self { device, handle }
    }

    pub fn device(&self) -> &'d Device {
        self.device
    }
}

impl Device {
    /// # Safety
    ///
    /// `info` must be valid for this device.
    pub(crate) unsafe fn create<T: Create>(&self, info: &T::Info<'_>) -> Result<Owned<'_, T>> {
        // SAFETY: the caller's promise; the handle is new.
        Ok(unsafe { Owned::adopt(self, T::create(&self.raw, info)?) })
    }
}

impl<T: Object> Deref for Owned<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.handle
    }
}

impl<T: Object> Drop for Owned<'_, T> {
    fn drop(&mut self) {
        // SAFETY: this is the only owner, and the device is done with the object.
        unsafe { self.handle.destroy(&self.device.raw) }
    }
}
