//! The inputs of the vertex stage, and the fixed-function state that follows it.

use heaviside::{Features, VertexInput};
use heaviside_case::{Bytes, DepthRange, Draw, Place, VertexAttribute};
use heaviside_isa::header::{Header, ShaderType};
use heaviside_tests::{Outcome, build, check_case, check_case_with, trials};
use libtest_mimic::Trial;

use crate::support::*;

pub fn trials() -> Vec<Trial> {
    Vec::from(trials![
        scaled_attributes_read_as_floats,
        integer_attributes_keep_their_bits,
        a_disabled_attribute_reads_its_default,
        vertex_a_runs_before_vertex_b,
        the_vertex_id_has_its_base_and_the_instance_id_does_not,
        an_indirect_draw_takes_its_parameters_from_the_host,
        a_point_has_the_size_of_the_register_or_of_the_program,
        depth_from_minus_one_to_one_is_halved,
        depth_clip_control_leaves_the_halving_to_the_pipeline,
        positions_are_pixels_without_the_viewport_transform,
        a_clip_distance_cuts_a_triangle,
    ])
}

fn scaled_attributes_read_as_floats() -> Outcome {
    let halves: [u16; 4] = [3, 0xfffe, 0x8000, 0x7fff];
    let data: Vec<_> = halves.repeat(3).into_iter().flat_map(u16::to_le_bytes).collect();
    for (input, color) in [
        (VertexInput::Sscaled, [3.0, -2.0, -32768.0, 32767.0]),
        (VertexInput::Uscaled, [3.0, 65534.0, 32768.0, 32767.0]),
    ] {
        let mut draw = covering();
        draw.attributes.push(VertexAttribute::new(1, input, data.clone().into()));
        let case = case(&[forwarding_vertex(0x80), showing_fragment(0x80)], draw, pixel(color));
        check_with_and_without(&case, Features::SCALED_VERTEX_FORMATS)?;
    }
    Ok(())
}

fn integer_attributes_keep_their_bits() -> Outcome {
    let bits = [1, 0x7fa0_0001, 0x8000_0000, u32::MAX];
    [VertexInput::Sint, VertexInput::Uint].into_iter().try_for_each(|input| {
        let mut draw = points(&[[0.0, 0.0, 0.0, 1.0]]);
        draw.attributes.push(VertexAttribute::new(1, input, Bytes::from_words(bits)));
        draw.feedback.push(capture(0, &[0x80, 0x84, 0x88, 0x8c], 1));
        let stages = [forwarding_vertex(0x80), red_fragment()];
        check_case(&case(&stages, draw, build::words(Place::Feedback(0), &bits)))
    })
}

fn a_disabled_attribute_reads_its_default() -> Outcome {
    let stages = [forwarding_vertex(0x80), showing_fragment(0x80)];
    let case = case(&stages, covering(), pixel([0.0, 0.0, 0.0, 1.0]));
    check_with_and_without(&case, Features::SCALED_VERTEX_FORMATS)
}

fn vertex_a_runs_before_vertex_b() -> Outcome {
    let header = Header::builder(ShaderType::VertexA).inputs(0x80..0x90).outputs(0x70..0x80);
    // A leaves by a guarded exit. It writes a[0x84] for the next stage, and a[0xa0] for B.
    let body = "MOV R4, c[0x3][0x0]; AST a[0x84], R4; AST a[0xa0], R4;
                ISETP.NE.AND P0, PT, R4, RZ, PT; @P0 EXIT; AST a[0x84], RZ";
    let a = vertex(header.outputs(0x84..0x88).outputs(0xa0..0xa4), body);
    let header = Header::builder(ShaderType::Vertex).inputs(0x90..0xa4).outputs(0x80..0x84);
    let body = "ALD R0, a[0x90]; AST a[0x80], R0;
                ALD R1, a[0xa0]; FADD R1, R1, c[0x4][0x0]; AST a[0x88], R1";
    let mut b = program(header.outputs(0x88..0x8c), body);
    b.vertex_a = Some(a.code);
    build::set_constants(&mut b, 3, 0, &[5f32.to_bits()]);
    build::set_constants(&mut b, 4, 0, &[10f32.to_bits()]);
    let draw = covering_with([[2.0; 4]; 3]);
    check_case(&case(&[b, showing_fragment(0x80)], draw, pixel([2.0, 5.0, 15.0, 1.0])))
}

/// Vertices 2 and 3 of instances 7 and 8, capturing a[0x80] and a[0x84].
fn based_draw() -> Draw {
    let (feedback, all) = (vec![capture(0, &[0x80, 0x84], 4)], points(&[[0.0, 0.0, 0.0, 1.0]; 4]));
    Draw { vertices: 2, instances: 2, base_vertex: 2, base_instance: 7, feedback, ..all }
}

