//! The descriptors of textures, images and samplers.

use heaviside_ir::{TextureId, Value};
use heaviside_types::{
    BindingScheme, Differences, Features, ImageFormat, NumberKind, ResourceKind, SamplerPool,
    Texture, TextureHandles, TextureType, TextureUse,
};
use spirv::StorageClass::UniformConstant;
use spirv::{Decoration, Dim, Op as Spv};

use crate::assembler::Id;
use crate::bindings::Bindings;
use crate::capabilities::Need;
use crate::sweep::Sweep;
use crate::types::{FLOAT, SINT, UINT};

#[derive(Debug, Default)]
pub struct Textures {
    /// By [`TextureId`].
    pub entries: Vec<Entry>,
    samplers: Descriptor,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Entry {
    pub descriptor: Descriptor,
    /// The image's type. It differs from the descriptor's if that has a sampler too.
    pub image: Id,
    pub read: bool,
    pub written: bool,
}

/// A variable that holds one descriptor, or an array of them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Descriptor {
    variable: Id,
    /// The type of one.
    pub ty: Id,
    /// The type of a pointer to one, if the variable is an array.
    element: Id,
}

/// An id that stands for a descriptor, and whether it must be marked as differing between threads.
#[derive(Clone, Copy, Debug)]
pub struct Reached {
    pub id: Id,
    pub divergent: bool,
}

impl Textures {
    pub fn reset(&mut self, count: usize) {
        let Self { entries, samplers } = self;
        entries.clear();
        entries.resize(count, Entry::default());
        *samplers = Descriptor::default();
    }
}

/// The type of one component of a texel.
pub const fn texel_type(kind: NumberKind) -> Id {
    match kind {
        NumberKind::Float => FLOAT,
        NumberKind::Sint => SINT,
        NumberKind::Uint => UINT,
    }
}

const fn is_extended(format: ImageFormat) -> bool {
    use ImageFormat::*;
    !matches!(format, Rgba32f | Rgba16f | R32f | Rgba8 | Rgba8Snorm)
        && !matches!(format, Rgba32i | Rgba16i | Rgba8i | R32i)
        && !matches!(format, Rgba32ui | Rgba16ui | Rgba8ui | R32ui)
}

