//! Files as players have and share them.

use std::cell::Cell;
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;
use heaviside::{CodePart, Environment, Stage, Switch, Translator};
use heaviside_cache::{Batch, Cache};
use heaviside_import::{Item, Pipeline, Search, Supplement};
use heaviside_tests::{Outcome, fixture_cases, fixture_files, fixture_path, trials};
use libtest_mimic::Trial;
use serde_json::json;
use tempfile::tempdir;
use zip::write::SimpleFileOptions;

use crate::{Words, heaviside, report};

pub fn trials() -> Vec<Trial> {
    Vec::from(trials![
        each_sample_gives_its_pipelines,
        edens_state_reaches_the_right_stages,
        edens_dumps_have_the_stage_in_their_names,
        ordinary_files_are_no_dumps,
        a_heap_gives_every_program_and_tells_what_is_left,
        an_archive_gives_what_its_folder_does,
        a_wrong_file_gets_one_message,
        an_archive_is_limited,
        names_stay_text_in_every_command,
        a_hit_among_look_alikes_reads_its_code_at_most_twice,
    ])
}

fn import(path: &Path) -> Outcome<Vec<Pipeline>> {
    let mut pipelines = Vec::new();
    for found in Search::new(path, &Supplement::default()) {
        if let Item::Pipeline(pipeline) = found.item? {
            pipelines.push(pipeline);
        }
    }
    Ok(pipelines)
}

fn sample(name: &str) -> Outcome<Vec<Pipeline>> {
    import(&fixture_path(&format!("players/{name}")))
}

/// The exit status, the count of pipelines, and the messages that are more than notes.
fn info(path: &Path) -> Outcome<(Option<i32>, u64, Vec<String>)> {
    let (status, totals, messages) = report(&[&"info", &path, &"--json", &"--workgroup", &"1"])?;
    let messages = messages.lines().filter(|line| !line.starts_with("note:")).map(str::to_owned);
    Ok((status, totals["pipelines"].as_u64().unwrap_or(0), messages.collect()))
}

fn each_sample_gives_its_pipelines() -> Outcome {
    for (name, count) in [
        ("citron", 40),
        ("ruzu", 2),
        ("with-a-screenshot", 1),
        ("shared.zip", 80),
        ("shared.tar.gz", 80),
    ] {
        assert_eq!(
            info(&fixture_path(&format!("players/{name}")))?,
            (Some(0), count, vec![]),
            "{name}"
        );
    }
    let keys =
        |pipelines: Vec<Pipeline>| pipelines.into_iter().map(|it| it.key.map(|key| key.bytes));
    assert!(keys(sample("citron")?).eq(keys(import(&fixture_path("emulators/yuzu/vulkan.bin"))?)));
    Ok(())
}

fn edens_state_reaches_the_right_stages() -> Outcome {
    const DECORATE: u32 = 4 << 16 | 71;
    const INDEX: u32 = 32;
    let (stage, fragment) = sample("eden-dual-source")?.remove(0).stages.remove(1);
    let module = Translator::default().translate(stage, &*fragment)?;
    assert!(module.spirv().windows(4).any(|it| matches!(it, [DECORATE, _, INDEX, 1])));

    let pipelines = sample("eden-viewport-off")?;
    let lasts = pipelines.iter().map(|pipeline| &pipeline.stages[pipeline.stages.len() - 2]);
    let mut lasts =
        Vec::from_iter(lasts.map(|(stage, it)| (*stage, it.switch(Switch::ViewportTransformOff))));
    lasts.sort();
    assert_eq!(lasts, [(Stage::Vertex, true), (Stage::Geometry, true)]);
    Ok(())
}

fn edens_dumps_have_the_stage_in_their_names() -> Outcome {
    let stages =
        |pipelines: Vec<Pipeline>| Vec::from_iter(pipelines.iter().map(|it| it.stages[0].0));
    assert_eq!(stages(sample("eden-dumps")?), [Stage::Compute, Stage::Fragment]);
    let (folder, dump) = (tempdir()?, &fixture_files("players/eden-dumps")[1]);
    for (number, name) in ["va", "vs", "tc", "te", "gs"].into_iter().enumerate() {
        fs::copy(dump, folder.path().join(format!("0100000000010000_{number:016x}_{name}.ash")))?;
    }
    assert_eq!(stages(import(folder.path())?), [&[Stage::Vertex], &Stage::ALL[..4]].concat());
    Ok(())
}

