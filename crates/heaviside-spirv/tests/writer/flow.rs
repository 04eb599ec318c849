//! Blocks and phis.

use std::collections::HashMap;

use heaviside_types::{ErrorKind, HostProfile, Limit};
use spirv::Op as Spv;

use crate::machine;
use crate::support::{Written, hosts, valid, write};

/// Writes code that has an input `x` and a condition `p`.
fn written(code: &str) -> Written {
    valid(&format!("x = input local_index/p = ult x, 5/{code}"), &HostProfile::desktop())
}

pub fn a_phi_whose_operand_is_defined_later_or_reached_through_a_chain_of_copies() {
    // `count` comes back through three omitted phis, and `a` and `b` swap through each other.
    let module = written(
        "loop/count = phi 0, copy3/a = phi 7, b/b = phi x, a/\
         store local, 0, a/done = ieq count, 2/if done/break/end/\
         sum = iadd count, 1/if p/store local, 0, sum/end/copy1 = phi sum, sum/\
         loop/break/continuing/end/copy2 = phi copy1/\
         continuing/copy3 = phi copy2/end",
    );
    assert_eq!(module.count(Spv::Phi), 3);
    assert_eq!(machine::run(&module, 4), [7, 1, 4, 2, 7]);
}

pub fn phis_that_agree_are_omitted() {
    let module = written(
        "loop/a = phi x, a/b = phi x, x/c = phi x, d/if p/break/end/continuing/d = phi c/end/\
         e = phi a/f = phi b/g = phi c/store local, e, f/store local, 0, g",
    );
    assert_eq!(module.count(Spv::Phi), 0);
    assert_eq!(machine::run(&module, 4), [4, 4]);
}

pub fn short_constructs_have_few_blocks() {
    // The code, then its blocks and its selection merges.
    let rows = [
        ("if p/fence/end", 3, 1),
        ("if p/else/fence/end", 3, 1),
        ("if p/else/end/a = phi 1, x/store local, 0, a", 1, 0),
        ("if p/return/else/return/end", 4, 1),
        ("loop/if p/break/end/continuing/end", 5, 0),
        ("loop/if p/continue/else/break/end/continuing/end", 5, 0),
        ("loop/if p/break/end/fence/continuing/end", 6, 0),
        ("switch x/case 1/fence/default/end", 3, 1),
    ];
    for (code, blocks, merges) in rows {
        let module = written(code);
        let counts = (module.count(Spv::Label), module.count(Spv::SelectionMerge));
        assert_eq!(counts, (blocks, merges), "{code}");
    }
}

pub fn nesting_cases_phis_and_parameters_are_limited() {
    let nested = |depth| format!("{}fence{}", "if true/".repeat(depth), "/end".repeat(depth));
    let cases = |count: u32| {
        let numbers: String = (0..count).map(|number| format!(" {number}")).collect();
        format!("switch 0/case{numbers}/fence/default/end")
    };
    let phi = |edges: usize| {
        let (exits, operands) = ("if p/break/end/".repeat(edges - 1), ", x".repeat(edges - 1));
        format!(
            "x = input local_index/p = ult x, 5/loop/{exits}break/continuing/end/\
             a = phi 1{operands}/store local, 0, a"
        )
    };
    let routine = |count: usize| {
        let parameters: String = (0..count).map(|number| format!("p{number} = param/")).collect();
        let arguments = ", 1".repeat(count);
        format!("perform @0{arguments}/routine @0, results(0)/{parameters}fence/yield/end")
    };
    let profile = HostProfile::desktop();
    for (fits, too_large) in [
        (nested(1023), nested(1024)),
        (cases(16_383), cases(16_384)),
        (phi(32_766), phi(32_767)),
        (routine(255), routine(256)),
    ] {
        assert!(write(&fits, &profile).is_ok());
        let error = write(&too_large, &profile).err().unwrap();
        assert_eq!(error.kind(), ErrorKind::OverLimit(Limit::Spirv));
    }
}

