//! Any bytes give a valid module or an error, within the stated limits and a small stack.

use std::fmt::Write;

use heaviside::{
    CbufSlot, CodePart, Environment, Error, ErrorKind, HostProfile, Limit, Limits, Options,
    Precision, Shader, Stage, Translator,
};
use heaviside_isa::assemble;
use heaviside_tests::{Outcome, fixture_cases, run_trials, spirv_val, trials};

const SMALL_STACK: usize = 256 * 1024;

/// A compute program, served in pages that split its words. Its jump tables hold zeros.
struct Paged(Vec<u8>);

impl Environment for Paged {
    fn code(&self, _: CodePart, offset: u32) -> &[u8] {
        const PAGE: usize = 1001;
        let rest = self.0.get(offset as usize..).unwrap_or_default();
        &rest[..rest.len().min(PAGE - offset as usize % PAGE)]
    }

    fn constant(&self, _: CbufSlot) -> Option<u32> {
        Some(0)
    }
}

fn translate(assembly: &str, limits: Limits) -> Result<Shader, Error> {
    let code = assemble(assembly).unwrap().into_iter().flat_map(u64::to_le_bytes).collect();
    let mut options = Options::default();
    options.limits = limits;
    let run = move || {
        Translator::new(HostProfile::desktop(), options).translate(Stage::Compute, &Paged(code))
    };
    std::thread::Builder::new().stack_size(SMALL_STACK).spawn(run).unwrap().join().unwrap()
}

fn repeated(count: u32, mut line: impl FnMut(u32) -> String) -> String {
    (0..count).fold(String::new(), |mut text, n| {
        writeln!(text, "{}", line(n)).unwrap();
        text
    })
}

/// A program of size `fits` is translated, and one of the next size is refused for this limit.
fn check_limit(
    limit: Limit,
    limits: Limits,
    fits: u32,
    program: impl Fn(u32) -> String,
) -> Outcome {
    let shader = translate(&program(fits), limits)?;
    let error = translate(&program(fits + 1), limits).expect_err("it is over the limit");
    assert_eq!(error.kind(), ErrorKind::OverLimit(limit), "{error}");
    assert!(error.to_string().contains(limit.name()), "{error}");
    spirv_val(&shader)
}

fn limits(change: impl FnOnce(&mut Limits)) -> Limits {
    let mut limits = Limits::default();
    change(&mut limits);
    limits
}

fn code_is_limited() -> Outcome {
    let program = |count| repeated(count, |_| "NOP".into()) + "EXIT";
    check_limit(Limit::CodeBytes, limits(|limits| limits.code_bytes = 3200), 299, program)
}

fn tokens_are_limited() -> Outcome {
    let program = |count| repeated(count, |_| "SSY end".into()) + "end: EXIT";
    check_limit(Limit::TokenDepth, Limits::default(), Limits::default().token_depth, program)
}

fn loops_are_limited() -> Outcome {
    let program = |depth: u32| {
        let headers =
            repeated(depth, |n| format!("h{n}: LDS R0, [R0]; ISETP.NE.AND P0, PT, R0, RZ, PT"));
        headers + &repeated(depth, |n| format!("@P0 BRA h{}", depth - 1 - n)) + "EXIT"
    };
    check_limit(Limit::LoopDepth, Limits::default(), Limits::default().loop_depth, program)
}

fn tables_are_limited() -> Outcome {
    let program = |entries: u32| {
        format!(
            "S2R R0, SR_CTAID.X; IMNMX.U32 R0, R0, {:#x}, PT; SHL R0, R0, 0x2; LDC R0, c[0x1][R0]; BRX R0, 0x0; EXIT",
            entries - 1
        )
    };
    check_limit(Limit::TableEntries, Limits::default(), Limits::default().table_entries, program)
}

fn inlining_is_limited() -> Outcome {
    let program = |depth| {
        "CAL f0; EXIT\n".to_owned()
            + &repeated(depth, |n| format!("f{n}: CAL f{0}; CAL f{0}; RET", n + 1))
            + &format!("f{depth}: RET")
    };
    check_limit(Limit::InlinedInstructions, Limits::default(), 16, program)
}

fn ir_is_limited() -> Outcome {
    let program = |count| {
        "S2R R0, SR_CTAID.X\n".to_owned() + &repeated(count, |_| "IMUL R0, R0, R0".into()) + "EXIT"
    };
    // Besides the products there are the function's four fixed instructions, and the input.
    check_limit(Limit::IrSize, limits(|limits| limits.ir_size = 1005), 1000, program)
}