fn ordinary_files_are_no_dumps() -> Outcome {
    let (folder, mut random) = (tempdir()?, fastrand::Rng::with_seed(1));
    let vertex = fs::read(fixture_path("emulators/dumps/ryujinx/Dumps01/Full/Shader0001.bin"))?;
    for number in 0..600 {
        let noise = Vec::from_iter((0..4096).map(|_| random.u8(..)));
        let bytes = match number % 4 {
            0 => noise,
            // As in a picture of one colour, or a header before its padding.
            1 => noise[..8].repeat(512),
            2 => [&noise[..16], &[0; 512]].concat(),
            _ => [&vertex[..96], &noise].concat(),
        };
        fs::write(folder.path().join(format!("Shader notes {number}.bin")), bytes)?;
    }
    fs::write(
        folder.path().join("._0_FS_0.ash"),
        [&b"\0\x05\x16\x07\0\x02\0\0"[..], &vertex[88..]].concat(),
    )?;
    fs::write(folder.path().join("renamed"), vertex)?;
    assert_eq!(Vec::from_iter(import(folder.path())?.into_iter().map(|it| it.name)), ["renamed"]);
    Ok(())
}

fn a_heap_gives_every_program_and_tells_what_is_left() -> Outcome {
    let cases = fixture_cases().into_iter().filter(|case| case.name.starts_with("scenes/"));
    let (compute, graphics): (Vec<_>, Vec<_>) =
        cases.flat_map(|case| case.stages).partition(|it| it.stage == Stage::Compute);
    let (folder, graphics) = (tempdir()?, &graphics[..34]);
    let path = folder.path().join("heap");
    for prefix in [&[0xa5; 0x30][..], &[0; 0x30], &[]] {
        let heap = Vec::from_iter(graphics.iter().flat_map(|it| [prefix, &it.code].concat()));
        fs::write(&path, &heap)?;
        let pipelines = import(&path)?;
        assert_eq!(info(&path)?, (Some(0), 34, vec![]));
        for (number, (pipeline, program)) in pipelines.iter().zip(graphics).enumerate() {
            let (stage, found) = &pipeline.stages[0];
            assert_eq!((&pipeline.name, *stage), (&format!("heap/{number}"), program.stage));
            assert!(found.code(CodePart::Main, 0).starts_with(&program.code));
        }
        fs::write(&path, [&heap[..], &compute[0].code].concat())?;
        let (status, count, messages) = info(&path)?;
        assert!(
            (status, count, messages.len()) == (Some(0), 34, 1)
                && messages[0].contains("are not read")
        );
    }
    Ok(())
}

type Members = [(String, Vec<u8>)];

fn zip(members: &Members) -> Outcome<Vec<u8>> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in members {
        archive.start_file(name, SimpleFileOptions::default())?;
        archive.write_all(bytes)?;
    }
    Ok(archive.finish()?.into_inner())
}

fn tar_header(bytes: u64) -> tar::Header {
    let mut header = tar::Header::new_gnu();
    header.set_size(bytes);
    header
}

fn tar(members: &Members) -> Outcome<Vec<u8>> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, bytes) in members {
        archive.append_data(&mut tar_header(bytes.len() as u64), name, &bytes[..])?;
    }
    Ok(archive.into_inner()?)
}

fn gzip(bytes: &[u8]) -> Outcome<Vec<u8>> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes)?;
    Ok(encoder.finish()?)
}

fn members(folders: &[&str]) -> Outcome<Vec<(String, Vec<u8>)>> {
    let paths = folders.iter().flat_map(|it| fixture_files(it)).filter(|path| path.is_file());
    let name = |path: &Path| path.strip_prefix(fixture_path("")).map(|it| it.display().to_string());
    paths.map(|path| Ok((name(&path)?, fs::read(path)?))).collect()
}

