//! Parses the text form, one line at a time. It checks the syntax; [`verify`](crate::verify) does
//! the rest.

use std::collections::HashMap;
use std::str::FromStr;

use arrayvec::ArrayVec;
use heaviside_types::{NumberKind, TextureType};

use super::tokens::{Parsed, Tokens, named, unsigned};
use super::{COMPARISONS, FLOAT_FLAGS, ROUNDINGS, SIZES, image_op_name, parse_header};
use crate::{
    Access, AtomicOp, BufferId, ImageAccess, ImageOp, ImageTarget, Inst, Level, Module, Op,
    Operands, Output, Properties, RawTexel, Size, Space, TextureId, Value, Width,
};

/// Text that is not a module.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {reason}")]
pub struct ParseError {
    line: usize,
    reason: String,
}

impl ParseError {
    /// The line at fault, counted from 1.
    pub fn line(&self) -> usize {
        self.line
    }
}

impl FromStr for Module {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let mut parser = Parser::default();
        let constants = parser.module.function.iter().filter(|(_, inst)| inst.op == Op::Const);
        parser.constants = constants.map(|(value, &inst)| (inst, value)).collect();
        let lines = text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r'));
        for (line, text) in (1..).zip(lines) {
            parser.line = line;
            let code = text.split(';').next().unwrap_or(text);
            parser.parse_line(code).map_err(|reason| ParseError { line, reason })?;
        }
        for (line, phi, name) in parser.back_edges {
            let operand = parser.names.get(name).ok_or_else(|| undefined(name));
            let operand = operand.map_err(|reason| ParseError { line, reason })?;
            parser.module.function.set_back_edge(phi, *operand);
        }
        Ok(parser.module)
    }
}

#[derive(Default)]
struct Parser<'a> {
    module: Module,
    names: HashMap<&'a str, Value>,
    constants: HashMap<Inst, Value>,
    /// The phis whose second operand was not defined yet, with their lines.
    back_edges: Vec<(usize, Value, &'a str)>,
    line: usize,
}

fn undefined(name: &str) -> String {
    format!("`{name}` is neither a literal nor a value that is defined before")
}

/// The size and the bits of a literal.
fn literal(text: &str) -> Option<(Size, u64)> {
    if let Ok(truth) = text.parse::<bool>() {
        return Some((Size::Bool, truth.into()));
    }
    let (text, wide) = text.strip_suffix('L').map_or((text, false), |text| (text, true));
    let (digits, negative) = text.strip_prefix('-').map_or((text, false), |text| (text, true));
    if !digits.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let (size, mask) = if wide { (Size::B64, u64::MAX) } else { (Size::B32, u32::MAX.into()) };
    let bits = match unsigned(digits) {
        Some(number) if negative => {
            (number <= mask / 2 + 1).then(|| number.wrapping_neg() & mask)?
        }
        Some(number) => (number <= mask).then_some(number)?,
        None if !digits.contains(['.', 'e']) => return None,
        None if wide => text.parse::<f64>().ok()?.to_bits(),
        None => text.parse::<f32>().ok()?.to_bits().into(),
    };
    Some((size, bits))
}

/// The suffixes of a mnemonic that are not yet understood.
struct Suffixes<'a>(Vec<&'a str>);

impl Suffixes<'_> {
    fn take<T>(&mut self, parse: impl Fn(&str) -> Option<T>) -> Option<T> {
        let place = self.0.iter().position(|suffix| parse(suffix).is_some())?;
        parse(self.0.remove(place))
    }

    /// The place in `names` of the one that is there.
    fn among(&mut self, names: &[&str]) -> Option<u8> {
        self.take(|suffix| names.iter().position(|&name| name == suffix)).map(|place| place as u8)
    }

    fn has(&mut self, name: &str) -> bool {
        self.among(&[name]).is_some()
    }

    fn atomic(&mut self) -> Parsed<AtomicOp> {
        let op = self.take(|suffix| named(AtomicOp::ALL, AtomicOp::name, suffix));
        op.ok_or_else(|| "an atomic needs an operation".into())
    }
}

impl<'a> Parser<'a> {
    fn parse_line(&mut self, text: &'a str) -> Parsed<()> {
        let (names, text) = text.split_once('=').unwrap_or(("", text));
        let names = Tokens::new(names).list(|names| names.take("a name", Some))?;
        let line = &mut Tokens::new(text);
        if names.is_empty() && line.peek().is_none() {
            return Ok(());
        }
        let mnemonic = line.take("an operation", Some)?;
        match mnemonic.strip_prefix('.') {
            Some(name) if names.is_empty() => {
                parse_header::directive(&mut self.module, name, line)?
            }
            _ => self.instruction(&names, mnemonic, line)?,
        }
        line.finish()
    }

