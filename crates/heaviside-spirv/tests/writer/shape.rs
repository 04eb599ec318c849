//! What a module holds, and what its reflection says.

use heaviside_ir::{Op, Usage};
use heaviside_spirv::Writer;
use heaviside_types::{
    Attribute, AttributeMask, BindingLayout, ErrorKind, Features, HostProfile, Reflection,
    StorageSource, Traits,
};
use spirv::Op as Spv;

use crate::machine;
use crate::support::{parse, valid, write, write_with};

const RESOURCES: &str = ".stage fragment/.sampler_pool 8/\
    .buffer buf0, window(0)/.buffer buf1, window(1)/.buffer buf2, window(2)/\
    .texture tex0, storage, 1d, uint, one(0)/.texture tex1, sampled, 1d, uint, one(1)/\
    .texture tex2, sampled, 1d, float, pool(4)/\
    dead, _, _, _ = cbuf 0, 0x100/unread = load buf0, dead/unused = image.levels tex1/\
    _, a, _, _ = cbuf 3, 0x20/b = cbuf_word 1, a, 0/c = load buf1, b/store buf2, c, c/\
    u = input varying[6]/k = input push_constant[2]/store device, k, k, k/\
    r, _, _, _ = image.sample tex2, index(0), sampler(1), coords(u)/\
    image_update.write tex0, coords(c), data(c, c, c, c)/output color[5], r/output depth, r";

pub fn long_division_is_total() {
    let numbers = [0, 1, -1, 7, -7, 3, -3, i64::MIN, i64::MAX];
    for op in [Op::LUDiv, Op::LURem, Op::LSDiv, Op::LSRem, Op::LSMod] {
        for (a, b) in numbers.into_iter().flat_map(|a| numbers.map(|b| (a, b))) {
            let expected = match op {
                Op::LUDiv | Op::LSDiv if b == 0 => -1,
                _ if b == 0 => a,
                Op::LUDiv => (a as u64 / b as u64) as i64,
                Op::LURem => (a as u64 % b as u64) as i64,
                Op::LSDiv => a.wrapping_div(b),
                Op::LSRem => a.wrapping_rem(b),
                _ => {
                    let (a, b) = (i128::from(a), i128::from(b));
                    ((a % b + b) % b) as i64
                }
            };
            let name = op.name();
            let text = format!(
                "r = {name} {a}L, {b}L/l, h = unpack r/store local, 0, l/store local, 0, h"
            );
            let stored = machine::run(&write(&text, &HostProfile::desktop()).unwrap(), 0);
            assert_eq!(stored, [expected as u32, (expected >> 32) as u32], "{text}");
        }
    }
}

pub fn a_value_is_cast_once() {
    let text = ".stage vertex/a, b, _, _ = cbuf 0, 0/c = fadd a, 1.0/d = iadd c, c/e = iadd d, c/\
                p = ult e, b/f = select p, a, c/output position[0], f/output position[1], f/\
                output position[2], c/output position[3], 1.0";
    let module = valid(text, &HostProfile::desktop());
    assert_eq!((module.count(Spv::Bitcast), module.count(Spv::Store)), (1, 1));
}

pub fn doubles_need_no_long_integers() {
    let text = "x = input local_index/a = pack x, x/b = dadd a, 1.0L/l, h = unpack b/\
                store local, l, h";
    let features = valid(text, &HostProfile::desktop()).reflection.features;
    assert_eq!(features, Features::FLOAT64 | Features::PRESERVE_SPECIALS_64);
}

pub fn only_live_resources_are_reflected() {
    let reflection = valid(RESOURCES, &HostProfile::desktop()).reflection;
    let cbufs = reflection.constant_buffers.iter().map(|c| (c.index, c.bytes, c.indexed));
    assert_eq!(Vec::from_iter(cbufs), [(1, 0x1_0000, true), (3, 0x30, false)]);
    let buffers = reflection.storage_buffers.iter().map(|buffer| (buffer.source, buffer.written));
    let expected = [(StorageSource::Window(1), false), (StorageSource::Window(2), true)];
    assert_eq!(Vec::from_iter(buffers), expected);
    let textures = reflection.textures.iter().map(|t| (t.handles.count(), t.read, t.written));
    assert_eq!(Vec::from_iter(textures), [(4, true, false), (1, false, true)]);
    assert_eq!(reflection.sampler_pool.map(|pool| pool.count), Some(8));
    assert_eq!(reflection.inputs, AttributeMask::from_iter([Attribute::generic(1, 2)]));
    assert_eq!((reflection.color_mask, reflection.push_constant_bytes), (0x20, 12));
    let traits = Traits::PAGE_TABLE | Traits::WRITES_POINTERS | Traits::WRITES_DEPTH;
    assert_eq!(reflection.traits, traits);
    assert_eq!(reflection.features, Features::DEVICE_ADDRESSES | Features::WRITE_WITHOUT_FORMAT);
}

