//! What a module lets a driver do, and what it forbids.

use heaviside_types::{Differences, Features, HostProfile, SpirvVersion};
use spirv::{Decoration, ExecutionMode, LoopControl, Op as Spv};

use crate::support::{Written, host, knows_newest, valid};

fn operands(module: &Written, op: Spv) -> Vec<&[u32]> {
    module.instructions().into_iter().filter(|it| it.0 == op).map(|it| it.1).collect()
}

fn decorated(module: &Written, decoration: Decoration) -> Vec<u32> {
    let all = operands(module, Spv::Decorate).into_iter();
    all.filter(|it| it[1] == decoration as u32).map(|it| it[0]).collect()
}

pub fn only_what_another_thread_can_see_is_coherent() {
    let (read, write) = ("a = load buf0, 0/store shared, 0, a", "store buf1, 0, 1");
    let rows: [(String, &[u32]); _] = [
        (format!("{read}/barrier/{write}"), &[]),
        (format!("{read}/fence/barrier/{write}"), &[]),
        (format!("{read}/{write}/barrier"), &[]),
        (format!("{read}/barrier/store buf0, 1, 1/{write}"), &[0]),
        (format!("{read}/{write}/barrier/b = load buf1, 1/store shared, 1, b"), &[1]),
        // The two may be one range of the guest's memory.
        (format!("{write}/barrier/{read}"), &[0, 1]),
        (format!("loop/{read}/barrier/{write}/continuing/end"), &[0, 1]),
        (format!("{read}/barrier/{write}/fence.device"), &[0, 1]),
        (format!("{read}/{write}"), &[0, 1]),
    ];
    for (code, expected) in rows {
        let text = format!(
            ".coherent/.shared_words 2/.buffer buf0, window(0)/.buffer buf1, window(1)/{code}"
        );
        let module = valid(&text, &HostProfile::desktop());
        let (coherent, bindings) =
            (decorated(&module, Decoration::Coherent), operands(&module, Spv::Decorate));
        let bindings = bindings
            .iter()
            .filter(|it| it[1] == Decoration::Binding as u32 && coherent.contains(&it[0]));
        assert_eq!(Vec::from_iter(bindings.map(|it| it[2])), expected, "{code}");
    }
}

pub fn a_long_loop_is_not_unrolled_unless_it_indexes_an_array() {
    for (stores, memory, is_kept) in
        [(4, "shared", false), (100, "shared", true), (100, "array0", false)]
    {
        let body = format!("store {memory}, i, i/").repeat(stores);
        let text =
            format!(".array array0, b32, 4/loop/i = phi 0, n/{body}continuing/n = iadd i, 1/end");
        let module = valid(&text, &HostProfile::desktop());
        let control = if is_kept { LoopControl::DONT_UNROLL } else { LoopControl::NONE };
        assert_eq!(operands(&module, Spv::LoopMerge)[0][2], control.bits(), "{stores} {memory}");
    }
}

pub fn the_words_of_an_indexed_row_share_a_load() {
    let text = "i = input local_index/a = cbuf_word 1, i, 0/b = cbuf_word 1, i, 3/c = cbuf_word 2, i, 0/\
                store local, a, b/store local, c, c";
    assert_eq!(valid(text, &HostProfile::desktop()).count(Spv::Load), 3);
}

pub fn a_relaxed_module_frees_its_singles_and_not_its_doubles() {
    let code = "x = input local_index/a = fmul x, x/b = fadd a, x/c = f_to_d b/d = dadd c, c/\
                l, h = unpack d/store local, l, h";
    for (directive, forbidden) in [("", 3), (".relaxed/", 1)] {
        let (text, mut profile) = (format!("{directive}{code}"), host(SpirvVersion::V1_6));
        let module = valid(&text, &profile);
        assert_eq!(decorated(&module, Decoration::NoContraction).len(), forbidden);
        assert_eq!(
            module.reflection.differences.contains(Differences::REASSOCIATION),
            forbidden == 1
        );
        if knows_newest() {
            profile.features |= Features::FLOAT_CONTROLS2;
            let module = valid(&text, &profile);
            let [single, double] = operands(&module, Spv::ExecutionModeId)[..] else { panic!() };
            assert_eq!(single[1], ExecutionMode::FPFastMathDefault as u32);
            assert_eq!(single[3] != double[3], forbidden == 1);
        }
    }
}
