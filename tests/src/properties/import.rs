//! The files of other emulators and of guest toolchains.

use std::fs;
use std::io::{Cursor, Read, Write};
use std::path::Path;
use std::sync::LazyLock;

use heaviside::{
    Attribute, CbufSlot, CodePart, Environment, HandleRecipe, ProgramHeader, Query, Shader, Stage,
    Switch, TextureSource,
};
use heaviside_import::{Item, Search, Supplement, dksh};
use tempfile::{TempDir, tempdir};

use super::{Grain, Property, escaped, find, split_prefix};
use crate::{fixture_files, fixture_path};

const fn importer(
    name: &'static str,
    seeds: fn() -> Vec<Vec<u8>>,
    check: fn(&[u8]) -> Vec<Shader>,
) -> Property {
    Property { name, seeds, check, describe: escaped, grain: Grain::Records(4) }
}

pub(super) const YUZU: Property = importer("import_yuzu", yuzu_seeds, check_yuzu);
pub(super) const RYUJINX: Property = importer("import_ryujinx", ryujinx_seeds, check_ryujinx);
pub(super) const DUMP: Property = importer("import_dump", dump_seeds, check_dump);
pub(super) const DKSH: Property = importer("import_dksh", dksh_seeds, check_dksh);
pub(super) const ARCHIVE: Property = importer("import_archive", archive_seeds, check_archive);

/// Each stage of a pipeline, with its code and its answers to the [`QUESTIONS`].
type Contents = Vec<(Stage, Vec<u8>, Vec<u32>)>;

/// Every kind of question, with arguments near and far.
static QUESTIONS: LazyLock<Vec<Query>> = LazyLock::new(|| {
    use Query as Q;
    let mut all = vec![Q::Driver, Q::HandleBuffer, Q::BoundConstantBuffers, Q::WorkgroupSize(2)];
    all.extend([Q::SharedMemoryBytes, Q::LocalMemoryBytes, Q::TexturePoolSize, Q::SamplerPoolSize]);
    all.extend([Q::Topology, Q::TessDomain, Q::TessSpacing]);
    all.extend([Q::AlphaTest, Q::AlphaReference, Q::PointSize]);
    all.extend(CodePart::ALL.iter().copied().map(Q::CodeAddress));
    all.extend(Switch::ALL.iter().copied().map(Q::Switch));
    all.extend((0..32).map(Q::VertexInput).chain((0..8).map(Q::TargetKind)));
    for attribute in [0, 0x1c, 0x20, 0x21, 0xff].map(Attribute::from_index) {
        let questions = [Q::PreviousWrites, Q::NextReads, Q::PassthroughExcludes, Q::Feedback];
        all.extend(questions.map(|question| question(attribute)));
    }
    for (buffer, offset) in [(0, 0x20), (1, 0), (1, 2), (2, 0x20), (17, 0xfffc)] {
        let slot = CbufSlot::new(buffer, offset);
        all.extend([Q::Constant(slot), Q::ConstantBufferBytes(buffer)]);
        let mut array = HandleRecipe::word(slot);
        array.parts[0].iter_mut().for_each(|part| part.stride = 8);
        let recipes = [(HandleRecipe::word(slot), 1), (array, 3)];
        let sources = recipes.map(|(recipe, count)| TextureSource::Recipe { recipe, count });
        let questions = [Q::TextureType, Q::TextureKinds, Q::TextureFormat, Q::TextureIsRectangle];
        for source in sources.into_iter().chain([TextureSource::Pool]) {
            all.extend(questions.map(|question| question(source)));
        }
    }
    all
});

fn interrogate(stage: Stage, environment: &dyn Environment) -> (Stage, Vec<u8>, Vec<u32>) {
    assert!(environment.code(CodePart::Main, u32::MAX).is_empty());
    let code = [CodePart::VertexA, CodePart::Main].map(|part| environment.code(part, 0)).concat();
    (stage, code, QUESTIONS.iter().map(|question| question.ask(environment)).collect())
}

fn folder_with(files: &[(&str, &[u8])]) -> TempDir {
    let folder = tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    folder
}

/// Any file gives errors, or pipelines whose stages are in order and answer every question.
fn import(path: &Path, supplement: &Supplement) -> Vec<Contents> {
    let (mut pipelines, mut cuts) = (Vec::new(), 0);
    for item in heaviside_import::open(path, supplement).into_iter().flatten().flatten() {
        match item {
            Ok(Item::Pipeline(pipeline)) => {
                let stages = &pipeline.stages;
                assert!(!stages.is_empty() && stages.is_sorted_by(|a, b| a.0 < b.0));
                pipelines
                    .push(stages.iter().map(|(stage, it)| interrogate(*stage, &**it)).collect());
            }
            Ok(Item::Cut) => cuts += 1,
            Ok(_) => {}
            Err(error) => assert!(!error.to_string().is_empty()),
        }
    }
    assert!(cuts <= 1, "a file is cut {cuts} times");
    pipelines
}

fn import_file(name: &str, bytes: &[u8]) -> Vec<Contents> {
    import(&folder_with(&[(name, bytes)]).path().join(name), &Supplement::default())
}

