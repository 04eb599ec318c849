//! Traces a texture handle to the constant buffer words that it is made of.
//!
//! A handle that is the OR of up to two words, each perhaps shifted and masked, is a recipe. If those
//! words are loaded at one run-time index, it is an array. Several recipes that meet in phis and
//! selects are a choice. Anything else indexes the whole pools, so giving up costs speed, never
//! correctness.

use arrayvec::ArrayVec;
use heaviside_ir::{Function, Op, Value};
use heaviside_types::{CbufSlot, HandlePart, HandleRecipe, Inquiry};

use super::constant::{LOG2_ROW_BYTES, ROW_BYTES};
use crate::Context;
use crate::known::{self, with_constant};

const DEPTH: u32 = 6;
pub(super) const MOST_CHOICES: usize = 8;
const MOST_VISITS: usize = 64;
/// A longer array goes through the pools.
const MOST_ELEMENTS: u32 = 256;
/// The buffer of the compiler's own constants, which are part of the program.
const COMPILER_CONSTANTS: u8 = 1;

/// Where a handle comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    Fixed(HandleRecipe),
    /// Element `(value >> shift) + first` of an array.
    Array {
        recipe: HandleRecipe,
        count: u32,
        value: Value,
        shift: u32,
        first: u32,
    },
    Choice(Vec<HandleRecipe>),
    Pool,
}

/// A recipe so far. A part with a stride is loaded from `slot + stride * index`.
#[derive(Clone, Copy, Debug, Default)]
struct Traced {
    recipe: HandleRecipe,
    index: Option<Value>,
}

impl Traced {
    fn of_part(part: HandlePart, index: Option<Value>) -> Self {
        Self { recipe: HandleRecipe::new([Some(part), None], 0), index }
    }

    /// `(self << shift) & mask`.
    fn shifted_and_masked(mut self, shift: u32, mask: u32) -> Option<Self> {
        for part in self.recipe.parts.iter_mut().flatten() {
            part.shift =
                u8::try_from(u32::from(part.shift) + shift).ok().filter(|&total| total < 32)?;
            part.mask = part.mask << shift & mask;
        }
        self.recipe.constant = self.recipe.constant.checked_shl(shift)? & mask;
        Some(self)
    }

    fn or(self, other: Self) -> Option<Self> {
        let mut parts = self.recipe.parts.into_iter().chain(other.recipe.parts).flatten();
        let recipe = HandleRecipe::new(
            [parts.next(), parts.next()],
            self.recipe.constant | other.recipe.constant,
        );
        let one_index = self.index.zip(other.index).is_none_or(|(a, b)| a == b);
        (parts.next().is_none() && one_index)
            .then_some(Self { recipe, index: self.index.or(other.index) })
    }
}

/// The origin of a handle that is plainly one recipe or one array.
pub(super) fn trace(function: &Function, env: &mut Inquiry, handle: Value) -> Option<Origin> {
    if let Some(slot) = known::cbuf_slot(function, handle) {
        return Some(Origin::Fixed(HandleRecipe::word(slot)));
    }
    match trace_within(function, env, handle, DEPTH)? {
        Traced { recipe, index: None } => Some(Origin::Fixed(recipe)),
        Traced { recipe, index: Some(index) } => array(function, env, recipe, index),
    }
}

/// The origin of any handle of a whole function. A path on which it is zero, as an unwritten register
/// is, does not count.
pub(crate) fn trace_through_joins(function: &Function, cx: &mut Context, handle: Value) -> Origin {
    trace(function, cx.env, handle)
        .or_else(|| choices(function, cx, handle))
        .unwrap_or(Origin::Pool)
}

fn choices(function: &Function, cx: &mut Context, handle: Value) -> Option<Origin> {
    let mut visited = ArrayVec::<Value, MOST_VISITS>::from_iter([handle]);
    let mut recipes = ArrayVec::<HandleRecipe, MOST_CHOICES>::new();
    let mut next = 0;
    while let Some(&value) = visited.get(next) {
        next += 1;
        let inst = &function[value];
        let sources = match inst.op {
            Op::Phi => function.list(inst),
            Op::Select => &inst.args[1..],
            // Every lane has the same words to choose from.
            Op::Shuffle | Op::QuadSwap | Op::QuadBroadcast => &inst.args[..1],
            _ => {
                let Traced { recipe, index: None } = trace_within(function, cx.env, value, DEPTH)?
                else {
                    return None;
                };
                if value != Value::ZERO && !recipes.contains(&recipe) {
                    recipes.try_push(recipe).ok()?;
                }
                continue;
            }
        };
        for source in sources {
            if !visited.contains(source) {
                visited.try_push(*source).ok()?;
            }
        }
    }
    match recipes[..] {
        [] => None,
        [only] => Some(Origin::Fixed(only)),
        _ => Some(Origin::Choice(cx.b.spare_choices.list(&recipes))),
    }
}

