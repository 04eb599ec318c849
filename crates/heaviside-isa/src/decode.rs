//! From a word to its row of the table.

use crate::field::{self, FieldInfo, places};
use crate::modifiers::FlagTest;
use crate::{Address, Guard, Opcode, Pred, Target, View};

/// A variant of an operation, which says where its operands come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    /// The operation has only one form.
    Only,
    /// The second operand is a register.
    Reg,
    /// The second operand is in a constant buffer.
    Cbuf,
    /// The second operand is a short immediate.
    Imm,
    /// The third operand is in a constant buffer.
    RegCbuf,
    /// The second operand is a 32-bit immediate, and the mnemonic ends in `32I`.
    Long,
    /// The texture handle lies at a slot of the driver's constant buffer.
    Bound,
    /// The texture handle is in a register.
    Bindless,
}

/// The top 16 bits of one form's words.
#[derive(Clone, Copy, Debug)]
pub struct Pattern {
    /// The form.
    pub form: Form,
    /// The value of the fixed bits.
    pub bits: u16,
    /// Which bits are fixed.
    pub mask: u16,
}

/// A row of the table.
#[derive(Debug)]
pub struct Encoding {
    /// The operation's name.
    pub mnemonic: &'static str,
    /// Whether it has a guard. Pushes and calls do not.
    pub guarded: bool,
    /// Its forms.
    pub patterns: &'static [Pattern],
    /// Its fields, in the order of the text.
    pub fields: &'static [FieldInfo],
}

/// A word that encodes an operation. Its fields may still hold reserved codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction {
    word: u64,
    opcode: Opcode,
    form: Form,
}

/// No pattern fixes a bit below the top 13.
const INDEX_BITS: u32 = 13;
const UNINDEXED_BITS: u32 = u16::BITS - INDEX_BITS;

static DECODER: [Option<(Opcode, Form)>; 1 << INDEX_BITS] = decoder();

/// Two patterns that share a word stop the build.
const fn decoder() -> [Option<(Opcode, Form)>; 1 << INDEX_BITS] {
    let mut table = [None; 1 << INDEX_BITS];
    let mut row = 0;
    while row < Opcode::ALL.len() {
        let opcode = Opcode::ALL[row];
        let mut patterns = opcode.encoding().patterns;
        while let [pattern, rest @ ..] = patterns {
            assert!(pattern.mask.trailing_zeros() >= UNINDEXED_BITS);
            assert!(pattern.bits & !pattern.mask == 0);
            let (fixed, free) = (pattern.bits >> UNINDEXED_BITS, !pattern.mask >> UNINDEXED_BITS);
            let mut subset = free;
            loop {
                let entry = &mut table[(fixed | subset) as usize];
                assert!(entry.is_none(), "{}", opcode.encoding().mnemonic);
                *entry = Some((opcode, pattern.form));
                if subset == 0 {
                    break;
                }
                subset = (subset - 1) & free;
            }
            patterns = rest;
        }
        row += 1;
    }
    table
}

const fn index(word: u64) -> usize {
    (word >> (u64::BITS - INDEX_BITS)) as usize
}

/// Something for each form of each operation, by their numbers.
pub type ByForm<T> = [[T; Form::Bindless as usize + 1]; Opcode::ALL.len()];

/// Tells the class of a word's operation and form in one step, where decoding it first takes two.
#[derive(Debug)]
pub struct Classifier<T>([T; 1 << INDEX_BITS]);

impl<T: Copy> Classifier<T> {
    /// One that gives `invalid` for a word that is no instruction.
    pub const fn new(classes: &ByForm<T>, invalid: T) -> Self {
        let (mut table, mut index) = ([invalid; _], 0);
        while index < table.len() {
            if let Some((opcode, form)) = DECODER[index] {
                table[index] = classes[opcode as usize][form as usize];
            }
            index += 1;
        }
        Self(table)
    }

    /// The class of a word.
    #[inline]
    pub fn class(&self, word: u64) -> T {
        self.0[index(word)]
    }
}

impl Instruction {
    /// The instruction that `word` encodes, if any.
    #[inline]
    pub fn decode(word: u64) -> Option<Self> {
        let (opcode, form) = DECODER[index(word)]?;
        Some(Self { word, opcode, form })
    }

    /// The same, for a word whose operation and form a [`Classifier`] has told.
    #[inline]
    pub fn classified(word: u64, opcode: Opcode, form: Form) -> Self {
        debug_assert_eq!(DECODER[index(word)], Some((opcode, form)));
        Self { word, opcode, form }
    }

    /// The word.
    pub const fn word(self) -> u64 {
        self.word
    }

    /// The operation.
    pub const fn opcode(self) -> Opcode {
        self.opcode
    }

    /// The form.
    pub const fn form(self) -> Form {
        self.form
    }

    /// Whether it is the branch to itself with which compilers end a program.
    pub fn is_end_marker(self, address: Address) -> bool {
        let View::Bra(branch) = self.view() else { return false };
        let Target::Imm(displacement) = branch.target() else { return false };
        self.guard() == Guard::ALWAYS
            && branch.condition() == FlagTest::T
            && address.relative(displacement).instruction() == address
    }

    /// The predicate under which a thread runs it.
    #[inline]
    pub const fn guard(self) -> Guard {
        if self.opcode.is_guarded() {
            field::guard(places::GUARD.extract(self.word))
        } else {
            Guard::ALWAYS
        }
    }

    /// Whether the bits of a guard say `PT`. This is the quickest test for the commonest guard.
    pub const fn is_guarded_by_pt(self) -> bool {
        places::GUARD.extract(self.word) == Pred::TRUE.0 as u32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_classifier_agrees_with_the_decoder_on_every_word() {
        let classes: ByForm<_> =
            std::array::from_fn(|opcode| std::array::from_fn(|form| Some((opcode, form))));
        let classifier = Classifier::new(&classes, None);
        for word in (0..1 << INDEX_BITS).map(|index| index << (u64::BITS - INDEX_BITS)) {
            let decoded = Instruction::decode(word);
            let expected = decoded.map(|it| (it.opcode() as usize, it.form() as usize));
            assert_eq!(classifier.class(word), expected);
        }
    }
}
