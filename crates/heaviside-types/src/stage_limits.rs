//! The limits of a Vulkan device that a stage's execution modes and interface can exceed.

/// A module that exceeds one of these is refused. One that does so only by its built-ins reports
/// [`CROWDED_INTERFACE`](crate::Differences::CROWDED_INTERFACE). The desktop has [`NONE`](Self::NONE).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[non_exhaustive]
pub struct StageLimits {
    /// `maxComputeWorkGroupSize`.
    pub workgroup_size: [u32; 3],
    /// `maxComputeWorkGroupInvocations`.
    pub workgroup_threads: u32,
    /// The input components of each graphics [`Stage`](crate::Stage), by its code. A vertex stage has
    /// four times `maxVertexInputAttributes`.
    pub input_components: [u32; 5],
    /// The output components, likewise. A fragment stage has four times
    /// `maxFragmentOutputAttachments`.
    pub output_components: [u32; 5],
    /// `maxTessellationPatchSize`.
    pub patch_vertices: u32,
    /// `maxTessellationControlPerPatchOutputComponents`.
    pub patch_components: u32,
    /// `maxTessellationControlTotalOutputComponents`.
    pub patch_total_components: u32,
    /// `maxGeometryOutputVertices`.
    pub geometry_vertices: u32,
    /// `maxGeometryShaderInvocations`.
    pub geometry_invocations: u32,
    /// `maxGeometryTotalOutputComponents`.
    pub geometry_total_components: u32,
    /// `maxTransformFeedbackBuffers`.
    pub feedback_buffers: u32,
    /// `maxTransformFeedbackStreams`.
    pub feedback_streams: u32,
    /// `maxTransformFeedbackBufferDataStride`.
    pub feedback_stride: u32,
    /// `maxTransformFeedbackBufferDataSize`.
    pub feedback_buffer_bytes: u32,
    /// `maxTransformFeedbackStreamDataSize`.
    pub feedback_stream_bytes: u32,
}

/// More than any module that SPIR-V can hold.
const UNLIMITED: u32 = 1 << 30;

impl StageLimits {
    /// Limits that refuse nothing.
    pub const NONE: Self = Self {
        workgroup_size: [UNLIMITED; 3],
        workgroup_threads: UNLIMITED,
        input_components: [UNLIMITED; 5],
        output_components: [UNLIMITED; 5],
        patch_vertices: UNLIMITED,
        patch_components: UNLIMITED,
        patch_total_components: UNLIMITED,
        geometry_vertices: UNLIMITED,
        geometry_invocations: UNLIMITED,
        geometry_total_components: UNLIMITED,
        feedback_buffers: UNLIMITED,
        feedback_streams: UNLIMITED,
        feedback_stride: UNLIMITED,
        feedback_buffer_bytes: UNLIMITED,
        feedback_stream_bytes: UNLIMITED,
    };
}

impl Default for StageLimits {
    fn default() -> Self {
        Self::NONE
    }
}
