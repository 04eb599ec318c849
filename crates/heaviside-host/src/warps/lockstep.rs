//! Finds code that may count on how the guest schedules its threads.
//!
//! The lanes of a guest warp run in step, and its warps all make progress. Vulkan promises neither.
//! Whether two threads really touch one word is not known before they run, so this errs towards a
//! report. It takes two storage buffers to be apart.

use heaviside_ir::{
    Access, AtomicOp, Function, ImageOp, Inst, Op, Properties, Space, Usage, Value,
};
use heaviside_opt::known;

use super::plan::main_body;

/// The memories that are told apart. Storage buffers take the rest, and share them if they are many.
const SHARED: usize = 0;
const DEVICE: usize = 1;
const PATCH: usize = 2;
const FIRST_BUFFER: usize = 3;
const MEMORIES: usize = u16::BITS as usize;
/// How far into an address's operands its stride is sought.
const STRIDE_DEPTH: u32 = 5;

/// For each kind of access, a bit for each memory.
#[derive(Clone, Copy, Debug, Default)]
struct Touches {
    loads: u16,
    stores: u16,
    /// Writes among which no order matters.
    updates: u16,
}

impl Touches {
    #[inline]
    fn of(inst: &Inst) -> Option<(usize, Self)> {
        let memory = match inst.op {
            Op::Load | Op::Store | Op::Atomic => match Access::of(inst) {
                Access { space: Space::Shared, .. } => SHARED,
                Access { space: Space::Device, .. } => DEVICE,
                Access { space: Space::Storage, buffer, .. } => {
                    FIRST_BUFFER + usize::from(buffer.0) % (MEMORIES - FIRST_BUFFER)
                }
                _ => return None,
            },
            Op::LoadOutput | Op::Output => PATCH,
            _ => return None,
        };
        let mut touches = Self::default();
        *match inst.op {
            Op::Load | Op::LoadOutput => &mut touches.loads,
            Op::Store => &mut touches.stores,
            _ => &mut touches.updates,
        } = 1 << memory;
        Some((memory, touches))
    }

    fn add(&mut self, other: Self) {
        self.loads |= other.loads;
        self.stores |= other.stores;
        self.updates |= other.updates;
    }

    fn writes(self) -> u16 {
        self.stores | self.updates
    }

    /// The memories in which the order of these and `other` matters.
    fn conflicts(self, other: Self) -> u16 {
        self.stores & (other.loads | other.writes())
            | self.loads & other.writes()
            | self.updates & (other.loads | other.stores)
    }
}

/// Accesses to words that lie at fixed distances from one address.
#[derive(Clone, Copy, Debug)]
struct Record {
    base: Value,
    /// The marker that opens the region which holds them all.
    region: Value,
    bytes: u32,
    first: u32,
    last: u32,
    only_stores: bool,
}

/// An open construct, or the function.
#[derive(Clone, Copy, Debug, Default)]
struct Frame {
    /// The marker that opens its current region.
    region: Value,
    /// The innermost loop around it, or itself.
    innermost_loop: Value,
    /// What may be unordered where one of its regions starts or ends.
    possible: Touches,
    /// What it touches before it is sure to have passed a barrier.
    exposed: Touches,
    is_fenced: bool,
    /// The place among the frames of `innermost_loop`.
    loop_frame: usize,
}

/// The buffers of the analysis.
#[derive(Debug, Default)]
pub(super) struct Lockstep {
    frames: Vec<Frame>,
    /// For each value, the innermost loop with whose rounds it changes.
    changes_with: Vec<Value>,
    loops: Vec<Value>,
}

