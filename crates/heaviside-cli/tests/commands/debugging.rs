//! `triage` and `reduce`.

use std::env;

use heaviside_case::Reader;
use heaviside_isa::header::{Header, ShaderType};
use heaviside_reduce::Size;
use heaviside_tests::{Stop, fixture_cases};
use libtest_mimic::Trial;

use super::*;

const HEAVISIDE: &str = env!("CARGO_BIN_EXE_heaviside");

pub fn trials() -> Vec<Trial> {
    trials![
        the_commands_of_the_manual_give_what_it_shows,
        reduce_shrinks_a_random_case_under_a_command,
        reduce_keeps_the_reason_of_a_refusal,
        reduce_keeps_the_complaint_of_the_validator,
        reduce_stops_a_command_that_hangs,
        reduce_outlives_a_draw_that_never_ends,
        reduce_says_why_it_cannot_start,
        triage_finds_nothing_in_a_sound_case,
        triage_and_reduce_find_the_phase_and_the_code_that_optimizing_changes,
    ]
    .into()
}

fn load(path: &Path) -> Outcome<Case> {
    Ok(Case::from_json(&fs::read(path)?)?)
}

fn path_with(folder: &Path) -> Outcome<std::ffi::OsString> {
    let usual = env::var_os("PATH").unwrap_or_default();
    Ok(env::join_paths([folder.to_owned()].into_iter().chain(env::split_paths(&usual)))?)
}

fn needs_lavapipe() -> Outcome {
    let is_lavapipe = device()?.name().contains("llvmpipe");
    is_lavapipe.then_some(()).ok_or(Stop::Ignored("this follows a fault of lavapipe's".into()))
}

fn the_commands_of_the_manual_give_what_it_shows() -> Outcome {
    needs_lavapipe()?;
    let folder = tempdir()?;
    fs::copy(fixture_path("captures/triangle.jsonl"), folder.path().join("triangle.jsonl"))?;
    let manual = include_str!("../../../../docs/debugging.md");
    let blocks = manual.split("```console").skip(1).flat_map(|it| it.split("```").next());
    let steps = Vec::from_iter(blocks.flat_map(|it| it.split("\n$ ").skip(1)));
    assert!(steps.len() >= 4);
    for step in steps {
        let step = step.replace("\n> ", " ");
        let (line, shown) = step.split_once('\n').unwrap_or((&step, ""));
        let mut shell = Command::new("sh");
        shell.args(["-c", line]).current_dir(&folder);
        let output = shell
            .env("PATH", path_with(Path::new(HEAVISIDE).parent().expect("it has one"))?)
            .output()?;
        let printed = String::from_utf8([output.stdout, output.stderr].concat())?;
        if printed.trim_end() != shown.trim_end() {
            return Err(Stop::WrongValue(format!("`{line}` prints\n{printed}")));
        }
    }
    Ok(())
}

fn reduce_shrinks_a_random_case_under_a_command() -> Outcome {
    // Each sign in this name means something to a shell.
    let folder = tempfile::Builder::new().prefix("it's $HOME; ").tempdir()?;
    let case = fixture_cases()
        .into_iter()
        .find(|it| it.name.starts_with("random/uam"))
        .expect("there is one");
    let (cases, out) = (save(folder.path(), &[case])?, folder.path().join("small.jsonl"));
    let mut reduce = command(&[
        &"reduce",
        &cases,
        &"--while",
        &format!("'{HEAVISIDE}' disasm {{}} | grep STG"),
        &"-o",
        &out,
    ]);
    let run = finish(reduce.env("TMPDIR", folder.path()), "")?;
    assert_eq!((run.status, &*run.errors), (Some(0), ""));
    assert_eq!(Size::of(&load(&out)?), Size { instructions: 2, data_words: 0 });
    assert!(heaviside!("disasm", out).out.contains("STG"));
    assert_eq!(listing(folder.path())?, ["my cases ü.jsonl", "small.jsonl"]);
    Ok(())
}

fn reduce_keeps_the_reason_of_a_refusal() -> Outcome {
    let folder = tempdir()?;
    let cases =
        save(folder.path(), &[named("trap", &format!("MOV R5, R6; BPT.TRAP 0x1; {STORE}"))])?;
    let out = folder.path().join("small.jsonl");
    assert_eq!(heaviside!("reduce", cases, "--refused", "-o", out).status, Some(0));
    assert_eq!(Size::of(&load(&out)?).instructions, 2);
    assert!(heaviside!("compile", out, "-o", folder.path()).errors.contains("BPT.TRAP"));
    Ok(())
}

/// No module is known to be invalid, so a stand-in for the validator objects to `OpBitCount`.
fn reduce_keeps_the_complaint_of_the_validator() -> Outcome {
    spirv_val(&heaviside_vulkan::translate(&mut Default::default(), &named("sound", STORE))?[0])?;
    let folder = tempdir()?;
    let code = STORE.replace(
        "MOV32I R2, 7",
        "MOV R2, c[0x3][0x0]; IADD R2, R2, R2; POPC R2, R2; BFE R2, R2, 0x101",
    );
    let (cases, out) =
        (save(folder.path(), &[named("count", &code)])?, folder.path().join("small.jsonl"));
    let reduce = || command(&[&"reduce", &cases, &"--invalid", &"-o", &out]);
    assert!(finish(&mut reduce(), "")?.errors.contains("spirv-val accepts its modules"));

    let script = "printf '#!/bin/sh\\n! od -An -v -tx4 | grep -q 000400cd\\n' > spirv-val; chmod +x spirv-val";
    assert!(Command::new("sh").args(["-c", script]).current_dir(&folder).status()?.success());
    let run = finish(reduce().env("PATH", path_with(folder.path())?), "")?;
    assert_eq!((run.status, &*run.errors), (Some(0), ""));
    let listing = heaviside!("disasm", out).out;
    assert!(
        listing.contains("POPC") && !listing.contains("BFE") && !listing.contains("IADD"),
        "{listing}"
    );
    Ok(())
}

