//! Random hosts, options and program headers.

use fastrand::Rng;
use heaviside::{
    BindingLayout, CodePart, DenormalControl, Essentials, Features, HostProfile, Options,
    Precision, ProgramHeader, Quirks, SpirvVersion, Stage,
};
use heaviside_isa::header::{Header, OutputTopology, PixelInput};

use super::instruction::attribute;
use super::{any_number, one_in, pick, seeded};

/// Bits of which none, a few, half or all are set.
fn some_bits(random: &mut Rng) -> u64 {
    let [a, b, c] = [(); 3].map(|()| random.u64(..));
    pick(&[0, a & b & c, a & b & c, a, a, u64::MAX], random)
}

/// One of the likely numbers, and now and then any.
fn number(likely: &[u32], random: &mut Rng) -> u32 {
    if one_in(32, random) { any_number(random) } else { pick(likely, random) }
}

pub(super) fn profile(seed: u32) -> HostProfile {
    const LANES: [u32; 8] = [4, 8, 16, 32, 32, 32, 64, 128];
    let mut profile = HostProfile::desktop();
    let Some(random) = &mut seeded(seed) else { return profile };
    profile.spirv = pick(SpirvVersion::ALL, random);
    profile.features = Features::from_bits_truncate(!some_bits(random));
    profile.quirks = Quirks::from_bits_truncate(some_bits(random));
    profile.denormals = DenormalControl::from_bits_truncate(some_bits(random) as u32);
    profile.subgroups.graphics_lanes = number(&LANES, random);
    profile.subgroups.compute_lanes = number(&LANES, random);
    profile.subgroups.stages = !some_bits(random) as u32;
    profile.storage_alignment = number(&[1, 16, 64, 256], random);
    profile.clip_distances = number(&[0, 1, 4, 8, 8], random);
    profile.uniform_bytes = number(&[16 << 10, 64 << 10], random);
    profile.shared_memory_bytes = number(&[16 << 10, 32 << 10, 64 << 10], random);
    profile.gather_offsets = if random.bool() { -8..=7 } else { -32..=31 };
    // Without these most programs are refused, and get no further.
    if one_in(8, random) {
        profile.essentials = Essentials::from_bits_truncate(!some_bits(random) as u32);
    } else {
        profile.features |= Features::GEOMETRY_STAGE;
    }
    profile.subgroups.quad_stages = !some_bits(random) as u32;
    profile.subgroups.varying_stages = some_bits(random) as u32;
    profile
}

/// The limits are low, so that any slow input is a fault.
pub(super) fn options(seed: u32) -> Options {
    let mut options = Options::default();
    let limits = &mut options.limits;
    (limits.token_depth, limits.table_entries) = (40, 300);
    (limits.inlined_instructions, limits.ir_size) = (3000, 30_000);
    let Some(random) = &mut seeded(seed) else { return options };
    if one_in(16, random) {
        let all = [
            &mut limits.code_bytes,
            &mut limits.token_depth,
            &mut limits.loop_depth,
            &mut limits.table_entries,
            &mut limits.inlined_instructions,
            &mut limits.ir_size,
        ];
        *random.choice(all).unwrap() = any_number(random) % 256;
    }
    options.precision = pick(Precision::ALL, random);
    options.optimize = !one_in(4, random);
    options.track_storage = !one_in(4, random);
    options.memory_windows = number(&[0, 1, 2, 8], random);
    options.specialize_sizes = one_in(4, random);
    options.bake_state = random.bool();
    options.resolution_scaling = random.bool();
    let layouts = [
        BindingLayout::single_set,
        BindingLayout::set_per_kind,
        BindingLayout::yuzu,
        BindingLayout::ryujinx,
    ];
    options.bindings = pick(&layouts, random)();
    options.pointers = pick(heaviside::Pointers::ALL, random);
    (options.texture_pools, options.texture_choices) = (!one_in(8, random), !one_in(4, random));
    options.bindings.sets = options.bindings.sets.map(|set| number(&[set], random));
    options.bindings.first = [(); 4].map(|()| number(&[0, 0, 3], random));
    options.bindings.stage_stride = number(&[0, 256], random);
    options.debug_info = one_in(4, random);
    options
}

/// The bytes before a program's code.
pub(super) fn header(stage: Stage, part: CodePart, seed: u32) -> Vec<u8> {
    use {OutputTopology::*, PixelInput::*};
    let Some(shader_type) = ProgramHeader::shader_type(stage, part) else { return Vec::new() };
    let random = &mut Rng::with_seed(seed.into());
    let mut header = Header::builder(shader_type)
        .local_memory_bytes(number(&[0, 4, 64, 4096], random))
        .patch_attributes(number(&[0, 6, 12, 40], random))
        .threads_per_primitive(number(&[1, 3, 32], random))
        .emits(pick(&[Points, LineStrip, TriangleStrip], random), number(&[0, 1, 3, 1024], random))
        .stream_mask(random.u32(..16));
    let addresses = |random: &mut Rng| {
        let first = attribute(random);
        first..first + if one_in(40, random) { 0x400 } else { pick(&[4, 8, 16, 32], random) }
    };
    for _ in 0..random.u8(..12) {
        header = header.inputs(addresses(random));
        header = match stage {
            Stage::Fragment => header.pixel_inputs(
                addresses(random),
                pick(&[Constant, Perspective, ScreenLinear], random),
            ),
            _ => header.outputs(addresses(random)),
        };
    }
    if stage == Stage::Fragment {
        header = header.color_mask(number(&[0, 0x1, 0xf, 0xff, 0xa0f], random));
        header = if one_in(4, random) { header.single_target() } else { header };
        header = if one_in(4, random) { header.writes_depth() } else { header };
        header = if one_in(4, random) { header.writes_sample_mask() } else { header };
    } else if one_in(4, random) {
        header = header.passthrough();
    }
    let mut bytes = header.build().to_bytes();
    for _ in 0..pick(&[0, 0, 0, 0, 0, 1, 10, 200], random) {
        bytes[random.usize(..Header::BYTES)] ^= 1 << random.u8(..8);
    }
    bytes.into()
}
