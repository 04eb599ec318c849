//! Facts about values, and how one follows from those of the operands.

use heaviside_ir::{Comparison, Function, Op, Properties, Value};

use crate::known;

const WORDS: u64 = 1 << u32::BITS;

/// Consecutive words, which may wrap around. So the complement of a span is one too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Span {
    first: u32,
    count: u64,
}

impl Span {
    const fn only(word: u32) -> Self {
        Self { first: word, count: 1 }
    }

    /// The words from `first` up to `end`.
    const fn between(first: u32, end: u32) -> Self {
        Self { first, count: end.wrapping_sub(first) as u64 }
    }

    const fn complement(self) -> Self {
        Self { first: self.first.wrapping_add(self.count as u32), count: WORDS - self.count }
    }

    const fn contains(self, word: u32) -> bool {
        (word.wrapping_sub(self.first) as u64) < self.count
    }

    const fn meets(self, other: Self) -> bool {
        (other.count > 0 && self.contains(other.first))
            || (self.count > 0 && other.contains(self.first))
    }
}

/// That a value lies in a span. A bool is 0 or 1, and a join is the number of the edge that reached it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Fact {
    pub(super) value: Value,
    span: Span,
}

/// The outcomes that a comparison leaves for two values.
#[derive(Clone, Copy, Debug)]
struct Order {
    operands: [Value; 2],
    /// The operation that stands for the kind of number, unless only integer equality is at stake.
    kind: Option<Op>,
    mode: u8,
    outcomes: Comparison,
}

impl Order {
    fn excludes(self, other: Self) -> bool {
        let is_comparable = match (self.kind, other.kind) {
            (None, Some(kind)) | (Some(kind), None) => !kind.is(Properties::FLOAT),
            (first, second) => first == second && self.mode == other.mode,
        };
        let ([a, b], mut outcomes) = (other.operands, other.outcomes);
        if self.operands == [b, a] {
            outcomes.set(Comparison::LESS, other.outcomes.contains(Comparison::GREATER));
            outcomes.set(Comparison::GREATER, other.outcomes.contains(Comparison::LESS));
        } else if self.operands != [a, b] {
            return false;
        }
        is_comparable && !self.outcomes.intersects(outcomes)
    }
}

/// What a fact says of the operands of its value.
#[derive(Clone, Copy, Debug)]
pub(super) enum Form {
    /// Nothing.
    Atom,
    Decided(bool),
    Same(Fact),
    Both([Fact; 2]),
    Either([Fact; 2]),
    /// The same of whichever operand a select or a phi takes.
    Chosen,
}

impl Fact {
    pub(super) const fn equals(value: Value, word: u32) -> Self {
        Self { value, span: Span::only(word) }
    }

    pub(super) const fn truth(condition: Value, holds: bool) -> Self {
        Self::equals(condition, holds as u32)
    }

    /// The same claim of another value.
    pub(super) const fn of(self, value: Value) -> Self {
        Self { value, ..self }
    }

    /// Whether the two plainly cannot both hold.
    pub(super) fn excludes(self, function: &Function, other: Self) -> bool {
        if self.value == other.value {
            return !self.span.meets(other.span);
        }
        self.order(function).zip(other.order(function)).is_some_and(|(a, b)| a.excludes(b))
    }

    fn order(self, function: &Function) -> Option<Order> {
        let (inst, less, equal) = (&function[self.value], Comparison::LESS, Comparison::EQUAL);
        let (kind, outcomes) = match inst.op {
            Op::IEq => (None, equal),
            Op::INe => (None, less | Comparison::GREATER),
            Op::ULt | Op::SLt => (Some(inst.op), less),
            Op::ULe => (Some(Op::ULt), less | equal),
            Op::SLe => (Some(Op::SLt), less | equal),
            Op::FCmp | Op::DCmp => (Some(inst.op), inst.comparison()),
            _ => return None,
        };
        let mut outcomes = if self.span.contains(1) { outcomes } else { outcomes.complement() };
        if !inst.op.is(Properties::FLOAT) {
            outcomes -= Comparison::UNORDERED;
        }
        Some(Order { operands: [inst.args[0], inst.args[1]], kind, mode: inst.mods, outcomes })
    }

