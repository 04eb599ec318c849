use heaviside::listing::ListedPipeline;
use heaviside::{CodePart, GuestProgram, ProgramHash, Stage, Translator};
use heaviside_case::Case;
use heaviside_tests::{Outcome, build, fixture_cases, trials};
use heaviside_vulkan::translate;
use libtest_mimic::Trial;

use crate::{fixture, with_guest};

pub fn trials() -> Vec<Trial> {
    trials![
        every_fixture_comes_back_from_its_listing,
        a_listing_reads_the_same_however_it_is_saved,
        an_error_in_a_listing_has_its_line_and_column,
        a_hash_is_that_of_what_can_run,
    ]
    .into()
}

pub fn listing(case: &Case) -> String {
    with_guest(case, |guest| ListedPipeline::of(&case.name, guest).to_string())
}

pub fn hashes(case: &Case) -> Vec<ProgramHash> {
    let programs = case.environments().flat_map(|it| GuestProgram::all(it.stage(), &it));
    programs.map(|it| it.hash()).collect()
}

fn every_fixture_comes_back_from_its_listing() -> Outcome {
    let translator = &mut Translator::default();
    for case in fixture_cases() {
        let assembled = Case::from(&ListedPipeline::parse(&listing(&case))?[0]);
        let assembled = Case::from_json(&serde_json::to_vec(&assembled)?)?;
        assert_eq!((&assembled.name, hashes(&assembled)), (&case.name, hashes(&case)));
        let [before, after] = [&case, &assembled].map(|it| translate(translator, it));
        let same = before?.iter().map(|it| it.spirv()).eq(after?.iter().map(|it| it.spirv()));
        assert!(same, "{} translates to other modules", case.name);
    }
    Ok(())
}

fn a_listing_reads_the_same_however_it_is_saved() -> Outcome {
    let text = listing(&fixture("scenes/wireframe/overlay"));
    let clean = ListedPipeline::parse(&text)?.remove(0).stages;
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    for variant in [windows, text.to_uppercase(), text.to_lowercase(), text.replace(' ', "\t")] {
        assert!(ListedPipeline::parse(&variant)?[0].stages == clean);
    }
    Ok(())
}

fn an_error_in_a_listing_has_its_line_and_column() -> Outcome {
    for (text, place, words) in [
        (".program compute\n  MOV R0, Q1\nEXIT", (2, 11), "Q1"),
        (".program compute\nEXIT; /* a */ FROB R0", (2, 15), "unknown instruction"),
        (".program compute\n.workgroup_size 4, wide\nEXIT", (2, 20), "wide"),
        (".program vertex\n.header outputs a[0x71]\nEXIT", (2, 17), "attribute"),
        (".program fragment\nEXIT\n.program vertex\nEXIT", (3, 10), "cannot follow"),
        (".program pixel\nEXIT", (1, 10), "`fragment`"),
        ("BRA nowhere", (1, 5), "unknown label"),
        ("// only this", (1, 1), "no instructions"),
    ] {
        let error = ListedPipeline::parse(text).expect_err(text);
        assert_eq!((error.line, error.column), place, "{error}");
        assert!(error.message.contains(words), "{error}");
    }
    Ok(())
}

fn a_hash_is_that_of_what_can_run() -> Outcome {
    let hash = |code: Vec<u8>| {
        let mut case = build::compute("EXIT", &[]);
        case.stages[0].code = code.into();
        let guest = case.environments().next().expect("it has a stage");
        GuestProgram::read(Stage::Compute, CodePart::Main, &guest).hash()
    };
    let code = |text| build::program(None, text).code.to_vec();
    let plain = code("MOV R0, R1; EXIT");
    // Replacements are named by it, so it may never change.
    assert_eq!(hash(plain.clone()).to_string(), "014ee2fae6e73580");
    let mut rescheduled = plain.clone();
    rescheduled[0] ^= 1;
    let cut = plain[..24].to_vec();
    for same in
        [rescheduled, cut, [&plain[..], &[0xab; 64]].concat(), code("MOV R0, R1; EXIT; NOP")]
    {
        assert_eq!(hash(same), hash(plain.clone()));
    }
    assert_ne!(hash(code("MOV R0, R2; EXIT")), hash(plain));
    Ok(())
}
