//! Textures that differ within an array, a choice or the pool, and offsets that the host lacks.

use heaviside::{HostProfile, Options, StorageSource, TextureType, Translator};
use heaviside_case::{Case, Sampler, Texture};
use heaviside_ir::Op;
use heaviside_tests::{Outcome, build, check_case, check_case_with, trials};
use libtest_mimic::Trial;

use crate::support::*;

pub fn trials() -> Vec<Trial> {
    Vec::from(trials![
        a_picked_texture_is_a_rectangle_or_not,
        a_picked_texture_has_the_size_of_its_own_type,
        a_picked_texture_has_its_own_samples,
        a_picked_texture_is_scaled_or_not,
        a_multisample_texture_can_be_scaled,
        textures_that_agree_need_no_table,
        gather_offsets_beyond_the_hosts_range_still_count,
    ])
}

/// Ways to put the handle of texture 1 or 2 in R10, as the word at `c[0x3][0x0]` is 0 or 1.
const PICKS: [&str; 3] = [
    "MOV R10, c[0x3][0x0]; LOP.AND R10, R10, 1; SHL R10, R10, 3; LDC R10, c[0x2][R10+0x20];",
    "ISETP.EQ.AND P0, PT, RZ, c[0x3][0x0], PT; MOV R10, c[0x2][0x20]; @!P0 MOV R10, c[0x2][0x28];",
    "MOV R10, c[0x3][0x0]; POPC R10, R10; IADD32I R10, R10, 1;",
];
const TO_FLOATS: &str =
    "I2F.F32.S32 R4, R4; I2F.F32.S32 R5, R5; I2F.F32.S32 R6, R6; I2F.F32.S32 R7, R7";

/// Runs `body` on each of two textures, picked in each way.
fn check_picked(textures: [Texture; 2], body: &str, expected: [[f32; 4]; 2]) -> Outcome {
    for pick in PICKS {
        for (place, expected) in (0..).zip(expected) {
            let mut case = computing(&format!("{pick} {body}"), &[1, 2], expected);
            build::set_constants(&mut case.stages[0], 3, 0, &[place]);
            (case.textures, case.texture_scale) = (textures.to_vec(), 3);
            case.samplers.push(Sampler::default());
            check_case_with(&case, |_, options| options.optimize = place == 0)?;
            check_case_with(&case, |_, options| *options = Options::ryujinx())?;
        }
    }
    Ok(())
}

/// Texture 2, of this type and size, with the texels of a plane that holds as many.
fn shaped(texture_type: TextureType, size: [u32; 3], samples: u32) -> Texture {
    let plane = coordinate_texture(2, [size[0] * samples, size[1] * size[2]]);
    Texture { texture_type, size, samples, ..plane }
}

fn a_picked_texture_is_a_rectangle_or_not() -> Outcome {
    let rectangle = Texture { rectangle: true, ..coordinate_texture(2, [4, 8]) };
    let body = set(8, &[1.5, 0.3]) + "TEX.B.LZ R4, R8, R10, 0x0, 2D, 0xf";
    let expected = [[3.0, 2.0, 0.0, 1.0], [1.0, 0.0, 0.0, 1.0]];
    check_picked([coordinate_texture(1, [4, 8]), rectangle], &body, expected)
}

fn a_picked_texture_has_the_size_of_its_own_type() -> Outcome {
    let body = format!("TXQ.B R4, R10, TEX_HEADER_DIMENSION, 0x0, 0xf; {TO_FLOATS}");
    let others = [
        (shaped(TextureType::D2Multisample, [2, 3, 1], 4), [2.0, 3.0, 0.0, 1.0]),
        (shaped(TextureType::CubeArray, [2, 2, 12], 1), [2.0, 2.0, 2.0, 1.0]),
        (shaped(TextureType::D1, [7, 1, 1], 1), [7.0, 0.0, 0.0, 1.0]),
    ];
    others.into_iter().try_for_each(|(other, size)| {
        check_picked([coordinate_texture(1, [4, 8]), other], &body, [[4.0, 8.0, 0.0, 1.0], size])
    })
}

