//! Random compute programs whose results the guest defines.
//!
//! Each thread has a row of the storage buffer, from which it loads the data registers and to which
//! it stores them at the end, and some private local, shared and global memory.
//!
//! | Register | Holds |
//! | --- | --- |
//! | `R20` | The thread's index |
//! | `R21` | A hash of its path and of values on the way |
//! | `R22`, `R23` | The address of its row |
//! | `R24` | The address of its shared memory |
//! | `R25` to `R27` | Temporaries |
//! | `R30` on | Loop counters |

use fastrand::Rng;
use heaviside_case::Case;
use heaviside_isa::Assembly;
use heaviside_tests::build;

use crate::instruction::{
    DATA_REGISTERS, OPERAND_BUFFER, OPERAND_WORDS, arithmetic, interesting_word,
};

pub const ROW_WORDS: usize = 32;
/// The bytes of each private memory. The global one is the upper half of the row.
const PRIVATE_BYTES: u32 = 64;
/// The bytes of shared memory after the private ones, which other threads read.
const MAILBOX_BYTES: u32 = 16;
const MOST_THREADS: u32 = 128;
const TABLE_BUFFER: u8 = 1;
const WORKGROUPS: [[u32; 3]; 8] =
    [[5, 1, 1], [12, 1, 1], [32, 1, 1], [8, 4, 1], [40, 1, 1], [5, 3, 3], [16, 2, 2], [128, 1, 1]];
const MOST_DEPTH: u32 = 4;

#[derive(Clone, Debug)]
pub struct Program {
    pub lines: Vec<Line>,
    pub workgroup: [u32; 3],
    /// The labels of the jump tables' entries.
    table: Vec<String>,
    operands: Vec<u32>,
    storage: Vec<u32>,
}

#[derive(Clone, Debug)]
pub struct Line {
    pub text: String,
    /// Whether the program is still defined without it.
    pub is_optional: bool,
}

/// What is allowed at a place.
#[derive(Clone, Copy)]
struct Scope {
    depth: u32,
    /// The jumps that have a token to go to.
    breaks: bool,
    continues: bool,
    returns: bool,
    /// Lanes have parted only under tokens, so that it is defined which of them are active.
    is_ordered: bool,
    /// Every thread that has not ended comes here.
    is_whole: bool,
}

struct Generator {
    rng: Rng,
    program: Program,
    subroutines: Vec<Line>,
    labels: u32,
    counters: u32,
    /// The statements that may still be added.
    budget: u32,
    has_warps: bool,
}

impl Program {
    pub fn generate(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let workgroup = WORKGROUPS[rng.usize(..WORKGROUPS.len())];
        let threads = workgroup.iter().product::<u32>() as usize;
        let mut words = |count| (0..count).map(|_| interesting_word(&mut rng)).collect();
        let (operands, storage) = (words(OPERAND_WORDS as usize), words(threads * ROW_WORDS));
        let mut generator = Generator {
            program: Self { lines: Vec::new(), workgroup, table: Vec::new(), operands, storage },
            subroutines: Vec::new(),
            labels: 0,
            counters: 0,
            budget: rng.u32(4..48),
            has_warps: rng.bool(),
            rng,
        };
        generator.main();
        generator.program
    }

    pub fn text(&self) -> String {
        self.lines.iter().flat_map(|line| [&line.text, "\n"]).collect()
    }

    pub fn inputs_of(&self, thread: usize) -> String {
        let registers = &self.storage[thread * ROW_WORDS..][..DATA_REGISTERS as usize];
        format!("registers {registers:x?}\nconstants {:x?}", self.operands)
    }

    pub fn case(&self) -> Case {
        let text = self.text();
        let labels = Assembly::parse(&text).unwrap_or_else(|error| panic!("{error}")).labels;
        let table: Vec<_> = self.table.iter().map(|label| labels[label].0).collect();
        let mut case = build::compute(&text, &self.storage);
        let stage = &mut case.stages[0];
        build::set_constants(stage, TABLE_BUFFER, 0, &table);
        build::set_constants(stage, OPERAND_BUFFER, 0, &self.operands);
        stage.workgroup = Some(self.workgroup);
        stage.shared_memory = MOST_THREADS * (PRIVATE_BYTES + MAILBOX_BYTES);
        stage.local_memory = PRIVATE_BYTES;
        case
    }
}

