//! A module as the matching sees it: declarations, functions, and what is known of each id.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use rspirv::dr::{self, Operand};
use rspirv::grammar::{self, ExtendedInstruction, OperandKind};
use rspirv::spirv::{Decoration, Op, Word};

use crate::blocks;
use crate::parse::{Error, parse};

/// A hash that stands for what was hashed. A collision can only lengthen a diff.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Digest(u64);

impl Digest {
    pub fn of(value: impl Hash) -> Self {
        let mut hasher = DefaultHasher::new();
        value.hash(&mut hasher);
        Self(hasher.finish())
    }

    /// Folds in a sequence.
    pub fn then(self, values: impl IntoIterator<Item: Hash>) -> Self {
        values.into_iter().fold(self, |digest, value| Self::of((digest, value)))
    }

    /// Folds in a member of a set, whose order does not count.
    fn insert(&mut self, member: Self) {
        self.0 = self.0.wrapping_add(member.0);
    }
}

/// Ids are counted in order of appearance, so nothing depends on their numbers or on the bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Id(pub usize);

#[derive(Clone, Debug)]
pub(crate) struct Instruction {
    pub source: dr::Instruction,
    pub result: Option<Id>,
    /// The result type, if there is one, and then the operands that are ids.
    pub uses: Vec<Id>,
    /// Everything but the ids.
    pub shape: Digest,
}

impl Instruction {
    pub fn opcode(&self) -> Op {
        self.source.class.opcode
    }

    pub fn operands(&self) -> &[Operand] {
        &self.source.operands
    }

