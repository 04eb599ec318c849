//! Takes back the steps by which a guest's compiler readies coordinates for its texture unit. The
//! host's compiler adds steps of its own.

use heaviside_host::Texel;
use heaviside_ir::{ImageAccess, Op, Value};
use heaviside_opt::Rewrite;
use heaviside_types::{Differences, Precision};

use super::float::ANY_DENORMALS;
use crate::lifter::Lifter;

impl Lifter<'_, '_> {
    /// Makes an access that only reads.
    pub(super) fn fetch(&mut self, mut access: ImageAccess) -> Texel {
        for coordinate in &mut access.coords {
            *coordinate = self.inside_guard(*coordinate);
        }
        self.context().image(access)
    }

    /// The `layer` in the low half of `word`, as a float. Mostly it has just been converted from one.
    pub(super) fn float_layer(&mut self, word: Value, layer: Value) -> Value {
        let original = self.b.matches(word, Op::FToU).map(|[float, ..]| float).filter(|&float| {
            let extent = self.b.extent(float);
            !extent.may_be_nan && extent.low >= 0.0 && extent.high <= u16::MAX.into()
        });
        match original {
            Some(float) if self.is_integral(float) => float,
            _ => self.b.u_to_f(layer),
        }
    }

    /// Whether `value` has been rounded to an integer, and perhaps clamped by two others.
    fn is_integral(&self, mut value: Value) -> bool {
        for clamp in [Op::FMin, Op::FMax] {
            if let Some([operand, limit, _]) = self.b.matches(value, clamp)
                && self.b.inst(value).float_mode() == ANY_DENORMALS
                && self.b.as_word(limit).is_some_and(|it| f32::from_bits(it).fract() == 0.0)
            {
                value = operand;
            }
        }
        self.b.inst(value).op == Op::FRound
    }

    /// The guest divides a direction by its longest component. That names the same texel, up to the
    /// error of the reciprocal.
    pub(super) fn undo_cube_projection(&mut self, coordinates: &mut [Value]) {
        if self.b.optimizes()
            && self.options.precision != Precision::Exact
            && let Some(direction) = self.direction_of(coordinates)
        {
            self.b.note(Rewrite::CubeDirection);
            self.b.report(Differences::TRANSCENDENTALS);
            for (coordinate, (component, is_negated)) in coordinates.iter_mut().zip(direction) {
                *coordinate = if is_negated { self.b.fneg(component) } else { component };
            }
        }
    }

    /// The components that were divided, and whether each was negated on the way.
    fn direction_of(&self, coordinates: &[Value]) -> Option<[(Value, bool); 3]> {
        let without = |op: Op, value: Value| self.b.matches(value, op).map_or(value, |it| it[0]);
        let quotient = |axis: usize| {
            let [a, b, _] = self.b.matches(coordinates[axis], Op::FMul)?;
            [(a, b), (b, a)].into_iter().find_map(|(component, factor)| {
                let reciprocal = without(Op::FNeg, factor);
                let [divisor, ..] = self.b.matches(reciprocal, Op::FRcp)?;
                Some((component, reciprocal != factor, divisor))
            })
        };
        let quotients = [quotient(0)?, quotient(1)?, quotient(2)?];
        let divisor = quotients[0].2;
        let [a, b, _] = self.b.matches(without(Op::FAbs, divisor), Op::FMax)?;
        let mut magnitudes = [(a, b), (b, a)].into_iter().find_map(|(pair, third)| {
            let [first, second, _] = self.b.matches(without(Op::FAbs, pair), Op::FMax)?;
            let [first, second, third] =
                [first, second, third].map(|it| self.b.matches(it, Op::FAbs));
            Some([first?[0], second?[0], third?[0]])
        })?;
        let mut components = quotients.map(|it| without(Op::FAbs, without(Op::FNeg, it.0)));
        magnitudes.sort_unstable();
        components.sort_unstable();
        (magnitudes == components && quotients.iter().all(|it| it.2 == divisor))
            .then(|| quotients.map(|(component, is_negated, _)| (component, is_negated)))
    }
}
