//! Answers the translator's questions about one stage of a case.
//!
//! Answers that need a look at the whole case are worked out once, when the environment is built,
//! so that a benchmark measures the translator and not this.

use std::sync::Arc;

use heaviside::linking::{Links, Unlinked, link};
use heaviside::{
    Attribute, AttributeMask, CbufSlot, CodePart, CompareFunction, Environment, FeedbackSlot,
    GuestDriver, ImageFormat, NumberKind, NumberKinds, Stage, Switch, TessDomain, TessSpacing,
    TextureSource, TextureType, Topology, VertexInput,
};

use crate::case::split_handle;
use crate::{Bytes, Case, DepthRange, Draw, Program, Texture};

/// The buffer with the compiler's own constants: the only one that holds no run-time input.
const COMPILER_BUFFER: u8 = 1;

/// What a set of textures has in common.
#[derive(Clone, Copy, Debug)]
struct TextureFacts {
    texture_type: Option<TextureType>,
    format: Option<ImageFormat>,
    kinds: NumberKinds,
    rectangle: bool,
}

impl TextureFacts {
    const UNKNOWN: Self =
        Self { texture_type: None, format: None, kinds: NumberKinds::FLOAT, rectangle: false };

    fn of(texture: &Texture) -> Self {
        Self {
            texture_type: Some(texture.texture_type),
            format: texture.format.color(),
            kinds: texture.format.kind().into(),
            rectangle: texture.rectangle,
        }
    }

    fn common(facts: impl Iterator<Item = Self>) -> Self {
        let merge = |a: Self, b: Self| Self {
            texture_type: a.texture_type.filter(|_| a.texture_type == b.texture_type),
            format: a.format.filter(|_| a.format == b.format),
            kinds: a.kinds | b.kinds,
            rectangle: a.rectangle && b.rectangle,
        };
        facts.reduce(merge).unwrap_or(Self::UNKNOWN)
    }
}

/// What all stages of a case share.
#[derive(Debug)]
struct Shared {
    draw: Draw,
    /// By rising index.
    textures: Vec<(u32, TextureFacts)>,
    whole_pool: TextureFacts,
    sampler_pool_size: u32,
    vertex_inputs: [VertexInput; 32],
    passthrough_exclusions: AttributeMask,
}

impl Shared {
    fn new(case: &Case) -> Self {
        let draw = case.draw.clone().unwrap_or_default();
        let mut textures: Vec<_> = case
            .textures
            .iter()
            .map(|texture| (texture.index, TextureFacts::of(texture)))
            .collect();
        textures.sort_by_key(|&(index, _)| index);
        let vertex_input = |location: usize| {
            let given = draw.attributes.iter().find(|it| usize::from(it.location) == location);
            given.map_or(VertexInput::Disabled, |attribute| attribute.input)
        };
        let last_sampler = case.samplers.iter().map(|sampler| sampler.index).max();
        let exclusions = draw.passthrough_exclusions.iter().copied().map(Attribute::at);
        Self {
            whole_pool: TextureFacts::common(textures.iter().map(|&(_, facts)| facts)),
            textures,
            sampler_pool_size: last_sampler.unwrap_or(0).saturating_add(1),
            vertex_inputs: std::array::from_fn(vertex_input),
            passthrough_exclusions: exclusions.collect(),
            draw,
        }
    }
}

/// The [`Environment`] of one stage of a case. It shares the case's bytes, and can outlive it.
#[derive(Clone, Debug)]
pub struct StageEnvironment {
    program: Program,
    shared: Arc<Shared>,
    /// The buffers of `program`, by index.
    cbufs: [Bytes; CbufSlot::BUFFERS as usize],
    /// A bit for each [`Switch`], by its code.
    switches: u64,
    links: Links,
}

