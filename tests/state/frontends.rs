//! A frontend's own bindings, and its limits on descriptors.

use heaviside::{
    Binding, BindingLayout, Differences, ErrorKind, HostProfile, Options, Reflection, ResourceKind,
    RuntimeLayout, RuntimeValue, TextureHandles, Translator,
};
use heaviside_case::{Case, Draw, Place, Sampler};
use heaviside_tests::{Outcome, build, check_case_with, device, run_shaders, trials};
use heaviside_vulkan::translate;
use libtest_mimic::Trial;

use crate::support::*;

pub fn trials() -> Vec<Trial> {
    Vec::from(trials![
        the_presets_number_as_their_emulators_do,
        a_stage_that_overflows_a_range_is_refused,
        a_module_runs_with_the_bindings_that_its_frontend_names,
        run_time_values_lie_at_the_frontends_offsets,
        arrays_and_pools_are_cut_to_fit,
        a_cut_array_keeps_its_first_elements,
        without_pools_a_long_array_is_cut_and_a_loose_handle_refused,
        a_store_through_a_choice_reaches_one_image,
    ])
}

fn modules(
    case: &Case,
    profile: HostProfile,
    options: Options,
) -> Result<Vec<Reflection>, heaviside::Error> {
    let shaders = translate(&mut Translator::new(profile, options), case)?;
    Ok(shaders.iter().map(|shader| shader.reflection().clone()).collect())
}

