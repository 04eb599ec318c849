//! `warm` and `cache`.

use std::fs;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use heaviside::Translator;
use heaviside_cache::{Cache, Recorder, Survey};
use heaviside_tests::{Outcome, build, device, fixture_cases, fixture_path, trials};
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
        the_driver_builds_each_pipeline,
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

fn the_driver_builds_each_pipeline() -> Outcome {
    let (name, folder) = (device()?.name(), tempdir()?);
    let input = fixture_path("emulators/yuzu/vulkan.bin");
    let (_, summary, messages) =
        report(&[&"warm", &input, &"--cache", &folder.path(), &"--driver", &"--json"])?;
    assert_eq!(summary["built"], 40, "{summary} {messages}");
    assert!(!Cache::open(&folder)?.driver_data(&name).is_empty());
    Ok(())
}
