//! The code between `SAM` and `RAM`, which runs in all four lanes of each quad that has an active one.
//!
//! `TXD` has no room for the gradients of a volume or a cube. So compilers spread one lane's place and
//! gradients over its quad, and let an ordinary sample take the differences. They do so for each lane:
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
//!
//! The lane that was broadcast needs no exchange at all, and gets a sample from its own registers. Where
//! the program keeps the result in that lane alone, as compilers do, the exchanges are then unused.

use std::array::from_fn;

use arrayvec::ArrayVec;
use heaviside_host::Texel;
use heaviside_ir::{FloatMode, ImageAccess, ImageOp, Inst, Level, Op, Properties, Value};
use heaviside_types::{Differences, Stage};

use super::texture::UNIT;
use super::warp::LAST_LANE;
use crate::lifter::Lifter;

/// What a value is in each lane of the thread's quad.
#[derive(Clone, Copy, Debug)]
struct Lanes {
    /// As any thread works it out.
    shared: [Value; 4],
    /// As the thread that all its broadcasts came from does.
    direct: [Value; 4],
    /// A bit for each lane that a broadcast came from.
    sources: u8,
}

impl Lanes {
    const fn of_values(values: [Value; 4]) -> Self {
        Self { shared: values, direct: values, sources: 0 }
    }

    /// Applies `op` in each lane. It also gets the number of that lane.
    fn zip<const N: usize>(
        operands: [Self; N],
        mut op: impl FnMut(usize, [Value; N]) -> Value,
    ) -> Self {
        let shared = from_fn(|lane| op(lane, operands.map(|it| it.shared[lane])));
        let direct = from_fn(|lane| op(lane, operands.map(|it| it.direct[lane])));
        Self { shared, direct, sources: operands.iter().fold(0, |all, it| all | it.sources) }
    }
}

/// The operands of a sample that may differ between lanes: the coordinates, the layer and the reference.
fn varying_operands(access: &mut ImageAccess) -> impl Iterator<Item = &mut Value> {
    access.coords.iter_mut().chain(&mut access.reference)
}

/// How many of the latest values are remembered. A sample for each of four lanes takes about 120.
const MAX_REMEMBERED: usize = 256;
/// How far into operands a value is followed, and through how many in all.
const MAX_DEPTH: u32 = 8;
const MAX_STEPS: u32 = 64;

/// What is known of the quad since `SAM`.
#[derive(Debug, Default)]
pub(crate) struct Quad {
    /// Whether `RAM` is still to come.
    pub(crate) is_awake: bool,
    known: Vec<(Value, Lanes)>,
}

impl Quad {
    pub(crate) fn set_awake(&mut self, is_awake: bool) {
        self.known.clear();
        self.is_awake = is_awake;
    }

    fn remember(&mut self, value: Value, lanes: Lanes) {
        if self.is_awake {
            self.known.push((value, lanes));
        }
    }

    fn recall(&self, value: Value) -> Option<Lanes> {
        let mut latest = self.known.iter().rev().take(MAX_REMEMBERED);
        latest.find(|&&(known, _)| known == value).map(|&(_, lanes)| lanes)
    }
}

impl Lifter<'_, '_> {
    /// Control flow comes before `RAM`. The woken lanes would take it by themselves, and what is known
    /// of them may go out of scope, so they are given up.
    #[cold]
    pub(crate) fn abandon_quad(&mut self) {
        self.b.report(Differences::NARROW_WARP | Differences::TEXTURE_STATE);
        self.quad.set_awake(false);
    }

