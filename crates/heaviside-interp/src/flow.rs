//! A warp's program counter, active lanes and token stack.
//!
//! A token holds an address and the lanes that will go on there. A lane that pops waits for the
//! nearest token of its kind, and leaves all the tokens above that one. When no lane is active, the
//! top token is taken off, and whichever lanes it still holds go on together.

use heaviside_isa::Address;

use crate::Fault;

/// A bit for each lane of a warp.
pub type Lanes = u32;

/// The instruction that takes lanes to a token.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Sync,
    Break,
    Continue,
    Return,
    LongJump,
    Exit,
    /// None does: the token holds one side of a branch.
    Diverged,
}

struct Token {
    kind: Kind,
    address: Address,
    lanes: Lanes,
}

pub struct Flow {
    /// The next instruction.
    pub pc: Address,
    pub active: Lanes,
    stack: Vec<Token>,
}

impl Flow {
    /// The hardware spills its stack to memory. This bounds the time of a search.
    const MAX_TOKENS: usize = 1 << 12;

    pub fn new(lanes: Lanes) -> Self {
        Self { pc: Address::ENTRY, active: lanes, stack: Vec::new() }
    }

    pub fn push(&mut self, kind: Kind, address: Address) -> Result<(), Fault> {
        if self.stack.len() == Self::MAX_TOKENS {
            return Err(Fault::StackFull);
        }
        self.stack.push(Token { kind, address, lanes: self.active });
        Ok(())
    }

    /// Takes some of the active lanes to `target`. The others follow once these have stopped.
    pub fn branch(&mut self, lanes: Lanes, target: Address) -> Result<(), Fault> {
        if lanes == 0 {
            return Ok(());
        }
        self.active &= !lanes;
        if self.active != 0 {
            self.push(Kind::Diverged, self.pc)?;
        }
        (self.active, self.pc) = (lanes, target);
        Ok(())
    }

    /// Stops `lanes` until the nearest token of `kind`. An exit that finds none is final.
    pub fn pop(&mut self, kind: Kind, lanes: Lanes) -> Result<(), Fault> {
        let above = match self.stack.iter().rposition(|token| token.kind == kind) {
            Some(position) => position + 1,
            None if kind == Kind::Exit || lanes == 0 => 0,
            None => return Err(Fault::NoToken),
        };
        self.stack[above..].iter_mut().for_each(|token| token.lanes &= !lanes);
        self.active &= !lanes;
        while self.active == 0
            && let Some(token) = self.stack.pop()
        {
            (self.active, self.pc) = (token.lanes, token.address);
        }
        Ok(())
    }
}
