//! When the pass runs, which modes a module requests, and which differences it reports.

use std::fmt::Display;

use heaviside::{
    DenormalControl, Differences, Features, HostProfile, Observer, Options, Phase, Precision,
    Quirks, Shader, Translator,
};
use heaviside_tests::{Outcome, spirv_val, trials};
use libtest_mimic::Trial;

const DENORM_PRESERVE: u32 = 4459;
const DENORM_FLUSH_TO_ZERO: u32 = 4460;

pub fn all() -> Vec<Trial> {
    trials![
        what_the_host_has_is_not_lowered,
        the_majority_chooses_the_denormal_mode,
        differences_follow_the_operations,
        a_chain_flushes_each_value_once,
        a_chain_of_narrowed_doubles_stays_in_singles,
        a_sum_of_halves_becomes_an_or_only_under_its_quirk,
        a_wide_select_is_split_without_longs,
    ]
    .into()
}

struct Compiled {
    shader: Shader,
    /// The IR after the pass, if it ran.
    lowered: Option<String>,
}

struct Watcher(Option<String>);

impl Observer for Watcher {
    fn phase_ended(&mut self, phase: Phase, ir: Option<&dyn Display>) {
        if phase == Phase::Lower || (phase == Phase::Liveness && self.0.is_some()) {
            self.0 = ir.map(ToString::to_string).or(self.0.take());
        }
    }
}

impl Compiled {
    /// Compiles statements that make the word `r` from the words `a` to `d`, or the longs `x` and `y`.
    fn new(body: &str, profile: &HostProfile, precision: Precision) -> Outcome<Self> {
        let text = format!(
            ".buffer buf0, descriptor(c[0x0][0x310])\na, b, c, d = cbuf 3, 0\nx = pack a, b
            y = pack c, d\n{}\nstore.b32 buf0, 0, r",
            body.replace(';', "\n")
        );
        let (mut options, mut watcher) = (Options::default(), Watcher(None));
        options.precision = precision;
        let mut translator = Translator::new(profile.clone(), options);
        let shader = translator.compile_ir_observed(&text.parse()?, &mut watcher)?;
        Ok(Self { shader, lowered: watcher.0 })
    }

    fn count(&self, text: &str) -> usize {
        self.lowered.as_deref().expect("the pass runs").matches(text).count()
    }

    /// The execution mode that it requests for 32-bit denormals.
    fn mode(&self) -> Option<u32> {
        let mut pairs = self.shader.spirv().windows(2);
        pairs.find(|it| matches!(it, [DENORM_PRESERVE | DENORM_FLUSH_TO_ZERO, 32])).map(|it| it[0])
    }
}

/// A desktop host that has every denormal mode, and keeps specials in every instruction.
fn capable() -> HostProfile {
    let mut profile = HostProfile::desktop();
    profile.denormals = DenormalControl::all();
    profile.features |= Features::FLOAT_CONTROLS2;
    profile
}

fn native(body: &str, profile: &HostProfile) -> Outcome<Compiled> {
    Compiled::new(body, profile, Precision::Native)
}

fn what_the_host_has_is_not_lowered() -> Outcome {
    let (desktop, baseline) = (capable(), HostProfile::baseline());
    let common = "p = ffma.ftz a, b, c; q = fmax.ftz p, d; s = fround.rm.ftz q; r = fsat.ftz s";
    let untouched = [
        (common, &desktop, Precision::Native),
        (common, &baseline, Precision::Native),
        ("dead = fadd.rz a, b; r = fadd a, b", &desktop, Precision::Native),
        ("p = dfma x, y, y; q = ludiv p, y; r, _ = unpack q", &desktop, Precision::Native),
        ("p = fmul a, b; r = fadd p, c", &desktop, Precision::Exact),
        ("p = ffma.host a, b, c; r = fmul.host p, c", &baseline, Precision::Exact),
    ];
    for (body, profile, precision) in untouched {
        assert_eq!(Compiled::new(body, profile, precision)?.lowered, None, "{body}");
    }
    assert_eq!(native("r = fadd.rz a, b", &desktop)?.count("call"), 1);
    Ok(())
}

