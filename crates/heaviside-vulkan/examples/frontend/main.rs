//! A small emulator frontend: from guest memory, through a Vulkan draw, to a PNG.
//!
//! ```sh
//! cargo run -p heaviside-vulkan --example frontend -- triangle.png
//! ```
//!
//! `docs/embedding.md` walks through it.

mod game;
mod guest;
mod host;

use std::error::Error;
use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use guest::Gpu;
use heaviside::{
    CodePart, Environment, GuestPipeline, Options, PushConstants, Shader, Stage, Translator,
};
use host::{Draw, Host, Resource};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Every module so far, with the code that it came from. An emulator would look them up by address,
/// and watch that range for writes.
struct ShaderCache {
    translator: Translator,
    modules: Vec<(Vec<u8>, Arc<Shader>)>,
}

impl ShaderCache {
    fn get(&mut self, stage: Stage, guest: &dyn Environment) -> Result<Arc<Shader>> {
        let code = guest.code(CodePart::Main, 0);
        let mut known = self.modules.iter();
        if let Some((_, shader)) =
            known.find(|(read, shader)| code.starts_with(read) && shader.holds_for(guest))
        {
            return Ok(Arc::clone(shader));
        }
        let shader = Arc::new(self.translator.translate(stage, guest)?);
        let read = &code[..shader.reflection().code.main_bytes as usize];
        self.modules.push((read.to_vec(), Arc::clone(&shader)));
        Ok(shader)
    }
}

/// Works out from the reflection what to bind, and draws. Returns the target's pixels.
fn draw(gpu: &Gpu, cache: &mut ShaderCache, host: &mut Host) -> Result<Vec<u8>> {
    let (mut shaders, mut resources) = (Vec::new(), Vec::new());
    let stages = [Stage::Vertex, Stage::Fragment].map(|stage| (stage, gpu.stage(stage)));
    let pipeline = GuestPipeline::link(stages.iter().map(|(stage, guest)| (*stage, guest as _)));
    for ((stage, linked), (_, guest)) in pipeline.stages().zip(&stages) {
        let shader = cache.get(stage, linked)?;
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
        shaders.push(shader);
    }
    let mut constants = PushConstants::default();
    constants.alpha_reference = gpu.alpha_reference;
    Ok(host.draw(&Draw {
        shaders: [&shaders[0], &shaders[1]],
        resources,
        constants,
        attributes: gpu.attributes.iter().map(|&span| gpu.read(span)).collect(),
        vertex_count: gpu.vertex_count,
        size: gpu.target_size,
    })?)
}

/// Draws the game's frame into a PNG file.
pub fn render(path: &Path) -> Result<()> {
    let (gpu, mut host) = (game::prepare_draw(), Host::open()?);
    let translator = Translator::new(host.profile.clone(), Options::default());
    let pixels = draw(&gpu, &mut ShaderCache { translator, modules: Vec::new() }, &mut host)?;

    let [width, height] = gpu.target_size;
    let mut encoder = png::Encoder::new(File::create(path)?, width, height);
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&pixels)?;
    Ok(writer.finish()?)
}

fn main() -> Result<()> {
    render(Path::new(&std::env::args_os().nth(1).ok_or("usage: frontend OUT.png")?))
}
