//! Geometry programs, layers and viewports.

use heaviside::{Attribute, Features, HostProfile, Stage, Translator};
use heaviside_case::{Case, DepthRange, Draw, DrawTopology, Expectation, Place, Program};
use heaviside_isa::header::{Header, HeaderBuilder, OutputTopology, PixelInput, ShaderType};
use heaviside_tests::{Outcome, build, check_case_with, spirv_val, trials};
use libtest_mimic::Trial;

use crate::support::*;

pub fn trials() -> Vec<Trial> {
    Vec::from(trials![
        passthrough_sends_a_primitive_to_its_layer,
        passthrough_copies_what_its_header_does_not_list,
        passthrough_leaves_out_excluded_attributes,
        passthrough_leaves_out_adjacent_vertices,
        passthrough_keeps_the_point_size,
        passthrough_with_the_extension_is_valid,
        a_vertex_stage_chooses_the_layer_and_the_viewport,
        depth_is_halved_once_at_each_emitted_vertex,
        each_emitted_point_has_a_size,
        a_skipped_clip_distance_is_cleared_for_each_vertex,
        a_split_quad_is_one_primitive,
    ])
}

const COLOR: [f32; 4] = [2.0, 3.0, 4.0, 5.0];

fn geometry_header() -> HeaderBuilder {
    Header::builder(ShaderType::Geometry).inputs(0x70..0x80)
}

/// Sends each primitive to layer 1.
fn passthrough(header: HeaderBuilder) -> Program {
    program(header.passthrough().outputs(0x64..0x68), "MOV32I R0, 1; AST a[0x64], R0")
}

fn in_second_layer(color: [f32; 4]) -> Expectation {
    build::floats(Place::Target(0), [[CLEAR; 4], color].as_flattened())
}

/// Passes [`COLOR`] through the vector at `address`.
fn passing(header: HeaderBuilder, address: u16) -> Case {
    let stages = [forwarding_vertex(address), passthrough(header), showing_fragment(address)];
    case(&stages, Draw { layers: 2, ..covering_with([COLOR; 3]) }, in_second_layer(COLOR))
}

fn check_passthrough(case: &Case) -> Outcome {
    check_case_with(case, |profile, _| profile.features -= Features::GEOMETRY_PASSTHROUGH)?;
    check_case_with(case, planning)
}

fn passthrough_sends_a_primitive_to_its_layer() -> Outcome {
    check_passthrough(&passing(geometry_header().inputs(0x90..0xa0), 0x90))
}

fn passthrough_copies_what_its_header_does_not_list() -> Outcome {
    check_passthrough(&passing(geometry_header(), 0x90))?;
    check_passthrough(&passing(geometry_header(), 0x300))
}

fn passthrough_leaves_out_excluded_attributes() -> Outcome {
    let mut case = passing(geometry_header().inputs(0x90..0xa0), 0x90);
    case.draw.as_mut().expect("it draws").passthrough_exclusions = vec![0x94, 0x9c];
    case.expect = vec![in_second_layer([2.0, 0.0, 4.0, 1.0])];
    check_passthrough(&case)
}

fn passthrough_leaves_out_adjacent_vertices() -> Outcome {
    let places = [[-1.0, -1.0], [9.0, 9.0], [3.0, -1.0], [9.0, 9.0], [-1.0, 3.0], [9.0, 9.0]];
    let draw = triangles(&places.map(|[x, y]| [x, y, 0.0, 1.0]));
    let draw = Draw { topology: DrawTopology::TrianglesAdjacency, layers: 2, ..draw };
    let stages = [plain_vertex(), passthrough(geometry_header()), red_fragment()];
    check_passthrough(&case(&stages, draw, reds(&[CLEAR, 1.0])))
}

fn passthrough_keeps_the_point_size() -> Outcome {
    let body = format!("{} AST a[0x6c], R0", set(0, &[4.0]));
    let sized = vertex(vertex_header().outputs(0x6c..0x70), &body);
    let stages = [sized, program(geometry_header().passthrough(), ""), red_fragment()];
    let draw = Draw { size: [6, 6], ..points(&[[0.0, 0.0, 0.0, 1.0]]) };
    check_passthrough(&case(&stages, draw, centered_square(6, 4.0)))
}

fn passthrough_with_the_extension_is_valid() -> Outcome {
    let mut profile = HostProfile::desktop();
    profile.features |= Features::GEOMETRY_PASSTHROUGH;
    let shaders = translate_for(profile, &passing(geometry_header(), 0x90))?;
    let module = shaders[1].reflection();
    assert!(module.features.contains(Features::GEOMETRY_PASSTHROUGH));
    assert!(module.outputs.contains(Attribute::LAYER));
    shaders.iter().try_for_each(spirv_val)
}

