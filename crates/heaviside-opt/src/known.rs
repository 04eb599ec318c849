//! Facts about a value that follow from the few instructions before it.

use heaviside_ir::{Function, Inst, Interface, Module, Op, Port, PortKind, Properties, Value};
use heaviside_types::{CbufSlot, Stage};

/// How far into operands a question looks.
const DEPTH: u32 = 4;
const ADDRESS_DEPTH: u32 = 6;

/// The low `count` bits, or all of them.
pub(crate) const fn low_bits(count: u32) -> u32 {
    !u32::MAX.unbounded_shl(count)
}

/// The low word of `value`, if it is a constant.
#[inline]
pub fn word(function: &Function, value: Value) -> Option<u32> {
    function.constant(value).map(|bits| bits as u32)
}

/// The first operand and the constant second one, if `op` defines `value` in that way.
#[inline]
pub fn with_constant(function: &Function, value: Value, op: Op) -> Option<(Value, u32)> {
    let inst = &function[value];
    if inst.op == op { Some((inst.args[0], word(function, inst.args[1])?)) } else { None }
}

/// `value` as another value plus a constant.
#[inline]
pub fn split_addend(function: &Function, value: Value) -> (Value, u32) {
    match word(function, value) {
        Some(constant) => (Value::ZERO, constant),
        None => with_constant(function, value, Op::IAdd).unwrap_or((value, 0)),
    }
}

/// The constant buffer word that `value` is.
#[inline]
pub fn cbuf_slot(function: &Function, value: Value) -> Option<CbufSlot> {
    let result = &function[value];
    let row = &function[(result.op == Op::Result).then_some(result.args[0])?];
    (row.op == Op::CbufRow).then(|| CbufSlot::new(row.mods, row.imm * 16 + result.imm * 4))
}

/// The comparison that holds exactly when `inst` does not.
pub(crate) fn inverse_comparison(inst: Inst) -> Option<Inst> {
    let [a, b, _] = inst.args;
    Some(match inst.op {
        Op::IEq => Inst::new(Op::INe, [a, b]),
        Op::INe => Inst::new(Op::IEq, [a, b]),
        Op::ULt => Inst::new(Op::ULe, [b, a]),
        Op::ULe => Inst::new(Op::ULt, [b, a]),
        Op::SLt => Inst::new(Op::SLe, [b, a]),
        Op::SLe => Inst::new(Op::SLt, [b, a]),
        Op::FCmp | Op::DCmp => inst.with_imm(inst.comparison().complement().bits().into()),
        _ => return None,
    })
}

/// Whether one condition is plainly the negation of the other.
#[inline]
pub(crate) fn are_inverse(function: &Function, a: Value, b: Value) -> bool {
    let (first, second) = (&function[a], &function[b]);
    match (first.op, second.op) {
        (Op::Not, _) => first.args[0] == b,
        (_, Op::Not) => second.args[0] == a,
        _ => {
            second.args[..2].contains(&first.args[0]) && inverse_comparison(*first) == Some(*second)
        }
    }
}

/// Whether `value` is the fragment's interpolated `1 / w`.
pub fn is_reciprocal_w(function: &Function, value: Value) -> bool {
    function[value] == PortKind::FragCoord.at(3).inst(Op::Input, [])
}

/// Whether `value` is made of constants and constant buffers alone, and so the same in all threads.
pub fn is_uniform(function: &Function, value: Value) -> bool {
    is_uniform_within(function, value, DEPTH)
}

fn is_uniform_within(function: &Function, value: Value, depth: u32) -> bool {
    let inst = &function[value];
    let mut operands = inst.args.into_iter().filter_map(Value::present);
    inst.op == Op::Const
        || cbuf_slot(function, value).is_some()
        || (inst.op.is(Properties::FOLDS)
            && depth > 0
            && operands.all(|operand| is_uniform_within(function, operand, depth - 1)))
}

/// How many low bits of `value` are sure to be zero.
pub fn trailing_zeros(function: &Function, value: Value) -> u32 {
    trailing_zeros_within(function, value, DEPTH)
}