pub fn layouts_number_each_set_consecutively() {
    let bindings = |layout: BindingLayout| {
        let (module, profile) = (parse(RESOURCES), HostProfile::desktop());
        let Reflection {
            constant_buffers,
            storage_buffers,
            textures,
            sampler_pool,
            free_bindings,
            ..
        } = write_with(&mut Writer::default(), &module, &profile, &layout).unwrap().reflection;
        let all = (constant_buffers.iter().map(|cbuf| cbuf.binding))
            .chain(storage_buffers.iter().map(|buffer| buffer.binding))
            .chain([textures[0].binding, sampler_pool.unwrap().binding, textures[1].binding]);
        (Vec::from_iter(all.map(|binding| (binding.set, binding.binding))), free_bindings)
    };
    let single = Vec::from_iter((1024..1031).map(|binding| (0, binding)));
    assert_eq!(bindings(BindingLayout::single_set()), (single, [1031; 4]));
    let separate = vec![(0, 0), (0, 1), (1, 0), (1, 1), (2, 0), (2, 1), (3, 0)];
    assert_eq!(bindings(BindingLayout::set_per_kind().packed()), (separate, [2, 2, 2, 1]));
}

pub fn what_the_host_lacks_is_an_error() {
    let mut profile = HostProfile::baseline();
    (profile.features, profile.clip_distances, profile.uniform_bytes) = (Features::empty(), 2, 64);
    profile.subgroups.stages = 0;
    let rows = [
        ("b = u_to_d 1/a = d_to_u b", ErrorKind::Unsupported),
        ("b = ladd 1L, 1L/a, _ = unpack b", ErrorKind::Unsupported),
        ("a = load device, 0, 0", ErrorKind::Unsupported),
        ("a, _, _, _ = cbuf 0, 64", ErrorKind::Unsupported),
        ("a = subgroup_shuffle 0, 0", ErrorKind::Unsupported),
        (".stage geometry/a = ineg 1", ErrorKind::Unsupported),
        (".stage fragment/a = input clip_distance[2]", ErrorKind::Unsupported),
        (".denormals_32 flush/a = ineg 1", ErrorKind::Unsupported),
        ("a = lane_id", ErrorKind::Internal),
        ("a = fadd.rz 1.0, 1.0", ErrorKind::Internal),
        ("a = load global, 0, 0", ErrorKind::Internal),
        ("a = atomic.fadd shared, 0, 0", ErrorKind::Internal),
        ("a, _, _, _ = image.levels handle(0)", ErrorKind::Internal),
    ];
    for (code, kind) in rows {
        let result = write(&format!("{code}/store local, 0, a"), &profile);
        assert_eq!(result.err().map(|error| error.kind()), Some(kind), "{code}");
    }
    let stale =
        Writer::default().write(&parse(""), &Usage::default(), &profile, &Default::default());
    assert_eq!(stale.unwrap_err().kind(), ErrorKind::Internal);
}

pub fn a_reused_writer_forgets() {
    let failing = ".stage vertex/output position[0], 1.0/loop/if true/a = lane_id/\
                   output position[1], 1.0/store local, a, a/end/continuing/end";
    let texts = [RESOURCES, failing, ".stage vertex/output position[2], 1.0", RESOURCES];
    let (mut writer, profile) = (Writer::default(), HostProfile::desktop());
    for text in texts {
        let reused = write_with(&mut writer, &parse(text), &profile, &BindingLayout::default());
        let [reused, fresh] = [reused, write(text, &profile)]
            .map(|result| result.map(|written| (written.words, written.reflection)));
        assert_eq!(reused, fresh);
    }
}
