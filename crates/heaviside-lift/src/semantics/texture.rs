//! Texture instructions.
//!
//! The vector forms take the layer and the coordinates from the registers at `a`, and then from those
//! at `b` whichever they have of handle, level, offsets, and reference or sample. The scalar forms take
//! the same operands in the same order from two pairs of registers.

use arrayvec::ArrayVec;
use heaviside_host::Texel;
use heaviside_ir::{FloatMode, ImageAccess, ImageOp, ImageTarget, Level, Value};
use heaviside_isa::modifiers::{
    GatherOffsets, LevelMode, ScalarFetch, ScalarSample, TextureQuery, TextureShape,
};
use heaviside_isa::{Cbuf, Pred, Reg, views};
use heaviside_types::{Differences, Stage, TextureType};

use crate::fault::{Fault, Lifted, refuse_if};
use crate::lifter::Lifter;

/// The texture unit's own arithmetic.
pub(super) const UNIT: FloatMode = FloatMode::IEEE.with(FloatMode::FLUSH | FloatMode::HOST);
/// Levels are fixed-point numbers with this many steps to the level.
const LEVEL_STEPS: f32 = 256.0;
const LEVEL_CLAMP_BITS: u32 = 12;
const LAYER_BITS: u32 = 16;

/// How the offsets along each axis are packed into a word: their distance and their width.
#[derive(Clone, Copy, Debug)]
struct Packing(u32, u32);

const NIBBLES: Packing = Packing(4, 4);
const GATHER_BYTES: Packing = Packing(8, 6);

/// The registers from which an instruction takes its next operands.
#[derive(Clone, Copy, Debug)]
struct Cursor {
    next: Reg,
    /// How many are left here, and where the rest are.
    left: u8,
    rest: Reg,
    /// An instruction that takes derivatives also reads the lanes that its guard leaves out.
    all_lanes: bool,
}

impl Cursor {
    const fn at(first: Reg, all_lanes: bool) -> Self {
        Self { next: first, left: u8::MAX, rest: Reg::ZERO, all_lanes }
    }

    /// Two operands take one register each, and more take pairs.
    const fn scalar(a: Reg, b: Reg, operands: usize, all_lanes: bool) -> Self {
        Self { next: a, left: if operands > 2 { 2 } else { 1 }, rest: b, all_lanes }
    }
}

const fn texture_type(shape: TextureShape) -> TextureType {
    match shape {
        TextureShape::D1 => TextureType::D1,
        TextureShape::D1Array => TextureType::D1Array,
        TextureShape::D2 => TextureType::D2,
        TextureShape::D2Array => TextureType::D2Array,
        TextureShape::D3 => TextureType::D3,
        TextureShape::Cube => TextureType::Cube,
        TextureShape::CubeArray => TextureType::CubeArray,
    }
}

/// Whether a `TEX` takes its level from the derivatives of its coordinates.
pub(crate) const fn is_implicit_level(level: LevelMode) -> bool {
    matches!(level, LevelMode::Implicit | LevelMode::Bias | LevelMode::BiasAverage)
}

/// Whether a `TEXS` does.
pub(crate) const fn is_implicit_sample(mode: ScalarSample) -> bool {
    use ScalarSample::*;
    matches!(mode, D2 | D2Compare | Array | D3 | Cube)
}

fn guest_access(op: ImageOp, handle: Value, expected: Option<TextureType>) -> ImageAccess {
    ImageAccess::new(op, ImageTarget::Guest { handle, expected, raw: None, clamp: false })
}

