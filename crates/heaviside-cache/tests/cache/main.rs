//! The cache as a frontend uses it, and what is left of it after damage.

mod bounds;
mod migration;
mod pool;

use std::fs;
use std::path::{Path, PathBuf};

use heaviside::{CodePart, Environment, Features, HostProfile, Options, Stage, Translator};
use heaviside_cache::{Batch, Cache, Error, Key, Prepared, Recording, Recordings, Survey};
use tempfile::{TempDir, tempdir};

/// A kernel that stores its number, in memory that is mapped in pages of 24 bytes.
struct Guest {
    code: Vec<u8>,
    threads: u32,
}

impl Guest {
    fn new(number: u32) -> Self {
        Self::assemble(&format!(
            "MOV R0, c[0x0][0x310]; MOV R1, c[0x0][0x314]; MOV32I R2, {number}; STG.E [R0], R2; EXIT"
        ))
    }

    fn assemble(text: &str) -> Self {
        let words = heaviside_isa::assemble(text).unwrap();
        Self { code: words.into_iter().flat_map(u64::to_le_bytes).collect(), threads: 1 }
    }

    fn stages(&self) -> [(Stage, &dyn Environment); 1] {
        [(Stage::Compute, self)]
    }

    fn warm(&self, cache: &Cache) -> Prepared {
        self.warm_with(cache, &mut Translator::default(), None)
    }

    fn warm_with(&self, cache: &Cache, translator: &mut Translator, key: Option<Key>) -> Prepared {
        let mut batch = Batch::default();
        let prepared = cache.prepare_with_key(translator, self.stages(), key, &mut batch);
        cache.commit(&mut batch).unwrap();
        prepared
    }
}

impl Environment for Guest {
    fn code(&self, _: CodePart, offset: u32) -> &[u8] {
        let rest = self.code.get(offset as usize..).unwrap_or_default();
        &rest[..rest.len().min(24 - offset as usize % 24)]
    }

    fn workgroup_size(&self) -> [u32; 3] {
        [self.threads, 1, 1]
    }
}

fn filled(count: u32) -> TempDir {
    let folder = tempdir().unwrap();
    let cache = Cache::open(&folder).unwrap();
    (0..count).for_each(|number| assert!(!Guest::new(number).warm(&cache).was_cached));
    folder
}

fn whole(folder: impl AsRef<Path>) -> Vec<Recording> {
    Recordings::open(folder).unwrap().flatten().collect()
}

fn is_log(path: &Path, prefix: &str) -> bool {
    let name = path.file_name().unwrap().to_string_lossy();
    name.starts_with(prefix) && name.ends_with(".log")
}

fn logs(folder: impl AsRef<Path>, prefix: &str) -> Vec<PathBuf> {
    let paths = folder.as_ref().read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| is_log(path, prefix)).collect()
}

/// Damages one log of a cache of three pipelines in each of many ways, with the index in place.
fn survives(prefix: &str, damaged_versions: impl Fn(&[u8]) -> Vec<Vec<u8>>) {
    let folder = filled(3);
    let paths = folder.path().read_dir().unwrap().map(|entry| entry.unwrap().path());
    let files: Vec<_> = paths.map(|path| (fs::read(&path).unwrap(), path)).collect();
    let (log, path) = files.iter().find(|(_, path)| is_log(path, prefix)).unwrap();
    let (guests, recordings) = ([0, 1, 2].map(Guest::new), whole(&folder));
    let expected = guests.each_ref().map(|it| Translator::default().translate(Stage::Compute, it));
    for damaged in damaged_versions(log) {
        files.iter().for_each(|(bytes, path)| fs::write(path, bytes).unwrap());
        fs::write(path, damaged).unwrap();
        assert!(!Survey::of(&folder).unwrap().damage.is_empty());
        assert!(whole(&folder).len() >= 2);
        let cache = Cache::open(&folder).unwrap();
        let prepared = guests.each_ref().map(|guest| guest.warm(&cache));
        assert!(prepared.iter().filter(|it| it.was_cached).count() >= 2);
        assert!(!cache.damage().is_empty());
        assert_eq!(prepared.map(|it| it.shaders.map(|mut all| all.remove(0))), expected);
        assert!(recordings.iter().all(|it| whole(&folder).contains(it)));
    }
}

#[test]
fn a_cut_at_any_byte_of_the_last_record_costs_only_that() {
    let cuts = |log: &[u8]| {
        let last = log.windows(4).rposition(|it| it == b"\xf5REC").unwrap();
        (last + 1..log.len()).map(|length| log[..length].to_vec()).collect()
    };
    survives("recordings", cuts);
    survives("results", cuts);
}

