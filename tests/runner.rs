//! What the Vulkan runner does for a module: the frontend's half of the contract.

use heaviside::{
    BindingLayout, Features, HostProfile, ImageFormat, NumberKind, TextureType, Translator,
};
use heaviside_case::{Bytes, Case, MemoryRange, Place, Target, Texture, TextureFormat};
use heaviside_isa::header::{Header, ShaderType};
use heaviside_tests::build::{self, STORAGE, STORAGE_ADDRESS};
use heaviside_tests::{Outcome, Stop, check_case, check_case_with, device, run_trials, trials};
use heaviside_vulkan::{Pipeline, PipelineCache, translate};

/// Puts the addresses of the first two storage buffers in R0 and R2.
const ADDRESSES: &str = "
    MOV R0, c[0x0][0x310]; MOV R1, c[0x0][0x314];
    MOV R2, c[0x0][0x320]; MOV R3, c[0x0][0x324];";

fn main() {
    run_trials(trials![
        descriptors_that_alias_share_their_bytes,
        a_null_or_unmapped_descriptor_reads_zero,
        a_buffer_reaches_past_its_stated_size,
        pointers_reach_memory_through_the_page_table_and_through_windows,
        a_missing_texture_reads_zero,
        each_sample_of_a_texture_is_uploaded,
        every_binding_layout_runs_and_unwritten_components_stay,
        a_cached_pipeline_runs_on_fresh_data,
        what_the_device_lacks_is_unsupported,
    ])
}

fn descriptors_that_alias_share_their_bytes() -> Outcome {
    let code =
        format!("{ADDRESSES} MOV32I R4, 7; STG.E [R0], R4; MOV32I R4, 9; STG.E [R2], R4; EXIT");
    let mut case = build::compute(&code, &[1; 8]);
    build::describe_storage(&mut case.stages[0], 1, STORAGE_ADDRESS + 20, 4);
    case.expect.push(build::words(STORAGE, &[7, 1, 1, 1, 1, 9, 1, 1]));
    check_case(&case)
}

fn a_null_or_unmapped_descriptor_reads_zero() -> Outcome {
    let code = format!("{ADDRESSES} LDG.E R4, [R2]; STG.E [R0], R4; EXIT");
    for (address, size) in [(0, 0), (0x2_0000_0000, 64), (u64::MAX - 15, 64)] {
        let mut case = build::compute(&code, &[1, 2]);
        build::describe_storage(&mut case.stages[0], 1, address, size);
        case.expect.push(build::words(STORAGE, &[0, 2]));
        check_case(&case)?;
    }
    Ok(())
}

fn a_buffer_reaches_past_its_stated_size() -> Outcome {
    let code = format!(
        "{ADDRESSES} LDG.E R4, [R2+0x10]; LDG.E R5, [R2+0x1100]; STG.E [R2+0x20], R4
        STG.E [R0], R4; STG.E [R0+0x4], R5; EXIT"
    );
    for size in [0, 4] {
        let (mut case, address) = (build::compute(&code, &[1, 2]), 0x2_0000_0f00);
        build::describe_storage(&mut case.stages[0], 1, address, size);
        case.memory.push(MemoryRange { address, data: Bytes::from_words(0..0x500) });
        case.expect.push(build::words(STORAGE, &[4, 0x440]));
        case.expect.push(build::words(Place::Memory(address), &[0, 1, 2, 3, 4, 5, 6, 7, 4, 9]));
        check_case(&case)?;
    }
    Ok(())
}

fn pointers_reach_memory_through_the_page_table_and_through_windows() -> Outcome {
    let code = format!(
        "{ADDRESSES} LDG.E.128 R4, [R0]; LDG.E R8, [R4]; LDG.E R9, [R6]; STG.E.64 [R0], R8; EXIT"
    );
    // The first pointer leads into the second page of a range, and the second to nothing.
    let mut case = build::compute(&code, &[0x1004, 0x7f, 0x1000, 0x30]);
    case.memory.push(MemoryRange { address: 0x7f_0000_0f00, data: Bytes::from_words(100..200) });
    case.expect.push(build::words(STORAGE, &[165, 0]));
    check_case_with(&case, |profile, _| profile.features -= Features::DEVICE_ADDRESSES)?;
    check_case(&case)
}

/// Fetches with the handle at `c[0x2][0x20]`, and stores four components.
fn fetching(instruction: &str, handle: u32, texture: Texture) -> Case {
    let code = format!("{ADDRESSES} {instruction}; STG.E.128 [R0], R4; EXIT");
    let mut case = build::compute(&code, &[1; 4]);
    build::set_constants(&mut case.stages[0], 2, 0x20, &[handle]);
    case.textures.push(Texture { index: 3, ..texture });
    case
}

