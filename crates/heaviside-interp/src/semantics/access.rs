//! Loads, stores and atomics. The lanes of a warp take their turns from lane 0 up.

use heaviside_isa::modifiers::{
    AccessSize, AtomicOp, AtomicType, ConstantMode, SwapMode, SwapZero,
};
use heaviside_isa::{Guard, Pred, Reg, View, views};
use rustc_apfloat::ieee::{Half, Single};

use super::soft::Soft;
use super::{Outcome, extend};
use crate::Fault;
use crate::memory::{LOCAL_WINDOW, SHARED_WINDOW, Space};
use crate::thread::Thread;
use crate::workgroup::Workgroup;

#[derive(Clone, Copy)]
enum Place {
    Global(u64),
    Shared(u64),
    Local(u64),
}

impl Place {
    /// A false predicate says that the address is a shared one, wherever it lies.
    fn generic(address: u64, thread: &Thread, not_shared: Pred) -> Self {
        let is_shared = thread.holds(Guard { pred: not_shared, negated: true });
        match address {
            _ if is_shared || SHARED_WINDOW.contains(&address) => {
                Self::Shared(address % (SHARED_WINDOW.end - SHARED_WINDOW.start))
            }
            _ if LOCAL_WINDOW.contains(&address) => Self::Local(address - LOCAL_WINDOW.start),
            _ => Self::Global(address),
        }
    }
}

pub fn execute(thread: &mut Thread, view: View, group: &mut Workgroup) -> Outcome {
    use Place::{Global, Local, Shared};
    let mut port = Port { thread, group };
    // The address of an instruction that may have `.E`, and of one that cannot.
    macro_rules! far {
        ($i:ident) => {
            port.address($i.base(), $i.offset(), $i.e())
        };
    }
    macro_rules! near {
        ($i:ident) => {
            port.address($i.base(), $i.offset(), false)
        };
    }
    match view {
        View::Ldc(i) => port.load_constant(i),
        View::Ldg(i) => port.load(Global(far!(i)), i.size(), i.d()),
        View::LdgSparse(i) => {
            port.load(Global(far!(i)), i.size(), i.d());
            // No range is sparse.
            port.thread.set_pred(i.p(), false);
        }
        View::Lds(i) => port.load(Shared(near!(i)), i.size(), i.d()),
        View::Ldl(i) => port.load(Local(near!(i)), i.size(), i.d()),
        View::Ld(i) => {
            port.load(Place::generic(far!(i), port.thread, i.not_shared()), i.size(), i.d())
        }
        View::Stg(i) => port.store(Global(far!(i)), i.size(), i.data()),
        View::Sts(i) => port.store(Shared(near!(i)), i.size(), i.data()),
        View::Stl(i) => port.store(Local(near!(i)), i.size(), i.data()),
        View::St(i) => {
            port.store(Place::generic(far!(i), port.thread, i.not_shared()), i.size(), i.data())
        }
        View::Atom(i) => port.atomic(Global(far!(i)), i.op()?, i.kind(), i.data(), i.d())?,
        View::Red(i) => port.atomic(Global(far!(i)), i.op()?, i.kind(), i.data(), Reg::ZERO)?,
        View::Atoms(i) => {
            port.atomic(Shared(near!(i)), i.op()?, i.kind().as_global(), i.data(), i.d())?
        }
        View::AtomCas(i) => {
            port.swap(Global(far!(i)), SwapMode::Swap, i.wide(), i.zero()?, i.data(), i.d())
        }
        View::AtomsCas(i) => {
            port.swap(Shared(near!(i)), i.mode()?, i.wide(), i.zero()?, i.data(), i.d())
        }
        _ => return Err(Fault::Unsupported),
    }
    Ok(())
}

/// A thread with the memory that it can reach.
struct Port<'a, 'k, 'g> {
    thread: &'a mut Thread<'k>,
    group: &'a mut Workgroup<'g>,
}

