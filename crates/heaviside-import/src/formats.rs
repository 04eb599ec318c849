//! The numberings of texture and target formats that files use.

use heaviside::{ImageFormat, NumberKind};

/// What a shader can tell of a format.
pub(crate) type Texels = (NumberKind, Option<ImageFormat>);

/// yuzu's own list. Eden's agrees with it up to the depth formats.
pub(crate) fn of_yuzu(number: u32) -> Texels {
    use ImageFormat::*;
    let format = match number {
        0..=3 => [Rgba8, Rgba8Snorm, Rgba8i, Rgba8ui][number as usize],
        7 => Rgb10A2,
        8 => Rgb10A2ui,
        12..=22 => [
            R8,
            R8Snorm,
            R8i,
            R8ui,
            Rgba16f,
            Rgba16,
            Rgba16Snorm,
            Rgba16i,
            Rgba16ui,
            R11fG11fB10f,
            Rgba32ui,
        ][number as usize - 12],
        35..=49 => [
            Rgba32f, Rgba32i, Rg32f, Rg32i, R32f, R16f, R16, R16Snorm, R16ui, R16i, Rg16, Rg16f,
            Rg16ui, Rg16i, Rg16Snorm,
        ][number as usize - 35],
        52..=56 => [Rg8, Rg8Snorm, Rg8i, Rg8ui, Rg32ui][number as usize - 52],
        58 => R32ui,
        59 => R32i,
        _ => return (NumberKind::Float, None),
    };
    (format.kind(), Some(format))
}

/// The format register of a colour target.
pub(crate) fn of_target(format: u8) -> NumberKind {
    match format {
        0xc1 | 0xc4 | 0xc8 | 0xcc | 0xd8 | 0xdc | 0xe3 | 0xec | 0xf0 | 0xf5 => NumberKind::Sint,
        0xc2 | 0xc5 | 0xc9 | 0xcd | 0xd2 | 0xd9 | 0xdd | 0xe4 | 0xed | 0xf1 | 0xf6 => {
            NumberKind::Uint
        }
        _ => NumberKind::Float,
    }
}
