//! `heaviside diff`, as a user runs it.

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::{TempDir, tempdir};

/// A module that declares one integer type of each width, with ids from `first_id` on.
fn module(first_id: u32, widths: &[u32]) -> Vec<u8> {
    let types = widths.iter().zip(first_id..).flat_map(|(&width, id)| [4 << 16 | 21, id, width, 0]);
    [0x0723_0203, 0x1_0300, 0, 100, 0].into_iter().chain(types).flat_map(u32::to_le_bytes).collect()
}

fn folder(files: &[(&str, Vec<u8>)]) -> TempDir {
    let root = tempdir().unwrap();
    for (name, bytes) in files {
        let path = root.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    root
}

/// The exit status, the output and the errors.
fn diff(folder: impl AsRef<Path>, old: &str, new: &str) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_heaviside"));
    let output = command.current_dir(folder).args(["diff", old, new]).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

#[test]
fn files_exit_as_with_diff() {
    let root = folder(&[
        ("a", module(1, &[32])),
        ("renumbered", module(7, &[32])),
        ("b", module(7, &[32, 64])),
        ("text", b"void main() {}".to_vec()),
    ]);
    assert_eq!(diff(&root, "a", "renumbered"), (0, String::new(), String::new()));
    let listing = "\
--- a
+++ b
@@ -1,2 +1,3 @@
 ; SPIR-V 1.3
 %1 = OpTypeInt 32 0
+%2 = OpTypeInt 64 0
";
    assert_eq!(diff(&root, "a", "b"), (1, listing.to_owned(), String::new()));
    for (other, reason) in [("text", "text: not SPIR-V"), ("none", "none: "), (".", "two files")] {
        let (status, output, errors) = diff(&root, "a", other);
        assert_eq!((status, &*output), (2, ""));
        assert!(errors.contains(reason), "{errors}");
    }
}

#[test]
fn folders_list_what_changed_with_sizes() {
    let root = folder(&[
        ("a/gone.spv", module(1, &[])),
        ("a/grown.spv", module(1, &[32])),
        ("b/grown.spv", module(1, &[32, 64])),
        ("b/new.spv", module(1, &[8])),
        ("a/deep/same.spv", module(1, &[32])),
        ("b/deep/same.spv", module(9, &[32])),
        ("b/notes.json", b"{}".to_vec()),
    ]);
    let listing = "\
removed gone.spv: 20 -> 0 bytes (-20)
changed grown.spv: 36 -> 52 bytes (+16), lines -0 +1
added   new.spv: 0 -> 36 bytes (+36)
1 changed, 1 added, 1 removed, 1 same: 92 -> 124 bytes (+32)
";
    assert_eq!(diff(&root, "a", "b"), (1, listing.to_owned(), String::new()));
    assert_eq!(diff(&root, "a/deep", "b/deep"), (0, String::new(), String::new()));

    fs::write(root.path().join("a/bad.spv"), "text").unwrap();
    let (status, output, errors) = diff(&root, "a", "b");
    assert_eq!((status, &*output), (2, listing));
    assert!(errors.contains("bad.spv: not SPIR-V"), "{errors}");
}
