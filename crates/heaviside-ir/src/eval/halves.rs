//! Operations on words of two halves.

use rustc_apfloat::ieee::Half;
use rustc_apfloat::{Float, Round};

use super::float::{arithmetic, bits, compare};
use crate::{HalfLanes, Inst, Op, Properties, Ty};

const SIGNS: u64 = 0x8000_8000;

const fn folds_halves(op: Op) -> bool {
    op.is(Properties::FOLDS) && op.reads(Ty::F16x2)
}

pub(super) fn evaluate(inst: &Inst, operands: [u64; 3]) -> Option<u64> {
    let [a, b, c] = operands;
    let lane = |word: u64, lane: u8| word >> (16 * lane) & 0xffff;
    let halves = |place: u8| operands.map(|word| Half::from_bits(lane(word, place).into()));
    let each = |half: &dyn Fn(u8) -> u64| half(0) | half(1) << 16;
    let like = |single: Op| {
        each(&|place| bits(arithmetic(single, halves(place), Round::NearestTiesToEven)))
    };
    Some(match_op!(inst.op, for |op| folds_halves(op), {
        Op::HAdd => like(Op::FAdd),
        Op::HMul => like(Op::FMul),
        Op::HFma => like(Op::FFma),
        Op::HSat => like(Op::FSat),
        Op::HNeg => a ^ SIGNS,
        Op::HAbs => a & !SIGNS,
        Op::HVanish => each(&|place| {
            if halves(place)[1..].iter().any(|it| it.is_zero()) { 0 } else { lane(a, place) }
        }),
        Op::HSelect => if a != 0 { b } else { c },
        Op::HShuffle => each(&|place| lane(a | b << 32, HalfLanes::of(inst).0[usize::from(place)])),
        Op::HCmp => compare(halves(0)[0], halves(0)[1], inst.comparison()),
    } else return None))
}
