//! Reading, validating and judging cases, and answering for them.

use std::io::{Cursor, Write};

use heaviside::{
    Attribute, CbufSlot, Environment, FeedbackSlot, HandlePart, HandleRecipe, ImageFormat,
    NumberKinds, Switch, TextureSource, TextureType, VertexInput,
};
use heaviside_case::{Bytes, Case, Expectation, Reader};
use serde_json::{Value, from_value, json};

fn compute() -> Value {
    let texture = |index, shape, format| json!({"index": index, "type": shape, "format": format, "size": [1, 1, 1], "data": "abcdef01"});
    json!({
        "name": "one",
        "dispatch": [1, 1, 1],
        "stages": [{
            "stage": "compute", "code": "ab", "texture_cbuf": 2, "workgroup": [1, 1, 1],
            "cbufs": {"1": "0102030405", "2": Bytes::from_words([5 | 1 << 20, 77, 2])},
        }],
        "memory": [{"address": "0xab00", "data": "00112233"}],
        "textures": [texture(5, "2d", "rgba8"), texture(2, "2d", "r32ui"), texture(6, "3d", "r32i")],
        "expect": [{"from": "memory:0xab00", "data": "00112233"}],
    })
}

fn parse(case: &Value) -> Result<Case, String> {
    Case::from_json(case.to_string().as_bytes()).map_err(|error| error.to_string())
}

