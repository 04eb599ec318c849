//! Descriptor set layouts, and sets that follow them.

use std::collections::BTreeSet;

use ash::vk::{self, DescriptorType as Type};
use heaviside::{Binding, Reflection, Stage, Texture, TextureHandles, TextureType, TextureUse};

use crate::Device;
use crate::commands::Commands;
use crate::error::{Error, Result, need};
use crate::formats::stage_flag;
use crate::owned::Owned;

/// The push constants that every device has.
pub(crate) const PUSHED_BYTES: usize = 128;

/// One binding of a pipeline.
#[derive(Clone, Copy)]
pub(crate) struct Slot {
    pub binding: Binding,
    pub kind: Type,
    pub count: u32,
    pub stage: vk::ShaderStageFlags,
}

/// What goes into one element of a binding.
#[derive(Clone, Copy)]
pub(crate) enum Descriptor {
    Buffer(vk::DescriptorBufferInfo),
    Image(vk::DescriptorImageInfo),
    Texels(vk::BufferView),
}

pub(crate) fn descriptor_type(texture: &Texture) -> Type {
    let pool = matches!(texture.handles, TextureHandles::Pool { .. });
    match (texture.usage, texture.texture_type) {
        (TextureUse::Storage, TextureType::Buffer) => Type::STORAGE_TEXEL_BUFFER,
        (TextureUse::Storage, _) => Type::STORAGE_IMAGE,
        (_, TextureType::Buffer) => Type::UNIFORM_TEXEL_BUFFER,
        _ if pool => Type::SAMPLED_IMAGE,
        _ => Type::COMBINED_IMAGE_SAMPLER,
    }
}

/// The bindings that a module uses.
fn slots(module: &Reflection) -> impl Iterator<Item = Slot> + '_ {
    let constants = module.constant_buffers.iter().map(|it| (it.binding, Type::UNIFORM_BUFFER, 1));
    let storage = module.storage_buffers.iter().map(|it| (it.binding, Type::STORAGE_BUFFER, 1));
    let textures =
        module.textures.iter().map(|it| (it.binding, descriptor_type(it), it.handles.count()));
    let samplers = module.sampler_pool.map(|it| (it.binding, Type::SAMPLER, it.count));
    let all = constants.chain(storage).chain(textures).chain(samplers);
    all.map(|(binding, kind, count)| Slot {
        binding,
        kind,
        count,
        stage: stage_flag(module.host_stage()),
    })
}

/// The bindings of a pipeline. Its stages share the buffer of run-time values.
pub(crate) fn pipeline_slots(modules: &[Reflection]) -> Vec<Slot> {
    let readers = modules
        .iter()
        .filter_map(|it| Some((it.runtime_buffer?.binding, stage_flag(it.host_stage()))));
    let shared = readers.reduce(|(binding, all), (_, stage)| (binding, all | stage));
    let shared = shared.map(|(binding, stage)| Slot {
        binding,
        kind: Type::UNIFORM_BUFFER,
        count: 1,
        stage,
    });
    modules.iter().flat_map(slots).chain(shared).collect()
}

pub(crate) struct Layout<'d> {
    pub handle: Owned<'d, vk::PipelineLayout>,
    sets: Vec<Owned<'d, vk::DescriptorSetLayout>>,
    slots: Vec<Slot>,
}

impl<'d> Layout<'d> {
    const PUSH_STAGES: vk::ShaderStageFlags = vk::ShaderStageFlags::ALL;

