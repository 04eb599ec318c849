//! Each arithmetic operation of the IR on Vulkan, as the host has it and lowered, against its
//! definition.

mod choices;
mod operands;

use heaviside::{Differences, Features, Options, Precision, Translator};
use heaviside_case::Read;
use heaviside_ir::{
    FloatMode, Inst, Module, Op, Operands, Output, Properties, Ty, evaluate, widen_half,
};
use heaviside_tests::build::{self, STORAGE};
use heaviside_tests::{Outcome, Stop, device, run_shaders, run_trials, trial};

const WORKGROUP: usize = 64;
const THREADS: usize = 64 * WORKGROUP;
/// Each operand and each variant's results have a cell of this many words.
const CELL: usize = 4;

/// A change to the device's profile, and a precision.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Host {
    Native,
    Exact,
    /// Doubles, but no 64-bit integers.
    ExactWithoutLongs,
    ExactBaseline,
}

impl Host {
    fn translator(self) -> Outcome<Translator> {
        let (mut profile, mut options) = (device()?.profile().clone(), Options::default());
        match self {
            Self::ExactWithoutLongs => profile.features -= Features::INT64,
            Self::ExactBaseline => profile = profile.to_baseline(),
            _ => {}
        }
        options.precision = if self == Self::Native { Precision::Native } else { Precision::Exact };
        Ok(Translator::new(profile, options))
    }
}

fn main() {
    let is_tested = |op: &Op| {
        let is_word_operation = types(*op).all(|ty| matches!(ty, Ty::Bool | Ty::I32));
        (op.is(Properties::FOLDS)
            && !is_word_operation
            && !matches!(op, Op::Pack | Op::HSelect | Op::HShuffle))
            || matches!(op, Op::LUDivRem | Op::UnpackHalves)
    };
    let mut trials = choices::all();
    for op in Op::ALL.iter().copied().filter(is_tested) {
        if op.needs_halves() {
            trials.push(trial(format!("{}::Native", op.name()), move || check(op, Host::Native)));
            continue;
        }
        let mixes = types(op).any(|ty| ty == Ty::I64) && types(op).any(|ty| ty == Ty::F64);
        let hosts = [Host::Native, Host::Exact, Host::ExactBaseline];
        for host in hosts.into_iter().chain(mixes.then_some(Host::ExactWithoutLongs)) {
            trials.push(trial(format!("{}::{host:?}", op.name()), move || check(op, host)));
        }
    }
    run_trials(trials)
}

fn operand_types(op: Op) -> &'static [Ty] {
    if let Operands::Typed(types) = op.operands() { types } else { &[] }
}

fn result_types(op: Op) -> Vec<Ty> {
    match (op, op.output()) {
        (_, Output::Typed(ty)) => vec![ty],
        (Op::LUDivRem, _) => vec![Ty::I64; 2],
        (Op::UnpackHalves, _) => vec![Ty::F32; 2],
        _ => Vec::new(),
    }
}

fn types(op: Op) -> impl Iterator<Item = Ty> {
    operand_types(op).iter().copied().chain(result_types(op))
}

/// The operation with each of its modifiers, and how the text form spells those.
fn variants(op: Op) -> Vec<(Inst, String)> {
    const COMPARISONS: &str = "lt eq le gt ne ge num nan ltu equ leu gtu neu geu";
    let plain = Inst::new(op, []);
    let mut variants: Vec<(Inst, String)> = if matches!(op, Op::FCmp | Op::DCmp | Op::HCmp) {
        COMPARISONS
            .split(' ')
            .zip(1..)
            .map(|(it, imm)| (plain.with_imm(imm), format!(".{it}")))
            .collect()
    } else if op.is(Properties::FLOAT) {
        ["", ".rm", ".rp", ".rz"]
            .into_iter()
            .zip(0..)
            .map(|(it, mods)| (plain.with_mods(mods), it.into()))
            .collect()
    } else {
        return vec![(plain, String::new())];
    };
    if types(op).any(|ty| ty == Ty::F32) {
        let flushing = |(inst, text): (Inst, String)| {
            (inst.with_mods(inst.mods | FloatMode::FLUSH), text + ".ftz")
        };
        variants.extend(variants.clone().into_iter().map(flushing));
    }
    if op == Op::FFma {
        variants.push((plain.with_mods(FloatMode::HALVES), ".halves".into()));
    }
    variants
}

