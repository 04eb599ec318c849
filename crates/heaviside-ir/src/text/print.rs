//! Prints code. It is a debugging aid too, so it takes broken IR in its stride.

use std::fmt::{self, Display, Formatter};

use super::{COMPARISONS, FLOAT_FLAGS, ROUNDINGS, SIZES, image_op_name, print_header};
use crate::{
    Access, FloatMode, ImageAccess, ImageOp, ImageTarget, Inst, Level, Module, Op, Operands,
    Output, Port, Properties, Size, Space, Ty, Usage, Value,
};

/// Deeper regions are indented no further, which keeps the text's size linear.
const MAX_INDENT: usize = 40;
const COMMENT_COLUMN: usize = 56;

impl Display for Module {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Printer::new(self, None).fmt(f)
    }
}

impl Module {
    /// The text form without dead instructions, and with `_` for dead results.
    #[doc(hidden)]
    pub fn display_live<'a>(&'a self, usage: &'a Usage) -> impl Display + 'a {
        Printer::new(self, Some(usage))
    }

    /// One instruction as the whole text shows it.
    pub(crate) fn line_of(&self, value: Value) -> String {
        let printer = Printer::new(self, None);
        display_with(|f| printer.line(f, value, &self.function[value])).to_string()
    }
}

/// `fmt::from_fn`, which Rust has only since 1.93.
#[doc(hidden)]
pub fn display_with(write: impl Fn(&mut Formatter<'_>) -> fmt::Result) -> impl Display {
    struct With<F>(F);
    impl<F: Fn(&mut Formatter<'_>) -> fmt::Result> Display for With<F> {
        fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
            (self.0)(f)
        }
    }
    With(write)
}

struct Printer<'a> {
    module: &'a Module,
    usage: Option<&'a Usage>,
    /// The number in each value's name, or 0 if its definition is not printed.
    numbers: Vec<usize>,
}

impl Display for Printer<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        print_header::header(f, self.module)?;
        writeln!(f)?;
        let mut depth = 0usize;
        for (value, inst) in self.module.function.iter() {
            if matches!(inst.op, Op::Nop | Op::Const) || self.is_dead(value) {
                continue;
            }
            if inst.op == Op::Result && self.follows_parent(value, inst) {
                continue;
            }
            let divides = matches!(inst.op, Op::Else | Op::Case | Op::Continuing);
            if divides || inst.op == Op::End {
                depth = depth.saturating_sub(1);
            }
            let line = display_with(move |f| {
                write!(f, "{:1$}", "", 4 * depth.min(MAX_INDENT))?;
                self.line(f, value, inst)
            });
            match self.module.function.origins.of(value) {
                Some(origin) => writeln!(f, "{:COMMENT_COLUMN$} ; {origin}", line.to_string())?,
                None => writeln!(f, "{line}")?,
            }
            if divides || matches!(inst.op, Op::If | Op::Switch | Op::Loop | Op::Routine) {
                depth += 1;
            }
        }
        Ok(())
    }
}

impl<'a> Printer<'a> {
    fn new(module: &'a Module, usage: Option<&'a Usage>) -> Self {
        let mut printer = Self { module, usage, numbers: Vec::new() };
        let mut count = 0;
        let number = |(value, inst): (Value, &Inst)| {
            if inst.size().is_none() || inst.op == Op::Const || printer.is_dead(value) {
                return 0;
            }
            count += 1;
            count
        };
        printer.numbers = module.function.iter().map(number).collect();
        printer
    }