fn a_picked_texture_has_its_own_samples() -> Outcome {
    let body = format!("TXQ.B R4, R10, TEX_HEADER_TEXTURE_TYPE, 0x0, 0x4; {TO_FLOATS}");
    let textures =
        [coordinate_texture(1, [4, 8]), shaped(TextureType::D2Multisample, [2, 3, 1], 4)];
    check_picked(textures, &body, [[1.0, 0.0, 0.0, 0.0], [4.0, 0.0, 0.0, 0.0]])
}

const FETCH_AND_SIZE: &str = "MOV32I R8, 2; MOV32I R9, 1; TLD.B.LZ R4, R8, R10, 0x0, 2D, 0x3;
    TXQ.B R6, R10, TEX_HEADER_DIMENSION, 0x0, 0x3; I2F.F32.S32 R6, R6; I2F.F32.S32 R7, R7";

fn a_picked_texture_is_scaled_or_not() -> Outcome {
    let scaled = Texture { scaled: true, ..coordinate_texture(2, [9, 6]) };
    let expected = [[2.0, 1.0, 9.0, 6.0], [6.0, 3.0, 3.0, 2.0]];
    check_picked([coordinate_texture(1, [9, 6]), scaled], FETCH_AND_SIZE, expected)
}

fn a_multisample_texture_can_be_scaled() -> Outcome {
    let body = "MOV32I R8, 2; MOV32I R9, 1; MOV32I R10, 3; TLD.LZ.MS R4, R8, R10, 0x8, 2D, 0x3;
                TXQ R6, RZ, TEX_HEADER_DIMENSION, 0x8, 0x3; I2F.F32.S32 R6, R6; I2F.F32.S32 R7, R7";
    let texture = Texture { scaled: true, ..shaped(TextureType::D2Multisample, [9, 6, 1], 4) };
    let case = computing(body, &[2], [27.0, 3.0, 3.0, 2.0]);
    check_case(&Case { textures: vec![texture], texture_scale: 3, ..case })
}

fn textures_that_agree_need_no_table() -> Outcome {
    for pick in PICKS {
        let mut case = computing(&format!("{pick} {FETCH_AND_SIZE}"), &[1, 2], [0.0; 4]);
        case.textures = vec![coordinate_texture(1, [9, 6]), coordinate_texture(2, [3, 2])];
        let shaders = translate_for(HostProfile::desktop(), &case)?;
        let module = shaders[0].reflection();
        assert!(module.storage_buffers.iter().all(|it| it.source != StorageSource::TextureTable));
        assert!(module.textures.iter().all(|it| it.table_offset.is_none()));
    }
    Ok(())
}

fn gather_offsets_beyond_the_hosts_range_still_count() -> Outcome {
    // The columns of the footprint are 40 and 41. The offsets along x are -20, and then 3, 31 and -8.
    let words = [0x0003_00ec, 0x00f8_001f];
    let constants = format!("MOV32I R10, {:#x}; MOV32I R11, {:#x};", words[0], words[1]);
    for offsets in [&constants, "MOV R10, c[0x3][0x0]; MOV R11, c[0x3][0x4];"] {
        for (mode, expected) in
            [("AOFFI", [20.0, 21.0, 21.0, 20.0]), ("PTP", [20.0, 43.0, 71.0, 32.0])]
        {
            let place = set(8, &[41.0 / 80.0, 0.5]);
            let body = format!("{place} {offsets} TLD4.R.{mode} R4, R8, R10, 0x8, 2D, 0xf");
            let mut case = computing(&body, &[1], expected);
            build::set_constants(&mut case.stages[0], 3, 0, &words);
            case.textures.push(coordinate_texture(1, [80, 2]));
            case.samplers.push(Sampler::default());
            check_case_with(&case, |profile, _| profile.gather_offsets = -8..=7)?;

            let mut profile = HostProfile::desktop();
            profile.gather_offsets = -8..=7;
            let mut translator = Translator::new(profile, Options::default());
            heaviside_vulkan::translate(&mut translator, &case)?;
            let function = &translator.last_ir().function;
            for inst in function.insts().iter().filter(|inst| inst.op == Op::Image) {
                let is_promised =
                    |it| function.constant(it).is_some_and(|it| (-8..8).contains(&(it as i32)));
                assert!(function.image(inst).offsets.iter().copied().all(is_promised));
            }
        }
    }
    Ok(())
}