/// Each thread reads its operands from its cells, and writes the results of every variant after them.
fn program(op: Op, variants: &[(Inst, String)]) -> String {
    let mut text = format!(
        ".stage compute\n.workgroup_size {WORKGROUP}, 1, 1\n.buffer buf0, descriptor(c[0x0][0x310])
        group = input workgroup_id[0]\nlocal = input local_index
        first = imul group, {WORKGROUP}\nthread = iadd first, local
        base = imul thread, {}\n",
        CELL / 2 * (3 + variants.len())
    );
    let address = |word: usize| format!("at{word} = iadd base, {}\n", word / 2);
    let mut names = Vec::new();
    for (n, ty) in operand_types(op).iter().enumerate() {
        let word = n * CELL;
        text += &format!("{}low{n}, high{n} = load.b64 buf0, at{word}\n", address(word));
        text += &format!("wide{n} = pack low{n}, high{n}\nhalf{n}, _ = unpack_halves high{n}\n");
        names.push(format!("{}{n}", if matches!(ty, Ty::I64 | Ty::F64) { "wide" } else { "low" }));
    }
    for (number, (_, suffix)) in variants.iter().enumerate() {
        let words = (0..result_types(op).len()).map(|result| (3 + number) * CELL + 2 * result);
        let results: Vec<_> = words.clone().map(|word| format!("r{word}")).collect();
        let operands =
            if suffix == ".halves" { "half0, half1, half2".into() } else { names.join(", ") };
        text += &format!("{} = {}{suffix} {operands}\n", results.join(", "), op.name());
        for (word, ty) in words.zip(result_types(op)) {
            text += &address(word);
            text += &match ty {
                Ty::Bool => {
                    format!(
                        "w{word} = select r{word}, 1, 0\nstore.b64 buf0, at{word}, w{word}, 0\n"
                    )
                }
                Ty::I32 | Ty::F32 | Ty::F16x2 => format!("store.b64 buf0, at{word}, r{word}, 0\n"),
                _ => format!(
                    "l{word}, h{word} = unpack r{word}\nstore.b64 buf0, at{word}, l{word}, h{word}\n"
                ),
            };
        }
    }
    text
}

fn check(op: Op, host: Host) -> Outcome {
    let variants = variants(op);
    let module: Module = program(op, &variants).parse()?;
    let mut translator = host.translator()?;
    if op.needs_halves() && !translator.profile().has(Features::FLOAT16) {
        return Err(Stop::Ignored("this driver has no halves".into()));
    }
    let shader = translator.compile_ir(&module)?;
    assert!(translator.profile().has(shader.reflection().features));
    let differences = shader.reflection().differences;
    if host != Host::Native {
        // Nothing tells the translator that the threads' cells lie apart.
        let allowed =
            Differences::NARROW_DOUBLES | Differences::SPECIAL_FLOATS | Differences::LOCKSTEP;
        assert_eq!(differences - allowed, Differences::empty());
    }
    let preserves = Features::PRESERVE_SPECIALS_32 | Features::PRESERVE_SPECIALS_64;
    if differences.contains(Differences::SPECIAL_FLOATS) && !device()?.profile().has(preserves) {
        return Err(Stop::Ignored("this driver may lose zeros, infinities and NaNs".into()));
    }

    let (inputs, stride) =
        (operands::generate(op, operand_types(op), THREADS), CELL * (3 + variants.len()));
    let mut storage = vec![0; THREADS * stride];
    for (cells, operands) in storage.chunks_mut(stride).zip(&inputs) {
        for (cell, bits) in cells.chunks_mut(CELL).zip(operands) {
            cell[..2].copy_from_slice(&[*bits as u32, (bits >> 32) as u32]);
        }
    }
    let mut case = build::compute("EXIT", &storage);
    case.stages[0].workgroup = Some([WORKGROUP as u32, 1, 1]);
    case.dispatch = Some([(THREADS / WORKGROUP) as u32, 1, 1]);
    case.read.push(Read { from: STORAGE, offset: 0, length: 4 * storage.len() });
    let bytes = run_shaders(translator.profile(), &case, &[shader])?.remove(0);
    let found: Vec<u64> = bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect();

    let (mut faults, mut compared) = (Vec::new(), 0);
    for (cells, &input) in found.chunks(stride / 2).zip(&inputs) {
        for (cell, (inst, suffix)) in cells.chunks(CELL / 2).skip(3).zip(&variants) {
            let operands = operands_of(inst, input);
            let Some(expected) = expected(inst, operands, differences) else { continue };
            for ((&found, expected), ty) in cell.iter().zip(expected).zip(result_types(op)) {
                compared += 1;
                let outcome = Comparison { inst, operands, ty, expected, found };
                if !outcome.agrees() && !outcome.is_excused(differences) {
                    faults.push(format!("{suffix} {operands:x?}: {found:x}, not {expected:x}"));
                }
            }
        }
    }
    assert!(compared > THREADS / 16, "too few results are specified");
    if faults.is_empty() {
        return Ok(());
    }
    let first = faults[..faults.len().min(8)].join("\n");
    Err(Stop::WrongValue(format!("{} wrong:\n{first}", faults.len())))
}

