//! State that decides how resources are declared and reached.

use heaviside::{BindingLayout, Options, Texture as Reflected, TextureType, Translator};
use heaviside_case::{Bytes, Filter, MemoryRange, Sampler, Texture};
use heaviside_tests::build::{self, STORAGE, STORAGE_ADDRESS};
use heaviside_tests::{Outcome, check_case, check_case_with, device, run_shaders, trials};
use heaviside_vulkan::translate;
use libtest_mimic::Trial;

use crate::support::*;

pub fn trials() -> Vec<Trial> {
    Vec::from(trials![
        a_rectangle_is_sampled_by_texel,
        a_multisample_texture_gives_each_sample_and_its_size,
        a_linked_handle_names_its_sampler_too,
        each_kind_of_descriptor_is_found_in_both_layouts,
        one_specialized_module_runs_at_two_sizes,
    ])
}

const SAMPLE: &str = "TEX.LZ R4, R8, RZ, 0x8, 2D, 0xf";

fn a_rectangle_is_sampled_by_texel() -> Outcome {
    for (rectangle, place) in [(true, [2.5, 1.5]), (false, [2.5 / 4.0, 1.5 / 8.0])] {
        let mut case = computing(&(set(8, &place) + SAMPLE), &[1], [2.0, 1.0, 0.0, 1.0]);
        case.textures.push(Texture { rectangle, ..coordinate_texture(1, [4, 8]) });
        case.samplers.push(Sampler::default());
        check_case(&case)?;
    }
    Ok(())
}

fn a_multisample_texture_gives_each_sample_and_its_size() -> Outcome {
    let body = "MOV32I R8, 1; MOV32I R9, 2; MOV32I R10, 3; TLD.LZ.MS R4, R8, R10, 0x8, 2D, 0x3;
                TXQ R6, RZ, TEX_HEADER_DIMENSION, 0x8, 0x3; I2F.F32.S32 R6, R6; I2F.F32.S32 R7, R7";
    // A row of eight values is two texels of four samples.
    let mut case = computing(body, &[1], [7.0, 2.0, 2.0, 3.0]);
    let (texture_type, flat) = (TextureType::D2Multisample, coordinate_texture(1, [8, 3]));
    case.textures.push(Texture { texture_type, size: [2, 3, 1], samples: 4, ..flat });
    check_case(&case)
}

fn a_linked_handle_names_its_sampler_too() -> Outcome {
    let bindless = "MOV R2, c[0x0][0x310]; MOV R3, c[0x0][0x314]; LDG.E R10, [R2];
                    TEX.B.LZ R4, R8, R10, 0x0, 2D, 0xf";
    for access in [SAMPLE, bindless] {
        // Sampler 0 takes the nearest texel, and sampler 1 blends the two.
        for (linked_samplers, x) in [(false, 1.0), (true, 0.75)] {
            let mut case = computing(&(set(8, &[0.625, 0.5]) + access), &[1], [x, 0.0, 0.0, 1.0]);
            case.memory[0].data = Bytes::from_words([1; 4]);
            case.textures.push(coordinate_texture(1, [2, 1]));
            let linear = Sampler { index: 1, filter: Filter::Linear, ..Sampler::default() };
            case.samplers = vec![Sampler::default(), linear];
            case.linked_samplers = linked_samplers;
            check_case(&case)?;
        }
    }
    Ok(())
}

fn each_kind_of_descriptor_is_found_in_both_layouts() -> Outcome {
    let gather = |descriptor: u16| {
        format!(
            "MOV R4, c[0x0][{descriptor:#x}]; MOV R5, c[0x0][{:#x}]; MOV32I R8, 1; MOV32I R9, 2;
             MOV R0, c[0x3][0x0]; LDG.E R1, [R4];
             TLD.LZ R2, R8, RZ, 0x8, 2D, 0x2; SULD.P.2D.R.IGN R3, [R8], 0x8;",
            descriptor + 4
        )
    };
    let sums =
        (0..4).map(|it| format!("IPA.PASS R6, a[{:#x}]; FADD R{it}, R{it}, R6;", 0x80 + 4 * it));
    let mut stages = [
        vertex(vertex_header().outputs(0x80..0x90), &(gather(0x110) + "AST.128 a[0x80], R0")),
        program(
            fragment_header(0xf).inputs(0x80..0x90),
            &(gather(0x510) + &sums.collect::<String>()),
        ),
    ];
    for (stage, (constant, offset)) in stages.iter_mut().zip([(10f32, 0), (20.0, 256)]) {
        build::set_constants(stage, 3, 0, &[constant.to_bits()]);
        build::set_constants(stage, 2, 0x20, &[1]);
        build::describe_storage(stage, 0, STORAGE_ADDRESS + offset, 4);
    }
    let mut case = case(&stages, covering(), pixel([30.0, 64.0, 4.0, 2.0]));
    let counting: Vec<_> = (0..68u8).map(f32::from).collect();
    case.memory.push(MemoryRange { address: STORAGE_ADDRESS, data: build::float_bytes(&counting) });
    case.textures.push(coordinate_texture(1, [4, 4]));

    let layouts =
        [(BindingLayout::single_set(), [0; 4]), (BindingLayout::set_per_kind(), [0, 1, 2, 3])];
    for (layout, sets) in layouts {
        let mut translator = Translator::default();
        translator.options_mut().bindings = layout;
        for shader in translate(&mut translator, &case)? {
            let module = shader.reflection();
            let [texture, image]: &[Reflected; 2] = module.textures[..].try_into()?;
            let buffers = [module.constant_buffers[0].binding, module.storage_buffers[0].binding];
            assert_eq!(
                [buffers[0].set, buffers[1].set, texture.binding.set, image.binding.set],
                sets
            );
        }
        check_case_with(&case, |_, options| options.bindings = layout)?;
        check_case_with(&case, |_, options| options.bindings = layout.packed())?;
    }
    Ok(())
}

fn one_specialized_module_runs_at_two_sizes() -> Outcome {
    // Each thread's number passes through local memory, and through shared memory in reverse.
    let code = "S2R R0, SR_TID.X; SHL R1, R0, 0x2; STL [R1], R0; LDL R2, [R1]; STS [R1], R2;
                BAR.SYNC 0x0; IADD R2, -R1, c[0x3][0x0]; LDS R2, [R2];
                IADD R4.CC, R1, c[0x0][0x310]; IADD.X R5, RZ, c[0x0][0x314]; STG.E [R4], R2; EXIT";
    let launch = |threads: u32| {
        let mut case = build::compute(code, &[99; 65]);
        let program = &mut case.stages[0];
        program.workgroup = Some([threads, 1, 1]);
        (program.shared_memory, program.local_memory) = (4 * threads, 4 * threads);
        build::set_constants(program, 3, 0, &[4 * (threads - 1)]);
        let expected: Vec<_> = (0..threads).rev().chain([99]).collect();
        case.expect.push(build::words(STORAGE, &expected));
        case
    };
    let (profile, mut options) = (device()?.profile(), Options::default());
    options.specialize_sizes = true;
    let shaders = translate(&mut Translator::new(profile.clone(), options), &launch(4))?;
    [launch(4), launch(64)].iter().try_for_each(|case| {
        assert!(case.environments().all(|state| shaders[0].holds_for(&state)));
        Ok(case.check(&run_shaders(profile, case, &shaders)?)?)
    })
}
