//! Reading what emulators wrote, and what earlier releases did.

use std::fs;

use heaviside::{Environment, GuestDriver, NumberKinds, Options, Stage, Translator};
use heaviside_cache::Recordings;
use heaviside_case::Case;
use heaviside_import::{Item, Pipeline, Supplement, fixed_state};
use heaviside_tests::{
    Outcome, device, fixture_cases, fixture_path, run_shaders, spirv_val, trial, trials,
};
use libtest_mimic::Trial;
use tempfile::tempdir;

use crate::report;

pub fn trials() -> Vec<Trial> {
    let mut all = Vec::from(trials![
        a_cut_file_gives_its_whole_records,
        a_wrong_file_is_named,
        a_dump_says_what_it_lacks,
        keys_hold_the_state_of_their_scenes,
    ]);
    all.extend(
        ["version-1", "version-2"]
            .map(|it| trial(format!("sample/{it}"), move || check_sample(it))),
    );
    let table = fs::read_to_string(fixture_path("emulators/expected.tsv")).expect("it is there");
    for row in table.lines().skip(1) {
        let row: Vec<_> = row.split('\t').map(str::to_owned).collect();
        all.push(trial(format!("import/{}", row[0]), move || check_row(&row)));
    }
    all
}

fn import(path: &str) -> Outcome<Vec<Pipeline>> {
    let mut supplement = Supplement::default();
    (supplement.driver, supplement.workgroup) = (Some(GuestDriver::Deko3d), Some([64, 1, 1]));
    // yuzu leaves no trace of most textures, and some scenes sample integers.
    supplement.texture_kinds = path.contains("yuzu").then_some(NumberKinds::all());
    let mut pipelines = Vec::new();
    for item in heaviside_import::open(&fixture_path(path), &supplement)?.expect("it is known") {
        if let Item::Pipeline(pipeline) = item? {
            pipelines.push(pipeline);
        }
    }
    Ok(pipelines)
}

/// Runs a case with these stages in place of its own.
fn check_with<'a>(
    case: &Case,
    stages: impl Iterator<Item = (Stage, &'a dyn Environment)>,
) -> Outcome {
    let mut translator = Translator::new(device()?.profile().clone(), Options::default());
    let shaders =
        stages.map(|(stage, it)| translator.translate(stage, it)).collect::<Result<Vec<_>, _>>()?;
    let checked = case.check(&run_shaders(translator.profile(), case, &shaders)?);
    assert!(checked.is_ok(), "{}: {checked:?}", case.name);
    Ok(())
}

fn check_row(row: &[String]) -> Outcome {
    let pipelines = import(&format!("emulators/{}", row[0]))?;
    let stages: Vec<_> = pipelines.iter().flat_map(|it| &it.stages).collect();
    assert_eq!([pipelines.len(), stages.len()].map(|it| it.to_string()), row[1..3]);
    assert!(row[3] == "-" || stages[0].0.name() == row[3]);
    if pipelines[0].missing.is_none() {
        for (stage, environment) in stages {
            spirv_val(&Translator::default().translate(*stage, &**environment)?)?;
        }
    }
    // OpenGL's keys have no formats of attributes or targets.
    if ["yuzu/vulkan.bin", "ryujinx"].contains(&&*row[0]) {
        let (cases, mut rendered) = (fixture_cases(), 0);
        for (name, pipeline) in row[4].split(' ').zip(&pipelines) {
            if let Some(case) = cases.iter().find(|case| case.name == name) {
                check_with(case, pipeline.stages.iter().map(|(stage, it)| (*stage, &**it as _)))?;
                rendered += 1;
            }
        }
        assert!(rendered >= 20);
    }
    Ok(())
}

fn a_cut_file_gives_its_whole_records() -> Outcome {
    let ryujinx =
        ["shared.data", "shared.toc", "guest.data", "guest.toc"].map(|it| format!("ryujinx/{it}"));
    for files in [&["yuzu/vulkan.bin".into()], &["yuzu/opengl.bin".into()], &ryujinx[..]] {
        let folder = tempdir()?;
        for (index, file) in files.iter().enumerate() {
            let bytes = fs::read(fixture_path(&format!("emulators/{file}")))?;
            let name = file.strip_prefix("ryujinx/").unwrap_or("renamed");
            fs::write(
                folder.path().join(name),
                &bytes[..bytes.len() - if index == 0 { 30 } else { 0 }],
            )?;
        }
        let (status, totals, messages) = report(&[&"info", &folder.path(), &"--json"])?;
        assert_eq!((status, totals["pipelines"].as_u64()), (Some(0), Some(39)), "{messages}");
        assert!(messages.contains("cut short"), "{messages}");
    }
    Ok(())
}

