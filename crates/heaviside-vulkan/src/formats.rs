//! Vulkan's names for the translator's and the cases' enums.

use ash::vk::{self, Format};
use heaviside::{CompareFunction, ImageFormat, NumberKind, Stage, TextureType};
use heaviside_case::TextureFormat;

pub(crate) fn stage_flag(stage: Stage) -> vk::ShaderStageFlags {
    match stage {
        Stage::Vertex => vk::ShaderStageFlags::VERTEX,
        Stage::TessControl => vk::ShaderStageFlags::TESSELLATION_CONTROL,
        Stage::TessEval => vk::ShaderStageFlags::TESSELLATION_EVALUATION,
        Stage::Geometry => vk::ShaderStageFlags::GEOMETRY,
        Stage::Fragment => vk::ShaderStageFlags::FRAGMENT,
        Stage::Compute => vk::ShaderStageFlags::COMPUTE,
    }
}

pub(crate) fn compare_op(function: CompareFunction) -> vk::CompareOp {
    vk::CompareOp::from_raw(function.code() as i32)
}

/// The type of the image behind a view of this type, or `None` for a buffer.
pub(crate) fn image_type(shape: TextureType) -> Option<vk::ImageType> {
    (shape != TextureType::Buffer).then(|| match shape.extents() {
        1 => vk::ImageType::TYPE_1D,
        2 => vk::ImageType::TYPE_2D,
        _ => vk::ImageType::TYPE_3D,
    })
}

pub(crate) fn view_type(shape: TextureType) -> vk::ImageViewType {
    match (shape.coordinates(), shape.is_cube(), shape.is_array()) {
        (_, true, false) => vk::ImageViewType::CUBE,
        (_, true, true) => vk::ImageViewType::CUBE_ARRAY,
        (1, _, false) => vk::ImageViewType::TYPE_1D,
        (1, _, true) => vk::ImageViewType::TYPE_1D_ARRAY,
        (2, _, false) => vk::ImageViewType::TYPE_2D,
        (2, _, true) => vk::ImageViewType::TYPE_2D_ARRAY,
        _ => vk::ImageViewType::TYPE_3D,
    }
}

/// The format with four 32-bit channels of this kind.
pub(crate) fn widest(kind: NumberKind) -> ImageFormat {
    match kind {
        NumberKind::Float => ImageFormat::Rgba32f,
        NumberKind::Sint => ImageFormat::Rgba32i,
        NumberKind::Uint => ImageFormat::Rgba32ui,
    }
}

pub(crate) fn texture_format(format: TextureFormat) -> Format {
    format.color().map_or(Format::D32_SFLOAT, color_format)
}

/// A format that this table does not know is `UNDEFINED`, which no device supports.
pub(crate) fn color_format(format: ImageFormat) -> Format {
    match format {
        ImageFormat::Rgba32f => Format::R32G32B32A32_SFLOAT,
        ImageFormat::Rgba16f => Format::R16G16B16A16_SFLOAT,
        ImageFormat::R32f => Format::R32_SFLOAT,
        ImageFormat::Rgba8 => Format::R8G8B8A8_UNORM,
        ImageFormat::Rgba8Snorm => Format::R8G8B8A8_SNORM,
        ImageFormat::Rg32f => Format::R32G32_SFLOAT,
        ImageFormat::Rg16f => Format::R16G16_SFLOAT,
        ImageFormat::R11fG11fB10f => Format::B10G11R11_UFLOAT_PACK32,
        ImageFormat::R16f => Format::R16_SFLOAT,
        ImageFormat::Rgba16 => Format::R16G16B16A16_UNORM,
        ImageFormat::Rgb10A2 => Format::A2B10G10R10_UNORM_PACK32,
        ImageFormat::Rg16 => Format::R16G16_UNORM,
        ImageFormat::Rg8 => Format::R8G8_UNORM,
        ImageFormat::R16 => Format::R16_UNORM,
        ImageFormat::R8 => Format::R8_UNORM,
        ImageFormat::Rgba16Snorm => Format::R16G16B16A16_SNORM,
        ImageFormat::Rg16Snorm => Format::R16G16_SNORM,
        ImageFormat::Rg8Snorm => Format::R8G8_SNORM,
        ImageFormat::R16Snorm => Format::R16_SNORM,
        ImageFormat::R8Snorm => Format::R8_SNORM,
        ImageFormat::Rgba32i => Format::R32G32B32A32_SINT,
        ImageFormat::Rgba16i => Format::R16G16B16A16_SINT,
        ImageFormat::Rgba8i => Format::R8G8B8A8_SINT,
        ImageFormat::R32i => Format::R32_SINT,
        ImageFormat::Rg32i => Format::R32G32_SINT,
        ImageFormat::Rg16i => Format::R16G16_SINT,
        ImageFormat::Rg8i => Format::R8G8_SINT,
        ImageFormat::R16i => Format::R16_SINT,
        ImageFormat::R8i => Format::R8_SINT,
        ImageFormat::Rgba32ui => Format::R32G32B32A32_UINT,
        ImageFormat::Rgba16ui => Format::R16G16B16A16_UINT,
        ImageFormat::Rgba8ui => Format::R8G8B8A8_UINT,
        ImageFormat::R32ui => Format::R32_UINT,
        ImageFormat::Rgb10A2ui => Format::A2B10G10R10_UINT_PACK32,
        ImageFormat::Rg32ui => Format::R32G32_UINT,
        ImageFormat::Rg16ui => Format::R16G16_UINT,
        ImageFormat::Rg8ui => Format::R8G8_UINT,
        ImageFormat::R16ui => Format::R16_UINT,
        ImageFormat::R8ui => Format::R8_UINT,
        _ => Format::UNDEFINED,
    }
}
