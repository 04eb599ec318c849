//! The cache on disk. An input is a list of edits to the files of a good one.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use heaviside::{Shader, Translator};
use heaviside_cache::{Batch, Cache, Recording, Recordings, Survey};
use tempfile::tempdir;
use twox_hash::XxHash3_64;

use super::mutate::noise;
use super::{FIXTURE_CASES, Grain, Property, find};

pub(super) const CACHE: Property =
    Property { name: "cache", seeds, check, describe, grain: Grain::Records(EDIT_BYTES) };

const EDIT_BYTES: usize = 8;
const RECORDINGS: &str = "recordings.log";
// docs/cache-format.md gives the framing.
const FILE_HEADER_BYTES: usize = 16;
const MARKER: &[u8] = b"\xf5REC";
const HEAD_BYTES: usize = 20;

/// A cache of a few small pipelines.
struct Good {
    files: Vec<(PathBuf, Vec<u8>)>,
    pipelines: Vec<GoodPipeline>,
}

struct GoodPipeline {
    recording: Recording,
    /// What it added to the log of recordings.
    record: Vec<u8>,
    shaders: Vec<Shader>,
}

static GOOD: LazyLock<Good> = LazyLock::new(|| {
    let mut cases = Vec::from_iter(&*FIXTURE_CASES);
    cases.sort_by_key(|case| case.stages.iter().map(|stage| stage.code.len()).sum::<usize>());
    let textured = cases.iter().find(|case| !case.textures.is_empty());
    let drawn = cases.iter().find(|case| case.draw.is_some() && case.textures.is_empty());
    let plain = cases.iter().find(|case| case.draw.is_none() && case.textures.is_empty());

    let folder = tempdir().unwrap();
    let (cache, mut batch) = (Cache::open(&folder).unwrap(), Batch::default());
    let log = || fs::read(folder.path().join(RECORDINGS)).unwrap();
    let pipelines = [plain, textured, drawn].map(Option::unwrap).map(|case| {
        let (start, environments) = (log().len(), case.environments().collect::<Vec<_>>());
        let stages = case.stages.iter().zip(&environments).map(|(it, env)| (it.stage, env as _));
        let shaders = cache.prepare(&mut Translator::default(), stages, &mut batch).shaders;
        cache.commit(&mut batch).unwrap();
        let recording = whole(folder.path()).pop().unwrap();
        GoodPipeline { recording, record: log().split_off(start), shaders: shaders.unwrap() }
    });
    drop(cache);
    let paths = folder.path().read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> =
        paths.map(|path| (path.file_name().unwrap().into(), fs::read(path).unwrap())).collect();
    files.retain(|(_, bytes)| !bytes.is_empty());
    files.sort();
    Good { files, pipelines: pipelines.into() }
});

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Change {
    Flip,
    Overwrite,
    /// Overwrites, and mends the checksums, so that the change reaches the readers of payloads.
    Forge,
    Zero,
    Cut,
    Remove,
    Repeat,
    Insert,
}

#[derive(Debug)]
struct Edit {
    file: usize,
    change: Change,
    place: usize,
    value: u32,
}

fn edits(input: &[u8]) -> impl Iterator<Item = Edit> {
    use Change::*;
    const CHANGES: [Change; 8] = [Flip, Overwrite, Forge, Zero, Cut, Remove, Repeat, Insert];
    let records = input.as_chunks::<EDIT_BYTES>().0.iter().take(16);
    records.map(|&[file, change, low, high, value @ ..]| Edit {
        file: usize::from(file) % GOOD.files.len(),
        change: CHANGES[usize::from(change) % CHANGES.len()],
        place: u16::from_le_bytes([low, high]).into(),
        value: u32::from_le_bytes(value),
    })
}

