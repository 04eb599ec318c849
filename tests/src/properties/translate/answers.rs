//! An environment that draws each answer from a seed and the question.

use std::hash::{DefaultHasher, Hash, Hasher};

use fastrand::Rng;
use heaviside::{
    Attribute, AttributeMask, CbufSlot, CodePart, CompareFunction, Environment, FeedbackSlot,
    GuestDriver, GuestState, ImageFormat, NumberKind, NumberKinds, Query, Switch, TessDomain,
    TessSpacing, TextureSource, TextureType, Topology, VertexInput,
};

use super::{Scenario, any_number, one_in, pick};

#[derive(Clone, Copy, Debug)]
pub(super) struct Answers {
    seed: u32,
    pub(super) has_vertex_a: bool,
}

/// Stands for every question that [`Environment`] has a default for.
struct Usual;

impl Environment for Usual {
    fn code(&self, _: CodePart, _: u32) -> &[u8] {
        &[]
    }
}

impl Answers {
    pub(super) fn new(seed: u32, has_vertex_a: bool) -> Self {
        Self { seed, has_vertex_a }
    }

    /// Whether answers may also be ones that no guest gives.
    fn are_wild(self) -> bool {
        self.seed % 4 == 3
    }

    /// The usual answer, or about half of the time a drawn one.
    fn or_drawn<T>(self, question: impl Hash, usual: T, draw: impl FnOnce(&mut Rng) -> T) -> T {
        let mut hasher = DefaultHasher::new();
        (self.seed, question).hash(&mut hasher);
        let mut random = Rng::with_seed(hasher.finish());
        if self.seed == 0 || random.bool() { usual } else { draw(&mut random) }
    }

    fn choice<T: Copy>(self, query: Query, usual: T, choices: &[T]) -> T {
        self.or_drawn(query, usual, |random| pick(choices, random))
    }

    fn number(self, query: Query, usual: u32, likely: &[u32]) -> u32 {
        self.or_drawn(query, usual, |random| match self.are_wild() {
            true => any_number(random),
            false => pick(likely, random),
        })
    }

    fn mask(self, question: &str, usual: AttributeMask) -> AttributeMask {
        self.or_drawn(question, usual, |random| {
            AttributeMask::from_words([(); 8].map(|()| pick(&[0, !0, random.u32(..)], random)))
        })
    }

    /// Small words for every row of the table of guest state, so that a new row is varied too.
    pub(super) fn other_state(self) -> GuestState {
        let keys = (0..64).flat_map(|number| (0..8).map(move |index| number << 24 | index));
        let fact = |key| self.or_drawn(key, None, |random| Some((key, random.u32(..8))));
        GuestState::from_facts(&Vec::from_iter(keys.filter_map(fact)))
    }

    pub(super) fn code_address(self, part: CodePart) -> u32 {
        self.number(Query::CodeAddress(part), 0, &[0x30, 0x100, 0x1_0030]) % 0xffff_ff00
    }
}

impl Environment for Scenario {
    fn code(&self, part: CodePart, offset: u32) -> &[u8] {
        let rest = self.code[part as usize].get(offset as usize..).unwrap_or_default();
        &rest[..rest.len().min(self.page - offset as usize % self.page)]
    }

    fn fallback(&self) -> Option<&dyn Environment> {
        Some(&self.other_state)
    }

    fn code_address(&self, part: CodePart) -> u32 {
        self.answers.code_address(part)
    }

    fn driver(&self) -> GuestDriver {
        self.answers.choice(Query::Driver, Usual.driver(), GuestDriver::ALL)
    }

    fn handle_buffer(&self) -> u8 {
        self.answers.number(Query::HandleBuffer, self.driver().handle_buffer().into(), &[0, 2])
            as u8
    }

    fn constant(&self, slot: CbufSlot) -> Option<u32> {
        let entry = self.jump_tables.get(usize::from(slot.offset / 4)).filter(|_| slot.buffer == 1);
        entry.copied().or_else(|| {
            self.answers.or_drawn(slot, Some(u32::from(slot.offset % 64 * 8)), |random| {
                pick(&[None, Some(0xf_ffff), Some(0xfff0_0000), Some(any_number(random))], random)
            })
        })
    }

    fn constant_buffer_bytes(&self, buffer: u8) -> u32 {
        let usual = Usual.constant_buffer_bytes(buffer);
        self.answers.number(Query::ConstantBufferBytes(buffer), usual, &[0, 16, 0x40, 0x400])
    }

    fn bound_constant_buffers(&self) -> u32 {
        self.answers.number(Query::BoundConstantBuffers, 0xf, &[0, 1, 0x2_0000, 0x3_ffff])
    }

    fn switch(&self, switch: Switch) -> bool {
        match switch {
            Switch::VertexA => self.answers.has_vertex_a,
            _ => self.answers.choice(Query::Switch(switch), false, &[false, true]),
        }
    }

