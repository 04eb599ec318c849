//! The targets and buffers of one draw, and its commands.

use ash::vk::{self, ImageUsageFlags as Usage};
use heaviside::{NumberKind, PlanBuffer, TextureType};
use heaviside_case::{Draw, Place, Target, Texture, TextureFormat};

use crate::buffer::Buffer;
use crate::commands::Commands;
use crate::error::{Result, need};
use crate::graphics::target_formats;
use crate::image::{Image, View};
use crate::owned::Owned;
use crate::plan::PlannedDraw;

pub(crate) struct Frame<'a> {
    draw: &'a Draw,
    pass: vk::RenderPass,
    framebuffer: Owned<'a, vk::Framebuffer>,
    /// The colour targets, then the depth target.
    targets: Vec<(Image<'a>, Owned<'a, vk::ImageView>)>,
    /// By binding.
    vertices: Vec<(u32, Buffer<'a>)>,
    /// As the guest has them in a plan, and otherwise as words that restart at their greatest.
    indices: Option<Buffer<'a>>,
    /// By binding.
    feedback: Vec<(u32, Buffer<'a>)>,
}

impl<'a> Frame<'a> {
    /// `pass` must have been made for the same targets.
    pub fn new(pass: &Owned<'a, vk::RenderPass>, draw: &'a Draw, is_planned: bool) -> Result<Self> {
        let (device, [width, height], layers) = (pass.device(), draw.host_size(), draw.layers);
        let limits = device.capabilities.limits();
        let fits = width <= limits.max_framebuffer_width
            && height <= limits.max_framebuffer_height
            && layers <= limits.max_framebuffer_layers;
        need(fits, format_args!("targets of {width} by {height} by {layers}"))?;
        let target = |format| {
            let usage = match format {
                TextureFormat::Color(_) => Usage::COLOR_ATTACHMENT,
                TextureFormat::Depth => Usage::DEPTH_STENCIL_ATTACHMENT,
            };
            let shape = TextureType::D2Array;
            let image =
                Image::new(device, &Texture::new(shape, format, [width, height, layers]), usage)?;
            let view = image.view(View { shape, format, usage, components: Default::default() })?;
            Ok((image, view))
        };
        let targets = target_formats(draw).map(target).collect::<Result<Vec<_>>>()?;
        let views: Vec<_> = targets.iter().map(|(_, view)| **view).collect();
        let info = vk::FramebufferCreateInfo::default()
            .render_pass(**pass)
            .attachments(&views)
            .width(width)
            .height(height)
            .layers(layers);
        let enabled = draw.attributes.iter().filter(|attribute| attribute.stride() > 0);
        let vertices =
            enabled.map(|it| Ok((it.location.into(), Buffer::of_words(device, &it.data)?)));
        let indices = draw.indices.as_ref().map(|indices| {
            let words = indices.iter().flat_map(|index| index.unwrap_or(u32::MAX).to_ne_bytes());
            Buffer::of_words(
                device,
                &if is_planned { indices.data.to_vec() } else { words.collect() },
            )
        });
        let captured = draw.feedback.iter();
        let feedback =
            captured.map(|it| Ok((it.buffer.into(), Buffer::zeroed(device, it.bytes as usize)?)));
        Ok(Self {
            draw,
            pass: **pass,
            // SAFETY: the views have the pass's formats and this size.
            framebuffer: unsafe { device.create(&info) }?,
            targets,
            vertices: vertices.collect::<Result<_>>()?,
            indices: indices.transpose()?,
            feedback: feedback.collect::<Result<_>>()?,
        })
    }

    /// Brings the targets into their layout.
    pub fn initialize(&self, commands: &Commands<'_>) {
        self.targets.iter().for_each(|(image, _)| image.initialize(commands));
    }

    /// Clears them, and draws with what is bound: the guest's vertices, or those that a plan has made.
    pub fn draw(&self, commands: &Commands<'_>, planned: Option<&PlannedDraw<'_>>) {
        let (draw, Commands { device, buffer }) = (self.draw, commands);
        let [width, height] = draw.host_size();
        let area = vk::Rect2D::from(vk::Extent2D { width, height });
        let depth = vk::ClearDepthStencilValue { depth: draw.depth_clear, stencil: 0 };
        let mut clears: Vec<_> = draw.targets.iter().map(clear_value).collect();
        clears.extend(draw.depth.then_some(vk::ClearValue { depth_stencil: depth }));
        let begin = vk::RenderPassBeginInfo::default()
            .render_pass(self.pass)
            .framebuffer(*self.framebuffer)
            .render_area(area)
            .clear_values(&clears);
        let viewports = viewports(draw);

        // SAFETY: the pipeline was built for this state, and a plan's dispatches have written the arguments.
        unsafe {
            device.cmd_begin_render_pass(*buffer, &begin, vk::SubpassContents::INLINE);
            device.cmd_set_viewport(*buffer, 0, &viewports);
            device.cmd_set_scissor(*buffer, 0, &vec![area; viewports.len()]);
            match planned {
                Some(planned) => {
                    device.cmd_draw_indirect(*buffer, planned.scratch.handle(), 0, 1, 0)
                }
                None => self.draw_directly(commands),
            }
            device.cmd_end_render_pass(*buffer);
        }
    }

    fn draw_directly(&self, Commands { device, buffer }: &Commands<'_>) {
        let &Draw { vertices, instances, base_vertex, base_instance, .. } = self.draw;
        let (feedback, captures) =
            (self.framebuffer.device().feedback.fp(), !self.feedback.is_empty());
        let (no_counters, no_offsets) = (std::ptr::null(), std::ptr::null());
        // SAFETY: building the pipeline proved the device to have transform feedback if the draw uses
        // it. The case's validation bounds the vertices.
        unsafe {
            for (binding, vertices) in &self.vertices {
                device.cmd_bind_vertex_buffers(*buffer, *binding, &[vertices.handle()], &[0]);
            }
            for (binding, captured) in &self.feedback {
                let bind = feedback.cmd_bind_transform_feedback_buffers_ext;
                bind(*buffer, *binding, 1, &captured.handle(), &0, &captured.whole().range);
            }
            if captures {
                (feedback.cmd_begin_transform_feedback_ext)(*buffer, 0, 0, no_counters, no_offsets);
            }
            if let Some(indices) = &self.indices {
                device.cmd_bind_index_buffer(*buffer, indices.handle(), 0, vk::IndexType::UINT32);
                let base_vertex = base_vertex.cast_signed();
                device.cmd_draw_indexed(
                    *buffer,
                    vertices,
                    instances,
                    0,
                    base_vertex,
                    base_instance,
                );
            } else {
                device.cmd_draw(*buffer, vertices, instances, base_vertex, base_instance);
            }
            if captures {
                (feedback.cmd_end_transform_feedback_ext)(*buffer, 0, 0, no_counters, no_offsets);
            }
        }
    }

    /// One of the guest's buffers, by the name that a plan has for it.
    pub fn buffer(&self, wanted: PlanBuffer) -> Option<&Buffer<'a>> {
        let (buffers, binding) = match wanted {
            PlanBuffer::Attribute(location) => (&self.vertices, location),
            PlanBuffer::Feedback(number) => (&self.feedback, number),
            PlanBuffer::Indices => return self.indices.as_ref(),
            _ => return None,
        };
        Some(&buffers.iter().find(|it| it.0 == u32::from(binding))?.1)
    }

    /// Copies them to the host.
    pub fn download(&self, commands: &Commands<'_>) {
        commands.barrier(&[]);
        self.targets.iter().for_each(|(image, _)| image.download(commands));
    }

    /// What a target or a feedback buffer holds, once the commands have run.
    pub fn contents(&self, place: Place) -> Option<&[u8]> {
        let buffer = match place {
            Place::Target(index) => &self.targets.get(index as usize)?.0.texels,
            Place::Depth => &self.targets.last()?.0.texels,
            Place::Feedback(index) => self.buffer(PlanBuffer::Feedback(index))?,
            Place::Memory(_) | Place::Texture(_) => return None,
        };
        Some(buffer.bytes())
    }
}

fn clear_value(target: &Target) -> vk::ClearValue {
    let color = match target.kind {
        NumberKind::Float => vk::ClearColorValue { float32: target.clear.map(|it| it as f32) },
        NumberKind::Sint => vk::ClearColorValue { int32: target.clear.map(|it| it as i32) },
        NumberKind::Uint => vk::ClearColorValue { uint32: target.clear.map(|it| it as u32) },
    };
    vk::ClearValue { color }
}

fn viewports(draw: &Draw) -> Vec<vk::Viewport> {
    let whole = [[0.0, 0.0, draw.size[0] as f32, draw.size[1] as f32]];
    let given = if draw.viewports.is_empty() { &whole[..] } else { &draw.viewports };
    let scaled = |guest: &[f32; 4]| {
        let [x, y, width, height] = guest.map(|length| length * draw.target_scale as f32);
        vk::Viewport { x, y, width, height, min_depth: 0.0, max_depth: 1.0 }
    };
    given.iter().map(scaled).collect()
}
