//! Calls the interface as C would, and compares it with the Rust one.

// Every call passes null, or pointers to live values of the right type.
#![allow(clippy::undocumented_unsafe_blocks)]

use std::cell::Cell;
use std::ffi::{CStr, c_void};
use std::ptr::{null, null_mut};

use heaviside::{
    Attribute, Binding, CbufSlot, CodePart, Environment, HandlePart, HandleRecipe, Limit, Options,
    PushConstants, Query, Shader, Stage, StorageSource, Switch, TextureSource, Translator,
};
use heaviside_capi::HeavisideStatus::{InvalidArgument, InvalidCode, Ok, OverLimit, Stale};
use heaviside_capi::*;
use heaviside_case::StageEnvironment;
use heaviside_tests::{build, fixture_cases};

/// A struct of this release's size.
macro_rules! sized {
    ($type:ident) => {
        $type { size: size_of::<$type>(), ..Default::default() }
    };
}

// After the macro, which it uses.
mod debugging;

fn stage<'a>(user: *mut c_void) -> &'a StageEnvironment {
    unsafe { &*user.cast() }
}

extern "C" fn code(user: *mut c_void, part: u32, offset: u32, length: *mut usize) -> *const u8 {
    let bytes = stage(user).code(CodePart::ALL[part as usize], offset);
    unsafe { *length = bytes.len() };
    bytes.as_ptr()
}

extern "C" fn constant(user: *mut c_void, buffer: u32, offset: u32, word: *mut u32) -> bool {
    let known = stage(user).constant(CbufSlot::new(buffer as u8, offset as u16));
    known.inspect(|&known| unsafe { *word = known }).is_some()
}

extern "C" fn buffer_bytes(user: *mut c_void, buffer: u32) -> u32 {
    stage(user).constant_buffer_bytes(buffer as u8)
}

extern "C" fn vertex_input(user: *mut c_void, location: u32) -> u32 {
    stage(user).vertex_input(location as u8).code()
}

extern "C" fn target_kind(user: *mut c_void, target: u32) -> u32 {
    stage(user).target_kind(target as u8).code()
}

extern "C" fn feedback(user: *mut c_void, address: u32, slot: *mut HeavisideFeedbackSlot) -> bool {
    let Some(found) = stage(user).feedback(Attribute::at(address as u16)) else { return false };
    let heaviside::FeedbackSlot { buffer, stream, offset, stride } = found;
    unsafe { *slot = HeavisideFeedbackSlot { buffer, stream, offset, stride } };
    true
}

extern "C" fn describe_textures(
    user: *mut c_void,
    source: *const HeavisideTextureSource,
    facts: *mut HeavisideTextureFacts,
) {
    let (source, facts, stage) = unsafe { (source.as_ref(), &mut *facts, stage(user)) };
    let count = heaviside_source_count(source);
    let [first, second] = [0, 1].map(|element| {
        let mut recipe = sized!(HeavisideRecipe);
        let status = unsafe { heaviside_source_recipe(source, element, &mut recipe) };
        assert_eq!(status, if element < count { Ok } else { InvalidArgument });
        recipe
    });
    let parts = [0, 1].map(|index| {
        let HeavisideHandlePart { buffer, shift, offset, mask } = first.parts[index];
        let stride = second.parts[index].offset.wrapping_sub(offset);
        let part = HandlePart { slot: CbufSlot::new(buffer, offset), stride, shift, mask };
        (index < first.part_count as usize).then_some(part)
    });
    let recipe = HandleRecipe::new(parts, first.constant);
    let source =
        &if count == 0 { TextureSource::Pool } else { TextureSource::Recipe { recipe, count } };
    facts.texture_type = stage.texture_type(source).map_or(HEAVISIDE_UNKNOWN, |it| it.code());
    facts.format = stage.texture_format(source).map_or(HEAVISIDE_UNKNOWN, |it| it.code());
    facts.kinds = stage.texture_kinds(source).bits();
    facts.is_rectangle = stage.texture_is_rectangle(source);
}

