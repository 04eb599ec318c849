//! Buffers that both the host and the device can reach.

use std::slice;

use ash::vk;
use heaviside::Features;

use crate::Device;
use crate::error::{Error, Result, need};
use crate::owned::Owned;

type Usage = vk::BufferUsageFlags;

const MAPPED: vk::MemoryPropertyFlags = vk::MemoryPropertyFlags::from_raw(
    vk::MemoryPropertyFlags::HOST_VISIBLE.as_raw()
        | vk::MemoryPropertyFlags::HOST_COHERENT.as_raw(),
);

/// A mapped, coherent buffer, which serves every use that the device has.
pub(crate) struct Buffer<'d> {
    handle: Owned<'d, vk::Buffer>,
    _memory: Owned<'d, vk::DeviceMemory>,
    mapped: *mut u8,
    length: usize,
}

impl<'d> Buffer<'d> {
    /// Vulkan has no empty buffers, and a dummy must hold the largest texel.
    const MIN_BYTES: usize = 16;

    pub fn zeroed(device: &'d Device, length: usize) -> Result<Self> {
        let length = length.max(Self::MIN_BYTES);
        let mut usage = Usage::TRANSFER_SRC
            | Usage::TRANSFER_DST
            | Usage::UNIFORM_BUFFER
            | Usage::STORAGE_BUFFER
            | Usage::UNIFORM_TEXEL_BUFFER
            | Usage::STORAGE_TEXEL_BUFFER
            | Usage::VERTEX_BUFFER
            | Usage::INDEX_BUFFER
            | Usage::INDIRECT_BUFFER;
        let mut flags = vk::MemoryAllocateFlags::empty();
        if device.has(Features::DEVICE_ADDRESSES) {
            usage |= Usage::SHADER_DEVICE_ADDRESS;
            flags |= vk::MemoryAllocateFlags::DEVICE_ADDRESS;
        }
        if device.has(Features::TRANSFORM_FEEDBACK) {
            usage |= Usage::TRANSFORM_FEEDBACK_BUFFER_EXT;
        }
        let info = vk::BufferCreateInfo::default().size(length as u64).usage(usage);
        // SAFETY: the device has each usage, and the memory is made for this buffer, so the mapping
        // has at least `length` bytes.
        unsafe {
            let handle: Owned<'_, vk::Buffer> = device.create(&info)?;
            let needs = device.raw.get_buffer_memory_requirements(*handle);
            let memory = device.allocate(needs, MAPPED, flags)?;
            device.raw.bind_buffer_memory(*handle, *memory, 0)?;
            let mapped = device.raw.map_memory(*memory, 0, vk::WHOLE_SIZE, Default::default())?;
            mapped.cast::<u8>().write_bytes(0, length);
            Ok(Self { handle, _memory: memory, mapped: mapped.cast(), length })
        }
    }

    pub fn holding(device: &'d Device, data: &[u8]) -> Result<Self> {
        let mut buffer = Self::zeroed(device, data.len())?;
        buffer.write(0, data);
        Ok(buffer)
    }

    /// The same, padded to whole words: a shader cannot read part of one.
    pub fn of_words(device: &'d Device, data: &[u8]) -> Result<Self> {
        let mut buffer = Self::zeroed(device, data.len().next_multiple_of(4))?;
        buffer.write(0, data);
        Ok(buffer)
    }

    pub fn handle(&self) -> vk::Buffer {
        *self.handle
    }

    pub fn write(&mut self, offset: usize, data: &[u8]) {
        // SAFETY: the mapping lives as long as `self`, and the device only runs within `submit`.
        let bytes = unsafe { slice::from_raw_parts_mut(self.mapped, self.length) };
        bytes[offset..][..data.len()].copy_from_slice(data);
    }

    /// The contents. Do not hold them across a submission.
    pub fn bytes(&self) -> &[u8] {
        // SAFETY: as in `write`.
        unsafe { slice::from_raw_parts(self.mapped, self.length) }
    }

