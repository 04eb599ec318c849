//! Random programs, a statement for each seed.
//!
//! A statement is an instruction, an idiom that the translator looks for, or a step of control
//! flow: it opens a construct, closes the innermost one, leaves one, or jumps anywhere. A frame
//! around the statements gives the registers unknown values and stores them in the end.

use fastrand::Rng;
use heaviside::Stage;
use heaviside_isa::field::{Syntax, places};
use heaviside_isa::{Address, Instruction, Opcode};

use super::instruction::{guard, instruction, with, word};
use super::{one_in, pick};

/// Each gives some registers or a predicate a value: the same in all threads, or not.
const SOURCES: &[&[&str]] = &[
    &["MOV R0, c[0x3][0x0]", "S2R R0, SR_LANEID", "LDS R0, [0x0]"],
    &["MOV R1, c[0x3][0x4]", "S2R R1, SR_TID.X", "MOV R1, c[0x2][0x20]"],
    &["LDC.64 R2, c[0x0][0x310]", "LDC.64 R2, c[0x0][0x110]", "LDC.64 R2, c[0x3][R0]"],
    &["LDC.64 R4, c[0x3][R1+0x10]", "LDC.64 R4, c[0x2][0x28]"],
    &["LDC.64 R6, c[0x3][0x20]", "LDC.64 R6, c[0x0][0x510]", "LDG.E.64 R6, [R2]"],
    &["ISETP.LT.AND P0, PT, R0, R4, PT", "FSETP.GT.AND P0, PT, R0, RZ, PT"],
    &["ISETP.NE.AND P1, PT, R1, RZ, PT"],
    &["ISETP.GE.U32.AND P2, PT, R5, R6, PT"],
];

/// Each makes some of the state count.
const SINKS: &[&[&str]] = &[
    &["STG.E.128 [R20], R0"],
    &["STG.E.128 [R20+0x10], R4"],
    &["P2R R8, PR, RZ, 0x7", "STG.E [R20+0x20], R8"],
    &["P2R R8, CC, RZ, 0xf", "STG.E [R20+0x24], R8"],
];

const IDIOMS: &[&[&str]] = &[
    &["IADD R2.CC, R0, c[0x0][0x310]", "IADD.X R3, RZ, c[0x0][0x314]"],
    &["LEA R6.CC, R1, c[0x0][0x510], 0x2", "LEA.HI.X R7, R1, c[0x0][0x514], RZ, 0x2"],
    &["SEL R2, R2, R6, P0", "SEL R3, R3, R7, P0"],
    &["STL.64 [0x8], R2"],
    &["LDL.64 R2, [0x8]"],
    &["STL.64 [0x0], R2", "LDL.64 R2, [0x0]", "RED.E.ADD.F32.FTZ.RN [R2], R0"],
    &["LDG.E R0, [R2+0x4]"],
    &["STG.E [R6], R1"],
    &["XMAD R8, R0, R1, RZ", "XMAD.MRG R9, R0, R1.H1, RZ", "XMAD.PSL.CBCC R0, R0.H1, R9.H1, R8"],
    &["MOV R4, c[0x2][0x20]", "LOP.OR R4, R4, c[0x2][0x28]"],
    &["LOP.AND R4, R0, 0x3", "SHL R4, R4, 0x3", "LDC R4, c[0x2][R4+0x20]"],
    &["SHL R4, R1, 0x3", "LDC R4, c[0x2][R4+0x20]"],
    &["LOP32I.AND R4, R4, 0xfffff", "SHL R5, R5, 0x14", "LOP.OR R4, R4, R5"],
    &["SEL R4, R4, c[0x2][0x30], P1"],
    &["TEX.B R0, R0, R4, 0x0, 2D, 0x3"],
    &["IADD R0, R0, 0x1", "ISETP.LT.AND P0, PT, R0, 0x4, PT"],
    &["ISETP.NE.AND P1, PT, R1, R4, PT"],
    &["IADD RZ.CC, R0, -R4", "ISETP.LT.X.AND P2, PT, R1, R5, PT"],
    &["RRO.SINCOS R0, R0", "MUFU.SIN R0, R0"],
    &["IPA.PASS R4, a[0x7c]", "MUFU.RCP R4, R4", "IPA R0, a[0x80], R4"],
    &["S2R R4, SR_INVOCATION_INFO", "ISBERD R4, [R4]", "ALD R0, a[0x80], R4"],
    &["AL2P R4, R0, 0x80", "ALD.PHYS R1, a[R4]"],
    &["AST.128 a[0x70], R0"],
    &["AST a[0x64], R1"],
    &["OUT.EMIT R9, R9, RZ"],
    &["S2R R2, SR_LWINLO", "MOV R3, RZ"],
    &["S2R R2, SR_SWINLO", "MOV R3, RZ"],
    &["SHFL.BFLY PT, R4, R0, 0x1, 0x1c03", "FSWZADD R0, R4, R0, 0x99"],
    &["SHFL.IDX PT, R1, R1, R0, 0x1f"],
    &["VOTE.ANY R0, PT, P0"],
    &["BAR.SYNC 0x0"],
    &["@P1 KIL"],
];

