//! The state that emulators keep for a pipeline, whatever their format, as an environment.

use std::collections::BTreeMap;

use heaviside::{
    Attribute, CbufSlot, CodePart, Environment, GuestDriver, GuestState, Handle, HandleRecipe,
    NumberKinds, Stage, Switch, TessDomain, TessSpacing, TextureFacts, TextureSource, TextureType,
    Topology, linking,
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

/// Takes the hardware's registers. Those of the tessellator only count for patches.
pub(crate) fn set_primitives(
    draw: &mut GuestState,
    topology: u32,
    domain: u32,
    spacing: u32,
) -> Result<(), Error> {
    draw.topology = match topology {
        0 => Topology::Points,
        1..=3 => Topology::Lines,
        4..=9 => Topology::Triangles,
        10 | 11 => Topology::LinesAdjacency,
        12 | 13 => Topology::TrianglesAdjacency,
        14 => {
            draw.tess_domain =
                TessDomain::from_code(domain).ok_or(Error::Unknown("domain", domain))?;
            draw.tess_spacing =
                TessSpacing::from_code(spacing).ok_or(Error::Unknown("spacing", spacing))?;
            let is_lines = draw.tess_domain == TessDomain::Isolines;
            if is_lines { Topology::Lines } else { Topology::Triangles }
        }
        _ => return Err(Error::Unknown("topology", topology)),
    };
    Ok(())
}

/// Takes the hardware's registers, and the index of the attribute in each word.
pub(crate) fn add_feedback(
    draw: &mut GuestState,
    buffer: usize,
    [stream, stride, count]: [u32; 3],
    attribute: impl Fn(usize) -> u8,
) {
    let words =
        (0..count.min(128) as usize).map(|word| Some(Attribute::from_index(attribute(word))));
    draw.add_feedback(buffer as u8, stream as u8 & 3, stride as u16, words);
}

/// One stage as a file has it.
pub(crate) struct Program {
    pub stage: Stage,
    pub state: GuestState,
    /// By the word that holds the texture's part of the handle.
    pub textures_by_slot: BTreeMap<CbufSlot, Texture>,
    /// For handles that the state's constants lead to.
    pub textures_by_handle: BTreeMap<u32, Texture>,
    unknown_kinds: NumberKinds,
}

impl Program {
    pub fn new(stage: Stage, code: Vec<u8>, supplement: &Supplement) -> Self {
        let driver = supplement.driver.unwrap_or(GuestDriver::Nvn);
        Self {
            stage,
            state: GuestState { code: [code, Vec::new()], driver, ..GuestState::default() },
            textures_by_slot: BTreeMap::new(),
            textures_by_handle: BTreeMap::new(),
            unknown_kinds: supplement.texture_kinds.unwrap_or(NumberKinds::FLOAT),
        }
    }

    /// Makes `first` the program that runs before this one.
    pub fn adopt_vertex_a(&mut self, first: Self) {
        let (state, [code, _]) = (&mut self.state, first.state.code);
        (state.code[1], state.code_address[1]) = (code, first.state.code_address[0]);
        state.switch = either(state.switch, first.state.switch);
        state.set(Switch::VertexA, true);
        state.constants.extend(first.state.constants);
        self.textures_by_handle.extend(first.textures_by_handle);
    }

    /// Says of each piece of state whether files keep it for the stage or for the draw. No `..`, so
    /// that new state cannot be left out.
    fn within(self, draw: &GuestState) -> Self {
        let own = self.state;
        let state = GuestState {
            code: own.code,
            code_address: own.code_address,
            driver: own.driver,
            handle_buffer: own.handle_buffer,
            constants: own.constants,
            constant_buffer_bytes: own.constant_buffer_bytes,
            bound_constant_buffers: own.bound_constant_buffers,
            workgroup_size: own.workgroup_size,
            shared_memory_bytes: own.shared_memory_bytes,
            local_memory_bytes: own.local_memory_bytes,
            textures: own.textures,
            previous_outputs: own.previous_outputs,
            next_inputs: own.next_inputs,
            patch_words: own.patch_words,
            passthrough_exclusions: own.passthrough_exclusions,
            switch: either(own.switch, draw.switch),
            texture_pool_size: draw.texture_pool_size,
            sampler_pool_size: draw.sampler_pool_size,
            vertex_input: draw.vertex_input,
            topology: draw.topology,
            tess_domain: draw.tess_domain,
            tess_spacing: draw.tess_spacing,
            feedback: draw.feedback,
            target_kind: draw.target_kind,
            alpha_test: draw.alpha_test,
            alpha_reference: draw.alpha_reference,
            point_size: draw.point_size,
            texture_scale: draw.texture_scale,
            complete: (),
        };
        Self { state, ..self }
    }

    fn texture(&self, recipe: HandleRecipe) -> Texture {
        let mut is_known = true;
        let handle = recipe.evaluate(|slot| {
            let word = self.constant(slot);
            is_known &= word.is_some();
            word.unwrap_or(0)
        });
        let by_handle = self.textures_by_handle.get(&handle.0).filter(|_| is_known);
        let texture_parts = (recipe.parts.into_iter().flatten())
            .filter(|part| part.shift == 0 && Handle(part.mask).texture() != 0);
        let mut by_slot = texture_parts.filter_map(|part| self.textures_by_slot.get(&part.slot));
        by_handle.or_else(|| by_slot.next()).copied().unwrap_or_default()
    }
}

fn either<const N: usize>(a: [bool; N], b: [bool; N]) -> [bool; N] {
    std::array::from_fn(|place| a[place] || b[place])
}

/// Joins programs that are in pipeline order.
pub(crate) fn link(name: String, programs: Vec<Program>, draw: &GuestState) -> Pipeline {
    let programs = Vec::from_iter(programs.into_iter().map(|program| program.within(draw)));
    let links = linking::link(&Vec::from_iter(programs.iter().map(|it| (it.stage, it as _))));
    let stages = programs.into_iter().zip(links).map(|(mut program, links)| {
        links.apply(&mut program.state);
        (program.stage, Box::new(program) as _)
    });
    Pipeline { name, stages: stages.collect(), missing: None, key: None }
}

impl Environment for Program {
    fn code(&self, part: CodePart, offset: u32) -> &[u8] {
        self.state.code(part, offset)
    }

    fn fallback(&self) -> Option<&dyn Environment> {
        Some(&self.state)
    }

    fn describe_textures(&self, source: &TextureSource) -> Option<TextureFacts> {
        let facts = |Texture { texture_type, texels, is_rectangle }| {
            let (kinds, format) =
                texels.map_or((self.unknown_kinds, None), |it| (it.0.into(), it.1));
            TextureFacts::new(texture_type, kinds, format, is_rectangle)
        };
        Some(match source {
            TextureSource::Recipe { recipe, count: count @ 1.. } => {
                (0..*count).map(|index| facts(self.texture(recipe.element(index)))).collect()
            }
            // No file describes the pool.
            _ => facts(Texture::default()),
        })
    }
}
