//! Quad operations in a fragment stage that has none.
//!
//! A fine derivative is the difference between two neighbours. Floats hold half a word exactly, and
//! so does the difference of two of them: adding it to a lane's own half gives its neighbour's.

use heaviside_ir::{FloatMode, Inst, Op, PortKind, Value};
use heaviside_opt::Builder;

const EXACT: FloatMode = FloatMode::IEEE.with(FloatMode::HOST);
/// For the two bits of a lane's place in its quad, the derivative across that bit.
const DERIVATIVES: [Op; 2] = [Op::Ddx, Op::Ddy];

/// The fragment's column, or for `axis` 1 its row, within its quad.
pub(super) fn place(b: &mut Builder, axis: u8) -> Value {
    let coordinate = b.input(PortKind::FragCoord.at(axis));
    let pixel = b.f_to_u(coordinate);
    b.iand(pixel, 1)
}

/// The result of a swap or a broadcast.
pub(super) fn exchange(b: &mut Builder, inst: &Inst) -> Value {
    (0..2).fold(inst.args[0], |word, axis| {
        let bit = u32::from(inst.imm) >> axis & 1;
        if inst.op == Op::QuadSwap {
            return if bit == 0 { word } else { neighbour(b, word, axis) };
        }
        let (own, other) = (place(b, axis), neighbour(b, word, axis));
        let is_source = b.ieq(own, bit);
        b.select(is_source, word, other)
    })
}

fn neighbour(b: &mut Builder, word: Value, axis: u8) -> Value {
    let own = place(b, axis);
    let is_first = b.ieq(own, 0);
    let [low, high] = [0, 16].map(|start| {
        let half = b.uextract(word, start, 16);
        let half = b.u_to_f(half);
        let rise = b.op(DERIVATIVES[usize::from(axis)], [half]);
        let fall = b.fneg(rise);
        let step = b.select(is_first, rise, fall);
        let other = b.fadd(EXACT, half, step);
        b.f_to_u(other)
    });
    b.insert(low, high, 16, 16)
}
