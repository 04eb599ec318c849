//! A module fits its host's limits and keeps Vulkan's rules for it, or is refused.

use heaviside::{
    Differences, Error, ErrorKind, Essentials, Features, HostProfile, Options, Precision, Shader,
    Stage, StageLimits, Translator,
};
use heaviside_case::{Draw, Place};
use heaviside_isa::header::{Header, ShaderType};
use heaviside_tests::{Outcome, build, check_case_with, spirv_val, trials};
use libtest_mimic::Trial;
use spirv::{Capability, ExecutionMode, Op};

use crate::words::Words;

pub fn trials() -> Vec<Trial> {
    trials![
        each_limit_admits_a_module_that_fills_it_and_no_more,
        built_ins_that_do_not_fit_are_reported,
        each_essential_is_needed_by_something,
        a_primitive_id_needs_one_of_two_stages,
        an_indexed_descriptor_has_the_capabilities_of_its_kind,
        the_default_float_mode_needs_the_host_to_keep_specials,
        exact_precision_does_without_unprotected_instructions,
        the_desktop_preset_asks_for_no_denormal_mode,
        quads_exchange_words_with_and_without_quad_operations,
    ]
    .into()
}

/// Compiles IR in which `;` also ends a line.
fn compile(text: &str, profile: &HostProfile) -> Result<Shader, Error> {
    let module = text.replace(';', "\n").parse().unwrap_or_else(|error| panic!("{text}: {error}"));
    Translator::new(profile.clone(), Options::default()).compile_ir(&module)
}

fn refusal(text: &str, profile: &HostProfile) -> String {
    let error = compile(text, profile).err().unwrap_or_else(|| panic!("{text} is not refused"));
    assert_eq!(error.kind(), ErrorKind::Unsupported, "{error}");
    error.reason().into()
}

type Field = fn(&mut StageLimits) -> &mut u32;

/// Each limit, with a module and how much of it that needs.
fn limits() -> Vec<(Field, u32, &'static str)> {
    let compute = ".workgroup_size 8, 4, 3";
    let control = ".stage tess_control; .output_vertices 5; id = input invocation_id
        x = input varying[9], id; output varying[0], x, id; output position[0], x, id
        output patch[0], x; output patch[1], x";
    let geometry = ".stage geometry; .output_primitive points; .max_vertices 6; .invocations 3
        x = input varying[4], 0; output position[0], x; output varying[0], x; emit_vertex 2";
    let feedback = ".stage vertex
        .feedback varying[0], buffer(0), stream(0), offset(8), stride(32)
        .feedback varying[1], buffer(2), stream(0), offset(0), stride(4)
        output varying[0], 1.0; output varying[1], 1.0";
    let vertex = ".stage vertex; x = input varying[61]; output position[0], x; output point_size, x
        output clip_distance[2], x; output varying[0], x";
    let fragment = ".stage fragment; x = input varying[68]; output color[16], x";
    let eval = ".stage tess_eval; x = input varying[4], 0; output varying[8], x";
    vec![
        (|it| &mut it.workgroup_size[0], 8, compute),
        (|it| &mut it.workgroup_size[1], 4, compute),
        (|it| &mut it.workgroup_size[2], 3, compute),
        (|it| &mut it.workgroup_threads, 96, compute),
        (|it| &mut it.input_components[0], 64, vertex),
        (|it| &mut it.output_components[0], 4, vertex),
        (|it| &mut it.input_components[1], 12, control),
        (|it| &mut it.input_components[2], 8, eval),
        (|it| &mut it.output_components[2], 12, eval),
        (|it| &mut it.input_components[3], 8, geometry),
        (|it| &mut it.output_components[3], 4, geometry),
        (|it| &mut it.input_components[4], 72, fragment),
        (|it| &mut it.output_components[4], 20, fragment),
        (|it| &mut it.patch_vertices, 5, control),
        (|it| &mut it.patch_components, 2, control),
        (|it| &mut it.patch_total_components, 7, control),
        (|it| &mut it.geometry_vertices, 6, geometry),
        (|it| &mut it.geometry_invocations, 3, geometry),
        (|it| &mut it.geometry_total_components, 6, geometry),
        (|it| &mut it.feedback_streams, 3, geometry),
        (|it| &mut it.feedback_buffers, 3, feedback),
        (|it| &mut it.feedback_stride, 32, feedback),
        (|it| &mut it.feedback_buffer_bytes, 12, feedback),
        (|it| &mut it.feedback_stream_bytes, 16, feedback),
    ]
}

fn each_limit_admits_a_module_that_fills_it_and_no_more() -> Outcome {
    for (field, needed, text) in limits() {
        let mut profile = HostProfile::desktop();
        *field(&mut profile.stage_limits) = needed;
        compile(text, &profile)?;
        *field(&mut profile.stage_limits) -= 1;
        assert!(refusal(text, &profile).contains("the host allows"), "{text}");
    }
    Ok(())
}

