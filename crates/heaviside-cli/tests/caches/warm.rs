//! `warm` and `cache`.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use heaviside::{HostProfile, Options, Translator};
use heaviside_cache::{Batch, Cache, Key, Recorder, Recordings, Survey};
use heaviside_import::fixed_state;
use heaviside_tests::{
    Outcome, Stop, build, device, fixture_cases, fixture_files, fixture_path, trials,
    validation_layer,
};
use heaviside_vulkan::{Device, PipelineCache, Validation};
use libtest_mimic::Trial;
use serde_json::json;
use tempfile::tempdir;

use crate::{Words, heaviside, report};

pub fn trials() -> Vec<Trial> {
    Vec::from(trials![
        a_recording_translates_as_its_guest_did,
        a_second_run_translates_nothing_and_results_are_rebuilt,
        failures_are_grouped_and_recorded,
        shards_run_at_once_or_merge,
        a_killed_run_resumes,
        a_killed_migration_loses_nothing,
        saved_settings_give_what_the_frontend_asks_for,
        the_scenes_take_little_room,
        the_driver_builds_each_pipeline,
        the_state_in_keys_makes_valid_pipelines,
    ])
}

/// The pipelines that were translated, were cached and failed.
fn warm(cache: &Path, arguments: &Words) -> Outcome<[u64; 3]> {
    let command: &Words = &[&"warm", &"--json", &"--cache", &cache];
    let (_, summary, messages) = report(&[command, arguments].concat())?;
    Ok(["translated", "cached", "failed"].map(|count| summary[count].as_u64().expect(&messages)))
}

fn a_recording_translates_as_its_guest_did() -> Outcome {
    let mut translator = Translator::default();
    for case in fixture_cases() {
        for environment in case.environments() {
            let (stage, recorder) =
                (environment.stage(), Recorder::new(environment.stage(), &environment));
            let shader = translator.translate(stage, &recorder)?;
            let again = translator.translate(stage, &recorder.finish(Some(&shader)))?;
            assert!(again == shader, "{}: {stage}", case.name);
        }
    }
    Ok(())
}

fn a_second_run_translates_nothing_and_results_are_rebuilt() -> Outcome {
    let (folder, input) = (tempdir()?, fixture_path("emulators/yuzu/vulkan.bin"));
    let cache = folder.path();
    assert_eq!(warm(cache, &[&input])?, [40, 0, 0]);
    assert_eq!(warm(cache, &[&input])?, [0, 40, 0]);
    // Another release's results have another name.
    for entry in cache.read_dir()?.collect::<Result<Vec<_>, _>>()? {
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.starts_with("results-") && name.ends_with(".log") {
            fs::rename(entry.path(), cache.join(format!("results-{:032x}.log", 1)))?;
        }
    }
    assert!(warm(cache, &[])?[0] > 0 && Survey::of(cache)?.stale_bytes > 0);
    assert_eq!(report(&[&"cache", &"compact", &cache])?.0, Some(0));
    assert_eq!(warm(cache, &[&input])?, [0, 40, 0]);
    assert_eq!(Survey::of(cache).map(|it| (it.recordings, it.stale_bytes))?, (40, 0));
    Ok(())
}

fn failures_are_grouped_and_recorded() -> Outcome {
    let folder = tempdir()?;
    let (input, cache) = (folder.path().join("cases"), folder.path().join("cache"));
    let programs = [".raw 0xffffffffffffffff", "EXIT", "NOP; .raw 0xffffffffffffffff"];
    fs::write(
        &input,
        programs.map(|it| format!("{}\n", json!(build::compute(it, &[0])))).concat(),
    )?;
    let (status, summary, _) = report(&[&"warm", &input, &"--cache", &cache, &"--json"])?;
    assert_eq!((status, &summary["translated"]), (Some(1), &json!(1)));
    assert_eq!(summary["failures"][0]["pipelines"], 2);
    assert_eq!(warm(&cache, &[])?, [0, 1, 2]);
    Ok(())
}

