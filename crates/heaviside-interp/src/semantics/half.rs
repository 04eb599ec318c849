//! Packed halves. Operands are widened, and exact results are rounded to their own format.

use heaviside_isa::modifiers::{Denormals, HalfOutput, HalfSwizzle};
use heaviside_isa::{Reg, Source, views::*};
use rustc_apfloat::Float;
use rustc_apfloat::ieee::{Half, Quad, Single};

use super::Outcome;
use super::soft::{NEAREST, Soft, factors, fused, narrowed};
use crate::thread::Thread;

/// The low value and the high one.
type Pair = [Quad; 2];

/// The first two operands, with their swizzles and signs.
macro_rules! signed_pairs {
    ($thread:ident, $i:ident, $flush:expr) => {
        (
            $thread
                .pair(Source::Reg($i.a()), $i.swizzle_a(), $flush)
                .map(|a| a.signed($i.abs_a(), $i.neg_a())),
            $thread.pair($i.b(), $i.swizzle_b(), $flush).map(|b| b.signed($i.abs_b(), $i.neg_b())),
        )
    };
}

/// The first two operands, as the instruction names them.
macro_rules! first_two {
    ($i:ident) => {
        [(Source::Reg($i.a()), $i.swizzle_a()), ($i.b(), $i.swizzle_b())]
    };
}

/// Whether an operand is one 32-bit float, for both halves.
fn is_single((source, swizzle): (Source, HalfSwizzle)) -> bool {
    swizzle == HalfSwizzle::F32 || matches!(source, Source::Cbuf(_))
}

/// A 32-bit operand makes the whole operation one on 32-bit floats.
fn promoted(results: Pair, operands: &[(Source, HalfSwizzle)]) -> Pair {
    let is_promoted = operands.iter().copied().any(is_single);
    results
        .map(|exact| if is_promoted { narrowed::<Single>(exact, NEAREST).widened() } else { exact })
}

impl Thread<'_> {
    fn pair(&self, source: Source, swizzle: HalfSwizzle, flush: bool) -> Pair {
        let word = self.source(source);
        let [low, high] =
            [word & 0xffff, word >> 16].map(|half| Half::of(half).flushed(flush).widened());
        match swizzle {
            _ if is_single((source, swizzle)) => [Single::of(word).flushed(flush).widened(); 2],
            HalfSwizzle::Low => [low; 2],
            HalfSwizzle::High => [high; 2],
            _ => [low, high],
        }
    }

    fn finish_pair(&mut self, d: Reg, output: HalfOutput, flush: bool, sat: bool, results: Pair) {
        let results = results.map(|result| result.saturated(sat));
        let [low, high] =
            results.map(|result| narrowed::<Half>(result, NEAREST).flushed(flush).result() as u32);
        let word = match output {
            HalfOutput::Pair => high << 16 | low,
            HalfOutput::F32 => {
                narrowed::<Single>(results[0], NEAREST).flushed(flush).result() as u32
            }
            HalfOutput::MergeLow => self.get(d) & 0xffff_0000 | low,
            HalfOutput::MergeHigh => high << 16 | self.get(d) & 0xffff,
        };
        self.set(d, word);
    }

    pub(super) fn hadd2(&mut self, i: Hadd2) {
        let (a, b) = signed_pairs!(self, i, i.ftz());
        let sums = [0, 1].map(|half| fused(a[half], Quad::one(), b[half]));
        let sums = promoted(sums, &first_two!(i));
        self.finish_pair(i.d(), i.output(), i.ftz(), i.sat(), sums);
    }

    pub(super) fn hmul2(&mut self, i: Hmul2) -> Outcome {
        let denormals = i.denormals()?;
        let flush = denormals != Denormals::Keep;
        let (a, b) = signed_pairs!(self, i, flush);
        let products = multiply_add(a, b, [-Quad::ZERO; 2], denormals);
        let products = promoted(products, &first_two!(i));
        self.finish_pair(i.d(), i.output(), flush, i.sat(), products);
        Ok(())
    }

    pub(super) fn hfma2(&mut self, i: Hfma2) -> Outcome {
        let denormals = i.denormals()?;
        let flush = denormals != Denormals::Keep;
        let a = self.pair(Source::Reg(i.a()), i.swizzle_a(), flush);
        let b = self.pair(i.b(), i.swizzle_b(), flush).map(|b| b.signed(false, i.neg_b()));
        let c = self.pair(i.c(), i.swizzle_c(), flush).map(|c| c.signed(false, i.neg_c()));
        let [first, second] = first_two!(i);
        let sums =
            promoted(multiply_add(a, b, c, denormals), &[first, second, (i.c(), i.swizzle_c())]);
        self.finish_pair(i.d(), i.output(), flush, i.sat(), sums);
        Ok(())
    }

    pub(super) fn hset2(&mut self, i: Hset2) -> Outcome {
        let ((a, b), op) = (signed_pairs!(self, i, i.ftz()), i.combine()?);
        let yes = if i.bf() { Half::one().result() as u32 } else { 0xffff };
        let [low, high] =
            [0, 1].map(|half| self.combined(a[half].compares(b[half], i.compare()), op, i.with()));
        self.set(i.d(), (u32::from(high) << 16 | u32::from(low)) * yes);
        Ok(())
    }

    pub(super) fn hsetp2(&mut self, i: Hsetp2) -> Outcome {
        let ((a, b), op) = (signed_pairs!(self, i, i.ftz()), i.combine()?);
        let [low, high] =
            [0, 1].map(|half| self.combined(a[half].compares(b[half], i.compare()), op, i.with()));
        let (p, q) = if i.h_and() { (low && high, !(low && high)) } else { (low, high) };
        self.set_pred(i.p(), p);
        self.set_pred(i.q(), q);
        Ok(())
    }
}

fn multiply_add(a: Pair, b: Pair, c: Pair, denormals: Denormals) -> Pair {
    [0, 1].map(|half| {
        let (a, b) = factors(a[half], b[half], denormals);
        fused(a, b, c[half])
    })
}
