//! How many descriptors one stage may have.

use crate::{Reflection, ResourceKind, TextureHandles};

/// The descriptors that a stage may have. Arrays and pools are cut until it fits, which the result
/// reports as [`CUT_ARRAY`](crate::Differences::CUT_ARRAY). A module that still does not is refused.
/// The desktop has [`NONE`](Self::NONE).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[non_exhaustive]
pub struct DescriptorLimits {
    /// `maxPerStageDescriptorUniformBuffers`.
    pub uniform_buffers: u32,
    /// `maxPerStageDescriptorStorageBuffers`.
    pub storage_buffers: u32,
    /// `maxPerStageDescriptorSamplers`.
    pub samplers: u32,
    /// `maxPerStageDescriptorSampledImages`.
    pub sampled_images: u32,
    /// `maxPerStageDescriptorStorageImages`.
    pub storage_images: u32,
    /// `maxPerStageResources`.
    pub resources: u32,
    /// The elements of one array or pool. Vulkan has no such limit, but a frontend may.
    pub longest_array: u32,
}

impl DescriptorLimits {
    /// Limits that cut and refuse nothing.
    pub const NONE: Self = Self {
        uniform_buffers: u32::MAX,
        storage_buffers: u32::MAX,
        samplers: u32::MAX,
        sampled_images: u32::MAX,
        storage_images: u32::MAX,
        resources: u32::MAX,
        longest_array: u32::MAX,
    };

    /// What `module` has too many of, with their number and the limit, if its arrays and pools are cut
    /// to `longest`.
    #[doc(hidden)]
    pub fn excess(&self, module: &Reflection, longest: u32) -> Option<(&'static str, u64, u32)> {
        let uniform = (module.constant_buffers.len() + module.runtime_buffer.iter().len()) as u64;
        let storage = module.storage_buffers.len() as u64;
        let mut samplers = module.sampler_pool.map_or(0, |pool| pool.count.min(longest).into());
        let (mut sampled, mut images) = (0, 0);
        for texture in &module.textures {
            let count = u64::from(match texture.handles {
                TextureHandles::Choice(_) => texture.handles.count(),
                _ => texture.handles.count().min(longest),
            });
            match (texture.resource_kind(), &texture.handles) {
                (ResourceKind::Image | ResourceKind::ImageBuffer, _) => images += count,
                (ResourceKind::TexelBuffer, _) | (_, TextureHandles::Pool { .. }) => {
                    sampled += count
                }
                _ => (sampled, samplers) = (sampled + count, samplers + count),
            }
        }
        let targets = u64::from((u32::BITS - module.color_mask.leading_zeros()).div_ceil(4));
        let rows = [
            ("uniform buffers", uniform, self.uniform_buffers),
            ("storage buffers", storage, self.storage_buffers),
            ("samplers", samplers, self.samplers),
            ("sampled images", sampled, self.sampled_images),
            ("storage images", images, self.storage_images),
            ("resources", uniform + storage + sampled + images + targets, self.resources),
        ];
        rows.into_iter().find(|&(_, count, limit)| count > limit.into())
    }
}

impl Default for DescriptorLimits {
    fn default() -> Self {
        Self::NONE
    }
}
