//! The caches of yuzu and Eden.

use heaviside::{NumberKind, VertexInput};

use super::*;

const COMPUTE: u32 = 5;

/// `table` is the start of `c[1]`.
fn environment(stage: u32, code: &[u8], table: &[u32]) -> Vec<u8> {
    let counts = [code.len(), 0, 0, table.len(), 0].map(|count| (count as u64).to_le_bytes());
    let constants = (0..).step_by(4).zip(table).flat_map(|(offset, &word)| [offset, 1, word]);
    let tail = if stage == COMPUTE { words(&[1, 1, 1, 0]) } else { code[..80].to_vec() };
    let fields = words(&[0, 2, 0, 0, 0, 1, stage]);
    [counts.as_flattened(), &fields, code, &words(&Vec::from_iter(constants)), &tail].concat()
}

fn cache(version: u32, environments: &[Vec<u8>], key: &[u8]) -> Result<Pipeline, String> {
    let (file, head) =
        (tempfile::NamedTempFile::new().unwrap(), [version, environments.len() as u32]);
    fs::write(&file, [b"yuzucach", &*words(&head), &environments.concat(), key].concat()).unwrap();
    import(file.path())
}

fn draw(version: u32, key: &[u8]) -> Result<Pipeline, String> {
    let stages = [(6, VERTEX_A), (0, VERTEX_B), (4, FRAGMENT)];
    cache(version, &stages.map(|(stage, it)| environment(stage, &graphics(it), &[])), key)
}

fn dispatch(code: &[u8], table: &[u32]) -> Result<Pipeline, String> {
    cache(11, &[environment(COMPUTE, code, table)], &[0; 24])
}

fn put_feedback(key: &mut [u8], offset: usize) {
    put(key, offset + 12, &words(&[0, 2, 12]));
    put(key, offset + 48 + 128, &CAPTURED);
}

#[test]
fn every_version_of_the_vulkan_key_gives_the_same_state() {
    for version in 10..=18 {
        let (bytes, moved) = match version {
            ..12 => (1032, 0),
            12..18 => (1048, 0),
            _ => (1056, 8),
        };
        for is_dynamic in [false, true] {
            let mut key = vec![0; bytes];
            put(&mut key, 48, &words(&[u32::from(is_dynamic) << 5 | 1 << 6 | 4 << 24, 4 << 1]));
            put(&mut key, 56, &[0xc0, 0xc2]);
            put(&mut key, 64 + moved, &words(&[0.25, 3.0].map(f32::to_bits)));
            match is_dynamic {
                true => put(&mut key, 104 + moved, &[2 << 2]),
                false => put(&mut key, 156 + moved, &words(&[1 | 3 << 20])),
            }
            put_feedback(&mut key, 472 + moved);

            let pipeline = draw(version, &key).unwrap();
            assert_vertex_a_and_feedback(&pipeline);
            assert_alpha_test(&pipeline, CompareFunction::Greater, 0.25);
            let (vertex, fragment) = (&pipeline.stages[0].1, &pipeline.stages[1].1);
            let inputs = [0, 1].map(|location| vertex.vertex_input(location));
            assert_eq!(inputs, [VertexInput::Disabled, VertexInput::Sint]);
            let targets = [0, 1].map(|target| fragment.target_kind(target));
            assert_eq!(
                (targets, vertex.point_size()),
                ([NumberKind::Float, NumberKind::Uint], 3.0)
            );
        }
    }
}

#[test]
fn every_version_of_the_opengl_key_is_told_by_its_size() {
    let mut key = vec![0; 624];
    put(&mut key, 48, &words(&[1 | 4 << 2]));
    put_feedback(&mut key, 64);
    (9..=15).for_each(|version| assert_vertex_a_and_feedback(&draw(version, &key).unwrap()));
}

/// The size of each key in a file of draws with these keys, and whether it is cut.
fn key_sizes(version: u32, keys: &[Vec<u8>], tail: &[u8]) -> (Vec<usize>, bool) {
    let file = tempfile::NamedTempFile::new().unwrap();
    let record =
        |key: &Vec<u8>| [words(&[1]), environment(0, &graphics(VERTEX_B), &[]), key.clone()];
    let records = Vec::from_iter(keys.iter().flat_map(record)).concat();
    fs::write(&file, [b"yuzucach", &*words(&[version]), &records, tail].concat()).unwrap();
    let (mut sizes, mut is_cut) = (Vec::new(), false);
    for item in heaviside_import::open(file.path(), &Supplement::default()).unwrap().unwrap() {
        match item.unwrap() {
            Item::Pipeline(pipeline) => sizes.push(pipeline.key.unwrap().bytes.len()),
            item => is_cut |= matches!(item, Item::Cut),
        }
    }
    (sizes, is_cut)
}

#[test]
fn the_forks_are_told_apart_by_what_follows_a_key() {
    let ruzu =
        [(1 << 6 | 1 << 5, 1056), (1 << 5 | 1 << 3, 120), (1 << 5 | 1, 160), (1, 416), (0, 480)];
    let files =
        [(18, ruzu), (18, ruzu.map(|it| (it.0, 1056))), (12, [(0, 1032); 5]), (12, [(0, 1048); 5])];
    for (version, keys) in files {
        let key = |&(word, bytes): &(u32, usize)| {
            [vec![0; 48], words(&[word]), vec![0; bytes - 52]].concat()
        };
        for keys in (0..5).flat_map(|first| [&keys[first..], &keys[first..=first]]) {
            let (sizes, keys): (Vec<_>, Vec<_>) = keys.iter().map(|it| (it.1, key(it))).unzip();
            assert_eq!(key_sizes(version, &keys, &[]), (sizes.clone(), false));
            assert_eq!(key_sizes(version, &keys, &words(&[2, 96, 0, 0, 0])), (sizes, true));
        }
    }
}

#[test]
fn dual_source_blending_shows_in_edens_bit_or_in_the_factors() {
    let second_source = 1 << 30 | 11 << 10;
    for (word, blending, is_on) in [
        (1 << 21, 0, true),
        (0, second_source, true),
        (1 << 3, second_source, false),
        (0, 1 << 30, false),
    ] {
        let mut key = vec![0; 1056];
        put(&mut key, 48, &words(&[word]));
        put(&mut key, 128, &words(&[blending]));
        assert_eq!(draw(18, &key).unwrap().stages[1].1.switch(Switch::DualSourceBlend), is_on);
    }
}

#[test]
fn other_versions_are_refused() {
    for version in [8, 19] {
        let message = format!("unknown version of yuzu's cache: {version}");
        assert_eq!(draw(version, &[0; 1056]).err(), Some(message));
    }
}

#[test]
fn a_jump_table_comes_from_the_recorded_words() {
    assert_jump_table(|table| dispatch(&switch(), table).unwrap());
}

#[test]
fn the_size_of_code_is_limited() {
    assert_limit(|bytes| dispatch(&vec![0; bytes], &[]), "code size", 16 << 20);
}
