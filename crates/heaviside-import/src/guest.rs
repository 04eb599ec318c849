//! The state that emulators keep for a pipeline, whatever their format, as an environment.

use std::collections::BTreeMap;
use std::sync::Arc;

use heaviside::linking::{self, Links, Unlinked};
use heaviside::{
    Attribute, AttributeMask, CbufSlot, CodePart, CompareFunction, Environment, FeedbackSlot,
    GuestDriver, Handle, HandleRecipe, ImageFormat, NumberKind, NumberKinds, Stage, Switch,
    TessDomain, TessSpacing, TextureSource, TextureType, Topology, VertexInput,
};

use crate::formats::Texels;
use crate::{Error, Pipeline, Supplement};

/// What a file records of one texture.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Texture {
    pub texture_type: Option<TextureType>,
    pub texels: Option<Texels>,
    pub is_rectangle: bool,
}

/// One buffer of transform feedback.
pub(crate) struct Feedback {
    pub stream: u32,
    pub stride: u32,
    /// The index of the attribute in each word.
    pub attributes: Vec<u8>,
}

/// What all stages share.
pub(crate) struct Draw {
    pub switches: Vec<Switch>,
    pub vertex_inputs: [VertexInput; 32],
    pub targets: [NumberKind; 8],
    pub topology: Topology,
    pub tess_domain: TessDomain,
    pub tess_spacing: TessSpacing,
    pub feedback: Vec<Feedback>,
    pub alpha_test: CompareFunction,
    pub alpha_reference: f32,
    pub point_size: f32,
    pub texture_pool_size: Option<u32>,
    pub sampler_pool_size: Option<u32>,
}

impl Default for Draw {
    fn default() -> Self {
        Self {
            switches: Vec::new(),
            vertex_inputs: [Defaults.vertex_input(0); _],
            targets: [Defaults.target_kind(0); _],
            topology: Defaults.topology(),
            tess_domain: Defaults.tess_domain(),
            tess_spacing: Defaults.tess_spacing(),
            feedback: Vec::new(),
            alpha_test: Defaults.alpha_test(),
            alpha_reference: Defaults.alpha_reference(),
            point_size: Defaults.point_size(),
            texture_pool_size: None,
            sampler_pool_size: None,
        }
    }
}

struct Defaults;

impl Environment for Defaults {
    fn code(&self, _: CodePart, _: u32) -> &[u8] {
        &[]
    }
}

impl Draw {
    /// The state of a file that records none.
    pub fn supplied(supplement: &Supplement) -> Self {
        let draw = Self::default();
        Self {
            vertex_inputs: supplement.attribute_kind.map_or(draw.vertex_inputs, |it| [it; _]),
            targets: supplement.target_kind.map_or(draw.targets, |it| [it; _]),
            topology: supplement.topology.unwrap_or(draw.topology),
            ..draw
        }
    }

    pub fn set(&mut self, switch: Switch, is_on: bool) {
        self.switches.extend(is_on.then_some(switch));
    }

    /// Takes the hardware's registers. Those of the tessellator only count for patches.
    pub fn set_primitives(
        &mut self,
        topology: u32,
        domain: u32,
        spacing: u32,
    ) -> Result<(), Error> {
        self.topology = match topology {
            0 => Topology::Points,
            1..=3 => Topology::Lines,
            4..=9 => Topology::Triangles,
            10 | 11 => Topology::LinesAdjacency,
            12 | 13 => Topology::TrianglesAdjacency,
            14 => {
                self.tess_domain =
                    TessDomain::from_code(domain).ok_or(Error::Unknown("domain", domain))?;
                self.tess_spacing =
                    TessSpacing::from_code(spacing).ok_or(Error::Unknown("spacing", spacing))?;
                let is_lines = self.tess_domain == TessDomain::Isolines;
                if is_lines { Topology::Lines } else { Topology::Triangles }
            }
            _ => return Err(Error::Unknown("topology", topology)),
        };
        Ok(())
    }
}