fn a_vertex_stage_chooses_the_layer_and_the_viewport() -> Outcome {
    // Instance 0 goes to the right of layer 0, and instance 1 to the left of layer 1.
    let body = "ALD R0, a[0x2f8]; LOP.XOR R1, R0, 0x1; AST a[0x64], R0; AST a[0x68], R1;
                ALD R2, a[0x90]; AST a[0x80], R2; AST a[0x280], R3";
    let header = vertex_header().outputs(0x64..0x6c).outputs(0x80..0x84).outputs(0x280..0x284);
    let chooser = vertex(header, body);
    let header = fragment_header(0xf).inputs(0x64..0x6c).inputs(0x80..0x84).inputs(0x280..0x284);
    let body = "IPA.PASS R0, a[0x80]; IPA.PASS R1, a[0x280];
                IPA.CONSTANT R2, a[0x64]; I2F.F32.S32 R2, R2;
                IPA.CONSTANT R3, a[0x68]; I2F.F32.S32 R3, R3";
    let viewports = vec![[0.0, 0.0, 1.0, 1.0], [1.0, 0.0, 1.0, 1.0]];
    let draw =
        Draw { size: [2, 1], layers: 2, instances: 2, viewports, ..covering_with([COLOR; 3]) };
    let pixels = [[CLEAR; 4], [2.0, 1.0, 0.0, 1.0], [2.0, 1.0, 1.0, 0.0], [CLEAR; 4]];
    let expected = build::floats(Place::Target(0), pixels.as_flattened());
    let case = case(&[chooser, program(header, body)], draw, expected);

    let mut profile = HostProfile::desktop();
    profile.features -= Features::VERTEX_LAYER;
    let shaders = translate_for(profile, &case)?;
    let stages: Vec<_> = shaders.iter().map(|shader| shader.reflection().stage).collect();
    assert_eq!(stages, [Stage::Vertex, Stage::Geometry, Stage::Fragment]);
    check_with_and_without(&case, Features::VERTEX_LAYER)
}

/// Emits its input point, and then the same with x negated. It writes the rest only once.
fn mirroring() -> Program {
    let body = "ALD.128 R4, a[0x70]; AST.128 a[0x70], R4; OUT.EMIT R0, RZ, RZ;
                FADD R4, -R4, RZ; AST a[0x70], R4; OUT.EMIT R0, R0, RZ";
    program(geometry_header().outputs(0x70..0x80).emits(OutputTopology::Points, 2), body)
}

fn depth_is_halved_once_at_each_emitted_vertex() -> Outcome {
    let (depth_range, point) = (DepthRange::MinusOneToOne, points(&[[0.5, 0.0, -0.5, 1.0]]));
    let draw = Draw { size: [2, 1], depth: true, depth_range, ..point };
    let stages = [plain_vertex(), mirroring(), red_fragment()];
    check_both_ways(&case(&stages, draw, build::floats(Place::Depth, &[0.25, 0.25])))
}

fn each_emitted_point_has_a_size() -> Outcome {
    let draw = Draw { size: [8, 2], point_size: 2.0, ..points(&[[0.5, 0.0, 0.0, 1.0]]) };
    let expected = grid([8, 2], |x, _| red_if([1.0, 2.0, 5.0, 6.0].contains(&x)));
    let case = case(&[plain_vertex(), mirroring(), red_fragment()], draw, expected);
    check_pushed_and_baked(&case)?;
    check_case_with(&case, planning)
}

fn a_split_quad_is_one_primitive() -> Outcome {
    // Triangle n covers the centre of pixel n alone.
    let corners = |left: f32| [[left, -1.0], [left + 0.5, -1.0], [left + 0.25, 3.0]];
    let places = [-1.0, -0.5, 0.0, 0.5].into_iter().flat_map(corners);
    let positions: Vec<_> = places.map(|[x, y]| [x, y, 0.0, 1.0]).collect();
    let header = fragment_header(1).pixel_inputs(0x60..0x64, PixelInput::Constant);
    let shower = program(header, "IPA.CONSTANT R0, a[0x60]; I2F.F32.S32 R0, R0");
    let copy = |vertex| {
        format!(
            "MOV32I R1, {vertex}; ALD.128 R4, a[0x70], R1; AST.128 a[0x70], R4;
             ALD R2, a[0x60]; AST a[0x60], R2; OUT.EMIT R0, R0, RZ;"
        )
    };
    let header = geometry_header().inputs(0x60..0x64).outputs(0x60..0x64).outputs(0x70..0x80);
    let body: String = (0..3).map(copy).collect();
    let forwarder = program(header.emits(OutputTopology::TriangleStrip, 3), &body);
    for (quads_split, ids) in [(false, [0.0, 1.0, 2.0, 3.0]), (true, [0.0, 0.0, 1.0, 1.0])] {
        let draw = Draw { size: [4, 1], quads_split, ..triangles(&positions) };
        check_both_ways(&case(&[plain_vertex(), shower.clone()], draw.clone(), reds(&ids)))?;
        check_both_ways(&case(
            &[plain_vertex(), forwarder.clone(), shower.clone()],
            draw,
            reds(&ids),
        ))?;
    }
    Ok(())
}

fn a_skipped_clip_distance_is_cleared_for_each_vertex() -> Outcome {
    const OP_STORE: u32 = 3 << 16 | 62;
    const OP_EMIT_VERTEX: u32 = 1 << 16 | 218;
    let stores_by_vertex = |distance: u8| -> Outcome<Vec<usize>> {
        let vertex = format!("output clip_distance[{distance}], 1.0\nemit_vertex 0\n");
        let module = format!(".stage geometry\n.max_vertices 2\n{vertex}{vertex}").parse()?;
        let shader = Translator::default().compile_ir(&module)?;
        spirv_val(&shader)?;
        let vertices = shader.spirv().split(|&word| word == OP_EMIT_VERTEX).take(2);
        Ok(vertices.map(|words| words.iter().filter(|&&word| word == OP_STORE).count()).collect())
    };
    assert_eq!(stores_by_vertex(0)?, [1, 1]);
    assert_eq!(stores_by_vertex(2)?, [3, 3]);
    Ok(())
}