/// What the instruction reads of a thread's input. The high word of a single holds a half.
fn operands_of(inst: &Inst, input: [u64; 3]) -> [u64; 3] {
    std::array::from_fn(|place| match operand_types(inst.op).get(place) {
        Some(Ty::F32) if inst.float_mode().has(FloatMode::HALVES) => {
            widen_half((input[place] >> 32) as u16).into()
        }
        Some(Ty::I64 | Ty::F64) => input[place],
        _ => input[place] & u64::from(u32::MAX),
    })
}

/// Rust's own integers where they have the operation, else the evaluator.
fn expected(inst: &Inst, operands: [u64; 3], differences: Differences) -> Option<[u64; 2]> {
    let [a, b, _] = operands;
    let (x, y) = (i128::from(a as i64), i128::from(b as i64));
    let only = match inst.op {
        Op::UnpackHalves => return Some([a, a >> 16].map(|half| widen_half(half as u16).into())),
        Op::LUDivRem => {
            return Some([a.checked_div(b).unwrap_or(u64::MAX), a.checked_rem(b).unwrap_or(a)]);
        }
        Op::LSDiv => x.checked_div(y).unwrap_or(-1) as u64,
        Op::LSRem => x.checked_rem(y).unwrap_or(x) as u64,
        Op::LSMod => x.checked_rem(y).map_or(x, |rest| (rest + y) % y) as u64,
        _ if differences.contains(Differences::NARROW_DOUBLES) => narrowed(inst, operands)?,
        _ => evaluate(inst, operands)?,
    };
    Some([only, 0])
}

/// The result in singles, if it does not depend on the host's denormals or fusing.
fn narrowed(inst: &Inst, operands: [u64; 3]) -> Option<u64> {
    let singles = operands.map(|bits| f64::from_bits(bits) as f32);
    let [a, b, c] = singles;
    let result = match inst.op {
        Op::DAdd => a + b,
        Op::DMul => a * b,
        Op::DFma => {
            Some(a.mul_add(b, c)).filter(|&it| it == a * b + c && !(a * b).is_subnormal())?
        }
        _ => f32::from_bits(
            evaluate(&Inst { op: Op::FRound, ..*inst }, [a.to_bits().into(), 0, 0])? as u32,
        ),
    };
    (!singles.into_iter().chain([result]).any(f32::is_subnormal))
        .then(|| f64::from(result).to_bits())
}

struct Comparison<'a> {
    inst: &'a Inst,
    operands: [u64; 3],
    ty: Ty,
    expected: u64,
    found: u64,
}

impl Comparison<'_> {
    fn agrees(&self) -> bool {
        let is_nan = |bits: u64| match self.ty {
            Ty::F32 => f32::from_bits(bits as u32).is_nan(),
            Ty::F64 => f64::from_bits(bits).is_nan(),
            _ => false,
        };
        if self.ty == Ty::F16x2 {
            let halves = |word: u64| [word, word >> 16].map(|half| widen_half(half as u16));
            return halves(self.found) == halves(self.expected);
        }
        self.found == self.expected || (is_nan(self.found) && is_nan(self.expected))
    }

    /// Whether a difference that the module reports covers this result.
    fn is_excused(&self, differences: Differences) -> bool {
        let is_denormal = |(bits, ty): (u64, Ty)| match ty {
            Ty::F32 => f32::from_bits(bits as u32).is_subnormal(),
            Ty::F64 => f64::from_bits(bits).is_subnormal(),
            _ => false,
        };
        let (op, mode) = (self.inst.op, self.inst.float_mode());
        if mode.has(FloatMode::ROUNDING)
            && !matches!(
                op,
                Op::FRound
                    | Op::DRound
                    | Op::FMin
                    | Op::FMax
                    | Op::FSat
                    | Op::FToD
                    | Op::DMin
                    | Op::DMax
            )
        {
            // Directed rounding is exact at every precision.
            return false;
        }
        let operands = self.operands.into_iter().zip(operand_types(op).iter().copied());
        let mut values = operands.chain([self.expected, self.found].map(|bits| (bits, self.ty)));
        let magnitudes = [self.expected, self.found].map(|bits| bits as u32 & !(1 << 31));
        let flushed_early = self.ty == Ty::F32 && magnitudes == [f32::MIN_POSITIVE.to_bits(), 0];
        let excuses = [
            (Differences::DENORMALS, values.any(is_denormal) || flushed_early),
            (Differences::UNFUSED_FMA, true),
            (Differences::HALF_ROUNDING, mode.has(FloatMode::HALVES)),
        ];
        excuses.into_iter().any(|(difference, applies)| applies && differences.contains(difference))
    }
}
