//! Gives each binding of a module what its reflection asks for.

use ash::vk;
use heaviside::{
    Binding, CbufSlot, ConstantBuffer, HostProfile, PushConstants, Reflection, StorageSource,
    Texture, Traits,
};
use heaviside_case::{Case, Program};

use crate::Device;
use crate::buffer::Buffer;
use crate::error::{Error, Result, need};
use crate::layout::{Descriptor, PUSHED_BYTES, descriptor_type};
use crate::memory::GuestMemory;
use crate::runtime_values;
use crate::textures::{self, Pools, fitting_format};

/// The host's copy of a case's data, and the descriptors and push constants that lead to it.
pub(crate) struct Resources<'a> {
    device: &'a Device,
    case: &'a Case,
    granule: u32,
    buffers: Vec<Buffer<'a>>,
    pub memory: GuestMemory<'a>,
    pub pools: Pools<'a>,
    pub descriptors: Vec<(Binding, Vec<Descriptor>)>,
    constants: PushConstants,
}

impl<'a> Resources<'a> {
    pub fn new(device: &'a Device, profile: &HostProfile, case: &'a Case) -> Result<Self> {
        Ok(Self {
            device,
            case,
            granule: profile.storage_granule(),
            buffers: Vec::new(),
            memory: GuestMemory::new(device, &case.memory)?,
            pools: Pools::new(device),
            descriptors: Vec::new(),
            constants: constants(case),
        })
    }

    /// Forgets the bindings and the scale bits of the pipeline before. Their memory stays.
    pub fn start_pipeline(&mut self) {
        self.descriptors.clear();
        let page_table = self.constants.page_table;
        self.constants = constants(self.case);
        self.constants.page_table = page_table;
    }

    /// Adds all that one module uses, but for the buffers of a plan.
    pub fn add(&mut self, module: &Reflection) -> Result<()> {
        if module.traits.contains(Traits::PAGE_TABLE) && self.constants.page_table == 0 {
            let table = self.buffers.push_mut(self.memory.page_table(self.device)?);
            self.constants.page_table = table.address()?;
        }
        // A stage that the translator generated has no program, and binds nothing of the guest's.
        let Some(program) = self.case.program(module.stage) else { return Ok(()) };
        for buffer in &module.constant_buffers {
            self.add_constant_buffer(program, buffer)?;
        }
        self.add_storage_buffers(program, module)?;
        for texture in &module.textures {
            self.add_texture(program, module, texture)?;
        }
        if let Some(pool) = module.sampler_pool {
            let entry = |index| {
                let guest = self.case.sampler(index).copied().unwrap_or_default();
                let info = vk::DescriptorImageInfo::default().sampler(self.pools.sampler(guest)?);
                Ok(Descriptor::Image(info))
            };
            let samplers = (0..pool.count).map(entry).collect::<Result<_>>()?;
            self.descriptors.push((pool.binding, samplers));
        }
        Ok(())
    }

    /// Binds the run-time values once all modules are added, or gives them as push constants.
    pub fn add_runtime_values(&mut self, modules: &[Reflection]) -> Result<[u8; PUSHED_BYTES]> {
        let (mut pushed, block) = ([0; _], runtime_values::block(modules, &self.constants)?);
        let declared = modules.iter().map(|it| it.push_constant_bytes as usize).max().unwrap_or(0);
        need(declared <= PUSHED_BYTES, format_args!("{declared} bytes of push constants"))?;
        pushed.iter_mut().zip(&block).for_each(|(place, &byte)| *place = byte);
        if let Some(buffer) =
            modules.iter().filter_map(|it| it.runtime_buffer).max_by_key(|it| it.bytes)
        {
            let info = self.buffer(buffer.bytes as usize, &block)?;
            self.descriptors.push((buffer.binding, vec![Descriptor::Buffer(info)]));
        }
        Ok(pushed)
    }

    /// A buffer of `bytes` that starts with as much of `data` as fits.
    fn buffer(&mut self, bytes: usize, data: &[u8]) -> Result<vk::DescriptorBufferInfo> {
        let buffer = self.buffers.push_mut(Buffer::zeroed(self.device, bytes)?);
        buffer.write(0, &data[..data.len().min(bytes)]);
        Ok(buffer.whole())
    }