fn a_missing_texture_reads_zero() -> Outcome {
    let format = TextureFormat::Color(ImageFormat::Rgba32f);
    let data = build::float_bytes(&[1.0, 2.0, 3.0, 4.0]);
    let texture = Texture { data, ..Texture::new(TextureType::D2, format, [1, 1, 1]) };
    for (handle, texel) in [(3, [1.0, 2.0, 3.0, 4.0]), (4, [0.0; 4])] {
        let fetch = "MOV R8, RZ; MOV R9, RZ; TLD.LZ R4, R8, RZ, 0x8, 2D, 0xf";
        let mut case = fetching(fetch, handle, texture.clone());
        case.expect.push(build::floats(STORAGE, &texel));
        check_case(&case)?;
    }
    Ok(())
}

fn each_sample_of_a_texture_is_uploaded() -> Outcome {
    let format = TextureFormat::Color(ImageFormat::Rgba32ui);
    let plain = Texture::new(TextureType::D2Multisample, format, [2, 1, 1]);
    let texture = Texture { samples: 4, data: Bytes::from_words(0..32), ..plain };
    let fetch = "MOV32I R8, 1; MOV R9, RZ; MOV32I R10, 2; TLD.LZ.MS R4, R8, R10, 0x8, 2D, 0xf";
    let mut case = fetching(fetch, 3, texture);
    case.expect.push(build::words(STORAGE, &[24, 25, 26, 27]));
    check_case(&case)
}

/// Both stages read a constant buffer. Only red and green are written: 2 and 3.
fn two_constants() -> Case {
    let header = Header::builder(ShaderType::Vertex).inputs(0x80..0x90).outputs(0x70..0x84).build();
    let mut vertex = build::program(
        Some(header),
        "ALD.128 R0, a[0x80]; AST.128 a[0x70], R0; MOV R0, c[0x3][0x0]; AST a[0x80], R0; EXIT",
    );
    let header = Header::builder(ShaderType::Fragment)
        .pixel_inputs(0x80..0x84, heaviside_isa::header::PixelInput::Constant)
        .color_mask(0b0011)
        .build();
    let mut fragment =
        build::program(Some(header), "IPA.CONSTANT R0, a[0x80]; MOV R1, c[0x3][0x0]; EXIT");
    build::set_constants(&mut vertex, 3, 0, &[2f32.to_bits()]);
    build::set_constants(&mut fragment, 3, 0, &[3f32.to_bits()]);
    let mut case = build::draw(vec![vertex, fragment]);
    let draw = case.draw.as_mut().expect("it draws");
    draw.targets.push(Target { kind: NumberKind::Sint, clear: [-5.0; 4] });
    case.expect.push(build::floats(Place::Target(0), &[2.0, 3.0, -1.0, -1.0]));
    case.expect.push(build::words(Place::Target(1), &[-5_i32 as u32; 4]));
    case
}

fn every_binding_layout_runs_and_unwritten_components_stay() -> Outcome {
    let spaced = [BindingLayout::single_set(), BindingLayout::set_per_kind()];
    let mut layouts = spaced.into_iter().chain(spaced.map(BindingLayout::packed));
    layouts.try_for_each(|it| check_case_with(&two_constants(), |_, options| options.bindings = it))
}

fn a_cached_pipeline_runs_on_fresh_data() -> Outcome {
    let (device, mut case) = (device()?, two_constants());
    let profile = device.profile();
    let shaders = translate(&mut Translator::new(profile.clone(), Default::default()), &case)?;
    let first = PipelineCache::new(device, &[])?;
    Pipeline::for_case(device, profile, &shaders, &case, Some(&first))?;
    let second = PipelineCache::new(device, &first.data()?)?;
    let pipeline = Pipeline::for_case(device, profile, &shaders, &case, Some(&second))?;
    case.check(&pipeline.execute(&case)?)?;

    build::set_constants(&mut case.stages[1], 3, 0, &[8f32.to_bits()]);
    case.expect[0] = build::floats(Place::Target(0), &[2.0, 8.0]);
    Ok(case.check(&pipeline.execute(&case)?)?)
}

fn what_the_device_lacks_is_unsupported() -> Outcome {
    let device = device()?;
    let mut case = build::compute("EXIT", &[0]);
    let shaders =
        translate(&mut Translator::new(HostProfile::baseline(), Default::default()), &case)?;
    case.stages[0].workgroup = Some([1024, 1024, 1]);
    let refusal =
        heaviside_vulkan::run(device, device.profile(), &case, &shaders).map_err(Stop::from);
    let reason = "the Vulkan host lacks workgroups of [1024, 1024, 1]";
    assert_eq!(refusal, Err(Stop::Ignored(reason.into())));
    Ok(())
}
