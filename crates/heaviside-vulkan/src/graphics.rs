//! The fixed-function state of a graphics pipeline.

use ash::vk;
use heaviside::fixed_state::{Equation, FixedState, Target};
use heaviside::plan::Connection;
use heaviside::{CompareFunction, Features, HostProfile, Reflection, Stage, Traits};
use heaviside_case::{DepthRange, Draw, DrawTopology, TextureFormat};

use crate::error::{Error, Result, need};
use crate::fixed_state::{format, vertex_format};
use crate::owned::Owned;
use crate::{Device, PipelineCache, formats, image};

/// Checks that the modules make a pipeline for `draw`, and that the device has its state.
pub(crate) fn check(
    device: &Device,
    profile: &HostProfile,
    modules: &[Reflection],
    draw: &Draw,
) -> Result<()> {
    let has = |stage| modules.iter().any(|module| module.stage == stage);
    let patches = draw.topology == DrawTopology::Patches;
    if !has(Stage::Vertex) || has(Stage::Compute) || !modules.is_sorted_by(|a, b| a.stage < b.stage)
    {
        return Err(Error::Misfit("a draw takes a vertex module, then later stages in order"));
    }
    if has(Stage::TessControl) != patches || has(Stage::TessEval) != patches {
        return Err(Error::Misfit("Vulkan takes patches and both tessellation stages together"));
    }
    if modules.iter().any(|it| it.traits.contains(Traits::NEEDS_LAYER_STAGE))
        && !has(Stage::Geometry)
    {
        return Err(Error::Misfit("the geometry stage that sets the layer is missing"));
    }
    let (core, limits) = (&device.capabilities.core, device.capabilities.limits());
    need(!patches || core.tessellation_shader == vk::TRUE, "tessellation")?;
    need(!has(Stage::Geometry) || device.has(Features::GEOMETRY_STAGE), "geometry stages")?;
    let captures =
        [profile, device.profile()].iter().all(|it| it.has(Features::TRANSFORM_FEEDBACK));
    need(draw.feedback.is_empty() || captures, "transform feedback")?;
    need(!draw.dual_source_blend || core.dual_src_blend == vk::TRUE, "dual-source blending")?;
    need(draw.targets.len() < 2 || core.independent_blend == vk::TRUE, "separate write masks")?;
    let (targets, viewports) = (draw.targets.len() as u32, draw.viewports.len() as u32);
    need(targets <= limits.max_color_attachments, format_args!("{targets} targets"))?;
    need(viewports <= limits.max_viewports, format_args!("{viewports} viewports"))?;
    let controls_depth = device.capabilities.features.depth_clip.depth_clip_control == vk::TRUE;
    need(!converts_depth(profile, draw) || controls_depth, "depth clip control")?;
    let features = &device.capabilities.features;
    let provokes = features.provoking.provoking_vertex_last == vk::TRUE;
    need(!draw.last_vertex_provokes || provokes, "a last vertex that provokes")?;
    let restarts_lists = match patches {
        true => features.list_restart.primitive_topology_patch_list_restart,
        false => features.list_restart.primitive_topology_list_restart,
    };
    let is_list = draw.topology.connection() == Connection::List;
    need(!restarts(draw) || !is_list || restarts_lists == vk::TRUE, "restarts in lists")?;
    for attribute in &draw.attributes {
        let location = attribute.location;
        let Some(format) = vertex_format(profile, attribute) else { continue };
        let uses = device.format_uses(format).buffer_features;
        let usable = uses.contains(vk::FormatFeatureFlags::VERTEX_BUFFER)
            && u32::from(location) < limits.max_vertex_input_attributes;
        need(usable, format_args!("a vertex attribute {location} of {format:?}"))?;
    }
    Ok(())
}

fn restarts(draw: &Draw) -> bool {
    draw.indices.as_ref().is_some_and(|indices| indices.restart.is_some())
}

/// Whether the modules leave it to the pipeline to take depth from -1 to 1.
fn converts_depth(profile: &HostProfile, draw: &Draw) -> bool {
    draw.depth_range == DepthRange::MinusOneToOne && profile.has(Features::DEPTH_CLIP_CONTROL)
}

/// The formats of the colour targets, then that of the depth target.
pub(crate) fn target_formats(draw: &Draw) -> impl Iterator<Item = TextureFormat> + '_ {
    let colors = draw.targets.iter().map(|it| TextureFormat::Color(formats::widest(it.kind)));
    colors.chain(draw.depth.then_some(TextureFormat::Depth))
}

pub(crate) fn render_pass<'d>(
    device: &'d Device,
    state: &FixedState,
) -> Result<Owned<'d, vk::RenderPass>> {
    let describe = |number| {
        vk::AttachmentDescription::default()
            .format(format(number))
            .samples(vk::SampleCountFlags::from_raw(state.samples))
            .load_op(vk::AttachmentLoadOp::CLEAR)
            .stencil_load_op(vk::AttachmentLoadOp::DONT_CARE)
            .stencil_store_op(vk::AttachmentStoreOp::DONT_CARE)
            .initial_layout(image::LAYOUT)
            .final_layout(image::LAYOUT)
    };
    let mut attachments = Vec::new();
    let mut attach = |number| {
        let index = attachments.len() as u32;
        attachments.extend((number != 0).then(|| describe(number)));
        let attachment = if number == 0 { vk::ATTACHMENT_UNUSED } else { index };
        vk::AttachmentReference { attachment, layout: image::LAYOUT }
    };
    let colors = Vec::from_iter(state.targets.iter().map(|target| attach(target.format)));
    let depth = attach(state.depth_format);
    let subpass = vk::SubpassDescription::default()
        .color_attachments(&colors)
        .depth_stencil_attachment(&depth);
    let subpasses = [subpass];
    let info = vk::RenderPassCreateInfo::default().attachments(&attachments).subpasses(&subpasses);
    // SAFETY: the targets are bounded, and the device can render to their formats.
    unsafe { device.create(&info) }
}