fn built_ins_that_do_not_fit_are_reported() -> Outcome {
    let text = ".stage geometry; .max_vertices 2; output position[0], 1.0; output varying[0], 1.0
        output clip_distance[2], 1.0; emit_vertex 0";
    let limits: [(Field, u32); _] =
        [(|it| &mut it.output_components[3], 8), (|it| &mut it.geometry_total_components, 16)];
    for (field, needed) in limits {
        for (limit, expected) in
            [(needed, Differences::empty()), (needed - 1, Differences::CROWDED_INTERFACE)]
        {
            let mut profile = HostProfile::desktop();
            *field(&mut profile.stage_limits) = limit;
            assert_eq!(compile(text, &profile)?.reflection().differences, expected);
        }
    }
    Ok(())
}

/// Reads a texel through a descriptor that an input picks.
fn indexed(usage: &str, shape: &str, access: &str) -> String {
    format!(
        ".stage fragment; .texture tex0, {usage}, {shape}, uint, array(4, c[2][0] stride(4))
        i = input primitive_id; r, _, _, _ = image.{access}; output uint_color[0], r"
    )
}

fn each_essential_is_needed_by_something() -> Outcome {
    use Essentials as E;
    let store = ".buffer buf0, window(0); store.b32 buf0, 0, 1";
    let (fetch, read) = ("fetch tex0, index(i), coords(0)", "read tex0, index(i), coords(0)");
    let needs = [
        (E::TESSELLATION, ".stage tess_eval".into()),
        (
            E::SAMPLE_SHADING,
            ".stage fragment; x = interpolate varying[0]; output color[0], x".into(),
        ),
        (E::DUAL_SOURCE_BLEND, ".stage fragment; .dual_source; output color[4], 1.0".into()),
        (E::VERTEX_STORES, format!(".stage vertex; {store}")),
        (E::FRAGMENT_STORES, format!(".stage fragment; {store}")),
        (
            E::CUBE_ARRAYS,
            indexed("sampled", "cube_array", "sample tex0, index(0), coords(i, i, i, i)"),
        ),
        (
            E::MULTISAMPLE_IMAGES,
            indexed("storage", "2d_multisample", "read tex0, index(0), coords(0, 0), sample(i)"),
        ),
        (E::TEXTURE_INDEXING, indexed("sampled", "1d", fetch)),
        (E::IMAGE_INDEXING, indexed("storage", "1d", read)),
        (E::TEXEL_BUFFER_INDEXING, indexed("sampled", "buffer", fetch)),
        (E::STREAMS_OF_STRIPS, ".stage geometry; emit_vertex 0; emit_vertex 1".into()),
    ];
    assert_eq!(needs.iter().map(|need| need.0).collect::<E>(), E::all());
    for (essential, text) in needs {
        let mut profile = HostProfile::desktop();
        profile.essentials = essential;
        compile(&text, &profile)?;
        profile.essentials = !essential;
        let (name, _) = essential.iter_names().next().expect("it has a name");
        assert_eq!(refusal(&text, &profile), format!("the host lacks {name}"));
    }
    Ok(())
}

fn a_primitive_id_needs_one_of_two_stages() -> Outcome {
    let text = ".stage fragment; id = input primitive_id; output uint_color[0], id";
    let mut profile = HostProfile::desktop();
    profile.features -= Features::GEOMETRY_STAGE;
    spirv_val(&compile(text, &profile)?)?;
    profile.essentials -= Essentials::TESSELLATION;
    assert!(refusal(text, &profile).contains("primitive id"));
    Ok(())
}

fn an_indexed_descriptor_has_the_capabilities_of_its_kind() -> Outcome {
    use Capability::*;
    let kinds = [
        ("sampled", "1d", "fetch", SampledImageArrayDynamicIndexing),
        ("storage", "1d", "read", StorageImageArrayDynamicIndexing),
        ("sampled", "buffer", "fetch", UniformTexelBufferArrayDynamicIndexing),
        ("storage", "buffer", "read", StorageTexelBufferArrayDynamicIndexing),
    ];
    for (usage, shape, op, capability) in kinds {
        for (mut profile, is_divergent) in
            [(HostProfile::desktop(), true), (HostProfile::baseline(), false)]
        {
            profile.features.set(Features::DESCRIPTOR_INDEXING, is_divergent);
            let shader = compile(
                &indexed(usage, shape, &format!("{op} tex0, index(i), coords(0)")),
                &profile,
            )?;
            spirv_val(&shader)?;
            let mut declared = Words::of(&shader).capabilities();
            declared.retain(|found| kinds.iter().any(|kind| kind.3 == *found));
            assert_eq!(declared, [capability]);
        }
    }
    Ok(())
}

/// Stores `r`, which statements make from the words `a` to `c` and the double `x`.
fn arithmetic(body: &str) -> String {
    format!(
        ".buffer buf0, window(0); a, b, c, _ = cbuf 3, 0; x = pack a, b; {body}; store.b32 buf0, 0, r"
    )
}

