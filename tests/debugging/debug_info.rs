use heaviside::{HostProfile, Options, Shader, Translator};
use heaviside_case::Case;
use heaviside_tests::{Outcome, build, fixture_cases, spirv_val, trials};
use heaviside_vulkan::translate;
use libtest_mimic::Trial;
use spirv::Op;

use crate::fixture;
use crate::listing::hashes;

const HEADER_WORDS: usize = 5;
const DEBUG: [Op; 7] =
    [Op::String, Op::Source, Op::SourceContinued, Op::Name, Op::MemberName, Op::Line, Op::NoLine];

pub fn trials() -> Vec<Trial> {
    trials![
        debug_information_changes_no_instruction,
        debug_information_has_names_and_leads_to_guest_lines,
        a_module_depends_on_all_the_code_that_its_name_does,
    ]
    .into()
}

fn modules(case: &Case, profile: HostProfile, debug_info: bool) -> Outcome<Vec<Shader>> {
    let mut options = Options::default();
    (options.debug_info, options.plans) = (debug_info, true);
    Ok(translate(&mut Translator::new(profile, options), case)?)
}

/// Each opcode with its operands.
fn instructions(shader: &Shader) -> impl Iterator<Item = (Option<Op>, &[u32])> {
    let mut rest = &shader.spirv()[HEADER_WORDS..];
    std::iter::from_fn(move || {
        let words = rest.split_off(..*rest.first()? as usize >> 16)?;
        Some((Op::from_u32(words[0] & 0xffff), &words[1..]))
    })
}

fn text(words: &[u32]) -> String {
    words.iter().flat_map(|it| it.to_le_bytes()).take_while(|&it| it != 0).map(char::from).collect()
}

fn debug_information_changes_no_instruction() -> Outcome {
    // On the second host, a geometry program becomes a plan.
    let cases = fixture_cases().into_iter().step_by(5).map(|it| (it, HostProfile::desktop()));
    for (case, profile) in
        cases.chain([(fixture("scenes/wireframe/overlay"), HostProfile::moltenvk())])
    {
        let plain = modules(&case, profile.clone(), false)?;
        for (plain, named) in plain.iter().zip(modules(&case, profile, true)?) {
            spirv_val(&named)?;
            let stripped =
                instructions(&named).filter(|it| it.0.is_none_or(|op| !DEBUG.contains(&op)));
            assert!(stripped.eq(instructions(plain)), "{}", case.name);
            assert_eq!(named.reflection(), plain.reflection());
        }
    }
    Ok(())
}

fn debug_information_has_names_and_leads_to_guest_lines() -> Outcome {
    let line = std::fs::read_to_string(heaviside_tests::fixture_path("captures/triangle.jsonl"))?;
    let case = Case::from_json(line.lines().next().unwrap_or_default().as_bytes())?;
    let fragment = &modules(&case, HostProfile::desktop(), true)?[1];
    let all = |wanted| instructions(fragment).filter(move |it| it.0 == Some(wanted)).map(|it| it.1);
    let names = Vec::from_iter(all(Op::Name).map(|it| text(&it[1..])));
    let own = format!("fragment_{}", hashes(&case)[1]);
    for name in [&own, "c3", "tex_c2_0x20", "in_attr0_x"] {
        assert!(names.iter().any(|it| it == name), "{name} is not among {names:?}");
    }
    let source = all(Op::Source).map(|it| text(&it[3..])).collect::<String>();
    let before_fetch =
        instructions(fragment).take_while(|it| it.0 != Some(Op::ImageSampleImplicitLod));
    let (_, place) =
        before_fetch.filter(|it| it.0 == Some(Op::Line)).last().expect("it has a line");
    let line = source.lines().nth(place[1] as usize - 1).unwrap_or_default();
    assert!(line.contains(" TEX R0, R4"), "{line}");
    Ok(())
}

fn a_module_depends_on_all_the_code_that_its_name_does() -> Outcome {
    // A hash does not know where an absolute jump leads.
    let mut case = build::compute("JMP end; end: EXIT; MOV R0, 1; EXIT", &[0]);
    let [plain, named] = [false, true].map(|it| modules(&case, HostProfile::desktop(), it));
    let (plain, named) = (plain?, named?);
    let bytes = named[0].reflection().code.main_bytes;
    assert!(bytes > plain[0].reflection().code.main_bytes);
    case.stages[0].code = case.stages[0].code[..bytes as usize].to_vec().into();
    assert_eq!(modules(&case, HostProfile::desktop(), true)?, named);
    Ok(())
}
