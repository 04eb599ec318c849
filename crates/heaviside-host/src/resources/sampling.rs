//! Fits the operands of a bound access to what Vulkan allows, and to the texture's true size.

use std::ops::RangeInclusive;

use arrayvec::ArrayVec;
use heaviside_ir::{FloatMode, ImageAccess, ImageOp, Level, Op, PortKind, Rounding, Value};
use heaviside_types::{
    Differences, Features, PushConstants, Quirks, RuntimeValue, Stage, texture_table,
};

use super::texture::{ScaleMark, Texel, View};
use crate::Context;

/// Arithmetic of the translator's own, which no denormal reaches.
const HOST: FloatMode = FloatMode::IEEE.with(FloatMode::HOST);
/// The nudge, in texels, that settles a gather on a border.
const GATHER_NUDGE: f32 = 1.0 / 512.0;
/// The component of a gather that is the texel at its offset.
const GATHERED_AT_OFFSET: usize = 3;

impl Context<'_, '_> {
    /// A size, the number of levels, or the number of samples.
    pub(super) fn query(&mut self, access: &ImageAccess, view: View) -> Texel {
        let one = self.b.word(1);
        match (access.op, access.level) {
            (ImageOp::Samples, _) if !view.texture_type.is_multisample() => Texel::of([one]),
            (ImageOp::Samples, _) => {
                Texel::of([self.b.emit_image(view.access(ImageOp::Samples), 1).result(0)])
            }
            (ImageOp::Size, Level::Explicit(level)) => {
                let mut size = self.guest_size(view, level);
                if level != Value::ZERO && view.texture_type.has_levels() {
                    let levels = self.levels(view);
                    let exists = self.b.ult(level, levels);
                    size.iter_mut().for_each(|extent| *extent = self.b.select(exists, *extent, 0));
                }
                Texel::of(size)
            }
            _ => Texel::of([self.levels(view)]),
        }
    }

    fn levels(&mut self, view: View) -> Value {
        if view.texture_type.has_levels() {
            self.b.emit_image(view.access(ImageOp::Levels), 1).result(0)
        } else {
            self.b.word(1)
        }
    }

    /// The extents of a level as the host has it, then its layers.
    fn host_size(&mut self, view: View, level: Value) -> ArrayVec<Value, 3> {
        let count = view.texture_type.extents() + usize::from(view.texture_type.is_array());
        let query = self.b.emit_image(
            ImageAccess { level: view.level(level), ..view.access(ImageOp::Size) },
            count,
        );
        (0..count).map(|number| query.result(number)).collect()
    }

    /// The same as the guest believes it to be.
    fn guest_size(&mut self, view: View, level: Value) -> ArrayVec<Value, 3> {
        let mut size = self.host_size(view, level);
        if let Some(scale) = self.scale(view) {
            for extent in &mut size[..2] {
                let scaled = self.b.u_to_f(*extent);
                let unscaled = self.b.fdiv(HOST, scaled, scale);
                let rounded = self.b.fround(HOST, unscaled);
                let whole = self.b.f_to_u(rounded);
                *extent = self.b.umax(whole, 1);
            }
        }
        size
    }

    /// The factor by which the texture is scaled in this draw, if it can be.
    fn scale(&mut self, view: View) -> Option<Value> {
        let is_scaled = match view.scale_mark? {
            ScaleMark::Pushed(bit) => {
                let mark = self.b.input(PortKind::ScaleMark.at(bit));
                if self.options.bindings.runtime.offset(RuntimeValue::TextureScales).is_some() {
                    return Some(self.b.iand(mark, i32::MAX as u32));
                }
                self.b.ine(mark, 0)
            }
            ScaleMark::Listed(entry) => self.has_bit(entry, texture_table::SCALED),
        };
        let factor = match self.options.bakes(RuntimeValue::TextureScale) {
            true => self.b.float(self.env.texture_scale()),
            false => {
                self.b.input(PortKind::PushConstant.at((PushConstants::TEXTURE_SCALE / 4) as u8))
            }
        };
        Some(self.b.select(is_scaled, factor, 1.0))
    }

    /// Readies an access by integer coordinates.
    pub(super) fn place_texel(&mut self, access: &mut ImageAccess, view: View, clamp: bool) {
        let level = if let Level::Explicit(level) = access.level { level } else { Value::ZERO };
        access.level = view.level(level);
        let scale = self.scale(view);
        if clamp
            || scale.is_some()
            || !view.texture_type.has_levels()
            || !self.takes_texel_offsets(&access.offsets)
        {
            for (coord, offset) in access.coords.iter_mut().zip(access.offsets.take()) {
                *coord = self.b.iadd(*coord, offset);
            }
        }
        if let Some(scale) = scale {
            (0..)
                .zip(&mut access.coords[..2])
                .for_each(|(axis, coord)| *coord = self.scaled_coordinate(*coord, axis, scale));
        }
        if clamp {
            for (coord, extent) in access.coords.iter_mut().zip(self.host_size(view, level)) {
                let last = self.b.isub(extent, 1);
                let below = self.b.smin(*coord, last);
                *coord = self.b.smax(below, 0);
            }
        }
    }

