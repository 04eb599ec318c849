//! Shifts, bit fields and byte permutations. The IR leaves a count above 31 open; the guest does not.

use heaviside_ir::{Op, Value};
use heaviside_isa::modifiers::{FunnelType, PermuteMode, ShiftChain};
use heaviside_isa::views;
use heaviside_opt::Rewrite;

use crate::fault::Lifted;
use crate::lifter::Lifter;

const fn continues(chain: ShiftChain) -> bool {
    matches!(chain, ShiftChain::X | ShiftChain::XHigh)
}

impl Lifter<'_, '_> {
    /// A shift whose count wraps at 32, or else shifts everything out from there on.
    #[inline(always)]
    pub(super) fn shift(&mut self, op: Op, word: Value, count: Value, wrap: bool) -> Value {
        let limited = match self.b.as_word(count) {
            Some(0..32) => count,
            _ if wrap => self.b.iand(count, 31),
            _ => self.b.umin(count, 31),
        };
        if wrap || op == Op::SShr || limited == count {
            return self.b.op(op, [word, limited]);
        }
        let within = self.b.ult(count, 32);
        self.choose(
            within,
            |this, within| if within { this.b.op(op, [word, count]) } else { Value::ZERO },
        )
    }

    /// Shifts `word` by less than 32, and fills it with the bits that come out of `next`.
    fn funnel(
        &mut self,
        [along, against]: [Op; 2],
        word: Value,
        next: Value,
        count: Value,
    ) -> Value {
        let filling = match self.b.as_word(count) {
            Some(0) => return word,
            Some(count) => [next, self.b.word(32u32.wrapping_sub(count))],
            // Two steps, since a count of zero needs a shift by 32.
            None => {
                let one = self.b.word(1);
                [self.b.op(against, [next, one]), self.b.ixor(count, 31)]
            }
        };
        let (kept, filling) = (self.b.op(along, [word, count]), self.b.op(against, filling));
        self.b.ior(kept, filling)
    }

    pub(super) fn funnel_left(&mut self, high: Value, low: Value, count: Value) -> Value {
        self.funnel([Op::Shl, Op::UShr], high, low, count)
    }

    pub(super) fn funnel_right(&mut self, low: Value, high: Value, count: Value) -> Value {
        self.funnel([Op::UShr, Op::Shl], low, high, count)
    }

    /// Splits the count of a funnel shift into whole words and the rest. Gives the two of `words`
    /// that the shift reaches, and that rest. The last word repeats.
    fn funnel_window(
        &mut self,
        words: [Value; 3],
        count: Value,
        kind: FunnelType,
        wrap: bool,
    ) -> [Value; 3] {
        let width = if kind == FunnelType::U32 { 32 } else { 64 };
        let count = if wrap { self.b.iand(count, width - 1) } else { self.b.umin(count, width) };
        let [mut word, mut next, fill] = words;
        for whole in 1..=(width - u32::from(wrap)) / 32 {
            let passes = self.b.ule(32 * whole, count);
            (word, next) = (self.b.select(passes, next, word), self.b.select(passes, fill, next));
        }
        [word, next, self.b.iand(count, 31)]
    }

    /// Whether a funnel shift is shorter as one of 64 bits. By a constant it is two plain ones.
    fn is_long_shift(&self, kind: FunnelType, count: Value) -> bool {
        self.b.optimizes() && kind != FunnelType::U32 && self.b.as_word(count).is_none()
    }

    /// Shifts a low and a high word, by a count that wraps at 64 or else shifts everything out.
    fn long_shift(
        &mut self,
        op: Op,
        [low, high]: [Value; 2],
        count: Value,
        wrap: bool,
    ) -> [Value; 2] {
        self.b.note(Rewrite::LongOperation);
        let limited = if wrap { self.b.iand(count, 63) } else { self.b.umin(count, 63) };
        let long = self.b.pack(low, high);
        let shifted = self.b.op(op, [long, limited]);
        let within = if wrap || op == Op::LSShr { Value::TRUE } else { self.b.ult(count, 64) };
        self.b.unpack(shifted).map(|word| self.b.select(within, word, 0))
    }

