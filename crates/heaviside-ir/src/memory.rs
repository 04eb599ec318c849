//! The modifiers of loads, stores and atomics.

use crate::{Inst, Op};

named_enum! {
    /// A kind of memory. Each has a bit of its own, so that a summary can hold a set of them.
    pub enum Space {
        /// A storage buffer. The address is an index in units of the access's width.
        Storage = 1 "storage",
        /// The workgroup's shared memory. The address is the index of a word, and the width a word.
        Shared = 2 "shared",
        /// The thread's local memory, addressed likewise.
        Local = 4 "local",
        /// Workgroup memory of the translator's own, addressed likewise.
        Scratch = 8 "scratch",
        /// The host's memory. The address is the low and the high word of a device address, which
        /// is a multiple of the width.
        Device = 16 "device",
        /// The guest's memory, addressed likewise. It must be lowered to one of the above.
        Global = 32 "global",
        /// One of the thread's [arrays](LocalArray). The address is the index of a row, and the width
        /// that of a row.
        Array = 64 "array",
    }
}

impl Space {
    /// How many operands make an address.
    pub const fn address_words(self) -> usize {
        if matches!(self, Self::Device | Self::Global) { 2 } else { 1 }
    }
}

named_enum! {
    /// How much an access moves. A narrow load fills its word with zeros.
    pub enum Width {
        /// A byte. The back end accepts only stores, to storage or device memory, on a host with `INT8`.
        B8 = 0 "b8",
        /// Two bytes, likewise with `INT16`.
        B16 = 1 "b16",
        /// A word.
        B32 = 2 "b32",
        /// Two words. An atomic needs `INT64_ATOMICS`.
        B64 = 3 "b64",
        /// Four words.
        B128 = 4 "b128",
    }
}

impl Width {
    /// The logarithm of the size in bytes.
    pub const fn log2_bytes(self) -> u32 {
        self as u32
    }

    /// The size in bytes.
    pub const fn bytes(self) -> u32 {
        1 << self.log2_bytes()
    }

    /// The words that hold it.
    pub const fn words(self) -> usize {
        self.bytes().div_ceil(4) as usize
    }
}

const NATIVE: bool = true;
const EMULATED: bool = false;

named_enum! {
    /// What an atomic stores, given the old value and its operand. The back end accepts the native ones.
    pub enum AtomicOp: bool {
        /// The sum.
        Add = 0 "add" NATIVE,
        /// The unsigned minimum.
        UMin = 1 "umin" NATIVE,
        /// The unsigned maximum.
        UMax = 2 "umax" NATIVE,
        /// The signed minimum.
        SMin = 3 "smin" NATIVE,
        /// The signed maximum.
        SMax = 4 "smax" NATIVE,
        /// Bitwise and.
        And = 5 "and" NATIVE,
        /// Bitwise or.
        Or = 6 "or" NATIVE,
        /// Bitwise exclusive or.
        Xor = 7 "xor" NATIVE,
        /// The operand.
        Exchange = 8 "exchange" NATIVE,
        /// The operand, if the old value is the expected one.
        CompareExchange = 9 "compare_exchange" NATIVE,
        /// Zero if the old value has reached the operand, else one more.
        Increment = 10 "increment" EMULATED,
        /// The operand if the old value is zero or above it, else one less.
        Decrement = 11 "decrement" EMULATED,
        /// The float sum, flushing denormals.
        FAdd = 12 "fadd" EMULATED,
        /// The sums of two pairs of halves.
        HAdd = 13 "hadd" EMULATED,
        /// Their minima.
        HMin = 14 "hmin" EMULATED,
        /// Their maxima.
        HMax = 15 "hmax" EMULATED,
    }
}

impl AtomicOp {
    /// Whether SPIR-V has an instruction for it.
    pub const fn is_native(self) -> bool {
        self.facts()
    }

    /// The words of its operands, if it exists for this width.
    pub(crate) const fn data_words(self, width: Width) -> Option<usize> {
        match (self, width) {
            (Self::CompareExchange, Width::B32 | Width::B64) => Some(2 * width.words()),
            (_, Width::B32) => Some(1),
            (_, Width::B64) if self.is_native() => Some(2),
            _ => None,
        }
    }
}

/// An array that belongs to one thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LocalArray {
    /// The size of each row: one, two or four words.
    pub row: Width,
    /// How many there are.
    pub rows: u32,
}

/// A storage buffer or an array, by its place in [`Module::buffers`](crate::Module::buffers) or
/// [`Module::arrays`](crate::Module::arrays).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct BufferId(pub u8);

/// What a load, store or atomic touches. It is kept in the instruction's `mods` and `imm`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    /// The kind of memory.
    pub space: Space,
    /// The buffer, in [`Space::Storage`], or the array.
    pub buffer: BufferId,
    /// How much is moved.
    pub width: Width,
    /// The operation of an atomic.
    pub atomic: AtomicOp,
    /// Whether a load must see other threads' latest stores, as in a spin loop.
    pub volatile: bool,
}

impl Access {
    /// An access that is neither volatile nor atomic.
    pub const fn new(space: Space, width: Width) -> Self {
        Self { space, buffer: BufferId(0), width, atomic: AtomicOp::Add, volatile: false }
    }

    /// The access of a load, store or atomic.
    #[inline]
    pub fn of(inst: &Inst) -> Self {
        let field = |first: u16, bits: u16| (inst.imm >> first & ((1 << bits) - 1)) as u8;
        Self {
            space: Space::from_code(inst.mods).unwrap_or(Space::Global),
            buffer: BufferId(field(0, 8)),
            width: Width::from_code(field(8, 3)).unwrap_or(Width::B32),
            atomic: AtomicOp::from_code(field(11, 4)).unwrap_or(AtomicOp::Add),
            volatile: field(15, 1) != 0,
        }
    }

    /// The instruction for this access, still without its operands.
    #[inline]
    pub const fn inst(self, op: Op) -> Inst {
        let imm = self.buffer.0 as u16
            | (self.width as u16) << 8
            | (self.atomic as u16) << 11
            | (self.volatile as u16) << 15;
        Inst::new(op, []).with_mods(self.space as u8).with_imm(imm)
    }
}
