//! Images: the textures of a case, and the targets of its draw.
//!
//! An image stays in the general layout. Beside it lies a buffer with its texels as the case lays
//! them out, through which they are uploaded and read back.

use ash::vk;
use heaviside::TextureType;
use heaviside_case::{Texture, TextureFormat};

use crate::buffer::Buffer;
use crate::commands::Commands;
use crate::error::{Error, Result, need};
use crate::layout::Descriptor;
use crate::owned::Owned;
use crate::{Device, formats};

pub(crate) const LAYOUT: vk::ImageLayout = vk::ImageLayout::GENERAL;
pub(crate) const CUBE_FACES: u32 = 6;

/// One way to see an image, from its first layer and level on.
#[derive(Clone, Copy)]
pub(crate) struct View {
    pub shape: TextureType,
    pub format: TextureFormat,
    pub usage: vk::ImageUsageFlags,
    pub components: vk::ComponentMapping,
}

pub(crate) struct Image<'d> {
    handle: Owned<'d, vk::Image>,
    _memory: Owned<'d, vk::DeviceMemory>,
    whole: vk::ImageSubresourceRange,
    levels: Vec<vk::BufferImageCopy>,
    pub texels: Buffer<'d>,
}

/// Whether the layers of a texture can be seen as cubes.
pub(crate) fn holds_cubes(texture: &Texture) -> bool {
    let [width, height, _] = texture.size;
    let square = texture.texture_type.extents() == 2 && width == height;
    square && texture.layers() >= CUBE_FACES && texture.samples == 1
}

impl<'d> Image<'d> {
    /// An image for a valid texture that is not a buffer. Its data may be left out, for zeros.
    pub fn new(device: &'d Device, texture: &Texture, usage: vk::ImageUsageFlags) -> Result<Self> {
        let info = describe(texture, usage)?;
        check_support(device, &info)?;
        let whole = vk::ImageSubresourceRange::default()
            .aspect_mask(match texture.format {
                TextureFormat::Color(_) => vk::ImageAspectFlags::COLOR,
                TextureFormat::Depth => vk::ImageAspectFlags::DEPTH,
            })
            .level_count(texture.levels)
            .layer_count(texture.layers());
        let mut bytes = 0;
        let mut levels = Vec::new();
        for (number, level) in (0..).zip(texture.mip_chain()) {
            let layers = vk::ImageSubresourceLayers::default()
                .aspect_mask(whole.aspect_mask)
                .mip_level(number)
                .layer_count(whole.layer_count);
            let copy = vk::BufferImageCopy::default().buffer_offset(bytes);
            levels.push(copy.image_subresource(layers).image_extent(extent(level.extent)));
            bytes += level.bytes;
        }
        let mut texels = Buffer::zeroed(device, bytes as usize)?;
        texels.write(0, &texture.data);
        // SAFETY: the device supports the image, and the memory is made for it.
        unsafe {
            let handle: Owned<'_, vk::Image> = device.create(&info)?;
            let needs = device.raw.get_image_memory_requirements(*handle);
            let memory = device.allocate(needs, Default::default(), Default::default())?;
            device.raw.bind_image_memory(*handle, *memory, 0)?;
            Ok(Self { handle, _memory: memory, whole, levels, texels })
        }
    }

