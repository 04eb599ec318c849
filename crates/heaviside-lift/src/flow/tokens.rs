//! The guest's control stack, resolved while translating.
//!
//! A push puts a token with a target on the stack. A pop removes everything down to the nearest
//! token of its kind, and goes to that token's target. Stacks are interned linked lists, so a
//! block's whole stack is one integer.

use ahash::RandomState;
use std::collections::HashMap;

use heaviside_isa::Address;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum TokenKind {
    Sync,
    Break,
    Continue,
    Return,
    LongJump,
    Exit,
}

impl TokenKind {
    const COUNT: usize = 6;

    pub(super) const fn bit(self) -> u8 {
        1 << self as u8
    }
}

/// A stack, named by its top token.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Stack(u32);

impl Stack {
    pub(super) const EMPTY: Self = Self(0);
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub(super) below: Stack,
    pub(super) kind: TokenKind,
    pub(super) target: Address,
    pub(super) depth: u32,
    /// The token of the innermost call.
    pub(super) call: Stack,
    nearest: [Stack; TokenKind::COUNT],
    /// A token further down. The distances are skew-binary, so a search takes logarithmic time.
    shortcut: Stack,
}

#[derive(Debug, Default)]
pub(super) struct Tokens {
    tokens: Vec<Token>,
    interned: HashMap<(Stack, TokenKind, Address, bool), Stack, RandomState>,
}

impl Tokens {
    pub(super) fn clear(&mut self) {
        self.interned.clear();
        self.tokens.clear();
        self.tokens.push(Token {
            below: Stack::EMPTY,
            kind: TokenKind::Exit,
            target: Address(0),
            depth: 0,
            call: Stack::EMPTY,
            nearest: [Stack::EMPTY; TokenKind::COUNT],
            shortcut: Stack::EMPTY,
        });
    }

    pub(super) fn top(&self, stack: Stack) -> &Token {
        &self.tokens[stack.0 as usize]
    }

    pub(super) fn push(
        &mut self,
        below: Stack,
        kind: TokenKind,
        target: Address,
        is_call: bool,
    ) -> Stack {
        *self.interned.entry((below, kind, target, is_call)).or_insert_with(|| {
            let stack = Stack(self.tokens.len() as u32);
            let mut token = self.tokens[below.0 as usize];
            token.nearest[kind as usize] = stack;
            let first = &self.tokens[token.shortcut.0 as usize];
            let second = &self.tokens[first.shortcut.0 as usize];
            let is_even = token.depth - first.depth == first.depth - second.depth;
            token.shortcut = if is_even { first.shortcut } else { below };
            let call = if is_call { stack } else { token.call };
            self.tokens.push(Token { below, kind, target, depth: token.depth + 1, call, ..token });
            stack
        })
    }

    /// The part of `stack` whose top is its nearest token of this kind.
    pub(super) fn nearest(&self, stack: Stack, kind: TokenKind) -> Option<Stack> {
        Some(self.top(stack).nearest[kind as usize]).filter(|&token| token != Stack::EMPTY)
    }

    /// Whether `stack` is `part` with any tokens on top.
    pub(super) fn rests_on(&self, mut stack: Stack, part: Stack) -> bool {
        let depth = self.top(part).depth;
        while self.top(stack).depth > depth {
            let Token { below, shortcut, .. } = *self.top(stack);
            stack = if self.top(shortcut).depth >= depth { shortcut } else { below };
        }
        stack == part
    }

    /// A bit for each kind of pop that would find different tokens on the two stacks.
    pub(super) fn kinds_that_differ(&self, a: Stack, b: Stack) -> u8 {
        let pairs = self.top(a).nearest.into_iter().zip(self.top(b).nearest);
        pairs.enumerate().map(|(kind, (a, b))| u8::from(a != b) << kind).sum()
    }
}
