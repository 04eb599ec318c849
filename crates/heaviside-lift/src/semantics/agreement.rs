//! Random arithmetic instructions, lifted and evaluated, against the reference interpreter.
//!
//! A program loads its inputs, runs two random instructions, and gathers the predicates and flags
//! into registers. The second instruction sees the predicates and flags of the first, but not its
//! result, in which the two sides may have made different NaNs. Some inputs are immediates, so that
//! the paths for constants are taken too.

use heaviside_host::{Host, HostScratch, max_nesting};
use heaviside_interp::{GlobalMemory, Kernel};
use heaviside_ir::{Function, Op, Value, evaluate, widen_half};
use heaviside_isa::field::{Bits, Syntax, places};
use heaviside_isa::modifiers::{FlagTest, FloatType};
use heaviside_isa::{
    Address, Form, Instruction, Listing, Opcode, Reg, View, assemble, disassemble,
};
use heaviside_opt::Builder;
use heaviside_types::{CodePart, Environment, HostProfile, Inquiry, Options, Precision, Stage};
use proptest::prelude::*;
use proptest::sample::select;

use crate::{Program, Scratch, lift, variables};

/// `R0` to `R7`, then the predicates and the flags. All are also in constant buffer 3.
const INPUTS: usize = 10;
/// Two pairs of results, the predicates, the flags and a test of them.
const OUTPUTS: std::ops::Range<u8> = 16..23;

fn inputs() -> impl Strategy<Value = u32> {
    const EDGES: &[u32] = &[
        0,
        0x7f,
        0x80,
        0x7fff,
        0x8000,
        0xffff,
        0x80_0000,
        0x3f00_0000,
        0x3f80_0000,
        0x3ff0_0000,
        0x3c00_0001,
        0x41e0_0000,
        0x4700_0000,
        0x4f00_0000,
        0x4f80_0000,
        0x5f00_0000,
        0x7c00_fc00,
        0x7f80_0000,
        0x7ff0_0000,
        0x7fff_ffff,
    ];
    let signs = select(&[0, 1 << 31, u32::MAX][..]);
    prop_oneof![
        3 => (select(EDGES), signs).prop_map(|(edge, sign)| edge ^ sign),
        1 => (0..70u32, 0..40u32, any::<bool>()).prop_map(|(low, high, is_span)| low | (high * u32::from(is_span)) << 8),
        1 => (-300.0..300f32).prop_map(f32::to_bits),
        2 => any::<u32>(),
    ]
}

/// Words of the arithmetic rows whose results are exact, which read only inputs and write `d`.
fn instructions(d: u8) -> impl Strategy<Value = u64> {
    use Opcode::*;
    let arithmetic = Opcode::ALL.iter().take_while(|&&op| op != Ldc);
    let opcodes: Vec<_> =
        arithmetic.filter(|op| ![Fswzadd, Mufu, S2r, Cs2r, Lepc].contains(op)).collect();
    let words =
        (select(opcodes), any::<usize>(), any::<[u64; 2]>()).prop_map(move |(op, form, [a, b])| {
            let pattern = op.encoding().patterns[form % op.encoding().patterns.len()];
            let fields = if b % 2 == 0 { a } else { a & b };
            let mut word =
                fields & !(u64::from(pattern.mask) << 48) | u64::from(pattern.bits) << 48;
            let mut confine = |bits: Bits, keep: u32, set: u32| {
                word = word & !bits.mask() | bits.deposit(bits.extract(word) & keep | set);
            };
            confine(places::GUARD, 0xf, if b % 8 < 6 { 7 } else { 0 });
            confine(places::GUARD, if b % 8 < 6 { 7 } else { 0xf }, 0);
            for field in op.encoding().fields {
                match (field.syntax, pattern.form) {
                    (Syntax::Reg, form) if field.name == "d" => {
                        confine((field.bits)(form), 0, d.into())
                    }
                    (Syntax::Reg, form) => confine((field.bits)(form), 7, 0),
                    (Syntax::RegOrImm { reg, .. }, _) => confine(reg, 7, 0),
                    (Syntax::SourceB(_), Form::Cbuf) | (Syntax::SourceC, Form::RegCbuf) => {
                        confine(places::CBUF_INDEX, 0, 3);
                        confine(places::CBUF_WORD, 7, 0);
                    }
                    (Syntax::SourceB(_), Form::Imm | Form::Long)
                    | (Syntax::SourceC, Form::Long) => {}
                    (Syntax::SourceB(_), form) => confine(places::register_b(form), 7, 0),
                    (Syntax::SourceC, form) => confine(places::register_c(form), 7, 0),
                    _ => {}
                }
            }
            word
        });
    words.prop_filter("a reserved code", |&word| !disassemble(word, Address::ENTRY).contains('='))
}

struct Code(Vec<u8>);

impl Environment for Code {
    fn code(&self, _: CodePart, offset: u32) -> &[u8] {
        self.0.get(offset as usize..).unwrap_or_default()
    }
}

