//! Transform feedback.

use heaviside::{Differences, Features, HostProfile, Traits};
use heaviside_case::{DepthRange, Draw, Expectation, FeedbackBuffer, Place};
use heaviside_isa::header::{Header, OutputTopology, ShaderType};
use heaviside_tests::{Outcome, build, trials};
use libtest_mimic::Trial;

use crate::support::*;

pub fn trials() -> Vec<Trial> {
    Vec::from(trials![
        components_are_captured_in_any_order_and_buffer,
        a_legacy_varying_is_captured,
        the_captured_position_is_the_guests,
        the_captured_point_size_is_the_programs,
        each_stream_fills_its_own_buffer,
        feedback_outranks_a_generated_layer_stage,
    ])
}

const POSITION: [u16; 4] = [0x70, 0x74, 0x78, 0x7c];

fn captured(buffer: u8, values: &[f32]) -> Expectation {
    build::floats(Place::Feedback(buffer), values)
}

fn two_points(feedback: Vec<FeedbackBuffer>) -> Draw {
    let mut draw = points(&[[0.0, 0.0, 0.5, 1.0], [9.0, 8.0, 0.0, 1.0]]);
    draw.attributes.push(attribute(1, &[[1.0, 2.0, 3.0, 4.0], [5.0, 6.0, 7.0, 8.0]]));
    Draw { feedback, ..draw }
}

fn components_are_captured_in_any_order_and_buffer() -> Outcome {
    let draw =
        two_points(vec![capture(0, &[0x88, 0, 0x80, 0x84], 2), capture(2, &[0x8c, 0x70], 2)]);
    let first = captured(0, &[3.0, 0.0, 1.0, 2.0, 7.0, 0.0, 5.0, 6.0]);
    let mut case = case(&[forwarding_vertex(0x80), showing_fragment(0x80)], draw, first);
    // The next stage still finds the vector that the capture splits.
    case.expect.extend([captured(2, &[4.0, 0.0, 8.0, 9.0]), pixel([1.0, 2.0, 3.0, 4.0])]);
    check_both_ways(&case)
}

fn a_legacy_varying_is_captured() -> Outcome {
    let draw = two_points(vec![capture(1, &[0x284, 0x28c], 2)]);
    let stages = [forwarding_vertex(0x280), red_fragment()];
    check_both_ways(&case(&stages, draw, captured(1, &[2.0, 4.0, 6.0, 8.0])))
}

fn the_captured_position_is_the_guests() -> Outcome {
    let position = [0.5, 0.5, -0.5, 1.0];
    for viewport_transform in [true, false] {
        let (depth_range, feedback) = (DepthRange::MinusOneToOne, vec![capture(0, &POSITION, 1)]);
        let draw = Draw { depth: true, depth_range, feedback, ..points(&[position]) };
        let draw = Draw { viewport_transform, ..draw };
        let mut case = case(&[plain_vertex(), red_fragment()], draw, captured(0, &position));
        case.expect.push(build::floats(Place::Depth, &[0.25]));
        check_both_ways(&case)?;
    }
    Ok(())
}

fn the_captured_point_size_is_the_programs() -> Outcome {
    let sized = vertex(vertex_header().outputs(0x6c..0x70), "ALD R0, a[0x90]; AST a[0x6c], R0");
    for (fixed_point_size, target_scale) in [(false, 1), (true, 1), (false, 2)] {
        let draw = two_points(vec![capture(0, &[0x6c], 2)]);
        let draw = Draw { point_size: 3.0, fixed_point_size, target_scale, ..draw };
        check_both_ways(&case(&[sized.clone(), red_fragment()], draw, captured(0, &[1.0, 5.0])))?;
    }
    Ok(())
}

fn each_stream_fills_its_own_buffer() -> Outcome {
    let header = Header::builder(ShaderType::Geometry).inputs(0x70..0x90).outputs(0x70..0x80);
    let header = header.outputs(0x80..0x84).outputs(0x90..0x94);
    let body = "ALD.128 R4, a[0x70]; AST.128 a[0x70], R4; ALD.128 R4, a[0x80];
                AST a[0x80], R4; OUT.EMIT R0, RZ, RZ;
                AST a[0x90], R5; OUT.EMIT R0, R0, 0x1;
                AST a[0x90], R6; OUT.EMIT R0, R0, 0x1";
    let geometry = program(header.emits(OutputTopology::Points, 3).stream_mask(0b11), body);
    let second = FeedbackBuffer { stream: 1, ..capture(1, &[0x90], 5) };
    let draw = two_points(vec![capture(0, &[0x80], 3), second]);
    let stages = [forwarding_vertex(0x80), geometry, red_fragment()];
    let mut case = case(&stages, draw, captured(0, &[1.0, 5.0, 0.0]));
    case.expect.push(captured(1, &[2.0, 3.0, 6.0, 7.0, 0.0]));
    check_both_ways(&case)
}

/// Vulkan captures only the last stage, so a generated one would leave the buffers empty.
fn feedback_outranks_a_generated_layer_stage() -> Outcome {
    let stages = [vertex(vertex_header().outputs(0x64..0x68), "AST a[0x64], RZ"), red_fragment()];
    let draw = Draw { layers: 2, ..two_points(vec![capture(0, &[0x70], 2)]) };
    let case = case(&stages, draw, captured(0, &[0.0, 9.0]));
    let mut profile = HostProfile::desktop();
    profile.features -= Features::VERTEX_LAYER;
    let shaders = translate_for(profile, &case)?;
    assert!(!shaders[0].reflection().traits.contains(Traits::NEEDS_LAYER_STAGE));
    assert!(shaders[0].reflection().differences.contains(Differences::DROPPED_OUTPUT));
    check_with_and_without(&case, Features::VERTEX_LAYER)?;
    check_both_ways(&case)
}
