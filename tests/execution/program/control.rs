//! Branches, loops and calls.

use super::{Generator, PRIVATE_BYTES, Scope};
use crate::instruction::{OPERAND_BUFFER, OPERAND_WORDS};

impl Generator {
    /// `instruction` under a condition that differs between lanes, between warps, or not at all.
    pub(super) fn conditional(&mut self, instruction: &str, target: &str) -> String {
        let (value, bit) = (self.data(), 1 << self.rng.u8(..6));
        let operand = format!("c[{OPERAND_BUFFER}][{}]", 4 * self.rng.u32(..OPERAND_WORDS));
        let test = match self.rng.u8(..8) {
            0 => return format!("@{} {instruction} {target}", self.predicate()),
            1 => {
                let test = self.pick(&["LT", "EQ", "NE", "GEU", "HI", "LO", "OFT", "SFF"]);
                let comma = if target.is_empty() { "" } else { ", " };
                return format!("{}{instruction} CC.{test}{comma}{target}", self.maybe_guard());
            }
            2 => format!("ISETP.GT.AND P6, PT, RZ, {operand}, PT"),
            3 | 4 => format!("LOP.AND.NZ P6, RZ, R20, {bit}"),
            _ => format!("LOP.AND.NZ P6, RZ, {value}, {bit}"),
        };
        format!("{test}; @{}P6 {instruction} {target}", self.pick(&["", "!"]))
    }

    pub(super) fn branch(&mut self, instruction: &str, target: &str) {
        let text = self.conditional(instruction, target);
        self.put(text);
    }

