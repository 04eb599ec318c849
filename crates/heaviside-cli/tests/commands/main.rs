//! The commands, as a user runs them.

use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use heaviside::{Reflection, Shader};
use heaviside_case::{Case, Read};
use heaviside_tests::{
    Outcome, build, device, fixture_files, fixture_path, run_trials, spirv_val, trials,
};
use serde_json::{Value, json};
use tempfile::tempdir;

/// Stores 7 in the first word of the storage buffer.
const STORE: &str =
    "MOV R0, c[0x0][0x310]; MOV R1, c[0x0][0x314]; MOV32I R2, 7; STG.E [R0], R2; EXIT";

fn main() {
    let plain = trials![
        compile_writes_a_valid_module_and_its_reflection_for_each_dksh,
        compile_takes_ir_text,
        compile_goes_on_past_a_shader_that_fails,
        compile_goes_on_past_unreadable_input,
        compile_gives_the_same_files_on_any_number_of_threads,
        bad_usage_names_what_is_accepted,
        disasm_stops_at_the_end_marker,
        ir_prints_the_phase_that_is_asked_for,
        bench_counts_distinct_stages_and_fails_with_one,
        replay_answers_each_request,
        replay_checks_a_file,
        replay_times_each_case,
        fast_precision_leaves_vertex_stages_as_they_are,
        replay_saves_pictures,
    ];
    run_trials(
        plain
            .into_iter()
            .chain(bad_input::trials())
            .chain(inspecting::trials())
            .chain(debugging::trials()),
    )
}

struct Finished {
    status: Option<i32>,
    out: String,
    errors: String,
}