    /// The `value` of one lane of the quad, for all of them.
    pub(super) fn broadcast_in_quad(&mut self, value: Value, lane: usize) -> Value {
        let (result, lanes) = match self.lanes_of(value) {
            Some(Lanes { shared, direct, sources }) => (
                self.direct_in_source(sources, direct[lane], shared[lane]),
                Lanes { shared: [shared[lane]; 4], direct: [direct[lane]; 4], sources },
            ),
            None => {
                let result = self.exchange(value, lane);
                (result, Lanes { shared: [result; 4], direct: [value; 4], sources: 1 << lane })
            }
        };
        self.quad.remember(result, lanes);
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
        let sums = Lanes::zip([a, b], |lane, operands| {
            let place = self.b.word(lane as u32);
            self.swizzled_add(mode, operands, signs, place)
        });
        self.quad.remember(sum, sums);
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
        let operands: ArrayVec<Lanes, 5> =
            varying_operands(&mut access).map(|operand| self.gather_lanes(*operand)).collect();
        let sources = operands.iter().fold(0, |all, lanes| all | lanes.sources);
        // Most of these samples are never used.
        let [(own, shared), (_, direct)] = [false, true].map(|is_direct| {
            let view = |lanes: &Lanes| if is_direct { lanes.direct } else { lanes.shared };
            let corners: ArrayVec<_, 5> = operands.iter().map(view).collect();
            let level = self.gradients(&corners[..axes], access.level);
            let mut access = ImageAccess { level, ..access.clone() };
            let own = self.context().image(access.clone());
            let each: [Texel; 4] = from_fn(|lane| {
                varying_operands(&mut access).zip(&corners).for_each(|(it, at)| *it = at[lane]);
                self.context().image(access.clone())
            });
            (own, each)
        });
        let in_source = direct[sources.trailing_zeros() as usize % 4];
        let words = from_fn(|component| {
            let word =
                self.direct_in_source(sources, in_source.words[component], own.words[component]);
            let [shared, direct] = [shared, direct].map(|each| each.map(|it| it.words[component]));
            self.quad.remember(word, Lanes { shared, direct, sources });
            word
        });
        Texel { words, ..own }
    }

    /// The differences of each coordinate across the quad.
    fn gradients(&mut self, coords: &[[Value; 4]], level: Level) -> Level {
        let [along_x, along_y] = [1, 2].map(|neighbour| {
            from_fn(|axis| {
                let Some(lanes) = coords.get(axis) else { return Value::NONE };
                let difference = self.b.fsub(UNIT, lanes[neighbour], lanes[0]);
                let Level::Bias(bias) = level else { return difference };
                let factor = self.b.float_op(Op::FExp2, UNIT, [bias]);
                self.b.fmul(UNIT, difference, factor)
            })
        });
        Level::Gradients(along_x, along_y)
    }

    /// `direct` in the one lane that all broadcasts came from, if there is one, and else `shared`.
    fn direct_in_source(&mut self, sources: u8, direct: Value, shared: Value) -> Value {
        if !sources.is_power_of_two() || !self.b.optimizes() {
            return shared;
        }
        let is_source = self.is_among_places(sources.into());
        self.b.select(is_source, direct, shared)
    }

    /// What `value` is in each lane. Where that cannot be worked out, it holds for the active ones.
    fn gather_lanes(&mut self, value: Value) -> Lanes {
        self.lanes_of(value)
            .unwrap_or_else(|| Lanes::of_values(from_fn(|lane| self.exchange(value, lane))))
    }

    /// The `value` of one lane of the quad, which must be active.
    fn exchange(&mut self, value: Value, lane: usize) -> Value {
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
        self.lanes_within(value, MAX_DEPTH, &mut { MAX_STEPS })
    }

    fn lanes_within(&mut self, value: Value, depth: u32, steps: &mut u32) -> Option<Lanes> {
        let inst = self.b.inst(value);
        let is_cbuf = inst.op == Op::Result && self.b.inst(inst.args[0]).op == Op::CbufRow;
        if inst.op == Op::Const || is_cbuf {
            return Some(Lanes::of_values([value; 4]));
        }
        if let Some(lanes) = self.quad.recall(value) {
            return Some(lanes);
        }
        if inst.op == Op::IAnd
            && self.b.matches(inst.args[0], Op::LaneId).is_some()
            && let Some(mask @ 0..4) = self.b.as_word(inst.args[1])
        {
            return Some(Lanes::of_values(from_fn(|lane| self.b.word(lane as u32 & mask))));
        }
        let is_arithmetic =
            inst.op.is(Properties::PURE) && !matches!(inst.op, Op::Input | Op::Interpolate);
        if !is_arithmetic || inst.args[0] == Value::NONE {
            return None;
        }
        *steps = steps.checked_sub(1)?;
        let mut operands = [Lanes::of_values([Value::NONE; 4]); 3];
        for (lanes, operand) in operands.iter_mut().zip(inst.args) {
            if operand != Value::NONE {
                *lanes = self.lanes_within(operand, depth.checked_sub(1)?, steps)?;
            }
        }
        let lanes = Lanes::zip(operands, |_, args| self.b.emit(Inst { args, ..inst }));
        self.quad.remember(value, lanes);
        Some(lanes)
    }
}
