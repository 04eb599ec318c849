//! The presets of Macs and phones, and a device that stands in for one.

use heaviside::{
    Differences, Essentials, Features, HostProfile, Options, Precision, Quirks, SpirvVersion,
    Stage, Subgroups, Translator,
};
use heaviside_isa::header::{Header, ShaderType};
use heaviside_tests::{Outcome, build, check_case_with, fixture_cases, spirv_val, trials};
use heaviside_vulkan::translate;
use libtest_mimic::Trial;
use spirv::{Decoration, Op};

use crate::words::Words;

pub fn trials() -> Vec<Trial> {
    trials![
        a_stand_in_has_what_both_hosts_have,
        tessellation_runs_under_each_preset,
        a_built_in_that_a_patch_loses_is_reported,
        fast_modules_for_metal_have_vectors_and_no_bar_on_contraction,
    ]
    .into()
}

fn a_stand_in_has_what_both_hosts_have() -> Outcome {
    let mut device = HostProfile::desktop();
    device.quirks = Quirks::LATE_DEMOTE;
    device.subgroups = Subgroups::with_lanes(8);
    (device.shared_memory_bytes, device.gather_offsets) = (0x4000, -4..=31);
    (device.stage_limits.workgroup_size[2], device.descriptors.samplers) = (64, 100);

    let mali = HostProfile::mali().within(&device);
    assert_eq!(mali.spirv, SpirvVersion::V1_3);
    assert!(
        mali.has(Features::DEMOTE)
            && !mali.features.intersects(Features::FLOAT16 | Features::INT64)
    );
    assert!(!mali.essentials.contains(Essentials::VERTEX_STORES));
    assert_eq!(
        [Stage::Vertex, Stage::Compute].map(|it| mali.subgroups.lanes(it)),
        [None, Some(8..=8)]
    );
    assert_eq!((mali.shared_memory_bytes, mali.storage_alignment), (0x4000, 64));
    assert_eq!(mali.gather_offsets, -4..=7);
    assert_eq!(
        (mali.stage_limits.workgroup_size, mali.descriptors.samplers),
        ([512, 512, 64], 100)
    );
    let quirks = HostProfile::adreno().within(&device).quirks;
    assert!(quirks.contains(Quirks::LATE_DEMOTE | Quirks::NO_DESCRIPTOR_ALIASING));
    Ok(())
}

fn a_built_in_that_a_patch_loses_is_reported() -> Outcome {
    // A point size, then a clip distance.
    for address in [0x6c, 0x2c0] {
        let header = Header::builder(ShaderType::TessControl).outputs(address..address + 4);
        let code = format!("AST a[{address:#x}], RZ; EXIT");
        let case =
            build::draw(vec![build::program(Some(header.threads_per_primitive(3).build()), &code)]);
        let environment = case.environments().next().expect("the case has a stage");
        for (host, loses) in [(HostProfile::moltenvk(), false), (HostProfile::mali(), true)] {
            let shader = Translator::new(host, Options::default())
                .translate(Stage::TessControl, &environment)?;
            assert_eq!(
                shader.reflection().differences.contains(Differences::DROPPED_OUTPUT),
                loses
            );
        }
    }
    Ok(())
}

fn tessellated_scene() -> heaviside_case::Case {
    let mut cases = fixture_cases().into_iter();
    cases.find(|case| case.name == "scenes/smooth/phong").expect("it is a fixture")
}

fn tessellation_runs_under_each_preset() -> Outcome {
    let case = tessellated_scene();
    [HostProfile::moltenvk(), HostProfile::adreno(), HostProfile::mali()].iter().try_for_each(
        |preset| check_case_with(&case, |profile, _| *profile = preset.within(profile)),
    )
}

fn fast_modules_for_metal_have_vectors_and_no_bar_on_contraction() -> Outcome {
    let mut options = Options::default();
    options.precision = Precision::Fast;
    let mut translator = Translator::new(HostProfile::moltenvk(), options);
    for shader in translate(&mut translator, &tessellated_scene())? {
        spirv_val(&shader)?;
        let (words, stage) = (Words::of(&shader), shader.reflection().stage);
        let decorated = |with: Decoration| words.count_with(Op::Decorate, 1, with as u32);
        assert_eq!(decorated(Decoration::NoContraction), 0);
        if matches!(stage, Stage::TessControl | Stage::TessEval) {
            assert_eq!(decorated(Decoration::Component), 0);
        }
        if stage == Stage::TessEval {
            let members = words.count_with(Op::MemberDecorate, 2, Decoration::Invariant as u32);
            assert_eq!(decorated(Decoration::Invariant) + members, 1);
        }
    }
    Ok(())
}
