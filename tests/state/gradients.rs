//! Gradient samples of volumes and cubes, which compilers build from a quad's lanes.

use heaviside::{Differences, HostProfile, ImageFormat, TextureType};
use heaviside_case::{Case, Draw, Sampler, Texture, TextureFormat};
use heaviside_tests::{Outcome, build, check_case_with, trials};
use libtest_mimic::Trial;

use crate::support::*;
use crate::tessellation::patch;

pub fn trials() -> Vec<Trial> {
    Vec::from(trials![
        each_compute_thread_has_its_own_gradients,
        a_fragment_needs_no_active_neighbours,
        a_vertex_has_gradients,
        a_control_point_has_gradients,
        the_usual_sequence_leaves_no_exchange,
        a_branch_among_woken_lanes_is_reported,
        a_sample_of_the_woken_lanes_own_places_is_reported,
    ])
}

/// The first words of two SPIR-V instructions.
const OP_SAMPLE_WITH_GRADIENTS: u32 = 8 << 16 | 88;
const OP_SHUFFLE: u32 = 6 << 16 | 345;
const SHAPES: [TextureType; 2] = [TextureType::D3, TextureType::Cube];

/// Samples at the level in R1, into R4. For each lane in turn, lane 0 of the quad samples at its place
/// and hands the result back.
fn sample(shape: TextureType) -> String {
    // A cube's face is two units wide.
    let (name, texel) = if shape.is_cube() { ("CUBE", 0.0625f32) } else { ("3D", 0.125) };
    let normalize = "FMNMX R36, |R32|, |R33|, !PT; FMNMX R36, R36, |R34|, !PT; MUFU.RCP R36, R36;
                     FMUL R32, R32, R36; FMUL R33, R33, R36; FMUL R34, R34, R36;";
    let round = |lane: u8| {
        let spread = |axis: u8| {
            let (coord, place, along_x) = (32 + axis, 16 + axis, 20 + axis);
            format!(
                "SHFL.IDX PT, R{coord}, R{place}, {lane}, 0x1c03;
                 SHFL.IDX PT, R36, R{along_x}, {lane}, 0x1c03; FSWZADD.NDV R{coord}, R36, R{coord}, 0xcc;
                 SHFL.IDX PT, R36, R24, {lane}, 0x1c03; FSWZADD.NDV R{coord}, R36, R{coord}, 0xf0;"
            )
        };
        format!(
            "SAM; {} {} TEX.NDV PT, R40, R32, RZ, 0x8, {name}, 0x1;
             SHFL.IDX PT, R40, R40, 0x0, 0x1c03; RAM; MOV R4, R40, {:#x};",
            [0, 1, 2].map(spread).concat(),
            if shape.is_cube() { normalize } else { "" },
            1 << lane
        )
    };
    format!(
        "{} SHL R20, R1, 23; IADD32I R20, R20, {:#x}; {}",
        set(16, &[0.0, 0.0, 1.0]),
        texel.to_bits(),
        [0, 1, 2, 3].map(round).concat()
    )
}

/// Gives the stage a texture of four levels, whose texels hold their level plus 10.
fn with_levels(mut case: Case, stage: usize, shape: TextureType) -> Case {
    let format = TextureFormat::Color(ImageFormat::R32f);
    let size = if shape.is_cube() { [32, 32, 6] } else { [8; 3] };
    let mut texture = Texture { index: 1, levels: 4, ..Texture::new(shape, format, size) };
    let texels = (10u8..).zip(texture.mip_chain());
    let texels =
        texels.flat_map(|(number, level)| vec![f32::from(number); level.bytes as usize / 4]);
    texture.data = build::float_bytes(&Vec::from_iter(texels));
    build::set_constants(&mut case.stages[stage], 2, 0x20, &[1]);
    Case { textures: vec![texture], samplers: vec![Sampler::default()], ..case }
}

fn is_reported(case: &Case) -> Outcome<bool> {
    let shaders = translate_for(HostProfile::desktop(), case)?;
    Ok(shaders.iter().any(|it| it.reflection().differences.contains(Differences::TEXTURE_STATE)))
}

fn check_exact(case: &Case) -> Outcome {
    assert!(!is_reported(case)?);
    check_case_with(case, |_, _| {})?;
    check_case_with(case, |_, options| options.optimize = false)
}

fn each_compute_thread_has_its_own_gradients() -> Outcome {
    SHAPES.into_iter().try_for_each(|shape| {
        // Thread 4 stays out, and so the second quad lacks the lane that samples.
        let code = format!(
            "S2R R0, SR_TID.X; LOP.AND R1, R0, 3; ISETP.EQ.AND P0, PT, R0, 4, PT; SSY join; @P0 SYNC;
             {} SYNC\njoin: ISCADD R2.CC, R0, c[0x0][0x310], 2; IADD.X R3, RZ, c[0x0][0x314];
             STG.E [R2], R4; EXIT",
            sample(shape)
        );
        let mut case = build::compute(&code, &[0; 8]);
        case.stages[0].workgroup = Some([8, 1, 1]);
        let levels = [10.0, 11.0, 12.0, 13.0, 0.0, 11.0, 12.0, 13.0];
        case.expect.push(build::floats(build::STORAGE, &levels));
        check_exact(&with_levels(case, 0, shape))
    })
}

fn a_fragment_needs_no_active_neighbours() -> Outcome {
    SHAPES.into_iter().try_for_each(|shape| {
        let body = format!(
            "IPA.PASS R1, a[0x70]; F2I.U32.F32.TRUNC R1, R1; IPA.PASS R2, a[0x74];
             FSETP.LT.AND P0, PT, R2, 1.0, PT; SSY join; @P0 SYNC; {} SYNC\njoin: MOV R0, R4",
            sample(shape)
        );
        let stages = [plain_vertex(), program(fragment_header(1), &body)];
        let expected = grid([4, 2], |x, y| red(y * (10.0 + x)));
        let case = case(&stages, Draw { size: [4, 2], ..covering() }, expected);
        check_exact(&with_levels(case, 1, shape))
    })
}

fn a_vertex_has_gradients() -> Outcome {
    let body = format!("ALD R1, a[0x2fc]; {} AST a[0x80], R4", sample(TextureType::D3));
    let stages = [vertex(vertex_header().outputs(0x80..0x84), &body), showing_fragment(0x80)];
    // The pixel's centre has the weights 1/2, 1/4 and 1/4.
    let case = case(&stages, covering(), pixel([10.75, 0.0, 0.0, 1.0]));
    check_exact(&with_levels(case, 0, TextureType::D3))
}

fn a_control_point_has_gradients() -> Outcome {
    let control = format!("S2R R1, SR_INVOCATION_ID; {} AST a[0x90], R4", sample(TextureType::D3));
    let eval = "MOV32I R9, 1; ALD R4, a[0x90], R9; MOV32I R9, 2; ALD R5, a[0x90], R9";
    let case = patch(6, 0, &control, eval, [11.0, 12.0, 0.0, 0.0]);
    check_exact(&with_levels(case, 1, TextureType::D3))
}

fn the_usual_sequence_leaves_no_exchange() -> Outcome {
    SHAPES.into_iter().try_for_each(|shape| {
        let body = format!("S2R R1, SR_TID.X; {}", sample(shape));
        let mut case = with_levels(computing(&body, &[], [0.0; 4]), 0, shape);
        case.stages[0].workgroup = Some([32, 1, 1]);
        let shaders = translate_for(HostProfile::desktop(), &case)?;
        let count = |first: u32| shaders[0].spirv().iter().filter(|&&word| word == first).count();
        assert_eq!((count(OP_SAMPLE_WITH_GRADIENTS), count(OP_SHUFFLE)), (4, 0));
        Ok(())
    })
}

fn a_branch_among_woken_lanes_is_reported() -> Outcome {
    let sample = "MOV R8, R9; TEX.NDV PT, R4, R8, RZ, 0x8, 3D, 0x1;";
    let body = format!(
        "S2R R0, SR_TID.X; ISETP.EQ.AND P0, PT, RZ, c[0x3][0x0], PT; SAM;
         SHFL.IDX PT, R9, R0, 0x0, 0x1c03; FADD R9, R9, R9; SSY join; @P0 SYNC; {sample} SYNC
         join: {sample} RAM"
    );
    let mut case = computing(&body, &[], [10.0, 0.0, 0.0, 0.0]);
    case.stages[0].workgroup = Some([4, 1, 1]);
    let case = with_levels(case, 0, TextureType::D3);
    assert!(is_reported(&case)?);
    check_case_with(&case, |_, _| {})
}

fn a_sample_of_the_woken_lanes_own_places_is_reported() -> Outcome {
    let body = "S2R R0, SR_TID.X; LOP.AND R0, R0, 1; I2F.F32.U32 R8, R0; FMUL R8, R8, 0.5;
                SAM; TEX.NDV PT, R4, R8, RZ, 0x8, 3D, 0x1; RAM";
    let mut case = computing(body, &[], [12.0, 0.0, 0.0, 0.0]);
    case.stages[0].workgroup = Some([4, 1, 1]);
    let case = with_levels(case, 0, TextureType::D3);
    assert!(is_reported(&case)?);
    check_case_with(&case, |_, _| {})
}
