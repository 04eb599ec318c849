//! The sizes of shared and local memory, and what lies past them.

use heaviside::{Differences, HostProfile, Options, Stage, Subgroups, Translator};
use heaviside_case::{Case, Program};
use heaviside_isa::header::{Header, ShaderType};
use heaviside_tests::{Outcome, build, check_case_with, trials};
use libtest_mimic::Trial;

use crate::support::*;

pub fn trials() -> Vec<Trial> {
    Vec::from(trials![
        every_width_reads_zero_and_drops_stores_past_the_end,
        a_vector_across_the_end_keeps_its_first_words,
        atomics_past_the_end_do_nothing,
        a_size_of_zero_is_not_believed,
        a_generic_access_alone_gets_no_memory,
        the_call_stack_counts_as_local_memory,
        vertex_a_has_its_own_local_memory,
        shared_memory_that_fits_exactly_is_whole,
        exchanges_leave_a_full_shared_memory_as_it_was,
        shared_memory_over_the_limit_is_cut_and_reported,
        a_lock_takes_its_word_from_a_full_shared_memory,
    ])
}

/// The least that Vulkan promises.
const HOST_BYTES: u32 = 16 << 10;
const OUTPUT: &str = "S2R R0, SR_TID.X; ISCADD R2.CC, R0, c[0x0][0x310], 0x4;
                      IADD.X R3, RZ, c[0x0][0x314]; STG.E.128 [R2], R4; EXIT";

/// Runs `body` with `address` in R8, unknown to the translator, and 1 to 4 in R12 to R15. Each thread
/// must leave its row of `expected` in R4 to R7. Both memories have `bytes`.
fn kernel(bytes: u32, address: u32, body: &str, expected: &[[u32; 4]]) -> Case {
    let inputs = "MOV R8, c[0x3][0x0]; MOV32I R12, 1; MOV32I R13, 2; MOV32I R14, 3; MOV32I R15, 4";
    let words = expected.as_flattened();
    let mut case = build::compute(&format!("{inputs}; {body}; {OUTPUT}"), &vec![77; words.len()]);
    let program = &mut case.stages[0];
    (program.shared_memory, program.local_memory) = (bytes, bytes);
    program.workgroup = Some([expected.len() as u32, 1, 1]);
    build::set_constants(program, 3, 0, &[address]);
    case.expect.push(build::words(build::STORAGE, words));
    case
}

fn small_host(profile: &mut HostProfile) {
    profile.shared_memory_bytes = HOST_BYTES;
}

/// With and without optimization, and with specialized sizes.
fn check_every_way(case: &Case) -> Outcome {
    [(true, false), (false, false), (true, true)].into_iter().try_for_each(|way| {
        check_case_with(case, |profile, options| {
            small_host(profile);
            (options.optimize, options.specialize_sizes) = way;
        })
    })
}

/// Whether shared memory is cut on a small host, whose warps exchange values through memory.
fn is_cut(case: &Case) -> Outcome<bool> {
    let mut profile = HostProfile::desktop();
    small_host(&mut profile);
    profile.subgroups = Subgroups::with_lanes(8);
    let differences = translate_for(profile, case)?[0].reflection().differences;
    Ok(differences.contains(Differences::SHARED_MEMORY))
}

fn every_width_reads_zero_and_drops_stores_past_the_end() -> Outcome {
    for space in ["L", "S"] {
        for (base, address) in [("R8", 32), ("R8", -16i32 as u32), ("0x20", 0)] {
            let stray = |width| {
                format!(
                    "ST{space}.{width} [{base}], R16; LD{space}.{width} R20, [{base}];
                     LOP3.LUT R24, R24, R20, R21, 0xfe; LOP3.LUT R24, R24, R22, R23, 0xfe;"
                )
            };
            let strays = ["U8", "S16", "32", "64", "128"].map(stray).concat();
            let body = format!(
                "ST{space}.128 [0x10], R12; MOV32I R16, -1; MOV R17, R16; MOV R18, R16; MOV R19, R16;
                 {strays} LD{space}.128 R4, [0x10]; IADD R4, R4, R24"
            );
            check_every_way(&kernel(32, address, &body, &[[1, 2, 3, 4]]))?;
        }
    }
    Ok(())
}

fn a_vector_across_the_end_keeps_its_first_words() -> Outcome {
    ["STL.128 [R8], R12; LDL.128 R4, [R8]", "STS.128 [0x10], R12; LDS.128 R4, [0x10]"]
        .into_iter()
        .try_for_each(|body| check_every_way(&kernel(24, 16, body, &[[1, 2, 0, 0]])))
}

fn atomics_past_the_end_do_nothing() -> Outcome {
    let body = "STS.64 [0x8], R12; ATOMS.ADD R4, [R8], R15; ATOMS.INC R20, [R8], R15;
                ATOMS.EXCH.U64 R22, [R8], R14; LOP3.LUT R5, R20, R22, R23, 0xfe; LDS.64 R6, [0x8]";
    check_every_way(&kernel(16, 16, body, &[[0, 0, 1, 2]]))
}

