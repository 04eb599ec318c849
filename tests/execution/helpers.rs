//! A frontend's own shader, made with the public builder.

use heaviside::ir::{Builder, Module};
use heaviside::{CbufSlot, Quirks, StorageSource, Translator};
use heaviside_tests::build::{self, STORAGE};
use heaviside_tests::{Outcome, device, run_shaders, trials};
use libtest_mimic::Trial;

pub fn trials() -> Vec<Trial> {
    trials![a_built_shader_runs_with_and_without_64_bit_integers].into()
}

/// Puts the sum and the count of its digits in place of each number. The base is `c[0x1][0x0]`.
fn digit_sums() -> Module {
    let mut b = Builder::compute([2, 1, 1]);
    let numbers = b.buffer(StorageSource::Descriptor(CbufSlot::new(0, 0x310)));
    let ([thread, ..], zero, one, none) = (b.global_id(), b.word(0), b.word(1), b.long(0));
    let base = b.constant_buffer_word(CbufSlot::new(1, 0));
    let (base, number) = (b.pack(base, zero), b.load_long(numbers, thread));
    let (rest, sum, count) = (b.variable(number), b.variable(zero), b.variable(zero));
    b.repeat_while(
        |b| b.lult(none, b.get(rest)),
        |b| {
            let (digit, higher) = (b.lurem(b.get(rest), base), b.ludiv(b.get(rest), base));
            let [digit, _] = b.unpack(digit);
            let (new_sum, new_count) = (b.iadd(b.get(sum), digit), b.iadd(b.get(count), one));
            b.set(rest, higher);
            b.set(sum, new_sum);
            b.set(count, new_count);
        },
    );
    let is_zero = b.leq(number, none);
    b.when(is_zero, |b| b.set(count, one));
    let both = b.pack(b.get(sum), b.get(count));
    b.store_long(numbers, thread, both);
    b.finish()
}

fn a_built_shader_runs_with_and_without_64_bit_integers() -> Outcome {
    // 0, 1,234, 4,294,967,296 and 18,446,744,073,709,551,615.
    let mut case = build::compute("EXIT", &[0, 0, 1234, 0, 0, 1, u32::MAX, u32::MAX]);
    build::set_constants(&mut case.stages[0], 1, 0, &[10]);
    (case.stages[0].workgroup, case.dispatch) = (Some([2, 1, 1]), Some([2, 1, 1]));
    case.expect.push(build::words(STORAGE, &[0, 1, 10, 4, 58, 10, 87, 20]));
    let mut one_view = device()?.profile().clone();
    one_view.quirks |= Quirks::NO_DESCRIPTOR_ALIASING;
    for profile in [device()?.profile().clone(), device()?.profile().to_baseline(), one_view] {
        let shader =
            Translator::new(profile.clone(), Default::default()).compile_ir(&digit_sums())?;
        case.check(&run_shaders(&profile, &case, &[shader])?)?;
    }
    Ok(())
}