impl Lifter<'_, '_> {
    pub(super) fn tex(&mut self, i: views::Tex) -> Lifted {
        let (shape, level) = (texture_type(i.shape()?), i.level()?);
        refuse_if(i.dc() && shape == TextureType::D3, "a volume has no depth comparison")?;
        let all_lanes = is_implicit_level(level);
        let (a, b) = (&mut Cursor::at(i.a(), all_lanes), &mut Cursor::at(i.b(), all_lanes));
        let mut access =
            guest_access(ImageOp::Sample, self.handle(i.bindless(), i.slot(), b), Some(shape));
        let first = (shape.is_array() || i.lc()).then(|| self.take(a));
        self.coordinates(&mut access, shape, first, a);
        access.min_level = first.filter(|_| i.lc()).map(|word| self.level_clamp(word, LAYER_BITS));
        access.level = match level {
            LevelMode::Implicit => Level::Implicit,
            LevelMode::Zero => Level::Explicit(Value::ZERO),
            LevelMode::Bias | LevelMode::BiasAverage => Level::Bias(self.take(b)),
            LevelMode::Explicit | LevelMode::ExplicitAverage => Level::Explicit(self.take(b)),
        };
        if i.aoffi() {
            self.offsets(&mut access, shape, b, NIBBLES)?;
        }
        access.reference = i.dc().then(|| self.take(b));
        access.sparse = i.sparse() != Pred::TRUE;
        let texel = self.filter(access, shape, i.ndv());
        self.set_texel(texel, i.d(), i.mask(), i.sparse());
        Ok(())
    }

    pub(super) fn texs(&mut self, i: views::Texs) -> Lifted {
        use ScalarSample::*;
        let mode = i.mode()?;
        let shape = match mode {
            D1Zero => TextureType::D1,
            Array | ArrayZero | ArrayZeroCompare => TextureType::D2Array,
            D3 | D3Zero => TextureType::D3,
            Cube | CubeLevel => TextureType::Cube,
            _ => TextureType::D2,
        };
        let is_implicit = is_implicit_sample(mode);
        let has_level = matches!(mode, D2Level | D2LevelCompare | CubeLevel);
        let compares =
            matches!(mode, D2Compare | D2LevelCompare | D2ZeroCompare | ArrayZeroCompare);
        let count = shape.coordinates()
            + usize::from(shape.is_array())
            + usize::from(has_level)
            + usize::from(compares);
        let operands = &mut Cursor::scalar(i.a(), i.b(), count, is_implicit);
        let mut access = guest_access(ImageOp::Sample, self.bound_handle(i.slot()), Some(shape));
        let layer = shape.is_array().then(|| self.take(operands));
        self.coordinates(&mut access, shape, layer, operands);
        if !is_implicit {
            access.level =
                Level::Explicit(if has_level { self.take(operands) } else { Value::ZERO });
        }
        access.reference = compares.then(|| self.take(operands));
        let texel = self.filter(access, shape, false);
        self.set_scalar(texel, [i.d(), i.second()], i.mask()?, i.full());
        Ok(())
    }

    pub(super) fn tld(&mut self, i: views::Tld) -> Lifted {
        let shape = match (texture_type(i.shape()?), i.ms()) {
            (TextureType::D2, true) => TextureType::D2Multisample,
            (TextureType::D2Array, true) => TextureType::D2MultisampleArray,
            (shape, false) if !shape.is_cube() => shape,
            _ => return Err(Fault::invalid("a texture of this type has no such fetch")),
        };
        let (a, b) = (&mut Cursor::at(i.a(), false), &mut Cursor::at(i.b(), false));
        let handle = self.handle(i.bindless(), i.slot(), b);
        let target = ImageTarget::Guest { handle, expected: Some(shape), raw: None, clamp: i.cl() };
        let mut access = ImageAccess::new(ImageOp::Fetch, target);
        let layer = shape.is_array().then(|| self.take(a));
        self.coordinates(&mut access, shape, layer, a);
        access.level = Level::Explicit(if i.has_level() { self.take(b) } else { Value::ZERO });
        if i.aoffi() {
            self.offsets(&mut access, shape, b, NIBBLES)?;
        }
        access.sample = i.ms().then(|| self.take(b));
        self.finish_vector(access, i.d(), i.mask(), i.sparse());
        Ok(())
    }

