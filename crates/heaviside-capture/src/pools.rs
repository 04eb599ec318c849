//! Textures and samplers.

use std::collections::BTreeSet;

use heaviside::CompareFunction;
use heaviside_case::{Filter, MipFilter, Sampler, Texture, TextureFormat, Wrap};

use crate::reader::Reader;
use crate::{Buffer, Result};

pub(crate) fn textures(reader: &mut Reader, indices: &BTreeSet<u32>) -> Result<Vec<Texture>> {
    let mut textures = Vec::new();
    for &index in indices {
        let Some(shape) = reader.source.texture(index) else { continue };
        let format = shape.format.map_or(TextureFormat::Depth, TextureFormat::Color);
        let mut texture = Texture {
            index,
            levels: shape.levels,
            samples: shape.samples,
            rectangle: shape.is_rectangle,
            ..Texture::new(shape.texture_type, format, shape.size)
        };
        let bytes = texture.mip_chain().map(|level| level.bytes).fold(0, u64::saturating_add);
        texture.data = reader.take_all(Buffer::Texture(index), 0, bytes)?.into();
        textures.push(texture);
    }
    Ok(textures)
}

pub(crate) fn samplers(reader: &mut Reader, indices: &BTreeSet<u32>) -> Vec<Sampler> {
    let mut samplers = Vec::new();
    for &index in indices {
        let Some(words) = reader.source.sampler(index) else { continue };
        let (sampler, lost) = decode(index, words);
        if !lost.is_empty() {
            reader.note(format!("sampler {index} is captured without {}", lost.join(", ")));
        }
        samplers.push(sampler);
    }
    samplers
}

/// A sampler's descriptor as a case has it, and what that leaves out. The layout is that of `TEXSAMP`
/// in NVIDIA's open-gpu-doc.
fn decode(index: u32, words: [u32; 8]) -> (Sampler, Vec<&'static str>) {
    let bits = |word: usize, first: u32, count: u32| words[word] >> first & ((1 << count) - 1);
    let [u, v] = [0, 3].map(|first| bits(0, first, 3));
    let (magnifies, minifies) = (bits(1, 0, 3), bits(1, 4, 2));
    let sampler = Sampler {
        index,
        filter: if magnifies == 2 { Filter::Linear } else { Filter::Nearest },
        mip: match bits(1, 6, 2) {
            2 => MipFilter::Nearest,
            3 => MipFilter::Linear,
            _ => MipFilter::None,
        },
        wrap: match u {
            0 => Wrap::Repeat,
            1 => Wrap::Mirror,
            _ => Wrap::Clamp,
        },
        compare: CompareFunction::from_code(bits(0, 10, 3)).filter(|_| bits(0, 9, 1) == 1),
    };
    // Levels have eight bits of fraction, and no texture has more than 15.
    let clamps_levels = bits(2, 0, 12) != 0 || bits(2, 12, 12) < 14 << 8;
    let lost = [
        ("its border or its kind of clamp", u > 2),
        ("its own wrapping of v", u != v),
        ("its own filter for minifying", magnifies != minifies),
        ("anisotropy", bits(0, 20, 3) != 0),
        ("its bias", bits(1, 12, 13) != 0),
        ("its range of levels", sampler.mip != MipFilter::None && clamps_levels),
    ];
    (sampler, lost.into_iter().filter_map(|(what, is_lost)| is_lost.then_some(what)).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_descriptor_gives_a_sampler_and_what_that_lacks() {
        let shadow = [0o111 | 1 << 9 | 3 << 10, 2 | 2 << 4 | 3 << 6, 0xf00 << 12, 0, 0, 0, 0, 0];
        let (filter, mip, compare) =
            (Filter::Linear, MipFilter::Linear, CompareFunction::from_name("lequal"));
        assert_eq!(
            decode(5, shadow),
            (Sampler { index: 5, filter, mip, wrap: Wrap::Mirror, compare }, vec![])
        );

        let (sampler, lost) = decode(0, [0o333 | 4 << 20, 1 | 1 << 4 | 1 << 6, 0, 0, 0, 0, 0, 0]);
        assert_eq!(sampler, Sampler { mip: MipFilter::None, ..Sampler::default() });
        assert_eq!(lost, ["its border or its kind of clamp", "anisotropy"]);
    }
}
