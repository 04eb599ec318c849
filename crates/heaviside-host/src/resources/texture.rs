//! Binds an access to the descriptors that its handle can name.
//!
//! A guest register has no type, and a SPIR-V image has. Where the textures behind a handle hold
//! several kinds of number, or an instruction leaves their type open, the access is made once for
//! each. The frontend binds zeros where a texture does not fit, so the results can be ORed.

use arrayvec::ArrayVec;
use heaviside_ir::{
    AtomicOp, ImageAccess, ImageOp, ImageTarget, Level, RawTexel, TextureId, Value, Width,
};
use heaviside_opt::Rewrite;
use heaviside_types::{
    Differences, Features, Handle, HandleRecipe, ImageFormat, NumberKind, NumberKinds,
    PushConstants, RuntimeValue, Stage, Switch, Texture, TextureHandles, TextureSource,
    TextureType, TextureUse,
};

use super::Origin;
use super::atomic::Cell;
use super::elements::TableEntry;
use super::handle::{MAX_CHOICES, max_elements, trace};
use crate::Context;

/// A stage with more descriptors than this reaches the rest through the pools.
const MAX_TEXTURES: usize = 512;
/// The pools are as long as a handle can reach, and no longer.
const MAX_POOL_TEXTURES: u32 = 1 << Handle::TEXTURE_BITS;
const MAX_POOL_SAMPLERS: u32 = 1 << (32 - Handle::TEXTURE_BITS);

/// What a texture instruction gives.
#[derive(Clone, Copy, Debug)]
pub struct Texel {
    /// The components, as the guest's registers receive them.
    pub words: [Value; 4],
    /// Whether all the texels that were read were resident.
    pub resident: Value,
}

impl Texel {
    pub(super) const ZERO: Self = Self { words: [Value::ZERO; 4], resident: Value::TRUE };

    pub(super) fn of(words: impl IntoIterator<Item = Value>) -> Self {
        let mut texel = Self::ZERO;
        texel.words.iter_mut().zip(words).for_each(|(place, word)| *place = word);
        texel
    }
}

/// The descriptors that an access chooses from, and its choice.
pub(super) struct Descriptors {
    handles: TextureHandles,
    pub(super) sources: ArrayVec<TextureSource, MAX_CHOICES>,
    pub(super) index: Option<Value>,
    sampler: Option<Value>,
    pub(super) entry: Option<TableEntry>,
}

/// Where a shader finds out whether a texture is scaled in this draw.
#[derive(Clone, Copy, Debug)]
pub(super) enum ScaleMark {
    /// In the run-time values, under this scale bit.
    Pushed(u8),
    /// In this entry of the texture table.
    Listed(Value),
}

/// One binding that an access is made through.
#[derive(Clone, Copy, Debug)]
pub(super) struct View {
    pub(super) target: ImageTarget,
    pub(super) texture_type: TextureType,
    pub(super) usage: TextureUse,
    pub(super) scale_mark: Option<ScaleMark>,
    pub(super) is_rectangle: Value,
}

/// The one view of the latest sample of a single texture. A filter takes many samples in a row.
#[derive(Debug, Default)]
pub(crate) struct LatestView(Option<(Sampling, View)>);

/// All that decides which view a sample goes through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Sampling {
    recipe: HandleRecipe,
    expected: Option<TextureType>,
    compares: bool,
}

impl Context<'_, '_> {
    /// Makes an access whose target is a guest handle.
    pub fn image(&mut self, access: ImageAccess) -> Texel {
        let ImageTarget::Guest { handle, .. } = access.target else { return Texel::ZERO };
        if let Some(origin) = trace(self.b.function(), self.env, handle) {
            return self.bind(access, origin);
        }
        let sparse = access.sparse;
        let parent = self.b.emit_image(access, 4);
        Texel {
            words: [0, 1, 2, 3].map(|number| parent.result(number)),
            resident: if sparse { parent.result(4) } else { Value::TRUE },
        }
    }

