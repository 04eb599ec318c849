//! The property: a translated program leaves the memory that the interpreter does.

use std::mem::discriminant;

use heaviside::{Differences, HostProfile};
use heaviside_eval::Machine;
use heaviside_tests::{Outcome, Stop, device, trial};
use libtest_mimic::Trial;

use crate::engines::{evaluate, exact_translator, host, interpret, run_on_vulkan, translate};
use crate::program::{Program, ROW_WORDS};

const USUAL_PROGRAMS: u64 = 200;
/// Vulkan gets one program in so many, since compiling a pipeline is slow.
const VULKAN_SHARE: u64 = 5;
const WIDTHS: [u32; 7] = [4, 8, 16, 32, 32, 64, 128];

pub fn trials() -> Vec<Trial> {
    let setting = |name: &str, usual: u64| match std::env::var(name) {
        Ok(text) => text.parse().unwrap_or_else(|error| panic!("{name}: {error}")),
        Err(_) => usual,
    };
    let first = setting("HEAVISIDE_SEED", 0);
    let count = setting("HEAVISIDE_PROGRAMS", USUAL_PROGRAMS);
    vec![
        trial("random_programs_agree_on_the_evaluator", move || {
            (first..first + count).try_for_each(|seed| check(seed, on_evaluator))
        }),
        trial("random_programs_agree_on_vulkan", move || {
            let mut seeds = first..first + count.div_ceil(VULKAN_SHARE);
            seeds.try_for_each(|seed| check(seed, on_vulkan))
        }),
    ]
}

/// Tries a seed, and after a failure drops every line that the failure does not need.
fn check(seed: u64, engine: fn(u64, &Program) -> Outcome) -> Outcome {
    let mut program = Program::generate(seed);
    let mut stop = match engine(seed, &program) {
        outcome @ (Ok(()) | Err(Stop::Ignored(_))) => return outcome,
        Err(stop) => stop,
    };
    for place in (0..program.lines.len()).rev() {
        let mut smaller = program.clone();
        if smaller.lines.remove(place).is_optional
            && let Err(still) = engine(seed, &smaller)
            && discriminant(&still) == discriminant(&stop)
        {
            (program, stop) = (smaller, still);
        }
    }
    let (Stop::Ignored(reason) | Stop::WrongValue(reason) | Stop::Failed(reason)) = &mut stop;
    *reason =
        format!("seed {seed}, workgroup {:?}: {reason}\n\n{}", program.workgroup, program.text());
    Err(stop)
}

/// One host in five lacks what Vulkan 1.1 need not have.
fn cut_down(seed: u64, profile: HostProfile) -> HostProfile {
    if seed % 5 == 4 { profile.to_baseline() } else { profile }
}

fn on_evaluator(seed: u64, program: &Program) -> Outcome {
    let case = program.case();
    let (lanes, threads) = (WIDTHS[seed as usize % WIDTHS.len()], program.workgroup);
    let mut machine = Machine::with_lanes(lanes);
    machine.scatters_threads = lanes < 32 || threads.iter().product::<u32>() % lanes == 0;
    let expected = interpret(&case)?;
    [true, false].into_iter().try_for_each(|optimize| {
        let mut translator = exact_translator(cut_down(seed, host(lanes)), optimize);
        let differences = translate(&mut translator, &case)?.reflection().differences;
        let actual = evaluate(machine, translator.last_ir(), &case)?;
        let setting = format!("{lanes} lanes, optimize {optimize}");
        compare(program, &expected, &actual, differences, &setting)
    })
}

fn on_vulkan(seed: u64, program: &Program) -> Outcome {
    let (case, optimize) = (program.case(), seed % 4 != 3);
    let mut translator = exact_translator(cut_down(seed, device()?.profile().clone()), optimize);
    let shader = translate(&mut translator, &case)?;
    let differences = shader.reflection().differences;
    let actual = run_on_vulkan(translator.profile(), shader, &case)?;
    compare(program, &interpret(&case)?, &actual, differences, &format!("optimize {optimize}"))
}

fn compare(
    program: &Program,
    expected: &[u32],
    actual: &[u32],
    differences: Differences,
    setting: &str,
) -> Outcome {
    assert_eq!(expected.len(), actual.len());
    let place = expected.iter().zip(actual).position(|(expected, actual)| expected != actual);
    let Some(place) = place.filter(|_| !differences.contains(Differences::NARROW_DOUBLES)) else {
        return Ok(());
    };
    let (thread, word) = (place / ROW_WORDS, place % ROW_WORDS);
    Err(Stop::WrongValue(format!(
        "with {setting}, word {word} of thread {thread} is {:#x} and not {:#x}\n{}",
        actual[place],
        expected[place],
        program.inputs_of(thread),
    )))
}
