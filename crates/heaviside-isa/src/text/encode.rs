//! From a statement to a word: each form of that name is tried, and the one that uses up the
//! whole statement wins.

use super::number::{self, Float};
use super::statement::{
    Fault, Marks, Operand, PAST, Statement, explicit_code, strip_prefix, words,
};
use super::*;
use crate::field::{self, Bits, Immediate, places};
use crate::modifiers::FlagTest;
use crate::{Opcode, Pred, Reg, SystemRegister};

#[derive(Clone, Copy)]
pub struct Labels<'a> {
    pub find: &'a dyn Fn(&str) -> Option<Address>,
    /// What an absolute jump adds to a label's address.
    pub base: u32,
}

type Outcome = Result<(), String>;

pub fn word(statement: &Statement, address: Address, labels: Labels) -> Result<u64, Fault> {
    let mut best =
        (0, (statement.places.name, format!("unknown instruction `{}`", statement.name)));
    for encoding in Opcode::ALL.iter().map(|opcode| opcode.encoding()) {
        if statement.name.get(..2) != encoding.mnemonic.get(..2) {
            continue;
        }
        for pattern in encoding.patterns {
            let (name, mut fixed) = mnemonic(encoding, pattern.form);
            if name != statement.name {
                continue;
            }
            let mut rest = statement.clone();
            if !fixed.all(|modifier| rest.modifiers.take(modifier)) {
                continue;
            }
            let ((written, word), form) = (fixed_bits(pattern), pattern.form);
            let mut encoder = Encoder {
                word,
                written,
                encoding,
                form,
                address,
                labels,
                rest,
                next: 0,
                steps: 1,
                at: 0,
            };
            match encoder.statement() {
                Ok(()) => return Ok(encoder.word),
                // The form that came furthest is most likely the one that was meant.
                Err(message) if encoder.steps > best.0 => {
                    best = (encoder.steps, (encoder.at, message))
                }
                Err(_) => {}
            }
        }
    }
    Err(best.1)
}

struct Encoder<'a> {
    word: u64,
    /// The bits that have a value so far.
    written: u64,
    encoding: &'static Encoding,
    form: Form,
    address: Address,
    labels: Labels<'a>,
    /// The statement, less the modifiers and marks that have been encoded.
    rest: Statement,
    /// The next operand.
    next: usize,
    /// How many values have been tried in a field.
    steps: u32,
    /// The offset of the text that is being encoded, for an error.
    at: usize,
}