fn a_size_of_zero_is_not_believed() -> Outcome {
    let body = "STL.64 [R8], R12; STS.64 [R8], R14; LDL.64 R4, [0x800]; LDS.64 R6, [0x800]";
    check_every_way(&kernel(0, 0x800, body, &[[1, 2, 3, 4]]))?;
    let body = "S2R R10, SR_SWINLO; IADD R10, R10, R8; ST.128 [R10], R12; LD.128 R4, [R10]";
    check_every_way(&kernel(0, 0x800, body, &[[1, 2, 3, 4]]))
}

fn a_generic_access_alone_gets_no_memory() -> Outcome {
    let case = kernel(0, 0, "LD.128 R4, [R8]", &[[0; 4]]);
    let mut translator = Translator::new(HostProfile::desktop(), Options::default());
    translator.translate(Stage::Compute, &case.environments().next().expect("it has a stage"))?;
    let interface = translator.last_ir().interface;
    assert_eq!((interface.shared_words, interface.local_words), (0, 0));
    Ok(())
}

/// Leaves 1.0 in R0 if local memory has `bytes`, and 0.0 in R1 if it has no more.
fn probing(bytes: u32, mut program: impl FnMut(&str) -> Program) -> Program {
    let mut program = program(&format!(
        "MOV R8, c[0x3][0x0]; {} STL [R8], R4; STL [R8+0x4], R4; LDL R0, [R8]; LDL R1, [R8+0x4]",
        set(4, &[1.0])
    ));
    build::set_constants(&mut program, 3, 0, &[bytes - 4]);
    program
}

fn the_call_stack_counts_as_local_memory() -> Outcome {
    let header = fragment_header(0b11).local_memory_bytes(16).call_stack_bytes(0x200);
    let stages = [plain_vertex(), probing(0x210, |body| program(header, body))];
    check_every_way(&case(&stages, covering(), pixel([1.0, 0.0, CLEAR, CLEAR])))
}

fn vertex_a_has_its_own_local_memory() -> Outcome {
    let header = Header::builder(ShaderType::VertexA).outputs(0xc0..0xc8).local_memory_bytes(48);
    let first = probing(48, |body| program(header, &format!("{body}; AST.64 a[0xc0], R0")));
    let second = vertex(vertex_header().local_memory_bytes(16), "");
    let both = Program { vertex_a: Some(first.code), cbufs: first.cbufs, ..second };
    check_every_way(&case(&[both, showing_fragment(0xc0)], covering(), pixel([1.0, 0.0, 0.0, 1.0])))
}

const ROUND_TRIP: &str = "STS.128 [R8], R12; LDS.128 R4, [R8]";

fn shared_memory_that_fits_exactly_is_whole() -> Outcome {
    let case = kernel(HOST_BYTES, HOST_BYTES - 16, ROUND_TRIP, &[[1, 2, 3, 4]]);
    assert!(!is_cut(&case)?);
    check_every_way(&case)
}

fn exchanges_leave_a_full_shared_memory_as_it_was() -> Outcome {
    let body = "S2R R0, SR_TID.X; SHL R1, R0, 0x2; IADD32I R9, R0, 100; STS [R1], R9; STS [R8], R15;
                ISETP.LT.AND P0, PT, R0, 0x5, PT; VOTE.ANY R4, PT, P0; SHFL.BFLY PT, R5, R0, 0x10, 0x1f;
                BAR.SYNC 0x0; LDS R6, [R1]; LDS R7, [R8]";
    let row = |thread: u32| [if thread < 32 { 0x1f } else { 0 }, thread ^ 16, thread + 100, 4];
    let case = kernel(HOST_BYTES, HOST_BYTES - 4, body, &Vec::from_iter((0..64).map(row)));
    assert!(!is_cut(&case)?);
    check_case_with(&case, |profile, _| {
        small_host(profile);
        profile.subgroups.stages = 0;
    })
}

fn shared_memory_over_the_limit_is_cut_and_reported() -> Outcome {
    for (address, expected) in [(HOST_BYTES - 16, [1, 2, 3, 4]), (HOST_BYTES, [0; 4])] {
        let case = kernel(48 << 10, address, ROUND_TRIP, &[expected]);
        assert!(is_cut(&case)?);
        check_every_way(&case)?;
    }
    let by_thread = format!("S2R R8, SR_TID.X; SHL R8, R8, 0x4; {ROUND_TRIP}");
    assert!(!is_cut(&kernel(48 << 10, 0, &by_thread, &[[1, 2, 3, 4]; 32]))?);
    let masked = format!("LOP32I.AND R8, R8, 0xff0; {ROUND_TRIP}");
    assert!(!is_cut(&kernel(48 << 10, 0, &masked, &[[1, 2, 3, 4]]))?);
    Ok(())
}

fn a_lock_takes_its_word_from_a_full_shared_memory() -> Outcome {
    let body = "STS.64 [R8], R12; ATOMS.EXCH.U64 R4, [R8], R14; LDS.64 R6, [R8]";
    let case = kernel(HOST_BYTES, HOST_BYTES - 24, body, &[[1, 2, 3, 4]]);
    assert!(is_cut(&case)?);
    assert!(!is_cut(&kernel(HOST_BYTES - 8, 0, body, &[[1, 2, 3, 4]]))?);
    check_every_way(&case)
}