#[test]
fn a_flipped_bit_costs_at_most_one_record() {
    let flips = |log: &[u8]| {
        let flip = |place: usize| {
            let mut log = log.to_vec();
            log[place] ^= 1 << (place % 8);
            log
        };
        (0..64).chain((64..log.len()).step_by(11)).map(flip).collect()
    };
    survives("recordings", flips);
    survives("results", flips);
}

#[test]
fn any_header_on_the_results_is_only_damage() {
    let headers = [&b"garbage!"[..], b"HEAVISID\x07"];
    survives("results", |log| headers.map(|it| [it, &log[it.len()..]].concat()).into());
}

#[test]
fn a_lost_or_damaged_index_costs_nothing() {
    let folder = filled(3);
    let index = folder.path().join("recordings.index");
    let mut flipped = fs::read(&index).unwrap();
    flipped[40] ^= 1;
    for damaged in [&flipped[..], &flipped[..50], &[]] {
        fs::write(&index, damaged).unwrap();
        let cache = Cache::open(&folder).unwrap();
        assert!((0..3).all(|number| Guest::new(number).warm(&cache).was_cached));
    }
}

#[test]
fn a_result_serves_only_its_code_answers_profile_and_options() {
    let folder = filled(1);
    let cache = Cache::open(&folder).unwrap();
    let finds =
        |translator: &Translator, guest: &Guest| cache.get(translator, Stage::Compute, guest);
    let (mut plain, mut followed) = (Translator::default(), Guest::new(0));
    followed.code.extend([0xab; 2000]);
    assert_eq!(finds(&plain, &followed), Some(plain.translate(Stage::Compute, &followed).unwrap()));
    assert_eq!(finds(&plain, &Guest::new(1)), None);

    let variants = [2, 3, 4].map(|threads| Guest { threads, ..Guest::new(0) });
    assert_eq!(finds(&plain, &variants[0]), None);
    let made = variants.each_ref().map(|it| it.warm(&cache).shaders.unwrap().pop());
    assert_eq!(variants.each_ref().map(|it| finds(&plain, it)), made);

    let mut profile = HostProfile::desktop();
    profile.features -= Features::INT8;
    assert_eq!(finds(&Translator::new(profile, Options::default()), &followed), None);
    plain.options_mut().limits.ir_size += 1;
    assert_eq!(finds(&plain, &followed), None);
}

#[test]
fn a_damaged_result_hides_no_other_for_the_same_code() {
    let guests = [1, 2, 3, 4].map(|threads| Guest { threads, ..Guest::new(0) });
    for damaged in 0..guests.len() {
        let folder = tempdir().unwrap();
        let cache = Cache::open(&folder).unwrap();
        guests.iter().for_each(|guest| drop(guest.warm(&cache)));
        let path = logs(&folder, "results").remove(0);
        let mut log = fs::read(&path).unwrap();
        let middle = log.len() * (2 * damaged + 1) / (2 * guests.len());
        log[middle] ^= 1;
        fs::write(path, log).unwrap();
        let finds = |guest| cache.get(&Translator::default(), Stage::Compute, guest).is_some();
        let found = guests.each_ref().map(|guest| finds(guest as _));
        assert_eq!(found, std::array::from_fn(|index| index != damaged));
    }
}

#[test]
fn programs_that_start_alike_each_find_their_own_result() {
    let folder = tempdir().unwrap();
    let cache = Cache::open(&folder).unwrap();
    // The shorter ones end where the longer have an `EXIT` that they jump over.
    let guest = |exits: usize, last: u32| {
        let jumps = (0..exits).map(|it| format!("BRA l{it}; EXIT; l{it}: NOP;"));
        let (start, jumps) = ("NOP;".repeat(100), String::from_iter(jumps));
        Guest::assemble(&format!("{start} {jumps} MOV32I R0, {last}; EXIT"))
    };
    let guests = Vec::from_iter(
        [7, 0, 19, 3, 4, 5, 12].into_iter().flat_map(|it| [1, 2].map(|last| guest(it, last))),
    );
    let made = Vec::from_iter(guests.iter().map(|it| it.warm(&cache).shaders.unwrap().pop()));
    let find = |guest: &Guest| cache.get(&Translator::default(), Stage::Compute, guest);
    assert_eq!(Vec::from_iter(guests.iter().map(find)), made);
    assert_eq!([guest(6, 1), guest(7, 3), guest(30, 1)].each_ref().map(find), [None, None, None]);
}

