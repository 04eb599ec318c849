//! What passes between stages.

use heaviside::{Attribute, Differences, HostProfile};
use heaviside_case::{Case, Draw};
use heaviside_isa::header::PixelInput;
use heaviside_tests::{Outcome, check_case, check_case_with, trials};
use libtest_mimic::Trial;

use crate::support::*;

pub fn trials() -> Vec<Trial> {
    Vec::from(trials![
        an_unwritten_varying_reads_its_default,
        unwritten_components_read_their_defaults,
        outputs_that_nobody_reads_are_dropped,
        each_varying_has_the_interpolation_that_the_header_gives,
        mixed_interpolation_within_a_vector_is_reported,
        legacy_varyings_have_perspective,
        legacy_varyings_keep_clear_of_generic_ones,
    ])
}

/// The pixel's centre has the weights 1/2, 1/4 and 1/4 on the screen, and w is 1, 2 and 4.
/// Attribute 1 is 1, 5 and 9 in each component.
fn receding() -> Draw {
    let mut draw =
        triangles(&[[-1.0, -1.0, 0.0, 1.0], [6.0, -2.0, 0.0, 2.0], [-4.0, 12.0, 0.0, 4.0]]);
    draw.attributes.push(attribute(1, &[[1.0; 4], [5.0; 4], [9.0; 4]]));
    draw
}

const ON_SCREEN: f32 = 1.0 / 2.0 + 5.0 / 4.0 + 9.0 / 4.0;
const OVER_W: f32 = 1.0 / 2.0 + 5.0 / 8.0 + 9.0 / 16.0;
const IN_PERSPECTIVE: f32 = OVER_W / (1.0 / 2.0 + 1.0 / 8.0 + 1.0 / 16.0);

fn an_unwritten_varying_reads_its_default() -> Outcome {
    [0xa0, 0x280, 0x310].into_iter().try_for_each(|address| {
        let stages = [forwarding_vertex(0x80), showing_fragment(address)];
        check_case(&case(&stages, receding(), pixel([0.0, 0.0, 0.0, 1.0])))
    })
}

fn unwritten_components_read_their_defaults() -> Outcome {
    let body = format!("{} AST a[0x84], R0", set(0, &[7.0]));
    let stages = [vertex(vertex_header().outputs(0x84..0x88), &body), showing_fragment(0x80)];
    check_case(&case(&stages, covering(), pixel([0.0, 7.0, 0.0, 1.0])))
}

fn outputs_that_nobody_reads_are_dropped() -> Outcome {
    let body = "ALD.128 R0, a[0x90]; AST.128 a[0x90], R0; MOV R0, c[0x3][0x0]; AST a[0x80], R0";
    let stages = [vertex(vertex_header().outputs(0x80..0xa0), body), showing_fragment(0x90)];
    let color = [2.0, 3.0, 4.0, 5.0];
    let case = case(&stages, covering_with([color; 3]), pixel(color));
    let shaders = translate_for(HostProfile::desktop(), &case)?;
    let module = shaders[0].reflection();
    assert_eq!(module.outputs.components(Attribute::generic(0, 0)), 0);
    assert_eq!(module.constant_buffers, []);
    check_case(&case)
}

/// Reads the varyings at these addresses with perspective, without, and flat.
fn interpolating([smooth, linear, flat]: [u16; 3]) -> Case {
    let stores = format!(
        "ALD R0, a[0x90]; AST a[{smooth:#x}], R0; AST a[{linear:#x}], R0; AST a[{flat:#x}], R0"
    );
    let header = fragment_header(0xf)
        .inputs(smooth..smooth + 4)
        .pixel_inputs(linear..linear + 4, PixelInput::ScreenLinear)
        .pixel_inputs(flat..flat + 4, PixelInput::Constant);
    let loads = format!(
        "{CLIP_W} IPA R0, a[{smooth:#x}], R20; IPA.PASS R1, a[{linear:#x}];
         IPA.CONSTANT R2, a[{flat:#x}]; IPA.PASS R3, a[{smooth:#x}]"
    );
    let stages = [vertex(vertex_header().outputs(0x80..0xb0), &stores), program(header, &loads)];
    case(&stages, receding(), pixel([IN_PERSPECTIVE, ON_SCREEN, 1.0, OVER_W]))
}

fn each_varying_has_the_interpolation_that_the_header_gives() -> Outcome {
    let case = interpolating([0x80, 0x90, 0xa0]);
    check_case(&case)?;
    check_case_with(&case, |_, options| options.optimize = false)
}

fn mixed_interpolation_within_a_vector_is_reported() -> Outcome {
    for (addresses, is_mixed) in [([0x80, 0x90, 0xa0], false), ([0x80, 0x84, 0xa0], true)] {
        let shaders = translate_for(HostProfile::desktop(), &interpolating(addresses))?;
        let differences = shaders[1].reflection().differences;
        assert_eq!(differences.contains(Differences::MIXED_INTERPOLATION), is_mixed);
    }
    Ok(())
}

fn legacy_varyings_have_perspective() -> Outcome {
    [0x280, 0x290, 0x300, 0x390].into_iter().try_for_each(|address| {
        let stages = [forwarding_vertex(address), showing_fragment(address)];
        check_case(&case(&stages, receding(), pixel([IN_PERSPECTIVE; 4])))
    })
}

fn legacy_varyings_keep_clear_of_generic_ones() -> Outcome {
    let addresses = [0x80, 0xa0, 0x280, 0x294, 0x2e8, 0x328];
    let header = addresses.iter().fold(vertex_header(), |all, &at| all.outputs(at..at + 4));
    let store = |(register, address)| format!("AST a[{address:#x}], R{register};");
    let stores: String = addresses.into_iter().enumerate().map(store).collect();
    let producer = vertex(header, &(set(0, &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]) + &stores));
    // The consumer reads only some, so it cannot tell the locations from its own header.
    let read = [0x80, 0x294, 0x2e8, 0x328];
    let header = read.iter().fold(fragment_header(0xf), |all, &at| all.inputs(at..at + 4));
    let loads = "IPA R0, a[0x80], R20; IPA R1, a[0x294], R20; IPA.PASS R2, a[0x2e8];
                 IPA R3, a[0x328], R20";
    let stages = [producer, program(header, &format!("{CLIP_W} {loads}"))];
    check_case(&case(&stages, covering(), pixel([1.0, 4.0, 5.0, 6.0])))
}
