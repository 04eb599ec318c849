//! Fills an image that has several samples, which no Vulkan copy can.
//!
//! A small compute shader does it, seeing the texels as unsigned integers of the same size:
//!
//! ```text
//! texel = ((z * groups.y + y) * groups.x + x) * samples + sample
//! image[x, y, z][sample] = texels[texel]
//! ```

use ash::vk;
use heaviside::{Binding, ImageFormat, TextureType};
use heaviside_case::{Texture, TextureFormat};
use rspirv::binary::Assemble;
use rspirv::dr::{self, Builder, Operand};
use rspirv::spirv::{self, BuiltIn, Capability, Decoration, Dim, StorageClass, Word};

use crate::error::{Error, Result, need};
use crate::image::{self, Image, View};
use crate::layout::{Descriptor, Layout, Slot};
use crate::pipeline::{compute_pipeline, shader_module, stage_info};
use crate::{Device, formats};

const SOURCE: Binding = Binding { set: 0, binding: 0 };
const DESTINATION: Binding = Binding { set: 0, binding: 1 };

pub(crate) fn upload(device: &Device, texture: &Texture, image: &Image<'_>) -> Result<()> {
    use ImageFormat::{R8ui, R16ui, R32ui, Rg32ui, Rgba32ui};
    let core = &device.capabilities.core;
    let stores =
        core.shader_storage_image_multisample & core.shader_storage_image_write_without_format;
    need(stores == vk::TRUE, "stores to multisample images")?;
    let size = texture.format.color().map(ImageFormat::bytes);
    let raw =
        [R8ui, R16ui, R32ui, Rg32ui, Rgba32ui].into_iter().find(|raw| Some(raw.bytes()) == size);
    let raw = raw.ok_or_else(|| Error::Unsupported("stores to multisample depth images".into()))?;

    let stage = vk::ShaderStageFlags::COMPUTE;
    let slot = |binding, kind| Slot { binding, kind, count: 1, stage };
    let slots = vec![
        slot(SOURCE, vk::DescriptorType::UNIFORM_TEXEL_BUFFER),
        slot(DESTINATION, vk::DescriptorType::STORAGE_IMAGE),
    ];
    let layout = Layout::new(device, slots)?;
    let words = copy_shader(texture.samples).expect("the shader is well formed");
    let module = shader_module(device, &words)?;
    let pipeline = compute_pipeline(&layout, stage_info(stage, &module), None)?;

    let source = image.texels.view(formats::color_format(raw), image.texels.whole().range)?;
    let destination = image.view(View {
        shape: TextureType::D2MultisampleArray,
        format: TextureFormat::Color(raw),
        usage: vk::ImageUsageFlags::STORAGE,
        components: vk::ComponentMapping::default(),
    })?;
    let sets = layout.fill(&[
        (SOURCE, vec![Descriptor::Texels(*source)]),
        (DESTINATION, vec![image::descriptor(*destination)]),
    ])?;
    device.submit(|commands| {
        image.initialize(commands);
        let pipeline = (vk::PipelineBindPoint::COMPUTE, *pipeline);
        layout.bind(commands, pipeline, &sets, &[0; _]);
        let [width, height, layers] = texture.size;
        // SAFETY: all is bound, and a device's largest image is smaller than its largest dispatch.
        unsafe { commands.device.cmd_dispatch(commands.buffer, width, height, layers) }
    })
}

fn variable(b: &mut Builder, class: StorageClass, of: Word) -> Word {
    let pointer = b.type_pointer(None, class, of);
    b.variable(pointer, None, class, None)
}

fn copy_shader(samples: u32) -> std::result::Result<Vec<u32>, dr::Error> {
    let mut b = Builder::new();
    b.set_version(1, 3);
    b.capability(Capability::Shader);
    b.capability(Capability::SampledBuffer);
    b.capability(Capability::StorageImageMultisample);
    b.capability(Capability::ImageMSArray);
    b.capability(Capability::StorageImageWriteWithoutFormat);
    b.memory_model(spirv::AddressingModel::Logical, spirv::MemoryModel::GLSL450);
    let (void, uint) = (b.type_void(), b.type_int(32, 0));
    let (uint3, uint4) = (b.type_vector(uint, 3), b.type_vector(uint, 4));
    let unknown = spirv::ImageFormat::Unknown;
    let source = b.type_image(uint, Dim::DimBuffer, 0, 0, 0, 1, unknown, None);
    let destination = b.type_image(uint, Dim::Dim2D, 0, 1, 1, 2, unknown, None);
    let images = [(source, SOURCE), (destination, DESTINATION)].map(|(image, place)| {
        let id = variable(&mut b, StorageClass::UniformConstant, image);
        b.decorate(id, Decoration::DescriptorSet, [Operand::LiteralBit32(place.set)]);
        b.decorate(id, Decoration::Binding, [Operand::LiteralBit32(place.binding)]);
        id
    });
    b.decorate(images[1], Decoration::NonReadable, []);
    let inputs = [BuiltIn::WorkgroupId, BuiltIn::NumWorkgroups].map(|built_in| {
        let id = variable(&mut b, StorageClass::Input, uint3);
        b.decorate(id, Decoration::BuiltIn, [Operand::BuiltIn(built_in)]);
        id
    });
    let numbers: Vec<_> = (0..=samples).map(|number| b.constant_bit32(uint, number)).collect();

    let signature = b.type_function(void, []);
    let main = b.begin_function(void, None, spirv::FunctionControl::NONE, signature)?;
    b.begin_block(None)?;
    let place = b.load(uint3, None, inputs[0], None, [])?;
    let size = b.load(uint3, None, inputs[1], None, [])?;
    let source = b.load(source, None, images[0], None, [])?;
    let destination = b.load(destination, None, images[1], None, [])?;
    let mut pixel = b.composite_extract(uint, None, place, [2])?;
    for axis in [1, 0] {
        let side = b.composite_extract(uint, None, size, [axis])?;
        let along = b.composite_extract(uint, None, place, [axis])?;
        let before = b.i_mul(uint, None, pixel, side)?;
        pixel = b.i_add(uint, None, before, along)?;
    }
    let first = b.i_mul(uint, None, pixel, numbers[samples as usize])?;
    for &sample in &numbers[..samples as usize] {
        let index = b.i_add(uint, None, first, sample)?;
        let texel = b.image_fetch(uint4, None, source, index, None, [])?;
        let operands = Some(spirv::ImageOperands::SAMPLE);
        b.image_write(destination, place, texel, operands, [Operand::IdRef(sample)])?;
    }
    b.ret()?;
    b.end_function()?;
    b.entry_point(spirv::ExecutionModel::GLCompute, main, "main", inputs);
    b.execution_mode(main, spirv::ExecutionMode::LocalSize, [1, 1, 1]);
    Ok(b.module().assemble())
}
