//! What each quirk changes in a module. A quirk without a row here fails the first test.

use heaviside::{HostProfile, Options, Precision, Quirks, Shader, Translator};
use heaviside_isa::header::{Header, ShaderType};
use heaviside_tests::{Outcome, build, spirv_val, trial, trials};
use heaviside_vulkan::translate;
use libtest_mimic::Trial;
use spirv::{Decoration, ExecutionMode, GlslStd450Op as Glsl, ImageOperands, Op};

use crate::words::Words;

/// A program, and something in its module that the quirk changes from one number to another.
struct Effect {
    quirk: Quirks,
    source: Source,
    measure: fn(&Words) -> usize,
    from_to: [usize; 2],
}

enum Source {
    /// Statements of a fragment stage that make the word `r` from the words `a` to `d`.
    Ir(&'static str),
    /// The statements of a vertex stage, at fast precision.
    FastVertex(&'static str),
    /// Guest code that leaves a colour in R0.
    Fragment(String),
}

const GATHER: &str = "MOV R4, c[0x3][0x0]; MOV R5, c[0x3][0x4]; MOV R6, c[0x3][0x8]";

fn effects() -> Vec<Effect> {
    use Source::{Fragment, Ir};
    let effect = |quirk, source, measure, from_to| Effect { quirk, source, measure, from_to };
    let nested = (0..20).map(|level| {
        format!("ISETP.EQ.AND P0, PT, RZ, c[0x3][{:#x}], PT; @P0 BRA out{level}; TEX R0, R0, RZ, 0x8, 1D, 0x1;", 4 * level)
    });
    let closing = (0..20).rev().map(|level| format!("out{level}: MUFU.SIN R0, R0;"));
    vec![
        effect(
            Quirks::SUM_OF_HALVES,
            Ir("high = shl a, 16; low = ushr b, 16; r = iadd high, low"),
            |words| words.count(Op::IAdd),
            [1, 0],
        ),
        effect(
            Quirks::UNBOUNDED_UNIFORM_READS,
            Fragment("MOV R1, c[0x3][0x0]; LDC R0, c[0x4][R1]".into()),
            |words| words.count(Op::ULessThan),
            [0, 1],
        ),
        effect(
            Quirks::LATE_DEMOTE,
            Fragment("ISETP.EQ.AND P0, PT, RZ, c[0x3][0x0], PT; @P0 KIL; TEX R0, R0, RZ, 0x8, 1D, 0x1".into()),
            |words| {
                let discards = [Op::DemoteToHelperInvocation, Op::Kill, Op::TerminateInvocation];
                let earlier = words.ops().take_while(|op| !discards.contains(op));
                earlier.filter(|&op| op == Op::ImageSampleImplicitLod).count()
            },
            [0, 1],
        ),
        effect(
            Quirks::GATHER_ROUNDING,
            Fragment(format!("{GATHER}; TLD4.R PT, R0, R4, RZ, 0x8, 2D, 0x1")),
            |words| words.count_with(Op::Constant, 2, (1f32 / 512.0).to_bits()),
            [0, 1],
        ),
        effect(Quirks::BROKEN_CLAMP, Ir("r = fsat a"), |words| words.extended(Glsl::NClamp), [1, 0]),
        effect(
            Quirks::FRONT_FACING_AS_FLOAT,
            Fragment("IPA.CONSTANT R0, a[0x3fc]".into()),
            |words| words.count(Op::ConvertFToS),
            [0, 1],
        ),
        effect(
            Quirks::NO_DESCRIPTOR_ALIASING,
            Ir("x, y = load.b64 buf0, a; r = iadd x, y"),
            |words| words.count_with(Op::Decorate, 1, Decoration::Binding as u32),
            [3, 2],
        ),
        effect(
            Quirks::NO_DYNAMIC_COMPONENTS,
            Fragment("MOV R1, c[0x3][0x0]; LDC R0, c[0x4][R1]".into()),
            |words| words.count(Op::Select),
            [0, 3],
        ),
        effect(
            Quirks::NO_FOUR_OFFSET_GATHER,
            Fragment(format!(
                "{GATHER}; MOV32I R6, 0x10000; MOV32I R7, 0x1030102; TLD4.R.PTP PT, R0, R4, R6, 0x8, 2D, 0xf
                FADD R0, R0, R1; FADD R0, R0, R2; FADD R0, R0, R3"
            )),
            |words| words.count_with(Op::ImageGather, 5, ImageOperands::CONST_OFFSET.bits()),
            [0, 4],
        ),
        effect(
            Quirks::STRICT_SIGNEDNESS,
            Ir("r = sextract a, 3, 5"),
            |words| {
                let signed = words.operands(Op::TypeInt).find(|it| it[1..] == [32, 1]);
                signed.map_or(0, |it| words.count_with(Op::BitFieldSExtract, 0, it[0]))
            },
            [0, 1],
        ),
        effect(
            Quirks::SHALLOW_NESTING,
            Fragment(nested.chain(closing).collect::<String>() + "NOP"),
            |words| usize::from(words.deepest_selection() > 10),
            [1, 0],
        ),
        effect(
            Quirks::BROKEN_FLOAT_CONTROLS,
            Ir("r = fadd.ftz a, b"),
            |words| words.count_with(Op::ExecutionMode, 1, ExecutionMode::DenormFlushToZero as u32),
            [1, 0],
        ),
        effect(
            Quirks::BROKEN_ROUND_EVEN_64,
            Ir("x = pack a, b; y = dround x; z = dround.rz y; r, _ = unpack z"),
            |words| words.extended(Glsl::RoundEven) + words.extended(Glsl::Trunc),
            [2, 0],
        ),
        effect(
            Quirks::PHIS_AFTER_LOOPS,
            Ir("loop; x = load.b32 buf0, a; e = ult x, b; if e; break; end; continuing; end; r = phi x"),
            |words| words.operands(Op::Phi).filter(|it| it.len() == 6 && it[2] != it[4]).count(),
            [0, 1],
        ),
        effect(
            Quirks::VECTOR_VARYINGS,
            Ir("r = interpolate varying[2]"),
            |words| words.count_with(Op::Decorate, 1, Decoration::Component as u32),
            [1, 0],
        ),
        effect(
            Quirks::SLOW_EXTENDED_PRODUCT,
            Ir("x = umulhi a, b; r = smulhi x, c"),
            |words| words.count(Op::UMulExtended) + words.count(Op::SMulExtended),
            [2, 0],
        ),
        effect(
            Quirks::SLOW_NO_CONTRACTION,
            Source::FastVertex("x = input varying[0]; y = fmul x, x; output position[0], y"),
            |words| words.count_with(Op::Decorate, 1, Decoration::NoContraction as u32),
            [1, 0],
        ),
    ]
}

pub fn trials() -> Vec<Trial> {
    let named = effects().into_iter().map(|effect| {
        let name = effect.quirk.iter_names().map(|(name, _)| name).collect::<String>();
        trial(format!("quirk::{}", name.to_lowercase()), move || effect.check())
    });
    trials![
        every_quirk_has_an_effect_that_is_tested,
        drivers_get_their_own_quirks,
        isolines_are_refused_where_there_are_none
    ]
    .into_iter()
    .chain(named)
    .collect()
}

fn every_quirk_has_an_effect_that_is_tested() -> Outcome {
    let tested: Quirks = effects().iter().map(|effect| effect.quirk).collect();
    assert_eq!(Quirks::all() - tested, Quirks::NO_ISOLINES, "only that one leaves no module");
    Ok(())
}

fn isolines_are_refused_where_there_are_none() -> Outcome {
    let mut translator = Translator::new(HostProfile::moltenvk(), Options::default());
    for (domain, fits) in [("quads", true), ("isolines", false)] {
        let module =
            format!(".stage tess_eval\n.domain {domain}\noutput position[0], 1.0").parse()?;
        let refusal = translator.compile_ir(&module).err().map(|error| error.kind());
        assert_eq!(refusal, (!fits).then_some(heaviside::ErrorKind::Unsupported));
    }
    Ok(())
}

fn drivers_get_their_own_quirks() -> Outcome {
    use ash::vk::DriverId;
    use heaviside::Features;
    use heaviside_vulkan::{broken_features, driver_quirks};
    let (nvidia, qualcomm) = (DriverId::NVIDIA_PROPRIETARY, DriverId::QUALCOMM_PROPRIETARY);
    assert!(!driver_quirks(nvidia).contains(Quirks::BROKEN_FLOAT_CONTROLS));
    assert_eq!(broken_features(nvidia), Features::FLOAT16);

    let mut profile = with_denormal_modes();
    profile.features = Features::all() - broken_features(qualcomm);
    profile.quirks = driver_quirks(qualcomm);
    assert!(!profile.has(Features::SCALED_VERTEX_FORMATS));
    let body = "x = pack a, b; y = ladd x, x; e, f = unpack y; r = fadd.ftz e, f";
    let shader = Source::Ir(body).translate(profile)?;
    assert_eq!(Words::of(&shader).capabilities(), [spirv::Capability::Shader]);
    Ok(())
}

fn with_denormal_modes() -> HostProfile {
    let mut profile = HostProfile::desktop();
    profile.denormals = heaviside::DenormalControl::all();
    profile
}

impl Effect {
    fn check(&self) -> Outcome {
        assert_ne!(self.from_to[0], self.from_to[1]);
        for (quirks, expected) in [Quirks::empty(), self.quirk].into_iter().zip(self.from_to) {
            let mut profile = with_denormal_modes();
            profile.quirks = quirks;
            let shader = self.source.translate(profile)?;
            spirv_val(&shader)?;
            assert_eq!((self.measure)(&Words::of(&shader)), expected, "with {quirks:?}");
        }
        Ok(())
    }
}

impl Source {
    fn translate(&self, profile: HostProfile) -> Outcome<Shader> {
        let mut options = Options::default();
        if matches!(self, Self::FastVertex(_)) {
            options.precision = Precision::Fast;
        }
        let mut translator = Translator::new(profile, options);
        match self {
            Self::FastVertex(body) => {
                let text = format!(".stage vertex;{body}").replace(';', "\n");
                Ok(translator.compile_ir(&text.parse()?)?)
            }
            Self::Ir(body) => {
                let body = body.replace(';', "\n");
                let text = format!(
                    ".stage fragment\n.buffer buf0, window(0)\na, b, c, d = cbuf 3, 0\n{body}\nstore.b32 buf0, 0, r"
                );
                Ok(translator.compile_ir(&text.parse()?)?)
            }
            Self::Fragment(code) => {
                let header = Header::builder(ShaderType::Fragment).inputs(0x3fc..0x400);
                let header = header.color_mask(1).build();
                let program = build::program(Some(header), &format!("{code}; EXIT"));
                Ok(translate(&mut translator, &build::draw(vec![program]))?.remove(0))
            }
        }
    }
}