    /// Makes such an access, given the origin of its handle.
    pub(crate) fn bind(&mut self, mut access: ImageAccess, origin: Origin) -> Texel {
        let ImageTarget::Guest { handle, expected, raw, clamp } = access.target else {
            return Texel::ZERO;
        };
        let has_room = |count: usize| count as u32 <= self.profile.descriptors.longest_array;
        let origin = match origin {
            Origin::Choice(recipes)
                if !self.options.texture_choices || !has_room(recipes.len()) =>
            {
                let texel = self.bind_each(&access, handle, &recipes);
                self.scratch.spare_choices.take_back(TextureHandles::Choice(recipes));
                return texel;
            }
            origin => origin,
        };
        let sampling = match origin {
            Origin::Fixed(recipe) if access.op == ImageOp::Sample => {
                Some(Sampling { recipe, expected, compares: access.reference.is_some() })
            }
            _ => None,
        };
        if let Some((latest, view)) = self.scratch.latest_view.0
            && sampling == Some(latest)
        {
            self.b.note(Rewrite::TrackHandle);
            return self.filter(ImageAccess { target: view.target, ..access }, view);
        }
        let mut descriptors = self.descriptors(origin, handle, access.op);
        if let Some(index) = descriptors.index.filter(|_| !access.op.is_update()) {
            descriptors.entry = self.table_entry(&descriptors.handles, index);
        }
        let usage = match access.op {
            ImageOp::Read | ImageOp::Write | ImageOp::Atomic(_) => TextureUse::Storage,
            _ => TextureUse::Sampled,
        };
        let (kinds, format) = self.kinds_and_format(&mut access, &descriptors, usage, raw);
        let is_rectangle = if access.op.is_filtered() && expected == Some(TextureType::D2) {
            self.is_rectangle(&descriptors)
        } else {
            Value::FALSE
        };
        let (types, own_type) = self.types(&access, &descriptors, expected);

        let mut combined = None;
        for texture_type in types {
            for kind in NumberKind::ALL.iter().copied().filter(|&kind| kinds.contains(kind.into()))
            {
                let handles = self.scratch.spare_choices.copy(&descriptors.handles);
                let mut texture = Texture::new(handles, usage, texture_type, kind);
                (texture.format, texture.compared) = (format, access.reference.is_some());
                let (id, scale_mark) = self.declare(texture, access.op, descriptors.entry);
                let target = ImageTarget::Bound {
                    texture: id,
                    kind,
                    index: descriptors.index,
                    sampler: descriptors.sampler,
                };
                let view = View { target, texture_type, usage, scale_mark, is_rectangle };
                if let Some(sampling) = sampling {
                    let is_only = combined.is_none() && descriptors.index.is_none();
                    self.scratch.latest_view.0 = is_only.then_some((sampling, view));
                }
                let mut texel =
                    self.through_view(ImageAccess { target, ..access.clone() }, view, raw, clamp);
                if let Some(own_type) = own_type {
                    texel = self.answer_for_type(access.op, texel, texture_type, own_type);
                }
                combined =
                    Some(combined.map_or(texel, |earlier| self.combine(access.op, earlier, texel)));
            }
        }
        self.scratch.spare_choices.take_back(descriptors.handles);
        combined.unwrap_or(Texel::ZERO)
    }

    /// Makes the access through each of these handles, and keeps that of the one which `handle` is.
    /// A sample needs its neighbours, so only an update goes under a branch.
    fn bind_each(
        &mut self,
        access: &ImageAccess,
        handle: Value,
        recipes: &[HandleRecipe],
    ) -> Texel {
        let (mut texel, mut is_open) = (Texel::ZERO, Value::TRUE);
        for (place, &recipe) in recipes.iter().enumerate().rev() {
            let candidate = self.evaluate(&recipe);
            let is_same = if place == 0 { Value::TRUE } else { self.b.ieq(handle, candidate) };
            let is_chosen = self.b.and(is_open, is_same);
            let is_other = self.b.not(is_same);
            is_open = self.b.and(is_open, is_other);
            if access.op.is_update() {
                let old = self.b.variables(Value::ZERO, 4);
                (0..)
                    .zip(texel.words)
                    .for_each(|(number, word)| self.b.set(old.plus(number), word));
                self.b.begin_if(is_chosen);
                let words = self.bind(access.clone(), Origin::Fixed(recipe)).words;
                (0..).zip(words).for_each(|(number, word)| self.b.set(old.plus(number), word));
                self.b.end_if();
                texel = Texel::of([0, 1, 2, 3].map(|number| self.b.get(old.plus(number))));
            } else {
                let Texel { words, resident } = self.bind(access.clone(), Origin::Fixed(recipe));
                let words =
                    std::array::from_fn(|n| self.b.select(is_chosen, words[n], texel.words[n]));
                texel =
                    Texel { words, resident: self.b.select(is_chosen, resident, texel.resident) };
            }
        }
        texel
    }

