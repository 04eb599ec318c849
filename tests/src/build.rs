//! Makes small cases from assembly. They have NVN's layout.

use heaviside::{GuestDriver, NumberKind, Stage, VertexInput};
use heaviside_case::{
    Bytes, Case, Comparison, Draw, Expectation, MemoryRange, Place, Program, Target,
    VertexAttribute,
};
use heaviside_isa::header::Header;
use serde_json::{from_value, json};

/// The address of the buffer that [`compute`] maps.
pub const STORAGE_ADDRESS: u64 = 0x1_0000_0000;
/// That buffer.
pub const STORAGE: Place = Place::Memory(STORAGE_ADDRESS);

/// A stage with no constant buffers. A compute stage has no header, and one thread.
pub fn program(header: Option<Header>, assembly: &str) -> Program {
    let words = heaviside_isa::assemble(assembly).unwrap_or_else(|error| panic!("{error}"));
    let header = header.iter().flat_map(Header::to_bytes);
    let code: Vec<_> = header.clone().chain(words.into_iter().flat_map(u64::to_le_bytes)).collect();
    let role =
        heaviside::ProgramHeader::parse(&header.collect::<Vec<_>>()).and_then(|it| it.role());
    let fields = json!({
        "stage": role.map_or(Stage::Compute, |(stage, _)| stage),
        "code": Bytes::from(code),
        "texture_cbuf": GuestDriver::Nvn.handle_buffer(),
        "workgroup": [1, 1, 1],
        "source": assembly,
    });
    from_value(fields).expect("these fields make a stage")
}

/// One thread, with `storage` mapped at [`STORAGE_ADDRESS`] and described at `c[0x0][0x310]`.
pub fn compute(assembly: &str, storage: &[u32]) -> Case {
    let mut program = program(None, assembly);
    let data = Bytes::from_words(storage.iter().copied());
    describe_storage(&mut program, 0, STORAGE_ADDRESS, data.len() as u32);
    let memory = vec![MemoryRange { address: STORAGE_ADDRESS, data }];
    Case { memory, dispatch: Some([1, 1, 1]), ..Case::new("test", vec![program]) }
}

/// A triangle that covers a float target of one pixel, cleared to -1. Attribute 0 is its position.
pub fn draw(stages: Vec<Program>) -> Case {
    let corners = [[-1.0, -1.0, 0.5, 1.0], [3.0, -1.0, 0.5, 1.0], [-1.0, 3.0, 0.5, 1.0]];
    let data = float_bytes(corners.as_flattened());
    let draw = Draw {
        vertices: 3,
        attributes: vec![VertexAttribute::new(0, VertexInput::Float, data)],
        targets: vec![Target { kind: NumberKind::Float, clear: [-1.0; 4] }],
        ..Draw::default()
    };
    Case { draw: Some(draw), ..Case::new("test", stages) }
}

/// Writes words into a constant buffer, which grows to hold them.
pub fn set_constants(program: &mut Program, buffer: u8, offset: usize, words: &[u32]) {
    let (buffer, new) =
        (program.cbufs.entry(buffer).or_default(), Bytes::from_words(words.to_vec()));
    let mut bytes = buffer.to_vec();
    bytes.resize(bytes.len().max(offset + new.len()), 0);
    bytes[offset..][..new.len()].copy_from_slice(&new);
    *buffer = bytes.into();
}

/// Fills in one of a stage's sixteen storage descriptors.
pub fn describe_storage(program: &mut Program, index: u16, address: u64, size: u32) {
    let first = GuestDriver::Nvn.storage_descriptors(program.stage).expect("NVN has them");
    let slot = first.plus(index * GuestDriver::STORAGE_DESCRIPTOR_BYTES);
    let descriptor = [address as u32, (address >> 32) as u32, size, 0];
    set_constants(program, slot.buffer, slot.offset.into(), &descriptor);
}

/// The bytes of these floats.
pub fn float_bytes(values: &[f32]) -> Bytes {
    Bytes::from_words(values.iter().map(|value| value.to_bits()))
}

/// Expects a place to start with exactly these words.
pub fn words(from: Place, values: &[u32]) -> Expectation {
    let data = Bytes::from_words(values.iter().copied());
    from_value(json!({ "from": from, "data": data })).expect("these fields make an expectation")
}

/// Expects a place to start with these floats, give or take 0.00001.
pub fn floats(from: Place, values: &[f32]) -> Expectation {
    let data = float_bytes(values);
    Expectation { data, comparison: Comparison::F32, abs: 1e-5, ..words(from, &[]) }
}
