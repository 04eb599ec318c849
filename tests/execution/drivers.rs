//! Code that a driver gets wrong if it is translated in the plain way.

use heaviside::Precision;
use heaviside_tests::build::{self, STORAGE};
use heaviside_tests::{Outcome, check_case, check_case_with, trials};
use libtest_mimic::Trial;

pub fn trials() -> Vec<Trial> {
    trials![
        a_constant_negative_zero_keeps_its_sign_in_an_extreme,
        a_fence_waits_for_no_other_thread
    ]
    .into()
}

fn a_constant_negative_zero_keeps_its_sign_in_an_extreme() -> Outcome {
    let code = "MOV R8, c[0x0][0x310]; MOV R9, c[0x0][0x314]; LDG.E.128 R4, [R8]
        FMNMX.FTZ R0, -|RZ|, -|R4|, !PT; FMNMX.FTZ R1, -|RZ|, |R4|, PT
        FMNMX.FTZ R2, -|RZ|, R5, !PT; FMNMX.FTZ R3, -|RZ|, R6, PT
        STG.E.128 [R8], R0; EXIT";
    let mut case = build::compute(code, &[2f32.to_bits(), 1, u32::MAX, 0]);
    let negative_zero = (-0f32).to_bits();
    case.expect.push(build::words(STORAGE, &[negative_zero, negative_zero, 0, negative_zero]));
    check_case_with(&case, |_, options| options.precision = Precision::Exact)
}

fn a_fence_waits_for_no_other_thread() -> Outcome {
    ["GL", "CTA"].into_iter().try_for_each(|scope| {
        // Each thread passes one more fence than the thread before it, and stores their number.
        let code = format!(
            "S2R R0, SR_TID.X; ISCADD R2.CC, R0, c[0x0][0x310], 0x2; IADD.X R3, RZ, c[0x0][0x314]
            again: MEMBAR.{scope}; IADD R1, R1, 0x1; ISETP.LE.AND P0, PT, R1, R0, PT; @P0 BRA again
            STG.E [R2], R1; EXIT"
        );
        let mut case = build::compute(&code, &[0; 64]);
        case.stages[0].workgroup = Some([64, 1, 1]);
        case.expect.push(build::words(STORAGE, &Vec::from_iter(1..=64)));
        check_case(&case)
    })
}