fn fixture(name: &str) -> Vec<u8> {
    fs::read(fixture_path(name)).unwrap()
}

const YUZU_HEADER_BYTES: usize = 12;

/// Each small record of the fixtures, as a file of its own.
fn yuzu_seeds() -> Vec<Vec<u8>> {
    // A record starts with a count of stages, then the size of its code and four small counts.
    let starts_record = |bytes: &[u8]| {
        let (stages, sizes) = bytes.split_first_chunk().unwrap();
        let mut sizes = sizes.as_chunks().0.iter().map(|&size| u64::from_le_bytes(size));
        (1..=6).contains(&u32::from_le_bytes(*stages))
            && sizes.next().is_some_and(|code| (32..1 << 16).contains(&code) && code % 8 == 0)
            && sizes.all(|count| count < 256)
    };
    let mut seeds = Vec::new();
    for file in ["emulators/yuzu/vulkan.bin", "emulators/yuzu/opengl.bin"].map(fixture) {
        let heads = file.windows(44).enumerate().filter(|(_, bytes)| starts_record(bytes));
        let starts: Vec<_> = heads.map(|(start, _)| start).collect();
        let records = starts.windows(2).map(|ends| &file[ends[0]..ends[1]]);
        seeds.extend(records.map(|record| [&file[..YUZU_HEADER_BYTES], record].concat()));
    }
    seeds.retain(|seed| seed.len() < 6000 && import_file("vulkan.bin", seed).len() == 1);
    seeds
}

/// Whole records survive whatever follows them.
fn check_yuzu(input: &[u8]) -> Vec<Shader> {
    static WHOLE: LazyLock<(Vec<u8>, Vec<Contents>)> = LazyLock::new(|| {
        let mut seeds = yuzu_seeds().into_iter();
        let file = seeds.find(|seed| import_file("vulkan.bin", seed)[0].len() > 1).unwrap();
        let pipelines = import_file("vulkan.bin", &file);
        (file, pipelines)
    });
    import_file(if input.len() % 8 < 4 { "vulkan.bin" } else { "opengl.bin" }, input);
    let followed = [&WHOLE.0, input.get(YUZU_HEADER_BYTES..).unwrap_or_default()].concat();
    assert!(import_file("vulkan.bin", &followed).starts_with(&WHOLE.1), "a whole record is lost");
    Vec::new()
}

/// An input holds these files in order, with [`NEXT_FILE`] between them. Those that it lacks are
/// the fixture's.
const RYUJINX_FILES: [&str; 4] = ["shared.toc", "shared.data", "guest.toc", "guest.data"];
const NEXT_FILE: &[u8] = b"NEXTFILE";
const TOC_HEADER_BYTES: usize = 32;
static RYUJINX_FIXTURE: LazyLock<[Vec<u8>; 4]> =
    LazyLock::new(|| RYUJINX_FILES.map(|name| fixture(&format!("emulators/ryujinx/{name}"))));

/// Each record as a cache of its own, unpacked so that a change reaches its fields. Then the first
/// records as they are.
fn ryujinx_seeds() -> Vec<Vec<u8>> {
    let [toc, data, guest_toc, guest_data] = &*RYUJINX_FIXTURE;
    let unpacked = |offset: &[u8; 8]| {
        let (method, packed) = data[u64::from_le_bytes(*offset) as usize..].split_first().unwrap();
        let mut stream: Box<dyn Read> = match method {
            1 => Box::new(flate2::read::DeflateDecoder::new(packed)),
            _ => Box::new(brotli_decompressor::Decompressor::new(packed, 4096)),
        };
        let mut seed = [&toc[..TOC_HEADER_BYTES], &[0; 8], NEXT_FILE, &[0]].concat();
        // A decompressor may object to the records that follow.
        drop(stream.read_to_end(&mut seed));
        seed
    };
    let first = |records: usize, bytes: usize| {
        let toc = &toc[..TOC_HEADER_BYTES + 8 * records];
        [toc, &data[..bytes], guest_toc, &guest_data[..bytes]].join(NEXT_FILE)
    };
    let offsets = toc[TOC_HEADER_BYTES..].as_chunks().0;
    offsets.iter().map(unpacked).chain([first(2, 1000), first(12, 2400)]).collect()
}

/// No record depends on those that were read before it.
fn check_ryujinx(input: &[u8]) -> Vec<Shader> {
    const MAX_RECORDS: usize = 16;
    let mut files = RYUJINX_FIXTURE.each_ref().map(Vec::as_slice);
    let mut rest = Some(input);
    for file in &mut files {
        let Some(bytes) = rest else { break };
        let end = find(bytes, NEXT_FILE).unwrap_or(bytes.len());
        (*file, rest) = (&bytes[..end], bytes.get(end + NEXT_FILE.len()..));
    }
    let mut toc = files[0][..files[0].len().min(TOC_HEADER_BYTES + 8 * MAX_RECORDS)].to_vec();
    files[0] = &toc;
    let folder = folder_with(&RYUJINX_FILES.into_iter().zip(files).collect::<Vec<_>>());
    let forward = import(folder.path(), &Supplement::default());

    if let Some(offsets) = toc.get_mut(TOC_HEADER_BYTES..).filter(|offsets| offsets.len() >= 16) {
        offsets.as_chunks_mut::<8>().0.reverse();
        fs::write(folder.path().join(RYUJINX_FILES[0]), toc).unwrap();
        let backward = import(folder.path(), &Supplement::default());
        assert!(forward.iter().eq(backward.iter().rev()), "the order of records matters");
    }
    Vec::new()
}

