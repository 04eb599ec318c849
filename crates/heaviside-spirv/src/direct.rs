//! The operations that are one SPIR-V instruction with the same operands.

use heaviside_ir::{
    Demand, FloatMode, Inst, Interface, Op, Operands, Output, Properties, Ty, Usage, Value,
    ops_where,
};
use heaviside_types::HostProfile;
use spirv::{Decoration, GlslStd450Op as Glsl, Op as Spv};

use crate::assembler::Id;
use crate::section::head;
use crate::sweep::Sweep;
use crate::types::{BOOL, DOUBLE, FLOAT, GLSL, UINT, ULONG};
use crate::values::Form;

enum Target {
    Core(Spv),
    Extended(Glsl),
}

/// Whether the operation is one instruction with the same operands.
pub const fn is_direct(op: Op) -> bool {
    target(op, false).is_some()
}

const fn target(op: Op, fuses: bool) -> Option<Target> {
    use Target::{Core, Extended};
    Some(match op {
        Op::Not => Core(Spv::LogicalNot),
        Op::And => Core(Spv::LogicalAnd),
        Op::Or => Core(Spv::LogicalOr),
        Op::Xor => Core(Spv::LogicalNotEqual),

        Op::IAdd | Op::LAdd => Core(Spv::IAdd),
        Op::ISub | Op::LSub => Core(Spv::ISub),
        Op::IMul | Op::LMul => Core(Spv::IMul),
        Op::INeg => Core(Spv::SNegate),
        Op::IAbs => Extended(Glsl::SAbs),
        Op::LSign => Extended(Glsl::SSign),
        Op::UMin => Extended(Glsl::UMin),
        Op::UMax => Extended(Glsl::UMax),
        Op::SMin => Extended(Glsl::SMin),
        Op::SMax => Extended(Glsl::SMax),
        Op::INot => Core(Spv::Not),
        Op::IAnd => Core(Spv::BitwiseAnd),
        Op::IOr => Core(Spv::BitwiseOr),
        Op::IXor => Core(Spv::BitwiseXor),
        Op::Shl | Op::LShl => Core(Spv::ShiftLeftLogical),
        Op::UShr | Op::LUShr => Core(Spv::ShiftRightLogical),
        Op::SShr | Op::LSShr => Core(Spv::ShiftRightArithmetic),
        Op::UExtract => Core(Spv::BitFieldUExtract),
        Op::Reverse => Core(Spv::BitReverse),
        Op::CountOnes => Core(Spv::BitCount),
        Op::UFindMsb => Extended(Glsl::FindUMsb),
        Op::SFindMsb => Extended(Glsl::FindSMsb),
        Op::IEq | Op::LEq => Core(Spv::IEqual),
        Op::INe => Core(Spv::INotEqual),
        Op::ULt | Op::LULt => Core(Spv::ULessThan),
        Op::ULe => Core(Spv::ULessThanEqual),
        Op::SLt | Op::LSLt => Core(Spv::SLessThan),
        Op::SLe => Core(Spv::SLessThanEqual),

        Op::FAdd | Op::DAdd => Core(Spv::FAdd),
        Op::FSub => Core(Spv::FSub),
        Op::FMul | Op::DMul => Core(Spv::FMul),
        Op::FFma | Op::DFma if fuses => Core(Spv::FmaKHR),
        Op::FFma | Op::DFma => Extended(Glsl::Fma),
        Op::FDiv => Core(Spv::FDiv),
        Op::FNeg | Op::DNeg => Core(Spv::FNegate),
        Op::FAbs | Op::DAbs => Extended(Glsl::FAbs),
        Op::FMin | Op::DMin => Extended(Glsl::NMin),
        Op::FMax | Op::DMax => Extended(Glsl::NMax),
        Op::FRsq | Op::DRsq => Extended(Glsl::InverseSqrt),
        Op::FSqrt => Extended(Glsl::Sqrt),
        Op::FExp2 => Extended(Glsl::Exp2),
        Op::FLog2 => Extended(Glsl::Log2),
        Op::FSin => Extended(Glsl::Sin),
        Op::FCos => Extended(Glsl::Cos),

        Op::FToD | Op::DToF => Core(Spv::FConvert),
        Op::FToS | Op::DToS | Op::FToLS | Op::DToLS => Core(Spv::ConvertFToS),
        Op::FToU | Op::DToU | Op::FToLU | Op::DToLU => Core(Spv::ConvertFToU),
        Op::SToF | Op::SToD | Op::LSToF | Op::LSToD => Core(Spv::ConvertSToF),
        Op::UToF | Op::UToD | Op::LUToF | Op::LUToD => Core(Spv::ConvertUToF),
        _ => return None,
    })
}

/// The longest direct instruction, which is an extended one with three operands.
const MAX_WORDS: usize = 8;
const DECORATION_WORDS: usize = 3;

/// The operations that each forbid contraction, for want of a mode that does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decorated {
    Nothing,
    Doubles,
    AllFloats,
}

impl Decorated {
    pub const fn of(profile: &HostProfile, interface: &Interface) -> Self {
        match (profile.protects_all_floats(), interface.relaxed || interface.contracts) {
            (true, _) => Self::Nothing,
            (false, true) => Self::Doubles,
            (false, false) => Self::AllFloats,
        }
    }
}

