//! The state of the one texture that an access picks from an array, a choice or the pool.
//!
//! The environment says what the textures have in common, and knows each of a choice. For the rest
//! there is the frontend's [`texture_table`], if it offers one.

use heaviside_ir::{Access, ImageOp, Op, Space, Value, Width};
use heaviside_types::{
    StorageSource, Switch, TextureHandles, TextureSource, TextureType, texture_table,
};

use super::texture::{Descriptors, Texel};
use crate::Context;

/// Where a set of textures is in the table, and the entry of the one that is picked.
#[derive(Clone, Copy, Debug)]
pub(super) struct TableEntry {
    pub(super) offset: u32,
    pub(super) word: Value,
}

/// The type of view through which a query sees a texture whose type is not known beforehand.
const fn layered(texture_type: TextureType) -> TextureType {
    use TextureType::*;
    match texture_type {
        D1 => D1Array,
        D2 => D2Array,
        Cube => CubeArray,
        D2Multisample => D2MultisampleArray,
        other => other,
    }
}

impl Context<'_, '_> {
    /// Loads the entry for element `index`. Bindings with the same handles share their entries.
    pub(super) fn table_entry(
        &mut self,
        handles: &TextureHandles,
        index: Value,
    ) -> Option<TableEntry> {
        if !self.env.switch(Switch::TextureTable) {
            return None;
        }
        let mut offset = 0;
        for texture in &self.b.module().textures {
            let Some(first) = texture.table_offset else { continue };
            if texture.handles == *handles {
                offset = first;
                break;
            }
            offset = offset.max(first.saturating_add(texture.handles.count()));
        }
        let (buffer, element) =
            (self.buffer(StorageSource::TextureTable), self.b.iadd(index, offset));
        let load = Access { buffer, ..Access::new(Space::Storage, Width::B32) }.inst(Op::Load);
        Some(TableEntry { offset, word: self.b.emit_list(load, [element]).result(0) })
    }

    pub(super) fn has_bit(&mut self, word: Value, bit: u32) -> Value {
        let masked = self.b.iand(word, bit);
        self.b.ine(masked, 0)
    }

    /// Whether the texture is a rectangle.
    pub(super) fn is_rectangle(&mut self, descriptors: &Descriptors) -> Value {
        let known = self.of_each(descriptors, |cx, source| {
            Some(Value::of_bool(cx.env.texture_is_rectangle(source)))
        });
        match (known, descriptors.entry) {
            (Some(Value::TRUE), _) => Value::TRUE,
            (_, Some(entry)) if self.env.switch(Switch::RectanglesInTable) => {
                self.has_bit(entry.word, texture_table::RECTANGLE)
            }
            (known, _) => known.unwrap_or(Value::FALSE),
        }
    }

    /// The texture's type, as the table holds it.
    pub(super) fn own_type(&mut self, descriptors: &Descriptors) -> Option<Value> {
        let known = self.of_each(descriptors, |cx, source| {
            Some(cx.b.word(texture_table::entry(cx.env.texture_type(source)?)))
        });
        known.or_else(|| Some(self.b.iand(descriptors.entry?.word, texture_table::TYPE)))
    }

    /// The answer for the source that is picked, if every source has one.
    fn of_each(
        &mut self,
        descriptors: &Descriptors,
        mut ask: impl FnMut(&mut Self, TextureSource) -> Option<Value>,
    ) -> Option<Value> {
        let (&first, others) = descriptors.sources.split_first()?;
        let mut picked = ask(self, first)?;
        for (element, &source) in (1u32..).zip(others) {
            let answer = ask(self, source)?;
            if answer != picked {
                let is_picked = self.b.ieq(descriptors.index?, element);
                picked = self.b.select(is_picked, answer, picked);
            }
        }
        Some(picked)
    }

    /// Keeps the answer to a query through a view of type `seen` only for a texture that is seen so,
    /// and its count of layers only for an array.
    pub(super) fn answer_for_type(
        &mut self,
        op: ImageOp,
        mut answer: Texel,
        seen: TextureType,
        own_type: Value,
    ) -> Texel {
        let [is_seen, is_same] = [layered, |own| own].map(|view: fn(_) -> _| {
            let types = TextureType::ALL.iter().copied().filter(|&own| view(own) == seen);
            types.fold(Value::FALSE, |any, own| {
                let is_own = self.b.ieq(own_type, texture_table::entry(own));
                self.b.or(any, is_own)
            })
        });
        let otherwise = u32::from(op == ImageOp::Samples);
        for (place, word) in
            answer.words.iter_mut().enumerate().filter(|(_, it)| **it != Value::ZERO)
        {
            let counts = if place == seen.extents() { is_same } else { is_seen };
            *word = self.b.select(counts, *word, otherwise);
        }
        answer
    }
}
