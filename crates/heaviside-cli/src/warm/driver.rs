//! Builds pipelines on the Vulkan device, so that the driver's cache holds their machine code.
//!
//! A recording has only the state that shaders can tell. The rest is made up here.

use anyhow::Result;
use heaviside::{
    Attribute, HostProfile, Shader, Stage, Switch, TessDomain, Topology, Traits,
    TranslatedPipeline, VertexInput,
};
use heaviside_cache::Cache;
use heaviside_case::{Bytes, Draw, DrawTopology, Target, VertexAttribute};
use heaviside_vulkan::{ComputeSizes, Device, Pipeline, PipelineCache};

use crate::input::Program;

pub struct Driver<'d> {
    device: &'d Device,
    pipelines: PipelineCache<'d>,
}

impl<'d> Driver<'d> {
    pub fn open(device: &'d Device, cache: &Cache) -> Result<Self> {
        Ok(Self {
            device,
            pipelines: PipelineCache::new(device, &cache.driver_data(&device.name()))?,
        })
    }

    pub fn save(&self, cache: &Cache) -> Result<()> {
        Ok(cache.set_driver_data(&self.device.name(), &self.pipelines.data()?)?)
    }

    /// Says whether the stages make a pipeline: a lone fragment program, for one, does not.
    pub fn build(
        &self,
        profile: &HostProfile,
        programs: &[Program],
        translated: TranslatedPipeline,
    ) -> Result<bool> {
        let cache = Some(&self.pipelines);
        match programs {
            [Program { stage: Stage::Compute, environment, .. }] => {
                let sizes = ComputeSizes {
                    workgroup: environment.workgroup_size(),
                    shared_bytes: environment.shared_memory_bytes(),
                    local_bytes: environment.local_memory_bytes(),
                };
                Pipeline::compute(self.device, profile, &translated.shaders[0], sizes, cache)?;
            }
            [Program { stage: Stage::Vertex, .. }, ..] => {
                let draw = draw(programs, &translated.shaders);
                Pipeline::graphics(self.device, profile, &translated.into_modules(), &draw, cache)?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }
}

fn draw(programs: &[Program], shaders: &[Shader]) -> Draw {
    let (vertex, last) = (&programs[0].environment, programs.len() - 1);
    let (fragment, module) = (&programs[last].environment, shaders[last].reflection());
    let inputs = shaders[0].reflection().inputs;
    let attributes = (0..32)
        .filter(|&location| inputs.components(Attribute::generic(location, 0)) != 0)
        .map(|location| VertexAttribute {
            location,
            input: vertex.vertex_input(location),
            data: Bytes::default(),
        })
        .filter(|attribute| attribute.input != VertexInput::Disabled);
    let dual_source_blend = fragment.switch(Switch::DualSourceBlend);
    let written = (u32::BITS - module.color_mask.leading_zeros()).div_ceil(4) as u8;
    let targets = 0..if dual_source_blend { 1 } else { written };
    let evaluation = programs.iter().find(|it| it.stage == Stage::TessEval);
    let (topology, patch_vertices) =
        match (evaluation.map(|it| it.environment.tess_domain()), vertex.topology()) {
            (Some(TessDomain::Isolines), _) => (DrawTopology::Patches, 2),
            (Some(TessDomain::Triangles), _) => (DrawTopology::Patches, 3),
            (Some(TessDomain::Quads), _) => (DrawTopology::Patches, 4),
            (None, Topology::Points) => (DrawTopology::Points, 0),
            (None, Topology::Lines) => (DrawTopology::Lines, 0),
            (None, Topology::LinesAdjacency) => (DrawTopology::LinesAdjacency, 0),
            (None, Topology::Triangles) => (DrawTopology::Triangles, 0),
            (None, Topology::TrianglesAdjacency) => (DrawTopology::TrianglesAdjacency, 0),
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
