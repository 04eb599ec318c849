//! The guest's textures and samplers.

use heaviside::{CompareFunction, ImageFormat, NumberKind, TextureType};
use serde::{Deserialize, Serialize};

use crate::Bytes;
use crate::encoding::one;

/// An entry of the texture pool.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Texture {
    /// Its place in the pool.
    pub index: u32,
    /// Its shape.
    #[serde(rename = "type")]
    pub texture_type: TextureType,
    /// Its texels' format.
    pub format: TextureFormat,
    /// Width, height, and depth or layers. A cube counts six layers.
    pub size: [u32; 3],
    /// Its mip levels.
    #[serde(default = "one")]
    pub levels: u32,
    /// The samples of a texel.
    #[serde(default = "one")]
    pub samples: u32,
    /// Whether it is sampled by texel, and not from 0 to 1.
    #[serde(default)]
    pub rectangle: bool,
    /// Whether `size` is [`texture_scale`](crate::Case::texture_scale) times what the guest believes.
    #[serde(default)]
    pub scaled: bool,
    /// The texels, tightly packed: by level, then layer or slice, row, column and sample.
    pub data: Bytes,
}

/// One mip level of a [`Texture`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Level {
    /// The width, height and depth of one layer.
    pub extent: [u32; 3],
    /// The size of all its layers.
    pub bytes: u64,
}

impl Texture {
    /// Texture 0, with one level, one sample and no data yet.
    pub fn new(texture_type: TextureType, format: TextureFormat, size: [u32; 3]) -> Self {
        let (rectangle, scaled, data) = (false, false, Bytes::default());
        Self {
            index: 0,
            texture_type,
            format,
            size,
            levels: 1,
            samples: 1,
            rectangle,
            scaled,
            data,
        }
    }

    /// The layers. A volume has one.
    pub fn layers(&self) -> u32 {
        if self.texture_type == TextureType::D3 { 1 } else { self.size[2] }
    }

    /// The width, height and depth of one layer of the first level.
    pub fn extent(&self) -> [u32; 3] {
        let [width, height, depth] = self.size;
        [width, height, if self.texture_type == TextureType::D3 { depth } else { 1 }]
    }

    /// The levels, in the order of `data`.
    pub fn mip_chain(&self) -> impl Iterator<Item = Level> + '_ {
        (0..self.levels.min(u32::BITS)).map(|level| {
            let extent = self.extent().map(|side| (side >> level).max(1));
            let factors = extent.into_iter().chain([self.layers(), self.samples]);
            let bytes =
                factors.map(u64::from).fold(self.format.bytes().into(), u64::saturating_mul);
            Level { extent, bytes }
        })
    }
}

/// The format of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "&str")]
pub enum TextureFormat {
    /// A format that a storage image can have.
    Color(ImageFormat),
    /// `d32f`, which reads as (depth, depth, depth, 1).
    Depth,
}

impl TextureFormat {
    const DEPTH_NAME: &str = "d32f";

    /// The format, unless it is depth.
    pub fn color(self) -> Option<ImageFormat> {
        match self {
            Self::Color(format) => Some(format),
            Self::Depth => None,
        }
    }

    /// The numbers that a shader sees.
    pub fn kind(self) -> NumberKind {
        self.color().map_or(NumberKind::Float, ImageFormat::kind)
    }

    /// The size of a texel.
    pub fn bytes(self) -> u32 {
        self.color().map_or(4, ImageFormat::bytes)
    }
}

impl TryFrom<String> for TextureFormat {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        match ImageFormat::from_name(&name) {
            Some(format) => Ok(Self::Color(format)),
            None if name == Self::DEPTH_NAME => Ok(Self::Depth),
            None => Err(format!("unknown texture format `{name}`")),
        }
    }
}

impl From<TextureFormat> for &str {
    fn from(format: TextureFormat) -> Self {
        format.color().map_or(TextureFormat::DEPTH_NAME, ImageFormat::name)
    }
}

/// An entry of the sampler pool.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Sampler {
    /// Its place in the pool.
    pub index: u32,
    /// The filter within a level.
    pub filter: Filter,
    /// The filter between levels.
    pub mip: MipFilter,
    /// What lies beyond the edges.
    pub wrap: Wrap,
    /// The depth comparison.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compare: Option<CompareFunction>,
}

/// A filter within a level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Filter {
    /// The nearest texel.
    #[default]
    Nearest,
    /// A blend of the neighbours.
    Linear,
}

/// A filter between levels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MipFilter {
    /// The first level only.
    None,
    /// The nearest level.
    #[default]
    Nearest,
    /// A blend of two levels.
    Linear,
}

/// What lies beyond a texture's edges.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Wrap {
    /// The texture again.
    Repeat,
    /// The texels at the edge.
    #[default]
    Clamp,
    /// Its mirror image.
    Mirror,
}