impl Generator {
    fn put(&mut self, text: String) {
        self.program.lines.push(Line { text, is_optional: false });
    }

    fn put_optional(&mut self, text: String) {
        self.program.lines.push(Line { text, is_optional: true });
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.rng.usize(..choices.len())]
    }

    fn label(&mut self) -> String {
        self.labels += 1;
        format!("L{}", self.labels)
    }

    fn data(&mut self) -> String {
        format!("R{}", self.rng.u32(..DATA_REGISTERS))
    }

    fn predicate(&mut self) -> String {
        format!("{}P{}", self.pick(&["", "!"]), self.rng.u8(..7))
    }

    fn maybe_guard(&mut self) -> String {
        if self.rng.u8(..4) == 0 { format!("@{} ", self.predicate()) } else { String::new() }
    }

    fn main(&mut self) {
        let [width, height, _] = self.program.workgroup;
        self.put(format!(
            "S2R R20, SR_TID.Z; S2R R25, SR_TID.Y; XMAD R20, R20, {height}, R25
S2R R25, SR_TID.X; XMAD R20, R20, {width}, R25; XMAD R24, R20, {}, RZ
ISCADD R22.CC, R20, c[0x0][0x310], 7; IADD.X R23, RZ, c[0x0][0x314]
LDG.E.128 R0, [R22]; LDG.E.128 R4, [R22+16]; R2P PR, R7, 0x7f; R2P CC, R6, 0xf",
            PRIVATE_BYTES + MAILBOX_BYTES
        ));
        for offset in (0..PRIVATE_BYTES).step_by(16) {
            self.put(format!("STL.128 [{offset}], R0; STS.128 [R24+{offset}], R4"));
        }
        self.put(format!("STS.128 [R24+{PRIVATE_BYTES}], RZ"));
        let scope = Scope {
            depth: 0,
            breaks: false,
            continues: false,
            returns: false,
            is_ordered: true,
            is_whole: true,
        };
        while self.budget > 0 {
            self.statement(scope);
        }
        self.put(
            "P2R R9, PR, RZ, 0x7f; P2R R10, CC, RZ, 0xf; MOV R11, R21
STG.E.128 [R22], R0; STG.E.128 [R22+16], R4; STG.E.128 [R22+32], R8; EXIT"
                .into(),
        );
        self.program.lines.append(&mut self.subroutines);
    }

    fn block(&mut self, scope: Scope) {
        for _ in 0..self.rng.u8(..5) {
            self.statement(scope);
        }
        let (value, salt) = (self.data(), self.rng.u16(..));
        if self.rng.u8(..4) != 0 {
            self.put_optional(format!("ISCADD R21, R21, R21, 3; IADD3 R21, R21, {salt}, {value}"));
        }
    }

    fn statement(&mut self, scope: Scope) {
        let Some(budget) = self.budget.checked_sub(1) else { return };
        self.budget = budget;
        let nests = scope.depth < MOST_DEPTH;
        let inner = Scope { depth: scope.depth + 1, is_whole: false, ..scope };
        match self.rng.u8(..32) {
            0..3 if nests => self.choice(inner),
            3..5 if nests => self.repetition(inner, scope.is_whole),
            5 if nests => self.jump_table(inner),
            6 if nests => self.call(inner),
            7 if nests => self.tangle(Scope { is_ordered: false, ..inner }),
            8 if nests => self.escape(Scope { is_ordered: false, ..inner }),
            9..12 => self.leave(scope),
            12..16 => self.access(),
            16..21 if self.has_warps && scope.is_ordered => self.warp_operation(),
            21..23 if scope.is_whole => self.barrier(),
            _ => {
                let text = arithmetic(&mut self.rng);
                self.put_optional(text);
            }
        }
    }

    /// `instruction` under a condition that differs between lanes, between warps, or not at all.
    fn conditional(&mut self, instruction: &str, target: &str) -> String {
        let (value, bit) = (self.data(), 1 << self.rng.u8(..6));
        let operand = format!("c[{OPERAND_BUFFER}][{}]", 4 * self.rng.u32(..OPERAND_WORDS));
        let test = match self.rng.u8(..8) {
            0 => return format!("@{} {instruction} {target}", self.predicate()),
            1 => {
                let test = self.pick(&["LT", "EQ", "NE", "GEU", "HI", "LO", "OFT", "SFF"]);
                let comma = if target.is_empty() { "" } else { ", " };
                return format!("{}{instruction} CC.{test}{comma}{target}", self.maybe_guard());
            }
            2 => format!("ISETP.GT.AND P6, PT, RZ, {operand}, PT"),
            3 | 4 => format!("LOP.AND.NZ P6, RZ, R20, {bit}"),
            _ => format!("LOP.AND.NZ P6, RZ, {value}, {bit}"),
        };
        format!("{test}; @{}P6 {instruction} {target}", self.pick(&["", "!"]))
    }

    fn branch(&mut self, instruction: &str, target: &str) {
        let text = self.conditional(instruction, target);
        self.put(text);
    }

    /// The ways out of the constructs around a place.
    fn exits(scope: Scope) -> Vec<&'static str> {
        let jumps = [(scope.breaks, "BRK"), (scope.continues, "CONT"), (scope.returns, "RET")];
        jumps.into_iter().filter_map(|(has_token, jump)| has_token.then_some(jump)).collect()
    }

    fn leave(&mut self, scope: Scope) {
        let text = match self.rng.choice(Self::exits(scope)) {
            Some(jump) if self.rng.u8(..6) != 0 => self.conditional(jump, ""),
            _ if self.rng.bool() => return,
            _ => format!("STG.E [R22+48], R21; {}", self.conditional("EXIT", "")),
        };
        self.put_optional(text);
    }

    /// A block that ends in `SYNC`, or now and then leaves.
    fn arm(&mut self, scope: Scope) {
        self.block(scope);
        let jump = self.rng.choice(Self::exits(scope)).filter(|_| self.rng.u8(..4) == 0);
        let ends = self.rng.u8(..12) == 0;
        self.put(if ends { "STG.E [R22+48], R21; EXIT" } else { jump.unwrap_or("SYNC") }.into());
    }

    fn choice(&mut self, scope: Scope) {
        let (other, join) = (self.label(), self.label());
        self.put(format!("SSY {join}"));
        if self.rng.bool() {
            self.branch("SYNC", "");
        } else {
            self.branch("BRA", &other);
            self.arm(scope);
            self.put(format!("{other}:"));
        }
        self.arm(scope);
        self.put(format!("{join}:"));
    }

    /// Sets a new counter to a small number, which may differ between lanes.
    fn counter(&mut self, is_uniform: bool) -> String {
        let counter = format!("R{}", 30 + self.counters);
        self.counters += 1;
        let text = match self.rng.bool() {
            false if !is_uniform => format!("LOP.AND {counter}, {}, 3", self.data()),
            false => format!("MOV R25, c[{OPERAND_BUFFER}][0]; LOP.AND {counter}, R25, 3"),
            true => format!("MOV32I {counter}, {}", self.rng.u8(1..4)),
        };
        self.put(text);
        counter
    }

    /// Counts down, and sets `P6` if `also` holds and there is another round.
    fn count_down(counter: &str, also: &str) -> String {
        format!("IADD32I {counter}, {counter}, -1; ISETP.GE.AND P6, PT, {counter}, RZ, {also}")
    }

    fn repetition(&mut self, scope: Scope, is_whole: bool) {
        let (top, after) = (self.label(), self.label());
        let is_whole = is_whole && self.rng.u8(..3) == 0;
        let count_down = Self::count_down(&self.counter(is_whole), "PT");
        let continues = !is_whole && self.rng.bool();
        let body = Scope { breaks: !is_whole, continues, is_whole, ..scope };
        if continues {
            self.put(format!("PBK {after}\n{top}: PCNT {top}; {count_down}; @!P6 BRK"));
            self.block(body);
            self.put(format!("CONT\n{after}:"));
        } else {
            self.put(format!("PBK {after}\n{top}:"));
            self.block(body);
            self.put(format!("{count_down}; @P6 BRA {top}; BRK\n{after}:"));
        }
    }

    fn jump_table(&mut self, scope: Scope) {
        let (join, index) = (self.label(), self.data());
        let cases: Vec<_> = (0..self.rng.u8(1..4)).map(|_| self.label()).collect();
        let offset = 4 * self.program.table.len();
        for _ in 0..4 {
            self.program.table.push(cases[self.rng.usize(..cases.len())].clone());
        }
        let bound = self.pick(&["IMNMX.U32 R25, R25, 3, PT", "LOP.AND R25, R25, 3"]);
        self.put(format!(
            "SSY {join}; LOP.AND R25, {index}, 7; {bound}; SHL R25, R25, 2
LDC R25, c[{TABLE_BUFFER}][R25+{offset}]; BRX R25, 0x0"
        ));
        // Lanes that fall into another case do not meet those that jumped there.
        let falls = self.rng.u8(..3) == 0;
        for case in cases {
            self.put(format!("{case}:"));
            if falls {
                self.block(Scope { is_ordered: false, ..scope });
            } else {
                self.arm(scope);
            }
        }
        self.put(format!("SYNC\n{join}:"));
    }

    fn call(&mut self, scope: Scope) {
        let entry = self.label();
        let start = self.program.lines.len();
        self.put(format!("{entry}:"));
        self.block(Scope { breaks: false, continues: false, returns: true, ..scope });
        self.put("RET".into());
        self.subroutines.extend(self.program.lines.drain(start..));
        for _ in 0..self.rng.u8(1..3) {
            self.put_optional(format!("CAL {entry}"));
        }
    }

    /// Blocks that branch to each other at random, which is often irreducible.
    fn tangle(&mut self, scope: Scope) {
        let (join, counter) = (self.label(), self.counter(false));
        let blocks: Vec<_> = (0..self.rng.u8(2..6)).map(|_| self.label()).collect();
        self.put(format!("SSY {join}"));
        for (place, block) in blocks.iter().enumerate() {
            let later = self.rng.usize(place..blocks.len());
            self.branch("BRA", &blocks[later]);
            self.put(format!("{block}:"));
            self.block(scope);
            if self.rng.bool() {
                let count_down = Self::count_down(&counter, &self.predicate());
                let earlier = &blocks[self.rng.usize(..=place)];
                self.put(format!("{count_down}; @P6 BRA {earlier}"));
            }
        }
        self.put(format!("SYNC\n{join}:"));
    }

    /// A branch out of a construct, after which paths meet with different stacks.
    fn escape(&mut self, scope: Scope) {
        let [join, meeting, after] = [(); 3].map(|()| self.label());
        let scope = Scope { breaks: true, ..scope };
        self.put(format!("PBK {after}; SSY {join}"));
        self.branch("BRA", &meeting);
        self.arm(scope);
        for label in [join, meeting] {
            self.put(format!("{label}:"));
            self.block(scope);
        }
        self.put(format!("BRK\n{after}:"));
    }

    /// A load, store or atomic on the thread's own memory.
    fn access(&mut self) {
        let (guard, index) = (self.maybe_guard(), self.data());
        let register = format!("R{}", 4 * self.rng.u8(..2));
        let index = if self.rng.bool() { index } else { "RZ".into() };
        let mut text = format!("LOP.AND R26, {index}, 0x1c; ");
        let (space, offset) = (self.pick(&["L", "S", "G.E"]), self.rng.u32(..PRIVATE_BYTES / 2));
        let is_atomic = space != "L" && self.rng.u8(..3) == 0;
        let offset = if is_atomic { offset & !3 } else { offset };
        let address = match space {
            "L" => format!("[R26+{offset}]"),
            "S" => {
                text += "IADD R26, R26, R24; ";
                format!("[R26+{offset}]")
            }
            _ => {
                text += "IADD R26.CC, R26, R22; IADD.X R27, RZ, R23; ";
                format!("[R26+{}]", PRIVATE_BYTES + offset)
            }
        };
        let size = self.pick(&["", "", ".U8", ".S8", ".U16", ".S16", ".64", ".128"]);
        text += &guard;
        text += &if is_atomic {
            let mnemonic = if space == "S" { "ATOMS" } else { "ATOM.E" };
            let op = self.pick(&[
                "ADD", "ADD.U64", "MIN", "MIN.S32", "MAX.U64", "MAX.S32", "INC", "DEC", "AND",
                "OR.U64", "XOR", "EXCH", "EXCH.U64", "CAS",
            ]);
            format!("{mnemonic}.{op} R{}, {address}, {register}", 2 * self.rng.u8(..4))
        } else if self.rng.bool() {
            format!("LD{space}{size} {register}, {address}")
        } else {
            format!("ST{space}{size} {address}, {register}")
        };
        self.put_optional(text);
    }

    fn warp_operation(&mut self) {
        let (guard, result, value, index) =
            (self.maybe_guard(), self.data(), self.data(), self.data());
        let (verdict, distance) = (self.rng.u8(..7), self.rng.u8(..32));
        let bounds = self.pick(&["0x1f", "0x1f", "0x0", "0xb", "0x181f", "0x1c03", "0x1000"]);
        let shuffle = |mode: &str, lane: &dyn std::fmt::Display, bounds: &str| {
            format!("{guard}SHFL.{mode} P{verdict}, {result}, {value}, {lane}, {bounds}")
        };
        let (source, exchange) = match self.rng.u8(..9) {
            0 => (format!("MOV R26, {index}"), shuffle("IDX", &index, "0x1f")),
            1 => (format!("LOP.XOR R26, R20, {distance}"), shuffle("BFLY", &distance, bounds)),
            2 => (format!("IADD R26, R20, {distance}"), shuffle("DOWN", &distance, bounds)),
            3 => (format!("IADD R26, R20, -{distance}"), shuffle("UP", &distance, bounds)),
            // The lanes of a warp need no barrier between a store and a load.
            4 => (
                format!("LOP.XOR R26, R20, {distance}"),
                format!(
                    "STS [R24+{PRIVATE_BYTES}], {value}; XMAD R25, R26, {}, RZ; \
                     LDS {result}, [R25+{PRIVATE_BYTES}]",
                    PRIVATE_BYTES + MAILBOX_BYTES
                ),
            ),
            5 => {
                let register = self.pick(&["LANEID", "EQMASK", "LTMASK", "GEMASK"]);
                return self.put_optional(format!("{guard}S2R {result}, SR_{register}"));
            }
            _ => {
                let (mode, vote) = (self.pick(&["ALL", "ANY", "EQ"]), self.predicate());
                return self
                    .put_optional(format!("{guard}VOTE.{mode} {result}, P{verdict}, {vote}"));
            }
        };
        // What comes from a lane that is not active is undefined, and becomes zero.
        self.put_optional(format!(
            "VOTE.ANY R27, PT, PT; {source}; {exchange}; SHR.U32.W R27, R27, R26; \
             BFE R27, R27, 0x100; LOP.AND {result}, {result}, R27"
        ));
    }

    fn barrier(&mut self) {
        let (result, value, vote) = (self.data(), self.data(), self.predicate());
        let text = if self.rng.bool() {
            let reduction = self.pick(&["POPC", "AND", "OR"]);
            format!("BAR.RED.{reduction} 0x0, 0x0, {vote}; B2R.RESULT {result}")
        } else {
            let last = self.program.workgroup.iter().product::<u32>() - 1;
            let (stride, mailbox) = (PRIVATE_BYTES + MAILBOX_BYTES, PRIVATE_BYTES + 4);
            format!(
                "STS [R24+{mailbox}], {value}; IADD R25, -R20, {last}; XMAD R25, R25, {stride}, RZ; \
                 BAR.SYNC 0x0; LDS {result}, [R25+{mailbox}]; BAR.SYNC 0x0"
            )
        };
        self.put_optional(text);
    }
}
