//! The programs, draws and expectations that the tests are put together from.

use heaviside::{
    BindingLayout, Features, HostProfile, ImageFormat, Options, Shader, TextureType, Translator,
    VertexInput,
};
use heaviside_case::{
    Case, Draw, DrawTopology, Expectation, FeedbackBuffer, Place, Program, Texture, TextureFormat,
    VertexAttribute,
};
use heaviside_isa::header::{Header, HeaderBuilder, ShaderType};
use heaviside_tests::{Outcome, build, check_case, check_case_with};

/// What a channel holds until it is written.
pub const CLEAR: f32 = -1.0;
/// Puts clip-space w in R20, for `IPA` to multiply by.
pub const CLIP_W: &str = "IPA.PASS R20, a[0x7c]; MUFU.RCP R20, R20;";

/// Reads attributes 0 to 3 and the ids, and writes the position.
pub fn vertex_header() -> HeaderBuilder {
    Header::builder(ShaderType::Vertex).inputs(0x80..0xc0).inputs(0x2f8..0x300).outputs(0x70..0x80)
}

/// Reads the position, and writes these components of the targets.
pub fn fragment_header(color_mask: u32) -> HeaderBuilder {
    Header::builder(ShaderType::Fragment).inputs(0x70..0x80).color_mask(color_mask)
}

/// Runs `body`, and exits.
pub fn program(header: HeaderBuilder, body: &str) -> Program {
    build::program(Some(header.build()), &format!("{body}; EXIT"))
}

/// Takes its position from attribute 0, and then runs `body`.
pub fn vertex(header: HeaderBuilder, body: &str) -> Program {
    program(header, &format!("ALD.128 R0, a[0x80]; AST.128 a[0x70], R0; {body}"))
}

pub fn plain_vertex() -> Program {
    vertex(vertex_header(), "")
}

/// Also copies attribute 1 to the vector at `address`.
pub fn forwarding_vertex(address: u16) -> Program {
    let body = format!("ALD.128 R0, a[0x90]; AST.128 a[{address:#x}], R0");
    vertex(vertex_header().outputs(address..address + 16), &body)
}

/// Makes the red channel 1.
pub fn red_fragment() -> Program {
    program(fragment_header(1), &set(0, &[1.0]))
}

/// Shows the vector at `address`, with perspective.
pub fn showing_fragment(address: u16) -> Program {
    let loads = (0..4).map(|it| format!("IPA R{it}, a[{:#x}], R20;", address + 4 * it));
    let header = fragment_header(0xf).inputs(address..address + 16);
    program(header, &format!("{CLIP_W} {}", loads.collect::<String>()))
}

/// Assembly that puts floats in the registers from `first` on.
pub fn set(first: u8, values: &[f32]) -> String {
    let moves = (first..).zip(values);
    moves.map(|(register, value)| format!("MOV32I R{register}, {:#x};", value.to_bits())).collect()
}

pub fn attribute(location: u8, vertices: &[[f32; 4]]) -> VertexAttribute {
    let data = build::float_bytes(vertices.as_flattened());
    VertexAttribute::new(location, VertexInput::Float, data)
}

/// A triangle over all of a target of one pixel, at depth 0.5.
pub fn covering() -> Draw {
    build::draw(Vec::new()).draw.expect("it draws")
}

/// The same, with these values of attribute 1.
pub fn covering_with(values: [[f32; 4]; 3]) -> Draw {
    let mut draw = covering();
    draw.attributes.push(attribute(1, &values));
    draw
}

pub fn triangles(positions: &[[f32; 4]]) -> Draw {
    let (vertices, attributes) = (positions.len() as u32, vec![attribute(0, positions)]);
    Draw { vertices, attributes, ..covering() }
}

pub fn points(positions: &[[f32; 4]]) -> Draw {
    Draw { topology: DrawTopology::Points, ..triangles(positions) }
}

/// A buffer with room for `records`, each of these attributes. Address 0 leaves a gap.
pub fn capture(buffer: u8, addresses: &[u16], records: u32) -> FeedbackBuffer {
    let stride = 4 * addresses.len() as u16;
    let attributes = addresses.iter().map(|&address| (address != 0).then_some(address)).collect();
    FeedbackBuffer { buffer, stream: 0, stride, attributes, bytes: records * u32::from(stride) }
}

