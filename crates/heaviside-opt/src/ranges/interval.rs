//! Runs of consecutive words, with arithmetic that wraps as theirs does.

const WORDS: i64 = 1 << u32::BITS;

/// The words that the integers from `low` to `high` wrap to. So one interval serves both signs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Interval {
    /// Within the signed words.
    low: i64,
    high: i64,
}

/// How words are read as integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sign {
    Unsigned,
    Signed,
}

impl Sign {
    pub(super) const fn least(self) -> i64 {
        match self {
            Self::Unsigned => 0,
            Self::Signed => i32::MIN as i64,
        }
    }

    pub(super) const fn greatest(self) -> i64 {
        self.least() + WORDS - 1
    }
}

impl Interval {
    pub(super) const ANY: Self = Self { low: i32::MIN as i64, high: i32::MAX as i64 };

    pub(super) const fn new(low: i64, high: i64) -> Self {
        match high.checked_sub(low) {
            Some(width @ 0..) if width < WORDS - 1 => {
                Self { low: low as i32 as i64, high: low as i32 as i64 + width }
            }
            _ => Self::ANY,
        }
    }

    pub(super) const fn only(word: u32) -> Self {
        Self::new(word as i64, word as i64)
    }

    /// The least and the greatest of its words.
    pub(crate) const fn ends(self, sign: Sign) -> [i64; 2] {
        let turn = if self.low < sign.least() { WORDS } else { 0 };
        if self.high + turn <= sign.greatest() {
            [self.low + turn, self.high + turn]
        } else {
            [sign.least(), sign.greatest()]
        }
    }

    /// Integers that wrap to just its words, as near to zero as any.
    pub(super) const fn integers(self) -> [i64; 2] {
        [self.low, self.high]
    }

    pub(super) fn as_word(self) -> Option<u32> {
        (self.low == self.high).then_some(self.low as u32)
    }

    pub(super) fn contains(self, other: Self) -> bool {
        let start = (other.low - self.low).rem_euclid(WORDS);
        self == Self::ANY || start + other.width() <= self.width()
    }

    const fn width(self) -> i64 {
        self.high - self.low
    }

    /// The narrower of what `combine` makes of the ends in either sign.
    fn in_better_sign(self, other: Self, combine: impl Fn([i64; 2], [i64; 2]) -> [i64; 2]) -> Self {
        let [unsigned, signed] = [Sign::Unsigned, Sign::Signed].map(|sign| {
            let [low, high] = combine(self.ends(sign), other.ends(sign));
            Self::new(low, high)
        });
        if unsigned.width() <= signed.width() { unsigned } else { signed }
    }

    /// An interval with the words of both.
    pub(super) fn hull(self, other: Self) -> Self {
        self.in_better_sign(other, |a, b| [a[0].min(b[0]), a[1].max(b[1])])
    }

    /// An interval with the words that both have, and no wider than this one.
    pub(super) fn meet(self, other: Self) -> Self {
        if other == Self::ANY {
            return self;
        }
        let common = self.in_better_sign(other, |a, b| [a[0].max(b[0]), a[1].min(b[1])]);
        if common.width() < self.width() { common } else { self }
    }

    pub(super) const fn plus(self, other: Self) -> Self {
        Self::new(self.low + other.low, self.high + other.high)
    }

    pub(super) fn times(self, other: Self) -> Self {
        let corners = self.integers().map(|a| other.integers().map(|b| a.checked_mul(b)));
        let ends = corners.into_iter().flatten().try_fold([i64::MAX, i64::MIN], |ends, corner| {
            Some([ends[0].min(corner?), ends[1].max(corner?)])
        });
        ends.map_or(Self::ANY, |[low, high]| Self::new(low, high))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const EDGES: [i64; 9] =
        [-(1 << 31), -70_000, -1, 0, 3, 70_000, (1 << 31) - 1, 1 << 31, WORDS - 1];

    fn intervals() -> impl Iterator<Item = Interval> {
        EDGES.into_iter().flat_map(|low| EDGES.map(|high| Interval::new(low, high)))
    }

    fn words(interval: Interval) -> impl Iterator<Item = u32> {
        EDGES.map(|edge| edge as u32).into_iter().filter(move |&it| has(interval, it))
    }

    fn has(interval: Interval, word: u32) -> bool {
        i64::from(word.wrapping_sub(interval.low as u32)) <= interval.width()
    }

    #[test]
    fn each_result_lies_in_its_interval() {
        for (a, b) in intervals().flat_map(|a| intervals().map(move |b| (a, b))) {
            for (x, y) in words(a).flat_map(|x| words(b).map(move |y| (x, y))) {
                assert!(has(a.plus(b), x.wrapping_add(y)) && has(a.times(b), x.wrapping_mul(y)));
                assert!(has(a.hull(b), x) && has(a.hull(b), y));
                assert!(x != y || has(a.meet(b), x), "{a:?} {b:?}");
                assert!(!a.contains(b) || has(a, y));
                for (sign, number) in
                    [(Sign::Unsigned, x.into()), (Sign::Signed, (x as i32).into())]
                {
                    let [low, high] = a.ends(sign);
                    assert!((low..=high).contains(&number));
                }
            }
        }
    }
}
