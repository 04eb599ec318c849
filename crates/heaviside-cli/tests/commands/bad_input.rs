//! Input that is too large, damaged, saved in odd ways or hostile, and output that nobody reads.

use flate2::Compression;
use flate2::write::GzEncoder;
use heaviside::Stage;
use heaviside_cache::{Batch, Cache, Recorder};
use heaviside_tests::fixture_cases;
use libtest_mimic::Trial;

use super::*;

pub fn trials() -> Vec<Trial> {
    Vec::from(trials![
        a_line_is_limited_once_unpacked,
        the_lists_of_a_case_are_limited,
        a_module_is_limited,
        files_read_the_same_however_they_were_saved,
        compile_keeps_every_name_apart_and_inside_the_folder,
        pictures_keep_every_name_apart_and_inside_the_folder,
        a_stage_that_is_recorded_twice_overwrites_nothing,
        a_closed_pipe_ends_quietly_and_keeps_a_verdict,
        a_closed_pipe_ends_a_runner_quietly,
        damaged_code_gives_an_error_or_a_valid_module,
    ])
}

fn assert_refused(run: Finished, cause: &str) {
    assert!(run.status == Some(2) && run.errors.contains(cause), "{}", run.errors);
}

fn a_line_is_limited_once_unpacked() -> Outcome {
    let (folder, case) = (tempdir()?, format!("{}\n", json!(named("a", STORE))));
    let path = folder.path().join("cases");
    let read = |blank_line: usize, bytes: usize| -> Outcome<Finished> {
        let mut file = GzEncoder::new(fs::File::create(&path)?, Compression::fast());
        let padding = [" ".repeat(blank_line), " ".repeat(bytes - blank_line - 1 - case.len())];
        write!(file, "{}{case}", padding.join("\n"))?;
        file.finish()?;
        Ok(heaviside!("disasm", path))
    };
    assert_eq!(read(0, 64 << 20)?.status, Some(0));
    assert_refused(read(0, (64 << 20) + 1)?, "cases:2: the line is longer than 64 MiB");
    assert_refused(read(16 << 20, (64 << 20) + 1)?, "cases:2: the line is longer than 64 MiB");
    Ok(())
}

fn the_lists_of_a_case_are_limited() -> Outcome {
    let folder = tempdir()?;
    let reading = |count| {
        let read = vec![Read { from: build::STORAGE, offset: 0, length: 4 }; count];
        save(folder.path(), &[Case { read, ..named("a", STORE) }])
    };
    assert_eq!(heaviside!("disasm", reading(16_384)?).status, Some(0));
    assert_refused(heaviside!("disasm", reading(16_385)?), "more than 16384 reads");
    Ok(())
}

fn a_module_is_limited() -> Outcome {
    let folder = tempdir()?;
    let path = folder.path().join("module");
    let mut file = fs::File::create(&path)?;
    file.write_all(&[0xff])?;
    let too_large = "module: the file is larger than 64 MiB";
    for (bytes, causes) in [(64 << 20, ["not UTF-8", "SPIR-V"]), ((64 << 20) + 1, [too_large; 2])] {
        file.set_len(bytes)?;
        assert_refused(heaviside!("compile", "--ir", path, "-o", folder.path()), causes[0]);
        assert_refused(heaviside!("diff", path, path), causes[1]);
    }
    Ok(())
}

fn files_read_the_same_however_they_were_saved() -> Outcome {
    let (folder, case) = (tempdir()?, named("a", STORE));
    let cases = save(folder.path(), std::slice::from_ref(&case))?;
    let (clean, code) = (fs::read_to_string(&cases)?, hex::encode(&*case.stages[0].code));
    let (ir, shouting) = (
        heaviside!("ir", cases, "--phase", "final").out,
        clean.replace(&code, &code.to_uppercase()),
    );
    let on_windows = |text: &str| format!("\u{feff}\n{text}").replace('\n', "\r\n \t\r\n");
    let place = folder.path().join("Meine Spiele/ゼルダ é");
    fs::create_dir_all(&place)?;
    let module = |text: &str, flag: &str| -> Outcome<Vec<u8>> {
        let (input, output) = (place.join("a.txt"), place.join("out put"));
        fs::write(&input, text)?;
        let run = heaviside!("compile", flag, input, "-o", output);
        assert_eq!(run.status, Some(0), "{}", run.errors);
        Ok(fs::read(output.join("a.compute.spv"))?)
    };
    assert_eq!(module(&on_windows(&shouting), "-j1")?, module(&clean, "-j1")?);
    assert_eq!(module(&on_windows(&ir), "--ir")?, module(&ir, "--ir")?);
    let assembly = on_windows(&STORE.replace(';', "\n").replace("0x", "0X"));
    assert_eq!(named("a", &assembly).stages[0].code, case.stages[0].code);
    Ok(())
}

