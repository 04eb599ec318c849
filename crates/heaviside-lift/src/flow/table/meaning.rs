//! The instructions that can compute or test an index, as terms over the places that they read.

use arrayvec::ArrayVec;
use heaviside_isa::modifiers::{
    AccessSize, BoolOp, ConstantMode, IntCompare, LogicOp, Part, ResultTest, SumShift, WidePart,
    XmadAddend,
};
use heaviside_isa::{Guard, Instruction, Pred, Reg, Source, SystemRegister, View, views};

use super::term::Operation::{self, Add, And, Multiply, Or, ShiftLeft, ShiftRight, Xor};
use super::term::{Node, Place, Term, Terms};

/// The results that are followed, of which a later one prevails. Whatever else is written is unknown.
pub(super) type Results = ArrayVec<(Place, Term), 2>;

impl Terms {
    pub(super) fn results(&mut self, instruction: Instruction) -> Results {
        let mut results = Results::new();
        if let Some((d, word)) = self.word_of(instruction) {
            results.push((Place::of_register(d), word));
        }
        let mut test = |p, truth| results.push((Place::of_predicate(p), truth));
        match instruction.view() {
            View::Lop(i)
                if !i.x() && matches!(i.test(), ResultTest::Zero | ResultTest::NonZero) =>
            {
                let word = self.lop(i);
                let is_zero = self.binary(Operation::Equal, word, Term::ZERO);
                test(i.p(), self.not_if(i.test() == ResultTest::NonZero, is_zero));
            }
            view => {
                self.truths_of(view).into_iter().flatten().for_each(|(p, truth)| test(p, truth))
            }
        }
        results
    }

    pub(super) fn register(&mut self, reg: Reg) -> Term {
        if reg == Reg::ZERO { Term::ZERO } else { self.intern(Node::Read(Place::of_register(reg))) }
    }

    pub(super) fn guard(&mut self, guard: Guard) -> Term {
        let truth = match guard.pred {
            Pred::TRUE => Term::ONE,
            pred => self.intern(Node::Read(Place::of_predicate(pred))),
        };
        self.not_if(guard.negated, truth)
    }

    fn source(&mut self, source: Source) -> Term {
        match source {
            Source::Reg(reg) => self.register(reg),
            Source::Imm(word) => self.number(word),
            Source::Cbuf(word) => {
                let address = self.number(word.offset.into());
                self.intern(Node::Load(word.buffer, address))
            }
        }
    }

    fn operands(&mut self, a: Reg, b: Source) -> [Term; 2] {
        [self.register(a), self.source(b)]
    }

    fn word_of(&mut self, instruction: Instruction) -> Option<(Reg, Term)> {
        Some(match instruction.view() {
            View::Mov(i) => (i.d(), self.mov(i)),
            View::Sel(i) => {
                let ([a, b], first) = (self.operands(i.a(), i.b()), self.guard(i.first()));
                (i.d(), self.select(first, a, b))
            }
            View::Icmp(i) => {
                let ([a, b], c) = (self.operands(i.a(), i.b()), self.source(i.c()));
                let first = self.compare([c, Term::ZERO], i.compare(), i.signed());
                (i.d(), self.select(first, a, b))
            }
            View::Iset(i) if !i.x() && !i.bf() => {
                let operands = self.operands(i.a(), i.b());
                let verdict = self.compare(operands, i.compare(), i.signed());
                let verdict = self.combine(verdict, i.combine().ok()?, i.with());
                (i.d(), self.negate_if(true, verdict))
            }
            View::Imnmx(i) if i.part() == WidePart::None => {
                let ([a, b], signed) = (self.operands(i.a(), i.b()), i.signed());
                let [min, max] = [Operation::Min { signed }, Operation::Max { signed }]
                    .map(|it| self.binary(it, a, b));
                let is_min = self.guard(i.min());
                (i.d(), self.select(is_min, min, max))
            }
            View::Iadd(i) if !i.x() && !i.sat() => {
                let operands = self.operands(i.a(), i.b());
                (i.d(), self.add(operands, i.neg_a(), i.neg_b()))
            }
            View::Iadd3(i) => (i.d(), self.iadd3(i)?),
            View::Iscadd(i) => {
                let [a, b] = self.operands(i.a(), i.b());
                let scaled = self.with_number(ShiftLeft, a, i.shift());
                (i.d(), self.add([scaled, b], i.neg_a(), i.neg_b()))
            }
            View::Lea(i) if !i.x() => {
                let [a, b] = self.operands(i.a(), i.b());
                let scaled = self.with_number(ShiftLeft, a, i.shift());
                (i.d(), self.add([scaled, b], i.neg_a(), false))
            }
            View::Imul(i) if !i.hi() => {
                let [a, b] = self.operands(i.a(), i.b());
                (i.d(), self.binary(Multiply, a, b))
            }
            View::Imad(i) if !(i.hi() || i.x() || i.sat()) => {
                let [a, b] = self.operands(i.a(), i.b());
                let operands = [self.binary(Multiply, a, b), self.source(i.c())];
                (i.d(), self.add(operands, i.neg_a(), i.neg_c()))
            }
            View::Xmad(i) => (i.d(), self.xmad(i)?),
            View::Lop(i) => (i.d(), self.lop(i)),
            View::Shl(i) => (i.d(), self.shift(ShiftLeft, i.a(), i.b(), i.w())),
            View::Shr(i) if !i.brev() => {
                (i.d(), self.shift(ShiftRight { signed: i.signed() }, i.a(), i.b(), i.w()))
            }
            View::Bfe(i) if !i.brev() => {
                let (Source::Imm(control), a) = (i.b(), self.register(i.a())) else { return None };
                let rest = self.with_number(ShiftRight { signed: i.signed() }, a, control & 0xff);
                (i.d(), self.extend(rest, (control >> 8 & 0xff).min(32), i.signed()))
            }
            View::Ldc(i) if i.mode() == ConstantMode::Indexed => (i.d(), self.ldc(i)?),
            View::S2r(i) => {
                use SystemRegister as Sr;
                let is_fixed = matches!(
                    i.register(),
                    Sr::LANE_ID
                        | Sr::TID_X
                        | Sr::TID_Y
                        | Sr::TID_Z
                        | Sr::CTA_ID_X
                        | Sr::CTA_ID_Y
                        | Sr::CTA_ID_Z
                );
                (i.d(), is_fixed.then(|| self.intern(Node::Input(i.register())))?)
            }
            _ => return None,
        })
    }