fn command(arguments: &[&dyn AsRef<OsStr>]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_heaviside"));
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn finish(command: &mut Command, input: &str) -> Outcome<Finished> {
    let mut child = command.spawn()?;
    child.stdin.take().expect("it is piped").write_all(input.as_bytes())?;
    let output = child.wait_with_output()?;
    let (out, errors) = (String::from_utf8(output.stdout)?, String::from_utf8(output.stderr)?);
    Ok(Finished { status: output.status.code(), out, errors })
}

macro_rules! heaviside {
    ($($argument:expr),*) => {
        finish(&mut command(&[$(&$argument),*]), "")?
    };
}

// After the macro, which they use.
mod bad_input;
mod debugging;
mod inspecting;

fn named(name: &str, assembly: &str) -> Case {
    Case { name: name.to_owned(), ..build::compute(assembly, &[0]) }
}

fn undecodable(name: &str) -> Case {
    named(name, ".raw 0xffffffffffffffff; EXIT")
}

fn save(folder: &Path, cases: &[Case]) -> Outcome<PathBuf> {
    let path = folder.join("my cases ü.jsonl");
    fs::write(&path, cases.iter().map(|case| format!("{}\n", json!(case))).collect::<String>())?;
    Ok(path)
}

fn listing(folder: &Path) -> Outcome<Vec<String>> {
    let names =
        folder.read_dir()?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
    let mut names = names.collect::<Outcome<Vec<_>>>()?;
    names.sort();
    Ok(names)
}

/// Checks a module that `compile` wrote.
fn validate(path: &Path) -> Outcome {
    let reflection = serde_json::from_slice(&fs::read(path.with_extension("json"))?)?;
    let words = fs::read(path)?.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    spirv_val(&Shader::from_parts(words, reflection, Default::default()))
}

fn compile_writes_a_valid_module_and_its_reflection_for_each_dksh() -> Outcome {
    let folder = tempdir()?;
    for module in fixture_files("dksh") {
        let run = heaviside!("compile", module, "-o", folder.path());
        assert_eq!(
            (run.status, &*run.out),
            (Some(0), "1 translated, 0 failed\n"),
            "{}",
            run.errors
        );
        let stage = module.file_stem().expect("it has a name").to_string_lossy();
        let read = |extension| fs::read(folder.path().join(format!("{stage}.{stage}.{extension}")));
        let reflection: Reflection = serde_json::from_slice(&read("json")?)?;
        assert_eq!(reflection.stage.name(), stage);
        validate(&folder.path().join(format!("{stage}.{stage}.spv")))?;
    }
    Ok(())
}

fn compile_takes_ir_text() -> Outcome {
    let folder = tempdir()?;
    let [good, bad] = ["helper.ir", "bad.ir"].map(|name| folder.path().join(name));
    let cases = save(folder.path(), &[named("store", STORE)])?;
    fs::write(&good, heaviside!("ir", cases, "--phase", "final").out)?;
    fs::write(&bad, ".stage compute\nnonsense")?;

    let run =
        heaviside!("compile", "--ir", bad, good, cases, "-o", folder.path(), "--only", "^[bh]");
    assert_eq!((run.status, &*run.out), (Some(2), "1 translated, 0 failed\n"), "{}", run.errors);
    assert!(run.errors.contains("bad.ir") && run.errors.contains("line 2"), "{}", run.errors);
    let reflection: Reflection =
        serde_json::from_slice(&fs::read(folder.path().join("helper.compute.json"))?)?;
    assert_eq!(reflection.storage_buffers.len(), 1);
    fs::write(&bad, "")?;
    assert!(heaviside!("compile", "--ir", bad, "-o", folder.path()).errors.contains("is empty"));
    Ok(())
}

fn compile_goes_on_past_a_shader_that_fails() -> Outcome {
    let (folder, output) = (tempdir()?, tempdir()?);
    let cases = save(folder.path(), &[undecodable("bad"), named("good", STORE)])?;
    let run = heaviside!("compile", cases, "-o", output.path());
    assert_eq!((run.status, &*run.out), (Some(1), "1 translated, 1 failed\n"));
    assert!(run.errors.contains("bad: compute stage"), "{}", run.errors);
    assert!(run.errors.contains("0x0008: 0xffffffffffffffff"), "{}", run.errors);
    assert_eq!(listing(output.path())?, ["good.compute.json", "good.compute.spv"]);
    Ok(())
}

fn compile_goes_on_past_unreadable_input() -> Outcome {
    let folder = tempdir()?;
    let path = |name: &str| folder.path().join(name);
    fs::write(path("cases"), format!("{{}}\n{}\n", json!(named("good", STORE))))?;
    fs::write(path("cut"), &fs::read(fixture_path("dksh/vertex.dksh"))?[..300])?;
    fs::write(path("text"), "hello")?;
    let run = heaviside!(
        "compile",
        path("absent"),
        path("text"),
        path("cut"),
        path("cases"),
        "-o",
        path("out")
    );
    assert_eq!((run.status, &*run.out), (Some(2), "1 translated, 0 failed\n"));
    for cause in
        ["absent: ", "text: neither", "cut: the .dksh module is cut", "cases:1: missing field"]
    {
        assert!(run.errors.contains(cause), "{}", run.errors);
    }
    Ok(())
}

fn compile_gives_the_same_files_on_any_number_of_threads() -> Outcome {
    let files = |jobs: &str| -> Outcome<Vec<_>> {
        let (cases, folder) = (fixture_path("cases/patterns.jsonl.gz"), tempdir()?);
        let run = heaviside!("compile", cases, cases, "-o", folder.path(), "--jobs", jobs);
        assert_eq!(run.status, Some(0), "{}", run.errors);
        let names = listing(folder.path())?.into_iter();
        names.map(|name| Ok((fs::read(folder.path().join(&name))?, name))).collect()
    };
    assert!(files("1")? == files("4")?);
    Ok(())
}

fn bad_usage_names_what_is_accepted() -> Outcome {
    let module = fixture_path("dksh/compute.dksh");
    for (flag, accepted) in
        [("--without", "float64"), ("--quirk", "late-demote"), ("--phase", "lift")]
    {
        let run = heaviside!("ir", module, flag, "nonsense");
        assert_eq!(run.status, Some(2));
        assert!(run.errors.contains(accepted), "{}", run.errors);
    }
    let run = heaviside!("disasm", module, "--only", "nonsense");
    assert_eq!(
        (run.status, &*run.errors),
        (Some(2), "error: no name in the input matches `nonsense`\n")
    );
    Ok(())
}

fn disasm_stops_at_the_end_marker() -> Outcome {
    let folder = tempdir()?;
    let cases = save(folder.path(), &[named("short", "EXIT; end: BRA end; MOV R0, R1")])?;
    let expected = "// short: compute\n// hash 1ecbfd016b584fa9\n/*0008*/       EXIT;\n/*0010*/       BRA 0x10;\n\n";
    assert_eq!(heaviside!("disasm", cases).out, expected);
    let padded = fixture_path("emulators/dumps/ryujinx/Dumps01/Code/Shader0001.bin");
    assert!(heaviside!("disasm", padded).out.ends_with("EXIT;\n\n"));
    Ok(())
}

fn ir_prints_the_phase_that_is_asked_for() -> Outcome {
    let run = heaviside!("ir", fixture_path("dksh/vertex.dksh"), "--phase", "lift");
    assert!(run.out.starts_with("; vertex: vertex, after lift\n.stage vertex"), "{}", run.out);
    assert_eq!(run.out.matches(".stage").count(), 1);
    Ok(())
}

fn bench_counts_distinct_stages_and_fails_with_one() -> Outcome {
    let folder = tempdir()?;
    let cases = [named("a", STORE), named("b", STORE), named("c", "EXIT"), undecodable("d")];
    let cases = save(folder.path(), &cases)?;
    let run = heaviside!("bench", cases, "--rounds", "2", "--only", "[abc]");
    assert!(run.out.starts_with("2 stages, 6 guest instructions, 2 rounds\n"), "{}", run.out);
    assert!(
        ["p50", "p99", "lift", "write"].iter().all(|part| run.out.contains(part)),
        "{}",
        run.out
    );
    assert_eq!(heaviside!("bench", cases).status, Some(1));
    Ok(())
}

fn replay_answers_each_request() -> Outcome {
    device()?;
    let mut good = named("good", STORE);
    good.read.push(Read { from: build::STORAGE, offset: 0, length: 4 });
    let requests =
        format!("{}\n{{\"name\": \"empty\"}}\n{}\n", json!(undecodable("bad")), json!(good));
    let run = finish(&mut command(&[&"replay"]), &requests)?;
    let replies: Vec<Value> =
        run.out.lines().map(serde_json::from_str).collect::<Result<_, _>>()?;
    let names: Vec<_> = replies.iter().map(|reply| &reply["name"]).collect();
    assert_eq!(names, ["bad", "empty", "good"]);
    assert!(replies[..2].iter().all(|reply| reply["error"].is_string()));
    assert_eq!(replies[2]["read"], json!(["07000000"]));
    assert!(replies[2]["spirv"][0].as_str().is_some_and(|module| module.starts_with("03022307")));
    Ok(())
}

fn replay_checks_a_file() -> Outcome {
    device()?;
    let expecting = |name, word| Case {
        expect: vec![build::words(build::STORAGE, &[word])],
        ..named(name, STORE)
    };
    let folder = tempdir()?;
    let cases = save(folder.path(), &[expecting("eight", 8), expecting("seven", 7)])?;
    let run = heaviside!("replay", cases);
    let report = "wrong   eight: memory:0x100000000+0: 0x00000007, expected 0x00000008\n1 passed, 1 failed\n";
    assert_eq!((run.status, &*run.out), (Some(1), report));
    let run = heaviside!("replay", cases, "--only", "^s", "--host", "baseline", "--specialize");
    assert_eq!((run.status, &*run.out), (Some(0), "1 passed, 0 failed\n"));
    Ok(())
}

fn replay_times_each_case() -> Outcome {
    device()?;
    let cases = fixture_path("cases/scenes.jsonl.gz");
    let gpu_time = |size: &str| -> Outcome<f64> {
        let run = heaviside!("replay", cases, "--only", "toon/showcase", "--time", "--size", size);
        assert_eq!(run.status, Some(0), "{}", run.out);
        let row =
            run.out.lines().find(|line| line.ends_with("scenes/toon/showcase")).expect("a row");
        let times: Vec<f64> = row.split_whitespace().map_while(|cell| cell.parse().ok()).collect();
        assert!(times.len() == 3 && times.iter().all(|&time| time > 0.0), "{row}");
        Ok(times[2])
    };
    assert!(gpu_time("1024x1024")? > gpu_time("8x8")?);
    let run = heaviside!("replay", cases, "--time", "--size", "1080p");
    assert!(run.status == Some(2) && run.errors.contains("such as 1920x1080"), "{}", run.errors);
    Ok(())
}

fn fast_precision_leaves_vertex_stages_as_they_are() -> Outcome {
    let (cases, folder) = (fixture_path("cases/scenes.jsonl.gz"), tempdir()?);
    let modules = |precision: &str| -> Outcome<[Vec<u8>; 2]> {
        let out = folder.path().join(precision);
        let run = heaviside!(
            "compile",
            cases,
            "--only",
            "toon/showcase",
            "--precision",
            precision,
            "-o",
            out
        );
        assert_eq!(run.status, Some(0), "{}", run.errors);
        let read = |stage| fs::read(out.join(format!("scenes.toon.showcase.{stage}.spv")));
        Ok([read("vertex")?, read("fragment")?])
    };
    let (native, fast) = (modules("native")?, modules("fast")?);
    assert!(native[0] == fast[0] && native[1] != fast[1]);
    Ok(())
}

fn replay_saves_pictures() -> Outcome {
    device()?;
    let (cases, folder) = (fixture_path("cases/scenes.jsonl.gz"), tempdir()?);
    let run = heaviside!("replay", cases, "--only", "toon/showcase", "--png", folder.path());
    assert_eq!(run.status, Some(0), "{}", run.out);
    let file = fs::read(folder.path().join("scenes.toon.showcase.0.png"))?;
    let mut picture = png::Decoder::new(std::io::Cursor::new(file)).read_info()?;
    assert_eq!(picture.info().size(), (96, 96));
    let mut pixels = vec![0; 96 * 96 * 3];
    picture.next_frame(&mut pixels)?;
    assert!(pixels.chunks(3).any(|pixel| pixel != &pixels[..3]), "the picture is blank");
    Ok(())
}