    fn instruction(
        &mut self,
        names: &[&'a str],
        mnemonic: &str,
        line: &mut Tokens<'a>,
    ) -> Parsed<()> {
        let mut suffixes = Suffixes(mnemonic.split('.').collect());
        let op = match suffixes.0.remove(0) {
            "default" => Some(Op::Case),
            "case" if line.peek().is_none() => return Err("a case needs a number".into()),
            name => named(Op::ALL, Op::name, name),
        };
        let op = op.filter(|op| !matches!(op, Op::Nop | Op::Const | Op::Result));
        let op = op.ok_or_else(|| format!("unknown operation `{mnemonic}`"))?;
        let inst = modifiers(op, names.len(), &mut suffixes, line)?;
        let mut forward = None;
        let inst = self.operands(inst, &mut suffixes, line, &mut forward)?;
        if let Some(suffix) = suffixes.0.first() {
            return Err(format!("`{}` takes no `.{suffix}`", op.name()));
        }

        let function = &mut self.module.function;
        let results = 0..function.result_count(&inst);
        let sizes: Vec<_> = results.map(|number| function.result_size(&inst, number)).collect();
        let count = sizes.len() + usize::from(inst.size().is_some());
        if names.len() != count {
            return Err(format!("the operation defines {count} values, not {}", names.len()));
        }
        let value = function.push_with_results(inst, &sizes);
        self.back_edges.extend(forward.map(|name| (self.line, value, name)));
        let first = value.index() + usize::from(op.output() == Output::Several);
        for (index, &name) in (first..).zip(names).filter(|(_, name)| **name != "_") {
            if literal(name).is_some() || name == "none" {
                return Err(format!("`{name}` cannot name a value"));
            }
            if self.names.insert(name, Value::new(index)).is_some() {
                return Err(format!("`{name}` is defined twice"));
            }
        }
        Ok(())
    }

    fn lookup(&mut self, text: &str) -> Option<Value> {
        let Some((size, bits)) = literal(text) else {
            return if text == "none" { Some(Value::NONE) } else { self.names.get(text).copied() };
        };
        let inst = Inst::constant(size, bits);
        Some(*self.constants.entry(inst).or_insert_with(|| self.module.function.push(inst)))
    }

    fn value(&mut self, line: &mut Tokens<'a>) -> Parsed<Value> {
        let text = line.take("an operand", Some)?;
        self.lookup(text).ok_or_else(|| undefined(text))
    }

    /// Parses what follows the modifiers. A phi's second operand may be left in `forward`.
    fn operands(
        &mut self,
        mut inst: Inst,
        suffixes: &mut Suffixes<'_>,
        line: &mut Tokens<'a>,
        forward: &mut Option<&'a str>,
    ) -> Parsed<Inst> {
        let count = match inst.op.operands() {
            Operands::Literal => {
                let numbers = line.list(Tokens::number::<u32>)?.into_iter();
                let numbers = numbers.map(|number| Value::new(number as usize));
                return Ok(self.module.function.with_list(inst, numbers));
            }
            Operands::List => {
                let mut list = Vec::new();
                for text in line.list(|line| line.take("an operand", Some))? {
                    let known = self.lookup(text);
                    if known.is_none() && inst.op == Op::Phi && list.len() == 1 {
                        *forward = Some(text);
                        list.push(Value::NONE);
                    } else {
                        list.push(known.ok_or_else(|| undefined(text))?);
                    }
                }
                return Ok(self.module.function.with_list(inst, list));
            }
            Operands::Image => {
                let access = self.image(suffixes, line)?;
                return Ok(self.module.function.with_image(inst, access));
            }
            Operands::Typed(types) => types.len(),
            Operands::Special(count) => count.into(),
        };
        for operand in &mut inst.args[..count] {
            if line.peek().is_some() {
                *operand = self.value(line)?;
            }
        }
        Ok(match inst.op {
            Op::CbufWord if line.peek().is_some() => inst.with_imm(line.number()?),
            Op::Insert | Op::HShuffle => inst.with_mods(line.number()?).with_imm(line.number()?),
            Op::EmitVertex | Op::EndPrimitive | Op::QuadSwap | Op::QuadBroadcast => {
                inst.with_imm(line.number()?)
            }
            _ => inst,
        })
    }

    /// Up to `N` values in parentheses, if `name` comes next.
    fn group<const N: usize>(
        &mut self,
        line: &mut Tokens<'a>,
        name: &str,
    ) -> Parsed<ArrayVec<Value, N>> {
        if !line.eat(name) {
            return Ok(ArrayVec::new());
        }
        let values = line.group(|line| line.list(|line| self.value(line)))?;
        values[..].try_into().map_err(|_| format!("`{name}` takes at most {N} values"))
    }

    fn single(&mut self, line: &mut Tokens<'a>, name: &str) -> Parsed<Option<Value>> {
        Ok(self.group::<1>(line, name)?.pop())
    }

    fn image(&mut self, suffixes: &mut Suffixes<'_>, line: &mut Tokens<'a>) -> Parsed<ImageAccess> {
        use ImageOp::*;
        let atomic = Atomic(AtomicOp::Add);
        let ops = [Sample, Gather(0), Fetch, Size, Levels, Samples, Lod, Read, Write, atomic];
        let op = suffixes.take(|suffix| named(&ops, image_op_name, suffix));
        let target = self.image_target(line)?;
        let op = match op.ok_or("an image access needs an operation")? {
            Gather(_) => Gather(line.field("component")?),
            Atomic(_) => Atomic(suffixes.atomic()?),
            op => op,
        };
        let coords = self.group(line, "coords")?;
        let level = if let Some(bias) = self.single(line, "bias")? {
            Level::Bias(bias)
        } else if let Some(level) = self.single(line, "level")? {
            Level::Explicit(level)
        } else if line.peek() == Some("ddx") {
            let axes = [self.group::<3>(line, "ddx")?, self.group::<3>(line, "ddy")?];
            let [x, y] =
                axes.map(|axis| [0, 1, 2].map(|n| axis.get(n).copied().unwrap_or_default()));
            Level::Gradients(x, y)
        } else {
            Level::Implicit
        };
        Ok(ImageAccess {
            op,
            target,
            coords,
            level,
            min_level: self.single(line, "min_level")?,
            reference: self.single(line, "reference")?,
            sample: self.single(line, "sample")?,
            offsets: self.group(line, "offsets")?,
            data: self.group(line, "data")?,
            sparse: line.eat("sparse"),
        })
    }

    fn image_target(&mut self, line: &mut Tokens<'a>) -> Parsed<ImageTarget> {
        macro_rules! optional {
            ($field:literal, $names:ty) => {
                match line.eat($field) {
                    true => Some(line.group(|line| line.name(<$names>::ALL, <$names>::name))?),
                    false => None,
                }
            };
        }
        if let Some(handle) = self.single(line, "handle")? {
            let expected = optional!("expected", TextureType);
            let raw = optional!("raw", Width);
            let raw = raw.map(|width| RawTexel { width, in_bytes: line.eat("in_bytes") });
            return Ok(ImageTarget::Guest { handle, expected, raw, clamp: line.eat("clamp") });
        }
        let texture = TextureId(line.numbered("tex")?);
        let declared = self.module.textures.get(usize::from(texture.0)).map(|texture| texture.kind);
        let kind = optional!("kind", NumberKind).or(declared).ok_or("there is no such texture")?;
        let (index, sampler) = (self.single(line, "index")?, self.single(line, "sampler")?);
        Ok(ImageTarget::Bound { texture, kind, index, sampler })
    }
}

/// An instruction with the modifiers that its suffixes and its first tokens give.
fn modifiers(
    op: Op,
    names: usize,
    suffixes: &mut Suffixes<'_>,
    line: &mut Tokens<'_>,
) -> Parsed<Inst> {
    let mut inst = Inst::new(op, []);
    if op.is(Properties::FLOAT) {
        inst.mods = suffixes.among(&ROUNDINGS).unwrap_or(0);
        for (bit, name) in FLOAT_FLAGS {
            inst.mods |= if suffixes.has(name) { bit } else { 0 };
        }
    }
    let results = u8::try_from(names).map_err(|_| "there are too many results")?;
    Ok(match op {
        Op::Phi | Op::Select => inst.with_mods(suffixes.among(&SIZES).unwrap_or(Size::B32 as u8)),
        Op::FCmp | Op::DCmp | Op::HCmp => {
            inst.with_imm(suffixes.among(&COMPARISONS).ok_or("a comparison needs a test")?.into())
        }
        Op::Fence => inst.with_imm(suffixes.has("device").into()),
        Op::CbufRow => {
            let buffer = line.number()?;
            let row = line.take("the offset of a row", |text| {
                u16::try_from(unsigned(text).filter(|offset| offset % 16 == 0)? / 16).ok()
            })?;
            inst.with_mods(buffer).with_imm(row)
        }
        Op::CbufWord => inst.with_mods(line.number()?),
        Op::Routine => inst.with_imm(line.numbered("@")?).with_mods(line.field("results")?),
        Op::Call | Op::Perform => inst.with_imm(line.numbered("@")?).with_mods(results),
        Op::Image | Op::ImageUpdate => inst.with_mods(results),
        Op::Input | Op::Interpolate | Op::LoadOutput | Op::Output => line.port()?.inst(op, []),
        Op::Load | Op::Store | Op::Atomic => {
            let width = suffixes.take(|suffix| named(Width::ALL, Width::name, suffix));
            let mut access = Access::new(Space::Storage, width.unwrap_or(Width::B32));
            access.volatile = suffixes.has("volatile");
            if op == Op::Atomic {
                access.atomic = suffixes.atomic()?;
            }
            if line.peek().is_some_and(|token| token.starts_with("buf")) {
                access.buffer = BufferId(line.numbered("buf")?);
            } else if line.peek().is_some_and(|token| token.starts_with("array")) {
                (access.space, access.buffer) = (Space::Array, BufferId(line.numbered("array")?));
            } else {
                access.space = line.name(&Space::ALL[1..], Space::name)?;
            }
            access.inst(op)
        }
        _ => inst,
    })
}