impl Lockstep {
    /// The first place where one lane may touch what another has touched, with no barrier between them and
    /// a write among them. `is_fenced` says before which instructions the threads meet.
    pub(super) fn shares_memory(
        &mut self,
        function: &Function,
        usage: &Usage,
        is_fenced: impl Fn(Value, &Inst) -> bool,
    ) -> Option<Value> {
        // For each memory, the record that holds all its pending accesses, if one does.
        let mut records = [None::<Record>; MEMORIES];
        // The memories in which a round of a loop may touch another record than the round before.
        let (mut shifting, mut latest) = (0, Value::NONE);
        let (mut pending, mut frame) = (Touches::default(), Frame::default());
        self.frames.clear();
        for (value, inst) in main_body(function, usage) {
            if inst.op.is(Properties::PURE) {
                continue;
            }
            if is_fenced(value, inst) {
                (pending, frame.is_fenced) = (Touches::default(), true);
            }
            match inst.op {
                Op::If | Op::Switch | Op::Loop => {
                    self.frames.push(frame);
                    (frame.exposed, frame.is_fenced) = (Touches::default(), false);
                    (frame.region, frame.possible) = (value, pending);
                    if inst.op == Op::Loop {
                        (frame.innermost_loop, frame.loop_frame) = (value, self.frames.len());
                        frame.possible = Touches::default();
                    }
                }
                Op::Break | Op::Continue => {
                    self.frames
                        .get_mut(frame.loop_frame)
                        .unwrap_or(&mut frame)
                        .possible
                        .add(pending);
                }
                Op::Else | Op::Case | Op::Continuing => {
                    frame.possible.add(pending);
                    (pending, frame.region) = (frame.possible, value);
                    frame.is_fenced &= inst.op == Op::Continuing;
                }
                Op::End => {
                    let is_loop = frame.loop_frame == self.frames.len();
                    if is_loop && pending.conflicts(frame.exposed) & shifting != 0 {
                        return Some(latest);
                    }
                    pending.add(frame.possible);
                    let exposed = frame.exposed;
                    frame = self.frames.pop().unwrap_or_default();
                    frame.expose(exposed);
                }
                _ => {
                    let Some((memory, own)) = Touches::of(inst) else { continue };
                    let record = Record::of(function, inst, frame.region);
                    let joined =
                        records[memory].zip(record).and_then(|(all, one)| all.join(one, function));
                    if joined.is_none() && pending.conflicts(own) != 0 {
                        return Some(value);
                    }
                    latest = value;
                    let is_first = (pending.loads | pending.writes()) >> memory & 1 == 0;
                    let is_alone = joined.is_some() || is_first && records[memory].is_none();
                    let stays = is_alone && record.is_some_and(|it| it.base < frame.innermost_loop);
                    shifting |= u16::from(frame.innermost_loop != Value::NONE && !stays) << memory;
                    records[memory] = if is_first { record } else { joined };
                    pending.add(own);
                    frame.expose(own);
                }
            }
        }
        None
    }

    /// A read of the same word in each round of a loop with no barrier, where the shader may write it.
    pub(super) fn spins(&mut self, function: &Function, usage: &Usage) -> Option<Value> {
        let Self { changes_with, loops, .. } = self;
        changes_with.clear();
        changes_with.resize(function.insts().len(), Value::NONE);
        loops.clear();
        // The memories that are written, and those that the current outermost loop and all others poll.
        let (mut written, mut polling, mut polled) = (0, 0, 0u16);
        let mut polls = [Value::NONE; MEMORIES];
        let (mut innermost, mut meets, mut follows_head) = (Value::NONE, false, false);
        for (value, inst) in main_body(function, usage) {
            follows_head &= matches!(inst.op, Op::Phi | Op::Const);
            match inst.op {
                Op::If | Op::Switch => loops.push(innermost),
                Op::Loop => {
                    meets &= innermost != Value::NONE;
                    loops.push(innermost);
                    (innermost, follows_head) = (value, true);
                }
                Op::End => {
                    innermost = loops.pop().unwrap_or_default();
                    if innermost == Value::NONE {
                        polled |= if meets { 0 } else { polling };
                        polling = 0;
                    }
                }
                Op::Barrier | Op::BarrierCount => meets = true,
                Op::Phi if follows_head => changes_with[value.index()] = innermost,
                _ => {
                    let (memory, own) = Touches::of(inst).unwrap_or_default();
                    written |= own.writes();
                    if innermost == Value::NONE {
                        continue;
                    }
                    let mut latest = Value::NONE;
                    function
                        .for_each_operand(inst, |it| latest = latest.max(changes_with[it.index()]));
                    changes_with[value.index()] = latest.min(innermost);
                    if latest < innermost && is_poll(function, inst) {
                        if inst.op == Op::ImageUpdate {
                            return Some(value);
                        }
                        polls[memory] = value;
                        polling |= (own.loads | own.updates) & 1 << memory;
                    }
                }
            }
        }
        polls.get((polled & written).trailing_zeros() as usize).copied()
    }
}

