//! Large shaders need no large stack, and little memory for each instruction.
//!
//! `benches/count` holds the time that they take to a straight line.

use std::fmt::Display;

use heaviside::{Observer, Phase, Shader, Translator};
use heaviside_case::{Case, Reader};
use heaviside_tests::{Outcome, build, fixture_path, run_trials, spirv_val, trial, trials};

const STACK_BYTES: usize = 256 * 1024;
const HEAP_BYTES_PER_INSTRUCTION: u64 = 1000;
/// The validator takes a long time on more.
const MAX_VALIDATED_INSTRUCTIONS: u32 = 20_000;

/// The module, with the most heap that a new translator and its result held at once.
fn translate(case: &Case) -> Outcome<(Shader, u64)> {
    let environment = case.environments().next().unwrap();
    let mut result = None;
    let heap = allocation_counter::measure(|| {
        result = Some(Translator::default().translate(environment.stage(), &environment));
    });
    Ok((result.unwrap()?, heap.bytes_max))
}

fn check(case: Case) -> Outcome {
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
    let (shader, heap) = thread.spawn(move || translate(&case))?.join().unwrap()?;
    let instructions = shader.reflection().code.instructions;
    let each = heap / u64::from(instructions);
    println!("{each} bytes of heap for each of {instructions} instructions");
    assert!(each <= HEAP_BYTES_PER_INSTRUCTION);
    if instructions <= MAX_VALIDATED_INSTRUCTIONS { spirv_val(&shader) } else { Ok(()) }
}

/// The phases that a program runs whose one pair of `if`s to merge follows this much other code.
fn phases_with_one_merge(products: usize) -> Outcome<Vec<Phase>> {
    struct Phases(Vec<Phase>);
    impl Observer for Phases {
        fn phase_ended(&mut self, phase: Phase, _: Option<&dyn Display>) {
            self.0.push(phase);
        }
    }
    let arm = |end| format!("SSY {end}; @P0 SYNC; STG.E [R0], R2; SYNC; {end}:");
    let case = build::compute(
        &format!(
            "S2R R2, SR_CTAID.X; MOV R0, c[0x0][0x310]; MOV R1, c[0x0][0x314]; {}
             ISETP.EQ.AND P0, PT, R2, RZ, PT; {} {} EXIT",
            "IMUL R2, R2, R2; ".repeat(products),
            arm("first"),
            arm("second"),
        ),
        &[0],
    );
    let (stage, mut phases) = (case.environments().next().unwrap(), Phases(Vec::new()));
    Translator::default().translate_observed(stage.stage(), &stage, &mut phases)?;
    Ok(phases.0)
}

fn one_rewrite_is_not_worth_copying_a_large_function() -> Outcome {
    assert!(phases_with_one_merge(4000)?.contains(&Phase::RewriteControl));
    assert!(!phases_with_one_merge(4200)?.contains(&Phase::RewriteControl));
    Ok(())
}

fn main() {
    let cases = Reader::open(fixture_path("scale.jsonl.gz")).unwrap().map(Result::unwrap);
    let shapes = cases.map(|case| trial(case.name.clone(), move || check(case)));
    run_trials(shapes.chain(trials![one_rewrite_is_not_worth_copying_a_large_function]))
}
