//! The guest's texture and sampler pools, on the host.
//!
//! A module says how it sees each texture: as which type, and with which numbers or format. A
//! texture that can be seen that way *fits*, and gets a view. Elements whose texture does not fit,
//! or is missing, share a dummy that reads zero.

use std::collections::hash_map::{Entry, HashMap};

use ash::vk::{self, ComponentSwizzle as Swizzle, ImageUsageFlags as Usage};
use heaviside::{
    CompareFunction, NumberKind, Texture as Wanted, TextureType, TextureUse, texture_table,
};
use heaviside_case::{Case, Filter, MipFilter, Program, Sampler, Texture, TextureFormat, Wrap};

use crate::buffer::Buffer;
use crate::commands::Commands;
use crate::error::{Result, need};
use crate::image::{self, CUBE_FACES, Image, View};
use crate::layout::Descriptor;
use crate::owned::Owned;
use crate::{Device, formats, multisample};

enum Store<'d> {
    Image(Image<'d>),
    Texels(Buffer<'d>),
}

impl<'d> Store<'d> {
    fn new(device: &'d Device, texture: &Texture) -> Result<Self> {
        if texture.texture_type == TextureType::Buffer {
            let (texels, limits) = (texture.size[0], device.capabilities.limits());
            need(texels <= limits.max_texel_buffer_elements, format_args!("{texels} texels"))?;
            return Ok(Self::Texels(Buffer::holding(device, &texture.data)?));
        }
        let storage = texture.format.color().map_or(Usage::empty(), |_| Usage::STORAGE);
        let image = Image::new(device, texture, Usage::SAMPLED | storage)?;
        if texture.samples > 1 {
            multisample::upload(device, texture, &image)?;
        } else {
            device.submit(|commands| {
                image.initialize(commands);
                image.upload(commands);
            })?;
        }
        Ok(Self::Image(image))
    }
}

/// Textures and samplers are made when they are first bound.
pub(crate) struct Pools<'d> {
    device: &'d Device,
    textures: HashMap<u32, Store<'d>>,
    dummies: Vec<Store<'d>>,
    samplers: HashMap<Sampler, Owned<'d, vk::Sampler>>,
    views: Views<'d>,
}

#[derive(Default)]
struct Views<'d> {
    images: Vec<Owned<'d, vk::ImageView>>,
    buffers: Vec<Owned<'d, vk::BufferView>>,
}

impl<'d> Views<'d> {
    fn add(&mut self, store: &Store<'d>, texture: &Texture, view: View) -> Result<Descriptor> {
        Ok(match store {
            Store::Image(image) => image::descriptor(**self.images.push_mut(image.view(view)?)),
            Store::Texels(buffer) => {
                let bytes = u64::from(texture.size[0]) * u64::from(texture.format.bytes());
                let view = buffer.view(formats::texture_format(view.format), bytes)?;
                Descriptor::Texels(**self.buffers.push_mut(view))
            }
        })
    }
}

/// The format in which a module can see a texture, if the texture fits.
pub(crate) fn fitting_format(texture: &Texture, wanted: &Wanted) -> Option<TextureFormat> {
    let (own, seen) = (texture.texture_type, wanted.texture_type);
    let shape_fits = formats::image_type(own) == formats::image_type(seen)
        && own.is_multisample() == seen.is_multisample()
        && (!seen.is_cube() || image::holds_cubes(texture));
    let format = match (texture.format, wanted.format) {
        (TextureFormat::Depth, _) if wanted.usage == TextureUse::Storage => None,
        (TextureFormat::Color(own), Some(seen)) => {
            (own.bytes() == seen.bytes()).then_some(TextureFormat::Color(seen))
        }
        (own, _) => (own.kind() == wanted.kind).then_some(own),
    };
    format.filter(|_| shape_fits)
}

/// The pool entries of the texture and the sampler behind each element of a binding.
pub(crate) fn elements<'a>(
    case: &'a Case,
    program: &'a Program,
    wanted: &'a Wanted,
) -> impl Iterator<Item = (u32, u32)> + 'a {
    (0..wanted.handles.count()).map(|element| {
        wanted.handles.recipe(element).map_or((element, 0), |recipe| {
            case.split_handle(recipe.evaluate(|slot| program.constant(slot.buffer, slot.offset)))
        })
    })
}

/// The bytes of a module's [`texture_table`].
pub(crate) fn table(case: &Case, program: &Program, textures: &[Wanted]) -> Vec<u8> {
    let describe = |texture: &Texture| {
        let rectangle = if texture.rectangle { texture_table::RECTANGLE } else { 0 };
        let scaled = if texture.scaled { texture_table::SCALED } else { 0 };
        texture_table::entry(texture.texture_type) | rectangle | scaled
    };
    let mut entries = Vec::new();
    for wanted in textures {
        let Some(offset) = wanted.table_offset else { continue };
        for (place, (texture, _)) in (offset as usize..).zip(elements(case, program, wanted)) {
            entries.resize(entries.len().max(place + 1), 0);
            entries[place] = case.texture(texture).map_or(0, describe);
        }
    }
    entries.into_iter().flat_map(u32::to_le_bytes).collect()
}

