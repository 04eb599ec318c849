//! What a frontend can learn from a graphics program without translating it.

use heaviside_isa::header::{Header, OutputTopology, ShaderType};
use heaviside_types::{AttributeMask, CodePart, Stage};

/// The 80 bytes before the code of a graphics program.
///
/// Its maps link the stages of a pipeline: they are the answers to
/// [`previous_outputs`](crate::Environment::previous_outputs) and
/// [`next_inputs`](crate::Environment::next_inputs).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ProgramHeader(Header);

impl ProgramHeader {
    /// The size of a header.
    pub const BYTES: usize = Header::BYTES;

    /// Where the code of a program of this stage starts. A compute program has no header.
    #[doc(hidden)]
    pub fn bytes_in(stage: Stage) -> usize {
        if stage == Stage::Compute { 0 } else { Self::BYTES }
    }

    /// The kind of header that a program has, if it has one. This undoes [`role`](Self::role).
    #[doc(hidden)]
    pub fn shader_type(stage: Stage, part: CodePart) -> Option<ShaderType> {
        Some(match stage {
            Stage::Vertex if part == CodePart::VertexA => ShaderType::VertexA,
            Stage::Vertex => ShaderType::Vertex,
            Stage::TessControl => ShaderType::TessControl,
            Stage::TessEval => ShaderType::TessEval,
            Stage::Geometry => ShaderType::Geometry,
            Stage::Fragment => ShaderType::Fragment,
            Stage::Compute => return None,
        })
    }

    /// The header at the start of `program`, or `None` if that is too short.
    pub fn parse(program: &[u8]) -> Option<Self> {
        Header::parse(program).map(Self)
    }

    /// The stage and the part of it that the program is for, or `None` if the header names none.
    pub fn role(&self) -> Option<(Stage, CodePart)> {
        Some(match self.0.shader_type()? {
            ShaderType::VertexA => (Stage::Vertex, CodePart::VertexA),
            ShaderType::Vertex => (Stage::Vertex, CodePart::Main),
            ShaderType::TessControl => (Stage::TessControl, CodePart::Main),
            ShaderType::TessEval => (Stage::TessEval, CodePart::Main),
            ShaderType::Geometry => (Stage::Geometry, CodePart::Main),
            ShaderType::Fragment => (Stage::Fragment, CodePart::Main),
        })
    }

    /// The attributes that the program reads.
    pub fn inputs(&self) -> AttributeMask {
        AttributeMask::from_words(self.0.inputs())
    }

    /// The attributes that it writes. For vertex A with B, take the union of both.
    pub fn outputs(&self) -> AttributeMask {
        AttributeMask::from_words(self.0.outputs())
    }

    /// The words of patch data that a control program writes, which is the evaluation stage's answer
    /// to [`patch_words`](crate::Environment::patch_words).
    pub fn patch_words(&self) -> u32 {
        self.0.patch_attributes()
    }

    /// Whether a geometry program emits points, which decides
    /// [`Switch::RasterizesPoints`](crate::Switch::RasterizesPoints).
    pub fn emits_points(&self) -> bool {
        self.0.output_topology() == Some(OutputTopology::Points)
    }

    /// Whether it is a passthrough geometry program. The stage after one also receives its inputs.
    pub fn is_passthrough(&self) -> bool {
        self.0.is_passthrough()
    }
}
