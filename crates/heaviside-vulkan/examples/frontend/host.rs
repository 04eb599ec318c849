//! Just enough Vulkan 1.3 for one draw. Only `open` has to do with Heaviside.

use ash::prelude::VkResult;
use ash::vk::{self, BufferUsageFlags as BufferUse, ImageUsageFlags as ImageUse};
use heaviside::{Binding, Features, HostProfile, PushConstants};

use super::compiler::Pipeline;

pub const FORMAT: vk::Format = vk::Format::R8G8B8A8_UNORM;
const LAYOUT: vk::ImageLayout = vk::ImageLayout::GENERAL;
pub const STAGES: vk::ShaderStageFlags = vk::ShaderStageFlags::ALL_GRAPHICS;
const COLOR: vk::ImageAspectFlags = vk::ImageAspectFlags::COLOR;

pub enum Resource<'a> {
    Uniforms(Vec<u8>),
    Texture([u32; 2], &'a [u8]),
}

pub struct Draw<'a> {
    pub pipeline: &'a Pipeline,
    pub resources: Vec<(Binding, Resource<'a>)>,
    pub constants: PushConstants,
    pub attributes: Vec<&'a [u8]>,
    pub vertex_count: u32,
    pub size: [u32; 2],
}

type Destructor = Box<dyn FnOnce(&ash::Device)>;

pub struct Host {
    pub profile: HostProfile,
    /// Of the device and its driver.
    pub name: String,
    pub device: ash::Device,
    family: u32,
    memory: vk::PhysicalDeviceMemoryProperties,
    destructors: Vec<Destructor>,
    instance: ash::Instance,
    _loader: ash::Entry,
}

/// Keeps a new object until the host is dropped.
macro_rules! own {
    ($host:ident, $destroy:ident, $object:expr) => {{
        let object = $object;
        $host.destructors.push(Box::new(move |device| device.$destroy(object, None)));
        object
    }};
}

impl Host {
    pub fn open() -> super::Result<Self> {
        // SAFETY: the device has Vulkan 1.3, of which these features are part.
        unsafe {
            let loader = ash::Entry::load()?;
            let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
            let info = vk::InstanceCreateInfo::default().application_info(&application);
            let instance = loader.create_instance(&info, None)?;
            let suitable =
                instance.enumerate_physical_devices()?.into_iter().find_map(|physical| {
                    let version = instance.get_physical_device_properties(physical).api_version;
                    let families = instance.get_physical_device_queue_family_properties(physical);
                    let family = families
                        .iter()
                        .position(|it| it.queue_flags.contains(vk::QueueFlags::GRAPHICS))?;
                    (version >= vk::API_VERSION_1_3).then_some((physical, family as u32))
                });
            let (physical, family) = suitable.ok_or(vk::Result::ERROR_INCOMPATIBLE_DRIVER)?;
            let queues = [vk::DeviceQueueCreateInfo::default()
                .queue_family_index(family)
                .queue_priorities(&[1.0])];
            let mut older =
                vk::PhysicalDeviceVulkan12Features::default().uniform_buffer_standard_layout(true);
            let mut newer = vk::PhysicalDeviceVulkan13Features::default()
                .dynamic_rendering(true)
                .shader_demote_to_helper_invocation(true);
            let info = vk::DeviceCreateInfo::default()
                .queue_create_infos(&queues)
                .push_next(&mut older)
                .push_next(&mut newer);

            // The profile must list what is enabled, not all that the device has.
            let mut profile = heaviside_vulkan::host_profile(&instance, physical)?;
            profile.features &= Features::DEMOTE;
            let properties = instance.get_physical_device_properties(physical);
            let name = properties.device_name_as_c_str()?.to_string_lossy();
            Ok(Self {
                profile,
                name: format!("{name} {:#x}", properties.driver_version),
                device: instance.create_device(physical, &info, None)?,
                family,
                memory: instance.get_physical_device_memory_properties(physical),
                destructors: Vec::new(),
                instance,
                _loader: loader,
            })
        }
    }