/// Whether repeating an instruction with the same operands can serve only to wait for a change.
fn is_poll(function: &Function, inst: &Inst) -> bool {
    let takes_lock = |op| matches!(op, AtomicOp::Exchange | AtomicOp::CompareExchange);
    match inst.op {
        Op::Load => true,
        Op::Atomic => {
            takes_lock(Access::of(inst).atomic) || function.list(inst).last() == Some(&Value::ZERO)
        }
        Op::ImageUpdate => matches!(function.image(inst).op, ImageOp::Atomic(op) if takes_lock(op)),
        _ => false,
    }
}

impl Frame {
    fn expose(&mut self, touches: Touches) {
        if !self.is_fenced {
            self.exposed.add(touches);
        }
    }
}

impl Record {
    /// The words that an access touches, unless it names no address.
    fn of(function: &Function, inst: &Inst, region: Value) -> Option<Self> {
        let is_access = matches!(inst.op, Op::Load | Op::Store | Op::Atomic);
        let (base, offset) =
            known::split_addend(function, *is_access.then(|| function.list(inst))?.first()?);
        let (bytes, only_stores) = (Access::of(inst).width.bytes(), inst.op == Op::Store);
        Some(Self { base, region, bytes, first: offset, last: offset, only_stores })
    }

    /// The record that holds both, if threads cannot reach each other through it. Those that pick
    /// different records touch different words, and those that pick the same one race on the guest too.
    fn join(self, other: Self, function: &Function) -> Option<Self> {
        if (self.base, self.region, self.bytes) != (other.base, other.region, other.bytes) {
            return None;
        }
        let (first, last) = (self.first.min(other.first), self.last.max(other.last));
        let only_stores = self.only_stores && other.only_stores;
        let lies_apart = match stride(function, self.base, STRIDE_DEPTH) {
            0 => only_stores,
            stride => last - first < stride,
        };
        lies_apart.then_some(Self { first, last, only_stores, ..self })
    }
}

/// A number that divides the difference between any two threads' `value`, or 0 if they all agree.
fn stride(function: &Function, value: Value, depth: u32) -> u32 {
    let inst = &function[value];
    if inst.op == Op::Const || known::cbuf_slot(function, value).is_some() {
        return 0;
    }
    let Some(depth) = depth.checked_sub(1) else { return 1 };
    let of = |operand: usize| stride(function, inst.args[operand], depth);
    let constant = || known::word(function, inst.args[1]);
    let power = || 1u32.checked_shl(constant()?);
    let found = match inst.op {
        Op::IMul => constant().and_then(|factor| of(0).checked_mul(factor)),
        Op::Shl => power().and_then(|factor| of(0).checked_mul(factor)),
        Op::UShr | Op::SShr => power().and_then(|divisor| {
            Some(of(0)).filter(|it| it.is_multiple_of(divisor)).map(|it| it / divisor)
        }),
        Op::IAnd => constant().map(|_| of(0).min(1)),
        Op::IAdd | Op::ISub => Some(greatest_common_divisor(of(0), of(1))),
        _ => None,
    };
    found.unwrap_or(1)
}

fn greatest_common_divisor(mut a: u32, mut b: u32) -> u32 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}
