//! Saves colour targets as PNG files.

use std::fs::{self, File};
use std::io::BufWriter;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use heaviside::NumberKind;
use heaviside_case::{Case, Draw, Place, Read};

use crate::names::FileNames;

/// The case with a read of each whole colour target after its own reads.
pub fn with_targets(case: &Case) -> Case {
    let whole = |from| Some(Read { from, offset: 0, length: case.bytes_at(from)? as usize });
    let mut extended = case.clone();
    extended.read.extend((0..).map(Place::Target).map_while(whole));
    extended
}

/// A folder of pictures.
pub struct Gallery {
    folder: PathBuf,
    names: FileNames,
}

impl Gallery {
    pub fn new(folder: &Path) -> Result<Self> {
        fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
        Ok(Self { folder: folder.to_owned(), names: FileNames::default() })
    }

    /// Saves the results of the reads that [`with_targets`] added.
    pub fn save(&mut self, case: &Case, targets: &[Vec<u8>]) -> Result<()> {
        let Some(draw) = &case.draw else { return Ok(()) };
        let stem = self.names.stem(&case.name);
        for (index, (target, pixels)) in draw.targets.iter().zip(targets).enumerate() {
            let path = self.folder.join(format!("{stem}.{index}.png"));
            write(&path, draw, target.kind, pixels).with_context(|| path.display().to_string())?;
        }
        Ok(())
    }
}

/// Row 0 is at the bottom, so that clip-space y points up, and layers follow each other upwards.
/// Alpha is left out, since shaders keep all sorts of things in it.
fn write(path: &Path, draw: &Draw, kind: NumberKind, pixels: &[u8]) -> Result<()> {
    let level = |&channel: &[u8; 4]| match kind {
        NumberKind::Float => (f32::from_le_bytes(channel) * 255.0).round() as u8,
        NumberKind::Sint => i32::from_le_bytes(channel).clamp(0, 255) as u8,
        NumberKind::Uint => u32::from_le_bytes(channel).min(255) as u8,
    };
    let (channels, _) = pixels.as_chunks();
    let [width, height] = draw.host_size();
    let top_down = channels.rchunks(4 * width as usize).flat_map(|row| row.chunks(4));
    let rgb: Vec<_> = top_down.flat_map(|pixel| &pixel[..3]).map(level).collect();
    let mut encoder =
        png::Encoder::new(BufWriter::new(File::create(path)?), width, height * draw.layers);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&rgb)?;
    Ok(writer.finish()?)
}