/// Runs a command on copies of `case` with awkward names. `flag` gives it its folder.
fn assert_files_for_each_name(case: &Case, [name, flag]: [&str; 2], files: usize) -> Outcome {
    let (folder, long) = (tempdir()?, "lång".repeat(500));
    let (absolute, longer) =
        (folder.path().join("absolute").display().to_string(), long.clone() + "er");
    let names = [
        "../up", &absolute, "..", "..\\up", "a/b", "a_b", "a.b", "a/b", "A/B", "a/b~2", "é", "É",
        "", "\0", "nul", &long, &longer,
    ];
    let cases = save(folder.path(), &names.map(|it| Case { name: it.into(), ..case.clone() }))?;
    let output = folder.path().join("out");
    assert_eq!(heaviside!(name, cases, flag, output).status, Some(0));
    let folded = listing(&output)?.into_iter().map(|it| it.to_lowercase());
    assert_eq!(std::collections::HashSet::<_>::from_iter(folded).len(), files * names.len());
    assert_eq!(listing(folder.path())?, ["my cases ü.jsonl", "out"]);
    Ok(())
}

fn compile_keeps_every_name_apart_and_inside_the_folder() -> Outcome {
    assert_files_for_each_name(&named("", STORE), ["compile", "-o"], 2)
}

fn pictures_keep_every_name_apart_and_inside_the_folder() -> Outcome {
    device()?;
    let has_one_target = |case: &Case| case.draw.as_ref().is_some_and(|it| it.targets.len() == 1);
    let cases = heaviside_case::Reader::open(fixture_path("cases/example.jsonl"))?;
    let case = cases.flatten().find(has_one_target).expect("one of them draws");
    assert_files_for_each_name(&case, ["replay", "--png"], 1)
}

fn a_stage_that_is_recorded_twice_overwrites_nothing() -> Outcome {
    let (cache, output, mut batch) = (tempdir()?, tempdir()?, Batch::default());
    let stages = [STORE, "EXIT"].map(|it| named("", it).environments().next().expect("it has one"));
    batch.record(&stages.iter().map(|it| Recorder::new(Stage::Compute, it).finish(None)).collect());
    Cache::open(&cache)?.commit(&mut batch)?;
    assert_refused(heaviside!("compile", cache.path(), "-o", output.path()), "has a stage twice");
    Ok(())
}

fn assert_quiet(arguments: &[&dyn AsRef<OsStr>], input: &str, status: i32) -> Outcome {
    let (reader, writer) = std::io::pipe()?;
    drop(reader);
    let run = finish(command(arguments).stdout(writer), input)?;
    assert_eq!(run.status, Some(status), "{:?}: {}", arguments[0].as_ref(), run.errors);
    assert!(run.errors.lines().all(|line| line.starts_with("warning: ")), "{}", run.errors);
    Ok(())
}

fn a_closed_pipe_ends_quietly_and_keeps_a_verdict() -> Outcome {
    let folder = tempdir()?;
    let cases = save(folder.path(), &[named("a", STORE), named("b", "EXIT")])?;
    let [out, cache, other, a, b] =
        ["out", "cache", "other", "out/a.compute.spv", "out/b.compute.spv"]
            .map(|name| folder.path().join(name));
    for name in ["--help", "disasm", "ir", "bench", "info"] {
        assert_quiet(&[&name, &cases], "", 0)?;
    }
    assert_quiet(&[&"info", &cases, &"--graph"], "", 0)?;
    assert_quiet(&[&"compile", &cases, &"-o", &out], "", 0)?;
    assert_quiet(&[&"warm", &cases, &"--cache", &cache], "", 0)?;
    assert_quiet(&[&"cache", &"merge", &other, &cache], "", 0)?;
    for action in ["stats", "verify", "compact"] {
        assert_quiet(&[&"cache", &action, &cache], "", 0)?;
    }
    fs::File::options().append(true).open(cache.join("recordings.log"))?.write_all(b"torn")?;
    assert_quiet(&[&"cache", &"verify", &cache], "", 1)?;
    assert_quiet(&[&"diff", &a, &b], "", 1)?;
    assert_quiet(&[&"diff", &out, &other], "", 1)
}

fn a_closed_pipe_ends_a_runner_quietly() -> Outcome {
    let folder = tempdir()?;
    let wrong = Case { expect: vec![build::words(build::STORAGE, &[8])], ..named("a", STORE) };
    assert_quiet(&[&"replay", &"--engine=interpreter"], &format!("{}\n", json!(wrong)), 0)?;
    assert_quiet(&[&"replay", &"--engine=interpreter", &save(folder.path(), &[wrong])?], "", 1)
}

fn damaged_code_gives_an_error_or_a_valid_module() -> Outcome {
    let (folder, mut random) = (tempdir()?, fastrand::Rng::with_seed(1));
    let mut cases = random.choose_multiple(fixture_cases(), 150);
    for (number, case) in cases.iter_mut().enumerate() {
        let program = random.choice(&mut case.stages).expect("a case has a stage");
        let mut code = program.code.to_vec();
        let [here, there] = [(); 2].map(|()| random.usize(..code.len()));
        match number % 3 {
            0 => code[here] ^= 1 << random.u8(..8),
            1 => code.as_chunks_mut::<8>().0.swap(here / 8, there / 8),
            _ => code.truncate(here),
        }
        program.code = code.into();
    }
    let output = folder.path().join("out");
    let run = heaviside!("compile", save(folder.path(), &cases)?, "-o", output, "--jobs", "1");
    assert!(run.status == Some(1) && !run.errors.contains("internal"), "{}", run.errors);
    let modules = Vec::from_iter(listing(&output)?.into_iter().filter(|it| it.ends_with(".spv")));
    assert!(modules.len() > 50);
    modules.iter().try_for_each(|name| validate(&output.join(name)))
}