/// The same state, for C. It borrows `stage`.
fn mirror(stage: &StageEnvironment) -> HeavisideEnvironment {
    HeavisideEnvironment {
        size: size_of::<HeavisideEnvironment>(),
        user: std::ptr::from_ref(stage).cast_mut().cast(),
        code: Some(code),
        constant: Some(constant),
        constant_buffer_bytes: Some(buffer_bytes),
        describe_textures: Some(describe_textures),
        vertex_input: Some(vertex_input),
        target_kind: Some(target_kind),
        feedback: Some(feedback),
        switches: Switch::ALL.iter().map(|&it| u64::from(stage.switch(it)) << it.code()).sum(),
        code_addresses: [CodePart::Main, CodePart::VertexA].map(|part| stage.code_address(part)),
        driver: stage.driver().code(),
        handle_buffer: stage.handle_buffer().into(),
        bound_constant_buffers: stage.bound_constant_buffers(),
        workgroup_size: stage.workgroup_size(),
        shared_memory_bytes: stage.shared_memory_bytes(),
        local_memory_bytes: stage.local_memory_bytes(),
        texture_pool_size: stage.texture_pool_size(),
        sampler_pool_size: stage.sampler_pool_size(),
        has_previous_stage: stage.previous_outputs().is_some(),
        previous_outputs: stage.previous_outputs().unwrap_or_default().words(),
        next_inputs: stage.next_inputs().words(),
        passthrough_exclusions: stage.passthrough_exclusions().words(),
        topology: stage.topology().code(),
        tess_domain: stage.tess_domain().code(),
        tess_spacing: stage.tess_spacing().code(),
        alpha_test: stage.alpha_test().code(),
        alpha_reference: stage.alpha_reference(),
        point_size: stage.point_size(),
        reserved: 0,
        patch_words: stage.patch_words(),
        texture_scale: stage.texture_scale(),
    }
}

fn translate(
    options: &HeavisideOptions,
    stage: Stage,
    environment: &HeavisideEnvironment,
) -> Result<Box<HeavisideShader>, HeavisideStatus> {
    translate_for(&Default::default(), options, stage, environment)
}

fn translate_for(
    profile: &HeavisideProfile,
    options: &HeavisideOptions,
    stage: Stage,
    environment: &HeavisideEnvironment,
) -> Result<Box<HeavisideShader>, HeavisideStatus> {
    let (mut translator, mut shader) = (null_mut(), std::ptr::dangling_mut());
    unsafe {
        assert_eq!(heaviside_translator_new(profile, options, &mut translator), Ok);
        let status =
            heaviside_translate(translator.as_mut(), stage.code(), environment, &mut shader);
        heaviside_translator_free(Some(Box::from_raw(translator)));
        owned(status, shader)
    }
}

fn save(shader: &HeavisideShader) -> Vec<u8> {
    let mut length = 0;
    assert_eq!(unsafe { heaviside_shader_save(Some(shader), null_mut(), 0, &mut length) }, Ok);
    let mut bytes = vec![0; length];
    for (capacity, status) in [(length - 1, InvalidArgument), (length, Ok)] {
        let place = bytes.as_mut_ptr();
        assert_eq!(
            unsafe { heaviside_shader_save(Some(shader), place, capacity, &mut length) },
            status
        );
    }
    bytes
}

fn load(bytes: &[u8]) -> Result<Box<HeavisideShader>, HeavisideStatus> {
    let mut shader = std::ptr::dangling_mut();
    unsafe { owned(heaviside_shader_load(bytes.as_ptr(), bytes.len(), &mut shader), shader) }
}

unsafe fn owned(
    status: HeavisideStatus,
    shader: *mut HeavisideShader,
) -> Result<Box<HeavisideShader>, HeavisideStatus> {
    assert_eq!(shader.is_null(), status != Ok);
    (status == Ok).then(|| unsafe { Box::from_raw(shader) }).ok_or(status)
}

fn kernel(assembly: &str) -> StageEnvironment {
    build::compute(assembly, &[0]).environments().next().expect("it has a stage")
}

fn last_error() -> String {
    unsafe { CStr::from_ptr(heaviside_last_error()) }.to_string_lossy().into_owned()
}

extern "C" fn mix(_: *mut c_void, buffer: u32, offset: u32) -> u32 {
    (buffer << 16 | offset).wrapping_mul(0x9e37_79b9)
}