/// Each kind of token: what pushes it, and what pops it.
const TOKENS: [(&str, &str); 5] = [
    ("SSY 0x0", "SYNC"),
    ("PBK 0x0", "BRK"),
    ("PRET 0x0", "RET"),
    ("PLONGJMP 0x0", "LONGJMP"),
    ("PEXIT 0x0", "EXIT"),
];

#[derive(Clone, Copy)]
struct Label(usize);

/// The start of the code, from which the entries of jump tables count.
const ORIGIN: Label = Label(0);

/// What closes a construct.
enum Step {
    Word(u64),
    Jump(u64, Label),
    Place(Label),
}

struct Writer {
    words: Vec<u64>,
    labels: Vec<Address>,
    /// The branches, by their place among the words.
    jumps: Vec<(usize, Label)>,
    /// The regions that are open, innermost last.
    open: Vec<Vec<Step>>,
    /// Instructions that leave some construct so far.
    exits: Vec<u64>,
    /// The entries of jump tables, after those of an earlier program.
    entries: Vec<Label>,
    earlier_entries: usize,
}

/// The words of a program whose first lies at `origin` in the code segment.
pub(super) fn program(
    stage: Stage,
    frame: u32,
    statements: &[[u8; 4]],
    origin: u32,
    jump_tables: &mut Vec<u32>,
) -> Vec<u64> {
    let (words, jumps, open, entries) = Default::default();
    let (labels, exits, earlier_entries) =
        (vec![Address(0)], vec![word("EXIT")], jump_tables.len());
    let mut code = Writer { words, labels, jumps, open, exits, entries, earlier_entries };
    let random = &mut Rng::with_seed(frame.into());
    for source in SOURCES {
        if !one_in(8, random) {
            code.push(word(pick(source, random)));
        }
    }
    statements.iter().for_each(|&seed| code.statement(seed));
    while code.close() {}
    code.lines(&[match stage {
        Stage::Vertex => "LDC.64 R20, c[0x0][0x110]",
        Stage::TessControl => "LDC.64 R20, c[0x0][0x210]",
        Stage::TessEval | Stage::Compute => "LDC.64 R20, c[0x0][0x310]",
        Stage::Geometry => "LDC.64 R20, c[0x0][0x410]",
        Stage::Fragment => "LDC.64 R20, c[0x0][0x510]",
    }]);
    SINKS.iter().filter(|_| !one_in(3, random)).for_each(|sink| code.lines(sink));
    code.lines(&["EXIT"]);
    jump_tables.extend(code.entries.iter().map(|label| code.labels[label.0].0));
    code.link(origin)
}

impl Writer {
    fn push(&mut self, word: u64) {
        if Address::of_word(self.words.len()).is_scheduling() {
            self.words.push(0);
        }
        self.words.push(word);
    }