    pub fn address(&self) -> Result<u64> {
        let device = self.handle.device();
        need(device.has(Features::DEVICE_ADDRESSES), "buffer device addresses")?;
        let info = vk::BufferDeviceAddressInfo::default().buffer(self.handle());
        // SAFETY: with that feature, every buffer is made to have an address.
        Ok(unsafe { (device.buffer_address)(device.raw.handle(), &info) })
    }

    pub fn whole(&self) -> vk::DescriptorBufferInfo {
        vk::DescriptorBufferInfo::default().buffer(self.handle()).range(self.length as u64)
    }

    /// The first `bytes` as a texel buffer.
    pub fn view(&self, format: vk::Format, bytes: u64) -> Result<Owned<'d, vk::BufferView>> {
        assert!(bytes <= self.length as u64);
        let info =
            vk::BufferViewCreateInfo::default().buffer(self.handle()).format(format).range(bytes);
        let device = self.handle.device();
        let both = vk::FormatFeatureFlags::UNIFORM_TEXEL_BUFFER
            | vk::FormatFeatureFlags::STORAGE_TEXEL_BUFFER;
        let usable = device.format_uses(format).buffer_features.contains(both);
        need(usable, format_args!("texel buffers of {format:?}"))?;
        // SAFETY: the range and the format are checked above.
        unsafe { device.create(&info) }
    }
}

impl Device {
    /// Whether buffers lie in the device's own memory. Otherwise it reads them over the bus.
    pub fn holds_buffers(&self) -> bool {
        let types = self.capabilities.memory.memory_types_as_slice();
        let own = MAPPED | vk::MemoryPropertyFlags::DEVICE_LOCAL;
        !memory_types(types, u32::MAX, own).is_empty()
    }

    pub(crate) fn allocate(
        &self,
        needs: vk::MemoryRequirements,
        properties: vk::MemoryPropertyFlags,
        flags: vk::MemoryAllocateFlags,
    ) -> Result<Owned<'_, vk::DeviceMemory>> {
        let types = self.capabilities.memory.memory_types_as_slice();
        let mut outcome = Err(Error::Unsupported(format!("{properties:?} memory")));
        for index in memory_types(types, needs.memory_type_bits, properties) {
            let mut flags = vk::MemoryAllocateFlagsInfo::default().flags(flags);
            let info = vk::MemoryAllocateInfo::default()
                .allocation_size(needs.size)
                .memory_type_index(index)
                .push_next(&mut flags);
            // SAFETY: the device listed this type.
            outcome = unsafe { self.create(&info) };
            // The part of a GPU's own memory that can be mapped may be small.
            if !matches!(outcome, Err(Error::Vulkan(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY))) {
                break;
            }
        }
        outcome
    }
}

/// The `allowed` types that have `properties`. The device's own come first, since it reaches any
/// other over the bus.
fn memory_types(
    types: &[vk::MemoryType],
    allowed: u32,
    properties: vk::MemoryPropertyFlags,
) -> Vec<u32> {
    let flags = |index: u32| types[index as usize].property_flags;
    let fits = |&index: &u32| allowed >> index & 1 != 0 && flags(index).contains(properties);
    let mut indices: Vec<_> = (0..types.len() as u32).filter(fits).collect();
    indices.sort_by_key(|&index| !flags(index).contains(vk::MemoryPropertyFlags::DEVICE_LOCAL));
    indices
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_devices_own_memory_comes_first() {
        type Flags = vk::MemoryPropertyFlags;
        let (local, mapped) = (Flags::DEVICE_LOCAL, Flags::HOST_VISIBLE);
        // A discrete GPU lists its types in this order.
        let types = [Flags::empty(), local, mapped, local | mapped]
            .map(|flags| vk::MemoryType::default().property_flags(flags));
        assert_eq!(memory_types(&types, 0b1111, Flags::empty()), [1, 3, 0, 2]);
        assert_eq!(memory_types(&types, 0b1111, mapped), [3, 2]);
        assert_eq!(memory_types(&types, 0b0111, mapped), [2]);
    }
}