    pub(super) fn tlds(&mut self, i: views::Tlds) -> Lifted {
        use ScalarFetch::*;
        let mode = i.mode()?;
        let shape = match mode {
            D1Zero | D1Level => TextureType::D1,
            D2Multisample => TextureType::D2Multisample,
            D3Zero => TextureType::D3,
            ArrayZero => TextureType::D2Array,
            _ => TextureType::D2,
        };
        // Alone among the scalar forms, an array's layer has a register to itself.
        let in_first_pair = if matches!(mode, D1Level | D2Zero | ArrayZero) { 1 } else { 2 };
        let operands =
            &mut Cursor { next: i.a(), left: in_first_pair, rest: i.b(), all_lanes: false };
        let mut access = guest_access(ImageOp::Fetch, self.bound_handle(i.slot()), Some(shape));
        let layer = shape.is_array().then(|| self.take(operands));
        self.coordinates(&mut access, shape, layer, operands);
        let has_level = matches!(mode, D1Level | D2Level | D2LevelOffset);
        access.level = Level::Explicit(if has_level { self.take(operands) } else { Value::ZERO });
        if matches!(mode, D2ZeroOffset | D2LevelOffset) {
            self.offsets(&mut access, shape, operands, NIBBLES)?;
        }
        access.sample = shape.is_multisample().then(|| self.take(operands));
        let texel = self.fetch(access);
        self.set_scalar(texel, [i.d(), i.second()], i.mask()?, i.full());
        Ok(())
    }

    pub(super) fn tld4(&mut self, i: views::Tld4) -> Lifted {
        let shape = texture_type(i.shape()?);
        refuse_if(shape.extents() != 2, "a texture of this type has no gather")?;
        let (a, b) = (&mut Cursor::at(i.a(), false), &mut Cursor::at(i.b(), false));
        let handle = self.handle(i.bindless(), i.slot(), b);
        let mut access = guest_access(gather(i.component() as u8, i.dc()), handle, Some(shape));
        let layer = shape.is_array().then(|| self.take(a));
        self.coordinates(&mut access, shape, layer, a);
        match i.offsets()? {
            GatherOffsets::None => {}
            GatherOffsets::One => self.offsets(&mut access, shape, b, GATHER_BYTES)?,
            GatherOffsets::Four => {
                refuse_if(shape.is_cube(), "a cube takes no offsets")?;
                for _ in 0..2 {
                    let word = self.take(b);
                    self.unpack_offsets(&mut access, word, 4, GATHER_BYTES);
                }
            }
        }
        access.reference = i.dc().then(|| self.take(b));
        self.finish_vector(access, i.d(), i.mask(), i.sparse());
        Ok(())
    }

    pub(super) fn tld4s(&mut self, i: views::Tld4s) -> Lifted {
        let shape = TextureType::D2;
        let operands = &mut Cursor::scalar(
            i.a(),
            i.b(),
            2 + usize::from(i.aoffi()) + usize::from(i.dc()),
            false,
        );
        let mut access = guest_access(
            gather(i.component() as u8, i.dc()),
            self.bound_handle(i.slot()),
            Some(shape),
        );
        self.coordinates(&mut access, shape, None, operands);
        if i.aoffi() {
            self.offsets(&mut access, shape, operands, GATHER_BYTES)?;
        }
        access.reference = i.dc().then(|| self.take(operands));
        let texel = self.fetch(access);
        self.set_scalar(texel, [i.d(), i.second()], 0xf, !i.f16());
        Ok(())
    }

    /// The handle comes before the coordinates, and one word after them holds layer, offsets and clamp.
    pub(super) fn txd(&mut self, i: views::Txd) -> Lifted {
        let shape = texture_type(i.shape()?);
        refuse_if(shape.coordinates() > 2, "a texture of this type takes no gradients")?;
        let (a, b) = (&mut Cursor::at(i.a(), false), &mut Cursor::at(i.b(), false));
        let mut access =
            guest_access(ImageOp::Sample, self.handle(i.bindless(), i.slot(), a), Some(shape));
        self.coordinates(&mut access, shape, None, a);
        let packed = self.take(a);
        let layer_bits = if i.lc() { LEVEL_CLAMP_BITS } else { LAYER_BITS };
        if shape.is_array() {
            let layer = self.b.uextract(packed, 0, layer_bits);
            access.coords.push(self.b.u_to_f(layer));
        }
        if i.aoffi() {
            let offsets = self.b.ushr(packed, layer_bits);
            self.unpack_offsets(&mut access, offsets, shape.coordinates(), NIBBLES);
        }
        access.min_level = i.lc().then(|| self.level_clamp(packed, 32 - LEVEL_CLAMP_BITS));
        let (mut along_x, mut along_y) = ([Value::NONE; 3], [Value::NONE; 3]);
        for axis in 0..shape.coordinates() {
            (along_x[axis], along_y[axis]) = (self.take(b), self.take(b));
        }
        access.level = Level::Gradients(along_x, along_y);
        self.finish_vector(access, i.d(), i.mask(), i.sparse());
        Ok(())
    }