impl Case {
    /// The environment of each stage, in pipeline order.
    pub fn environments(&self) -> impl Iterator<Item = StageEnvironment> + '_ {
        let shared = Arc::new(Shared::new(self));
        let unlinked = self.stages.iter().map(|program| Unlinked {
            stage: program.stage,
            code: [&program.code, program.vertex_a.as_deref().unwrap_or_default()],
            passthrough_exclusions: shared.passthrough_exclusions,
        });
        let (topology, has_feedback) = (shared.draw.primitives(), !shared.draw.feedback.is_empty());
        let links = link(&Vec::from_iter(unlinked), topology, has_feedback);
        self.stages.iter().zip(links).map(move |(program, links)| {
            let cbuf =
                |index: usize| program.cbufs.get(&(index as u8)).cloned().unwrap_or_default();
            let on =
                Switch::ALL.iter().filter(|&&it| self.switch(it, &shared.draw, program, &links));
            StageEnvironment {
                program: Program { source: None, ..program.clone() },
                shared: Arc::clone(&shared),
                cbufs: std::array::from_fn(cbuf),
                switches: on.map(|switch| 1 << switch.code()).sum(),
                links,
            }
        })
    }

    fn mixes_rectangles(&self) -> bool {
        self.textures.windows(2).any(|pair| pair[0].rectangle != pair[1].rectangle)
    }

    fn switch(&self, switch: Switch, draw: &Draw, program: &Program, links: &Links) -> bool {
        match switch {
            Switch::VertexA => program.vertex_a.is_some(),
            Switch::GeometryFollows => links.geometry_follows,
            Switch::DepthMinusOneToOne => draw.depth_range == DepthRange::MinusOneToOne,
            Switch::ViewportTransformOff => !draw.viewport_transform,
            Switch::RasterizesPoints => links.rasterizes_points,
            Switch::FixedPointSize => draw.fixed_point_size,
            Switch::YNegated => draw.y_negated,
            Switch::FlipFragmentY => draw.flip_fragment_y,
            Switch::EarlyDepthTest => draw.early_depth_test,
            Switch::DualSourceBlend => draw.dual_source_blend,
            Switch::HostDrawParameters => draw.host_draw_parameters,
            Switch::LinkedSamplers => self.linked_samplers,
            Switch::TessClockwise => draw.tessellation.is_some_and(|state| state.clockwise),
            Switch::TransformFeedback => links.transform_feedback,
            Switch::QuadsSplit => draw.quads_split,
            Switch::DitheredAlphaToCoverage => draw.dithered_alpha_to_coverage,
            Switch::TextureTable => {
                let differ = |pair: &[Texture]| pair[0].texture_type != pair[1].texture_type;
                self.is_scaled() || self.mixes_rectangles() || self.textures.windows(2).any(differ)
            }
            Switch::RectanglesInTable => self.mixes_rectangles(),
            _ => false,
        }
    }
}

impl StageEnvironment {
    /// The stage that it is for.
    pub fn stage(&self) -> Stage {
        self.program.stage
    }

    fn cbuf(&self, buffer: u8) -> Option<&Bytes> {
        self.cbufs.get(usize::from(buffer))
    }

    fn word(&self, slot: CbufSlot) -> u32 {
        self.cbuf(slot.buffer).map_or(0, |data| data.word(slot.offset.into()))
    }

    /// Handles that name no texture have no say: they read zero whatever the module declares.
    fn facts(&self, source: &TextureSource) -> TextureFacts {
        let TextureSource::Recipe { recipe, count } = source else { return self.shared.whole_pool };
        let textures = &self.shared.textures;
        TextureFacts::common((0..*count).filter_map(|element| {
            let handle = recipe.element(element).evaluate(|slot| self.word(slot));
            let (index, _) = split_handle(handle, self.switch(Switch::LinkedSamplers));
            let found = textures.binary_search_by_key(&index, |&(index, _)| index).ok()?;
            Some(textures[found].1)
        }))
    }
}

impl Environment for StageEnvironment {
    fn code(&self, part: CodePart, offset: u32) -> &[u8] {
        let code = match part {
            CodePart::Main => &self.program.code,
            CodePart::VertexA => self.program.vertex_a.as_deref().unwrap_or_default(),
        };
        code.get(offset as usize..).unwrap_or_default()
    }