fn shards_run_at_once_or_merge() -> Outcome {
    let (folder, input) = (tempdir()?, fixture_path("emulators/yuzu/vulkan.bin"));
    let [shared, first, second] = ["shared", "first", "second"].map(|it| folder.path().join(it));
    let runs = [(&shared, "1/2"), (&shared, "2/2"), (&first, "0/2"), (&second, "1/2")].map(
        |(cache, shard)| {
            heaviside(&[&"warm", &input, &"--cache", cache, &"--shard", &shard])
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()
        },
    );
    for run in runs {
        assert!(run?.wait()?.success());
    }
    assert_eq!(Survey::of(&first)?.recordings, 20);
    assert_eq!(report(&[&"cache", &"merge", &first, &second])?.0, Some(0));
    for cache in [shared, first] {
        assert_eq!(report(&[&"cache", &"verify", &cache])?.0, Some(0));
        assert_eq!(warm(&cache, &[&input])?, [0, 40, 0]);
    }
    Ok(())
}

fn a_killed_run_resumes() -> Outcome {
    let (folder, input) = (tempdir()?, fixture_path("cases"));
    let cache = folder.path();
    let mut run =
        heaviside(&[&"warm", &input, &"--cache", &cache]).stdout(Stdio::null()).spawn()?;
    while Survey::of(cache).map_or(0, |it| it.results) == 0 && run.try_wait()?.is_none() {
        std::thread::sleep(Duration::from_millis(5));
    }
    run.kill()?;
    run.wait()?;
    let kept = Survey::of(cache)?;
    assert!(kept.recordings > 0 && kept.damage.len() <= 2);
    let [translated, cached, failed] = warm(cache, &[&input])?;
    assert!(cached > 0 && failed == 0);
    assert_eq!(warm(cache, &[&input])?, [0, translated + cached, 0]);
    Ok(())
}

fn a_killed_migration_loses_nothing() -> Outcome {
    if !cfg!(unix) {
        return Err(Stop::Ignored("the test needs `ulimit`".into()));
    }
    let (old, mut kills) = ("recordings/version-1-whole", 0);
    let recordings = |folder: &Path| Recordings::open(folder)?.collect::<Result<Vec<_>, _>>();
    // The system kills a process as soon as a file of its has this many blocks.
    for blocks in 0..8 {
        let folder = tempdir()?;
        let cache = folder.path();
        for path in fixture_files(old) {
            fs::copy(&path, cache.join(path.file_name().unwrap_or_default()))?;
        }
        let script = format!("ulimit -c 0; ulimit -f {blocks}; exec \"$0\" warm --cache \"$1\"");
        let mut shell = Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_heaviside")]).arg(cache).output()?;
        kills += usize::from(cache.join("recordings.new").exists());
        assert!(recordings(cache)? == recordings(&fixture_path(old))?);
        assert_eq!(warm(cache, &[])?, [5, 0, 0]);
        assert!(recordings(cache)? == recordings(&fixture_path(old))?);
    }
    assert!(kills >= 4);
    Ok(())
}

fn saved_settings_give_what_the_frontend_asks_for() -> Outcome {
    let (folder, input) = (tempdir()?, fixture_path("emulators/yuzu/vulkan.bin"));
    let cache = folder.path();
    warm(cache, &[&input])?;
    let refusal = |more: &Words| {
        let command: &Words = &[&"warm", &"--cache", &cache, &"--host", &"saved"];
        report(&[command, more].concat())
            .map(|(status, _, text)| (status == Some(2)).then_some(text))
    };
    assert!(refusal(&[])?.is_some_and(|text| text.contains("no frontend has saved")));

    let (mut profile, mut options) = (HostProfile::desktop(), Options::yuzu());
    (profile.storage_alignment, options.resolution_scaling) = (64, true);
    let mut translator = Translator::new(profile, options);
    Cache::open(cache)?.save_settings(&translator)?;
    assert!(
        refusal(&[&"--no-opt"])?.is_some_and(|text| text.contains("no other translation flag"))
    );
    assert_eq!(warm(cache, &[&"--host", &"saved", &"--size-limit", &"0"])?, [40, 0, 0]);
    let names = cache.read_dir()?.flatten().map(|it| it.file_name().display().to_string());
    assert_eq!(names.filter(|it| it.starts_with("results") && it.ends_with(".log")).count(), 1);

    let frontend = Cache::open(cache)?;
    for recording in frontend.recordings()? {
        assert!(frontend.rebuild(&mut translator, &recording?, &mut Batch::default()).was_cached);
    }
    Ok(())
}

