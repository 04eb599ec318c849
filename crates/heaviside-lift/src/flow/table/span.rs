//! Sets of words that lie at even distances. Every operation may give too large a set, never too
//! small a one.

/// `first` plus each multiple of `step` up to `steps` of them. It may wrap around, but not lap itself,
/// so it serves signed and unsigned numbers alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Span {
    first: u32,
    /// Zero if there is one word.
    step: u32,
    steps: u32,
}

const WORDS: u64 = 1 << 32;

fn common_divisor(mut a: u32, mut b: u32) -> u32 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}

impl Span {
    pub(super) const ANY: Self = Self::between(0, u32::MAX);
    pub(super) const TRUTH: Self = Self::between(0, 1);

    pub(super) const fn only(word: u32) -> Self {
        Self { first: word, step: 0, steps: 0 }
    }

    /// The words from `first` up to `last`.
    pub(super) const fn between(first: u32, last: u32) -> Self {
        Self { first, step: (first != last) as u32, steps: last.wrapping_sub(first) }
    }

    /// A span that would lap itself keeps only its low bits. So all words are [`Self::ANY`], from
    /// wherever they were counted.
    fn new(first: u32, step: u32, length: u64) -> Self {
        if step == 0 || length < step.into() {
            Self::only(first)
        } else if length < WORDS - 1 {
            Self { first, step, steps: length as u32 / step }
        } else {
            let step = 1 << step.trailing_zeros();
            Self { first: first % step, step, steps: u32::MAX / step }
        }
    }

    fn length(self) -> u64 {
        u64::from(self.step) * u64::from(self.steps)
    }

    fn last(self) -> u32 {
        self.first.wrapping_add(self.length() as u32)
    }

    pub(super) fn count(self) -> u64 {
        u64::from(self.steps) + 1
    }

    pub(super) fn single(self) -> Option<u32> {
        (self.steps == 0).then_some(self.first)
    }

    pub(super) fn is_truth(self) -> bool {
        self.limits(false).1 <= 1
    }

    pub(super) fn nth(self, place: u32) -> Option<u32> {
        (place <= self.steps).then(|| self.first.wrapping_add(place * self.step))
    }

    /// The least and the greatest number that a word may stand for.
    pub(super) fn limits(self, signed: bool) -> (i64, i64) {
        let least = if signed { i32::MIN.into() } else { 0 };
        let greatest = least + i64::from(u32::MAX);
        let first = if signed { (self.first as i32).into() } else { i64::from(self.first) };
        let last = first + self.length() as i64;
        if last <= greatest { (first, last) } else { (least, greatest) }
    }

    pub(super) fn plus(self, other: Self) -> Self {
        let step = common_divisor(self.step, other.step);
        Self::new(self.first.wrapping_add(other.first), step, self.length() + other.length())
    }

    pub(super) fn times(self, factor: u32) -> Self {
        let start = if (factor as i32) < 0 { self.last() } else { self.first };
        let size = (factor as i32).unsigned_abs();
        Self::new(
            start.wrapping_mul(factor),
            self.step.wrapping_mul(size),
            self.length() * u64::from(size),
        )
    }

    pub(super) fn masked(self, mask: u32) -> Self {
        let step = 1 << (mask.trailing_zeros() % 32);
        Self::new(0, step, self.limits(false).1.min(mask.into()) as u64)
    }

    /// A span that holds both.
    pub(super) fn join(self, other: Self) -> Self {
        let from = |a: Self, b: Self| {
            let distance = b.first.wrapping_sub(a.first);
            let step = common_divisor(common_divisor(a.step, b.step), distance);
            Self::new(a.first, step, a.length().max(u64::from(distance) + b.length()))
        };
        let (a, b) = (from(self, other), from(other, self));
        if b.length() < a.length() { b } else { a }
    }

    /// A span that holds the words of both, or none if there surely are none.
    pub(super) fn meet(self, other: Self) -> Option<Self> {
        if self == Self::ANY {
            return Some(other);
        }
        if let Some(word) = self.single() {
            return other.holds(word).then_some(self);
        }
        let (a, b) = (self.clipped(other)?, other.clipped(self)?);
        Some(if b.steps < a.steps { b } else { a })
    }

    fn holds(self, word: u32) -> bool {
        let distance = word.wrapping_sub(self.first);
        u64::from(distance) <= self.length() && distance.is_multiple_of(self.step)
    }

    /// The words that lie between the ends of `other`.
    fn clipped(self, other: Self) -> Option<Self> {
        let (start, step) =
            (u64::from(self.first.wrapping_sub(other.first)), u64::from(self.step.max(1)));
        let part = |lap: u64| {
            let first = lap.saturating_sub(start).div_ceil(step);
            let last = ((lap + other.length()).checked_sub(start)? / step).min(self.steps.into());
            let length = last.checked_sub(first)? * step;
            Some(Self::new(self.nth(first as u32)?, self.step, length))
        };
        match (part(0), part(WORDS)) {
            (Some(a), Some(b)) => {
                Some(Some(a.join(b)).filter(|it| it.steps < self.steps).unwrap_or(self))
            }
            (a, b) => a.or(b),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn holds(span: Span, word: u32) -> bool {
        let distance = word.wrapping_sub(span.first);
        u64::from(distance) <= span.length() && distance.is_multiple_of(span.step)
    }

    fn word() -> impl Strategy<Value = u32> {
        let near_a_power = (0..33u32, -4..4)
            .prop_map(|(bit, off)| 1u32.unbounded_shl(bit).wrapping_add_signed(off));
        prop_oneof![0..12u32, near_a_power, any::<u32>()]
    }

    /// A span, and one of its words.
    fn member() -> impl Strategy<Value = (Span, u32)> {
        (word(), word(), word(), word()).prop_map(|(first, step, length, place)| {
            let span = Span::new(first, step, length.into());
            (span, span.nth((u64::from(place) % span.count()) as u32).unwrap())
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(20_000))]

        #[test]
        fn no_operation_loses_a_word((a, x) in member(), (b, y) in member()) {
            prop_assert!(holds(a.plus(b), x.wrapping_add(y)));
            prop_assert!(holds(a.times(y), x.wrapping_mul(y)));
            prop_assert!(holds(a.masked(y), x & y));
            prop_assert!(holds(a.join(b), x) && holds(a.join(b), y));
            prop_assert!(a.meet(b.join(Span::only(x))).is_some_and(|both| holds(both, x)));
            for (signed, number) in [(false, i64::from(x)), (true, (x as i32).into())] {
                let (least, greatest) = a.limits(signed);
                prop_assert!((least..=greatest).contains(&number));
            }
        }
    }
}
