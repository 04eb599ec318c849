//! Whatever the verifier accepts in lowered code comes out as valid SPIR-V.

use heaviside_ir::{AtomicOp, Op, Operands, Output, PortKind, Properties, Size, Ty, Width, verify};
use heaviside_types::{
    Differences, Features, ImageFormat, NumberKind, Quirks, SpirvVersion, Stage, TextureType,
};
use spirv::Op as Spv;

use crate::support::{NEWEST, host, hosts, parse, valid, valid_everywhere};

/// A module under construction, which has an operand of each size: `p`, `w` and `l`.
struct Text {
    header: String,
    body: String,
    names: usize,
}

impl Text {
    fn new(stage: Stage, resources: &str) -> Self {
        let header = format!(
            ".stage {stage}/.local_words 4/.buffer buf0, window(0)/{resources}/\
             w, x, _, _ = cbuf 0, 0/p = ult w, x/l = pack w, x/"
        );
        Self { header, body: String::new(), names: 0 }
    }

    /// Adds an instruction if the verifier accepts it, and uses its results as floats and integers.
    fn try_add(&mut self, results: &[Size], instruction: &str) -> bool {
        let names: Vec<_> = (0..results.len()).map(|n| format!("r{}", self.names + n)).collect();
        let mut lines = format!("{} = {instruction}/", names.join(", "));
        if verify(&parse(&format!("{}{lines}", self.header))).is_err() {
            return false;
        }
        for (r, size) in names.iter().zip(results) {
            lines += &match size {
                Size::Bool => format!("{r}a = select {r}, 1, 2/store local, 0, {r}a/"),
                Size::B32 => format!("{r}a = fneg {r}/store local, {r}, {r}a/"),
                Size::B64 => format!(
                    "{r}a = dneg {r}/{r}b = select.b64 p, {r}, {r}a/{r}c, {r}d = unpack {r}b/\
                     store local, {r}c, {r}d/"
                ),
            };
        }
        self.names += results.len();
        self.body += &lines;
        true
    }

    fn add(&mut self, results: &[Size], instruction: &str) {
        assert!(self.try_add(results, instruction), "{instruction}");
    }

    fn whole(&self) -> String {
        format!("{}{}", self.header, self.body)
    }
}

const WORDS: [Size; 4] = [Size::B32; 4];

fn every_operation_in(stage: Stage) -> String {
    let mut text = Text::new(stage, "");
    for &op in Op::ALL.iter().filter(|op| op.runs_in(stage)) {
        let Operands::Typed(types) = op.operands() else { continue };
        if op.is(Properties::CONTROL | Properties::GUEST) {
            continue;
        }
        let operands = types.iter().map(|ty| ["p", "w", "l"][ty.size() as usize]);
        let (name, operands) = (op.name(), operands.collect::<Vec<_>>().join(", "));
        let results = match (op, op.output()) {
            (Op::LUDivRem, _) => vec![Size::B64; 2],
            (Op::UnpackHalves, _) => WORDS[..2].to_vec(),
            (_, Output::Several) => WORDS.to_vec(),
            (_, Output::Typed(ty)) => vec![ty.size()],
            (_, Output::Untyped(size)) => vec![size],
            _ => Vec::new(),
        };
        let suffixed =
            |all: &str| all.split(' ').map(|s| format!("{name}.{s} {operands}")).collect();
        let forms: Vec<String> = match op {
            // These have tests of their own.
            Op::Nop | Op::Param | Op::Input | Op::LoadOutput | Op::EndInterlock => continue,
            Op::BeginInterlock => vec!["begin_interlock/end_interlock".into()],
            Op::FCmp | Op::DCmp | Op::HCmp => {
                suffixed("lt eq le gt ne ge num nan ltu equ leu gtu neu geu")
            }
            Op::FRound | Op::DRound => suffixed("rn rm rp rz"),
            Op::Fence => vec!["fence".into(), "fence.device".into()],
            Op::Insert => vec!["insert w, x, 4, 8".into()],
            Op::HShuffle => vec!["hshuffle w, x, 3, 0".into()],
            Op::CbufRow => vec!["cbuf 1, 0xfff0".into()],
            Op::CbufWord => vec!["cbuf_word 2, w, x".into(), "cbuf_word 3, 5, 1".into()],
            Op::Interpolate => ["", ", w, x"].map(|at| format!("{name} varying[6]{at}")).to_vec(),
            Op::EmitVertex | Op::EndPrimitive | Op::QuadSwap | Op::QuadBroadcast => {
                vec![format!("{name} {operands} 1")]
            }
            _ => vec![format!("{name} {operands}")],
        };
        forms.iter().for_each(|form| text.add(&results, form));
    }
    text.whole()
}

pub fn every_operation() {
    Stage::ALL.iter().for_each(|&stage| valid_everywhere(&every_operation_in(stage)));
    // Without arithmetic on them, 64-bit integers are pairs.
    let mut text = Text::new(Stage::Compute, "");
    text.add(&[Size::B64], "select.b64 p, l, 0x123456789L");
    text.add(&[Size::Bool], "select.bool p, true, p");
    valid_everywhere(&text.whole());
}