fn trailing_zeros_within(function: &Function, value: Value, depth: u32) -> u32 {
    let inst = &function[value];
    let of = |operand: usize| match depth {
        0 => 0,
        _ => trailing_zeros_within(function, inst.args[operand], depth - 1),
    };
    let zeros = match inst.op {
        Op::Const => word(function, value).map_or(0, u32::trailing_zeros),
        Op::Shl => of(0) + word(function, inst.args[1]).map_or(0, |count| count % 32),
        Op::UShr | Op::SShr => {
            word(function, inst.args[1]).map_or(0, |count| of(0).saturating_sub(count))
        }
        Op::IMul => of(0) + of(1),
        Op::IAnd => of(0).max(of(1)),
        Op::IAdd | Op::ISub | Op::IOr | Op::IXor | Op::UMin => of(0).min(of(1)),
        Op::Select => of(1).min(of(2)),
        _ => 0,
    };
    zeros.min(32)
}

/// A number that `value`, read as unsigned, does not exceed.
pub fn upper_bound(function: &Function, value: Value) -> u32 {
    upper_bound_within(function, None, value, DEPTH)
}

/// The same, with what the module says of its threads' ids.
pub(crate) fn bound_in(module: &Module, value: Value) -> u32 {
    upper_bound_within(&module.function, Some(&module.interface), value, DEPTH)
}

/// The same for an address, which is worth a longer look.
pub fn address_bound(function: &Function, interface: &Interface, value: Value) -> u32 {
    upper_bound_within(function, Some(interface), value, ADDRESS_DEPTH)
}

/// The highest value of an input that numbers the threads of a workgroup.
pub(crate) fn last_thread(interface: &Interface, port: Port) -> Option<u32> {
    let has_size = interface.stage == Stage::Compute && !interface.specialized;
    let workgroup = has_size.then_some(&interface.workgroup_size)?;
    let count = match port.kind {
        PortKind::LocalId => *workgroup.get(usize::from(port.index))?,
        PortKind::LocalIndex => workgroup.iter().copied().fold(1, u32::saturating_mul),
        _ => return None,
    };
    count.checked_sub(1)
}

fn upper_bound_within(
    function: &Function,
    interface: Option<&Interface>,
    value: Value,
    depth: u32,
) -> u32 {
    let inst = &function[value];
    let of = |operand: usize| match depth {
        0 => word(function, inst.args[operand]).unwrap_or(u32::MAX),
        _ => upper_bound_within(function, interface, inst.args[operand], depth - 1),
    };
    let constant = |operand: usize| word(function, inst.args[operand]);
    let bound = match inst.op {
        Op::Const => word(function, value),
        Op::IAnd | Op::UMin => Some(of(0).min(of(1))),
        Op::Select => Some(of(1).max(of(2))),
        Op::IAdd => of(0).checked_add(of(1)),
        Op::IMul => of(0).checked_mul(of(1)),
        Op::Shl => constant(1).and_then(|count| of(0).checked_mul(1u32.checked_shl(count)?)),
        Op::UShr => constant(1).and_then(|count| of(0).checked_shr(count)),
        Op::SShr => constant(1)
            .and_then(|count| Some(i32::try_from(of(0)).ok()?.checked_shr(count)? as u32)),
        Op::UExtract => constant(2).and_then(|length| Some(1u32.checked_shl(length)? - 1)),
        Op::IOr | Op::IXor => Some(u32::MAX.unbounded_shr((of(0) | of(1)).leading_zeros())),
        Op::Input => interface.and_then(|it| last_thread(it, Port::of(inst))),
        Op::Insert => {
            let field = of(1).min(low_bits(inst.imm.into())).unbounded_shl(inst.mods.into());
            Some(u32::MAX.unbounded_shr((of(0) | field).leading_zeros()))
        }
        Op::CountOnes => Some(32),
        Op::LaneId => Some(31),
        _ => None,
    };
    bound.unwrap_or(u32::MAX)
}
