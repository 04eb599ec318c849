//! Answers the translator's questions about one stage of a case.
//!
//! Answers that need a look at the whole case are worked out once, when the environment is built,
//! so that a benchmark measures the translator and not this.

use std::array::from_fn;
use std::sync::Arc;

use heaviside::linking::link;
use heaviside::{
    Attribute, CbufSlot, CodePart, Environment, GuestDriver, GuestState, Stage, Switch,
    TextureFacts, TextureSource, VertexInput,
};

use crate::case::split_handle;
use crate::{Bytes, Case, DepthRange, Draw, Program, Texture};

/// The buffer with the compiler's own constants: the only one that holds no run-time input.
const COMPILER_BUFFER: u8 = 1;

type ConstantBuffers = [Bytes; CbufSlot::BUFFERS as usize];

/// The [`Environment`] of one stage of a case. It shares the case's bytes, and can outlive it.
#[derive(Clone, Debug)]
pub struct StageEnvironment {
    stage: Stage,
    /// By [`CodePart`].
    code: [Bytes; 2],
    cbufs: ConstantBuffers,
    /// The pool, by rising index.
    textures: Arc<[(u32, TextureFacts)]>,
    state: GuestState,
    /// Whether the case spells out that state, which then answers every question.
    is_stated: bool,
}

impl Texture {
    fn facts(&self) -> TextureFacts {
        let Self { texture_type, format, rectangle, .. } = *self;
        TextureFacts::new(Some(texture_type), format.kind().into(), format.color(), rectangle)
    }
}

impl Program {
    fn has_aligned_buffers(&self) -> bool {
        let driver = GuestDriver::with_handle_buffer(self.texture_cbuf);
        let storage =
            driver.storage_descriptors(self.stage).map(|it| (it, GuestDriver::STORAGE_DESCRIPTORS));
        storage.into_iter().chain(driver.uniform_descriptors(self.stage)).all(|(first, count)| {
            let mut slots =
                (0..count).map(|it| first.plus(it * GuestDriver::STORAGE_DESCRIPTOR_BYTES));
            let Some(data) = self.cbufs.get(&first.buffer) else { return false };
            slots.all(|slot| data.word(slot.offset.into()).is_multiple_of(16))
        })
    }
}

