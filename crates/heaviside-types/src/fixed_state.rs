//! The state of a graphics pipeline that no shader can tell, in Vulkan's numbers.
//!
//! The importers read it from emulators' keys, and the Vulkan crate builds pipelines from it.

#![allow(missing_docs, reason = "the fields are Vulkan's")]

use crate::CompareFunction;

/// Where a format is 0, there is no such target, or Vulkan has no such format.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FixedState {
    pub topology: u32,
    pub patch_vertices: u32,
    pub samples: u32,
    /// Empty if the emulator sets them with each draw.
    pub attributes: Vec<VertexAttribute>,
    pub targets: Vec<Target>,
    pub depth_format: u32,
    pub depth_test: Option<CompareFunction>,
    pub writes_depth: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct VertexAttribute {
    pub location: u32,
    pub format: u32,
    pub offset: u32,
    pub buffer: u32,
    pub stride: u32,
    pub is_per_instance: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Target {
    pub format: u32,
    pub write_mask: u32,
    pub blend: Option<Blend>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Blend {
    pub color: Equation,
    pub alpha: Equation,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Equation {
    pub operation: u32,
    pub source: u32,
    pub destination: u32,
}

impl Blend {
    /// `VK_BLEND_FACTOR_SRC1_COLOR`. All later factors read the second source too.
    const FIRST_DUAL_FACTOR: u32 = 15;

    pub fn is_dual_source(&self) -> bool {
        let factors = [self.color, self.alpha].map(|it| it.source.max(it.destination));
        factors.iter().any(|&factor| factor >= Self::FIRST_DUAL_FACTOR)
    }
}