    fn truths_of(&mut self, view: View) -> Option<[(Pred, Term); 2]> {
        let opposites = |terms: &mut Self, truth| [truth, terms.not_if(true, truth)];
        let ([p, q], verdicts, op, with) = match view {
            View::Isetp(i) if !i.x() => {
                let operands = self.operands(i.a(), i.b());
                let verdict = self.compare(operands, i.compare(), i.signed());
                ([i.p(), i.q()], opposites(self, verdict), i.combine().ok()?, i.with())
            }
            View::Fsetp(i) => {
                // Each of the sixteen comparisons is the opposite of its complement.
                let (code, flags) =
                    (i.compare() as u32, [i.ftz(), i.neg_a(), i.abs_a(), i.neg_b(), i.abs_b()]);
                let modifiers = flags
                    .into_iter()
                    .fold(code.min(15 - code), |bits, flag| bits << 1 | u32::from(flag));
                let operands = self.operands(i.a(), i.b());
                let test = self.intern(Node::Test(modifiers, operands));
                let verdict = self.not_if(code > 15 - code, test);
                ([i.p(), i.q()], opposites(self, verdict), i.combine().ok()?, i.with())
            }
            View::Psetp(i) => {
                let (a, op) = (self.guard(i.a()), i.op().ok()?);
                let verdicts = opposites(self, a).map(|a| self.combine(a, op, i.b()));
                ([i.p(), i.q()], verdicts, i.combine().ok()?, i.with())
            }
            _ => return None,
        };
        let [first, second] = verdicts.map(|verdict| self.combine(verdict, op, with));
        Some([(p, first), (q, second)])
    }

    fn compare(&mut self, [a, b]: [Term; 2], comparison: IntCompare, signed: bool) -> Term {
        use IntCompare::*;
        let truth = match comparison {
            F | T => Term::ZERO,
            Lt | Ge => self.binary(Operation::Less { signed }, a, b),
            Gt | Le => self.binary(Operation::Less { signed }, b, a),
            Eq | Ne => self.binary(Operation::Equal, a, b),
        };
        self.not_if(matches!(comparison, T | Ge | Le | Ne), truth)
    }

    fn combine(&mut self, verdict: Term, op: BoolOp, with: Guard) -> Term {
        match (op, self.guard(with)) {
            (BoolOp::And, Term::ONE) => verdict,
            (BoolOp::And, with) => self.binary(And, verdict, with),
            (BoolOp::Or, with) => self.binary(Or, verdict, with),
            (BoolOp::Xor, with) => self.binary(Xor, verdict, with),
        }
    }

    fn negate_if(&mut self, negated: bool, word: Term) -> Term {
        if negated { self.with_number(Multiply, word, u32::MAX) } else { word }
    }