impl Case {
    /// The environment of each stage, in pipeline order.
    pub fn environments(&self) -> impl Iterator<Item = StageEnvironment> + '_ {
        let no_draw = Draw::default();
        let mut textures = Vec::from_iter(self.textures.iter().map(|it| (it.index, it.facts())));
        textures.sort_by_key(|&(index, _)| index);
        let textures = Arc::from(textures);
        let mut stages = Vec::from_iter(self.stages.iter().map(|program| {
            let cbufs = from_fn(|it| program.cbufs.get(&(it as u8)).cloned().unwrap_or_default());
            StageEnvironment {
                stage: program.stage,
                code: [program.code.clone(), program.vertex_a.clone().unwrap_or_default()],
                state: self.state(self.draw.as_ref().unwrap_or(&no_draw), program, &cbufs),
                textures: Arc::clone(&textures),
                cbufs,
                is_stated: false,
            }
        }));
        let links = link(&Vec::from_iter(stages.iter().map(|it| (it.stage, it as _))));
        stages.iter_mut().zip(links).for_each(|(stage, links)| links.apply(&mut stage.state));
        for (stage, program) in stages.iter_mut().zip(&self.stages) {
            if let Some(Ok(state)) = program.stated() {
                (stage.state, stage.is_stated) = (state, true);
            }
        }
        stages.into_iter()
    }

    /// The state before linking. No `..`, so that new state cannot be left out.
    fn state(&self, draw: &Draw, program: &Program, cbufs: &ConstantBuffers) -> GuestState {
        let usual = GuestState::default();
        let pool_size = |last: Option<u32>| last.unwrap_or(0).saturating_add(1);
        let vertex_input = |location: usize| {
            let given = draw.attributes.iter().find(|it| usize::from(it.location) == location);
            given.map_or(VertexInput::Disabled, |attribute| attribute.input)
        };
        let exclusions = draw.passthrough_exclusions.iter().copied().map(Attribute::at);
        let mut state = GuestState {
            code: usual.code,
            code_address: [program.code_address, program.vertex_a_address],
            driver: GuestDriver::with_handle_buffer(program.texture_cbuf),
            handle_buffer: Some(program.texture_cbuf),
            constants: usual.constants,
            constant_buffer_bytes: cbufs.each_ref().map(|data| data.len() as u32),
            bound_constant_buffers: cbufs
                .iter()
                .rfold(0, |all, it| all << 1 | u32::from(!it.is_empty())),
            switch: usual.switch,
            workgroup_size: program.workgroup.unwrap_or(usual.workgroup_size),
            shared_memory_bytes: program.shared_memory,
            local_memory_bytes: program.local_memory,
            textures: vec![(
                TextureSource::Pool,
                self.textures.iter().map(Texture::facts).collect(),
            )],
            texture_pool_size: pool_size(self.textures.iter().map(|it| it.index).max()),
            sampler_pool_size: pool_size(self.samplers.iter().map(|it| it.index).max()),
            vertex_input: from_fn(vertex_input),
            previous_outputs: usual.previous_outputs,
            next_inputs: usual.next_inputs,
            patch_words: usual.patch_words,
            topology: draw.primitives(),
            passthrough_exclusions: exclusions.collect(),
            tess_domain: draw.tessellation.map_or(usual.tess_domain, |it| it.domain),
            tess_spacing: draw.tessellation.map_or(usual.tess_spacing, |it| it.spacing),
            feedback: usual.feedback,
            target_kind: from_fn(|at| {
                draw.targets.get(at).map_or(usual.target_kind[0], |it| it.kind)
            }),
            alpha_test: draw.alpha_test.map_or(usual.alpha_test, |test| test.compare),
            alpha_reference: draw.alpha_test.map_or(usual.alpha_reference, |test| test.reference),
            point_size: draw.point_size,
            texture_scale: self.texture_scale as f32,
            complete: (),
        };
        self.switches(draw, program).into_iter().for_each(|(switch, on)| state.set(switch, on));
        for layout in &draw.feedback {
            let words = layout.attributes.iter().map(|address| address.map(Attribute::at));
            state.add_feedback(layout.buffer, layout.stream, layout.stride, words);
        }
        state
    }

    fn switches(&self, draw: &Draw, program: &Program) -> [(Switch, bool); Switch::ALL.len()] {
        let mix = |differ: fn(&[Texture]) -> bool| self.textures.windows(2).any(differ);
        let mixes_rectangles = mix(|pair| pair[0].rectangle != pair[1].rectangle);
        let mixes_types = mix(|pair| pair[0].texture_type != pair[1].texture_type);
        [
            (Switch::VertexA, program.vertex_a.is_some()),
            (Switch::GeometryFollows, false),
            (Switch::DepthMinusOneToOne, draw.depth_range == DepthRange::MinusOneToOne),
            (Switch::ViewportTransformOff, !draw.viewport_transform),
            (Switch::RasterizesPoints, false),
            (Switch::FixedPointSize, draw.fixed_point_size),
            (Switch::YNegated, draw.y_negated),
            (Switch::FlipFragmentY, draw.flip_fragment_y),
            (Switch::EarlyDepthTest, draw.early_depth_test),
            (Switch::DualSourceBlend, draw.dual_source_blend),
            (Switch::HostDrawParameters, draw.host_draw_parameters),
            (Switch::LinkedSamplers, self.linked_samplers),
            (Switch::TessClockwise, draw.tessellation.is_some_and(|state| state.clockwise)),
            (Switch::TransformFeedback, !draw.feedback.is_empty()),
            (Switch::QuadsSplit, draw.quads_split),
            (Switch::DitheredAlphaToCoverage, draw.dithered_alpha_to_coverage),
            (Switch::TextureTable, self.is_scaled() || mixes_rectangles || mixes_types),
            (Switch::RectanglesInTable, mixes_rectangles),
            (Switch::Scaled, self.is_scaled()),
            (Switch::AlignedStorage, program.has_aligned_buffers()),
        ]
    }
}

impl StageEnvironment {
    /// The stage that it is for.
    pub fn stage(&self) -> Stage {
        self.stage
    }

    fn word(&self, slot: CbufSlot) -> u32 {
        self.cbufs.get(usize::from(slot.buffer)).map_or(0, |data| data.word(slot.offset.into()))
    }
}

impl Environment for StageEnvironment {
    fn code(&self, part: CodePart, offset: u32) -> &[u8] {
        self.code[part as usize].get(offset as usize..).unwrap_or_default()
    }

    fn fallback(&self) -> Option<&dyn Environment> {
        Some(&self.state)
    }

    fn constant(&self, slot: CbufSlot) -> Option<u32> {
        if self.is_stated {
            return self.state.constant(slot);
        }
        (slot.buffer == COMPILER_BUFFER).then(|| self.word(slot))
    }

    /// Handles that name no texture have no say: they read zero whatever the module declares.
    fn describe_textures(&self, source: &TextureSource) -> Option<TextureFacts> {
        let handles = source.handles(|slot| self.word(slot)).filter(|_| !self.is_stated)?;
        let each = handles.filter_map(|handle| {
            let (index, _) = split_handle(handle, self.switch(Switch::LinkedSamplers));
            let found = self.textures.binary_search_by_key(&index, |&(index, _)| index).ok()?;
            Some(self.textures[found].1)
        });
        Some(each.collect())
    }
}
