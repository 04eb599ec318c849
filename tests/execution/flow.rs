//! Jump tables and discards that the random programs do not write.

use heaviside::{ErrorKind, Features, HostProfile, Quirks, Stage};
use heaviside_case::Case;
use heaviside_eval::Machine;
use heaviside_ir::Op;
use heaviside_isa::Assembly;
use heaviside_isa::header::{Header, PixelInput, ShaderType};
use heaviside_tests::{Outcome, build, spirv_val, trial, trials};
use libtest_mimic::Trial;

use crate::engines::{evaluate, exact_translator, host, interpret, translate};

const THREADS: u32 = 8;
const JUMP: &str = "SHL R4, R4, 2; LDC R4, c[0x1][R4]; BRX R4, 0x0";

/// Each makes an index below 3 in `R4`, from the thread's id in `R0` or from its word in `R1`.
const BOUNDED: [(&str, &str); 22] = [
    ("two_arms", "LOP.AND.NZ P0, RZ, R1, 1; @P0 BRA other; MOV R4, 0; BRA jump; other: MOV R4, 2"),
    ("a_guarded_move", "MOV R4, 2; LOP.AND.NZ P0, RZ, R1, 1; @P0 MOV R4, 0"),
    ("a_select", "ISETP.LT.U32.AND P0, PT, R1, 3, PT; SEL R4, R1, 2, P0"),
    ("a_lane_mask", "MOV R4, 1; MOV R4, 2, 0x6"),
    ("a_signed_minimum", "IADD R4, R0, -1; IMNMX R4, R4, 1, PT; IADD R4, R4, 1"),
    ("a_bound_in_the_buffer", "IMNMX.U32 R4, R1, c[0x1][0x10], PT"),
    (
        "a_mask_with_a_gap",
        "LOP.AND R4, R1, 5; SHR.U32 R5, R4, 2; LOP.AND R4, R4, 1; IADD R4, R4, R5",
    ),
    ("a_mask_after_a_test", "ISETP.GT.U32.AND P0, PT, R1, 2, PT; @P0 EXIT; LOP.AND R4, R1, 0xff"),
    (
        "a_test_of_a_copy",
        "IADD R4, R1, -3; ISETP.GE.U32.AND P0, PT, R4, 3, PT; @P0 EXIT; IADD R4, R1, -3",
    ),
    (
        "two_signed_tests",
        "ISETP.LT.AND P0, PT, R1, 2, PT; ISETP.GT.OR P0, PT, R1, 4, P0; @P0 EXIT; IADD R4, R1, -2",
    ),
    ("a_value_left_out", "LOP.AND R4, R1, 3; ISETP.EQ.AND P0, PT, R4, 3, PT; @P0 EXIT"),
    (
        "a_uniform",
        "MOV R5, 3; ISETP.GT.U32.AND P0, PT, R5, c[0x3][0], PT; @!P0 EXIT; MOV R4, c[0x3][0]",
    ),
    (
        "a_narrower_guard",
        "MOV R4, R1; LOP.AND.NZ P0, RZ, R0, 1; @P0 IMNMX.U32 R4, R1, 2, PT
        ISETP.NE.AND P1, PT, R0, 5, P0; @!P1 EXIT",
    ),
    (
        "opposite_guards",
        "LOP.AND.NZ P0, RZ, R0, 1; @P0 IMNMX.U32 R4, R1, 2, PT; @!P0 LOP.AND R4, R1, 1",
    ),
    ("a_callee", "CAL bound; BRA jump; bound: IMNMX.U32 R4, R1, 2, PT; RET"),
    (
        "one_of_two_calls",
        "MOV R4, R1; CAL add; LOP.AND R4, R4, 1; CAL add; BRA jump; add: IADD R4, R4, 1; RET",
    ),
    (
        "a_short_loop",
        "MOV R4, -1; IMNMX.U32 R5, R1, 2, PT
        top: IADD R4, R4, 1; IADD R5, R5, -1; ISETP.GE.AND P0, PT, R5, RZ, PT; @P0 BRA top",
    ),
    (
        "a_loop_as_long_as_the_thread_id",
        "MOV R4, -1; SHR.U32 R5, R0, 2
        top: IADD R4, R4, 1; IADD R5, R5, -1; ISETP.GE.AND P0, PT, R5, RZ, PT; @P0 BRA top",
    ),
    (
        "a_long_loop_between",
        "LOP.AND.NZ P1, RZ, R1, 1; @P1 IMNMX.U32 R4, R0, 2, PT; MOV R5, RZ
        top: IADD R5, R5, 1; ISETP.LT.AND P0, PT, R5, 500, PT; @P0 BRA top; @!P1 EXIT",
    ),
    (
        "a_loop_that_ends_below_a_bound",
        "LOP.AND R4, R1, 0xff; top: ISETP.LT.U32.AND P0, PT, R4, 3, PT; @P0 BRA jump; IADD R4, R4, -3; BRA top",
    ),
    ("a_second_table", "LOP.AND R4, R1, 1; LDC.U8 R4, c[0x1][R4+0x10]"),
    (
        "the_cases_of_another_table",
        "LOP.AND R5, R1, 1; SHL R5, R5, 2; LDC R5, c[0x1][R5+0x14]; BRX R5, 0x0
        d: MOV R4, 2; BRA jump; e: LOP.AND R4, R0, 1",
    ),
];