fn trace_within(
    function: &Function,
    env: &mut Inquiry,
    value: Value,
    depth: u32,
) -> Option<Traced> {
    if let Some(slot) = known::cbuf_slot(function, value) {
        return Some(Traced::of_part(HandlePart::word(slot), None));
    }
    let inst = &function[value];
    let [a, b, c] = inst.args;
    let depth = depth.checked_sub(1)?;
    let operand = |env: &mut Inquiry, value| trace_within(function, env, value, depth);
    match inst.op {
        Op::Const => Some(Traced {
            recipe: HandleRecipe::new([None; 2], known::word(function, value)?),
            index: None,
        }),
        Op::CbufWord => indexed_word(function, inst.mods, a, b),
        Op::IOr => operand(env, a)?.or(operand(env, b)?),
        Op::Shl => operand(env, a)?.shifted_and_masked(known::word(function, b)?, u32::MAX),
        Op::IAnd => [(a, b), (b, a)].into_iter().find_map(|(masked, mask)| {
            let mask = program_constant(function, env, mask)?;
            operand(env, masked)?.shifted_and_masked(0, mask)
        }),
        Op::Insert => {
            let field =
                (1u64.checked_shl(inst.imm.into())? - 1).checked_shl(inst.mods.into())? as u32;
            let base = operand(env, a)?.shifted_and_masked(0, !field)?;
            base.or(operand(env, b)?.shifted_and_masked(inst.mods.into(), field)?)
        }
        // The test that some hosts need of an indexed load's bounds.
        Op::Select if c == Value::ZERO && function[b].op == Op::CbufWord => operand(env, b),
        _ => None,
    }
}

fn program_constant(function: &Function, env: &mut Inquiry, value: Value) -> Option<u32> {
    known::word(function, value).or_else(|| {
        env.constant(
            known::cbuf_slot(function, value).filter(|slot| slot.buffer == COMPILER_CONSTANTS)?,
        )
    })
}

/// Undoes the split of a byte offset into a row and a component.
fn indexed_word(function: &Function, buffer: u8, row: Value, component: Value) -> Option<Traced> {
    let (offset, mut addend) = match with_constant(function, row, Op::UShr) {
        Some((offset, LOG2_ROW_BYTES)) if function[component].args[0] == offset => (offset, 0),
        _ => {
            let (first_row, rows) = known::split_addend(function, row);
            let (offset, LOG2_ROW_BYTES) = with_constant(function, first_row, Op::SShr)? else {
                return None;
            };
            (
                offset,
                rows.wrapping_mul(ROW_BYTES)
                    .wrapping_add(known::word(function, component)? % 4 * 4),
            )
        }
    };
    let (mut index, mut stride) = (offset, 1u32);
    for _ in 0..DEPTH {
        if let Some((term, constant)) = with_constant(function, index, Op::IAdd) {
            (index, addend) = (term, addend.wrapping_add(constant.wrapping_mul(stride)));
        } else if let Some((term, count)) = with_constant(function, index, Op::Shl) {
            (index, stride) = (term, stride.checked_mul(1u32.checked_shl(count)?)?);
        } else if let Some((term, factor)) = with_constant(function, index, Op::IMul) {
            (index, stride) = (term, stride.checked_mul(factor)?);
        }
    }
    let slot = CbufSlot::new(buffer, addend.try_into().ok()?);
    let stride = u16::try_from(stride).ok().filter(|&stride| stride != 0)?;
    Some(Traced::of_part(HandlePart { stride, ..HandlePart::word(slot) }, Some(index)))
}

/// Finds the extent of an array. An index with no plain bound may be negative, so that the array
/// runs from as early in the buffer as it can.
fn array(
    function: &Function,
    env: &mut Inquiry,
    mut recipe: HandleRecipe,
    index: Value,
) -> Option<Origin> {
    let is_indexed = |part: &&mut HandlePart| part.stride != 0;
    let mut parts: ArrayVec<&mut HandlePart, 2> =
        recipe.parts.iter_mut().flatten().filter(is_indexed).collect();
    // An index that counts bytes stands for an array of every word.
    let shift = if parts.iter().all(|part| part.stride == 1) { 2 } else { 0 };
    parts.iter_mut().for_each(|part| part.stride <<= shift);
    if parts.iter().any(|part| part.stride % 4 != 0 || part.slot.offset % 4 != 0) {
        return None;
    }
    let bound = known::upper_bound(function, index) >> shift;
    let (mut first, mut count) = (0, bound.saturating_add(1));
    if bound >= MOST_ELEMENTS {
        first = parts.iter().map(|part| part.slot.offset / part.stride).min()?;
        for part in &mut parts {
            part.slot.offset -= first * part.stride;
            let bytes =
                env.constant_buffer_bytes(part.slot.buffer).saturating_sub(part.slot.offset.into());
            count = count.min(bytes.div_ceil(part.stride.into()));
        }
    }
    drop(parts);
    (1..=MOST_ELEMENTS).contains(&count).then_some(Origin::Array {
        recipe,
        count,
        value: index,
        shift,
        first: first.into(),
    })
}
