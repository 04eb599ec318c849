use heaviside::listing::ListedPipeline;
use heaviside::{Stage, Translator};
use heaviside_case::Case;
use heaviside_reduce::{Size, reduce, terse_json};
use heaviside_tests::{Outcome, Stop, build, trials};
use heaviside_vulkan::translate;
use libtest_mimic::Trial;

use crate::fixture;
use crate::listing::listing;

pub fn trials() -> Vec<Trial> {
    trials![
        a_scene_shrinks_to_what_the_test_needs,
        branches_keep_their_targets_as_code_goes,
        only_the_needed_word_of_data_is_left,
    ]
    .into()
}

fn reduced(case: Case, mut test: impl FnMut(&Case) -> bool) -> Outcome<Case> {
    let reduced =
        reduce(case, &mut |case, _| Ok::<_, Stop>(case.validate().map(|()| test(case))?))?;
    assert_eq!(Case::from_json(terse_json(&reduced).as_bytes())?, reduced);
    Ok(reduced)
}

fn a_scene_shrinks_to_what_the_test_needs() -> Outcome {
    let (mut translator, mut tests) = (Translator::default(), 0);
    let case = reduced(fixture("scenes/pbr/cobblestones"), |case| {
        tests += 1;
        translate(&mut translator, case)
            .is_ok_and(|all| all.iter().any(|it| !it.reflection().textures.is_empty()))
    })?;
    assert!(
        matches!(&case.stages[..], [one] if one.stage == Stage::Fragment && one.source.is_none())
    );
    assert!(
        Size::of(&case).instructions <= 8 && tests < 1000,
        "{tests} tests give\n{}",
        listing(&case)
    );
    assert!(terse_json(&case).len() < 600, "{}", terse_json(&case));
    Ok(())
}

fn branches_keep_their_targets_as_code_goes() -> Outcome {
    let text = "MOV R0, R1; MOV R2, R3; @P1 BRA count; MOV R4, R5; MOV R6, R7; MOV R8, R9
                count: @P2 POPC R0, R1; MOV R1, R2; EXIT";
    let case = reduced(Case::from(&ListedPipeline::parse(text)?[0]), |case| {
        let text = listing(case);
        text.contains("BRA L_") && text.contains("POPC")
    })?;
    let text = listing(&case);
    assert!(text.ends_with("/*0008*/       BRA L_0010;\nL_0010:\n/*0010*/       POPC R0, R1;\n/*0018*/       EXIT;\n"), "{text}");
    Ok(())
}

fn only_the_needed_word_of_data_is_left() -> Outcome {
    let mut case = build::compute("EXIT", &Vec::from_iter(1..=5000));
    (case.dispatch, case.stages[0].workgroup) = (Some([9, 9, 9]), Some([64, 2, 1]));
    let case = reduced(case, |case| {
        case.memory.iter().any(|it| it.data.word(400) == 101)
            && case.stages[0].workgroup.is_some_and(|it| it[0] > 32)
    })?;
    assert_eq!((case.dispatch, case.stages[0].workgroup), (Some([1; 3]), Some([33, 1, 1])));
    assert_eq!((case.memory[0].data.len(), Size::of(&case).data_words), (404, 1));
    Ok(())
}