/// All that the sweep needs to write a direct operation. Each reads its operands in one form.
#[derive(Clone, Copy)]
#[repr(align(32))]
pub struct Row {
    /// The instruction's first word, or 0 if the operation is not direct; and its type.
    opening: [u32; 2],
    /// The set and the number of an extended instruction.
    extended: [u32; 2],
    words: u8,
    is_extended: bool,
    reads: Form,
    makes: Form,
    /// The demand for the form that it does not make.
    other: Demand,
    /// The length of the decoration that keeps a driver from fusing or splitting it, or 0.
    decoration_words: u8,
}

/// The SPIR-V type in which operations read and make a `ty`.
pub const fn type_id(ty: Ty) -> Id {
    match ty {
        Ty::Bool => BOOL,
        Ty::I32 | Ty::F16x2 => UINT,
        Ty::F32 => FLOAT,
        Ty::I64 => ULONG,
        Ty::F64 => DOUBLE,
    }
}

impl Row {
    const NONE: Self = Self {
        opening: [0; 2],
        extended: [0; 2],
        words: 0,
        is_extended: false,
        reads: Form::Int,
        makes: Form::Int,
        other: Demand::empty(),
        decoration_words: 0,
    };

    const fn new(op: Op, fuses: bool, decorated: Decorated) -> Self {
        let (Some(target), Operands::Typed(operands), Output::Typed(result)) =
            (target(op, fuses), op.operands(), op.output())
        else {
            return Self::NONE;
        };
        let (opcode, extended, words) = match target {
            Target::Core(core) => (core, 0, 3 + operands.len()),
            Target::Extended(glsl) => (Spv::ExtInst, glsl as u32, 5 + operands.len()),
        };
        let contracts = matches!(
            target,
            Target::Core(Spv::FAdd | Spv::FSub | Spv::FMul | Spv::FmaKHR)
                | Target::Extended(Glsl::Fma)
        );
        let decorates = match decorated {
            Decorated::Nothing => false,
            Decorated::Doubles => matches!(result, Ty::F64),
            Decorated::AllFloats => true,
        };
        Self {
            opening: [head(opcode, words), type_id(result)],
            extended: [GLSL, extended],
            words: words as u8,
            is_extended: matches!(target, Target::Extended(_)),
            reads: Form::of(operands[0]),
            makes: Form::of(result),
            other: match result {
                Ty::Bool => Demand::empty(),
                _ => Form::of(result).other().demand(),
            },
            decoration_words: if contracts && decorates { DECORATION_WORDS as u8 } else { 0 },
        }
    }

    /// The row of each operation, with a multiply-add that is sure to be fused or not.
    pub fn table(fuses: bool, decorated: Decorated) -> &'static Rows {
        const fn table(fuses: bool, decorated: Decorated) -> Rows {
            let (mut rows, mut index) = ([Row::NONE; _], 0);
            while index < rows.len() {
                rows[index] = Row::new(Op::ALL[index], fuses, decorated);
                index += 1;
            }
            rows
        }
        const fn tables(decorated: Decorated) -> [Rows; 2] {
            [table(false, decorated), table(true, decorated)]
        }
        static TABLES: [[Rows; 2]; 3] =
            [tables(Decorated::Nothing), tables(Decorated::Doubles), tables(Decorated::AllFloats)];
        &TABLES[decorated as usize][usize::from(fuses)]
    }

    pub fn is_direct(&self) -> bool {
        self.words != 0
    }
}

pub type Rows = [Row; Op::ALL.len()];

impl Sweep<'_> {
    /// Operations come in no order that a processor could predict. So this writes the words of the
    /// longest form for each, and keeps as many as its row says.
    #[inline]
    pub fn direct(&mut self, value: Value, inst: &Inst, row: &Row, demand: Demand) {
        let (id, ids) = (self.asm.id(), &mut *self.ids);
        let words = self.asm.code.append_first(row.words.into(), MAX_WORDS);
        words[..2].copy_from_slice(&row.opening);
        words[2] = id;
        words[3..5].copy_from_slice(&row.extended);
        let operands = &mut words[3 + 2 * usize::from(row.is_extended)..];
        for (word, operand) in operands.iter_mut().zip(inst.args) {
            *word = ids[operand.index()].get(row.reads);
        }
        self.set(value, row.makes, id);
        let decoration =
            [head(Spv::Decorate, DECORATION_WORDS), id, Decoration::NoContraction as _];
        let kept = row.decoration_words.into();
        self.asm.decorations.append_first(kept, DECORATION_WORDS).copy_from_slice(&decoration);
        if demand.intersects(row.other) {
            self.cast(value, row.makes);
        }
    }
}

/// What the live operations of a module have to do with numbers.
#[derive(Clone, Copy, Debug, Default)]
pub struct Numbers {
    /// Some compute with 32-bit floats.
    pub floats: bool,
    /// Some read or make a double.
    pub doubles: bool,
    /// Some compute in halves.
    pub halves: bool,
    /// Some read or make a 64-bit integer.
    pub longs: bool,
    /// Some round in a direction that the host cannot.
    pub directed_rounding: bool,
}

impl Numbers {
    pub fn of(usage: &Usage) -> Self {
        let has = |ops| usage.of(ops).any();
        let undirected = ops_where!(|op| op.is(Properties::FLOAT) && !op.is(Properties::INTEGRAL));
        Self {
            floats: has(ops_where!(
                |op| op.is(Properties::FLOAT.union(Properties::ROUNDS)) && op.involves(Ty::F32)
            )),
            doubles: has(ops_where!(|op| op.involves(Ty::F64))),
            halves: has(ops_where!(|op| op.needs_halves())),
            longs: has(ops_where!(|op| op.involves(Ty::I64))),
            directed_rounding: usage.of(undirected).any_with(FloatMode::ROUNDING),
        }
    }
}
