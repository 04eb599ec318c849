//! Colour targets as PNG files.

use std::fs::File;
use std::io::BufWriter;
use std::path::Path;

use anyhow::{Context, Result};
use heaviside::NumberKind;
use heaviside_case::Draw;

pub type Rgb = [u8; 3];

pub struct Picture {
    width: usize,
    /// From the top row down.
    pixels: Vec<Rgb>,
}

impl Picture {
    /// Alpha is left out, since shaders keep all sorts of things in it.
    pub fn of(draw: &Draw, kind: NumberKind, target: &[u8]) -> Self {
        let level = |channel: [u8; 4]| match kind {
            NumberKind::Float => (f32::from_le_bytes(channel) * 255.0).round() as u8,
            NumberKind::Sint => i32::from_le_bytes(channel).clamp(0, 255) as u8,
            NumberKind::Uint => u32::from_le_bytes(channel).min(255) as u8,
        };
        let pixels = target.as_chunks().0.as_chunks().0.iter();
        Self::new(draw, &Vec::from_iter(pixels.map(|&[r, g, b, _]| [r, g, b].map(level))))
    }

    /// Row 0 goes to the bottom, so that clip-space y points up, and layers follow each other upwards.
    pub fn new(draw: &Draw, pixels: &[Rgb]) -> Self {
        let width = draw.host_size()[0] as usize;
        Self { width, pixels: pixels.rchunks(width).flatten().copied().collect() }
    }

    /// With one of the same height on its right.
    pub fn beside(&self, right: &Self) -> Self {
        let rows = self.pixels.chunks(self.width).zip(right.pixels.chunks(right.width));
        let pixels = rows.flat_map(|(left, right)| left.iter().chain(right)).copied().collect();
        Self { width: self.width + right.width, pixels }
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        let write = || {
            let (width, height) = (self.width as u32, (self.pixels.len() / self.width) as u32);
            let mut encoder = png::Encoder::new(BufWriter::new(File::create(path)?), width, height);
            encoder.set_color(png::ColorType::Rgb);
            let mut writer = encoder.write_header()?;
            writer.write_image_data(self.pixels.as_flattened())?;
            anyhow::Ok(writer.finish()?)
        };
        write().with_context(|| path.display().to_string())
    }
}
