//! Resolution scaling. A program must see the guest's sizes, whatever the host's are.

use heaviside_case::{Case, Draw, Sampler, Texture};
use heaviside_tests::{Outcome, build, trials};
use libtest_mimic::Trial;

use crate::support::*;

pub fn trials() -> Vec<Trial> {
    Vec::from(trials![
        the_fragment_position_is_in_guest_pixels,
        a_point_grows_with_the_target,
        pixel_positions_grow_with_the_target,
        a_queried_size_is_the_guests,
        fetches_and_image_loads_are_scaled,
        a_scaled_rectangle_is_sampled_by_guest_texel,
        a_fragment_fetch_keeps_the_detail,
        each_stage_finds_the_marks_of_its_own_textures,
    ])
}

/// Texture 1 is 3 by 2 to the guest, and three times that on the host. Texture 2 is not scaled.
fn with_textures(case: Case) -> Case {
    let scaled = Texture { scaled: true, ..coordinate_texture(1, [9, 6]) };
    Case { textures: vec![scaled, coordinate_texture(2, [9, 6])], texture_scale: 3, ..case }
}

fn the_fragment_position_is_in_guest_pixels() -> Outcome {
    let body = "IPA.PASS R0, a[0x70]; IPA.PASS R1, a[0x74]";
    let stages = [plain_vertex(), program(fragment_header(0b11), body)];
    [false, true].into_iter().try_for_each(|flip_fragment_y| {
        let draw = Draw { size: [2, 3], target_scale: 2, flip_fragment_y, ..covering() };
        let row = |y: f32| if flip_fragment_y { 5.0 - y } else { y };
        let expected = grid([4, 6], |x, y| [(x + 0.5) / 2.0, (row(y) + 0.5) / 2.0, CLEAR, CLEAR]);
        check_each_layout(&case(&stages, draw, expected))
    })
}

fn a_point_grows_with_the_target() -> Outcome {
    let middle = points(&[[0.0, 0.0, 0.0, 1.0]]);
    let draw = Draw { size: [4, 4], target_scale: 2, point_size: 2.0, ..middle };
    check_pushed_and_baked(&case(&[plain_vertex(), red_fragment()], draw, centered_square(8, 4.0)))
}

fn pixel_positions_grow_with_the_target() -> Outcome {
    let point = points(&[[2.5, 0.5, 0.0, 1.0]]);
    let draw = Draw { size: [4, 2], target_scale: 2, viewport_transform: false, ..point };
    let expected = grid([8, 4], |x, y| red_if((4.0..6.0).contains(&x) && y < 2.0));
    check_each_layout(&case(&[plain_vertex(), red_fragment()], draw, expected))
}

fn a_queried_size_is_the_guests() -> Outcome {
    let body =
        "TXQ R4, RZ, TEX_HEADER_DIMENSION, 0x8, 0x3; TXQ R6, RZ, TEX_HEADER_DIMENSION, 0xa, 0x3;
                I2F.F32.S32 R4, R4; I2F.F32.S32 R5, R5; I2F.F32.S32 R6, R6; I2F.F32.S32 R7, R7";
    check_each_layout(&with_textures(computing(body, &[1, 2], [3.0, 2.0, 9.0, 6.0])))
}

fn fetches_and_image_loads_are_scaled() -> Outcome {
    let fetches = "TLD.LZ R4, R8, RZ, 0x8, 2D, 0x3; TLD.LZ R6, R8, RZ, 0xa, 2D, 0x3";
    let loads = "SULD.P.2D.RG.IGN R4, [R8], 0x8; SULD.P.2D.RG.IGN R6, [R8], 0xa";
    [fetches, loads].into_iter().try_for_each(|accesses| {
        let body = format!("MOV32I R8, 2; MOV32I R9, 1; {accesses}");
        check_each_layout(&with_textures(computing(&body, &[1, 2], [6.0, 3.0, 2.0, 1.0])))
    })
}

fn a_scaled_rectangle_is_sampled_by_guest_texel() -> Outcome {
    let body = format!("{} TEX.LZ R4, R8, RZ, 0x8, 2D, 0xf", set(8, &[2.5, 1.5]));
    let mut case = with_textures(computing(&body, &[1], [7.0, 4.0, 0.0, 1.0]));
    case.textures[0].rectangle = true;
    case.samplers.push(Sampler::default());
    check_each_layout(&case)
}

fn a_fragment_fetch_keeps_the_detail() -> Outcome {
    let body = "IPA.PASS R8, a[0x70]; IPA.PASS R9, a[0x74];
                F2I.S32.F32.TRUNC R8, R8; F2I.S32.F32.TRUNC R9, R9; TLD.LZ R0, R8, RZ, 0x8, 2D, 0xf";
    let mut copier = program(fragment_header(0xf), body);
    build::set_constants(&mut copier, 2, 0x20, &[1]);
    let draw = Draw { size: [3, 2], target_scale: 3, ..covering() };
    let expected = grid([9, 6], |x, y| [x, y, 0.0, 1.0]);
    check_each_layout(&with_textures(case(&[plain_vertex(), copier], draw, expected)))
}

fn each_stage_finds_the_marks_of_its_own_textures() -> Outcome {
    // The first query is dead, and the image comes between the textures.
    let widths = "TXQ R7, RZ, TEX_HEADER_DIMENSION, 0xc, 0x1; TXQ R0, RZ, TEX_HEADER_DIMENSION, 0x8, 0x1;
        MOV32I R8, 1; MOV R9, RZ; SULD.P.2D.R.IGN R2, [R8], 0xa; TXQ R1, RZ, TEX_HEADER_DIMENSION, 0xa, 0x1;
        I2F.F32.S32 R0, R0; I2F.F32.S32 R1, R1; FFMA R0, R1, 16.0, R0; FFMA R0, R2, 256.0, R0;";
    let mut stages = [
        vertex(vertex_header().outputs(0x80..0x84), &format!("{widths} AST a[0x80], R0")),
        program(
            fragment_header(0b11).inputs(0x80..0x84),
            &format!("{widths} IPA.PASS R1, a[0x80]"),
        ),
    ];
    for (stage, handles) in stages.iter_mut().zip([[2, 0, 1], [1, 0, 2]]) {
        build::set_constants(stage, 2, 0x20, &handles);
    }
    let (fragment, vertex) = (3.0 + 16.0 * 9.0 + 256.0, 9.0 + 16.0 * 3.0 + 256.0 * 3.0);
    let mut expected = pixel([fragment, vertex, CLEAR, CLEAR]);
    expected.abs = 0.01;
    check_each_layout(&with_textures(case(&stages, covering(), expected)))
}
