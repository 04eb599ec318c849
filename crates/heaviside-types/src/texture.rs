//! What a shader must know of a texture.

use crate::{Environment, NumberKind, TextureSource};

coded_enum! {
    /// The shape of a texture.
    #[non_exhaustive]
    pub enum TextureType {
        /// A row.
        D1 = 0 "1d",
        /// Layers of rows.
        D1Array = 1 "1d_array",
        /// A plane.
        D2 = 2 "2d",
        /// Layers of planes.
        D2Array = 3 "2d_array",
        /// A volume.
        D3 = 4 "3d",
        /// Six faces.
        Cube = 5 "cube",
        /// Layers of cubes.
        CubeArray = 6 "cube_array",
        /// A typed view of a buffer.
        Buffer = 7 "buffer",
        /// A plane with several samples a texel.
        D2Multisample = 8 "2d_multisample",
        /// Layers of those.
        D2MultisampleArray = 9 "2d_multisample_array",
    }
}

impl TextureType {
    /// How many coordinates name a place within a layer. A cube takes a direction.
    pub const fn coordinates(self) -> usize {
        match self {
            Self::D1 | Self::D1Array | Self::Buffer => 1,
            Self::D2 | Self::D2Array | Self::D2Multisample | Self::D2MultisampleArray => 2,
            Self::D3 | Self::Cube | Self::CubeArray => 3,
        }
    }

    /// How many sizes a layer has.
    pub const fn extents(self) -> usize {
        if self.is_cube() { 2 } else { self.coordinates() }
    }

    /// Whether it has layers.
    pub const fn is_array(self) -> bool {
        matches!(self, Self::D1Array | Self::D2Array | Self::CubeArray | Self::D2MultisampleArray)
    }

    /// Whether it is a cube or an array of them.
    pub const fn is_cube(self) -> bool {
        matches!(self, Self::Cube | Self::CubeArray)
    }

    /// Whether a texel has several samples.
    pub const fn is_multisample(self) -> bool {
        matches!(self, Self::D2Multisample | Self::D2MultisampleArray)
    }

    /// Whether it can have mip levels.
    pub const fn has_levels(self) -> bool {
        !matches!(self, Self::Buffer) && !self.is_multisample()
    }
}

/// What a set of textures has in common. Collecting several gives what they all have.
///
/// The default is that of textures about which nothing is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TextureFacts {
    /// See [`Environment::texture_type`].
    pub texture_type: Option<TextureType>,
    /// See [`Environment::texture_kinds`].
    pub kinds: NumberKinds,
    /// See [`Environment::texture_format`].
    pub format: Option<ImageFormat>,
    /// See [`Environment::texture_is_rectangle`].
    pub is_rectangle: bool,
}

impl TextureFacts {
    /// The facts with these fields.
    pub const fn new(
        texture_type: Option<TextureType>,
        kinds: NumberKinds,
        format: Option<ImageFormat>,
        is_rectangle: bool,
    ) -> Self {
        Self { texture_type, kinds, format, is_rectangle }
    }

    /// What `env` answers about `source`.
    pub fn of(source: &TextureSource, env: &dyn Environment) -> Self {
        let kinds = env.texture_kinds(source) & NumberKinds::all();
        let (format, is_rectangle) = (env.texture_format(source), env.texture_is_rectangle(source));
        Self::new(env.texture_type(source), kinds, format, is_rectangle)
    }
}

impl Default for TextureFacts {
    fn default() -> Self {
        Self::new(None, NumberKinds::FLOAT, None, false)
    }
}

impl FromIterator<Self> for TextureFacts {
    fn from_iter<I: IntoIterator<Item = Self>>(each: I) -> Self {
        let common = |a: Self, b: Self| Self {
            texture_type: a.texture_type.filter(|_| a.texture_type == b.texture_type),
            kinds: a.kinds | b.kinds,
            format: a.format.filter(|_| a.format == b.format),
            is_rectangle: a.is_rectangle && b.is_rectangle,
        };
        each.into_iter().reduce(common).unwrap_or_default()
    }
}

/// The table in which a shader looks up a texture that it picks at run time.
///
/// Only a frontend that turns on [`Switch::TextureTable`](crate::Switch::TextureTable) has to bind one.
/// It is a [storage buffer](crate::StorageSource::TextureTable) of 32-bit entries. For each texture with
/// a [`table_offset`](crate::Texture::table_offset), entry `table_offset + n` describes the guest texture
/// behind element `n`, whether or not that fits the binding. It is 0 if there is none.
pub mod texture_table {
    use super::TextureType;

    /// The bits of an entry that hold the code of the texture's type, plus one.
    pub const TYPE: u32 = 0xf;
    /// The bit of a rectangle texture.
    pub const RECTANGLE: u32 = 1 << 4;
    /// The bit of a texture that is [scaled](crate::PushConstants::texture_scale).
    pub const SCALED: u32 = 1 << 5;

