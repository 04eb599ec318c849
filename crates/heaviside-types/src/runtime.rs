//! Where a frontend keeps the values that change from draw to draw.

use crate::{Binding, PushConstants};

coded_enum! {
    /// A value that a module may read at run time. Some are other forms of the same.
    #[non_exhaustive]
    pub enum RuntimeValue {
        /// [`PushConstants::page_table`], in two words.
        PageTable = 0 "page_table",
        /// [`PushConstants::alpha_reference`]. With no place, it is compiled in.
        AlphaReference = 1 "alpha_reference",
        /// [`PushConstants::point_size`]. With no place, it is compiled in.
        PointSize = 2 "point_size",
        /// [`PushConstants::render_area`], in two floats.
        RenderArea = 3 "render_area",
        /// 2 over each of those. Stages before the rasterizer prefer it.
        PixelSize = 4 "pixel_size",
        /// [`PushConstants::target_scale`].
        TargetScale = 5 "target_scale",
        /// 1 over that.
        InverseTargetScale = 6 "inverse_target_scale",
        /// [`PushConstants::texture_scale`]. With no place, it is compiled in.
        TextureScale = 7 "texture_scale",
        /// For each stage, 128 bits that [mark](PushConstants::mark_scaled) scaled textures.
        StageScaleBits = 8 "stage_scale_bits",
        /// 128 bits that mark scaled textures, by their order in the pipeline. Texel buffers do not count.
        TextureScaleBits = 9 "texture_scale_bits",
        /// 64 such bits for storage images.
        ImageScaleBits = 10 "image_scale_bits",
        /// The scale of each of a stage's textures, by their order in the reflection: 72 floats that
        /// are 16 bytes apart. Signs are ignored. Tessellation and geometry stages have none.
        TextureScales = 11 "texture_scales",
        /// An integer: how many of those belong to the fragment stage. The vertex stage's follow them.
        FragmentScaleCount = 12 "fragment_scale_count",
    }
}

/// Where each [`RuntimeValue`] lies. A module that needs one which has no place, in any form, is
/// refused.
///
/// ```
/// # use heaviside_types::{Binding, RuntimeLayout, RuntimeValue};
/// let layout = RuntimeLayout::empty(Some(Binding { set: 1, binding: 0 }))
///     .with(RuntimeValue::RenderArea, 16)
///     .with(RuntimeValue::TargetScale, 24);
/// assert_eq!(layout.offset(RuntimeValue::PointSize), None);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct RuntimeLayout {
    /// The uniform buffer that holds them, or `None` for push constants.
    pub buffer: Option<Binding>,
    /// By code, with room for later values, since saved settings hold this array.
    offsets: [u16; 24],
    /// How many textures and images the stages before this one have.
    #[doc(hidden)]
    pub earlier_textures: [u16; 2],
}

const NOWHERE: u16 = u16::MAX;

impl RuntimeLayout {
    /// The block of [`PushConstants`], which is the default.
    pub const PUSH_CONSTANTS: Self = Self::empty(None)
        .with(RuntimeValue::PageTable, PushConstants::PAGE_TABLE)
        .with(RuntimeValue::AlphaReference, PushConstants::ALPHA_REFERENCE)
        .with(RuntimeValue::PointSize, PushConstants::POINT_SIZE)
        .with(RuntimeValue::RenderArea, PushConstants::RENDER_AREA)
        .with(RuntimeValue::TargetScale, PushConstants::TARGET_SCALE)
        .with(RuntimeValue::TextureScale, PushConstants::TEXTURE_SCALE)
        .with(RuntimeValue::StageScaleBits, PushConstants::scaled_textures(crate::Stage::Vertex));

    /// yuzu's push constants, in which the render area does lie over the bits of textures. yuzu has
    /// no page table: its place is in the unused end of the range.
    pub const YUZU: Self = Self::empty(None)
        .with(RuntimeValue::RenderArea, 0)
        .with(RuntimeValue::TextureScaleBits, 0)
        .with(RuntimeValue::ImageScaleBits, 16)
        .with(RuntimeValue::InverseTargetScale, 24)
        .with(RuntimeValue::PageTable, 32);

    /// Ryujinx's `SupportBuffer`. Ryujinx has no page table: its place is in the padding of the first row.
    pub const RYUJINX: Self = Self::empty(Some(Binding { set: 0, binding: 0 }))
        .with(RuntimeValue::PageTable, 8)
        .with(RuntimeValue::PixelSize, 144)
        .with(RuntimeValue::RenderArea, 160)
        .with(RuntimeValue::FragmentScaleCount, 176)
        .with(RuntimeValue::TargetScale, 192)
        .with(RuntimeValue::TextureScales, 208);

    /// A layout with no values yet, in a uniform buffer or in push constants.
    pub const fn empty(buffer: Option<Binding>) -> Self {
        Self { buffer, offsets: [NOWHERE; _], earlier_textures: [0; 2] }
    }

    /// The same with `value` at an offset in bytes, which must be a multiple of four.
    #[must_use]
    pub const fn with(mut self, value: RuntimeValue, offset: u16) -> Self {
        self.offsets[value as usize] = offset;
        self
    }

    /// The offset of `value`, if it has a place.
    pub const fn offset(&self, value: RuntimeValue) -> Option<u16> {
        match self.offsets[value as usize] {
            NOWHERE => None,
            offset => Some(offset),
        }
    }
}

impl Default for RuntimeLayout {
    fn default() -> Self {
        Self::PUSH_CONSTANTS
    }
}
