//! Random programs that move pointers about under any conditions, and never hold a bad one.
//!
//! Their guards need not imply each other, so every buffer that a pointer can be in gets used. Tracking
//! that rules out a path which a thread can take then reads another buffer than the interpreter.

use std::fmt::Write;

use fastrand::Rng;
use heaviside::Traits;
use heaviside_case::Case;
use heaviside_eval::Machine;
use heaviside_tests::build::{self, STORAGE_ADDRESS};
use heaviside_tests::{Outcome, Stop, trial};
use libtest_mimic::Trial;

use crate::engines::{evaluate, exact_translator, host, interpret, translate};
use crate::random::seeds;

const THREADS: u32 = 32;
/// The first takes the results. Each has room for all the steps that a pointer can make.
const BUFFERS: u16 = 5;
const BUFFER_WORDS: u32 = 1024;
const MAX_DEPTH: u32 = 3;

/// `R0` is the thread, `R1` a sum of all that it loads, and `R2` a number that loads change. Pointers
/// lie from `R8` on, and the counters of loops from `R16` on.
struct Generator {
    rng: Rng,
    text: String,
    labels: u32,
}

impl Generator {
    fn line(&mut self, line: impl AsRef<str>) {
        writeln!(self.text, "{}", line.as_ref()).unwrap();
    }

    fn label(&mut self) -> String {
        self.labels += 1;
        format!("l{}", self.labels)
    }

    fn predicate(&mut self) -> String {
        format!("{}P{}", if self.rng.bool() { "!" } else { "" }, self.rng.u8(0..3))
    }

    fn guard(&mut self) -> String {
        if self.rng.u8(0..4) == 0 { String::new() } else { format!("@{} ", self.predicate()) }
    }

    fn pointer(&mut self) -> u8 {
        8 + 2 * self.rng.u8(0..3)
    }

    fn aim(&mut self, guard: &str, pointer: u8) {
        let slot = 0x310 + 16 * self.rng.u16(1..BUFFERS);
        self.line(format!("{guard}ISCADD R{pointer}.CC, R0, c[0x0][{slot:#x}], 0x2"));
        self.line(format!("{guard}IADD.X R{}, RZ, c[0x0][{:#x}]", pointer + 1, slot + 4));
    }

    fn compare(&mut self, guard: &str, predicate: u8, depth: u32) {
        let test = self.rng.choice(["EQ", "NE", "LT", "LE", "GT", "GE.U32"]).unwrap();
        let operand = self.rng.choice([0, 0, 2, 16 + depth.saturating_sub(1)]).unwrap();
        let (limit, other) = (self.rng.u8(0..4) << (2 * u8::from(operand == 0)), self.predicate());
        let limit = if self.rng.u8(0..4) == 0 { "R2".into() } else { format!("{limit:#x}") };
        let (join, other) =
            self.rng.choice([("AND", "PT"), ("AND", &other), ("OR", &other)]).unwrap();
        self.line(format!(
            "{guard}ISETP.{test}.{join} P{predicate}, PT, R{operand}, {limit}, {other}"
        ));
    }

    fn block(&mut self, depth: u32, in_loop: Option<&[String; 2]>) {
        for _ in 0..self.rng.u32(1..7) + 4 * u32::from(depth == 0) {
            let (guard, pointer, other) = (self.guard(), self.pointer(), self.pointer());
            match self.rng.u8(0..if depth < MAX_DEPTH { 16 } else { 13 }) {
                0..3 => self.aim(&guard, pointer),
                3 => {
                    let other = self.rng.choice([other, other, 255]).unwrap();
                    for word in 0..2 {
                        let source =
                            if other == 255 { "RZ".into() } else { format!("R{}", other + word) };
                        self.line(format!("{guard}MOV R{}, {source}", pointer + word));
                    }
                }
                4 => self.line(format!("{guard}IADD32I R{pointer}, R{pointer}, 0x4")),
                5..9 => {
                    self.line(format!("{guard}LDG.E R3, [R{pointer}]"));
                    self.line("ISCADD R1, R1, R3, 0x3; IADD R1, R1, R3; LOP32I.AND R2, R3, 0x3");
                }
                9..12 => {
                    let predicate = self.rng.u8(0..3);
                    self.compare(&guard, predicate, depth);
                }
                12 => {
                    let target = in_loop.map_or("done", |it| &it[self.rng.usize(0..2)]);
                    let condition = self.predicate();
                    self.line(format!("@{condition} BRA {target}"));
                }
                13 | 14 => {
                    let (otherwise, join, condition) =
                        (self.label(), self.label(), self.predicate());
                    self.line(format!("@{condition} BRA {otherwise}"));
                    self.block(depth + 1, in_loop);
                    self.line(format!("BRA {join}; {otherwise}: NOP"));
                    if self.rng.bool() {
                        self.block(depth + 1, in_loop);
                    }
                    self.line(format!("{join}: NOP"));
                }
                _ => {
                    let (top, exits, counter) =
                        (self.label(), [self.label(), self.label()], 16 + depth);
                    self.line(format!("MOV R{counter}, RZ; {top}: NOP"));
                    self.block(depth + 1, Some(&exits));
                    self.line(format!("{}: IADD32I R{counter}, R{counter}, 0x1", exits[0]));
                    self.line(format!("ISETP.LT.AND P6, PT, R{counter}, 0x3, PT; @P6 BRA {top}"));
                    self.line(format!("{}: NOP", exits[1]));
                }
            }
        }
    }
}

fn generate(seed: u64) -> Case {
    let mut it = Generator { rng: Rng::with_seed(seed), text: String::new(), labels: 0 };
    it.line("S2R R0, SR_TID.X");
    for number in 0..3 {
        it.aim("", 8 + 2 * number);
        it.compare("", number, 0);
    }
    it.block(0, None);
    it.line("done: ISCADD R4.CC, R0, c[0x0][0x310], 0x2; IADD.X R5, RZ, c[0x0][0x314]");
    it.line("STG.E [R4], R1; EXIT");
    let words: Vec<_> = (0..u32::from(BUFFERS) * BUFFER_WORDS).map(|_| it.rng.u32(..)).collect();
    let mut case = build::compute(&it.text, &words);
    let stage = &mut case.stages[0];
    stage.workgroup = Some([THREADS, 1, 1]);
    for buffer in 0..BUFFERS {
        let address = STORAGE_ADDRESS + u64::from(4 * BUFFER_WORDS * u32::from(buffer));
        build::describe_storage(stage, buffer, address, 4 * BUFFER_WORDS);
    }
    case
}

pub fn trials() -> Vec<Trial> {
    vec![trial("random_pointers_stay_in_their_buffers", || check(seeds()))]
}

fn check(seeds: std::ops::Range<u64>) -> Outcome {
    let mut traced = 0;
    for seed in seeds.clone() {
        let case = generate(seed);
        let expected = interpret(&case)?;
        for optimize in [true, false] {
            let mut translator = exact_translator(host(32), optimize);
            let shader = translate(&mut translator, &case)?;
            if evaluate(Machine::with_lanes(32), translator.last_ir(), &case)? != expected {
                let source = case.stages[0].source.as_deref().unwrap_or_default();
                return Err(Stop::WrongValue(format!(
                    "seed {seed}, optimize {optimize}\n{source}"
                )));
            }
            traced +=
                u64::from(optimize && !shader.reflection().traits.contains(Traits::PAGE_TABLE));
        }
    }
    assert!(2 * traced >= seeds.end - seeds.start, "only {traced} programs avoid the page table");
    Ok(())
}
