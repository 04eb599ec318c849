//! Saves a draw as a case, which `heaviside replay` runs with no emulator.

use heaviside::plan::DrawCall;
use heaviside::{GuestPipeline, ImageFormat, TextureType};
use heaviside_capture::{Buffer, Draw, Request, Source, TextureShape, Work};

use super::Result;
use super::guest::Gpu;

/// The guest's descriptor for this GPU's only sampler: the nearest texel of the first level, repeated.
const SAMPLER: [u32; 8] = [0, 0x51, 0, 0, 0, 0, 0, 0];

impl Source for Gpu {
    fn read(&self, buffer: Buffer, offset: u64, bytes: &mut [u8]) -> usize {
        let span = match buffer {
            Buffer::Constants(stage, index) => {
                self.registers(stage).constant_buffers[usize::from(index)]
            }
            Buffer::Attribute(location) => self.attributes[usize::from(location)],
            Buffer::Texture(index) => self.texture_pool[index as usize].texels,
            _ => return 0,
        };
        let rest = self.read(span).get(offset as usize..).unwrap_or_default();
        bytes.iter_mut().zip(rest).map(|(to, from)| *to = *from).count()
    }

    fn texture(&self, index: u32) -> Option<TextureShape> {
        let [width, height] = self.texture_pool.get(index as usize)?.size;
        Some(TextureShape::new(TextureType::D2, Some(ImageFormat::Rgba8), [width, height, 1]))
    }

    fn sampler(&self, _: u32) -> Option<[u32; 8]> {
        Some(SAMPLER)
    }
}

/// One line of a case file.
pub fn capture(name: &str, gpu: &Gpu, stages: &GuestPipeline) -> Result<String> {
    let mut call = DrawCall::default();
    (call.vertices, call.attributes) = (gpu.vertex_count, [ImageFormat::Rg32f.into(); 32]);
    let request = Request::new(name, Work::Draw(Draw::new(call, gpu.target_size).into()));
    let capture = request.capture(stages, gpu)?;
    capture.notes.iter().for_each(|note| eprintln!("{name}: {note}"));
    Ok(capture.line)
}
