//! From a word to a statement.

use super::number::{Float, signed_hex};
use super::statement::{Marks, Operand, Statement};
use super::*;
use crate::field::{self, Bits, Immediate, places, sign_extend};
use crate::modifiers::FlagTest;
use crate::{Guard, Pred, Reg, SystemRegister};

pub fn statement(instruction: Instruction, address: Address) -> Statement {
    let (encoding, form) = (instruction.opcode().encoding(), instruction.form());
    let pattern = encoding.patterns.iter().find(|pattern| pattern.form == form);
    let written = pattern.map_or(0, |pattern| fixed_bits(pattern).0);
    Printer { word: instruction.word(), encoding, form, address, written }.statement()
}

struct Printer {
    word: u64,
    encoding: &'static Encoding,
    form: Form,
    address: Address,
    /// The bits that the text so far accounts for.
    written: u64,
}

impl Printer {
    fn read(&mut self, bits: Bits) -> u32 {
        self.written |= bits.mask();
        bits.extract(self.word)
    }

    fn code(&mut self, field: &FieldInfo) -> u32 {
        self.read((field.bits)(self.form))
    }

    fn statement(mut self) -> Statement {
        let (name, fixed) = mnemonic(self.encoding, self.form);
        let mut statement = Statement { name, ..Statement::default() };
        fixed.for_each(|modifier| statement.modifiers.add(modifier));
        if self.encoding.guarded {
            let guard = field::guard(self.read(places::GUARD));
            statement.guard = (guard != Guard::ALWAYS).then(|| guard.to_string());
        }
        let mut operands = self.operands();
        self.modifiers(&mut statement.modifiers, &mut operands);

        // An operand can be left out unless the next could be taken for it.
        let mut next = None;
        for (field, operand) in operands.into_iter().rev() {
            if operand.to_string() != field.usual || next == Some(field.syntax) {
                statement.operands.insert(0, operand);
                next = Some(field.syntax);
            }
        }
        statement.stray = self.word & !self.written;
        statement
    }

    fn operands(&mut self) -> Vec<(&'static FieldInfo, Operand)> {
        let mut operands: Vec<(_, Operand)> = Vec::new();
        let mut signs = Marks::default();
        let plus_one = self.plus_one();
        for (field, role) in roles(self.encoding, self.form) {
            match role {
                Role::Modifier => {}
                Role::Sign(mark) => {
                    if self.code(field) != 0 && (field.bits)(self.form).mask() & plus_one == 0 {
                        signs.add(mark);
                    }
                }
                Role::Suffix => {
                    if let Some((_, operand)) = operands.last_mut() {
                        operand.marks.add(&self.word_of(field));
                    }
                }
                Role::Operand => {
                    for text in self.operand(field).split(',') {
                        let mut operand = Operand::parse(text);
                        operand.marks.0.append(&mut signs.0);
                        operands.push((field, operand));
                    }
                }
            }
        }
        operands
    }

    /// The two sign bits that mean `.PO`, if both are set.
    fn plus_one(&self) -> u64 {
        let fields = self.encoding.fields.iter().filter(|field| field.syntax == Syntax::PlusOne);
        let mut masks = fields.map(|field| (field.bits)(self.form).mask());
        masks.find(|&mask| self.word & mask == mask).unwrap_or(0)
    }

