//! A guest program with its control flow.

use heaviside_isa::header::ShaderType;
use heaviside_isa::{Address, Instruction};
use heaviside_types::{CodePart, Error, ErrorKind, HostProfile, Inquiry, Limits, Quirks, Stage};

use crate::code::Code;
use crate::flow::{BlockId, Discovery, Forest, Graph, Outline, Plan, Structurizer};

/// How deeply ifs nest before blocks line up under guards instead. Drivers recurse on nesting.
const NESTING: usize = 32;
const SHALLOW_NESTING: usize = 8;

/// One program of a stage, and the buffers in which its control flow is worked out.
#[derive(Debug, Default)]
pub struct Program {
    pub(crate) code: Code,
    outline: Outline,
    discovery: Discovery,
    pub(crate) graph: Graph,
    pub(crate) forest: Forest,
    structurizer: Structurizer,
    pub(crate) plan: Plan,
}

impl Program {
    /// Reads a program, and finds its blocks.
    pub fn discover(
        &mut self,
        env: &mut Inquiry,
        stage: Stage,
        part: CodePart,
        limits: &Limits,
    ) -> Result<(), Error> {
        self.code.open(env, stage, part, limits.code_bytes)?;
        self.check_header(stage)?;
        self.outline.survey(&mut self.code, env, limits);
        // These stages leave their results in registers, so every exit runs the same epilogue.
        let exits_meet = matches!(stage, Stage::Vertex | Stage::TessEval | Stage::Fragment)
            || stage == Stage::Geometry && self.code.header.is_passthrough();
        self.discovery.run(&self.code, &self.outline, env, limits, exits_meet, &mut self.graph)
    }

    /// Arranges the blocks as structured code.
    pub fn structure(&mut self, profile: &HostProfile, limits: &Limits) -> Result<(), Error> {
        self.forest.find(&self.graph, self.outline.has_warp_operations(), limits.loop_depth)?;
        let shallow = profile.quirks.contains(Quirks::SHALLOW_NESTING);
        let nesting = if shallow { SHALLOW_NESTING } else { NESTING };
        self.structurizer.run(&self.graph, &self.forest, nesting, &mut self.plan);
        Ok(())
    }

    /// The bytes from the start of the program, header included, to the end of all that was read.
    pub fn bytes(&self) -> u32 {
        self.code.offset(self.outline.end())
    }

    /// The reachable instructions, with calls inlined.
    pub fn instructions(&self) -> u32 {
        self.graph.instructions
    }

    /// The control flow graph, in the language of Graphviz.
    pub fn graphviz(&self) -> impl std::fmt::Display {
        self.graph.graphviz(&self.code)
    }

    /// The program's words up to a block's terminator, and the address at which the block starts.
    #[inline(always)]
    pub(crate) fn words_of(&self, block: BlockId) -> (&[u64], Address) {
        let (block, words) = (self.graph.block(block), self.code.words());
        (&words[..block.end.word().min(words.len())], block.start)
    }

    /// The instructions of a block before its terminator. Discovery has found them all valid.
    #[inline(always)]
    pub(crate) fn instructions_of(
        &self,
        block: BlockId,
    ) -> impl Iterator<Item = (Address, Instruction)> {
        let (words, mut next) = self.words_of(block);
        std::iter::from_fn(move || {
            let address = next;
            next = address.next();
            let word = *words.get(address.word())?;
            Some((address, Instruction::decode(word).expect("a block ends at a bad word")))
        })
    }

    /// Whether the program orders its accesses against those of overlapping fragments.
    pub(crate) fn is_interlocked(&self) -> bool {
        self.outline.takes_ticket()
    }

    fn check_header(&self, stage: Stage) -> Result<(), Error> {
        let fits = match (stage, self.code.header.shader_type()) {
            (Stage::Compute, _) => true,
            (Stage::Vertex, found) => {
                matches!(found, Some(ShaderType::VertexA | ShaderType::Vertex))
            }
            (Stage::TessControl, found) => found == Some(ShaderType::TessControl),
            (Stage::TessEval, found) => found == Some(ShaderType::TessEval),
            (Stage::Geometry, found) => found == Some(ShaderType::Geometry),
            (Stage::Fragment, found) => found == Some(ShaderType::Fragment),
        };
        if fits {
            Ok(())
        } else {
            Err(Error::new(ErrorKind::InvalidCode, "the header is not one of this stage"))
        }
    }
}
