//! Forms of texture, surface, pixel and memory instructions that no conformance suite has.

use heaviside::{Differences, Features, Quirks, Stage, Translator};
use heaviside_case::{Bytes, Case, Place};
use heaviside_isa::header::{Header, ShaderType};
use heaviside_tests::build::{self, STORAGE};
use heaviside_tests::{Outcome, check_case, check_case_with, run_trials, spirv_val, trials};
use serde_json::{from_value, json};

/// The slots of three textures of 4 by 2 texels. Floats count from 0.0 with 100.0 on the second level,
/// and integers from 10 and from -10.
const FLOATS: u32 = 8;
const UINTS: u32 = 9;
const SINTS: u32 = 10;

/// Runs `code` with `inputs` from `R4` on, and expects `results` from `R0` on.
fn case(code: &str, inputs: &[u32], results: &[u32]) -> Case {
    let loads: String =
        (0..inputs.len()).map(|n| format!("MOV R{}, c[0x3][{:#x}]\n", n + 4, 4 * n)).collect();
    let store = "MOV R100, c[0x0][0x310]; MOV R101, c[0x0][0x314]; STG.E.128 [R100], R0; EXIT";
    let mut case = build::compute(&format!("{loads}{code}\n{store}"), &[0; 4]);
    build::set_constants(&mut case.stages[0], 3, 0, inputs);
    build::set_constants(&mut case.stages[0], 2, 4 * FLOATS as usize, &[0, 1, 2]);
    let texture = |index: u32, format: &str, levels: u32, data: Bytes| json!({ "index": index, "type": "2d", "format": format, "size": [4, 2, 1], "levels": levels, "data": data });
    let floats: Vec<_> = (0..8).map(|n| n as f32).chain([100.0, 101.0]).collect();
    let textures = [
        texture(0, "r32f", 2, build::float_bytes(&floats)),
        texture(1, "r32ui", 1, Bytes::from_words(10..18)),
        texture(2, "r32i", 1, Bytes::from_words((-10..-2).map(i32::cast_unsigned))),
    ];
    case.textures = from_value(json!(textures)).unwrap();
    case.samplers =
        from_value(json!([{ "index": 0, "filter": "nearest", "mip": "nearest", "wrap": "clamp" }]))
            .unwrap();
    case.expect.push(build::words(STORAGE, results));
    case
}

fn bits<const N: usize>(floats: [f32; N]) -> [u32; N] {
    floats.map(f32::to_bits)
}

fn a_clamped_fetch_takes_the_nearest_texel() -> Outcome {
    check_case(&case(
        &format!("TLD.LZ.CL PT, R0, R4, RZ, {UINTS:#x}, 2D, 0x1"),
        &[9, u32::MAX],
        &[13],
    ))
}

fn gradients_choose_the_level_and_take_an_offset() -> Outcome {
    let code = format!("TXD.AOFFI PT, R0, R4, R8, {FLOATS:#x}, 2D, 0x1");
    let inputs = |slope: f32| {
        [bits([0.125, 0.25]).as_slice(), &[1 << 16, 0], &bits([slope, 0.0, 0.0, 0.0])].concat()
    };
    check_case(&case(&code, &inputs(0.25), &bits([1.0])))?;
    check_case(&case(&code, &inputs(0.5), &bits([101.0])))
}

fn a_level_clamp_raises_the_level() -> Outcome {
    let code = format!("TEX.LZ.LC PT, R0, R4, RZ, {FLOATS:#x}, 2D, 0x1");
    check_case(&case(&code, &[0x100 << 16, 0.125f32.to_bits(), 0], &bits([100.0])))
}

fn a_coverage_sample_is_a_plain_one() -> Outcome {
    check_case(&case(&format!("TXA R0, R4, {FLOATS:#x}, 0x1"), &bits([0.625, 0.75]), &bits([6.0])))
}

fn four_gather_offsets_can_be_four_gathers() -> Outcome {
    let code = format!(
        "MOV32I R6, 0x00010000; MOV32I R7, 0x01030102; TLD4.R.PTP PT, R0, R4, R6, {FLOATS:#x}, 2D, 0xf"
    );
    let case = case(&code, &bits([0.2, 0.4]), &bits([0.0, 1.0, 6.0, 7.0]));
    check_case_with(&case, |profile, _| {
        profile.quirks |= Quirks::NO_FOUR_OFFSET_GATHER | Quirks::GATHER_ROUNDING
    })?;
    check_case_with(&case, |profile, _| profile.features -= Features::GATHER_OFFSETS)
}