    fn modifiers(&mut self, marks: &mut Marks, operands: &mut Vec<(&'static FieldInfo, Operand)>) {
        let fields = roles(self.encoding, self.form).filter(|(_, role)| *role == Role::Modifier);
        let fields: Vec<_> = fields.map(|(field, _)| field).collect();
        // These are told apart by their order, so all are written or none is.
        let all_usual =
            fields.iter().all(|field| field.usual.is_empty() || self.word_of(field) == field.usual);
        for field in fields.into_iter().filter(|field| field.usual.is_empty() || !all_usual) {
            let text = self.word_of(field);
            match field.syntax {
                Syntax::TypeAndSelector(_) => {
                    let owner =
                        operands.iter_mut().find(|(o, _)| o.name == selected_operand(field));
                    let Some((_, operand)) = owner else { continue };
                    if operand.is_number() {
                        let sign = (field.bits)(self.form).high_run().extract(self.word);
                        marks.add(IMMEDIATE_TYPES[sign as usize].1);
                    } else {
                        let (kind, selector) = text.split_once('.').unwrap_or((&text, ""));
                        marks.add(kind);
                        operand.marks.add(selector);
                    }
                }
                Syntax::ModeAndShape(_) => match text.split_once(' ') {
                    Some((mode, shape)) => {
                        marks.add(mode);
                        operands.insert(operands.len() - 1, (field, Operand::parse(shape)));
                    }
                    None => marks.add(&text),
                },
                _ => marks.add(&text),
            }
        }
    }

    /// The text of a field that is a flag or a name.
    fn word_of(&mut self, field: &FieldInfo) -> String {
        let code = self.code(field);
        match field.syntax {
            Syntax::Flag if code != 0 => field.name.to_ascii_uppercase(),
            Syntax::Bindless if self.form == Form::Bindless => "B".to_owned(),
            Syntax::PlusOne if self.plus_one() != 0 => "PO".to_owned(),
            Syntax::Named(names) | Syntax::NamedOperand(names) => name(field, names, code),
            Syntax::TypeAndSelector(names) | Syntax::ModeAndShape(names) => {
                name(field, names, code)
            }
            _ => String::new(),
        }
    }

    fn operand(&mut self, field: &FieldInfo) -> String {
        let code = self.code(field);
        match field.syntax {
            Syntax::Reg => Reg(code as u8).to_string(),
            Syntax::Pred => Pred(code as u8).to_string(),
            Syntax::InvertedPred => Pred(code as u8 ^ 7).to_string(),
            Syntax::Guard => field::guard(code).to_string(),
            Syntax::Condition => format!("CC.{}", name(field, FlagTest::NAMES, code)),
            Syntax::SystemRegister => SystemRegister(code as u8).to_string(),
            Syntax::Unsigned | Syntax::Slot => format!("{code:#x}"),
            Syntax::Signed => signed_hex(sign_extend(code, (field.bits)(self.form).width()).into()),
            Syntax::Scoreboard => format!("SB{code}"),
            Syntax::Keyword(keyword) => keyword.to_owned(),
            Syntax::Base(prefix) => self.memory(prefix, Reg(code as u8)),
            Syntax::SourceB(immediate) => match self.form {
                Form::Cbuf => self.constant(),
                Form::Imm => literal(immediate, immediate.widen(self.read(immediate.bits()))),
                Form::Long => literal(immediate, self.read(places::LONG_IMMEDIATE)),
                form => self.register(places::register_b(form)),
            },
            Syntax::SourceC if self.form == Form::RegCbuf => self.constant(),
            Syntax::SourceC => self.register(places::register_c(self.form)),
            Syntax::RegOrImm { selector, imm_when, reg, imm } => {
                if (self.read(Bits::run(selector, 1)) != 0) == imm_when {
                    format!("{:#x}", self.read(imm))
                } else {
                    self.register(reg)
                }
            }
            Syntax::Target { absolute } => self.target(absolute),
            Syntax::ScalarMask => {
                let masks = field::scalar_masks(Reg(self.read(places::SCALAR_SECOND) as u8));
                masks.get(code as usize).map_or(name(field, &[], code), |&m| component_names(m))
            }
            _ => self.word_of(field),
        }
    }

    fn register(&mut self, place: Bits) -> String {
        Reg(self.read(place) as u8).to_string()
    }

    fn constant(&mut self) -> String {
        format!("c[{:#x}][{:#x}]", self.read(places::CBUF_INDEX), self.read(places::CBUF_WORD) * 4)
    }

    fn memory(&mut self, prefix: &str, base: Reg) -> String {
        let (bank, offset) = address_parts(self.encoding);
        let prefix = bank.map_or(prefix.to_owned(), |bank| format!("c[{:#x}]", self.code(bank)));
        let offset = offset.map(|(field, signed, shift)| {
            let (code, width) = (self.code(field), (field.bits)(self.form).width());
            (if signed { sign_extend(code, width).into() } else { i64::from(code) }) << shift
        });
        match offset {
            Some(offset) if base == Reg::ZERO => format!("{prefix}[{}]", signed_hex(offset)),
            None | Some(0) => format!("{prefix}[{base}]"),
            Some(offset @ 1..) => format!("{prefix}[{base}+{offset:#x}]"),
            Some(offset) => format!("{prefix}[{base}{}]", signed_hex(offset)),
        }
    }

    fn target(&mut self, absolute: bool) -> String {
        if self.read(places::TARGET_IN_CBUF) != 0 {
            let buffer = self.read(places::TARGET_INDEX);
            format!("c[{buffer:#x}][{:#x}]", self.read(places::TARGET_OFFSET))
        } else if absolute {
            format!("{:#x}", self.read(places::LONG_IMMEDIATE))
        } else {
            let code = self.read(places::DISPLACEMENT);
            let target = self.address.relative(sign_extend(code, places::DISPLACEMENT.width()));
            signed_hex((target.0 as i32).into())
        }
    }
}

fn name(field: &FieldInfo, names: Names, code: u32) -> String {
    match names.iter().find(|(named, _)| *named == code) {
        Some((_, spellings)) => spellings.split('|').next().unwrap_or_default().to_owned(),
        None => format!("{}={code}", field.name),
    }
}

fn literal(immediate: Immediate, word: u32) -> String {
    match immediate {
        // Small negative numbers are quantities, and others more often bit patterns.
        Immediate::Int if (-0x8_0000..0).contains(&(word as i32)) => {
            signed_hex((word as i32).into())
        }
        Immediate::Int | Immediate::Unsigned(_) => format!("{word:#x}"),
        Immediate::Float => Float::Single.text(word),
        Immediate::Double => Float::Double.text(word),
        Immediate::HalfPair => {
            format!("{},{}", Float::Half.text(word >> 16), Float::Half.text(word & 0xffff))
        }
    }
}