impl Encoder<'_> {
    fn put(&mut self, bits: Bits, code: i64) -> Outcome {
        self.steps += 1;
        if code >> bits.width() != 0 {
            return Err(format!("{} does not fit its field", number::signed_hex(code)));
        }
        let value = bits.deposit(code as u32);
        if (self.word ^ value) & self.written & bits.mask() != 0 {
            return Err("two parts of the instruction share bits, and disagree".to_owned());
        }
        self.word |= value;
        self.written |= bits.mask();
        Ok(())
    }

    fn put_signed(&mut self, bits: Bits, value: i64) -> Outcome {
        let half = 1 << (bits.width() - 1);
        match (-half..half).contains(&value) {
            true => self.put(bits, value & (2 * half - 1)),
            false => self.put(Bits::NONE, value),
        }
    }

    fn statement(&mut self) -> Outcome {
        match self.rest.guard.take() {
            Some(_) if !self.encoding.guarded => return Err("this takes no guard".to_owned()),
            None if !self.encoding.guarded => {}
            text => self.put(places::GUARD, guard(text.as_deref().unwrap_or("PT"))?)?,
        }
        self.at = self.rest.places.name;
        // The last `B` is the one that says bindless, since a gather names its component first.
        let says_bindless = self.encoding.fields.iter().any(|f| f.syntax == Syntax::Bindless);
        if says_bindless && self.form == Form::Bindless {
            let modifiers = &mut self.rest.modifiers.0;
            let last = modifiers.iter().rposition(|mark| mark.eq_ignore_ascii_case("B"));
            modifiers.remove(last.ok_or("a handle in a register needs `.B`")?);
        }
        let fields: Vec<_> = roles(self.encoding, self.form).collect();
        for &(field, _) in &fields {
            if let Syntax::ModeAndShape(names) = field.syntax {
                self.mode_and_shape(field, names)?;
            }
        }
        let owners = self.operands(&fields)?;
        self.at = self.rest.places.name;
        for (field, _) in fields.into_iter().filter(|(_, role)| *role == Role::Modifier) {
            self.modifier(field, &owners)?;
        }

        if let Some(modifier) = self.rest.modifiers.0.first() {
            let written = self.rest.places.modifiers.iter().rfind(|it| it.0 == *modifier);
            self.at = written.map_or(self.at, |it| it.1);
            return Err(format!("unexpected modifier `.{modifier}`"));
        }
        if let Some(operand) = self.rest.operands.iter().find(|o| !o.marks.0.is_empty()) {
            self.at = operand.at;
            return Err(format!("`{}` cannot take `{}` here", operand.core, operand.marks));
        }
        if self.rest.stray & self.written != 0 {
            self.at = self.rest.places.end;
            return Err("the bits in braces overlap a field".to_owned());
        }
        self.word |= self.rest.stray;
        Ok(())
    }

    /// Encodes the operands with their marks, and gives the name of the field that took each.
    fn operands(&mut self, fields: &[(&FieldInfo, Role)]) -> Result<Vec<&'static str>, String> {
        let mut owners = Vec::new();
        for &(field, role) in fields {
            let bits = (field.bits)(self.form);
            match role {
                Role::Modifier => {}
                Role::Sign(mark) => {
                    if self.rest.operands.get_mut(self.next).is_some_and(|o| o.marks.take(mark)) {
                        self.put(bits, 1)?;
                    }
                }
                Role::Suffix => {
                    let code = choose(field, &mut self.rest.operands[self.next - 1].marks)?;
                    self.put(bits, code)?;
                }
                Role::Operand => {
                    let before = (self.word, self.written, self.next);
                    match self.operand(field) {
                        Err(_) if !field.usual.is_empty() => {
                            (self.word, self.written, self.next) = before;
                            let usual = Operand { at: self.at, ..Operand::parse(field.usual) };
                            self.rest.operands.insert(self.next, usual);
                            self.operand(field)?;
                        }
                        outcome => outcome?,
                    }
                    owners.resize(self.next, field.name);
                }
            }
        }
        match self.rest.operands.get(self.next) {
            Some(operand) => {
                self.at = operand.at;
                Err(format!("unexpected operand `{operand}`"))
            }
            None => Ok(owners),
        }
    }

    fn modifier(&mut self, field: &FieldInfo, owners: &[&str]) -> Outcome {
        let bits = (field.bits)(self.form);
        match field.syntax {
            Syntax::Bindless | Syntax::ModeAndShape(_) => Ok(()),
            Syntax::PlusOne => match (self.rest.modifiers.take("PO"), bits.extract(self.word)) {
                (true, 0) => self.put(bits, 3),
                (true, _) => Err("`.PO` excludes negation".to_owned()),
                (false, 3) => Err("only one operand can be negated".to_owned()),
                (false, _) => Ok(()),
            },
            Syntax::TypeAndSelector(names) => {
                let owner = owners.iter().position(|&name| name == selected_operand(field));
                self.type_and_selector(field, names, owner.ok_or_else(|| missing(field))?)
            }
            _ => {
                let code = choose(field, &mut self.rest.modifiers)?;
                self.put(bits, code)
            }
        }
    }

    fn type_and_selector(&mut self, field: &FieldInfo, names: Names, owner: usize) -> Outcome {
        let bits = (field.bits)(self.form);
        let Statement { modifiers, operands, .. } = &mut self.rest;
        if operands[owner].is_number() {
            let sign = take_name(IMMEDIATE_TYPES, modifiers).ok_or("an immediate is U16 or S16")?;
            return self.put(bits.high_run(), sign);
        }
        if let Some(code) = modifiers.take_code(field.name) {
            return self.put(bits, code);
        }
        // The first type among the modifiers joins the operand's own marks, to make a whole name.
        let kinds = spellings(names).filter_map(|(_, name)| modifiers.find(words(name).next()?));
        let kind = modifiers.0.remove(kinds.min().ok_or_else(|| missing(field))?);
        operands[owner].marks.add(&kind);
        let code = take_name(names, &mut operands[owner].marks).ok_or_else(|| missing(field))?;
        self.put(bits, code)
    }

    fn mode_and_shape(&mut self, field: &FieldInfo, names: Names) -> Outcome {
        let Statement { modifiers, operands, .. } = &mut self.rest;
        let code = modifiers.take_code(field.name).or_else(|| {
            let shape = operands.remove(operands.len().checked_sub(2)?).to_string();
            let modes = spellings(names).filter_map(|(code, name)| {
                let (mode, named) = name.split_once(' ')?;
                named.eq_ignore_ascii_case(&shape).then_some((code, mode))
            });
            take_longest(modes, modifiers)
        });
        self.put((field.bits)(self.form), code.ok_or("no mode has this type and these modifiers")?)
    }

    fn take_operand(&mut self, field: &FieldInfo) -> Result<String, String> {
        let operand = self.rest.operands.get(self.next);
        self.at = operand.map_or(self.rest.places.end, |it| it.at);
        let operand = operand.ok_or_else(|| missing(field))?;
        self.next += 1;
        Ok(operand.core.clone())
    }

    fn operand(&mut self, field: &FieldInfo) -> Outcome {
        let (bits, text) = ((field.bits)(self.form), &*self.take_operand(field)?);
        let marks = &mut self.rest.operands[self.next - 1].marks;
        let code = match field.syntax {
            Syntax::Reg => register(text)?,
            Syntax::Pred => predicate(text)?,
            Syntax::InvertedPred => predicate(text)? ^ 7,
            Syntax::Guard => guard(text)?,
            Syntax::Condition => {
                let test =
                    text.eq_ignore_ascii_case("CC").then(|| take_name(FlagTest::NAMES, marks));
                test.flatten().ok_or_else(|| expected("a flag test", text))?
            }
            Syntax::SystemRegister => system_register(&format!("{text}{}", std::mem::take(marks)))?,
            Syntax::Unsigned | Syntax::Slot => integer(text)?,
            Syntax::Signed => return self.put_signed(bits, integer(text)?),
            Syntax::Scoreboard => numbered(text, "SB").ok_or_else(|| expected("SB0", text))?,
            Syntax::Keyword(keyword) if text.eq_ignore_ascii_case(keyword) => 0,
            Syntax::Keyword(keyword) => return Err(expected(keyword, text)),
            Syntax::Base(prefix) => return self.memory(bits, prefix, text),
            Syntax::SourceB(immediate) => return self.source_b(field, immediate, text),
            Syntax::SourceC if self.form == Form::RegCbuf => return self.constant(text),
            Syntax::SourceC => return self.put(places::register_c(self.form), register(text)?),
            Syntax::RegOrImm { selector, imm_when, reg, imm } => {
                let is_imm = number::starts(text);
                let (place, code) =
                    if is_imm { (imm, integer(text)?) } else { (reg, register(text)?) };
                self.put(Bits::run(selector, 1), (is_imm == imm_when).into())?;
                return self.put(place, code);
            }
            Syntax::Target { absolute } => return self.target(absolute, text),
            _ => self.named_operand(field, text).ok_or_else(|| expected(field.name, text))?,
        };
        self.put(bits, code)
    }

    fn named_operand(&self, field: &FieldInfo, text: &str) -> Option<i64> {
        explicit_code(text, field.name).or_else(|| match field.syntax {
            Syntax::NamedOperand(names) => take_name(names, &mut Marks(vec![text.to_owned()])),
            _ => {
                let masks =
                    field::scalar_masks(Reg(places::SCALAR_SECOND.extract(self.word) as u8));
                let is_meant = |&mask| component_names(mask).eq_ignore_ascii_case(text);
                masks.iter().position(is_meant).map(|code| code as i64)
            }
        })
    }

    fn source_b(&mut self, field: &FieldInfo, immediate: Immediate, text: &str) -> Outcome {
        match self.form {
            Form::Cbuf => return self.constant(text),
            Form::Imm | Form::Long if number::starts(text) => self.steps += 1,
            Form::Imm | Form::Long => return Err(expected("a number", text)),
            form => return self.put(places::register_b(form), register(text)?),
        }
        let word = match immediate {
            Immediate::Int | Immediate::Unsigned(_) => number::integer32(text),
            Immediate::Float => Float::Single.bits(text),
            Immediate::Double => Float::Double.bits(text),
            Immediate::HalfPair => {
                let low = Float::Half.bits(&self.take_operand(field)?);
                Float::Half.bits(text).zip(low).map(|(high, low)| high << 16 | low)
            }
        };
        let (place, code) = match self.form {
            Form::Long => (places::LONG_IMMEDIATE, word),
            _ => (immediate.bits(), word.and_then(|word| immediate.narrow(word))),
        };
        self.put(place, code.ok_or_else(|| format!("the immediate cannot hold `{text}`"))?.into())
    }

    fn constant(&mut self, text: &str) -> Outcome {
        let (buffer, offset) = constant(text)?;
        self.put(places::CBUF_INDEX, buffer)?;
        self.put(places::CBUF_WORD, in_units(integer(offset)?, 2)?)
    }

    fn memory(&mut self, base_bits: Bits, prefix: &str, text: &str) -> Outcome {
        let (bank, offset_field) = address_parts(self.encoding);
        let inside = if let Some(bank) = bank {
            let (buffer, inside) = constant(text)?;
            self.put((bank.bits)(self.form), buffer)?;
            inside
        } else {
            let brackets = strip_prefix(text, prefix).and_then(bracketed);
            brackets.ok_or_else(|| expected(&format!("{prefix}[address]"), text))?
        };
        let (base, offset) = match inside.find(['+', '-']) {
            _ if number::starts(inside) => ("RZ", inside),
            Some(sign) => (inside[..sign].trim(), inside[sign..].trim_start_matches('+')),
            None => (inside, "0"),
        };
        self.put(base_bits, register(base)?)?;
        let Some((field, signed, shift)) = offset_field else {
            return self.put(Bits::NONE, integer(offset)?);
        };
        let (bits, offset) = ((field.bits)(self.form), in_units(integer(offset)?, shift)?);
        if signed { self.put_signed(bits, offset) } else { self.put(bits, offset) }
    }

    fn target(&mut self, absolute: bool, text: &str) -> Outcome {
        if let Ok((buffer, offset)) = constant(text) {
            self.put(places::TARGET_IN_CBUF, 1)?;
            self.put(places::TARGET_INDEX, buffer)?;
            return self.put(places::TARGET_OFFSET, integer(offset)?);
        }
        let target = number::integer32(text).or_else(|| {
            let label = (self.labels.find)(text)?;
            let is_past = self.rest.operands[self.next - 1].marks.take(PAST);
            let address = if is_past { label.instruction() } else { label };
            Some(address.0.wrapping_add(if absolute { self.labels.base } else { 0 }))
        });
        let target = target.ok_or_else(|| format!("unknown label `{text}`"))?;
        self.put(places::TARGET_IN_CBUF, 0)?;
        if absolute {
            return self.put(places::LONG_IMMEDIATE, target.into());
        }
        let displacement = target.wrapping_sub(self.address.relative(0).0) as i32;
        self.put_signed(places::DISPLACEMENT, displacement.into())
    }
}

