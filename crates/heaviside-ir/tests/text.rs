//! The text form prints what it parsed, and says where text is wrong.

use heaviside_ir::{Demand, Inst, Module, Op, Usage, Value, verify};

const FRAGMENT: &str = "\
.stage fragment
.local_words 4
.sampler_pool 16
.denormals_32 flush
.traits discards, per_sample
.differences denormals
.early_depth_test
.dual_source
.coherent
.buffer buf0, descriptor(c[0x0][0x110])
.buffer buf1, window(3)
.buffer buf2, window_table
.texture tex0, sampled, 2d, float, one(c[0x2][0x20] mask(0xfffff) | c[0x2][0x40] shift(20) | 0x1), compared, scale_bit(3)
.texture tex1, sampled, cube, uint, pool(64)
.texture tex2, storage, 2d_multisample, uint, array(4, c[0x2][0x80] stride(8)), format(r32ui)
.texture tex3, sampled, 2d, sint, choice(c[0x1][0x0], 0x0)

v1 = input varying[5]
v2, v3, v4, v5 = cbuf 0, 0x110
v6 = cbuf_word 3, v2, 1
v7 = ffma.rz.ftz.halves.host v1, -0.0, 1e-40
v8 = fcmp.leu.ftz v7, 0x7fc00000
v9 = insert v2, 0xff, 4, 8
v10 = select.b64 v8, 1.5L, 0xffffffffffL
v11, v12 = ludivrem v10, 7L
v13 = image.sample tex0, coords(v1, 0.5), ddx(v1, v1), ddy(v7, v7), min_level(1.0), reference(v7), offsets(1, 0xffffffff)
v14, v15, v16, v17, v18 = image.sample tex1, index(v2), sampler(v3), coords(v1, v1, v1), bias(2.0), sparse
v19 = image_update.atomic.compare_exchange tex2, index(1), coords(v2, v3), sample(0), data(v4, v5)
v20, v21, v22, v23 = image.gather tex3, component(2), coords(v1, v1)
v24, v25, v26, v27 = image.read handle(v2), expected(1d), raw(b64), in_bytes, clamp, coords(v3)
v28, v29 = load.b64.volatile buf1, v2
v30 = atomic.fadd.b32 global, v2, v3, v4
store.b32 local, 1, v30
fence.device
v31 = quad_swap v2, 3
loop
    v32 = phi 0, v36
    switch v32
    case 1, 0x100
        break
    case 2
        continue
    default
    end
    if v18
        v33 = iadd v32, 1
    else
        kill
    end
    v34 = phi v33
continuing
    v35 = phi v32, v34
    v36 = call @7, v35
end
output color[0], 1.0
routine @7, results(1)
    v37 = param
    yield v37
end
";

const OTHER_STAGES: [&str; 4] = [
    ".stage compute\n.workgroup_size 8, 4, 2\n.shared_words 9\n.scratch_words 2\n.specialized\n\n",
    ".stage tess_control\n.output_vertices 3\n\nv1 = load_output position[1], 2\n\
     output varying[0], v1, 0\n",
    ".stage tess_eval\n.domain quads\n.spacing fractional_odd\n.clockwise\n\n",
    ".stage geometry\n.input_primitive lines\n.output_primitive points\n.max_vertices 4\n\
     .invocations 2\n.geometry_passthrough\n\
     .feedback point_size, buffer(1), stream(2), offset(4), stride(16)\n\
     .passthrough varying[3]\n\nemit_vertex 2\n",
];

fn parse(text: &str) -> Module {
    text.parse().unwrap_or_else(|error| panic!("{error}"))
}

#[test]
fn canonical_text_prints_as_it_was_written() {
    for text in OTHER_STAGES.into_iter().chain([FRAGMENT]) {
        let module = parse(text);
        assert_eq!(verify(&module), Ok(()));
        assert_eq!(module.to_string(), text);
    }
}

#[test]
fn layout_and_names_are_free() {
    let loose = "\u{feff}; a comment\r\n\r\n  %x.y=iadd -1 2.0 ; x = y\r\n_, é = unpack -2L\r\n";
    let canonical = ".stage compute\n\nv1 = iadd 0xffffffff, 0x40000000\n\
                     v2, v3 = unpack 0xfffffffffffffffeL\n";
    assert_eq!(parse(loose).to_string(), canonical);
    assert_eq!(parse(&loose.replace("\r\n", "\r")).to_string(), canonical);
}

#[test]
fn errors_name_their_line() {
    let faults = [
        ("x = frob 1", "unknown operation"),
        ("x = iadd y, 1", "`y` is neither"),
        ("x = iadd 0x100000000, 1", "neither a literal"),
        ("x = phi 0, y", "`y` is neither"),
        ("a = ineg 1", "defined twice"),
        ("1 = ineg 1", "cannot name"),
        ("x, y = ineg 1", "defines 1 values"),
        ("x = ineg.ftz 1", "takes no `.ftz`"),
        ("x = ineg 1, 2", "unexpected `2`"),
        ("x = input colour[0]", "expected a port"),
        ("x, y, z, w = cbuf 0, 4", "the offset of a row"),
        ("x = image.levels tex0", "no such texture"),
        (".stage pixel", "one of vertex"),
        (".buffer buf1, window_table", "`buf0`"),
    ];
    for (line, reason) in faults {
        let error = format!("a = ineg 0\n\n{line}\n").parse::<Module>().unwrap_err();
        assert_eq!(error.line(), 3, "{line}");
        assert!(error.to_string().contains(reason), "{line}: {error}");
    }
}

#[test]
fn damaged_text_causes_no_panic() {
    let mut rejected = 0;
    for place in 0..FRAGMENT.len() {
        for patch in ["", "9", " "] {
            let text = [&FRAGMENT[..place], patch, &FRAGMENT[place + 1..]].concat();
            let valid = text.parse().is_ok_and(|module| verify(&module).is_ok());
            rejected += usize::from(!valid);
        }
    }
    assert!(rejected > FRAGMENT.len());
}

#[test]
fn the_live_form_leaves_out_what_is_dead() {
    let module = parse("a, b = unpack 1L\nc = ineg a\nd = inot b");
    let mut demands = vec![Demand::INT; module.function.insts().len()];
    let first = module.function.iter().find(|(_, inst)| inst.op == Op::Unpack).unwrap().0;
    demands[first.result(0).index()] = Demand::empty();
    demands[first.result(2).index()] = Demand::empty();
    let usage = Usage { demands, ..Usage::default() };
    let expected = ".stage compute\n\n_, v1 = unpack 1L\nv2 = inot v1\n";
    assert_eq!(module.display_live(&usage).to_string(), expected);
}

#[test]
fn broken_code_prints_and_is_rejected() {
    for &op in Op::ALL.iter().filter(|op| !matches!(op, Op::Nop)) {
        let mut module = Module::default();
        let wild = [Value::new(900), Value::new(800), Value::new(700)];
        module.function.push(Inst::new(op, wild).with_mods(0xff).with_imm(0xffff));
        assert!(op == Op::Const || module.to_string().contains(op.name()));
        assert!(verify(&module).is_err(), "{op:?}");
    }
}
