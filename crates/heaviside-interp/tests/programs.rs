//! Small programs, with results that follow from arithmetic or from the PTX manual's definitions.

use heaviside_interp::{Error, Fault, GlobalMemory, Kernel};
use heaviside_isa::{Address, assemble};

const OUT: u64 = 0x1000;

/// Runs `text` with its thread's number in `R0`, and gives each thread's `R1`, stored at `done`.
fn run(threads: u32, text: &str) -> Result<Vec<u32>, Error> {
    let text = format!("S2R R0, SR_TID.X\n{text}\ndone: SHL R0, R0, 2; STG [R0+{OUT}], R1; EXIT");
    let code = assemble(&text).unwrap();
    let mut memory = GlobalMemory::default();
    memory.map(OUT, vec![0; 4 * threads as usize]);
    let kernel = Kernel {
        workgroup: [threads, 1, 1],
        shared_bytes: 64,
        local_bytes: 16,
        step_budget: 100_000,
        code_address: 0x400,
        ..Kernel::new(&code)
    };
    kernel.dispatch([1; 3], &mut memory)?;
    Ok(memory.range(OUT).unwrap().as_chunks().0.iter().copied().map(u32::from_le_bytes).collect())
}

/// Checks `R1` after each text, which finds its inputs in `R2` and up.
#[track_caller]
fn check(inputs: &[u32], cases: &[(&str, u32)]) {
    let moves = (2..).zip(inputs).map(|(reg, input)| format!("MOV32I R{reg}, {input};"));
    let moves: String = moves.collect();
    for &(text, expected) in cases {
        let result = run(1, &format!("{moves}{text}")).unwrap()[0];
        assert!(result == expected, "{text}: {result:#x}, not {expected:#x}");
    }
}

fn words(values: &[u64]) -> Vec<u32> {
    values.iter().flat_map(|&value| [value as u32, (value >> 32) as u32]).collect()
}

#[test]
fn carry_chains_compute_on_64_bits() {
    let samples = [0, 1, 0xffff_ffff, 1 << 32, 1 << 63, u64::MAX, 0x1234_5678_9abc_def0];
    let high = |value: u64| (value >> 32) as u32;
    for (a, b) in samples.into_iter().flat_map(|a| samples.map(|b| (a, b))) {
        let (signed_a, signed_b) = (a as i64, b as i64);
        let mask = |holds: bool| u32::from(holds).wrapping_neg();
        let low_product = (a & 0xffff_ffff) * (a >> 32);
        check(
            &words(&[a, b]),
            &[
                ("IADD RZ.CC, R2, R4; IADD.X R1, R3, R5", high(a.wrapping_add(b))),
                ("IADD RZ.CC, R2, -R4; IADD.X R1, R3, -R5", high(a.wrapping_sub(b))),
                (
                    "IADD3 RZ.CC, R2, R4, R2; IADD3.X R1, R3, R5, R3",
                    high(a.wrapping_mul(2).wrapping_add(b)),
                ),
                ("LEA RZ.CC, R2, R4, 5; LEA.HI.X R1, R2, R5, R3, 5", high(b.wrapping_add(a << 5))),
                (
                    "LEA RZ.CC, -R2, R4, 5; LEA.HI.X R1, -R2, R5, R3, 5",
                    high(b.wrapping_sub(a << 5)),
                ),
                (
                    "IMAD.U32.U32 RZ.CC, R2, R3, R4; IMAD.U32.U32.HI.X R1, R2, R3, R5",
                    high(b.wrapping_add(low_product)),
                ),
                ("IADD RZ.CC, R2, -R4; ISET.LE.X.AND R1, R3, R5, PT", mask(signed_a <= signed_b)),
                ("IADD RZ.CC, R2, -R4; ISET.GT.U32.X.AND R1, R3, R5, PT", mask(a > b)),
                (
                    "IADD RZ.CC, R2, -R4; IADD.X RZ.CC, R3, -R5; CSET.EQ.AND R1, CC, PT",
                    mask(a == b),
                ),
                (
                    "IMNMX.XHI RZ.CC, R3, R5, PT; IMNMX.U32.XLO R1, R2, R4, PT",
                    signed_a.min(signed_b) as u32,
                ),
            ],
        );
    }
}

