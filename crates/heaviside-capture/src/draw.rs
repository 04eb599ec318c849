//! The fixed-function state of a draw.

use heaviside::plan::{Connection, DrawCall};
use heaviside::{
    Attribute, AttributeMask, CompareFunction, Environment, GuestPipeline, Shader, Stage, Switch,
    Topology, VertexInput,
};
use heaviside_case::{
    self as case, AlphaTest, DepthRange, DrawTopology, FeedbackBuffer, Target, Tessellation,
};

use crate::agreement::reads_attribute;
use crate::reader::Reader;
use crate::{Error, Result, vertices};

/// What a draw has besides the state that its stages answer with. Targets start as zeros, and nothing
/// is blended or culled.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Draw {
    /// Its counts, and where its indices and attributes lie.
    pub call: DrawCall,
    /// The primitives that its vertices make, unless they make patches.
    pub topology: Topology,
    /// The vertices of a patch.
    pub patch_vertices: u32,
    /// The width and height of the targets, in guest pixels.
    pub size: [u32; 2],
    /// The layers of each target.
    pub layers: u32,
    /// Each viewport's x, y, width and height. Without any, one covers the targets.
    pub viewports: Vec<[f32; 4]>,
    /// The test against a depth target, if there is one.
    pub depth: Option<DepthTest>,
}

/// A depth target that holds one value at first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DepthTest {
    /// That value.
    pub clear: f32,
    /// How a fragment's depth must compare with the target's.
    pub compare: CompareFunction,
}

impl Draw {
    /// Triangles, to targets of this size with one layer and no depth.
    pub fn new(call: DrawCall, size: [u32; 2]) -> Self {
        let (topology, viewports) = (Topology::Triangles, Vec::new());
        Self { call, topology, patch_vertices: 0, size, layers: 1, viewports, depth: None }
    }

    pub(crate) fn take(
        &self,
        reader: &mut Reader,
        guest: &GuestPipeline,
        shaders: &[Shader],
    ) -> Result<case::Draw> {
        let stage = |wanted| {
            let mut stages = guest.stages().zip(shaders);
            stages.find_map(|((stage, state), shader)| (stage == wanted).then_some((state, shader)))
        };
        let (vertex, vertex_shader) =
            stage(Stage::Vertex).ok_or(Error::Invalid("a draw needs a vertex stage".into()))?;
        let before_rasterizer = guest.stages().filter(|it| it.0 != Stage::Fragment);
        let last = before_rasterizer.last().map_or(vertex, |it| it.1);
        let is_on = |switch| guest.stages().any(|(_, state)| state.switch(switch));
        let tessellation = stage(Stage::TessEval).map(|(state, _)| Tessellation {
            domain: state.tess_domain(),
            spacing: state.tess_spacing(),
            clockwise: state.switch(Switch::TessClockwise),
        });
        let exclusions = stage(Stage::Geometry).map(|(state, _)| state.passthrough_exclusions());
        let (call, usual) = (&self.call, case::Draw::default());
        let mut draw = case::Draw {
            topology: tessellation.map_or(self.primitives(), |_| DrawTopology::Patches),
            quads_split: is_on(Switch::QuadsSplit),
            last_vertex_provokes: call.last_vertex_provokes,
            vertices: call.vertices,
            instances: call.instances,
            base_vertex: call.base_vertex,
            base_instance: call.base_instance,
            host_draw_parameters: is_on(Switch::HostDrawParameters),
            patch_vertices: self.patch_vertices,
            tessellation,
            passthrough_exclusions: exclusions
                .iter()
                .flat_map(AttributeMask::iter)
                .map(Attribute::address)
                .collect(),
            feedback: (0..4).filter_map(|buffer| self.feedback(last, buffer)).collect(),
            depth_range: match is_on(Switch::DepthMinusOneToOne) {
                true => DepthRange::MinusOneToOne,
                false => DepthRange::ZeroToOne,
            },
            viewport_transform: !is_on(Switch::ViewportTransformOff),
            viewports: self.viewports.clone(),
            point_size: last.point_size(),
            fixed_point_size: is_on(Switch::FixedPointSize),
            y_negated: is_on(Switch::YNegated),
            flip_fragment_y: is_on(Switch::FlipFragmentY),
            size: self.size,
            layers: self.layers,
            depth: self.depth.is_some(),
            depth_clear: self.depth.map_or(usual.depth_clear, |it| it.clear),
            depth_test: self.depth.map_or(usual.depth_test, |it| it.compare),
            early_depth_test: is_on(Switch::EarlyDepthTest),
            dithered_alpha_to_coverage: is_on(Switch::DitheredAlphaToCoverage),
            dual_source_blend: is_on(Switch::DualSourceBlend),
            ..usual
        };
        if let Some((state, shader)) = stage(Stage::Fragment) {
            add_targets(&mut draw, state, shader.reflection().color_mask);
        }
        if call.draw_index != 0 {
            reader.note(format!("draw {} of several is captured as the first", call.draw_index));
        }
        let used = vertices::take_indices(reader, call, &mut draw)?;
        for location in 0..call.attributes.len() as u8 {
            if reads_attribute(vertex_shader.reflection(), location)
                && let input = vertex.vertex_input(location)
                && input != VertexInput::Disabled
            {
                draw.attributes.push(vertices::take_attribute(
                    reader,
                    call,
                    used.clone(),
                    location,
                    input,
                )?);
            }
        }
        Ok(draw)
    }

    fn primitives(&self) -> DrawTopology {
        match (self.topology, self.call.connection) {
            (Topology::Lines, Connection::Strip) => DrawTopology::LineStrip,
            (Topology::LinesAdjacency, Connection::Strip) => DrawTopology::LineStripAdjacency,
            (Topology::Triangles, Connection::Strip) => DrawTopology::TriangleStrip,
            (Topology::Triangles, Connection::Fan) => DrawTopology::TriangleFan,
            (Topology::TrianglesAdjacency, Connection::Strip) => {
                DrawTopology::TriangleStripAdjacency
            }
            (list, _) => list.into(),
        }
    }

    fn feedback(&self, state: &dyn Environment, buffer: u8) -> Option<FeedbackBuffer> {
        let bytes = self.call.feedback[usize::from(buffer)].bytes;
        let is_on = bytes > 0 && state.switch(Switch::TransformFeedback);
        let captured = AttributeMask::ALL.iter().filter(|_| is_on);
        let slots = captured.filter_map(|attribute| Some((attribute, state.feedback(attribute)?)));
        let mut layout = None;
        for (attribute, slot) in slots.filter(|(_, slot)| slot.buffer == buffer) {
            let (stream, stride, word) = (slot.stream, slot.stride, usize::from(slot.offset / 4));
            let FeedbackBuffer { attributes, .. } = layout.get_or_insert(FeedbackBuffer {
                buffer,
                stream,
                stride,
                attributes: Vec::new(),
                bytes,
            });
            attributes.resize(attributes.len().max(word + 1), None);
            attributes[word] = Some(attribute.address());
        }
        layout
    }
}

/// As many as the fragment program writes.
fn add_targets(draw: &mut case::Draw, state: &dyn Environment, color_mask: u32) {
    let written = (u32::BITS - color_mask.leading_zeros()).div_ceil(4) as u8;
    let count = if draw.dual_source_blend { 1 } else { written };
    draw.targets =
        (0..count).map(|it| Target { kind: state.target_kind(it), clear: [0.0; 4] }).collect();
    let compare = Some(state.alpha_test()).filter(|&it| it != CompareFunction::Always);
    draw.alpha_test =
        compare.map(|compare| AlphaTest { compare, reference: state.alpha_reference() });
}