fn a_run_time_handle_reaches_every_kind_of_texture() -> Outcome {
    let code = "IADD R6, R6, R7; TLD.B.LZ PT, R0, R4, R6, 0x0, 2D, 0x1; TXQ.B R1, R6, TEX_HEADER_DIMENSION, 0x0, 0xb";
    for (handle, texel, levels) in
        [(0, 5f32.to_bits(), 2), (1, 15, 1), (2, (-5i32).cast_unsigned(), 1)]
    {
        check_case(&case(code, &[1, 1, handle, 0], &[texel, 4, 2, levels]))?;
    }
    Ok(())
}

fn surface_atomics_wrap_swap_and_reduce() -> Outcome {
    let code = format!(
        "SUATOM.D.2D.INC.IGN R0, [R4], R6, {UINTS:#x}
         SURED.D.2D.ADD.IGN [R4], R7, {UINTS:#x}
         SUATOM.CAS.D.2D.IGN R1, [R4], R7, {UINTS:#x}
         SUATOM.D.2D.DEC.IGN R2, [R4], R6, {UINTS:#x}
         SUATOM.D.2D.OR.IGN R3, [R4], RZ, {UINTS:#x}"
    );
    check_case(&case(&code, &[2, 0, 12, 5, 7], &[12, 5, 7, 6]))
}

fn a_surface_atomic_takes_its_sign_from_the_format() -> Outcome {
    let code = format!(
        "SUATOM.D.2D.MAX.SD32.IGN R0, [R4], R6, {SINTS:#x}; SUATOM.D.2D.OR.IGN R1, [R4], RZ, {SINTS:#x}"
    );
    check_case(&case(&code, &[0, 0, 3], &[(-10i32).cast_unsigned(), 3]))
}

fn a_raw_load_counts_bytes_and_clamps() -> Outcome {
    let code = format!("SULD.D.BA.2D.IGN R0, [R4], {UINTS:#x}; SULD.D.2D R1, [R4], {UINTS:#x}");
    check_case(&case(&code, &[8, 1], &[16, 17]))
}

/// No driver at hand runs this, so only the module is checked.
fn residency_is_asked_of_a_host_that_has_it() -> Outcome {
    let case = case(
        &format!("TEX.LZ P0, R0, R4, RZ, {FLOATS:#x}, 2D, 0x1; SEL R1, R4, R5, P0"),
        &[1, 2],
        &[],
    );
    let shader =
        Translator::default().translate(Stage::Compute, &case.environments().next().unwrap())?;
    assert!(shader.reflection().features.contains(Features::SPARSE_RESIDENCY));
    assert!(!shader.reflection().differences.contains(Differences::RESIDENCY));
    spirv_val(&shader)
}

fn a_pixel_knows_its_coverage() -> Outcome {
    let vertex = Header::builder(ShaderType::Vertex).inputs(0x80..0x90).outputs(0x70..0x80).build();
    let fragment = Header::builder(ShaderType::Fragment).color_mask(0xf).build();
    let code = "PIXLD.COVMASK R0, PT, [RZ]; PIXLD.COVERED R1, PT, [RZ]; PIXLD.COVERED R2, PT, [RZ+0x1]
                PIXLD.MSCOUNT R3, PT, [RZ]
                I2F.F32.S32 R0, R0; I2F.F32.S32 R1, R1; I2F.F32.S32 R2, R2; I2F.F32.S32 R3, R3; EXIT";
    let stages = vec![
        build::program(Some(vertex), "ALD.128 R0, a[0x80]; AST.128 a[0x70], R0; EXIT"),
        build::program(Some(fragment), code),
    ];
    let mut case = build::draw(stages);
    case.expect.push(build::floats(Place::Target(0), &[1.0, -1.0, 0.0, 1.0]));
    check_case(&case)
}

fn raw_pointers_go_through_windows_without_device_addresses() -> Outcome {
    let code =
        "STG.E.U16 [R4+0x2], R6; ATOM.E.ADD R0, [R4], R6; LDG.E R1, [R4]; LDG.E R2, [R4+0x1000]";
    let address = [build::STORAGE_ADDRESS as u32, (build::STORAGE_ADDRESS >> 32) as u32];
    let case = case(code, &[address[0], address[1], 3], &[0x3_0000, 0x3_0003, 0]);
    check_case_with(&case, |profile, _| {
        profile.features -= Features::DEVICE_ADDRESSES | Features::INT16
    })
}

fn main() {
    run_trials(trials![
        a_clamped_fetch_takes_the_nearest_texel,
        gradients_choose_the_level_and_take_an_offset,
        a_level_clamp_raises_the_level,
        a_coverage_sample_is_a_plain_one,
        four_gather_offsets_can_be_four_gathers,
        a_run_time_handle_reaches_every_kind_of_texture,
        surface_atomics_wrap_swap_and_reduce,
        a_surface_atomic_takes_its_sign_from_the_format,
        a_raw_load_counts_bytes_and_clamps,
        residency_is_asked_of_a_host_that_has_it,
        a_pixel_knows_its_coverage,
        raw_pointers_go_through_windows_without_device_addresses,
    ])
}