    /// Two negations mean `.PO`, which negates neither and adds one.
    fn add(&mut self, [a, b]: [Term; 2], neg_a: bool, neg_b: bool) -> Term {
        let (a, b) = (self.negate_if(neg_a && !neg_b, a), self.negate_if(neg_b && !neg_a, b));
        let sum = self.binary(Add, a, b);
        self.with_number(Add, sum, (neg_a && neg_b).into())
    }

    /// The low bits of a word, as a word.
    fn extend(&mut self, word: Term, bits: u32, signed: bool) -> Term {
        if !signed {
            return self.with_number(And, word, !u32::MAX.unbounded_shl(bits));
        }
        let top = self.with_number(ShiftLeft, word, 32 - bits);
        self.with_number(ShiftRight { signed }, top, 32 - bits)
    }

    fn shift(&mut self, operation: Operation, a: Reg, b: Source, wraps: bool) -> Term {
        let [a, count] = self.operands(a, b);
        let count = if wraps { self.with_number(And, count, 31) } else { count };
        self.binary(operation, a, count)
    }

    /// A move has a bit for each lane of a quad.
    fn mov(&mut self, i: views::Mov) -> Term {
        let [old, new] = self.operands(i.d(), i.b());
        let moves = match i.lanes() {
            0 => Term::ZERO,
            0xf => Term::ONE,
            lanes => {
                let (lanes, lane) = (
                    self.number(lanes * 0x1111_1111),
                    self.intern(Node::Input(SystemRegister::LANE_ID)),
                );
                let bits = self.binary(ShiftRight { signed: false }, lanes, lane);
                self.binary(And, bits, Term::ONE)
            }
        };
        self.select(moves, new, old)
    }

    fn iadd3(&mut self, i: views::Iadd3) -> Option<Term> {
        let is_unmodified = [i.part_a(), i.part_b(), i.part_c()] == [Ok(Part::Whole); 3]
            && i.shift() == Ok(SumShift::None);
        let ([a, b], c) = (self.operands(i.a(), i.b()), self.register(i.c()));
        let [a, b, c] = [(a, i.neg_a()), (b, i.neg_b()), (c, i.neg_c())]
            .map(|(word, neg)| self.negate_if(neg, word));
        let first = self.binary(Add, a, c);
        (is_unmodified && !i.x()).then(|| self.binary(Add, first, b))
    }

    fn xmad(&mut self, i: views::Xmad) -> Option<Term> {
        let [a, b] = self.operands(i.a(), i.b());
        let halves = [(a, i.high_a(), i.signed_a()), (b, i.high_b(), i.signed_b())];
        let [a, b] = halves.map(|(word, high, signed)| match high {
            true => self.with_number(ShiftRight { signed }, word, 16),
            false => self.extend(word, 16, signed),
        });
        let product = self.binary(Multiply, a, b);
        let product = if i.psl() { self.with_number(ShiftLeft, product, 16) } else { product };
        let addend = self.source(i.c());
        let is_unmodified = i.addend() == Ok(XmadAddend::Whole) && !i.mrg() && !i.x();
        is_unmodified.then(|| self.binary(Add, product, addend))
    }

    fn lop(&mut self, i: views::Lop) -> Term {
        let [a, b] = self.operands(i.a(), i.b());
        let [a, b] = [(a, i.not_a()), (b, i.not_b())]
            .map(|(word, not)| self.with_number(Xor, word, if not { u32::MAX } else { 0 }));
        match i.op() {
            LogicOp::And => self.binary(And, a, b),
            LogicOp::Or => self.binary(Or, a, b),
            LogicOp::Xor => self.binary(Xor, a, b),
            LogicOp::PassB => b,
        }
    }

    fn ldc(&mut self, i: views::Ldc) -> Option<Term> {
        // Without a register, the offset is unsigned.
        let offset =
            if i.base() == Reg::ZERO { (i.offset() as u16).into() } else { i.offset() as u32 };
        let base = self.register(i.base());
        let address = self.with_number(Add, base, offset);
        let word = self.intern(Node::Load(i.buffer(), address));
        let (bytes, signed) = match i.size() {
            AccessSize::B32 => return Some(word),
            AccessSize::U8 => (1, false),
            AccessSize::S8 => (1, true),
            AccessSize::U16 => (2, false),
            AccessSize::S16 => (2, true),
            _ => return None,
        };
        let byte = self.with_number(And, address, 4 - bytes);
        let bit = self.with_number(ShiftLeft, byte, 3);
        let rest = self.binary(ShiftRight { signed: false }, word, bit);
        Some(self.extend(rest, 8 * bytes, signed))
    }
}