/// Each leaves some thread an index without a bound.
const UNBOUNDED: [(&str, &str); 8] = [
    ("a_load", "MOV R4, R1"),
    ("a_signed_minimum_alone", "IMNMX R4, R1, 2, PT"),
    ("a_signed_test_alone", "ISETP.GT.AND P0, PT, R1, 2, PT; @P0 EXIT; MOV R4, R1"),
    ("some_lanes", "MOV R4, R1; MOV R4, 1, 0x7"),
    ("one_arm", "MOV R4, R1; LOP.AND.NZ P0, RZ, R0, 1; @P0 BRA jump; MOV R4, 0"),
    (
        "a_guard_that_has_changed",
        "MOV R4, R1; LOP.AND.NZ P0, RZ, R0, 1; @P0 MOV R4, 0; LOP.AND.NZ P0, RZ, R0, 2; @!P0 EXIT",
    ),
    (
        "a_test_of_an_earlier_value",
        "ISETP.GT.U32.AND P0, PT, R1, 2, PT; LDG.E R1, [R2+4]; @P0 EXIT; MOV R4, R1",
    ),
    ("a_callee_that_overwrites", "MOV R4, 0; CAL load; BRA jump; load: LDG.E R4, [R2]; RET"),
];

pub fn trials() -> Vec<Trial> {
    let bounded = BOUNDED.map(|(name, index)| {
        trial(format!("a_table_follows_{name}"), move || agrees(&table(index)))
    });
    let unbounded = UNBOUNDED.map(|(name, index)| {
        trial(format!("a_table_is_refused_after_{name}"), move || is_refused(&table(index)))
    });
    let others = trials![
        cases_may_choose_the_next_case,
        a_bound_may_lie_far_above,
        a_discard_ends_what_nothing_else_would,
        a_discarded_thread_still_helps_with_derivatives,
    ];
    bounded.into_iter().chain(unbounded).chain(others).collect()
}

/// A program whose table has the entries `a`, `b` and `c`. The word after them is no target.
fn kernel(body: &str) -> Case {
    let text = format!(
        "S2R R0, SR_TID.X; ISCADD R2.CC, R0, c[0x0][0x310], 2; IADD.X R3, RZ, c[0x0][0x314]
        LDG.E R1, [R2]; {body}"
    );
    let labels = Assembly::parse(&text).unwrap_or_else(|error| panic!("{error}")).labels;
    let [a, b, c, d, e] =
        ["a", "b", "c", "d", "e"].map(|label| labels.get(label).map_or(1, |it| it.0));
    let mut case = build::compute(&text, &[0, 1, 2, 3, 4, 5, 0x8000_0001, u32::MAX, 0]);
    build::set_constants(&mut case.stages[0], 1, 0, &[a, b, c, 1, 2, d, e, 1]);
    build::set_constants(&mut case.stages[0], 3, 0, &[1]);
    case.stages[0].workgroup = Some([THREADS, 1, 1]);
    case
}

