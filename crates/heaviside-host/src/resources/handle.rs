//! Traces a texture handle to the constant buffer words that it is made of.
//!
//! A handle that is the OR of up to two words, each perhaps shifted and masked, is a recipe. If those
//! words are loaded at one run-time index, it is an array. Several recipes that meet in phis and
//! selects, on [paths](heaviside_opt::paths) that reach the access, are a choice. Anything else indexes the whole pools, so giving up costs speed, never
//! correctness.

use arrayvec::ArrayVec;
use heaviside_ir::{Function, Inst, Op, Value};
use heaviside_opt::known::{self, with_constant};
use heaviside_opt::paths::{Path, Paths, is_choice};
use heaviside_types::{CbufSlot, HandlePart, HandleRecipe, Inquiry};

use crate::Context;

const DEPTH: u32 = 6;
pub(super) const MAX_CHOICES: usize = 8;
/// A longer array goes through the pools, or without them is cut.
const MAX_ELEMENTS: u32 = 1024;
/// A longer one is cut to the size of its constant buffer, which the module then depends on.
const MAX_UNCUT_ELEMENTS: u32 = 256;
const DRIVER_CONSTANTS: u8 = 0;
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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Traced {
    recipe: HandleRecipe,
    index: Option<Value>,
    /// Whether that index is another lane's, or an earlier round's.
    is_index_lost: bool,
}

impl Traced {
    fn of_part(part: HandlePart, index: Option<Value>) -> Self {
        Self { recipe: HandleRecipe::new([Some(part), None], 0), index, is_index_lost: false }
    }

    fn origin(self, function: &Function, env: &mut Inquiry) -> Option<Origin> {
        match self.index {
            None => Some(Origin::Fixed(self.recipe)),
            Some(index) => array(function, env, self.recipe, index),
        }
    }

    /// What it contributes as the value of a term.
    fn within(mut self, Term { shift, mask, .. }: Term) -> Option<Self> {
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
        let (index, is_index_lost) =
            (self.index.or(other.index), self.is_index_lost || other.is_index_lost);
        (parts.next().is_none() && one_index).then_some(Self { recipe, index, is_index_lost })
    }
}

/// An operand that goes into a handle as `(value << shift) & mask`.
#[derive(Clone, Copy, Debug)]
struct Term {
    value: Value,
    shift: u32,
    mask: u32,
}

/// All that a handle can be.
type Alternatives = ArrayVec<Traced, MAX_CHOICES>;

/// The origin of a handle that is plainly one recipe or one array.
pub(super) fn trace(function: &Function, env: &mut Inquiry, handle: Value) -> Option<Origin> {
    if let Some(slot) = known::cbuf_slot(function, handle) {
        return Some(Origin::Fixed(HandleRecipe::word(slot)));
    }
    trace_within(function, env, handle, DEPTH)?.origin(function, env).filter(|it| !it.is_too_long())
}

fn trace_within(
    function: &Function,
    env: &mut Inquiry,
    value: Value,
    depth: u32,
) -> Option<Traced> {
    // An offset that is chosen may have a stride and a bound, which only its paths show.
    let unchosen =
        |offset| Some(offset).filter(|&it| !is_choice(function, it) || has_bound(function, it));
    if let Some(word) = word(function, value, unchosen) {
        return Some(word);
    }
    let depth = depth.checked_sub(1)?;
    terms(function, env, value)?.into_iter().try_fold(Traced::default(), |handle, term| {
        handle.or(trace_within(function, env, term.value, depth)?.within(term)?)
    })
}

/// The origin of a handle on `path`, through selects, phis and shuffles.
pub(crate) fn trace_through_joins(
    function: &Function,
    cx: &mut Context,
    paths: &mut Paths,
    path: Path,
    handle: Value,
) -> Origin {
    let mut found = Alternatives::new();
    let origin = gather(function, cx.env, paths, path, handle, &mut found).and_then(|()| {
        match found[..] {
            // No thread gets here.
            [] => Some(Origin::Fixed(HandleRecipe::default())),
            [only] if !only.is_index_lost => only.origin(function, cx.env),
            _ => choice(function, cx, &found),
        }
    });
    origin.filter(|it| !it.is_too_long() || !cx.options.texture_pools).unwrap_or(Origin::Pool)
}

/// A choice among these handles, in which each element of a short array counts as one.
fn choice(function: &Function, cx: &mut Context, handles: &[Traced]) -> Option<Origin> {
    let mut recipes = ArrayVec::<_, MAX_CHOICES>::new();
    for handle in handles {
        let (recipe, count) = match handle.origin(function, cx.env)? {
            Origin::Array { recipe, count, .. } => (recipe, count),
            _ => (handle.recipe, 1),
        };
        (0..count).try_for_each(|element| add(&mut recipes, recipe.element(element)))?;
    }
    Some(Origin::Choice(cx.scratch.spare_choices.list(&recipes)))
}