/// One stage as a file has it.
pub(crate) struct Program {
    pub stage: Stage,
    /// By [`CodePart`].
    pub code: [Vec<u8>; 2],
    pub addresses: [u32; 2],
    pub driver: GuestDriver,
    pub handle_buffer: u8,
    pub switches: Vec<Switch>,
    pub constants: BTreeMap<CbufSlot, u32>,
    pub buffer_bytes: BTreeMap<u8, u32>,
    pub bound_buffers: Option<u32>,
    /// By the word that holds the texture's part of the handle.
    pub textures_by_slot: BTreeMap<CbufSlot, Texture>,
    /// For handles that `constants` lead to.
    pub textures_by_handle: BTreeMap<u32, Texture>,
    pub workgroup: [u32; 3],
    pub shared_bytes: u32,
    pub local_bytes: u32,
    pub passthrough_exclusions: AttributeMask,
}

impl Program {
    pub fn new(stage: Stage, code: Vec<u8>, supplement: &Supplement) -> Self {
        let driver = supplement.driver.unwrap_or(GuestDriver::Nvn);
        Self {
            stage,
            code: [code, Vec::new()],
            addresses: [0; 2],
            driver,
            handle_buffer: driver.handle_buffer(),
            switches: Vec::new(),
            constants: BTreeMap::new(),
            buffer_bytes: BTreeMap::new(),
            bound_buffers: None,
            textures_by_slot: BTreeMap::new(),
            textures_by_handle: BTreeMap::new(),
            workgroup: [1; 3],
            shared_bytes: 0,
            local_bytes: 0,
            passthrough_exclusions: AttributeMask::NONE,
        }
    }

    /// Makes `first` the program that runs before this one.
    pub fn adopt_vertex_a(&mut self, first: Self) {
        let [code, _] = first.code;
        (self.code[1], self.addresses[1]) = (code, first.addresses[0]);
        self.switches.extend(first.switches.into_iter().chain([Switch::VertexA]));
        self.constants.extend(first.constants);
        self.textures_by_handle.extend(first.textures_by_handle);
    }

    fn texture(&self, recipe: HandleRecipe) -> Texture {
        let mut is_known = true;
        let handle = recipe.evaluate(|slot| {
            let word = self.constants.get(&slot);
            is_known &= word.is_some();
            word.copied().unwrap_or(0)
        });
        let by_handle = self.textures_by_handle.get(&handle.0).filter(|_| is_known);
        let texture_parts = (recipe.parts.into_iter().flatten())
            .filter(|part| part.shift == 0 && Handle(part.mask).texture() != 0);
        let mut by_slot = texture_parts.filter_map(|part| self.textures_by_slot.get(&part.slot));
        by_handle.or_else(|| by_slot.next()).copied().unwrap_or_default()
    }
}

/// A stage among its neighbours.
struct Linked {
    program: Program,
    draw: Arc<Draw>,
    unknown_kinds: NumberKinds,
    links: Links,
}

/// Joins programs that are in pipeline order.
pub(crate) fn link(
    name: String,
    programs: Vec<Program>,
    draw: Draw,
    supplement: &Supplement,
) -> Pipeline {
    let unlinked = programs.iter().map(|program| Unlinked {
        stage: program.stage,
        code: program.code.each_ref().map(Vec::as_slice),
        passthrough_exclusions: program.passthrough_exclusions,
    });
    let links = linking::link(&Vec::from_iter(unlinked), draw.topology, !draw.feedback.is_empty());
    let (draw, unknown_kinds) =
        (Arc::new(draw), supplement.texture_kinds.unwrap_or(NumberKinds::FLOAT));
    let stages = programs.into_iter().zip(links).map(|(program, links)| {
        let draw = Arc::clone(&draw);
        (program.stage, Box::new(Linked { program, draw, unknown_kinds, links }) as _)
    });
    Pipeline { name, stages: stages.collect(), missing: None }
}

impl Linked {
    /// One entry for each texture of the source. No file describes the pool.
    fn textures(&self, source: &TextureSource) -> Vec<Texture> {
        match source {
            TextureSource::Recipe { recipe, count: count @ 1.. } => {
                (0..*count).map(|index| self.program.texture(recipe.element(index))).collect()
            }
            _ => vec![Texture::default()],
        }
    }

