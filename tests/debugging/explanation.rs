use heaviside::{
    Concern, Differences, Features, HostProfile, Options, Precision, SlowPath, Stage, Subgroups,
    Translator,
};
use heaviside_tests::{Outcome, build, fixture_cases, trials};
use libtest_mimic::Trial;

pub fn trials() -> Vec<Trial> {
    trials![a_slow_path_names_its_instruction, each_difference_of_the_fixtures_has_a_cause].into()
}

fn a_slow_path_names_its_instruction() -> Outcome {
    const LOAD: &str = "MOV R0, c[0x0][0x310]; MOV R1, c[0x0][0x314]; LDG.E.64 R2, [R0]";
    let mut narrow = HostProfile::desktop();
    narrow.subgroups = Subgroups::with_lanes(8);
    narrow.features -= Features::DEVICE_ADDRESSES;
    for (profile, code, path) in [
        (HostProfile::desktop(), "LDG.E R2, [R2]", SlowPath::PageTable),
        (narrow.clone(), "LDG.E R2, [R2]", SlowPath::Windows),
        (HostProfile::desktop(), "TLD.B.LZ R2, R2, R3, 0x0, 1D, 0x1", SlowPath::Pool),
        (HostProfile::desktop(), "FMUL.RZ R2, R2, R3", SlowPath::SoftFloat),
        (narrow, "SHFL.IDX PT, R2, R2, R3, 0x1f", SlowPath::EmulatedWarps),
    ] {
        let mut case = build::compute(&format!("{LOAD}; {code}; STG.E [R0], R2; EXIT"), &[0; 2]);
        case.stages[0].workgroup = Some([32, 1, 1]);
        let guest = case.environments().next().expect("it has a stage");
        let mut translator = Translator::new(profile, Options::default());
        let explanation = translator.explain(Stage::Compute, &guest)?;
        assert_eq!(explanation.shader, translator.translate(Stage::Compute, &guest)?);
        let slow = explanation.findings.iter().filter(|it| matches!(it.concern, Concern::Slow(_)));
        let found =
            slow.map(|it| (it.concern, Vec::from_iter(it.causes.iter().map(|it| it.address))));
        assert_eq!(Vec::from_iter(found), [(Concern::Slow(path), vec![0x28])], "{explanation}");
    }
    Ok(())
}

/// A module's flags and their causes are found by different code, which must agree.
fn each_difference_of_the_fixtures_has_a_cause() -> Outcome {
    let of_the_interface = Differences::MIXED_INTERPOLATION | Differences::CROWDED_INTERFACE;
    let mut without = Vec::new();
    for (profile, precision) in [
        (HostProfile::desktop(), Precision::Native),
        (HostProfile::desktop().to_baseline(), Precision::Exact),
        (HostProfile::mali(), Precision::Fast),
    ] {
        let mut options = Options::default();
        options.precision = precision;
        let mut translator = Translator::new(profile, options);
        for case in fixture_cases() {
            for guest in case.environments() {
                let Ok(explanation) = translator.explain(guest.stage(), &guest) else { continue };
                let lacking = explanation.findings.into_iter().filter(|it| it.causes.is_empty());
                let lacking = lacking.filter(|it| !matches!(it.concern, Concern::Differs(it) if of_the_interface.contains(it)));
                without.extend(
                    lacking.map(|it| format!("{} at {precision}: {:?}", case.name, it.concern)),
                );
            }
        }
    }
    assert!(without.is_empty(), "{without:#?}");
    Ok(())
}