impl Sweep<'_> {
    /// The entry of a texture, which is declared on its first use.
    pub fn texture(&mut self, id: TextureId, texture: &Texture) -> Entry {
        let place = usize::from(id.0);
        if self.textures.entries[place].image == 0 {
            let image = self.image_type(texture);
            let combined = texture.usage == TextureUse::Sampled
                && texture.texture_type != TextureType::Buffer
                && !matches!(texture.handles, TextureHandles::Pool { .. });
            let ty =
                if combined { self.asm.unique(Spv::TypeSampledImage, &[image]) } else { image };
            let single = matches!(texture.handles, TextureHandles::One(_));
            let descriptor = self.descriptor(ty, (!single).then(|| texture.handles.count()));
            self.textures.entries[place] = Entry { descriptor, image, ..Entry::default() };
        }
        self.textures.entries[place]
    }

    fn image_type(&mut self, texture: &Texture) -> Id {
        let (shape, storage) = (texture.texture_type, texture.usage == TextureUse::Storage);
        let (dim, needs) = match shape {
            TextureType::D1 | TextureType::D1Array => {
                (Dim::Dim1D, [Need::Sampled1D, Need::Image1D])
            }
            TextureType::Buffer => (Dim::DimBuffer, [Need::SampledBuffer, Need::ImageBuffer]),
            TextureType::D3 => (Dim::Dim3D, [Need::Shader; 2]),
            TextureType::Cube => (Dim::DimCube, [Need::Shader; 2]),
            TextureType::CubeArray => {
                (Dim::DimCube, [Need::SampledCubeArray, Need::ImageCubeArray])
            }
            _ => (Dim::Dim2D, [Need::Shader; 2]),
        };
        self.asm.need(needs[usize::from(storage)]);
        if storage && shape.is_multisample() {
            self.asm.need(Need::StorageImageMultisample);
            if shape.is_array() {
                self.asm.need(Need::ImageMSArray);
            }
        }
        let format = texture.format.filter(|_| storage);
        if format.is_some_and(is_extended) {
            self.asm.need(Need::StorageImageExtendedFormats);
        }
        let operands = [
            texel_type(texture.kind),
            dim as u32,
            texture.compared.into(),
            shape.is_array().into(),
            shape.is_multisample().into(),
            1 + u32::from(storage),
            format.map_or(0, ImageFormat::code),
        ];
        self.asm.unique(Spv::TypeImage, &operands)
    }

    fn descriptor(&mut self, ty: Id, count: Option<u32>) -> Descriptor {
        let variable = self.asm.id();
        let (whole, element) = match count {
            Some(count) => (self.asm.array(ty, count), self.asm.pointer(UniformConstant, ty)),
            None => (ty, 0),
        };
        self.asm.variable(variable, UniformConstant, whole);
        Descriptor { variable, ty, element }
    }

    /// A pointer to one of a texture's descriptors, or with no texture to a sampler.
    pub fn reach(
        &mut self,
        descriptor: Descriptor,
        texture: Option<&Texture>,
        index: Option<Value>,
    ) -> Reached {
        if descriptor.element == 0 {
            return Reached { id: descriptor.variable, divergent: false };
        }
        let dynamic = index.is_some_and(|index| self.function.constant(index).is_none());
        let divergent = dynamic && self.profile.has(Features::DESCRIPTOR_INDEXING);
        let storage = texture.is_some_and(|texture| texture.usage == TextureUse::Storage);
        let buffer = texture.is_some_and(|texture| texture.texture_type == TextureType::Buffer);
        let [any_index, divergent_index] = match (storage, buffer) {
            (false, false) => {
                [Need::SampledImageArrayDynamicIndexing, Need::SampledImageArrayNonUniformIndexing]
            }
            (true, false) => {
                [Need::StorageImageArrayDynamicIndexing, Need::StorageImageArrayNonUniformIndexing]
            }
            (false, true) => [
                Need::UniformTexelBufferArrayDynamicIndexing,
                Need::UniformTexelBufferArrayNonUniformIndexing,
            ],
            (true, true) => [
                Need::StorageTexelBufferArrayDynamicIndexing,
                Need::StorageTexelBufferArrayNonUniformIndexing,
            ],
        };
        if dynamic {
            self.asm.need(any_index);
        }
        if divergent {
            self.asm.need(Need::ShaderNonUniform);
            self.asm.need(divergent_index);
        } else if dynamic {
            self.reflection.differences |= Differences::NON_UNIFORM_INDEX;
        }
        let index = match index {
            Some(index) => self.int(index),
            None => self.asm.uint(0),
        };
        let array = Reached { id: descriptor.variable, divergent };
        self.derive(Spv::AccessChain, descriptor.element, array, &[index])
    }

    /// Applies an instruction to a descriptor. Vulkan wants divergence marked on each step.
    pub fn derive(&mut self, op: Spv, ty: Id, from: Reached, operands: &[Id]) -> Reached {
        let id = self.asm.id();
        self.asm.code.put_list(op, [ty, id, from.id], operands);
        if from.divergent {
            self.asm.decorate(id, Decoration::NonUniform, []);
        }
        Reached { id, ..from }
    }

    /// Combines an image of type `ty` with an element of the sampler pool.
    pub fn combine(&mut self, image: Reached, ty: Id, index: Value) -> Reached {
        if self.textures.samplers.variable == 0 {
            let sampler = self.asm.declare(Spv::TypeSampler, &[]);
            self.textures.samplers = self.descriptor(sampler, Some(self.sampler_count()));
        }
        let pointer = self.reach(self.textures.samplers, None, Some(index));
        let sampler = self.derive(Spv::Load, self.textures.samplers.ty, pointer, &[]);
        let combined = self.asm.unique(Spv::TypeSampledImage, &[ty]);
        let image = Reached { divergent: image.divergent || sampler.divergent, ..image };
        self.derive(Spv::SampledImage, combined, image, &[sampler.id])
    }

    fn sampler_count(&self) -> u32 {
        self.interface.sampler_pool.max(1)
    }

    /// The kinds of texture and the sampler pool, in the runs in which they are numbered and listed.
    pub fn texture_order(&self) -> &'static [&'static [ResourceKind]] {
        use ResourceKind::*;
        match self.layout.scheme {
            BindingScheme::Yuzu => {
                &[&[TexelBuffer], &[ImageBuffer], &[Texture], &[SamplerPool], &[Image]]
            }
            _ => &[&[TexelBuffer, Texture], &[SamplerPool], &[ImageBuffer, Image]],
        }
    }

    pub fn declare_textures(&mut self, bindings: &mut Bindings) {
        let count = self.textures.entries.iter().filter(|entry| entry.image != 0).count();
        if count == 0 {
            return;
        }
        self.reflection.textures.reserve_exact(count);
        for &kinds in self.texture_order() {
            if kinds != [ResourceKind::SamplerPool] {
                self.bind_textures(bindings, kinds);
            } else if self.textures.samplers.variable != 0 {
                let binding = bindings.take(ResourceKind::SamplerPool, self.sampler_count());
                self.asm.bind(self.textures.samplers.variable, binding);
                self.reflection.sampler_pool =
                    Some(SamplerPool::new(binding, self.sampler_count()));
            }
        }
    }

    fn bind_textures(&mut self, bindings: &mut Bindings, kinds: &[ResourceKind]) {
        let textures = self.textures.entries.iter().zip(&self.module.textures);
        for (number, (entry, texture)) in textures.enumerate() {
            if entry.image == 0 || !kinds.contains(&texture.resource_kind()) {
                continue;
            }
            let storage = texture.usage == TextureUse::Storage;
            let (variable, mut texture) = (entry.descriptor.variable, texture.clone());
            texture.binding = bindings.take(texture.resource_kind(), texture.handles.count());
            (texture.read, texture.written) = (entry.read, entry.written);
            self.asm.bind(variable, texture.binding);
            self.reflection.textures.push(texture);
            if storage {
                let decorations = [
                    (Decoration::Aliased, true),
                    (Decoration::NonReadable, !entry.read),
                    (Decoration::NonWritable, !entry.written),
                    (Decoration::Coherent, self.coherence.has_image(number)),
                ];
                for (decoration, _) in decorations.into_iter().filter(|(_, applies)| *applies) {
                    self.asm.decorate(variable, decoration, []);
                }
            }
        }
    }
}