#[test]
fn products() {
    check(
        &[0xffff_fffe, 3, 0x7fff_ffff, 0x01ff_8002],
        &[
            ("IMUL.HI R1, R2, R3", 0xffff_ffff),
            ("IMUL.U32.U32.HI R1, R2, R3", 2),
            ("IMUL.U32.S32.HI R1, R2, R2", 0xffff_fffe),
            ("IMAD R1, -R2, R3, R3", 9),
            ("IMAD.PO R1, R3, R3, R3", 13),
            ("IMAD.HI.SAT R1, R4, R4, R4", 0x7fff_ffff),
            ("IMADSP.S24.U24.S16H0 R1, R2, R3, R5", (-6 - 0x7ffe) as u32),
            ("XMAD.S16.S16.CSFU R1, R2, R3, RZ", (-6 - 0x1_0000) as u32),
            ("IDP.4A.S8.U8 R1, R5, R2, R3", (2 * 254 - 128 * 255 - 255 + 255 + 3) as u32),
            ("IDP.2A.HI.U8.S8 R1, R5, R5, RZ", (-0x8002 + 0x1ff) as u32),
            ("IADD.SAT R1, R4, R3", 0x7fff_ffff),
        ],
    );
}

#[test]
fn permutations() {
    check(
        &[0x3322_1100, 0x7766_5588],
        &[
            ("PRMT R1, R2, 0x1c47, R3", 0x11ff_8877),
            ("PRMT.F4E R1, R2, 1, R3", 0x8833_2211),
            ("PRMT.B4E R1, R2, 1, R3", 0x6677_0011),
            ("PRMT.RC8 R1, R2, 2, R3", 0x2222_2222),
            ("PRMT.ECL R1, R2, 2, R3", 0x3322_2222),
            ("PRMT.ECR R1, R2, 2, R3", 0x2222_1100),
            ("PRMT.RC16 R1, R2, 1, R3", 0x3322_3322),
        ],
    );
}

#[test]
fn video() {
    check(
        &[0x80ff_0a05, 0x0102_03f0, 0x1111_1111],
        &[
            ("VADD.SD.S8.U8 R1, R2.B3, R3, RZ", 240 - 128),
            ("VADD.UD.U8.U8.SAT.MRG_8B2 R1, R2.B2, R3, R4", 0x11ff_1111),
            ("VADD.UD.U8.U16.SAT R1, R2, 6 .NEG, RZ", 0),
            ("VABSDIFF.UD.S16.U8.ACC R1, R2.H1, R3.B3, R4", 0x1111_1111 + 0x7f01 + 1),
            ("VSHL.SD.U8.U16.SAT R1, R2, 30, RZ", 0x7fff_ffff),
            ("VSHR.SD.S32.U16.W R1, R2, 56, RZ", 0xffff_ff80),
            ("VSET.LT.S32.U32.ACC R1, R2, R3, R4", 0x1111_1112),
            ("VMAD.U8.U8.PO.SHR_7 R1, R2.B2, R3, RZ", (255 * 240 + 1) >> 7),
            ("VMAD.U32.U32.SAT R1, -R2, R2, RZ", 0x8000_0000),
            ("VABSDIFF4.UD.U8.U8.ACC R1, R2, R3, RZ", 127 + 253 + 7 + 235),
            ("VABSDIFF4.UD.U8.U8.XZ R1, R2.1111, R3, R4", 0x1108_11e6),
        ],
    );
}

#[test]
fn floats() {
    let above_one = 1f32.next_up().to_bits();
    check(
        &[above_one, 1f32.to_bits(), 0x3c01_3c00, 0x4010_0000],
        &[
            // (1 + e)^2 = 1 + 2e + e^2, of which only a fused operation keeps the last term.
            ("FMUL R6, R2, R2; FFMA R1, R2, R2, -R6", (f32::EPSILON * f32::EPSILON).to_bits()),
            ("FMUL.RP R1, R2, R2", above_one + 2),
            ("FADD RZ.CC, R3, -R2; CSET.LT.AND R1, CC, PT", u32::MAX),
            ("FMUL RZ.CC, RZ, +INF; CSET.NAN.AND R1, CC, PT", u32::MAX),
            ("HFMA2 R1, R4, R4, -R4", 0x1401_0000),
            ("MUFU.RSQ64H R1, R5", (0.5f64.to_bits() >> 32) as u32),
            ("FCHK.DIVIDE P0, R2, R3; P2R R1, PR, RZ, 1", 0),
            ("FCHK.DIVIDE P0, R2, RZ; P2R R1, PR, RZ, 1", 1),
        ],
    );
}