    /// The caller checks that the view's shape and format suit the image.
    pub fn view(&self, view: View) -> Result<Owned<'d, vk::ImageView>> {
        let device = self.handle.device();
        let format = formats::texture_format(view.format);
        let storage = view.usage == vk::ImageUsageFlags::STORAGE;
        let uses = device.format_uses(format).optimal_tiling_features;
        let usable = !storage || uses.contains(vk::FormatFeatureFlags::STORAGE_IMAGE);
        need(usable, format_args!("storage images of {format:?}"))?;
        let mut range = self.whole;
        let unit = if view.shape.is_cube() { CUBE_FACES } else { 1 };
        range.layer_count =
            if view.shape.is_array() { range.layer_count / unit * unit } else { unit };
        if storage {
            range.level_count = 1;
        }
        let mut usage = vk::ImageViewUsageCreateInfo::default().usage(view.usage);
        let info = vk::ImageViewCreateInfo::default()
            .image(*self.handle)
            .view_type(formats::view_type(view.shape))
            .format(format)
            .components(view.components)
            .subresource_range(range)
            .push_next(&mut usage);
        // SAFETY: the range lies within the image, and colour images have mutable formats.
        unsafe { device.create(&info) }
    }

    /// Brings a new image into its layout.
    pub fn initialize(&self, commands: &Commands<'_>) {
        commands.barrier(&[vk::ImageMemoryBarrier::default()
            .dst_access_mask(vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE)
            .new_layout(LAYOUT)
            .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .image(*self.handle)
            .subresource_range(self.whole)]);
    }

    /// Copies `texels` into an image with one sample.
    pub fn upload(&self, commands: &Commands<'_>) {
        let Commands { device, buffer } = *commands;
        let texels = self.texels.handle();
        // SAFETY: `texels` was sized from the same regions.
        unsafe {
            device.cmd_copy_buffer_to_image(buffer, texels, *self.handle, LAYOUT, &self.levels)
        }
    }

    /// The reverse of [`upload`](Self::upload).
    pub fn download(&self, commands: &Commands<'_>) {
        let Commands { device, buffer } = *commands;
        let texels = self.texels.handle();
        // SAFETY: as in `upload`.
        unsafe {
            device.cmd_copy_image_to_buffer(buffer, *self.handle, LAYOUT, texels, &self.levels)
        }
    }
}

pub(crate) fn descriptor(view: vk::ImageView) -> Descriptor {
    Descriptor::Image(vk::DescriptorImageInfo::default().image_view(view).image_layout(LAYOUT))
}

fn extent([width, height, depth]: [u32; 3]) -> vk::Extent3D {
    vk::Extent3D { width, height, depth }
}

fn describe(texture: &Texture, usage: vk::ImageUsageFlags) -> Result<vk::ImageCreateInfo<'static>> {
    let image_type = formats::image_type(texture.texture_type);
    let mut flags = vk::ImageCreateFlags::empty();
    if usage.contains(vk::ImageUsageFlags::STORAGE) {
        flags |= vk::ImageCreateFlags::MUTABLE_FORMAT | vk::ImageCreateFlags::EXTENDED_USAGE;
    }
    if holds_cubes(texture) {
        flags |= vk::ImageCreateFlags::CUBE_COMPATIBLE;
    }
    Ok(vk::ImageCreateInfo::default()
        .flags(flags)
        .image_type(image_type.ok_or(Error::Misfit("a buffer is used as an image"))?)
        .format(formats::texture_format(texture.format))
        .extent(extent(texture.extent()))
        .mip_levels(texture.levels)
        .array_layers(texture.layers())
        .samples(vk::SampleCountFlags::from_raw(texture.samples))
        .usage(usage | vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST))
}

fn check_support(device: &Device, info: &vk::ImageCreateInfo<'_>) -> Result<()> {
    let vk::ImageCreateInfo { format, image_type, tiling, usage, flags, extent, samples, .. } =
        *info;
    // SAFETY: the physical device belongs to the instance.
    let most = unsafe {
        let (instance, physical) = (&device.instance.raw, device.physical);
        instance.get_physical_device_image_format_properties(
            physical, format, image_type, tiling, usage, flags,
        )
    };
    let supported = most.is_ok_and(|most| {
        extent.width <= most.max_extent.width
            && extent.height <= most.max_extent.height
            && extent.depth <= most.max_extent.depth
            && info.mip_levels <= most.max_mip_levels
            && info.array_layers <= most.max_array_layers
            && most.sample_counts.contains(samples)
    });
    let (layers, samples) = (info.array_layers, samples.as_raw());
    let size = format_args!("{extent:?}, {layers} layers and {samples} samples");
    need(supported, format_args!("{image_type:?} images of {format:?} with {size}"))
}
