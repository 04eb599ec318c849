//! Finds the jump table of a computed branch, from a short backward slice.
//!
//! ```text
//! IMNMX.U32 R0, R0, 0x3, PT        or a mask: the index is one of four
//! SHL       R0, R0, 0x2
//! LDC       R0, c[0x1][R0+0x10]    so R0 is one of four words
//! BRX       R0, -0x48
//! ```
//!
//! The steps may be scheduled apart. A branch whose register is not bounded so is refused.

use heaviside_isa::modifiers::{AccessSize, ConstantMode, LogicOp, WidePart};
use heaviside_isa::{Address, Guard, Instruction, Reg, Source, View};
use heaviside_types::{Error, Inquiry, Limit, Limits};

use super::transfer::{Computed, constant, landing};
use crate::code::Code;
use crate::fault::{Fault, Lifted};

/// How many words before the branch the slice may start.
const WINDOW_WORDS: usize = 256;

/// A value of the branch's register, and where it leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Entry {
    pub(super) target: Address,
    pub(super) value: u32,
}

/// `scale * x + addend`.
#[derive(Clone, Copy, Debug)]
struct Linear {
    scale: u32,
    addend: u32,
}

impl Linear {
    const IDENTITY: Self = Self { scale: 1, addend: 0 };

    fn at(self, x: u32) -> u32 {
        self.scale.wrapping_mul(x).wrapping_add(self.addend)
    }

    /// This function of `(x << shift) + addend`.
    fn after(self, shift: u32, addend: u32) -> Self {
        Self { scale: self.scale.unbounded_shl(shift), addend: self.at(addend) }
    }
}

/// The values that the index can have: `base` plus each multiple of `step` up to `last` steps.
#[derive(Clone, Copy, Debug)]
struct Indices {
    base: u32,
    step: u32,
    last: u32,
}

/// The branch's register as a function of `register`: `outer(c[buffer][inner(register)])`.
#[derive(Clone, Copy, Debug)]
struct Slice {
    register: Reg,
    inner: Linear,
    load: Option<(u8, Linear)>,
}

#[cold]
pub(super) fn unbounded() -> Fault {
    Fault::unsupported("an indirect branch has no jump table of a known length")
}

/// Appends the entries of the branch at `branch`, sorted, and gives the start of its slice.
pub(super) fn read(
    code: &Code,
    env: &mut Inquiry,
    limits: &Limits,
    branch: Address,
    guard: Guard,
    computed: Computed,
    entries: &mut Vec<Entry>,
) -> Lifted<Address> {
    let (first, slice, indices) = slice(code, env, branch, guard, computed.register)?;
    let start = entries.len();
    if indices.last >= limits.table_entries {
        return Err(Error::over_limit(Limit::TableEntries, limits.table_entries).into());
    }
    if start + indices.last as usize >= limits.inlined_instructions as usize {
        return Err(
            Error::over_limit(Limit::InlinedInstructions, limits.inlined_instructions).into()
        );
    }
    for index in 0..=indices.last {
        let mut value = slice.inner.at(indices.base.wrapping_add(index.wrapping_mul(indices.step)));
        if let Some((buffer, outer)) = slice.load {
            value = outer.at(constant(env, buffer, value)?);
        }
        let distance = match computed.table {
            Some(table) => constant(
                env,
                table.buffer,
                value.wrapping_add_signed((table.offset as i16).into()),
            )?,
            None => value,
        };
        let entry = Entry { target: landing(computed.origin.wrapping_add(distance))?, value };
        entries.push(entry);
    }
    entries[start..].sort_unstable();
    Ok(first)
}

fn slice(
    code: &Code,
    env: &mut Inquiry,
    branch: Address,
    guard: Guard,
    register: Reg,
) -> Lifted<(Address, Slice, Indices)> {
    let mut slice = Slice { register, inner: Linear::IDENTITY, load: None };
    let mut first = branch;
    // A step may share the branch's guard, as long as nothing after it rewrites that guard.
    let mut shared_guard = guard;
    let window = (branch.word().saturating_sub(WINDOW_WORDS)..branch.word()).rev();
    let mut earlier = window.map(Address::of_word).filter(|address| !address.is_scheduling());
    while slice.register != Reg::ZERO {
        first = earlier.next().ok_or_else(unbounded)?;
        let instruction = code.instruction(first).map_err(|_| unbounded())?;
        let writes = instruction.writes();
        if writes.predicates >> guard.pred.0 & 1 != 0 {
            shared_guard = Guard::ALWAYS;
        }
        if matches!(instruction.view(), View::Cal(_) | View::Jcal(_)) {
            return Err(unbounded());
        }
        if writes.registers().any(|written| written == slice.register) {
            if ![Guard::ALWAYS, shared_guard].contains(&instruction.guard()) {
                return Err(unbounded());
            }
            if let Some(indices) = step_back(env, &mut slice, instruction)? {
                return Ok((first, slice, indices));
            }
        }
    }
    Ok((first, slice, Indices { base: 0, step: 0, last: 0 }))
}

/// Extends the slice over the instruction that writes its register, or ends it there.
fn step_back(
    env: &mut Inquiry,
    slice: &mut Slice,
    instruction: Instruction,
) -> Lifted<Option<Indices>> {
    let mut number = |source| match source {
        Source::Imm(number) => Ok(number),
        Source::Cbuf(word) => constant(env, word.buffer, word.offset.into()),
        Source::Reg(Reg::ZERO) => Ok(0),
        Source::Reg(_) => Err(unbounded()),
    };
    let (register, shift, addend) = match instruction.view() {
        View::Imnmx(i) if i.min() == Guard::ALWAYS && i.part() == WidePart::None => {
            return Ok(Some(Indices { base: 0, step: 1, last: number(i.b())? }));
        }
        View::Lop(i) if i.op() == LogicOp::And && !i.not_b() => {
            let mask = number(i.b())?;
            let step = 1 << (mask.trailing_zeros() % 32);
            return Ok(Some(Indices { base: 0, step, last: mask / step }));
        }
        View::Mov(i) => match i.b() {
            Source::Reg(register) => (register, 0, 0),
            source => return Ok(Some(Indices { base: number(source)?, step: 0, last: 0 })),
        },
        View::Shl(i) if !i.x() && !i.w() => (i.a(), number(i.b())?, 0),
        View::Iscadd(i) if !i.neg_a() && !i.neg_b() => (i.a(), i.shift(), number(i.b())?),
        View::Iadd(i) if !(i.neg_a() || i.neg_b() || i.x() || i.sat()) => {
            (i.a(), 0, number(i.b())?)
        }
        View::Ldc(i)
            if slice.load.is_none()
                && i.size() == AccessSize::B32
                && i.mode() == ConstantMode::Plain =>
        {
            slice.load = Some((i.buffer(), std::mem::replace(&mut slice.inner, Linear::IDENTITY)));
            (i.base(), 0, i.offset() as u32)
        }
        _ => return Err(unbounded()),
    };
    (slice.register, slice.inner) = (register, slice.inner.after(shift, addend));
    Ok(None)
}