fn an_archive_gives_what_its_folder_does() -> Outcome {
    let dumps = ["Code", "Full"].map(|it| format!("emulators/dumps/ryujinx/Dumps01/{it}"));
    let mut members =
        members(&["dksh", "recordings/version-1-whole", "players/ruzu", &dumps[0], &dumps[1]])?;
    members.push(("cases.jsonl".into(), fs::read(fixture_path("cases/example.jsonl"))?));
    let from_windows =
        Vec::from_iter(members.iter().map(|(name, it)| (name.replace('/', "\\"), it.clone())));
    for archive in [zip(&members)?, zip(&from_windows)?, tar(&members)?, gzip(&tar(&members)?)?] {
        let folder = tempdir()?;
        let path = folder.path().join("shared.zip");
        fs::write(&path, archive)?;
        for input in [&path, folder.path()] {
            assert_eq!(info(input)?, (Some(0), 6 + 5 + 2 + 8 + 2, vec![]));
        }
        assert_eq!(folder.path().read_dir()?.count(), 1);
    }
    Ok(())
}

fn a_wrong_file_gets_one_message() -> Outcome {
    let (folder, ruzu) = (tempdir()?, members(&["players/ruzu"])?);
    let (whole, case) =
        (fs::read(fixture_path("players/shared.tar.gz"))?, json!(fixture_cases()[0]));
    let mut ryujinx = members(&["emulators/ryujinx"])?;
    ryujinx[0].1.fill(0xff);
    for (bytes, cause) in [
        (
            [&b"7z\xbc\xaf\x27\x1c"[..], &[0; 32]].concat(),
            "this 7z archive cannot be read as it is: unpack it",
        ),
        ([&b"Rar!\x1a\x07\x01\0"[..], &[0; 32]].concat(), "this RAR archive"),
        ([&b"\xfd7zXZ\0"[..], &[0; 32]].concat(), "this xz archive"),
        (gzip(&ruzu[0].1)?, "this gzip archive"),
        (gzip(&b"some\ntext\n".repeat(900))?, "none of its 1800 lines is a case"),
        (format!("{case:#}").into(), "one JSON object on each line"),
        (b"{\"name\": \"a line of a log\"}\n".repeat(900), "none of its 900 lines is a case"),
        (zip(&ruzu)?[..500].to_vec(), "the archive cannot be read"),
        (whole[..whole.len() / 4].to_vec(), "the archive cannot be read"),
        (zip(&ryujinx)?, "40 pipelines cannot be read"),
    ] {
        let path = folder.path().join("file");
        fs::write(&path, bytes)?;
        let (status, _, messages) = info(&path)?;
        assert!(
            status == Some(2) && messages.len() == 1 && messages[0].contains(cause),
            "{messages:?}"
        );
    }
    let inner = ["a.zip", "b.zip"].map(|name| Ok((name.to_owned(), zip(&ruzu)?)));
    let nested =
        inner.into_iter().chain(ruzu.iter().cloned().map(Ok)).collect::<Outcome<Vec<_>>>()?;
    fs::write(folder.path().join("file"), zip(&nested)?)?;
    let (status, count, messages) = info(&folder.path().join("file"))?;
    assert!(
        (status, count, messages.len()) == (Some(0), 2, 1) && messages[0].contains("unpack them")
    );
    Ok(())
}

fn an_archive_is_limited() -> Outcome {
    let folder = tempdir()?;
    let path = folder.path().join("file");
    // The rest of such a file is a hole.
    let declaring = |name: &str, kind: tar::EntryType, bytes: u64| -> Outcome {
        let mut header = tar_header(bytes);
        header.set_entry_type(kind);
        tar::Builder::new(File::create(&path)?).append_data(&mut header, name, &[][..])?;
        Ok(File::options().write(true).open(&path)?.set_len(bytes + 2048)?)
    };
    for (name, kind, bytes, cause) in [
        ("film", tar::EntryType::Regular, (4 << 30) + 1, "unpacks to more than 4 GiB"),
        ("guest.data", tar::EntryType::Regular, 256 << 20, "needs more than 256 MiB of memory"),
        ("name", tar::EntryType::GNULongName, 1 << 30, "larger than it says"),
    ] {
        declaring(name, kind, bytes)?;
        let (status, _, messages) = info(&path)?;
        assert!(
            status == Some(2) && messages.len() == 1 && messages[0].contains(cause),
            "{messages:?}"
        );
    }
    let member = tar(&[("empty".into(), Vec::new())])?;
    for (count, cause) in [(100_000, "holds no shaders"), (100_001, "more than 100000 members")] {
        fs::write(&path, member[..512].repeat(count))?;
        assert!(info(&path)?.2[0].contains(cause));
    }
    Ok(())
}