fn recursion_is_refused() -> Outcome {
    let error = translate("again: CAL again; EXIT", Limits::default()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::OverLimit(Limit::TokenDepth));
    Ok(())
}

fn deep_ifs_come_out_shallow() -> Outcome {
    const DEPTH: u32 = 3000;
    let opens = repeated(DEPTH, |n| {
        format!("SSY j{n}; LDS R0, [R0]; ISETP.NE.AND P0, PT, R0, RZ, PT; @P0 SYNC")
    });
    let closes = repeated(DEPTH, |n| format!("SYNC; j{}: STS [R0], R0", DEPTH - 1 - n));
    let shader = translate(&(opens + &closes + "EXIT"), Limits::default())?;
    // Each `OpSelectionMerge` opens a construct, which the label that it names closes.
    let (mut open, mut deepest, mut words) = (Vec::new(), 0, &shader.spirv()[5..]);
    while let [head, first, ..] = *words {
        match head & 0xffff {
            247 => open.push(first),
            248 if open.last() == Some(&first) => drop(open.pop()),
            _ => {}
        }
        deepest = deepest.max(open.len());
        words = &words[head as usize >> 16..];
    }
    assert!((2..40).contains(&deepest), "ifs nest {deepest} deep");
    Ok(())
}

fn an_error_names_its_instruction() -> Outcome {
    let error = translate("NOP; SYNC", Limits::default()).unwrap_err();
    let location = error.location().unwrap();
    assert_eq!((error.kind(), error.stage()), (ErrorKind::InvalidCode, Some(Stage::Compute)));
    assert_eq!(
        (location.address, location.word, location.disassembly.as_str()),
        (0x10, 0xf0f8_0000_0007_000f, "SYNC")
    );
    let error = translate("S2R R0, SR_CTAID.X; BRX R0, 0x0", Limits::default()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    Ok(())
}

/// `HEAVISIDE_MUTANTS` raises the count.
fn mutated_shaders_give_valid_modules_or_errors() -> Outcome {
    let count = std::env::var("HEAVISIDE_MUTANTS").map_or(600, |count| count.parse().unwrap());
    let cases: Vec<_> = fixture_cases()
        .into_iter()
        .filter(|case| case.stages.iter().all(|stage| stage.code.len() < 2000))
        .collect();
    let mut exact = Options::default();
    exact.precision = Precision::Exact;
    let mut translators = [Translator::default(), Translator::new(HostProfile::baseline(), exact)];
    let (mut random, mut accepted) = (fastrand::Rng::with_seed(7), 0);
    for mutant in 0..count {
        let mut case = random.choice(&cases).unwrap().clone();
        let stage = random.usize(..case.stages.len());
        let mut code = case.stages[stage].code.to_vec();
        for _ in 0..random.usize(1..6) {
            let (a, b) = (random.usize(..code.len()), random.usize(..code.len()));
            match random.u8(..20) {
                0 => code.truncate(a + 1),
                1..5 if a.max(b) | 7 < code.len() => {
                    (0..8).for_each(|byte| code.swap(a & !7 | byte, b & !7 | byte))
                }
                _ => code[a] ^= 1 << random.u8(..8),
            }
        }
        case.stages[stage].code = code.into();
        let environment = case.environments().nth(stage).unwrap();
        match translators[mutant % 2].translate(case.stages[stage].stage, &environment) {
            Ok(shader) => {
                accepted += 1;
                spirv_val(&shader)
                    .inspect_err(|_| eprintln!("mutant {mutant}, of {}", case.name))?;
            }
            Err(error) => assert_ne!(
                error.kind(),
                ErrorKind::Internal,
                "mutant {mutant}, of {}: {error}",
                case.name
            ),
        }
    }
    assert!(accepted > count / 4, "only {accepted} mutants were translated");
    Ok(())
}

fn main() {
    run_trials(trials![
        code_is_limited,
        tokens_are_limited,
        loops_are_limited,
        tables_are_limited,
        inlining_is_limited,
        ir_is_limited,
        recursion_is_refused,
        deep_ifs_come_out_shallow,
        an_error_names_its_instruction,
        mutated_shaders_give_valid_modules_or_errors,
    ])
}
