//! The state around the fragment stage.

use heaviside::{CompareFunction, Differences, Features, HostProfile, NumberKind, Quirks};
use heaviside_case::{AlphaTest, Bytes, Case, Draw, MemoryRange, Place, Program, Target};
use heaviside_tests::build::{self, STORAGE, STORAGE_ADDRESS};
use heaviside_tests::{Outcome, Stop, check_case, check_case_with, device, trials};
use libtest_mimic::Trial;

use crate::support::*;

pub fn trials() -> Vec<Trial> {
    Vec::from(trials![
        the_alpha_test_has_all_eight_functions,
        one_module_serves_every_alpha_reference,
        alpha_is_dithered_into_coverage,
        the_y_direction_follows_the_origin,
        fragment_y_can_count_from_the_last_row,
        an_early_test_writes_the_depth_of_a_discarded_fragment,
        the_second_output_weighs_a_dual_source_blend,
        integer_targets_and_depth_follow_the_register_order,
        a_discarded_fragment_serves_derivatives_and_stores_nothing,
        overlapping_fragments_pass_the_interlock_in_order,
    ])
}

/// Alpha is the pixel's x: 0.5, 1.5 and 2.5. The first pixel leaves by an exit of its own.
fn alpha_case(compare: CompareFunction, reference: f32, passes: [bool; 3]) -> Case {
    let body = "IPA.PASS R3, a[0x70]; FSETP.LT.AND P0, PT, R3, 1.0, PT; @P0 EXIT; NOP";
    let draw =
        Draw { size: [3, 1], alpha_test: Some(AlphaTest { compare, reference }), ..covering() };
    let alpha = |x: f32| if passes[x as usize] { x + 0.5 } else { CLEAR };
    let expected = grid([3, 1], |x, _| [CLEAR, CLEAR, CLEAR, alpha(x)]);
    case(&[plain_vertex(), program(fragment_header(0b1000), body)], draw, expected)
}

fn the_alpha_test_has_all_eight_functions() -> Outcome {
    let outcomes = [
        (CompareFunction::Never, [false, false, false]),
        (CompareFunction::Less, [true, false, false]),
        (CompareFunction::Equal, [false, true, false]),
        (CompareFunction::LessEqual, [true, true, false]),
        (CompareFunction::Greater, [false, false, true]),
        (CompareFunction::NotEqual, [true, false, true]),
        (CompareFunction::GreaterEqual, [false, true, true]),
        (CompareFunction::Always, [true, true, true]),
    ];
    outcomes
        .into_iter()
        .try_for_each(|(compare, passes)| check_pushed_and_baked(&alpha_case(compare, 1.5, passes)))
}

fn one_module_serves_every_alpha_reference() -> Outcome {
    let first = alpha_case(CompareFunction::Less, 1.0, [true, false, false]);
    let second = alpha_case(CompareFunction::Less, 2.0, [true, true, false]);
    let shaders = translate_for(HostProfile::desktop(), &first)?;
    assert!(shaders.iter().zip(second.environments()).all(|(it, state)| it.holds_for(&state)));
    check_case(&first)?;
    check_case(&second)
}

fn alpha_is_dithered_into_coverage() -> Outcome {
    const BAYER: [[u8; 2]; 2] = [[0, 2], [3, 1]];
    (0..=4).try_for_each(|quarters: u8| {
        let alpha = f32::from(quarters) / 4.0;
        let stages = [plain_vertex(), program(fragment_header(0xf), &set(0, &[alpha; 4]))];
        let draw = Draw { size: [4, 4], dithered_alpha_to_coverage: true, ..covering() };
        let is_covered = |x: f32, y: f32| BAYER[y as usize % 2][x as usize % 2] < quarters;
        let expected = grid([4, 4], |x, y| [if is_covered(x, y) { alpha } else { CLEAR }; 4]);
        check_case(&case(&stages, draw, expected))
    })
}

fn the_y_direction_follows_the_origin() -> Outcome {
    let body = "S2R R0, SR_Y_DIRECTION; FMUL R0, R0, 3.0";
    let stages = [plain_vertex(), program(fragment_header(1), body)];
    [(false, 3.0), (true, -3.0)].into_iter().try_for_each(|(y_negated, value)| {
        check_case(&case(&stages, Draw { y_negated, ..covering() }, reds(&[value])))
    })
}

fn fragment_y_can_count_from_the_last_row() -> Outcome {
    let stages = [plain_vertex(), program(fragment_header(1), "IPA.PASS R0, a[0x74]")];
    for (flip_fragment_y, rows) in [(false, [0.5, 1.5, 2.5]), (true, [2.5, 1.5, 0.5])] {
        let draw = Draw { size: [1, 3], flip_fragment_y, ..covering() };
        check_case(&case(&stages, draw, reds(&rows)))?;
    }
    Ok(())
}

/// Discards the fragments of column 0, and then runs `rest` with x in R4.
fn discarding(rest: &str) -> Program {
    let discard = "IPA.PASS R4, a[0x70]; FSETP.LT.AND P0, PT, R4, 1.0, PT; @P0 KIL";
    program(fragment_header(1), &format!("{discard}; {rest}"))
}

