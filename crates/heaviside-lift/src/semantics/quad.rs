//! The code between `SAM` and `RAM`, which runs in all four lanes of each quad that has an active one.
//!
//! `TXD` has no room for the gradients of a volume or a cube. So compilers spread one lane's place and
//! gradients over its quad, and let a plain sample take the differences. They do so for each lane:
//!
//! ```text
//! SHFL.IDX p, place, lane                     p, x, y = those of that lane
//! SHFL.IDX x, along_x, lane
//! SHFL.IDX y, along_y, lane          =>       c0, c1, c2, c3 = p, p + x, p + y, p + x + y
//! FSWZADD c, x, p, 0xcc
//! FSWZADD c, y, c, 0xf0
//! TEX.NDV d, c                                d = sample c, gradients(c1 - c0, c2 - c0)
//! ```
//!
//! A host cannot wake lanes, and only its fragments have derivatives. But all that follows from a
//! broadcast is known to the whole quad, so each thread works out the other lanes' values for itself.

use std::array::from_fn;

use heaviside_ir::{FloatMode, ImageAccess, ImageOp, Inst, Level, Op, Properties, Value};
use heaviside_opt::Texel;
use heaviside_types::{Differences, Stage};

use super::texture::UNIT;
use super::warp::LAST_LANE;
use crate::lifter::Lifter;

/// What a value is in each lane of the thread's quad.
type Lanes = [Value; 4];

/// How many of the latest values are remembered. A sample for each of four lanes takes about 120.
const MOST_REMEMBERED: usize = 256;
/// How far into operands a value is followed, and through how many in all.
const MOST_DEPTH: u32 = 8;
const MOST_STEPS: u32 = 64;

/// What is known of the quad since `SAM`.
#[derive(Debug, Default)]
pub(crate) struct Quad {
    /// Whether `RAM` is still to come.
    pub(super) is_awake: bool,
    known: Vec<(Value, Lanes)>,
}

impl Quad {
    pub(super) fn wake(&mut self) {
        self.known.clear();
        self.is_awake = true;
    }

    pub(super) fn rest(&mut self) {
        self.known.clear();
        self.is_awake = false;
    }

    fn remember(&mut self, value: Value, lanes: Lanes) {
        if self.is_awake {
            self.known.push((value, lanes));
        }
    }

    fn recall(&self, value: Value) -> Option<Lanes> {
        let mut latest = self.known.iter().rev().take(MOST_REMEMBERED);
        latest.find(|&&(known, _)| known == value).map(|&(_, lanes)| lanes)
    }
}

impl Lifter<'_, '_> {
    /// The `value` of one lane of the quad, for all of them.
    pub(super) fn broadcast_in_quad(&mut self, value: Value, lane: usize) -> Value {
        let result = self.in_lane(value, lane);
        self.io.quad.remember(result, [result; 4]);
        result
    }

    /// Notes what a swizzled add, whose result in this lane is `sum`, gives in the others.
    pub(super) fn note_swizzled_add(
        &mut self,
        sum: Value,
        mode: FloatMode,
        [a, b]: [Value; 2],
        signs: u32,
    ) {
        let (Some(a), Some(b)) = (self.lanes_of(a), self.lanes_of(b)) else { return };
        let sums = from_fn(|lane| {
            let place = self.b.word(lane as u32);
            self.swizzled_add(mode, [a[lane], b[lane]], signs, place)
        });
        self.io.quad.remember(sum, sums);
    }

    /// Makes an access that takes its derivatives from a quad which the host may not have.
    pub(super) fn access_across_quad(&mut self, mut access: ImageAccess, axes: usize) -> Texel {
        let is_known = access.coords[..axes].iter().all(|&coord| self.lanes_of(coord).is_some());
        if !is_known || access.op == ImageOp::Lod {
            // This is right only if the whole quad was active before.
            self.b.report(Differences::TEXTURE_STATE);
            if self.stage == Stage::Fragment || access.op == ImageOp::Lod {
                return self.context().image(access);
            }
        }
        let mut gradients = [[Value::NONE; 3]; 2];
        for axis in 0..axes {
            let [corner, beside, below] = from_fn(|lane| self.in_lane(access.coords[axis], lane));
            for (gradient, far) in gradients.iter_mut().zip([beside, below]) {
                gradient[axis] = self.b.fsub(UNIT, far, corner);
                if let Level::Bias(bias) = access.level {
                    let factor = self.b.float_op(Op::FExp2, UNIT, [bias]);
                    gradient[axis] = self.b.fmul(UNIT, gradient[axis], factor);
                }
            }
        }
        access.level = Level::Gradients(gradients[0], gradients[1]);
        let own = self.context().image(access.clone());
        if is_known {
            // These stay only if a shuffle asks for another lane's texel.
            let others: [Texel; 4] = from_fn(|lane| {
                let mut access = access.clone();
                for operand in access.coords.iter_mut().chain(&mut access.reference) {
                    *operand = self.in_lane(*operand, lane);
                }
                self.context().image(access)
            });
            for (component, word) in own.words.into_iter().enumerate() {
                self.io.quad.remember(word, others.map(|texel| texel.words[component]));
            }
        }
        own
    }

    /// What `value` is in one lane. Unless that can be worked out, the lane must be active.
    fn in_lane(&mut self, value: Value, lane: usize) -> Value {
        if let Some(lanes) = self.lanes_of(value) {
            return lanes[lane];
        }
        if self.stage == Stage::Fragment {
            return self.b.emit(Inst::new(Op::QuadBroadcast, [value]).with_imm(lane as u16));
        }
        let (own, place) = (self.b.op(Op::LaneId, []), self.place_in_quad());
        let first = self.b.isub(own, place);
        let source = self.b.iadd(first, lane as u32);
        let source = self.b.iand(source, LAST_LANE);
        self.b.op(Op::Shuffle, [value, source])
    }

    /// `None` if the value depends on what only each lane itself has.
    fn lanes_of(&mut self, value: Value) -> Option<Lanes> {
        self.lanes_within(value, MOST_DEPTH, &mut { MOST_STEPS })
    }

    fn lanes_within(&mut self, value: Value, depth: u32, steps: &mut u32) -> Option<Lanes> {
        let inst = self.b.inst(value);
        let is_cbuf = inst.op == Op::Result && self.b.inst(inst.args[0]).op == Op::CbufRow;
        if inst.op == Op::Const || is_cbuf {
            return Some([value; 4]);
        }
        if let Some(lanes) = self.io.quad.recall(value) {
            return Some(lanes);
        }
        if inst.op == Op::IAnd
            && self.b.matches(inst.args[0], Op::LaneId).is_some()
            && let Some(mask @ 0..4) = self.b.as_word(inst.args[1])
        {
            return Some(from_fn(|lane| self.b.word(lane as u32 & mask)));
        }
        let is_arithmetic =
            inst.op.is(Properties::PURE) && !matches!(inst.op, Op::Input | Op::Interpolate);
        if !is_arithmetic || inst.args[0] == Value::NONE {
            return None;
        }
        *steps = steps.checked_sub(1)?;
        let mut operands = [[Value::NONE; 4]; 3];
        for (lanes, operand) in operands.iter_mut().zip(inst.args) {
            if operand != Value::NONE {
                *lanes = self.lanes_within(operand, depth.checked_sub(1)?, steps)?;
            }
        }
        let lanes =
            from_fn(|lane| self.b.emit(Inst { args: operands.map(|lanes| lanes[lane]), ..inst }));
        self.io.quad.remember(value, lanes);
        Some(lanes)
    }
}
