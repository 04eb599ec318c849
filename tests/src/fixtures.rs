//! The files of `roms-free-fixtures`.

use std::path::{Path, PathBuf};

use heaviside_case::{Case, Reader};

/// The path of a fixture, such as `dksh/vertex.dksh`.
pub fn fixture_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("roms-free-fixtures").join(name)
}

/// The files in a folder of fixtures, sorted.
pub fn fixture_files(folder: &str) -> Vec<PathBuf> {
    let entries = fixture_path(folder).read_dir().expect("the folder is there");
    let mut paths: Vec<_> = entries.map(|entry| entry.expect("it is readable").path()).collect();
    paths.sort();
    paths
}

/// Every case among the fixtures.
pub fn fixture_cases() -> Vec<Case> {
    let readers = fixture_files("cases").into_iter().map(|path| Reader::open(path).expect("opens"));
    readers.flatten().map(|case| case.unwrap_or_else(|error| panic!("{error}"))).collect()
}