unsafe fn compare(shader: Option<&HeavisideShader>, expected: &Shader) {
    let (mut words, mut count, mut seen) = (null(), 0, sized!(HeavisideReflection));
    let module = expected.reflection();
    unsafe {
        assert_eq!(heaviside_shader_spirv(shader, &mut words, &mut count), Ok);
        assert!(std::slice::from_raw_parts(words, count) == expected.spirv());
        assert_eq!(heaviside_shader_reflection(shader, &mut seen), Ok);
        assert_eq!([seen.inputs, seen.outputs], [module.inputs.words(), module.outputs.words()]);
        assert_eq!(seen.code_bytes, [module.code.main_bytes, module.code.vertex_a_bytes]);
        assert_eq!(
            [seen.constant_buffer_count, seen.storage_buffer_count, seen.texture_count]
                .map(|it| it as usize),
            [module.constant_buffers.len(), module.storage_buffers.len(), module.textures.len()]
        );
        for (index, buffer) in (0..).zip(&module.constant_buffers) {
            let mut seen = sized!(HeavisideConstantBuffer);
            assert_eq!(heaviside_shader_constant_buffer(shader, index, &mut seen), Ok);
            assert_eq!((seen.binding, seen.bytes), (buffer.binding.into(), buffer.bytes));
        }
        for (index, buffer) in (0..).zip(&module.storage_buffers) {
            let mut seen = sized!(HeavisideStorageBuffer);
            assert_eq!(heaviside_shader_storage_buffer(shader, index, &mut seen), Ok);
            let slot = CbufSlot::new(seen.descriptor_buffer as u8, seen.descriptor_offset as u16);
            let source = match seen.source {
                HeavisideStorageSource::Plan => panic!("a lone stage is part of no plan"),
                HeavisideStorageSource::Descriptor => StorageSource::Descriptor(slot),
                HeavisideStorageSource::Pointer => StorageSource::Pointer(slot),
                HeavisideStorageSource::Window => StorageSource::Window(seen.window),
                HeavisideStorageSource::WindowTable => StorageSource::WindowTable,
                HeavisideStorageSource::TextureTable => StorageSource::TextureTable,
            };
            assert_eq!((source, seen.written), (buffer.source, buffer.written));
        }
        for (index, texture) in (0..).zip(&module.textures) {
            let (mut seen, mut recipe) = (sized!(HeavisideTexture), sized!(HeavisideRecipe));
            assert_eq!(heaviside_shader_texture(shader, index, &mut seen), Ok);
            assert_eq!(
                (seen.binding, seen.count),
                (texture.binding.into(), texture.handles.count())
            );
            let (last, mut handle) = (seen.count - 1, 0);
            let status = heaviside_shader_texture_recipe(shader, index, last, &mut recipe);
            assert_eq!(status, if seen.is_pool { InvalidArgument } else { Ok });
            if let Some(expected) = texture.handles.recipe(last) {
                assert_eq!(
                    heaviside_recipe_evaluate(&recipe, Some(mix), null_mut(), &mut handle),
                    Ok
                );
                let read = |slot: CbufSlot| mix(null_mut(), slot.buffer.into(), slot.offset.into());
                assert_eq!(handle, expected.evaluate(read).0);
                if let heaviside::TextureHandles::Array { recipe: whole, .. } = texture.handles {
                    let strides = whole.parts.map(|it| it.map_or(0, |it| u32::from(it.stride)));
                    assert_eq!((seen.shape, recipe.strides), (HeavisideShape::Array, strides));
                }
            }
        }
        assert_eq!(seen.pointer_source_count as usize, module.pointer_sources.len());
        for (index, source) in (0..).zip(&module.pointer_sources) {
            let mut seen = sized!(HeavisidePointerSource);
            assert_eq!(heaviside_shader_pointer_source(shader, index, &mut seen), Ok);
            let slot = CbufSlot::new(seen.buffer as u8, seen.offset as u16);
            assert_eq!((slot, seen.written), (source.slot, source.written));
        }
        assert_eq!(seen.dependency_count as usize, expected.dependencies().iter().len());
        let mut beyond = sized!(HeavisideTexture);
        assert_eq!(
            heaviside_shader_texture(shader, seen.texture_count, &mut beyond),
            InvalidArgument
        );
    }
}

#[test]
fn the_fixtures_translate_as_they_do_from_rust() {
    let cases = fixture_cases();
    let stages = cases.iter().flat_map(|case| case.environments());
    for stage in stages.filter(|stage| stage.code(CodePart::Main, 0).len() < 2048) {
        let expected =
            Translator::default().translate(stage.stage(), &stage).expect("it translates");
        let shader =
            translate(&Default::default(), stage.stage(), &mirror(&stage)).expect("here too");
        unsafe { compare(Some(&shader), &expected) };
        unsafe { compare(Some(&load(&save(&shader)).expect("it loads")), &expected) };
        heaviside_shader_free(Some(shader));
    }
}

