//! The hashes by which yuzu and its forks name programs and pipelines in logs, dumps and debug names.

use heaviside::GuestProgram;
use heaviside_cache::Key;

use crate::read::Fields;
use crate::yuzu::{COMPUTE_TAG, OPENGL_TAG, VULKAN_TAG, used_key_bytes};

/// The two forms of the branch to itself that they look for.
const END_MARKERS: [u64; 2] = [0xe240_0fff_ff87_000f, 0xe240_0fff_ff07_000f];
const EXIT: u64 = 0xe300_0000_0007_000f;
/// Vertex A and B, the two tessellation programs, geometry and fragment.
const GRAPHICS_PROGRAMS: usize = 6;
/// An OpenGL key up to its transform feedback.
const OPENGL_KEY_BYTES: usize = 52;

/// What yuzu's family calls a program: CityHash64 of all before its end marker. With another guest
/// driver than NVN, they stop after the first `EXIT` that has no guard; that hash comes second, if it
/// differs.
pub fn yuzu_program_hashes(program: &GuestProgram) -> Vec<u64> {
    let bytes = program.to_bytes();
    let words = || bytes.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word));
    let marker = words().position(|word| END_MARKERS.contains(&word)).unwrap_or(bytes.len() / 8);
    let exit = words().position(|word| word == EXIT).map(|index| index + 1);
    let ends = std::iter::once(marker).chain(exit.filter(|&exit| exit < marker));
    ends.map(|end| cityhasher::hash(&bytes[..8 * end])).collect()
}

/// If a key is one of yuzu's family: their hash of its pipeline, and then those of its programs.
pub fn yuzu_key_hashes(key: &Key) -> Vec<u64> {
    let fields = Fields(key.bytes.clone());
    let version = key.tag.strip_prefix(VULKAN_TAG).and_then(|version| version.parse().ok());
    let (programs, used) = match version {
        Some(version) => (GRAPHICS_PROGRAMS, used_key_bytes(&fields, version)),
        None if key.tag.starts_with(OPENGL_TAG) => {
            (GRAPHICS_PROGRAMS, (fields.bits(48, 0, 1) == 0).then_some(OPENGL_KEY_BYTES))
        }
        None if key.tag == COMPUTE_TAG => (1, None),
        None => return Vec::new(),
    };
    let used = used.and_then(|used| key.bytes.get(..used)).unwrap_or(&key.bytes);
    let programs = key.bytes.as_chunks().0.iter().take(programs).map(|&it| u64::from_le_bytes(it));
    std::iter::once(cityhasher::hash(used)).chain(programs.filter(|&hash| hash != 0)).collect()
}
