//! One rejection for each rule of the verifier.

use heaviside_ir::{Inst, Module, Op, Size, Value, verify};

/// Each row is a module, with `/` between its lines, and a part of the rule that it breaks.
fn assert_rejected(header: &str, rows: &[(&str, &str)]) {
    for (text, rule) in rows {
        let text = format!("{header}/{text}").replace('/', "\n");
        let module: Module = text.parse().unwrap_or_else(|error| panic!("{text}\n{error}"));
        let error = verify(&module).expect_err(&text);
        assert!(error.rule().contains(rule), "{text}\n{error}");
    }
}

#[test]
fn structure() {
    let rows = [
        ("if true", "not closed"),
        ("end", "does not fit"),
        ("if true/else/else/end", "does not fit"),
        ("loop/break/end", "no `continuing`"),
        ("switch 0/fence/default/end", "start with a case"),
        ("switch 0/case 1/end", "no default"),
        ("switch 0/default/case 1/end", "follows the default"),
        ("switch 0/case 1/case 2, 1/default/end", "listed twice"),
        ("if true/break/end", "outside any loop"),
        ("loop/continuing/break/end", "straight-line"),
        ("loop/continuing/store.b8 global, 0, 0, 0/end", "writes memory"),
        ("return/fence", "nothing reaches"),
        ("if true/return/else/kill/end/fence", "nothing reaches"),
        ("loop/continuing/end/fence", "nothing reaches"),
        ("end_interlock", "out of place"),
        ("if true/begin_interlock/end/end_interlock", "out of place"),
        ("begin_interlock", "does not end"),
        ("begin_interlock/routine @1, results(0)/yield/end", "does not end"),
    ];
    assert_rejected(".stage fragment", &rows);
}

#[test]
fn values() {
    let rows = [
        ("if true/a = ineg 1/end/b = ineg a", "not visible"),
        ("if true/a = ineg 1/else/b = ineg a/end", "not visible"),
        ("if true/a = ineg 1/end/b = phi 0, a", "not visible"),
        ("loop/a = ineg 1/continuing/b = ineg a/end", "not visible"),
        ("loop/a = phi 0, b/b = ineg a/continuing/end", "not visible"),
        ("loop/a = phi 0, 1/b = phi a, 1/continuing/end", "not visible"),
        ("loop/a = phi 0, 1/break/continuing/end/b = ineg a", "not visible"),
        ("loop/if true/break/end/a = ineg 1/continuing/end/b = phi a", "not visible"),
        ("a = ineg 1/routine @0, results(1)/yield a/end", "not visible"),
        ("a = ineg true", "wrong size"),
        ("a = select.b64 true, 1L, 1", "wrong size"),
        ("if true/end/a = phi.bool 1, 2", "wrong size"),
        ("a = iadd 1", "missing"),
        ("a = phi 1", "does not follow a join"),
        ("if true/end/fence/a = phi 1, 2", "does not follow a join"),
        ("if true/return/end/a = phi 1, 2", "for each edge"),
        ("loop/a = phi 1/continuing/end", "for each edge"),
    ];
    assert_rejected("", &rows);
}

#[test]
fn what_text_cannot_spell() {
    let zero = Value::ZERO;
    let rows = [
        (Inst::new(Op::CbufRow, []), "not followed by its results"),
        (Inst::new(Op::Result, [zero]), "does not follow its operation"),
        (Inst::new(Op::INeg, [zero, zero]), "too many operands"),
        (Inst::new(Op::INeg, [Value::new(99)]), "not a value"),
        (Inst::new(Op::INeg, [zero]).with_mods(1), "out of range"),
        (Inst::constant(Size::B32, 1 << 32), "out of range"),
        (Inst::new(Op::Phi, [zero, Value::new(99)]), "not in their pool"),
    ];
    for (inst, rule) in rows {
        let mut module = Module::default();
        let value = module.function.push(inst);
        let error = verify(&module).unwrap_err();
        assert!(error.rule().contains(rule), "{error}");
        assert_eq!(error.value(), Some(value));
    }
}