pub fn the_newest_extensions() {
    for mut profile in hosts() {
        profile.features |= NEWEST;
        for stage in [Stage::Fragment, Stage::Compute] {
            let written = valid(&every_operation_in(stage), &profile);
            assert!(written.reflection.features.contains(NEWEST));
            assert_eq!(written.count(Spv::FmaKHR), 2);
        }
    }
}

pub fn every_port() {
    let mut unused = PortKind::ALL.to_vec();
    for &stage in Stage::ALL {
        let mut text = Text::new(stage, "");
        for &kind in PortKind::ALL {
            // Kinds that have locations each get one of their own.
            let first = if kind.count() >= 32 { 4 * (kind as u16 % 5) } else { 0 };
            for index in first..first + kind.count().min(4) {
                let port = kind.at(index as u8);
                let value = if kind.ty() == Ty::F32 { "1.0" } else { "w" };
                for vertex in ["", ", x"] {
                    let read = text.try_add(&WORDS[..1], &format!("input {port}{vertex}"));
                    let written = text.try_add(&[], &format!("output {port}, {value}{vertex}"));
                    text.try_add(&WORDS[..1], &format!("load_output {port}{vertex}"));
                    unused.retain(|&other| other != kind || !(read || written));
                }
            }
        }
        valid_everywhere(&text.whole());
        valid_everywhere(&format!(".specialized/{}", text.whole()));
    }
    assert_eq!(unused, []);
}

pub fn every_memory_access() {
    for flags in ["", ".coherent"] {
        let mut text = Text::new(Stage::Compute, flags);
        for place in ["buf0, w", "shared, w", "local, w", "scratch, w", "device, w, x"] {
            for &width in Width::ALL {
                let (name, words) = (width.name(), &WORDS[..width.words()]);
                let data = ", x".repeat(words.len());
                for volatile in ["", ".volatile"] {
                    text.try_add(&[], &format!("store.{name}{volatile} {place}{data}"));
                    if width >= Width::B32 {
                        text.try_add(words, &format!("load.{name}{volatile} {place}"));
                    }
                }
                for op in AtomicOp::ALL.iter().filter(|op| op.is_native()) {
                    let data = data.repeat(1 + usize::from(*op == AtomicOp::CompareExchange));
                    text.try_add(words, &format!("atomic.{}.{name} {place}{data}", op.name()));
                }
            }
        }
        assert!(text.names > 100);
        valid_everywhere(&text.whole());
    }
    let floats = ".buffer buf0, window(0)/a = load buf0, 0/b, c, _, _ = cbuf 0, 0/\
                  d = ffma a, b, c/store buf0, 0, d";
    let mut profile = host(SpirvVersion::V1_3);
    assert_eq!(valid(floats, &profile).count(Spv::Variable), 3);
    profile.quirks = Quirks::NO_DESCRIPTOR_ALIASING;
    assert_eq!(valid(floats, &profile).count(Spv::Variable), 2);
}

/// Adds every access that `tex0` allows, with each optional operand on its own.
fn add_image_accesses(text: &mut Text, shape: TextureType, target: &str) {
    let list = |item: &str, count: usize| vec![item; count].join(", ");
    let axes = list("x", shape.coordinates());
    let layered = shape.coordinates() + usize::from(shape.is_array());
    let sample = if shape.is_multisample() { "sample(x)" } else { "" };
    let mut options = ["", "bias(x)", "level(x)", "min_level(x)", "reference(x)", "offsets(w, x)"]
        .map(String::from)
        .to_vec();
    options.extend([
        "level(x), reference(x)".into(),
        format!("offsets({})", list("-1", shape.coordinates())),
        format!("offsets({})", list("3", 8)),
        format!("ddx({axes}), ddy({axes}), min_level(x), offsets({})", list("1", 2)),
        format!("ddx({axes}), ddy({axes})"),
    ]);
    options
        .retain(|option| sample.is_empty() || option.is_empty() || option.starts_with("offsets"));
    let coords = |count: usize| format!("coords({})", list("w", count));
    let texel = format!("{target}, {}, {sample}", coords(layered.min(3)));
    let reads = [
        format!("sample {target}, sampler(x), {}", coords(layered)),
        format!("sample {target}, {}", coords(layered)),
        format!("gather {target}, sampler(1), component(1), {}", coords(layered)),
        format!("gather {target}, component(1), {}", coords(layered)),
        format!("fetch {texel}"),
        format!("read {texel}"),
    ];
    for (read, option) in reads.iter().flat_map(|read| options.iter().map(move |o| (read, o))) {
        for words in [&WORDS[..1], &WORDS] {
            if text.try_add(words, &format!("image.{read}, {option}")) {
                let results = [words, &[Size::Bool]].concat();
                text.add(&results, &format!("image.{read}, {option}, sparse"));
            }
        }
    }
    let size = &WORDS[..shape.extents() + usize::from(shape.is_array())];
    let others = [
        (size, format!("image.size {target}")),
        (size, format!("image.size {target}, level(w)")),
        (&WORDS[..1], format!("image.levels {target}")),
        (&WORDS[..1], format!("image.samples {target}")),
        (&WORDS[..2], format!("image.lod {target}, {}", coords(shape.coordinates()))),
        (&[], format!("image_update.write {texel}, data(w, x, 0, 1)")),
        (&WORDS[..1], format!("image_update.atomic.smin {texel}, data(w)")),
        (&WORDS[..1], format!("image_update.atomic.compare_exchange {texel}, data(w, x)")),
    ];
    let accepted = others.iter().filter(|(results, access)| text.try_add(results, access)).count();
    assert_ne!(accepted, 0);
}