fn the_vertex_id_has_its_base_and_the_instance_id_does_not() -> Outcome {
    let body = "ALD R0, a[0x2fc]; ALD R1, a[0x2f8]; AST.64 a[0x80], R0";
    let mut ids = vertex(vertex_header().outputs(0x80..0x88), body);
    build::set_constants(&mut ids, 0, 0x640, &[2, 7, 0]);
    let expected = build::words(Place::Feedback(0), &[2, 0, 3, 0, 2, 1, 3, 1]);
    let case = case(&[ids, red_fragment()], based_draw(), expected);
    check_with_and_without(&case, Features::DRAW_PARAMETERS)
}

fn an_indirect_draw_takes_its_parameters_from_the_host() -> Outcome {
    let moves = "MOV R0, c[0x0][0x640]; MOV R1, c[0x0][0x644]; IADD R1, R1, c[0x0][0x648]";
    for load in [moves, "LDC.64 R0, c[0x0][0x640]"] {
        let header = vertex_header().outputs(0x80..0x88);
        let mut reader = vertex(header, &format!("{load}; AST.64 a[0x80], R0"));
        build::set_constants(&mut reader, 0, 0x640, &[50, 60, 0]);
        for (host_draw_parameters, record) in [(false, [50, 60]), (true, [2, 7])] {
            let draw = Draw { host_draw_parameters, ..based_draw() };
            let expected = build::words(Place::Feedback(0), &record.repeat(4));
            check_case(&case(&[reader.clone(), red_fragment()], draw, expected))?;
        }
    }
    Ok(())
}

fn a_point_has_the_size_of_the_register_or_of_the_program() -> Outcome {
    let body = format!("{} AST a[0x6c], R0", set(0, &[2.0]));
    let sized = vertex(vertex_header().outputs(0x6c..0x70), &body);
    for (first, fixed_point_size, side) in
        [(plain_vertex(), false, 4.0), (sized.clone(), false, 2.0), (sized, true, 4.0)]
    {
        let middle = points(&[[0.0, 0.0, 0.0, 1.0]]);
        let draw = Draw { size: [6, 6], point_size: 4.0, fixed_point_size, ..middle };
        check_pushed_and_baked(&case(&[first, red_fragment()], draw, centered_square(6, side)))?;
    }
    Ok(())
}

fn depth_from_minus_one_to_one_is_halved() -> Outcome {
    check_depth_ranges(Features::empty())
}

fn depth_clip_control_leaves_the_halving_to_the_pipeline() -> Outcome {
    check_depth_ranges(Features::DEPTH_CLIP_CONTROL)
}

fn check_depth_ranges(added: Features) -> Outcome {
    // z / w is -1/2. The program reads its own z back, and must find it unchanged.
    let corners = [[-2.0, -2.0, -1.0, 2.0], [6.0, -2.0, -1.0, 2.0], [-2.0, 6.0, -1.0, 2.0]];
    let reader = vertex(vertex_header().outputs(0x80..0x84), "ALD.O R4, a[0x78]; AST a[0x80], R4");
    let stages = [reader, showing_fragment(0x80)];
    for (depth_range, color, depth) in [
        (DepthRange::MinusOneToOne, [-1.0, 0.0, 0.0, 1.0], 0.25),
        (DepthRange::ZeroToOne, [CLEAR; 4], 1.0),
    ] {
        let draw = Draw { depth: true, depth_range, ..triangles(&corners) };
        let mut case = case(&stages, draw, pixel(color));
        case.expect.push(build::floats(Place::Depth, &[depth]));
        check_case_with(&case, |profile, _| profile.features |= added)?;
    }
    Ok(())
}

fn positions_are_pixels_without_the_viewport_transform() -> Outcome {
    let corners = [[1.0, 2.0], [5.0, 2.0], [1.0, 3.0], [5.0, 2.0], [5.0, 3.0], [1.0, 3.0]];
    let rectangle = triangles(&corners.map(|[x, y]| [x, y, 0.0, 1.0]));
    let draw = Draw { size: [8, 4], viewport_transform: false, ..rectangle };
    let expected = grid([8, 4], |x, y| red_if((1.0..5.0).contains(&x) && y == 2.0));
    check_case(&case(&[plain_vertex(), red_fragment()], draw, expected))
}

fn a_clip_distance_cuts_a_triangle() -> Outcome {
    let stages =
        [vertex(vertex_header().outputs(0x2c4..0x2c8), "AST a[0x2c4], R0"), red_fragment()];
    check_case(&case(&stages, Draw { size: [2, 1], ..covering() }, reds(&[CLEAR, 1.0])))
}
