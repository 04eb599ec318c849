//! What a frontend answers.

use std::fmt;

use heaviside::{ImageFormat, Stage, TextureType};

/// The data of a live draw or dispatch.
pub trait Source {
    /// Copies from `offset` of a buffer into `bytes`, which are zeros at first. Gives how many there
    /// are: fewer where the buffer ends, or memory is not mapped.
    fn read(&self, buffer: Buffer, offset: u64, bytes: &mut [u8]) -> usize;

    /// Describes an entry of the texture pool. One that is left out reads zero.
    fn texture(&self, index: u32) -> Option<TextureShape> {
        _ = index;
        None
    }

    /// The guest's descriptor (TSC) for an entry of the sampler pool. One that is left out takes the
    /// nearest texel, and clamps.
    fn sampler(&self, index: u32) -> Option<[u32; 8]> {
        _ = index;
        None
    }
}

/// Something that holds bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Buffer {
    /// A stage's constant buffer, by its hardware index.
    Constants(Stage, u8),
    /// Guest memory. The offset is an address.
    Memory,
    /// What is bound for the vertex attribute at this location.
    Attribute(u8),
    /// What is bound for the indices.
    Indices,
    /// The texels of an entry of the texture pool, in the format of its [`TextureShape`] and tightly
    /// packed: by level, then layer or slice, row, column and sample.
    Texture(u32),
}

impl fmt::Display for Buffer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Constants(stage, index) => {
                write!(f, "constant buffer {index} of the {stage} stage")
            }
            Self::Memory => f.write_str("guest memory"),
            Self::Attribute(location) => write!(f, "attribute {location}"),
            Self::Indices => f.write_str("the indices"),
            Self::Texture(index) => write!(f, "texture {index}"),
        }
    }
}

/// A texture as its shaders see it: at the guest's size, and with compression, sRGB and swizzles decoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TextureShape {
    /// Its type.
    pub texture_type: TextureType,
    /// The format of its texels, or `None` for depths as 32-bit floats.
    pub format: Option<ImageFormat>,
    /// Width, height, and depth or layers. A cube counts six layers.
    pub size: [u32; 3],
    /// Its mip levels.
    pub levels: u32,
    /// The samples of a texel.
    pub samples: u32,
    /// Whether it is sampled by texel, and not from 0 to 1.
    pub is_rectangle: bool,
}

impl TextureShape {
    /// A texture with one level and one sample.
    pub const fn new(
        texture_type: TextureType,
        format: Option<ImageFormat>,
        size: [u32; 3],
    ) -> Self {
        Self { texture_type, format, size, levels: 1, samples: 1, is_rectangle: false }
    }
}