const DUMP_NAMES: [&str; 6] =
    ["a.bin", "0_FS_0.ash", "0_VB_0.ash", "0_CS_0.ash", "Code/Shader1.bin", "Full/Shader1.bin"];

/// Four bytes choose the name and the supplement, and the dump follows.
fn dump_seeds() -> Vec<Vec<u8>> {
    let folders = ["yuzu", "ryujinx/Dumps01/Code", "ryujinx/Dumps01/Full"];
    let paths = folders.map(|folder| fixture_files(&format!("emulators/dumps/{folder}"))).concat();
    let named = |path| {
        let dump = fs::read(path).unwrap();
        (0..DUMP_NAMES.len() as u8).map(move |name| [&[name, 0, 0, 0], &dump[..]].concat())
    };
    paths.into_iter().flat_map(named).collect()
}

/// Each pipeline of a dump is one program, and the code of the last is the end of the file.
fn check_dump(input: &[u8]) -> Vec<Shader> {
    let ([name, stage, given, skipped], dump) = split_prefix(input);
    let mut supplement = Supplement::default();
    supplement.stage = stage.checked_sub(1).and_then(|code| Stage::from_code(code.into()));
    supplement.header = dump.first_chunk().copied().filter(|_| given & 1 != 0);
    supplement.workgroup = (given & 2 != 0).then_some([given.into(), 1, 1]);
    let name = DUMP_NAMES[usize::from(name) % DUMP_NAMES.len()];
    let file = dump.get(usize::from(skipped)..).unwrap_or_default();
    let folder = folder_with(&[(DUMP_NAMES[5], dump), (name, file)]);
    let path = folder.path().join(name);
    import(&path, &supplement);

    let is_other_format = ["DKSH", "yuzucach"].iter().any(|it| file.starts_with(it.as_bytes()));
    let items = heaviside_import::open(&path, &supplement).into_iter().flatten().flatten();
    let last = items.filter(|item| matches!(item, Ok(Item::Pipeline(_)))).last();
    if let (Some(Ok(Item::Pipeline(pipeline))), false) = (last, is_other_format) {
        let [(stage, program)] = &pipeline.stages[..] else { panic!("a dump is one program") };
        let start = ProgramHeader::bytes_in(*stage);
        assert!(file.ends_with(program.code(CodePart::Main, start as u32)));
    }
    Vec::new()
}

/// A module and a cache in each kind of archive. Where they are not deflated, a change reaches them.
fn archive_seeds() -> Vec<Vec<u8>> {
    let members = ["dksh/tess_control.dksh", "players/ruzu/vulkan.bin"].map(|it| (it, fixture(it)));
    let zip = |method| {
        let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
        let options = zip::write::SimpleFileOptions::default().compression_method(method);
        for (name, bytes) in &members {
            archive.start_file(name, options).unwrap();
            archive.write_all(bytes).unwrap();
        }
        archive.finish().unwrap().into_inner()
    };
    let mut tar = tar::Builder::new(Vec::new());
    for (name, bytes) in &members {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        tar.append_data(&mut header, name, &bytes[..]).unwrap();
    }
    let (tar, mut gzipped) = (tar.into_inner().unwrap(), Vec::new());
    flate2::read::GzEncoder::new(&tar[..], Default::default()).read_to_end(&mut gzipped).unwrap();
    vec![zip(zip::CompressionMethod::Stored), zip(zip::CompressionMethod::Deflated), tar, gzipped]
}

/// An archive is unpacked nowhere.
fn check_archive(input: &[u8]) -> Vec<Shader> {
    let folder = folder_with(&[("shared.zip", input)]);
    for found in Search::new(&folder, &Supplement::default()) {
        if let Ok(Item::Pipeline(pipeline)) = found.item {
            pipeline.stages.iter().for_each(|(stage, it)| drop(interrogate(*stage, &**it)));
        }
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    Vec::new()
}

fn dksh_seeds() -> Vec<Vec<u8>> {
    fixture_files("dksh").into_iter().map(|path| fs::read(path).unwrap()).collect()
}

/// A file holds the programs that its bytes do.
fn check_dksh(input: &[u8]) -> Vec<Shader> {
    let (programs, pipelines) = (dksh::parse(input), import_file("a.dksh", input));
    if dksh::recognizes(input) {
        let stages = programs.iter().flatten().map(dksh::Program::stage);
        assert!(stages.eq(pipelines.iter().flatten().map(|(stage, ..)| *stage)));
    }
    Vec::new()
}
