//! The block of run-time values, filled as a frontend with the modules' layout would.

use heaviside::{PushConstants, Reflection, ResourceKind, RuntimeValue, Stage};

use crate::error::{Error, Result};

const ROW_BYTES: usize = 16;

/// Each word that a module reads, by its place. Values may share a place, but not in one draw.
#[derive(Default)]
struct Block(Vec<Option<u32>>);

impl Block {
    fn put(&mut self, offset: usize, words: &[u32]) -> Result<()> {
        self.0.resize(self.0.len().max(offset / 4 + words.len()), None);
        let mut places = self.0[offset / 4..].iter_mut().zip(words);
        match places.all(|(place, &word)| *place.get_or_insert(word) == word) {
            true => Ok(()),
            false => Err(Error::Misfit("two run-time values lie in one place")),
        }
    }
}

/// The bytes that `modules`, which are in stage order, read for `values`.
pub(crate) fn block(modules: &[Reflection], values: &PushConstants) -> Result<Vec<u8>> {
    let (mut block, pushed) = (Block::default(), values.to_bytes());
    let bits = |module: &Reflection| {
        let (row, _) =
            pushed[PushConstants::scaled_textures(module.host_stage()).into()..].as_chunks();
        u128::from_le_bytes(row[0])
    };
    let is_scaled = |module, bit: Option<u8>| bit.is_some_and(|bit| bits(module) >> bit & 1 != 0);
    let marks = |kind| {
        let all =
            modules.iter().flat_map(|it| it.textures.iter().map(move |texture| (it, texture)));
        let places = all.filter(|(_, texture)| texture.resource_kind() == kind).zip(0..u128::BITS);
        let scaled = places.filter(|((module, texture), _)| is_scaled(module, texture.scale_bit));
        let marks: u128 = scaled.map(|(_, place)| 1 << place).sum();
        [0, 32, 64, 96].map(|first| (marks >> first) as u32)
    };
    let fragment = modules.iter().find(|module| module.stage == Stage::Fragment);
    let fragment_count = fragment.map_or(0, |module| module.textures.len());
    for (module, placed) in
        modules.iter().flat_map(|it| it.runtime_values.iter().map(move |v| (it, v)))
    {
        let at = usize::from(placed.offset);
        match placed.value {
            RuntimeValue::PageTable => {
                block.put(at, &[values.page_table as u32, (values.page_table >> 32) as u32])
            }
            RuntimeValue::AlphaReference => block.put(at, &[values.alpha_reference.to_bits()]),
            RuntimeValue::PointSize => block.put(at, &[values.point_size.to_bits()]),
            RuntimeValue::RenderArea => block.put(at, &values.render_area.map(f32::to_bits)),
            RuntimeValue::PixelSize => {
                block.put(at, &values.render_area.map(|it| (2.0 / it).to_bits()))
            }
            RuntimeValue::TargetScale => block.put(at, &[values.target_scale.to_bits()]),
            RuntimeValue::InverseTargetScale => {
                block.put(at, &[values.target_scale.recip().to_bits()])
            }
            RuntimeValue::TextureScale => block.put(at, &[values.texture_scale.to_bits()]),
            RuntimeValue::StageScaleBits => {
                let (words, _) =
                    pushed[PushConstants::scaled_textures(Stage::Vertex).into()..].as_chunks();
                block.put(at, &Vec::from_iter(words.iter().copied().map(u32::from_le_bytes)))
            }
            RuntimeValue::TextureScaleBits => block.put(at, &marks(ResourceKind::Texture)),
            RuntimeValue::ImageScaleBits => block.put(at, &marks(ResourceKind::Image)[..2]),
            RuntimeValue::FragmentScaleCount => block.put(at, &[fragment_count as u32]),
            RuntimeValue::TextureScales => {
                let first = if module.host_stage() == Stage::Vertex { fragment_count } else { 0 };
                (first..).zip(&module.textures).try_for_each(|(place, texture)| {
                    let scale = if is_scaled(module, texture.scale_bit) {
                        values.texture_scale
                    } else {
                        1.0
                    };
                    block.put(at + ROW_BYTES * place, &[scale.to_bits()])
                })
            }
            _ => Err(Error::Misfit("a run-time value is unknown")),
        }?;
    }
    Ok(block.0.into_iter().flat_map(|word| word.unwrap_or(0).to_le_bytes()).collect())
}
