//! Small files, built from each format's layout, for what no sample among the fixtures holds.

mod dksh;
mod ryujinx;
mod yuzu;

use std::fs;
use std::path::Path;

use heaviside::{
    Attribute, CbufSlot, CodePart, CompareFunction, ErrorKind, FeedbackSlot, Query, Stage, Switch,
    Translator,
};
use heaviside_import::{Item, Pipeline, Supplement};

/// The types in a program header.
const VERTEX_A: u32 = 0;
const VERTEX_B: u32 = 1;
const FRAGMENT: u32 = 5;
/// The indices of position x and y.
const CAPTURED: [u8; 2] = [0x1c, 0x1d];
/// The addresses of the two arms of [`switch`].
const TABLE: [u32; 2] = [0x38, 0x48];

fn words(values: &[u32]) -> Vec<u8> {
    values.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn put(bytes: &mut [u8], offset: usize, value: &[u8]) {
    bytes[offset..][..value.len()].copy_from_slice(value);
}

fn assemble(text: &str) -> Vec<u8> {
    heaviside_isa::assemble(text).unwrap().into_iter().flat_map(u64::to_le_bytes).collect()
}

/// A program that only exits, after its header.
fn graphics(shader_type: u32) -> Vec<u8> {
    let mut header =
        words(&[if shader_type == FRAGMENT { 2 } else { 1 } | 3 << 5 | shader_type << 10]);
    header.resize(80, 0);
    [header, assemble("EXIT")].concat()
}

/// A kernel that jumps through two words of `c[1]`.
fn switch() -> Vec<u8> {
    assemble(
        "S2R R0, SR_CTAID.X; IMNMX.U32 R0, R0, 0x1, PT; SHL R0, R0, 0x2; LDC R0, c[0x1][R0];
         BRX R0, 0x0; EXIT; EXIT",
    )
}

/// The one pipeline at `path`, or the message that refuses it.
fn import(path: &Path) -> Result<Pipeline, String> {
    let opened =
        heaviside_import::open(path, &Supplement::default()).map_err(|it| it.to_string())?;
    let mut pipelines = Vec::new();
    for item in opened.expect("the format is known") {
        match item.map_err(|error| error.to_string())? {
            Item::Pipeline(pipeline) => pipelines.push(pipeline),
            Item::Cut => return Err("cut".into()),
            _ => {}
        }
    }
    assert_eq!(pipelines.len(), 1);
    Ok(pipelines.remove(0))
}

fn assert_limit(imported: impl Fn(usize) -> Result<Pipeline, String>, what: &str, limit: usize) {
    assert_eq!(imported(limit).err(), None);
    let (message, over) = (imported(limit + 1).err().unwrap(), limit + 1);
    assert!(message.ends_with(&format!("{what}: {over}, where the limit is {limit}")), "{message}");
}

/// Expects vertex A, vertex B and a fragment program. Buffer 1 of stream 0 takes [`CAPTURED`] with a
/// stride of 12.
fn assert_vertex_a_and_feedback(pipeline: &Pipeline) {
    let [(Stage::Vertex, vertex), (Stage::Fragment, fragment)] = &pipeline.stages[..] else {
        panic!("these are the wrong stages");
    };
    assert_eq!(vertex.code(CodePart::VertexA, 0), graphics(VERTEX_A));
    assert_eq!(vertex.code(CodePart::Main, 0), graphics(VERTEX_B));
    assert!(
        vertex.switch(Switch::TransformFeedback) && !fragment.switch(Switch::TransformFeedback)
    );
    let slot = |offset| Some(FeedbackSlot { buffer: 1, stream: 0, offset, stride: 12 });
    let slots = [0, 1, 2].map(|component| vertex.feedback(Attribute::POSITION.plus(component)));
    assert_eq!(slots, [slot(0), slot(4), None]);
    let shader = Translator::default().translate(Stage::Vertex, &**vertex).unwrap();
    assert!(shader.reflection().code.vertex_a_bytes > 0);
}

fn assert_alpha_test(pipeline: &Pipeline, test: CompareFunction, reference: f32) {
    let (_, fragment) = pipeline.stages.last().unwrap();
    assert_eq!((fragment.alpha_test(), fragment.alpha_reference()), (test, reference));
}

/// `with_table` imports [`switch`] with these words in `c[1]`.
fn assert_jump_table(with_table: impl Fn(&[u32]) -> Pipeline) {
    let translate =
        |table| Translator::default().translate(Stage::Compute, &*with_table(table).stages[0].1);
    let answers = Vec::from_iter(translate(&TABLE).unwrap().dependencies().iter());
    for (offset, address) in [0, 4].into_iter().zip(TABLE) {
        assert!(answers.contains(&(Query::Constant(CbufSlot::new(1, offset)), address)));
    }
    assert_eq!(translate(&[]).unwrap_err().kind(), ErrorKind::InvalidState);
}

#[test]
fn the_size_of_a_dump_is_limited() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("dump");
    fs::write(&path, graphics(VERTEX_B)).unwrap();
    let padded = |bytes| {
        fs::File::options().write(true).open(&path).unwrap().set_len(bytes as u64).unwrap();
        import(&path)
    };
    assert_limit(padded, "file size", 64 << 20);
}