#[test]
fn modifiers_ports_and_memory() {
    let rows = [
        ("a = insert 0, 0, 30, 3", "out of range"),
        ("a = fcmp.always 0, 0", "out of range"),
        ("a, b, c, d = cbuf 18, 0", "out of range"),
        ("a = cbuf_word 18, 0, 0", "out of range"),
        ("a = quad_swap 0, 0", "out of range"),
        ("a = input frag_coord[4]", "out of range"),
        ("barrier", "cannot run"),
        ("a = input vertex_index", "no such port"),
        ("output position[0], 0", "no such port"),
        ("a = input varying[0], 1", "name a vertex"),
        (".stage geometry/a = input varying[0]", "name a vertex"),
        ("a = interpolate frag_coord[0]", "only a varying"),
        ("a = input varying[1]/b = input flat_varying[1]", "share a component"),
        ("a = load buf0, 0", "no such storage buffer"),
        ("a = load shared, 0", "workgroup memory"),
        ("a, b = load.b64 local, 0", "does not allow"),
        ("a = atomic.add local, 0, 0", "does not allow"),
        ("a, b = atomic.fadd.b64 global, 0, 0, 0, 0", "does not allow"),
        ("store device, 0, 0", "number of operands"),
        (".stage compute/.workgroup_size 1, 0, 1", "workgroup is empty"),
        (".buffer buf0, descriptor(c[18][0])", "no such constant buffer"),
        (".feedback color[0], buffer(0), stream(0), offset(0), stride(4)", "cannot capture"),
        (".stage vertex/.feedback layer, buffer(4), stream(0), offset(0), stride(4)", "slot"),
        (".stage vertex/.feedback layer, buffer(0), stream(1), offset(0), stride(4)", "streams"),
        (".stage geometry/.passthrough varying[0]", "cannot pass"),
    ];
    assert_rejected(".stage fragment", &rows);
}

#[test]
fn images() {
    let header = ".stage vertex/.texture tex0, sampled, 2d, float, one(0)\
                  /.texture tex1, storage, 3d, uint, pool(4)\
                  /.texture tex2, sampled, 1d, uint, pool(0)\
                  /.texture tex3, storage, 1d, uint, one(0), format(r32f)";
    let rows = [
        ("a = image.levels tex9, kind(float)", "no such texture"),
        ("a = image.levels tex0, kind(uint)", "kind of number"),
        ("a = image.levels tex0, index(0)", "is indexed"),
        ("a = image.levels tex0, sampler(0)", "name a sampler"),
        ("a = image.levels tex2", "array is empty"),
        ("a = image.size tex3", "format holds"),
        ("a = image.levels tex1", "usage or format"),
        ("a = image_update.atomic.add tex1, coords(0, 0, 0), data(0)", "usage or format"),
        ("a = image.samples tex0", "type does not allow"),
        ("a, b = image.levels tex0", "number of results"),
        ("a = image_update.levels tex0", "are updates"),
        ("a, b, c, d = image.fetch tex0, coords(0)", "coordinates"),
        ("a, b, c, d = image.fetch tex0, coords(0, 0), sample(0)", "name a sample"),
        ("a, b, c, d = image.fetch tex0, coords(0, 0), reference(0)", "compare depths"),
        ("a, b = image.levels tex0, sparse", "residency"),
        ("a, b = image.size tex0", "find its level"),
        ("a, b, c, d = image.sample tex0, coords(0, 0), level(0), min_level(0)", "a minimum"),
        ("a, b, c, d = image.sample tex0, coords(0, 0)", "only fragments"),
        ("x = ineg 1/a, b, c, d = image.fetch tex0, coords(0, 0), offsets(x, x)", "offsets"),
        ("image_update.write tex1, coords(0, 0, 0), data(0)", "amount of data"),
        ("a, b, c, d = image.sample handle(0)", "expect no type"),
        ("a, b, c, d = image.read handle(0), expected(2d), raw(b32), in_bytes", "coordinates"),
        ("a, b, c, d = image.fetch handle(0), expected(1d), raw(b8), coords(0)", "as bytes"),
        ("a, b, c, d = image.gather handle(0), expected(1d), component(0)", "type does not allow"),
        ("a, b, c, d = image_update.atomic.or handle(0), expected(1d), coords(0)", "of data"),
    ];
    assert_rejected(header, &rows);
}

#[test]
fn routines() {
    let rows = [
        ("if true/routine @1, results(0)/yield/end/end", "within a region"),
        ("routine @1, results(0)/yield/end/fence", "follows a routine"),
        ("routine @1, results(0)/end", "does not yield"),
        ("routine @1, results(0)/if true/yield/end/yield/end", "not the last"),
        ("routine @1, results(0)/return/end", "ends the thread"),
        ("routine @1, results(1)/yield/end", "number of results"),
        ("routine @1, results(0)/fence/a = param/yield/end", "not at the start"),
        ("routine @1, results(0)/yield/end/routine @1, results(0)/yield/end", "share a number"),
        ("call @1", "no such routine"),
        ("call @1, 0/routine @1, results(0)/yield/end", "does not fit"),
        ("call @1/routine @1, results(0)/fence/yield/end", "has effects"),
        (
            "routine @1, results(0)/call @2/yield/end/routine @2, results(0)/call @1/yield/end",
            "cycle",
        ),
    ];
    assert_rejected("", &rows);
}

#[test]
fn an_error_shows_its_instruction() {
    let module: Module = "a = ineg 1\nb = not a".parse().unwrap();
    let text = verify(&module).unwrap_err().to_string();
    assert_eq!(text, "an operand has the wrong size, in `v2 = not v1`");
}