    fn lines(&mut self, lines: &[&'static str]) {
        lines.iter().for_each(|line| self.push(word(line)));
    }

    /// A label, which stands here until it is placed elsewhere.
    fn label(&mut self) -> Label {
        self.labels.push(Address::of_word(self.words.len()));
        Label(self.labels.len() - 1)
    }

    fn run(&mut self, steps: impl IntoIterator<Item = Step>) {
        for step in steps {
            match step {
                Step::Word(word) => self.push(word),
                Step::Place(label) => self.labels[label.0] = Address::of_word(self.words.len()),
                Step::Jump(word, label) => {
                    self.push(word);
                    self.jumps.push((self.words.len() - 1, label));
                }
            }
        }
    }

    fn close(&mut self) -> bool {
        self.open.pop().map(|steps| self.run(steps)).is_some()
    }

    fn statement(&mut self, seed: [u8; 4]) {
        let random = &mut Rng::with_seed(u32::from_le_bytes(seed).into());
        let [kind, choice, ..] = seed.map(usize::from);
        let guarded = |word, random: &mut Rng| with(word, places::GUARD, guard(random));
        match kind % 16 {
            0 | 1 => drop(self.close()),
            2 | 3 => self.open(choice, random),
            4 if choice % 4 == 0 => {
                let anywhere = Label(random.usize(..self.labels.len()));
                self.run([Step::Jump(guarded(word("BRA 0x0"), random), anywhere)]);
            }
            4 => {
                let exit = pick(&self.exits[self.exits.len().saturating_sub(3)..], random);
                self.push(if one_in(8, random) { exit } else { guarded(exit, random) });
            }
            5..8 => self.lines(IDIOMS[choice % IDIOMS.len()]),
            _ => {
                let opcode = Opcode::ALL[(kind / 16 * 256 + choice) % Opcode::ALL.len()];
                let (word, anywhere) =
                    (instruction(opcode, random), random.usize(..self.labels.len()));
                self.run([Step::Jump(word, Label(anywhere))]);
            }
        }
    }

    fn open(&mut self, kind: usize, random: &mut Rng) {
        use Step::{Jump, Place, Word};
        let [start, other, end] = [(); 3].map(|()| self.label());
        let always = word(pick(&["BRA 0x0", "BRA 0x0", "JMP 0x0"], random));
        let sometimes = with(always, places::GUARD, guard(random));
        let (push, pop) = pick(&TOKENS[..pick(&[1, 2, TOKENS.len()], random)], random);
        let (push, pop) = (word(push), word(pop));
        let call = word(pick(&["CAL 0x0", "JCAL 0x0"], random));
        // The steps that start the construct, then those that close each of its regions.
        let (exit, mut regions) = match kind % 9 {
            0 => (None, vec![vec![Jump(sometimes, end)], vec![Place(end)]]),
            1 => {
                let middle = vec![Jump(always, end), Place(other)];
                (None, vec![vec![Jump(sometimes, other)], middle, vec![Place(end)]])
            }
            2 => {
                let first = vec![Jump(push, end), Jump(sometimes, other)];
                (Some(pop), vec![first, vec![Word(pop), Place(other)], vec![Word(pop), Place(end)]])
            }
            3 => (None, vec![vec![], vec![Jump(sometimes, start)]]),
            4 => {
                let last = vec![Word(with(pop, places::GUARD, guard(random))), Jump(always, start)];
                let last = last.into_iter().chain([Place(end)]).collect();
                (Some(pop), vec![vec![Jump(push, end), Place(start)], last])
            }
            5 => {
                self.exits.push(pop);
                let first = vec![Jump(push, end), Place(start), Jump(word("PCNT 0x0"), other)];
                let last = vec![Word(word("CONT")), Place(other), Jump(sometimes, start)];
                let last = last.into_iter().chain([Word(pop), Place(end)]).collect();
                (Some(word("CONT")), vec![first, last])
            }
            6 => {
                let first = vec![Jump(call, start), Jump(always, end), Place(start)];
                let last = vec![Word(word("RET")), Place(end), Jump(call, start)];
                (Some(word("RET")), vec![first, last])
            }
            7 => {
                let is_first = ["MOV R11, RZ", "ISETP.EQ.AND P3, PT, R11, RZ, PT"].map(word);
                let skip = Jump(word("@P3 BRA 0x0"), other);
                let first = vec![Word(is_first[0]), Place(start), Word(is_first[1]), skip];
                let middle = vec![Place(other), Word(word("MOV32I R11, 0x1"))];
                (None, vec![first, middle, vec![Jump(sometimes, start)]])
            }
            _ => (Some(pop), self.switch([push, pop], end, random)),
        };
        self.exits.extend(exit);
        regions.reverse();
        self.open.extend(regions);
        self.close();
    }

    fn switch(&mut self, [push, pop]: [u64; 2], end: Label, random: &mut Rng) -> Vec<Vec<Step>> {
        use Step::{Jump, Place, Word};
        let table = 4 * (self.earlier_entries + self.entries.len()) as u32;
        let cases = [(); 3].map(|()| self.label());
        for _ in 0..4 {
            let anywhere = Label(random.usize(..self.labels.len()));
            self.entries.push(if one_in(8, random) { anywhere } else { pick(&cases, random) });
        }
        let bound = pick(&["IMNMX.U32 R10, R0, 0x3, PT", "LOP.AND R10, R1, 0x3"], random);
        let load = with(word("LDC R10, c[0x1][R10]"), places::TARGET_OFFSET, table);
        let branch = word(pick(&["BRX R10, 0x0", "JMX R10, 0x0"], random));
        let steps = [word(bound), word("SHL R10, R10, 0x2"), load].map(Word);
        let first = [Jump(push, end)].into_iter().chain(steps);
        let mut regions = vec![first.chain([Jump(branch, ORIGIN), Place(cases[0])]).collect()];
        for next in [cases[1], cases[2], end] {
            let falls_through = one_in(4, random);
            regions.push(
                (!falls_through).then_some(Word(pop)).into_iter().chain([Place(next)]).collect(),
            );
        }
        regions
    }

    /// Aims each branch at its label.
    fn link(mut self, origin: u32) -> Vec<u64> {
        for (index, label) in self.jumps {
            let (word, target) = (&mut self.words[index], self.labels[label.0].0);
            let fields = Instruction::decode(*word).map(|it| it.opcode().encoding().fields);
            match fields.and_then(<[_]>::last).map(|field| field.syntax) {
                Some(Syntax::Target { absolute: true }) => {
                    *word = with(*word, places::LONG_IMMEDIATE, origin.wrapping_add(target));
                }
                Some(Syntax::Target { absolute: false }) => {
                    let next = Address::of_word(index + 1).0;
                    *word = with(*word, places::DISPLACEMENT, target.wrapping_sub(next));
                }
                _ => {}
            }
        }
        self.words
    }
}