/// Takes the code of a flag or a name out of `marks`.
fn choose(field: &FieldInfo, marks: &mut Marks) -> Result<i64, String> {
    let Syntax::Named(names) = field.syntax else { return Ok(marks.take(field.name).into()) };
    let usual = || spellings(names).find(|(_, name)| *name == field.usual).map(|(code, _)| code);
    let code = marks.take_code(field.name).or_else(|| take_name(names, marks));
    code.or_else(usual).ok_or_else(|| missing(field))
}

fn spellings(names: Names) -> impl Iterator<Item = (i64, &'static str)> {
    names.iter().flat_map(|&(code, text)| text.split('|').map(move |name| (code.into(), name)))
}

fn take_name(names: Names, marks: &mut Marks) -> Option<i64> {
    take_longest(spellings(names), marks)
}

/// Takes the name with the most words out of `marks`, and among those the first.
fn take_longest(
    names: impl Iterator<Item = (i64, &'static str)>,
    marks: &mut Marks,
) -> Option<i64> {
    let present = names.filter_map(|(code, name)| {
        Some((std::cmp::Reverse(words(name).count()), marks.find(name)?, code, name))
    });
    let (_, _, code, name) = present.min()?;
    marks.take(name).then_some(code)
}

fn missing(field: &FieldInfo) -> String {
    format!("the instruction lacks its `{}`", field.name)
}

fn expected(what: &str, text: &str) -> String {
    format!("expected {what}, found `{text}`")
}

fn integer(text: &str) -> Result<i64, String> {
    number::integer(text).ok_or_else(|| expected("an integer", text))
}

fn in_units(bytes: i64, shift: u8) -> Result<i64, String> {
    match bytes >> shift {
        units if units << shift == bytes => Ok(units),
        _ => Err(format!("the offset must be a multiple of {}", 1 << shift)),
    }
}

fn numbered(text: &str, prefix: &str) -> Option<i64> {
    strip_prefix(text, prefix)?.parse::<u8>().ok().map(i64::from)
}

/// A numbered register or predicate, or the `last` one, which has a name.
fn member(text: &str, prefix: &str, last: (&str, u8)) -> Option<i64> {
    let named = text.eq_ignore_ascii_case(last.0).then_some(last.1.into());
    named.or(numbered(text, prefix).filter(|&number| number < last.1.into()))
}

fn register(text: &str) -> Result<i64, String> {
    member(text, "R", ("RZ", Reg::ZERO.0)).ok_or_else(|| expected("a register", text))
}

fn predicate(text: &str) -> Result<i64, String> {
    member(text, "P", ("PT", Pred::TRUE.0)).ok_or_else(|| expected("a predicate", text))
}

fn guard(text: &str) -> Result<i64, String> {
    text.strip_prefix('!').map_or_else(|| predicate(text), |rest| Ok(predicate(rest)? | 8))
}

fn system_register(text: &str) -> Result<i64, String> {
    let name = strip_prefix(text, "SR_").unwrap_or_default();
    let named = SystemRegister::NAMES.iter().find(|(_, known)| known.eq_ignore_ascii_case(name));
    let number = named.map(|(register, _)| register.0.into()).or(numbered(text, "SR"));
    number.ok_or_else(|| expected("a system register", text))
}

fn bracketed(text: &str) -> Option<&str> {
    Some(text.trim().strip_prefix('[')?.strip_suffix(']')?.trim())
}

/// The buffer of `c[buffer][address]`, and the text of its address.
fn constant(text: &str) -> Result<(i64, &str), String> {
    let parts = strip_prefix(text, "c[").and_then(|rest| rest.split_once(']'));
    let parts = parts.and_then(|(buffer, rest)| Some((number::integer(buffer)?, bracketed(rest)?)));
    parts.ok_or_else(|| expected("c[buffer][offset]", text))
}