    /// Draws to a transparent target, and returns its pixels.
    pub fn draw(&mut self, draw: &Draw) -> VkResult<Vec<u8>> {
        let (device, [width, height]) = (self.device.clone(), draw.size);
        let area = vk::Rect2D::from(vk::Extent2D { width, height });
        let mut pixels = vec![0; 4 * (width * height) as usize];
        // SAFETY: all that the modules read is bound, and every object outlives the wait.
        unsafe {
            let info = vk::CommandPoolCreateInfo::default().queue_family_index(self.family);
            let pool = own!(self, destroy_command_pool, device.create_command_pool(&info, None)?);
            let info =
                vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
            let commands = device.allocate_command_buffers(&info)?[0];
            device.begin_command_buffer(commands, &Default::default())?;

            let &Pipeline { set_layout, layout, handle, .. } = draw.pipeline;
            let set = self.descriptors(commands, set_layout, &draw.resources)?;
            let (target, view) = self.image(commands, draw.size, &pixels)?;
            let (readback, mapped) = self.buffer(&pixels)?;
            let point = vk::PipelineBindPoint::GRAPHICS;
            device.cmd_bind_pipeline(commands, point, handle);
            let viewport = vk::Viewport::default().width(width as f32).height(height as f32);
            device.cmd_set_viewport(commands, 0, &[viewport.max_depth(1.0)]);
            device.cmd_set_scissor(commands, 0, &[area]);
            device.cmd_bind_descriptor_sets(commands, point, layout, 0, &[set], &[]);
            device.cmd_push_constants(commands, layout, STAGES, 0, &draw.constants.to_bytes());
            for (binding, data) in (0..).zip(&draw.attributes) {
                device.cmd_bind_vertex_buffers(commands, binding, &[self.buffer(data)?.0], &[0]);
            }
            let targets =
                [vk::RenderingAttachmentInfo::default().image_view(view).image_layout(LAYOUT)];
            let info = vk::RenderingInfo::default()
                .render_area(area)
                .layer_count(1)
                .color_attachments(&targets);
            device.cmd_begin_rendering(commands, &info);
            device.cmd_draw(commands, draw.vertex_count, 1, 0, 0);
            device.cmd_end_rendering(commands);
            self.barrier(commands, &[]);
            device.cmd_copy_image_to_buffer(
                commands,
                target,
                LAYOUT,
                readback,
                &[whole(draw.size)],
            );
            self.barrier(commands, &[]);
            device.end_command_buffer(commands)?;

            let (queue, commands) = (device.get_device_queue(self.family, 0), [commands]);
            device.queue_submit(
                queue,
                &[vk::SubmitInfo::default().command_buffers(&commands)],
                vk::Fence::null(),
            )?;
            device.queue_wait_idle(queue)?;
            mapped.copy_to(pixels.as_mut_ptr(), pixels.len());
        }
        Ok(pixels)
    }

    fn descriptors(
        &mut self,
        commands: vk::CommandBuffer,
        layout: vk::DescriptorSetLayout,
        resources: &[(Binding, Resource)],
    ) -> VkResult<vk::DescriptorSet> {
        let describe = |(_, resource): &(Binding, Resource)| {
            let ty = match resource {
                Resource::Uniforms(_) => vk::DescriptorType::UNIFORM_BUFFER,
                Resource::Texture(..) => vk::DescriptorType::COMBINED_IMAGE_SAMPLER,
            };
            vk::DescriptorPoolSize { ty, descriptor_count: 1 }
        };
        let (device, layouts) = (self.device.clone(), [layout]);
        let sizes = Vec::from_iter(resources.iter().map(describe));
        // SAFETY: the pool is sized for the layout, and each write has its binding's type.
        unsafe {
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
            let pool =
                own!(self, destroy_descriptor_pool, device.create_descriptor_pool(&info, None)?);
            let info = vk::DescriptorSetAllocateInfo::default()
                .descriptor_pool(pool)
                .set_layouts(&layouts);
            let set = device.allocate_descriptor_sets(&info)?[0];
            let sampler =
                own!(self, destroy_sampler, device.create_sampler(&Default::default(), None)?);
            for ((place, resource), size) in resources.iter().zip(sizes) {
                let write = vk::WriteDescriptorSet::default()
                    .dst_set(set)
                    .dst_binding(place.binding)
                    .descriptor_type(size.ty);
                let (buffers, images);
                let write = match resource {
                    Resource::Uniforms(data) => {
                        buffers = [vk::DescriptorBufferInfo::default()
                            .buffer(self.buffer(data)?.0)
                            .range(vk::WHOLE_SIZE)];
                        write.buffer_info(&buffers)
                    }
                    Resource::Texture(size, texels) => {
                        let (_, image_view) = self.image(commands, *size, texels)?;
                        images =
                            [vk::DescriptorImageInfo { sampler, image_view, image_layout: LAYOUT }];
                        write.image_info(&images)
                    }
                };
                device.update_descriptor_sets(&[write], &[]);
            }
            Ok(set)
        }
    }

