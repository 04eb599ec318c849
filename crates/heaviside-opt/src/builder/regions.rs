//! Nested regions, which decide what values are visible.

use std::ops::Range;

use heaviside_ir::Value;

/// A stretch of code whose values are visible until it closes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Region(u32);

#[derive(Debug, Default)]
pub(super) struct Regions {
    current: Region,
    latest: Region,
    /// The first value of each open region.
    starts: Vec<Value>,
    /// The values of the outermost closed regions, in order.
    closed: Vec<Range<Value>>,
}

impl Regions {
    /// Forgets all regions, and opens that of the main body.
    pub(super) fn reset(&mut self) {
        let Self { current: _, latest, starts, closed } = self;
        *latest = Region::default();
        starts.clear();
        closed.clear();
        self.enter(Value::NONE);
    }

    pub(super) fn current(&self) -> Region {
        self.current
    }

    /// Opens a region inside the current one, from the value `next` on.
    pub(super) fn enter(&mut self, next: Value) {
        self.latest.0 += 1;
        self.current = self.latest;
        self.starts.push(next);
    }

    /// Closes the current region before the value `next`, and goes on in `outer`.
    pub(super) fn leave_to(&mut self, outer: Region, next: Value) {
        if std::mem::replace(&mut self.current, outer) != outer
            && let Some(start) = self.starts.pop()
        {
            while self.closed.pop_if(|inner| inner.start >= start).is_some() {}
            self.closed.push(start..next);
        }
    }

    /// Closes the main body, or a routine, and opens the next.
    pub(super) fn next_body(&mut self, next: Value) {
        self.leave_to(Region::default(), next);
        self.enter(next);
    }

    /// Whether a value other than a constant may be used here.
    pub(super) fn shows(&self, value: Value) -> bool {
        if self.closed.last().is_none_or(|closed| closed.end <= value) {
            return true;
        }
        let later = self.closed.partition_point(|closed| closed.end <= value);
        self.closed.get(later).is_none_or(|closed| value < closed.start)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_values_of_open_regions_show() {
        let mut regions = Regions::default();
        regions.reset();
        let body = regions.current();
        regions.enter(Value::new(10));
        let arm = regions.current();
        regions.enter(Value::new(12));
        regions.leave_to(arm, Value::new(14));
        let shown = |regions: &Regions| {
            [9, 10, 12, 13, 14, 20].map(|index| regions.shows(Value::new(index)))
        };
        assert_eq!(shown(&regions), [true, true, false, false, true, true]);
        regions.leave_to(body, Value::new(20));
        assert_eq!(shown(&regions), [true, false, false, false, false, true]);
        regions.next_body(Value::new(21));
        assert_eq!(shown(&regions), [false; 6]);
    }
}