fn names_stay_text_in_every_command() -> Outcome {
    let (folder, out) = (tempdir()?, tempdir()?);
    let name = if cfg!(unix) { "a\x1b[31m\nforged\u{9b}\u{202e}" } else { "a\u{9b}\u{202e}" };
    let named = |folder: &Path, extension| folder.join(format!("{name}.{extension}"));
    fs::copy(fixture_path("dksh/vertex.dksh"), named(folder.path(), "dksh"))?;
    fs::write(named(folder.path(), "cut"), "DKSH")?;
    let cases = fs::read_to_string(fixture_path("players/control-characters.jsonl"))?;
    let mut failing: serde_json::Value = serde_json::from_str(cases.lines().next().unwrap_or(""))?;
    failing["stages"][0]["code"] = "ff".repeat(32).into();
    let (file, cache) = (named(folder.path(), "jsonl"), out.path().join("cache"));
    fs::write(&file, format!("{cases}{failing}\n{{}}\n"))?;
    fs::write(
        named(out.path(), "spv"),
        [0x0723_0203u32, 0x1_0300, 0, 1, 0].map(u32::to_le_bytes).concat(),
    )?;

    let (input, out) = (folder.path(), out.path());
    let commands: [&Words; _] = [
        &[&"diff", &input, &out],
        &[&"disasm", &input],
        &[&"ir", &input],
        &[&"info", &input],
        &[&"info", &input, &"--graph"],
        &[&"bench", &input],
        &[&"compile", &input, &"-o", &out],
        &[&"warm", &input, &"--cache", &cache],
        &[&"warm", &input, &"--cache", &cache, &"--json"],
        &[&"cache", &"stats", &file],
        &[&"replay", &file, &"--engine", &"interpreter"],
    ];
    for command in commands {
        let output = heaviside(command).output()?;
        let text = String::from_utf8([output.stdout, output.stderr].concat())?;
        let acts = |it: char| it.is_control() && !matches!(it, '\n' | '\t') || it == '\u{202e}';
        assert!(text.contains("202e") && !text.contains(acts), "{text:?}");
        assert!(
            !text.lines().any(|it| it.starts_with("forged") || it.starts_with("wrong   forged"))
        );
    }
    let ir = heaviside(&[&"ir", &fixture_path("players/name-into-ir.jsonl"), &"--phase", &"final"])
        .output()?;
    let module: heaviside::ir::Module = String::from_utf8(ir.stdout)?.parse()?;
    assert!(
        !module.to_string().contains("7, 7, 7") && !module.to_string().contains("shared_words 5")
    );
    Ok(())
}

/// Gives its code in small pages, and counts the bytes.
struct Counting<'a>(&'a dyn Environment, Cell<usize>);

impl Environment for Counting<'_> {
    fn code(&self, part: CodePart, offset: u32) -> &[u8] {
        let code = self.0.code(part, offset);
        let page = &code[..code.len().min(64)];
        self.1.update(|bytes| bytes + page.len());
        page
    }

    fn fallback(&self) -> Option<&dyn Environment> {
        Some(self.0)
    }
}

fn a_hit_among_look_alikes_reads_its_code_at_most_twice() -> Outcome {
    let (folder, mut translator, mut batch) = (tempdir()?, Translator::default(), Batch::default());
    let cases = heaviside_case::Reader::open(fixture_path("players/shared-prologue.jsonl.gz"))?;
    let cases = cases.take(300).collect::<Result<Vec<_>, _>>()?;
    let guests = Vec::from_iter(cases.iter().flat_map(|case| case.environments()));
    let cache = Cache::open(&folder)?;
    for guest in &guests {
        cache.prepare(&mut translator, [(Stage::Compute, guest as _)], &mut batch).shaders?;
    }
    cache.commit(&mut batch)?;
    for guest in &guests {
        let counting = Counting(guest, Cell::new(0));
        let shader = cache.get(&translator, Stage::Compute, &counting).expect("it is cached");
        // Once for the ends of shorter programs, once for its hash, and the start again.
        assert!(counting.1.get() <= 2 * shader.reflection().code.main_bytes as usize + 2048);
    }
    Ok(())
}