pub fn every_image_access() {
    for &shape in TextureType::ALL {
        for (kind, profile) in NumberKind::ALL.iter().zip(hosts()) {
            let format = ["r32f", "r32i", "r32ui"][*kind as usize];
            for (usage, format) in [("sampled", ""), ("storage", &format!("format({format})"))] {
                let texture = format!(".texture tex0, {usage}, {shape}, {kind}, one(0), {format}");
                let mut text = Text::new(Stage::Fragment, &texture);
                add_image_accesses(&mut text, shape, "tex0");
                valid(&text.whole(), &profile);
            }
        }
    }
    for format in ImageFormat::ALL {
        let texture = format!("storage, 1d, {}, one(0), format({format})", format.kind());
        let store = "image_update.write tex0, coords(0), data(0, 0, 0, 0)";
        valid(&format!(".texture tex0, {texture}/{store}"), &host(SpirvVersion::V1_6));
    }
}

pub fn every_kind_of_descriptor() {
    let textures = [
        ("sampled, 2d, float, array(4, c[2][0] stride(4)), compared", TextureType::D2),
        ("sampled, 2d, float, pool(64)", TextureType::D2),
        ("sampled, buffer, uint, pool(64)", TextureType::Buffer),
        ("storage, 2d, uint, choice(c[2][0], c[3][0]), format(r32ui)", TextureType::D2),
        ("storage, buffer, float, pool(8)", TextureType::Buffer),
    ];
    for (texture, shape) in textures {
        let mut text = Text::new(Stage::Fragment, &format!(".texture tex0, {texture}"));
        add_image_accesses(&mut text, shape, "tex0, index(w)");
        add_image_accesses(&mut text, shape, "tex0, index(1)");
        for (mut profile, indexes) in hosts().into_iter().zip([true, false, true]) {
            profile.features.set(Features::DESCRIPTOR_INDEXING, indexes);
            let differences = valid(&text.whole(), &profile).reflection.differences;
            assert_eq!(differences.contains(Differences::NON_UNIFORM_INDEX), !indexes);
        }
    }
}

pub fn every_interface() {
    let capture = |port: &str, stream: u8, offset: u8| {
        format!(
            ".feedback {port}, buffer({stream}), stream({stream}), offset({offset}), stride(32)/"
        )
    };
    let captures = [("varying[1]", 0), ("varying[1]", 4), ("position[2]", 8), ("layer", 12)];
    let captures = captures.map(|(port, offset)| capture(port, 0, offset)).concat();
    let outputs = "output varying[1], 1.0/output position[2], 1.0/output layer, 1";
    let modules = [
        format!(".stage vertex/{captures}{outputs}/output clip_distance[3], 1.0"),
        format!(
            ".stage geometry/.output_primitive points/{captures}{}{outputs}/emit_vertex 1",
            capture("varying[9]", 1, 0)
        ),
        ".stage geometry/.geometry_passthrough/.passthrough varying[2]/.passthrough position[0]/\
         a = input varying[2], 0/output layer, a"
            .into(),
        ".stage geometry/.input_primitive lines_adjacency/.max_vertices 9/emit_vertex 0".into(),
        ".stage tess_control/.coherent/output patch[0], 0/output varying[0], 0, 0/barrier".into(),
        ".stage tess_eval/.domain isolines/.spacing fractional_even/.clockwise".into(),
        ".stage fragment/.dual_source/.early_depth_test/output color[1], 0/output color[5], 0"
            .into(),
        ".stage fragment/kill".into(),
        ".specialized/store shared, 0, 0/store local, 0, 0".into(),
        ".denormals_32 flush/.denormals_64 preserve/a = u_to_d 1/b = d_to_u a/store local, 0, b"
            .into(),
        ".denormals_32 preserve".into(),
    ];
    modules.iter().for_each(|text| valid_everywhere(text));
}

pub fn routines() {
    let text = "a, _, b, _, c = call @9, 1, 2.5/perform @0/store local, a, b/d = fneg c/\
                e, f = call @3, d/store local, e, f/\
                routine @1, results(1)/unused = load local, 77/yield unused/end/\
                routine @3, results(2)/x = param/y = fneg x/yield y, 77/end/\
                routine @0, results(0)/store local, 1, 77/yield/end/\
                routine @9, results(5)/u = param/v = param/p = ult u, v/\
                if p/s, _ = call @3, u/end/t = phi s, v/yield t, u, v, 0, 77/end";
    for profile in hosts() {
        assert_eq!(valid(text, &profile).count(Spv::Function), 4);
    }
}
