//! The properties: a translated program leaves the memory that the interpreter does, and no schedule
//! of it takes a slower path.

use std::convert::Infallible;
use std::mem::discriminant;
use std::ops::Range;

use heaviside::{
    Differences, Features, HostProfile, Observer, Stage, TextureHandles, Traits, Translator,
};
use heaviside_eval::Machine;
use heaviside_tests::{Outcome, Stop, device, trial};
use libtest_mimic::Trial;

use crate::engines::{evaluate, exact_translator, host, interpret, run_on_vulkan, translate};
use crate::program::{Program, ROW_WORDS};

const USUAL_PROGRAMS: u64 = 200;
/// Vulkan gets one program in so many, since compiling a pipeline is slow.
const VULKAN_SHARE: usize = 5;
const WIDTHS: [u32; 7] = [4, 8, 16, 32, 32, 64, 128];

/// Seeds whose tables or addresses lie among so many paths that an analysis runs out of budget.
const CROWDED_SEEDS: [u64; 5] = [700_364, 700_921, 710_255, 710_321, 711_062];

/// The seeds that the environment asks for.
pub fn seeds() -> Range<u64> {
    let setting = |name: &str, usual: u64| match std::env::var(name) {
        Ok(text) => text.parse().unwrap_or_else(|error| panic!("{name}: {error}")),
        Err(_) => usual,
    };
    let first = setting("HEAVISIDE_SEED", 0);
    first..first + setting("HEAVISIDE_PROGRAMS", USUAL_PROGRAMS)
}

pub fn trials() -> Vec<Trial> {
    // A trial for each seed, so that an old driver is excused for no more than it gets wrong.
    let each_seed = seeds().take(seeds().count().div_ceil(VULKAN_SHARE)).map(|seed| {
        trial(format!("random_programs_agree_on_vulkan/{seed}"), move || check(seed, on_vulkan))
    });
    let each_idiom_seed = seeds().step_by(2 * VULKAN_SHARE + 1).map(|seed| {
        trial(format!("random_idioms_agree_on_vulkan/{seed}"), move || {
            check_program(seed, Program::of_idioms(seed), on_vulkan)
        })
    });
    let others = [
        trial("random_idioms_agree_on_the_evaluator", || {
            seeds().try_for_each(|seed| check_program(seed, Program::of_idioms(seed), on_evaluator))
        }),
        trial("crowded_programs_keep_their_tables_and_fast_paths", || {
            CROWDED_SEEDS.into_iter().try_for_each(|seed| check(seed, when_rescheduled))
        }),
        trial("random_idioms_reach_their_rewrites", idioms_reach_their_rewrites),
        trial("random_programs_agree_on_the_evaluator", || {
            seeds().try_for_each(|seed| check(seed, on_evaluator))
        }),
        trial("random_programs_keep_their_results_and_fast_paths_when_rescheduled", || {
            seeds().try_for_each(|seed| check(seed, when_rescheduled))
        }),
    ];
    others.into_iter().chain(each_seed).chain(each_idiom_seed).collect()
}

fn check(seed: u64, engine: fn(u64, &Program) -> Outcome) -> Outcome {
    check_program(seed, Program::generate(seed), engine)
}

/// Tries a program, and after a failure drops every line that the failure does not need.
fn check_program(seed: u64, mut program: Program, engine: fn(u64, &Program) -> Outcome) -> Outcome {
    let mut stop = match engine(seed, &program) {
        outcome @ (Ok(()) | Err(Stop::Ignored(_))) => return outcome,
        Err(stop) => stop,
    };
    let lines = program.lines.clone();
    let mut optional = Vec::from_iter((0..lines.len()).filter(|&it| lines[it].is_optional));
    let Ok(()) = heaviside_reduce::shrink(&mut optional, 1, |kept| {
        let stays = |it: &usize| !lines[*it].is_optional || kept.contains(it);
        let mut smaller = program.clone();
        smaller.lines = (0..lines.len()).filter(stays).map(|it| lines[it].clone()).collect();
        let still =
            engine(seed, &smaller).err().filter(|it| discriminant(it) == discriminant(&stop));
        Ok::<_, Infallible>(still.map(|still| (program, stop) = (smaller, still)).is_some())
    });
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
    let may_scatter = lanes < 32 || threads.iter().product::<u32>() % lanes == 0;
    let expected = interpret(&case)?;
    [true, false].into_iter().try_for_each(|optimize| {
        let mut profile = host(lanes);
        profile.features.set(Features::FLOAT_CONTROLS2, seed.is_multiple_of(3));
        let mut translator = exact_translator(cut_down(seed, profile), optimize);
        let differences = translate(&mut translator, &case)?.reflection().differences;
        let mut machine = Machine::with_lanes(lanes);
        machine.scatters_threads = may_scatter && !differences.contains(Differences::LANE_ORDER);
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

fn idioms_reach_their_rewrites() -> Outcome {
    struct Missing(Vec<&'static str>);
    impl Observer for Missing {
        fn rewrite_fired(&mut self, name: &'static str, _: u32) {
            self.0.retain(|&missing| missing != name);
        }
    }
    let mut missing = Missing(Vec::from([
        "guarded-fetch",
        "sink-operand",
        "select-on-edge",
        "bounded-conversion",
        "fuse-doubling",
        "ramp",
        "long-operation",
        "local-array",
        "known-range",
        "exact-shift",
    ]));
    let mut profile = host(32);
    profile.features |= Features::FLOAT_CONTROLS2;
    let mut translator = exact_translator(profile, true);
    for seed in 0..USUAL_PROGRAMS / 4 {
        let case = Program::of_idioms(seed).with_textures().case();
        let environment = case.environments().next().expect("the case has a stage");
        translator.translate_observed(Stage::Compute, &environment, &mut missing)?;
    }
    assert!(missing.0.is_empty(), "no program reaches {:?}", missing.0);
    Ok(())
}

fn when_rescheduled(seed: u64, original: &Program) -> Outcome {
    // Code that has moved reads another address of its own.
    let mut movable = original.clone();
    movable.lines.retain(|line| !line.text.contains("LEPC"));
    let original = &movable;
    let rescheduled = original.rescheduled(seed);
    let outcome = || {
        let (expected, actual) = (interpret(&original.case())?, interpret(&rescheduled.case())?);
        compare(original, &expected, &actual, Differences::empty(), "the interpreter")?;
        on_evaluator(seed, &rescheduled)?;
        let (before, after) = (slow_paths(original)?, slow_paths(&rescheduled)?);
        match after.iter().find(|path| !before.contains(path)) {
            Some(path) => Err(Stop::WrongValue(format!("it needs {path}"))),
            None => Ok(()),
        }
    };
    outcome().map_err(|mut stop| {
        let (Stop::Ignored(reason) | Stop::WrongValue(reason) | Stop::Failed(reason)) = &mut stop;
        *reason = format!("{reason}\n\nrescheduled:\n{}\nfrom:", rescheduled.text());
        stop
    })
}

/// What a program needs of the paths that not every frontend has.
fn slow_paths(program: &Program) -> Outcome<Vec<&'static str>> {
    let shader = translate(&mut Translator::default(), &program.with_textures().case())?;
    let reflection = shader.reflection();
    let paths = [
        ("the page table", reflection.traits.contains(Traits::PAGE_TABLE)),
        (
            "a pool",
            reflection.textures.iter().any(|it| matches!(it.handles, TextureHandles::Pool { .. })),
        ),
    ];
    Ok(paths.into_iter().filter_map(|(path, is_needed)| is_needed.then_some(path)).collect())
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