fn the_majority_chooses_the_denormal_mode() -> Outcome {
    let mut profile = capable();
    let mostly_flushing = "p = fadd.ftz a, b; q = fmul.ftz p, c; r = fadd q, d";
    let choices = [
        (mostly_flushing, Some(DENORM_FLUSH_TO_ZERO)),
        ("p = fadd.ftz a, b; q = fmul p, c; r = fadd q, d", Some(DENORM_PRESERVE)),
        ("p = fadd.ftz a, b; q = fmul.host p, c; r = fadd.host q, d", Some(DENORM_FLUSH_TO_ZERO)),
        ("r = fadd.host a, b", None),
        ("r = iadd a, b", None),
    ];
    for (body, mode) in choices {
        assert_eq!(native(body, &profile)?.mode(), mode, "{body}");
    }
    profile.features -= Features::FLOAT_CONTROLS2;
    let exact = Compiled::new(mostly_flushing, &profile, Precision::Exact)?;
    spirv_val(&exact.shader)?;
    assert_eq!(exact.mode(), Some(DENORM_PRESERVE));
    profile.denormals = DenormalControl::PRESERVE_32;
    assert_eq!(native(mostly_flushing, &profile)?.mode(), None);
    (profile.denormals, profile.quirks) = (DenormalControl::all(), Quirks::BROKEN_FLOAT_CONTROLS);
    assert_eq!(native(mostly_flushing, &profile)?.mode(), None);
    Ok(())
}

fn differences_follow_the_operations() -> Outcome {
    use Differences as D;
    let (desktop, baseline) = (capable(), HostProfile::baseline());
    let mut fusing = desktop.clone();
    fusing.features |= Features::FUSED_FMA;
    let reports = [
        ("r = fadd.ftz a, b", &desktop, D::empty()),
        ("r = fadd.ftz a, b", &baseline, D::DENORMALS),
        ("p = fadd.ftz a, b; r = fadd p, c", &desktop, D::DENORMALS),
        ("r = ffma.ftz a, b, c", &desktop, D::UNFUSED_FMA),
        ("r = ffma.ftz a, b, c", &fusing, D::empty()),
        ("r = fmax.ftz a, 0.0", &desktop, D::ZERO_ORDER),
        ("r = fmin.ftz a, b", &desktop, D::ZERO_ORDER),
        ("r = fsat.ftz a", &desktop, D::ZERO_ORDER),
        ("p = dmin x, y; r, _ = unpack p", &desktop, D::ZERO_ORDER),
        ("r = fmax.ftz a, 2.0", &desktop, D::empty()),
        ("r = fmax.ftz a, 2.0", &baseline, D::DENORMALS | D::SPECIAL_FLOATS),
        ("r = fsin.ftz a", &desktop, D::TRANSCENDENTALS),
        ("r = pack_halves a, b", &desktop, D::HALF_ROUNDING | D::DENORMALS),
        ("p = dadd x, y; r, _ = unpack p", &desktop, D::empty()),
        ("p = dadd x, y; r, _ = unpack p", &baseline, D::NARROW_DOUBLES),
        ("p = dmin x, y; r, _ = unpack p", &baseline, D::empty()),
    ];
    for (body, profile, differences) in reports {
        assert_eq!(native(body, profile)?.shader.reflection().differences, differences, "{body}");
        let exact = Compiled::new(body, profile, Precision::Exact)?.shader.reflection().differences;
        assert_eq!(exact, differences & (D::TRANSCENDENTALS | D::NARROW_DOUBLES), "{body}");
    }
    Ok(())
}

fn a_chain_flushes_each_value_once() -> Outcome {
    let body =
        "i = s_to_f b; p = fadd.ftz a, i; n = fneg p; q = fadd.ftz n, a; r = fadd.ftz q, 2.0";
    let compiled = Compiled::new(body, &HostProfile::baseline(), Precision::Exact)?;
    assert_eq!(compiled.count("select"), 4, "`a` and the three sums");
    Ok(())
}

fn a_chain_of_narrowed_doubles_stays_in_singles() -> Outcome {
    let compiled =
        native("p = dadd x, y; q = dmul p, p; r, _ = unpack q", &HostProfile::baseline())?;
    assert_eq!(compiled.count("call"), 3, "two operands and one result");
    Ok(())
}

fn a_sum_of_halves_becomes_an_or_only_under_its_quirk() -> Outcome {
    let mut profile = capable();
    let sum = |shift: u32| format!("high = shl a, 16; low = ushr b, {shift}; r = iadd high, low");
    assert_eq!(native(&sum(16), &profile)?.lowered, None);
    profile.quirks = Quirks::SUM_OF_HALVES;
    let compiled = native(&sum(16), &profile)?;
    assert_eq!((compiled.count("ior"), compiled.count("iadd")), (1, 0));
    assert_eq!(native(&sum(15), &profile)?.lowered, None, "this sum can carry");
    Ok(())
}

fn a_wide_select_is_split_without_longs() -> Outcome {
    let body = "p = ult a, c; q = select.b64 p, x, y; low, high = unpack q; r = ixor low, high";
    assert_eq!(native(body, &capable())?.lowered, None);
    let compiled = native(body, &HostProfile::baseline())?;
    assert_eq!((compiled.count("select"), compiled.count("b64")), (2, 0));
    Ok(())
}