/// Adds the fixed-function state to `base`, which has the stages, layout and render pass.
pub(crate) fn pipeline<'d>(
    device: &'d Device,
    profile: &HostProfile,
    draw: &Draw,
    state: &FixedState,
    base: vk::GraphicsPipelineCreateInfo<'_>,
    cache: Option<&PipelineCache<'_>>,
) -> Result<Owned<'d, vk::Pipeline>> {
    let (bindings, attributes) = vertex_layout(state);
    let vertex_input = vk::PipelineVertexInputStateCreateInfo::default()
        .vertex_binding_descriptions(&bindings)
        .vertex_attribute_descriptions(&attributes);
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
        .topology(vk::PrimitiveTopology::from_raw(state.topology.cast_signed()))
        .primitive_restart_enable(restarts(draw));
    let tessellation = vk::PipelineTessellationStateCreateInfo::default()
        .patch_control_points(state.patch_vertices);
    let viewport_count = draw.viewports.len().max(1) as u32;
    let mut depth_range =
        vk::PipelineViewportDepthClipControlCreateInfoEXT::default().negative_one_to_one(true);
    let mut viewports = vk::PipelineViewportStateCreateInfo::default()
        .viewport_count(viewport_count)
        .scissor_count(viewport_count);
    if converts_depth(profile, draw) {
        viewports = viewports.push_next(&mut depth_range);
    }
    let dynamic = [vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR];
    let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&dynamic);
    // A positive area in (column, row) coordinates faces front, and Vulkan calls that clockwise.
    let mut rasterization = vk::PipelineRasterizationStateCreateInfo::default()
        .front_face(vk::FrontFace::CLOCKWISE)
        .line_width(1.0);
    let mut provoking = vk::PipelineRasterizationProvokingVertexStateCreateInfoEXT::default()
        .provoking_vertex_mode(vk::ProvokingVertexModeEXT::LAST_VERTEX);
    if draw.last_vertex_provokes {
        rasterization = rasterization.push_next(&mut provoking);
    }
    let multisample = vk::PipelineMultisampleStateCreateInfo::default()
        .rasterization_samples(vk::SampleCountFlags::from_raw(state.samples));
    let depth = vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(state.depth_test.is_some())
        .depth_write_enable(state.writes_depth)
        .depth_compare_op(formats::compare_op(state.depth_test.unwrap_or(CompareFunction::Always)));
    let targets = Vec::from_iter(state.targets.iter().map(blend_state));
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&targets);
    let mut info = base
        .vertex_input_state(&vertex_input)
        .input_assembly_state(&assembly)
        .viewport_state(&viewports)
        .dynamic_state(&dynamic)
        .rasterization_state(&rasterization)
        .multisample_state(&multisample)
        .depth_stencil_state(&depth)
        .color_blend_state(&blend);
    if draw.topology == DrawTopology::Patches {
        info = info.tessellation_state(&tessellation);
    }
    // SAFETY: `check` found the state supported, and the pipeline is new.
    unsafe {
        let cache = PipelineCache::handle(cache, device);
        let created = device.raw.create_graphics_pipelines(cache, &[info], None);
        Ok(Owned::adopt(device, created.map_err(|(_, error)| error)?[0]))
    }
}

fn vertex_layout(
    state: &FixedState,
) -> (Vec<vk::VertexInputBindingDescription>, Vec<vk::VertexInputAttributeDescription>) {
    let describe = state.attributes.iter().map(|it| {
        let (location, binding, offset) = (it.location, it.buffer, it.offset);
        let input_rate = vk::VertexInputRate::from_raw(it.is_per_instance.into());
        (
            vk::VertexInputBindingDescription { binding, stride: it.stride, input_rate },
            vk::VertexInputAttributeDescription {
                location,
                binding,
                format: format(it.format),
                offset,
            },
        )
    });
    let (mut bindings, attributes): (Vec<_>, _) = describe.unzip();
    bindings.sort_by_key(|it| it.binding);
    bindings.dedup_by_key(|it| it.binding);
    (bindings, attributes)
}

fn blend_state(target: &Target) -> vk::PipelineColorBlendAttachmentState {
    let blend = target.blend.unwrap_or_default();
    let factor = |number: u32| vk::BlendFactor::from_raw(number.cast_signed());
    let operation = |it: Equation| vk::BlendOp::from_raw(it.operation.cast_signed());
    vk::PipelineColorBlendAttachmentState {
        blend_enable: target.blend.is_some().into(),
        src_color_blend_factor: factor(blend.color.source),
        dst_color_blend_factor: factor(blend.color.destination),
        color_blend_op: operation(blend.color),
        src_alpha_blend_factor: factor(blend.alpha.source),
        dst_alpha_blend_factor: factor(blend.alpha.destination),
        alpha_blend_op: operation(blend.alpha),
        color_write_mask: vk::ColorComponentFlags::from_raw(target.write_mask),
    }
}