fn table(index: &str) -> Case {
    kernel(&format!(
        "{index}\njump: {JUMP}
        a: MOV R1, 100; BRA done; b: MOV R1, 101; BRA done; c: MOV R1, 102; done: STG.E [R2], R1; EXIT"
    ))
}

fn agrees(case: &Case) -> Outcome {
    let mut translator = exact_translator(host(32), true);
    spirv_val(&translate(&mut translator, case)?)?;
    assert_eq!(evaluate(Machine::with_lanes(32), translator.last_ir(), case)?, interpret(case)?);
    Ok(())
}

fn is_refused(case: &Case) -> Outcome {
    let environment = case.environments().next().expect("the case has a stage");
    let error =
        exact_translator(host(32), true).translate(Stage::Compute, &environment).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported, "{error}");
    assert!(error.location().is_some_and(|it| it.disassembly.starts_with("BRX")), "{error}");
    Ok(())
}

fn cases_may_choose_the_next_case() -> Outcome {
    agrees(&kernel(&format!(
        "MOV R5, 0; jump: MOV R4, R5; {JUMP}
        a: IADD R1, R1, 7; IADD R5, R5, 1; BRA jump
        b: SHL R1, R1, 1; LOP.AND.NZ P0, RZ, R1, 0x10; SEL R5, RZ, 2, !P0; BRA jump
        c: STG.E [R2], R1; EXIT"
    )))
}

fn a_bound_may_lie_far_above() -> Outcome {
    let between = (0..2000)
        .map(|n| format!("LOP.AND.NZ P0, RZ, R1, {n}; @P0 BRA n{n}; IADD R1, R1, R0; n{n}:\n"));
    agrees(&table(&format!("IMNMX.U32 R4, R1, 2, PT; {}", between.collect::<String>())))
}

/// How many loops and breaks a fragment program has, on a host with each way to discard.
fn loops_and_breaks(code: &str) -> Outcome<Vec<[usize; 2]>> {
    let header = Header::builder(ShaderType::Fragment)
        .pixel_inputs(0x80..0x90, PixelInput::Perspective)
        .color_mask(1);
    let case = build::draw(vec![build::program(Some(header.build()), code)]);
    let [demotes, mut late, mut lacks] = [(); 3].map(|()| HostProfile::desktop());
    late.quirks |= Quirks::LATE_DEMOTE;
    lacks.features -= Features::DEMOTE;
    let count = |profile| {
        let mut translator = exact_translator(profile, false);
        let shader = translator
            .translate(Stage::Fragment, &case.environments().next().expect("it has a stage"))?;
        spirv_val(&shader)?;
        let insts = translator.last_ir().function.insts();
        Ok([Op::Loop, Op::Break].map(|op| insts.iter().filter(|inst| inst.op == op).count()))
    };
    [demotes, late, lacks].into_iter().map(count).collect()
}

fn a_discard_ends_what_nothing_else_would() -> Outcome {
    const TEST: &str = "IPA.PASS R1, a[0x80]; FADD R0, R0, R1; FSETP.GT.AND P0, P1, R0, 1, PT";
    for (code, expected) in [
        ("KIL".to_owned(), [0, 0]),
        ("KIL; top: NOP; BRA top".to_owned(), [0, 0]),
        (format!("{TEST}; @P0 KIL; @!P0 EXIT"), [0, 0]),
        (format!("top: {TEST}; TEX R0, R0, RZ, 0x0, 2D, 0x1; @P0 KIL; BRA top"), [1, 1]),
        (
            format!("top: {TEST}; @P0 KIL; FSETP.LT.AND P0, PT, R0, RZ, PT; @!P0 BRA top; EXIT"),
            [1, 2],
        ),
    ] {
        assert_eq!(loops_and_breaks(&code)?, [expected; 3], "{code}");
    }
    Ok(())
}

fn a_discarded_thread_still_helps_with_derivatives() -> Outcome {
    let code = "top: TEX R0, R0, RZ, 0x0, 2D, 0x1; FSETP.GT.AND P0, PT, R0, 1, PT; @P0 KIL
        IADD R2, R2, 1; ISETP.LT.AND P0, PT, R2, c[0x3][0], PT; @P0 BRA top; EXIT";
    assert_eq!(loops_and_breaks(code)?, [[1, 1]; 3]);
    Ok(())
}
