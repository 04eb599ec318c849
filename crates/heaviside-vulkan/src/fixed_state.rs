//! The state of a graphics pipeline that no shader can tell: that of a case, or an emulator's own.

use ash::vk::{self, FormatFeatureFlags as Use};
use heaviside::fixed_state::{Blend, Equation, FixedState, Target, VertexAttribute};
use heaviside::{Features, HostProfile, Reflection, Stage, VertexInput};
use heaviside_case::{Draw, DrawTopology, TextureFormat};

use crate::error::{Result, need};
use crate::{Device, formats};

/// From a scaled format to the integer one of the same layout.
const SCALED_TO_INTEGER: u32 = 2;

pub(crate) fn format(number: u32) -> vk::Format {
    vk::Format::from_raw(number.cast_signed())
}

fn number(format: vk::Format) -> u32 {
    format.as_raw().cast_unsigned()
}

/// The components of a target that the modules write.
fn written(modules: &[Reflection], target: usize) -> u32 {
    let fragment = modules.iter().find(|module| module.stage == Stage::Fragment);
    fragment.and_then(|module| module.color_mask.checked_shr(4 * target as u32)).unwrap_or(0) & 0xf
}

/// In a case, each attribute has a buffer of its own, bound at its location.
pub(crate) fn of_draw(profile: &HostProfile, modules: &[Reflection], draw: &Draw) -> FixedState {
    use vk::BlendFactor as Factor;
    let attributes = draw.attributes.iter().filter_map(|attribute| {
        let (format, location) = (vertex_format(profile, attribute)?, attribute.location.into());
        let (format, stride) = (number(format), attribute.stride());
        let is_per_instance = attribute.per_instance;
        Some(VertexAttribute {
            location,
            format,
            buffer: location,
            stride,
            is_per_instance,
            ..Default::default()
        })
    });
    let mix = |factors: [Factor; 2]| {
        let [source, destination] = factors.map(|it| it.as_raw().cast_unsigned());
        Equation { source, destination, ..Equation::default() }
    };
    let blend = draw.dual_source_blend.then(|| Blend {
        color: mix([Factor::SRC1_COLOR, Factor::ONE_MINUS_SRC1_COLOR]),
        alpha: mix([Factor::SRC1_ALPHA, Factor::ONE_MINUS_SRC1_ALPHA]),
    });
    let targets = draw.targets.iter().enumerate().map(|(index, target)| {
        let format = number(formats::color_format(formats::widest(target.kind)));
        Target { format, write_mask: written(modules, index), blend }
    });
    let depth_format = number(formats::texture_format(TextureFormat::Depth));
    FixedState {
        topology: topology(draw.topology).as_raw().cast_unsigned(),
        patch_vertices: draw.patch_vertices,
        samples: 1,
        attributes: attributes.collect(),
        targets: targets.collect(),
        depth_format: if draw.depth { depth_format } else { 0 },
        depth_test: draw.depth.then_some(draw.depth_test),
        writes_depth: draw.depth,
    }
}

