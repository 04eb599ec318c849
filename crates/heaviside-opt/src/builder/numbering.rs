//! Value numbering over nested regions.

use heaviside_ir::{Function, Inst, Value};

/// A stretch of code whose values are visible until it closes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Region(u32);

/// A place in the table for a value that was not found.
#[derive(Clone, Copy, Debug)]
pub(super) struct Vacancy(usize);

#[derive(Clone, Copy, Debug, Default)]
struct Entry {
    value: Value,
    region: Region,
}

/// A hash table from an instruction to an equal, visible one.
///
/// Probing is bounded, and a miss only costs a duplicate. Regions are numbered on from one function
/// to the next, so the entries of earlier functions read as empty and the table is never cleared.
#[derive(Debug, Default)]
pub(super) struct Numbering {
    table: Vec<Entry>,
    /// The function uses the first `1 << (64 - shift)` entries.
    shift: u32,
    /// The function's first region, which holds its constants and never closes.
    everywhere: Region,
    /// Whether each of the function's regions is open.
    open: Vec<bool>,
    current: Region,
}

const PROBES: usize = 6;
const ENTRIES_PER_INSTRUCTION: usize = 4;

impl Numbering {
    pub(super) fn reset(&mut self, expected_size: usize) {
        let entries =
            (expected_size.clamp(256, 1 << 19) * ENTRIES_PER_INSTRUCTION).next_power_of_two();
        self.shift = u64::BITS - entries.trailing_zeros();
        self.everywhere.0 += self.open.len() as u32 + 1;
        if self.everywhere.0 > u32::MAX / 2 {
            self.table.clear();
            self.everywhere = Region(1);
        }
        if self.table.len() < entries + PROBES {
            self.table.resize(entries + PROBES, Entry::default());
        }
        self.open.clear();
        self.open.push(true);
        self.enter();
    }

    #[inline(always)]
    pub(super) fn current(&self) -> Region {
        self.current
    }

    /// Opens a region inside the current one.
    pub(super) fn enter(&mut self) {
        self.current = Region(self.everywhere.0 + self.open.len() as u32);
        self.open.push(true);
    }

    /// Closes the current region, and goes on in `outer`.
    pub(super) fn leave_to(&mut self, outer: Region) {
        if self.current != outer {
            self.open[(self.current.0 - self.everywhere.0) as usize] = false;
            self.current = outer;
        }
    }

    /// Closes the main body, or a routine, and opens the next.
    pub(super) fn next_body(&mut self) {
        self.leave_to(self.everywhere);
        self.enter();
    }

    #[inline(always)]
    pub(super) fn find(&self, function: &Function, inst: &Inst) -> Result<Value, Vacancy> {
        let wanted = key(inst);
        let home = (hash(wanted) >> self.shift) as usize;
        let mut closed = None;
        for (place, entry) in (home..).zip(&self.table[home..home + PROBES]) {
            match self.open.get(entry.region.0.wrapping_sub(self.everywhere.0) as usize) {
                None => return Err(Vacancy(closed.unwrap_or(place))),
                Some(false) => closed = closed.or(Some(place)),
                Some(true) if key(&function[entry.value]) == wanted => return Ok(entry.value),
                Some(true) => {}
            }
        }
        Err(Vacancy(closed.unwrap_or(home)))
    }

    #[inline(always)]
    pub(super) fn insert(&mut self, vacancy: Vacancy, value: Value) -> Value {
        self.table[vacancy.0] = Entry { value, region: self.current };
        value
    }

    #[inline(always)]
    pub(super) fn insert_everywhere(&mut self, vacancy: Vacancy, value: Value) -> Value {
        self.table[vacancy.0] = Entry { value, region: self.everywhere };
        value
    }
}

#[inline(always)]
fn key(inst: &Inst) -> (u64, u64) {
    let [a, b, c] = inst.args.map(|value| value.index() as u64);
    let head = inst.op as u64 | u64::from(inst.mods) << 8 | u64::from(inst.imm) << 16;
    (head | a << 32, b | c << 32)
}

/// Fixed, so that output is the same on every machine.
#[inline(always)]
fn hash((low, high): (u64, u64)) -> u64 {
    low.wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(high.wrapping_mul(0xc2b2_ae3d_27d4_eb4f))
}
