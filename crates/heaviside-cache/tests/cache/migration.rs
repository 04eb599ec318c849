//! Caches in version 1 of the format.

use super::*;

const HEADER_BYTES: usize = 16;

/// A copy of a whole folder that the first release wrote, with its recordings and their bytes.
fn version_1() -> (TempDir, Vec<Recording>, Vec<u8>) {
    let (folder, root) = (tempdir().unwrap(), Path::new(env!("CARGO_MANIFEST_DIR")));
    for entry in
        root.join("../../roms-free-fixtures/recordings/version-1-whole").read_dir().unwrap()
    {
        let entry = entry.unwrap();
        fs::copy(entry.path(), folder.path().join(entry.file_name())).unwrap();
    }
    let (recordings, log) = (whole(&folder), fs::read(log_of(&folder)).unwrap());
    assert_eq!((recordings.len(), log[8]), (5, 1));
    (folder, recordings, log)
}

fn log_of(folder: &TempDir) -> PathBuf {
    folder.path().join(Recordings::FILE)
}

/// Opens a cache, and expects it to be in the current format, with these recordings, each known as such.
fn assert_migrates(folder: &TempDir, recordings: &[Recording]) -> Cache {
    let cache = Cache::open(folder).unwrap();
    assert_eq!(
        (fs::read(log_of(folder)).unwrap()[8], cache.recording_count()),
        (2, recordings.len())
    );
    let mut batch = Batch::default();
    recordings.iter().for_each(|recording| batch.record(recording));
    cache.commit(&mut batch).unwrap();
    assert!(whole(folder) == recordings && Survey::of(folder).unwrap().damage.is_empty());
    cache
}

#[test]
fn every_recording_is_kept_and_the_old_results_go() {
    let (folder, recordings, log) = version_1();
    assert!(Survey::of(&folder).unwrap().stale_bytes > 0);
    assert_eq!(fs::read(log_of(&folder)).unwrap(), log, "a reader changes nothing");
    assert_eq!(assert_migrates(&folder, &recordings).damage(), []);
    assert!(Survey::of(&folder).unwrap().bytes < log.len() as u64 / 2);
}

#[test]
fn a_merge_converts_what_it_reads() {
    let ((old, recordings, log), new) = (version_1(), tempdir().unwrap());
    let cache = Cache::open(&new).unwrap();
    assert_eq!([(); 2].map(|()| cache.merge(&old).unwrap().added), [recordings.len(), 0]);
    assert!(whole(&new) == recordings && fs::read(log_of(&old)).unwrap() == log);
}

#[test]
fn a_cut_or_a_flipped_bit_costs_at_most_one_recording() {
    let (_, recordings, log) = version_1();
    let last = log.windows(4).rposition(|it| it == b"\xf5REC").unwrap();
    let cuts = (last + 1..log.len()).step_by(397).map(|length| (log[..length].to_vec(), 1));
    let flips = (0..40).chain((40..log.len()).step_by(997)).map(|place| {
        let mut log = log.clone();
        log[place] ^= 1 << (place % 8);
        (log, usize::from(place >= HEADER_BYTES))
    });
    let zeros = ([&[0; HEADER_BYTES], &log[HEADER_BYTES..]].concat(), 0);
    for (damaged, lost) in cuts.chain(flips).chain([zeros]) {
        let (folder, ..) = version_1();
        fs::write(log_of(&folder), damaged).unwrap();
        let kept = whole(&folder);
        assert!(
            kept.len() + lost == recordings.len() && kept.iter().all(|it| recordings.contains(it))
        );
        assert!(!assert_migrates(&folder, &kept).damage().is_empty());
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_leaves_the_old_log_as_it_was() {
    let (folder, recordings, log) = version_1();
    bounds::fill(&log_of(&folder).with_extension("new"));
    assert!(matches!(Cache::open(&folder), Err(Error::Io(..))));
    assert_eq!(fs::read(log_of(&folder)).unwrap(), log);
    assert_migrates(&folder, &recordings);
}

#[test]
fn writers_that_migrate_at_once_lose_nothing() {
    for _ in 0..5 {
        let (folder, recordings, _) = version_1();
        std::thread::scope(|scope| {
            for number in 0..4 {
                let folder = &folder;
                scope.spawn(move || Guest::new(number).warm(&Cache::open(folder).unwrap()));
            }
        });
        let all = whole(&folder);
        assert!(all.len() == recordings.len() + 4 && all.starts_with(&recordings));
    }
}