    fn add_constant_buffer(&mut self, program: &Program, buffer: &ConstantBuffer) -> Result<()> {
        let (bytes, limits) = (buffer.bytes, self.device.capabilities.limits());
        let fits = bytes <= limits.max_uniform_buffer_range;
        need(fits, format_args!("uniform buffers of {bytes} bytes"))?;
        let data = program.cbufs.get(&buffer.index).map_or(&[][..], |data| data);
        let info = self.buffer(bytes as usize, data)?;
        self.descriptors.push((buffer.binding, vec![Descriptor::Buffer(info)]));
        Ok(())
    }

    fn add_storage_buffers(&mut self, program: &Program, module: &Reflection) -> Result<()> {
        let window_count = module.storage_buffers.iter().filter_map(|buffer| match buffer.source {
            StorageSource::Window(index) => Some(index + 1),
            _ => None,
        });
        let windows = window_count.max().map(|count| self.memory.windows(count)).transpose()?;
        let (windows, table) = windows.unwrap_or_default();
        for buffer in &module.storage_buffers {
            let mapped = match buffer.source {
                StorageSource::Descriptor(slot) | StorageSource::Pointer(slot) => {
                    let [low, high, size] = [0, 4, 8].map(|at| read(program, slot.plus(at)));
                    let is_sized = buffer.source == StorageSource::Descriptor(slot);
                    let size = if is_sized { size } else { u32::MAX };
                    self.memory.storage(u64::from(high) << 32 | u64::from(low), size, self.granule)
                }
                StorageSource::Window(index) => windows.get(index as usize).copied(),
                StorageSource::WindowTable => Some(self.buffer(table.len(), &table)?),
                StorageSource::TextureTable => {
                    let table = textures::table(self.case, program, &module.textures);
                    Some(self.buffer(table.len(), &table)?)
                }
                StorageSource::Plan(_) => continue,
                _ => return Err(Error::Misfit("a storage buffer has an unknown source")),
            };
            let info = match mapped {
                Some(info) => info,
                // Unlike a dummy, a null descriptor also drops writes.
                None if self.device.capabilities.null_descriptors() => {
                    vk::DescriptorBufferInfo::default().range(vk::WHOLE_SIZE)
                }
                None => self.buffer(0, &[])?,
            };
            self.descriptors.push((buffer.binding, vec![Descriptor::Buffer(info)]));
        }
        Ok(())
    }

    fn add_texture(
        &mut self,
        program: &Program,
        module: &Reflection,
        wanted: &Texture,
    ) -> Result<()> {
        let case = self.case;
        let combined = descriptor_type(wanted) == vk::DescriptorType::COMBINED_IMAGE_SAMPLER;
        let (mut elements, mut dummy) = (Vec::new(), None);
        for (texture, sampler) in textures::elements(case, program, wanted) {
            let fitting =
                case.texture(texture).and_then(|it| Some((it, fitting_format(it, wanted)?)));
            let mut descriptor = match (fitting, dummy) {
                (Some((texture, format)), _) => {
                    if texture.scaled && wanted.table_offset.is_none() {
                        let unscalable =
                            Error::Misfit("a scaled texture is needed at its guest size");
                        self.constants
                            .mark_scaled(module.host_stage(), wanted.scale_bit.ok_or(unscalable)?);
                    }
                    self.pools.view(texture, format, wanted)?
                }
                (None, Some(dummy)) => dummy,
                (None, None) => *dummy.insert(self.pools.dummy(wanted)?),
            };
            if combined && let Descriptor::Image(info) = &mut descriptor {
                let guest = fitting.and(case.sampler(sampler));
                info.sampler = self.pools.combined_sampler(guest, wanted)?;
            }
            elements.push(descriptor);
        }
        self.descriptors.push((wanted.binding, elements));
        Ok(())
    }
}

fn constants(case: &Case) -> PushConstants {
    let mut constants = PushConstants::default();
    constants.texture_scale = case.texture_scale as f32;
    if let Some(draw) = &case.draw {
        constants.alpha_reference = draw.alpha_test.map_or(0.0, |test| test.reference);
        constants.point_size = draw.point_size;
        constants.render_area = draw.size.map(|side| side as f32);
        constants.target_scale = draw.target_scale as f32;
    }
    constants
}

fn read(program: &Program, slot: CbufSlot) -> u32 {
    program.constant(slot.buffer, slot.offset)
}