    fn allocate(
        &mut self,
        needs: vk::MemoryRequirements,
        flags: vk::MemoryPropertyFlags,
    ) -> VkResult<vk::DeviceMemory> {
        let (index, _) = (0..)
            .zip(self.memory.memory_types_as_slice())
            .find(|(index, it)| {
                needs.memory_type_bits >> index & 1 != 0 && it.property_flags.contains(flags)
            })
            .ok_or(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY)?;
        let info =
            vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index);
        // SAFETY: the device has this type of memory.
        Ok(unsafe { own!(self, free_memory, self.device.allocate_memory(&info, None)?) })
    }

    /// A buffer that holds `data`, and its mapping.
    fn buffer(&mut self, data: &[u8]) -> VkResult<(vk::Buffer, *const u8)> {
        let usage = BufferUse::UNIFORM_BUFFER
            | BufferUse::VERTEX_BUFFER
            | BufferUse::TRANSFER_SRC
            | BufferUse::TRANSFER_DST;
        let info = vk::BufferCreateInfo::default().size(data.len() as u64).usage(usage);
        let flags = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        // SAFETY: the memory is mappable, and at least as large as `data`.
        unsafe {
            let buffer = own!(self, destroy_buffer, self.device.create_buffer(&info, None)?);
            let memory =
                self.allocate(self.device.get_buffer_memory_requirements(buffer), flags)?;
            self.device.bind_buffer_memory(buffer, memory, 0)?;
            let mapped: *mut u8 =
                self.device.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default())?.cast();
            mapped.copy_from(data.as_ptr(), data.len());
            Ok((buffer, mapped))
        }
    }

    /// An image, with the commands that fill it.
    fn image(
        &mut self,
        commands: vk::CommandBuffer,
        size: [u32; 2],
        texels: &[u8],
    ) -> VkResult<(vk::Image, vk::ImageView)> {
        assert_eq!(texels.len(), 4 * (size[0] * size[1]) as usize);
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(FORMAT)
            .extent(whole(size).image_extent)
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(
                ImageUse::SAMPLED
                    | ImageUse::COLOR_ATTACHMENT
                    | ImageUse::TRANSFER_SRC
                    | ImageUse::TRANSFER_DST,
            );
        let range =
            vk::ImageSubresourceRange::default().aspect_mask(COLOR).level_count(1).layer_count(1);
        // SAFETY: every device has this format for these uses, and `texels` fills the image.
        unsafe {
            let image = own!(self, destroy_image, self.device.create_image(&info, None)?);
            let needs = self.device.get_image_memory_requirements(image);
            let memory = self.allocate(needs, vk::MemoryPropertyFlags::DEVICE_LOCAL)?;
            self.device.bind_image_memory(image, memory, 0)?;
            let ready = vk::ImageMemoryBarrier::default().image(image).subresource_range(range);
            self.barrier(
                commands,
                &[ready.new_layout(LAYOUT).dst_access_mask(vk::AccessFlags::TRANSFER_WRITE)],
            );
            let (staging, _) = self.buffer(texels)?;
            self.device.cmd_copy_buffer_to_image(commands, staging, image, LAYOUT, &[whole(size)]);
            self.barrier(commands, &[]);
            let info = vk::ImageViewCreateInfo::default()
                .image(image)
                .view_type(vk::ImageViewType::TYPE_2D)
                .format(FORMAT)
                .subresource_range(range);
            Ok((image, own!(self, destroy_image_view, self.device.create_image_view(&info, None)?)))
        }
    }

    /// Everything before it finishes before anything after it.
    fn barrier(&self, commands: vk::CommandBuffer, images: &[vk::ImageMemoryBarrier]) {
        let all = vk::PipelineStageFlags::ALL_COMMANDS | vk::PipelineStageFlags::HOST;
        let memory = vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
            .dst_access_mask(vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE);
        // SAFETY: the commands are being recorded, outside any rendering.
        unsafe {
            self.device.cmd_pipeline_barrier(
                commands,
                all,
                all,
                Default::default(),
                &[memory],
                &[],
                images,
            )
        }
    }
}

fn whole([width, height]: [u32; 2]) -> vk::BufferImageCopy {
    vk::BufferImageCopy::default()
        .image_subresource(vk::ImageSubresourceLayers::default().aspect_mask(COLOR).layer_count(1))
        .image_extent(vk::Extent3D { width, height, depth: 1 })
}

impl Drop for Host {
    fn drop(&mut self) {
        self.destructors.drain(..).rev().for_each(|destroy| destroy(&self.device));
        // SAFETY: each draw was waited for, and every object is gone.
        unsafe {
            self.device.destroy_device(None);
            self.instance.destroy_instance(None);
        }
    }
}
