//! The control flow graph.

use std::fmt;
use std::ops::Range;

use heaviside_isa::{Address, Reg, disassemble};

use super::Condition;
use super::tokens::{Stack, TokenKind, Tokens};
use crate::code::Code;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct BlockId(pub(super) u32);

impl BlockId {
    pub(super) const ENTRY: Self = Self(0);

    pub(super) const fn index(self) -> usize {
        self.0 as usize
    }
}

/// A run of instructions in one call context. Pushes stay in it, and do nothing once it is lifted.
#[derive(Clone, Debug)]
pub(crate) struct Block {
    pub(crate) start: Address,
    /// The address of the terminator, or of the next block.
    pub(crate) end: Address,
    pub(crate) terminator: Terminator,
    /// The stack with which the first path arrived.
    pub(super) stack: Stack,
    /// The stack before the terminator.
    pub(super) last_stack: Stack,
    /// The kind of token that the terminator pops on the way to its first successor.
    pub(super) pops: Option<TokenKind>,
    pub(super) successors: Range<u32>,
    /// The targets of the tokens that it pushes.
    pub(super) joins: Range<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Terminator {
    /// Goes to its one successor.
    Jump,
    /// Goes to the first successor if the condition holds, else to the second.
    Branch(Condition),
    /// Goes to the successor whose case lists the register's value.
    Table(Reg),
    /// Ends the thread.
    Return,
    /// Ends the program. This is the one block at which the exits of a stage with an epilogue meet.
    Finish,
}

/// A successor, with the values that lead to it if the terminator is a table.
#[derive(Clone, Debug)]
pub(crate) struct Edge {
    pub(super) target: BlockId,
    pub(super) cases: Range<u32>,
}

#[derive(Debug, Default)]
pub(crate) struct Graph {
    pub(super) blocks: Vec<Block>,
    pub(super) edges: Vec<Edge>,
    pub(super) joins: Vec<Option<BlockId>>,
    pub(super) cases: Vec<u32>,
    pub(super) tokens: Tokens,
    pub(crate) instructions: u32,
}

fn span<T>(pool: &[T], range: Range<u32>) -> &[T] {
    &pool[range.start as usize..range.end as usize]
}

impl Graph {
    pub(super) fn clear(&mut self) {
        let Self { blocks, edges, joins, cases, tokens, instructions } = self;
        blocks.clear();
        edges.clear();
        joins.clear();
        cases.clear();
        tokens.clear();
        *instructions = 0;
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = BlockId> + use<> {
        (0..self.blocks.len() as u32).map(BlockId)
    }

    pub(crate) fn block(&self, id: BlockId) -> &Block {
        &self.blocks[id.index()]
    }

    pub(super) fn successors(&self, id: BlockId) -> &[Edge] {
        span(&self.edges, self.block(id).successors.clone())
    }

    /// The blocks at which the tokens that this one pushes are popped.
    pub(super) fn joins(&self, id: BlockId) -> impl Iterator<Item = BlockId> {
        span(&self.joins, self.block(id).joins.clone()).iter().flatten().copied()
    }

    /// The values that lead a table along an edge.
    pub(super) fn values(&self, edge: &Edge) -> &[u32] {
        span(&self.cases, edge.cases.clone())
    }

    /// The values that lead a table to its successor number `successor`. The last successor is the
    /// default, and has none.
    pub(crate) fn cases(&self, id: BlockId, successor: u32) -> &[u32] {
        match &self.successors(id)[successor as usize..] {
            [edge, _, ..] => self.values(edge),
            _ => &[],
        }
    }

    pub(crate) fn graphviz(&self, code: &Code) -> impl fmt::Display {
        heaviside_ir::display_with(move |f| {
            writeln!(f, "digraph shader {{\n    node [shape=box, fontname=monospace];")?;
            for id in self.ids() {
                let block = self.block(id);
                write!(f, "    b{} [label=\"", id.0)?;
                let is_own = block.pops.is_some()
                    || matches!(block.terminator, Terminator::Branch(_) | Terminator::Table(_));
                let terminator = is_own.then_some(block.end);
                for address in block.addresses().chain(terminator) {
                    let word = code.words().get(address.word()).copied().unwrap_or(0);
                    write!(f, "{address}  {}\\l", disassemble(word, address))?;
                }
                let ends = self.successors(id).is_empty();
                writeln!(f, "{}\"];", if ends { "(end)\\l" } else { "" })?;
                for (number, edge) in self.successors(id).iter().enumerate() {
                    let not_taken =
                        number == 1 && matches!(block.terminator, Terminator::Branch(_));
                    let style = if not_taken { " [style=dashed]" } else { "" };
                    writeln!(f, "    b{} -> b{}{style};", id.0, edge.target.0)?;
                }
            }
            writeln!(f, "}}")
        })
    }
}

impl Block {
    /// The addresses of the instructions before the terminator.
    fn addresses(&self) -> impl Iterator<Item = Address> + use<> {
        let (mut next, end) = (self.start, self.end);
        std::iter::from_fn(move || {
            let address = next;
            next = address.next();
            (address < end).then_some(address)
        })
    }
}