#[test]
fn a_module_holds_until_state_that_it_read_changes() {
    let stage = kernel("EXIT");
    let first = mirror(&stage);
    let shader = translate(&Default::default(), Stage::Compute, &first).expect("it translates");
    let unread = HeavisideEnvironment { point_size: 9.0, ..first };
    let read = HeavisideEnvironment { workgroup_size: [2, 1, 1], ..first };
    for shader in [load(&save(&shader)).expect("it loads"), shader] {
        for (environment, expected) in [(unread, true), (read, false)] {
            let mut holds = !expected;
            assert_eq!(
                unsafe { heaviside_shader_holds_for(Some(&shader), &environment, &mut holds) },
                Ok
            );
            assert_eq!(holds, expected);
        }
    }
}

#[test]
fn a_saved_shader_that_is_cut_or_changed_is_stale() {
    let stage = kernel("EXIT");
    let shader = translate(&Default::default(), Stage::Compute, &mirror(&stage));
    let saved = save(&shader.expect("it translates"));
    for place in 0..saved.len() {
        let mut changed = saved.clone();
        changed[place] ^= 1 << (place % 8);
        assert_eq!([load(&changed).err(), load(&saved[..place]).err()], [Some(Stale); 2]);
    }
}

#[test]
fn a_failure_has_a_status_a_text_and_details() {
    let (stage, mut details) =
        (kernel("NOP; .raw 0xffffffffffffffff"), sized!(HeavisideErrorDetails));
    let refusal = |options| translate(&options, Stage::Compute, &mirror(&stage)).err();
    assert_eq!(refusal(Default::default()), Some(InvalidCode));
    assert!(last_error().starts_with("compute stage: invalid code"));
    assert_eq!(unsafe { heaviside_last_error_details(&mut details) }, Ok);
    assert_eq!((details.has_location, details.address, details.word), (true, 0x10, u64::MAX));

    let stage = kernel(&("NOP;".repeat(99) + "EXIT"));
    let options = HeavisideOptions { max_inlined_instructions: 9, ..Default::default() };
    assert_eq!(translate(&options, Stage::Compute, &mirror(&stage)).err(), Some(OverLimit));
    assert_eq!(unsafe { heaviside_last_error_details(&mut details) }, Ok);
    assert_eq!(details.limit, Limit::InlinedInstructions.code());
}

#[test]
fn an_answer_out_of_range_fails_the_call() {
    let stage = kernel("MOV R0, c[0x0][0x310]; MOV R1, c[0x0][0x314]; STG.E [R0], RZ; EXIT");
    let unknown_driver = HeavisideEnvironment { driver: 99, ..mirror(&stage) };
    let unknown_switch = HeavisideEnvironment { switches: 1 << 63, ..mirror(&stage) };
    let no_code = HeavisideEnvironment { code: None, ..mirror(&stage) };
    for (environment, name) in [
        (unknown_driver, "environment.driver"),
        (unknown_switch, "environment.switches"),
        (no_code, "environment.code"),
    ] {
        let refusal = translate(&Default::default(), Stage::Compute, &environment).err();
        assert_eq!(refusal, Some(InvalidArgument));
        assert!(last_error().starts_with(name));
    }
}

#[test]
fn each_preset_of_a_mac_or_phone_is_its_own() {
    let presets: [(unsafe extern "C" fn(_) -> _, _); _] = [
        (heaviside_profile_moltenvk, heaviside::HostProfile::moltenvk()),
        (heaviside_profile_adreno, heaviside::HostProfile::adreno()),
        (heaviside_profile_mali, heaviside::HostProfile::mali()),
    ];
    for (fill, expected) in presets {
        let mut profile = HeavisideProfile::default();
        assert_eq!(unsafe { fill(&raw mut profile) }, HeavisideStatus::Ok);
        assert_eq!(profile.features, expected.features.bits());
        assert_eq!(profile.samplers, expected.descriptors.samplers);
    }
}