/// The values of a program's variables. The last counts the rounds of all loops, to end them.
type Variables = [String; 4];

/// A statement of a random program, whose operands are variables.
enum Statement {
    Add(usize, usize, u32),
    Negate(usize),
    Copy(usize, usize),
    Store(usize),
    /// With a variable, and a bit of it to test.
    If(usize, u32, Vec<Statement>, Option<Vec<Statement>>),
    Switch(usize, [Vec<Statement>; 3]),
    Loop(Vec<Statement>),
    Jump(&'static str),
}

const ROUNDS: usize = 3;
const MAX_ROUNDS: u32 = 12;

struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 33) as usize % bound
    }

    fn block(&mut self, depth: usize, in_loop: bool) -> Vec<Statement> {
        let length = if depth == 0 { 6 } else { self.below(3) };
        let mut block: Vec<_> = (0..length).map(|_| self.statement(depth, in_loop)).collect();
        let jumps: &[_] = if in_loop { &["break", "continue", "break"] } else { &[] };
        block.extend(jumps.get(self.below(7)).copied().map(Statement::Jump));
        block.extend((depth > 1 && self.below(30) == 0).then_some(Statement::Jump("return")));
        block
    }

    fn statement(&mut self, depth: usize, in_loop: bool) -> Statement {
        let (a, b, inner) = (self.below(ROUNDS), self.below(ROUNDS), depth + 1);
        match self.below(if depth < 4 { 10 } else { 4 }) {
            0 => Statement::Add(a, b, self.below(8) as u32),
            1 => Statement::Negate(a),
            2 => Statement::Copy(a, b),
            3 => Statement::Store(a),
            4 => Statement::Switch(a, [(); 3].map(|()| self.block(inner, in_loop))),
            5 | 6 => Statement::Loop(self.block(inner, true)),
            kind => {
                let otherwise = (kind != 7).then(|| self.block(inner, in_loop));
                Statement::If(a, 1 << b, self.block(inner, in_loop), otherwise)
            }
        }
    }
}

/// Runs a block, and gives the jump that left it.
fn run(block: &[Statement], state: &mut [u32; 4], stored: &mut Vec<u32>) -> Option<&'static str> {
    block.iter().find_map(|statement| {
        match *statement {
            Statement::Add(a, b, number) => state[a] = state[b].wrapping_add(number),
            Statement::Negate(a) => state[a] ^= 1 << 31,
            Statement::Copy(a, b) => state[a] = state[b],
            Statement::Store(a) => stored.push(state[a]),
            Statement::If(a, bit, ref taken, ref otherwise) => {
                let arm = if state[a] & bit != 0 { taken } else { otherwise.as_ref()? };
                return run(arm, state, stored);
            }
            Statement::Switch(a, ref cases) => {
                return run(&cases[(state[a] & 3).min(2) as usize], state, stored);
            }
            Statement::Loop(ref body) => {
                while state[ROUNDS] < MAX_ROUNDS {
                    state[ROUNDS] += 1;
                    match run(body, state, stored) {
                        Some("break") => break,
                        Some("return") => return Some("return"),
                        _ => {}
                    }
                }
            }
            Statement::Jump(jump) => return Some(jump),
        }
        None
    })
}

/// Writes a program as IR, with a phi for every variable at every join.
#[derive(Default)]
struct Lifter {
    text: String,
    names: usize,
    /// The edges of each jump within the innermost loop.
    jumps: HashMap<&'static str, Vec<Variables>>,
}

impl Lifter {
    fn line(&mut self, line: &str) {
        self.text += &format!("{line}/");
    }

    fn define(&mut self, operation: &str) -> String {
        self.names += 1;
        self.line(&format!("n{} = {operation}", self.names));
        format!("n{}", self.names)
    }

    fn phis(&mut self, edges: &[Variables]) -> Variables {
        std::array::from_fn(|n| {
            let operands: Vec<_> = edges.iter().map(|edge| edge[n].as_str()).collect();
            self.define(&format!("phi {}", operands.join(", ")))
        })
    }

