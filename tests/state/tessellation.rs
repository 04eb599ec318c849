//! What passes from a control stage to an evaluation stage.

use heaviside::{TessDomain, TessSpacing};
use heaviside_case::{Case, Draw, DrawTopology, Tessellation};
use heaviside_isa::header::{Header, ShaderType};
use heaviside_tests::{Outcome, build, check_case_with, trials};
use libtest_mimic::Trial;

use crate::support::*;

pub fn trials() -> Vec<Trial> {
    Vec::from(trials![
        patch_data_starts_right_after_the_levels,
        patch_data_is_stored_and_read_by_index,
        an_indexed_read_of_a_vertex_has_an_output_for_each_input,
    ])
}

/// One triangle over the pixel. `control` has 1 to 4 in R4 to R7, and the pixel shows what `eval`
/// leaves there. Both have `address` in R8, unknown to the translator.
pub fn patch(words: u32, address: u32, control: &str, eval: &str, expected: [f32; 4]) -> Case {
    let header = Header::builder(ShaderType::TessControl).threads_per_primitive(3);
    let control = format!(
        "MOV R8, c[0x3][0x0]; {} {} AST.P.128 a[0x0], R0; AST.P.64 a[0x10], R0; {control}",
        set(0, &[1.0; 4]),
        set(4, &[1.0, 2.0, 3.0, 4.0]),
    );
    let control = program(header.patch_attributes(words).outputs(0x80..0xa0), &control);
    let header = Header::builder(ShaderType::TessEval).inputs(0x80..0xa0).inputs(0x2f0..0x2f8);
    let eval = format!(
        "MOV R8, c[0x3][0x0]; ALD.O.64 R0, a[0x2f0]; {} FFMA R0, R0, 4.0, -R3; FFMA R1, R1, 4.0, -R3;
         AST.128 a[0x70], R0; {eval}; AST.128 a[0x80], R4",
        set(2, &[0.5, 1.0])
    );
    let eval = program(header.outputs(0x70..0x90), &eval);
    let mut stages = [plain_vertex(), control, eval, showing_fragment(0x80)];
    stages.iter_mut().for_each(|stage| build::set_constants(stage, 3, 0, &[address]));
    let (domain, spacing) = (TessDomain::Triangles, TessSpacing::Equal);
    let tessellation = Some(Tessellation { domain, spacing, clockwise: false });
    let draw =
        Draw { topology: DrawTopology::Patches, patch_vertices: 3, tessellation, ..covering() };
    case(&stages, draw, pixel(expected))
}

fn check(case: &Case) -> Outcome {
    [true, false].into_iter().try_for_each(|it| check_case_with(case, |_, to| to.optimize = it))
}

fn patch_data_starts_right_after_the_levels() -> Outcome {
    let control = "AST.P.64 a[0x18], R4; AST.P.64 a[0x20], R6";
    check(&patch(10, 0, control, "ALD.P.128 R4, a[0x10]", [1.0, 1.0, 1.0, 2.0]))?;
    check(&patch(10, 0, control, "ALD.P.64 R4, a[0x20]; ALD.P R6, a[0x1c]", [3.0, 4.0, 2.0, 0.0]))
}

fn patch_data_is_stored_and_read_by_index() -> Outcome {
    let eval = "ALD.P.64 R4, a[R8]; ALD.P R6, a[R8+0x100]";
    check(&patch(16, 0x18, "AST.P.64 a[R8], R6", eval, [3.0, 4.0, 0.0, 0.0]))?;
    // The control stage lists more than it writes.
    check(&patch(16, 0x28, "AST.P.64 a[0x28], R6", eval, [3.0, 4.0, 0.0, 0.0]))
}

fn an_indexed_read_of_a_vertex_has_an_output_for_each_input() -> Outcome {
    check(&patch(6, 0x94, "AST a[0x94], R5", "ALD R4, a[R8]", [2.0, 0.0, 0.0, 0.0]))
}