    /// A fragment takes the host texel at its own place within the guest texel, and so keeps the detail.
    fn scaled_coordinate(&mut self, coord: Value, axis: u8, scale: Value) -> Value {
        let down = FloatMode::new(Rounding::Down, false).with(FloatMode::HOST);
        let mut place = self.b.s_to_f(coord);
        if self.host_stage() == Stage::Fragment {
            let pixel = self.b.input(PortKind::FragCoord.at(axis));
            let guest_pixel = self.b.fdiv(HOST, pixel, scale);
            let corner = self.b.fround(down, guest_pixel);
            let within = self.b.fsub(HOST, guest_pixel, corner);
            place = self.b.fadd(HOST, place, within);
        }
        let scaled = self.b.fmul(HOST, place, scale);
        let whole = self.b.fround(down, scaled);
        self.b.f_to_s(whole)
    }

    /// A sample, a gather or a level query.
    pub(super) fn filter(&mut self, mut access: ImageAccess, view: View) -> Texel {
        if self.host_stage() != Stage::Fragment && access.is_convergent() {
            // There are no quads, so every derivative is zero.
            if access.op == ImageOp::Lod {
                return Texel::ZERO;
            }
            access.level = Level::Explicit(Value::ZERO);
        }
        if view.is_rectangle != Value::FALSE {
            self.normalize(&mut access, view);
        }
        if let (Level::Explicit(level), Some(least)) = (access.level, access.min_level) {
            (access.level, access.min_level) =
                (Level::Explicit(self.b.fmax(HOST, level, least)), None);
        }
        if !self.profile.has(Features::MIN_LOD) && access.min_level.take().is_some() {
            self.b.report(Differences::TEXTURE_STATE);
        }
        if access.offsets.iter().all(|&offset| offset == Value::ZERO) {
            access.offsets.clear();
        }
        match access.op {
            ImageOp::Lod => {
                let query = self.b.emit_image(access, 2);
                return Texel::of([query.result(0), query.result(1)]);
            }
            ImageOp::Gather(_) => return self.gather(access, view),
            _ if !self.takes_texel_offsets(&access.offsets) => {
                self.sample_offsets_into_coordinates(&mut access, view)
            }
            _ => {}
        }
        self.read_texel(access)
    }

    fn normalize(&mut self, access: &mut ImageAccess, view: View) {
        for (axis, extent) in self.guest_size(view, Value::ZERO).into_iter().enumerate() {
            let extent = self.b.u_to_f(extent);
            let mut divide = |texels: &mut Value| {
                let fraction = self.b.fdiv(HOST, *texels, extent);
                *texels = match view.is_rectangle {
                    Value::TRUE => fraction,
                    is_rectangle => self.b.select(is_rectangle, fraction, *texels),
                };
            };
            divide(&mut access.coords[axis]);
            if let Level::Gradients(x, y) = &mut access.level {
                [x, y].into_iter().for_each(|gradient| divide(&mut gradient[axis]));
            }
        }
    }

    fn gather(&mut self, mut access: ImageAccess, view: View) -> Texel {
        if self.profile.quirks.contains(Quirks::GATHER_ROUNDING) && !view.texture_type.is_cube() {
            let nudge = self.b.float(GATHER_NUDGE);
            self.move_by_texels(&mut access, view, Value::ZERO, [nudge; 2]);
        }
        let takes_four = self.takes_gather_offsets(&access.offsets)
            && self.are_constant(&access.offsets)
            && !self.profile.quirks.contains(Quirks::NO_FOUR_OFFSET_GATHER);
        if access.offsets.len() <= 2 || takes_four {
            return self.gather_once(access, view);
        }
        let mut texel = Texel::ZERO;
        for (word, pair) in texel.words.iter_mut().zip(access.offsets.take().chunks(2)) {
            let one = self.gather_once(
                ImageAccess { offsets: pair.iter().copied().collect(), ..access.clone() },
                view,
            );
            *word = one.words[GATHERED_AT_OFFSET];
            texel.resident = self.b.and(texel.resident, one.resident);
        }
        texel
    }

    fn gather_once(&mut self, mut access: ImageAccess, view: View) -> Texel {
        if !access.offsets.is_empty() && !self.takes_gather_offsets(&access.offsets) {
            self.offsets_into_coordinates(&mut access, view, Value::ZERO);
        }
        self.read_texel(access)
    }