#[test]
fn null_is_refused_everywhere() {
    let statuses = unsafe {
        [
            heaviside_profile_desktop(null_mut()),
            heaviside_profile_baseline(null_mut()),
            heaviside_options_init(null_mut()),
            heaviside_environment_init(null_mut()),
            heaviside_push_constants_init(null_mut()),
            heaviside_push_constants_encode(&Default::default(), null_mut(), 4),
            heaviside_last_error_details(null_mut()),
            heaviside_program_header(null(), 80, null_mut()),
            heaviside_translator_new(null(), null(), &mut null_mut()),
            heaviside_translator_new(&Default::default(), &Default::default(), null_mut()),
            heaviside_translator_set_options(None, &Default::default()),
            heaviside_translate(None, 0, null(), &mut null_mut()),
            heaviside_layer_stage(None, None, 0, &mut null_mut()),
            heaviside_shader_spirv(None, null_mut(), null_mut()),
            heaviside_shader_holds_for(None, null(), &mut false),
            heaviside_shader_save(None, null_mut(), 0, &mut 0),
            heaviside_shader_load(null(), 0, &mut null_mut()),
            heaviside_shader_reflection(None, null_mut()),
            heaviside_shader_constant_buffer(None, 0, null_mut()),
            heaviside_shader_storage_buffer(None, 0, null_mut()),
            heaviside_shader_texture(None, 0, null_mut()),
            heaviside_shader_texture_recipe(None, 0, 0, null_mut()),
            heaviside_source_recipe(None, 0, null_mut()),
            heaviside_recipe_evaluate(&sized!(HeavisideRecipe), None, null_mut(), &mut 0),
        ]
    };
    assert_eq!(statuses, statuses.map(|_| InvalidArgument));
    heaviside_shader_free(None);
    heaviside_translator_free(None);
}

#[test]
fn a_profile_that_ends_before_the_limits_has_none() {
    let stage = kernel("EXIT");
    let status = |profile: HeavisideProfile| {
        translate_for(&profile, &Default::default(), Stage::Compute, &mirror(&stage)).err()
    };
    let limited = HeavisideProfile { workgroup_threads: 0, ..Default::default() };
    assert_eq!(status(limited), Some(HeavisideStatus::Unsupported));
    let size = std::mem::offset_of!(HeavisideProfile, shared_memory_bytes);
    assert_eq!(status(HeavisideProfile { size, ..limited }), None);
}

#[test]
fn only_the_bytes_that_both_releases_know_are_touched() {
    const UNTOUCHED: usize = usize::MAX / 3;
    const WORDS: usize = size_of::<HeavisideProfile>() / size_of::<usize>();
    for words in [2, WORDS, WORDS + 2] {
        let mut profile = [UNTOUCHED; WORDS + 2];
        profile[0] = words * size_of::<usize>();
        assert_eq!(unsafe { heaviside_profile_desktop(profile.as_mut_ptr().cast()) }, Ok);
        assert_eq!(profile[0], words * size_of::<usize>());
        assert_eq!(profile.iter().take_while(|&&word| word != UNTOUCHED).count(), words.min(WORDS));
    }
    let mut unset = HeavisideProfile { size: 0, ..Default::default() };
    assert_eq!(unsafe { heaviside_profile_desktop(&mut unset) }, InvalidArgument);

    // An older struct ends before this field, which therefore has its default.
    let size = std::mem::offset_of!(HeavisidePushConstants, render_area);
    let mut constants = HeavisidePushConstants { size, point_size: 3.0, ..Default::default() };
    constants.scaled_textures[Stage::Fragment as usize][2] = 0b101;
    let mut expected = PushConstants::default();
    expected.point_size = 3.0;
    let encode = |constants: &HeavisidePushConstants| {
        let mut bytes = [0; PushConstants::BYTES];
        assert_eq!(
            unsafe { heaviside_push_constants_encode(constants, bytes.as_mut_ptr(), bytes.len()) },
            Ok
        );
        bytes
    };
    assert_eq!(encode(&constants), expected.to_bytes());
    constants.size = size_of_val(&constants);
    [64, 66].into_iter().for_each(|bit| expected.mark_scaled(Stage::Fragment, bit));
    assert_eq!(encode(&constants), expected.to_bytes());
}

#[test]
fn the_presets_and_the_revision_are_those_of_rust() {
    let stage = kernel("MOV R0, c[0x3][0x8]; MOV R1, c[0x3][0xc]; STG.E [R0], RZ; EXIT");
    let fills = [heaviside_options_yuzu, heaviside_options_ryujinx];
    for (fill, rust) in fills.into_iter().zip([Options::yuzu(), Options::ryujinx()]) {
        let mut options = sized!(HeavisideOptions);
        assert_eq!(unsafe { fill(&mut options) }, Ok);
        let shader = translate(&options, Stage::Compute, &mirror(&stage)).expect("it translates");
        let expected = Translator::new(Default::default(), rust).translate(Stage::Compute, &stage);
        unsafe { compare(Some(&shader), &expected.expect("here too")) };
        options.value_offsets[0] = 2;
        let profile = HeavisideProfile::default();
        assert_eq!(
            unsafe { heaviside_translator_new(&profile, &options, &mut null_mut()) },
            InvalidArgument
        );
    }
    let mut revision = [0; 16];
    assert_eq!(unsafe { heaviside_revision(revision.as_mut_ptr()) }, Ok);
    assert_eq!(u128::from_le_bytes(revision), heaviside::REVISION);
}