    /// Gives the level before clamping and then the level used, both in fixed point.
    pub(super) fn tmml(&mut self, i: views::Tmml) -> Lifted {
        let shape = texture_type(i.shape()?);
        let (a, b) = (&mut Cursor::at(i.a(), true), &mut Cursor::at(i.b(), true));
        let mut access =
            guest_access(ImageOp::Lod, self.handle(i.bindless(), i.slot(), b), Some(shape));
        if shape.is_array() {
            self.take(a);
        }
        self.coordinates(&mut access, shape, None, a);
        let [used, unclamped, ..] = self.filter(access, shape, i.ndv()).words;
        let [unclamped, used] = [unclamped, used].map(|level| {
            let steps = self.b.fmul(UNIT, level, LEVEL_STEPS);
            let above = self.b.fmax(UNIT, steps, f32::from(i16::MIN));
            let within = self.b.fmin(UNIT, above, f32::from(i16::MAX));
            let whole = self.b.fround(UNIT, within);
            self.b.f_to_s(whole)
        });
        if i.mask() > 0b11 {
            self.b.report(Differences::TEXTURE_STATE);
        }
        self.set_masked(i.d(), i.mask(), [unclamped, used, Value::ZERO, Value::ZERO]);
        Ok(())
    }

    pub(super) fn txq(&mut self, i: views::Txq) -> Lifted {
        let a = &mut Cursor::at(i.a(), false);
        let handle = self.handle(i.bindless(), i.slot(), a);
        let level = Level::Explicit(self.take(a));
        let mut ask = |op: ImageOp, components: u32| match i.mask() & components {
            0 => [Value::ZERO; 4],
            _ => {
                let level = if op == ImageOp::Size { level } else { Level::Implicit };
                self.context().image(ImageAccess { level, ..guest_access(op, handle, None) }).words
            }
        };
        let (words, known) = match i.query()? {
            TextureQuery::Dimension => {
                let ([width, height, depth, _], [levels, ..]) =
                    (ask(ImageOp::Size, 0b0111), ask(ImageOp::Levels, 0b1000));
                ([width, height, depth, levels], 0b1111)
            }
            TextureQuery::Type => {
                ([Value::ZERO, Value::ZERO, ask(ImageOp::Samples, 0b0100)[0], Value::ZERO], 0b0100)
            }
            _ => ([Value::ZERO; 4], 0),
        };
        if i.mask() & !known != 0 {
            self.b.report(Differences::TEXTURE_STATE);
        }
        self.set_masked(i.d(), i.mask(), words);
        Ok(())
    }

    /// No host stores the coverage that this resolves, so it is an ordinary sample.
    pub(super) fn txa(&mut self, i: views::Txa) {
        self.b.report(Differences::TEXTURE_STATE);
        let mut access =
            guest_access(ImageOp::Sample, self.bound_handle(i.slot()), Some(TextureType::D2));
        self.coordinates(&mut access, TextureType::D2, None, &mut Cursor::at(i.a(), false));
        access.level = Level::Explicit(Value::ZERO);
        self.finish_vector(access, i.d(), i.mask(), Pred::TRUE);
    }

    #[inline]
    fn take(&self, cursor: &mut Cursor) -> Value {
        if cursor.left == 0 {
            (cursor.next, cursor.left) = (cursor.rest, u8::MAX);
        }
        let reg = cursor.next;
        (cursor.next, cursor.left) = (reg.plus(1), cursor.left - 1);
        if cursor.all_lanes { self.reg_of_all_lanes(reg) } else { self.reg(reg) }
    }

    pub(super) fn bound_handle(&mut self, slot: u32) -> Value {
        let buffer = self.env.handle_buffer();
        self.cbuf(Cbuf { buffer, offset: slot as u16 * 4 })
    }

    /// A lane that the guard leaves out takes the handle of the others, since only its coordinates count.
    fn handle(&mut self, is_bindless: bool, slot: u32, cursor: &mut Cursor) -> Value {
        if !is_bindless {
            return self.bound_handle(slot);
        }
        let reg = cursor.next;
        self.take(cursor);
        self.reg(reg)
    }

