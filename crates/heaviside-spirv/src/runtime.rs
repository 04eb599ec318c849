//! Run-time values. The IR names them by their place in [`PushConstants`], and the module reads them
//! where the frontend's layout has them, in whatever form.

use heaviside_ir::{ImageTarget, Op};
use heaviside_types::{
    Error, PlacedValue, PushConstants, ResourceKind, RuntimeBuffer, RuntimeLayout, RuntimeValue,
    Stage,
};
use spirv::{Op as Spv, StorageClass};

use crate::assembler::Id;
use crate::sweep::Sweep;
use crate::types::{FLOAT, UINT, vector};
use crate::{malformed, unsupported};

const ROW_WORDS: u32 = 4;
const MAX_TEXTURE_BITS: u32 = 128;
const MAX_IMAGE_BITS: u32 = 64;
const MAX_TEXTURE_SCALES: u32 = 72;

#[derive(Debug, Default)]
pub struct Runtime {
    variable: Id,
    /// How many words may be read.
    words: u32,
    /// A bit for each value that is read.
    values: u32,
    has_declared_textures: bool,
}

impl Sweep<'_> {
    /// Word `index` of the default push constants.
    pub fn push_constant(&mut self, index: u8) -> Result<Id, Error> {
        let offset = 4 * u16::from(index);
        let places = RuntimeValue::ALL.iter().filter_map(|&value| {
            Some((offset.checked_sub(RuntimeLayout::PUSH_CONSTANTS.offset(value)?)? / 4, value))
        });
        let (word, value) = places.min().unwrap_or((0, RuntimeValue::PageTable));
        let has = |value| self.layout.runtime.offset(value).is_some();
        let (inverse, product) = match value {
            RuntimeValue::RenderArea
                if has(RuntimeValue::PixelSize)
                    && (self.stage != Stage::Fragment || !has(value)) =>
            {
                (RuntimeValue::PixelSize, 2f32)
            }
            RuntimeValue::TargetScale if !has(value) && has(RuntimeValue::InverseTargetScale) => {
                (RuntimeValue::InverseTargetScale, 1.0)
            }
            _ => return self.runtime_word(value, word.into(), None),
        };
        let bits = self.runtime_word(inverse, word.into(), None)?;
        let operands = [self.asm.constant(FLOAT, product.to_bits()), self.asm.bitcast(FLOAT, bits)];
        let quotient = self.asm.op(Spv::FDiv, FLOAT, operands);
        Ok(self.asm.bitcast(UINT, quotient))
    }

    /// The frontend's mark for the texture with this scale bit.
    pub fn scale_mark(&mut self, bit: u8) -> Result<Id, Error> {
        let layout = &self.layout.runtime;
        if layout.offset(RuntimeValue::TextureScales).is_some() {
            let (place, _, _) = self.place_of_texture(bit)?;
            let skipped = (self.stage == Stage::Vertex)
                .then(|| self.runtime_word(RuntimeValue::FragmentScaleCount, 0, None))
                .transpose()?;
            let word = ROW_WORDS * marked(place, MAX_TEXTURE_SCALES)?;
            return self.runtime_word(RuntimeValue::TextureScales, word, skipped);
        }
        let (value, bit) = if layout.offset(RuntimeValue::TextureScaleBits).is_some() {
            let [textures, images] = layout.earlier_textures.map(u32::from);
            match self.place_of_texture(bit)? {
                (_, ResourceKind::Image, place) => {
                    (RuntimeValue::ImageScaleBits, marked(images + place, MAX_IMAGE_BITS)?)
                }
                (_, _, place) => {
                    (RuntimeValue::TextureScaleBits, marked(textures + place, MAX_TEXTURE_BITS)?)
                }
            }
        } else {
            let [own, first] = [self.stage, Stage::Vertex].map(PushConstants::scaled_textures);
            (RuntimeValue::StageScaleBits, 8 * u32::from(own - first) + u32::from(bit))
        };
        let operands = [self.runtime_word(value, bit / 32, None)?, self.asm.uint(1 << (bit % 32))];
        Ok(self.asm.op(Spv::BitwiseAnd, UINT, operands))
    }

    /// The texture's place in the reflection, its kind, and its place among those of that kind.
    fn place_of_texture(&mut self, bit: u8) -> Result<(u32, ResourceKind, u32), Error> {
        self.declare_live_textures();
        let (mut places, all) = (0.., self.textures.entries.iter().zip(&self.module.textures));
        for kinds in self.texture_order() {
            let run =
                all.clone().filter(|it| it.0.image != 0 && kinds.contains(&it.1.resource_kind()));
            for (earlier, ((_, texture), place)) in run.clone().zip(&mut places).enumerate() {
                if texture.scale_bit == Some(bit) {
                    let kind = texture.resource_kind();
                    let alike = run.take(earlier).filter(|it| it.1.resource_kind() == kind);
                    return Ok((place, kind, alike.count() as u32));
                }
            }
        }
        Err(malformed("no texture that is used has this scale bit"))
    }

    /// A texture's place depends on those that the sweep has yet to meet.
    fn declare_live_textures(&mut self) {
        if std::mem::replace(&mut self.runtime.has_declared_textures, true) {
            return;
        }
        for (value, inst) in self.function.iter() {
            let is_live = inst.op == Op::ImageUpdate
                || inst.op == Op::Image && !self.demand(value).is_empty();
            if is_live
                && let ImageTarget::Bound { texture: id, .. } = self.function.image(inst).target
                && let Some(texture) = self.module.textures.get(usize::from(id.0))
            {
                self.texture(id, texture);
            }
        }
    }

    /// Loads a word of a value, or with `rows` the one that lies so many rows of 16 bytes further.
    fn runtime_word(
        &mut self,
        value: RuntimeValue,
        word: u32,
        rows: Option<Id>,
    ) -> Result<Id, Error> {
        let offset = self.layout.runtime.offset(value).filter(|offset| offset % 4 == 0);
        let Some(first) = offset.map(|offset| u32::from(offset) / 4) else {
            return Err(unsupported(format!("the layout has no aligned place for `{value}`")));
        };
        if self.runtime.variable == 0 {
            self.runtime.variable = self.asm.id();
        }
        let (word, variable, member) = (first + word, self.runtime.variable, self.asm.uint(0));
        let last = if rows.is_some() { first + ROW_WORDS * (MAX_TEXTURE_SCALES - 1) } else { word };
        self.runtime.words = self.runtime.words.max(last + 1);
        self.runtime.values |= 1 << value.code();
        let is_pushed = self.layout.runtime.buffer.is_none();
        let mut index = self.asm.uint(if is_pushed { word } else { word / ROW_WORDS });
        if let Some(rows) = rows {
            let stride = if is_pushed { ROW_WORDS } else { 1 };
            let [stride, last] = [stride, last * stride / ROW_WORDS].map(|it| self.asm.uint(it));
            let further = self.asm.op(Spv::IMul, UINT, [rows, stride]);
            index = self.asm.op(Spv::IAdd, UINT, [index, further]);
            index = self.asm.glsl(spirv::GlslStd450Op::UMin, UINT, [index, last]);
        }
        let pointer = if is_pushed {
            self.asm.element(StorageClass::PushConstant, UINT, [variable, member, index])
        } else {
            let path = [variable, member, index, self.asm.uint(word % ROW_WORDS)];
            self.asm.element(StorageClass::Uniform, UINT, path)
        };
        Ok(self.asm.op(Spv::Load, UINT, [pointer]))
    }

    pub fn declare_runtime_values(&mut self) {
        let Runtime { variable, words, values, .. } = self.runtime;
        if variable == 0 {
            return;
        }
        let layout = &self.layout.runtime;
        let read = RuntimeValue::ALL.iter().filter(|value| values >> value.code() & 1 != 0);
        let placed = read.filter_map(|&value| Some(PlacedValue::new(value, layout.offset(value)?)));
        self.reflection.runtime_values.reserve_exact(values.count_ones() as usize);
        self.reflection.runtime_values.extend(placed);
        if let Some(binding) = layout.buffer {
            let rows = words.div_ceil(ROW_WORDS);
            let array = self.asm.array(vector(UINT, 4), rows);
            let block = self.asm.block(array, 4 * ROW_WORDS);
            self.asm.variable(variable, StorageClass::Uniform, block);
            self.asm.bind(variable, binding);
            self.reflection.runtime_buffer =
                Some(RuntimeBuffer::new(binding, 4 * ROW_WORDS * rows));
        } else {
            let array = self.asm.array(UINT, words);
            let block = self.asm.block(array, 4);
            self.asm.variable(variable, StorageClass::PushConstant, block);
            self.reflection.push_constant_bytes = 4 * words;
        }
    }
}

fn marked(place: u32, limit: u32) -> Result<u32, Error> {
    let refusal = || unsupported(format!("the layout can mark only {limit} textures as scaled"));
    Some(place).filter(|&place| place < limit).ok_or_else(refusal)
}