    fn common<T: PartialEq>(
        &self,
        source: &TextureSource,
        of: fn(Texture) -> Option<T>,
    ) -> Option<T> {
        let mut facts = self.textures(source).into_iter().map(of);
        let first = facts.next()?;
        if facts.all(|fact| fact == first) { first } else { None }
    }
}

impl Environment for Linked {
    fn code(&self, part: CodePart, offset: u32) -> &[u8] {
        self.program.code[part as usize].get(offset as usize..).unwrap_or_default()
    }

    fn code_address(&self, part: CodePart) -> u32 {
        self.program.addresses[part as usize]
    }

    fn driver(&self) -> GuestDriver {
        self.program.driver
    }

    fn handle_buffer(&self) -> u8 {
        self.program.handle_buffer
    }

    fn constant(&self, slot: CbufSlot) -> Option<u32> {
        self.program.constants.get(&slot).copied()
    }

    fn constant_buffer_bytes(&self, buffer: u8) -> u32 {
        self.program.buffer_bytes.get(&buffer).copied().unwrap_or(CbufSlot::BUFFER_BYTES)
    }

    fn bound_constant_buffers(&self) -> u32 {
        self.program.bound_buffers.unwrap_or(Defaults.bound_constant_buffers())
    }

    fn switch(&self, switch: Switch) -> bool {
        match switch {
            Switch::GeometryFollows => self.links.geometry_follows,
            Switch::RasterizesPoints => self.links.rasterizes_points,
            Switch::TransformFeedback => self.links.transform_feedback,
            _ => self.program.switches.contains(&switch) || self.draw.switches.contains(&switch),
        }
    }

    fn workgroup_size(&self) -> [u32; 3] {
        self.program.workgroup
    }

    fn shared_memory_bytes(&self) -> u32 {
        self.program.shared_bytes
    }

    fn local_memory_bytes(&self) -> u32 {
        self.program.local_bytes
    }

    fn texture_type(&self, source: &TextureSource) -> Option<TextureType> {
        self.common(source, |texture| texture.texture_type)
    }

    fn texture_kinds(&self, source: &TextureSource) -> NumberKinds {
        let kinds = |it: Texture| it.texels.map_or(self.unknown_kinds, |(kind, _)| kind.into());
        self.textures(source).into_iter().map(kinds).collect()
    }

    fn texture_format(&self, source: &TextureSource) -> Option<ImageFormat> {
        self.common(source, |texture| texture.texels?.1)
    }

    fn texture_is_rectangle(&self, source: &TextureSource) -> bool {
        self.textures(source).iter().all(|texture| texture.is_rectangle)
    }

    fn texture_pool_size(&self) -> u32 {
        self.draw.texture_pool_size.unwrap_or(Defaults.texture_pool_size())
    }

    fn sampler_pool_size(&self) -> u32 {
        self.draw.sampler_pool_size.unwrap_or(Defaults.sampler_pool_size())
    }

    fn vertex_input(&self, location: u8) -> VertexInput {
        self.draw.vertex_inputs[usize::from(location % 32)]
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
        self.draw.topology
    }

    fn passthrough_exclusions(&self) -> AttributeMask {
        self.program.passthrough_exclusions
    }

    fn tess_domain(&self) -> TessDomain {
        self.draw.tess_domain
    }

    fn tess_spacing(&self) -> TessSpacing {
        self.draw.tess_spacing
    }

    fn feedback(&self, attribute: Attribute) -> Option<FeedbackSlot> {
        (0..4).zip(&self.draw.feedback).find_map(|(buffer, layout)| {
            let word = layout.attributes.iter().position(|&index| index == attribute.index())?;
            let (stream, stride) = (layout.stream as u8 & 3, layout.stride as u16);
            Some(FeedbackSlot { buffer, stream, offset: 4 * word as u16, stride })
        })
    }

    fn target_kind(&self, target: u8) -> NumberKind {
        self.draw.targets[usize::from(target % 8)]
    }

    fn alpha_test(&self) -> CompareFunction {
        self.draw.alpha_test
    }

    fn alpha_reference(&self) -> f32 {
        self.draw.alpha_reference
    }

    fn point_size(&self) -> f32 {
        self.draw.point_size
    }
}