fn the_default_float_mode_needs_the_host_to_keep_specials() -> Outcome {
    let text = arithmetic("y = dadd x, x; e, _ = unpack y; r = fmin e, 2.0");
    for missing in
        [Features::empty(), Features::PRESERVE_SPECIALS_32, Features::PRESERVE_SPECIALS_64]
    {
        let mut profile = HostProfile::desktop();
        profile.features = (profile.features | Features::FLOAT_CONTROLS2) - missing;
        let shader = compile(&text, &profile)?;
        let modes = Words::of(&shader).count_with(
            Op::ExecutionModeId,
            1,
            ExecutionMode::FPFastMathDefault as u32,
        );
        let is_reported = shader.reflection().differences.contains(Differences::SPECIAL_FLOATS);
        assert_eq!((modes, is_reported), if missing.is_empty() { (2, false) } else { (0, true) });
    }
    Ok(())
}

fn exact_precision_does_without_unprotected_instructions() -> Outcome {
    let mut profile = HostProfile::desktop();
    (profile.features, profile.denormals) =
        (profile.features | Features::FUSED_FMA, heaviside::DenormalControl::all());
    let mut options = Options::default();
    options.precision = Precision::Exact;
    let bodies = [
        "r = fmin a, 2.0",
        "r = fmax a, b",
        "r = fsat a",
        "r = ffma a, b, c",
        "r = fabs a",
        "r, _ = unpack_halves a",
    ];
    for text in bodies.map(arithmetic) {
        let native = compile(&text, &profile)?;
        assert!(native.reflection().differences.contains(Differences::SPECIAL_FLOATS), "{text}");
        let exact = Translator::new(profile.clone(), options.clone())
            .compile_ir(&text.replace(';', "\n").parse()?)?;
        assert_eq!(exact.reflection().differences, Differences::empty(), "{text}");
        let words = Words::of(&exact);
        use spirv::GlslStd450Op::*;
        let unprotected =
            [NMin, NMax, NClamp, Fma, FAbs, UnpackHalf2x16].map(|op| words.extended(op));
        assert_eq!((unprotected, words.count(Op::FmaKHR)), ([0; 6], 0), "{text}");
    }
    Ok(())
}

fn the_desktop_preset_asks_for_no_denormal_mode() -> Outcome {
    for body in ["r = fadd.ftz a, b", "r = fadd a, b", "y = dadd x, x; r, _ = unpack y"] {
        let shader = compile(&arithmetic(body), &HostProfile::desktop())?;
        let modes = [Capability::DenormPreserve, Capability::DenormFlushToZero];
        assert!(!Words::of(&shader).capabilities().iter().any(|it| modes.contains(it)), "{body}");
        assert_eq!(shader.reflection().differences, Differences::DENORMALS, "{body}");
    }
    Ok(())
}

fn quads_exchange_words_with_and_without_quad_operations() -> Outcome {
    const WORDS: [u32; 4] = [0xffff_ffff, 0x7f80_0001, 0x0000_0001, 0x8000_fffe];
    let header = Header::builder(ShaderType::Vertex).inputs(0x80..0x90).outputs(0x70..0x80).build();
    let vertex = build::program(Some(header), "ALD.128 R0, a[0x80]; AST.128 a[0x70], R0; EXIT");
    let header = Header::builder(ShaderType::Fragment).inputs(0x70..0x80).color_mask(0xf).build();
    let code = "IPA.PASS R4, a[0x70]; IPA.PASS R5, a[0x74]; F2I.U32.F32.TRUNC R4, R4
        F2I.U32.F32.TRUNC R5, R5; ISCADD R4, R5, R4, 0x1; SHL R4, R4, 0x2; LDC R4, c[0x3][R4]
        SHFL.BFLY PT, R0, R4, 0x1, 0x1c03; SHFL.BFLY PT, R1, R4, 0x2, 0x1c03
        SHFL.BFLY PT, R2, R4, 0x3, 0x1c03; SHFL.IDX PT, R3, R4, 0x2, 0x1c03; EXIT";
    let mut fragment = build::program(Some(header), code);
    build::set_constants(&mut fragment, 3, 0, &WORDS);
    let mut case = build::draw(vec![vertex, fragment]);
    let draw: &mut Draw = case.draw.as_mut().expect("it draws");
    (draw.size, draw.targets[0].kind, draw.targets[0].clear) =
        ([2, 2], heaviside::NumberKind::Uint, [0.0; 4]);
    let expected = [0, 1, 2, 3].map(|lane| [lane ^ 1, lane ^ 2, lane ^ 3, 2].map(|it| WORDS[it]));
    case.expect.push(build::words(Place::Target(0), expected.as_flattened()));
    check_case_with(&case, |_, _| {})?;
    check_case_with(&case, |profile, _| profile.subgroups.quad_stages = 0)?;

    let mut profile = HostProfile::desktop();
    profile.subgroups.stages = 1 << Stage::Compute.code();
    let swap = |stage| format!(".stage {stage}; x = input varying[0]; y = quad_swap x, 1");
    let shader = compile(&(swap("fragment") + "; output color[0], y"), &profile)?;
    assert!(!Words::of(&shader).capabilities().contains(&Capability::GroupNonUniform));
    assert!(refusal(&(swap("vertex") + "; output position[0], y"), &profile).contains("quad"));
    Ok(())
}