    /// The ways out of the constructs around a place.
    fn exits(scope: Scope) -> Vec<&'static str> {
        let jumps = [(scope.breaks, "BRK"), (scope.continues, "CONT"), (scope.returns, "RET")];
        jumps.into_iter().filter_map(|(has_token, jump)| has_token.then_some(jump)).collect()
    }

    pub(super) fn leave(&mut self, scope: Scope) {
        let text = match self.rng.choice(Self::exits(scope)) {
            Some(jump) if self.rng.u8(..6) != 0 => self.conditional(jump, ""),
            _ if self.rng.bool() => return,
            _ => format!("STG.E [R22+48], R21; {}", self.conditional("EXIT", "")),
        };
        self.put_optional(text);
    }

    /// A block that ends in `SYNC`, or now and then leaves.
    pub(super) fn arm(&mut self, scope: Scope) {
        self.block(scope);
        let jump = self.rng.choice(Self::exits(scope)).filter(|_| self.rng.u8(..4) == 0);
        let ends = self.rng.u8(..12) == 0;
        self.put(if ends { "STG.E [R22+48], R21; EXIT" } else { jump.unwrap_or("SYNC") }.into());
    }

    pub(super) fn choice(&mut self, scope: Scope) {
        let (other, join) = (self.label(), self.label());
        self.put(format!("SSY {join}"));
        if self.rng.bool() {
            self.branch("SYNC", "");
        } else {
            self.branch("BRA", &other);
            self.arm(scope);
            self.put(format!("{other}:"));
        }
        self.arm(scope);
        self.put(format!("{join}:"));
    }

    /// Sets a new counter to a small number, which may differ between lanes.
    fn counter(&mut self, is_uniform: bool) -> String {
        let [counter, _] = self.pair();
        let text = match self.rng.bool() {
            false if !is_uniform => format!("LOP.AND {counter}, {}, 3", self.data()),
            false => format!("MOV R25, c[{OPERAND_BUFFER}][0]; LOP.AND {counter}, R25, 3"),
            true => format!("MOV32I {counter}, {}", self.rng.u8(1..4)),
        };
        self.put(text);
        counter
    }

    /// Counts down, and sets `P6` if `also` holds and there is another round.
    pub(super) fn count_down(counter: &str, also: &str) -> String {
        format!("IADD32I {counter}, {counter}, -1; ISETP.GE.AND P6, PT, {counter}, RZ, {also}")
    }

    pub(super) fn repetition(&mut self, scope: Scope, is_whole: bool) {
        let (top, after) = (self.label(), self.label());
        let is_whole = is_whole && self.rng.u8(..3) == 0;
        let count_down = Self::count_down(&self.counter(is_whole), "PT");
        let continues = !is_whole && self.rng.bool();
        let body = Scope { breaks: !is_whole, continues, is_whole, ..scope };
        if continues {
            self.put(format!("PBK {after}\n{top}: PCNT {top}; {count_down}; @!P6 BRK"));
            self.block(body);
            self.put(format!("CONT\n{after}:"));
        } else {
            self.put(format!("PBK {after}\n{top}:"));
            self.block(body);
            self.put(format!("{count_down}; @P6 BRA {top}; BRK\n{after}:"));
        }
    }

    /// A loop that lanes leave by any kind of pop, and that has no other token.
    pub(super) fn loop_under_a_token(&mut self, scope: Scope) {
        const TOKENS: [[&str; 2]; 6] = [
            ["PBK", "BRK"],
            ["SSY", "SYNC"],
            ["PCNT", "CONT"],
            ["PRET", "RET"],
            ["PLONGJMP", "LONGJMP"],
            ["PEXIT", "EXIT"],
        ];
        let ([push, pop], after) = (TOKENS[self.rng.usize(..TOKENS.len())], self.label());
        self.put(format!("{push} {after}"));
        if self.has_locks && self.rng.bool() {
            self.lock(pop);
        } else {
            self.uneven_loop(scope, Some(pop));
            self.put(pop.into());
        }
        self.put(format!("{after}:"));
    }

    /// Lanes fall out of this loop in different rounds, and go on apart. With a `pop` they can also
    /// leave from its middle.
    pub(super) fn uneven_loop(&mut self, scope: Scope, pop: Option<&str>) {
        let (top, side, counter) = (self.label(), self.label(), self.counter(false));
        let pop = pop.filter(|_| self.rng.bool());
        self.put(format!("{top}:"));
        self.block(scope);
        if pop.is_some() {
            self.branch("BRA", &side);
        }
        self.put(format!("{}; @P6 BRA {top}", Self::count_down(&counter, "PT")));
        self.tail(scope);
        if let Some(pop) = pop {
            self.put(format!("{pop}\n{side}:"));
            self.tail(scope);
        }
    }

    /// A block that shows which lanes run it together.
    fn tail(&mut self, scope: Scope) {
        self.block(scope);
        if self.has_warps && scope.is_ordered {
            self.put_optional("VOTE.ANY R25, PT, PT; ISCADD R21, R21, R25, 1".into());
        }
    }

    /// The threads take turns, which ends only if each frees the lock before the others try again.
    fn lock(&mut self, pop: &str) {
        let (top, join, lock) = (self.label(), self.label(), PRIVATE_BYTES + 8);
        let [push, wait] = if pop == "SYNC" { ["PBK", "BRK"] } else { ["SSY", "SYNC"] };
        self.put(format!(
            "{top}: {push} {join}; MOV R25, 1; ATOMS.EXCH R25, [{lock}], R25
ISETP.NE.AND P6, PT, R25, RZ, PT; @P6 {wait}"
        ));
        if self.rng.bool() {
            let (inner, counter) = (self.label(), self.counter(true));
            self.put(format!(
                "{inner}: IADD R21, R21, R20; {}; @P6 BRA {inner}",
                Self::count_down(&counter, "PT")
            ));
        }
        self.put(format!("ATOMS.EXCH RZ, [{lock}], RZ; {pop}\n{join}: BRA {top}"));
    }

    pub(super) fn call(&mut self, scope: Scope) {
        let entry = self.label();
        let start = self.program.lines.len();
        self.put(format!("{entry}:"));
        self.block(Scope { breaks: false, continues: false, returns: true, ..scope });
        self.put("RET".into());
        self.subroutines.extend(self.program.lines.drain(start..));
        for _ in 0..self.rng.u8(1..3) {
            self.put_optional(format!("CAL {entry}"));
        }
    }

    /// Blocks that branch to each other at random, which is often irreducible.
    pub(super) fn tangle(&mut self, scope: Scope) {
        let (join, counter) = (self.label(), self.counter(false));
        let blocks: Vec<_> = (0..self.rng.u8(2..6)).map(|_| self.label()).collect();
        self.put(format!("SSY {join}"));
        for (place, block) in blocks.iter().enumerate() {
            let later = self.rng.usize(place..blocks.len());
            self.branch("BRA", &blocks[later]);
            self.put(format!("{block}:"));
            self.block(scope);
            if self.rng.bool() {
                let count_down = Self::count_down(&counter, &self.predicate());
                let earlier = &blocks[self.rng.usize(..=place)];
                self.put(format!("{count_down}; @P6 BRA {earlier}"));
            }
        }
        self.put(format!("SYNC\n{join}:"));
    }

    /// A branch out of a construct, after which paths meet with different stacks.
    pub(super) fn escape(&mut self, scope: Scope) {
        let [join, meeting, after] = [(); 3].map(|()| self.label());
        let scope = Scope { breaks: true, ..scope };
        self.put(format!("PBK {after}; SSY {join}"));
        self.branch("BRA", &meeting);
        self.arm(scope);
        for label in [join, meeting] {
            self.put(format!("{label}:"));
            self.block(scope);
        }
        self.put(format!("BRK\n{after}:"));
    }
}