fn reduce_stops_a_command_that_hangs() -> Outcome {
    let folder = tempdir()?;
    let (cases, out) = (
        save(folder.path(), &[named("two", "POPC R0, R1; EXIT")])?,
        folder.path().join("small.jsonl"),
    );
    let test = format!("'{HEAVISIDE}' disasm {{}} | grep POPC || sleep 600 | cat");
    assert_eq!(
        heaviside!("reduce", cases, "--while", test, "--timeout", "2", "-o", out).status,
        Some(0)
    );
    assert!(heaviside!("disasm", out).out.contains("POPC"));
    Ok(())
}

/// Without its `IADD`, the loop hangs the driver.
fn reduce_outlives_a_draw_that_never_ends() -> Outcome {
    needs_lavapipe()?;
    let (folder, mut case) = (
        tempdir()?,
        Reader::open(fixture_path("captures/triangle.jsonl"))?.next().expect("it has one")?,
    );
    let code = "FSETP.NE.AND P0, PT, RZ, c[0x3][0x0], PT
                again: IADD R0, R0, 0x1; ISETP.LT.AND P1, PT, R0, c[0x3][0x0], PT; @P1 BRA again
                @P0 I2F.F32.S32 R0, R0; EXIT";
    let header = Header::builder(ShaderType::Fragment).color_mask(0x1).build();
    case.stages[1].code = build::program(Some(header), code).code;
    case.draw.as_mut().expect("it draws").alpha_test = None;
    let (cases, out) = (save(folder.path(), &[case])?, folder.path().join("small.jsonl"));
    let run = heaviside!("reduce", cases, "--against", "exact", "-o", out);
    assert_eq!((run.status, &*run.errors), (Some(0), ""));
    assert!(!heaviside!("disasm", out).out.contains("ISETP"));
    Ok(())
}

fn reduce_says_why_it_cannot_start() -> Outcome {
    let folder = tempdir()?;
    let cases = save(folder.path(), &[named("one", STORE), named("two", STORE)])?;
    let (out, before) = (folder.path().join("small.jsonl"), fs::read(&cases)?);
    for (run, reason) in [
        (heaviside!("reduce", cases, "--refused", "-o", out), "choose one with --only"),
        (heaviside!("reduce", cases, "--only", "one", "--refused", "-o", out), "is not refused"),
        (heaviside!("reduce", cases, "--only", "one", "--while", "true", "-o", out), "has no {}"),
        (
            heaviside!(
                "reduce",
                cases,
                "--only",
                "one",
                "--while",
                "echo no {} >&2; exit 3",
                "-o",
                out
            ),
            "status: 3: no /",
        ),
        (
            heaviside!("reduce", cases, "--only", "one", "--while", "true {}", "-o", cases),
            "would overwrite",
        ),
        (
            heaviside!("reduce", cases, "--only", "one", "--while", "true {}", "-o", folder.path()),
            "not a plain file",
        ),
        (heaviside!("reduce", cases, "-o", out), "--against"),
    ] {
        assert!(run.status == Some(2) && run.errors.contains(reason), "{}", run.errors);
    }
    assert!(!out.exists() && fs::read(&cases)? == before);
    Ok(())
}

fn triage_finds_nothing_in_a_sound_case() -> Outcome {
    device()?;
    let folder = tempdir()?;
    let run = heaviside!("triage", save(folder.path(), &[named("store", STORE)])?);
    assert_eq!((run.status, run.out.lines().count()), (Some(0), 2), "{}", run.out);
    assert!(run.out.starts_with("store\n  same    interpreter, no-opt, "), "{}", run.out);
    Ok(())
}

/// The guest leaves its buffer, which tracking assumes that it does not. The address goes through local
/// memory, so it is only tracked once that is promoted.
fn triage_and_reduce_find_the_phase_and_the_code_that_optimizing_changes() -> Outcome {
    device()?;
    let code =
        "MOV R4, c[0x0][0x310]; MOV R5, c[0x0][0x314]; STL.64 [0x0], R4; MOV32I R2, 7; POPC R3, R2
                LDL.64 R0, [0x0]; STG.E [R0+0x100000], R2; EXIT";
    let (folder, mut case) = (tempdir()?, named("stray", code));
    let (address, data) = (build::STORAGE_ADDRESS + 0x10_0000, vec![0; 4].into());
    case.memory.push(heaviside_case::MemoryRange { address, data });
    case.expect.push(build::words(heaviside_case::Place::Memory(address), &[7]));
    let (cases, out) = (save(folder.path(), &[case])?, folder.path().join("small.jsonl"));
    let run = heaviside!("triage", cases);
    for line in [
        "  wrong   memory:0x100100000+0: 0x00000000, expected 0x00000007",
        "  changes interpreter: 1 of 1 words of memory:0x100100000; at 0x0, 0x0 becomes 0x7",
        "          that is the expected result",
        "          the first phase whose optimizing changes the result is promote-locals",
    ] {
        assert!(run.status == Some(1) && run.out.lines().any(|it| it == line), "{}", run.out);
    }
    for (way, needs_locals) in [("no-opt", true), ("interpreter", false)] {
        assert_eq!(heaviside!("reduce", cases, "--against", way, "-o", out).status, Some(0));
        let listing = heaviside!("disasm", out).out;
        assert!(
            !listing.contains("POPC") && (listing.contains("STL") || !needs_locals),
            "{listing}"
        );
        assert!(heaviside!("triage", out).out.contains(&format!("changes {way}")));
    }
    Ok(())
}