    /// The length of an array of `count` descriptors, which is at most `longest` and the host's longest.
    fn cut(&mut self, count: u32, longest: u32) -> u32 {
        let length = count.min(longest).min(self.profile.descriptors.longest_array.max(1));
        if length < count {
            self.b.report(Differences::CUT_ARRAY);
        }
        length
    }

    fn through_view(
        &mut self,
        mut access: ImageAccess,
        view: View,
        raw: Option<RawTexel>,
        clamp: bool,
    ) -> Texel {
        if let Some(RawTexel { width, in_bytes: true }) = raw {
            access.coords[0] = self.b.sshr(access.coords[0], width.log2_bytes());
        }
        match access.op {
            ImageOp::Size | ImageOp::Levels | ImageOp::Samples => self.query(&access, view),
            ImageOp::Sample | ImageOp::Gather(_) | ImageOp::Lod => self.filter(access, view),
            ImageOp::Atomic(op) => {
                self.place_texel(&mut access, view, clamp);
                let width = raw.map_or(Width::B32, |raw| raw.width);
                Texel::of(self.atomic_at(Cell::Texel(&access), width, op, &access.data))
            }
            ImageOp::Write => {
                self.place_texel(&mut access, view, clamp);
                self.b.emit_image(access, 0);
                Texel::ZERO
            }
            ImageOp::Fetch | ImageOp::Read => {
                self.place_texel(&mut access, view, clamp);
                self.read_texel(access)
            }
        }
    }

    /// A view that does not fit has one texel, which is zero.
    fn combine(&mut self, op: ImageOp, a: Texel, b: Texel) -> Texel {
        let is_query = matches!(op, ImageOp::Size | ImageOp::Levels | ImageOp::Samples);
        let words = std::array::from_fn(|n| {
            if is_query {
                self.b.umax(a.words[n], b.words[n])
            } else {
                self.b.ior(a.words[n], b.words[n])
            }
        });
        Texel { words, resident: self.b.and(a.resident, b.resident) }
    }

    fn descriptors(&mut self, origin: Origin, handle: Value, op: ImageOp) -> Descriptors {
        let single = |recipe| TextureSource::Recipe { recipe, count: 1 };
        let (handles, sources, index) = match origin {
            _ if self.b.module().textures.len() >= MAX_TEXTURES => return self.pools(handle, op),
            Origin::Pool => return self.pools(handle, op),
            Origin::Fixed(recipe) => {
                (TextureHandles::One(recipe), ArrayVec::from_iter([single(recipe)]), None)
            }
            Origin::Array { mut recipe, count: whole, value, shift, mut first } => {
                let count = self.cut(whole, max_elements(&recipe));
                // The elements before index 0 are the least likely.
                let skipped = first.min(whole - count);
                for part in recipe.parts.iter_mut().flatten() {
                    part.slot = part.slot.plus(part.stride.wrapping_mul(skipped as u16));
                }
                first -= skipped;
                let steps = self.b.sshr(value, shift);
                let element = self.b.iadd(steps, first);
                let source = TextureSource::Recipe { recipe, count };
                (
                    TextureHandles::Array { recipe, count },
                    ArrayVec::from_iter([source]),
                    Some(self.b.umin(element, count - 1)),
                )
            }
            Origin::Choice(recipes) => {
                let mut index = Value::ZERO;
                for (element, recipe) in (0u32..).zip(&recipes).skip(1) {
                    let candidate = self.evaluate(recipe);
                    let is_chosen = self.b.ieq(handle, candidate);
                    index = self.b.select(is_chosen, element, index);
                }
                let sources = recipes.iter().copied().map(single).collect();
                (TextureHandles::Choice(recipes), sources, Some(index))
            }
        };
        self.b.note(Rewrite::TrackHandle);
        Descriptors { handles, sources, index, sampler: None, entry: None }
    }

