//! Makes Vulkan pipelines, on any thread, through the driver's cache.

use ash::prelude::VkResult;
use ash::vk;
use heaviside::{PushConstants, Shader};

use super::guest::FixedState;
use super::host::{FORMAT, STAGES};

pub struct Compiler {
    device: ash::Device,
    cache: vk::PipelineCache,
}

pub struct Pipeline {
    device: ash::Device,
    pub set_layout: vk::DescriptorSetLayout,
    pub layout: vk::PipelineLayout,
    pub handle: vk::Pipeline,
}

impl Compiler {
    /// `data` is empty, or what [`Self::data`] gave.
    pub fn new(device: &ash::Device, data: &[u8]) -> VkResult<Self> {
        let info = vk::PipelineCacheCreateInfo::default().initial_data(data);
        // SAFETY: a driver wrote the data, and the cache on disk has checked it.
        let cache = unsafe { device.create_pipeline_cache(&info, None) }?;
        Ok(Self { device: device.clone(), cache })
    }

    pub fn data(&self) -> VkResult<Vec<u8>> {
        // SAFETY: the cache belongs to this device.
        unsafe { self.device.get_pipeline_cache_data(self.cache) }
    }

    /// From a vertex and a fragment module.
    pub fn build(&self, shaders: &[Shader], state: FixedState) -> VkResult<Pipeline> {
        let (bindings, attributes): (Vec<_>, Vec<_>) = (0..state.attributes.into())
            .map(|location| {
                let (binding, format) = (location, vk::Format::R32G32_SFLOAT);
                let attribute =
                    vk::VertexInputAttributeDescription { location, binding, format, offset: 0 };
                (vk::VertexInputBindingDescription::default().binding(binding).stride(8), attribute)
            })
            .unzip();
        let input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&bindings)
            .vertex_attribute_descriptions(&attributes);
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
            .topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewport =
            vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let dynamic = vk::PipelineDynamicStateCreateInfo::default()
            .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
        let rasterization = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let multisample = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::TYPE_1);
        // Components that the program does not write must keep what the target holds.
        let written = vk::ColorComponentFlags::from_raw(shaders[1].reflection().color_mask & 0xf);
        let targets = [vk::PipelineColorBlendAttachmentState::default()
            .color_write_mask(written)
            .blend_enable(state.blends)
            .src_color_blend_factor(vk::BlendFactor::SRC_ALPHA)
            .dst_color_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
            .src_alpha_blend_factor(vk::BlendFactor::ONE)];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&targets);
        let mut formats =
            vk::PipelineRenderingCreateInfo::default().color_attachment_formats(&[FORMAT]);

        let mut pipeline = self.layouts(shaders)?;
        let modules =
            [0, 1].map(|it| vk::ShaderModuleCreateInfo::default().code(shaders[it].spirv()));
        // SAFETY: the modules were translated for this device, and the layout follows their reflection.
        unsafe {
            let modules = modules.map(|info| self.device.create_shader_module(&info, None));
            let created = modules[0].and_then(|vertex| {
                let stage = |stage, module| {
                    vk::PipelineShaderStageCreateInfo::default()
                        .stage(stage)
                        .module(module)
                        .name(c"main")
                };
                let stages = [
                    stage(vk::ShaderStageFlags::VERTEX, vertex),
                    stage(vk::ShaderStageFlags::FRAGMENT, modules[1]?),
                ];
                let info = vk::GraphicsPipelineCreateInfo::default()
                    .stages(&stages)
                    .layout(pipeline.layout)
                    .vertex_input_state(&input)
                    .input_assembly_state(&assembly)
                    .viewport_state(&viewport)
                    .dynamic_state(&dynamic)
                    .rasterization_state(&rasterization)
                    .multisample_state(&multisample)
                    .color_blend_state(&blend)
                    .push_next(&mut formats);
                self.device.create_graphics_pipelines(self.cache, &[info], None).map_err(|it| it.1)
            });
            modules
                .into_iter()
                .flatten()
                .for_each(|it| self.device.destroy_shader_module(it, None));
            pipeline.handle = created?[0];
        }
        Ok(pipeline)
    }

    /// A pipeline that has only its layouts. All is in set 0, as the default binding layout has it.
    fn layouts(&self, shaders: &[Shader]) -> VkResult<Pipeline> {
        use vk::DescriptorType as Type;
        let descriptors = shaders.iter().map(Shader::reflection).flat_map(|module| {
            let buffers =
                module.constant_buffers.iter().map(|it| (it.binding, Type::UNIFORM_BUFFER));
            buffers
                .chain(module.textures.iter().map(|it| (it.binding, Type::COMBINED_IMAGE_SAMPLER)))
        });
        let bindings = Vec::from_iter(descriptors.map(|(place, ty)| {
            let binding = vk::DescriptorSetLayoutBinding::default().binding(place.binding);
            binding.descriptor_type(ty).descriptor_count(1).stage_flags(STAGES)
        }));
        let push = [vk::PushConstantRange::default()
            .stage_flags(STAGES)
            .size(PushConstants::BYTES as u32)];
        let (device, (layout, handle)) = (self.device.clone(), Default::default());
        // SAFETY: the translator gives each resource a binding of its own.
        unsafe {
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            let sets = [device.create_descriptor_set_layout(&info, None)?];
            let mut pipeline = Pipeline { device, set_layout: sets[0], layout, handle };
            let info = vk::PipelineLayoutCreateInfo::default()
                .set_layouts(&sets)
                .push_constant_ranges(&push);
            pipeline.layout = self.device.create_pipeline_layout(&info, None)?;
            Ok(pipeline)
        }
    }
}

impl Drop for Compiler {
    fn drop(&mut self) {
        // SAFETY: the host, which owns the device, is dropped later.
        unsafe { self.device.destroy_pipeline_cache(self.cache, None) }
    }
}

impl Drop for Pipeline {
    fn drop(&mut self) {
        // SAFETY: each draw was waited for, and the host is dropped later.
        unsafe {
            self.device.destroy_pipeline(self.handle, None);
            self.device.destroy_pipeline_layout(self.layout, None);
            self.device.destroy_descriptor_set_layout(self.set_layout, None);
        }
    }
}
