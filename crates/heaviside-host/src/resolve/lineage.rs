//! The descriptors that each word of an address may be based on.
//!
//! A word belongs to a descriptor when it is that descriptor's word plus terms that belong to none.
//! One forward sweep finds a set of such bases for every value. An operand that has several is looked
//! at again on the path to its use, which most often leaves one.
//!
//! The sweep is repeated while a loop's back edge adds to a set. After a few rounds all header phis
//! are given up, so the analysis is linear.

use std::ops::BitOr;

use heaviside_ir::{Function, Inst, Op, Value};
use heaviside_opt::paths::{Path, Paths, is_choice, operands};
use heaviside_opt::{Copier, known};
use heaviside_types::{CbufSlot, StorageSource};

use crate::resources::{AddressWord, Descriptors, MAX_TRACED, masked_word};

const MAX_ROUNDS: usize = 8;
/// An access is made once for each buffer that it may be in.
const MAX_BUFFERS: u32 = 16;

/// A set of the ways in which a word can arise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Bases(u64);

impl Bases {
    /// The low words have a bit each, and the high words have the bits this far above.
    const HIGH: u32 = MAX_TRACED as u32;
    const LOW_WORDS: u64 = (1 << Self::HIGH) - 1;
    const HIGH_WORDS: u64 = Self::LOW_WORDS << Self::HIGH;
    /// Zero where other paths have a descriptor's word: a null pointer, or an unwritten register.
    const NULL: Self = Self(1 << 62);
    /// In any other way.
    const OTHER: Self = Self(1 << 63);
    const ANY: Self = Self(u64::MAX);

    const fn of(word: AddressWord) -> Self {
        Self(1 << (word.descriptor as u32 + if word.is_high { Self::HIGH } else { 0 }))
    }

    const fn has_descriptors(self) -> bool {
        self.0 & (Self::LOW_WORDS | Self::HIGH_WORDS) != 0
    }

    /// Whether the paths to a use could tell more.
    pub(super) const fn is_ambiguous(self) -> bool {
        self.has_descriptors() && self.0.count_ones() > 1
    }

    /// The descriptor of a word that is sure to be its low word.
    pub(super) fn only(self) -> Option<u16> {
        self.descriptors().next().filter(|_| self.0.count_ones() == 1)
    }

    /// The descriptors whose low word it may be.
    pub(super) fn descriptors(self) -> impl Iterator<Item = u16> {
        (0..Self::HIGH as u16).filter(move |descriptor| self.0 >> descriptor & 1 != 0)
    }

    /// The bases of `self + other`, or of `self - other`.
    const fn sum(self, other: Self, subtracts: bool) -> Self {
        match (self.has_descriptors(), other.has_descriptors()) {
            _ if self.0 == 0 || other.0 == 0 => Self(0),
            (false, false) => Self::OTHER,
            (true, false) => self,
            (false, true) if !subtracts => other,
            _ => Self(self.0 | other.0 | Self::OTHER.0),
        }
    }

    /// What is left under a mask that the low and the high words may each survive.
    const fn masked(self, [low, high]: [bool; 2]) -> Self {
        let lost = if low { 0 } else { Self::LOW_WORDS } | if high { 0 } else { Self::HIGH_WORDS };
        if self.0 & lost == 0 { self } else { Self(self.0 & !lost | Self::OTHER.0) }
    }
}

impl BitOr for Bases {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

#[derive(Debug, Default)]
pub(super) struct Lineages {
    descriptors: Option<Descriptors>,
    /// For each value, on all paths. It is empty if addresses are not traced.
    bases: Vec<Bases>,
}

impl Lineages {
    pub(super) fn analyze(
        &mut self,
        copier: &Copier,
        paths: &mut Paths,
        descriptors: Option<Descriptors>,
    ) {
        self.descriptors = descriptors;
        self.bases.clear();
        if self.descriptors.is_none() {
            return;
        }
        let function = copier.source;
        self.bases.resize(function.insts().len(), Bases::default());
        for _ in 0..MAX_ROUNDS {
            if !self.sweep(copier, paths) || !copier.usage.has(Op::Loop) {
                // In deep loops the sweeps can use up a budget, and would leave none for the accesses.
                return paths.refuel(function);
            }
        }
        for (value, _) in copier.live().filter(|it| paths.is_header_phi(function, it.0)) {
            self.bases[value.index()] = Bases::ANY;
        }
        paths.exhaust();
        self.sweep(copier, paths);
    }

    /// The buffers that a global access may be in, unless it may be at a raw pointer. A null pointer
    /// is in none.
    pub(super) fn bases(
        &self,
        function: &Function,
        paths: &mut Paths,
        access: Value,
    ) -> Option<Bases> {
        self.descriptors.as_ref()?;
        let (path, address) = (paths.ask_at(access), function.list(&function[access]));
        let [low, high] = [0, 1].map(|word| self.on(function, paths, path, address[word]));
        let (words, null) = (low.0 & Bases::LOW_WORDS, low.0 & Bases::NULL.0);
        let is_traced = low.0 == words | null && high.0 == words << Bases::HIGH | null;
        (is_traced && low != Bases::NULL && words.count_ones() <= MAX_BUFFERS).then_some(low)
    }

