//! Packed halves on a host that computes in them.

use fastrand::Rng;
use heaviside::{Differences, Features, HostProfile, Options, Precision, Shader, Translator};
use heaviside_case::{Case, Reader};
use heaviside_eval::Machine;
use heaviside_tests::{Outcome, build, check_case, fixture_path, spirv_val, trials};
use libtest_mimic::Trial;
use spirv::{Capability, GlslStd450Op as Glsl, Op};

use crate::engines::{evaluate, host, interpret, translate};
use crate::words::Words;

pub fn trials() -> Vec<Trial> {
    trials![
        random_half_programs_keep_every_bit,
        a_zero_factor_wins_in_each_half,
        a_chain_of_halves_stays_in_vectors,
        exact_precision_and_older_hosts_keep_singles,
        the_half_heavy_fixture_runs,
    ]
    .into()
}

fn with_halves() -> HostProfile {
    let mut profile = host(32);
    profile.features |= Features::FLOAT16 | Features::PRESERVE_SPECIALS_16;
    profile
}

/// Runs `body` on the registers R4 to R7.
fn kernel(body: &str, words: [u32; 4]) -> Case {
    let code = format!(
        "MOV R0, c[0x0][0x310]; MOV R1, c[0x0][0x314]; LDG.E.128 R4, [R0]
        HSETP2.LT.AND P0, P1, R4, R5, PT; {body}; STG.E.128 [R0], R4; EXIT"
    );
    let mut case = build::compute(&code, &words);
    build::set_constants(&mut case.stages[0], 3, 0, &[0.75f32.to_bits()]);
    case
}

fn agrees_with_the_interpreter(case: &Case) -> Outcome {
    let expected = interpret(case)?;
    for optimize in [true, false] {
        let mut options = Options::default();
        options.optimize = optimize;
        let mut translator = Translator::new(with_halves(), options);
        translate(&mut translator, case)?;
        let actual = evaluate(Machine::with_lanes(32), translator.last_ir(), case)?;
        assert_eq!(actual, expected, "{:?}, optimize {optimize}", case.stages[0].source);
    }
    Ok(())
}

fn random_instruction(random: &mut Rng) -> String {
    let mut pick = |choices: &[&'static str]| choices[random.usize(..choices.len())];
    let [d, a, b, c] = [(); 4].map(|()| pick(&["R4", "R5", "R6", "R7"]));
    let [x, y, z] = [(); 3].map(|()| pick(&["", "", ".H0_H0", ".H1_H1"]));
    let (minus, bar) = (pick(&["", "-"]), pick(&["", "", "|"]));
    let to = [pick(&["", "", ".MRG_H0", ".MRG_H1"]), pick(&["", "", "", ".SAT"])].concat();
    let (guard, test) = (pick(&["", "", "@P0", "@!P0", "@P1"]), pick(&["LT", "GEU", "NE", "NAN"]));
    let forms = [
        format!("HADD2{to} {d}, {a}{x}, {minus}{bar}{b}{y}{bar}"),
        format!("HMUL2{to} {d}, {a}{x}, {minus}{bar}{b}{y}{bar}"),
        format!("HFMA2{to} {d}, {a}{x}, {minus}{b}{y}, {c}{z}"),
        format!("HMUL2 {d}, {a}{x}, c[0x3][0x0]"),
        format!("HADD2_32I {d}, {a}, 0.5, -1.5"),
        format!("HSET2.BF.{test}.AND {d}, {a}{x}, {minus}{b}{y}, PT"),
        format!("HSETP2.{test}.AND P0, P1, {a}{x}, {b}{y}, PT"),
        format!("F2F.F32.F16 R8, {a}.H1; F2F.F16.F32 {d}, R8"),
        format!("LOP.XOR {d}, {a}, {b}"),
    ];
    format!("{guard} {}", forms[random.usize(..forms.len())])
}

fn random_half_programs_keep_every_bit() -> Outcome {
    const EDGES: [u32; 8] = [0, 0x8000, 1, 0x3c00, 0x7bff, 0x7c00, 0xfc00, 0xfe01];
    (0..200).try_for_each(|seed| {
        let mut random = Rng::with_seed(seed);
        let body = Vec::from_iter((0..10).map(|_| random_instruction(&mut random)));
        let mut half = || match random.u8(..4) {
            0 => EDGES[random.usize(..EDGES.len())],
            _ => random.u32(0x3000..0x4400) | random.u32(..2) << 15,
        };
        let words = [(); 4].map(|()| half() << 16 | half());
        agrees_with_the_interpreter(&kernel(&body.join("; "), words))
    })
}

fn a_zero_factor_wins_in_each_half() -> Outcome {
    let body = "HFMA2.FMZ R6, R4, R5, R6; HMUL2.FMZ R7, R5, R4";
    let mut case = kernel(body, [0x4000_8000, 0x4200_7c00, 0x3c00_3c00, 0]);
    agrees_with_the_interpreter(&case)?;
    let expected = [0x4000_8000, 0x4200_7c00, 0x4700_3c00, 0x4600_0000];
    case.expect = vec![build::words(build::STORAGE, &expected)];
    check_case(&case)
}

fn chain(profile: HostProfile, precision: Precision) -> Outcome<Shader> {
    let body = "HADD2 R4, R4, -R5; @P0 HMUL2 R4, R4, R6.H0_H0; HFMA2.MRG_H1 R4, R4, R7, R5
        HMUL2.SAT R4, |R4|, R4;";
    let mut options = Options::default();
    options.precision = precision;
    let case = kernel(&(body.repeat(3) + "NOP"), [0; 4]);
    let shader = translate(&mut Translator::new(profile, options), &case)?;
    spirv_val(&shader)?;
    Ok(shader)
}

fn a_chain_of_halves_stays_in_vectors() -> Outcome {
    let shader = chain(with_halves(), Precision::Native)?;
    let words = Words::of(&shader);
    assert_eq!(words.count(Op::FAdd) + words.count(Op::FMul) + words.extended(Glsl::Fma), 12);
    assert_eq!(words.extended(Glsl::UnpackHalf2x16) + words.extended(Glsl::PackHalf2x16), 0);
    for op in [Op::FunctionCall, Op::FConvert, Op::BitFieldInsert, Op::BitwiseXor] {
        assert_eq!(words.count(op), 0, "{op:?}");
    }
    let reflection = shader.reflection();
    assert!(reflection.features.contains(Features::FLOAT16));
    let open = Differences::HALF_ROUNDING | Differences::UNFUSED_FMA | Differences::DENORMALS;
    assert!(reflection.differences.contains(open));
    Ok(())
}

fn exact_precision_and_older_hosts_keep_singles() -> Outcome {
    let hosts = [
        (with_halves(), Precision::Exact),
        (HostProfile::desktop(), Precision::Native),
        (with_halves().to_baseline(), Precision::Native),
    ];
    for (profile, precision) in hosts {
        let shader = chain(profile, precision)?;
        assert!(!Words::of(&shader).capabilities().contains(&Capability::Float16));
    }
    Ok(())
}

fn the_half_heavy_fixture_runs() -> Outcome {
    Reader::open(fixture_path("halves.jsonl"))?.try_for_each(|case| check_case(&case?))
}