    /// Takes the coordinates, and puts after them the layer that `first` holds.
    fn coordinates(
        &mut self,
        access: &mut ImageAccess,
        shape: TextureType,
        first: Option<Value>,
        cursor: &mut Cursor,
    ) {
        for _ in 0..shape.coordinates() {
            access.coords.push(self.take(cursor));
        }
        if let Some(word) = first.filter(|_| shape.is_array()) {
            let layer = self.b.uextract(word, 0, LAYER_BITS);
            let layer = if access.op.is_filtered() { self.float_layer(word, layer) } else { layer };
            access.coords.push(layer);
        }
    }

    fn level_clamp(&mut self, word: Value, start: u32) -> Value {
        let steps = self.b.uextract(word, start, LEVEL_CLAMP_BITS);
        let steps = self.b.u_to_f(steps);
        self.b.fmul(UNIT, steps, 1.0 / LEVEL_STEPS)
    }

    fn offsets(
        &mut self,
        access: &mut ImageAccess,
        shape: TextureType,
        cursor: &mut Cursor,
        packing: Packing,
    ) -> Lifted {
        refuse_if(shape.is_cube(), "a cube takes no offsets")?;
        let reg = if cursor.left == 0 { cursor.rest } else { cursor.next };
        self.take(cursor);
        // Offsets do not enter derivatives, and so may see through the guard to a constant.
        self.unpack_offsets(access, self.reg(reg), shape.coordinates(), packing);
        Ok(())
    }

    fn unpack_offsets(
        &mut self,
        access: &mut ImageAccess,
        word: Value,
        count: usize,
        Packing(distance, bits): Packing,
    ) {
        access
            .offsets
            .extend((0..count as u32).map(|axis| self.b.sextract(word, axis * distance, bits)));
    }

    /// Assigns the components that `mask` names to consecutive registers.
    pub(super) fn set_masked(&mut self, d: Reg, mask: u32, words: [Value; 4]) {
        self.set_regs(d, &masked(mask, words));
    }

    /// Makes an access that may take derivatives. `.NDV` takes them in any stage.
    fn filter(&mut self, mut access: ImageAccess, shape: TextureType, ndv: bool) -> Texel {
        let lacks_quad = self.quad.is_awake || ndv && self.stage != Stage::Fragment;
        if lacks_quad && access.is_convergent() {
            return self.access_across_quad(access, shape.coordinates());
        }
        if shape.is_cube() {
            self.undo_cube_projection(&mut access.coords[..3]);
        }
        self.fetch(access)
    }

    fn finish_vector(&mut self, access: ImageAccess, d: Reg, mask: u32, missing: Pred) {
        let texel = self.fetch(ImageAccess { sparse: missing != Pred::TRUE, ..access });
        self.set_texel(texel, d, mask, missing);
    }

    fn set_texel(&mut self, Texel { words, resident }: Texel, d: Reg, mask: u32, missing: Pred) {
        self.set_masked(d, mask, words);
        if missing != Pred::TRUE {
            let is_missing = self.b.not(resident);
            self.set_pred(missing, is_missing);
        }
    }

    /// Each destination takes two components: as two words, or as two halves of one.
    fn set_scalar(&mut self, texel: Texel, destinations: [Reg; 2], mask: u32, is_full: bool) {
        let words = masked(mask, texel.words);
        for (d, pair) in destinations.into_iter().zip(words.chunks(2)) {
            if is_full {
                self.set_regs(d, pair);
            } else {
                let halves =
                    self.guest_halves([pair[0], pair.get(1).copied().unwrap_or(Value::ZERO)]);
                self.set_reg(d, halves);
            }
        }
    }
}

/// A comparison has only one component to gather.
const fn gather(component: u8, compares: bool) -> ImageOp {
    ImageOp::Gather(if compares { 0 } else { component })
}

fn masked(mask: u32, words: [Value; 4]) -> ArrayVec<Value, 4> {
    (0..)
        .zip(words)
        .filter(|(component, _)| mask >> component & 1 != 0)
        .map(|(_, word)| word)
        .collect()
}