    fn end(&mut self, edges: &[Variables]) -> Option<Variables> {
        self.line("end");
        (!edges.is_empty()).then(|| self.phis(edges))
    }

    /// Gives the variables at the end of the block, if that is reached.
    fn block(&mut self, block: &[Statement], mut v: Variables) -> Option<Variables> {
        for statement in block {
            match *statement {
                Statement::Add(a, b, number) => {
                    v[a] = self.define(&format!("iadd {}, {number}", v[b]))
                }
                Statement::Negate(a) => v[a] = self.define(&format!("fneg {}", v[a])),
                Statement::Copy(a, b) => v[a] = v[b].clone(),
                Statement::Store(a) => self.line(&format!("store local, 0, {}", v[a])),
                Statement::If(a, bit, ref taken, ref otherwise) => {
                    let masked = self.define(&format!("iand {}, {bit}", v[a]));
                    let condition = self.define(&format!("ine {masked}, 0"));
                    self.line(&format!("if {condition}"));
                    let mut edges = Vec::from_iter(self.block(taken, v.clone()));
                    self.line(if otherwise.is_some() { "else" } else { "" });
                    edges.extend(self.block(otherwise.as_deref().unwrap_or(&[]), v));
                    v = self.end(&edges)?;
                }
                Statement::Switch(a, ref cases) => {
                    let selector = self.define(&format!("iand {}, 3", v[a]));
                    self.line(&format!("switch {selector}"));
                    let mut edges = Vec::new();
                    for (marker, case) in ["case 0", "case 1, 9", "default"].iter().zip(cases) {
                        self.line(marker);
                        edges.extend(self.block(case, v.clone()));
                    }
                    v = self.end(&edges)?;
                }
                Statement::Loop(ref body) => v = self.repeat(body, &v),
                Statement::Jump(jump) => {
                    self.line(jump);
                    self.jumps.entry(jump).or_default().push(v);
                    return None;
                }
            }
        }
        Some(v)
    }

    fn repeat(&mut self, body: &[Statement], entry: &Variables) -> Variables {
        self.line("loop");
        let back: Variables = std::array::from_fn(|n| format!("back{}.{n}", self.names));
        let mut v = self.phis(&[entry.clone(), back.clone()]);
        let outer = std::mem::replace(&mut self.jumps, [("break", vec![v.clone()])].into());
        let done = self.define(&format!("ieq {}, {MAX_ROUNDS}", v[ROUNDS]));
        self.line(&format!("if {done}/break/end"));
        v[ROUNDS] = self.define(&format!("iadd {}, 1", v[ROUNDS]));
        let last = self.block(body, v);
        let mut jumps = std::mem::replace(&mut self.jumps, outer);
        let edges = Vec::from_iter(jumps.remove("continue").into_iter().flatten().chain(last));
        self.line("continuing");
        for (n, name) in back.iter().enumerate() {
            let operands: Vec<_> = edges.iter().map(|edge| edge[n].as_str()).collect();
            self.line(&format!("{name} = phi {}", operands.join(", ")));
        }
        self.line("end");
        self.phis(&jumps["break"])
    }
}

pub fn random_programs_compute_what_their_ir_does() {
    for (seed, profile) in (0..200).zip(hosts().iter().cycle()) {
        let mut program = Random(seed).block(0, false);
        program.extend((0..ROUNDS).map(Statement::Store));
        let mut lifter = Lifter::default();
        lifter.line("x = input local_index");
        lifter.block(&program, ["x", "1", "x", "0"].map(String::from));
        let module = valid(&lifter.text, profile);
        for input in 0..8 {
            let mut expected = Vec::new();
            run(&program, &mut [input, 1, input, 0], &mut expected);
            assert_eq!(machine::run(&module, input), expected, "{input}: {}", lifter.text);
        }
    }
}
