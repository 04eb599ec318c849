//! Hashes, listings, replacements and explanations.

use libtest_mimic::Trial;

use super::*;

pub fn trials() -> Vec<Trial> {
    trials![
        asm_makes_an_input_that_every_command_opens,
        asm_names_the_place_of_an_error_and_writes_nothing,
        only_takes_our_hash_and_those_of_yuzus_family,
        replace_runs_a_listing_and_reports_a_broken_one,
        info_names_the_instruction_behind_a_slow_path,
    ]
    .into()
}

/// The word after `before` in a text.
fn word_after(text: &str, before: &str) -> String {
    text.split_once(before)
        .expect(before)
        .1
        .chars()
        .take_while(char::is_ascii_alphanumeric)
        .collect()
}

fn asm_makes_an_input_that_every_command_opens() -> Outcome {
    let folder = tempdir()?;
    let [text, cases, out, cache] =
        ["a.sass", "a.jsonl", "out", "cache"].map(|it| folder.path().join(it));
    let original = fixture_path("emulators/yuzu/vulkan.bin");
    let listing = heaviside!("disasm", "--full", original).out;
    fs::write(&text, &listing)?;
    assert_eq!(heaviside!("asm", text, "-o", cases).status, Some(0));
    assert!(heaviside!("disasm", "--full", cases).out == listing);
    for run in [
        heaviside!("compile", cases, "-o", out),
        heaviside!("info", cases),
        heaviside!("ir", cases, "--phase", "final"),
        heaviside!("bench", cases, "--rounds", "1"),
        heaviside!("warm", cases, "--cache", cache),
    ] {
        assert_eq!((run.status, &*run.errors), (Some(0), ""));
    }
    Ok(())
}

fn asm_names_the_place_of_an_error_and_writes_nothing() -> Outcome {
    let folder = tempdir()?;
    let [text, cases] = ["a.sass", "a.jsonl"].map(|it| folder.path().join(it));
    fs::write(&text, ".program compute\r\n  MOV R0, \u{1b}[2J\r\n")?;
    let run = heaviside!("asm", text, "-o", cases);
    assert!(
        run.errors.contains("a.sass: line 2, column 11") && !run.errors.contains('\u{1b}'),
        "{}",
        run.errors
    );
    assert!(run.status == Some(2) && !cases.exists());
    assert!(heaviside!("asm", text, "-o", text).errors.contains("would overwrite"));
    Ok(())
}

fn only_takes_our_hash_and_those_of_yuzus_family() -> Outcome {
    let cache = fixture_path("emulators/yuzu/vulkan.bin");
    let info = heaviside!("info", cache).out;
    let (ours, theirs) = (word_after(&info, "hash: "), word_after(&info, "family "));
    let listing = heaviside!("disasm", cache, "--only", ours).out;
    let hashes = Vec::from_iter(listing.lines().filter_map(|it| it.strip_prefix("// hash ")));
    assert!(!hashes.is_empty() && hashes.iter().all(|it| *it == ours), "{hashes:?}");
    for other in [theirs, format!("0x{}", ours.to_uppercase()), ours[..8].to_owned()] {
        assert_eq!(heaviside!("disasm", cache, "--only", other).out, listing);
    }
    // yuzu has named each of its dumps PIPELINE_STAGE_PROGRAM.
    for dump in fixture_files("emulators/dumps/yuzu") {
        let name = dump.file_stem().expect("it has a name").to_string_lossy();
        let (pipeline, program) = (&name[..16], &name[20..]);
        assert!(
            heaviside!("info", cache, "--only", pipeline)
                .out
                .contains(&format!("family {program}")),
            "{name}"
        );
    }
    let run = heaviside!("disasm", cache, "--only", "0123456789abcdef");
    assert!(run.status == Some(2) && run.errors.contains("no name or hash"), "{}", run.errors);
    Ok(())
}

fn replace_runs_a_listing_and_reports_a_broken_one() -> Outcome {
    let (folder, mods) = (tempdir()?, tempdir()?);
    let case = Case { expect: vec![build::words(build::STORAGE, &[8])], ..named("store", STORE) };
    let cases = save(folder.path(), &[case])?;
    let listing = heaviside!("disasm", "--full", cases).out;
    let path = mods.path().join(word_after(&listing, ".program compute ") + ".sass");
    for (edit, status) in [("R2, 0x8", 0), ("R2, eight", 1)] {
        fs::write(&path, listing.replace("R2, 0x7", edit))?;
        let run = heaviside!("replay", cases, "--engine", "interpreter", "--replace", mods.path());
        assert_eq!(
            (run.status, run.errors.contains("is not used: line")),
            (Some(status), status == 1),
            "{}",
            run.errors
        );
    }
    Ok(())
}

fn info_names_the_instruction_behind_a_slow_path() -> Outcome {
    let folder = tempdir()?;
    let cases = save(folder.path(), &[named("raw", "MOV R0, c[0x3][0x0]; STG.E [R0], R0; EXIT")])?;
    let out = heaviside!("info", cases).out;
    assert!(out.contains("slow path: page table, as the address is not traced to a storage descriptor\n      at 0x0010: STG.E [R0], R0\n"), "{out}");
    Ok(())
}