#[test]
fn memory() {
    check(
        &[0x8877_6655, 7, 9],
        &[
            ("S2R R6, SR_SWINLO; ST [R6+8], R2; LDS.S8 R1, [0xb]", 0xffff_ff88),
            ("STL [4], R2; S2R R6, SR_LWINLO; LD.E.U16 R1, [R6+7]", 0x8877),
            ("STS [0x40], R2; LDS R1, [0x40]", 0),
            ("STG [0x2000], R2; LDG R1, [0x2000]", 0),
            ("STS [0], R3; ATOMS.CAS R1, [0], R3; LDS R6, [0]; IADD R1, R1, R6", 7 + 9),
            ("ATOMS.CAST R1, [0], R3", 0),
            ("STG [0x1000], R3; RED.INC [0x1000], R4; ATOM.DEC R1, [0x1000], R4", 8),
        ],
    );
}

#[test]
fn tokens_bring_lanes_back_together() {
    let odd = "LOP.AND.NZ P0, RZ, R0, 1";
    let ballot = "VOTE.ALL R1, PT, PT";
    for (push, pop) in [
        ("SSY", "SYNC"),
        ("PBK", "BRK"),
        ("PCNT", "CONT"),
        ("PRET", "RET"),
        ("PLONGJMP", "LONGJMP"),
        ("PEXIT", "EXIT"),
    ] {
        let text =
            format!("{odd}; {push} join; @P0 {pop}; VOTE.ALL R2, PT, PT; {pop}; join: {ballot}");
        assert_eq!(
            run(4, &format!("{text}; ISCADD R1, R2, R1, 4")).unwrap(),
            [0x5f, 0xf, 0x5f, 0xf]
        );
    }
    assert_eq!(run(4, &format!("{odd}; @P0 BRA apart; apart: {ballot}")).unwrap(), [5, 10, 5, 10]);
    // A break passes over the token of the selection that it is in.
    let text = format!("{odd}; PBK done; SSY join; @P0 BRK; SYNC; join: {ballot}; BRK");
    assert_eq!(run(4, &text).unwrap(), [5, 0, 5, 0]);
}

#[test]
fn jumps_count_from_the_code_segment() {
    // The additions lie at 0x28, 0x30 and 0x38.
    let text = "SHL R2, R0, 3; JMX R2, 0x428; IADD R1, R1, 1; IADD R1, R1, 2; IADD R1, R1, 4";
    assert_eq!(run(3, text).unwrap(), [7, 6, 4]);
    assert_eq!(run(1, "JCAL 0x428; BRA done; LEPC R1; RET").unwrap(), [0x428]);
}

#[test]
fn barriers_wait_for_the_warps_that_are_left() {
    let early = "ISETP.GE.AND P0, PT, R0, 64, PT; @P0 EXIT";
    let sum = run(96, &format!("{early}; ATOMS.ADD RZ, [0], R0; BAR.SYNC 0; LDS R1, [0]")).unwrap();
    assert_eq!(sum[..64], [63 * 64 / 2; 64]);
    for (reduction, expected) in [("POPC", 40), ("AND", 0), ("OR", u32::MAX)] {
        let text =
            format!("ISETP.LT.AND P0, PT, R0, 40, PT; BAR.RED.{reduction} 0, 0, P0; B2R.RESULT R1");
        assert_eq!(run(70, &text).unwrap(), [expected; 70]);
    }
}

#[test]
fn a_warp_can_spin_until_another_stores() {
    let text = "ISETP.EQ.AND P0, PT, R0, 32, PT; @P0 STS [0], R0
        spin: LDS R1, [0]; ISETP.EQ.AND P0, PT, R1, RZ, PT; @P0 BRA spin";
    assert_eq!(run(33, text).unwrap(), [32; 33]);
}

#[test]
fn bad_programs_give_errors() {
    let fault = |text| match run(1, text) {
        Err(Error::Instruction { fault, .. }) => fault,
        other => panic!("{text}: {other:?}"),
    };
    assert_eq!(fault(".raw 0xffffffffffffffff"), Fault::Unknown);
    assert_eq!(fault("BRK"), Fault::NoToken);
    assert_eq!(fault("again: CAL again"), Fault::StackFull);
    assert_eq!(fault("KIL"), Fault::Unsupported);
    assert!(matches!(fault("MUFU.function=9 R0, R0"), Fault::Reserved(_)));
    assert_eq!(run(1, "again: NOP; BRA again"), Err(Error::OutOfSteps));
    assert_eq!(run(1, "BRA 0x8008"), Err(Error::OutsideCode(Address(0x8008))));
    assert_eq!(run(1, "BAR.SYNC 0, 64"), Err(Error::Deadlock));
    assert_eq!(run(1025, ""), Err(Error::WorkgroupSize([1025, 1, 1])));
}
