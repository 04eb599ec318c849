//! Places in a program.

use std::fmt;

/// A byte offset from a program's first scheduling word.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address(pub u32);

impl Address {
    /// The size of an instruction or scheduling word.
    pub const WORD_BYTES: u32 = 8;
    /// The size of a scheduling word with its three instructions.
    pub const GROUP_BYTES: u32 = 32;
    /// Where a program starts.
    pub const ENTRY: Self = Self(Self::WORD_BYTES);

    /// The address of word number `index`.
    pub const fn of_word(index: usize) -> Self {
        Self(index as u32 * Self::WORD_BYTES)
    }

    /// The number of the word here.
    pub const fn word(self) -> usize {
        (self.0 / Self::WORD_BYTES) as usize
    }

    /// Whether the word here holds scheduling hints.
    pub const fn is_scheduling(self) -> bool {
        self.0.is_multiple_of(Self::GROUP_BYTES)
    }

    /// The instruction that a jump to this address runs. A jump may name a scheduling word.
    #[must_use]
    pub const fn instruction(self) -> Self {
        if self.is_scheduling() { Self(self.0.wrapping_add(Self::WORD_BYTES)) } else { self }
    }

    /// The instruction after this one.
    #[must_use]
    pub const fn next(self) -> Self {
        Self(self.0.wrapping_add(Self::WORD_BYTES)).instruction()
    }

    /// The target of a relative branch here, which counts from the following word.
    #[must_use]
    pub const fn relative(self, displacement: i32) -> Self {
        Self(self.0.wrapping_add(Self::WORD_BYTES).wrapping_add_signed(displacement))
    }
}

/// A program's words with their addresses, but for the scheduling words.
pub fn instruction_words(code: &[u64]) -> impl DoubleEndedIterator<Item = (Address, u64)> {
    let words = code.iter().enumerate().map(|(index, &word)| (Address::of_word(index), word));
    words.filter(|(address, _)| !address.is_scheduling())
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#06x}", self.0)
    }
}
