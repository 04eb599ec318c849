//! Bitwise logic.

use heaviside_ir::{Op, Value};
use heaviside_isa::modifiers::{LogicOp, ResultTest};
use heaviside_isa::{Form, Pred, views};
use heaviside_opt::Rewrite;

use crate::lifter::Lifter;

/// The last step of a formula in three inputs. Its operands are named by their truth tables.
#[derive(Clone, Copy)]
enum Formula {
    /// Every row of the table is the same.
    Constant,
    Input(usize),
    Not(u8),
    Binary(Op, u8, u8),
}

/// For each truth table, a formula with the fewest operations.
static FORMULAS: [Formula; 256] = cheapest_formulas();

/// Finds the tables in order of their cost, each from tables that were found before.
const fn cheapest_formulas() -> [Formula; 256] {
    let mut formulas = [Formula::Constant; 256];
    (formulas[0xf0], formulas[0xcc], formulas[0xaa]) =
        (Formula::Input(0), Formula::Input(1), Formula::Input(2));
    let mut found = [(0u8, 0); 254];
    (found[0].0, found[1].0, found[2].0) = (0xf0, 0xcc, 0xaa);
    let (mut count, mut cost) = (3, 0);
    macro_rules! offer {
        ($table:expr, $formula:expr) => {
            if !matches!($table, 0 | 0xff) && matches!(formulas[$table as usize], Formula::Constant)
            {
                (formulas[$table as usize], found[count]) = ($formula, ($table, cost + 1));
                count += 1;
            }
        };
    }
    while count < found.len() {
        let (known, mut first) = (count, 0);
        while first < known {
            let ((a, cost_a), mut second) = (found[first], 0);
            if cost_a == cost {
                offer!(!a, Formula::Not(a));
            }
            while second < first && cost_a + found[second].1 <= cost {
                let (b, _) = found[second];
                offer!(a & b, Formula::Binary(Op::IAnd, a, b));
                offer!(a | b, Formula::Binary(Op::IOr, a, b));
                offer!(a ^ b, Formula::Binary(Op::IXor, a, b));
                second += 1;
            }
            first += 1;
        }
        cost += 1;
    }
    formulas
}

impl Lifter<'_, '_> {
    fn test_result(&mut self, p: Pred, test: ResultTest, x: bool, result: Value) {
        let verdict = match test {
            ResultTest::False => Value::FALSE,
            ResultTest::True => Value::TRUE,
            ResultTest::Zero => self.is_zero(result, x),
            ResultTest::NonZero => {
                let zero = self.is_zero(result, x);
                self.b.not(zero)
            }
        };
        self.set_pred(p, verdict);
    }

    pub(super) fn lop(&mut self, i: views::Lop) {
        let (a, b) = (self.inverted(self.reg(i.a()), i.not_a()), self.source(i.b()));
        let b = self.inverted(b, i.not_b());
        let result = match i.op() {
            LogicOp::And => self.b.iand(a, b),
            LogicOp::Or => self.b.ior(a, b),
            LogicOp::Xor => self.b.ixor(a, b),
            LogicOp::PassB => b,
        };
        if i.form() != Form::Long && i.p() != Pred::TRUE {
            self.test_result(i.p(), i.test(), i.x(), result);
        }
        self.finish_chained(i.d(), i.cc(), i.x(), result);
    }

    pub(super) fn lop3(&mut self, i: views::Lop3) {
        let inputs = [self.reg(i.a()), self.source(i.b()), self.reg(i.c())];
        let result = self.truth_table(i.table() as u8, inputs);
        self.b.note(Rewrite::Lop3Formula);
        if i.form() == Form::Reg && i.p() != Pred::TRUE {
            self.test_result(i.p(), i.test(), i.x(), result);
        }
        self.finish_chained(i.d(), i.cc(), i.x(), result);
    }

    /// The recursion is as deep as a formula, whatever the program.
    fn truth_table(&mut self, table: u8, inputs: [Value; 3]) -> Value {
        match FORMULAS[usize::from(table)] {
            Formula::Constant => self.b.word(table as i8 as u32),
            Formula::Input(input) => inputs[input],
            Formula::Not(table) => {
                let operand = self.truth_table(table, inputs);
                self.b.inot(operand)
            }
            Formula::Binary(op, a, b) => {
                let operands = [a, b].map(|table| self.truth_table(table, inputs));
                self.b.op(op, operands)
            }
        }
    }
}
