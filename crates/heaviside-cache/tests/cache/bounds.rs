//! Which results go by themselves, and which stay.

use super::*;

const PIPELINES: u32 = 20;

fn translator(variant: u32) -> Translator {
    let mut translator = Translator::default();
    translator.options_mut().memory_windows = variant;
    translator
}

/// Warms every pipeline, and says whether all were cached.
fn warm(cache: &Cache, variant: u32) -> bool {
    let warm = |number| Guest::new(number).warm_with(cache, &mut translator(variant), None);
    (0..PIPELINES).map(warm).filter(|it| it.was_cached).count() == PIPELINES as usize
}

/// The same, as a program of its own.
fn run(folder: &TempDir, variant: u32) -> bool {
    // File systems keep times to a few milliseconds.
    std::thread::sleep(std::time::Duration::from_millis(20));
    warm(&Cache::open(folder).unwrap(), variant)
}

fn bytes(folder: &TempDir) -> u64 {
    Survey::of(folder).unwrap().bytes
}

#[test]
fn of_many_options_only_the_last_two_keep_their_results() {
    let folder = tempdir().unwrap();
    run(&folder, 1);
    let least = bytes(&folder);
    for variant in 2..8 {
        assert!(!run(&folder, variant) && bytes(&folder) <= 2 * least);
    }
    assert_eq!([7, 6, 7, 5].map(|variant| run(&folder, variant)), [true, true, true, false]);
    Cache::open(&folder).unwrap().compact().unwrap();
    assert_eq!((logs(&folder, "results").len(), whole(&folder).len()), (1, PIPELINES as usize));
    assert!(run(&folder, 5));
}

#[test]
fn results_of_other_revisions_go_likewise() {
    let folder = tempdir().unwrap();
    run(&folder, 1);
    let least = bytes(&folder);
    for revision in 0..5 {
        let is_stale = |path: &PathBuf| path.to_string_lossy().contains("-00000000");
        let paths = folder.path().read_dir().unwrap().map(|entry| entry.unwrap().path());
        for path in Vec::from_iter(
            paths.filter(|it| it.to_string_lossy().contains("results-") && !is_stale(it)),
        ) {
            let name = format!(
                "results-{revision:032x}-{:016x}.{}",
                0,
                path.extension().unwrap().display()
            );
            fs::rename(&path, path.with_file_name(name)).unwrap();
        }
        assert!(!run(&folder, 1) && bytes(&folder) <= 2 * least);
    }
    assert!(Survey::of(&folder).unwrap().stale_bytes > 0);
}

#[test]
fn a_limit_spares_recordings_saved_settings_open_results_the_latest_driver_and_strangers() {
    let folder = tempdir().unwrap();
    let strangers =
        ["results-notes.log", "driver-0000000000000000.txt"].map(|it| folder.path().join(it));
    strangers.iter().for_each(|path| fs::write(path, "mine").unwrap());
    let first = Cache::open(&folder).unwrap();
    first.save_settings(&translator(1)).unwrap();
    first.set_driver_data("old", &[1]).unwrap();
    run(&folder, 1);
    first.set_driver_data("new", &[2]).unwrap();
    warm(&first, 2);
    run(&folder, 3);

    let second = Cache::open(&folder).unwrap();
    second.set_size_limit(0);
    second.commit(&mut Batch::default()).unwrap();
    assert_eq!(["old", "new"].map(|it| second.driver_data(it)), [vec![], vec![2]]);
    assert_eq!([1, 2, 3].map(|variant| warm(&second, variant)), [true, true, false]);
    assert!(
        strangers.iter().all(|path| path.exists()) && whole(&folder).len() == PIPELINES as usize
    );
}

/// Every write to the file then finds the disk full.
#[cfg(target_os = "linux")]
pub fn fill(path: &Path) {
    drop(fs::remove_file(path));
    std::os::unix::fs::symlink("/dev/full", path).unwrap();
}

#[test]
#[cfg(target_os = "linux")]
fn on_a_full_disk_a_compaction_still_frees_old_results() {
    let folder = tempdir().unwrap();
    (1..3).for_each(|variant| _ = run(&folder, variant));
    let (recordings, log) = (whole(&folder), folder.path().join(Recordings::FILE));
    let compact = || {
        fill(&log.with_extension("new"));
        Cache::open(&folder).unwrap().compact()
    };
    compact().expect("with nothing to drop, nothing is written");
    run(&folder, 3);
    fs::write(&log, [fs::read(&log).unwrap(), b"torn".into()].concat()).unwrap();
    assert!(matches!(compact(), Err(Error::Io(..))));
    assert_eq!((logs(&folder, "results").len(), whole(&folder)), (1, recordings));
}

#[test]
#[cfg(target_os = "linux")]
fn on_a_full_disk_a_write_removes_idle_results_and_tries_again() {
    let folder = tempdir().unwrap();
    run(&folder, 1);
    fill(&folder.path().join("settings.new"));
    Cache::open(&folder).unwrap().save_settings(&translator(2)).unwrap();
    assert_eq!((logs(&folder, "results").len(), whole(&folder).len()), (0, PIPELINES as usize));
}