fn an_early_test_writes_the_depth_of_a_discarded_fragment() -> Outcome {
    for (early_depth_test, depths) in [(false, [1.0, 0.5]), (true, [0.5, 0.5])] {
        let draw = Draw { size: [2, 1], depth: true, early_depth_test, ..covering() };
        let draw = Draw { depth_test: CompareFunction::Less, ..draw };
        let mut case = case(&[plain_vertex(), discarding("MOV R0, R4")], draw, reds(&[CLEAR, 1.5]));
        case.expect.push(build::floats(Place::Depth, &depths));
        check_case(&case)?;
    }
    Ok(())
}

fn the_second_output_weighs_a_dual_source_blend() -> Outcome {
    let outputs = set(0, &[3.0, 3.0, 3.0, 5.0, 0.0, 0.25, 1.0, 0.5]);
    let stages = [plain_vertex(), program(fragment_header(0xff), &outputs)];
    let draw = Draw { dual_source_blend: true, ..covering() };
    check_case(&case(&stages, draw, pixel([-1.0, 0.0, 3.0, 2.0])))
}

fn integer_targets_and_depth_follow_the_register_order() -> Outcome {
    // Target 1 is off and takes no registers. R8 is the sample mask's place.
    let body = format!("MOV32I R0, -7; MOV32I R5, 0xffffffff; {}", set(9, &[0.125]));
    let stages = [plain_vertex(), program(fragment_header(0x201).writes_depth(), &body)];
    let kinds = [NumberKind::Sint, NumberKind::Float, NumberKind::Uint];
    let targets = kinds.map(|kind| Target { kind, clear: [0.0; 4] }).into();
    let first = build::words(Place::Target(0), &[-7_i32 as u32, 0, 0, 0]);
    let mut case = case(&stages, Draw { targets, depth: true, ..covering() }, first);
    case.expect.push(build::words(Place::Target(2), &[0, u32::MAX, 0, 0]));
    case.expect.push(build::floats(Place::Depth, &[0.125]));
    check_case(&case)
}

fn a_discarded_fragment_serves_derivatives_and_stores_nothing() -> Outcome {
    // The difference of the squares of x is 2.25 - 0.25. Column n adds n + 1 to word n.
    let mut fragment = discarding(
        "FMUL R5, R4, R4; SHFL.BFLY PT, R6, R5, 0x1, 0x1c03; FSWZADD R0, R6, R5, 0x99;
         F2I.U32.F32.TRUNC R7, R4; ISCADD R2.CC, R7, c[0x0][0x510], 0x2;
         IADD.X R3, RZ, c[0x0][0x514]; IADD R7, R7, 0x1;
         STG.E [R2], R7; RED.E.ADD.U32 [R2+0x8], R7",
    );
    build::describe_storage(&mut fragment, 0, STORAGE_ADDRESS, 16);
    let draw = Draw { size: [2, 1], ..covering() };
    let mut case = case(&[plain_vertex(), fragment], draw, reds(&[CLEAR, 2.0]));
    case.memory.push(MemoryRange { address: STORAGE_ADDRESS, data: Bytes::from_words([0; 4]) });
    case.expect.push(build::words(STORAGE, &[0, 2, 0, 2]));
    check_with_and_without(&case, Features::DEMOTE)?;
    check_case_with(&case, |profile, _| profile.quirks |= Quirks::LATE_DEMOTE)
}

fn overlapping_fragments_pass_the_interlock_in_order() -> Outcome {
    // It waits for its ticket as NVN's code does, and appends its primitive's digit to a number.
    let body = "S2R R4, SR_ORDERING_TICKET; MOV R2, c[0x0][0x650]; MOV R3, c[0x0][0x654];
         wait: LDG.E.CV R5, [R2]; ISETP.NE.AND P0, PT, R5, R4, PT; @P0 BRA wait;
         MOV R2, c[0x0][0x510]; MOV R3, c[0x0][0x514]; LDG.E R6, [R2];
         IPA.CONSTANT R7, a[0x60]; ISCADD R6, R6, R7, 0x4; STG.E [R2], R6; MOV32I R0, 0x3f800000";
    let mut fragment = program(fragment_header(1).inputs(0x60..0x64), body);
    build::describe_storage(&mut fragment, 0, STORAGE_ADDRESS, 4);
    // The table holds a word that is nobody's ticket, so a literal wait would never end.
    build::set_constants(&mut fragment, 0, 0x650, &[4, (STORAGE_ADDRESS >> 32) as u32]);
    let corners = [[-1.0, -1.0, 0.5, 1.0], [3.0, -1.0, 0.5, 1.0], [-1.0, 3.0, 0.5, 1.0]];
    let mut case = case(&[plain_vertex(), fragment], triangles(&corners.repeat(6)), reds(&[1.0]));
    case.memory.push(MemoryRange { address: STORAGE_ADDRESS, data: Bytes::from_words([9, 7]) });
    case.expect.push(build::words(STORAGE, &[0x901_2345, 7]));

    let unordered = translate_for(HostProfile::desktop(), &case)?;
    assert!(unordered[1].reflection().differences.contains(Differences::FRAGMENT_ORDER));
    let profile = device()?.profile();
    if !profile.has(Features::FRAGMENT_INTERLOCK) {
        return Err(Stop::Ignored("the Vulkan host lacks fragment interlock".into()));
    }
    let ordered = translate_for(profile.clone(), &case)?;
    assert!(ordered[1].reflection().features.contains(Features::FRAGMENT_INTERLOCK));
    assert!(!ordered[1].reflection().differences.contains(Differences::FRAGMENT_ORDER));
    check_case(&case)
}
