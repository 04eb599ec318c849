//! Operands that reach the corners of arithmetic: edges, ties, cancellation, underflow and overflow.

use heaviside_ir::{Op, Ty};

/// A fixed sequence, so that a failure repeats.
struct Random(u64);

impl Random {
    fn bits(&mut self) -> u64 {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        self.0
    }

    fn below(&mut self, limit: u64) -> u64 {
        (self.bits() >> 8) % limit
    }

    /// Long runs of zeros and ones make ties and carries.
    fn pattern(&mut self) -> u64 {
        let (run, place) = (u64::MAX << self.below(64), 1 << self.below(64));
        match self.below(6) {
            0 => run,
            1 => run ^ place,
            2 => place | 1 << self.below(64),
            3 => self.bits() & run,
            _ => self.bits(),
        }
    }

    fn integer(&mut self, width: u64) -> u64 {
        let magnitude = self.pattern() >> (64 - width + self.below(width) * self.below(2));
        if self.below(4) == 0 { magnitude.wrapping_neg() } else { magnitude }
    }

    fn float(&mut self, fraction_bits: u64, exponent_bits: u64) -> u64 {
        let (most, bias) = ((1 << exponent_bits) - 1, (1u64 << (exponent_bits - 1)) - 1);
        let exponent = match self.below(10) {
            0 => self.below(3),
            1 => most - self.below(3),
            2 => (bias / 2 + self.below(24)).saturating_sub(16),
            3 => bias + self.below(66),
            4 => (bias + self.below(300)).saturating_sub(160),
            5 => self.below(most),
            6 => (bias + self.below(46)).saturating_sub(28),
            _ => bias - 4 + self.below(8),
        };
        let fraction = self.pattern() >> (64 - fraction_bits);
        (self.below(2) << exponent_bits | exponent.min(most)) << fraction_bits | fraction
    }

    fn operand(&mut self, ty: Ty) -> u64 {
        match ty {
            Ty::F32 => self.float(10, 5) << 32 | self.float(23, 8),
            Ty::F64 => self.float(52, 11),
            Ty::F16x2 => self.float(10, 5) << 16 | self.float(10, 5),
            Ty::I64 => self.integer(64),
            _ => self.integer(32),
        }
    }
}

fn edges(ty: Ty) -> Vec<u64> {
    let singles = [0.0, 1e-45, f32::MIN_POSITIVE, 0.5, 1.0, 2.5, f32::MAX, f32::INFINITY, f32::NAN];
    let doubles =
        [0.0, 5e-324, f64::MIN_POSITIVE, 0.5, 1.0, 2.5, f64::MAX, f64::INFINITY, f64::NAN];
    match ty {
        Ty::F32 => singles.iter().flat_map(|&x| [x, -x]).map(|x| x.to_bits().into()).collect(),
        Ty::F64 => doubles.iter().flat_map(|&x| [x, -x]).map(f64::to_bits).collect(),
        Ty::F16x2 => [0, 1, 0x400, 0x3800, 0x3c00, 0x4100, 0x7bff, 0x7c00, 0x7e00]
            .iter()
            .flat_map(|&half| [0x8000, 0x8000_0000].map(|sign| sign | half << 16 | half))
            .collect(),
        _ => [0u64, 1, 2, 31, 32, 63, 1 << 31, 1 << 32, 1 << 63]
            .iter()
            .flat_map(|&x| [x, !x])
            .collect(),
    }
}

/// Every pair of edges, with some third, and then random values.
pub fn generate(op: Op, types: &[Ty], count: usize) -> Vec<[u64; 3]> {
    let mut random = Random(0x9e37_79b9_7f4a_7c15);
    let edges: Vec<_> = types.iter().map(|&ty| edges(ty)).collect();
    let length = edges[0].len();
    let on_edges = length.pow(types.len() as u32).min(count / 4);
    let generate = |index: usize| {
        let mut operands = [0; 3];
        for (place, &ty) in types.iter().enumerate() {
            let edge =
                if place < 2 { index / length.pow(place as u32) } else { random.bits() as usize };
            let is_edge = index < on_edges || random.below(16) == 0;
            operands[place] =
                if is_edge { edges[place][edge % length] } else { random.operand(ty) };
        }
        let [a, b, c] = &mut operands;
        let nudge = random.below(3).wrapping_sub(1);
        match (op, types[0], index % 4) {
            _ if index < on_edges => {}
            (Op::LShl | Op::LUShr | Op::LSShr, ..) => *b %= 64,
            (Op::FMul | Op::FFma, _, 2) if index % 8 == 2 => {
                let factor = f32::from_bits(0x3e80_0000 + random.below(1 << 24) as u32);
                let other = (f32::MIN_POSITIVE / factor).to_bits() - random.below(3) as u32;
                operands = [factor.to_bits().into(), other.into(), 0];
            }
            (Op::DToF, _, 2) => {
                *a = f64::from(f32::MIN_POSITIVE).to_bits() - (random.pattern() >> 33);
            }
            (Op::FFma, _, 0) => {
                let product = f32::from_bits(*a as u32) * f32::from_bits(*b as u32);
                *c = (*c & !0xffff_ffff | u64::from((-product).to_bits())).wrapping_add(nudge);
            }
            (Op::DFma, _, 0) => {
                *c = (-f64::from_bits(*a) * f64::from_bits(*b)).to_bits().wrapping_add(nudge)
            }
            (_, Ty::F32, 1) if types.len() == 2 => {
                *b = (*a ^ random.below(2) << 31).wrapping_add(nudge)
            }
            (_, _, 1) if types.len() == 2 => *b = (*a ^ random.below(2) << 63).wrapping_add(nudge),
            _ => {}
        }
        operands
    };
    (0..count).map(generate).collect()
}