    pub(super) fn of(&self, value: Value) -> Bases {
        self.bases[value.index()]
    }

    pub(super) fn source(&self, descriptor: u16) -> StorageSource {
        self.descriptors.as_ref().expect("only traced addresses have bases").source(descriptor)
    }

    /// The first and the last of the words that a load at a run-time row may read, if they all lie
    /// in consecutive descriptors.
    pub(super) fn indexed_words(
        &self,
        function: &Function,
        load: &Inst,
    ) -> Option<[AddressWord; 2]> {
        let (index, first_row) = known::split_addend(function, load.args[0]);
        let (rows, component) =
            (known::upper_bound(function, index), known::word(function, load.args[1])?);
        let word = |row: u32| {
            let offset = row.checked_mul(16)?.checked_add(4 * (component % 4))?;
            self.descriptors.as_ref()?.word_at(CbufSlot::new(load.mods, offset.try_into().ok()?))
        };
        let (first, last) = (word(first_row)?, word(first_row.checked_add(rows)?)?);
        (u32::from(last.descriptor) == u32::from(first.descriptor) + rows).then_some([first, last])
    }

    /// Says whether any set has grown.
    fn sweep(&mut self, copier: &Copier, paths: &mut Paths) -> bool {
        let (function, mut has_grown) = (copier.source, false);
        for (value, _) in function.iter().filter(|it| copier.usage.is_live(it.0)) {
            let path = paths.ask_at(value);
            let bases = match is_choice(function, value).then(|| operands(function, value)) {
                None => self.derived(function, paths, path, value),
                // A counter starts at zero too, and is no pointer.
                Some(&[entry, back]) if paths.is_header_phi(function, value) => {
                    let entry = self.on(function, paths, path, entry);
                    (if entry == Bases::NULL { Bases::OTHER } else { entry }) | self.of(back)
                }
                Some(operands) => {
                    (0..).zip(operands).fold(Bases::default(), |all, (number, &operand)| {
                        let path = match self.of(operand).is_ambiguous() {
                            true => paths.through(function, path, value, number),
                            false => path,
                        };
                        all | self.on(function, paths, path, operand)
                    })
                }
            };
            let bases = bases | self.of(value);
            has_grown |= bases != std::mem::replace(&mut self.bases[value.index()], bases);
        }
        has_grown
    }

    /// The bases of `value` on a path.
    fn on(&self, function: &Function, paths: &mut Paths, path: Path, value: Value) -> Bases {
        let anywhere = self.of(value);
        if !anywhere.is_ambiguous() {
            return anywhere;
        }
        if !is_choice(function, value) {
            return paths
                .onward(path)
                .map_or(anywhere, |path| self.derived(function, paths, path, value));
        }
        let mut bases = Bases::default();
        let visited = paths.for_each_source(function, path, value, |paths, path, source| {
            bases = bases | self.on(function, paths, path, source);
            Some(())
        });
        visited.map_or(anywhere, |()| bases)
    }

    /// The bases of a value that is neither a select nor a phi.
    fn derived(&self, function: &Function, paths: &mut Paths, path: Path, value: Value) -> Bases {
        let inst = &function[value];
        let [a, b, _] = inst.args;
        let mut aside = |operand| match paths.detour(path) {
            Some(path) => self.on(function, paths, path, operand),
            None => self.of(operand),
        };
        match inst.op {
            Op::Const if value == Value::ZERO => Bases::NULL,
            Op::Result => known::cbuf_slot(function, value)
                .and_then(|slot| self.descriptors.as_ref()?.word_at(slot))
                .map_or(Bases::OTHER, Bases::of),
            Op::CbufWord => {
                self.indexed_words(function, inst).map_or(Bases::OTHER, |[first, last]| {
                    let words = (first.descriptor..=last.descriptor)
                        .map(|descriptor| Bases::of(AddressWord { descriptor, ..first }));
                    words.fold(Bases::default(), Bases::bitor)
                })
            }
            Op::IAdd | Op::ISub => {
                let terms = [a, b].map(|term| self.of(term));
                let [a, b] = if terms.iter().all(|term| term.has_descriptors()) {
                    [a, b].map(aside)
                } else {
                    // A step keeps the base that it has, even all the way round a loop.
                    [a, b].map(|term| self.on(function, paths, path, term))
                };
                a.sum(b, inst.op == Op::ISub)
            }
            Op::INeg => Bases::OTHER.sum(aside(a), true),
            // A tag does not follow a word from another lane.
            Op::Shuffle | Op::QuadSwap | Op::QuadBroadcast if !self.of(a).is_ambiguous() => {
                self.of(a)
            }
            _ => match [false, true].map(|it| masked_word(function, value, it)) {
                [None, None] => Bases::OTHER,
                kept @ ([Some(word), _] | [_, Some(word)]) => {
                    self.on(function, paths, path, word).masked(kept.map(|it| it.is_some()))
                }
            },
        }
    }
}