/// An emulator's state, made valid for the modules and the device as the emulator itself would.
/// `draw` agrees with the modules, and stands in for what the state leaves open.
pub(crate) fn fit(
    device: &Device,
    profile: &HostProfile,
    modules: &[Reflection],
    draw: &Draw,
    real: &FixedState,
) -> Result<FixedState> {
    let (limits, mut state) = (device.capabilities.limits(), of_draw(profile, modules, draw));
    let can = |number, wanted| {
        device.format_uses(format(number)).optimal_tiling_features.contains(wanted)
    };
    let is_planned = modules.iter().any(|module| module.step.is_some());
    if !is_planned && primitive(real.topology) == primitive(state.topology) {
        state.topology = real.topology;
    }
    if draw.topology == DrawTopology::Patches && real.patch_vertices > 0 {
        let count = real.patch_vertices;
        need(count <= limits.max_tessellation_patch_size, format_args!("patches of {count}"))?;
        state.patch_vertices = count;
    }
    state.attributes = attributes(device, profile, draw, real).unwrap_or(state.attributes);

    let count = real.targets.len();
    need(count <= limits.max_color_attachments as usize, format_args!("{count} targets"))?;
    need(count < 2 || device.capabilities.core.independent_blend == vk::TRUE, "separate blending")?;
    state.targets.clone_from(&real.targets);
    for (index, target) in state.targets.iter_mut().enumerate() {
        let is_usable = target.format == 0 || can(target.format, Use::COLOR_ATTACHMENT);
        need(is_usable, format_args!("targets of {:?}", format(target.format)))?;
        target.write_mask &= written(modules, index);
        target.blend.take_if(|blend| {
            !can(target.format, Use::COLOR_ATTACHMENT_BLEND)
                || blend.is_dual_source() && !(draw.dual_source_blend && index == 0)
        });
    }
    // Every device has one of these two.
    let substitutes = [vk::Format::D24_UNORM_S8_UINT, vk::Format::D32_SFLOAT_S8_UINT].map(number);
    let mut choices = [real.depth_format].into_iter().chain(substitutes);
    state.depth_format =
        choices.find(|&it| it == 0 || can(it, Use::DEPTH_STENCIL_ATTACHMENT)).unwrap_or(0);
    (state.depth_test, state.writes_depth) = (real.depth_test, real.writes_depth);

    state.samples = real.samples.max(1);
    let offered = limits.framebuffer_color_sample_counts & limits.framebuffer_depth_sample_counts;
    let is_offered = state.samples.is_power_of_two() && offered.as_raw() & state.samples != 0;
    need(is_offered, format_args!("{} samples", state.samples))?;
    Ok(state)
}

/// The real form of each attribute that is read, if the state has them all and the device takes them.
fn attributes(
    device: &Device,
    profile: &HostProfile,
    draw: &Draw,
    real: &FixedState,
) -> Option<Vec<VertexAttribute>> {
    let limits = device.capabilities.limits();
    let find = |read: &heaviside_case::VertexAttribute| {
        let mut it = *real
            .attributes
            .iter()
            .find(|it| it.location == u32::from(read.location) && it.format != 0)?;
        if is_scaled(read.input) && !profile.has(Features::SCALED_VERTEX_FORMATS) {
            it.format += SCALED_TO_INTEGER;
        }
        let fits =
            device.format_uses(format(it.format)).buffer_features.contains(Use::VERTEX_BUFFER)
                && it.buffer < limits.max_vertex_input_bindings
                && it.offset <= limits.max_vertex_input_attribute_offset
                && it.stride <= limits.max_vertex_input_binding_stride;
        fits.then_some(it)
    };
    draw.attributes.iter().map(find).collect()
}

fn is_scaled(input: VertexInput) -> bool {
    matches!(input, VertexInput::Sscaled | VertexInput::Uscaled)
}

pub(crate) fn vertex_format(
    profile: &HostProfile,
    attribute: &heaviside_case::VertexAttribute,
) -> Option<vk::Format> {
    let stored = formats::color_format(attribute.element()?);
    let host_scales = is_scaled(attribute.input) && profile.has(Features::SCALED_VERTEX_FORMATS);
    Some(if host_scales { format(number(stored) - SCALED_TO_INTEGER) } else { stored })
}

/// The list of the primitives that a topology makes.
fn primitive(topology: u32) -> vk::PrimitiveTopology {
    use vk::PrimitiveTopology as T;
    match T::from_raw(topology.cast_signed()) {
        T::LINE_STRIP => T::LINE_LIST,
        T::TRIANGLE_STRIP | T::TRIANGLE_FAN => T::TRIANGLE_LIST,
        T::LINE_STRIP_WITH_ADJACENCY => T::LINE_LIST_WITH_ADJACENCY,
        T::TRIANGLE_STRIP_WITH_ADJACENCY => T::TRIANGLE_LIST_WITH_ADJACENCY,
        list => list,
    }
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
        DrawTopology::TriangleFan => vk::PrimitiveTopology::TRIANGLE_FAN,
        DrawTopology::LineStripAdjacency => vk::PrimitiveTopology::LINE_STRIP_WITH_ADJACENCY,
        DrawTopology::TriangleStripAdjacency => {
            vk::PrimitiveTopology::TRIANGLE_STRIP_WITH_ADJACENCY
        }
    }
}