/// Adds all that `value` can be on `path`.
fn gather(
    function: &Function,
    env: &mut Inquiry,
    paths: &mut Paths,
    path: Path,
    value: Value,
    found: &mut Alternatives,
) -> Option<()> {
    let narrowed = |offset| Some(paths.only_source(function, path, offset).1);
    if let Some(word) = word(function, value, narrowed) {
        let is_index_lost = word.index.is_some_and(|index| !paths.is_current(path, index));
        return add(found, Traced { is_index_lost, ..word });
    }
    if let Some(terms) = terms(function, env, value) {
        let mut handles = Alternatives::from_iter([Traced::default()]);
        for term in terms {
            let (mut operands, path) = (Alternatives::new(), paths.detour(path)?);
            gather(function, env, paths, path, term.value, &mut operands)?;
            for handle in std::mem::take(&mut handles) {
                operands
                    .iter()
                    .try_for_each(|it| add(&mut handles, handle.or(it.within(term)?)?))?;
            }
        }
        return handles.into_iter().try_for_each(|handle| add(found, handle));
    }
    let inst = &function[value];
    match inst.op {
        Op::Shuffle | Op::QuadSwap | Op::QuadBroadcast => {
            let path = paths.in_other_lane(path, value)?;
            gather(function, env, paths, path, inst.args[0], found)
        }
        Op::Select | Op::Phi => paths.for_each_source(function, path, value, |paths, path, it| {
            gather(function, env, paths, path, it, found)
        }),
        _ => None,
    }
}

fn add<T: PartialEq>(found: &mut ArrayVec<T, MAX_CHOICES>, handle: T) -> Option<()> {
    if found.contains(&handle) { Some(()) } else { found.try_push(handle).ok() }
}

/// A constant, or a word of a constant buffer. `narrowed` gives what stands for a run-time offset.
fn word(
    function: &Function,
    value: Value,
    narrowed: impl FnMut(Value) -> Option<Value>,
) -> Option<Traced> {
    let inst = &function[value];
    match inst.op {
        Op::Const => Some(Traced {
            recipe: HandleRecipe::new([None; 2], known::word(function, value)?),
            ..Traced::default()
        }),
        Op::CbufWord => indexed_word(function, inst, narrowed),
        _ => Some(Traced::of_part(HandlePart::word(known::cbuf_slot(function, value)?), None)),
    }
}

/// The operands that `value` is the OR of.
fn terms(function: &Function, env: &mut Inquiry, value: Value) -> Option<ArrayVec<Term, 2>> {
    let inst = &function[value];
    let [a, b, _] = inst.args;
    let whole = |value| Term { value, shift: 0, mask: u32::MAX };
    let only = |term| Some(ArrayVec::from_iter([term]));
    match inst.op {
        Op::IOr => Some([whole(a), whole(b)].into()),
        Op::Shl => only(Term { shift: known::word(function, b)?, ..whole(a) }),
        Op::IAnd => [(a, b), (b, a)].into_iter().find_map(|(masked, mask)| {
            only(Term { mask: program_constant(function, env, mask)?, ..whole(masked) })
        }),
        Op::Insert => {
            let (shift, length) = (inst.mods.into(), inst.imm.into());
            let mask = (1u64.checked_shl(length)? - 1).checked_shl(shift)? as u32;
            Some([Term { mask: !mask, ..whole(a) }, Term { value: b, shift, mask }].into())
        }
        _ => None,
    }
}

fn has_bound(function: &Function, index: Value) -> bool {
    known::upper_bound(function, index) <= i32::MAX as u32
}

fn program_constant(function: &Function, env: &mut Inquiry, value: Value) -> Option<u32> {
    known::word(function, value).or_else(|| {
        env.constant(
            known::cbuf_slot(function, value).filter(|slot| slot.buffer == COMPILER_CONSTANTS)?,
        )
    })
}

/// A word at a run-time offset, as a slot and a multiple of an index.
fn indexed_word(
    function: &Function,
    load: &Inst,
    mut narrowed: impl FnMut(Value) -> Option<Value>,
) -> Option<Traced> {
    let (mut index, mut stride) = (load.args[2].present()?, 1u32);
    let mut addend = (4 * i32::from(load.imm as i16)) as u32;
    for _ in 0..DEPTH {
        index = narrowed(index)?;
        if let Some((term, constant)) = with_constant(function, index, Op::IAdd) {
            (index, addend) = (term, addend.wrapping_add(constant.wrapping_mul(stride)));
        } else if let Some((term, count)) = with_constant(function, index, Op::Shl) {
            (index, stride) = (term, stride.checked_mul(1u32.checked_shl(count)?)?);
        } else if let Some((term, factor)) = with_constant(function, index, Op::IMul) {
            (index, stride) = (term, stride.checked_mul(factor)?);
        }
    }
    let slot = CbufSlot::new(load.mods, addend.try_into().ok()?);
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
    if count > MAX_UNCUT_ELEMENTS {
        if !has_bound(function, index) {
            first = parts.iter().map(|part| part.slot.offset / part.stride).min()?;
        }
        for part in &mut parts {
            part.slot.offset -= first * part.stride;
            let bytes =
                env.constant_buffer_bytes(part.slot.buffer).saturating_sub(part.slot.offset.into());
            count = count.min(bytes.div_ceil(part.stride.into()));
        }
    }
    drop(parts);
    (count > 0).then_some(Origin::Array { recipe, count, value: index, shift, first: first.into() })
}

/// The driver's own buffer is mostly not handles, and descriptors are scarce on some hosts.
pub(super) fn max_elements(recipe: &HandleRecipe) -> u32 {
    let mut indexed = recipe.parts.iter().flatten().filter(|part| part.stride != 0);
    let is_drivers = indexed.any(|part| part.slot.buffer == DRIVER_CONSTANTS);
    if is_drivers { MAX_UNCUT_ELEMENTS } else { MAX_ELEMENTS }
}

impl Origin {
    fn is_too_long(&self) -> bool {
        matches!(self, Self::Array { recipe, count, .. } if *count > max_elements(recipe))
    }
}