    fn evaluate(&mut self, recipe: &HandleRecipe) -> Value {
        let constant = self.b.word(recipe.constant);
        recipe.parts.iter().flatten().fold(constant, |handle, part| {
            let word = self.b.cbuf(part.slot);
            let shifted = self.b.shl(word, u32::from(part.shift));
            let masked = self.b.iand(shifted, part.mask);
            self.b.ior(handle, masked)
        })
    }

    fn pools(&mut self, handle: Value, op: ImageOp) -> Descriptors {
        let count = self.env.texture_pool_size().clamp(1, MAX_POOL_TEXTURES);
        let count = self.cut(count, u32::MAX);
        let texture = self.b.iand(handle, MAX_POOL_TEXTURES - 1);
        let sampler = op.is_filtered().then(|| {
            let linked = self.env.switch(Switch::LinkedSamplers);
            let samplers = self
                .env
                .sampler_pool_size()
                .clamp(1, if linked { MAX_POOL_TEXTURES } else { MAX_POOL_SAMPLERS });
            let samplers = self.cut(samplers, u32::MAX);
            self.b.module_mut().interface.sampler_pool = samplers;
            let sampler = if linked { texture } else { self.b.ushr(handle, Handle::TEXTURE_BITS) };
            self.b.umin(sampler, samplers - 1)
        });
        let index = Some(self.b.umin(texture, count - 1));
        Descriptors {
            handles: TextureHandles::Pool { count },
            sources: ArrayVec::from_iter([TextureSource::Pool]),
            index,
            sampler,
            entry: None,
        }
    }

    /// The answer that all the sources give, if they agree.
    fn common<T: PartialEq>(
        &mut self,
        descriptors: &Descriptors,
        mut ask: impl FnMut(&mut Self, TextureSource) -> Option<T>,
    ) -> Option<T> {
        descriptors
            .sources
            .iter()
            .map(|&source| ask(self, source))
            .reduce(|a, b| a.filter(|a| Some(a) == b.as_ref()))?
    }

    /// The types of view to go through. A sample trusts its instruction, and so needs no answer. A
    /// query through several also gets the texture's own type, if the shader can learn that.
    fn types(
        &mut self,
        access: &ImageAccess,
        descriptors: &Descriptors,
        expected: Option<TextureType>,
    ) -> (ArrayVec<TextureType, 6>, Option<Value>) {
        use TextureType::*;
        let only = |texture_type| (ArrayVec::from_iter([texture_type]), None);
        let candidates: &[TextureType] = match (access.op, expected) {
            (ImageOp::Fetch, Some(D1)) => &[D1, Buffer],
            (ImageOp::Samples, _) => &[D2MultisampleArray],
            (_, None) if descriptors.index.is_none() => &[D1Array, D2Array, D3, CubeArray, Buffer],
            (_, None) => &[D1Array, D2Array, D3, CubeArray, Buffer, D2MultisampleArray],
            (_, Some(expected)) => return only(expected),
        };
        match (self.common(descriptors, |cx, source| cx.env.texture_type(source)), expected) {
            (Some(actual), Some(D1)) if actual != Buffer => only(D1),
            (Some(actual), _) => only(actual),
            (None, Some(_)) => (candidates.iter().copied().collect(), None),
            (None, None) => (candidates.iter().copied().collect(), self.own_type(descriptors)),
        }
    }

    fn kinds(&mut self, descriptors: &Descriptors) -> NumberKinds {
        let kinds: NumberKinds =
            descriptors.sources.iter().map(|&source| self.env.texture_kinds(source)).collect();
        if kinds.is_empty() { NumberKinds::FLOAT } else { kinds }
    }

