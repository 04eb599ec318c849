//! What an explanation of a module lists.

use crate::Differences;

coded_enum! {
    /// A way of doing what the guest does that costs the host's GPU far more than one instruction.
    #[non_exhaustive]
    pub enum SlowPath {
        /// An access walks the [page table](crate::page_table).
        PageTable = 0 "page table",
        /// An access tests each of the frontend's [windows](crate::StorageSource::Window).
        Windows = 1 "memory windows",
        /// An access tests each of the driver's [descriptors](crate::Pointers::Descriptors).
        DescriptorSearch = 2 "descriptor search",
        /// An access indexes the whole [texture pool](crate::TextureHandles::Pool).
        Pool = 3 "texture pool",
        /// Float arithmetic is built from other operations.
        SoftFloat = 4 "soft float",
        /// 64-bit integer arithmetic is built from words.
        SoftIntegers = 5 "soft 64-bit integers",
        /// The lanes of a warp exchange values through workgroup memory.
        EmulatedWarps = 6 "emulated warps",
        /// Every thread runs the code around a barrier, under a mask.
        MaskedBarrier = 7 "masked barrier",
    }
}

impl SlowPath {
    /// Why a module takes it.
    pub const fn reason(self) -> &'static str {
        match self {
            Self::PageTable | Self::Windows | Self::DescriptorSearch => {
                "the address is not traced to a storage descriptor"
            }
            Self::Pool => "the handle is not traced to a constant buffer",
            Self::SoftFloat => "the host lacks this type, rounding or treatment of denormals",
            Self::SoftIntegers => "the host lacks the type",
            Self::EmulatedWarps => "the host's subgroups cannot hold a warp",
            Self::MaskedBarrier => "not every thread may reach it",
        }
    }
}

/// Something that a module does worse than the guest GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Concern {
    /// It is slower.
    Slow(SlowPath),
    /// Its results may differ.
    Differs(Differences),
}
