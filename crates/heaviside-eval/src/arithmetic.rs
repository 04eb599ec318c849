//! Pure operations, and the updates of atomics.

use heaviside_ir::{
    AtomicOp, FloatMode, Inst, Op, Properties, Rounding, Size, Value, Width, evaluate, match_op,
    widen_half,
};

use crate::JUNK;

/// The result of a pure operation that has one, unless it belongs to a graphics stage.
pub fn single(inst: &Inst, operands: [u64; 3]) -> Option<u64> {
    if inst.op.is(Properties::FOLDS) {
        let copies = if inst.size() == Some(Size::B64) { 1 << 32 | 1 } else { 1 };
        return Some(evaluate(inst, operands).unwrap_or(u64::from(JUNK) * copies));
    }
    let flushed = |float: f32| match inst.float_mode().has(FloatMode::FLUSH) {
        true if float.is_subnormal() => 0f32.copysign(float),
        _ => float,
    };
    let [a, b, _] = operands.map(|bits| f64::from(flushed(f32::from_bits(bits as u32))));
    let precise = match_op!(inst.op, for |op| op.is_approximate(), {
        Op::DRcp => return Some(f64::from_bits(operands[0]).recip().to_bits()),
        Op::DRsq => return Some(f64::from_bits(operands[0]).sqrt().recip().to_bits()),
        Op::FDiv => a / b,
        Op::FRcp => a.recip(),
        Op::FRsq => a.sqrt().recip(),
        Op::FSqrt => a.sqrt(),
        Op::FExp2 => a.exp2(),
        Op::FLog2 => a.log2(),
        Op::FSin => a.sin(),
        Op::FCos => a.cos(),
    } else return None);
    Some(flushed(precise as f32).to_bits().into())
}

/// The results of a pure operation, if it has two.
pub fn pair(op: Op, operands: [u64; 3]) -> Option<[u64; 2]> {
    let [a, b, _] = operands;
    Some(match op {
        Op::Unpack => [a & u64::from(u32::MAX), a >> 32],
        Op::UnpackHalves => halves(a),
        Op::LUDivRem => [Op::LUDiv, Op::LURem].map(|op| apply(op, FloatMode::IEEE, a, b)),
        _ => return None,
    })
}

fn halves(word: u64) -> [u64; 2] {
    [word, word >> 16].map(|half| widen_half(half as u16).into())
}

fn apply(op: Op, mode: FloatMode, a: u64, b: u64) -> u64 {
    let inst = Inst::new(op, [Value::NONE; 0]).with_mods(mode.0);
    evaluate(&inst, [a, b, 0]).unwrap_or(JUNK.into())
}

/// What an atomic stores in place of `old`. Bits beyond its width do not count.
pub fn updated(op: AtomicOp, width: Width, old: u64, operand: u64, expected: u64) -> u64 {
    let signed = |bits: u64| (bits as i64) << (u64::BITS - width.bytes().min(8) * 8);
    let on_halves = |op: Op| {
        let (old, operand) = (halves(old), halves(operand));
        let [low, high] = [0, 1].map(|half| apply(op, FloatMode::IEEE, old[half], operand[half]));
        apply(Op::PackHalves, FloatMode::IEEE, low, high)
    };
    match op {
        AtomicOp::Add => old.wrapping_add(operand),
        AtomicOp::UMin => old.min(operand),
        AtomicOp::UMax => old.max(operand),
        AtomicOp::SMin => std::cmp::min_by_key(old, operand, |&bits| signed(bits)),
        AtomicOp::SMax => std::cmp::max_by_key(old, operand, |&bits| signed(bits)),
        AtomicOp::And => old & operand,
        AtomicOp::Or => old | operand,
        AtomicOp::Xor => old ^ operand,
        AtomicOp::CompareExchange if old != expected => old,
        AtomicOp::Exchange | AtomicOp::CompareExchange => operand,
        AtomicOp::Increment if old >= operand => 0,
        AtomicOp::Increment => old + 1,
        AtomicOp::Decrement if old == 0 || old > operand => operand,
        AtomicOp::Decrement => old - 1,
        AtomicOp::FAdd => apply(Op::FAdd, FloatMode::new(Rounding::Nearest, true), old, operand),
        AtomicOp::HAdd => on_halves(Op::FAdd),
        AtomicOp::HMin => on_halves(Op::FMin),
        AtomicOp::HMax => on_halves(Op::FMax),
    }
}