    pub(super) fn shl(&mut self, i: views::Shl) {
        let count = self.source(i.b());
        let result = self.shift(Op::Shl, self.reg(i.a()), count, i.w());
        self.finish_chained(i.d(), i.cc(), i.x(), result);
    }

    fn reversed(&mut self, word: Value, reverse: bool) -> Value {
        if reverse { self.b.reverse(word) } else { word }
    }

    pub(super) fn shr(&mut self, i: views::Shr) {
        let (a, count) = (self.reversed(self.reg(i.a()), i.brev()), self.source(i.b()));
        let result = self.shift(if i.signed() { Op::SShr } else { Op::UShr }, a, count, i.w());
        self.finish_chained(i.d(), i.cc(), i.chain() != ShiftChain::None, result);
    }

    pub(super) fn shf_l(&mut self, i: views::ShfL) -> Lifted {
        let (words, count) = ([self.reg(i.c()), self.reg(i.a()), Value::ZERO], self.source(i.b()));
        let result = if self.is_long_shift(i.kind()?, count) {
            self.long_shift(Op::LShl, [words[1], words[0]], count, i.w())[1]
        } else {
            let [high, low, count] = self.funnel_window(words, count, i.kind()?, i.w());
            self.funnel_left(high, low, count)
        };
        self.finish_chained(i.d(), i.cc(), continues(i.chain()), result);
        Ok(())
    }

    pub(super) fn shf_r(&mut self, i: views::ShfR) -> Lifted {
        let (kind, count) = (i.kind()?, self.source(i.b()));
        let [high, fill] = self.widened(self.reg(i.c()), kind == FunnelType::S64);
        let result = if matches!(i.chain(), ShiftChain::High | ShiftChain::XHigh) {
            let count =
                if i.w() && kind != FunnelType::U32 { self.b.iand(count, 63) } else { count };
            let op = if kind == FunnelType::S64 { Op::SShr } else { Op::UShr };
            self.shift(op, high, count, i.w() && kind == FunnelType::U32)
        } else if self.is_long_shift(kind, count) {
            let op = if kind == FunnelType::S64 { Op::LSShr } else { Op::LUShr };
            self.long_shift(op, [self.reg(i.a()), high], count, i.w())[0]
        } else {
            let [low, high, count] =
                self.funnel_window([self.reg(i.a()), high, fill], count, kind, i.w());
            self.funnel_right(low, high, count)
        };
        self.finish_chained(i.d(), i.cc(), continues(i.chain()), result);
        Ok(())
    }

    /// The start and the length in the low two bytes of `control`, cut to fit into a word.
    fn span(&mut self, control: Value, last_start: u32) -> [Value; 2] {
        if let Some(control) = self.b.as_word(control) {
            let start = (control & 0xff).min(last_start);
            return [start, (control >> 8 & 0xff).min(32 - start)]
                .map(|number| self.b.word(number));
        }
        let [start, length] = [0, 8].map(|first| self.field(control, (first, 8), false));
        let start = self.b.umin(start, last_start);
        let room = self.b.isub(32, start);
        [start, self.b.umin(length, room)]
    }

    pub(super) fn bfe(&mut self, i: views::Bfe) {
        let (a, control) = (self.reversed(self.reg(i.a()), i.brev()), self.source(i.b()));
        // A signed field beyond the word is all sign.
        let (op, last_start) = if i.signed() { (Op::SExtract, 31) } else { (Op::UExtract, 32) };
        let [start, length] = self.span(control, last_start);
        let result = self.b.op(op, [a, start, length]);
        self.finish(i.d(), i.cc(), result);
    }

    pub(super) fn bfi(&mut self, i: views::Bfi) {
        let (a, control, base) = (self.reg(i.a()), self.source(i.b()), self.source(i.c()));
        let [start, length] = self.span(control, 32);
        let result = match (self.b.as_word(start), self.b.as_word(length)) {
            (_, Some(0)) => base,
            (Some(start), Some(length)) => self.b.insert(base, a, start, length),
            _ => {
                let (ones, start) = (self.b.uextract(u32::MAX, 0, length), self.b.iand(start, 31));
                let (mask, field) = (self.b.shl(ones, start), self.b.shl(a, start));
                let changes = self.b.ixor(base, field);
                let changes = self.b.iand(changes, mask);
                self.b.ixor(base, changes)
            }
        };
        self.finish(i.d(), i.cc(), result);
    }

