//! An instruction in assembly form.

use rspirv::binary::Disassemble;
use rspirv::dr::Operand;
use rspirv::spirv::Op;

use crate::module::{Id, Instruction, Module, extended};

/// Writes each id as the number that `number` gives it.
pub fn text(module: &Module, instruction: &Instruction, number: impl Fn(Id) -> u64) -> String {
    let id = |id| format!("%{}", number(id));
    let mut uses = instruction.uses.iter().copied().map(id);
    let mut words = Vec::from_iter(instruction.result.map(|result| id(result) + " ="));
    words.push(format!("Op{}", instruction.source.class.opname));
    words.extend(instruction.result_type().and_then(|_| uses.next()));
    for operand in instruction.operands() {
        words.extend(match operand.id_ref_any() {
            Some(_) => uses.next(),
            None => readable(module, instruction, operand).or_else(|| Some(operand.disassemble())),
        });
    }
    words.join(" ")
}

/// A literal whose meaning depends on another instruction.
fn readable(module: &Module, instruction: &Instruction, literal: &Operand) -> Option<String> {
    use Operand::{LiteralBit32, LiteralBit64, LiteralExtInstInteger, LiteralString};

    if let LiteralExtInstInteger(opcode) = *literal {
        let [LiteralString(set)] = module.definition(*instruction.uses.get(1)?)?.operands() else {
            return None;
        };
        return Some(extended(set, opcode)?.opname.to_owned());
    }
    if !matches!(instruction.opcode(), Op::Constant | Op::SpecConstant) {
        return None;
    }
    let ty = module.definition(instruction.result_type()?)?;
    Some(match (ty.opcode(), ty.operands(), literal) {
        (Op::TypeInt, [_, LiteralBit32(1)], LiteralBit32(bits)) => bits.cast_signed().to_string(),
        (Op::TypeInt, [_, LiteralBit32(1)], LiteralBit64(bits)) => bits.cast_signed().to_string(),
        (Op::TypeFloat, [LiteralBit32(32)], &LiteralBit32(bits))
            if !f32::from_bits(bits).is_nan() =>
        {
            format!("{:?}", f32::from_bits(bits))
        }
        (Op::TypeFloat, _, &LiteralBit64(bits)) if !f64::from_bits(bits).is_nan() => {
            format!("{:?}", f64::from_bits(bits))
        }
        (Op::TypeFloat, _, LiteralBit32(bits)) => format!("{bits:#x}"),
        (Op::TypeFloat, _, LiteralBit64(bits)) => format!("{bits:#x}"),
        _ => return None,
    })
}
