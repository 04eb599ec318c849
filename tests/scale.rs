//! Large shaders need no large stack, and little memory for each instruction.
//!
//! `benches/count` holds the time that they take to a straight line.

use heaviside::{Shader, Translator};
use heaviside_case::{Case, Reader};
use heaviside_tests::{Outcome, fixture_path, run_trials, spirv_val, trial};

const STACK_BYTES: usize = 256 * 1024;
const HEAP_BYTES_PER_INSTRUCTION: u64 = 1000;
/// The validator takes a long time on more.
const MOST_VALIDATED_INSTRUCTIONS: u32 = 20_000;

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
    if instructions <= MOST_VALIDATED_INSTRUCTIONS { spirv_val(&shader) } else { Ok(()) }
}

fn main() {
    let cases = Reader::open(fixture_path("scale.jsonl.gz")).unwrap().map(Result::unwrap);
    run_trials(cases.map(|case| trial(case.name.clone(), move || check(case))))
}