/// `sampled` is the swizzle of a sampled view. A storage view cannot have one.
fn view(wanted: &Wanted, format: TextureFormat, sampled: [Swizzle; 4]) -> View {
    let (usage, [r, g, b, a]) = match wanted.usage {
        TextureUse::Storage => (Usage::STORAGE, [Swizzle::IDENTITY; 4]),
        _ => (Usage::SAMPLED, sampled),
    };
    View {
        shape: wanted.texture_type,
        format,
        usage,
        components: vk::ComponentMapping { r, g, b, a },
    }
}

impl<'d> Pools<'d> {
    pub fn new(device: &'d Device) -> Self {
        let (textures, samplers) = Default::default();
        Self { device, textures, dummies: Vec::new(), samplers, views: Views::default() }
    }

    /// A view of a texture in its [`fitting_format`].
    pub fn view(
        &mut self,
        texture: &Texture,
        format: TextureFormat,
        wanted: &Wanted,
    ) -> Result<Descriptor> {
        let store = match self.textures.entry(texture.index) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(Store::new(self.device, texture)?),
        };
        let swizzle = match format {
            TextureFormat::Color(_) => [Swizzle::IDENTITY; 4],
            TextureFormat::Depth => [Swizzle::R, Swizzle::R, Swizzle::R, Swizzle::ONE],
        };
        self.views.add(store, texture, view(wanted, format, swizzle))
    }

    /// A view that reads zero.
    pub fn dummy(&mut self, wanted: &Wanted) -> Result<Descriptor> {
        let shape = wanted.texture_type;
        // A real dummy would remember what is stored to it.
        if wanted.written && self.device.capabilities.null_descriptors() {
            return Ok(match shape {
                TextureType::Buffer => Descriptor::Texels(vk::BufferView::null()),
                _ => image::descriptor(vk::ImageView::null()),
            });
        }
        let format = match wanted.format {
            None if wanted.compared => TextureFormat::Depth,
            declared => TextureFormat::Color(declared.unwrap_or(formats::widest(wanted.kind))),
        };
        let layers = if shape.is_cube() { CUBE_FACES } else { 1 };
        let samples = if shape.is_multisample() { 4 } else { 1 };
        let texture = Texture { samples, ..Texture::new(shape, format, [1, 1, layers]) };
        let store = self.dummies.push_mut(Store::new(self.device, &texture)?);
        self.views.add(store, &texture, view(wanted, format, [Swizzle::ZERO; 4]))
    }

    /// The sampler to combine with a view: `guest`, less what Vulkan forbids for that view.
    pub fn combined_sampler(
        &mut self,
        guest: Option<&Sampler>,
        wanted: &Wanted,
    ) -> Result<vk::Sampler> {
        // A comparison that never passes makes a dummy read zero.
        let missing = Sampler { compare: Some(CompareFunction::Never), ..Sampler::default() };
        let mut sampler = *guest.unwrap_or(&missing);
        sampler.compare = sampler.compare.filter(|_| wanted.compared);
        if wanted.kind != NumberKind::Float {
            sampler.filter = Filter::Nearest;
            if sampler.mip == MipFilter::Linear {
                sampler.mip = MipFilter::Nearest;
            }
        }
        self.sampler(sampler)
    }

    pub fn sampler(&mut self, sampler: Sampler) -> Result<vk::Sampler> {
        let sampler = Sampler { index: 0, ..sampler };
        Ok(match self.samplers.entry(sampler) {
            Entry::Occupied(entry) => **entry.get(),
            Entry::Vacant(entry) => {
                // SAFETY: every device has these modes.
                **entry.insert(unsafe { self.device.create(&describe(sampler)) }?)
            }
        })
    }

    /// Records a copy of a texture's texels to where [`texels`](Self::texels) finds them.
    pub fn download(&self, commands: &Commands<'_>, index: u32) {
        if let Some(Store::Image(image)) = self.textures.get(&index) {
            image.download(commands);
        }
    }

    pub fn texels<'a>(&'a self, case: &'a Case, index: u32) -> &'a [u8] {
        match self.textures.get(&index) {
            Some(Store::Image(Image { texels, .. }) | Store::Texels(texels)) => texels.bytes(),
            None => case.texture(index).map_or(&[], |unbound| &unbound.data),
        }
    }
}

fn describe(sampler: Sampler) -> vk::SamplerCreateInfo<'static> {
    let filter = match sampler.filter {
        Filter::Nearest => vk::Filter::NEAREST,
        Filter::Linear => vk::Filter::LINEAR,
    };
    // Vulkan has no mode without levels. Its specification suggests this clamp instead.
    let (mip, max_lod) = match sampler.mip {
        MipFilter::None => (vk::SamplerMipmapMode::NEAREST, 0.25),
        MipFilter::Nearest => (vk::SamplerMipmapMode::NEAREST, vk::LOD_CLAMP_NONE),
        MipFilter::Linear => (vk::SamplerMipmapMode::LINEAR, vk::LOD_CLAMP_NONE),
    };
    let wrap = match sampler.wrap {
        Wrap::Repeat => vk::SamplerAddressMode::REPEAT,
        Wrap::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
        Wrap::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
    };
    vk::SamplerCreateInfo::default()
        .mag_filter(filter)
        .min_filter(filter)
        .mipmap_mode(mip)
        .max_lod(max_lod)
        .address_mode_u(wrap)
        .address_mode_v(wrap)
        .address_mode_w(wrap)
        .compare_enable(sampler.compare.is_some())
        .compare_op(sampler.compare.map_or(vk::CompareOp::NEVER, formats::compare_op))
}
