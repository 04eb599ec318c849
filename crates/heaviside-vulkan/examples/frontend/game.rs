//! Stands in for a game: it fills the GPU's memory and registers for frames with a textured triangle.

use heaviside::CompareFunction;
use heaviside_isa::header::{Header, HeaderBuilder, ShaderType};

use super::guest::{Gpu, Span, StageRegisters, TextureHeader};

const VERTEX: &str = "
    ALD.64 R0, a[0x80]; ALD.64 R4, a[0x90]
    FMUL R0, R0, c[0x3][0x0]; FMUL R1, R1, c[0x3][0x0]
    MOV R2, RZ; MOV32I R3, 0x3f800000
    AST.128 a[0x70], R0; AST.64 a[0x80], R4
    EXIT";

/// Slot 8 is the handle at `c[0x2][0x20]`. At night it is dimmed: `docs/debugging.md` finds why some hosts
/// do not do that.
const FRAGMENT: &str = "
    IPA.PASS R6, a[0x7c]; MUFU.RCP R6, R6
    IPA R4, a[0x80], R6; IPA R5, a[0x84], R6
    TEX R0, R4, RZ, 0x8, 2D, 0xf
    FSETP.NE.AND P0, PT, RZ, c[0x3][0x0], PT
    @P0 FMUL R0, R0, c[0x3][0x4]; @P0 FMUL R1, R1, c[0x3][0x8]; @P0 FMUL R2, R2, c[0x3][0xc]
    EXIT";

/// Orange, teal, a red that the alpha test rejects, and white.
const TEXELS: [[u8; 4]; 4] = [[255, 160, 0, 255], [0, 160, 160, 255], [255, 0, 0, 64], [255; 4]];

fn program(header: HeaderBuilder, assembly: &str) -> Vec<u8> {
    let words = heaviside_isa::assemble(assembly).expect("the assembly is right");
    let code = words.into_iter().flat_map(u64::to_le_bytes);
    header.build().to_bytes().into_iter().chain(code).collect()
}

fn floats(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

/// The frames, and the names of those to capture. All but the last two differ in their alpha test or
/// blending, and so need a pipeline of their own.
pub fn frames() -> impl Iterator<Item = (Gpu, Option<&'static str>)> {
    let others = CompareFunction::ALL.iter().flat_map(|&test| [(test, true), (test, false)]);
    let others = others.filter(|&it| it != (CompareFunction::Greater, false));
    let last =
        |is_night, name| (prepare_draw(CompareFunction::Greater, false, is_night), Some(name));
    (others.map(|(test, blends)| (prepare_draw(test, blends, false), None)))
        .chain([last(true, "triangle/night"), last(false, "triangle/day")])
}

fn prepare_draw(alpha_test: CompareFunction, blends: bool, is_night: bool) -> Gpu {
    let mut memory = Vec::new();
    let mut upload = |data: &[u8]| {
        let address = memory.len().next_multiple_of(256);
        memory.resize(address, 0);
        memory.extend(data);
        Span { address, bytes: data.len() }
    };
    let (mut vertex, mut fragment) = (StageRegisters::default(), StageRegisters::default());
    let header = Header::builder(ShaderType::Vertex).inputs(0x80..0x98).outputs(0x70..0x88);
    vertex.program_address = upload(&program(header, VERTEX)).address;
    vertex.constant_buffers[3] = upload(&floats(&[0.875]));
    let header = Header::builder(ShaderType::Fragment).inputs(0x7c..0x88).color_mask(0xf);
    fragment.program_address = upload(&program(header, FRAGMENT)).address;
    fragment.constant_buffers[2] = upload(&[0; 0x24]);
    let flag = f32::from_bits(is_night.into());
    fragment.constant_buffers[3] = upload(&floats(&[flag, 0.25, 0.25, 0.5]));
    let positions = upload(&floats(&[0.0, -1.0, 1.0, 1.0, -1.0, 1.0]));
    let coordinates = upload(&floats(&[2.0, 0.0, 4.0, 4.0, 0.0, 4.0]));
    let texels = upload(TEXELS.as_flattened());
    Gpu {
        memory,
        vertex,
        fragment,
        attributes: vec![positions, coordinates],
        vertex_count: 3,
        texture_pool: vec![TextureHeader { texels, size: [2, 2] }],
        target_size: [256, 256],
        alpha_test,
        alpha_reference: 0.5,
        blends,
    }
}
