//! The fragment stage: interpolated inputs, discards, and the results that it leaves in registers.

use heaviside_ir::{Comparison, FloatMode, Op, PortKind, Rounding, Value};
use heaviside_isa::Reg;
use heaviside_isa::header::PixelInput;
use heaviside_types::{
    Attribute, CompareFunction, Differences, Features, NumberKind, PushConstants, Quirks, Switch,
};

use super::carrier::{self, LOCATIONS};
use super::outputs::FIXED_FUNCTION;
use crate::fault::Lifted;
use crate::lifter::Lifter;
use crate::variables;

const TARGETS: u8 = 8;
const ALPHA: u8 = 3;

/// A fragment input, and whether the guest's hardware would have left it divided by w.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Interpolated {
    pub(crate) value: Value,
    pub(crate) has_perspective: bool,
}

impl Lifter<'_, '_> {
    pub(super) fn fragment_prologue(&mut self) {
        self.b.module_mut().interface.early_depth_test = self.env.switch(Switch::EarlyDepthTest);
        if self.program.is_interlocked() {
            if self.profile.has(Features::FRAGMENT_INTERLOCK) {
                self.b.op(Op::BeginInterlock, []);
            } else {
                self.b.report(Differences::FRAGMENT_ORDER);
            }
        }
    }

    /// An input at the pixel's centre, or at `place`: an offset, or two `NONE`s for the centroid.
    pub(crate) fn fragment_input(
        &mut self,
        attribute: Attribute,
        place: Option<[Value; 2]>,
    ) -> Lifted<Interpolated> {
        let generic = attribute.within(Attribute::GENERIC, 4 * LOCATIONS);
        if generic.is_none() && !carrier::is_legacy(attribute) {
            let is_clip_distance = attribute.within(Attribute::CLIP_DISTANCE, 8).is_some();
            return Ok(Interpolated {
                value: self.fragment_built_in(attribute),
                has_perspective: is_clip_distance,
            });
        }
        let mode = self.header.pixel_input(attribute.index());
        let kind = match mode {
            PixelInput::Constant => PortKind::FlatVarying,
            PixelInput::ScreenLinear => PortKind::LinearVarying,
            PixelInput::Perspective | PixelInput::Unused => PortKind::Varying,
        };
        let value = if self.is_supplied(attribute) {
            let mut vector = (0..4).map(|it| self.header.pixel_input(attribute.index() & !3 | it));
            if attribute != Attribute::LEGACY_FOG
                && vector.any(|other| other != mode && other != PixelInput::Unused)
            {
                self.b.report(Differences::MIXED_INTERPOLATION);
            }
            let port = kind.at(generic.map_or_else(|| self.carrier_of_input(attribute), Ok)?);
            match place {
                Some(offset) if kind != PortKind::FlatVarying => {
                    self.b.emit(port.inst(Op::Interpolate, offset))
                }
                _ => self.b.input(port),
            }
        } else {
            self.default_value(attribute)
        };
        Ok(Interpolated { value, has_perspective: kind == PortKind::Varying })
    }

    fn fragment_built_in(&mut self, attribute: Attribute) -> Value {
        if let Some(component) = attribute.within(Attribute::POSITION, 4) {
            return self.window_position(component);
        }
        if let Some(axis) = attribute.within(Attribute::POINT_COORD, 2) {
            return self.b.input(PortKind::PointCoord.at(axis));
        }
        match (
            attribute,
            attribute.within(Attribute::CLIP_DISTANCE, self.profile.clip_distances.min(8) as u8),
        ) {
            (Attribute::FRONT_FACING, _) => self.front_facing(),
            (Attribute::PRIMITIVE_ID, _) => self.primitive_id(),
            (Attribute::LAYER, _) if self.env.previous_writes(attribute) => {
                self.b.input(PortKind::Layer)
            }
            (Attribute::VIEWPORT, _)
                if self.profile.has(Features::MULTI_VIEWPORT)
                    && self.env.previous_writes(attribute) =>
            {
                self.b.input(PortKind::Viewport)
            }
            (_, Some(index)) if self.env.previous_writes(attribute) => {
                self.b.input(PortKind::ClipDistance.at(index))
            }
            _ => Value::ZERO,
        }
    }

    fn window_position(&mut self, component: u8) -> Value {
        let mut value = self.b.input(PortKind::FragCoord.at(component));
        if component < 2 && self.options.resolution_scaling {
            let scale = self.push_constant(PushConstants::TARGET_SCALE);
            value = self.b.fdiv(FIXED_FUNCTION, value, scale);
        }
        if component == 1 && self.env.switch(Switch::FlipFragmentY) {
            let height = self.push_constant(PushConstants::RENDER_AREA + 4);
            value = self.b.fsub(FIXED_FUNCTION, height, value);
        }
        value
    }