/// The outputs of the lifted program, if it can be lifted.
fn lifted(code: &[u64], inputs: &[u32], optimize: bool) -> Option<Vec<u32>> {
    let code = Code(code.iter().flat_map(|word| word.to_le_bytes()).collect());
    let (profile, mut options) = (HostProfile::default(), Options::default());
    (options.precision, options.optimize) = (Precision::Exact, optimize);
    let (mut answers, mut b, mut program) = (Vec::new(), Builder::default(), Program::default());
    let env = &mut Inquiry::new(&code, &mut answers);
    program.discover(env, Stage::Compute, CodePart::Main, &options).unwrap();
    program.structure(max_nesting(&profile));
    let mut scratch = HostScratch::default();
    let mut host = Host::new(&profile, &mut scratch);
    let cx = &mut host.context(&mut b, env, &options);
    lift(cx, Stage::Compute, &[program], &mut Scratch::default()).ok()?;

    let values = values(b.function(), inputs);
    let output = |reg| values[b.get(variables::register(Reg(reg))).index()].expect("unspecified");
    Some(OUTPUTS.map(|reg| output(reg) as u32).collect())
}

/// The bits of each value of straight-line code in lane 0, or `None` where they are unspecified.
fn values(function: &Function, inputs: &[u32]) -> Vec<Option<u64>> {
    let mut values: Vec<Option<u64>> = Vec::new();
    for inst in function.insts() {
        let of = |value: Value| if value == Value::NONE { Some(0) } else { values[value.index()] };
        let [a, b, c] = inst.args;
        let bits = match inst.op {
            Op::Const => inst.constant_bits(),
            Op::LaneId => Some(0),
            Op::Select => of(a).and_then(|condition| of(if condition != 0 { b } else { c })),
            Op::Result => match (&function[a], u32::from(inst.imm)) {
                (row, n) if row.op == Op::CbufRow => {
                    inputs.get(usize::from(row.imm) * 4 + n as usize).map(|&word| word.into())
                }
                (long, n) if long.op == Op::Unpack => {
                    of(long.args[0]).map(|bits| bits >> (32 * n) & 0xffff_ffff)
                }
                (halves, n) => {
                    of(halves.args[0]).map(|bits| widen_half((bits >> (16 * n)) as u16).into())
                }
            },
            _ => of(a).zip(of(b)).zip(of(c)).and_then(|((a, b), c)| evaluate(inst, [a, b, c])),
        };
        values.push(bits);
    }
    values
}

/// The outputs of the interpreted program, if it can be run.
fn interpreted(body: &str, inputs: &[u32]) -> Option<Vec<u32>> {
    let stores = (0..).zip(OUTPUTS).map(|(place, reg)| format!("STG [{}], R{reg};", 4 * place));
    let code = assemble(&format!("{body}{} EXIT", stores.collect::<String>())).unwrap();
    let constants: Vec<_> = inputs.iter().flat_map(|word| word.to_le_bytes()).collect();
    let mut memory = GlobalMemory::default();
    memory.map(0, vec![0; 4 * OUTPUTS.len()]);
    let kernel = Kernel { constants: [(3, &constants[..])].into(), ..Kernel::new(&code) };
    kernel.dispatch([1; 3], &mut memory).ok()?;
    Some(memory.range(0)?.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect())
}

/// An instruction that can pass a value on unchanged may pass on a NaN as it is.
fn unify_nans(word: u64, result: &mut [u32]) {
    let is_double = match Instruction::decode(word).unwrap().view() {
        View::F2f(i) => i.to() == Ok(FloatType::F64),
        View::Fadd(_) | View::Hadd2(_) => false,
        _ => return,
    };
    if is_double && f64::from_bits(u64::from(result[1]) << 32 | u64::from(result[0])).is_nan() {
        result.fill(u32::MAX);
    } else if !is_double && f32::from_bits(result[0]).is_nan() {
        result[0] = u32::MAX;
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: std::env::var("PROPTEST_CASES").map_or(3000, |cases| cases.parse().unwrap()),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn lifted_arithmetic_agrees_with_the_interpreter(
        words in [instructions(16), instructions(18)],
        inputs in prop::collection::vec(inputs(), INPUTS),
        immediates in any::<[u16; 2]>().prop_map(|[a, b]| a & b),
        (_, test) in select(FlagTest::NAMES),
        optimize in prop::bool::weighted(0.8),
    ) {
        let loads = inputs.iter().enumerate().map(|(reg, input)| match immediates >> reg & 1 {
            0 => format!("MOV R{reg}, c[3][{}];", 4 * reg),
            _ => format!("MOV32I R{reg}, {input};"),
        });
        let body = format!(
            "{} MOV R16, R6; MOV R18, R7; R2P PR, R8, 0x7f; R2P CC, R9, 0xf; .raw {}; .raw {};
            P2R R20, PR, RZ, 0xff; P2R R21, CC, RZ, 0xff; CSET.{test}.AND R22, CC, PT;",
            loads.collect::<String>(), words[0], words[1],
        );
        let code = assemble(&format!("{body} EXIT")).unwrap();
        // Only the lifter objects to an instruction whose guard happens to be false.
        let mut sides = [interpreted(&body, &inputs), lifted(&code, &inputs, optimize)];
        let is_refusable = |&word| matches!(Instruction::decode(word).unwrap().opcode(), Opcode::F2f | Opcode::I2i);
        if sides[1].is_none() && words.iter().any(is_refusable) {
            return Ok(());
        }
        for outputs in sides.iter_mut().flatten() {
            words.into_iter().zip(outputs.chunks_mut(2)).for_each(|(word, pair)| unify_nans(word, pair));
        }
        prop_assert!(sides[0].is_some() && sides[0] == sides[1], "{sides:x?}\n{inputs:x?}\n{}", Listing(&code));
    }
}