    fn workgroup_size(&self) -> [u32; 3] {
        let likely: [&[u32]; 3] = [&[3, 8, 32, 33, 64, 128], &[2, 3, 4], &[1, 2]];
        [0, 1, 2]
            .map(|axis| self.answers.number(Query::WorkgroupSize(axis), 1, likely[axis as usize]))
    }

    fn shared_memory_bytes(&self) -> u32 {
        self.answers.number(Query::SharedMemoryBytes, 256, &[0, 1, 4, 6, 20, 48 << 10])
    }

    fn local_memory_bytes(&self) -> u32 {
        self.answers.number(Query::LocalMemoryBytes, 64, &[0, 1, 4, 6, 20, 4 << 10])
    }

    fn texture_type(&self, source: &TextureSource) -> Option<TextureType> {
        self.answers.or_drawn(Query::TextureType(*source), None, |random| {
            Some(pick(TextureType::ALL, random))
        })
    }

    fn texture_kinds(&self, source: &TextureSource) -> NumberKinds {
        let bits = self.answers.number(Query::TextureKinds(*source), 1, &[2, 3, 4, 6, 7]);
        NumberKinds::from_bits_retain(bits)
    }

    fn texture_format(&self, source: &TextureSource) -> Option<ImageFormat> {
        self.answers.or_drawn(Query::TextureFormat(*source), None, |random| {
            Some(pick(ImageFormat::ALL, random))
        })
    }

    fn texture_is_rectangle(&self, source: &TextureSource) -> bool {
        self.answers.choice(Query::TextureIsRectangle(*source), false, &[false, true])
    }

    fn texture_pool_size(&self) -> u32 {
        self.answers.number(Query::TexturePoolSize, Usual.texture_pool_size(), &[1, 2, 1 << 20])
    }

    fn sampler_pool_size(&self) -> u32 {
        self.answers.number(Query::SamplerPoolSize, Usual.sampler_pool_size(), &[1, 2, 1 << 12])
    }

    fn vertex_input(&self, location: u8) -> VertexInput {
        self.answers.choice(Query::VertexInput(location), VertexInput::Float, VertexInput::ALL)
    }

    fn previous_outputs(&self) -> Option<AttributeMask> {
        let mask = self.answers.mask("previous", AttributeMask::ALL);
        self.answers.choice(Query::PreviousStageKnown, None, &[Some(mask)])
    }

    fn next_inputs(&self) -> AttributeMask {
        self.answers.mask("next", Usual.next_inputs())
    }

    fn patch_words(&self) -> u32 {
        self.answers.number(Query::PatchWords, Usual.patch_words(), &[0, 6, 12, 255])
    }

    fn topology(&self) -> Topology {
        self.answers.choice(Query::Topology, Usual.topology(), Topology::ALL)
    }

    fn passthrough_exclusions(&self) -> AttributeMask {
        self.answers.mask("exclusions", Usual.passthrough_exclusions())
    }

    fn tess_domain(&self) -> TessDomain {
        self.answers.choice(Query::TessDomain, Usual.tess_domain(), TessDomain::ALL)
    }

    fn tess_spacing(&self) -> TessSpacing {
        self.answers.choice(Query::TessSpacing, Usual.tess_spacing(), TessSpacing::ALL)
    }

    fn feedback(&self, attribute: Attribute) -> Option<FeedbackSlot> {
        let (index, layout) = (attribute.index(), self.answers.seed >> 8);
        // Neighbours lie side by side, or take turns between two buffers.
        let buffer = index >> (layout % 4) & (layout >> 2) as u8 & 1 | (index / 128) << 1;
        let stream = buffer & (layout >> 4) as u8;
        let tidy = FeedbackSlot { buffer, stream, offset: u16::from(index % 128) * 4, stride: 512 };
        self.answers.or_drawn(Query::Feedback(attribute), Some(tidy), |random| {
            if !self.answers.are_wild() || !one_in(4, random) {
                return pick(&[None, Some(tidy)], random);
            }
            let [buffer, stream] = [(); 2].map(|()| random.u8(..5));
            let [offset, stride] =
                [(); 2].map(|()| pick(&[0, 4, any_number(random)], random) as u16);
            Some(FeedbackSlot { buffer, stream, offset, stride })
        })
    }

    fn target_kind(&self, target: u8) -> NumberKind {
        self.answers.choice(Query::TargetKind(target), NumberKind::Float, NumberKind::ALL)
    }

    fn alpha_test(&self) -> CompareFunction {
        self.answers.choice(Query::AlphaTest, Usual.alpha_test(), CompareFunction::ALL)
    }

    fn alpha_reference(&self) -> f32 {
        self.answers.choice(Query::AlphaReference, 0.5, &[0.0, -1.0, f32::NAN, f32::INFINITY])
    }

    fn point_size(&self) -> f32 {
        self.answers.choice(Query::PointSize, 1.0, &[0.0, -1.0, f32::NAN, 1e-40])
    }
}