thread_local! {
    static ENTRY: Cell<[u32; 8]> = const { Cell::new([0; 8]) };
    static DESCRIBED: Cell<u32> = const { Cell::new(0) };
}

extern "C" fn decode(
    _: *mut c_void,
    _: *const HeavisideTextureSource,
    facts: *mut HeavisideTextureFacts,
) {
    DESCRIBED.set(DESCRIBED.get() + 1);
    assert_eq!(
        unsafe { heaviside_texture_facts_decode([[0; 8], ENTRY.get()].as_ptr().cast(), 2, facts) },
        Ok
    );
}

const TWO_TEXTURES: &str = "TEX.LZ R4, R8, RZ, 0x8, 2D, 0x1; TEX.LZ R5, R8, RZ, 0xa, 2D, 0x1;
    TXQ R6, RZ, TEX_HEADER_DIMENSION, 0x8, 0x1;
    MOV R0, c[0x0][0x310]; MOV R1, c[0x0][0x314]; STG.E.128 [R0], R4; EXIT";

#[test]
fn each_texture_is_described_once_and_a_change_names_its_dependency() {
    let stage = kernel(TWO_TEXTURES);
    let guest = HeavisideEnvironment { describe_textures: Some(decode), ..mirror(&stage) };
    let plane = |first_word| [first_word, 0, 0, 0, 1 << 23, 1 << 31, 0, 0];
    // RGBA8, with normalized and then with unsigned components.
    ENTRY.set(plane(0x58d2_4908));
    let shader = translate(&Default::default(), Stage::Compute, &guest).expect("it translates");
    let broken = || {
        let mut index = 0;
        assert_eq!(
            unsafe { heaviside_shader_broken_dependency(Some(&shader), &guest, &mut index) },
            Ok
        );
        index
    };
    assert_eq!((DESCRIBED.take(), broken(), DESCRIBED.take()), (2, HEAVISIDE_UNKNOWN, 2));

    ENTRY.set(plane(0x58d4_9208));
    let (mut dependency, mut recipe) = (sized!(HeavisideDependency), sized!(HeavisideRecipe));
    unsafe {
        assert_eq!(heaviside_shader_dependency(Some(&shader), broken(), &mut dependency), Ok);
        assert_eq!(heaviside_shader_dependency_recipe(Some(&shader), broken(), 0, &mut recipe), Ok);
        assert_eq!(
            heaviside_shader_dependency_recipe(Some(&shader), 0, 0, &mut recipe),
            InvalidArgument
        );
    }
    let kinds = Query::TextureKinds(TextureSource::Pool).code();
    assert_eq!((dependency.query, dependency.index, dependency.answer), (kinds.into(), 1, 1));
    assert_eq!((recipe.parts[0].buffer, recipe.parts[0].offset), (2, 0x20));
}

#[test]
fn a_frontend_names_each_binding() {
    extern "C" fn by_slot(
        _: *mut c_void,
        resource: *const HeavisideResource,
        binding: *mut HeavisideBinding,
    ) {
        let HeavisideResource { kind, offset, .. } = unsafe { *resource };
        unsafe { *binding = HeavisideBinding { set: kind, binding: offset } };
    }
    let (stage, mut moved) = (kernel(TWO_TEXTURES), null_mut());
    let shader =
        translate(&Default::default(), Stage::Compute, &mirror(&stage)).expect("it translates");
    let mut expected = Translator::default().translate(Stage::Compute, &stage).expect("here too");
    expected.rebind(|it| Binding {
        set: it.kind.code(),
        binding: it.slot.map_or(0, |it| it.offset.into()),
    });
    unsafe {
        let status = heaviside_shader_rebind(Some(&shader), Some(by_slot), null_mut(), &mut moved);
        compare(Some(&owned(status, moved).expect("it is moved")), &expected);
    }
}