/// A plane whose texels hold their own column and row.
pub fn coordinate_texture(index: u32, [width, height]: [u32; 2]) -> Texture {
    let format = TextureFormat::Color(ImageFormat::Rgba32f);
    let data = grid([width, height], |x, y| [x, y, 0.0, 1.0]).data;
    Texture { index, data, ..Texture::new(TextureType::D2, format, [width, height, 1]) }
}

/// Runs `body` with these handles in slots 8, 0xa and so on, and expects floats in R4 to R7.
pub fn computing(body: &str, handles: &[u32], expected: [f32; 4]) -> Case {
    let store = "MOV R0, c[0x0][0x310]; MOV R1, c[0x0][0x314]; STG.E.128 [R0], R4; EXIT";
    let mut case = build::compute(&format!("{body}; {store}"), &[u32::MAX; 4]);
    for (place, &handle) in handles.iter().enumerate() {
        build::set_constants(&mut case.stages[0], 2, 0x20 + 8 * place, &[handle]);
    }
    case.expect.push(build::floats(build::STORAGE, &expected));
    case
}

pub fn case(stages: &[Program], draw: Draw, expect: Expectation) -> Case {
    Case { draw: Some(draw), expect: vec![expect], ..build::draw(stages.to_vec()) }
}

pub fn pixel(color: [f32; 4]) -> Expectation {
    build::floats(Place::Target(0), &color)
}

/// Pixels of which only red is written.
pub fn reds(values: &[f32]) -> Expectation {
    let pixels: Vec<_> = values.iter().map(|&value| red(value)).collect();
    build::floats(Place::Target(0), pixels.as_flattened())
}

pub fn red(value: f32) -> [f32; 4] {
    [value, CLEAR, CLEAR, CLEAR]
}

/// What [`red_fragment`] leaves in a pixel.
pub fn red_if(is_covered: bool) -> [f32; 4] {
    red(if is_covered { 1.0 } else { CLEAR })
}

/// Target 0, by column and row.
pub fn grid([width, height]: [u32; 2], color: impl Fn(f32, f32) -> [f32; 4]) -> Expectation {
    let places = (0..height).flat_map(|y| (0..width).map(move |x| (x as f32, y as f32)));
    let channels: Vec<_> = places.flat_map(|(x, y)| color(x, y)).collect();
    build::floats(Place::Target(0), &channels)
}

/// A red square in the middle of a square target.
pub fn centered_square(target: u32, side: f32) -> Expectation {
    let is_within = |at: f32| (at + 0.5 - target as f32 / 2.0).abs() < side / 2.0;
    grid([target; 2], |x, y| red_if(is_within(x) && is_within(y)))
}

pub fn check_with_and_without(case: &Case, features: Features) -> Outcome {
    check_case_with(case, |profile, _| profile.features -= features)?;
    check_case(case)
}

/// A host that runs geometry and feedback as compute.
pub fn planning(profile: &mut HostProfile, options: &mut Options) {
    profile.features -= Features::GEOMETRY_STAGE | Features::TRANSFORM_FEEDBACK;
    options.plans = true;
}

/// Checks a case on the host's own stages, and as a plan.
pub fn check_both_ways(case: &Case) -> Outcome {
    check_case(case)?;
    check_case_with(case, planning)
}

/// Checks a case with its run-time values where each preset has them.
pub fn check_each_layout(case: &Case) -> Outcome {
    check_case(case)?;
    check_case_with(case, |_, options| options.bindings = BindingLayout::ryujinx())?;
    check_case_with(case, |_, options| options.bindings = BindingLayout::yuzu())
}

/// Checks a case with its state in push constants, and compiled in.
pub fn check_pushed_and_baked(case: &Case) -> Outcome {
    check_each_layout(case)?;
    check_case_with(case, |_, options| options.bake_state = true)
}

pub fn translate_for(profile: HostProfile, case: &Case) -> Outcome<Vec<Shader>> {
    Ok(heaviside_vulkan::translate(&mut Translator::new(profile, Default::default()), case)?)
}
