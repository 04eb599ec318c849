//! The fixed-function state of a graphics pipeline.

use ash::vk;
use heaviside::{Features, HostProfile, NumberKind, Reflection, Stage, Traits, VertexInput};
use heaviside_case::{DepthRange, Draw, DrawTopology, TextureFormat};

use crate::error::{Error, Result, need};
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
    for attribute in &draw.attributes {
        let location = attribute.location;
        let Some(format) = vertex_format(profile, attribute.input) else { continue };
        let uses = device.format_uses(format).buffer_features;
        let usable = uses.contains(vk::FormatFeatureFlags::VERTEX_BUFFER)
            && u32::from(location) < limits.max_vertex_input_attributes;
        need(usable, format_args!("a vertex attribute {location} of {format:?}"))?;
    }
    Ok(())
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
    draw: &Draw,
) -> Result<Owned<'d, vk::RenderPass>> {
    let describe = |format| {
        vk::AttachmentDescription::default()
            .format(formats::texture_format(format))
            .samples(vk::SampleCountFlags::TYPE_1)
            .load_op(vk::AttachmentLoadOp::CLEAR)
            .stencil_load_op(vk::AttachmentLoadOp::DONT_CARE)
            .stencil_store_op(vk::AttachmentStoreOp::DONT_CARE)
            .initial_layout(image::LAYOUT)
            .final_layout(image::LAYOUT)
    };
    let attachments: Vec<_> = target_formats(draw).map(describe).collect();
    let refer = |attachment| vk::AttachmentReference { attachment, layout: image::LAYOUT };
    let references: Vec<_> = (0..attachments.len() as u32).map(refer).collect();
    let (colors, depth) = references.split_at(draw.targets.len());
    let mut subpass = vk::SubpassDescription::default().color_attachments(colors);
    if let [depth] = depth {
        subpass = subpass.depth_stencil_attachment(depth);
    }
    let subpasses = [subpass];
    let info = vk::RenderPassCreateInfo::default().attachments(&attachments).subpasses(&subpasses);
    // SAFETY: `check` bounded the targets, and every device can render to their formats.
    unsafe { device.create(&info) }
}

/// Adds the fixed-function state to `base`, which has the stages, layout and render pass.
pub(crate) fn pipeline<'d>(
    device: &'d Device,
    profile: &HostProfile,
    modules: &[Reflection],
    draw: &Draw,
    base: vk::GraphicsPipelineCreateInfo<'_>,
    cache: Option<&PipelineCache<'_>>,
) -> Result<Owned<'d, vk::Pipeline>> {
    let (bindings, attributes) = vertex_layout(profile, draw);
    let vertex_input = vk::PipelineVertexInputStateCreateInfo::default()
        .vertex_binding_descriptions(&bindings)
        .vertex_attribute_descriptions(&attributes);
    let assembly =
        vk::PipelineInputAssemblyStateCreateInfo::default().topology(topology(draw.topology));
    let tessellation = vk::PipelineTessellationStateCreateInfo::default()
        .patch_control_points(draw.patch_vertices);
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
    let rasterization = vk::PipelineRasterizationStateCreateInfo::default()
        .front_face(vk::FrontFace::CLOCKWISE)
        .line_width(1.0);
    let multisample = vk::PipelineMultisampleStateCreateInfo::default()
        .rasterization_samples(vk::SampleCountFlags::TYPE_1);
    let depth = vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(draw.depth)
        .depth_write_enable(draw.depth)
        .depth_compare_op(formats::compare_op(draw.depth_test));
    let targets = blend_states(modules, draw);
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

/// Each attribute has a buffer of its own, bound at its location.
fn vertex_layout(
    profile: &HostProfile,
    draw: &Draw,
) -> (Vec<vk::VertexInputBindingDescription>, Vec<vk::VertexInputAttributeDescription>) {
    let enabled = draw.attributes.iter().filter_map(|attribute| {
        let (format, location) =
            (vertex_format(profile, attribute.input)?, attribute.location.into());
        Some((
            vk::VertexInputBindingDescription::default()
                .binding(location)
                .stride(attribute.stride()),
            vk::VertexInputAttributeDescription { location, binding: location, format, offset: 0 },
        ))
    });
    enabled.unzip()
}

fn vertex_format(profile: &HostProfile, input: VertexInput) -> Option<vk::Format> {
    let wide = |kind| formats::color_format(formats::widest(kind));
    Some(match (input, profile.has(Features::SCALED_VERTEX_FORMATS)) {
        (VertexInput::Float, _) => wide(NumberKind::Float),
        (VertexInput::Sint, _) => wide(NumberKind::Sint),
        (VertexInput::Uint, _) => wide(NumberKind::Uint),
        (VertexInput::Sscaled, true) => vk::Format::R16G16B16A16_SSCALED,
        (VertexInput::Uscaled, true) => vk::Format::R16G16B16A16_USCALED,
        (VertexInput::Sscaled, false) => vk::Format::R16G16B16A16_SINT,
        (VertexInput::Uscaled, false) => vk::Format::R16G16B16A16_UINT,
        _ => return None,
    })
}

fn blend_states(modules: &[Reflection], draw: &Draw) -> Vec<vk::PipelineColorBlendAttachmentState> {
    let fragment = modules.iter().find(|module| module.stage == Stage::Fragment);
    let written = fragment.map_or(0, |module| module.color_mask);
    let state = |target: usize| {
        let mask = vk::ColorComponentFlags::from_raw(written >> (4 * target) & 0xf);
        let plain = vk::PipelineColorBlendAttachmentState::default().color_write_mask(mask);
        if !draw.dual_source_blend {
            return plain;
        }
        plain
            .blend_enable(true)
            .src_color_blend_factor(vk::BlendFactor::SRC1_COLOR)
            .dst_color_blend_factor(vk::BlendFactor::ONE_MINUS_SRC1_COLOR)
            .src_alpha_blend_factor(vk::BlendFactor::SRC1_ALPHA)
            .dst_alpha_blend_factor(vk::BlendFactor::ONE_MINUS_SRC1_ALPHA)
    };
    (0..draw.targets.len()).map(state).collect()
}

fn topology(topology: DrawTopology) -> vk::PrimitiveTopology {
    match topology {
        DrawTopology::Points => vk::PrimitiveTopology::POINT_LIST,
        DrawTopology::Lines => vk::PrimitiveTopology::LINE_LIST,
        DrawTopology::LineStrip => vk::PrimitiveTopology::LINE_STRIP,
        DrawTopology::Triangles => vk::PrimitiveTopology::TRIANGLE_LIST,
        DrawTopology::TriangleStrip => vk::PrimitiveTopology::TRIANGLE_STRIP,
        DrawTopology::LinesAdjacency => vk::PrimitiveTopology::LINE_LIST_WITH_ADJACENCY,
        DrawTopology::TrianglesAdjacency => vk::PrimitiveTopology::TRIANGLE_LIST_WITH_ADJACENCY,
        DrawTopology::Patches => vk::PrimitiveTopology::PATCH_LIST,
    }
}