    pub(super) fn flo(&mut self, i: views::Flo) {
        let b = self.source(i.b());
        let b = self.inverted(b, i.not_b());
        let mut place = if i.signed() { self.b.sfind_msb(b) } else { self.b.ufind_msb(b) };
        if i.sh() {
            // Counted from the top, except that "none" stays all ones.
            let from_top = self.b.ixor(place, 31);
            let none = self.b.sshr(place, 31);
            place = self.b.ior(from_top, none);
        }
        self.finish(i.d(), i.cc(), place);
    }

    pub(super) fn popc(&mut self, i: views::Popc) {
        let b = self.source(i.b());
        let b = self.inverted(b, i.not_b());
        let count = self.b.count_ones(b);
        self.set_reg(i.d(), count);
    }

    pub(super) fn prmt(&mut self, i: views::Prmt) -> Lifted {
        let (words, control) = ([self.reg(i.a()), self.source(i.c())], self.source(i.b()));
        let selector = self.byte_selector(i.mode()?, control);
        let result = match self.b.as_word(selector) {
            Some(selector) => self.permute_known(words, selector),
            None => self.permute(words, selector),
        };
        self.set_reg(i.d(), result);
        Ok(())
    }

    /// A nibble for each byte of the result: the byte to take, plus 8 to take only its sign.
    fn byte_selector(&mut self, mode: PermuteMode, control: Value) -> Value {
        // The selectors for each value of the control's low two bits, from the lowest up.
        let selectors: u64 = match mode {
            PermuteMode::Index => return control,
            PermuteMode::Forward4 => 0x6543_5432_4321_3210,
            PermuteMode::Backward4 => 0x0123_7012_6701_5670,
            PermuteMode::Replicate8 => 0x3333_2222_1111_0000,
            PermuteMode::ClampLeft => 0x3333_3222_3211_3210,
            PermuteMode::ClampRight => 0x3210_2210_1110_0000,
            PermuteMode::Replicate16 => 0x3232_1010_3232_1010,
        };
        let (upper, odd) = (self.bit(control, 1), self.b.iand(control, 1));
        let pair = self.b.select(upper, (selectors >> 32) as u32, selectors as u32);
        let start = self.b.shl(odd, 4);
        self.b.ushr(pair, start)
    }

    /// Starts from the word that has most bytes in place, and inserts each run of the others.
    fn permute_known(&mut self, words: [Value; 2], selector: u32) -> Value {
        let nibble = |place: u32| selector >> (4 * place) & 0xf;
        let in_place =
            |word: u32| (0..4).filter(|&place| nibble(place) == 4 * word + place).count();
        let base = u32::from(in_place(1) > in_place(0));
        let (mut result, mut place) = (words[base as usize], 0);
        while place < 4 {
            let (byte, is_sign) = (nibble(place) & 7, nibble(place) >= 8);
            let follows = |&step: &u32| {
                let next = nibble(place + step);
                if is_sign {
                    next == nibble(place)
                } else {
                    byte % 4 + step < 4 && next == byte + step
                }
            };
            let run = 1 + (1..4 - place).take_while(follows).count() as u32;
            if nibble(place) != 4 * base + place {
                let (word, first) = (words[byte as usize / 4], byte % 4 * 8);
                let bytes = if is_sign {
                    self.field(word, (first + 7, 1), true)
                } else {
                    self.b.ushr(word, first)
                };
                result = self.b.insert(result, bytes, 8 * place, 8 * run);
            }
            place += run;
        }
        result
    }

    fn permute(&mut self, words: [Value; 2], selector: Value) -> Value {
        (0..4).fold(Value::ZERO, |result, place| {
            let (second, is_sign) =
                (self.bit(selector, 4 * place + 2), self.bit(selector, 4 * place + 3));
            let (word, byte) = (
                self.b.select(second, words[1], words[0]),
                self.field(selector, (4 * place, 2), false),
            );
            let first = self.b.shl(byte, 3);
            let byte = self.b.sextract(word, first, 8);
            let sign = self.b.sshr(byte, 7);
            let byte = self.b.select(is_sign, sign, byte);
            self.b.insert(result, byte, 8 * place, 8)
        })
    }
}
