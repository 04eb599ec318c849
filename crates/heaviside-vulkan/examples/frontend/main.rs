//! A small emulator frontend: from guest memory, through a Vulkan draw, to a PNG.
//!
//! ```sh
//! cargo run -p heaviside-vulkan --example frontend -- triangle.png
//! ```
//!
//! It keeps a cache in `triangle.cache`, so in a second run no frame waits for a pipeline.
//! It also captures its last two draws in `triangle.jsonl`. `docs/embedding.md` walks through it.

mod capture;
mod compiler;
mod game;
mod guest;
mod host;
mod pipelines;

use std::error::Error;
use std::fs::{self, File};
use std::path::Path;
use std::time::{Duration, Instant};

use guest::Gpu;
use heaviside::{GuestPipeline, PushConstants, Stage};
use heaviside_cache::Progress;
use host::{Draw, Host, Resource};
use pipelines::Pipelines;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Works out from the reflection what to bind, and draws. Returns the target's pixels.
fn draw(
    gpu: &Gpu,
    linked: &GuestPipeline,
    pipelines: &mut Pipelines,
    host: &mut Host,
) -> Result<Vec<u8>> {
    let (built, mut resources) = (pipelines.get(linked, gpu.fixed_state())?, Vec::new());
    for shader in &built.modules.shaders {
        let guest = gpu.stage(shader.reflection().stage);
        for buffer in &shader.reflection().constant_buffers {
            let mut data = guest.constant_buffer(buffer.index).to_vec();
            data.resize(buffer.bytes as usize, 0);
            resources.push((buffer.binding, Resource::Uniforms(data)));
        }
        for texture in &shader.reflection().textures {
            let recipe = texture.handles.recipe(0).ok_or("this frontend binds no whole pools")?;
            let handle = recipe.evaluate(|slot| guest.word(slot));
            let header =
                gpu.texture_pool.get(handle.texture() as usize).ok_or("no such texture")?;
            resources
                .push((texture.binding, Resource::Texture(header.size, gpu.read(header.texels))));
        }
    }
    let mut constants = PushConstants::default();
    constants.alpha_reference = gpu.alpha_reference;
    Ok(host.draw(&Draw {
        pipeline: &built.pipeline,
        resources,
        constants,
        attributes: gpu.attributes.iter().map(|&span| gpu.read(span)).collect(),
        vertex_count: gpu.vertex_count,
        size: gpu.target_size,
    })?)
}

/// Draws the game's frames, and the last into a PNG file. Returns what the warm-up did, and how many
/// frames waited for a pipeline.
pub fn play(path: &Path) -> Result<(Progress, usize)> {
    let (mut host, start) = (Host::open()?, Instant::now());
    let mut pipelines = Pipelines::open(&path.with_extension("cache"), &host)?;
    let warmed = pipelines.warm_up()?;
    let (count, translated) = (warmed.done(), warmed.translated);
    println!(
        "start-up: {:.1?}, for {count} pipelines, {translated} of them translated",
        start.elapsed()
    );

    let (mut picture, mut cases, start) = (None, String::new(), Instant::now());
    for (gpu, name) in game::frames() {
        let stages = [Stage::Vertex, Stage::Fragment].map(|stage| (stage, gpu.stage(stage)));
        let linked = GuestPipeline::link(stages.iter().map(|(stage, guest)| (*stage, guest as _)));
        cases.extend(name.map(|name| capture::capture(name, &gpu, &linked)).transpose()?);
        picture = Some((gpu.target_size, draw(&gpu, &linked, &mut pipelines, &mut host)?));
    }
    let (stalls, stalled) = (pipelines.stalls.len(), pipelines.stalls.iter().sum::<Duration>());
    println!(
        "frames: {:.1?}, {stalled:.1?} of that to translate and build {stalls} pipelines",
        start.elapsed()
    );
    pipelines.close()?;
    fs::write(path.with_extension("jsonl"), cases)?;

    let ([width, height], pixels) = picture.ok_or("the game has no frame")?;
    let mut encoder = png::Encoder::new(File::create(path)?, width, height);
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&pixels)?;
    writer.finish()?;
    Ok((warmed, stalls))
}

fn main() -> Result<()> {
    play(Path::new(&std::env::args_os().nth(1).ok_or("usage: frontend OUT.png")?)).map(drop)
}