    fn code_address(&self, part: CodePart) -> u32 {
        match part {
            CodePart::Main => self.program.code_address,
            CodePart::VertexA => self.program.vertex_a_address,
        }
    }

    fn driver(&self) -> GuestDriver {
        GuestDriver::with_handle_buffer(self.handle_buffer())
    }

    fn handle_buffer(&self) -> u8 {
        self.program.texture_cbuf
    }

    fn constant(&self, slot: CbufSlot) -> Option<u32> {
        (slot.buffer == COMPILER_BUFFER).then(|| self.word(slot))
    }

    fn constant_buffer_bytes(&self, buffer: u8) -> u32 {
        self.cbuf(buffer).map_or(0, |data| data.len() as u32)
    }

    fn bound_constant_buffers(&self) -> u32 {
        self.cbufs.iter().rev().fold(0, |bound, data| bound << 1 | u32::from(!data.is_empty()))
    }

    fn switch(&self, switch: Switch) -> bool {
        self.switches >> switch.code() & 1 != 0
    }

    fn workgroup_size(&self) -> [u32; 3] {
        self.program.workgroup.unwrap_or([1; 3])
    }

    fn shared_memory_bytes(&self) -> u32 {
        self.program.shared_memory
    }

    fn local_memory_bytes(&self) -> u32 {
        self.program.local_memory
    }

    fn texture_type(&self, source: &TextureSource) -> Option<TextureType> {
        self.facts(source).texture_type
    }

    fn texture_kinds(&self, source: &TextureSource) -> NumberKinds {
        self.facts(source).kinds
    }

    fn texture_format(&self, source: &TextureSource) -> Option<ImageFormat> {
        self.facts(source).format
    }

    fn texture_is_rectangle(&self, source: &TextureSource) -> bool {
        self.facts(source).rectangle
    }

    fn texture_pool_size(&self) -> u32 {
        self.shared.textures.last().map_or(1, |(index, _)| index.saturating_add(1))
    }

    fn sampler_pool_size(&self) -> u32 {
        self.shared.sampler_pool_size
    }

    fn vertex_input(&self, location: u8) -> VertexInput {
        let input = self.shared.vertex_inputs.get(usize::from(location));
        input.copied().unwrap_or(VertexInput::Disabled)
    }

    fn previous_outputs(&self) -> Option<AttributeMask> {
        self.links.previous_outputs
    }

    fn next_inputs(&self) -> AttributeMask {
        self.links.next_inputs
    }

    fn patch_words(&self) -> u32 {
        self.links.patch_words
    }

    fn topology(&self) -> Topology {
        self.shared.draw.primitives()
    }

    fn passthrough_exclusions(&self) -> AttributeMask {
        self.shared.passthrough_exclusions
    }

    fn tess_domain(&self) -> TessDomain {
        self.shared.draw.tessellation.map_or(TessDomain::Triangles, |state| state.domain)
    }

    fn tess_spacing(&self) -> TessSpacing {
        self.shared.draw.tessellation.map_or(TessSpacing::Equal, |state| state.spacing)
    }

    fn feedback(&self, attribute: Attribute) -> Option<FeedbackSlot> {
        self.shared.draw.feedback.iter().find_map(|feedback| {
            let word =
                feedback.attributes.iter().position(|&it| it == Some(attribute.address()))?;
            let (buffer, stream, stride) = (feedback.buffer, feedback.stream, feedback.stride);
            Some(FeedbackSlot { buffer, stream, offset: (4 * word) as u16, stride })
        })
    }

    fn target_kind(&self, target: u8) -> NumberKind {
        let target = self.shared.draw.targets.get(usize::from(target));
        target.map_or(NumberKind::Float, |target| target.kind)
    }

    fn alpha_test(&self) -> CompareFunction {
        self.shared.draw.alpha_test.map_or(CompareFunction::Always, |test| test.compare)
    }

    fn alpha_reference(&self) -> f32 {
        self.shared.draw.alpha_test.map_or(0.0, |test| test.reference)
    }

    fn point_size(&self) -> f32 {
        self.shared.draw.point_size
    }
}