    pub fn new(device: &'d Device, slots: Vec<Slot>) -> Result<Self> {
        let places: BTreeSet<_> =
            slots.iter().map(|it| (it.binding.set, it.binding.binding)).collect();
        if places.len() < slots.len() {
            return Err(Error::Misfit("two descriptors have the same binding"));
        }
        let set_count = places.last().map_or(0, |(set, _)| set.saturating_add(1));
        check_limits(device.capabilities.limits(), &slots, set_count)?;
        let set_layout = |set: u32| {
            let describe = |slot: &Slot| {
                vk::DescriptorSetLayoutBinding::default()
                    .binding(slot.binding.binding)
                    .descriptor_type(slot.kind)
                    .descriptor_count(slot.count)
                    .stage_flags(slot.stage)
            };
            let bindings: Vec<_> =
                slots.iter().filter(|it| it.binding.set == set).map(describe).collect();
            // SAFETY: the bindings are distinct and within the limits.
            unsafe {
                device.create(&vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings))
            }
        };
        let sets: Vec<Owned<'_, vk::DescriptorSetLayout>> =
            (0..set_count).map(set_layout).collect::<Result<_>>()?;
        let handles: Vec<_> = sets.iter().map(|set| **set).collect();
        let push = [vk::PushConstantRange::default()
            .stage_flags(Self::PUSH_STAGES)
            .size(PUSHED_BYTES as u32)];
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&handles)
            .push_constant_ranges(&push);
        // SAFETY: the sets are live, and every device has room for the push constants.
        Ok(Self { handle: unsafe { device.create(&info) }?, sets, slots })
    }

    /// Allocates the sets, and fills each binding with the descriptors that `contents` has for it.
    pub fn fill(&self, contents: &[(Binding, Vec<Descriptor>)]) -> Result<Sets<'d>> {
        let device = self.handle.device();
        let size =
            |slot: &Slot| vk::DescriptorPoolSize { ty: slot.kind, descriptor_count: slot.count };
        let mut sizes: Vec<_> = self.slots.iter().map(size).collect();
        // A pool cannot be empty.
        sizes.push(vk::DescriptorPoolSize { ty: Type::SAMPLER, descriptor_count: 1 });
        let layouts: Vec<_> = self.sets.iter().map(|set| **set).collect();
        let info = vk::DescriptorPoolCreateInfo::default()
            .max_sets(layouts.len().max(1) as u32)
            .pool_sizes(&sizes);
        // SAFETY: no size is zero.
        let pool: Owned<'_, vk::DescriptorPool> = unsafe { device.create(&info) }?;
        let info =
            vk::DescriptorSetAllocateInfo::default().descriptor_pool(*pool).set_layouts(&layouts);
        let handles = match layouts[..] {
            [] => Vec::new(),
            // SAFETY: the pool was sized for these layouts.
            _ => unsafe { device.raw.allocate_descriptor_sets(&info) }?,
        };
        for slot in &self.slots {
            let (_, descriptors) = contents
                .iter()
                .find(|(binding, all)| *binding == slot.binding && all.len() == slot.count as usize)
                .ok_or(Error::Misfit("a binding has no contents"))?;
            for (element, descriptor) in (0..).zip(descriptors) {
                let write = vk::WriteDescriptorSet::default()
                    .dst_set(handles[slot.binding.set as usize])
                    .dst_binding(slot.binding.binding)
                    .dst_array_element(element)
                    .descriptor_type(slot.kind);
                let write = match descriptor {
                    Descriptor::Buffer(info) => write.buffer_info(std::slice::from_ref(info)),
                    Descriptor::Image(info) => write.image_info(std::slice::from_ref(info)),
                    Descriptor::Texels(view) => write.texel_buffer_view(std::slice::from_ref(view)),
                };
                // SAFETY: the element exists, and its descriptor was made from the same reflection.
                unsafe { device.raw.update_descriptor_sets(&[write], &[]) }
            }
        }
        Ok(Sets { _pool: pool, handles })
    }

    /// Binds a pipeline that has this layout, with all that it reads.
    pub fn bind(
        &self,
        commands: &Commands<'_>,
        (point, pipeline): (vk::PipelineBindPoint, vk::Pipeline),
        sets: &Sets<'_>,
        constants: &[u8; PUSHED_BYTES],
    ) {
        let (Commands { device, buffer }, layout) = (commands, *self.handle);
        // SAFETY: the sets come from `fill`, and the layout declares all the push constants.
        unsafe {
            device.cmd_bind_pipeline(*buffer, point, pipeline);
            if !sets.handles.is_empty() {
                device.cmd_bind_descriptor_sets(*buffer, point, layout, 0, &sets.handles, &[]);
            }
            device.cmd_push_constants(*buffer, layout, Self::PUSH_STAGES, 0, constants);
        }
    }
}

/// The descriptor sets of one draw or dispatch.
pub(crate) struct Sets<'d> {
    _pool: Owned<'d, vk::DescriptorPool>,
    handles: Vec<vk::DescriptorSet>,
}

fn check_limits(limits: &vk::PhysicalDeviceLimits, slots: &[Slot], sets: u32) -> Result<()> {
    need(sets <= limits.max_bound_descriptor_sets, format_args!("{sets} descriptor sets"))?;
    let sampled = [Type::COMBINED_IMAGE_SAMPLER, Type::SAMPLED_IMAGE, Type::UNIFORM_TEXEL_BUFFER];
    let groups: [(&str, &[Type], u32, u32); 5] = [
        (
            "uniform buffers",
            &[Type::UNIFORM_BUFFER],
            limits.max_per_stage_descriptor_uniform_buffers,
            limits.max_descriptor_set_uniform_buffers,
        ),
        (
            "storage buffers",
            &[Type::STORAGE_BUFFER],
            limits.max_per_stage_descriptor_storage_buffers,
            limits.max_descriptor_set_storage_buffers,
        ),
        (
            "samplers",
            &[Type::COMBINED_IMAGE_SAMPLER, Type::SAMPLER],
            limits.max_per_stage_descriptor_samplers,
            limits.max_descriptor_set_samplers,
        ),
        (
            "sampled images",
            &sampled,
            limits.max_per_stage_descriptor_sampled_images,
            limits.max_descriptor_set_sampled_images,
        ),
        (
            "storage images",
            &[Type::STORAGE_IMAGE, Type::STORAGE_TEXEL_BUFFER],
            limits.max_per_stage_descriptor_storage_images,
            limits.max_descriptor_set_storage_images,
        ),
    ];
    for (what, kinds, per_stage, per_pipeline) in groups {
        let count_in = |stages: vk::ShaderStageFlags| -> u64 {
            let counted =
                slots.iter().filter(|it| kinds.contains(&it.kind) && stages.intersects(it.stage));
            counted.map(|slot| u64::from(slot.count)).sum()
        };
        let most = Stage::ALL.iter().map(|&stage| count_in(stage_flag(stage))).max().unwrap_or(0);
        need(most <= per_stage.into(), format_args!("{most} {what} in a stage"))?;
        let total = count_in(vk::ShaderStageFlags::ALL);
        need(total <= per_pipeline.into(), format_args!("{total} {what} in a pipeline"))?;
    }
    Ok(())
}