    fn inst(&self, value: Value) -> Option<&'a Inst> {
        self.module.function.insts().get(value.index())
    }

    fn is_dead(&self, value: Value) -> bool {
        let demand = self.usage.and_then(|usage| usage.demands.get(value.index()));
        demand.is_some_and(|demand| demand.is_empty())
    }

    fn follows_parent(&self, value: Value, result: &Inst) -> bool {
        let parent = result.args[0];
        parent.index() + 1 + usize::from(result.imm) == value.index()
            && self.inst(parent).is_some_and(|parent| parent.op.output() == Output::Several)
    }

    fn line(&self, f: &mut Formatter<'_>, value: Value, inst: &Inst) -> fmt::Result {
        let mut names = Vec::new();
        if inst.size().is_some() {
            names.push(self.name(value));
        }
        let results = (0..).map(|number| value.result(number));
        let results =
            results.take_while(|&next| self.inst(next).is_some_and(|next| next.op == Op::Result));
        if inst.op.output() == Output::Several {
            names.extend(
                results.map(
                    |result| {
                        if self.is_dead(result) { "_".into() } else { self.name(result) }
                    },
                ),
            );
        }
        if !names.is_empty() {
            write!(f, "{} = ", names.join(", "))?;
        }
        if !self.module.function.has_pooled_operands(inst) {
            return write!(f, "{} ?", inst.op.name());
        }
        f.write_str(&self.mnemonic(inst).join("."))?;
        let operands = self.operands(inst);
        if operands.is_empty() { Ok(()) } else { write!(f, " {}", operands.join(", ")) }
    }

    /// The operation's name and its suffixes.
    fn mnemonic(&self, inst: &Inst) -> Vec<&'static str> {
        let function = &self.module.function;
        let mut words = vec![inst.op.name()];
        match inst.op {
            Op::Case if function.list(inst).is_empty() => words[0] = "default",
            Op::FCmp | Op::DCmp | Op::HCmp => {
                words.push(COMPARISONS[usize::from(inst.comparison().bits())])
            }
            Op::Fence if inst.imm != 0 => words.push("device"),
            Op::Phi | Op::Select | Op::Result => match Size::from_mods(inst.mods) {
                Size::B32 => {}
                size => words.push(SIZES[size as usize]),
            },
            Op::Load | Op::Store | Op::Atomic => {
                let access = Access::of(inst);
                words.extend((inst.op == Op::Atomic).then_some(access.atomic.name()));
                words.push(access.width.name());
                words.extend(access.volatile.then_some("volatile"));
            }
            Op::Image | Op::ImageUpdate => {
                let op = function.image(inst).op;
                words.push(image_op_name(op));
                if let ImageOp::Atomic(atomic) = op {
                    words.push(atomic.name());
                }
            }
            _ => {}
        }
        if inst.op.is(Properties::FLOAT) {
            let mode = inst.float_mode();
            if mode.has(FloatMode::ROUNDING) {
                words.push(ROUNDINGS[mode.rounding() as usize]);
            }
            words.extend(FLOAT_FLAGS.iter().filter(|flag| mode.has(flag.0)).map(|flag| flag.1));
        }
        words
    }

    fn operands(&self, inst: &Inst) -> Vec<String> {
        let function = &self.module.function;
        let mut texts = match inst.op {
            Op::Case => function.case_numbers(inst).map(|number| integer(number.into())).collect(),
            Op::CbufRow => vec![inst.mods.to_string(), format!("{:#x}", u32::from(inst.imm) * 16)],
            Op::CbufWord => vec![inst.mods.to_string()],
            Op::Routine => vec![format!("@{}", inst.imm), format!("results({})", inst.mods)],
            Op::Call | Op::Perform => vec![format!("@{}", inst.imm)],
            Op::Input | Op::Interpolate | Op::LoadOutput | Op::Output => {
                vec![Port::of(inst).to_string()]
            }
            Op::Load | Op::Store | Op::Atomic => match Access::of(inst) {
                Access { space: Space::Storage, buffer, .. } => vec![format!("buf{}", buffer.0)],
                Access { space: Space::Array, buffer, .. } => vec![format!("array{}", buffer.0)],
                Access { space, .. } => vec![space.name().into()],
            },
            _ => Vec::new(),
        };
        match inst.op.operands() {
            Operands::Literal => {}
            Operands::Image => texts = self.image(function.image(inst)),
            Operands::List => {
                let ty = (inst.op != Op::Phi).then_some(Ty::I32);
                texts.extend(function.list(inst).iter().map(|&value| self.operand(value, ty)));
            }
            Operands::Typed(_) | Operands::Special(_) => {
                let count = inst.args.iter().rposition(|arg| arg.present().is_some());
                let args = inst.args.iter().take(count.map_or(0, |last| last + 1));
                texts.extend(args.enumerate().map(|(n, &arg)| self.operand(arg, arg_ty(inst, n))));
            }
        }
        match inst.op {
            Op::CbufWord if inst.imm != 0 => texts.push(integer(inst.imm.into())),
            Op::Insert | Op::HShuffle => {
                texts.extend([inst.mods.to_string(), inst.imm.to_string()])
            }
            Op::Result | Op::EmitVertex | Op::EndPrimitive | Op::QuadSwap | Op::QuadBroadcast => {
                texts.push(inst.imm.to_string());
            }
            _ => {}
        }
        texts
    }

    fn image(&self, access: &ImageAccess) -> Vec<String> {
        let group = |name: &str, values: &[Value], ty: Option<Ty>| {
            let values = values.iter().filter_map(|value| value.present());
            let texts: Vec<_> = values.map(|value| self.operand(value, ty)).collect();
            (!texts.is_empty()).then(|| format!("{name}({})", texts.join(", ")))
        };
        let flag = |name: &str, on: bool| on.then(|| name.to_string());
        let (int, float) = (Some(Ty::I32), Some(Ty::F32));
        let place = if access.op.is_filtered() { float } else { int };
        let mut parts = match access.target {
            ImageTarget::Guest { handle, expected, raw, clamp } => vec![
                group("handle", &[handle], int),
                expected.map(|expected| format!("expected({expected})")),
                raw.map(|raw| format!("raw({})", raw.width.name())),
                flag("in_bytes", raw.is_some_and(|raw| raw.in_bytes)),
                flag("clamp", clamp),
            ],
            ImageTarget::Bound { texture, kind, index, sampler } => {
                let declared = self.module.textures.get(usize::from(texture.0));
                vec![
                    Some(format!("tex{}", texture.0)),
                    flag(&format!("kind({kind})"), declared.is_none_or(|own| own.kind != kind)),
                    group("index", index.as_slice(), int),
                    group("sampler", sampler.as_slice(), int),
                ]
            }
        };
        if let ImageOp::Gather(component) = access.op {
            parts.push(Some(format!("component({component})")));
        }
        parts.push(group("coords", &access.coords, place));
        match access.level {
            Level::Implicit => {}
            Level::Bias(bias) => parts.push(group("bias", &[bias], place)),
            Level::Explicit(level) => parts.push(group("level", &[level], place)),
            Level::Gradients(x, y) => {
                parts.extend([group("ddx", &x, float), group("ddy", &y, float)]);
            }
        }
        parts.extend([
            group("min_level", access.min_level.as_slice(), float),
            group("reference", access.reference.as_slice(), float),
            group("sample", access.sample.as_slice(), int),
            group("offsets", &access.offsets, int),
            group("data", &access.data, None),
            flag("sparse", access.sparse),
        ]);
        parts.into_iter().flatten().collect()
    }

    /// An operand that is read as `ty`, or only moved.
    fn operand(&self, value: Value, ty: Option<Ty>) -> String {
        let constant = self.inst(value).and_then(|inst| inst.size().zip(inst.constant_bits()));
        match constant {
            None => self.name(value),
            Some((Size::Bool, bits)) => (bits != 0).to_string(),
            Some((Size::B32, bits)) => {
                let float = f32::from_bits(bits as u32);
                if shows_as_float(float.into(), ty) { format!("{float:?}") } else { integer(bits) }
            }
            Some((Size::B64, bits)) => {
                let float = f64::from_bits(bits);
                if shows_as_float(float, ty) { format!("{float:?}L") } else { integer(bits) + "L" }
            }
        }
    }

    fn name(&self, value: Value) -> String {
        match self.numbers.get(value.index()) {
            _ if value == Value::NONE => "none".into(),
            Some(&number) if number != 0 => format!("v{number}"),
            _ => format!("?{}", value.index()),
        }
    }
}

/// Bits that are only moved are shown as a float if they make one of an everyday size.
fn shows_as_float(float: f64, ty: Option<Ty>) -> bool {
    match ty {
        Some(ty) => ty.is_float() && float.is_finite(),
        None => (1e-6..1e9).contains(&float.abs()),
    }
}

fn integer(bits: u64) -> String {
    if bits <= 64 { bits.to_string() } else { format!("{bits:#x}") }
}

fn arg_ty(inst: &Inst, place: usize) -> Option<Ty> {
    match (inst.op, inst.op.operands()) {
        (Op::Output, _) if place == 0 => Some(Port::of(inst).kind.ty()),
        (_, Operands::Typed(types)) => types.get(place).copied(),
        _ => None,
    }
}