    /// The entry for a texture that has neither of those bits.
    pub const fn entry(texture_type: TextureType) -> u32 {
        texture_type.code() + 1
    }
}

bitflags::bitflags! {
    /// The kinds of number that a set of textures holds.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct NumberKinds: u32 {
        /// Some hold [`NumberKind::Float`].
        const FLOAT = 1 << 0;
        /// Some hold [`NumberKind::Sint`].
        const SINT = 1 << 1;
        /// Some hold [`NumberKind::Uint`].
        const UINT = 1 << 2;
    }
}

impl From<NumberKind> for NumberKinds {
    fn from(kind: NumberKind) -> Self {
        Self::from_bits_truncate(1 << kind.code())
    }
}

macro_rules! image_formats {
    ($($variant:ident = $code:literal $text:literal $kind:ident $bits:tt,)*) => {
        coded_enum! {
            /// A format that a storage image can declare, numbered as SPIR-V's `Image Format` is.
            #[non_exhaustive]
            pub enum ImageFormat {
                $(#[doc = concat!("GLSL's `", $text, "`.")] $variant = $code $text,)*
            }
        }

        impl ImageFormat {
            /// The numbers that a shader sees.
            pub const fn kind(self) -> NumberKind {
                match self {
                    $(Self::$variant => NumberKind::$kind,)*
                }
            }

            /// The size of each channel, from the lowest. One that it lacks has none.
            pub const fn bits(self) -> [u8; 4] {
                let (sizes, mut all): (&[u8], _) = (match self { $(Self::$variant => &$bits,)* }, [0; 4]);
                all.split_at_mut(sizes.len()).0.copy_from_slice(sizes);
                all
            }

            /// The size of a texel.
            pub const fn bytes(self) -> u32 {
                let [r, g, b, a] = self.bits();
                (r + g + b + a) as u32 / 8
            }
        }
    };
}

image_formats! {
    Rgba32f = 1 "rgba32f" Float [32; 4],
    Rgba16f = 2 "rgba16f" Float [16; 4],
    R32f = 3 "r32f" Float [32; 1],
    Rgba8 = 4 "rgba8" Float [8; 4],
    Rgba8Snorm = 5 "rgba8_snorm" Float [8; 4],
    Rg32f = 6 "rg32f" Float [32; 2],
    Rg16f = 7 "rg16f" Float [16; 2],
    R11fG11fB10f = 8 "r11f_g11f_b10f" Float [11, 11, 10],
    R16f = 9 "r16f" Float [16; 1],
    Rgba16 = 10 "rgba16" Float [16; 4],
    Rgb10A2 = 11 "rgb10_a2" Float [10, 10, 10, 2],
    Rg16 = 12 "rg16" Float [16; 2],
    Rg8 = 13 "rg8" Float [8; 2],
    R16 = 14 "r16" Float [16; 1],
    R8 = 15 "r8" Float [8; 1],
    Rgba16Snorm = 16 "rgba16_snorm" Float [16; 4],
    Rg16Snorm = 17 "rg16_snorm" Float [16; 2],
    Rg8Snorm = 18 "rg8_snorm" Float [8; 2],
    R16Snorm = 19 "r16_snorm" Float [16; 1],
    R8Snorm = 20 "r8_snorm" Float [8; 1],
    Rgba32i = 21 "rgba32i" Sint [32; 4],
    Rgba16i = 22 "rgba16i" Sint [16; 4],
    Rgba8i = 23 "rgba8i" Sint [8; 4],
    R32i = 24 "r32i" Sint [32; 1],
    Rg32i = 25 "rg32i" Sint [32; 2],
    Rg16i = 26 "rg16i" Sint [16; 2],
    Rg8i = 27 "rg8i" Sint [8; 2],
    R16i = 28 "r16i" Sint [16; 1],
    R8i = 29 "r8i" Sint [8; 1],
    Rgba32ui = 30 "rgba32ui" Uint [32; 4],
    Rgba16ui = 31 "rgba16ui" Uint [16; 4],
    Rgba8ui = 32 "rgba8ui" Uint [8; 4],
    R32ui = 33 "r32ui" Uint [32; 1],
    Rgb10A2ui = 34 "rgb10_a2ui" Uint [10, 10, 10, 2],
    Rg32ui = 35 "rg32ui" Uint [32; 2],
    Rg16ui = 36 "rg16ui" Uint [16; 2],
    Rg8ui = 37 "rg8ui" Uint [8; 2],
    R16ui = 38 "r16ui" Uint [16; 1],
    R8ui = 39 "r8ui" Uint [8; 1],
}