/// Version 1 of the format took more than the guest's code and half of the modules.
fn the_scenes_take_little_room() -> Outcome {
    let (folder, mut translator, mut unpacked) = (tempdir()?, Translator::default(), 0);
    warm(folder.path(), &[&fixture_path("cases/scenes.jsonl.gz")])?;
    for recording in Recordings::open(&folder)? {
        for stage in recording?.stages() {
            let module = translator.translate(stage.stage(), stage)?;
            unpacked +=
                module.reflection().code.main_bytes as u64 + 2 * module.spirv().len() as u64;
        }
    }
    let bytes = Survey::of(&folder)?.bytes;
    assert!(bytes <= unpacked / 2, "{bytes} of {unpacked}");
    Ok(())
}

fn the_state_in_keys_makes_valid_pipelines() -> Outcome {
    validation_layer()?;
    let device = Device::open(Validation::On)?;
    let (driver, mut translator) = (
        PipelineCache::new(&device, &[])?,
        Translator::new(device.profile().clone(), Options::default()),
    );
    let case = fixture_cases()
        .into_iter()
        .find(|it| it.name == "scenes/smooth/phong")
        .expect("it is there");
    let (modules, draw) =
        (heaviside_vulkan::translate(&mut translator, &case)?, case.draw.unwrap_or_default());
    // Blended RGBA8, no target, and RGBA16F, on patches of 7 vertices with four samples and D24S8.
    let mut key = vec![0; 1032];
    let blending = 0xf | 4 << 10 | 5 << 15 | 1 << 20 | 1 << 30;
    for (offset, word) in [
        (48, 6 << 15 | 14 << 24 | 2 << 28),
        (52, 1 << 5 | 0x16 << 6),
        (56, 0xca_00_d5),
        (120, blending),
    ] {
        key[offset..][..4].copy_from_slice(&u32::to_le_bytes(word));
    }
    let mut state = fixed_state(&Key::new("yuzu/vulkan/11", key)).expect("the tag is known");
    assert_eq!(Vec::from_iter(state.targets.iter().map(|it| it.format)), [37, 0, 97]);
    let color = state.targets[0].blend.map(|it| (it.color.source, it.color.destination));
    assert_eq!(
        (color, state.patch_vertices, state.samples, state.depth_format),
        (Some((6, 7)), 7, 4, 129)
    );
    driver.warm(device.profile(), &modules, &draw, Some(&state))?;
    state.patch_vertices = 1000;
    let refusal = driver.warm(device.profile(), &modules, &draw, Some(&state));
    assert!(refusal.is_err_and(|error| error.to_string().contains("patches of 1000")));
    Ok(())
}

fn the_driver_builds_each_pipeline() -> Outcome {
    let (name, folder) = (device()?.name(), tempdir()?);
    let input = fixture_path("emulators/yuzu/vulkan.bin");
    let (_, summary, messages) =
        report(&[&"warm", &input, &"--cache", &folder.path(), &"--driver", &"--json"])?;
    assert_eq!(summary["built"], 40, "{summary} {messages}");
    assert!(!Cache::open(&folder)?.driver_data(&name).is_empty());
    Ok(())
}
