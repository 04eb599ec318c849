//! Ryujinx's cache.

use std::io::Write;

use flate2::Compression;
use flate2::write::DeflateEncoder;

use super::*;

fn packed(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = DeflateEncoder::new(vec![1], Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn tagged(tag: &[u8; 4], fields: &[u8]) -> Vec<u8> {
    [tag, &*words(&[fields.len() as u32]), fields].concat()
}

/// One pipeline of these shaders, each with the start of its `c[1]`.
fn cache(mask: u32, shaders: &[(&[u8], &[u32])], state: &[u8]) -> Result<Pipeline, String> {
    let toc = |magic: &[u8], version| [magic, &words(&[version]), &[0; 24]].concat();
    let (mut guest_toc, mut guest) = (toc(b"TOCG", 0x1_0001), Vec::new());
    for (code, table) in shaders {
        let entry = [guest.len(), code.len(), 4 * table.len(), 0];
        guest_toc.extend(words(&entry.map(|it| it as u32)));
        guest.extend([words(table), packed(code)].concat());
    }
    let numbers = Vec::from_iter([mask].into_iter().chain(0..shaders.len() as u32));
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in [
        ("guest.toc", guest_toc),
        ("guest.data", guest),
        ("shared.toc", [toc(b"TOCS", 0x1_0002), vec![0; 8]].concat()),
        ("shared.data", packed(&[&words(&numbers), state].concat())),
    ] {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    import(folder.path())
}

/// The state of a dispatch, with textures whose keys have these sizes.
fn compute_state(keys: &[usize]) -> Vec<u8> {
    let mut state = [&[0, 0, 0, 0, 1], &*tagged(b"COMS", &words(&[1, 1, 1])), &[0, 0]].concat();
    state.extend((keys.len() as u16).to_le_bytes());
    for &bytes in keys {
        state.extend([tagged(b"TEXK", &vec![0; bytes]), tagged(b"TEXS", &[])].concat());
    }
    state
}

/// Draws triangles with transform feedback. `alpha_test` is the switch and the function.
fn draw(alpha_test: [u32; 2]) -> Result<Pipeline, String> {
    // As in an older file, the structure stops short.
    let mut fields = vec![0; 36];
    put(&mut fields, 4, &words(&[4]));
    put(&mut fields, 24, &words(&[alpha_test[0], alpha_test[1], 0.5f32.to_bits()]));
    let buffers =
        [tagged(b"TFBD", &[]), tagged(b"TFBD", &[&*words(&[0, 12, 2]), &CAPTURED].concat())];
    let state =
        [&[8, 0, 0, 0, 0], &*tagged(b"GFXS", &fields), &[0, 0, 2, 0], &buffers.concat(), &[0, 0]];
    let programs = [VERTEX_A, VERTEX_B, FRAGMENT].map(graphics);
    cache(0b10_0011, &programs.each_ref().map(|code| (&code[..], &[][..])), &state.concat())
}

#[test]
fn a_draw_has_vertex_a_and_feedback() {
    assert_vertex_a_and_feedback(&draw([0, 0]).unwrap());
}

#[test]
fn the_alpha_test_has_two_numberings_and_a_switch() {
    assert_alpha_test(&draw([1, 2]).unwrap(), CompareFunction::Less, 0.5);
    assert_alpha_test(&draw([1, 0x204]).unwrap(), CompareFunction::Greater, 0.5);
    assert_alpha_test(&draw([0, 2]).unwrap(), CompareFunction::Always, 0.5);
    assert_eq!(draw([1, 9]).err().unwrap(), "pipeline 0: unknown alpha test: 9");
}

#[test]
fn a_jump_table_comes_from_before_the_code() {
    assert_jump_table(|table| cache(0, &[(&switch(), table)], &compute_state(&[])).unwrap());
}

#[test]
fn unpacked_sizes_are_limited() {
    let with_code = |bytes| cache(0, &[(&vec![0; bytes], &[])], &compute_state(&[]));
    assert_limit(with_code, "code size", 16 << 20);
    let with_state = |bytes: usize| {
        let mut keys = [65_500; 65];
        keys[0] -= compute_state(&keys).len() - bytes;
        cache(0, &[(&switch(), &[])], &compute_state(&keys))
    };
    assert_limit(with_state, "size of the state", 4 << 20);
}
