//! The fragment stage: interpolated inputs, discards, and its results.

use heaviside_ir::{Comparison, FloatMode, Op, PortKind, Rounding, Value};
use heaviside_types::{
    Attribute, CompareFunction, Differences, Error, Features, NumberKind, PushConstants, Quirks,
    RuntimeValue, Switch,
};

use super::carrier::{self, LOCATIONS};
use super::outputs::FIXED_FUNCTION;
use crate::Context;

/// How the guest's hardware interpolates an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    /// It takes the provoking vertex's.
    Flat,
    /// On the screen.
    Linear,
    /// With perspective.
    Perspective,
}

/// A fragment input.
#[derive(Clone, Copy, Debug)]
pub struct Interpolated {
    /// Its value.
    pub value: Value,
    /// Whether the guest's hardware would have left it divided by w.
    pub has_perspective: bool,
}

/// What a fragment program leaves behind. Whatever it does not write is [`Value::NONE`].
#[derive(Clone, Copy, Debug, Default)]
pub struct FragmentResults {
    /// The components of each target.
    pub colors: [[Value; 4]; 8],
    /// The alpha of target 0 for the tests, whether or not that component is on.
    pub alpha: Value,
    /// The samples to keep.
    pub sample_mask: Value,
    /// The depth.
    pub depth: Value,
}

impl Context<'_, '_> {
    /// Begins a fragment stage, which waits for earlier fragments of its pixel or not.
    pub fn begin_fragment(&mut self, is_interlocked: bool) {
        self.b.module_mut().interface.early_depth_test = self.env.switch(Switch::EarlyDepthTest);
        if is_interlocked {
            if self.profile.has(Features::FRAGMENT_INTERLOCK) {
                self.b.op(Op::BeginInterlock, []);
            } else {
                self.b.report(Differences::FRAGMENT_ORDER);
            }
        }
    }

    /// An input at the pixel's centre, or at `place`: an offset, or two `NONE`s for the centroid.
    /// `vector` has the mode of each component of its vector that the program lists.
    pub fn fragment_input(
        &mut self,
        attribute: Attribute,
        vector: [Option<Interpolation>; 4],
        place: Option<[Value; 2]>,
    ) -> Result<Interpolated, Error> {
        let generic = attribute.within(Attribute::GENERIC, 4 * LOCATIONS);
        if generic.is_none() && !carrier::is_legacy(attribute) {
            let is_clip_distance = attribute.within(Attribute::CLIP_DISTANCE, 8).is_some();
            return Ok(Interpolated {
                value: self.fragment_built_in(attribute),
                has_perspective: is_clip_distance,
            });
        }
        let mode = vector[usize::from(attribute.index() % 4)];
        let kind = match mode {
            Some(Interpolation::Flat) => PortKind::FlatVarying,
            Some(Interpolation::Linear) => PortKind::LinearVarying,
            Some(Interpolation::Perspective) | None => PortKind::Varying,
        };
        let value = if self.is_supplied(attribute) {
            let is_mixed = vector.iter().any(|&other| other.is_some() && other != mode);
            if is_mixed && attribute != Attribute::LEGACY_FOG {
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

    /// Discards the fragment, which runs on to help its quad. Some hosts learn of that only at the end.
    pub fn discard_if(&mut self, condition: Value) {
        if !self.profile.has(Features::DEMOTE) || self.profile.quirks.contains(Quirks::LATE_DEMOTE)
        {
            let variable = self.scratch.guest.discarded;
            let discarded = self.b.or(self.b.get(variable), condition);
            self.b.set(variable, discarded);
        } else {
            self.b.when(condition, |b| {
                b.op(Op::Demote, []);
            });
        }
    }

    /// Ends the stage: tests the fragment, and stores its results.
    pub fn end_fragment(&mut self, is_interlocked: bool, results: &FragmentResults) {
        if is_interlocked && self.profile.has(Features::FRAGMENT_INTERLOCK) {
            self.b.op(Op::EndInterlock, []);
        }
        let mut discarded = self.b.get(self.scratch.guest.discarded);
        if let Some(alpha) = results.alpha.present() {
            let fails = self.fails_alpha(alpha);
            discarded = self.b.or(discarded, fails);
        }
        self.b.when(discarded, |b| b.kill());

        let is_on = |color: &[Value; 4]| *color != [Value::NONE; 4];
        let dual_source = is_on(&results.colors[1]) && self.env.switch(Switch::DualSourceBlend);
        self.b.module_mut().interface.dual_source = dual_source;
        let colors = &results.colors[..if dual_source { 2 } else { results.colors.len() }];
        for (target, color) in (0..).zip(colors).filter(|(_, color)| is_on(color)) {
            let kind = match self.env.target_kind(if dual_source { 0 } else { target }) {
                NumberKind::Float => PortKind::Color,
                NumberKind::Sint => PortKind::SintColor,
                NumberKind::Uint => PortKind::UintColor,
            };
            for (index, &value) in (4 * target..).zip(color).filter(|it| *it.1 != Value::NONE) {
                self.b.output(kind.at(index), value);
            }
        }
        for (port, value) in
            [(PortKind::SampleMask, results.sample_mask), (PortKind::Depth, results.depth)]
        {
            if value != Value::NONE {
                self.b.output(port, value);
            }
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
            _ if self.options.bakes(RuntimeValue::AlphaReference) => {
                self.b.float(self.env.alpha_reference())
            }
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