    /// Whether the two plainly say the same.
    pub(super) fn restates(self, function: &Function, other: Self) -> bool {
        self == other
            || (self.span != other.span && known::are_inverse(function, self.value, other.value))
    }

    pub(super) fn form(self, function: &Function) -> Form {
        let inst = &function[self.value];
        let ([a, b, _], holds) = (inst.args, self.span.contains(1));
        let both = [Self::truth(a, holds), Self::truth(b, holds)];
        match inst.op {
            Op::Const => known::word(function, self.value)
                .map_or(Form::Atom, |word| Form::Decided(self.span.contains(word))),
            Op::Select | Op::Phi => Form::Chosen,
            Op::Not => Form::Same(Self::truth(a, !holds)),
            Op::And | Op::Or if holds == (inst.op == Op::And) => Form::Both(both),
            Op::And | Op::Or => Form::Either(both),
            Op::IAdd => known::word(function, b).map_or(Form::Atom, |addend| {
                let first = self.span.first.wrapping_sub(addend);
                Form::Same(Self { value: a, span: Span { first, ..self.span } })
            }),
            _ => comparison(function, inst.op, a, b).map_or(Form::Atom, |(value, span)| {
                Form::Same(Self { value, span: if holds { span } else { span.complement() } })
            }),
        }
    }
}

/// The other operand of a comparison with a constant, and the words for which the comparison holds.
fn comparison(function: &Function, op: Op, a: Value, b: Value) -> Option<(Value, Span)> {
    let least = match op {
        Op::IEq => return Some((a, Span::only(known::word(function, b)?))),
        Op::INe => return Some((a, Span::only(known::word(function, b)?).complement())),
        Op::ULe | Op::SLe => {
            let strict = if op == Op::ULe { Op::ULt } else { Op::SLt };
            return comparison(function, strict, b, a).map(|(it, span)| (it, span.complement()));
        }
        Op::ULt => 0,
        Op::SLt => i32::MIN as u32,
        _ => return None,
    };
    match known::word(function, b) {
        Some(end) => Some((a, Span::between(least, end))),
        None => Some((b, Span::between(known::word(function, a)?.wrapping_add(1), least))),
    }
}

#[cfg(test)]
mod tests {
    use heaviside_ir::{Inst, Size, evaluate};

    use super::*;

    const EDGES: [u32; 7] = [0, 1, 7, 0x7fff_ffff, 0x8000_0000, 0xffff_fffe, u32::MAX];

    #[test]
    fn a_comparison_holds_for_just_its_span() {
        use Op::*;
        for (op, limit) in
            [IEq, INe, ULt, ULe, SLt, SLe].into_iter().flat_map(|op| EDGES.map(|it| (op, it)))
        {
            let mut function = Function::default();
            let unknown = function.push(Inst::new(LaneId, []));
            let constant = function.push(Inst::constant(Size::B32, limit.into()));
            for [a, b] in [[unknown, constant], [constant, unknown]] {
                let Some((value, span)) = comparison(&function, op, a, b) else {
                    assert!(matches!(op, IEq | INe) && a == constant);
                    continue;
                };
                assert_eq!(value, unknown);
                for word in EDGES {
                    let operands =
                        [a, b, a].map(|it| if it == unknown { word } else { limit }.into());
                    let holds = evaluate(&Inst::new(op, []), operands) == Some(1);
                    assert_eq!(span.contains(word), holds, "{op:?} {operands:x?}");
                    assert_eq!(span.complement().meets(Span::only(word)), !holds);
                }
            }
        }
    }
}
