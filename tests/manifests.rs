//! What the crates' manifests must say.

use std::fs;
use std::path::Path;

#[test]
fn unsafe_is_forbidden_outside_the_c_and_vulkan_crates() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let says = |folder: &Path, lines: [&str; 2]| {
        let manifest = fs::read_to_string(folder.join("Cargo.toml")).unwrap();
        let table = manifest.lines().skip_while(|&line| line != lines[0]);
        table.take_while(|line| !line.is_empty()).any(|line| line == lines[1])
    };
    assert!(says(root, ["[workspace.lints.rust]", r#"unsafe_code = "forbid""#]));
    let crates = root.join("crates").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let members = crates.chain(["benches", "tests"].map(|name| root.join(name)));
    let mut exempt =
        Vec::from_iter(members.filter(|it| !says(it, ["[lints]", "workspace = true"])));
    exempt.sort();
    assert_eq!(
        exempt,
        ["heaviside-capi", "heaviside-device", "heaviside-vulkan"]
            .map(|it| root.join("crates").join(it))
    );
}