    fn kinds_and_format(
        &mut self,
        access: &mut ImageAccess,
        descriptors: &Descriptors,
        usage: TextureUse,
        raw: Option<RawTexel>,
    ) -> (NumberKinds, Option<ImageFormat>) {
        if access.reference.is_some() {
            return (NumberKinds::FLOAT, None);
        }
        let format =
            |cx: &mut Self| cx.common(descriptors, |cx, source| cx.env.texture_format(source));
        match (access.op, raw) {
            (_, Some(RawTexel { width, .. })) => {
                if format(self).is_some_and(|format| format.bytes() != width.bytes()) {
                    self.b.report(Differences::TEXTURE_STATE);
                }
                (NumberKinds::UINT, Some(raw_format(width)))
            }
            // Such an atomic takes its sign from the format.
            (ImageOp::Atomic(op), None) => {
                let signed = match op {
                    AtomicOp::UMin => AtomicOp::SMin,
                    AtomicOp::UMax => AtomicOp::SMax,
                    _ => op,
                };
                match (signed != op).then(|| self.kinds(descriptors)) {
                    Some(NumberKinds::SINT) => access.op = ImageOp::Atomic(signed),
                    Some(kinds) if kinds.contains(NumberKinds::SINT) => {
                        self.b.report(Differences::TEXTURE_STATE);
                    }
                    _ => {}
                }
                (NumberKinds::UINT, Some(ImageFormat::R32ui))
            }
            (op, None) => {
                let without_format = if op.is_update() {
                    Features::WRITE_WITHOUT_FORMAT
                } else {
                    Features::READ_WITHOUT_FORMAT
                };
                if usage == TextureUse::Sampled || self.profile.has(without_format) {
                    return (self.kinds(descriptors), None);
                }
                let format = format(self).unwrap_or_else(|| {
                    self.b.report(Differences::TEXTURE_STATE);
                    ImageFormat::Rgba8
                });
                (format.kind().into(), Some(format))
            }
        }
    }

    fn declare(
        &mut self,
        mut texture: Texture,
        op: ImageOp,
        entry: Option<TableEntry>,
    ) -> (TextureId, Option<ScaleMark>) {
        let is_plane = texture.texture_type.coordinates() == 2;
        let scalable = self.options.resolution_scaling && !op.is_update() && is_plane;
        let has_marks = self.options.bindings.runtime.offset(RuntimeValue::TextureScales).is_none()
            || matches!(self.host_stage(), Stage::Vertex | Stage::Fragment | Stage::Compute);
        let has_bit = scalable && has_marks && matches!(texture.handles, TextureHandles::One(_));
        texture.table_offset = entry.map(|entry| entry.offset);
        let textures = &mut self.b.module_mut().textures;
        let mut fits = |place: usize, known: Option<&Texture>| {
            texture.scale_bit =
                (has_bit && place < PushConstants::SCALE_BITS as usize).then_some(place as u8);
            known.is_none_or(|known| *known == texture)
        };
        let place = (0..).find(|&place| fits(place, textures.get(place))).unwrap_or(textures.len());
        let listed = entry.filter(|_| scalable).map(|entry| ScaleMark::Listed(entry.word));
        let scale_mark = texture.scale_bit.map(ScaleMark::Pushed).or(listed);
        if place == textures.len() {
            textures.push(texture);
        } else {
            self.scratch.spare_choices.take_back(texture.handles);
        }
        (TextureId(place as u16), scale_mark)
    }
}

impl View {
    /// An access to this view that needs no sampler.
    pub(super) fn access(self, op: ImageOp) -> ImageAccess {
        let mut access = ImageAccess::new(op, self.target);
        if let ImageTarget::Bound { sampler, .. } = &mut access.target {
            *sampler = None;
        }
        access
    }

    /// The level operand that a fetch or a size query of this view takes.
    pub(super) fn level(self, level: Value) -> Level {
        if self.usage == TextureUse::Sampled && self.texture_type.has_levels() {
            Level::Explicit(level)
        } else {
            Level::Implicit
        }
    }
}

const fn raw_format(width: Width) -> ImageFormat {
    match width {
        Width::B8 => ImageFormat::R8ui,
        Width::B16 => ImageFormat::R16ui,
        Width::B32 => ImageFormat::R32ui,
        Width::B64 => ImageFormat::Rg32ui,
        Width::B128 => ImageFormat::Rgba32ui,
    }
}