impl Edit {
    fn apply(&self, file: &mut Vec<u8>) {
        let start = self.place % (file.len() + 1);
        let span = |bytes: usize| start..file.len().min(start + bytes);
        let (run, word) = (span(self.value as usize % 1024), self.value.to_le_bytes());
        let significant = &word[..(4 - self.value.leading_zeros() as usize / 8).max(1)];
        let (place, new) = match self.change {
            Change::Flip => {
                (span(1), file[span(1)].iter().map(|it| it ^ 1 << (word[0] % 8)).collect())
            }
            Change::Overwrite | Change::Forge => (span(significant.len()), significant.to_vec()),
            Change::Zero => (run.clone(), vec![0; run.len()]),
            Change::Cut => (start..file.len(), Vec::new()),
            Change::Remove => (run, Vec::new()),
            Change::Repeat => (span(0), file[run].to_vec()),
            Change::Insert => (span(0), word.to_vec()),
        };
        file.splice(place, new);
        if self.change == Change::Forge
            && let Some(record) = file[..start].windows(MARKER.len()).rposition(|it| it == MARKER)
        {
            reseal(&mut file[record..]);
        }
    }
}

fn reseal(record: &mut [u8]) {
    let Some((head, rest)) = record.split_first_chunk_mut::<HEAD_BYTES>() else { return };
    let length = u32::from_le_bytes(head.as_chunks().0[1]) as usize;
    head[8..16]
        .copy_from_slice(&XxHash3_64::oneshot(&rest[..length.min(rest.len())]).to_le_bytes());
    let check = XxHash3_64::oneshot(&head[..16]) as u32;
    head[16..].copy_from_slice(&check.to_le_bytes());
}

fn seeds() -> Vec<Vec<u8>> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..64).map(|index| noise(EDIT_BYTES * (1 + index % 3), &mut random)).collect()
}

fn describe(input: &[u8]) -> String {
    let line = |edit: Edit| {
        let (name, bytes) = &GOOD.files[edit.file];
        format!("{} of {} bytes: {edit:?}\n", name.display(), bytes.len())
    };
    edits(input).map(line).collect()
}

fn whole(folder: &Path) -> Vec<Recording> {
    Recordings::open(folder).into_iter().flatten().flatten().collect()
}

/// Whole recordings survive, the cache serves no wrong module, and use and compaction heal it.
fn check(input: &[u8]) -> Vec<Shader> {
    let (mut files, folder) = (GOOD.files.clone(), tempdir().unwrap());
    let folder = folder.path();
    edits(input).for_each(|edit| edit.apply(&mut files[edit.file].1));
    files.iter().for_each(|(name, bytes)| fs::write(folder.join(name), bytes).unwrap());
    let is_forged = edits(input).any(|edit| edit.change == Change::Forge);
    let log = fs::read(folder.join(RECORDINGS)).unwrap();

    drop(Survey::of(folder));
    let before = whole(folder);
    let cache = match Cache::open(folder) {
        Ok(cache) => cache,
        Err(error) => {
            let mut pairs = files.iter().zip(&GOOD.files);
            let has_other_header = pairs.any(|((name, bytes), (_, good))| {
                name == Path::new(RECORDINGS) && !bytes.starts_with(&good[..FILE_HEADER_BYTES])
            });
            assert!(has_other_header, "the cache does not open: {error}");
            assert_eq!(fs::read(folder.join(RECORDINGS)).unwrap(), log);
            return Vec::new();
        }
    };
    let (mut translator, mut batch) = (Translator::default(), Batch::default());
    for good in &GOOD.pipelines {
        let is_whole = find(log.get(FILE_HEADER_BYTES..).unwrap_or_default(), &good.record);
        assert!(is_forged || is_whole.is_none() || before.contains(&good.recording), "one is lost");
        let shaders = cache.rebuild(&mut translator, &good.recording, &mut batch).shaders;
        assert!(
            is_forged || shaders.as_ref() == Ok(&good.shaders),
            "the cache serves another module"
        );
    }
    for forged in
        before.iter().filter(|it| GOOD.pipelines.iter().all(|good| good.recording != **it))
    {
        assert!(is_forged, "damage has made a new recording");
        cache.rebuild(&mut translator, forged, &mut batch);
    }
    cache.commit(&mut batch).expect("it takes new records");
    cache.compact().expect("it compacts");
    drop(cache);
    if !is_forged {
        let after = whole(folder);
        assert!(GOOD.pipelines.iter().all(|it| after.contains(&it.recording)), "one stays lost");
        assert_eq!(Survey::of(folder).expect("it can be read").damage, []);
    }
    Vec::new()
}
