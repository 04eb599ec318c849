//! The meaning of each operation on constants.

mod float;
mod halves;

use crate::{Inst, Op, Ty};

/// The result of `inst` on operands with these bits, or `None` if it is unspecified or the
/// operation is not one that [folds](crate::Properties::FOLDS). A bool is 0 or 1.
pub fn evaluate(inst: &Inst, operands: [u64; 3]) -> Option<u64> {
    let [a, b, c] = operands.map(|bits| bits as u32);
    let [wide_a, wide_b, wide_c] = operands;
    let (signed_a, signed_b) = (a as i32, b as i32);
    let (long_a, long_b) = (wide_a as i64, wide_b as i64);
    let word = match inst.op {
        Op::Select => return Some(if a != 0 { wide_b } else { wide_c }),
        Op::Not => a ^ 1,
        Op::And | Op::IAnd => a & b,
        Op::Or | Op::IOr => a | b,
        Op::Xor | Op::IXor => a ^ b,
        Op::IAdd => a.wrapping_add(b),
        Op::ISub => a.wrapping_sub(b),
        Op::INeg => a.wrapping_neg(),
        Op::IAbs => signed_a.unsigned_abs(),
        Op::IMul => a.wrapping_mul(b),
        Op::UMulHi => ((u64::from(a) * u64::from(b)) >> 32) as u32,
        Op::SMulHi => ((i64::from(signed_a) * i64::from(signed_b)) >> 32) as u32,
        Op::UMin => a.min(b),
        Op::UMax => a.max(b),
        Op::SMin => signed_a.min(signed_b) as u32,
        Op::SMax => signed_a.max(signed_b) as u32,
        Op::INot => !a,
        Op::Shl => a.checked_shl(b)?,
        Op::UShr => a.checked_shr(b)?,
        Op::SShr => signed_a.checked_shr(b)? as u32,
        Op::UExtract | Op::SExtract => {
            let above = 32u32.checked_sub(b.checked_add(c)?)?;
            match (c, inst.op) {
                (0, _) => 0,
                (_, Op::UExtract) => a << above >> (32 - c),
                _ => (signed_a << above >> (32 - c)) as u32,
            }
        }
        Op::Insert => {
            let start = u32::from(inst.mods);
            let mask = ((1u64.checked_shl(inst.imm.into())? - 1) as u32).checked_shl(start)?;
            a & !mask | b << start & mask
        }
        Op::Reverse => a.reverse_bits(),
        Op::CountOnes => a.count_ones(),
        Op::UFindMsb => highest_bit(a),
        Op::SFindMsb => highest_bit(if signed_a < 0 { !a } else { a }),
        Op::IEq => (a == b).into(),
        Op::INe => (a != b).into(),
        Op::ULt => (a < b).into(),
        Op::ULe => (a <= b).into(),
        Op::SLt => (signed_a < signed_b).into(),
        Op::SLe => (signed_a <= signed_b).into(),
        Op::LEq => (wide_a == wide_b).into(),
        Op::LULt => (wide_a < wide_b).into(),
        Op::LSLt => (long_a < long_b).into(),
        Op::Pack => return Some(u64::from(a) | u64::from(b) << 32),
        Op::LAdd => return Some(wide_a.wrapping_add(wide_b)),
        Op::LSub => return Some(wide_a.wrapping_sub(wide_b)),
        Op::LMul => return Some(wide_a.wrapping_mul(wide_b)),
        Op::LSign => return Some(long_a.signum() as u64),
        Op::LUDiv | Op::LSDiv if wide_b == 0 => return Some(u64::MAX),
        Op::LURem | Op::LSRem | Op::LSMod if wide_b == 0 => return Some(wide_a),
        Op::LUDiv => return Some(wide_a / wide_b),
        Op::LURem => return Some(wide_a % wide_b),
        Op::LSDiv => return Some(long_a.wrapping_div(long_b) as u64),
        Op::LSRem => return Some(long_a.wrapping_rem(long_b) as u64),
        Op::LSMod => {
            let remainder = long_a.wrapping_rem(long_b);
            let wrong_sign = remainder != 0 && (remainder < 0) != (long_b < 0);
            return Some((if wrong_sign { remainder + long_b } else { remainder }) as u64);
        }
        Op::LShl => return wide_a.checked_shl(b),
        Op::LUShr => return wide_a.checked_shr(b),
        Op::LSShr => return Some(long_a.checked_shr(b)? as u64),
        op if op.reads(Ty::F16x2) => return halves::evaluate(inst, operands),
        _ => return float::evaluate(inst, operands),
    };
    Some(word.into())
}

pub use float::widen_half;

fn highest_bit(word: u32) -> u32 {
    31u32.wrapping_sub(word.leading_zeros())
}