    fn front_facing(&mut self) -> Value {
        let is_front = self.b.op(Op::FrontFacing, []);
        if !self.profile.quirks.contains(Quirks::FRONT_FACING_AS_FLOAT) {
            return self.b.select(is_front, u32::MAX, 0);
        }
        let float = self.b.select(is_front, 1.0, 0.0);
        let integer = self.b.f_to_s(float);
        self.b.ineg(integer)
    }

    /// Whether the host learns of a discard only when the program ends.
    pub(crate) fn discards_late(&self) -> bool {
        !self.profile.has(Features::DEMOTE) || self.profile.quirks.contains(Quirks::LATE_DEMOTE)
    }

    pub(crate) fn discard_if(&mut self, condition: Value) {
        if self.discards_late() {
            let discarded = self.b.or(self.b.get(variables::discarded()), condition);
            self.b.set(variables::discarded(), discarded);
        } else {
            self.b.when(condition, |b| {
                b.op(Op::Demote, []);
            });
        }
    }

    /// Each target with any component on takes four registers. The sample mask's place follows, and
    /// then depth's.
    pub(super) fn fragment_epilogue(&mut self) {
        if self.program.is_interlocked() && self.profile.has(Features::FRAGMENT_INTERLOCK) {
            self.b.op(Op::EndInterlock, []);
        }
        let mask = self.header.color_mask();
        let components = |target: u8| mask >> (4 * target) & 0xf;
        let mut discarded = self.b.get(variables::discarded());
        if components(0) != 0 {
            let fails = self.fails_alpha(self.reg(Reg(ALPHA)));
            discarded = self.b.or(discarded, fails);
        }
        self.b.when(discarded, |b| b.kill());

        let dual_source = components(1) != 0 && self.env.switch(Switch::DualSourceBlend);
        self.b.module_mut().interface.dual_source = dual_source;
        let mut next = Reg(0);
        for target in (0..TARGETS).filter(|&target| components(target) != 0) {
            let kind = match self.env.target_kind(if dual_source { 0 } else { target }) {
                NumberKind::Float => PortKind::Color,
                NumberKind::Sint => PortKind::SintColor,
                NumberKind::Uint => PortKind::UintColor,
            };
            for component in (0..4).filter(|component| {
                components(target) >> component & 1 != 0 && (target < 2 || !dual_source)
            }) {
                self.b.output(kind.at(4 * target + component), self.reg(next.plus(component)));
            }
            next = next.plus(4);
        }
        if self.header.writes_sample_mask() {
            self.b.output(PortKind::SampleMask, self.reg(next));
        }
        if self.header.writes_depth() {
            self.b.output(PortKind::Depth, self.reg(next.plus(1)));
        }
    }

    fn fails_alpha(&mut self, alpha: Value) -> Value {
        let passing = match self.env.alpha_test() {
            CompareFunction::Always => Comparison::all(),
            CompareFunction::NotEqual => Comparison::EQUAL.complement(),
            // Vulkan numbers the rest by the outcomes that they accept, too.
            ordered => Comparison::from_bits_truncate(ordered.code() as u8),
        };
        let reference = match passing {
            _ if passing.is_all() || passing.is_empty() => Value::ZERO,
            _ if self.options.bake_state => self.b.float(self.env.alpha_reference()),
            _ => self.push_constant(PushConstants::ALPHA_REFERENCE),
        };
        let fails = self.b.fcmp(FIXED_FUNCTION, passing.complement(), alpha, reference);
        if !self.env.switch(Switch::DitheredAlphaToCoverage) {
            return fails;
        }
        let threshold = self.dither_threshold();
        let is_uncovered =
            self.b.fcmp(FIXED_FUNCTION, Comparison::GREATER.complement(), alpha, threshold);
        self.b.or(fails, is_uncovered)
    }

    /// An ordered dither over two by two pixels: 1/8, 5/8, 7/8 and 3/8.
    fn dither_threshold(&mut self) -> Value {
        let down = FloatMode::new(Rounding::Down, true).with(FloatMode::HOST);
        let [x, y] = [0, 1].map(|axis| {
            let place = self.b.input(PortKind::FragCoord.at(axis));
            let pixel = self.b.fround(down, place);
            let pixel = self.b.f_to_u(pixel);
            self.b.iand(pixel, 1)
        });
        let diagonal = self.b.ixor(x, y);
        let rank = self.b.insert(y, diagonal, 1, 1);
        let rank = self.b.u_to_f(rank);
        self.b.ffma(FIXED_FUNCTION, rank, 0.25, 0.125)
    }
}