    /// Vulkan takes run-time offsets only on gathers. An offset counts texels of the level that is
    /// sampled, so between two levels this is right for the nearer one.
    fn sample_offsets_into_coordinates(&mut self, access: &mut ImageAccess, view: View) {
        let level = match access.level {
            Level::Explicit(level) => level,
            Level::Gradients(x, y) => self.level_of_gradients(view, [x, y]),
            Level::Implicit | Level::Bias(_) => {
                let coords =
                    access.coords.iter().copied().take(view.texture_type.coordinates()).collect();
                let level = self
                    .b
                    .emit_image(
                        ImageAccess { coords, ..ImageAccess::new(ImageOp::Lod, view.target) },
                        2,
                    )
                    .result(0);
                if let Level::Bias(bias) = access.level {
                    self.b.fadd(HOST, level, bias)
                } else {
                    level
                }
            }
        };
        let mut nearest = Value::ZERO;
        if level != Value::ZERO {
            self.b.report(Differences::TEXTURE_STATE);
            let positive = self.b.fmax(HOST, level, 0.0);
            let bounded = self.b.fmin(HOST, positive, 32.0);
            let rounded = self.b.fround(HOST, bounded);
            let (wanted, levels) = (self.b.f_to_u(rounded), self.levels(view));
            let last = self.b.isub(levels, 1);
            nearest = self.b.umin(wanted, last);
        }
        self.offsets_into_coordinates(access, view, nearest);
    }

    /// The logarithm of the longer gradient, in texels.
    fn level_of_gradients(&mut self, view: View, gradients: [[Value; 3]; 2]) -> Value {
        let size = self.host_size(view, Value::ZERO);
        let [along_x, along_y] = gradients.map(|gradient| {
            gradient.into_iter().filter_map(Value::present).zip(&size).fold(
                Value::ZERO,
                |sum, (slope, &extent)| {
                    let extent = self.b.u_to_f(extent);
                    let texels = self.b.fmul(HOST, slope, extent);
                    self.b.ffma(HOST, texels, texels, sum)
                },
            )
        });
        let longer = self.b.fmax(HOST, along_x, along_y);
        let twice = self.b.float_op(Op::FLog2, HOST, [longer]);
        self.b.fmul(HOST, twice, 0.5)
    }

    fn offsets_into_coordinates(&mut self, access: &mut ImageAccess, view: View, level: Value) {
        let texels: ArrayVec<Value, 8> =
            access.offsets.take().into_iter().map(|offset| self.b.s_to_f(offset)).collect();
        self.move_by_texels(access, view, level, texels);
    }

    fn move_by_texels(
        &mut self,
        access: &mut ImageAccess,
        view: View,
        level: Value,
        texels: impl IntoIterator<Item = Value>,
    ) {
        for ((coord, texels), extent) in
            access.coords.iter_mut().zip(texels).zip(self.host_size(view, level))
        {
            let extent = self.b.u_to_f(extent);
            let distance = self.b.fdiv(HOST, texels, extent);
            *coord = self.b.fadd(HOST, *coord, distance);
        }
    }

    /// Makes an access that gives a texel. A comparison gives its result in red, green and blue.
    pub(super) fn read_texel(&mut self, mut access: ImageAccess) -> Texel {
        if access.sparse && !self.profile.has(Features::SPARSE_RESIDENCY) {
            self.b.report(Differences::RESIDENCY);
            access.sparse = false;
        }
        let (sparse, is_comparison) =
            (access.sparse, access.op == ImageOp::Sample && access.reference.is_some());
        let count = if is_comparison { 1 } else { 4 };
        let parent = self.b.emit_image(access, count);
        let mut words = [0, 1, 2, 3].map(|number| parent.result(number % count));
        if is_comparison {
            words[3] = self.b.float(1.0);
        }
        Texel { words, resident: if sparse { parent.result(count) } else { Value::TRUE } }
    }

    fn takes_texel_offsets(&self, offsets: &[Value]) -> bool {
        self.are_constant(offsets) && self.are_within(offsets, &self.profile.texel_offsets)
    }

    fn takes_gather_offsets(&self, offsets: &[Value]) -> bool {
        self.profile.has(Features::GATHER_OFFSETS)
            && self.are_within(offsets, &self.profile.gather_offsets)
    }

    /// An offset that is not constant is bounded by the width of its field.
    fn are_within(&self, offsets: &[Value], range: &RangeInclusive<i32>) -> bool {
        offsets.iter().all(|&offset| {
            let bits =
                self.b.matches(offset, Op::SExtract).and_then(|[.., bits]| self.b.as_word(bits));
            match (self.b.as_word(offset), bits) {
                (Some(constant), _) => range.contains(&(constant as i32)),
                (None, Some(bits @ 1..32)) => {
                    let half = 1 << (bits - 1);
                    range.contains(&-half) && range.contains(&(half - 1))
                }
                _ => false,
            }
        })
    }

    fn are_constant(&self, values: &[Value]) -> bool {
        values.iter().all(|&value| self.b.as_word(value).is_some())
    }
}
