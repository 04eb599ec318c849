//! Interned expressions over words. A truth is a word that is 0 or 1.

use std::collections::HashMap;

use ahash::RandomState;
use heaviside_isa::{Pred, Reg, SystemRegister};

use super::span::Span;

/// A register or a predicate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Place(u16);

impl Place {
    const REGISTERS: u16 = 256;
    pub(super) const COUNT: usize = Self::REGISTERS as usize + Pred::TRUE.0 as usize;

    pub(super) fn of_register(reg: Reg) -> Self {
        Self(reg.0.into())
    }

    pub(super) fn of_predicate(pred: Pred) -> Self {
        Self(Self::REGISTERS + u16::from(pred.0))
    }

    pub(super) fn is_predicate(self) -> bool {
        self.0 >= Self::REGISTERS
    }

    pub(super) fn index(self) -> usize {
        self.0.into()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Operation {
    Add,
    Multiply,
    And,
    Or,
    Xor,
    /// Shifts by 32 or more leave nothing of the word.
    ShiftLeft,
    ShiftRight {
        signed: bool,
    },
    Min {
        signed: bool,
    },
    Max {
        signed: bool,
    },
    Less {
        signed: bool,
    },
    Equal,
}

impl Operation {
    fn apply(self, a: u32, b: u32) -> u32 {
        let number = |word, signed| Span::only(word).limits(signed).0;
        match self {
            Self::Add => a.wrapping_add(b),
            Self::Multiply => a.wrapping_mul(b),
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::ShiftLeft => a.unbounded_shl(b),
            Self::ShiftRight { signed } => (number(a, signed) >> b.min(32)) as u32,
            Self::Min { signed } => number(a, signed).min(number(b, signed)) as u32,
            Self::Max { signed } => number(a, signed).max(number(b, signed)) as u32,
            Self::Less { signed } => (number(a, signed) < number(b, signed)).into(),
            Self::Equal => (a == b).into(),
        }
    }

    /// A span that holds the result for any words of these two.
    pub(super) fn span(self, a: Span, b: Span) -> Span {
        let limits = |signed| (a.limits(signed), b.limits(signed));
        let between = |least: i64, greatest: i64| Span::between(least as u32, greatest as u32);
        let either = |limits| a.join(b).meet(limits).unwrap_or(limits);
        match (self, a.single(), b.single()) {
            (_, Some(a), Some(b)) => Span::only(self.apply(a, b)),
            (Self::Add, ..) => a.plus(b),
            (Self::Multiply, Some(factor), _) => b.times(factor),
            (Self::Multiply, _, Some(factor)) => a.times(factor),
            (Self::ShiftLeft, _, Some(count)) => a.times(1u32.unbounded_shl(count)),
            (Self::ShiftRight { signed }, _, Some(count)) => {
                let (least, greatest) = a.limits(signed);
                between(least >> count.min(32), greatest >> count.min(32))
            }
            (Self::Multiply | Self::ShiftLeft | Self::ShiftRight { .. }, ..) => Span::ANY,
            (Self::And, Some(mask), _) => b.masked(mask),
            (Self::And, _, Some(mask)) => a.masked(mask),
            (Self::And, ..) => between(0, a.limits(false).1.min(b.limits(false).1)),
            (Self::Or | Self::Xor, ..) => {
                let (a, b) = limits(false);
                let least = if self == Self::Or { a.0.max(b.0) } else { 0 };
                between(least, u32::MAX.unbounded_shr(((a.1 | b.1) as u32).leading_zeros()).into())
            }
            (Self::Min { signed }, ..) => {
                let (a, b) = limits(signed);
                either(between(a.0.min(b.0), a.1.min(b.1)))
            }
            (Self::Max { signed }, ..) => {
                let (a, b) = limits(signed);
                either(between(a.0.max(b.0), a.1.max(b.1)))
            }
            (Self::Less { signed }, ..) => {
                let (a, b) = limits(signed);
                Span::between((a.1 < b.0).into(), (a.0 < b.1).into())
            }
            (Self::Equal, ..) => Span::between(0, a.meet(b).is_some().into()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Term(u32);

impl Term {
    pub(super) const ZERO: Self = Self(0);
    pub(super) const ONE: Self = Self(1);
}

/// A bit for each number of an [`Unknown`](Node::Unknown).
pub(super) type Unknowns = u128;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Node {
    Number(u32),
    /// What a place holds before the instruction whose meaning this is.
    Read(Place),
    /// A value that is not followed. Its number tells it from the others of one path.
    Unknown {
        number: u8,
        is_truth: bool,
    },
    /// A system register that never changes.
    Input(SystemRegister),
    /// The word of a constant buffer that holds a byte.
    Load(u8, Term),
    Binary(Operation, [Term; 2]),
    /// A test that is not followed, but is the same for the same modifiers and operands.
    Test(u32, [Term; 2]),
    /// The second operand if the first holds, else the third.
    Select([Term; 3]),
}

impl Node {
    pub(super) fn operands(&self) -> &[Term] {
        match self {
            Self::Load(_, address) => std::slice::from_ref(address),
            Self::Binary(_, operands) | Self::Test(_, operands) => operands,
            Self::Select(operands) => operands,
            _ => &[],
        }
    }

    /// Whether both have operands, and differ in nothing else.
    pub(super) fn is_same_operation(self, other: Self) -> bool {
        match (self, other) {
            (Self::Load(a, _), Self::Load(b, _)) => a == b,
            (Self::Binary(a, _), Self::Binary(b, _)) => a == b,
            (Self::Test(a, _), Self::Test(b, _)) => a == b,
            (Self::Select(_), Self::Select(_)) => true,
            _ => false,
        }
    }
}

#[derive(Clone, Copy, Debug)]
struct Interned {
    node: Node,
    /// Its nodes, counted as a tree.
    size: u32,
    unknowns: Unknowns,
}

#[derive(Debug, Default)]
pub(super) struct Terms {
    interned: Vec<Interned>,
    terms: HashMap<Node, Term, RandomState>,
}

impl Terms {
    pub(super) fn clear(&mut self) {
        self.interned.clear();
        self.terms.clear();
        assert_eq!([0, 1].map(|word| self.number(word)), [Term::ZERO, Term::ONE]);
    }

    pub(super) fn count(&self) -> usize {
        self.interned.len()
    }

    pub(super) fn node(&self, term: Term) -> Node {
        self.interned[term.0 as usize].node
    }

    pub(super) fn size(&self, term: Term) -> u32 {
        self.interned[term.0 as usize].size
    }

    pub(super) fn unknowns(&self, term: Term) -> Unknowns {
        self.interned[term.0 as usize].unknowns
    }

    pub(super) fn intern(&mut self, node: Node) -> Term {
        *self.terms.entry(node).or_insert_with(|| {
            let unknowns = if let Node::Unknown { number, .. } = node { 1 << number } else { 0 };
            let mut new = Interned { node, size: 1, unknowns };
            for operand in node.operands() {
                new.size += self.interned[operand.0 as usize].size;
                new.unknowns |= self.interned[operand.0 as usize].unknowns;
            }
            self.interned.push(new);
            Term(self.interned.len() as u32 - 1)
        })
    }

    /// The same kind of term, of as many of these operands as it takes.
    pub(super) fn with_operands(&mut self, node: Node, [a, b, c]: [Term; 3]) -> Term {
        match node {
            Node::Load(buffer, _) => self.intern(Node::Load(buffer, a)),
            Node::Binary(operation, _) => self.binary(operation, a, b),
            Node::Test(modifiers, _) => self.intern(Node::Test(modifiers, [a, b])),
            Node::Select(_) => self.select(a, b, c),
            Node::Number(_) | Node::Read(_) | Node::Unknown { .. } | Node::Input(_) => {
                self.intern(node)
            }
        }
    }

    /// Replaces the outermost parts for which `new` gives a term.
    pub(super) fn rewrite(
        &mut self,
        term: Term,
        new: &impl Fn(&Self, Term) -> Option<Term>,
    ) -> Term {
        if let Some(new) = new(self, term) {
            return new;
        }
        let (node, mut operands) = (self.node(term), [Term::ZERO; 3]);
        for (rewritten, &operand) in operands.iter_mut().zip(node.operands()) {
            *rewritten = self.rewrite(operand, new);
        }
        self.with_operands(node, operands)
    }

    pub(super) fn number(&mut self, word: u32) -> Term {
        self.intern(Node::Number(word))
    }

    pub(super) fn with_number(&mut self, operation: Operation, a: Term, b: u32) -> Term {
        let b = self.number(b);
        self.binary(operation, a, b)
    }

    /// Gathers numbers on the right, so that a counter's term does not grow.
    pub(super) fn binary(&mut self, operation: Operation, a: Term, b: Term) -> Term {
        use Operation::{Add, And, Equal, Multiply, Or, Xor};
        match (operation, self.node(a), self.node(b)) {
            (_, Node::Number(a), Node::Number(b)) => self.number(operation.apply(a, b)),
            (Add | Multiply | And | Or | Xor | Equal, Node::Number(_), _) => {
                self.binary(operation, b, a)
            }
            (Add | Or | Xor, _, Node::Number(0)) | (Multiply, _, Node::Number(1)) => a,
            (Add | Xor, Node::Binary(inner, [rest, first]), Node::Number(_))
                if inner == operation && matches!(self.node(first), Node::Number(_)) =>
            {
                let both = self.binary(operation, first, b);
                self.binary(operation, rest, both)
            }
            _ => self.intern(Node::Binary(operation, [a, b])),
        }
    }

    pub(super) fn not_if(&mut self, negated: bool, truth: Term) -> Term {
        if negated { self.binary(Operation::Xor, truth, Term::ONE) } else { truth }
    }

    /// The truth that this one is, or that it negates, and whether it does.
    pub(super) fn without_not(&self, truth: Term) -> (Term, bool) {
        match self.node(truth) {
            Node::Binary(Operation::Xor, [inner, Term::ONE]) => (inner, true),
            _ => (truth, false),
        }
    }

    pub(super) fn select(&mut self, condition: Term, a: Term, b: Term) -> Term {
        match self.without_not(condition) {
            (Term::ZERO, _) => b,
            (Term::ONE, _) => a,
            _ if a == b => a,
            (condition, false) => self.intern(Node::Select([condition, a, b])),
            (condition, true) => self.intern(Node::Select([condition, b, a])),
        }
    }
}
