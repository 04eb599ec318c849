//! Video instructions: an exact operation on parts of two words, an optional saturation, and a
//! second operation with a third word.

use heaviside_isa::modifiers::{QuadCombine, VideoCombine, VideoPart, VideoScale};
use heaviside_isa::{Reg, Reserved, Source, views::*};

use super::integer::accepts;
use super::{Outcome, extend, field, saturate, value};
use crate::thread::Thread;

/// The values of the first two operands.
macro_rules! parts {
    ($thread:ident, $i:ident) => {
        ($thread.part(Source::Reg($i.a()), $i.part_a())?, $thread.part($i.b(), $i.part_b())?)
    };
}

/// Saturates, combines and writes the result of the first operation.
macro_rules! finish {
    ($thread:ident, $i:ident, $result:expr) => {{
        let word = $thread.second_operation($result, $i.signed(), $i.sat(), $i.combine(), $i.c());
        $thread.finish($i.d(), $i.cc(), word);
        Ok(())
    }};
}

fn shift_count(count: i128, wrap: bool) -> i128 {
    if wrap { count % 32 } else { count.min(32) }
}

impl Thread<'_> {
    fn part(&self, source: Source, part: Result<VideoPart, Reserved>) -> Result<i128, Reserved> {
        Ok(match source {
            Source::Imm(bits) => extend(bits.into(), 16, VideoPart::has_sign(part)),
            _ => field(self.source(source), part?.span(), part?.is_signed()),
        })
    }

    fn second_operation(
        &self,
        result: i128,
        signed: bool,
        sat: bool,
        combine: VideoCombine,
        c: Reg,
    ) -> u32 {
        let (first, width) = combine.span();
        let result = if sat { saturate(result, width, signed) } else { extend(result, 32, signed) };
        let (c, mask) = (value(self.get(c), signed), ((1 << width) - 1) << first);
        (match combine {
            VideoCombine::Add => result + c,
            VideoCombine::Min => result.min(c),
            VideoCombine::Max => result.max(c),
            _ => result << first & mask | c & !mask,
        }) as u32
    }

    pub(super) fn vadd(&mut self, i: Vadd) -> Outcome {
        let (a, b) = parts!(self, i);
        finish!(self, i, signed_sum(a, i.neg_a(), b, i.neg_b()))
    }

    pub(super) fn vabsdiff(&mut self, i: Vabsdiff) -> Outcome {
        let (a, b) = parts!(self, i);
        finish!(self, i, (a - b).abs())
    }

    pub(super) fn vmnmx(&mut self, i: Vmnmx) -> Outcome {
        let (a, b) = parts!(self, i);
        finish!(self, i, if i.max() { a.max(b) } else { a.min(b) })
    }

    pub(super) fn vshl(&mut self, i: Vshl) -> Outcome {
        let (a, b) = parts!(self, i);
        finish!(self, i, a << shift_count(b, i.w()))
    }

    pub(super) fn vshr(&mut self, i: Vshr) -> Outcome {
        let (a, b) = parts!(self, i);
        finish!(self, i, a >> shift_count(b, i.w()))
    }

    pub(super) fn vset(&mut self, i: Vset) -> Outcome {
        let (a, b) = parts!(self, i);
        let verdict = accepts(i.compare(), a < b, a == b).into();
        self.finish(
            i.d(),
            i.cc(),
            self.second_operation(verdict, false, false, i.combine(), i.c()),
        );
        Ok(())
    }

    pub(super) fn vsetp(&mut self, i: Vsetp) -> Outcome {
        let (a, b) = parts!(self, i);
        self.set_opposites(
            [i.p(), i.q()],
            accepts(i.compare(), a < b, a == b),
            i.combine()?,
            i.with(),
        );
        Ok(())
    }

    /// The addend and the result are signed if a factor is, or if anything is negated.
    pub(super) fn vmad(&mut self, i: Vmad) -> Outcome {
        let (a, b) = parts!(self, i);
        let signed =
            [i.part_a(), i.part_b()].into_iter().any(VideoPart::has_sign) || i.neg_a() != i.neg_c();
        let sum = signed_sum(a * b, i.neg_a(), value(self.get(i.c()), signed), i.neg_c());
        let scaled = match i.scale()? {
            VideoScale::None => sum,
            VideoScale::Shr7 => sum >> 7,
            VideoScale::Shr15 => sum >> 15,
        };
        self.finish(
            i.d(),
            i.cc(),
            if i.sat() { saturate(scaled, 32, signed) } else { scaled } as u32,
        );
        Ok(())
    }

    pub(super) fn vabsdiff4(&mut self, i: Vabsdiff4) -> Outcome {
        let bytes = [self.get(i.a()).to_le_bytes(), self.get(i.b()).to_le_bytes()].concat();
        let (select_a, select_b) = (i.select_a()?.selector(), i.select_b()?.selector());
        let mut result = self.get(i.c());
        for lane in (0..4).filter(|lane| i.lanes() as u32 >> lane & 1 != 0) {
            let byte = |selector: u32, signed| {
                extend(bytes[selector as usize >> (4 * lane) & 7].into(), 8, signed)
            };
            let distance = (byte(select_a, i.signed_a()) - byte(select_b, i.signed_b())).abs();
            let distance =
                if i.sat() { saturate(distance, 8, i.signed()) } else { distance } as u32;
            result = match i.combine()? {
                QuadCombine::Merge => {
                    result & !(0xff << (8 * lane)) | (distance & 0xff) << (8 * lane)
                }
                QuadCombine::Add => result.wrapping_add(distance),
            };
        }
        self.finish(i.d(), i.cc(), result);
        Ok(())
    }
}

/// Two negations mean `.PO`, which negates neither and adds one.
fn signed_sum(a: i128, neg_a: bool, b: i128, neg_b: bool) -> i128 {
    match (neg_a, neg_b) {
        (false, false) => a + b,
        (false, true) => a - b,
        (true, false) => b - a,
        (true, true) => a + b + 1,
    }
}
