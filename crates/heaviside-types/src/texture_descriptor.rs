//! The guest's 32-byte texture descriptor, an entry of the texture pool (TIC).

use crate::{ImageFormat, NumberKind, TextureFacts, TextureType};

const RED: u32 = 2;

const fn bits(word: u32, first: u32, count: u32) -> u32 {
    word >> first & ((1 << count) - 1)
}

/// The numbers that a component's type gives, and the suffix of formats with it in GLSL.
const fn component(word: u32, index: u32) -> (NumberKind, &'static str) {
    match bits(word, 7 + 3 * index, 3) {
        1 | 5 => (NumberKind::Float, "_snorm"),
        3 => (NumberKind::Sint, "i"),
        4 => (NumberKind::Uint, "ui"),
        7 => (NumberKind::Float, "f"),
        _ => (NumberKind::Float, ""),
    }
}

impl ImageFormat {
    /// What the first word of a texture descriptor says of its texels.
    #[doc(hidden)]
    pub fn of_descriptor(word: u32, is_srgb: bool) -> (NumberKind, Option<Self>) {
        let (kind, suffix) = component(word, 0);
        let layout = match bits(word, 0, 7) {
            0x01 => "rgba32",
            0x03 => "rgba16",
            0x04 => "rg32",
            0x08 => "rgba8",
            0x09 => "rgb10_a2",
            0x0c => "rg16",
            0x0f => "r32",
            0x18 => "rg8",
            0x1b => "r16",
            0x1d => "r8",
            0x21 => "r11f_g11f_b10",
            // Depth and stencil differ in kind, and the source of x says which is sampled.
            0x05 | 0x0d | 0x0e | 0x29..=0x3e => {
                let sampled = bits(word, 19, 3).checked_sub(RED).filter(|&index| index < 4);
                return (sampled.map_or(NumberKind::Float, |it| component(word, it).0), None);
            }
            _ => return (kind, None),
        };
        let mut formats = Self::ALL.iter().copied().filter(|_| !is_srgb);
        (kind, formats.find(|it| it.name().strip_prefix(layout) == Some(suffix)))
    }
}

impl TextureFacts {
    /// Decodes an entry of the guest's texture pool, or gives `None` if it is empty.
    ///
    /// ```
    /// # use heaviside_types::{CbufSlot, HandleRecipe, ImageFormat, TextureFacts, TextureSource};
    /// # let source = TextureSource::Recipe { recipe: HandleRecipe::word(CbufSlot::new(2, 0)), count: 1 };
    /// # let (read_word, pool) = (|_| 0, [[0x58d2_4908, 0, 0, 0, 1 << 23, 1 << 31, 0, 0]]);
    /// let entry = |handle: heaviside_types::Handle| *pool.get(handle.texture() as usize).unwrap_or(&[0; 8]);
    /// let handles = source.handles(read_word).into_iter().flatten();
    /// let facts: TextureFacts = handles.map(entry).filter_map(TextureFacts::of_descriptor).collect();
    /// assert_eq!((facts.format, facts.is_rectangle), (Some(ImageFormat::Rgba8), false));
    /// ```
    pub fn of_descriptor(words: [u32; 8]) -> Option<Self> {
        use TextureType::*;
        if bits(words[0], 0, 7) == 0 {
            return None;
        }
        // The last but one is a plane without levels.
        let types = [D1, D2, D3, Cube, D1Array, D2Array, Buffer, D2, CubeArray];
        let texture_type = match (types.get(bits(words[4], 23, 4) as usize), bits(words[7], 8, 4)) {
            (Some(D2), 1..) => Some(D2Multisample),
            (Some(D2Array), 1..) => Some(D2MultisampleArray),
            (single, _) => single.copied(),
        };
        let (kind, format) = ImageFormat::of_descriptor(words[0], bits(words[4], 22, 1) == 1);
        let is_rectangle = texture_type == Some(D2) && bits(words[5], 31, 1) == 0;
        Some(Self::new(texture_type, kind.into(), format, is_rectangle))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::NumberKinds;

    /// `types` has three bits for each component, from red on.
    fn decode(
        layout: u32,
        types: u32,
        x_source: u32,
        [fifth, sixth, last]: [u32; 3],
    ) -> Option<TextureFacts> {
        TextureFacts::of_descriptor([
            layout | types << 7 | x_source << 19,
            0,
            0,
            0,
            fifth,
            sixth,
            0,
            last,
        ])
    }

    #[test]
    fn a_descriptor_gives_its_type_kind_and_format() {
        use {ImageFormat::*, NumberKinds as K, TextureType::*};
        let facts = |ty, kinds, format, rectangle| {
            Some(TextureFacts::new(Some(ty), kinds, format, rectangle))
        };
        let (plane, normalized) = (1 << 23, 1 << 31);
        assert_eq!(decode(0, 0, 0, [0; 3]), None);
        assert_eq!(decode(0x0f, 3, 2, [6 << 23, 0, 0]), facts(Buffer, K::SINT, Some(R32i), false));
        assert_eq!(decode(0x03, 7, 2, [7 << 23, 0, 0]), facts(D2, K::FLOAT, Some(Rgba16f), true));
        let srgb = decode(0x08, 2, 2, [5 << 23 | 1 << 22, normalized, 2 << 8]);
        assert_eq!(srgb, facts(D2MultisampleArray, K::FLOAT, None, false));
        // Red is the stencil, and green the depth.
        for (x_source, kinds) in [(2, K::UINT), (3, K::FLOAT)] {
            assert_eq!(
                decode(0x29, 0o24, x_source, [plane, normalized, 0]),
                facts(D2, kinds, None, false)
            );
        }
    }
}
