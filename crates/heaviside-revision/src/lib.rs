//! The build script of each crate whose code shapes a compiled result.
//!
//! The revision of the translator is made of these crates' source hashes, so no edit to them goes
//! unnoticed. The versions of other crates, and of the compiler, are not part of it. Each crate hashes only itself, because a published package
//! cannot see its neighbours.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use twox_hash::XxHash3_128;

/// Writes the hash of the `src` folder to `$OUT_DIR/source_hash.rs`, as a `u128` literal.
pub fn write_source_hash() -> io::Result<()> {
    println!("cargo::rerun-if-changed=src");
    let mut hasher = XxHash3_128::new();
    hash_folder(Path::new("src"), &mut hasher)?;
    let output = env::var_os("OUT_DIR").ok_or_else(|| io::Error::other("OUT_DIR is not set"))?;
    fs::write(PathBuf::from(output).join("source_hash.rs"), format!("{:#x}", hasher.finish_128()))
}

fn hash_folder(folder: &Path, hasher: &mut XxHash3_128) -> io::Result<()> {
    let mut entries = folder.read_dir()?.collect::<io::Result<Vec<_>>>()?;
    entries.sort_by_key(fs::DirEntry::file_name);
    // Hidden files are an editor's, and no module.
    entries.retain(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    for entry in entries {
        hasher.write(entry.file_name().as_encoded_bytes());
        if entry.path().is_dir() {
            hash_folder(&entry.path(), hasher)?;
        } else {
            hasher.write(&fs::read(entry.path())?);
        }
        hasher.write(&[0]);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_edit_changes_the_hash() -> io::Result<()> {
        let folder = tempfile::tempdir()?;
        let hash_with = |text: &str| {
            fs::create_dir_all(folder.path().join("passes"))?;
            fs::write(folder.path().join("passes/fold.rs"), text)?;
            let mut hasher = XxHash3_128::new();
            hash_folder(folder.path(), &mut hasher).map(|()| hasher.finish_128())
        };
        assert_eq!(hash_with("a + b")?, hash_with("a + b")?);
        assert_ne!(hash_with("a + b")?, hash_with("a - b")?);
        Ok(())
    }
}