impl Port<'_, '_, '_> {
    fn address(&self, base: Reg, offset: i32, wide: bool) -> u64 {
        match wide {
            true => (self.thread.get_words(base, 2) as u64).wrapping_add_signed(offset.into()),
            false => self.thread.get(base).wrapping_add_signed(offset).into(),
        }
    }

    fn space(&mut self, place: Place) -> (&mut dyn Space, u64) {
        match place {
            Place::Global(address) => (self.group.global, address),
            Place::Shared(address) => (&mut self.group.shared, address),
            Place::Local(address) => (&mut self.thread.local, address),
        }
    }

    fn deliver(&mut self, d: Reg, size: AccessSize, bits: u128) {
        let value = extend(bits as i128, 8 * size.bytes(), size.is_signed());
        self.thread.set_words(d, size.registers(), value as u128);
    }

    fn load_constant(&mut self, i: views::Ldc) {
        let base = self.thread.get(i.base());
        let linear = base.wrapping_add_signed(i.offset());
        let (step, offset) = match i.mode() {
            // Without a register, the offset has no sign.
            ConstantMode::Indexed if i.base() == Reg::ZERO => (0, linear & 0xffff),
            ConstantMode::Indexed => (0, linear),
            ConstantMode::Linear => (linear >> 16, linear & 0xffff),
            ConstantMode::Segmented | ConstantMode::SegmentedLinear => {
                (base >> 16, (base & 0xffff).wrapping_add_signed(i.offset()))
            }
        };
        let buffer = u32::from(i.buffer()) + step;
        let is_reachable = i.mode() != ConstantMode::SegmentedLinear || buffer < 14;
        let bits =
            if is_reachable { self.thread.constant(buffer, offset, i.size().bytes()) } else { 0 };
        self.deliver(i.d(), i.size(), bits);
    }

    fn load(&mut self, place: Place, size: AccessSize, d: Reg) {
        let (space, address) = self.space(place);
        let bits = space.read(address, size.bytes());
        self.deliver(d, size, bits);
    }

    fn store(&mut self, place: Place, size: AccessSize, data: Reg) {
        let bits = self.thread.get_words(data, size.registers());
        let (space, address) = self.space(place);
        space.write(address, size.bytes(), bits);
    }

    /// Replaces a value of one or two words, and gives the old one.
    fn update(&mut self, place: Place, words: u8, new: impl FnOnce(u128) -> u128) -> u128 {
        let ((space, address), bytes) = (self.space(place), 4 * u32::from(words));
        let old = space.read(address, bytes);
        space.write(address, bytes, new(old));
        old
    }

    fn atomic(
        &mut self,
        place: Place,
        op: AtomicOp,
        kind: AtomicType,
        data: Reg,
        d: Reg,
    ) -> Outcome {
        if matches!(kind, AtomicType::Surface32 | AtomicType::Surface64) {
            return Err(Fault::Unsupported);
        }
        let words = 1 + u8::from(kind.is_wide());
        let data = self.thread.get_words(data, words);
        let old = self.update(place, words, |old| operate(op, kind, old, data).unwrap_or(old));
        self.thread.set_words(d, words, old);
        Ok(())
    }

    fn swap(
        &mut self,
        place: Place,
        mode: SwapMode,
        wide: bool,
        zero: SwapZero,
        data: Reg,
        d: Reg,
    ) {
        let words = 1 + u8::from(wide);
        let [first, second] = [data, data.plus(words)].map(|reg| self.thread.get_words(reg, words));
        let (expected, new) = match zero {
            SwapZero::Neither => (first, second),
            SwapZero::Expected => (0, first),
            SwapZero::New => (first, 0),
        };
        let old = self.update(place, words, |old| if old == expected { new } else { old });
        self.thread.set_words(
            d,
            words,
            if mode == SwapMode::Swap { old } else { (old == expected).into() },
        );
    }
}

/// The new value. The hardware stores nothing for an operation that a type lacks.
fn operate(op: AtomicOp, kind: AtomicType, old: u128, data: u128) -> Option<u128> {
    use AtomicOp::*;
    use AtomicType::*;
    let number = |bits: &u128| {
        extend(*bits as i128, if kind.is_wide() { 64 } else { 32 }, matches!(kind, S32 | S64))
    };
    let halves = |combine: fn(Half, Half) -> Half| {
        let half =
            |shift| combine(Half::of((old >> shift) as u16), Half::of((data >> shift) as u16));
        u128::from(half(16).result() << 16 | half(0).result())
    };
    Some(match (op, kind) {
        (Add, F32) => {
            let sum = Single::of(old).flushed(true) + Single::of(data).flushed(true);
            sum.value.flushed(true).result().into()
        }
        (Add, F16x2) => halves(|a, b| (a + b).value),
        (Min, F16x2) => halves(|a, b| a.extreme(b, true)),
        (Max, F16x2) => halves(|a, b| a.extreme(b, false)),
        (Min, U32 | S32 | U64 | S64) => std::cmp::min_by_key(old, data, number),
        (Max, U32 | S32 | U64 | S64) => std::cmp::max_by_key(old, data, number),
        (Exchange, U32 | S32 | U64 | S64) => data,
        (Add | SafeAdd, U32 | S32 | U64) => old + data,
        (And, U32 | S32 | U64) => old & data,
        (Or, U32 | S32 | U64) => old | data,
        (Xor, U32 | S32 | U64) => old ^ data,
        (Inc, U32) if old >= data => 0,
        (Inc, U32) => old + 1,
        (Dec, U32) if old == 0 || old > data => data,
        (Dec, U32) => old - 1,
        _ => return None,
    })
}
