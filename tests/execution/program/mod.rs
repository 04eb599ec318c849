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
//! | `R25` to `R29` | Temporaries |
//! | `R30` on | Values that outlast a statement, such as loop counters |

mod access;
mod control;
mod idioms;
mod reschedule;
mod tables;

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
const MAX_THREADS: u32 = 128;
const TABLE_BUFFER: u8 = 1;
const WORKGROUPS: [[u32; 3]; 8] =
    [[5, 1, 1], [12, 1, 1], [32, 1, 1], [8, 4, 1], [40, 1, 1], [5, 3, 3], [16, 2, 2], [128, 1, 1]];
const MAX_DEPTH: u32 = 4;
/// Stands for a texture access by the handle in `R28`, which no engine but Vulkan could run.
const SAMPLE_STAND_IN: &str = "MOV R29, R28";

#[derive(Clone, Debug)]
pub struct Program {
    pub lines: Vec<Line>,
    pub workgroup: [u32; 3],
    /// The labels of the jump tables' entries. A word without one is no target, and ends a table.
    table: Vec<Option<String>>,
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
    /// The pairs of registers that statements have taken.
    pairs: u32,
    /// The statements that may still be added.
    budget: u32,
    has_warps: bool,
    has_locks: bool,
    has_idioms: bool,
}

impl Program {
    pub fn generate(seed: u64) -> Self {
        Self::new(seed, false)
    }

    /// A program of which half is shapes that the optimizer looks for.
    pub fn of_idioms(seed: u64) -> Self {
        Self::new(seed, true)
    }

    fn new(seed: u64, has_idioms: bool) -> Self {
        let mut rng = Rng::with_seed(seed);
        let workgroup = WORKGROUPS[rng.usize(..WORKGROUPS.len())];
        let threads = workgroup.iter().product::<u32>() as usize;
        let mut words = |count| (0..count).map(|_| interesting_word(&mut rng)).collect();
        let (operands, storage) = (words(OPERAND_WORDS as usize), words(threads * ROW_WORDS));
        let mut generator = Generator {
            program: Self { lines: Vec::new(), workgroup, table: Vec::new(), operands, storage },
            subroutines: Vec::new(),
            labels: 0,
            pairs: 0,
            budget: rng.u32(4..48),
            has_warps: rng.bool(),
            has_locks: rng.u8(..4) == 0,
            has_idioms,
            rng,
        };
        generator.main();
        generator.program
    }

    pub fn text(&self) -> String {
        self.lines.iter().flat_map(|line| [&line.text, "\n"]).collect()
    }

    /// The same program, with texture accesses in place of their stand-ins.
    pub fn with_textures(&self) -> Self {
        let mut program = self.clone();
        for line in &mut program.lines {
            line.text = line.text.replace(SAMPLE_STAND_IN, "TEX.B.LZ R21, R0, R28, 0x0, 2D, 0x1");
        }
        program
    }

    pub fn inputs_of(&self, thread: usize) -> String {
        let registers = &self.storage[thread * ROW_WORDS..][..DATA_REGISTERS as usize];
        format!("registers {registers:x?}\nconstants {:x?}", self.operands)
    }

    pub fn case(&self) -> Case {
        let text = self.text();
        let labels = Assembly::parse(&text).unwrap_or_else(|error| panic!("{error}")).labels;
        let table: Vec<_> = self
            .table
            .iter()
            .map(|entry| entry.as_ref().map_or(1, |label| labels[label].0))
            .collect();
        let mut case = build::compute(&text, &self.storage);
        let stage = &mut case.stages[0];
        build::set_constants(stage, TABLE_BUFFER, 0, &table);
        build::set_constants(stage, OPERAND_BUFFER, 0, &self.operands);
        // Another buffer, which is never used, decides whether all are known to be aligned.
        build::describe_storage(stage, 1, u64::from(self.operands[0] & 4), 0);
        stage.workgroup = Some(self.workgroup);
        stage.shared_memory = MAX_THREADS * (PRIVATE_BYTES + MAILBOX_BYTES);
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

    /// Two registers that no other statement writes.
    fn pair(&mut self) -> [String; 2] {
        self.pairs += 1;
        [0, 1].map(|half| format!("R{}", 28 + 2 * self.pairs + half))
    }

    /// Saves a value, and gives an instruction that sets `P6` by it, to the same each time.
    fn lasting_test(&mut self) -> String {
        let ([saved, _], value, bit) = (self.pair(), self.data(), 1 << self.rng.u8(..6));
        self.put(format!("MOV {saved}, {value}"));
        match self.rng.u8(..3) {
            0 => format!("ISETP.GE.AND P6, PT, {saved}, {bit}, PT"),
            1 => format!("FSETP.LT.AND P6, PT, {saved}, 1, PT"),
            _ => format!("LOP.AND.NZ P6, RZ, {saved}, {bit}"),
        }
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
        if self.has_locks {
            self.put("BAR.SYNC 0x0".into());
        }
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
        if self.rng.u8(..6) == 0 {
            self.budget = 8;
            self.uneven_loop(Scope { depth: 1, is_whole: false, ..scope }, None);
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
        let nests = scope.depth < MAX_DEPTH;
        let inner = Scope { depth: scope.depth + 1, is_whole: false, ..scope };
        if self.has_idioms && self.rng.bool() {
            return self.idiom(inner, nests);
        }
        match self.rng.u8(..39) {
            0..3 if nests => self.choice(inner),
            3..5 if nests => self.repetition(inner, scope.is_whole),
            5 | 23 if nests => self.jump_table(inner),
            6 if nests => self.call(inner),
            7 if nests => self.tangle(Scope { is_ordered: false, ..inner }),
            8 if nests => self.escape(Scope { is_ordered: false, ..inner }),
            9..12 => self.leave(scope),
            12..16 => self.access(),
            16..21 if self.has_warps && scope.is_ordered => self.warp_operation(),
            21..23 if scope.is_whole => self.barrier(),
            24..27 if nests => self.loop_under_a_token(inner),
            27 if nests => self.hoisted_access(inner),
            28 => self.sample(),
            _ => {
                let text = arithmetic(&mut self.rng);
                self.put_optional(text);
            }
        }
    }
}