fn a_wrong_file_is_named() -> Outcome {
    let folder = tempdir()?;
    let path = folder.path().join("vulkan.bin");
    for (offset, cause) in
        [(0, "neither"), (8, "unknown version"), (12, "absurd count"), (20, "absurd code size")]
    {
        let mut bytes = fs::read(fixture_path("emulators/yuzu/vulkan.bin"))?;
        bytes[offset..offset + 4].fill(0xff);
        fs::write(&path, bytes)?;
        let (status, _, messages) = report(&[&"info", &path])?;
        assert!(status == Some(2) && messages.contains(cause), "{messages}");
    }
    Ok(())
}

fn a_dump_says_what_it_lacks() -> Outcome {
    let (folder, dumps) = (tempdir()?, fixture_path("emulators/dumps"));
    let full = dumps.join("ryujinx/Dumps01/Full/Shader0003.bin");
    for (name, flag, value) in [
        ("yuzu/dc2bd9cfe6cf2a7e_FS_bdd38a15f91ad17a.ash", "--header", full.as_os_str()),
        ("ryujinx/Dumps01/Full/Shader0004.bin", "--workgroup", "8,8".as_ref()),
    ] {
        let dump = dumps.join(name);
        assert_eq!(report(&[&"disasm", &dump])?.0, Some(0));
        let (status, _, messages) = report(&[&"compile", &dump, &"-o", &folder.path()])?;
        assert!(status == Some(2) && messages.contains(flag), "{messages}");
        let (status, _, messages) =
            report(&[&"compile", &dump, &"-o", &folder.path(), &flag, &value])?;
        assert!(status == Some(0) && messages.contains("--guest-driver"), "{messages}");
    }
    Ok(())
}

/// The two emulators saved the same draws, each in its own numbers.
fn keys_hold_the_state_of_their_scenes() -> Outcome {
    let table = fs::read_to_string(fixture_path("emulators/expected.tsv"))?;
    let row = table.lines().find(|row| row.starts_with("ryujinx\t")).expect("it is there");
    let names = row.split('\t').nth(4).unwrap_or("").split(' ');
    let (yuzu, ryujinx) = (import("emulators/yuzu/vulkan.bin")?, import("emulators/ryujinx")?);
    let (cases, mut compared) = (fixture_cases(), 0);
    for ((name, yuzu), ryujinx) in names.zip(yuzu).zip(ryujinx) {
        let case = cases.iter().find(|case| case.name == name);
        let Some(draw) = case.and_then(|case| case.draw.as_ref()) else { continue };
        let [yuzu, ryujinx] = [yuzu, ryujinx].map(|it| it.key.as_ref().and_then(fixed_state));
        let (yuzu, ryujinx) = yuzu.zip(ryujinx).expect("a draw has its state");
        for state in [&yuzu, &ryujinx] {
            assert_eq!(
                (state.targets.len(), state.depth_format != 0),
                (draw.targets.len(), draw.depth)
            );
            assert!(
                draw.patch_vertices == 0 || state.patch_vertices == draw.patch_vertices,
                "{name}"
            );
        }
        assert_eq!((yuzu.topology, &yuzu.targets), (ryujinx.topology, &ryujinx.targets), "{name}");
        assert!(yuzu.attributes.iter().all(|it| ryujinx.attributes.iter().any(|other| (
            it.location,
            it.format
        ) == (
            other.location,
            other.format
        ))));
        compared += 1;
    }
    assert!(compared >= 15);
    Ok(())
}

fn check_sample(version: &str) -> Outcome {
    let folder = fixture_path(&format!("recordings/{version}"));
    let recordings = Recordings::open(&folder)?.collect::<Result<Vec<_>, _>>()?;
    let (names, cases) = (fs::read_to_string(folder.join("cases.txt"))?, fixture_cases());
    assert_eq!(recordings.len(), names.lines().count());
    names.lines().zip(&recordings).try_for_each(|(name, recording)| {
        let case = cases.iter().find(|case| case.name == name).expect("it is a fixture");
        check_with(case, recording.stages().iter().map(|it| (it.stage(), it as _)))
    })
}