    pub fn result_type(&self) -> Option<Id> {
        self.source.result_type.map(|_| self.uses[0])
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Facts {
    /// What the file calls the id.
    pub number: Word,
    definition: Option<usize>,
    /// Whether it is defined inside a function.
    pub is_local: bool,
    pub name: Option<Digest>,
    /// All of its names and decorations.
    pub annotations: Digest,
    /// The decorations by which a pipeline finds it, such as its location or binding.
    pub interface: Option<Digest>,
    pub spec_id: Option<u32>,
    /// Its definition, and those of the earlier ids that this uses, to any depth.
    pub structure: Digest,
}

/// A parsed SPIR-V module. It need not be valid.
#[derive(Clone, Debug)]
pub struct Module {
    pub(crate) version: (u8, u8),
    /// The declarations, and then the functions with their blocks in a canonical order.
    instructions: Vec<Instruction>,
    declaration_count: usize,
    functions: Vec<Range<usize>>,
    facts: Vec<Facts>,
}

impl Module {
    /// Reads a binary module of either byte order.
    pub fn parse(bytes: &[u8]) -> Result<Self, Error> {
        let parsed = parse(bytes)?;
        let mut numbering = Numbering::default();
        let mut instructions = Vec::new();
        let mut bodies: Vec<Vec<Instruction>> = Vec::new();
        for source in parsed.instructions {
            let instruction = numbering.instruction(source);
            let open = bodies
                .last_mut()
                .filter(|body| body.last().is_some_and(|last| last.opcode() != Op::FunctionEnd));
            match open {
                _ if instruction.opcode() == Op::Function => bodies.push(vec![instruction]),
                Some(body) => body.push(instruction),
                None => instructions.push(instruction),
            }
        }

        let declaration_count = instructions.len();
        let mut functions = Vec::new();
        for body in bodies {
            let start = instructions.len();
            instructions.extend(blocks::in_canonical_order(body));
            functions.push(start..instructions.len());
        }
        let (version, facts) = (parsed.version, numbering.facts);
        let mut module = Self { version, instructions, declaration_count, functions, facts };
        module.gather_facts()?;
        Ok(module)
    }

    /// The major and minor version of SPIR-V in its header, which a [`Diff`](crate::Diff) does not count.
    pub fn version(&self) -> (u8, u8) {
        self.version
    }

    fn gather_facts(&mut self) -> Result<(), Error> {
        for (index, instruction) in self.instructions.iter().enumerate() {
            if let Some(Id(result)) = instruction.result {
                let uses = instruction.uses.iter().map(|id| self.facts[id.0].structure);
                let structure = instruction.shape.then(uses);
                let facts = &mut self.facts[result];
                if facts.definition.replace(index).is_some() {
                    return Err(Error::Malformed(format!("%{} is defined twice", facts.number)));
                }
                facts.structure = Digest::of((structure, facts.spec_id));
                facts.is_local =
                    index >= self.declaration_count && instruction.opcode() != Op::Function;
            } else if let Some(target) = instruction.uses.first() {
                self.facts[target.0].annotate(instruction);
            }
        }
        Ok(())
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = Id> + use<> {
        (0..self.facts.len()).map(Id)
    }

    pub(crate) fn facts(&self, id: Id) -> &Facts {
        &self.facts[id.0]
    }

    /// Everything outside the functions.
    pub(crate) fn declarations(&self) -> &[Instruction] {
        &self.instructions[..self.declaration_count]
    }

    /// Each function's id, and its instructions from `OpFunction` on.
    pub(crate) fn functions(&self) -> impl Iterator<Item = (Id, &[Instruction])> {
        self.functions.iter().filter_map(|range| {
            let body = &self.instructions[range.clone()];
            Some((body[0].result?, body))
        })
    }

    pub(crate) fn definition(&self, id: Id) -> Option<&Instruction> {
        self.facts(id).definition.map(|index| &self.instructions[index])
    }

    /// The value of a plain integer constant, whatever its type. A specialization constant has none.
    pub(crate) fn integer(&self, id: Id) -> Option<u64> {
        let constant = self.definition(id)?;
        let ty = self.definition(constant.result_type()?)?;
        match (constant.opcode(), ty.opcode(), constant.operands()) {
            (Op::Constant, Op::TypeInt, &[Operand::LiteralBit32(value)]) => Some(value.into()),
            (Op::Constant, Op::TypeInt, &[Operand::LiteralBit64(value)]) => Some(value),
            _ => None,
        }
    }
}

impl Facts {
    /// Takes note of an instruction whose first id is this one, if it is a name or a decoration.
    fn annotate(&mut self, instruction: &Instruction) {
        use Decoration::{Binding, BuiltIn, Component, DescriptorSet, Location, SpecId};

        match (instruction.opcode(), instruction.operands()) {
            (Op::Name, [_, Operand::LiteralString(name)]) => {
                self.name = (!name.is_empty()).then(|| Digest::of(name));
            }
            (Op::Decorate, &[_, Operand::Decoration(SpecId), Operand::LiteralBit32(id)]) => {
                self.spec_id = Some(id);
            }
            (Op::Decorate, [_, Operand::Decoration(kind), ..]) => {
                if matches!(kind, Binding | BuiltIn | Component | DescriptorSet | Location) {
                    self.interface.get_or_insert_default().insert(instruction.shape);
                }
            }
            (opcode, _) if opcode == Op::MemberName || opcode.is_annotation() => {}
            _ => return,
        }
        self.annotations.insert(instruction.shape);
    }
}

/// Gives out [`Id`]s while a module is read.
#[derive(Default)]
struct Numbering {
    ids: HashMap<Word, Id>,
    facts: Vec<Facts>,
    imports: HashMap<Word, String>,
}

impl Numbering {
    fn id(&mut self, number: Word) -> Id {
        *self.ids.entry(number).or_insert_with(|| {
            self.facts.push(Facts { number, ..Facts::default() });
            Id(self.facts.len() - 1)
        })
    }

    fn instruction(&mut self, mut source: dr::Instruction) -> Instruction {
        match (source.class.opcode, source.result_id, &mut source.operands[..]) {
            (Op::ExtInstImport, Some(set), [Operand::LiteralString(name)]) => {
                self.imports.insert(set, name.clone());
            }
            (_, _, [Operand::IdRef(set), Operand::LiteralExtInstInteger(opcode), rest @ ..]) => {
                if let Some(class) = self.imports.get(set).and_then(|set| extended(set, *opcode)) {
                    restore_literals(class, rest);
                }
            }
            _ => {}
        }
        let operands = source.operands.iter();
        let literals = operands.clone().map(|o| o.id_ref_any().is_none().then_some(o));
        let numbers =
            source.result_type.into_iter().chain(operands.filter_map(Operand::id_ref_any));
        Instruction {
            shape: Digest::of(source.class.opcode).then(literals),
            uses: numbers.map(|number| self.id(number)).collect(),
            result: source.result_id.map(|number| self.id(number)),
            source,
        }
    }
}

/// The grammar of an extended instruction.
pub(crate) fn extended(set: &str, opcode: Word) -> Option<&'static ExtendedInstruction<'static>> {
    let table = match set {
        "GLSL.std.450" => &grammar::GLSL_STD_450_INSTRUCTION_TABLE,
        "OpenCL.std" => &grammar::OPENCL_STD_100_INSTRUCTION_TABLE,
        "OpenCL.DebugInfo.100" => &grammar::OPENCL_DEBUGINFO_100_INSTRUCTION_TABLE,
        "DebugInfo" => &grammar::DEBUGINFO_INSTRUCTION_TABLE,
        _ => return None,
    };
    table.lookup_opcode(opcode)
}

/// rspirv takes every operand of an extended instruction for an id.
fn restore_literals(class: &ExtendedInstruction, operands: &mut [Operand]) {
    for (operand, expected) in operands.iter_mut().zip(class.operands) {
        if let Operand::IdRef(word) = *operand
            && !matches!(expected.kind, OperandKind::IdRef | OperandKind::PairIdRefIdRef)
        {
            *operand = Operand::LiteralBit32(word);
        }
    }
}