fn read(bytes: impl Into<Vec<u8>>) -> Vec<Result<Case, String>> {
    let reader = Reader::new(Cursor::new(bytes.into()), "file").unwrap();
    reader.map(|case| case.map_err(|error| error.to_string())).collect()
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn files_as_people_save_them_read_as_clean_ones() {
    let (line, case) = (compute().to_string(), parse(&compute()).unwrap());
    let shouting = line.replace("abcdef", "ABCDEF").replace("0xab", "0XAB");
    let saved = format!("\u{feff}{line}\r\n\r\n \t\n{shouting}");
    assert_eq!(read(saved.clone()), [Ok(case.clone()), Ok(case.clone())]);
    assert_eq!(read([gzip(&saved), gzip("\n"), gzip(&line)].concat()).len(), 3);
    assert_eq!(parse(&json!(case)), Ok(case));
}

#[test]
fn an_error_names_its_line_and_reading_goes_on() {
    let cases = read(format!("\n{{\"name\": 1}}\n{}", compute()));
    let error = "file:2: invalid type: integer `1`, expected a string at column 10";
    assert_eq!(cases, [Err(error.into()), parse(&compute())]);
}

#[test]
fn a_cut_archive_gives_its_whole_lines_and_one_error() {
    let archive = gzip(&format!("{}\n", compute()));
    let cases = read(&archive[..archive.len() - 4]);
    assert!(matches!(cases[..], [Ok(_), Err(_)]), "{cases:?}");
}

#[test]
fn sizes_that_disagree_are_refused() {
    let faults = [
        ("/textures/0/size", json!([2, 1, 1]), "texture 5: 4 bytes, expected 8"),
        ("/textures/2/size", json!([u32::MAX, u32::MAX, u32::MAX]), "texture 6: 4 bytes"),
        ("/textures/0/type", json!("cube"), "cannot have the size"),
        ("/textures/0/index", json!(2), "share an index"),
        ("/memory/0/address", json!("0xab04"), "aligned"),
        ("/expect/0/data", json!("0011223344"), "has 4 bytes, and is read up to 5"),
        ("/expect/0/from", json!("target:0"), "no target:0"),
        ("/stages/0/code", json!("abc"), "bad hex"),
        ("/stages/0/stage", json!("vertex"), "needs `draw`"),
    ];
    for (pointer, value, cause) in faults {
        let mut case = compute();
        *case.pointer_mut(pointer).unwrap() = value;
        let error = parse(&case).unwrap_err();
        assert!(error.contains(cause), "{pointer}: {error}");
    }
}

#[test]
fn floats_are_judged_with_their_tolerances() {
    let passes = |mut fields: Value, want: &[f32], got: &[f32]| {
        let bytes = |values: &[f32]| Bytes::from_words(values.iter().map(|it| it.to_bits()));
        (fields["from"], fields["as"], fields["data"]) =
            (json!("depth"), json!("f32"), json!(bytes(want)));
        from_value::<Expectation>(fields).unwrap().check(&bytes(got)).is_ok()
    };
    assert!(passes(json!({}), &[f32::NAN, 0.0], &[-f32::NAN, -0.0]));
    assert!(!passes(json!({"clamp": true}), &[0.0], &[f32::NAN]));
    assert!(!passes(json!({"rel": 1}), &[f32::INFINITY], &[1.0]));
    assert!(passes(json!({"abs": 0.5, "rel": 0.25}), &[-2.0], &[-3.0]));
    assert!(!passes(json!({"abs": 0.5, "rel": 0.25}), &[-2.0], &[-3.01]));
    assert!(passes(json!({"clamp": true}), &[1.0], &[7.0]));
    assert!(passes(json!({"outliers": 1}), &[1.0, 1.0], &[1.0, 2.0]));
    assert!(!passes(json!({"outliers": 1}), &[1.0, 1.0], &[2.0, 2.0]));
    assert!(!passes(json!({"outliers": 1}), &[1.0, 1.0], &[1.0]));
}

#[test]
fn only_the_compilers_constants_are_known() {
    let stage = parse(&compute()).unwrap().environments().next().unwrap();
    let constants =
        [(1, 0), (1, 4), (1, 8), (2, 0)].map(|(it, at)| stage.constant(CbufSlot::new(it, at)));
    assert_eq!(constants, [Some(0x0403_0201), Some(5), Some(0), None]);
    assert_eq!((stage.bound_constant_buffers(), stage.constant_buffer_bytes(2)), (0b110, 12));
}

#[test]
fn texture_answers_are_what_the_textures_have_in_common() {
    let stage = parse(&compute()).unwrap().environments().next().unwrap();
    let part = HandlePart { stride: 4, ..HandlePart::word(CbufSlot::new(2, 0)) };
    let array =
        |count| TextureSource::Recipe { recipe: HandleRecipe::new([Some(part), None], 0), count };
    let facts = |it| (stage.texture_type(&it), stage.texture_format(&it), stage.texture_kinds(&it));
    let flat = Some(TextureType::D2);
    assert_eq!(facts(array(2)), (flat, Some(ImageFormat::Rgba8), NumberKinds::FLOAT));
    assert_eq!(facts(array(3)), (flat, None, NumberKinds::FLOAT | NumberKinds::UINT));
    assert_eq!(facts(TextureSource::Pool), (None, None, NumberKinds::all()));
    assert_eq!((stage.texture_pool_size(), stage.sampler_pool_size()), (7, 1));
}

#[test]
fn one_unaligned_descriptor_turns_aligned_storage_off() {
    let is_aligned = |last_address| {
        let mut words = [0; 0x410 / 4];
        words[0x400 / 4] = last_address;
        let mut case = compute();
        case["stages"][0]["cbufs"]["0"] = json!(Bytes::from_words(words));
        parse(&case).unwrap().environments().all(|stage| stage.switch(Switch::AlignedStorage))
    };
    assert_eq!([0xab00, 0xab10, 0xab04].map(is_aligned), [true, true, false]);
}

#[test]
fn a_draw_with_everything_on_sets_every_switch() {
    let stage = |name| json!({"stage": name, "code": "", "texture_cbuf": 0});
    let mut case = json!({
        "name": "all",
        "linked_samplers": true,
        "stages": [stage("vertex"), stage("geometry"), stage("fragment")],
        "draw": {
            "topology": "points", "depth_range": "minus_one_to_one", "viewport_transform": false,
            "fixed_point_size": true, "y_negated": true, "flip_fragment_y": true,
            "early_depth_test": true, "dual_source_blend": true, "host_draw_parameters": true,
            "quads_split": true, "dithered_alpha_to_coverage": true, "targets": [{"type": "float"}],
            "tessellation": {"domain": "quads", "spacing": "equal", "clockwise": true},
            "attributes": [{"location": 1, "type": "sscaled"}],
            "feedback": [{"buffer": 2, "stride": 12, "attributes": [null, 112], "bytes": 64}],
        },
    });
    case["stages"][0]["vertex_a"] = json!("00");
    case["textures"] = compute()["textures"].take();
    (case["textures"][0]["rectangle"], case["textures"][1]["scaled"]) = (json!(true), json!(true));
    let stages: Vec<_> = parse(&case).unwrap().environments().collect();
    let off = |stage: usize| {
        let of_data = [Switch::TextureTable, Switch::RectanglesInTable, Switch::AlignedStorage];
        let of_draw = Switch::ALL.iter().filter(|it| !of_data.contains(it));
        of_draw.filter(|&&it| !stages[stage].switch(it)).collect::<Vec<_>>()
    };
    assert_eq!(off(0), [&Switch::TransformFeedback]);
    assert_eq!(off(1), [&Switch::VertexA, &Switch::GeometryFollows]);
    let slot = FeedbackSlot { buffer: 2, stream: 0, offset: 4, stride: 12 };
    assert_eq!(stages[1].feedback(Attribute::POSITION), Some(slot));
    let inputs = [0, 1].map(|location| stages[0].vertex_input(location));
    assert_eq!(inputs, [VertexInput::Disabled, VertexInput::Sscaled]);
}
