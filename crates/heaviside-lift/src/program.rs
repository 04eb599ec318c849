//! A guest program with its control flow.

use heaviside_isa::header::ShaderType;
use heaviside_isa::{Address, Instruction};
use heaviside_types::{CodePart, Error, ErrorKind, Inquiry, Options, Stage};

use crate::code::Code;
use crate::flow::{BlockId, Discards, Discovery, Forest, Graph, Outline, Plan, Structurizer};

/// One program of a stage, and the buffers in which its control flow is worked out.
#[derive(Debug, Default)]
pub struct Program {
    pub(crate) code: Code,
    outline: Outline,
    discovery: Discovery,
    discards: Discards,
    pub(crate) graph: Graph,
    pub(crate) forest: Forest,
    structurizer: Structurizer,
    pub(crate) plan: Plan,
}

impl Program {
    /// Reads a program, and finds its blocks and loops.
    pub fn discover(
        &mut self,
        env: &mut Inquiry,
        stage: Stage,
        part: CodePart,
        options: &Options,
    ) -> Result<(), Error> {
        self.code.open(env, stage, part, options.limits.code_bytes)?;
        self.check_header(stage)?;
        self.outline.survey(&mut self.code, env);
        self.find_graph(env, stage, options)?;
        let Self { code, outline, discards, graph, forest, .. } = self;
        let may_hang = outline.discards() && forest.loops().len() > 1;
        if may_hang && discards.mark_final(code, graph, forest, outline) {
            self.find_graph(env, stage, options)?;
        }
        Ok(())
    }

    fn find_graph(
        &mut self,
        env: &mut Inquiry,
        stage: Stage,
        options: &Options,
    ) -> Result<(), Error> {
        let Self { code, outline, discovery, graph, forest, .. } = self;
        discovery.run(code, outline, env, stage, options, graph)?;
        forest.find(code, graph, outline.shows_lanes(), options.limits.loop_depth)
    }

    /// Arranges the blocks as structured code, whose ifs nest no deeper than `max_nesting`.
    pub fn structure(&mut self, max_nesting: usize) {
        self.structurizer.run(&self.graph, &self.forest, max_nesting, &mut self.plan);
    }

    /// The bytes from the start of the program, header included, to the end of all that was read.
    pub fn bytes(&self) -> u32 {
        self.code.offset(self.outline.end())
    }

    /// The reachable instructions, with calls inlined.
    pub fn instructions(&self) -> u32 {
        self.graph.instructions
    }

    /// Whether it may write global memory or a surface.
    pub fn stores(&self) -> bool {
        self.outline.stores()
    }

    /// The control flow graph, in the language of Graphviz.
    pub fn graphviz(&self) -> impl std::fmt::Display {
        self.graph.graphviz(&self.code)
    }

    /// The program's words up to a block's terminator, and the address at which the block starts.
    pub(crate) fn words_of(&self, block: BlockId) -> (&[u64], Address) {
        let (block, words) = (self.graph.block(block), self.code.words());
        (&words[..block.end.word().min(words.len())], block.start)
    }

    /// The instructions of a block before its terminator.
    pub(crate) fn instructions_of(
        &self,
        block: BlockId,
    ) -> impl Iterator<Item = (Address, Instruction)> {
        let block = self.graph.block(block);
        self.code.run(block.start, block.end)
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