#[test]
fn a_key_is_kept_and_tells_pipelines_apart_that_share_a_program() {
    let folder = tempdir().unwrap();
    let cache = Cache::open(&folder).unwrap();
    let keys = [None, Some(Key::new("a", [1])), Some(Key::new("a", [2])), Some(Key::new("é", [1]))];
    for was_cached in [false, true] {
        for key in keys.clone() {
            let prepared = Guest::new(0).warm_with(&cache, &mut Translator::default(), key);
            assert_eq!(prepared.was_cached, was_cached);
        }
    }
    assert_eq!(Vec::from_iter(whole(&folder).iter().map(|it| it.key().cloned())), keys);
    let log = fs::read(folder.path().join(Recordings::FILE)).unwrap();
    assert_eq!(log.windows(4).filter(|&it| it == b"PROG").count(), 1);
}

#[test]
fn a_damaged_program_is_mended_for_all_its_pipelines_by_any_one() {
    let guests = [1, 2, 3].map(|threads| Guest { threads, ..Guest::new(0) });
    let damaged = || {
        let folder = tempdir().unwrap();
        let cache = Cache::open(&folder).unwrap();
        guests.iter().for_each(|guest| drop(guest.warm(&cache)));
        let path = folder.path().join(Recordings::FILE);
        let mut log = fs::read(&path).unwrap();
        log[70] ^= 1;
        fs::write(path, log).unwrap();
        assert_eq!((whole(&folder).len(), Survey::of(&folder).unwrap().damage.len()), (0, 4));
        (Cache::open(&folder).unwrap(), folder)
    };
    for (is_mended, recordings) in [(true, 3), (false, 0)] {
        let (cache, folder) = damaged();
        assert!(!is_mended || !guests[1].warm(&cache).was_cached);
        assert_eq!(whole(&folder).len(), recordings);
        cache.compact().unwrap();
        let survey = Survey::of(&folder).unwrap();
        assert_eq!((survey.recordings, survey.damage), (recordings, vec![]));
    }
}

#[test]
fn saved_settings_come_back_and_survive_a_merge() {
    let (folder, other) = (tempdir().unwrap(), tempdir().unwrap());
    let cache = Cache::open(&folder).unwrap();
    assert!(cache.saved_settings().unwrap().is_none());
    let (mut profile, mut options) = (HostProfile::baseline(), Options::ryujinx());
    (profile.storage_alignment, profile.gather_offsets) = (256, -8..=7);
    (options.resolution_scaling, options.bindings) = (true, options.bindings.packed());
    cache.save_settings(&Translator::new(profile.clone(), options.clone())).unwrap();

    let merged = Cache::open(&other).unwrap();
    merged.merge(&folder).unwrap();
    let saved = merged.saved_settings().unwrap().unwrap();
    assert_eq!((saved.profile(), saved.options()), (&profile, &options));

    let path = folder.path().join("settings.bin");
    fs::write(&path, &fs::read(&path).unwrap()[..100]).unwrap();
    assert!(matches!(cache.saved_settings(), Err(Error::Damaged(_))));
    cache.save_settings(&saved).unwrap();
    assert_eq!(Survey::of(&folder).unwrap().damage, []);
}

#[test]
fn a_failure_is_recorded_up_to_its_end_marker() {
    let folder = tempdir().unwrap();
    let guest = Guest::assemble(".raw 0xffffffffffffffff; EXIT; NOP; end: BRA end; MOV R0, R1");
    assert!(guest.warm(&Cache::open(&folder).unwrap()).shaders.is_err());
    assert_eq!(whole(&folder)[0].stages()[0].code(CodePart::Main, 0), &guest.code[..48]);
}

#[test]
fn writers_share_a_folder_through_compactions() {
    let folder = tempdir().unwrap();
    let [first, second] = [(); 2].map(|()| Cache::open(&folder).unwrap());
    std::thread::scope(|scope| {
        for (cache, numbers) in [(&first, 0..60), (&first, 30..90), (&second, 50..120)] {
            scope.spawn(move || numbers.for_each(|number| drop(Guest::new(number).warm(cache))));
        }
        (0..3).for_each(|_| second.compact().unwrap());
    });
    let survey = Survey::of(&folder).unwrap();
    assert_eq!((survey.recordings, survey.results, survey.damage), (120, 120, vec![]));
}

#[test]
fn a_newer_cache_is_refused_untouched() {
    let folder = tempdir().unwrap();
    let (path, newer) = (folder.path().join("recordings.log"), b"HEAVISID\x03\0\0\0checkmore");
    fs::write(&path, newer).unwrap();
    assert!(matches!(Cache::open(&folder), Err(Error::Newer(_, 3))));
    assert_eq!(
        (fs::read(path).unwrap(), folder.path().read_dir().unwrap().count()),
        (newer.to_vec(), 1)
    );
}
