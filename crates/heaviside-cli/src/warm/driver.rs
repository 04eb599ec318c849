//! Builds pipelines on the Vulkan device, so that the driver's cache holds their machine code.
//!
//! The key of a pipeline from yuzu's family or Ryujinx holds its blending, formats and patch size. Any
//! other recording has only the state that shaders can tell, and the rest is made up here.

use anyhow::Result;
use heaviside::{
    Attribute, Environment, HostProfile, Shader, Stage, Switch, TessDomain, Traits,
    TranslatedPipeline, VertexInput,
};
use heaviside_cache::{Cache, RecordedStage, Recording};
use heaviside_case::{Bytes, Draw, DrawTopology, Target, VertexAttribute};
use heaviside_vulkan::{ComputeSizes, Device, Error, Pipeline, PipelineCache};

pub struct Driver<'d> {
    device: &'d Device,
    /// That for which the modules are translated.
    profile: &'d HostProfile,
    pipelines: PipelineCache<'d>,
}

impl<'d> Driver<'d> {
    pub fn open(device: &'d Device, profile: &'d HostProfile, cache: &Cache) -> Result<Self> {
        let pipelines = PipelineCache::new(device, &cache.driver_data(&device.name()))?;
        Ok(Self { device, profile, pipelines })
    }

    pub fn save(&self, cache: &Cache) -> Result<()> {
        Ok(cache.set_driver_data(&self.device.name(), &self.pipelines.data()?)?)
    }

    /// Whether these stages make a pipeline: a lone fragment program, for one, does not.
    pub fn builds(stages: &[Stage]) -> bool {
        matches!(stages, [Stage::Compute] | [Stage::Vertex, ..])
    }

    pub fn build(
        &self,
        recording: &Recording,
        translated: TranslatedPipeline,
    ) -> Result<(), Error> {
        let (Self { device, profile, pipelines }, stages) = (self, recording.stages());
        if !Self::builds(&Vec::from_iter(stages.iter().map(RecordedStage::stage))) {
            return Ok(());
        }
        if stages[0].stage() == Stage::Compute {
            let sizes = ComputeSizes {
                workgroup: stages[0].workgroup_size(),
                shared_bytes: stages[0].shared_memory_bytes(),
                local_bytes: stages[0].local_memory_bytes(),
            };
            let module = &translated.shaders[0];
            return Pipeline::compute(device, profile, module, sizes, Some(pipelines)).map(drop);
        }
        let draw = draw(stages, &translated.shaders);
        let state = recording.key().and_then(heaviside_import::fixed_state);
        pipelines.warm(profile, &translated.into_modules(), &draw, state.as_ref())
    }
}

fn draw(stages: &[RecordedStage], shaders: &[Shader]) -> Draw {
    let (vertex, last) = (&stages[0], stages.len() - 1);
    let (fragment, module) = (&stages[last], shaders[last].reflection());
    let inputs = shaders[0].reflection().inputs;
    let attributes = (0..32)
        .filter(|&location| inputs.components(Attribute::generic(location, 0)) != 0)
        .map(|location| {
            VertexAttribute::new(location, vertex.vertex_input(location), Bytes::default())
        })
        .filter(|attribute| attribute.input != VertexInput::Disabled);
    let dual_source_blend = fragment.switch(Switch::DualSourceBlend);
    let written = (u32::BITS - module.color_mask.leading_zeros()).div_ceil(4) as u8;
    let targets = 0..if dual_source_blend { 1 } else { written };
    let evaluation = stages.iter().find(|it| it.stage() == Stage::TessEval);
    let (topology, patch_vertices) =
        match (evaluation.map(|it| it.tess_domain()), vertex.topology()) {
            (Some(TessDomain::Isolines), _) => (DrawTopology::Patches, 2),
            (Some(TessDomain::Triangles), _) => (DrawTopology::Patches, 3),
            (Some(TessDomain::Quads), _) => (DrawTopology::Patches, 4),
            (None, primitives) => (primitives.into(), 0),
        };
    Draw {
        topology,
        patch_vertices,
        attributes: attributes.collect(),
        targets: targets
            .map(|it| Target { kind: fragment.target_kind(it), clear: [0.0; 4] })
            .collect(),
        depth: module.traits.contains(Traits::WRITES_DEPTH),
        dual_source_blend,
        ..Draw::default()
    }
}