/// Two stages, each with an image, a texture, an array, a texel buffer and a storage buffer.
fn of_every_kind() -> Case {
    let body = |descriptor: u16| {
        format!(
            "SULD.P.2D.R.IGN R0, [R8], 0x8; TLD.LZ R1, R8, RZ, 0x8, 2D, 0x1;
             MOV R10, c[0x5][0x0]; LOP.AND R10, R10, 3; SHL R10, R10, 3; LDC R10, c[0x2][R10+0x20];
             TLD.B.LZ R2, R8, R10, 0x0, 2D, 0x1; TLD.LZ R3, R8, RZ, 0xa, 1D, 0x1;
             MOV R4, c[0x0][{descriptor:#x}]; MOV R5, c[0x0][{:#x}]; LDG.E R4, [R4]; FADD R0, R0, R4;",
            descriptor + 4
        )
    };
    let mut stages = [
        vertex(vertex_header().outputs(0x80..0x90), &(body(0x110) + "AST.128 a[0x70], R0")),
        program(fragment_header(0xf), &body(0x510)),
    ];
    stages.iter_mut().for_each(|stage| build::set_constants(stage, 2, 0x28, &[1]));
    let buffer = heaviside_case::Texture {
        texture_type: heaviside::TextureType::Buffer,
        ..coordinate_texture(1, [4, 1])
    };
    Case { textures: vec![buffer], ..case(&stages, covering(), pixel([0.0; 4])) }
}

fn the_presets_number_as_their_emulators_do() -> Outcome {
    use ResourceKind::*;
    let bindings = |options| -> Outcome<Vec<_>> {
        let mut found = Vec::new();
        for mut module in modules(&of_every_kind(), HostProfile::desktop(), options)? {
            module.rebind(|it| {
                found.push((it.kind, it.binding.set, it.binding.binding));
                it.binding
            });
        }
        Ok(found)
    };
    let kinds =
        [ConstantBuffer, ConstantBuffer, StorageBuffer, TexelBuffer, Texture, Texture, Image];
    let counted = (0..).zip(kinds.repeat(2)).map(|(binding, kind)| (kind, 0, binding));
    assert_eq!(bindings(Options::yuzu())?, Vec::from_iter(counted));
    let of_stage = |stage: u32| {
        [
            (ConstantBuffer, 0, 1 + 18 * stage),
            (ConstantBuffer, 0, 1 + 18 * stage + 5),
            (StorageBuffer, 1, 16 * stage),
            (Texture, 2, 128 * stage),
            (Texture, 2, 645 + stage),
            (TexelBuffer, 2, 128 * stage + 64),
            (Image, 3, 32 * stage),
        ]
    };
    assert_eq!(bindings(Options::ryujinx())?, [0, 1].map(of_stage).concat());
    Ok(())
}

fn a_stage_that_overflows_a_range_is_refused() -> Outcome {
    for (images, fits) in [(16, true), (17, false)] {
        let loads =
            (0..images).map(|it| format!("SULD.P.2D.R.IGN R5, [R8], {it}; FADD R4, R4, R5;"));
        let case = computing(&(loads.collect::<String>() + "NOP"), &[], [0.0; 4]);
        let refusal = modules(&case, HostProfile::desktop(), Options::ryujinx()).err();
        assert_eq!(refusal.map(|it| it.kind()), (!fits).then_some(ErrorKind::Unsupported));
    }
    Ok(())
}

fn a_module_runs_with_the_bindings_that_its_frontend_names() -> Outcome {
    let body = "MOV32I R8, 2; MOV R9, c[0x2][0x20]; TLD.LZ R4, R8, RZ, 0x8, 2D, 0x3; TLD.LZ R6, R8, RZ, 0xa, 2D, 0x3";
    let mut case = computing(body, &[1, 2], [2.0, 1.0, 0.0, 0.0]);
    case.textures.push(coordinate_texture(1, [4, 4]));
    let profile = device()?.profile();
    let mut shaders = translate(&mut Translator::new(profile.clone(), Options::default()), &case)?;
    // Each takes a place that another had.
    shaders[0].rebind(|it| Binding { set: 0, binding: 3 - it.binding.binding });
    assert_eq!(shaders[0].reflection().constant_buffers[0].binding.binding, 3);
    Ok(case.check(&run_shaders(profile, &case, &shaders)?)?)
}

fn run_time_values_lie_at_the_frontends_offsets() -> Outcome {
    let draw = Draw { size: [1, 3], flip_fragment_y: true, ..covering() };
    let stages = [plain_vertex(), program(fragment_header(1), "IPA.PASS R0, a[0x74]")];
    let case = case(&stages, draw, reds(&[2.5, 1.5, 0.5]));
    let with = |runtime| {
        let mut options = Options::default();
        options.bindings.runtime = runtime;
        options
    };
    let buffer = Binding { set: 1, binding: 7 };
    let layout = RuntimeLayout::empty(Some(buffer)).with(RuntimeValue::RenderArea, 44);
    check_case_with(&case, |_, options| *options = with(layout))?;
    let module = &modules(&case, HostProfile::desktop(), with(layout))?[1];
    assert_eq!(module.runtime_buffer.map(|it| (it.binding, it.bytes)), Some((buffer, 64)));
    assert!(module.reads(RuntimeValue::RenderArea) && module.push_constant_bytes == 0);

    let mut clashing = with(layout);
    clashing.bindings = BindingLayout::set_per_kind();
    clashing.bindings.runtime = RuntimeLayout::RYUJINX;
    for (case, options) in [(&case, with(RuntimeLayout::empty(None))), (&of_every_kind(), clashing)]
    {
        let refusal = modules(case, HostProfile::desktop(), options).err();
        assert_eq!(refusal.map(|it| it.kind()), Some(ErrorKind::Unsupported));
    }
    Ok(())
}

/// Fetches through an array of `count` handles, and then through the pool if `loose`.
fn indexing(count: u32, loose: bool, expected: [f32; 4]) -> Case {
    let pooled = if loose { "POPC R10, R10; TEX.B.LZ R6, R8, R10, 0x0, 2D, 0x1" } else { "NOP" };
    let body = format!(
        "MOV R10, c[0x3][0x0]; LOP32I.AND R10, R10, {}; SHL R10, R10, 3; LDC R10, c[0x2][R10+0x20];
         TXQ.B R4, R10, TEX_HEADER_DIMENSION, 0x0, 0x1; I2F.F32.S32 R4, R4; {pooled}",
        count - 1
    );
    let mut case = computing(&body, &[], expected);
    let handles = (0..count).flat_map(|element| [1 + element.min(2), 0]);
    build::set_constants(&mut case.stages[0], 2, 0x20, &Vec::from_iter(handles));
    case.textures = [1, 2, 3, 99].map(|index| coordinate_texture(index, [index, 1])).into();
    case.samplers.push(Sampler { index: 49, ..Sampler::default() });
    case
}

fn lengths(module: &Reflection) -> Vec<u32> {
    let textures = module.textures.iter().map(|texture| texture.handles.count());
    textures.chain(module.sampler_pool.map(|pool| pool.count)).collect()
}

fn arrays_and_pools_are_cut_to_fit() -> Outcome {
    let cut = |limit: fn(&mut heaviside::DescriptorLimits)| {
        let mut profile = HostProfile::desktop();
        limit(&mut profile.descriptors);
        let module = modules(&indexing(64, true, [0.0; 4]), profile, Options::default());
        module.map(|it| (lengths(&it[0]), it[0].differences.contains(Differences::CUT_ARRAY)))
    };
    assert_eq!(
        cut(|it| (it.sampled_images, it.samplers) = (164, 114))?,
        (vec![64, 100, 50], false)
    );
    assert_eq!(cut(|it| it.sampled_images = 163)?, (vec![64, 99, 50], true));
    assert_eq!(cut(|it| it.samplers = 17)?, (vec![8, 8, 8], true));
    assert_eq!(cut(|it| it.longest_array = 60)?, (vec![60, 60, 50], true));
    for refused in [
        cut(|it| it.sampled_images = 1),
        cut(|it| it.storage_buffers = 0),
        cut(|it| it.resources = 4),
    ] {
        assert_eq!(refused.err().map(|it| it.kind()), Some(ErrorKind::Unsupported));
    }
    Ok(())
}

fn a_cut_array_keeps_its_first_elements() -> Outcome {
    for (index, width) in [(0, 1.0), (1, 2.0), (5, 2.0)] {
        let mut case = indexing(8, false, [width, 0.0, 0.0, 0.0]);
        build::set_constants(&mut case.stages[0], 3, 0, &[index]);
        check_case_with(&case, |profile, _| profile.descriptors.longest_array = 2)?;
    }
    Ok(())
}

fn without_pools_a_long_array_is_cut_and_a_loose_handle_refused() -> Outcome {
    let long = indexing(2048, false, [0.0; 4]);
    let module = &modules(&long, HostProfile::desktop(), Options::default())?[0];
    assert!(matches!(module.textures[0].handles, TextureHandles::Pool { .. }));
    let module = &modules(&long, HostProfile::desktop(), Options::yuzu())?[0];
    assert!(lengths(module) == [1024] && module.differences.contains(Differences::CUT_ARRAY));
    let refusal = modules(&indexing(2, true, [0.0; 4]), HostProfile::desktop(), Options::yuzu());
    assert_eq!(refusal.err().map(|it| it.kind()), Some(ErrorKind::Unsupported));
    Ok(())
}

fn a_store_through_a_choice_reaches_one_image() -> Outcome {
    let body = "ISETP.EQ.AND P0, PT, RZ, c[0x3][0x0], PT; MOV R10, c[0x2][0x20]; @!P0 MOV R10, c[0x2][0x28];
        MOV32I R12, 0x40e00000; SUST.P.2D.R.IGN [R8], R12, R10";
    for choice in [0, 1] {
        let mut case = computing(body, &[1, 2], [0.0; 4]);
        build::set_constants(&mut case.stages[0], 3, 0, &[choice]);
        for index in [1, 2] {
            case.textures.push(coordinate_texture(index, [1, 1]));
            let red = if index == choice + 1 { 7.0 } else { 0.0 };
            case.expect.push(build::floats(Place::Texture(index), &[red]));
        }
        assert_eq!(lengths(&modules(&case, HostProfile::desktop(), Options::yuzu())?[0]), [1, 1]);
        check_case_with(&case, |_, options| *options = Options::yuzu())?;
    }
    Ok(())
}
