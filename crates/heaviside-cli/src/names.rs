//! File names for the names in an input, which may be hostile or repeat.

use std::collections::HashMap;
use std::fmt::Write;

/// Leaves room for a suffix within the 255 bytes that file systems allow.
const MAX_STEM_BYTES: usize = 200;

/// Hands out stems of file names: one path component each, and no two alike even where the file
/// system ignores case.
#[derive(Default)]
pub struct FileNames {
    uses: HashMap<String, u32>,
}

impl FileNames {
    /// `scenes/pbr/brick` becomes `scenes.pbr.brick`, and the second time `scenes.pbr.brick~2`.
    /// Anything but ASCII letters, digits, `-` and `_` is escaped as in a URL.
    pub fn stem(&mut self, name: &str) -> String {
        let mut stem = String::new();
        for byte in name.bytes() {
            match byte {
                _ if stem.len() >= MAX_STEM_BYTES => break,
                b'/' if !stem.is_empty() => stem.push('.'),
                b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' | b'-' | b'_' => stem.push(byte.into()),
                _ => write!(stem, "%{byte:02X}").expect("a string takes any text"),
            }
        }
        if stem.split('.').next().is_some_and(is_device) {
            stem = format!("%{:02X}{}", stem.as_bytes()[0], &stem[1..]);
        }
        let uses = self.uses.entry(stem.to_ascii_lowercase()).or_default();
        *uses += 1;
        if *uses > 1 || stem.is_empty() { format!("{stem}~{uses}") } else { stem }
    }
}

/// Whether Windows takes this for a device, whatever extensions follow.
fn is_device(name: &str) -> bool {
    match name.to_ascii_lowercase().as_bytes() {
        [port @ .., b'0'..=b'9'] => matches!(port, b"com" | b"lpt"),
        name => matches!(name, b"con" | b"prn" | b"aux" | b"nul"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stem_is_one_visible_component() {
        let mut names = FileNames::default();
        assert_eq!(names.stem("a/b"), "a.b");
        assert_eq!(names.stem("../x"), "%2E%2E.x");
        assert_eq!(names.stem("/c:\\é"), "%2Fc%3A%5C%C3%A9");
        assert_eq!(names.stem(""), "~1");
        assert_eq!(
            ["NUL", "com1/x", "cone"].map(|it| names.stem(it)),
            ["%4EUL", "%63om1.x", "cone"]
        );
    }

    #[test]
    fn stems_never_repeat() {
        let mut names = FileNames::default();
        let stems = ["a/b", "a.b", "A/b", "a/b", "a/b~2"].map(|name| names.stem(name));
        assert_eq!(stems, ["a.b", "a%2Eb", "A.b~2", "a.b~3", "a.b%7E2"]);
        let long = "x".repeat(MAX_STEM_BYTES);
        assert_eq!(names.stem(&format!("{long}1")), long);
        assert_eq!(names.stem(&format!("{long}2")), format!("{long}~2"));
    }
}
